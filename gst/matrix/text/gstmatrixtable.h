/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Collects the numbers of a text, row by row. */
#pragma once

#include "gst/matrix/gstmatrix.h"
#include "gstmatrixnumber.h"
#include "gst/matrix/gstmatrixstore.h"

/* 8192 x 8192, which take 512 MiB. */
#define GST_MATRIX_MAX_TEXT_NUMBERS (1 << 26)

typedef struct
{
  /* The whole text, for the line and column of errors. */
  const gchar *text;
  GstMatrixStore values;
  guint columns;
  guint rows;
  /* The numbers in the row that is still open. */
  guint pending;
} GstMatrixTable;

void gst_matrix_table_clear (GstMatrixTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstMatrixTable, gst_matrix_table_clear)

/* Adds @number, which was read from @cell. */
gboolean gst_matrix_table_add (GstMatrixTable *table,
    const GstMatrixNumber *number, GstMatrixSpan cell, GError **error);

/* Fails if the row is empty, or differs in length from the first. @advice is
 * appended to the message about the length. */
gboolean gst_matrix_table_end_row (GstMatrixTable *table, const gchar *position,
    const gchar *advice, GError **error);

/* Returns the rows as float64. Fails if there are none. */
GstMatrix *gst_matrix_table_finish (GstMatrixTable *table,
    const gchar *position, GError **error);
