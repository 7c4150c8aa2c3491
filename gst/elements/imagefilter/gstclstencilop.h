/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Filters a frame, or each matrix of a batch, read through an image or through
 * its buffer. */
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
  /* Already checked. */
  const GstCLFilterSettings *settings;
  GstCLSampling sampling;
  /* NULL for the whole frame. The operation keeps a reference to the array of
   * areas, and reads it anew for each frame. */
  const GstCLSelection *selection;
  /* The stencil operation that this one replaces, or NULL. Its images and
   * scratch memory are taken over. If its window was another, the window is
   * being swept, and the kernels for any size are used in place of the faster
   * ones that are compiled for each. */
  GstCLOp *previous;
} GstCLStencilParams;

GstCLOp *gst_cl_stencil_op_new (const GstCLPlanParams *target,
    const GstCLStencilParams *params, GError **error);
