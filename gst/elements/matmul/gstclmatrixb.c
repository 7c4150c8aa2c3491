/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclmatrixb.h"

#include "gst/cl/memory/gstclbuffermap.h"
#include "gst/cl/memory/gstclstorage.h"
#include "gst/matrix/gstmatrixrange.h"
#include "gstclmatmulop.h"

static guint
next_serial (void)
{
  static gint last;

  return g_atomic_int_add (&last, 1) + 1U;
}

static GstBuffer *
wrap (GstMatrix *matrix)
{
  const gsize size = gst_matrix_info_get_size (&matrix->info);

  return gst_buffer_new_wrapped_full (GST_MEMORY_FLAG_READONLY, matrix->data,
      size, 0, size, gst_matrix_ref (matrix), gst_matrix_unref);
}

GstCLMatrixB
gst_cl_matrix_b_from_stream (GstBuffer *buffer, const GstMatrixInfo *info)
{
  return (GstCLMatrixB){ .buffer = buffer,
    .info = *info,
    .is_streamed = TRUE,
    .serial = next_serial () };
}

GstCLMatrixB
gst_cl_matrix_b_from_matrix (GstMatrix *matrix)
{
  return (GstCLMatrixB){ .buffer = wrap (matrix),
    .info = matrix->info,
    .serial = next_serial () };
}

void
gst_cl_matrix_b_replace (GstCLMatrixB *to, const GstCLMatrixB *from)
{
  GstBuffer *old = to->buffer;

  *to = from != NULL ? *from : (GstCLMatrixB){ 0 };
  if (to->buffer != NULL)
    gst_buffer_ref (to->buffer);
  gst_clear_buffer (&old);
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

gboolean
gst_cl_matrix_b_load (const GstCLMatrixB *b, GstCLJobQueue *job_queue,
    GstCLOp *op, GstBuffer **converted, GError **error)
{
  static const GstMatrixType types[] = {
    [GST_CL_DATA_TYPE_FLOAT16] = GST_MATRIX_TYPE_FLOAT16,
    [GST_CL_DATA_TYPE_FLOAT32] = GST_MATRIX_TYPE_FLOAT32,
    [GST_CL_DATA_TYPE_FLOAT64] = GST_MATRIX_TYPE_FLOAT64,
  };
  GstCLDataType type;
  GstCLOp *loader = gst_cl_matmul_op_get_loader (op, &type);

  if (types[type] == b->info.type)
    return gst_cl_job_queue_run (job_queue, loader, b->buffer, NULL, FALSE,
        error);
  /* That of a property was checked when it was taken up. */
  return (!b->is_streamed ||
             gst_cl_matrix_b_check_range (b, types[type], error)) &&
      convert (b, types[type], gst_cl_job_queue_get_context (job_queue),
          converted, error) &&
      gst_cl_job_queue_run (job_queue, loader, *converted, NULL, FALSE, error);
}
