/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstmatrixdecoder.h"

#include <string.h>

#include "gstmatrixcells.h"

#define MAX_SIZE ((gsize) GST_MATRIX_MAX_TEXT_MIB << 20)
#define MAX_LINE_LENGTH ((gsize) GST_MATRIX_MAX_LINE_MIB << 20)

static gboolean
fail_as_no_text (GError **error)
{
  return gst_matrix_fail (error,
      "The data is neither a .npy array nor text: it is binary, UTF-32, or "
      "UTF-16 that is cut short. Save it with numpy.save, or as CSV in UTF-8.");
}

gboolean
gst_matrix_decoder_push (GstMatrixDecoder *decoder, const guint8 *bytes,
    gsize size, guint64 file_size, GError **error)
{
  GstMatrixStore *store = &decoder->bytes;

  if (file_size > MAX_SIZE || size > MAX_SIZE - store->size)
    return gst_matrix_fail (error,
        "The data is not a .npy array, and is longer than the limit of %d MiB "
        "for "
        "text. Save it with numpy.save.",
        GST_MATRIX_MAX_TEXT_MIB);
  if (!gst_matrix_store_reserve (store, size + 1, MAX_SIZE + 1, error))
    return FALSE;

  gchar *text = (gchar *) store->data;
  const gsize end = store->size + size;

  memcpy (text + store->size, bytes, size);
  text[end] = '\0';
  for (gsize i = store->size; i < end; i++) {
    if (text[i] == '\n' || text[i] == '\r')
      decoder->line_start = i + 1;
    else if (text[i] == '\0' && i % 2 == 1 && text[i - 1] == '\0')
      return fail_as_no_text (error);
    else if (i - decoder->line_start >= MAX_LINE_LENGTH)
      return gst_matrix_fail_at (text, text + decoder->line_start, error,
          "this line is longer than the limit of %d MiB. Save the matrix as "
          ".npy.",
          GST_MATRIX_MAX_LINE_MIB);
  }
  store->size = end;
  return TRUE;
}

/* Latin-1 stands in for every code page: it accepts any title, and code pages
 * agree on the characters of numbers. R writes UTF-16 without a byte order
 * mark. */
static const gchar *
charset_of (const gchar *bytes, gsize size)
{
  if (g_str_has_prefix (bytes, "\xff\xfe") || (size > 1 && bytes[1] == '\0'))
    return "UTF-16LE";
  if (g_str_has_prefix (bytes, "\xfe\xff") || (size > 1 && bytes[0] == '\0'))
    return "UTF-16BE";
  return g_utf8_validate (bytes, -1, NULL) ? "UTF-8" : "ISO-8859-1";
}

gchar *
gst_matrix_decoder_finish (GstMatrixDecoder *decoder, gboolean *was_utf16,
    GError **error)
{
  gsize size = decoder->bytes.size;
  gchar *bytes = (gchar *) g_steal_pointer (&decoder->bytes.data);
  g_autofree gchar *text = bytes != NULL ? bytes : g_strdup ("");
  const gchar *charset = charset_of (text, size);

  if (!g_str_equal (charset, "UTF-8")) {
    text =
        g_convert (bytes, (gssize) size, "UTF-8", charset, NULL, &size, NULL);
    g_free (bytes);
  }
  *was_utf16 = g_str_has_prefix (charset, "UTF-16");
  *decoder = (GstMatrixDecoder){ 0 };
  if (text != NULL && strlen (text) == size)
    return g_steal_pointer (&text);
  fail_as_no_text (error);
  return NULL;
}
