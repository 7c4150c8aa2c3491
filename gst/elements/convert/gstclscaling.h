/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What is scaled, where to and how: the formats, the fields, the crop, the
 * borders and the method. */
#pragma once

#include "op/gstclconvertparams.h"

/* A source with a free choice takes the first, and so does a tie. */
#define GST_CL_CONVERT_FORMATS \
  "{ RGBA, BGRA, ARGB, ABGR, RGBx, BGRx, xRGB, xBGR, I420, NV12, GRAY8, " \
  "YV12, IYUV, NV21, RGB, BGR, GBR, RGBP, BGRP, GBRA, AYUV, VUYA, A420, " \
  "Y444, NV24, Y42B, NV16, YUY2, UYVY, YVYU, GRAY16_LE, GRAY16_BE, " \
  "P010_10LE, P016_LE, I420_10LE, I420_10BE, I420_12LE, I420_12BE, " \
  "I422_10LE, I422_10BE, I422_12LE, I422_12BE, Y444_10LE, Y444_10BE, " \
  "Y444_12LE, Y444_12BE, Y444_16LE, ARGB64, RGBA64_LE }"

#define GST_CL_DEFAULT_METHOD GST_CL_SCALE_BILINEAR2
#define GST_CL_DEFAULT_BORDER_COLOR 0xff000000

/* The properties method and border-color. */
GParamSpec *gst_cl_param_spec_method (void);
GParamSpec *gst_cl_param_spec_border_color (void);

/* The size of a picture, and the shape of its pixels. All are positive. */
typedef struct
{
  gint width;
  gint height;
  gint par_n;
  gint par_d;
} GstCLPictureSize;

/* Of frames with these fixed @caps, after @crop. A NULL or empty crop, here and
 * below, is the whole frame. */
GstCLPictureSize gst_cl_picture_size_from_caps (const GstCaps *caps,
    const GstVideoRectangle *crop);

GstVideoInterlaceMode gst_cl_caps_get_interlace_mode (const GstCaps *caps);
/* Whether a frame with these @caps, which its buffer flags may say
 * @is_interlaced, is two interleaved fields. */
gboolean gst_cl_frame_has_fields (const GstCaps *caps, gboolean is_interlaced);
/* Fails if frames with these @caps have their fields stored apart. */
gboolean gst_cl_check_fields (const GstCaps *caps, GError **error);

/* Parses "x,y,width,height". NULL and "" give an empty @crop. */
gboolean gst_cl_crop_parse (GstVideoRectangle *crop, const gchar *text,
    GError **error);
/* Returns NULL for an empty @crop. */
gchar *gst_cl_crop_to_string (const GstVideoRectangle *crop);
/* Fails unless @crop lies within frames with these @caps. */
gboolean gst_cl_crop_check (const GstVideoRectangle *crop, const GstCaps *caps,
    GError **error);

/* Returns the largest part of @frame that has the display aspect ratio of
 * @picture. It is centred, as far as its edges can lie on multiples of @units,
 * which are for x and y. */
GstVideoRectangle gst_cl_picture_fit (GstCLPictureSize picture,
    GstCLPictureSize frame, const gint units[2]);
