/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The operation of clconvertscale, for product.py. */

#include "bridge.h"
#include "export.h"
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
