/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* NumPy's .npy format: versions 1 to 3 in, version 1 out. */
#pragma once

#include "gst/matrix/gstmatrix.h"

#define GST_MATRIX_NPY_MAGIC "\x93NUMPY"
#define GST_MATRIX_NPY_MAGIC_SIZE 6
/* The number of bytes needed to find a header's size. */
#define GST_MATRIX_NPY_PREFIX_SIZE 12

typedef struct
{
  GstMatrixInfo info;
  gboolean is_boolean;
  gboolean swap_bytes;
  gboolean fortran_order;
} GstMatrixNpyHeader;

/* Returns the size of the whole header that starts with @prefix, or 0. The
 * caller has checked the magic. */
gsize gst_matrix_npy_header_size (const guint8 *prefix, GError **error);

gboolean gst_matrix_npy_parse_header (GstMatrixNpyHeader *header,
    const guint8 *bytes, gsize size, GError **error);

/* Takes ownership of @stored, whose data are the bytes that followed @header,
 * and returns the matrix row-major and in the host's byte order. */
GstMatrix *gst_matrix_npy_decode (const GstMatrixNpyHeader *header,
    GstMatrix *stored, GError **error);

GBytes *gst_matrix_npy_write_header (const GstMatrixInfo *info);
