/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parses text files as spreadsheets, programs and people write them. Text that
 * could mean two different matrices is an error; docs/matrices.md has the
 * rules. Results are float64 and independent of the locale, and errors give the
 * line and column. */
#pragma once

#include "gst/matrix/gstmatrix.h"

typedef struct
{
  /* The lines at the top and the fields at the left that are skipped. */
  guint skip_rows;
  guint skip_columns;
} GstMatrixTextOptions;

/* @was_utf16 marks @text as coming from a spreadsheet, since little else writes
 * UTF-16. */
GstMatrix *gst_matrix_parse_text (const gchar *text, gboolean was_utf16,
    const GstMatrixTextOptions *options, GError **error);
