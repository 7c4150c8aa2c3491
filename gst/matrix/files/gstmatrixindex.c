/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstmatrixindex.h"

#include <string.h>

#include "gstmatrixnpy.h"

/* One read covers the headers of many small arrays. */
#define WINDOW_SIZE 4096

struct _GstMatrixIndex
{
  GstMatrixReadFunc read;
  gpointer file;
  guint64 file_size;

  /* Where each array that was found starts, and then where the last ends. */
  GArray *offsets;
  /* What follows that is not a whole array. */
  gboolean is_complete;

  /* The bytes that were read last. */
  GByteArray *window;
  guint64 window_offset;
};

GstMatrixIndex *
gst_matrix_index_new (GstMatrixReadFunc read, gpointer file, guint64 file_size)
{
  GstMatrixIndex *index = g_new0 (GstMatrixIndex, 1);

  index->read = read;
  index->file = file;
  index->file_size = file_size;
  index->offsets = g_array_new (FALSE, TRUE, sizeof (guint64));
  g_array_set_size (index->offsets, 1);
  index->window = g_byte_array_new ();
  return index;
}

void
gst_matrix_index_free (GstMatrixIndex *index)
{
  g_array_unref (index->offsets);
  g_byte_array_unref (index->window);
  g_free (index);
}

/* Returns @size bytes that are within the file, or NULL if reading fails.
 * @offset never goes back. */
static const guint8 *
peek (GstMatrixIndex *index, guint64 offset, gsize size)
{
  GByteArray *window = index->window;

  if (offset + size > index->window_offset + window->len) {
    g_byte_array_set_size (window,
        MIN (MAX (size, WINDOW_SIZE), index->file_size - offset));
    index->window_offset = offset;
    if (!index->read (index->file, offset, window->data, window->len)) {
      g_byte_array_set_size (window, 0);
      return NULL;
    }
  }
  return window->data + (offset - index->window_offset);
}

/* Sets @size to that of the array at @offset with its header, or to 0 if there
 * is no whole array. Returns FALSE if reading fails. */
static gboolean
measure (GstMatrixIndex *index, guint64 offset, guint64 *size)
{
  const guint64 left = index->file_size - offset;
  GstMatrixNpyHeader header = { 0 };

  *size = 0;
  if (left < GST_MATRIX_NPY_PREFIX_SIZE)
    return TRUE;

  const guint8 *bytes = peek (index, offset, GST_MATRIX_NPY_PREFIX_SIZE);
  if (bytes == NULL)
    return FALSE;

  const gsize header_size =
      memcmp (bytes, GST_MATRIX_NPY_MAGIC, GST_MATRIX_NPY_MAGIC_SIZE) == 0
      ? gst_matrix_npy_header_size (bytes, NULL)
      : 0;
  if (header_size == 0 || header_size > left)
    return TRUE;

  bytes = peek (index, offset, header_size);
  if (bytes != NULL &&
      gst_matrix_npy_parse_header (&header, bytes, header_size, NULL) &&
      gst_matrix_info_get_size (&header.info) <= left - header_size)
    *size = header_size + gst_matrix_info_get_size (&header.info);
  return bytes != NULL;
}

gboolean
gst_matrix_index_find (GstMatrixIndex *index, guint64 *number, guint64 *offset)
{
  GArray *offsets = index->offsets;
  gboolean is_read = TRUE;

  while (offsets->len <= *number && !index->is_complete && is_read) {
    guint64 end = g_array_index (offsets, guint64, offsets->len - 1);
    guint64 size;

    is_read = measure (index, end, &size);
    index->is_complete = is_read && size == 0;
    end += size;
    if (size > 0)
      g_array_append_val (offsets, end);
  }
  *number = MIN (*number, offsets->len - 1);
  *offset = g_array_index (offsets, guint64, *number);
  return is_read;
}
