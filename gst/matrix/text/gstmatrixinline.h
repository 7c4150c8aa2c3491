/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parses the inline matrix syntax that properties accept. */
#pragma once

#include "gst/matrix/gstmatrix.h"

#define GST_MATRIX_MAX_INLINE_MIB 64

/* Parses "1,2;3,4", "1 2; 3 4", "[[1,2],[3,4]]" or "<<1,2>,<3,4>>" as float64,
 * independently of the locale. GStreamer's type prefixes, such as "(double)",
 * are skipped. Errors give the line and column. */
GstMatrix *gst_matrix_parse_inline (const gchar *text, GError **error);
