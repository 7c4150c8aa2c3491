/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Works out the numbers with which the kernels convert a pixel's colour. */
#pragma once

#include "gstclconvertparams.h"
#include "gstcllight.h"

/* A kernel argument: Colors in convert-frames.cl. */
typedef struct
{
  /* From the source's channels to the target's codes, or to R'G'B' if light is
   * converted. */
  cl_float decode[3][4];
  /* From the source's light to the target's, each in units of its peak. */
  cl_float primaries[3][4];
  /* From the target's R'G'B' to its codes. */
  cl_float encode[3][4];
  /* The powers that decode the source and encode the target. */
  cl_float gammas[2];
  /* From gst_cl_fit_tone_curve(). */
  cl_float tone_range[2];
  cl_float tones[GST_CL_TONE_TERMS];
  /* The factor and the offset from the source's alpha to the target's. */
  cl_float alpha[2];
  /* The code of each channel. */
  cl_float border[4];
  /* For each channel of a tensor, from a code to its number. With floats, the
   * codes run from 0 to 1. */
  cl_float gains[3];
  cl_float biases[3];
  /* Adding this to a resampled value rounds its float32 noise away. */
  cl_float snap;
  cl_int max_code;
  /* The bits that count in a word of two samples. */
  cl_uint source_mask;
  cl_uint target_shift;
} GstCLColorArguments;

typedef struct
{
  GstCLColorArguments arguments;
  /* Both are GST_CL_CURVE_NONE unless light is converted. */
  GstCLCurve curves[2];
  gboolean maps_tones;
  /* Each channel goes to the same channel with the same codes. */
  gboolean keeps_colors;
  /* For each grid of the target, a bit for each colour channel of the source
   * that it depends on. */
  guint needed[2];
} GstCLColorConversion;

/* Whether the transfer function or the primaries differ and are converted. */
gboolean gst_cl_convert_params_convert_light (const GstCLConvertParams *params);

/* Fails for a colorimetry that cannot be converted. */
gboolean gst_cl_color_conversion_init (GstCLColorConversion *conversion,
    const GstCLConvertParams *params, GError **error);
