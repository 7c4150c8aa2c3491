/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The operation that converts, crops and scales a frame in one launch, to
 * another frame or to a tensor. */
#pragma once

#include "gst/cl/jobs/gstclop.h"
#include "gstclconvertparams.h"

/* @previous is NULL, or an operation for the same layouts and constraints. If
 * its kernel can do the new work, it is updated and returned, so that a new
 * crop, method or border compiles and allocates nothing. A failure leaves it as
 * it was. */
GstCLOp *gst_cl_convert_op_new (const GstCLPlanParams *plan_params,
    const GstCLConvertParams *params, GstCLOp *previous, GError **error);

/* For a tensor: fails where gst_cl_convert_op_new() would before it compiles.
 */
gboolean gst_cl_convert_op_check_tensor (const GstCLConvertParams *params,
    const GstCLLimits *limits, GError **error);

/* For a tensor that has placements: sets the first @count entries of the next
 * jobs. The others are zero. */
void gst_cl_convert_op_set_placements (GstCLOp *op,
    const GstCLPlacement *placements, guint count);
