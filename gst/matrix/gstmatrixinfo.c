/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstmatrixinfo.h"

GQuark
gst_matrix_error_quark (void)
{
  return g_quark_from_static_string ("gst_matrix_error");
}

gboolean
gst_matrix_fail (GError **error, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error,
      g_error_new_valist (GST_MATRIX_ERROR, GST_MATRIX_ERROR_PARSE, format,
          arguments));
  va_end (arguments);
  return FALSE;
}

const GstMatrixTypeInfo *
gst_matrix_type_get_info (GstMatrixType type)
{
  static const GstMatrixTypeInfo types[GST_MATRIX_N_TYPES] = {
    [GST_MATRIX_TYPE_UNKNOWN] = { "unknown", '?', 1, 0 },
    [GST_MATRIX_TYPE_INT8] = { "int8", 'i', 1, 7 },
    [GST_MATRIX_TYPE_UINT8] = { "uint8", 'u', 1, 8 },
    [GST_MATRIX_TYPE_INT16] = { "int16", 'i', 2, 15 },
    [GST_MATRIX_TYPE_UINT16] = { "uint16", 'u', 2, 16 },
    [GST_MATRIX_TYPE_INT32] = { "int32", 'i', 4, 31 },
    [GST_MATRIX_TYPE_UINT32] = { "uint32", 'u', 4, 32 },
    [GST_MATRIX_TYPE_INT64] = { "int64", 'i', 8, 63 },
    [GST_MATRIX_TYPE_UINT64] = { "uint64", 'u', 8, 64 },
    [GST_MATRIX_TYPE_FLOAT16] = { "float16", 'f', 2, 11 },
    [GST_MATRIX_TYPE_FLOAT32] = { "float32", 'f', 4, 24 },
    [GST_MATRIX_TYPE_FLOAT64] = { "float64", 'f', 8, 53 },
  };

  return &types[type];
}

void
gst_matrix_info_init (GstMatrixInfo *info, GstMatrixType type, guint columns,
    guint rows)
{
  *info = (GstMatrixInfo){ .type = type,
    .dimensions = { columns, rows },
    .stated_rank = 2 };
  for (guint i = 2; i < GST_MATRIX_MAX_RANK; i++)
    info->dimensions[i] = 1;
}

guint
gst_matrix_info_count_dimensions (const GstMatrixInfo *info, guint min_rank)
{
  guint rank = GST_MATRIX_MAX_RANK;

  while (rank > min_rank && info->dimensions[rank - 1] == 1)
    rank--;
  return rank;
}

guint
gst_matrix_info_get_rank (const GstMatrixInfo *info)
{
  return gst_matrix_info_count_dimensions (info, info->stated_rank);
}

gboolean
gst_matrix_info_check_size (const GstMatrixInfo *info, GError **error)
{
  const GstMatrixTypeInfo *type = gst_matrix_type_get_info (info->type);
  gsize size = type->size;

  for (guint i = 0; i < GST_MATRIX_MAX_RANK; i++) {
    if (!g_size_checked_mul (&size, size, info->dimensions[i]) ||
        size > G_MAXSSIZE) {
      g_autofree gchar *shape = gst_matrix_info_describe_shape (info);

      g_set_error (error, GST_MATRIX_ERROR, GST_MATRIX_ERROR_FORMAT,
          "A %s array of %s has more bytes than can be addressed.", type->name,
          shape);
      return FALSE;
    }
  }
  return TRUE;
}

gsize
gst_matrix_info_get_batch (const GstMatrixInfo *info)
{
  gsize batch = 1;

  for (guint i = 2; i < GST_MATRIX_MAX_RANK; i++)
    batch *= info->dimensions[i];
  return batch;
}

gsize
gst_matrix_info_get_count (const GstMatrixInfo *info)
{
  return gst_matrix_info_get_batch (info) * info->dimensions[1] *
      info->dimensions[0];
}

gsize
gst_matrix_info_get_size (const GstMatrixInfo *info)
{
  return gst_matrix_info_get_count (info) *
      gst_matrix_type_get_info (info->type)->size;
}

gchar *
gst_matrix_info_describe_shape (const GstMatrixInfo *info)
{
  GString *text = g_string_new (NULL);

  for (guint i = gst_matrix_info_count_dimensions (info, 2); i > 0; i--)
    g_string_append_printf (text, "%u%s", info->dimensions[i - 1],
        i > 1 ? "x" : "");
  return g_string_free (text, FALSE);
}
