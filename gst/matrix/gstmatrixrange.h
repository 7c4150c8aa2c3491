/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the numbers that a conversion would turn into infinities. */
#pragma once

#include "gstmatrix.h"

/* Fails if @scale * x + @offset is beyond the floating-point @type for a finite
 * element x of @data. The error says which element of @name, and then @advice.
 * Integer types saturate, and so always pass. */
gboolean gst_matrix_check_range (const GstMatrixInfo *info, gconstpointer data,
    GstMatrixType type, gdouble scale, gdouble offset, const gchar *name,
    const gchar *advice, GError **error);
