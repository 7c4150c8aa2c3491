#include "gstmatrixcells.h"

#include <string.h>

/* In bytes. */
#define LONGEST_ERROR_NAME 32

/* Tabs are blank unless they separate. */
static gboolean
is_blank (gchar character, gchar separator)
{
  return character == ' ' || (character == '\t' && separator != '\t');
}

static GstMatrixSpan
trim (GstMatrixSpan span, gchar separator)
{
  while (span.start < span.end && is_blank (*span.start, separator))
    span.start++;
  while (span.start < span.end && is_blank (span.end[-1], separator))
    span.end--;
  return span;
}

/* Whether a quote or a cell can have @character next to it. */
static gboolean
is_boundary (gchar character)
{
  return (guchar) character < 0x80 && !g_ascii_isalnum (character);
}

/* Not the inches of 5", say. */
static gboolean
opens_quote (const gchar *line, const gchar *at)
{
  return *at == '"' && (at == line || is_boundary (at[-1]));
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

/* Spreadsheets write #DIV/0!, #N/A, #ЗНАЧ! or #YOK in a cell. As comments, they
 * would take the rest of their row with them. */
static gboolean
is_error_name (const gchar *name)
{
  static const gchar *const bare_names[] = { "NV", "YOK", "HIÁNYZIK",
    "NENÍ_K_DISPOZICI" };
  GstMatrixSpan rest = { name, name + strnlen (name, LONGEST_ERROR_NAME) };
  gboolean has_slash = FALSE;
  const gchar *end;
  gunichar next;
  guint length = 0;

  for (;; length++) {
    end = rest.start;
    next = gst_matrix_span_take (&rest);
    if (!g_unichar_isupper (next) && next != '/' && next != '0' &&
        next != '_' && next != u'¡' && next != u'¿')
      break;
    has_slash |= next == '/';
  }

  if ((length > 0 && (next == '!' || next == '?')) ||
      (length == 3 && has_slash))
    return TRUE;
  for (guint i = 0; i < G_N_ELEMENTS (bare_names); i++) {
    if (strlen (bare_names[i]) == (gsize) (end - name) &&
        strncmp (name, bare_names[i], end - name) == 0)
      return TRUE;
  }
  /* Any other is told by the number in the next cell. */
  return length >= 2 && !g_ascii_isdigit (name[0]) &&
      (next == ',' || next == ';' || next == '\t') &&
      (g_ascii_isdigit (*rest.start) || *rest.start == '-');
}

static gboolean
starts_comment (const gchar *line, const gchar *at)
{
  const gchar before = at > line ? at[-1] : '\n';

  /* A cell, or the 1.#INF of Microsoft's printf. */
  if (((before == ',' || before == ';') && at[1] != ' ') ||
      (before == '.' && g_ascii_isupper (at[1])))
    return FALSE;
  return !is_error_name (at + 1);
}

const gchar *
gst_matrix_line_skip (const gchar *at)
{
  at += strcspn (at, "\r\n");
  return at + (at[0] == '\r' && at[1] == '\n' ? 2 : at[0] != '\0');
}

gboolean
gst_matrix_line_read (GstMatrixLine *line, const gchar *text,
    const gchar *start, GError **error)
{
  const gchar *at = start;

  for (;; at++) {
    at += strcspn (at, "\"#\r\n");
    if (opens_quote (start, at)) {
      const gchar *close = find_closing_quote (at);

      /* A stray quote must not swallow the rows up to the next. */
      if (close == NULL ||
          (strchr (",;\t |\r\n", close[1]) == NULL &&
              (memchr (at, '\n', close - at) != NULL ||
                  memchr (at, '\r', close - at) != NULL))) {
        gst_matrix_fail_at (text, at, error,
            "this quote is not closed. Close it or remove it.");
        return FALSE;
      }
      at = close;
    } else if (*at != '"' && (*at != '#' || starts_comment (start, at))) {
      break;
    }
  }
  *line = (GstMatrixLine){ { start, at }, gst_matrix_line_skip (at) };
  return TRUE;
}

GstMatrixSpan
gst_matrix_line_trim (const GstMatrixLine *line)
{
  return trim (line->content, ' ');
}

gchar
gst_matrix_line_guess_separator (const GstMatrixLine *line)
{
  const GstMatrixSpan content = gst_matrix_line_trim (line);
  gchar separator = ' ';
  gchar previous = '\0';

  for (const gchar *at = content.start; at < content.end; at++) {
    const gchar *close =
        opens_quote (content.start, at) ? find_closing_quote (at) : NULL;

    if (close != NULL)
      at = close;
    if (*at == ';')
      return ';';
    /* A tab after a comma only lines the columns up. */
    if ((*at == '\t' && previous != ',') || (*at == ',' && separator == ' '))
      separator = *at;
    if (!is_blank (*at, ' '))
      previous = *at;
  }
  return separator;
}

gboolean
gst_matrix_cells_init (GstMatrixCells *cells, const GstMatrixLine *line,
    gchar separator, guint skip)
{
  gboolean has_label = FALSE;

  *cells = (GstMatrixCells){ .separator = separator,
    .rest = trim (line->content, separator) };
  for (guint i = 0; i < skip && gst_matrix_cells_next (cells); i++)
    has_label |= !gst_matrix_span_is_empty (cells->cell);
  return has_label;
}

gboolean
gst_matrix_cells_next (GstMatrixCells *cells)
{
  const gchar separator = cells->separator;

  if (cells->at_end)
    return FALSE;

  const GstMatrixSpan rest = trim (cells->rest, separator);
  const gchar *close = !gst_matrix_span_is_empty (rest) && *rest.start == '"'
      ? find_closing_quote (rest.start)
      : NULL;
  const gchar *stop = close != NULL && close < rest.end ? close : rest.start;
  while (stop < rest.end && *stop != separator &&
      !(separator == ' ' && *stop == '\t'))
    stop++;

  cells->cell = trim ((GstMatrixSpan){ rest.start, stop }, separator);
  cells->is_quoted = close != NULL && close + 1 == cells->cell.end;
  if (cells->is_quoted)
    cells->cell = trim ((GstMatrixSpan){ rest.start + 1, close }, ' ');
  cells->at_end = stop == rest.end;
  cells->rest.start = stop + !cells->at_end;
  return TRUE;
}

gboolean
gst_matrix_cells_get_number (const GstMatrixCells *cells,
    GstMatrixNumber *number)
{
  /* Among tabs and commas, a plain space may well be a separator too. */
  return gst_matrix_number_parse (number, cells->cell) &&
      (number->group != ' ' || cells->is_quoted || cells->separator == ';');
}
