/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The input is used twice. As a file, it gives the same however it is cut into
 * pieces, an error that says where, or a matrix that comes back from being
 * written. As choices, it makes a sheet in some locale, which must give its
 * matrix or an error, and with a slip in one cell, an error. */

#include "fuzz.h"
#include "gst/matrix/text/gstmatrixcsv.h"
#include "reading.h"

static void
check_file (const guint8 *bytes, gsize size,
    const GstMatrixTextOptions *options)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) read = read_both_ways (bytes, size, options, &error);

  if (error != NULL) {
    g_assert_cmpuint (read->len, ==, 0);
    if (!g_str_has_prefix (error->message, "The data is "))
      assert_points_into (error, bytes, size);
    return;
  }

  const GstMatrix *matrix = read->pdata[0];
  g_assert_cmpuint (gst_matrix_info_get_count (&matrix->info), <=, size);
  g_autoptr (GBytes) csv = gst_matrix_write_csv (&matrix->info, matrix->data);
  g_autoptr (GPtrArray) again = read_in_pieces (g_bytes_get_data (csv, NULL),
      g_bytes_get_size (csv), 64, &(GstMatrixTextOptions){ 0 }, &error);
  g_assert_no_error (error);
  assert_same_matrix (matrix, again->pdata[0]);
}

typedef struct
{
  const guint8 *bytes;
  gsize left;
} Choices;

static guint
choose (Choices *choices, guint count)
{
  if (choices->left == 0)
    return 0;
  choices->left--;
  return *choices->bytes++ % count;
}

#define PICK(choices, table) (table)[choose (choices, G_N_ELEMENTS (table))]

typedef struct
{
  const gchar *separator;
  const gchar *mark;
  const gchar *group;
} Locale;

/* Points between thousands are only with semicolons: elsewhere 1.234 alone is
 * documented to have a decimal point. */
static const Locale locales[] = { { ",", ".", "" }, { ",", ".", "," },
  { ",", ",", "" }, { ",", ",", "\u00a0" }, { ";", ",", "" }, { ";", ",", "." },
  { ";", ",", " " }, { ";", ",", "\u202f" }, { ";", ".", "'" },
  { ";", ".", "," }, { "\t", ".", "," }, { "\t", ",", "’" }, { " ", ".", "" },
  { " ", ",", "" } };

static gdouble
write_number (GString *cell, const Locale *locale, Choices *choices)
{
  static const gchar *const signs[] = { "", "-", "−" };
  g_autoptr (GString) plain = g_string_new (NULL);
  const gchar *sign = PICK (choices, signs);
  const guint whole = 1 + choose (choices, 7);
  const guint decimals = choose (choices, 5);

  g_string_append (cell, sign);
  for (guint i = 0; i < whole + decimals; i++) {
    const gchar digit = i == 0 && whole > 1 ? '1' + choose (choices, 9)
                                            : '0' + choose (choices, 10);

    if (i == whole) {
      g_string_append (cell, locale->mark);
      g_string_append_c (plain, '.');
    } else if (i > 0 && i < whole && (whole - i) % 3 == 0) {
      g_string_append (cell, locale->group);
    }
    g_string_append_c (cell, digit);
    g_string_append_c (plain, digit);
  }
  return (sign[0] != '\0' ? -1 : 1) * g_ascii_strtod (plain->str, NULL);
}

/* Two columns of whole numbers are documented not to be one with commas, so a
 * sheet has at least two. Returns whether it has a slip. */
static gboolean
write_sheet (GString *text, GstMatrix *matrix, Choices *choices)
{
  static const gchar *const breaks[] = { "\n", "\r\n", "\r", " # a;b\n" };
  static const gchar *const titles[] = { "", "Weights\n", "\"a,\n\"\"b\";c\n",
    "Größe, neu;;\n;;\n", "# 1,2\n\n" };
  static const gchar *const slips[] = { "x", "%", " €", "e", "-", "..", "/2" };
  const guint columns = matrix->info.dimensions[0];
  const guint count = gst_matrix_info_get_count (&matrix->info);
  const Locale *locale = &PICK (choices, locales);
  const gchar *line_break = PICK (choices, breaks);
  const gboolean quotes_all = choose (choices, 2);
  const gboolean pads = choose (choices, 2);
  const guint slip_at = choose (choices, 3 * count);

  g_string_append (text, PICK (choices, titles));
  for (guint i = 0; i < count; i++) {
    g_autoptr (GString) cell = g_string_new (NULL);
    const gboolean is_last = (i + 1) % columns == 0;

    ((gdouble *) matrix->data)[i] = write_number (cell, locale, choices);
    if (i == slip_at)
      g_string_append (cell, PICK (choices, slips));

    const gchar *quote =
        quotes_all || strstr (cell->str, locale->separator) != NULL ? "\"" : "";
    g_string_append_printf (text, "%s%s%s%s%s", quote, cell->str, quote,
        !is_last || pads ? locale->separator : "", is_last ? line_break : "");
  }
  return slip_at < count;
}

static void
check_sheet (Choices choices)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  GstMatrixInfo info;

  const guint columns = 2 + choose (&choices, 3);
  gst_matrix_info_init (&info, GST_MATRIX_TYPE_FLOAT64, columns,
      1 + choose (&choices, 3));
  g_autoptr (GstMatrix) matrix = gst_matrix_new (&info, NULL);
  const gboolean as_utf16 = choose (&choices, 2);
  const gboolean has_slip = write_sheet (text, matrix, &choices);

  glong units;
  g_autofree gunichar2 *wide =
      g_utf8_to_utf16 (g_string_prepend (text, "\ufeff")->str, -1, NULL, &units,
          NULL);
  g_autoptr (GPtrArray) read =
      read_in_pieces (as_utf16 ? (gpointer) wide : text->str,
          as_utf16 ? units * sizeof *wide : text->len, 33,
          &(GstMatrixTextOptions){ 0 }, &error);

  if (has_slip)
    g_assert_nonnull (error);
  else if (error != NULL)
    g_assert_nonnull (strstr (error->message, "ambiguous"));
  else
    assert_same_matrix (matrix, read->pdata[0]);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  if (size == 0 || (size > 1 && data[1] == 0x93))
    return 0;

  /* The first byte is skip-rows and skip-columns. */
  check_file (data + 1, size - 1,
      &(GstMatrixTextOptions){ data[0] & 3, data[0] >> 2 & 3 });
  check_sheet ((Choices){ data, size });
  return 0;
}
