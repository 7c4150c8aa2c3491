/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses the colorimetry, chroma site and HDR metadata of the output caps. */
#pragma once

#include "gstclcolorimetry.h"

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
