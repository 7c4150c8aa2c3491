/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reduces any permutation of a frame or a tensor to what the transpose kernels
 * do: transpose, mirror or copy a matrix, or each of a batch. Pure. */
#pragma once

#include "gst/cl/jobs/gstclbandlayout.h"
#include "gst/elements/base/meta/gstclpermutation.h"
#include "gstcltransposetiling.h"

#define GST_CL_BATCH_AXES (GST_CL_MAX_AXES - 2)

/* One plane's work, in the terms of kernels/transpose/transpose-planes.cl. */
typedef struct
{
  GstCLTransposeShape shape;
  gboolean mirror;
  gboolean reverse_source_rows;
  gboolean reverse_target_rows;

  /* Only for shapes with 4:2:2 pixel pairs. */
  guint sample_size;
  gboolean big_endian;
  gint luma;
  gboolean odd_width;

  /* In bytes, for tensors. Frames have their strides from each buffer. */
  guint64 source_stride;
  guint64 target_stride;
  guint batch_rank;
  guint64 batch_sizes[GST_CL_BATCH_AXES];
  guint64 source_steps[GST_CL_BATCH_AXES];
  guint64 target_steps[GST_CL_BATCH_AXES];
} GstCLPlaneTranspose;

void gst_cl_plane_transpose_init_plane (GstCLPlaneTranspose *transpose,
    const GstCLLayout *input, const GstCLLayout *output, guint plane,
    const GstCLPermutation *permutation);

/* For one band of a fitted @band_layout. */
void gst_cl_plane_transpose_init_tensor (GstCLPlaneTranspose *transpose,
    const GstCLBandLayout *band_layout);
