/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* climagefilter: each format, each border, tensors, and the largest windows. */

#include <math.h>

#include "filtered.h"

/* One for each algorithm, whose loads and stores differ. */
static const Filter algorithms[] = {
  { .name = "median" },
  { .name = "box", .radius = 14 },
  { .name = "sharpen", .sigma = 1.2, .components = "color" },
  { .name = "pixelate", .block_size = 5 },
  { .name = "bilateral", .radius = 2, .sigma_color = 0.3 },
};

/* Formats that share all their kernels with another are left to the random
 * cases and to test_every_format. */
static const gchar *const codings[] = { "RGB", "UYVY", "P010_10LE", "GRAY16_BE",
  "RGBA64_LE" };

/* An edge filter with an offset makes each component's role count. */
GST_START_TEST (test_every_format)
{
  const Filter filter = { .name = "roberts",
    .scale = 0.3,
    .offset = 0.1,
    .components = __i__ % 2 != 0 ? "color" : "auto" };
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  check_filter (rig, &filter, filter_formats[__i__], 133, 37);
}
GST_END_TEST;

GST_START_TEST (test_every_algorithm_on_every_coding)
{
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  for (guint i = 0; i < G_N_ELEMENTS (algorithms); i++)
    check_filter (rig, &algorithms[i], codings[__i__], 133, 37);
}
GST_END_TEST;

/* Rows of whole texels go straight into the image, and others by a kernel. */
GST_START_TEST (test_images_carry_every_coding)
{
  skip_without_images ();

  g_autoptr (Rig) rig = rig_new ("climagefilter sampling=image");

  check_filter (rig, &algorithms[2], codings[__i__], 133, 37);
  check_filter (rig, &algorithms[2], codings[__i__], 136, 37);
}
GST_END_TEST;

GST_START_TEST (test_window_near_the_size_of_the_frame)
{
  static const gdouble tall[9 * 15] = { 1, 2, [70] = -1, [134] = 3 };
  Filter filters[] = {
    { .sigma = 4, .radius = 9 },
    { .name = "convolve", .mask = tall, .mask_width = 9, .mask_height = 15 },
    { .name = "close", .radius = 13, .components = "color" },
  };
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  for (guint i = 0; i < G_N_ELEMENTS (filters); i++) {
    filters[i].border = borders[__i__];
    check_filter (rig, &filters[i], i == 1 ? "RGBA" : "NV12", 21, 15);
  }
}
GST_END_TEST;

/* The far side of the frame is then in another tile, on either family. */
GST_START_TEST (test_borders_of_a_frame_of_many_tiles)
{
  const Filter filter = { .radius = 3, .border = borders[__i__] };
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  check_filter (rig, &filter, "AYUV", 4099, 35);
}
GST_END_TEST;

GST_START_TEST (test_borders_in_bands)
{
  const Filter filter = { .name = "open",
    .radius = 2,
    .components = "color",
    .border = borders[__i__] };

  lower_limits ("max-alloc=5000");
  g_autoptr (Rig) rig = rig_new ("climagefilter");
  check_filter (rig, &filter, "NV12", 71, 203);
  fail_unless (plan_uint (rig->element, "bands") > 1);
  check_fields (rig, &filter, "NV12", 71, 206);
  check_tensor (rig, &filter, (Shape){ 30, 101, 2 }, 1);
  fail_unless (plan_uint (rig->element, "bands") > 2);
}
GST_END_TEST;

static const Filter largest[] = {
  { .name = "box", .radius = 512, .border = "mirror" },
  { .name = "erode", .radius = 512, .border = "wrap" },
  { .name = "median", .radius = 15 },
  { .name = "bilateral", .sigma = 12, .radius = 32 },
  { .name = "pixelate", .block_size = G_MAXUINT },
};

GST_START_TEST (test_largest_window_on_a_small_device)
{
  const gboolean is_slow = is_one_of (&largest[__i__], "median bilateral");

  lower_limits ("local-memory=1024");
  g_autoptr (Rig) rig = rig_new ("climagefilter");
  check_filter (rig, &largest[__i__], "GRAY16_LE", is_slow ? 70 : 1300, 20);
  fail_unless (plan_uint (rig->element, "local-memory") <= 1024);
}
GST_END_TEST;

static const Filter means[] = {
  { .sigma = 3 },
  { .sigma = 1e6, .radius = 512 },
  { .name = "sharpen", .sigma = 170, .amount = 3 },
  { .name = "box", .radius = 512 },
  { .name = "bilateral", .radius = 2 },
  { .name = "pixelate", .block_size = 1000 },
};

GST_START_TEST (test_flat_stays_flat_at_16_bits)
{
  static const guint16 codes[] = { 0, 1, 21845, 33000, 47111, 60001, 65534,
    65535 };
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  set_filter (rig->element, &means[__i__]);
  const GstVideoInfo info = set_video_caps (rig, "GRAY16_LE", 132, 70);
  g_autofree guint16 *flat = g_malloc (info.size);
  for (guint i = 0; i < G_N_ELEMENTS (codes); i++) {
    for (gsize j = 0; j < info.size / 2; j++)
      flat[j] = GUINT16_TO_LE (codes[i]);

    g_autoptr (GstBuffer) output =
        rig_process (rig, gst_buffer_new_memdup (flat, info.size));
    fail_unless (gst_buffer_memcmp (output, 0, flat, info.size) == 0,
        "%u has changed", codes[i]);
  }
}
GST_END_TEST;

GST_START_TEST (test_tensors_are_neither_rounded_nor_saturated)
{
  static const Filter sobel = { .name = "sobel", .scale = 3 };
  skip_if_beyond_device (samplings[__i__]);

  g_autoptr (Rig) rig = rig_new ("climagefilter sampling=%s", samplings[__i__]);

  for (guint i = 0; i < G_N_ELEMENTS (algorithms); i++)
    check_tensor (rig, &algorithms[i], (Shape){ 68 + i % 2, 21, 3 }, 1000);
  check_tensor (rig, &sobel, (Shape){ 68, 21, 1 }, 1e30);
  check_tensor (rig, &sobel, (Shape){ 68, 21, 1 }, 1e-30);
}
GST_END_TEST;

GST_START_TEST (test_nan_reaches_only_its_windows)
{
  static const Filter filters[] = { { .radius = 1 }, { .radius = 14 },
    { .name = "box", .radius = 14 } };
  const Shape shape = { 90, 80, 1 };
  g_autofree gfloat *values = g_new0 (gfloat, (gsize) 90 * 80);
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  values[30 * 90 + 41] = NAN;
  for (guint i = 0; i < G_N_ELEMENTS (filters); i++) {
    g_autofree gfloat *result = filter_tensor (rig, &filters[i], shape, values);

    for (gint j = 0; j < 90 * 80; j++) {
      const guint distance = MAX (ABS (j % 90 - 41), ABS (j / 90 - 30));

      fail_unless (
          distance <= filters[i].radius ? isnan (result[j]) : result[j] == 0);
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_tensors_take_the_spelling_of_their_peer)
{
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  gst_harness_set_sink_caps_str (rig->harness,
      TENSOR_CAPS ("float32", "9:5:1:1"));
  check_tensor (rig, &(Filter){ .radius = 1 }, (Shape){ 9, 5, 1 }, 1);
}
GST_END_TEST;

GST_START_TEST (test_sweeping_a_radius_compiles_a_few_programs)
{
  let_device_close ();
  g_autoptr (Rig) rig = rig_new ("climagefilter filter=dilate");
  const GstVideoInfo info = set_video_caps (rig, "GRAY8", 133, 37);

  for (guint radius = 1; radius <= 40; radius++) {
    g_object_set (rig->element, "radius", radius, NULL);
    check_frame (rig, &info, LAYOUT_PLAIN,
        &(Filter){ .name = "dilate", .radius = radius });
  }
  fail_unless (stat_of (rig->element, "programs-built") <= 4);
}
GST_END_TEST;

GST_START_TEST (test_auto_falls_back_where_images_cannot_serve)
{
  static const gchar *const limits[] = { "images=0", "image-size=16" };

  for (guint i = 0; i < G_N_ELEMENTS (limits); i++) {
    lower_limits (limits[i]);
    g_autoptr (Rig) rig = rig_new ("climagefilter");

    check_filter (rig, &algorithms[0], "RGB", 133, 37);
    assert_equals_string (plan_string (rig->element, "sampling"), "buffer");
  }
}
GST_END_TEST;

/* In one piece, in bands, and flipped. */
static const gchar *const chroma_cases[][2] = { { "", "climagefilter" },
  { "max-alloc=6000", "climagefilter" },
  { "", "cltranspose video-direction=horiz" } };

GST_START_TEST (test_last_field_of_ntsc_has_its_chroma)
{
  GstVideoInfo info;

  lower_limits (chroma_cases[__i__][0]);
  g_autoptr (Rig) rig = rig_new ("%s", chroma_cases[__i__][1]);
  gst_video_info_set_interlaced_format (&info, GST_VIDEO_FORMAT_I420,
      GST_VIDEO_INTERLACE_MODE_INTERLEAVED, 32, 486);
  gst_harness_set_src_caps (rig->harness, gst_video_info_to_caps (&info));

  g_autofree guint8 *flat = memset (g_malloc (info.size), 77, info.size);
  g_autoptr (GstBuffer) output =
      rig_process (rig, gst_buffer_new_memdup (flat, info.size));
  assert_equals_int (gst_buffer_memcmp (output, 0, flat, info.size), 0);
}
GST_END_TEST;

GST_START_TEST (test_passes_that_fit_need_no_bands)
{
  lower_limits ("max-alloc=22000");
  g_autoptr (Rig) rig = rig_new ("climagefilter");
  g_autoptr (GstStructure) plan = NULL;

  check_filter (rig, &(Filter){ .name = "open" }, "RGBA", 133, 37);
  g_object_get (rig->element, "plan", &plan, NULL);
  fail_if (gst_structure_has_field (plan, "bands"));
}
GST_END_TEST;

static Suite *
filterkinds_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("filterkinds", &suite);

  add_split_table_test (tcase, test_every_format, filter_formats);
  add_table_test (tcase, test_every_algorithm_on_every_coding, codings);
  add_table_test (tcase, test_images_carry_every_coding, codings);
  add_table_test (tcase, test_window_near_the_size_of_the_frame, borders);
  add_table_test (tcase, test_borders_of_a_frame_of_many_tiles, borders);
  tcase_add_loop_test (tcase, test_borders_in_bands, 1, 3);
  add_table_test (tcase, test_largest_window_on_a_small_device, largest);
  add_table_test (tcase, test_flat_stays_flat_at_16_bits, means);
  add_table_test (tcase, test_tensors_are_neither_rounded_nor_saturated,
      samplings);
  tcase_add_test (tcase, test_nan_reaches_only_its_windows);
  tcase_add_test (tcase, test_tensors_take_the_spelling_of_their_peer);
  tcase_add_test (tcase, test_sweeping_a_radius_compiles_a_few_programs);
  tcase_add_test (tcase, test_auto_falls_back_where_images_cannot_serve);
  add_table_test (tcase, test_last_field_of_ntsc_has_its_chroma, chroma_cases);
  tcase_add_test (tcase, test_passes_that_fit_need_no_bands);
  return suite;
}

GST_CHECK_MAIN (filterkinds)
