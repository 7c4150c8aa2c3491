/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* climagefilter on regions. */

#include <gst/controller/controller.h>

#include "filtered.h"

/* Odd, overlapping, empty, across an edge and beyond the frame. */
static const Area areas[] = { { 13, 7, 41, 19 }, { 40, 15, 30, 23 },
  { 100, 3, 0, 9 }, { -9, 61, 25, 40 }, { 590, 33, 99, 11 }, { 900, 0, 5, 5 } };
#define IN_AREAS .regions = areas, .n_regions = G_N_ELEMENTS (areas)

/* In one launch, with planes that are filled, and in several. */
static const Filter confined[] = {
  { .sigma = 1.5, IN_AREAS },
  { .name = "sobel", .scale = 0.3, IN_AREAS },
  { .name = "pixelate", IN_AREAS },
  { .name = "pixelate", .components = "luma", .block_size = 7, IN_AREAS },
  { .name = "open", .radius = 2, .border = "wrap", IN_AREAS },
  { .name = "close", .radius = 13, .components = "color", IN_AREAS },
};

GST_START_TEST (test_only_the_regions_change)
{
  Filter filter = confined[__i__];
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  check_filter (rig, &filter, "NV12", 608, 300);
  filter.margin = 0.1;
  check_filter (rig, &filter, "NV12", 607, 71);
  filter.invert = TRUE;
  check_filter (rig, &filter, "NV12", 607, 71);
}
GST_END_TEST;

GST_START_TEST (test_shapes_and_feathers_equal_the_reference)
{
  Filter filter = confined[__i__];
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  filter.shape = "ellipse";
  check_filter (rig, &filter, "NV12", 607, 71);
  filter.feather = 9;
  filter.margin = 0.1;
  check_filter (rig, &filter, "NV12", 607, 71);
  filter.shape = "rectangle";
  check_filter (rig, &filter, "NV12", 607, 71);
  filter.invert = TRUE;
  check_filter (rig, &filter, "NV12", 607, 71);
}
GST_END_TEST;

GST_START_TEST (test_feathers_in_other_formats_and_in_bands)
{
  const Filter filter = { .name = "pixelate",
    IN_AREAS,
    .shape = "ellipse",
    .feather = 6 };

  lower_limits ("max-alloc=200000");
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  check_fields (rig, &filter, "I420", 608, 70);
  check_filter (rig, &filter, "YUY2", 607, 71);
  check_tensor (rig, &filter, (Shape){ 101, 70, 2 }, 1);
  check_filter (rig, &filter, "RGBA", 607, 171);
  fail_unless (plan_uint (rig->element, "bands") > 1);
}
GST_END_TEST;

GST_START_TEST (test_fractions_round_outward)
{
  const Filter filter = { .name = "pixelate",
    .regions = &(Area){ 200, 100, 61, 61 },
    .n_regions = 1 };
  g_autoptr (Rig) rig =
      rig_new ("climagefilter filter=pixelate regions=0,0,9,9");
  const GstVideoInfo info = set_video_caps (rig, "GRAY8", 320, 240);

  g_object_set (rig->element, "regions", "200.5,100.2,60,60", NULL);
  check_frame (rig, &info, LAYOUT_PLAIN, &filter);
}
GST_END_TEST;

GST_START_TEST (test_regions_in_fields_and_packed_formats)
{
  skip_if_beyond_device (samplings[__i__]);

  g_autoptr (Rig) rig = rig_new ("climagefilter sampling=%s", samplings[__i__]);

  check_fields (rig, &confined[2], "I420", 608, 70);
  check_fields (rig, &confined[0], "YUY2", 607, 71);
  check_filter (rig, &confined[1], "BGR", 607, 71);
  check_tensor (rig, &confined[2], (Shape){ 101, 70, 2 }, 1);
}
GST_END_TEST;

GST_START_TEST (test_regions_and_blocks_in_bands)
{
  lower_limits ("max-alloc=37000");
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  for (guint i = 0; i < 4; i++) {
    check_filter (rig, &confined[i], "NV12", 607, 91);
    fail_unless (plan_uint (rig->element, "bands") > 1);
  }
  check_filter (rig, &(Filter){ .name = "pixelate", .block_size = 11 }, "NV12",
      301, 283);
}
GST_END_TEST;

/* All are queued before the first is looked at. */
GST_START_TEST (test_each_frame_has_its_own_metas)
{
  enum
  {
    N_FRAMES = 12
  };
  Filter filter = { .name = "pixelate", .roi_type = "face" };
  g_autoptr (Rig) rig = rig_new ("climagefilter");
  GstBuffer *inputs[N_FRAMES];

  set_filter (rig->element, &filter);
  const GstVideoInfo info = set_video_caps (rig, "NV12", 608, 70);
  for (guint i = 0; i < N_FRAMES; i++) {
    inputs[i] = random_buffer (info.size);
    gst_buffer_add_video_region_of_interest_meta (inputs[i], "car", 0, 0, 99,
        70);
    for (guint j = 0; j < i % 6; j++)
      gst_buffer_add_video_region_of_interest_meta (inputs[i], "face",
          areas[j].x, areas[j].y, areas[j].width, areas[j].height);
    gst_harness_push (rig->harness, gst_buffer_ref (inputs[i]));
  }

  for (guint i = 0; i < N_FRAMES; i++) {
    g_autoptr (GstBuffer) input = inputs[i];
    g_autoptr (GstBuffer) output = gst_harness_pull (rig->harness);

    filter.regions = areas;
    filter.n_regions = i % 6;
    assert_filtered (input, &info, output, &filter);
    assert_equals_int (gst_buffer_get_n_meta (output,
                           GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE),
        1 + i % 6);
  }
}
GST_END_TEST;

GST_START_TEST (test_a_star_takes_any_meta_after_the_listed_regions)
{
  const Filter both = { .name = "pixelate", .regions = areas, .n_regions = 2 };
  g_autoptr (Rig) rig =
      rig_new ("climagefilter filter=pixelate regions=13,7,41,19 roi-type=*");
  const GstVideoInfo info = set_video_caps (rig, "NV12", 608, 70);
  g_autoptr (GstBuffer) input = random_buffer (info.size);

  gst_buffer_add_video_region_of_interest_meta (input, "car", 40, 15, 30, 23);
  g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));
  assert_filtered (input, &info, output, &both);
}
GST_END_TEST;

GST_START_TEST (test_no_meta_means_no_region)
{
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  for (guint i = 0; i < 4; i++) {
    const Filter filter = { .name = i < 2 ? "gaussian" : "pixelate",
      .sigma = 1.5,
      .roi_type = "face",
      .invert = i % 2 != 0 };

    check_filter (rig, &filter, "NV12", 607, 71);
  }
}
GST_END_TEST;

GST_START_TEST (test_hundreds_of_regions)
{
  Area many[300];
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  for (gint i = 0; i < 300; i++)
    many[i] = (Area){ i * 37 % 600, i * 11 % 70, 3 + i % 20, 2 + i % 9 };
  for (guint i = 0; i < 3; i += 2) {
    Filter filter = confined[i];

    filter.regions = many;
    filter.n_regions = G_N_ELEMENTS (many);
    check_filter (rig, &filter, "NV12", 607, 71);
  }
}
GST_END_TEST;

GST_START_TEST (test_a_large_face_gets_eight_blocks)
{
  g_autoptr (Rig) rig =
      rig_new ("climagefilter filter=pixelate regions=0,0,1600,800");
  const GstVideoInfo info = set_video_caps (rig, "GRAY8", 1600, 800);
  guint8 *ramp = g_malloc (info.size);
  guint8 row[1600];
  guint steps = 0;

  for (gsize i = 0; i < info.size; i++)
    ramp[i] = i % 1600 / 8;

  g_autoptr (GstBuffer) output =
      rig_process (rig, gst_buffer_new_wrapped (ramp, info.size));
  gst_buffer_extract (output, (gsize) 799 * 1600, row, sizeof row);
  for (guint x = 1; x < 1600; x++)
    steps += row[x] != row[x - 1];
  assert_equals_int (steps, 7);
}
GST_END_TEST;

static const gchar *const bad_regions[][2] = {
  { "1,2,3", "needs four" },
  { "1,2,3,4;5,6,7", "line 1" },
  { "0.25,0.25,0.5,0.5", "fractions of the frame" },
  { "0,0,9,9;1,1,-4,4", "width of region 2" },
  { "0,0,1e30,4", "width of region 1" },
  { "left", "regions: " },
};

GST_START_TEST (test_bad_regions_while_playing_select_the_whole_frame)
{
  const Filter first = { .sigma = 1.5, .regions = areas, .n_regions = 1 };
  g_autoptr (Rig) rig = rig_new ("climagefilter sigma=1.5");
  const GstVideoInfo info = set_video_caps (rig, "NV12", 607, 71);

  for (guint i = 0; i < G_N_ELEMENTS (bad_regions); i++) {
    g_object_set (rig->element, "regions", "13, 7, 41, 19;", NULL);
    check_frame (rig, &info, LAYOUT_PLAIN, &first);
    g_object_set (rig->element, "regions", bad_regions[i][0], NULL);
    expect_message (rig->bus, GST_MESSAGE_WARNING, bad_regions[i][1]);
    check_frame (rig, &info, LAYOUT_PLAIN, &(Filter){ .sigma = 1.5 });
    check_frame (rig, &info, LAYOUT_PLAIN, &(Filter){ .sigma = 1.5 });
    expect_silence (rig->bus);
  }
  g_object_set (rig->element, "regions", "", NULL);
  check_frame (rig, &info, LAYOUT_PLAIN, &(Filter){ .sigma = 1.5 });
}
GST_END_TEST;

GST_START_TEST (test_a_refused_radius_leaves_new_regions_in_force)
{
  const Filter filter = { .sigma = 1.5, .roi_type = "face" };
  g_autoptr (Rig) rig = rig_new ("climagefilter sigma=1.5");
  const GstVideoInfo info = set_video_caps (rig, "NV12", 607, 71);

  g_object_set (rig->element, "roi-type", "face", "radius", 600, NULL);
  check_frame (rig, &info, LAYOUT_PLAIN, &filter);
  expect_message (rig->bus, GST_MESSAGE_WARNING, "radius=600");
}
GST_END_TEST;

/* Their squares could be 75 pixels long, and no band can hold three. */
GST_START_TEST (test_regions_that_cannot_be_planned_select_the_whole_frame)
{
  g_autofree gchar *regions = NULL;

  lower_limits ("max-alloc=30000");
  g_autoptr (Rig) rig = rig_new ("climagefilter filter=pixelate");
  GstVideoInfo info = set_video_caps (rig, "GRAY8", 600, 600);
  g_object_set (rig->element, "regions", "0,0,8,8", NULL);
  check_frame (rig, &info, LAYOUT_PLAIN, &(Filter){ .name = "pixelate" });
  expect_message (rig->bus, GST_MESSAGE_WARNING, "smallest band");

  g_object_get (rig->element, "regions", &regions, NULL);
  assert_equals_string (regions, "0,0,8,8");
  g_object_set (rig->element, "block-size", 0, NULL);
  info = set_video_caps (rig, "GRAY8", 600, 604);
  check_frame (rig, &info, LAYOUT_PLAIN, &(Filter){ .name = "pixelate" });
}
GST_END_TEST;

GST_START_TEST (test_bad_regions_at_the_start_are_an_error)
{
  for (guint i = 0; i < G_N_ELEMENTS (bad_regions); i++)
    expect_launch_error (bad_regions[i][1],
        "videotestsrc ! climagefilter regions=\"%s\" ! fakesink",
        bad_regions[i][0]);
}
GST_END_TEST;

static void
control (GstElement *element, const gchar *name, gdouble from, gdouble to)
{
  g_autoptr (GstControlSource) source = gst_interpolation_control_source_new ();

  g_object_set (source, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  gst_timed_value_control_source_set ((gpointer) source, 0, from);
  gst_timed_value_control_source_set ((gpointer) source, 4 * GST_SECOND, to);
  fail_unless (gst_object_add_control_binding (GST_OBJECT (element),
      gst_direct_control_binding_new_absolute (GST_OBJECT (element), name,
          source)));
}

GST_START_TEST (test_controlled_values_apply_to_their_own_frame)
{
  Filter filter = confined[2];

  let_device_close ();
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  set_filter (rig->element, &filter);
  control (rig->element, "region-margin", 0, 1);
  control (rig->element, "block-size", 4, 12);
  const GstVideoInfo info = set_video_caps (rig, "NV12", 607, 71);
  for (guint i = 0; i <= 4; i++) {
    g_autoptr (GstBuffer) input = random_buffer (info.size);

    GST_BUFFER_PTS (input) = i * GST_SECOND;
    filter.margin = i / 4.0;
    filter.block_size = 4 + 2 * i;
    g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));
    assert_filtered (input, &info, output, &filter);
  }
  fail_unless (stat_of (rig->element, "programs-built") <= 1);
}
GST_END_TEST;

static Suite *
filterregions_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("filterregions", &suite);

  add_table_test (tcase, test_only_the_regions_change, confined);
  add_table_test (tcase, test_shapes_and_feathers_equal_the_reference,
      confined);
  tcase_add_test (tcase, test_feathers_in_other_formats_and_in_bands);
  tcase_add_test (tcase, test_fractions_round_outward);
  add_table_test (tcase, test_regions_in_fields_and_packed_formats, samplings);
  tcase_add_test (tcase, test_regions_and_blocks_in_bands);
  tcase_add_test (tcase, test_each_frame_has_its_own_metas);
  tcase_add_test (tcase, test_a_star_takes_any_meta_after_the_listed_regions);
  tcase_add_test (tcase, test_no_meta_means_no_region);
  tcase_add_test (tcase, test_hundreds_of_regions);
  tcase_add_test (tcase, test_a_large_face_gets_eight_blocks);
  tcase_add_test (tcase, test_bad_regions_while_playing_select_the_whole_frame);
  tcase_add_test (tcase, test_a_refused_radius_leaves_new_regions_in_force);
  tcase_add_test (tcase,
      test_regions_that_cannot_be_planned_select_the_whole_frame);
  tcase_add_test (tcase, test_bad_regions_at_the_start_are_an_error);
  tcase_add_test (tcase, test_controlled_values_apply_to_their_own_frame);
  return suite;
}

GST_CHECK_MAIN (filterregions)
