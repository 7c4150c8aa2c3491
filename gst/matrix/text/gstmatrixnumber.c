/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstmatrixnumber.h"

#include <errno.h>
#include <math.h>
#include <string.h>

/* The largest float64 has 309 digits. */
#define MAX_LOCALISED_LENGTH 512
#define MAX_QUOTE_LENGTH 24

/* The thousands separators. They include the no-break, thin and narrow spaces,
 * the Arabic separator, and the apostrophes of Unicode and Windows-1252. */
static const gchar thousands_separators[] =
    ".,' \u00a0\u2009\u202f\u066c\u2019\xc2\x92";

/* Parses a number in the syntax of the C locale. */
static gboolean
parse_plain (GstMatrixNumber *number, const gchar *start, const gchar *end)
{
  const gchar *digits = start + (*start == '+' || *start == '-');
  gchar *parsed_to;

  /* strtod would skip white space, even beyond the cell. */
  if (start == end || (guchar) *start <= ' ')
    return FALSE;

  number->value = g_ascii_strtod (start, &parsed_to);
  number->overflows = errno == ERANGE && isinf (number->value);
  number->is_ambiguous = end - digits >= 5 && end - digits <= 7 &&
      end[-4] == '.' && *digits != '0' && g_ascii_isdigit (end[-1]) &&
      digits + strspn (digits, "0123456789.") >= end;
  return parsed_to == end;
}

/* The last point or comma, if it is the only one of its kind; else NULL. */
static const gchar *
find_decimal_mark (GstMatrixSpan cell)
{
  for (const gchar *at = cell.end; at-- > cell.start;) {
    if (*at == '.' || *at == ',')
      return memchr (cell.start, *at, at - cell.start) == NULL ? at : NULL;
  }
  return NULL;
}

/* Whether the separator @group can follow the digits in @plain, whose previous
 * separator was @before. Groups have three digits, or in India two before the
 * last three. */
static gboolean
is_well_grouped (const gchar *plain, gunichar before, gunichar group,
    const gchar *after)
{
  const gchar *first = plain + (*plain == '+' || *plain == '-');
  const gsize leading = strspn (first, "0123456789");
  const gsize following = strspn (after, "0123456789");

  return *first != '0' && leading > 0 && first[leading] == '\0' &&
      (before == 0 ? leading <= (following == 2 ? 2 : 3) : group == before) &&
      (following == 3 ||
          (following == 2 && group == ',' && after[2] == ',' &&
              (before == 0 || after[-4] == ',')));
}

/* Parses a localised number, by rewriting it in the syntax of the C locale. */
static gboolean
parse_localised (GstMatrixNumber *number, GstMatrixSpan cell)
{
  gchar plain[MAX_LOCALISED_LENGTH + 1] = "";
  gchar *end = plain;
  const gchar *mark = find_decimal_mark (cell);
  gboolean wants_group = FALSE;

  if (cell.end - cell.start > MAX_LOCALISED_LENGTH ||
      (mark != NULL && *mark == ',' &&
          (mark == cell.start || mark + 1 == cell.end ||
              !g_ascii_isdigit (mark[-1]) || !g_ascii_isdigit (mark[1]))))
    return FALSE;

  for (const gchar *at = cell.start; at < cell.end;
       at = g_utf8_next_char (at)) {
    const gunichar character = g_utf8_get_char (at);

    if (at == mark || character == u'\u066b') {
      *end++ = '.';
    } else if (!g_ascii_isdigit (*at) &&
        g_utf8_strchr (thousands_separators, -1, character) != NULL) {
      if (!is_well_grouped (plain, number->group, character,
              g_utf8_next_char (at)))
        return FALSE;
      number->group = character;
      wants_group = strspn (g_utf8_next_char (at), "0123456789") == 2;
    } else {
      /* Any other multi-byte character leaves a byte that no number has. */
      *end++ = character == u'−' ? '-' : *at;
    }
    *end = '\0';
  }
  if (wants_group || !parse_plain (number, plain, end))
    return FALSE;

  number->is_ambiguous &= mark != NULL && number->group == 0;
  if (mark != NULL)
    number->mark = *mark;
  else if (number->group == '.' || number->group == ',')
    number->mark = number->group == '.' ? ',' : '.';
  return TRUE;
}

gboolean
gst_matrix_number_parse (GstMatrixNumber *number, GstMatrixSpan cell)
{
  *number = (GstMatrixNumber){ 0 };
  if (!parse_plain (number, cell.start, cell.end))
    return parse_localised (number, cell);

  if (memchr (cell.start, '.', cell.end - cell.start) != NULL)
    number->mark = '.';
  return TRUE;
}

/* With tabs or commas as separators, an unquoted space may be one too, so it is
 * not accepted between thousands. */
gboolean
gst_matrix_cells_get_number (const GstMatrixCells *cells,
    GstMatrixNumber *number)
{
  return gst_matrix_number_parse (number, cells->cell) &&
      (number->group != ' ' || cells->is_quoted || cells->separator == ';');
}

gchar *
gst_matrix_span_quote (GstMatrixSpan span)
{
  GString *quote = g_string_new (NULL);

  for (guint i = 0; i < MAX_QUOTE_LENGTH && span.start < span.end; i++) {
    const gunichar character = g_utf8_get_char (span.start);

    g_string_append_unichar (quote,
        g_unichar_iscntrl (character) ? '?' : character);
    span.start = g_utf8_next_char (span.start);
  }
  return g_string_free (g_string_append (quote,
                            span.start < span.end ? "..." : ""),
      FALSE);
}

gboolean
gst_matrix_fail_on_cell (const gchar *text, GstMatrixSpan cell,
    const gchar *advice, GError **error)
{
  static const gchar *const causes[][2] = {
    { "^#|^Err:", " but a spreadsheet's error. Correct or widen the cell." },
    { "%", " but a percentage. Format the cells as plain numbers." },
    { "\\p{Sc}",
        " but an amount of money. Format the cells as plain numbers." },
    { "\\d[ij]\\)?$|^\\(.*\\.\\.\\.$",
        " that tensors can hold, but complex. Save the real and imaginary "
        "parts apart." },
    { "^\\d{1,4}([-/.])\\d\\d?\\1\\d|^\\d\\d?:\\d\\d",
        " but a date or a time. Format the cells as plain numbers." },
    { "", ". Write numbers like -1.5, 2e-3 or nan." },
  };
  g_autofree gchar *quote = gst_matrix_span_quote (cell);
  guint i = 0;

  while (!g_regex_match_simple (causes[i][0], quote, 0, 0))
    i++;
  return gst_matrix_fail_at (text, cell.start, error,
      "\"%s\" is not a number%s%s", quote, causes[i][1], advice);
}
