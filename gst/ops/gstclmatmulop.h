/* Multiplies float32 matrices A by a matrix B that stays on the device. */
#pragma once

#include "gst/cl/gstclop.h"

G_BEGIN_DECLS

typedef struct
{
  /* A, which may be a batch, and the product. */
  const GstCLLayout *input;
  const GstCLLayout *output;
  /* Row-major, with A's columns as rows and the product's as columns. The
   * operation keeps a reference. NULL if it is only to be planned. */
  cl_mem b;
} GstCLMatmulParams;

GstCLOp *gst_cl_matmul_op_new (const GstCLTarget *target,
    const GstCLMatmulParams *params, GError **error);

G_END_DECLS
