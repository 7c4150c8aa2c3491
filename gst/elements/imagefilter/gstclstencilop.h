/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The operation that filters a frame, or each matrix of a batch. It reads its
 * input through an image or through a buffer. */
#pragma once

#include "gst/cl/jobs/gstclop.h"
#include "gstclfilters.h"
#include "gstclregions.h"

typedef enum
{
  GST_CL_SAMPLING_AUTO,
  GST_CL_SAMPLING_IMAGE,
  GST_CL_SAMPLING_BUFFER,
} GstCLSampling;

typedef struct
{
  /* Video, or float32 matrices. */
  const GstCLLayout *layout;
  GstVideoColorRange range;
  /* Frames are two interleaved fields. */
  gboolean fields;
  /* These must have passed gst_cl_filter_check(). */
  const GstCLFilterSettings *settings;
  GstCLSampling sampling;
  /* NULL for the whole frame. The operation keeps a reference to the array of
   * areas, and reads it again for each frame. */
  const GstCLSelection *selection;
  /* The stencil operation that this one replaces, or NULL. Its images and
   * scratch memory are reused. If its window had another size, the size is
   * assumed to be animated: kernels for any size are then used instead of the
   * faster ones that are compiled for each size. */
  GstCLOp *previous;
} GstCLStencilParams;

GstCLOp *gst_cl_stencil_op_new (const GstCLPlanParams *plan_params,
    const GstCLStencilParams *params, GError **error);
