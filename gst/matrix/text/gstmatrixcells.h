/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Splits UTF-8 text into lines and cells, handling quotes, comments and
 * separators. */
#pragma once

#include "gst/matrix/gstmatrixinfo.h"

typedef struct
{
  const gchar *start;
  const gchar *end;
} GstMatrixSpan;

/* Sets @error to the line and column of @position in @text, and then the cause.
 * Returns FALSE. */
gboolean gst_matrix_fail_at (const gchar *text, const gchar *position,
    GError **error, const gchar *format, ...) G_GNUC_PRINTF (4, 5);

/* Finds the @line that begins at @start, without its comment. It may contain
 * quoted line breaks. Fails if a quote is not closed. */
gboolean gst_matrix_line_read (GstMatrixSpan *line, const gchar *text,
    const gchar *start, GError **error);

/* Returns what follows the first line break from @at on, even in quotes. */
const gchar *gst_matrix_line_skip (const gchar *at);

/* Trims blanks from both ends. A tab is a blank unless it is the @separator. */
GstMatrixSpan gst_matrix_span_trim (GstMatrixSpan span, gchar separator);

/* The first of semicolon, tab and comma that @line has outside quotes, or else
 * a space, which stands for any run of blanks. */
gchar gst_matrix_line_guess_separator (GstMatrixSpan line);

typedef struct
{
  /* The current cell, without its quotes and the blanks around it. */
  GstMatrixSpan cell;
  gboolean is_quoted;
  /* One of the skipped cells was not empty. */
  gboolean has_label;

  gchar separator;
  /* Its start is NULL after the last cell. */
  GstMatrixSpan rest;
} GstMatrixCells;

/* Returns an iterator over the cells of @line that follow the first @skip. Call
 * gst_matrix_cells_next() to reach the first of them. */
GstMatrixCells gst_matrix_cells_of (GstMatrixSpan line, gchar separator,
    guint skip);
gboolean gst_matrix_cells_next (GstMatrixCells *cells);
