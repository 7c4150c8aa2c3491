/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parses what precedes the numbers of a text file: a sep= line, titles and a
 * header. A line is skipped only if it cannot be a mistyped row. */
#pragma once

#include "gstmatrixnumber.h"
#include "gstmatrixtext.h"

/* Comments, empty lines and skipped rows do not count. */
#define GST_MATRIX_MAX_HEADING_LINES 1000

/* Counts of the kinds of cell in a line. */
typedef struct
{
  const gchar *start;
  gsize cells;
  gsize leading_empty;
  gsize filled;
  gsize numbers;
  gsize placeholders;
  gsize near_numbers;
  gsize words;
  /* The first cell that is neither empty nor a number. */
  GstMatrixSpan first_non_number;
} GstMatrixCellCounts;

typedef struct
{
  gchar separator;
  /* A sep= line named the separator. */
  gboolean is_declared;
  /* The last line of text above the numbers. Its start is NULL if there is
   * none. */
  GstMatrixCellCounts header;
  /* What follows that line. */
  const gchar *body;
  GstMatrixCellCounts first_row;
} GstMatrixHeading;

/* Fails if @text has no row of numbers, or an ambiguous line above it. */
gboolean gst_matrix_heading_read (GstMatrixHeading *heading, const gchar *text,
    const GstMatrixTextOptions *options, GError **error);
