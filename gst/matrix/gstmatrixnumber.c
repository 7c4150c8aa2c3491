#include "gstmatrixnumber.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <string.h>

#define MINUS_SIGN 0x2212
#define ARABIC_DECIMAL_MARK 0x066b
/* The largest float64 has 309 digits. */
#define LONGEST_LOCAL_NUMBER 512
/* As in CHF. */
#define LONGEST_CURRENCY_CODE 3

static gboolean
could_be_thousands (GstMatrixSpan plain)
{
  const gchar *digits = plain.start + (strchr ("+-", *plain.start) != NULL);
  const gsize length = plain.end - digits;

  if (length < 5 || length > 7 || digits[0] == '0' || plain.end[-4] != '.')
    return FALSE;
  for (const gchar *at = digits; at < plain.end; at++) {
    if (at != plain.end - 4 && !g_ascii_isdigit (*at))
      return FALSE;
  }
  return TRUE;
}

/* As C writes it. */
static gboolean
parse_plain (GstMatrixNumber *number, GstMatrixSpan cell)
{
  gchar *parsed_to;

  /* strtod would skip white space, even beyond the cell. */
  if (gst_matrix_span_is_empty (cell) || (guchar) *cell.start <= ' ')
    return FALSE;

  number->value = g_ascii_strtod (cell.start, &parsed_to);
  number->overflows = errno == ERANGE && isinf (number->value);
  if (parsed_to != cell.end)
    return FALSE;
  number->is_ambiguous = could_be_thousands (cell);
  return TRUE;
}

static gboolean
can_group (gunichar character)
{
  switch (character) {
    case '.':
    case ',':
    case '\'':
    case ' ':
    case 0x00a0: /* No-break space. */
    case 0x066c: /* Arabic thousands separator. */
    case 0x2009: /* Thin space. */
    case 0x2019: /* Typographic apostrophe. */
    case 0x202f: /* Narrow no-break space. */
      return TRUE;
    default:
      return FALSE;
  }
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

/* Moves the digits before @mark from @cell to @plain, and checks their groups:
 * threes, or as in India twos before the last three. */
static gboolean
take_whole_part (GstMatrixNumber *number, GstMatrixSpan *cell,
    const gchar *mark, gchar **plain)
{
  GstMatrixSpan all = *cell;
  gsize leading = 0;
  gsize middle = 0;
  gsize digits;

  for (;;) {
    for (digits = 0; cell->start < cell->end && g_ascii_isdigit (*cell->start);
         digits++)
      *(*plain)++ = *cell->start++;

    GstMatrixSpan rest = *cell;
    const gunichar group = gst_matrix_span_take (&rest);
    if (cell->start == mark || !can_group (group))
      break;
    if (digits == 0 || (number->group != 0 && group != number->group) ||
        (middle != 0 && digits != middle))
      return FALSE;
    *(number->group == 0 ? &leading : &middle) = digits;
    number->group = group;
    *cell = rest;
  }

  return number->group == 0 ||
      (gst_matrix_span_take (&all) != '0' && digits == 3 &&
          (middle == 2 ? number->group == ',' && leading <= 2
                       : (middle == 0 || middle == 3) && leading <= 3));
}

/* Rewrites @cell as C would have it. */
static gboolean
parse_local (GstMatrixNumber *number, GstMatrixSpan cell)
{
  gchar plain[LONGEST_LOCAL_NUMBER + 1];
  gchar *end = plain;

  if (cell.end - cell.start > LONGEST_LOCAL_NUMBER)
    return FALSE;

  const gchar *mark = find_decimal_mark (cell);
  if (mark != NULL && *mark == ',' &&
      (mark == cell.start || mark + 1 == cell.end ||
          !g_ascii_isdigit (mark[-1]) || !g_ascii_isdigit (mark[1])))
    return FALSE;

  GstMatrixSpan rest = cell;
  const gunichar sign = gst_matrix_span_take (&rest);
  if (sign == '+' || sign == '-' || sign == MINUS_SIGN) {
    *end++ = sign == '+' ? '+' : '-';
    cell = rest;
  }
  if (!take_whole_part (number, &cell, mark, &end))
    return FALSE;

  while (!gst_matrix_span_is_empty (cell)) {
    const gboolean at_mark = cell.start == mark;
    const gunichar character = gst_matrix_span_take (&cell);

    if (at_mark || character == ARABIC_DECIMAL_MARK)
      *end++ = '.';
    else if (character == MINUS_SIGN)
      *end++ = '-';
    else if (character < 0x80)
      *end++ = (gchar) character;
    else
      return FALSE;
  }
  *end = '\0';
  if (!parse_plain (number, (GstMatrixSpan){ plain, end }))
    return FALSE;

  number->is_ambiguous &= mark != NULL && number->group == 0;
  if (mark != NULL)
    number->mark = *mark;
  else if (number->group == '.' || number->group == ',')
    number->mark = number->group == '.' ? ',' : '.';
  return TRUE;
}

/* The shortest numbers are the most to a byte, and need no strtod. */
static gboolean
parse_digits (GstMatrixNumber *number, GstMatrixSpan cell)
{
  guint64 value = 0;

  if (gst_matrix_span_is_empty (cell) || cell.end - cell.start > DBL_DIG)
    return FALSE;
  for (const gchar *at = cell.start; at < cell.end; at++) {
    if (!g_ascii_isdigit (*at))
      return FALSE;
    value = value * 10 + (*at - '0');
  }
  number->value = (gdouble) value;
  return TRUE;
}

gboolean
gst_matrix_number_parse (GstMatrixNumber *number, GstMatrixSpan cell)
{
  *number = (GstMatrixNumber){ 0 };
  if (parse_digits (number, cell))
    return TRUE;
  if (!parse_plain (number, cell))
    return parse_local (number, cell);

  if (memchr (cell.start, '.', cell.end - cell.start) != NULL)
    number->mark = '.';
  return TRUE;
}

static gboolean
is_spreadsheet_error (const gchar *cell)
{
  return cell[0] == '#' || g_str_has_prefix (cell, "Err:");
}

static gboolean
is_placeholder (const gchar *cell)
{
  static const gchar *const placeholders[] = { "-", "--", "–", "—", "?", "NA",
    "N/A", "n/a", "<NA>", "NULL", "null", "None", "TRUE", "FALSE", "True",
    "False", NULL };

  return is_spreadsheet_error (cell) || g_strv_contains (placeholders, cell);
}

static gboolean
has_currency_sign (GstMatrixSpan cell)
{
  while (!gst_matrix_span_is_empty (cell)) {
    if (g_unichar_type (gst_matrix_span_take (&cell)) ==
        G_UNICODE_CURRENCY_SYMBOL)
      return TRUE;
  }
  return FALSE;
}

GstMatrixWording
gst_matrix_wording_of (GstMatrixSpan cell)
{
  g_autofree gchar *start = gst_matrix_span_quote (cell);
  const gboolean is_money = has_currency_sign (cell);
  GstMatrixWording wording = { .is_placeholder = is_placeholder (start) };
  gunichar previous = 0;
  gsize letters = 0;
  gsize in_a_row = 0;

  while (!wording.is_placeholder && !gst_matrix_span_is_empty (cell)) {
    const gunichar character = gst_matrix_span_take (&cell);
    const gboolean is_letter = g_unichar_isalpha (character);

    letters += is_letter;
    in_a_row = is_letter ? in_a_row + 1 : 0;
    wording.has_word |= in_a_row >= 3;
    /* 12kg, O.5, CHF 1.50 and R$ 5, but not x1. */
    wording.resembles_number |= g_unichar_isdigit (character) &&
        (letters == 0 ||
            (letters <= LONGEST_CURRENCY_CODE &&
                (is_money || previous == '.' || previous == ',')));
    previous = character;
  }
  return wording;
}

static const gchar *
explain (GstMatrixSpan cell, const gchar *start)
{
  const gchar *last = cell.end - 1 - (cell.end[-1] == ')');

  if (is_spreadsheet_error (start))
    return " but a spreadsheet's error. Correct the cell.";
  if (strchr (start, '%') != NULL)
    return " but a percentage. Format the cells as plain numbers.";
  if (has_currency_sign (cell))
    return " but an amount of money. Format the cells as plain numbers.";
  if (last > cell.start && strchr ("ij", *last) != NULL &&
      g_ascii_isdigit (last[-1]))
    return " that tensors can hold, but complex. Save the real and imaginary "
           "parts apart.";
  if (g_regex_match_simple ("^\\d{1,4}([-/.])\\d\\d?\\1\\d|^\\d\\d?:\\d\\d",
          start, 0, 0))
    return " but a date or a time. Format the cells as plain numbers.";
  return ". Write numbers like -1.5, 2e-3 or nan.";
}

gboolean
gst_matrix_fail_on_cell (const gchar *text, GstMatrixSpan cell,
    const gchar *advice, GError **error)
{
  g_autofree gchar *start = gst_matrix_span_quote (cell);

  return gst_matrix_fail_at (text, cell.start, error,
      "\"%s\" is not a number%s%s", start, explain (cell, start), advice);
}
