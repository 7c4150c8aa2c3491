#include "gstmatrixheading.h"

#include <string.h>

/* What the cells of a line hold. */
typedef struct
{
  GstMatrixOutline outline;
  gsize numbers;
  gsize near_numbers;
  gsize placeholders;
  gsize words;
  /* The first cell that is neither empty nor a number. */
  GstMatrixSpan odd_one;
} Census;

static Census
take_census (const GstMatrixLine *line, gchar separator, guint skip)
{
  Census census = { 0 };
  GstMatrixCells cells;
  GstMatrixNumber number;

  gst_matrix_cells_init (&cells, line, separator, skip);
  for (; gst_matrix_cells_next (&cells); census.outline.cells++) {
    if (gst_matrix_span_is_empty (cells.cell)) {
      census.outline.leading_empty += census.outline.filled == 0;
      continue;
    }
    census.outline.filled++;
    if (gst_matrix_cells_get_number (&cells, &number)) {
      census.numbers++;
      continue;
    }

    const GstMatrixWording wording = gst_matrix_wording_of (cells.cell);
    census.near_numbers += wording.resembles_number;
    census.placeholders += wording.is_placeholder;
    census.words += wording.has_word;
    if (census.odd_one.start == NULL)
      census.odd_one = cells.cell;
  }
  return census;
}

/* Excel's "sep=;", which may be quoted or padded. */
static gchar
find_declaration (const gchar *text)
{
  text += text[0] == '"';
  if (g_ascii_strncasecmp (text, "sep=", 4) != 0 || text[4] == '\0' ||
      strchr (",;\t |:", text[4]) == NULL)
    return '\0';
  return strchr ("\r\n", text[5 + strspn (text + 5, "\",;\t |:")]) != NULL
      ? text[4]
      : '\0';
}

static gchar
separator_of (const GstMatrixHeading *heading, const GstMatrixLine *line)
{
  return heading->is_declared ? heading->separator
                              : gst_matrix_line_guess_separator (line);
}

/* Makes @line the first row, if it has numbers and nothing else. */
static gboolean
try_as_first_row (GstMatrixHeading *heading, const GstMatrixLine *line,
    guint skip)
{
  gchar separator = separator_of (heading, line);
  Census census = take_census (line, separator, skip);

  /* As in 1,5 2,5. */
  if (census.odd_one.start != NULL && separator == ',' &&
      !heading->is_declared) {
    separator = ' ';
    census = take_census (line, separator, skip);
  }
  if (census.numbers == 0 || census.odd_one.start != NULL)
    return FALSE;

  heading->first_row = line->content.start;
  heading->first_outline = census.outline;
  heading->separator = separator;
  return TRUE;
}

/* A line with anything like a number in it is a title only if no one slip could
 * have made it from a row. */
static gboolean
check_is_title (const gchar *text, const Census *census, gsize columns,
    GError **error)
{
  const gsize filled = census->outline.filled;
  const gboolean has_no_numbers = census->numbers + census->near_numbers == 0 &&
      census->placeholders < filled;
  /* "Gaussian 3x3 kernel". */
  const gboolean is_mostly_text = census->numbers == 0 && census->words > 0 &&
      2 * (census->near_numbers + census->placeholders) < filled;
  /* "Run 3", above three columns. */
  const gboolean is_other_width =
      filled != columns && 2 * census->words >= filled;

  if (census->odd_one.start == NULL || has_no_numbers || is_mostly_text ||
      is_other_width)
    return TRUE;
  return gst_matrix_fail_on_cell (text, census->odd_one,
      " If this is a title, a header or a label, remove it, or pass over it "
      "with matrixparse's skip-rows or skip-columns.",
      error);
}

/* Each is split both as it suggests and as the rows are. */
static gboolean
check_titles (GstMatrixHeading *heading, const gchar *text, const GArray *lines,
    guint skip, GError **error)
{
  const gsize columns = heading->first_outline.filled;

  for (guint i = 0; i < lines->len; i++) {
    const GstMatrixLine *line = &g_array_index (lines, GstMatrixLine, i);
    const gchar own = separator_of (heading, line);
    const gchar common = heading->first_row != NULL ? heading->separator : own;

    if (own != common && own != ' ') {
      const Census alone = take_census (line, own, skip);

      if (!check_is_title (text, &alone, columns, error))
        return FALSE;
    }

    const Census census = take_census (line, common, skip);
    if (!check_is_title (text, &census, columns, error))
      return FALSE;
    if (census.outline.filled > 0) {
      heading->header = line->content.start;
      heading->header_outline = census.outline;
    }
  }
  return TRUE;
}

/* Without any row, a line that has a number was more likely meant as one. */
static gboolean
check_no_numbers (const GstMatrixHeading *heading, const gchar *text,
    const GArray *lines, guint skip, GError **error)
{
  for (guint i = 0; i < lines->len; i++) {
    const GstMatrixLine *line = &g_array_index (lines, GstMatrixLine, i);
    const Census census =
        take_census (line, separator_of (heading, line), skip);

    if (census.numbers > 0 &&
        !check_is_title (text, &census, census.outline.filled, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_matrix_heading_read (GstMatrixHeading *heading, const gchar *text,
    const GstMatrixTextOptions *options, GError **error)
{
  g_autoptr (GArray) titles =
      g_array_new (FALSE, FALSE, sizeof (GstMatrixLine));
  const gchar declared = find_declaration (text);
  const guint skip_rows = MAX (options->skip_rows, declared != '\0');
  const gchar *at = text;
  GstMatrixLine line;

  *heading = (GstMatrixHeading){ .separator = declared,
    .is_declared = declared != '\0' };
  for (guint i = 0; i < skip_rows && *at != '\0'; i++)
    at = gst_matrix_line_skip (at);

  for (; *at != '\0'; at = line.next) {
    if (!gst_matrix_line_read (&line, text, at, error))
      return FALSE;
    if (gst_matrix_span_is_empty (gst_matrix_line_trim (&line)))
      continue;
    if (try_as_first_row (heading, &line, options->skip_columns) ||
        titles->len == GST_MATRIX_MAX_HEADING_LINES)
      break;
    g_array_append_val (titles, line);
  }

  if (!check_titles (heading, text, titles, options->skip_columns, error))
    return FALSE;
  if (heading->first_row != NULL)
    return TRUE;
  if (*at != '\0')
    return gst_matrix_fail_at (text, at, error,
        "more lines than the limit of %d come before any row of numbers. "
        "Remove them, or set matrixparse's skip-rows or skip-columns.",
        GST_MATRIX_MAX_HEADING_LINES);
  return check_no_numbers (heading, text, titles, options->skip_columns,
             error) &&
      gst_matrix_fail_at (text, at, error,
          "the text ends without any numbers.");
}
