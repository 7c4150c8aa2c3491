/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Recognises unsupported file formats, and says how to convert them. */
#pragma once

#include "gst/matrix/gstmatrixinfo.h"

/* Checks a file's first bytes, which must be at least four unless the file is
 * shorter. */
gboolean gst_matrix_check_signature (const guint8 *bytes, gsize size,
    GError **error);

/* Fails for text whose lines hold numbers, but are not the rows of a matrix. */
gboolean gst_matrix_check_text_format (const gchar *text, GError **error);

/* Sets @error for bytes that no other check can name, and returns FALSE. */
gboolean gst_matrix_fail_as_no_text (GError **error);
