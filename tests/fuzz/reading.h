/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading files and comparing matrices, for the fuzz targets. */
#pragma once

#include "gst/matrix/files/gstmatrixreader.h"

/* Reads @size bytes in pieces of @step, and returns the matrices that came
 * before the end or the error. */
GPtrArray *read_in_pieces (gconstpointer bytes, gsize size, gsize step,
    const GstMatrixTextOptions *options, GError **error);

/* The same in one piece, asserting that a byte at a time makes no difference.
 */
GPtrArray *read_both_ways (gconstpointer bytes, gsize size,
    const GstMatrixTextOptions *options, GError **error);

/* The bits are the same, except that one NaN is as good as another. */
void assert_same_matrix (const GstMatrix *a, const GstMatrix *b);

/* @error names a line and a column that are within @size bytes of @text. */
void assert_points_into (const GError *error, gconstpointer text, gsize size);
