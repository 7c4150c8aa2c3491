/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The bands of a conversion whose frames exceed the largest allocation. */
#pragma once

#include "gst/cl/jobs/gstclop.h"
#include "gstclconversion.h"

/* Chooses the bands of @op, with room for @headroom times the scale, and makes
 * its operands one band. The layout keeps a pointer to @conversion. */
gboolean gst_cl_convert_bands_fit (GstCLOp *op,
    const GstCLConversion *conversion, gdouble headroom,
    const GstCLLimits *limits, GError **error);

/* Points the bands of @band_layout at the picture of @next. Returns whether
 * they, and its tables, are still large enough. */
gboolean gst_cl_convert_bands_move (GstCLBandLayout *band_layout,
    const GstCLConversion *next, const GstCLLimits *limits);

/* For the tables of the band that begins at @start. */
GstCLWeightRequest
gst_cl_convert_bands_request (const GstCLConversion *conversion,
    const GstCLBandAxis *axes, const gint64 start[2]);
