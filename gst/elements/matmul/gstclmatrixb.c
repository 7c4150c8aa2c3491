/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclmatrixb.h"

#include "gst/cl/memory/gstclbuffermap.h"
#include "gst/cl/memory/gstclstorage.h"
#include "gst/matrix/gstmatrixcaps.h"
#include "gst/matrix/gstmatrix.h"
#include "gstclmatmulop.h"

/* A B of this size from a property seldom changes, so it is not worth keeping
 * staging memory for the next. */
#define LARGE_B ((gsize) 1 << 20)

static GstCLMatrixB *
matrix_b_new (void)
{
  static atomic_ullong last_serial;
  GstCLMatrixB *b = g_atomic_rc_box_new0 (GstCLMatrixB);

  b->serial = ++last_serial;
  return b;
}

GstCLMatrixB *
gst_cl_matrix_b_new_from_sample (GstSample *sample)
{
  GstCLMatrixB *b = matrix_b_new ();

  b->buffer = gst_buffer_ref (gst_sample_get_buffer (sample));
  gst_matrix_info_from_caps (&b->info, gst_sample_get_caps (sample), NULL);
  b->is_streamed = TRUE;
  b->sample = gst_sample_ref (sample);
  return b;
}

GstCLMatrixB *
gst_cl_matrix_b_new_from_matrix (GstMatrix *matrix)
{
  GstCLMatrixB *b = matrix_b_new ();
  const gsize size = gst_matrix_info_get_size (&matrix->info);

  b->buffer = gst_buffer_new_wrapped_full (GST_MEMORY_FLAG_READONLY,
      matrix->data, size, 0, size, gst_matrix_ref (matrix), gst_matrix_unref);
  b->info = matrix->info;
  return b;
}

static void
matrix_b_clear (gpointer b)
{
  gst_buffer_unref (((GstCLMatrixB *) b)->buffer);
  g_clear_pointer (&((GstCLMatrixB *) b)->sample, gst_sample_unref);
}

void
gst_cl_matrix_b_unref (GstCLMatrixB *b)
{
  g_atomic_rc_box_release_full (b, matrix_b_clear);
}

gboolean
gst_cl_matrix_b_check_range (const GstCLMatrixB *b, GstMatrixType type,
    GError **error)
{
  GstMapInfo map;

  if (!gst_buffer_map (b->buffer, &map, GST_MAP_READ))
    return gst_cl_fail_to_map (error);

  const gboolean fits = gst_matrix_check_range (&b->info, map.data, type, 1, 0,
      "B", "Scale B down and raise alpha, or give A a wider type.", error);
  gst_buffer_unmap (b->buffer, &map);
  return fits;
}

gboolean
gst_cl_matrix_b_read (const GstCLMatrixB *b, gboolean transposed,
    GstMatrixType type, gdouble *numbers, GError **error)
{
  const gsize columns = b->info.dimensions[0];
  const gsize rows = b->info.dimensions[1];
  GstMapInfo map;

  if (!gst_cl_matrix_b_check_range (b, type, error))
    return FALSE;
  if (!gst_buffer_map (b->buffer, &map, GST_MAP_READ))
    return gst_cl_fail_to_map (error);

  g_autofree gdouble *stored = g_new (gdouble, rows * columns);
  gst_matrix_convert_elements (stored, GST_MATRIX_TYPE_FLOAT64, map.data,
      b->info.type, rows * columns, 1, 0);
  gst_buffer_unmap (b->buffer, &map);
  for (gsize y = 0; y < rows; y++) {
    for (gsize x = 0; x < columns; x++)
      numbers[transposed ? x * rows + y : y * columns + x] =
          stored[y * columns + x];
  }
  return TRUE;
}

static gboolean
convert (const GstCLMatrixB *b, GstMatrixType type, GstCLContext *context,
    GstBuffer **converted, GError **error)
{
  const gsize count = gst_matrix_info_get_count (&b->info);
  const gsize size = count * gst_matrix_type_get_info (type)->size;
  GstMapInfo from;
  GstMapInfo to;

  if (*converted == NULL || gst_buffer_get_size (*converted) != size) {
    g_autoptr (GstAllocator) allocator = gst_cl_allocator_new (context);

    gst_clear_buffer (converted);
    *converted = gst_buffer_new_allocate (allocator, size, NULL);
  }
  if (!gst_buffer_map (b->buffer, &from, GST_MAP_READ))
    return gst_cl_fail_to_map (error);

  GstMemory *memory = gst_buffer_peek_memory (*converted, 0);
  const gboolean mapped = gst_cl_map_memory (memory, &to, GST_MAP_WRITE, error);
  if (mapped) {
    gst_matrix_convert_elements (to.data, type, from.data, b->info.type, count,
        1, 0);
    gst_memory_unmap (memory, &to);
  }
  gst_buffer_unmap (b->buffer, &from);
  return mapped;
}

static gboolean
enqueue (GstCLMatrixLoader *self, const GstCLMatrixB *b, GstCLOp *op,
    GError **error)
{
  GstMatrixType type;
  GstCLOp *packing = gst_cl_matmul_op_get_loader (op, &type);
  const gboolean is_converted = type != b->info.type;

  packing->input.is_repeated = b->serial == self->serial && type == self->type;
  self->serial = 0;
  /* The range of a property's B was checked when it was set. */
  if (is_converted && !packing->input.is_repeated &&
      !((!b->is_streamed || gst_cl_matrix_b_check_range (b, type, error)) &&
          convert (b, type, self->job_queue->context, &self->converted, error)))
    return FALSE;
  if (!gst_cl_job_queue_submit (self->job_queue, packing,
          is_converted ? self->converted : b->buffer, NULL, FALSE, error))
    return FALSE;

  self->serial = b->serial;
  self->type = type;
  gst_cl_matmul_op_set_b_serial (op, b->serial);
  return TRUE;
}

void
gst_cl_matrix_loader_clear (GstCLMatrixLoader *loader)
{
  g_clear_pointer (&loader->job_queue, gst_cl_job_queue_free);
  gst_clear_buffer (&loader->converted);
  loader->serial = 0;
}

gboolean
gst_cl_matrix_loader_load (GstCLMatrixLoader *loader, const GstCLMatrixB *b,
    GstCLOp *op, GstCLJobQueue *products, GError **error)
{
  GstCLStats *stats = products->stats;

  if (gst_cl_matmul_op_get_b_serial (op) == b->serial)
    return TRUE;
  /* Only a streamed B shows in the element's stats. */
  if (loader->job_queue != NULL &&
      b->is_streamed != (loader->job_queue->stats == stats))
    gst_cl_matrix_loader_clear (loader);
  if (loader->job_queue == NULL) {
    GstCLStats *unseen = gst_cl_stats_new ();

    loader->job_queue = gst_cl_job_queue_new (products->context,
        b->is_streamed ? stats : unseen, NULL);
    gst_cl_stats_unref (unseen);
  }
  if (!enqueue (loader, b, op, error))
    return FALSE;
  gst_cl_job_queue_depend_on (products, loader->job_queue);
  if (b->is_streamed || gst_buffer_get_size (b->buffer) < LARGE_B)
    return TRUE;

  const gboolean loaded = gst_cl_job_queue_drain (loader->job_queue, error);
  gst_cl_matrix_loader_clear (loader);
  return loaded;
}
