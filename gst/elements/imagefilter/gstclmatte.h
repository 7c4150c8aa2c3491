/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The part of a stencil operation that keeps a matte on the device, and turns
 * it and any regions into each pixel's share of the filter. This is the host's
 * side of matte-load.cl and matte-shares.cl in kernels/stencil/matte. */
#pragma once

#include "gst/cl/jobs/gstclop.h"
#include "gstclregions.h"

/* matte-load.cl has the same numbers. */
typedef enum
{
  GST_CL_MATTE_BYTES,
  GST_CL_MATTE_WORDS_LE,
  GST_CL_MATTE_WORDS_BE,
  GST_CL_MATTE_FLOATS,
} GstCLMatteType;

typedef struct
{
  /* One plane. */
  GstCLLayout layout;
  GstCLMatteType type;
  /* The share of a sample is (sample - black) / range. */
  gfloat black;
  gfloat range;
} GstCLMatteFormat;

typedef struct _GstCLMatte GstCLMatte;

/* Gives @op its loader, which takes the matte. @frame and @band must outlive
 * the result. The device memory of @previous, which may be NULL, is reused. */
GstCLMatte *gst_cl_matte_new (GstCLOp *op, const GstCLPlanParams *plan_params,
    const GstCLSampleLayout *frame, const GstCLSampleLayout *band,
    const GstCLMatte *previous, GError **error);
void gst_cl_matte_free (GstCLMatte *matte);

/* How many times as large as a band of @frame its shares can be. */
guint gst_cl_matte_get_scratch_factor (const GstCLLayout *frame);

/* Sets what the loader takes. After NULL, all shares are 1. */
gboolean gst_cl_matte_set_format (GstCLMatte *matte,
    const GstCLMatteFormat *format, GError **error);

/* Enqueues the shares of one @field of the band at @band_start. */
gboolean gst_cl_matte_enqueue (GstCLMatte *matte, GstCLCommands *commands,
    const GstCLSelection *selection, const gint64 band_start[2], guint field,
    GError **error);

/* The buffer that gets the shares of @plane of the sample layout. */
cl_mem gst_cl_matte_get_shares (const GstCLMatte *matte, guint plane);
