/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* climagefilter. */

#include <glib/gstdio.h>
#include <locale.h>

#include "filtered.h"

static const Filter each_filter[] = {
  { .name = "gaussian", .sigma = 1.3 },
  { .name = "sharpen", .sigma = 0.8, .amount = 1.5 },
  { .name = "sobel", .scale = 0.25, .offset = 0.1 },
  { LOPSIDED, .scale = 0.9, .offset = -0.05 },
};

GST_START_TEST (test_linear_filters_on_common_formats)
{
  skip_if_beyond_device (samplings[__i__]);

  g_autoptr (Rig) rig = rig_new ("climagefilter sampling=%s", samplings[__i__]);

  for (guint filter = 0; filter < G_N_ELEMENTS (each_filter); filter++) {
    for (guint format = 0; format < N_COMMON_FORMATS; format++)
      check_filter (rig, &each_filter[filter], filter_formats[format], 133, 37);
  }
  assert_equals_string (plan_string (rig->element, "sampling"),
      samplings[__i__]);
}
GST_END_TEST;

/* Wide enough for tiles that touch no border, on either family. */
GST_START_TEST (test_frames_of_many_tiles)
{
  skip_if_beyond_device (samplings[__i__]);

  g_autoptr (Rig) rig = rig_new ("climagefilter sampling=%s", samplings[__i__]);

  for (guint filter = 0; filter < G_N_ELEMENTS (each_filter); filter++) {
    check_filter (rig, &each_filter[filter], "RGBA", 2100, 70);
    check_filter (rig, &each_filter[filter], "NV12", 4203, 75);
  }
}
GST_END_TEST;

GST_START_TEST (test_frames_smaller_than_the_window)
{
  static const guint sizes[][2] = { { 1, 1 }, { 2, 9 }, { 7, 1 } };
  static const Filter filters[] = { { .sigma = 3.5 }, { LOPSIDED } };
  skip_if_beyond_device (samplings[__i__]);

  g_autoptr (Rig) rig = rig_new ("climagefilter sampling=%s", samplings[__i__]);

  for (guint filter = 0; filter < G_N_ELEMENTS (filters); filter++) {
    for (guint i = 0; i < G_N_ELEMENTS (sizes); i++)
      check_filter (rig, &filters[filter], "NV12", sizes[i][0], sizes[i][1]);
    check_filter (rig, &filters[filter], "RGBA", 21, 15);
  }
}
GST_END_TEST;

GST_START_TEST (test_layout_belongs_to_each_buffer)
{
  skip_if_beyond_device (samplings[__i__]);

  g_autoptr (Rig) rig = rig_new ("climagefilter sampling=%s", samplings[__i__]);

  gst_harness_add_propose_allocation_meta (rig->harness,
      GST_VIDEO_META_API_TYPE, NULL);
  set_filter (rig->element, &each_filter[0]);
  const GstVideoInfo info = set_video_caps (rig, "I420", 133, 37);
  for (Layout layout = 0; layout < N_LAYOUTS; layout++)
    check_frame (rig, &info, layout, &each_filter[0]);
}
GST_END_TEST;

GST_START_TEST (test_interlaced_frames_are_filtered_by_field)
{
  static const gchar *const modes[] = { "interleaved", "mixed" };
  skip_if_beyond_device (samplings[__i__]);

  g_autoptr (Rig) rig = rig_new ("climagefilter sampling=%s", samplings[__i__]);

  set_filter (rig->element, &each_filter[0]);
  for (guint i = 0; i < 2 * G_N_ELEMENTS (modes); i++) {
    g_autoptr (GstCaps) caps = gst_caps_new_simple ("video/x-raw", "format",
        G_TYPE_STRING, "I420", "width", G_TYPE_INT, 133, "height", G_TYPE_INT,
        37, "framerate", GST_TYPE_FRACTION, 25, 1, "interlace-mode",
        G_TYPE_STRING, modes[i / 2], NULL);
    GstVideoInfo info;

    fail_unless (gst_video_info_from_caps (&info, caps));
    gst_harness_set_src_caps (rig->harness, gst_caps_ref (caps));
    g_autoptr (GstBuffer) input = random_buffer (info.size);
    if (i % 2 != 0)
      GST_BUFFER_FLAG_SET (input, GST_VIDEO_BUFFER_FLAG_INTERLACED);
    g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));
    assert_filtered (input, &info, output, &each_filter[0]);
  }
}
GST_END_TEST;

GST_START_TEST (test_components_choose_what_is_filtered)
{
  static const gchar *const choices[] = { "luma", "color", "all" };
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  for (guint i = 0; i < G_N_ELEMENTS (each_filter) * G_N_ELEMENTS (choices);
       i++) {
    Filter filter = each_filter[i / G_N_ELEMENTS (choices)];

    filter.components = choices[i % G_N_ELEMENTS (choices)];
    check_filter (rig, &filter, "ARGB", 133, 37);
    check_filter (rig, &filter, "I420", 133, 37);
  }
}
GST_END_TEST;

GST_START_TEST (test_masks_are_normalised_unless_they_sum_to_zero)
{
  static const gdouble emboss[] = { -1, 0, 1 };
  static const Filter filters[] = {
    { LOPSIDED, .unnormalized = TRUE, .scale = 0.1 },
    { .name = "convolve",
        .mask = emboss,
        .mask_width = 1,
        .mask_height = 3,
        .offset = 0.5 },
    { .name = "convolve", .mask = lopsided, .mask_width = 1, .mask_height = 1 },
  };
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  for (guint i = 0; i < G_N_ELEMENTS (filters); i++)
    check_filter (rig, &filters[i], "NV12", 133, 37);
}
GST_END_TEST;

GST_START_TEST (test_largest_windows)
{
  g_autofree gdouble *mask = g_new (gdouble, (gsize) 63 * 63);
  const Filter filters[] = {
    { .sigma = 10 },
    { .sigma = 75 },
    { .name = "sharpen", .sigma = 300, .radius = 512 },
    { .name = "convolve", .mask = mask, .mask_width = 63, .mask_height = 63 },
  };
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  for (guint i = 0; i < 63 * 63; i++)
    mask[i] = i % 101 == 0 ? 300 : (gdouble) (i % 7) - 2;
  for (guint i = 0; i < G_N_ELEMENTS (filters); i++) {
    check_filter (rig, &filters[i], "RGBA", 150, 70);
    check_filter (rig, &filters[i], "NV12", 301, 45);
  }
}
GST_END_TEST;

static const gchar *const small_devices[] = {
  "local-memory=1024,max-alloc=100000", "work-group-size=12,images=0",
  "local-memory=0,work-group-size=1"
};

GST_START_TEST (test_small_device_gives_the_same_result)
{
  lower_limits (small_devices[__i__]);
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  for (guint filter = 1; filter < G_N_ELEMENTS (each_filter); filter++) {
    check_filter (rig, &each_filter[filter], "RGBA", 300, 70);
    fail_unless (plan_uint (rig->element, "local-memory") <=
        plan_uint (rig->element, "local-memory-limit"));
    check_filter (rig, &each_filter[filter], "GRAY8", 301, 70);
  }
}
GST_END_TEST;

GST_START_TEST (test_forced_tiles_give_the_same_result)
{
  static const guint sizes[] = { 1, 2, 4, 32 };
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    g_object_set (rig->element, "tile-size", sizes[i], NULL);
    check_filter (rig, &each_filter[1], "NV12", 301, 70);
    check_filter (rig, &each_filter[3], "RGBA", 133, 70);
    assert_equals_int (plan_uint (rig->element, "tile-width"), sizes[i]);
    assert_equals_int (plan_uint (rig->element, "tile-height"), sizes[i]);
  }
}
GST_END_TEST;

GST_START_TEST (test_flat_stays_flat)
{
  g_autoptr (Rig) rig = rig_new ("climagefilter sigma=1.3");
  const GstVideoInfo info = set_video_caps (rig, "GRAY8", 132, 8);

  for (guint value = 0; value < 256; value++) {
    g_autofree guint8 *flat =
        memset (g_malloc (info.size), (gint) value, info.size);
    g_autoptr (GstBuffer) output =
        rig_process (rig, gst_buffer_new_memdup (flat, info.size));

    assert_equals_int (gst_buffer_memcmp (output, 0, flat, info.size), 0);
  }
}
GST_END_TEST;

GST_START_TEST (test_sweeping_sigma_does_not_compile_for_each_value)
{
  let_device_close ();
  g_autoptr (Rig) rig = rig_new ("climagefilter sigma=0.1");
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 133, 37);

  for (guint step = 1; step <= 50; step++) {
    const Filter filter = { .sigma = step / 10.0 };

    g_object_set (rig->element, "sigma", filter.sigma, NULL);
    check_frame (rig, &info, LAYOUT_PLAIN, &filter);
  }
  fail_unless (stat_of (rig->element, "programs-built") <= 2);
}
GST_END_TEST;

GST_START_TEST (test_new_coefficients_compile_nothing)
{
  Filter filter = each_filter[3];

  let_device_close ();
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  check_filter (rig, &filter, "RGBA", 133, 37);
  const guint64 built = stat_of (rig->element, "programs-built");
  filter.mask = (const gdouble[12]){ 0, 0, 1, 1, 1, 0, 0, 2, 5 };
  filter.offset = 0.2;
  check_filter (rig, &filter, "RGBA", 133, 37);
  assert_equals_uint64 (stat_of (rig->element, "programs-built"), built);
}
GST_END_TEST;

GST_START_TEST (test_setting_the_location_again_reloads_the_mask)
{
  static const gdouble masks[][2] = { { 1, 0 }, { 1, 3 } };
  g_autofree gchar *path = write_temporary ("1,0\n", -1);
  g_autoptr (Rig) rig =
      rig_new ("climagefilter filter=convolve mask-location=%s", path);
  const GstVideoInfo info = set_video_caps (rig, "GRAY8", 133, 37);
  Filter filter = { .name = "convolve",
    .mask = masks[0],
    .mask_width = 2,
    .mask_height = 1 };

  fail_unless (g_file_set_contents (path, "1 3\n", -1, NULL));
  check_frame (rig, &info, LAYOUT_PLAIN, &filter);
  g_object_set (rig->element, "mask-location", path, NULL);
  filter.mask = masks[1];
  check_frame (rig, &info, LAYOUT_PLAIN, &filter);
  g_unlink (path);
}
GST_END_TEST;

GST_START_TEST (test_bad_change_while_playing_keeps_the_last_good_value)
{
  static const gchar *const cases[][3] = {
    { "radius", "513", "limit of 512" },
    { "sigma", "200", "sigma=200" },
    { "mask", "1,2;3", "line 1, column 6" },
    { "mask-location", "/no/such/file", "/no/such/file" },
    { "tile-size", "3", "power of two" },
    { "filter", "convolve", "no mask" },
  };
  const Filter unchanged = { .sigma = 1.3 };
  g_autoptr (Rig) rig = rig_new ("climagefilter sigma=1.3");
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 133, 37);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    gst_util_set_object_arg (G_OBJECT (rig->element), cases[i][0], cases[i][1]);
    check_frame (rig, &info, LAYOUT_PLAIN, &unchanged);
    expect_message (rig->bus, GST_MESSAGE_WARNING, cases[i][2]);
  }

  /* Nothing refused is left to stand in the way. */
  g_object_set (rig->element, "sigma", 0.8, NULL);
  const GstVideoInfo other = set_video_caps (rig, "NV12", 133, 37);
  check_frame (rig, &other, LAYOUT_PLAIN, &(Filter){ .sigma = 0.8 });
}
GST_END_TEST;

GST_START_TEST (test_bad_setting_at_the_start_is_an_error)
{
  static const gchar *const cases[][3] = {
    { "", "radius=513", "limit of 512" },
    { "", "filter=median radius=16", "limit of 15" },
    { "", "filter=bilateral sigma=11", "limit of 32" },
    { "", "filter=convolve", "no mask" },
    { "", "filter=convolve mask=1,nan", "column 2 of the mask" },
    { "", "filter=convolve mask-location=/no/such/file", "/no/such/file" },
    { "images=0", "sampling=image", "has no images" },
    { "image-size=100", "sampling=image", "100x100" },
    { "max-alloc=1000", "", "max-alloc" },
    { "max-alloc=700000", "filter=box radius=200", "Between its passes" },
    { "local-memory=16384",
        "filter=median radius=3 sampling=image tile-size=8192",
        "Use 32 or less" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    lower_limits (cases[i][0]);
    expect_launch_error (is_beyond_device (cases[i][1]) ? "has no images"
                                                        : cases[i][2],
        "videotestsrc ! climagefilter %s ! fakesink", cases[i][1]);
  }
}
GST_END_TEST;

GST_START_TEST (test_frames_past_the_largest_allocation_go_in_bands)
{
  lower_limits ("max-alloc=6000");
  skip_if_beyond_device (samplings[__i__]);

  g_autoptr (Rig) rig = rig_new ("climagefilter sampling=%s", samplings[__i__]);

  for (guint filter = 0; filter < G_N_ELEMENTS (each_filter); filter++) {
    check_filter (rig, &each_filter[filter], "RGBA", 301, 70);
    check_filter (rig, &each_filter[filter], "I420", 301, 71);
    fail_unless (plan_uint (rig->element, "bands") > 1);
  }

  GstVideoInfo info;
  gst_video_info_set_interlaced_format (&info, GST_VIDEO_FORMAT_NV12,
      GST_VIDEO_INTERLACE_MODE_INTERLEAVED, 90, 204);
  set_filter (rig->element, &each_filter[0]);
  gst_harness_set_src_caps (rig->harness, gst_video_info_to_caps (&info));
  check_frame (rig, &info, LAYOUT_PADDED, &each_filter[0]);
}
GST_END_TEST;

GST_START_TEST (test_timestamps_and_regions_pass_through)
{
  g_autoptr (Rig) rig = rig_new ("climagefilter");
  GstBuffer *input = random_buffer (set_video_caps (rig, "RGBA", 133, 37).size);

  GST_BUFFER_PTS (input) = 5 * GST_SECOND;
  gst_buffer_add_video_region_of_interest_meta (input, "face", 1, 2, 3, 4);
  g_autoptr (GstBuffer) output = rig_process (rig, input);
  const GstVideoRegionOfInterestMeta *meta =
      gst_buffer_get_video_region_of_interest_meta (output);
  assert_equals_uint64 (GST_BUFFER_PTS (output), 5 * GST_SECOND);
  fail_unless (meta != NULL && meta->x == 1 && meta->h == 4);
}
GST_END_TEST;

GST_START_TEST (test_decimal_comma_locale_changes_nothing)
{
  skip_without_comma_locale ();
  fail_unless (setlocale (LC_ALL, COMMA_LOCALE) != NULL);
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  for (guint filter = 0; filter < G_N_ELEMENTS (each_filter); filter++)
    check_filter (rig, &each_filter[filter], "RGBA", 133, 37);
}
GST_END_TEST;

static Suite *
imagefilter_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("imagefilter", &suite);

  add_table_test (tcase, test_linear_filters_on_common_formats, samplings);
  add_table_test (tcase, test_frames_of_many_tiles, samplings);
  add_table_test (tcase, test_frames_smaller_than_the_window, samplings);
  add_table_test (tcase, test_layout_belongs_to_each_buffer, samplings);
  add_table_test (tcase, test_interlaced_frames_are_filtered_by_field,
      samplings);
  add_table_test (tcase, test_small_device_gives_the_same_result,
      small_devices);
  tcase_add_test (tcase, test_components_choose_what_is_filtered);
  tcase_add_test (tcase, test_masks_are_normalised_unless_they_sum_to_zero);
  tcase_add_test (tcase, test_largest_windows);
  tcase_add_test (tcase, test_forced_tiles_give_the_same_result);
  tcase_add_test (tcase, test_flat_stays_flat);
  tcase_add_test (tcase, test_sweeping_sigma_does_not_compile_for_each_value);
  tcase_add_test (tcase, test_new_coefficients_compile_nothing);
  tcase_add_test (tcase, test_setting_the_location_again_reloads_the_mask);
  tcase_add_test (tcase,
      test_bad_change_while_playing_keeps_the_last_good_value);
  tcase_add_test (tcase, test_bad_setting_at_the_start_is_an_error);
  tcase_add_test (tcase, test_timestamps_and_regions_pass_through);
  tcase_add_test (tcase, test_decimal_comma_locale_changes_nothing);
  add_table_test (tcase, test_frames_past_the_largest_allocation_go_in_bands,
      samplings);
  return suite;
}

GST_CHECK_MAIN (imagefilter)
