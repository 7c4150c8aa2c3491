/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstmatrixheading.h"

#include <string.h>

/* Excel's "sep=;", which may be quoted or padded. */
#define DECLARATION "^\"?sep=[,;\\t |:][\",;\\t |:]*(?:\\R|$)"

/* Of a cell that is no number, the first group that matches says what it is:
 * what programs write for a missing value; a number with a slip, a unit or a
 * format, as 12%, O.5, CHF 1.50 and R$ 5, but not x1; or a word. */
#define WORDING \
  "^(?:(#.*|Err:.*|--?|[–—?]|N/?A|n/" \
  "a|<NA>|NULL|null|None|TRUE|FALSE|True|False)$|" \
  "(\\PL*\\d|(?=.*\\p{Sc})(?:\\PL*\\pL){1,3}\\PL*\\d|(?:\\PL*\\pL){1,3}\\PL*[" \
  ".,]\\d)|" \
  "(.*\\pL{3}))"

typedef struct
{
  GstMatrixOutline outline;
  gsize placeholders;
  gsize near_numbers;
  gsize words;
  /* The first cell that is neither empty nor a number. */
  GstMatrixSpan odd_one;
} Census;

/* With @wording NULL, it stops at the odd one. */
static Census
take_census (GstMatrixSpan line, gchar separator, guint skip,
    const GRegex *wording)
{
  Census census = { .outline.start = line.start };
  GstMatrixCells cells = gst_matrix_cells_of (line, separator, skip);
  GstMatrixOutline *outline = &census.outline;
  GstMatrixNumber number;

  for (; gst_matrix_cells_next (&cells); outline->cells++) {
    g_autoptr (GMatchInfo) match = NULL;

    if (cells.cell.start == cells.cell.end) {
      outline->leading_empty += outline->filled == 0;
      continue;
    }
    outline->filled++;
    if (gst_matrix_cells_get_number (&cells, &number)) {
      outline->numbers++;
      continue;
    }
    if (census.odd_one.start == NULL)
      census.odd_one = cells.cell;
    if (wording == NULL)
      break;

    g_autofree gchar *start = gst_matrix_span_quote (cells.cell);
    const gint group = g_regex_match (wording, start, 0, &match)
        ? g_match_info_get_match_count (match) - 1
        : 0;
    census.placeholders += group == 1;
    census.near_numbers += group == 2;
    census.words += group == 3 ||
        (group == 2 && g_regex_match_simple ("\\pL{3}", start, 0, 0));
  }
  return census;
}

static gchar
separator_of (const GstMatrixHeading *heading, GstMatrixSpan line)
{
  return heading->is_declared ? heading->separator
                              : gst_matrix_line_guess_separator (line);
}

/* Makes @line the first row, if it has numbers and nothing else. Returns
 * whether it holds anything. */
static gboolean
try_as_first_row (GstMatrixHeading *heading, GstMatrixSpan line, guint skip)
{
  gchar separator = separator_of (heading, line);
  Census census = take_census (line, separator, skip, NULL);

  /* As in 1,5 2,5. */
  if (census.odd_one.start != NULL && separator == ',' &&
      !heading->is_declared) {
    separator = ' ';
    census = take_census (line, separator, skip, NULL);
  }
  /* Below a header with tabs, one beside a lone number is no indentation. */
  if (separator == ' ' && census.outline.numbers == 1 &&
      census.odd_one.start == NULL && heading->separator == '\t') {
    separator = '\t';
    census = take_census (line, separator, skip, NULL);
  }
  if (census.outline.numbers > 0 && census.odd_one.start == NULL)
    heading->first_row = census.outline;
  if (census.outline.filled > 0)
    heading->separator = separator;
  return census.outline.filled > 0;
}

/* A line with anything like a number in it is a title only if no one slip could
 * have made it from a row of @columns. */
static gboolean
check_is_title (const gchar *text, const Census *census, gsize columns,
    GError **error)
{
  const gsize filled = census->outline.filled;
  const gsize numbers = census->outline.numbers;
  const gboolean has_no_numbers =
      numbers + census->near_numbers == 0 && census->placeholders < filled;
  /* "Gaussian 3x3 kernel". */
  const gboolean is_mostly_text = numbers == 0 && census->words > 0 &&
      2 * (census->near_numbers + census->placeholders) < filled;
  /* "Run 3", above three columns. */
  const gboolean is_other_width = filled != columns &&
      (columns > 0 || numbers == 0) && 2 * census->words >= filled;

  return census->odd_one.start == NULL || has_no_numbers || is_mostly_text ||
      is_other_width ||
      gst_matrix_fail_on_cell (text, census->odd_one,
          " If this is a title, a header or a label, remove it, or pass over "
          "it with matrixparse's skip-rows or skip-columns.",
          error);
}

/* Each is split both as it suggests and as the rows are. */
static gboolean
check_titles (GstMatrixHeading *heading, const gchar *text, const gchar *end,
    guint skip, GError **error)
{
  g_autoptr (GRegex) wording = g_regex_new (WORDING, 0, 0, NULL);
  const gsize columns = heading->first_row.filled;
  GstMatrixSpan line;

  for (const gchar *at = heading->body; at < end;
       at = gst_matrix_line_skip (line.end)) {
    gst_matrix_line_read (&line, text, at, NULL);

    const gchar own = separator_of (heading, line);
    const gchar common = columns > 0 ? heading->separator : own;
    const Census alone =
        take_census (line, own != ' ' ? own : common, skip, wording);
    const Census census = take_census (line, common, skip, wording);

    if (!check_is_title (text, &alone, columns, error) ||
        !check_is_title (text, &census, columns, error))
      return FALSE;
    if (census.outline.filled > 0) {
      heading->header = census.outline;
      heading->body = gst_matrix_line_skip (line.end);
    }
  }
  return TRUE;
}

gboolean
gst_matrix_heading_read (GstMatrixHeading *heading, const gchar *text,
    const GstMatrixTextOptions *options, GError **error)
{
  const gchar *at = text;
  guint titles = 0;
  GstMatrixSpan line;

  *heading =
      (GstMatrixHeading){ .is_declared = g_regex_match_simple (DECLARATION,
                              text, G_REGEX_CASELESS | G_REGEX_RAW, 0) };
  if (heading->is_declared)
    heading->separator = strchr (text, '=')[1];
  for (guint i = MAX (options->skip_rows, (guint) heading->is_declared);
       i > 0 && *at != '\0'; i--)
    at = gst_matrix_line_skip (at);

  for (heading->body = at; *at != '\0'; at = gst_matrix_line_skip (line.end)) {
    if (!gst_matrix_line_read (&line, text, at, error))
      return FALSE;
    titles += try_as_first_row (heading, line, options->skip_columns);
    if (heading->first_row.start != NULL)
      break;
    if (titles > GST_MATRIX_MAX_HEADING_LINES)
      return gst_matrix_fail_at (text, at, error,
          "more lines than the limit of %d come before any row of numbers. "
          "Remove them, or set matrixparse's skip-rows or skip-columns.",
          GST_MATRIX_MAX_HEADING_LINES);
  }
  return check_titles (heading, text, at, options->skip_columns, error) &&
      (heading->first_row.start != NULL ||
          gst_matrix_fail_at (text, at, error,
              "the text ends without any numbers."));
}
