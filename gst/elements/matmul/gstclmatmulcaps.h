/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What clmatmul makes of tensors, audio and video: whether A and B fit, and the
 * caps of their product. */
#pragma once

#include <gst/audio/audio.h>

#include "gst/elements/base/gstclallocation.h"
#include "gstclmatmulop.h"
#include "gstclmatrixb.h"

/* clang-format off */
#define GST_CL_AUDIO_CAPS_MAKE(features, floats) \
  "audio/x-raw" features ", format = (string) { " floats ", " \
  GST_AUDIO_NE (S16) ", " GST_AUDIO_NE (S32) " }, " \
  "layout = (string) interleaved, rate = (int) [ 1, MAX ], " \
  "channels = (int) [ 1, MAX ]"

#define GST_CL_MATMUL_CAPS_MAKE(wide_tensors, audio_floats) \
  GST_CL_MATRIX_CAPS_OF ("float32") "; " wide_tensors \
  GST_CL_MATRIX_CAPS_OF ("float16") "; " \
  GST_CL_AUDIO_CAPS_MAKE ("", audio_floats) "; " \
  GST_CL_AUDIO_CAPS_MAKE ("(" GST_CL_CAPS_FEATURE_MEMORY ")", audio_floats) \
  "; " GST_CL_VIDEO_CAPS ("{ RGBA, BGRA, ARGB, ABGR, RGBx, BGRx, xRGB, " \
      "xBGR, RGB, BGR, RGBA64_LE }")

#define GST_CL_MATMUL_CAPS \
  GST_CL_MATMUL_CAPS_MAKE (GST_CL_MATRIX_CAPS_OF ("float64") "; ", \
      GST_AUDIO_NE (F32) ", " GST_AUDIO_NE (F64))
#define GST_CL_MATMUL_CAPS_WITHOUT_FLOAT64 \
  GST_CL_MATMUL_CAPS_MAKE ("", GST_AUDIO_NE (F32))
/* clang-format on */

/* All properties at one moment. Either matrix may be NULL. */
typedef struct
{
  gdouble alpha;
  gboolean transpose_a;
  gboolean transpose_b;
  GstCLPrecision precision;
  GstMatrix *matrix;
  /* Of float64. */
  GstMatrix *bias;
} GstCLMatmulSettings;

typedef enum
{
  GST_CL_MEDIA_TENSORS,
  GST_CL_MEDIA_AUDIO,
  GST_CL_MEDIA_VIDEO,
} GstCLMediaType;

/* The product of an A and a B of known shapes. */
typedef struct
{
  GstCLMediaType media;
  /* For audio, its input has as many rows as a typical buffer. */
  GstCLMatmulParams params;
  /* For tensors. */
  GstMatrixInfo product;
} GstCLMatmulProblem;

/* Fails, naming both shapes, unless @b and @settings fit the fixed @a_caps. */
gboolean gst_cl_matmul_problem_init (GstCLMatmulProblem *problem,
    const GstCaps *a_caps, const GstCLMatrixB *b,
    const GstCLMatmulSettings *settings, GError **error);

/* The type whose range B has to fit. */
GstMatrixType gst_cl_matmul_problem_get_b_type (
    const GstCLMatmulProblem *problem);

/* The bytes in a frame of fixed audio @caps, or 0 for any others. */
gsize gst_cl_matmul_get_frame_size (const GstCaps *caps);

/* The fixed caps of the product that the peer of @srcpad takes. */
GstCaps *gst_cl_matmul_problem_negotiate (const GstCLMatmulProblem *problem,
    const GstCaps *a_caps, GstPad *srcpad, GError **error);

/* What A has to be if the product is to work. Zeroed, it asks for nothing. */
typedef struct
{
  /* Of audio, or 0. */
  guint channels;
  gboolean lacks_float64;
} GstCLMatmulNeeds;

/* What @caps on one side can be on the other with any B, within @filter, which
 * may be NULL. What meets @needs comes first, and alone if @filter has any. */
GstCaps *gst_cl_matmul_caps_with_any_b (const GstCaps *caps,
    GstCLMatmulNeeds needs, GstCaps *filter);
