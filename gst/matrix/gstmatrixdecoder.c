#include "gstmatrixdecoder.h"

#include <gst/gst.h>
#include <string.h>

#include "gstmatrixspan.h"

#define MOST_BYTES ((gsize) GST_MATRIX_MAX_TEXT_MIB << 20)
#define LONGEST_LINE ((gsize) GST_MATRIX_MAX_LINE_MIB << 20)
/* So that one huge buffer is not copied whole before it is refused. */
#define BLOCK_SIZE 4096
#define REPLACEMENT_CHARACTER 0xfffd

#define SIGNATURE(bytes) bytes, sizeof (bytes) - 1

static gboolean
starts_with (const guint8 *bytes, gsize size, const gchar *signature,
    gsize length)
{
  return size >= length && memcmp (bytes, signature, length) == 0;
}

static gboolean
check_signature (const guint8 *bytes, gsize size, GError **error)
{
  static const gchar utf32[] = "UTF-32 text. Save it as UTF-8";
  static const gchar pickle[] =
      "a pickled Python object. Save the array with numpy.save";
  static const struct
  {
    const gchar *signature;
    gsize length;
    const gchar *what;
  } others[] = {
    { SIGNATURE ("PK\3\4"),
        "a ZIP archive, such as .npz, .xlsx or .ods. Save one array with "
        "numpy.save, or the sheet as CSV" },
    { SIGNATURE ("\xd0\xcf\x11\xe0"),
        "an Office document, such as .xls. Save the sheet as CSV" },
    { SIGNATURE ("\x1f\x8b"), "compressed with gzip. Unpack it" },
    { SIGNATURE ("\x89HDF"), "HDF5. Save the array with numpy.save" },
    { SIGNATURE ("\x80\2"), pickle },
    { SIGNATURE ("\x80\3"), pickle },
    { SIGNATURE ("\x80\4"), pickle },
    { SIGNATURE ("\x80\5"), pickle },
    { SIGNATURE ("\xff\xfe\0\0"), utf32 },
    { SIGNATURE ("\0\0\xfe\xff"), utf32 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (others); i++) {
    if (starts_with (bytes, size, others[i].signature, others[i].length)) {
      g_set_error (error, GST_MATRIX_ERROR, GST_MATRIX_ERROR_PARSE,
          "The data is %s.", others[i].what);
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean
fail_on_size (GError **error)
{
  g_set_error (error, GST_MATRIX_ERROR, GST_MATRIX_ERROR_PARSE,
      "The data is no .npy array, and longer than the limit of %d MiB for "
      "text. Save it with numpy.save.",
      GST_MATRIX_MAX_TEXT_MIB);
  return FALSE;
}

/* Keeps a NUL after the text. */
static gboolean
append (GstMatrixDecoder *self, gconstpointer bytes, gsize size, GError **error)
{
  GstMatrixStore *store = &self->text;

  if (size > MOST_BYTES - store->size)
    return fail_on_size (error);
  if (!gst_matrix_store_reserve (store, size + 1, MOST_BYTES + 1, error))
    return FALSE;

  gchar *text = (gchar *) store->data;
  const gsize end = store->size + size;
  gsize line_start = self->line_start;

  memcpy (text + store->size, bytes, size);
  text[end] = '\0';
  for (gsize i = store->size; i < end; i++) {
    if (text[i] == '\n' || text[i] == '\r')
      line_start = i + 1;
    else if (text[i] == '\0')
      return gst_matrix_fail_at (text, text + i, error,
          "the data has a zero byte, so is neither a .npy array nor text. "
          "Save it with numpy.save, or as CSV.");
    else if (i - line_start >= LONGEST_LINE)
      return gst_matrix_fail_at (text, text + line_start, error,
          "this line is longer than the limit of %d MiB. Save the matrix as "
          ".npy.",
          GST_MATRIX_MAX_LINE_MIB);
  }
  store->size = end;
  self->line_start = line_start;
  return TRUE;
}

/* No number has a character that takes two units, so one stands in for both. */
static gboolean
append_utf16 (GstMatrixDecoder *self, const guint8 *bytes, gsize size,
    GError **error)
{
  gchar utf8[(BLOCK_SIZE / 2 + 1) * 3];
  gsize length = 0;

  for (gsize i = 0; i < size; i++) {
    self->unit[self->unit_size++] = bytes[i];
    if (self->unit_size < sizeof self->unit)
      continue;

    const gunichar unit = self->encoding == GST_MATRIX_ENCODING_UTF16_LE
        ? GST_READ_UINT16_LE (self->unit)
        : GST_READ_UINT16_BE (self->unit);
    const gboolean is_high = unit >= 0xd800 && unit < 0xdc00;
    const gboolean is_low = unit >= 0xdc00 && unit < 0xe000;

    if (!(is_low && self->after_high_surrogate))
      length +=
          g_unichar_to_utf8 (is_high || is_low ? REPLACEMENT_CHARACTER : unit,
              utf8 + length);
    self->after_high_surrogate = is_high;
    self->unit_size = 0;
  }
  return append (self, utf8, length, error);
}

gboolean
gst_matrix_decoder_push (GstMatrixDecoder *decoder, const guint8 *bytes,
    gsize size, GError **error)
{
  while (size > 0) {
    const gsize block = MIN (size, BLOCK_SIZE);

    if (block > MOST_BYTES - decoder->bytes_taken)
      return fail_on_size (error);
    if (!(decoder->encoding == GST_MATRIX_ENCODING_BYTES
                ? append (decoder, bytes, block, error)
                : append_utf16 (decoder, bytes, block, error)))
      return FALSE;
    decoder->bytes_taken += block;
    bytes += block;
    size -= block;
  }
  return TRUE;
}

gboolean
gst_matrix_decoder_start (GstMatrixDecoder *decoder, const guint8 *bytes,
    gsize size, guint64 file_size, GError **error)
{
  gsize mark = 0;

  if (!check_signature (bytes, size, error))
    return FALSE;
  if (file_size > MOST_BYTES)
    return fail_on_size (error);

  if (starts_with (bytes, size, SIGNATURE ("\xef\xbb\xbf"))) {
    mark = 3;
  } else if (starts_with (bytes, size, SIGNATURE ("\xff\xfe"))) {
    decoder->encoding = GST_MATRIX_ENCODING_UTF16_LE;
    mark = 2;
  } else if (starts_with (bytes, size, SIGNATURE ("\xfe\xff"))) {
    decoder->encoding = GST_MATRIX_ENCODING_UTF16_BE;
    mark = 2;
  } else if (size >= 4 && bytes[0] && !bytes[1] && bytes[2] && !bytes[3]) {
    decoder->encoding = GST_MATRIX_ENCODING_UTF16_LE;
  } else if (size >= 4 && !bytes[0] && bytes[1] && !bytes[2] && bytes[3]) {
    decoder->encoding = GST_MATRIX_ENCODING_UTF16_BE;
  }
  return gst_matrix_decoder_push (decoder, bytes + mark, size - mark, error);
}

const gchar *
gst_matrix_decoder_finish (GstMatrixDecoder *decoder, GError **error)
{
  const gchar *text =
      decoder->text.data != NULL ? (const gchar *) decoder->text.data : "";

  if (decoder->unit_size == 0)
    return text;
  gst_matrix_fail_at (text, text + decoder->text.size, error,
      "the UTF-16 text ends inside a character. The file is cut short.");
  return NULL;
}

void
gst_matrix_decoder_clear (GstMatrixDecoder *decoder)
{
  gst_matrix_store_clear (&decoder->text);
}
