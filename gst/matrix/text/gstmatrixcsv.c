/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstmatrixcsv.h"

#include <string.h>

/* Uses the fewest digits that read back exactly, so 0.1 is written as 0.1. */
static void
append_float (GString *text, gdouble value, guint size)
{
  static const gchar *const formats[][4] = {
    [2] = { "%.5g" },
    [4] = { "%.7g", "%.8g", "%.9g" },
    [8] = { "%.15g", "%.16g", "%.17g" },
  };
  gchar digits[G_ASCII_DTOSTR_BUF_SIZE] = "";

  for (const gchar *const *format = formats[size]; *format != NULL; format++) {
    const gdouble read_back =
        g_ascii_strtod (g_ascii_formatd (digits, sizeof digits, *format, value),
            NULL);

    if ((size == 4 ? (gfloat) read_back : read_back) == value)
      break;
  }
  g_string_append (text, digits);
}

static void
append_element (GString *text, GstMatrixType type, const guint8 *data,
    gsize index)
{
  const GstMatrixTypeInfo *info = gst_matrix_type_get_info (type);
  const long double value = gst_matrix_element (type, data, index);

  if (info->kind == 'f') {
    append_float (text, (gdouble) value, info->size);
  } else if (info->size < 8) {
    g_string_append_printf (text, "%" G_GINT64_FORMAT, (gint64) value);
  } else {
    guint64 bits;

    memcpy (&bits, data + index * sizeof bits, sizeof bits);
    g_string_append_printf (text, "%s%" G_GUINT64_FORMAT, value < 0 ? "-" : "",
        value < 0 ? -bits : bits);
  }
}

GBytes *
gst_matrix_write_csv (const GstMatrixInfo *info, gconstpointer data)
{
  const gsize count = gst_matrix_info_get_count (info);
  GString *text = g_string_new (NULL);

  for (gsize i = 0; i < count; i++) {
    append_element (text, info->type, data, i);
    g_string_append_c (text, (i + 1) % info->dimensions[0] == 0 ? '\n' : ',');
  }
  return g_string_free_to_bytes (text);
}
