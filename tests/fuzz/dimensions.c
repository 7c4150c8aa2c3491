/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The dimensions of tensor caps are taken if and only if they are positive and
 * their product can be addressed; every spelling of them means the same; and
 * axes that parse are a permutation. */

#include "fuzz.h"
#include "gst/matrix/gstmatrixcaps.h"
#include "gst/elements/base/meta/gstclpermutation.h"

static gboolean
expect_dimensions (const gchar *text, guint *dimensions, guint64 *bytes)
{
  for (guint i = 0; i < GST_MATRIX_MAX_RANK; i++)
    dimensions[i] = 1;

  for (guint i = 0; i < GST_MATRIX_MAX_RANK; i++) {
    const gchar *end = strchrnul (text, ':');
    guint64 number;

    if (!read_whole_number (text, end, &number) || number == 0 ||
        number > G_MAXUINT || number > G_MAXSSIZE / *bytes)
      return FALSE;
    dimensions[i] = number;
    *bytes *= number;
    if (*end == '\0')
      return TRUE;
    text = end + 1;
  }
  return FALSE;
}

static GstCaps *
caps_with (const gchar *dimensions)
{
  return gst_caps_new_simple ("other/tensors", "types", G_TYPE_STRING,
      "float32", "dimensions", G_TYPE_STRING, dimensions, NULL);
}

static void
assert_spells (const GstCaps *caps, const GstMatrixInfo *expected)
{
  g_autoptr (GstCaps) all = gst_matrix_caps_unfold (gst_caps_copy (caps));

  g_assert_cmpuint (gst_caps_get_size (all), >, 0);
  for (guint i = 0; i < gst_caps_get_size (all); i++) {
    const gchar *spelling =
        gst_structure_get_string (gst_caps_get_structure (all, i),
            "dimensions");
    guint dimensions[GST_MATRIX_MAX_RANK];
    guint64 bytes = sizeof (gfloat);

    g_assert_true (expect_dimensions (spelling, dimensions, &bytes));
    g_assert_cmpmem (dimensions, sizeof dimensions, expected->dimensions,
        sizeof dimensions);
  }
}

static void
check_dimensions (const gchar *text)
{
  g_autoptr (GstCaps) caps = caps_with (text);
  g_autoptr (GError) error = NULL;
  GstMatrixInfo expected = { .type = GST_MATRIX_TYPE_FLOAT32 };
  GstMatrixInfo info;
  guint64 bytes = sizeof (gfloat);
  const gboolean taken = gst_matrix_info_from_caps (&info, caps, &error);

  assert_error_matches_result (taken, error);
  g_assert_cmpint (taken, ==,
      expect_dimensions (text, expected.dimensions, &bytes));
  gst_matrix_structure_respell (gst_caps_get_structure (caps, 0),
      (const guint[]){ 1, 0 }, 2);
  if (!taken)
    return;

  for (const gchar *at = text; at != NULL; at = strchr (at + 1, ':'))
    expected.stated_rank++;
  g_assert_cmpmem (&info, sizeof info, &expected, sizeof expected);
  g_assert_cmpuint (gst_matrix_info_get_size (&info), ==, bytes);
  g_autoptr (GstCaps) offer = gst_matrix_info_to_caps (&info, NULL);
  assert_spells (offer, &expected);

  expected.dimensions[0] = info.dimensions[1];
  expected.dimensions[1] = info.dimensions[0];
  assert_spells (caps, &expected);
}

static void
check_axes (const gchar *text)
{
  g_autoptr (GError) error = NULL;
  GstCLPermutation permutation;
  const gboolean taken = gst_cl_permutation_parse (&permutation, text, &error);
  guint seen = 0;

  assert_error_matches_result (taken, error);
  if (!taken)
    return;
  for (guint i = 0; i < GST_CL_PERMUTED_AXES; i++) {
    g_assert_cmpuint (permutation.source[i], <, GST_CL_PERMUTED_AXES);
    g_assert_false (permutation.reversed[i]);
    seen |= 1U << permutation.source[i];
  }
  g_assert_cmpuint (seen, ==, (1U << GST_CL_PERMUTED_AXES) - 1);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree gchar *text = g_strndup ((const gchar *) data, size);

  /* GStreamer keeps anything else out of caps. */
  if (g_utf8_validate (text, -1, NULL))
    check_dimensions (text);
  check_axes (text);
  return 0;
}
