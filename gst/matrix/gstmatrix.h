/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A matrix in host memory, and conversion between element types. A matrix is
 * reference-counted, and not changed once it is shared. */
#pragma once

#include "gstmatrixinfo.h"

typedef struct
{
  GstMatrixInfo info;
  /* Row-major, in the host's byte order; from g_malloc(). */
  gpointer data;
  /* Its uint8 stand for true and false. */
  gboolean is_boolean;
} GstMatrix;

/* The data is uninitialised. */
GstMatrix *gst_matrix_new (const GstMatrixInfo *info, GError **error);
GstMatrix *gst_matrix_new_take (const GstMatrixInfo *info, gpointer data);
GstMatrix *gst_matrix_ref (GstMatrix *matrix);
void gst_matrix_unref (gpointer matrix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstMatrix, gst_matrix_unref)

/* Returns @scale * @matrix + @offset as @type, which may be @matrix itself.
 * Integers are rounded to the nearest and saturated, and NaN becomes 0. */
GstMatrix *gst_matrix_convert (GstMatrix *matrix, GstMatrixType type,
    gdouble scale, gdouble offset, GError **error);

/* The same for @count elements. Neither pointer needs to be aligned. */
void gst_matrix_convert_elements (gpointer to, GstMatrixType to_type,
    gconstpointer from, GstMatrixType from_type, gsize count, gdouble scale,
    gdouble offset);

/* Returns element @index of @data, which need not be aligned. A long double
 * holds 64-bit integers exactly on platforms where it is wide enough. */
long double gst_matrix_element (GstMatrixType type, gconstpointer data,
    gsize index);

/* Fails if @scale * x + @offset is beyond the floating-point @type for a finite
 * element x of @data. The error says which element of @name, and then @advice.
 * Integer types saturate, and so always pass. */
gboolean gst_matrix_check_range (const GstMatrixInfo *info, gconstpointer data,
    GstMatrixType type, gdouble scale, gdouble offset, const gchar *name,
    const gchar *advice, GError **error);
