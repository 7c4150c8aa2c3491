/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading, converting and writing matrices. The files of spreadsheets and of
 * NumPy itself are in tests/files. */

#include <locale.h>
#include <math.h>

#include "frames.h"
#include "gst/matrix/text/gstmatrixcsv.h"
#include "gst/matrix/text/gstmatrixinline.h"
#include "gst/matrix/files/gstmatrixreader.h"

static const gdouble two_by_three[] = { 1, -2.5, 3, 4, 0.005, 6 };

static void
assert_is_two_by_three (GstMatrix *matrix, const GError *error,
    const gchar *text)
{
  fail_unless (matrix != NULL, "%s: %s", text,
      error != NULL ? error->message : "");
  assert_equals_int (matrix->info.dimensions[0], 3);
  assert_equals_int (matrix->info.dimensions[1], 2);
  for (guint i = 0; i < G_N_ELEMENTS (two_by_three); i++)
    fail_unless (((const gdouble *) matrix->data)[i] == two_by_three[i], "%s",
        text);
}

/* A byte at a time, which is the hardest way for a reader. */
static GstMatrix *
read_bytes (const gchar *bytes, gsize size, guint skip, GError **error)
{
  const GstMatrixTextOptions options = { .skip_rows = skip,
    .skip_columns = skip };
  g_autoptr (GstMatrixReader) reader = gst_matrix_reader_new (&options);

  for (gsize i = 0; i < size; i++) {
    if (!gst_matrix_reader_push (reader, (const guint8 *) bytes + i, 1, error))
      return NULL;
  }
  return gst_matrix_reader_finish (reader, error)
      ? gst_matrix_reader_pop (reader)
      : NULL;
}

GST_START_TEST (test_text_files)
{
  static const gchar *const cases[] = {
    "1,-2.5,3\n4,5e-3,6\n",
    "1, -2.5, +3\r\n\r\n4,\t.005 ,6",
    "1,\t-2.5,\t3\n4,\t.005,\t6",
    "\357\273\2771;-2.5;3\r4;0.005;6\r",
    "# weights; by row\n1\t-2.5\t3\t# first\n4\t0.005\t6\n\n",
    "  1   -2.5 3 \n  4    5E-3 6.\n",
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;
    g_autoptr (GstMatrix) matrix =
        read_bytes (cases[i], strlen (cases[i]), 0, &error);

    assert_is_two_by_three (matrix, error, cases[i]);
  }
}
GST_END_TEST;

GST_START_TEST (test_headers_and_labels_are_skipped)
{
  const gchar *text = "name,a,b,c\nfirst row,1,-2.5,3\n,4,0.005,6\n";
  g_autoptr (GError) error = NULL;
  g_autoptr (GstMatrix) matrix = read_bytes (text, strlen (text), 1, &error);

  assert_is_two_by_three (matrix, error, text);
}
GST_END_TEST;

GST_START_TEST (test_bad_text_gives_line_column_and_cause)
{
  static const gchar *const cases[][2] = {
    { "", "without any numbers" },
    { "# nothing\n", "without any numbers" },
    { "1,2\n3\n",
        "line 2, column 2: this row has 1 numbers, but the first has 2" },
    { "1,2\r\n3,,4\r\n", "line 2, column 3: a number is missing" },
    { "1,2,3\n4,5,\n", "line 2, column 5: a number is missing" },
    { "1\t\t2\n", "line 1, column 3: a number is missing" },
    { "a,2\n1,2\n", "line 1, column 1: \"a\" is not a number" },
    { "1 2\n3 4x\n", "line 2, column 3: \"4x\"" },
    { "1,2\n3;4\n", "line 2, column 1" },
    { "1,2\n#DIV/0!,4\n", "line 2, column 1: \"#DIV/0!\"" },
    { "#N/A 2\n3 4\n", "line 1, column 1: \"#N/A\"" },
    { "1e999", "too large" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;

    fail_if (read_bytes (cases[i][0], strlen (cases[i][0]), 0, &error), "%s",
        cases[i][0]);
    assert_contains (error->message, cases[i][1]);
  }
}
GST_END_TEST;

GST_START_TEST (test_inline_text)
{
  static const gchar *const good[] = { "1,-2.5,3;4,0.005,6",
    " 1 -2.5 3; 4 5e-3 6; ", "[[1,-2.5,3],[4,0.005,6]]",
    "<<1, -2.5, 3>, <4, 0.005, 6>>", "[1 -2.5 3; 4 0.005 6]",
    "[[1 -2.5 3]\n [4 0.005 6]]", "1,-2.5,3\n4,0.005,6\n", "1,−2.5,3\r4,5e−3,6",
    "<<(double)1,(double)-2.5,(int)3>,<(gint64)4,(float)0.005,(uint)6>>",
    "< (GstValueArray)< (d) 1, ( gdouble )-2.5, 3 >, (f)< 4, .005, 6 > >",
    "(i)1 (gfloat)-2.5 (u)3; (guint64)4 5e-3 6" };
  static const gchar *const bad[] = { " ", "1,2;3", "1,,2", "1,2,", ";1",
    "1;;2", "[]", "[[1,2],[3,4]", "[1,2]]", "[1,2>", "[[[1]]]", "[1,[2]]",
    "1,two", "1.234.567", "(double)", "<1,(double)>", "1,(int),2", "(int);1",
    "(double 1", "()1", "(doubles)1", "(string)1", "(fraction)1/2",
    "(int)(int)1", "1(int)2", "(int)\n1" };

  for (guint i = 0; i < G_N_ELEMENTS (good); i++) {
    g_autoptr (GError) error = NULL;
    g_autoptr (GstMatrix) matrix = gst_matrix_parse_inline (good[i], &error);

    assert_is_two_by_three (matrix, error, good[i]);
  }
  for (guint i = 0; i < G_N_ELEMENTS (bad); i++) {
    g_autoptr (GError) error = NULL;

    fail_if (gst_matrix_parse_inline (bad[i], &error), "%s", bad[i]);
    assert_contains (error->message, "line 1, column");
  }
}
GST_END_TEST;

GST_START_TEST (test_damaged_npy_is_refused)
{
  static const gchar *const cases[][3] = {
    { "'<f4'", "(2, 2)", "ends after 8 of its 16 bytes" },
    { "'<f4'", "(1,)", "not another array" },
    { "'<f4'", "(0, 2)", "each dimension" },
    { "'<f4'", "(-1, 2)", "each dimension" },
    { "'<f8'", "(4000000000, 4000000000, 4000000000)", "addressed" },
    { "'<f4'", "(1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,2)", "17 dimensions" },
    { "'<f4'", "2", "lacks" },
    { "'<f4'", "(1 2)", "lacks" },
    { "'<f4'", "(2,), 'shape': (1,)", "something else" },
    { "'<f4'", "(2,)} 1234", "something else" },
    { "'|O'", "(1,)", "pickled" },
    { "'<c8'", "(1,)", "complex" },
    { "[('a', '<f4')]", "(1,)", "structured" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GString) file = g_string_new_len ("\x93NUMPY\1\0\x76\0", 10);
    g_autofree gchar *header =
        g_strdup_printf ("{'descr': %s, 'fortran_order': False, 'shape': %s}",
            cases[i][0], cases[i][1]);
    g_autoptr (GError) error = NULL;

    g_string_append_printf (file, "%-117s\n12345678", header);
    fail_if (read_bytes (file->str, file->len, 0, &error), "%s", header);
    assert_contains (error->message, cases[i][2]);
  }
}
GST_END_TEST;

GST_START_TEST (test_conversion_rounds_and_saturates)
{
  static const gint8 as_int8[] = { -128, -2, 0, 2, 4, 127, 0, 127 };
  static const guint16 as_uint16[] = { 0, 0, 0, 2, 4, 300, 0, 65535 };
  static const guint16 as_half[] = { 0xfc00, 0xbe00, 0x0001, 0x4100, 0x4300,
    0x5cb0, 0x7e00, 0x7c00 };
  g_autoptr (GstMatrix) matrix =
      gst_matrix_parse_inline ("-1e9 -1.5 6e-8 2.5 3.5 300 nan inf", NULL);
  g_autoptr (GstMatrix) int8 =
      gst_matrix_convert (matrix, GST_MATRIX_TYPE_INT8, 1, 0, NULL);
  g_autoptr (GstMatrix) uint16 =
      gst_matrix_convert (matrix, GST_MATRIX_TYPE_UINT16, 1, 0, NULL);
  g_autoptr (GstMatrix) half =
      gst_matrix_convert (matrix, GST_MATRIX_TYPE_FLOAT16, 1, 0, NULL);
  g_autoptr (GstMatrix) scaled =
      gst_matrix_convert (int8, GST_MATRIX_TYPE_FLOAT32, 0.5, 1, NULL);

  fail_if (memcmp (int8->data, as_int8, sizeof as_int8));
  fail_if (memcmp (uint16->data, as_uint16, sizeof as_uint16));
  fail_if (memcmp (half->data, as_half, sizeof as_half));
  assert_equals_float (((const gfloat *) scaled->data)[0], -63);
}
GST_END_TEST;

static void
check_round_trip (GstMatrixType type)
{
  GstMatrixInfo info;
  gpointer bits;
  gsize size;

  gst_matrix_info_init (&info, type, 50, 100);
  g_autoptr (GstBuffer) random =
      random_buffer (gst_matrix_info_get_size (&info));
  gst_buffer_extract_dup (random, 0, gst_buffer_get_size (random), &bits,
      &size);
  g_autoptr (GstMatrix) original = gst_matrix_new_take (&info, bits);

  g_autoptr (GBytes) text = gst_matrix_write_csv (&info, bits);
  g_autoptr (GstMatrix) read = read_bytes (g_bytes_get_data (text, NULL),
      g_bytes_get_size (text), 0, NULL);
  fail_unless (read != NULL);
  g_autoptr (GstMatrix) back = gst_matrix_convert (read, type, 1, 0, NULL);
  fail_if (memcmp (&back->info, &info, sizeof info));

  size = gst_matrix_type_get_info (type)->size;
  for (gsize i = 0; i < gst_matrix_info_get_count (&info); i++) {
    if (isnan (gst_matrix_element (type, bits, i)))
      fail_unless (isnan (gst_matrix_element (type, back->data, i)));
    else
      fail_if (memcmp ((guint8 *) original->data + i * size,
          (guint8 *) back->data + i * size, size));
  }
}

GST_START_TEST (test_csv_reads_back_to_the_same_bits)
{
  check_round_trip (GST_MATRIX_TYPE_FLOAT16);
  check_round_trip (GST_MATRIX_TYPE_FLOAT32);
  check_round_trip (GST_MATRIX_TYPE_FLOAT64);
  check_round_trip (GST_MATRIX_TYPE_INT32);
}
GST_END_TEST;

GST_START_TEST (test_decimal_comma_locale_changes_nothing)
{
  skip_without_comma_locale ();
  fail_unless (setlocale (LC_ALL, COMMA_LOCALE) != NULL);
  check_round_trip (GST_MATRIX_TYPE_FLOAT32);
}
GST_END_TEST;

static Suite *
matrix_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("matrix", &suite);

  tcase_add_test (tcase, test_text_files);
  tcase_add_test (tcase, test_headers_and_labels_are_skipped);
  tcase_add_test (tcase, test_bad_text_gives_line_column_and_cause);
  tcase_add_test (tcase, test_inline_text);
  tcase_add_test (tcase, test_damaged_npy_is_refused);
  tcase_add_test (tcase, test_conversion_rounds_and_saturates);
  tcase_add_test (tcase, test_csv_reads_back_to_the_same_bits);
  tcase_add_test (tcase, test_decimal_comma_locale_changes_nothing);
  return suite;
}

GST_CHECK_MAIN (matrix)
