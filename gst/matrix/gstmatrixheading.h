/* What stands above the numbers of a text file: a sep= line, titles and a
 * header. A line is passed over only if it cannot be a row with a fault. */
#pragma once

#include "gstmatrixcells.h"
#include "gstmatrixtext.h"

G_BEGIN_DECLS

/* Comments, blank lines and skipped rows do not count. */
#define GST_MATRIX_MAX_HEADING_LINES 1000

/* How the cells of a line are filled. */
typedef struct
{
  gsize cells;
  gsize leading_empty;
  gsize filled;
} GstMatrixOutline;

typedef struct
{
  const gchar *first_row;
  GstMatrixOutline first_outline;
  gchar separator;
  /* A sep= line named it. */
  gboolean is_declared;

  /* The last line of words above the numbers, or NULL. */
  const gchar *header;
  GstMatrixOutline header_outline;
} GstMatrixHeading;

/* Fails if @text has no row of numbers, or something doubtful above it. */
gboolean gst_matrix_heading_read (GstMatrixHeading *heading, const gchar *text,
    const GstMatrixTextOptions *options, GError **error);

G_END_DECLS
