/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rotates and flips frames, and permutes the axes of tensors. */
#pragma once

#include "gst/cl/jobs/gstclop.h"
#include "gst/elements/base/meta/gstclpermutation.h"

typedef struct
{
  const GstCLLayout *input;
  const GstCLLayout *output;
  /* Only the two innermost axes may be reversed, and then no other axis may
   * move. */
  GstCLPermutation permutation;
  /* For tensors: the input's third and fourth dimensions, which its layout
   * counts in the batch. 0 means 1. */
  guint outer_dimensions[2];
} GstCLTransposeParams;

GstCLOp *gst_cl_transpose_op_new (const GstCLPlanParams *plan_params,
    const GstCLTransposeParams *params, GError **error);
