/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstmatrixvideo.h"

#include <string.h>

static guint
count_channels (const GstVideoInfo *video, GstMatrixChannelOrder order)
{
  return order == GST_MATRIX_CHANNELS_RGB
      ? GST_VIDEO_INFO_N_COMPONENTS (video)
      : (guint) GST_VIDEO_INFO_COMP_PSTRIDE (video, 0);
}

void
gst_matrix_info_from_video (GstMatrixInfo *info, const GstVideoInfo *video,
    GstMatrixChannelOrder order)
{
  if (GST_VIDEO_INFO_IS_GRAY (video)) {
    gst_matrix_info_init (info, GST_MATRIX_TYPE_UINT8, video->width,
        video->height);
  } else {
    gst_matrix_info_init (info, GST_MATRIX_TYPE_UINT8,
        count_channels (video, order), video->width);
    info->dimensions[2] = video->height;
    info->stated_rank = 3;
  }
}

static GstVideoFormat
format_with (guint channels)
{
  static const GstVideoFormat formats[] = { [1] = GST_VIDEO_FORMAT_GRAY8,
    [3] = GST_VIDEO_FORMAT_RGB,
    [4] = GST_VIDEO_FORMAT_RGBA };

  return channels < G_N_ELEMENTS (formats) ? formats[channels]
                                           : GST_VIDEO_FORMAT_UNKNOWN;
}

gboolean
gst_matrix_info_to_video (const GstMatrixInfo *info, GstVideoInfo *video,
    GError **error)
{
  /* 1xWxC is a frame of one row, and 1xHxW a batch of one grey frame. */
  const gboolean has_channels = info->stated_rank == 3 &&
      format_with (info->dimensions[0]) != GST_VIDEO_FORMAT_UNKNOWN;
  const guint rank =
      gst_matrix_info_count_dimensions (info, has_channels ? 3 : 2);
  const GstVideoFormat format =
      format_with (rank == 2 ? 1 : info->dimensions[0]);
  const guint width = info->dimensions[rank - 2];
  const guint height = info->dimensions[rank - 1];

  if (rank <= 3 && format != GST_VIDEO_FORMAT_UNKNOWN &&
      MAX (width, height) <= G_MAXINT / 4 &&
      gst_video_info_set_format (video, format, width, height))
    return TRUE;

  g_autofree gchar *shape = gst_matrix_info_describe_shape (info);
  g_set_error (error, GST_MATRIX_ERROR, GST_MATRIX_ERROR_FORMAT,
      "An array of %s is not a video frame. A frame is HxW, or HxWxC with 1, 3 "
      "or 4 channels, in less than 4 GiB.",
      shape);
  return FALSE;
}

static void
reorder_row (guint8 *to, const guint8 *from, const GstVideoInfo *video)
{
  const gsize width = video->width;
  const gsize channels = GST_VIDEO_INFO_N_COMPONENTS (video);
  const gsize pixel_size = GST_VIDEO_INFO_COMP_PSTRIDE (video, 0);

  for (gsize channel = 0; channel < channels; channel++) {
    const guint8 *samples = from + GST_VIDEO_INFO_COMP_POFFSET (video, channel);

    for (gsize x = 0; x < width; x++)
      to[x * channels + channel] = samples[x * pixel_size];
  }
}

GstMatrix *
gst_matrix_from_frame (GstBuffer *frame, const GstVideoInfo *video,
    GstMatrixChannelOrder order, GError **error)
{
  const gsize stride = (gsize) video->width * count_channels (video, order);
  const GstVideoFormat format = GST_VIDEO_INFO_FORMAT (video);
  const gboolean needs_reordering = order == GST_MATRIX_CHANNELS_RGB &&
      GST_VIDEO_INFO_IS_RGB (video) && format != GST_VIDEO_FORMAT_RGB &&
      format != GST_VIDEO_FORMAT_RGBA;
  GstMatrixInfo info;
  GstVideoFrame map;

  if (!gst_video_frame_map (&map, video, frame, GST_MAP_READ)) {
    g_set_error (error, GST_MATRIX_ERROR, GST_MATRIX_ERROR_FORMAT,
        "A buffer of %" G_GSIZE_FORMAT " bytes could not be mapped as a frame "
        "of %" G_GSIZE_FORMAT ". Correct the caps or the source.",
        gst_buffer_get_size (frame), video->size);
    return NULL;
  }

  gst_matrix_info_from_video (&info, video, order);
  GstMatrix *matrix = gst_matrix_new (&info, error);
  for (gssize y = 0; matrix != NULL && y < video->height; y++) {
    const guint8 *from = (const guint8 *) map.data[0] + y * map.info.stride[0];
    guint8 *to = (guint8 *) matrix->data + y * stride;

    if (needs_reordering)
      reorder_row (to, from, video);
    else
      memcpy (to, from, stride);
  }
  gst_video_frame_unmap (&map);
  return matrix;
}

GstBuffer *
gst_matrix_to_frame (gconstpointer data, GstMatrixType type,
    const GstVideoInfo *video)
{
  const gsize row_size =
      (gsize) video->width * GST_VIDEO_INFO_COMP_PSTRIDE (video, 0);
  const gsize source_stride = row_size * gst_matrix_type_get_info (type)->size;
  guint8 *pixels = g_malloc0 (video->size);

  for (gssize y = 0; y < video->height; y++)
    gst_matrix_convert_elements (pixels + y * video->stride[0],
        GST_MATRIX_TYPE_UINT8, (const guint8 *) data + y * source_stride, type,
        row_size, 1, 0);
  return gst_buffer_new_wrapped (pixels, video->size);
}
