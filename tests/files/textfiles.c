/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Text files as spreadsheets, programs and people save them. */

#include <glib/gstdio.h>

#include "gst/matrix/text/gstmatrixcsv.h"
#include "gst/matrix/files/gstmatrixreader.h"
#include "rig.h"

#define NBSP "\u00a0"
#define NARROW "\u202f"

/* What LibreOffice 7.4 exports of one sheet, in several locales. */
#define SHEET "1 -2.5 1234567.25|-4000 0.005 6e-20"
#define COMMA_HEADING "\"Größe, 2024\",,\n,,\na; x,\"b\n\"\"c\"\"\",Kanal 3\n"
#define SEMICOLON_HEADING \
  "Größe, 2024;;\n;;\n\"a; x\";\"b\n\"\"c\"\"\";Kanal 3\n"
#define TAB_HEADING "Größe, 2024\t\t\n\t\t\na; x\t\"b\n\"\"c\"\"\"\tKanal 3\n"

#define OCTAVE(type) "# Created by Octave 7.3.0\n# name: x\n# type: " type "\n"
#define MARKET(kind) "%%MatrixMarket matrix " kind "\n"

static const gchar *const good[][2] = {
  { COMMA_HEADING "1,-2.5,\"1,234,567.25\"\n\"-4,000.00\",0.005,6E-20\n",
      SHEET },
  { COMMA_HEADING "1,-2.5,\"12,34,567.25\"\n\"-4,000.00\",0.005,6E-20\n",
      SHEET },
  { COMMA_HEADING "1,-2.5,1'234'567.25\n-4'000.00,0.005,6E-20\n", SHEET },
  { COMMA_HEADING
      "1,\"-2,5\",\"1.234.567,25\"\n\"-4.000,00\",\"0,005\",6E-20\n",
      SHEET },
  { COMMA_HEADING "1,-2\u066b5,1\u066c234\u066c567\u066b25\n-"
                  "4\u066c000\u066b00,0\u066b005,6E-20\n",
      SHEET },
  { SEMICOLON_HEADING "1;-2,5;1.234.567,25\n-4.000,00;0,005;6E-20\n", SHEET },
  { SEMICOLON_HEADING "1;-2.5;1,234,567.25\n-4,000.00;0.005;6E-20\n", SHEET },
  { TAB_HEADING "1\t-2,5\t1" NBSP "234" NBSP "567,25\n-4" NBSP
                "000,00\t0,005\t6E-20\n",
      SHEET },
  { ",,\n,\"1,5\",2\n,3,\"4,25\"\n", "1.5 2|3 4.25" },
  { "\"1,5\"\n2\n\"0,25\"\n", "1.5|2|0.25" },

  /* Separators. */
  { "1,5\n2,5\n", "1 5|2 5" },
  { "1 234\n2 345\n", "1 234|2 345" },
  { "sep=;\r\n1,5\r\n2\r\n0,05\r\n", "1.5|2|0.05" },
  { "sep=,\n1,05\n2,5\n", "1 5|2 5" },
  { "\"sep=|\"\n1|2,5\n", "1 2.5" },
  { "sep=;;\r1;2\r", "1 2" },
  { "1,5 2\n3  4,25\n", "1.5 2|3 4.25" },
  { "1;2;;\r\n3;4;\r\n;;;\r\n;;;\r\n", "1 2|3 4" },
  { "1, \t2\n\n\t\n3,4, # end\n", "1 2|3 4" },
  { "\"1\" , \" 2 \"\n\"3\",\"4\"", "1 2|3 4" },

  /* Plain CSV is read as NumPy reads it, whatever else it might be. */
  { "1,5\n2,05\n", "1 5|2 5" },
  { "1,5\n-0,5\n", "1 5|0 5" },
  { "1,234\n2,345\n", "1 234|2 345" },
  { "0,1,2\n1.0,2.5,3e-05\n", "0 1 2|1 2.5 3e-05" },
  { "1,2\n\n3,4\n#5,6\n", "1 2|3 4" },

  /* Lines without numbers that are no row. */
  { "\n1\n2\n\n\n", "1|2" },
  { "1\r\r\n2\r\r\n", "1|2" },
  { "#####\n# gains\n#####\n\n1\n\n# rear\n\n2\n", "1|2" },
  { "1,2\n#####\n3,4\n## 2 more\n", "1 2|3 4" },
  { ",\n1,2.5\n,\n", "1 2.5" },
  { "Title,\n,\n1.5,2.5\n", "1.5 2.5" },

  /* Octave's full matrices, and comments that are much like theirs. */
  { OCTAVE ("matrix") "# rows: 2\n# columns: 2\n 1 2\n 3 Inf\n\n\n",
      "1 2|3 inf" },
  { OCTAVE ("float matrix") "# rows: 2\n# columns: 1\n 1\n 3\n\n\n", "1|3" },
  { OCTAVE ("scalar") "0.5\n\n\n", "0.5" },
  { "# type: rotation matrix\n0,1\n# type: range data\n-1,0\n", "0 1|-1 0" },

  /* Numbers. */
  { "−1,5;2E−3\n+3;−inf\n", "-1.5 0.002|3 -inf" },
  { "1,234;0,5\n", "1.234 0.5" },
  { "1.234;0.125\n", "1.234 0.125" },
  { "1.234;2.345,5\n", "1234 2345.5" },
  { "\"1,001\",\"1,000,000\"\n", "1001 1000000" },
  { "1.234,2.345\n", "1.234 2.345" },
  { "1.234 2.345\n", "1.234 2.345" },
  { "1 234,5;1" NARROW "000;1’000\n", "1234.5 1000 1000" },
  { "0.0,1,2\n0.5,1.5,2.5\n", "0 1 2|0.5 1.5 2.5" },
  { "0,1,2\n3,4.5,5.5\n", "0 1 2|3 4.5 5.5" },

  /* Above the numbers. */
  { "Weights\n-------\nx1 x2\n1 2\n", "1 2" },
  { "3x3 kernel;;\n1;2;3\n", "1 2 3" },
  { "Gaussian 3x3 kernel\n1 2 3\n", "1 2 3" },
  { "Run 3\n1 2 3\n", "1 2 3" },
  { "Title,\n1,2\n3,4\n", "1 2|3 4" },
  { "Title\n1.5,2\n3,4\n", "1.5 2|3 4" },
  { "A 5\" disk\nNa,#,-\n1,2,3\n", "1 2 3" },
  { "重み 😀\n1;2\n", "1 2" },
  { "x\n1\n2\n", "1|2" },
  { "a,b,c\n0,1,2\n0.5,1.5,2.5\n", "0 1 2|0.5 1.5 2.5" },
  { "#X,Y\n#1,2\n#NOTE\n3,4\n", "3 4" },
};

static const gchar *const bad[][2] = {
  /* Two meanings. */
  { "1,234;2,345\n", "line 1, column 1: 1,234 is ambiguous" },
  { "567;1.234\n", "line 1, column 5: 1.234 is ambiguous" },
  { "7,\"1,234\"\n", "line 1, column 4: 1,234 is ambiguous" },
  { "1.234\t2,345\n", "is ambiguous" },
  { "0,125;1.250\n", "line 1, column 7: 1.250 is ambiguous" },
  { "1,5;2\n3;4.5\n",
      "line 2, column 3: 4.5 does not go with the decimal comma" },
  { "1.5;1.234.567\n", "line 1, column 5: 1.234.567 does not go with" },
  { "1" NBSP "000,5\n", "line 1, column 1: the rows are ambiguous" },
  { "Wert\n1,5\n2,5\n", "line 2, column 1: the rows are ambiguous" },
  { "1 234,5\n2 345,5\n", "the rows are ambiguous" },
  { "1,5\n2\n0,25\n", "add a first line sep=;" },
  { "2\n1,5\n", "line 2, column 1: 1,5 is ambiguous" },
  { "1,2;\n3,4;\n", "line 1, column 1: 1,2 is ambiguous" },
  { "1 234\t5\n", "line 1, column 1: \"1 234\" is not a number" },

  /* No row and no column vanishes. */
  { "1;2\n;\n3;4\n", "line 2, column 1: this row has only empty cells" },
  { "1\t2\n\t\n3\t4\n", "line 2, column 1: this row has only empty cells" },
  { "1\n\"\"\n3\n", "line 2, column 1: this row has only empty cells" },
  { "\"\"\n1.25\n2.5\n", "line 1, column 1: this row has only empty cells" },
  { "1\n2\n\"\"\n", "line 3, column 1: this row has only empty cells" },
  { "gain\r\n1\r\n\r\n3\r\n", "line 3, column 1: this row has only empty" },
  { "gain\r\n\r\n1\r\n3\r\n", "line 2, column 1: this row has only empty" },
  { "1\r\r\n\r\r\n3\r\r\n", "line 2, column 1: this row has only empty" },
  { "a,b\n,\n1,2\n", "line 2, column 1: this row has only empty cells" },
  { ",\n1.0,2.0\n", "line 1, column 1: this row has only empty cells" },
  { "1.0,2.0\n,\n", "line 2, column 1: this row has only empty cells" },
  { "a,b\n1,\n2,\n", "line 2, column 3: a number is missing" },
  { "a\tb\n\t1\n", "line 2, column 1: a number is missing" },
  { "a,b\n,1\n,2\n", "line 2, column 1: a number is missing" },
  { "1,2\n#####,1\n4,5\n", "line 2, column 1: \"#####\" is not a number" },
  { "1,2\n##,##\n", "line 2, column 1: \"##\" is not a number" },
  { "1 2\n#####  1\n", "line 2, column 1: \"#####\" is not a number" },
  { "1\t#####\n2\t#####\n", "line 1, column 3: \"#####\" is not a number" },
  { "1\n#####\n3\n", "line 2, column 1: this row has only empty cells or #" },
  { "#####\n3\n", "line 1, column 1: this row has only empty cells or #" },
  { "1\n#####\n", "line 2, column 1: this row has only empty cells or #" },
  { "1,2\nTotal,3\n4,5\n", "line 2, column 1: \"Total\" is not a number" },

  /* Other formats, whose lines are not rows. */
  { MARKET ("coordinate real general") "2 2 2\n1 2 5\n2 1 7\n",
      "Matrix Market" },
  { MARKET ("array real general") "% a\n1 2\n5\n7\n", "Matrix Market" },
  { "\ufeff\n%matrixmarket matrix coordinate pattern\n2 2 1\n",
      "Matrix Market" },
  { MARKET ("coordinate real general") "1000000 1000000 1\n1 1 1\n",
      "Matrix Market" },
  { OCTAVE ("diagonal matrix") "# rows: 2\n# columns: 2\n1\n1\n", "Octave's" },
  { OCTAVE ("sparse matrix") "# nnz: 1\n# rows: 3\n# columns: 3\n3 1 9\n",
      "Octave's" },
  { OCTAVE ("global sparse bool matrix") "# nnz: 1\n3 1 1\n", "Octave's" },
  { OCTAVE ("permutation matrix") "# size: 2\n# orient: c\n2\n1\n",
      "Octave's" },
  { OCTAVE ("double_range") "# base, limit, increment\n1 5 1\n", "Octave's" },
  { OCTAVE ("int32 matrix") "# ndims: 2\n 1 1\n 7\n", "Octave's" },
  { OCTAVE ("scalar") "1\n\n\n# name: y\n# type: scalar\n2\n", "Octave's" },
  { " % name: j\r\n  % type: sparse matrix \r\n1 1 2\r\n", "Octave's" },

  /* pandas and R. */
  { ",0,1\n0,5,6\n1,7,8\n", "line 1, column 1: a number is missing. If this" },
  { ",a,b\n0,5,6\n1,7,8\n", "line 1, column 1: the header names every" },
  { "\"\",\"V1\"\n\"1\",5\n\"2\",7\n", "skip-rows=1 skip-columns=1" },
  { "\"V1\" \"V2\"\n\"1\" 5 6\n\"2\" 7 8\n", "the header names every" },
  { "a,b\nx,1\ny,2\n", "line 2, column 1: \"x\" is not a number" },
  { "alpha,1\nbeta,2\n", "skip-columns" },

  /* A first row with a fault is no header. */
  { "1,2x,3\n4,5,6\n", "line 1, column 3: \"2x\"" },
  { "one,2,3\n4,5,6\n", "line 1, column 1: \"one\"" },
  { "1x2,3\n4,5,6\n", "line 1, column 1: \"1x2\"" },
  { "1;2;three\n4,5,6\n", "line 1, column 5: \"three\"" },
  { "Title\nO.5\n1.5\n", "line 2, column 1: \"O.5\"" },
  { "NA,NA\n1,2\n", "line 1, column 1: \"NA\"" },
  { "Err:502;#WERT!\n1;2\n", "line 1, column 1: \"Err:502\"" },
  { "\"Title\n1,2\n\"3\",4\n", "line 1, column 1: this quote is not closed" },

  /* Cells that are no numbers. */
  { "12%;13%\n1;2\n", "line 1, column 1: \"12%\" is not a number but a perc" },
  { "1,50 €;2,00 €\n1;2\n", "money" },
  { "R$ 5;R$ 6\n1;2\n", "money" },
  { "CHF 1.50;CHF 2.50\n1;2\n", "line 1, column 1" },
  { "1;2\n3;24.12.2024\n",
      "line 2, column 3: \"24.12.2024\" is not a number but a date" },
  { "1,12:30\n", "a date or a time" },
  { "1;2\n3;(4)\n", "line 2, column 3" },
  { "1;2\n3;12.34.567\n", "line 2, column 3" },
  { "1;2\n3;1.234 567\n", "line 2, column 3" },
  { "1;2\n−3;ä\n", "line 2, column 4: \"ä\"" },
  { "1;2\n#ЗНАЧ!;4\n",
      "line 2, column 1: \"#ЗНАЧ!\" is not a number but a spr" },
  { "1\n#YOK\n3\n", "line 2, column 1" },
  { "1,2,#¡REF!\n", "line 1, column 5" },
  { "2 1.#INF\n", "line 1, column 3: \"1.#INF\"" },
  { "1,2\n3,\"4\n5\"\n", "line 2, column 4: \"4?5\"" },
  { "1,2\r3,4\rThe end\r", "line 3, column 1" },
};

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

/* @expected has bars between rows and spaces between numbers. */
static void
assert_reads (const gchar *bytes, gsize size, guint skip, const gchar *expected)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstMatrix) matrix = read_bytes (bytes, size, skip, &error);
  g_auto (GStrv) rows = g_strsplit (expected, "|", -1);

  fail_unless (matrix != NULL, "%s: %s", expected,
      error != NULL ? error->message : "");
  assert_equals_int (matrix->info.dimensions[1], g_strv_length (rows));

  const gdouble *value = matrix->data;
  for (gchar **row = rows; *row != NULL; row++) {
    g_auto (GStrv) numbers = g_strsplit (*row, " ", -1);

    assert_equals_int (matrix->info.dimensions[0], g_strv_length (numbers));
    for (gchar **number = numbers; *number != NULL; number++, value++)
      fail_unless (*value == g_ascii_strtod (*number, NULL), "%g in %s", *value,
          expected);
  }
}

static void
assert_refused (const gchar *bytes, gsize size, const gchar *expected)
{
  g_autoptr (GError) error = NULL;

  fail_if (read_bytes (bytes, size, 0, &error), "no \"%s\"", expected);
  assert_contains (error->message, expected);
}

static gchar *
encode (const gchar *text, const gchar *encoding, gboolean with_mark,
    gsize *size)
{
  g_autofree gchar *marked =
      g_strconcat (with_mark ? "\ufeff" : "", text, NULL);

  return g_convert (marked, -1, encoding, "UTF-8", NULL, size, NULL);
}

GST_START_TEST (test_files_give_their_matrix)
{
  for (guint i = 0; i < G_N_ELEMENTS (good); i++)
    assert_reads (good[i][0], strlen (good[i][0]), 0, good[i][1]);
}
GST_END_TEST;

GST_START_TEST (test_doubt_gives_line_column_and_cause)
{
  for (guint i = 0; i < G_N_ELEMENTS (bad); i++)
    assert_refused (bad[i][0], strlen (bad[i][0]), bad[i][1]);
}
GST_END_TEST;

static const struct
{
  const gchar *name;
  gboolean has_mark;
} encodings[] = { { "UTF-8", TRUE }, { "UTF-16LE", TRUE }, { "UTF-16BE", TRUE },
  { "UTF-16LE", FALSE }, { "UTF-16BE", FALSE }, { "WINDOWS-1252", FALSE } };

GST_START_TEST (test_encoding_changes_neither_numbers_nor_columns)
{
  gsize size;
  g_autofree gchar *sheet = encode (TAB_HEADING
      "1\t-2,5\t1" NBSP "234" NBSP "567,25\r\n-4’000\t0,005\t6E-20\r\n",
      encodings[__i__].name, encodings[__i__].has_mark, &size);
  assert_reads (sheet, size, 0, SHEET);

  g_autofree gchar *money = encode ("1\t2\r\n1" NBSP "000\t5 £\r\n",
      encodings[__i__].name, encodings[__i__].has_mark, &size);
  assert_refused (money, size,
      "line 2, column 7: \"5 £\" is not a number but an amount");
}
GST_END_TEST;

/* Windows-1252 has no character for some of these bytes. */
GST_START_TEST (test_title_may_be_in_any_code_page)
{
  gsize size;
  g_autofree gchar *file =
      encode ("重み、順\n1;2\n", "SHIFT_JIS", FALSE, &size);

  assert_reads (file, size, 0, "1 2");
}
GST_END_TEST;

GST_START_TEST (test_utf16_is_taken_for_a_spreadsheet)
{
  static const gchar *const cases[][2] = {
    { "1,5\r\n2,5\r\n", "the rows are ambiguous" },
    { "1.234\t567\r\n", "1.234 is ambiguous" },
    { "1\t2\r\n😀\t4\r\n", "line 2, column 1" },
  };
  gsize size;

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *file = encode (cases[i][0], "UTF-16LE", TRUE, &size);

    assert_refused (file, size, cases[i][1]);
    assert_refused (file, size - 1, "cut short");
  }

  g_autofree gchar *wider = encode ("1,2\n", "UTF-32LE", TRUE, &size);
  assert_refused (wider, size, "UTF-32");
}
GST_END_TEST;

GST_START_TEST (test_skipping_passes_over_what_pandas_adds)
{
  static const gchar *const cases[] = { ",0,1\n0,5,6\n1,7,8\n",
    "\"\";\"V1\";\"V2\"\n\"a;b\";5;6\n\"c\";7;8\n" };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_reads (cases[i], strlen (cases[i]), 1, "5 6|7 8");
}
GST_END_TEST;

GST_START_TEST (test_own_csv_is_never_ambiguous)
{
  static const struct
  {
    guint columns;
    gdouble values[6];
    const gchar *expected;
  } cases[] = { { 3, { 0, 1, 2, 0.5, 1e20, -0.0 }, "0 1 2|0.5 1e20 0" },
    { 2, { -0.0, 5, 1, 2, 3, 4 }, "0 5|1 2|3 4" } };
  GstMatrixInfo info;

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    gst_matrix_info_init (&info, GST_MATRIX_TYPE_FLOAT64, cases[i].columns,
        6 / cases[i].columns);
    g_autoptr (GBytes) csv = gst_matrix_write_csv (&info, cases[i].values);

    assert_reads (g_bytes_get_data (csv, NULL), g_bytes_get_size (csv), 0,
        cases[i].expected);
  }
}
GST_END_TEST;

GST_START_TEST (test_locations_read_as_matrixparse_does)
{
  static const gfloat a[] = { 1, 10 };
  static const gfloat product[] = { 31.5F, 44.5F };
  gsize size;
  g_autofree gchar *sheet =
      encode ("Größe\t\r\n1,5\t2\r\n3\t4,25\r\n", "UTF-16LE", TRUE, &size);
  g_autofree gchar *path = write_temporary (sheet, (gssize) size);
  g_autofree gchar *doubtful = write_temporary ("1;2\n3;1,234\n", -1);
  g_autoptr (Rig) rig = rig_new ("clmatmul matrix-location=%s", path);

  gst_harness_set_src_caps_str (rig->harness, TENSOR_CAPS ("float32", "2:1"));
  g_autoptr (GstBuffer) output =
      rig_process (rig, gst_buffer_new_memdup (a, sizeof a));
  gst_check_buffer_data (output, product, sizeof product);

  expect_launch_error ("line 2, column 3: 1,234 is ambiguous",
      "videotestsrc ! climagefilter filter=convolve mask-location=%s ! "
      "fakesink",
      doubtful);
  g_unlink (path);
  g_unlink (doubtful);
}
GST_END_TEST;

static Suite *
textfiles_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("textfiles", &suite);

  tcase_add_test (tcase, test_files_give_their_matrix);
  tcase_add_test (tcase, test_doubt_gives_line_column_and_cause);
  add_table_test (tcase, test_encoding_changes_neither_numbers_nor_columns,
      encodings);
  tcase_add_test (tcase, test_title_may_be_in_any_code_page);
  tcase_add_test (tcase, test_utf16_is_taken_for_a_spreadsheet);
  tcase_add_test (tcase, test_skipping_passes_over_what_pandas_adds);
  tcase_add_test (tcase, test_own_csv_is_never_ambiguous);
  tcase_add_test (tcase, test_locations_read_as_matrixparse_does);
  return suite;
}

GST_CHECK_MAIN (textfiles)
