/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One number, as any locale writes it. */
#pragma once

#include "gstmatrixcells.h"

typedef struct
{
  gdouble value;
  gboolean overflows;
  /* The decimal mark that it has, or that its groups imply: '.', ',' or 0. */
  gchar mark;
  /* What is between its groups of thousands, or 0. */
  gunichar group;
  /* As in 1,234: @mark could also be between thousands. @value is for a decimal
   * mark. */
  gboolean is_ambiguous;
} GstMatrixNumber;

/* Both return whether all of the cell is a number. */
gboolean gst_matrix_number_parse (GstMatrixNumber *number, GstMatrixSpan cell);
gboolean gst_matrix_cells_get_number (const GstMatrixCells *cells,
    GstMatrixNumber *number);

/* The start of @span, as one line for a message. */
gchar *gst_matrix_span_quote (GstMatrixSpan span);

/* Says that @cell of @text is no number, and then @advice. Returns FALSE. */
gboolean gst_matrix_fail_on_cell (const gchar *text, GstMatrixSpan cell,
    const gchar *advice, GError **error);
