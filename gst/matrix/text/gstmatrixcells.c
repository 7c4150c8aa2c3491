/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstmatrixcells.h"

#include <string.h>

/* Matches the errors that spreadsheets write in a cell: #DIV/0!, #N/A, #YOK,
 * any capitals before a number, and ##### for a narrow column. Read as
 * comments, they would hide the rest of their row. */
#define ERROR_CELL \
  "^#(?:[\\p{Lu}/0_¡¿]+[!?]|\\p{Lu}/\\p{Lu}(?!\\p{Lu})|" \
  "(?:NV|YOK|HIÁNYZIK|NENÍ_K_DISPOZICI|GETTING_DATA)\\b|" \
  "\\p{Lu}[\\p{Lu}/0_]+[,;\\t][-\\d]|#+[,;\\t]|##+ +[-#\\d][-+#\\d.,E ]*$)"
#define MAX_ERROR_CELL_LENGTH 32

gboolean
gst_matrix_fail_at (const gchar *text, const gchar *position, GError **error,
    const gchar *format, ...)
{
  const gchar *line_start = text;
  gsize line = 1;
  va_list arguments;

  for (const gchar *at = text; at < position; at++) {
    if (*at == '\n' ||
        (*at == '\r' && at[1] != '\n' && !g_str_has_prefix (at, "\r\r\n"))) {
      line++;
      line_start = at + 1;
    }
  }

  va_start (arguments, format);
  g_autofree gchar *cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  return gst_matrix_fail (error, "At line %" G_GSIZE_FORMAT ", column %ld: %s",
      line, g_utf8_strlen (line_start, position - line_start) + 1, cause);
}

GstMatrixSpan
gst_matrix_span_trim (GstMatrixSpan span, gchar separator)
{
  const gchar tab = separator == '\t' ? ' ' : '\t';

  while (span.start < span.end && (*span.start == ' ' || *span.start == tab))
    span.start++;
  while (span.start < span.end && (span.end[-1] == ' ' || span.end[-1] == tab))
    span.end--;
  return span;
}

/* A quote that follows a letter or digit, as in 5", does not open a string. */
static gboolean
opens_quote (const gchar *line, const gchar *at)
{
  return *at == '"' &&
      (at == line || ((guchar) at[-1] < 0x80 && !g_ascii_isalnum (at[-1])));
}

/* Returns the quote that closes the one at @open, or NULL. */
static const gchar *
find_closing_quote (const gchar *open)
{
  const gchar *close = strchr (open + 1, '"');

  while (close != NULL && close[1] == '"')
    close = strchr (close + 2, '"');
  return close;
}

static gboolean
starts_comment (const gchar *line, const gchar *at)
{
  static GRegex *error_cell;
  const gchar before = at > line ? at[-1] : '\n';
  gchar start[MAX_ERROR_CELL_LENGTH * 4 + 1];

  /* These are a later cell, or the 1.#INF of Microsoft's printf. */
  if (((before == ',' || before == ';') && at[1] != ' ') ||
      (before == '\t' && strncmp (at, "###", 3) == 0) ||
      (before == '.' && g_ascii_isupper (at[1])))
    return FALSE;
  if (g_once_init_enter (&error_cell))
    g_once_init_leave (&error_cell,
        g_regex_new (ERROR_CELL, G_REGEX_MULTILINE, G_REGEX_MATCH_ANCHORED,
            NULL));
  return !g_regex_match (error_cell,
      g_utf8_strncpy (start, at, MAX_ERROR_CELL_LENGTH), 0, NULL);
}

/* Python's csv module writes CR CR LF on Windows, unless it is told not to. */
const gchar *
gst_matrix_line_skip (const gchar *at)
{
  at += strcspn (at, "\r\n");
  if (strncmp (at, "\r\r\n", 3) == 0)
    return at + 3;
  return at + (strncmp (at, "\r\n", 2) == 0 ? 2 : at[0] != '\0');
}

gboolean
gst_matrix_line_read (GstMatrixSpan *line, const gchar *text,
    const gchar *start, GError **error)
{
  for (const gchar *at = start;; at++) {
    at += strcspn (at, "\"#\r\n");
    *line = (GstMatrixSpan){ start, at };
    if (opens_quote (start, at)) {
      const gchar *close = find_closing_quote (at);

      /* A stray quote must not swallow the rows up to the next quote. */
      if (close == NULL ||
          (strchr (",;\t |\r\n", close[1]) == NULL &&
              (memchr (at, '\n', close - at) != NULL ||
                  memchr (at, '\r', close - at) != NULL)))
        return gst_matrix_fail_at (text, at, error,
            "this quote is not closed. Close it or remove it.");
      at = close;
    } else if (*at != '"' && (*at != '#' || starts_comment (start, at))) {
      return TRUE;
    } else if (*at == '#') {
      at += strspn (at + 1, "#");
    }
  }
}

gchar
gst_matrix_line_guess_separator (GstMatrixSpan line)
{
  gchar separator = ' ';
  gchar previous = '\0';

  line = gst_matrix_span_trim (line, ' ');
  for (const gchar *at = line.start; at < line.end; at++) {
    if (opens_quote (line.start, at))
      at = find_closing_quote (at);
    if (*at == ';')
      return ';';
    /* A tab after a comma only lines the columns up. */
    if ((*at == '\t' && previous != ',') || (*at == ',' && separator == ' '))
      separator = *at;
    if (*at != ' ' && *at != '\t')
      previous = *at;
  }
  return separator;
}

GstMatrixCells
gst_matrix_cells_of (GstMatrixSpan line, gchar separator, guint skip)
{
  GstMatrixCells cells = { .separator = separator, .rest = line };

  for (guint i = 0; i < skip && gst_matrix_cells_next (&cells); i++)
    cells.has_label |= cells.cell.start != cells.cell.end;
  return cells;
}

gboolean
gst_matrix_cells_next (GstMatrixCells *cells)
{
  const gchar separator = cells->separator;

  if (cells->rest.start == NULL)
    return FALSE;

  const GstMatrixSpan rest = gst_matrix_span_trim (cells->rest, separator);
  const gchar *close = rest.start < rest.end && *rest.start == '"'
      ? find_closing_quote (rest.start)
      : NULL;
  const gchar *stop = close != NULL && close < rest.end ? close : rest.start;
  while (stop < rest.end && *stop != separator &&
      !(separator == ' ' && *stop == '\t'))
    stop++;

  cells->cell =
      gst_matrix_span_trim ((GstMatrixSpan){ rest.start, stop }, separator);
  cells->is_quoted = close != NULL && close + 1 == cells->cell.end;
  if (cells->is_quoted)
    cells->cell =
        gst_matrix_span_trim ((GstMatrixSpan){ rest.start + 1, close }, ' ');
  cells->rest = (GstMatrixSpan){ stop < rest.end ? stop + 1 : NULL, rest.end };
  return TRUE;
}
