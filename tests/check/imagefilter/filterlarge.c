/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* climagefilter: the kernels for large masks, medians and Gaussians. */

#include "filtered.h"
#include "products.h"

#define MAX_SIDE 63

/* Signed weights of which about a third are 0, so that they also are a
 * shape. */
static gdouble ragged[MAX_SIDE * MAX_SIDE];

#define MASKED(filter, width, height) \
  .name = (filter), .mask = ragged, .mask_width = (width), \
  .mask_height = (height)

static void
fill_mask (void)
{
  g_autoptr (GRand) dice = g_rand_new_with_seed (1);

  for (guint i = 0; i < G_N_ELEMENTS (ragged); i++)
    ragged[i] = g_rand_int_range (dice, 0, 3) == 0 && i != 0
        ? 0
        : g_rand_double_range (dice, -0.3, 1);
}

/* Those for CI first. Heights lie on both sides of the rows that a work-item
 * computes, and of those that share a word of bits. */
#define N_QUICK 6
static const struct
{
  const gchar *kernel;
  Filter filter;
} windows[] = {
  { "window_columns", { MASKED ("convolve", 10, 19), .components = "all" } },
  { "median_planes", { .name = "median", .radius = 3, .components = "all" } },
  { "median_planes", { MASKED ("median", 6, 21) } },
  { "separable_moments", { .sigma = 21 } },
  { "window_columns", { .name = "bilateral", .sigma = 3, .radius = 5 } },
  { "median_planes", { MASKED ("median", 4, 3) } },

  { "window_columns", { MASKED ("convolve", 63, 1) } },
  { "window_columns", { MASKED ("convolve", 1, 32) } },
  { "window_columns", { MASKED ("convolve", 33, 63) } },
  { "median_planes", { .name = "median", .radius = 4 } },
  { "median_planes", { .name = "median", .radius = 8 } },
  { "median_planes", { .name = "median", .radius = 9 } },
  { "median_planes", { .name = "median", .radius = 15 } },
  { "median_planes", { MASKED ("median", 31, 1) } },
  { "separable_moments", { .sigma = 47.3, .components = "color" } },
  { "separable_moments", { .sigma = 170, .components = "all" } },
  { "separable_moments", { .sigma = 200, .radius = 71 } },
};

/* One for each way to load samples. */
static const gchar *const formats[] = { "NV12", "RGBA", "GRAY16_BE", "YUY2",
  "RGB", "P010_10LE", "RGBA64_LE", "I420", "xBGR" };

static const Area areas[] = { { 37, 21, 30, 9 }, { 120, 60, 90, 90 } };

static guint
count_windows (void)
{
  return is_long_form () ? G_N_ELEMENTS (windows) : N_QUICK;
}

GST_START_TEST (test_large_windows_equal_the_reference)
{
  g_autoptr (Rig) rig = rig_new ("climagefilter");
  Filter filter = windows[__i__].filter;

  for (guint i = 0; i < (is_long_form () ? G_N_ELEMENTS (formats) : 1); i++) {
    const guint turn = __i__ + i;

    filter.border = borders[turn % G_N_ELEMENTS (borders)];
    check_filter (rig, &filter, formats[turn % G_N_ELEMENTS (formats)], 149,
        83);
    if (!g_str_equal (plan_string (rig->element, "kernel"), "convolve_mma"))
      assert_equals_string (plan_string (rig->element, "kernel"),
          windows[__i__].kernel);
  }
}
GST_END_TEST;

GST_START_TEST (test_large_windows_in_fields_regions_bands_and_images)
{
  Filter filter = windows[__i__].filter;

  skip_without_images ();
  g_autoptr (Rig) rig = rig_new ("climagefilter");
  check_fields (rig, &filter, "NV12", 71, 38);
  check_filter (rig, &filter, "AYUV", 3, 2);
  check_tensor (rig, &filter, (Shape){ 41, 37, 2 }, 1000);

  g_autoptr (Rig) sampled = rig_new ("climagefilter sampling=image");
  check_filter (sampled, &filter, "RGBA", 70, 37);
  check_fields (sampled, &filter, "NV12", 70, 38);

  filter.regions = areas;
  filter.n_regions = G_N_ELEMENTS (areas);
  check_filter (rig, &filter, "I420", 149, 83);
  filter.invert = TRUE;
  check_filter (rig, &filter, "RGBA", 149, 83);

  lower_limits ("max-alloc=200000,local-memory=0");
  g_autoptr (Rig) small = rig_new ("climagefilter");
  check_filter (small, &windows[__i__].filter, "GRAY8", 37, 6000);
  fail_unless (plan_uint (small->element, "bands") > 1);
}
GST_END_TEST;

static gboolean
has_tensor_cores (void)
{
  g_autoptr (Pair) pair = pair_new ("");

  if (!is_gpu_family ())
    return FALSE;
  check_product (pair,
      (Product){ .m = 127, .k = 131, .n = 137, .precision = "tf32" });
  return g_str_has_suffix (plan_string (pair->a->element, "kernel"), "tf32");
}

/* Beside two huge weights that nearly cancel, the others would lose their
 * precision in fixed point. */
GST_START_TEST (test_masks_run_on_tensor_cores_if_accurate)
{
  static const gchar *const eight_bits[] = { "RGBA", "I420", "NV12", "AYUV",
    "YUY2" };
  const gboolean is_uneven = __i__ == 1;
  gdouble mask[13 * 35];

  skip_unless (has_tensor_cores (), "the device has no tensor cores");
  memcpy (mask, ragged, sizeof mask);
  mask[1] += is_uneven ? 40000 : 0;
  mask[2] -= is_uneven ? 40000 : 0;

  Filter filter = { .name = "convolve",
    .mask = mask,
    .mask_width = 13,
    .mask_height = 35,
    .regions = areas };
  g_autoptr (Rig) rig = rig_new ("climagefilter sampling=buffer");
  for (guint i = 0; i < (is_uneven ? 1 : G_N_ELEMENTS (eight_bits)); i++) {
    filter.border = borders[i % G_N_ELEMENTS (borders)];
    filter.components = i == 2 ? "luma" : "all";
    filter.n_regions = i < 3 ? 0 : G_N_ELEMENTS (areas);
    filter.invert = i == 4;
    check_filter (rig, &filter, eight_bits[i], 301, 70);
    assert_equals_string (plan_string (rig->element, "kernel"),
        is_uneven ? "window_columns" : "convolve_mma");
  }
}
GST_END_TEST;

/* A sampler's values are not whole numbers, and a compiler may round them
 * differently for the centre. */
GST_START_TEST (test_bilateral_with_no_sigma_in_value_changes_nothing)
{
  static const gchar *const sampled[] = { "RGBA", "RGBx", "RGBA64_LE" };

  skip_without_images ();
  g_autoptr (Rig) rig = rig_new (
      "climagefilter filter=bilateral radius=3 sigma-color=0 sampling=image");
  const GstVideoInfo info = set_video_caps (rig, sampled[__i__], 64, 9);
  g_autoptr (GstBuffer) input = random_buffer (info.size);
  GstMapInfo map;

  /* A transparent pixel would take its neighbours' colour. */
  for (gsize i = 1; i <= (gsize) 64 * 9; i++)
    gst_buffer_memset (input, i * info.size / 64 / 9 - 1, 255, 1);
  g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));
  fail_unless (gst_buffer_map (input, &map, GST_MAP_READ));
  assert_equals_int (gst_buffer_memcmp (output, 0, map.data, map.size), 0);
  gst_buffer_unmap (input, &map);
}
GST_END_TEST;

GST_START_TEST (test_wide_blur_needs_no_more_memory_than_a_narrow_one)
{
  const Filter filter = { .sigma = 15, .border = "wrap" };

  lower_limits ("max-alloc=40000");
  g_autoptr (Rig) rig = rig_new ("climagefilter");
  check_filter (rig, &filter, "RGBx", 64, 300);
  fail_unless (plan_uint (rig->element, "bands") > 1);
}
GST_END_TEST;

/* Each of these has windows of 3x5 or 5x3 in its chroma. */
GST_START_TEST (test_median_of_a_window_that_is_not_square)
{
  const Filter filter = { .name = "median", .radius = 2 };
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  check_filter (rig, &filter, "Y42B", 70, 38);
  if (is_long_form ())
    check_fields (rig, &filter, "GRAY16_LE", 70, 38);
}
GST_END_TEST;

static const gdouble sigmas[] = { 21, 100, 10.5, 14, 29, 43, 170 };

/* A few black or white specks, barely visible or opaque, on a transparent
 * frame. Most windows hold two or three, so their colour is the ratio of single
 * weights, down to those of the corners. */
GST_START_TEST (test_wide_blur_of_specks_is_within_one_code)
{
  const Filter filter = { .sigma = sigmas[__i__], .tolerance = 1 };
  const guint width = (guint) (7 * filter.sigma);
  const guint height = MIN (width, 150);
  g_autoptr (Rig) rig = rig_new ("climagefilter");
  g_autoptr (GRand) dice = g_rand_new_with_seed (__i__);
  guint32 *pixels = g_new0 (guint32, (gsize) width * height);

  for (guint i = 0; i < 6; i++)
    pixels[g_rand_int_range (dice, 0, (gint) (width * height))] =
        GUINT32_TO_LE ((i % 2 ? 0xffffff : 0) | (i < 4 ? 1U : 255U) << 24);

  g_autoptr (GstBuffer) input =
      gst_buffer_new_wrapped (pixels, sizeof *pixels * width * height);
  set_filter (rig->element, &filter);
  const GstVideoInfo info = set_video_caps (rig, "RGBA", width, height);
  g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));
  assert_filtered (input, &info, output, &filter);
  assert_equals_string (plan_string (rig->element, "kernel"),
      "separable_moments");
}
GST_END_TEST;

/* Its weights fall by forty powers of ten, which no polynomial follows. */
GST_START_TEST (test_blur_with_a_radius_far_past_its_sigma_is_direct)
{
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  check_filter (rig, &(Filter){ .sigma = 3, .radius = 41 }, "RGBA", 90, 20);
  fail_if (
      g_str_equal (plan_string (rig->element, "kernel"), "separable_moments"));
}
GST_END_TEST;

GST_START_TEST (test_animating_a_large_window_compiles_a_few_programs)
{
  const gboolean is_median = __i__ == 0;

  let_device_close ();
  g_autoptr (Rig) rig = rig_new ("climagefilter");
  for (guint step = 4; step <= 15; step++) {
    const Filter filter = is_median
        ? (Filter){ .name = "median", .radius = step }
        : (Filter){ .sigma = step * step / 2.0 };

    check_filter (rig, &filter, "GRAY8", 37, 41);
  }
  fail_unless (stat_of (rig->element, "programs-built") <= (is_median ? 2 : 4));
}
GST_END_TEST;

static Suite *
filterlarge_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("filterlarge", &suite);
  const gint count = (gint) count_windows ();

  fill_mask ();
  add_split_test (tcase, test_large_windows_equal_the_reference, 0, count);
  if (is_long_form ())
    add_table_test (tcase,
        test_large_windows_in_fields_regions_bands_and_images, windows);
  tcase_add_loop_test (tcase, test_masks_run_on_tensor_cores_if_accurate, 0, 2);
  tcase_add_loop_test (tcase,
      test_bilateral_with_no_sigma_in_value_changes_nothing, 0,
      is_long_form () ? 3 : 1);
  tcase_add_test (tcase, test_wide_blur_needs_no_more_memory_than_a_narrow_one);
  tcase_add_test (tcase, test_median_of_a_window_that_is_not_square);
  tcase_add_loop_test (tcase, test_wide_blur_of_specks_is_within_one_code, 0,
      is_long_form () ? G_N_ELEMENTS (sigmas) : 1);
  tcase_add_test (tcase, test_blur_with_a_radius_far_past_its_sigma_is_direct);
  add_split_test (tcase, test_animating_a_large_window_compiles_a_few_programs,
      0, 2);
  return suite;
}

GST_CHECK_MAIN (filterlarge)
