/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The short forms of a matrix that properties take. */
#pragma once

#include "gst/matrix/gstmatrix.h"

#define GST_MATRIX_MAX_INLINE_MIB 64

/* "1,2;3,4", "1 2; 3 4", "[[1,2],[3,4]]" or "<<1,2>,<3,4>>", as float64. Types
 * as GStreamer writes them, such as "(double)", are passed over. Errors give
 * line and column, and no locale matters. */
GstMatrix *gst_matrix_parse_inline (const gchar *text, GError **error);
