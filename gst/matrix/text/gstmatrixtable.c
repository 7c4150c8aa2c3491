/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstmatrixtable.h"

#include <string.h>

#define MAX_SIZE (GST_MATRIX_MAX_TEXT_NUMBERS * sizeof (gdouble))

void
gst_matrix_table_clear (GstMatrixTable *table)
{
  gst_matrix_store_clear (&table->values);
}

gboolean
gst_matrix_table_add (GstMatrixTable *table, const GstMatrixNumber *number,
    GstMatrixSpan cell, GError **error)
{
  GstMatrixStore *values = &table->values;

  if (number->overflows) {
    g_autofree gchar *quote = gst_matrix_span_quote (cell);

    return gst_matrix_fail_at (table->text, cell.start, error,
        "%s is too large for float64. Write inf if that is meant.", quote);
  }
  if (values->size == MAX_SIZE)
    return gst_matrix_fail_at (table->text, cell.start, error,
        "the text has more numbers than the limit of %d. Save it as .npy.",
        GST_MATRIX_MAX_TEXT_NUMBERS);
  if (!gst_matrix_store_reserve (values, sizeof (gdouble), MAX_SIZE, error))
    return FALSE;

  memcpy (values->data + values->size, &number->value, sizeof (gdouble));
  values->size += sizeof (gdouble);
  table->pending++;
  return TRUE;
}

gboolean
gst_matrix_table_end_row (GstMatrixTable *table, const gchar *position,
    const gchar *advice, GError **error)
{
  if (table->pending == 0)
    return gst_matrix_fail_at (table->text, position, error,
        "this row has no numbers. Fill it or delete it.");
  if (table->rows > 0 && table->pending != table->columns)
    return gst_matrix_fail_at (table->text, position, error,
        "this row has %u numbers, but the first has %u. Make all rows the same "
        "length.%s",
        table->pending, table->columns, advice);

  table->columns = table->pending;
  table->pending = 0;
  table->rows++;
  return TRUE;
}

GstMatrix *
gst_matrix_table_finish (GstMatrixTable *table, const gchar *position,
    GError **error)
{
  GstMatrixInfo info;

  if (table->rows == 0) {
    gst_matrix_fail_at (table->text, position, error,
        "the text ends without any numbers.");
    return NULL;
  }
  gst_matrix_info_init (&info, GST_MATRIX_TYPE_FLOAT64, table->columns,
      table->rows);
  return gst_matrix_new_take (&info, gst_matrix_store_steal (&table->values));
}
