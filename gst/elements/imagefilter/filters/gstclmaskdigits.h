/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A mask as kernels/stencil/convolve-mma.cl takes it: in fixed point, with
 * three signed 8-bit digits to a weight. Makes no OpenCL calls. */
#pragma once

#include "gstclfilters.h"

/* One product of tensor cores gives that many rows of output from that many of
 * input. */
#define GST_CL_MMA_OUTPUT_ROWS 16
#define GST_CL_MMA_INPUT_ROWS 32

/* The products that each column of a mask with that many @rows needs. */
static inline guint
gst_cl_mask_count_blocks (guint rows)
{
  return (rows + GST_CL_MMA_OUTPUT_ROWS - 2) / GST_CL_MMA_INPUT_ROWS + 1;
}

/* Whether the digits give every result on 8-bit samples to an eighth of a code
 * value. */
gboolean gst_cl_mask_digits_are_accurate (const GstCLPlaneFilter *filter);

/* Replaces the weights of a convolution by the table of their digits, and its
 * gain by the value of the lowest digit. */
void gst_cl_mask_turn_into_digits (GstCLPlaneFilter *filter);
