/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclbuffercopy.h"

#include "gst/cl/memory/gstclrowcopy.h"
#include "gst/cl/memory/gstclbuffermap.h"

gboolean
gst_cl_buffer_has_plain_layout (GstBuffer *buffer, const GstCLFormat *format)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  GstVideoInfo info;

  if (meta == NULL || format->layout.format == GST_VIDEO_FORMAT_UNKNOWN ||
      !gst_cl_video_info_from_caps (&info, format->caps, NULL))
    return TRUE;

  if (gst_cl_buffer_get_pending_crop (buffer, info.width, info.height) !=
          NULL &&
      (meta->width != (guint) info.width ||
          meta->height != (guint) info.height))
    return FALSE;
  for (guint i = 0; i < meta->n_planes; i++) {
    if (meta->offset[i] != info.offset[i] || meta->stride[i] != info.stride[i])
      return FALSE;
  }
  return TRUE;
}

static gboolean
has_plain_rows (const GstCLLayout *layout)
{
  return layout->format == GST_VIDEO_FORMAT_UNKNOWN ||
      gst_cl_format_has_plain_rows (gst_video_format_get_info (layout->format));
}

gboolean
gst_cl_buffer_check_size (GstBuffer *buffer, const GstCLFormat *format,
    GError **error)
{
  g_auto (GstCLBufferMap) mapping = { 0 };
  GstCLLayout layout = format->layout;

  if (gst_cl_caps_are_audio (format->caps))
    return TRUE;
  if (has_plain_rows (&layout))
    return gst_cl_buffer_map_locate (&mapping, buffer, &layout, error);
  if (gst_buffer_get_size (buffer) >= layout.size ||
      gst_buffer_get_video_meta (buffer) != NULL)
    return TRUE;

  /* Of such a frame, only the size is known. */
  gst_cl_layout_init_matrix (&layout, layout.size, 1, 1, 1);
  return gst_cl_buffer_map_locate (&mapping, buffer, &layout, error);
}

static gboolean
copy_rows (GstBuffer *to, GstBuffer *from, const GstCLLayout *layout,
    GError **error)
{
  g_auto (GstCLBufferMap) source = { 0 };
  g_auto (GstCLBufferMap) target = { 0 };

  if (!gst_cl_buffer_map_locate (&source, from, layout, error) ||
      !gst_cl_buffer_map_locate (&target, to, layout, error) ||
      !gst_cl_buffer_map_map (&source, GST_MAP_READ, error) ||
      !gst_cl_buffer_map_map (&target, GST_MAP_WRITE, error))
    return FALSE;

  for (guint i = 0; i < layout->n_planes; i++) {
    gst_cl_copy_rows ((GstCLRowCopy){
        .to = gst_cl_plane_span_first_row (&target.spans[i]),
        .to_stride = target.spans[i].stride,
        .from = gst_cl_plane_span_first_row (&source.spans[i]),
        .from_stride = source.spans[i].stride,
        .row_size = source.spans[i].row_size,
        .rows = source.spans[i].rows,
    });
  }
  gst_cl_buffer_map_fill_spare_rows (&target);
  return TRUE;
}

static gboolean
copy_frame (GstBuffer *to, GstBuffer *from, const GstCaps *caps, GError **error)
{
  GstVideoFrame source;
  GstVideoFrame target;
  GstVideoInfo info;
  gboolean copied = FALSE;

  if (!gst_cl_video_info_from_caps (&info, caps, error))
    return FALSE;
  if (!gst_video_frame_map (&source, &info, from, GST_MAP_READ))
    return gst_cl_fail_to_map (error);
  if (gst_video_frame_map (&target, &info, to, GST_MAP_WRITE)) {
    copied = gst_video_frame_copy (&target, &source);
    gst_video_frame_unmap (&target);
  }
  gst_video_frame_unmap (&source);
  return copied || gst_cl_fail_to_map (error);
}

static gboolean
copy_audio (GstBuffer *to, GstBuffer *from, GError **error)
{
  GstMapInfo map;

  if (!gst_buffer_map (to, &map, GST_MAP_WRITE))
    return gst_cl_fail_to_map (error);

  const gboolean copied =
      gst_buffer_extract (from, 0, map.data, map.size) == map.size;
  gst_buffer_unmap (to, &map);
  return copied || gst_cl_fail_to_map (error);
}

gboolean
gst_cl_buffer_copy_data (GstBuffer *to, GstBuffer *from,
    const GstCLFormat *format, GError **error)
{
  if (gst_cl_caps_are_audio (format->caps))
    return copy_audio (to, from, error);
  return has_plain_rows (&format->layout)
      ? copy_rows (to, from, &format->layout, error)
      : copy_frame (to, from, format->caps, error);
}
