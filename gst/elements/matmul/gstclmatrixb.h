/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* B as it reaches clmatmul, from a property or from its pad. */
#pragma once

#include "gst/cl/jobs/gstcljobqueue.h"
#include "gst/matrix/gstmatrix.h"

/* A plain value that owns its buffer. */
typedef struct
{
  /* NULL if there is no B, or if only its shape is known. */
  GstBuffer *buffer;
  GstMatrixInfo info;
  gboolean is_streamed;
  /* Tells one B from all others, which a pooled buffer would not. */
  guint serial;
} GstCLMatrixB;

/* Takes @buffer, which holds @info. */
GstCLMatrixB gst_cl_matrix_b_from_stream (GstBuffer *buffer,
    const GstMatrixInfo *info);
GstCLMatrixB gst_cl_matrix_b_from_matrix (GstMatrix *matrix);

/* @from may be NULL, which clears @to. */
void gst_cl_matrix_b_replace (GstCLMatrixB *to, const GstCLMatrixB *from);

static inline void
gst_cl_matrix_b_clear (GstCLMatrixB *b)
{
  gst_cl_matrix_b_replace (b, NULL);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstCLMatrixB, gst_cl_matrix_b_clear)

/* Fails if a finite number of @b would be infinite as @type. */
gboolean gst_cl_matrix_b_check_range (const GstCLMatrixB *b, GstMatrixType type,
    GError **error);

/* Converts @b to the type that the product @op works in, and queues its way
 * there. @converted is NULL at first, and keeps memory for the next B. */
gboolean gst_cl_matrix_b_load (const GstCLMatrixB *b, GstCLJobQueue *job_queue,
    GstCLOp *op, GstBuffer **converted, GError **error);
