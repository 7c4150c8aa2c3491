/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstmatrixheading.h"

#include <string.h>

/* Matches Excel's "sep=;" line, which may be quoted or padded. */
#define SEPARATOR_LINE "^\"?sep=[,;\\t |:][\",;\\t |:]*(?:\\R|$)"

/* Classifies a cell that is not a number, by the first group that matches: a
 * placeholder for a missing value; a number with a typo, a unit or a format,
 * such as 12%, O.5, CHF 1.50 and R$ 5, but not x1; or a word. */
#define NON_NUMBER \
  "^(?:(#.*|Err:.*|--?|[–—?]|N/?A|n/" \
  "a|<NA>|NULL|null|None|TRUE|FALSE|True|False)$|" \
  "(\\PL*\\d|(?=.*\\p{Sc})(?:\\PL*\\pL){1,3}\\PL*\\d|(?:\\PL*\\pL){1,3}\\PL*[" \
  ".,]\\d)|" \
  "(.*\\pL{3}))"

/* If @non_number is NULL, this stops at the first cell that is not a number. */
static GstMatrixCellCounts
classify_cells (GstMatrixSpan line, gchar separator, guint skip,
    const GRegex *non_number)
{
  GstMatrixCellCounts counts = { .start = line.start };
  GstMatrixCells cells = gst_matrix_cells_of (line, separator, skip);
  GstMatrixNumber number;

  for (; gst_matrix_cells_next (&cells); counts.cells++) {
    g_autoptr (GMatchInfo) match = NULL;

    if (cells.cell.start == cells.cell.end) {
      counts.leading_empty += counts.filled == 0;
      continue;
    }
    counts.filled++;
    if (gst_matrix_cells_get_number (&cells, &number)) {
      counts.numbers++;
      continue;
    }
    if (counts.first_non_number.start == NULL)
      counts.first_non_number = cells.cell;
    if (non_number == NULL)
      break;

    g_autofree gchar *start = gst_matrix_span_quote (cells.cell);
    const gint group = g_regex_match (non_number, start, 0, &match)
        ? g_match_info_get_match_count (match) - 1
        : 0;
    counts.placeholders += group == 1;
    counts.near_numbers += group == 2;
    counts.words += group == 3 ||
        (group == 2 && g_regex_match_simple ("\\pL{3}", start, 0, 0));
  }
  return counts;
}

static gchar
separator_of (const GstMatrixHeading *heading, GstMatrixSpan line)
{
  return heading->is_declared ? heading->separator
                              : gst_matrix_line_guess_separator (line);
}

/* Makes @line the first row if it holds only numbers. Returns whether it has
 * any non-empty cell. */
static gboolean
try_as_first_row (GstMatrixHeading *heading, GstMatrixSpan line, guint skip)
{
  gchar separator = separator_of (heading, line);
  GstMatrixCellCounts counts = classify_cells (line, separator, skip, NULL);

  /* The commas may be decimal commas, as in "1,5 2,5". */
  if (counts.first_non_number.start != NULL && separator == ',' &&
      !heading->is_declared) {
    separator = ' ';
    counts = classify_cells (line, separator, skip, NULL);
  }
  /* Below a header with tabs, a tab beside a lone number is a separator rather
   * than indentation. */
  if (separator == ' ' && counts.numbers == 1 &&
      counts.first_non_number.start == NULL && heading->separator == '\t') {
    separator = '\t';
    counts = classify_cells (line, separator, skip, NULL);
  }
  if (counts.numbers > 0 && counts.first_non_number.start == NULL)
    heading->first_row = counts;
  if (counts.filled > 0)
    heading->separator = separator;
  return counts.filled > 0;
}

/* A line that contains anything like a number is a title only if a single typo
 * could not have made it from a row of @columns numbers. */
static gboolean
check_is_title (const gchar *text, const GstMatrixCellCounts *counts,
    gsize columns, GError **error)
{
  const gsize filled = counts->filled;
  const gsize numbers = counts->numbers;
  const gboolean has_no_numbers =
      numbers + counts->near_numbers == 0 && counts->placeholders < filled;
  /* For example "Gaussian 3x3 kernel". */
  const gboolean is_mostly_text = numbers == 0 && counts->words > 0 &&
      2 * (counts->near_numbers + counts->placeholders) < filled;
  /* For example "Run 3" above three columns. */
  const gboolean is_other_width = filled != columns &&
      (columns > 0 || numbers == 0) && 2 * counts->words >= filled;

  return counts->first_non_number.start == NULL || has_no_numbers ||
      is_mostly_text || is_other_width ||
      gst_matrix_fail_on_cell (text, counts->first_non_number,
          " If this is a title, a header or a label, remove it, or skip it "
          "with matrixparse's skip-rows or skip-columns.",
          error);
}

/* Checks each line twice: split at its own separator, and at that of the
 * rows. */
static gboolean
check_titles (GstMatrixHeading *heading, const gchar *text, const gchar *end,
    guint skip, GError **error)
{
  g_autoptr (GRegex) non_number = g_regex_new (NON_NUMBER, 0, 0, NULL);
  const gsize columns = heading->first_row.filled;
  GstMatrixSpan line;

  for (const gchar *at = heading->body; at < end;
       at = gst_matrix_line_skip (line.end)) {
    gst_matrix_line_read (&line, text, at, NULL);

    const gchar own = separator_of (heading, line);
    const gchar common = columns > 0 ? heading->separator : own;
    const GstMatrixCellCounts alone =
        classify_cells (line, own != ' ' ? own : common, skip, non_number);
    const GstMatrixCellCounts counts =
        classify_cells (line, common, skip, non_number);

    if (!check_is_title (text, &alone, columns, error) ||
        !check_is_title (text, &counts, columns, error))
      return FALSE;
    if (counts.filled > 0) {
      heading->header = counts;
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
      (GstMatrixHeading){ .is_declared = g_regex_match_simple (SEPARATOR_LINE,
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
