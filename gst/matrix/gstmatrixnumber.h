/* One number as any locale writes it, and what a cell is if not a number. */
#pragma once

#include "gstmatrixspan.h"

G_BEGIN_DECLS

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

/* Returns whether all of @cell, which lies in a text, is a number. */
gboolean gst_matrix_number_parse (GstMatrixNumber *number, GstMatrixSpan cell);

typedef struct
{
  /* It may be a number with a slip, a unit or a format. */
  gboolean resembles_number;
  /* It is what programs write where a number should be, such as NA. */
  gboolean is_placeholder;
  /* It has three letters in a row, and is no placeholder. */
  gboolean has_word;
} GstMatrixWording;

/* These two are for a cell that is neither empty nor a number. */
GstMatrixWording gst_matrix_wording_of (GstMatrixSpan cell);

/* Says what @cell of @text is and what to do, and then @advice. Returns FALSE.
 */
gboolean gst_matrix_fail_on_cell (const gchar *text, GstMatrixSpan cell,
    const gchar *advice, GError **error);

G_END_DECLS
