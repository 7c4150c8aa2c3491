/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Text files, as spreadsheets, programs and people write them. What could mean
 * two different matrices is an error; docs/matrices.md has the rules. Results
 * are float64, errors give line and column, and no locale matters. */
#pragma once

#include "gst/matrix/gstmatrix.h"

typedef struct
{
  /* Lines at the top, and fields at the left, that are not read. */
  guint skip_rows;
  guint skip_columns;
} GstMatrixTextOptions;

/* @was_utf16 marks @text as a spreadsheet's, since little else writes that. */
GstMatrix *gst_matrix_parse_text (const gchar *text, gboolean was_utf16,
    const GstMatrixTextOptions *options, GError **error);
