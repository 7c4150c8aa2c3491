#include "gstmatrixspan.h"

#define LONGEST_QUOTE 24

static gunichar
from_windows_1252 (guint8 byte)
{
  return byte == 0x80 ? u'€' : byte == 0x92 ? u'’' : byte;
}

gunichar
gst_matrix_span_take (GstMatrixSpan *span)
{
  if (gst_matrix_span_is_empty (*span))
    return 0;

  const guint8 byte = *span->start;
  const gunichar character = byte < 0x80
      ? byte
      : g_utf8_get_char_validated (span->start, span->end - span->start);
  if (character >= (gunichar) -2) {
    span->start++;
    return from_windows_1252 (byte);
  }
  span->start = g_utf8_next_char (span->start);
  return character;
}

gchar *
gst_matrix_span_quote (GstMatrixSpan span)
{
  GString *quote = g_string_new (NULL);

  for (guint i = 0; i < LONGEST_QUOTE && !gst_matrix_span_is_empty (span);
       i++) {
    const gunichar character = gst_matrix_span_take (&span);

    g_string_append_unichar (quote,
        g_unichar_iscntrl (character) ? '?' : character);
  }
  if (!gst_matrix_span_is_empty (span))
    g_string_append (quote, "...");
  return g_string_free (quote, FALSE);
}

gboolean
gst_matrix_fail_at (const gchar *text, const gchar *position, GError **error,
    const gchar *format, ...)
{
  GstMatrixSpan before = { text, position };
  gsize line = 1;
  gsize column = 1;
  va_list arguments;

  for (const gchar *at = text; at < position; at++) {
    if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
      line++;
      before.start = at + 1;
    }
  }
  while (gst_matrix_span_take (&before) != 0)
    column++;

  va_start (arguments, format);
  g_autofree gchar *cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_set_error (error, GST_MATRIX_ERROR, GST_MATRIX_ERROR_PARSE,
      "At line %" G_GSIZE_FORMAT ", column %" G_GSIZE_FORMAT ": %s", line,
      column, cause);
  return FALSE;
}
