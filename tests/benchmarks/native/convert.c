/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The operation of clconvertscale and clpreprocess, for product.py. */

#include "bridge.h"
#include "export.h"
#include "gst/elements/convert/gstclfit.h"
#include "gst/elements/convert/op/gstclconvertop.h"

static GstCLConvertFrame
whole_frame (const gchar *caps_text)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (caps_text);
  GstVideoInfo info;

  if (caps == NULL || !gst_video_info_from_caps (&info, caps))
    g_error ("These are not video caps: %s", caps_text);

  GstCLConvertFrame frame = {
    .colorimetry = info.colorimetry,
    .chroma_site = info.chroma_site,
    .picture = { .w = info.width, .h = info.height },
  };

  gst_cl_layout_init_video (&frame.layout, &info);
  return frame;
}

EXPORT (GstCLOp *, bridge_convert,
    (const gchar *input_caps, const gchar *output_caps, GstCLScaleMethod method,
        gboolean is_full, gdouble peak))
{
  const GstCLConvertParams params = {
    .input = whole_frame (input_caps),
    .output = whole_frame (output_caps),
    .method = method,
    .is_full = is_full,
    .peak = peak,
  };

  return planned (gst_cl_convert_op_new (&target, &params, NULL, &failure));
}

/* That of the latest operation. */
static GstCLFitting fitting;

/* A @batch_size of 0 is the whole frame. */
EXPORT (GstCLOp *, bridge_preprocess,
    (const gchar *input_caps, guint width, guint height, const gchar *type,
        const gchar *fit, GstCLScaleMethod method, const gdouble *mean,
        const gdouble *std, guint batch_size))
{
  g_autofree gchar *entry_caps =
      g_strdup_printf ("video/x-raw,format=RGBP,width=%u,height=%u", width,
          height);
  GstCLConvertParams params = {
    .input = whole_frame (input_caps),
    .output = whole_frame (entry_caps),
    .method = method,
    .tensor = {
      .type = g_str_equal (type, "float16") ? GST_MATRIX_TYPE_FLOAT16
                                            : GST_MATRIX_TYPE_FLOAT32,
      .mean = { mean[0], mean[1], mean[2] },
      .std = { std[0], std[1], std[2] },
      .batch_size = MAX (batch_size, 1),
      .has_placements = batch_size != 0,
    },
  };

  fitting = (GstCLFitting){
    .fit = g_str_equal (fit, "stretch") ? GST_CL_FIT_STRETCH
                                        : GST_CL_FIT_LETTERBOX,
    .size = { (gint) width, (gint) height },
    .pixel_size = { 1, 1 },
  };
  gst_cl_fitting_describe (&fitting, &params);
  return planned (gst_cl_convert_op_new (&target, &params, NULL, &failure));
}

EXPORT (void, bridge_preprocess_regions,
    (GstCLOp * op, const GstVideoRectangle *regions, guint count))
{
  g_autofree GstCLPlacement *placements = g_new (GstCLPlacement, count);

  for (guint i = 0; i < count; i++)
    placements[i] = gst_cl_fitting_place (&fitting, regions[i]);
  gst_cl_convert_op_set_placements (op, placements, count);
}
