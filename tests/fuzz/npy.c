/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A .npy stream gives the same however it is cut into pieces. Each array has
 * the elements that its bytes hold, and comes back from being written. */

#include "fuzz.h"
#include "gst/matrix/files/gstmatrixnpy.h"
#include "reading.h"

static const GstMatrixTextOptions options = { 0 };

/* The place in a Fortran-ordered file of row-major element @index. */
static gsize
fortran_index (const GstMatrixInfo *info, gsize index)
{
  gsize place = 0;

  for (guint axis = 0; axis < GST_MATRIX_MAX_RANK; axis++) {
    place = place * info->dimensions[axis] + index % info->dimensions[axis];
    index /= info->dimensions[axis];
  }
  return place;
}

/* Returns how many of the @size bytes at @file are this array. */
static gsize
assert_holds_bytes (const GstMatrix *matrix, const guint8 *file, gsize size)
{
  const gsize preamble = file[6] == 1 ? 10 : 12;
  const gsize length =
      file[8] + 256 * (file[9] + (file[6] == 1 ? 0 : 256 * (gsize) file[10]));
  const gsize width = gst_matrix_type_get_info (matrix->info.type)->size;
  const gsize count = gst_matrix_info_get_count (&matrix->info);

  g_assert_cmpuint (preamble + length + count * width, <=, size);
  g_autofree gchar *header =
      g_strndup ((const gchar *) file + preamble, length);
  const gboolean is_fortran = strstr (header, "True") != NULL;
  const gboolean is_boolean = strstr (header, "b1") != NULL;
  const gboolean is_swapped =
      strchr (header, G_BYTE_ORDER == G_LITTLE_ENDIAN ? '>' : '<') != NULL;

  for (gsize i = 0; i < count; i++) {
    const guint8 *stored = file + preamble + length +
        width * (is_fortran ? fortran_index (&matrix->info, i) : i);

    for (gsize k = 0; k < width; k++) {
      const guint8 byte = stored[is_swapped ? width - 1 - k : k];

      g_assert_cmpuint (((const guint8 *) matrix->data)[i * width + k], ==,
          is_boolean ? byte != 0 : byte);
    }
  }
  return preamble + length + count * width;
}

static void
assert_comes_back (const GstMatrix *matrix)
{
  g_autoptr (GByteArray) file =
      g_bytes_unref_to_array (gst_matrix_npy_write_header (&matrix->info));
  g_autoptr (GError) error = NULL;

  g_byte_array_append (file, matrix->data,
      gst_matrix_info_get_size (&matrix->info));
  g_autoptr (GPtrArray) again =
      read_in_pieces (file->data, file->len, 7, &options, &error);
  g_assert_no_error (error);
  g_assert_cmpuint (again->len, ==, 1);
  assert_same_matrix (matrix, again->pdata[0]);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (GError) error = NULL;
  gsize used = 0;

  if (size < 6 || memcmp (data, "\x93NUMPY", 6) != 0)
    return 0;

  g_autoptr (GPtrArray) arrays = read_both_ways (data, size, &options, &error);
  for (guint i = 0; i < arrays->len; i++) {
    used += assert_holds_bytes (arrays->pdata[i], data + used, size - used);
    assert_comes_back (arrays->pdata[i]);
  }
  g_assert_true ((error == NULL) == (used == size));
  return 0;
}
