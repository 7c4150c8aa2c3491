/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The operation that filters a frame, or each matrix of a batch. It reads its
 * input through an image or through a buffer. */
#pragma once

#include "gst/cl/jobs/gstclop.h"
#include "filters/gstclfilters.h"
#include "gstclmatte.h"

/* @layout is video with the colour @range, or float32 matrices. With @fields,
 * frames are two interleaved fields. @settings must have passed
 * gst_cl_filter_check(). The operation keeps a reference to the areas of
 * @selection, and reads them again for each frame.
 *
 * @previous is the stencil operation that this one replaces, or NULL. Its
 * images and scratch memory are reused. If its window had another size, the
 * size is assumed to be animated: kernels for any size are then used instead of
 * the faster ones that are compiled for each size. */
GstCLOp *gst_cl_stencil_op_new (const GstCLPlanParams *plan_params,
    const GstCLLayout *layout, GstVideoColorRange range, gboolean fields,
    const GstCLFilterSettings *settings, const GstCLSelection *selection,
    const GstCLOp *previous, GError **error);

/* NULL unless the selection has a matte. */
GstCLMatte *gst_cl_stencil_op_get_matte (GstCLOp *op);
