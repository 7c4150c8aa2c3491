/* Matrices as text: files, and the short forms that properties take. Results
 * are float64, errors give line and column, and no locale matters. */
#pragma once

#include "gstmatrix.h"

G_BEGIN_DECLS

typedef struct
{
  /* Lines at the top, and fields at the left, that are not read. */
  guint skip_rows;
  guint skip_columns;
} GstMatrixTextOptions;

/* A row to a line, split by semicolons, tabs, commas or spaces: the first of
 * these that the first row has. */
GstMatrix *gst_matrix_parse_text (const gchar *text,
    const GstMatrixTextOptions *options, GError **error);

/* "1,2;3,4", "1 2; 3 4", "[[1,2],[3,4]]" or "<<1,2>,<3,4>>". */
GstMatrix *gst_matrix_parse_inline (const gchar *text, GError **error);

/* CSV, in digits that read back to the same bits. A batch is more rows. */
GBytes *gst_matrix_write_csv (const GstMatrixInfo *info, gconstpointer data);

G_END_DECLS
