/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the colorimetry, chroma site and HDR metadata in caps mean. */
#pragma once

#include "op/gstclconvertparams.h"

typedef enum
{
  GST_CL_COLOR_MODE_AUTO,
  GST_CL_COLOR_MODE_MATRIX,
  GST_CL_COLOR_MODE_FULL,
} GstCLColorMode;

/* The property color-mode. */
GParamSpec *gst_cl_param_spec_color_mode (void);

static inline gboolean
gst_cl_colorimetry_is_hdr (const GstVideoColorimetry *colors)
{
  return colors->transfer == GST_VIDEO_TRANSFER_SMPTE2084 ||
      colors->transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67;
}

/* Whether both are SDR, both PQ or both HLG. */
static inline gboolean
gst_cl_colorimetry_same_dynamic_range (const GstVideoColorimetry *a,
    const GstVideoColorimetry *b)
{
  return a->transfer == b->transfer ||
      (!gst_cl_colorimetry_is_hdr (a) && !gst_cl_colorimetry_is_hdr (b));
}

static inline gboolean
gst_cl_colorimetry_is_wide (const GstVideoColorimetry *colors)
{
  return colors->primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020;
}

/* Returns what caps mean that state no colorimetry and no chroma site. */
GstVideoInfo gst_cl_colorimetry_get_defaults (GstVideoFormat format,
    guint height);

/* What @text leaves unknown comes from @defaults. It may be NULL. */
gboolean gst_cl_colorimetry_parse (GstVideoColorimetry *colors,
    const gchar *text, const GstVideoInfo *defaults);
GstVideoChromaSite gst_cl_chroma_site_parse (const gchar *text,
    const GstVideoInfo *defaults);

/* Whether @a and @b put the chroma samples of @format in the same places. */
gboolean gst_cl_chroma_site_is_same (const GstVideoFormatInfo *format,
    GstVideoChromaSite a, GstVideoChromaSite b);

/* Whether @mode means full for these two colorimetries. */
gboolean gst_cl_color_mode_is_full (GstCLColorMode mode,
    const GstVideoColorimetry *input, const GstVideoColorimetry *output);

/* Describes whole frames with these fixed @caps, with defaults for what they
 * leave out. */
gboolean gst_cl_convert_frame_from_caps (GstCLConvertFrame *frame,
    const GstCaps *caps, GError **error);

/* Whether the same samples stand for the same colours on both sides, as far as
 * @params converts them. */
gboolean gst_cl_convert_params_keep_colors (const GstCLConvertParams *params);

/* The brightest light of PQ video with these @caps, in cd/m². */
gdouble gst_cl_caps_get_peak (const GstCaps *caps);
