/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Computes alpha A B + bias for matrices, audio frames or pixels A.
 *
 * An operation is planned for shapes alone. Before it runs it is given its
 * scaling, and its loader is run on a B, which then stays on the device. Either
 * can be done again at any time, and compiles nothing.
 */
#pragma once

#include "gst/cl/jobs/gstclop.h"
#include "gst/elements/matmul/fade/gstclschedule.h"
#include "gst/matrix/gstmatrixinfo.h"

/* The numbers are public, as values of clmatmul's precision property. */
typedef enum
{
  GST_CL_PRECISION_FULL,
  GST_CL_PRECISION_SPLIT,
  GST_CL_PRECISION_TF32,
} GstCLPrecision;

typedef struct
{
  /* A as it is stored: a batch of matrices, or a frame of packed RGB. */
  GstCLLayout input;
  /* Of A and of the product. Floating point, int16 or int32; for a frame,
   * float32. */
  GstMatrixType type;
  /* The product's columns. */
  guint n;
  /* Each entry of the batch has a B of its own. */
  gboolean b_is_batch;
  gboolean transpose_a;
  /* B is stored with a row for each column of the product. */
  gboolean transpose_b;
  /* A's height is only a guess, until gst_cl_matmul_op_set_rows(). */
  gboolean any_rows;
  GstCLPrecision precision;
} GstCLMatmulParams;

GstCLOp *gst_cl_matmul_op_new (const GstCLPlanParams *plan_params,
    const GstCLMatmulParams *params, GError **error);

/* Each reference ends with gst_cl_op_free(). */
GstCLOp *gst_cl_matmul_op_ref (GstCLOp *op);

/* Whether gst_cl_matmul_op_new() would make such an operation for tensors. */
gboolean gst_cl_matmul_op_is_planned_for (const GstCLOp *op,
    const GstCLPlanParams *plan_params, const GstCLMatmulParams *params);

/* Lets @op use the device memory of the operation that it replaces, and with
 * that the packed B. Returns FALSE if its own B has another shape or type. */
gboolean gst_cl_matmul_op_take_over (GstCLOp *op, GstCLOp *previous);

/* For an A of the same layout: whether @op computes what @params ask for. */
gboolean gst_cl_matmul_op_matches (const GstCLOp *op,
    const GstCLMatmulParams *params);

/* An operation without output, which belongs to @op. Its input is B, of the
 * type that is returned in @type. */
GstCLOp *gst_cl_matmul_op_get_loader (GstCLOp *op, GstMatrixType *type);

/* A number by which the caller knows the B that @op has. It is 0 at first, and
 * after the loader has been enqueued. */
guint64 gst_cl_matmul_op_get_b_serial (GstCLOp *op);
void gst_cl_matmul_op_set_b_serial (GstCLOp *op, guint64 serial);

void gst_cl_matmul_op_set_alpha (GstCLOp *op, gdouble alpha);

/* @bias is a number for each column, or NULL for zeros. Where A has integers,
 * 1 is their full scale. */
void gst_cl_matmul_op_set_bias (GstCLOp *op, const gdouble *bias);

/* Changes the operands and the band layout of an operation with any_rows. If
 * there is a @schedule, its weights are used instead of B, alpha and the bias.
 * It must last until the rows are enqueued. */
gboolean gst_cl_matmul_op_set_rows (GstCLOp *op, guint rows,
    const GstCLSchedule *schedule, GError **error);
