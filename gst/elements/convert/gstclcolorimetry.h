/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Colorimetry, chroma siting and HDR metadata in caps: what the input's mean,
 * and what the output's are to be. */
#pragma once

#include "gstclconvertparams.h"

typedef enum
{
  GST_CL_COLOR_MODE_AUTO,
  GST_CL_COLOR_MODE_MATRIX,
  GST_CL_COLOR_MODE_FULL,
} GstCLColorMode;

#define GST_TYPE_CL_COLOR_MODE (gst_cl_color_mode_get_type ())
GType gst_cl_color_mode_get_type (void);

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

/* Removes the fields that gst_cl_colorimetry_fixate() sets. */
void gst_cl_colorimetry_remove_fields (GstStructure *structure);

/* For a colorimetry that no frame of its format can have. */
#define GST_CL_COLORIMETRY_UNUSABLE (1U << 24)

/* Fixes the colour fields of @output, which has a fixed @format and height, for
 * the @input frames of @input_caps. Returns how far downstream's choice is from
 * ours: less than 256, or at least GST_CL_COLORIMETRY_UNUSABLE. */
guint gst_cl_colorimetry_fixate (GstStructure *output,
    const GstVideoFormatInfo *format, const GstCLConvertFrame *input,
    const GstCaps *input_caps, GstCLColorMode mode);
