/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* B as it reaches clmatmul, from a property or from its pad, and its way to the
 * device. */
#pragma once

#include "gst/cl/jobs/gstcljobqueue.h"
#include "gst/matrix/gstmatrix.h"

/* Immutable and reference-counted, so two are the same B if they are equal as
 * pointers. */
typedef struct
{
  /* NULL if only the shape is known. */
  GstBuffer *buffer;
  GstMatrixInfo info;
  gboolean is_streamed;
  /* What it came in, or NULL. */
  GstSample *sample;
  /* No other B in the process has this number. */
  guint64 serial;
} GstCLMatrixB;

/* @sample has valid tensor caps, and a buffer of their size. */
GstCLMatrixB *gst_cl_matrix_b_new_from_sample (GstSample *sample);
GstCLMatrixB *gst_cl_matrix_b_new_from_matrix (GstMatrix *matrix);
#define gst_cl_matrix_b_ref(b) g_atomic_rc_box_acquire (b)
void gst_cl_matrix_b_unref (GstCLMatrixB *b);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLMatrixB, gst_cl_matrix_b_unref)

/* Fails if a finite number of @b would be infinite as @type. */
gboolean gst_cl_matrix_b_check_range (const GstCLMatrixB *b, GstMatrixType type,
    GError **error);

/* Writes the one matrix of @b to @numbers, row by row, or column by column if
 * it is to be @transposed. Fails as the last function does for @type. */
gboolean gst_cl_matrix_b_read (const GstCLMatrixB *b, gboolean transposed,
    GstMatrixType type, gdouble *numbers, GError **error);

/* Uploads and packs each B. Starts as all zeros. */
typedef struct
{
  /* Not A's, so that each has staging memory of its own. */
  GstCLJobQueue *job_queue;
  /* Kept for the next B that has to be converted. */
  GstBuffer *converted;
  /* The B of the last job, whose copies are still there, and its type. */
  guint64 serial;
  GstMatrixType type;
} GstCLMatrixLoader;

void gst_cl_matrix_loader_clear (GstCLMatrixLoader *loader);

/* Converts @b to the type that the product @op works in, and enqueues its way
 * there, unless @op has it. Later jobs of @products then depend on that. */
gboolean gst_cl_matrix_loader_load (GstCLMatrixLoader *loader,
    const GstCLMatrixB *b, GstCLOp *op, GstCLJobQueue *products,
    GError **error);
