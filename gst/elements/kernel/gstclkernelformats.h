/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The formats of clkernel, and which of them its sink pads can have together.
 *
 * Two formats have the same planes if each plane of one has a counterpart with
 * the same colours and subsampling. Depth and order in memory may differ. */
#pragma once

#include "gst/elements/base/gstclbasetransform.h"

#define GST_CL_KERNEL_CAPS \
  GST_CL_VIDEO_CAPS ( \
      "{ RGBA, BGRA, ARGB, ABGR, RGBx, BGRx, xRGB, xBGR, I420, NV12, GRAY8, " \
      "YV12, NV21, NV16, NV24, Y41B, Y42B, Y444, A420, AYUV, RGB, BGR, GBR, " \
      "GBRA, P010_10LE, P012_LE, P016_LE, I420_10LE, I420_12LE, I422_10LE, " \
      "I422_12LE, Y444_10LE, Y444_12LE, Y444_16LE, A420_10LE, A422_10LE, " \
      "A444_10LE, GBR_10LE, GBR_12LE, GBRA_10LE, GBRA_12LE, ARGB64, " \
      "RGBA64_LE, GRAY16_LE }")

gboolean gst_cl_formats_have_same_planes (GstVideoFormat one,
    GstVideoFormat other);

/* Returns caps of any size, in the formats with the planes of one in @caps. */
GstCaps *gst_cl_caps_with_same_planes (const GstCaps *caps);

/* Whether the peer of the sink pad @pad says that it can give a format with the
 * planes of one in @caps. */
gboolean gst_cl_peer_offers_same_planes (GstPad *pad, const GstCaps *caps);

/* The element's get_side_caps. */
GstCaps *gst_cl_kernel_get_side_caps (GstCLBaseTransform *base);

/* Narrows the answer to a CAPS @query of the main pad to what the side pads can
 * match. If they match nothing, it stays, and the error then names a pad. */
void gst_cl_kernel_narrow_main_caps (GstCLBaseTransform *base, GstQuery *query);

/* For query-plan: the frames that are likely to come to the side pad @pad,
 * which may be NULL, beside the main input @input. */
GstCLLayout gst_cl_kernel_predict_picture (GstPad *pad,
    const GstCLFormat *input);
