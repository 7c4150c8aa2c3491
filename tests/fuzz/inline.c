/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Inline text that is taken holds every number that was written, in order, and
 * means the same in each of the four forms. Else the error says where. */

#include "fuzz.h"
#include "gst/matrix/text/gstmatrixinline.h"
#include "reading.h"

typedef struct
{
  const gchar *start;
  const gchar *between_numbers;
  const gchar *between_rows;
  const gchar *end;
} Form;

static const Form forms[] = { { "", ",", ";", "" }, { "", " ", "; ", "" },
  { "[[", ",", "],[", "]]" }, { "<<", ", ", ">,<", ">>" } };

static GString *
write_form (const Form *form, GPtrArray *words, guint columns)
{
  GString *text = g_string_new (form->start);

  for (guint i = 0; i < words->len; i++) {
    if (i > 0)
      g_string_append (text,
          i % columns == 0 ? form->between_rows : form->between_numbers);
    g_string_append (text, words->pdata[i]);
  }
  return g_string_append (text, form->end);
}

static void
assert_holds_words (const GstMatrix *matrix, GPtrArray *words)
{
  g_autoptr (GstMatrix) expected = gst_matrix_new (&matrix->info, NULL);

  g_assert_cmpuint (gst_matrix_info_get_count (&matrix->info), ==, words->len);
  for (guint i = 0; i < words->len; i++) {
    g_autoptr (GString) word = g_string_new (words->pdata[i]);
    gchar *end;

    g_string_replace (word, "−", "-", 0);
    g_string_replace (word, "\u066b", ".", 0);
    ((gdouble *) expected->data)[i] = g_ascii_strtod (word->str, &end);
    g_assert_cmpstr (end, ==, "");
  }
  assert_same_matrix (matrix, expected);
}

static void
blank_out_types (gchar *text)
{
  gboolean is_inside = FALSE;

  for (gchar *at = text; *at != '\0'; at++) {
    const gchar character = *at;

    if (is_inside || character == '(') {
      is_inside = character != ')';
      *at = ' ';
    }
  }
  g_assert_false (is_inside);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree gchar *text = g_strndup ((const gchar *) data, size);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstMatrix) matrix = gst_matrix_parse_inline (text, &error);
  g_autoptr (GPtrArray) words = g_ptr_array_new ();

  assert_error_matches_result (matrix != NULL, error);
  if (matrix == NULL) {
    assert_points_into (error, data, size);
    return 0;
  }

  blank_out_types (text);
  for (gchar *rest = text; rest != NULL;) {
    gchar *word = strsep (&rest, "[]<>,; \t\r\n");

    if (word[0] != '\0')
      g_ptr_array_add (words, word);
  }
  assert_holds_words (matrix, words);

  for (guint i = 0; i < G_N_ELEMENTS (forms); i++) {
    g_autoptr (GString) form =
        write_form (&forms[i], words, matrix->info.dimensions[0]);
    g_autoptr (GstMatrix) again = gst_matrix_parse_inline (form->str, NULL);

    g_assert_nonnull (again);
    assert_same_matrix (matrix, again);
  }
  return 0;
}
