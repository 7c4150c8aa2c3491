/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parses text files as spreadsheets, programs and people write them. Text that
 * could mean two different matrices is an error; docs/matrices.md has the
 * rules. Results are float64 and independent of the locale, and errors give the
 * line and column. */
#pragma once

#include "gst/matrix/gstmatrix.h"
#include "gst/matrix/gstmatrixstore.h"

typedef struct
{
  /* The lines at the top and the fields at the left that are skipped. */
  guint skip_rows;
  guint skip_columns;
} GstMatrixTextOptions;

/* Empties @bytes, which are UTF-8, UTF-16 or of a code page, and are followed
 * by a zero byte. */
GstMatrix *gst_matrix_parse_text (GstMatrixStore *bytes,
    const GstMatrixTextOptions *options, GError **error);
