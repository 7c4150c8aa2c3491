/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "reading.h"

#include <math.h>

#include "fuzz.h"

GPtrArray *
read_in_pieces (gconstpointer bytes, gsize size, gsize step,
    const GstMatrixTextOptions *options, GError **error)
{
  g_autoptr (GstMatrixReader) reader = gst_matrix_reader_new (options);
  GPtrArray *matrices = g_ptr_array_new_with_free_func (gst_matrix_unref);
  GstMatrix *matrix;
  gboolean good = TRUE;

  for (gsize at = 0; good && at < size; at += step)
    good = gst_matrix_reader_push (reader, (const guint8 *) bytes + at,
        MIN (step, size - at), error);
  good = good && gst_matrix_reader_finish (reader, error);
  assert_error_matches_result (good, *error);

  while ((matrix = gst_matrix_reader_pop (reader)) != NULL)
    g_ptr_array_add (matrices, matrix);
  g_assert_true (!good || matrices->len > 0);
  return matrices;
}

GPtrArray *
read_both_ways (gconstpointer bytes, gsize size,
    const GstMatrixTextOptions *options, GError **error)
{
  g_autoptr (GError) slow_error = NULL;
  g_autoptr (GPtrArray) slow =
      read_in_pieces (bytes, size, 1, options, &slow_error);
  GPtrArray *matrices = read_in_pieces (bytes, size, size, options, error);

  g_assert_cmpstr (*error != NULL ? (*error)->message : NULL, ==,
      slow_error != NULL ? slow_error->message : NULL);
  g_assert_cmpuint (matrices->len, ==, slow->len);
  for (guint i = 0; i < matrices->len; i++)
    assert_same_matrix (matrices->pdata[i], slow->pdata[i]);
  return matrices;
}

void
assert_same_matrix (const GstMatrix *a, const GstMatrix *b)
{
  const gsize size = gst_matrix_type_get_info (a->info.type)->size;

  g_assert_cmpmem (&a->info, sizeof a->info, &b->info, sizeof b->info);
  for (gsize i = 0; i < gst_matrix_info_get_count (&a->info); i++) {
    g_assert_true (memcmp ((const guint8 *) a->data + i * size,
                       (const guint8 *) b->data + i * size, size) == 0 ||
        (isnan (gst_matrix_element (a->info.type, a->data, i)) &&
            isnan (gst_matrix_element (b->info.type, b->data, i))));
  }
}

void
assert_points_into (const GError *error, gconstpointer text, gsize size)
{
  gsize breaks = 0;
  gchar *rest;

  for (gsize i = 0; i < size; i++) {
    const gchar byte = ((const gchar *) text)[i];

    breaks += byte == '\n' || byte == '\r';
  }

  g_assert_true (g_str_has_prefix (error->message, "At line "));
  const guint64 line =
      g_ascii_strtoull (error->message + strlen ("At line "), &rest, 10);
  g_assert_true (g_str_has_prefix (rest, ", column "));
  const guint64 column =
      g_ascii_strtoull (rest + strlen (", column "), NULL, 10);
  g_assert_true (line >= 1 && line <= breaks + 1);
  g_assert_true (column >= 1 && column <= size + 1);
}
