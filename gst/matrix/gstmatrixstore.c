/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstmatrixstore.h"

gboolean
gst_matrix_store_reserve (GstMatrixStore *store, gsize more, gsize max_size,
    GError **error)
{
  gsize needed;

  if (more <= store->capacity - store->size)
    return TRUE;

  if (g_size_checked_add (&needed, store->size, more)) {
    const gsize doubled =
        store->capacity > max_size / 2 ? max_size : store->capacity * 2;
    const gsize capacity = MAX (needed, doubled);
    guint8 *grown = g_try_realloc (store->data, capacity);

    if (grown != NULL) {
      store->data = grown;
      store->capacity = capacity;
      return TRUE;
    }
  }
  g_set_error (error, GST_MATRIX_ERROR, GST_MATRIX_ERROR_NO_MEMORY,
      "There is no memory for more than %" G_GSIZE_FORMAT " bytes of this "
      "matrix. Free some, or use a smaller one.",
      store->size);
  return FALSE;
}

gpointer
gst_matrix_store_steal (GstMatrixStore *store)
{
  guint8 *fitted = store->size > 0 && store->size < store->capacity
      ? g_try_realloc (store->data, store->size)
      : NULL;
  guint8 *data = fitted != NULL ? fitted : store->data;

  *store = (GstMatrixStore){ 0 };
  return data;
}

void
gst_matrix_store_clear (GstMatrixStore *store)
{
  g_free (store->data);
  *store = (GstMatrixStore){ 0 };
}
