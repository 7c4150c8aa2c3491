/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parses one number, as any locale writes it. */
#pragma once

#include "gstmatrixcells.h"

typedef struct
{
  gdouble value;
  gboolean overflows;
  /* The decimal mark that it has, or that its thousands separator implies: '.',
   * ',' or 0. */
  gchar mark;
  /* Its thousands separator, or 0. */
  gunichar group;
  /* @mark could also be a thousands separator, as in 1,234. @value assumes that
   * it is a decimal mark. */
  gboolean is_ambiguous;
} GstMatrixNumber;

/* Both return whether all of the cell is a number. */
gboolean gst_matrix_number_parse (GstMatrixNumber *number, GstMatrixSpan cell);
gboolean gst_matrix_cells_get_number (const GstMatrixCells *cells,
    GstMatrixNumber *number);

/* Returns the start of @span as one line, to be quoted in a message. */
gchar *gst_matrix_span_quote (GstMatrixSpan span);

/* Sets @error to say that @cell of @text is not a number, followed by @advice.
 * Returns FALSE. */
gboolean gst_matrix_fail_on_cell (const gchar *text, GstMatrixSpan cell,
    const gchar *advice, GError **error);
