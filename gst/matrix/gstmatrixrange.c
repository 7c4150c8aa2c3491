/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstmatrixrange.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* The largest magnitude that is rounded to a finite number of @type. */
static gdouble
limit_of (GstMatrixType type)
{
  switch (type) {
    case GST_MATRIX_TYPE_FLOAT16:
      return nextafter (65520, 0);
    case GST_MATRIX_TYPE_FLOAT32:
      return nextafter (FLT_MAX + 0x1p103, 0);
    case GST_MATRIX_TYPE_FLOAT64:
      return DBL_MAX;
    default:
      return ldexp (1, (gint) gst_matrix_type_get_info (type)->precision);
  }
}

/* Most data that can overflow is float64, so that avoids a call per element. */
static inline gdouble
element_of (GstMatrixType type, const guint8 *data, gsize index)
{
  gdouble value;

  if (type != GST_MATRIX_TYPE_FLOAT64)
    return (gdouble) gst_matrix_element (type, data, index);
  memcpy (&value, data + index * sizeof value, sizeof value);
  return value;
}

gboolean
gst_matrix_check_range (const GstMatrixInfo *info, gconstpointer data,
    GstMatrixType type, gdouble scale, gdouble offset, const gchar *name,
    const gchar *advice, GError **error)
{
  const gsize count = gst_matrix_info_get_count (info);
  const gdouble limit = limit_of (type);

  if (gst_matrix_type_get_info (type)->kind != 'f' ||
      limit_of (info->type) * fabs (scale) + fabs (offset) <= limit)
    return TRUE;

  for (gsize i = 0; i < count; i++) {
    const gdouble value = element_of (info->type, data, i);
    gchar digits[G_ASCII_DTOSTR_BUF_SIZE];

    if (fabs (value * scale + offset) <= limit || !isfinite (value))
      continue;

    g_autofree gchar *place = count == 1
        ? g_strdup ("")
        : g_strdup_printf (" in row %" G_GSIZE_FORMAT
                           ", column %" G_GSIZE_FORMAT,
              i / info->dimensions[0] + 1, i % info->dimensions[0] + 1);
    g_set_error (error, GST_MATRIX_ERROR, GST_MATRIX_ERROR_FORMAT,
        "%s has %s%s, which%s would be infinite as %s. %s", name,
        g_ascii_formatd (digits, sizeof digits, "%.9g", value), place,
        scale != 1 || offset != 0 ? " after scale and offset" : "",
        gst_matrix_type_get_info (type)->name, advice);
    return FALSE;
  }
  return TRUE;
}
