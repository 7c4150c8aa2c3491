/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What stands above the numbers of a text file: a sep= line, titles and a
 * header. A line is passed over only if it cannot be a row with a fault. */
#pragma once

#include "gstmatrixnumber.h"
#include "gstmatrixtext.h"

/* Comments, empty lines and skipped rows do not count. */
#define GST_MATRIX_MAX_HEADING_LINES 1000

/* How the cells of a line are filled. */
typedef struct
{
  const gchar *start;
  gsize cells;
  gsize leading_empty;
  gsize filled;
  gsize numbers;
} GstMatrixOutline;

typedef struct
{
  gchar separator;
  /* A sep= line named it. */
  gboolean is_declared;
  /* The last line of words, whose start is NULL if there is none. */
  GstMatrixOutline header;
  /* What follows that line. */
  const gchar *body;
  GstMatrixOutline first_row;
} GstMatrixHeading;

/* Fails if @text has no row of numbers, or something doubtful above it. */
gboolean gst_matrix_heading_read (GstMatrixHeading *heading, const gchar *text,
    const GstMatrixTextOptions *options, GError **error);
