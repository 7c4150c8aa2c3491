/* Turns and flips each plane of a frame, or each matrix of a batch. */
#pragma once

#include "gst/cl/gstclop.h"

G_BEGIN_DECLS

typedef struct
{
  /* Elements are 1, 2, 4 or 8 bytes, of one size or several. */
  const GstCLLayout *input;
  const GstCLLayout *output;
  /* Any of the eight orientations. */
  GstVideoOrientationMethod direction;
} GstCLTransposeParams;

gboolean gst_cl_direction_swaps_axes (GstVideoOrientationMethod direction);

GstCLOp *gst_cl_transpose_op_new (const GstCLTarget *target,
    const GstCLTransposeParams *params, GError **error);

G_END_DECLS
