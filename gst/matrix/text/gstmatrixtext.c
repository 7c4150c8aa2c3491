/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstmatrixtext.h"

#include <math.h>
#include <string.h>

#include "gstmatrixforeign.h"
#include "gstmatrixheading.h"
#include "gstmatrixtable.h"

#define DECIMAL_COMMA_ADVICE \
  "For one column with decimal commas or thousands, add a first line sep=;"
#define LABEL_ADVICE \
  "as pandas and R write them, save without the header and the labels, or " \
  "set skip-rows=1 skip-columns=1 on matrixparse."

/* Lines without numbers, in order of how likely each is a row of missing
 * values. */
typedef enum
{
  GAP_NONE,
  /* In one column, a spreadsheet's empty cell is a blank line. */
  GAP_BLANK,
  /* Only separators: for a different number of columns, or for a whole row. */
  GAP_PADDING,
  GAP_ROW,
  /* In one column, pandas' "" or a spreadsheet's #####. */
  GAP_CELL,
} GapKind;

typedef struct
{
  GapKind kind;
  const gchar *start;
} Gap;

typedef struct
{
  const gchar *text;
  guint skip_columns;
  GstMatrixHeading heading;
  GstMatrixTable *table;
  /* The thousands separator in 1,234 or 1.234, from an earlier pass, or 0. */
  gunichar thousands;

  /* The decimal mark and the thousands separator of the numbers so far. */
  gchar mark;
  gunichar group;
  /* The first number like 1.234, and the first like 1,234. */
  GstMatrixSpan ambiguous[2];
  gboolean has_groups;
  gboolean has_integers;
  /* Each row so far can also be read as one number, as 1,5 can. */
  gboolean may_be_one_column;
  /* The gap above the first row, and the gap since the last row. */
  Gap above;
  Gap gap;
  gboolean after_comment;
} Parser;

static gboolean
read_cell (Parser *self, const GstMatrixCells *cells, GError **error)
{
  const GstMatrixHeading *heading = &self->heading;
  const GstMatrixSpan cell = cells->cell;
  GstMatrixNumber number;

  if (!gst_matrix_cells_get_number (cells, &number))
    return gst_matrix_fail_on_cell (self->text, cell, "", error);
  if (heading->first_row.leading_empty + heading->first_row.filled == 1 &&
      self->skip_columns == 0 && !heading->is_declared && !cells->is_quoted &&
      memchr (cell.start, ',', cell.end - cell.start) != NULL)
    return gst_matrix_fail_at (self->text, cell.start, error,
        "%.*s is ambiguous: it may be one number or "
        "several. " DECIMAL_COMMA_ADVICE
        " or else give each row the same commas, and no semicolon.",
        (gint) (cell.end - cell.start), cell.start);

  if (number.is_ambiguous && (gunichar) number.mark == self->thousands) {
    number.value = rint (number.value * 1000);
  } else if (number.is_ambiguous) {
    if (self->ambiguous[number.mark == ','].start == NULL)
      self->ambiguous[number.mark == ','] = cell;
  } else if (number.mark != '\0' && self->mark != '\0' &&
      number.mark != self->mark) {
    g_autofree gchar *quote = gst_matrix_span_quote (cell);

    return gst_matrix_fail_at (self->text, cell.start, error,
        "%s does not go with the decimal %s of the numbers before it. Write "
        "all with the same decimal mark.",
        quote, self->mark == '.' ? "point" : "comma");
  } else if (number.mark != '\0') {
    self->mark = number.mark;
  }
  self->has_groups |= number.group != 0;
  if (number.group == '.' || number.group == ',')
    self->group = number.group;
  self->has_integers |= number.mark == '\0' && fabs (number.value) < 1e15 &&
      number.value == floor (number.value);
  return gst_matrix_table_add (self->table, &number, cell, error);
}

/* Blank lines and lines of # next to a comment belong to that comment. */
static void
note_gap (Parser *self, GstMatrixSpan line, gsize cells)
{
  const GstMatrixCellCounts *first = &self->heading.first_row;
  const gsize hashes = strspn (line.end, "#");
  const gboolean is_rule = hashes >= 3 && strchr ("\r\n", line.end[hashes]);
  Gap gap = { cells == first->filled ? GAP_ROW : GAP_PADDING, line.start };

  line = gst_matrix_span_trim (line, self->heading.separator);
  if (line.start < line.end) {
    gap.kind = first->cells == 1 && cells == 1 ? GAP_CELL : gap.kind;
  } else if (hashes > 0 && !is_rule) {
    self->after_comment = TRUE;
    if (self->gap.kind == GAP_BLANK ||
        (self->gap.kind == GAP_CELL && *self->gap.start == '#'))
      self->gap.kind = GAP_NONE;
    return;
  } else if (first->cells > 1 || self->skip_columns > 0 ||
      self->after_comment) {
    return;
  } else {
    gap.kind = is_rule ? GAP_CELL : GAP_BLANK;
  }
  if (gap.kind > self->gap.kind)
    self->gap = gap;
}

static gboolean
fail_on_gap (const Parser *self, Gap gap, GError **error)
{
  return gst_matrix_fail_at (self->text, gap.start, error,
      "this row has only empty cells or #####, so its numbers may be missing. "
      "Delete it, or fill it, with nan if it has no value.");
}

/* Empty columns may stand left and right of the numbers, unless the header
 * names them. */
static gboolean
read_row (Parser *self, GstMatrixSpan line, GError **error)
{
  const GstMatrixCellCounts *first = &self->heading.first_row;
  const gboolean all_are_named = self->heading.header.filled == first->cells;
  const gsize margin = all_are_named ? 0 : first->leading_empty;
  GstMatrixCells cells =
      gst_matrix_cells_of (line, self->heading.separator, self->skip_columns);
  GstMatrixTable *table = self->table;
  const gchar *empty = NULL;
  GstMatrixNumber number;
  gsize count = 0;

  for (; gst_matrix_cells_next (&cells); count++) {
    if (cells.cell.start == cells.cell.end) {
      if (empty == NULL && count >= margin)
        empty = cells.cell.start;
    } else if (count < margin) {
      return gst_matrix_fail_at (self->text, first->start, error,
          "a number is missing. If this is a header above row "
          "labels, " LABEL_ADVICE);
    } else if (empty != NULL) {
      break;
    } else if (!read_cell (self, &cells, error)) {
      return FALSE;
    }
  }

  const gboolean has_hole = empty != NULL && cells.cell.start != cells.cell.end;
  if (table->pending == 0 && !has_hole &&
      (!cells.has_label || table->rows == 0)) {
    note_gap (self, line, count);
    return TRUE;
  }
  if (table->rows == 0)
    self->above = self->gap;
  else if (self->gap.kind != GAP_NONE)
    return fail_on_gap (self, self->gap, error);
  if (has_hole ||
      (empty != NULL &&
          table->pending < (all_are_named ? first->cells : table->columns)))
    return gst_matrix_fail_at (self->text, empty, error,
        "a number is missing. Fill the cell, with nan if it has no value.");

  line = gst_matrix_span_trim (line, ' ');
  self->gap.kind = GAP_NONE;
  self->after_comment = FALSE;
  self->may_be_one_column = self->may_be_one_column &&
      gst_matrix_number_parse (&number, line) &&
      !(line.start[0] == '0' && g_ascii_isdigit (line.start[1]));
  return gst_matrix_table_end_row (table, line.end,
      self->may_be_one_column ? " " DECIMAL_COMMA_ADVICE " instead." : "",
      error);
}

/* A spreadsheet may have empty rows around its numbers. But pandas writes a row
 * of NaN the same way, and its files then contain no integers. */
static gboolean
check_outer_gaps (const Parser *self, GError **error)
{
  const GstMatrixCellCounts *header = &self->heading.header;
  const GapKind above = self->above.kind;

  if (above == GAP_CELL ||
      (header->filled == self->table->columns
              ? above == GAP_BLANK || above == GAP_ROW
              : above == GAP_ROW && header->start == NULL &&
                  !self->has_integers))
    return fail_on_gap (self, self->above, error);
  if (self->gap.kind >= (self->has_integers ? GAP_CELL : GAP_ROW))
    return fail_on_gap (self, self->gap, error);
  return TRUE;
}

/* A point is a decimal point, except in files where a spreadsheet may use it
 * between thousands. Other ambiguous marks must be settled by another
 * number. */
static gboolean
check_marks (const Parser *self, gboolean was_utf16, GError **error)
{
  const gchar separator = self->heading.separator;
  const gboolean may_be_local =
      self->mark == ',' || separator == ';' || (was_utf16 && separator != ',');

  for (guint i = 0; i < 2; i++) {
    const GstMatrixSpan cell = self->ambiguous[i];
    const gint length = (gint) (cell.end - cell.start);

    if (cell.start != NULL && self->mark != ".,"[i] && (i > 0 || may_be_local))
      return gst_matrix_fail_at (self->text, cell.start, error,
          "%.*s is ambiguous: its %s may be decimal or between thousands, and "
          "no other number tells. Save without thousands separators, or write "
          "%.*s0 if it has decimals.",
          length, cell.start, i == 0 ? "point" : "comma", length, cell.start);
  }
  return TRUE;
}

/* Whether the first column counts up from 0 or 1, as row labels do. */
static gboolean
first_column_is_index (const GstMatrixTable *table)
{
  const gdouble *values = (const gdouble *) table->values.data;

  for (gsize row = 1; row < table->rows; row++) {
    if (values[row * table->columns] != values[0] + (gdouble) row)
      return FALSE;
  }
  return table->rows > 1 && (values[0] == 0 || values[0] == 1);
}

static gboolean
check_columns (const Parser *self, gboolean was_utf16, GError **error)
{
  const GstMatrixHeading *heading = &self->heading;
  const GstMatrixCellCounts *header = &heading->header;

  /* A spreadsheet would pad a title to the width of the rows, and would
   * separate the cells of its UTF-16 with tabs. */
  if (self->may_be_one_column &&
      (heading->separator == ','
              ? header->cells == 1 || was_utf16 || self->has_groups
              : self->mark == ','))
    return gst_matrix_fail_at (self->text, heading->first_row.start, error,
        "the rows are ambiguous: each may be one number or "
        "%u. " DECIMAL_COMMA_ADVICE " or else add \"sep=%c\".",
        self->table->columns, heading->separator);

  if (header->start != NULL && header->filled + 1 == self->table->columns &&
      (header->leading_empty == heading->first_row.leading_empty + 1 ||
          ((header->filled > 1 || *header->start == '"') &&
              first_column_is_index (self->table))))
    return gst_matrix_fail_at (self->text, header->start, error,
        "the header names every column but the first, which is thus ambiguous. "
        "Name it if it is part of the matrix. If it holds row "
        "labels, " LABEL_ADVICE);
  return TRUE;
}

static gboolean
read_rows (Parser *self, GError **error)
{
  GstMatrixSpan line;

  for (const gchar *at = self->heading.body; *at != '\0';
       at = gst_matrix_line_skip (line.end)) {
    if (!gst_matrix_line_read (&line, self->text, at, error) ||
        !read_row (self, line, error))
      return FALSE;
  }
  return TRUE;
}

/* @was_utf16 marks @text as coming from a spreadsheet, since little else writes
 * UTF-16. */
static GstMatrix *
parse_utf8 (const gchar *text, gboolean was_utf16,
    const GstMatrixTextOptions *options, GError **error)
{
  text += g_str_has_prefix (text, "\ufeff") ? strlen ("\ufeff") : 0;

  g_auto (GstMatrixTable) table = { .text = text };
  Parser fresh = { .text = text,
    .skip_columns = options->skip_columns,
    .table = &table };

  if (!gst_matrix_check_text_format (text, error) ||
      !gst_matrix_heading_read (&fresh.heading, text, options, error))
    return NULL;
  fresh.may_be_one_column = !fresh.heading.is_declared &&
      options->skip_columns == 0 && fresh.heading.first_row.filled > 1;

  Parser self = fresh;
  if (!read_rows (&self, error))
    return NULL;
  /* A number such as 1,234.5 has settled what 1,234 means, so parse again. */
  if (self.group != 0 && self.ambiguous[self.group == ','].start != NULL) {
    fresh.thousands = self.group;
    self = fresh;
    table.rows = table.values.size = 0;
    if (!read_rows (&self, error))
      return NULL;
  }

  return check_marks (&self, was_utf16, error) &&
          check_outer_gaps (&self, error) &&
          check_columns (&self, was_utf16, error)
      ? gst_matrix_table_finish (&table, text, error)
      : NULL;
}

/* Latin-1 stands in for every code page: it accepts any title, and code pages
 * agree on the characters of numbers. R writes UTF-16 without a byte order
 * mark. */
static const gchar *
charset_of (const gchar *bytes, gsize size)
{
  if (g_str_has_prefix (bytes, "\xff\xfe") || (size > 1 && bytes[1] == '\0'))
    return "UTF-16LE";
  if (g_str_has_prefix (bytes, "\xfe\xff") || (size > 1 && bytes[0] == '\0'))
    return "UTF-16BE";
  return g_utf8_validate (bytes, -1, NULL) ? "UTF-8" : "ISO-8859-1";
}

GstMatrix *
gst_matrix_parse_text (GstMatrixStore *bytes,
    const GstMatrixTextOptions *options, GError **error)
{
  gsize size = bytes->size;
  g_autofree gchar *text =
      size > 0 ? (gchar *) g_steal_pointer (&bytes->data) : g_strdup ("");
  const gchar *charset = charset_of (text, size);

  gst_matrix_store_clear (bytes);
  if (!g_str_equal (charset, "UTF-8")) {
    g_autofree gchar *encoded = text;

    text =
        g_convert (encoded, (gssize) size, "UTF-8", charset, NULL, &size, NULL);
  }
  if (text != NULL && strlen (text) == size)
    return parse_utf8 (text, g_str_has_prefix (charset, "UTF-16"), options,
        error);
  gst_matrix_fail_as_no_text (error);
  return NULL;
}
