/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstmatrixinline.h"

#include <string.h>

#include "gstmatrixtable.h"

#define MAX_SIZE ((gsize) GST_MATRIX_MAX_INLINE_MIB << 20)
#define BLANKS " \t"

typedef struct
{
  GstMatrixTable *table;
  /* The brackets that are still to close, innermost last. */
  gchar closers[2];
  guint depth;
  /* Whether the last token was a number or a closing bracket, or a comma. */
  gboolean after_item;
  gboolean after_comma;
} Inline;

static gboolean
end_open_row (GstMatrixTable *table, const gchar *position, GError **error)
{
  return table->pending == 0 ||
      gst_matrix_table_end_row (table, position, "", error);
}

static gboolean
parse_number (Inline *state, GstMatrixSpan cell, GError **error)
{
  GstMatrixNumber number;

  state->after_item = TRUE;
  state->after_comma = FALSE;
  /* Here a point is always a decimal point, and a space always separates. */
  if (!gst_matrix_number_parse (&number, cell) || number.group != 0)
    return gst_matrix_fail_on_cell (state->table->text, cell, "", error);
  return gst_matrix_table_add (state->table, &number, cell, error);
}

static gboolean
parse_mark (Inline *state, const gchar *at, GError **error)
{
  GstMatrixTable *table = state->table;
  const gboolean after_item = state->after_item;
  const gboolean after_comma = state->after_comma;

  state->after_item = *at == ']' || *at == '>';
  state->after_comma = *at == ',';

  if (*at == '[' || *at == '<') {
    if (state->depth == G_N_ELEMENTS (state->closers) || table->pending > 0)
      return gst_matrix_fail_at (table->text, at, error,
          "a bracket cannot open here.");
    state->closers[state->depth++] = *at == '[' ? ']' : '>';
    return TRUE;
  }

  if (!after_item || after_comma)
    return gst_matrix_fail_at (table->text, at, error, "a number is missing.");
  if (state->after_item &&
      (state->depth == 0 || state->closers[--state->depth] != *at))
    return gst_matrix_fail_at (table->text, at, error,
        "this bracket closes nothing.");
  return *at == ',' || end_open_row (table, at, error);
}

/* GStreamer's names for the types of numbers and of arrays. */
static gboolean
is_type_name (const gchar *name, gsize length)
{
  static const gchar *const names[] = { "double", "gdouble", "d", "float",
    "gfloat", "f", "int", "gint", "i", "uint", "guint", "u", "int64", "gint64",
    "uint64", "guint64", "array", "GstValueArray" };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    if (strlen (names[i]) == length && strncmp (name, names[i], length) == 0)
      return TRUE;
  }
  return FALSE;
}

/* Skips a type such as "(double)", if a number or a bracket follows it. */
static const gchar *
skip_type (const gchar *at)
{
  if (*at != '(')
    return at;

  const gchar *name = at + 1 + strspn (at + 1, BLANKS);
  const gsize length = strcspn (name, ")" BLANKS);
  const gchar *closer = name + length + strspn (name + length, BLANKS);
  if (*closer != ')' || !is_type_name (name, length))
    return at;

  const gchar *value = closer + 1 + strspn (closer + 1, BLANKS);
  return *value != '\0' && strchr ("]>,;\r\n", *value) == NULL ? value : at;
}

GstMatrix *
gst_matrix_parse_inline (const gchar *text, GError **error)
{
  g_auto (GstMatrixTable) table = { .text = text };
  Inline state = { .table = &table };
  const gchar *at = text;
  const gchar *invalid;
  gboolean ok = TRUE;

  if (strnlen (text, MAX_SIZE + 1) > MAX_SIZE) {
    g_set_error (error, GST_MATRIX_ERROR, GST_MATRIX_ERROR_PARSE,
        "The text is longer than the limit of %d MiB. Put a large matrix in a "
        ".npy file.",
        GST_MATRIX_MAX_INLINE_MIB);
    return NULL;
  }

  if (!g_utf8_validate (text, -1, &invalid))
    ok = gst_matrix_fail_at (text, invalid, error, "this is not UTF-8.");

  while (ok && *at != '\0') {
    at = skip_type (at);

    const gsize length = strcspn (at, "[]<>,;\r\n" BLANKS);
    if (length > 0) {
      ok = parse_number (&state, (GstMatrixSpan){ at, at + length }, error);
    } else if (*at == '\n' || *at == '\r') {
      /* Outside brackets, a line is a row. */
      ok = state.depth > 0 || state.after_comma ||
          end_open_row (&table, at, error);
    } else if (!g_ascii_isspace (*at)) {
      ok = parse_mark (&state, at, error);
    }
    at += MAX (length, 1);
  }

  if (ok && (state.depth > 0 || state.after_comma))
    ok = gst_matrix_fail_at (text, at, error, "%s is missing.",
        state.after_comma ? "a number" : "a closing bracket");
  return ok && end_open_row (&table, at, error)
      ? gst_matrix_table_finish (&table, at, error)
      : NULL;
}
