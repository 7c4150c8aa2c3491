#include "gstmatrixtext.h"

#include <math.h>
#include <string.h>

#include "gstmatrixheading.h"
#include "gstmatrixtable.h"

#define DECIMAL_COMMA_ADVICE \
  "For one column with decimal commas or thousands, add a first line sep=;"
#define LABEL_ADVICE \
  "as pandas and R write them, save without the header and the labels, or " \
  "set skip-rows=1 skip-columns=1 on matrixparse."

/* Fewer numbers than this can look like pandas' header by chance. */
#define FEWEST_FOR_NUMERIC_HEADER 6

/* What the point of 1.234, or the comma of 1,234, is in this file. */
typedef enum
{
  ROLE_UNKNOWN,
  ROLE_DECIMAL,
  ROLE_THOUSANDS,
} Role;

typedef struct
{
  const gchar *text;
  gboolean was_utf16;
  const GstMatrixTextOptions *options;
  GstMatrixHeading heading;
  GstMatrixTable *table;

  /* The decimal mark of the numbers so far, or 0. */
  gchar mark;
  Role point_role;
  Role comma_role;
  /* The first row of empty cells since the last of numbers. */
  const gchar *empty_row;

  /* Each row so far is also one number, as 1,5 is. @split_sign is the first
   * place that makes this likely. */
  gboolean may_be_one_column;
  const gchar *split_sign;
  /* So far, digits alone are how the first row is written, and no other. */
  gboolean may_have_numeric_header;
} Parser;

/* Looks for a number that has @mark in a place where it has only one role. */
static Role
find_role (const Parser *self, gchar mark)
{
  const gchar separator = self->heading.separator;
  gboolean has_decimal_commas = FALSE;
  GstMatrixLine line = { .next = self->heading.first_row };
  GstMatrixCells cells;
  GstMatrixNumber number;

  while (*line.next != '\0' &&
      gst_matrix_line_read (&line, self->text, line.next, NULL)) {
    gst_matrix_cells_init (&cells, &line, separator,
        self->options->skip_columns);
    while (gst_matrix_cells_next (&cells)) {
      if (!gst_matrix_cells_get_number (&cells, &number) || number.is_ambiguous)
        continue;
      if (number.group == (gunichar) mark)
        return ROLE_THOUSANDS;
      if (number.mark == mark)
        return ROLE_DECIMAL;
      has_decimal_commas |= number.mark == ',';
    }
  }

  /* A point is a decimal point, except where spreadsheets put it between
   * thousands. */
  const gboolean may_be_local = has_decimal_commas || separator == ';' ||
      (self->was_utf16 && separator != ',');
  return mark == '.' && !may_be_local ? ROLE_DECIMAL : ROLE_UNKNOWN;
}

static gboolean
resolve_ambiguity (Parser *self, GstMatrixNumber *number, GstMatrixSpan cell,
    GError **error)
{
  Role *role = number->mark == '.' ? &self->point_role : &self->comma_role;

  if (*role == ROLE_UNKNOWN)
    *role = find_role (self, number->mark);
  if (*role == ROLE_THOUSANDS) {
    number->value = rint (number->value * 1000);
    number->mark = number->mark == '.' ? ',' : '.';
  }
  if (*role != ROLE_UNKNOWN)
    return TRUE;

  g_autofree gchar *quote = gst_matrix_span_quote (cell);
  return gst_matrix_fail_at (self->text, cell.start, error,
      "%s is ambiguous: its %s may be decimal or between thousands, and no "
      "other number tells. Save without thousands separators, or write %s0 if "
      "it has decimals.",
      quote, number->mark == '.' ? "point" : "comma", quote);
}

static gboolean
check_mark (Parser *self, const GstMatrixNumber *number, GstMatrixSpan cell,
    GError **error)
{
  if (self->mark == '\0')
    self->mark = number->mark;
  if (number->mark == '\0' || number->mark == self->mark)
    return TRUE;

  g_autofree gchar *quote = gst_matrix_span_quote (cell);
  return gst_matrix_fail_at (self->text, cell.start, error,
      "%s does not go with the decimal %s of the numbers before it. Write all "
      "with the same decimal mark.",
      quote, self->mark == '.' ? "point" : "comma");
}

/* With one number in the first row, 2,5 could also make a ragged one. */
static gboolean
check_lone_comma (const Parser *self, const GstMatrixCells *cells,
    GError **error)
{
  const GstMatrixOutline *first = &self->heading.first_outline;
  const GstMatrixSpan cell = cells->cell;

  if (first->leading_empty + first->filled > 1 ||
      self->options->skip_columns > 0 || self->heading.is_declared ||
      cells->is_quoted ||
      memchr (cell.start, ',', cell.end - cell.start) == NULL)
    return TRUE;

  g_autofree gchar *quote = gst_matrix_span_quote (cell);
  return gst_matrix_fail_at (self->text, cell.start, error,
      "%s is ambiguous: it may be one number or several. " DECIMAL_COMMA_ADVICE
      " or else give each row the same commas, and no semicolon.",
      quote);
}

static gboolean
is_whole_number (GstMatrixSpan cell)
{
  const gchar *digits = cell.start + (*cell.start == '-');

  return digits + strspn (digits, "0123456789") == cell.end;
}

static gboolean
read_cell (Parser *self, const GstMatrixCells *cells, GError **error)
{
  const GstMatrixSpan cell = cells->cell;
  GstMatrixTable *table = self->table;
  GstMatrixNumber number;

  if (!gst_matrix_cells_get_number (cells, &number))
    return gst_matrix_fail_on_cell (self->text, cell, "", error);
  if (!check_lone_comma (self, cells, error) ||
      (number.is_ambiguous &&
          !resolve_ambiguity (self, &number, cell, error)) ||
      !check_mark (self, &number, cell, error))
    return FALSE;

  if (self->may_have_numeric_header)
    self->may_have_numeric_header = table->rows == 0
        ? is_whole_number (cell) && number.value == table->pending
        : !is_whole_number (cell);
  return gst_matrix_table_add (table, &number, cell, error);
}

/* No program writes the 05 of 1,05 or the -0 of -0,5 as a number of its own. */
static void
note_if_one_number (Parser *self, const GstMatrixLine *line)
{
  const GstMatrixSpan all = gst_matrix_line_trim (line);
  GstMatrixNumber number;

  self->may_be_one_column = gst_matrix_number_parse (&number, all) &&
      !(all.start[0] == '0' && g_ascii_isdigit (all.start[1]));
  if (!self->may_be_one_column || self->split_sign != NULL)
    return;

  gboolean is_likely = strncmp (all.start, "-0,", 3) == 0 ||
      (number.mark == ',' && number.group != 0 && number.group != '.');
  for (const gchar *at = all.start; at + 2 < all.end; at++)
    is_likely |= at[0] == self->heading.separator && at[1] == '0' &&
        g_ascii_isdigit (at[2]);
  if (is_likely)
    self->split_sign = all.start;
}

static gboolean
fail_on_gap (const Parser *self, const gchar *position, GError **error)
{
  return gst_matrix_fail_at (self->text, position, error,
      "a number is missing. Fill the cell, with nan if it has no value.");
}

/* Empty columns may stand left and right of the numbers. */
static gboolean
read_row (Parser *self, const GstMatrixLine *line, GError **error)
{
  const gsize margin = self->heading.first_outline.leading_empty;
  GstMatrixTable *table = self->table;
  const gchar *gap = NULL;
  GstMatrixCells cells;
  const gboolean has_label = gst_matrix_cells_init (&cells, line,
      self->heading.separator, self->options->skip_columns);

  for (gsize i = 0; gst_matrix_cells_next (&cells); i++) {
    if (gst_matrix_span_is_empty (cells.cell)) {
      if (gap == NULL && i >= margin)
        gap = cells.cell.start;
      continue;
    }

    /* It may be a spacer, but is also how pandas writes a row of NaN. */
    if (self->empty_row != NULL)
      return gst_matrix_fail_at (self->text, self->empty_row, error,
          "this row between the numbers has only empty cells. Fill it or "
          "delete it.");
    if (gap != NULL)
      return fail_on_gap (self, gap, error);
    if (i < margin)
      return gst_matrix_fail_at (self->text, self->heading.first_row, error,
          "a number is missing. If this is a header above row "
          "labels, " LABEL_ADVICE);
    if (!read_cell (self, &cells, error))
      return FALSE;
  }

  if (table->pending == 0 && !has_label) {
    if (self->empty_row == NULL)
      self->empty_row = line->content.start;
    return TRUE;
  }
  if (gap != NULL && table->pending < table->columns)
    return fail_on_gap (self, gap, error);

  if (self->may_be_one_column)
    note_if_one_number (self, line);
  if (self->may_be_one_column && table->rows > 0 &&
      table->pending != table->columns)
    return gst_matrix_fail_at (self->text, gst_matrix_line_trim (line).end,
        error,
        "this row has %u numbers, but the first has %u. " DECIMAL_COMMA_ADVICE
        " or else make all rows the same length.",
        table->pending, table->columns);
  return gst_matrix_table_end_row (table, gst_matrix_line_trim (line).end,
      error);
}

static gboolean
check_is_not_one_column (const Parser *self, GError **error)
{
  const GstMatrixHeading *heading = &self->heading;
  const gchar *sign = self->split_sign;

  /* A spreadsheet would pad a title to the width of the rows, and its UTF-16
   * has tabs between them. */
  if (sign == NULL && heading->separator == ',' &&
      (heading->header_outline.cells == 1 || self->was_utf16))
    sign = heading->first_row;
  if (!self->may_be_one_column || sign == NULL)
    return TRUE;
  return gst_matrix_fail_at (self->text, sign, error,
      "the rows are ambiguous: each may be one number or "
      "%u. " DECIMAL_COMMA_ADVICE " or else add \"sep=%c\".",
      self->table->columns, heading->separator);
}

static gboolean
first_column_counts (const GstMatrixTable *table)
{
  const gdouble *values = (const gdouble *) table->values.data;

  for (gsize row = 1; row < table->rows; row++) {
    if (values[row * table->columns] != values[0] + (gdouble) row)
      return FALSE;
  }
  return table->rows > 1 && (values[0] == 0 || values[0] == 1);
}

static gboolean
check_has_no_labels (const Parser *self, GError **error)
{
  const GstMatrixHeading *heading = &self->heading;
  const GstMatrixOutline *header = &heading->header_outline;
  const GstMatrixTable *table = self->table;

  if (heading->header != NULL && header->filled + 1 == table->columns &&
      (header->leading_empty == heading->first_outline.leading_empty + 1 ||
          ((header->filled > 1 || *heading->header == '"') &&
              first_column_counts (table))))
    return gst_matrix_fail_at (self->text, heading->header, error,
        "the header names every column but the first, which is thus ambiguous. "
        "Name it if it is part "
        "of the matrix. If it holds row labels, " LABEL_ADVICE);

  if (self->may_have_numeric_header && table->rows > 1 && table->columns > 1 &&
      table->rows * table->columns >= FEWEST_FOR_NUMERIC_HEADER)
    return gst_matrix_fail_at (self->text, heading->first_row, error,
        "this row is ambiguous: it counts from 0 above fractions, like the "
        "header of pandas. If it is one, save with header=False or set "
        "matrixparse's skip-rows. If not, write its first number as 0%c0.",
        self->mark == ',' ? ',' : '.');
  return TRUE;
}

GstMatrix *
gst_matrix_parse_text (const gchar *text, gboolean was_utf16,
    const GstMatrixTextOptions *options, GError **error)
{
  g_auto (GstMatrixTable) table = { .text = text };
  Parser self = { .text = text,
    .was_utf16 = was_utf16,
    .options = options,
    .table = &table };
  const GstMatrixHeading *heading = &self.heading;

  if (!gst_matrix_heading_read (&self.heading, text, options, error))
    return NULL;
  self.may_be_one_column = !heading->is_declared &&
      options->skip_columns == 0 && heading->first_outline.filled > 1;
  self.may_have_numeric_header =
      heading->header == NULL && options->skip_rows == 0;

  GstMatrixLine line = { .next = heading->first_row };
  while (*line.next != '\0') {
    if (!gst_matrix_line_read (&line, text, line.next, error))
      return NULL;
    if (!gst_matrix_span_is_empty (gst_matrix_line_trim (&line)) &&
        !read_row (&self, &line, error))
      return NULL;
  }

  return check_is_not_one_column (&self, error) &&
          check_has_no_labels (&self, error)
      ? gst_matrix_table_finish (&table, line.next, error)
      : NULL;
}
