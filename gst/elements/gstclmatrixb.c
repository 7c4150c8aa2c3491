#include "gstclmatrixb.h"

#include "gst/cl/gstclmapping.h"
#include "gst/ops/gstclmatmulop.h"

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
    .is_vector = matrix->is_vector,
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

static GstBuffer *
convert (const GstCLMatrixB *b, GstMatrixType type, GError **error)
{
  GstMatrixInfo info = b->info;
  GstMapInfo map;

  if (type == info.type)
    return gst_buffer_ref (b->buffer);

  info.type = type;
  g_autoptr (GstMatrix) converted = gst_matrix_new (&info, error);
  if (converted == NULL)
    return NULL;
  if (!gst_buffer_map (b->buffer, &map, GST_MAP_READ)) {
    gst_cl_fail_to_map (error);
    return NULL;
  }
  gst_matrix_convert_elements (converted->data, type, map.data, b->info.type,
      gst_matrix_info_get_count (&info), 1, 0);
  gst_buffer_unmap (b->buffer, &map);
  return wrap (converted);
}

gboolean
gst_cl_matrix_b_load (const GstCLMatrixB *b, GstCLExecutor *executor,
    GstCLOp *op, GError **error)
{
  static const GstMatrixType types[] = {
    [GST_CL_NUMBER_FLOAT16] = GST_MATRIX_TYPE_FLOAT16,
    [GST_CL_NUMBER_FLOAT32] = GST_MATRIX_TYPE_FLOAT32,
    [GST_CL_NUMBER_FLOAT64] = GST_MATRIX_TYPE_FLOAT64,
  };
  GstCLNumber type;
  GstCLOp *loader = gst_cl_matmul_op_get_loader (op, &type);
  g_autoptr (GstBuffer) buffer = convert (b, types[type], error);

  return buffer != NULL &&
      gst_cl_executor_run (executor, loader, buffer, NULL, FALSE, error);
}
