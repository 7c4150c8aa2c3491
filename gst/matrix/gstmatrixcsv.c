#include "gstmatrixcsv.h"

#include <math.h>
#include <string.h>

/* Tries ever more digits, so that 0.1 is written as 0.1. */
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
  /* "-0,5" would look like one number with a decimal comma. */
  g_string_append (text, value == 0 && signbit (value) ? "-0.0" : digits);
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

/* A first row of 0,1,2 above nothing but fractions is what pandas writes as a
 * header, and is not read. */
static gboolean
looks_headed (const GstMatrixInfo *info, gconstpointer data)
{
  const gsize count = gst_matrix_info_get_count (info);
  const guint columns = info->dimensions[0];

  for (gsize i = 0; i < count; i++) {
    const gdouble value = (gdouble) gst_matrix_element (info->type, data, i);

    /* Larger whole numbers may be written with an exponent. */
    if (i < columns ? value != (gdouble) i || signbit (value)
                    : value == floor (value) && fabs (value) < 1e5 &&
                !(value == 0 && signbit (value)))
      return FALSE;
  }
  return gst_matrix_type_get_info (info->type)->kind == 'f' && columns > 1 &&
      count > columns;
}

GBytes *
gst_matrix_write_csv (const GstMatrixInfo *info, gconstpointer data)
{
  const gsize count = gst_matrix_info_get_count (info);
  GString *text = g_string_new (NULL);

  for (gsize i = 0; i < count; i++) {
    append_element (text, info->type, data, i);
    if (i == 0 && looks_headed (info, data))
      g_string_append (text, ".0");
    g_string_append_c (text, (i + 1) % info->dimensions[0] == 0 ? '\n' : ',');
  }
  return g_string_free_to_bytes (text);
}
