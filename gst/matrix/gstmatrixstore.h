/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A growable byte array. Unlike GLib's arrays, it may exceed 4 GiB, and running
 * out of memory is an error rather than an abort. */
#pragma once

#include "gstmatrixinfo.h"

typedef struct
{
  /* From g_malloc(). */
  guint8 *data;
  gsize size;
  gsize capacity;
} GstMatrixStore;

/* Makes room for @more bytes after the present ones. It doubles the capacity,
 * but does not allocate ahead beyond a total of @max_size bytes. */
gboolean gst_matrix_store_reserve (GstMatrixStore *store, gsize more,
    gsize max_size, GError **error);

/* Returns the bytes, shrunk to their size, and leaves @store empty. */
gpointer gst_matrix_store_steal (GstMatrixStore *store);

void gst_matrix_store_clear (GstMatrixStore *store);
