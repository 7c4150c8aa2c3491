/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* clconvertscale gives the same picture with any kernel, tile and bands. */

#include "converted.h"

static const struct
{
  Conversion conversion;
  /* NULL for the family's own kernel that scales. */
  const gchar *kernel;
} choices[] = {
  { { "NV12 291x67", "RGBA 291x67" }, "convert_blocks" },
  { { "NV12 400x100", "RGBA 290x66", .crop_meta = { 32, 16, 290, 66 } },
      "convert_blocks" },
  { { "NV12 401x53", "RGBA 291x67", .method = "lanczos" }, NULL },
};

GST_START_TEST (test_usual_work_gets_a_fast_kernel)
{
  const gchar *kernel = choices[__i__].kernel;

  skip_without_usual_groups ();
  assert_equals_string (check_conversion (&choices[__i__].conversion),
      kernel != NULL ? kernel : scaling_kernel ());
}
GST_END_TEST;

static const guint tile_sizes[] = { 2, 8, 32 };

GST_START_TEST (test_forced_tile_equals_the_reference)
{
  const Conversion conversion = { "NV12 201x53", "NV12 131x67",
    .method = "catrom", .add_borders = TRUE, .tile_size = tile_sizes[__i__] };

  skip_without_usual_groups ();
  g_autoptr (Rig) rig = convert_rig_new (&conversion);
  check_converted (rig, &conversion);
  assert_equals_int (plan_uint (rig->element, "tile-width"), tile_sizes[__i__]);
  assert_equals_int (plan_uint (rig->element, "tile-height"),
      tile_sizes[__i__]);
}
GST_END_TEST;

static const Conversion varied[] = {
  { "NV12 401x153", "NV12 291x167", .method = "lanczos" },
  { "NV12 401x353", "NV12 291x67", .method = "area" },
  { "NV12 401x53", "NV12 291x267", .method = "nearest-neighbour" },
  { "NV12 401x253", "NV12 291x167", .crop = { 33, 71, 301, 151 } },
  { "NV12 401x153", "NV12 191x267", .add_borders = TRUE,
      .border_color = 0xff2080e0 },
  { "NV12 401x154" INTERLEAVED, "NV12 291x168" INTERLEAVED,
      .method = "mitchell" },
  { "NV12 401x254 chroma-site=cosited" INTERLEAVED, "NV12 191x268" INTERLEAVED,
      .crop = { 33, 71, 301, 151 }, .add_borders = TRUE },
  { "A420 401x153", "RGBA 291x167", .content = CONTENT_HOLES },
  { "A420 401x154" INTERLEAVED, "RGBA 291x168" INTERLEAVED,
      .content = CONTENT_HOLES },
  { "P010_10LE 301x153 colorimetry=bt2100-hlg",
      "YUY2 291x167 colorimetry=bt709", .content = CONTENT_SHADES },
};

GST_START_TEST (test_scaling_needs_no_local_memory)
{
  lower_limits ("family=gpu,local-memory=0");
  assert_equals_string (check_conversion (&varied[__i__]), "convert_direct");
}
GST_END_TEST;

/* From half a megapixel on, a GPU's program is compiled for its taps. */
static const Conversion unshared[] = {
  { "RGBA 1002x502", "RGBA 501x251", .method = "bilinear",
      .content = CONTENT_HOLES },
  { "RGBA 1002x502", "RGBA 501x251", .method = "area", .tile_size = 2 },
  { "ARGB 1203x422", "RGBA64_LE 201x131", .method = "area", .add_borders = TRUE,
      .content = CONTENT_HOLES, .layout = LAYOUT_ODD },
  { "BGRx 1002x504" INTERLEAVED, "NV12 401x250" INTERLEAVED,
      .method = "bilinear", .add_borders = TRUE },
  { "UYVY 1284x723", "RGBx 427x241", .method = "bilinear" },
  { "NV12 1283x723", "NV12 213x121", .method = "nearest-neighbour" },
};

GST_START_TEST (test_large_reduction_without_overlap_reads_directly)
{
  lower_limits ("family=gpu");
  g_autoptr (Rig) rig = convert_rig_new (&unshared[__i__]);

  check_converted (rig, &unshared[__i__]);
  skip_unless (plan_uint (rig->element, "register-limit") >= 128,
      "with fewer than 128 registers, no program is compiled for its taps");
  assert_equals_string (plan_string (rig->element, "kernel"), "convert_direct");
}
GST_END_TEST;

/* The two kernels count their taps differently. */
GST_START_TEST (test_large_frame_changes_method_with_or_without_local_memory)
{
  static const gchar *const methods[] = { "area", "catrom", "bilinear" };
  Conversion conversion = { "RGBA 1203x422", "RGBA 301x131", .method = "area" };

  lower_limits (__i__ == 0 ? "family=gpu" : "family=gpu,local-memory=0");
  g_autoptr (Rig) rig = convert_rig_new (&conversion);
  for (guint i = 0; i < G_N_ELEMENTS (methods); i++) {
    conversion.method = methods[i];
    check_converted (rig, &conversion);
  }
}
GST_END_TEST;

GST_START_TEST (test_scaling_fits_a_small_device)
{
  lower_limits ("local-memory=4096,work-group-size=32");
  check_conversion (&varied[__i__]);
}
GST_END_TEST;

static void
check_in_bands (const Conversion *conversion)
{
  lower_limits ("max-alloc=40000");
  g_autoptr (Rig) rig = convert_rig_new (conversion);

  check_converted (rig, conversion);
  fail_unless (plan_uint (rig->element, "bands") > 1);
}

GST_START_TEST (test_scaling_in_bands_equals_the_reference)
{
  check_in_bands (&varied[__i__]);
}
GST_END_TEST;

static const Conversion unscaled[] = {
  { "NV12 291x167", "RGBA 291x167" },
  { "NV12 291x168" INTERLEAVED, "RGBA 291x168" INTERLEAVED },
  { "NV12 401x253", "RGBA 290x166", .crop_meta = { 32, 70, 290, 166 } },
  { "NV12 401x253", "RGBA 291x167", .crop = { 33, 71, 291, 167 } },
  { "RGBA 291x167", "I420 291x167 chroma-site=cosited" },
  { "RGBA 291x167", "I420 291x167", .layout = LAYOUT_ODD },
  { "RGBA 291x167", "I420 291x167", .layout = LAYOUT_BOTTOM_UP },
};

GST_START_TEST (test_conversion_in_bands_equals_the_reference)
{
  check_in_bands (&unscaled[__i__]);
}
GST_END_TEST;

GST_START_TEST (test_bands_follow_a_changing_crop)
{
  /* Out, which takes new bands twice, and in again. */
  static const gint depths[] = { 6, 5, 3, 0, 1, 2, 3, 4, 5 };
  Conversion conversion = { "NV12 401x253", "NV12 291x167",
    .crop = { 66, 186, 215, 31 } };

  lower_limits ("max-alloc=40000");
  g_autoptr (Rig) rig = convert_rig_new (&conversion);
  for (guint step = 0; step < G_N_ELEMENTS (depths); step++) {
    const gint i = depths[step];

    conversion.crop =
        (GstVideoRectangle){ 11 * i, 31 * i, 401 - 31 * i, 253 - 37 * i };
    check_converted (rig, &conversion);
    fail_unless (plan_uint (rig->element, "bands") > 1);
  }
}
GST_END_TEST;

GST_START_TEST (test_crop_grows_as_far_as_a_band_allows)
{
  Conversion conversion = { "GRAY8 700x700", "GRAY8 32x32",
    .crop = { 0, 0, 320, 320 } };

  lower_limits ("max-alloc=40000");
  g_autoptr (Rig) rig = convert_rig_new (&conversion);
  check_converted (rig, &conversion);
  conversion.crop.w = conversion.crop.h = 640;
  check_converted (rig, &conversion);
}
GST_END_TEST;

static Suite *
convertlimits_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("convertlimits", &suite);

  add_table_test (tcase, test_usual_work_gets_a_fast_kernel, choices);
  add_table_test (tcase, test_forced_tile_equals_the_reference, tile_sizes);
  add_table_test (tcase, test_scaling_needs_no_local_memory, varied);
  add_table_test (tcase, test_large_reduction_without_overlap_reads_directly,
      unshared);
  tcase_add_loop_test (tcase,
      test_large_frame_changes_method_with_or_without_local_memory, 0, 2);
  add_table_test (tcase, test_scaling_fits_a_small_device, varied);
  add_table_test (tcase, test_scaling_in_bands_equals_the_reference, varied);
  add_table_test (tcase, test_conversion_in_bands_equals_the_reference,
      unscaled);
  tcase_add_test (tcase, test_bands_follow_a_changing_crop);
  tcase_add_test (tcase, test_crop_grows_as_far_as_a_band_allows);
  return suite;
}

GST_CHECK_MAIN (convertlimits)
