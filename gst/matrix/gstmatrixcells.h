/* Cuts a text into lines and cells: quotes, comments and separators. */
#pragma once

#include "gstmatrixnumber.h"

G_BEGIN_DECLS

typedef struct
{
  /* Without its comment. In quotes it may have line breaks. */
  GstMatrixSpan content;
  /* The start of the next line, or the end of the text. */
  const gchar *next;
} GstMatrixLine;

/* Reads the line of @text that begins at @start. Fails on an open quote. */
gboolean gst_matrix_line_read (GstMatrixLine *line, const gchar *text,
    const gchar *start, GError **error);

/* Returns what follows the first line break from @at on, even in quotes. */
const gchar *gst_matrix_line_skip (const gchar *at);

/* The content without blanks around it. */
GstMatrixSpan gst_matrix_line_trim (const GstMatrixLine *line);

/* The first of semicolon, tab and comma that @line has outside quotes, or else
 * a space, which stands for any run of blanks. */
gchar gst_matrix_line_guess_separator (const GstMatrixLine *line);

typedef struct
{
  /* The current cell, without its quotes and the blanks around it. */
  GstMatrixSpan cell;
  gboolean is_quoted;

  gchar separator;
  GstMatrixSpan rest;
  gboolean at_end;
} GstMatrixCells;

/* Prepares to give the cells of @line after the first @skip. Returns whether
 * any of those skipped holds something. */
gboolean gst_matrix_cells_init (GstMatrixCells *cells,
    const GstMatrixLine *line, gchar separator, guint skip);

/* Moves to the next cell, if there is one. */
gboolean gst_matrix_cells_next (GstMatrixCells *cells);

/* Returns whether the current cell is a number. */
gboolean gst_matrix_cells_get_number (const GstMatrixCells *cells,
    GstMatrixNumber *number);

G_END_DECLS
