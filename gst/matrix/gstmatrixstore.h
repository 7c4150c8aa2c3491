/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Bytes that grow as input arrives. Unlike GLib's arrays, a store may pass
 * 4 GiB, and running out of memory is an error and not an abort. */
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
 * but sets nothing aside beyond @most bytes in all. */
gboolean gst_matrix_store_reserve (GstMatrixStore *store, gsize more,
    gsize most, GError **error);

/* Returns the bytes, without room to spare, and leaves @store empty. */
gpointer gst_matrix_store_steal (GstMatrixStore *store);

void gst_matrix_store_clear (GstMatrixStore *store);
