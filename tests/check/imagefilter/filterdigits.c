/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table of a mask for tensor cores, read as NVIDIA's instruction reads its
 * registers. It needs no device. */

#include <math.h>

#include "gst/elements/imagefilter/filters/gstclmaskdigits.h"
#include "rig.h"

static GstCLPlaneFilter
new_filter (const gfloat *weights, guint width, guint height)
{
  GstCLPlaneFilter filter = { .taps = { width, height },
    .coefficients = g_array_new (FALSE, TRUE, sizeof (gfloat)) };

  g_array_set_size (filter.coefficients, GST_CL_COEFFICIENT_WEIGHTS);
  g_array_append_vals (filter.coefficients, weights, width * height);
  return filter;
}

/* The weight with which a mask's @column takes an @input row to an @output row.
 * Work-item 4g + m has rows g and g + 8 of a block of 16x32, and in those the
 * entries from 4m and from 4m + 16 on. */
static gdouble
read_weight (const GstCLPlaneFilter *filter, guint column, guint output,
    guint input)
{
  const gfloat *coefficients = (const gfloat *) filter->coefficients->data;
  const gint8 *table =
      (const gint8 *) (coefficients + GST_CL_COEFFICIENT_WEIGHTS);
  const guint diagonal = input % 16 / 4 * 4 + 7 - output % 8;
  const guint word = input % 32 / 16 * 2 + output / 8;
  const guint first = (input / 32 * filter->taps[0] + column) * 3;
  gdouble number = 0;

  for (guint digit = 3; digit-- > 0;)
    number = 256 * number +
        table[((first + digit) * 20 + diagonal) * 16 + word * 4 + input % 4];
  return number * coefficients[GST_CL_COEFFICIENT_GAIN];
}

static const guint heights[] = { 3, 17, 18, 49, 50, 63 };

GST_START_TEST (test_table_holds_the_banded_matrix_of_each_column)
{
  const guint height = heights[__i__];
  const guint inputs = 32 * gst_cl_mask_count_blocks (height);
  gfloat weights[63][2] = { 0 };

  for (guint i = 0; i < 2 * height; i++)
    weights[i / 2][i % 2] = (gfloat) sin (i * i + 1.5);

  g_auto (GstCLPlaneFilter) filter = new_filter (weights[0], 2, height);
  fail_unless (gst_cl_mask_digits_are_accurate (&filter));
  fail_unless (inputs >= height + 15 && inputs < height + 15 + 32);
  gst_cl_mask_turn_into_digits (&filter);
  for (guint i = 0; i < 2 * 16 * inputs; i++) {
    const guint output = i / 2 % 16;
    const guint input = i / 32;
    const gboolean is_in_window = input >= output && input < output + height;
    const gdouble weight = read_weight (&filter, i % 2, output, input);

    fail_unless (is_in_window
            ? fabs (weight - weights[input - output][i % 2]) <= 0x1p-23
            : weight == 0);
  }
}
GST_END_TEST;

static const struct
{
  gfloat weights[3];
  gboolean is_accurate;
} extremes[] = {
  { { 0, 0, 0 }, TRUE },
  { { 8355711, -8355711, 1 }, TRUE },
  { { 1e-38F, 0, -1e-40F }, TRUE },
  { { 8355712, -8355712, 1 }, FALSE },
  { { 1e30F, 0.5F, -1e30F }, FALSE },
};

GST_START_TEST (test_masks_that_digits_would_spoil_are_refused)
{
  g_auto (GstCLPlaneFilter) filter = new_filter (extremes[__i__].weights, 1, 3);

  assert_equals_int (gst_cl_mask_digits_are_accurate (&filter),
      extremes[__i__].is_accurate);
  gst_cl_mask_turn_into_digits (&filter);
  for (guint i = 0; extremes[__i__].is_accurate && i < 3; i++)
    fail_unless (fabs (read_weight (&filter, 0, 0, i) -
                     extremes[__i__].weights[i]) < 1e-30);
}
GST_END_TEST;

static Suite *
filterdigits_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("filterdigits", &suite);

  add_table_test (tcase, test_table_holds_the_banded_matrix_of_each_column,
      heights);
  add_table_test (tcase, test_masks_that_digits_would_spoil_are_refused,
      extremes);
  return suite;
}

GST_CHECK_MAIN (filterdigits)
