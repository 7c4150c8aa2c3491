/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The width and height of clkernel's output. */

#include "detected.h"
#include "samples.h"

/* Repeats the picture over the output, from its last pixel backwards. */
#define REPEAT \
  HEAD ("k", "") \
  "const int2 size = (int2) (get_global_size (0), get_global_size (1)); " \
  "write_imagef (dst, p, read_imagef (src, (size - 1 - p) % get_image_dim " \
  "(src))); }"

static void
assert_component_repeated (const GstVideoFrame *from, const GstVideoFrame *to,
    guint c)
{
  const guint width = GST_VIDEO_FRAME_COMP_WIDTH (to, c);
  const guint height = GST_VIDEO_FRAME_COMP_HEIGHT (to, c);

  for (guint i = 0; i < width * height; i++) {
    const guint x = i % width;
    const guint y = i / width;
    const guint given = sample_at (from, c,
        (width - 1 - x) % GST_VIDEO_FRAME_COMP_WIDTH (from, c),
        (height - 1 - y) % GST_VIDEO_FRAME_COMP_HEIGHT (from, c));

    if (sample_at (to, c, x, y) != MIN (given, white_of (to)))
      fail ("component %u at %u,%u: %u for %u", c, x, y,
          sample_at (to, c, x, y), given);
  }
}

static void
check_size (Rig *rig, const GstVideoInfo *info, guint width, guint height)
{
  g_autoptr (GstBuffer) input = random_frame (info);
  g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));
  const GstVideoInfo result = output_info (rig);
  GstVideoFrame from;
  GstVideoFrame to;

  assert_equals_int (result.width, width);
  assert_equals_int (result.height, height);
  fail_unless (gst_video_frame_map (&from, info, input, GST_MAP_READ));
  fail_unless (gst_video_frame_map (&to, &result, output, GST_MAP_READ));
  for (guint i = 0; i < GST_VIDEO_INFO_N_COMPONENTS (info); i++)
    assert_component_repeated (&from, &to, i);
  gst_video_frame_unmap (&from);
  gst_video_frame_unmap (&to);
}

static const gchar *const formats[] = { "RGBA", "NV12", "I420_10LE" };

GST_START_TEST (test_size_may_change_with_any_frame)
{
  skip_without_images ();

  static const guint sizes[][2] = { { 61, 9 }, { 0, 31 }, { 0, 0 }, { 40, 0 },
    { 1, 1 } };
  g_autoptr (Rig) rig = rig_for (REPEAT, "width=61 height=9");
  const GstVideoInfo info = set_video_caps (rig, formats[__i__], 40, 18);

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    const guint *size = sizes[i];

    if (i > 0)
      g_object_set (rig->element, "width", size[0], "height", size[1], NULL);
    check_size (rig, &info, size[0] != 0 ? size[0] : 40,
        size[1] != 0 ? size[1] : 18);
  }
}
GST_END_TEST;

GST_START_TEST (test_open_side_follows_the_input)
{
  skip_without_images ();

  g_autoptr (Rig) rig = rig_for (REPEAT, "width=40");

  for (guint side = 9; side <= 18; side += 9) {
    const GstVideoInfo info = set_video_caps (rig, "RGBA", side, side);

    check_size (rig, &info, 40, side);
  }
}
GST_END_TEST;

GST_START_TEST (test_size_that_downstream_refuses_waits_until_it_does_not)
{
  skip_without_images ();

  g_autoptr (Rig) rig = rig_for (REPEAT, "");

  gst_harness_set_sink_caps_str (rig->harness, "video/x-raw,width=40");
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 40, 18);
  g_object_set (rig->element, "width", 61, NULL);
  check_size (rig, &info, 40, 18);
  check_size (rig, &info, 40, 18);
  expect_message (rig->bus, GST_MESSAGE_WARNING, "frames of width=61");

  gst_harness_set_sink_caps_str (rig->harness, "video/x-raw,width=61");
  check_size (rig, &info, 61, 18);
}
GST_END_TEST;

GST_START_TEST (test_size_beyond_the_device_is_refused_while_playing)
{
  skip_without_images ();

  static const struct
  {
    guint side;
    const gchar *message;
  } sizes[] = { { 65, "needs an image of 65x65" },
    { G_MAXINT, "describe no frame" } };

  lower_limits ("image-size=64");
  g_autoptr (Rig) rig = rig_for (REPEAT, "");
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 40, 18);

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    g_object_set (rig->element, "width", sizes[i].side, "height", sizes[i].side,
        NULL);
    check_size (rig, &info, 40, 18);
    expect_message (rig->bus, GST_MESSAGE_WARNING, sizes[i].message);
  }
}
GST_END_TEST;

/* What downstream takes, and what upstream may then give, if anything. */
static const gchar *const upstream_caps[][2] = {
  { "video/x-raw,width=64,height=30", "video/x-raw,width=7,height=30" },
  { "video/x-raw,width=[1,100],height=[20,40],pixel-aspect-ratio=1/1",
      "video/x-raw,width=4000,height=20,pixel-aspect-ratio=4/3" },
  { "video/x-raw,width=63", NULL },
};

GST_START_TEST (test_caps_are_mapped_upstream)
{
  const gchar *const *row = upstream_caps[__i__];
  g_autoptr (Rig) rig = rig_for (REPEAT, "width=64");
  g_autoptr (GstCaps) too_high = gst_caps_from_string ("video/x-raw,height=41");

  gst_harness_set_sink_caps_str (rig->harness, row[0]);
  g_autoptr (GstCaps) answer =
      gst_pad_peer_query_caps (rig->harness->srcpad, NULL);
  g_autoptr (GstCaps) expected =
      gst_caps_from_string (row[1] != NULL ? row[1] : "ANY");

  assert_equals_int (gst_caps_can_intersect (answer, expected), row[1] != NULL);
  fail_if (gst_caps_can_intersect (answer, too_high));
}
GST_END_TEST;

/* The input's pixel aspect ratio is 16/15. */
static const struct
{
  const gchar *downstream;
  gint ratio[2];
} ratios[] = {
  { "video/x-raw", { 16, 15 } },
  { "video/x-raw,pixel-aspect-ratio=[1/100,100/1]", { 16, 15 } },
  { "video/x-raw,pixel-aspect-ratio=1/1; video/x-raw", { 16, 15 } },
  { "video/x-raw,pixel-aspect-ratio=1/1", { 1, 1 } },
};

GST_START_TEST (test_pixels_keep_their_shape_unless_downstream_says_otherwise)
{
  skip_without_images ();

  g_autoptr (Rig) rig = rig_for (REPEAT, "width=40");

  gst_harness_set_sink_caps_str (rig->harness, ratios[__i__].downstream);
  gst_harness_set_src_caps_str (rig->harness,
      "video/x-raw,format=RGBA,width=30,height=18,framerate=0/1,"
      "pixel-aspect-ratio=16/15");
  assert_equals_int (output_info (rig).par_n, ratios[__i__].ratio[0]);
  assert_equals_int (output_info (rig).par_d, ratios[__i__].ratio[1]);
}
GST_END_TEST;

GST_START_TEST (test_detections_are_scaled)
{
  skip_without_images ();

  g_autoptr (Rig) rig = rig_for (REPEAT, "width=40 height=18");
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 20, 36);

  for (guint kind = 0; kind < N_META_KINDS; kind++) {
    GstBuffer *input = random_frame (&info);

    add_detection (input, kind, "face", (Area){ 3, 8, 10, 20 });
    g_autoptr (GstBuffer) output = rig_process (rig, input);
    assert_detection (output, kind, (Area){ 6, 4, 20, 10 });
  }
}
GST_END_TEST;

/* No tile but 1 divides the input. */
GST_START_TEST (test_tiles_are_planned_for_the_output)
{
  skip_without_images ();
  skip_without_usual_groups ();

  g_autoptr (Rig) rig = rig_for (REPEAT, "width=16 height=8 tile-size=4");
  const GstVideoInfo info = set_video_caps (rig, "NV12", 13, 7);
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&info);
  g_autoptr (GstStructure) plan = NULL;
  guint width = 0;

  check_size (rig, &info, 16, 8);
  assert_equals_int (plan_uint (rig->element, "tile-width"), 4);
  g_object_set (rig->element, "tile-size", 0, NULL);
  g_signal_emit_by_name (rig->element, "query-plan", caps, &plan);
  gst_structure_get_uint (plan, "tile-width", &width);
  assert_equals_int (width, 16);
}
GST_END_TEST;

static Suite *
kernelsizes_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("kernelsizes", &suite);

  add_table_test (tcase, test_size_may_change_with_any_frame, formats);
  tcase_add_test (tcase, test_open_side_follows_the_input);
  tcase_add_test (tcase,
      test_size_that_downstream_refuses_waits_until_it_does_not);
  tcase_add_test (tcase, test_size_beyond_the_device_is_refused_while_playing);
  add_table_test (tcase, test_caps_are_mapped_upstream, upstream_caps);
  add_table_test (tcase,
      test_pixels_keep_their_shape_unless_downstream_says_otherwise, ratios);
  tcase_add_test (tcase, test_detections_are_scaled);
  tcase_add_test (tcase, test_tiles_are_planned_for_the_output);
  return suite;
}

GST_CHECK_MAIN (kernelsizes)
