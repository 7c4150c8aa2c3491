/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclmatteinput.h"

void
gst_cl_matte_input_clear (GstCLMatteInput *input)
{
  gst_cl_loader_clear (&input->loader);
  g_clear_pointer (&input->sample, gst_sample_unref);
  gst_clear_caps (&input->caps);
}

GstCaps *
gst_cl_matte_input_get_caps (void)
{
  static GstStaticCaps all = GST_STATIC_CAPS (GST_CL_MATTE_CAPS);
  GstCaps *caps =
      gst_caps_from_string (GST_CL_VIDEO_CAPS (GST_CL_MATTE_FORMATS));

  gst_caps_set_simple (caps, "colorimetry", G_TYPE_STRING, "1:0:0:0", NULL);
  gst_caps_append (caps, gst_static_caps_get (&all));
  return caps;
}

/* Networks that put channels last give 1xHxWx1. */
static gboolean
read_tensor (GstCLMatteFormat *format, const GstMatrixInfo *info,
    GError **error)
{
  const guint *size =
      info->dimensions + (info->dimensions[0] == 1 && info->dimensions[2] > 1);
  const gboolean is_float = info->type == GST_MATRIX_TYPE_FLOAT32;

  if ((gsize) size[0] * size[1] != gst_matrix_info_get_count (info) ||
      MAX (size[0], size[1]) > G_MAXINT / 2) {
    g_autofree gchar *shape = gst_matrix_info_describe_shape (info);

    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
        "A tensor of %s is no matte, which is one picture with one channel: "
        "HxW, 1xHxW or 1xHxWx1. Pick the channel, or the class, first.",
        shape);
    return FALSE;
  }

  format->type = is_float ? GST_CL_MATTE_FLOATS : GST_CL_MATTE_BYTES;
  format->black = 0;
  format->range = is_float ? 1 : G_MAXUINT8;
  gst_cl_layout_init_matrix (&format->layout, size[0], size[1], 1,
      gst_matrix_type_get_info (info->type)->size);
  return TRUE;
}

static void
read_video (GstCLMatteFormat *format, const GstVideoInfo *info)
{
  gint blacks[GST_VIDEO_MAX_COMPONENTS];
  gint ranges[GST_VIDEO_MAX_COMPONENTS];

  gst_video_color_range_offsets (info->colorimetry.range, info->finfo, blacks,
      ranges);
  format->type = info->finfo->depth[0] == 8       ? GST_CL_MATTE_BYTES
      : GST_VIDEO_FORMAT_INFO_IS_LE (info->finfo) ? GST_CL_MATTE_WORDS_LE
                                                  : GST_CL_MATTE_WORDS_BE;
  format->black = (gfloat) blacks[0];
  format->range = (gfloat) ranges[0];
  gst_cl_layout_init_video (&format->layout, info);
}

static gboolean
read_caps (GstCLMatteFormat *format, GstCaps *caps, GstBuffer *buffer,
    GError **error)
{
  GstMatrixInfo tensor;
  GstVideoInfo video;

  if (gst_matrix_caps_is_matrix (caps))
    return gst_matrix_info_from_caps (&tensor, caps, error) &&
        read_tensor (format, &tensor, error) &&
        (buffer == NULL || gst_matrix_check_buffer (&tensor, buffer, error));
  if (!gst_cl_video_info_from_caps (&video, caps, error))
    return FALSE;
  read_video (format, &video);
  return TRUE;
}

gboolean
gst_cl_matte_input_check (GstCaps *caps, GstBuffer *buffer, GError **error)
{
  g_auto (GstCLBufferMap) planes = { 0 };
  GstCLMatteFormat format;

  return read_caps (&format, caps, buffer, error) &&
      (buffer == NULL ||
          gst_cl_buffer_map_locate (&planes, buffer, &format.layout, error));
}

void
gst_cl_matte_input_set (GstCLMatteInput *input, GstSample *sample)
{
  gst_mini_object_replace ((GstMiniObject **) &input->sample,
      GST_MINI_OBJECT_CAST (sample));
  if (sample != NULL &&
      gst_caps_replace (&input->caps, gst_sample_get_caps (sample)))
    read_caps (&input->format, input->caps, NULL, NULL);
}

gboolean
gst_cl_matte_input_load (GstCLMatteInput *input, GstCLOp *op, GstCLMatte *matte,
    gboolean is_ignored, GstCLJobQueue *job_queue, GError **error)
{
  if (input->sample == NULL || is_ignored)
    return gst_cl_matte_set_format (matte, NULL, error);
  if (gst_cl_matte_set_format (matte, &input->format, error) &&
      gst_cl_loader_load (&input->loader, op->loader, input->sample, job_queue,
          error))
    return TRUE;

  g_prefix_error (error, GST_CL_MATTE_PAD ": ");
  return FALSE;
}
