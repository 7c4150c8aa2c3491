/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Colorimetry in float64: transfer functions, primaries and the tone curve.
 * Light is in cd/m². */
#pragma once

#include <gst/video/video.h>

#define GST_CL_SDR_WHITE 203.0
#define GST_CL_TONE_TERMS 12

/* kernels/convert/convert-light.cl has the same numbers. */
typedef enum
{
  GST_CL_CURVE_NONE,
  GST_CL_CURVE_POWER,
  GST_CL_CURVE_SRGB,
  GST_CL_CURVE_PQ,
  GST_CL_CURVE_HLG,
} GstCLCurve;

/* How a display turns a signal into light. */
typedef struct
{
  GstCLCurve curve;
  /* For a power curve. */
  gdouble gamma;
  /* The light of the highest signal. */
  gdouble peak;
} GstCLTransfer;

/* Three rows of three factors and an offset. */
typedef struct
{
  gdouble rows[3][4];
} GstCLAffine;

/* The curve is GST_CL_CURVE_NONE for a function that is not supported. */
GstCLTransfer gst_cl_transfer_of (GstVideoTransferFunction function);

/* Returns the map that applies @first and then @second. */
GstCLAffine gst_cl_affine_chain (GstCLAffine first, GstCLAffine second);
GstCLAffine gst_cl_affine_invert (GstCLAffine map);
void gst_cl_affine_apply (GstCLAffine map, gdouble values[3]);

/* Returns the map between the linear RGB of two sets of primaries. */
GstCLAffine gst_cl_primaries_map (GstVideoColorPrimaries from,
    GstVideoColorPrimaries to);

/* Turns an sRGB colour into the signal that shows it, with SDR's white, in the
 * PQ or HLG of @colorimetry. */
void gst_cl_srgb_to_hdr (const GstVideoColorimetry *colorimetry,
    gdouble rgb[3]);

/* Approximates the EETF of ITU-R BT.2390, for light in units of @target_peak.
 * Between the knee and @source_peak, log2 (light) * range[0] + range[1] runs
 * from -1 to 1, and the mapped light is the polynomial @terms of that. */
void gst_cl_fit_tone_curve (gdouble source_peak, gdouble target_peak,
    gfloat range[2], gfloat terms[GST_CL_TONE_TERMS]);
