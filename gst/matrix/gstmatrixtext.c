#include "gstmatrixtext.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#define UTF8_BOM "\xef\xbb\xbf"
#define LONGEST_QUOTE 24

/* Numbers as they are collected, row by row. */
typedef struct
{
  gdouble *values;
  gsize count;
  gsize capacity;
  gsize columns;
  gsize rows;

  /* For messages. */
  gsize line;
  const gchar *line_start;
} Table;

static void
table_clear (Table *table)
{
  g_free (table->values);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Table, table_clear)

static gboolean fail_at (const Table *table, const gchar *position,
    GError **error, const gchar *format, ...) G_GNUC_PRINTF (4, 5);

static gboolean
fail_at (const Table *table, const gchar *position, GError **error,
    const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree gchar *cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autofree gchar *valid = g_utf8_make_valid (cause, -1);
  g_set_error (error, GST_MATRIX_ERROR, GST_MATRIX_ERROR_PARSE,
      "At line %" G_GSIZE_FORMAT ", column %" G_GSIZE_FORMAT ": %s",
      table->line, (gsize) (position - table->line_start) + 1, valid);
  return FALSE;
}

/* Adds the number that fills [@start, @end). */
static gboolean
add_number (Table *table, const gchar *start, const gchar *end, GError **error)
{
  const gint quoted = (gint) MIN (end - start, LONGEST_QUOTE);
  gchar *parsed_to;

  if (start == end)
    return fail_at (table, start, error, "a number is missing.");

  const gdouble value = g_ascii_strtod (start, &parsed_to);
  if (parsed_to != end)
    return fail_at (table, start, error,
        "\"%.*s\" is not a number. Write numbers like -1.5 or 2e-3, and "
        "nothing else.",
        quoted, start);
  if (errno == ERANGE && isinf (value))
    return fail_at (table, start, error, "%.*s is too large for float64.",
        quoted, start);

  if (table->values == NULL || table->count == table->capacity) {
    table->capacity = MAX (table->capacity * 2, 64);
    gdouble *grown = g_try_renew (gdouble, table->values, table->capacity);
    if (grown == NULL)
      return fail_at (table, start, error,
          "there is no memory for more numbers.");
    table->values = grown;
  }
  table->values[table->count++] = value;
  return TRUE;
}

static gsize
row_length (const Table *table)
{
  return table->count - table->rows * table->columns;
}

static gboolean
end_row (Table *table, const gchar *position, GError **error)
{
  const gsize length = row_length (table);

  if (length == 0)
    return fail_at (table, position, error, "this row has no numbers.");
  if (table->rows > 0 && length != table->columns)
    return fail_at (table, position, error,
        "this row has %" G_GSIZE_FORMAT " numbers, but the first has "
        "%" G_GSIZE_FORMAT ". Make all rows the same length.",
        length, table->columns);
  if (length > G_MAXUINT || table->rows == G_MAXUINT)
    return fail_at (table, position, error,
        "a matrix has at most %u rows and columns.", G_MAXUINT);

  table->columns = length;
  table->rows++;
  return TRUE;
}

static GstMatrix *
to_matrix (Table *table, const gchar *position, GError **error)
{
  GstMatrixInfo info;

  if (table->rows == 0) {
    fail_at (table, position, error, "the text ends without any numbers.");
    return NULL;
  }
  gst_matrix_info_init (&info, GST_MATRIX_TYPE_FLOAT64, table->columns,
      table->rows);
  return gst_matrix_new_take (&info, g_steal_pointer (&table->values));
}

/* Tabs are blank unless they delimit. */
static gboolean
is_blank (gchar character, gchar delimiter)
{
  return character == ' ' || (character == '\t' && delimiter != '\t');
}

static const gchar *
skip_blanks (const gchar *start, const gchar *end, gchar delimiter)
{
  while (start < end && is_blank (*start, delimiter))
    start++;
  return start;
}

static const gchar *
trim_blanks (const gchar *start, const gchar *end, gchar delimiter)
{
  while (end > start && is_blank (end[-1], delimiter))
    end--;
  return end;
}

static gchar
find_delimiter (const gchar *start, const gchar *end)
{
  for (const gchar *candidate = ";\t,"; *candidate != '\0'; candidate++) {
    const gchar *found = memchr (start, *candidate, end - start);

    /* A tab after a comma only lines the columns up. */
    if (found != NULL && !(*found == '\t' && found > start && found[-1] == ','))
      return *candidate;
  }
  return ' ';
}

static gboolean
parse_row (Table *table, const gchar *start, const gchar *end, gchar delimiter,
    guint skip_columns, GError **error)
{
  end = trim_blanks (start, end, delimiter);

  for (gsize field = 0;; field++) {
    const gchar *stop = start = skip_blanks (start, end, delimiter);

    while (stop < end && *stop != delimiter &&
        !(delimiter == ' ' && *stop == '\t'))
      stop++;
    if (field >= skip_columns &&
        !add_number (table, start, trim_blanks (start, stop, delimiter), error))
      return FALSE;
    if (stop == end)
      return end_row (table, end, error);
    start = stop + 1;
  }
}

/* Cells such as #DIV/0! and #N/A, which would lose their row as a comment. */
static gboolean
is_spreadsheet_error (const gchar *cell)
{
  const gsize length = strspn (cell + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0/");
  const gchar next = cell[1 + length];

  return (length > 0 && (next == '!' || next == '?')) ||
      (length == 3 && cell[1] == 'N' && cell[2] == '/') ||
      (length == 2 && cell[1] == 'N' && cell[2] == 'V');
}

/* Returns where the line's comment starts, or else its end. */
static const gchar *
find_comment (const gchar *line)
{
  const gchar *found = line + strcspn (line, "#\r\n");

  while (*found == '#' && is_spreadsheet_error (found))
    found += 1 + strcspn (found + 1, "#\r\n");
  return found;
}

GstMatrix *
gst_matrix_parse_text (const gchar *text, const GstMatrixTextOptions *options,
    GError **error)
{
  g_auto (Table) table = { .line = 1 };
  gchar delimiter = '\0';

  if (strncmp (text, UTF8_BOM, strlen (UTF8_BOM)) == 0)
    text += strlen (UTF8_BOM);

  for (;; table.line++) {
    const gchar *end = find_comment (text);
    const gchar *line_end = end + strcspn (end, "\r\n");
    const gchar *first = skip_blanks (text, end, ' ');

    table.line_start = text;
    if (table.line > options->skip_rows && first < end) {
      if (delimiter == '\0')
        delimiter = find_delimiter (first, trim_blanks (first, end, ' '));
      /* Blanks before a comment belong to it. */
      if (end != line_end)
        end = trim_blanks (first, end, ' ');
      if (!parse_row (&table, text, end, delimiter, options->skip_columns,
              error))
        return NULL;
    }

    if (*line_end == '\0')
      return to_matrix (&table, line_end, error);
    text = line_end + (line_end[0] == '\r' && line_end[1] == '\n' ? 2 : 1);
  }
}

typedef struct
{
  Table table;
  /* The brackets that are still to close, innermost last. */
  gchar closers[2];
  guint depth;
  /* A number or a closing bracket came last; a comma came last. */
  gboolean after_item;
  gboolean after_comma;
} Inline;

static gboolean
end_open_row (Table *table, const gchar *position, GError **error)
{
  return row_length (table) == 0 || end_row (table, position, error);
}

static gboolean
parse_mark (Inline *state, const gchar *at, GError **error)
{
  Table *table = &state->table;
  const gboolean after_item = state->after_item;
  const gboolean after_comma = state->after_comma;

  state->after_item = *at == ']' || *at == '>';
  state->after_comma = *at == ',';

  if (*at == '[' || *at == '<') {
    if (state->depth == G_N_ELEMENTS (state->closers) || row_length (table) > 0)
      return fail_at (table, at, error, "a bracket cannot open here.");
    state->closers[state->depth++] = *at == '[' ? ']' : '>';
    return TRUE;
  }

  if (!after_item || after_comma)
    return fail_at (table, at, error, "a number is missing.");
  if (state->after_item &&
      (state->depth == 0 || state->closers[--state->depth] != *at))
    return fail_at (table, at, error, "this bracket closes nothing.");
  return *at == ',' || end_open_row (table, at, error);
}

GstMatrix *
gst_matrix_parse_inline (const gchar *text, GError **error)
{
  Inline state = { .table = { .line = 1, .line_start = text } };
  Table *table = &state.table;
  gboolean good = TRUE;

  while (good && *text != '\0') {
    const gsize length = strcspn (text, "[]<>,; \t\r\n");

    if (length > 0) {
      good = add_number (table, text, text + length, error);
      state.after_item = TRUE;
      state.after_comma = FALSE;
    } else if (*text == '\n') {
      /* Outside brackets, a line is a row. */
      good = state.depth > 0 || state.after_comma ||
          end_open_row (table, text, error);
      table->line++;
      table->line_start = text + 1;
    } else if (!g_ascii_isspace (*text)) {
      good = parse_mark (&state, text, error);
    }
    text += MAX (length, 1);
  }

  if (good && (state.depth > 0 || state.after_comma))
    good = fail_at (table, text, error, "%s is missing.",
        state.after_comma ? "a number" : "a closing bracket");

  GstMatrix *matrix = good && end_open_row (table, text, error)
      ? to_matrix (table, text, error)
      : NULL;
  table_clear (table);
  return matrix;
}

/* Tries ever more digits, so that 0.1 is written as 0.1. */
static void
append_float (GString *text, gdouble value, guint size)
{
  static const gchar *const formats[][4] = {
    [2] = { "%.5g" },
    [4] = { "%.7g", "%.8g", "%.9g" },
    [8] = { "%.15g", "%.16g", "%.17g" },
  };
  gchar digits[G_ASCII_DTOSTR_BUF_SIZE] = "";

  for (const gchar *const *format = formats[size]; *format != NULL; format++) {
    const gdouble read_back =
        g_ascii_strtod (g_ascii_formatd (digits, sizeof digits, *format, value),
            NULL);

    if ((size == 4 ? (gfloat) read_back : read_back) == value)
      break;
  }
  g_string_append (text, digits);
}

static void
append_element (GString *text, GstMatrixType type, const guint8 *data,
    gsize index)
{
  const GstMatrixTypeInfo *info = gst_matrix_type_get_info (type);
  const long double value = gst_matrix_element (type, data, index);

  if (info->kind == 'f') {
    append_float (text, (gdouble) value, info->size);
  } else if (info->size < 8) {
    g_string_append_printf (text, "%" G_GINT64_FORMAT, (gint64) value);
  } else {
    guint64 bits;

    memcpy (&bits, data + index * sizeof bits, sizeof bits);
    g_string_append_printf (text, "%s%" G_GUINT64_FORMAT, value < 0 ? "-" : "",
        value < 0 ? -bits : bits);
  }
}

GBytes *
gst_matrix_write_csv (const GstMatrixInfo *info, gconstpointer data)
{
  const gsize count = gst_matrix_info_get_count (info);
  GString *text = g_string_new (NULL);

  for (gsize i = 0; i < count; i++) {
    append_element (text, info->type, data, i);
    g_string_append_c (text, (i + 1) % info->dimensions[0] == 0 ? '\n' : ',');
  }
  return g_string_free_to_bytes (text);
}
