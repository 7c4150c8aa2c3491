/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How elements read, hold and move detections, in each kind of meta. */

#include "detected.h"

#define HIDE "climagefilter filter=pixelate roi-type="
#define WIDTH 321
#define HEIGHT 240

static const Area face = { 40, 30, 100, 100 };
static const Area whole = { 0, 0, WIDTH, HEIGHT };

static GstVideoInfo
set_caps (Rig *rig)
{
  return set_video_caps (rig, "GRAY8", WIDTH, HEIGHT);
}

static GstBuffer *
frame_at (const GstVideoInfo *info, GstClockTime time)
{
  GstBuffer *frame = random_buffer (info->size);

  GST_BUFFER_PTS (frame) = time;
  return frame;
}

static GstBuffer *
frame_with (const GstVideoInfo *info, GstClockTime time, MetaKind kind,
    const gchar *type, Area box)
{
  GstBuffer *frame = frame_at (info, time);

  add_detection (frame, kind, type, box);
  return frame;
}

/* Takes @frame, and expects just the @count @boxes to be pixelated. */
static void
expect_hidden (Rig *rig, const GstVideoInfo *info, GstBuffer *frame,
    const Area *boxes, guint count)
{
  g_autoptr (GstBuffer) input = frame;
  g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));

  assert_filtered (input, info, output,
      &(Filter){ .name = "pixelate",
          .roi_type = "*",
          .regions = boxes,
          .n_regions = count });
}

#define skip_unreadable_kind() \
  skip_unless (__i__ < N_META_KINDS, "it needs the analytics library")

GST_START_TEST (test_roi_type_is_a_list_in_any_letter_case)
{
  skip_unreadable_kind ();

  static const struct
  {
    const gchar *roi_type;
    const gchar *label;
    guint n_hidden;
  } cases[] = {
    { "face", "Face", 1 },
    { "FACE", "face", 1 },
    { "face,plate", "plate", 1 },
    { " face , plate,", "face", 1 },
    { "license plate", "License Plate", 1 },
    { "visage,été", "ÉTÉ", 1 },
    { "tabby", "tabby, tabby cat", 1 },
    { "car,*", NULL, 1 },
    { "face,plate", "faceplate", 0 },
    { "face", NULL, 0 },
    { "face", "\xff", 0 },
  };
  g_autoptr (Rig) rig = rig_new (HIDE "car");
  const GstVideoInfo info = set_caps (rig);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_object_set (rig->element, "roi-type", cases[i].roi_type, NULL);
    expect_hidden (rig, &info,
        frame_with (&info, GST_CLOCK_TIME_NONE, __i__, cases[i].label, face),
        &face, cases[i].n_hidden);
  }
}
GST_END_TEST;

GST_START_TEST (test_bad_roi_type_is_an_error_or_hides_the_whole_frame)
{
  static const gchar *const bad[] = { "face;plate", ",", " ", "caf\xe9" };
  g_autoptr (Rig) rig = rig_new (HIDE "face");
  const GstVideoInfo info = set_caps (rig);

  for (guint i = 0; i < G_N_ELEMENTS (bad); i++) {
    g_object_set (rig->element, "roi-type", bad[i], NULL);
    expect_message (rig->bus, GST_MESSAGE_WARNING, "filtered whole");
    expect_hidden (rig, &info, frame_at (&info, 0), &whole, 1);
    g_object_set (rig->element, "roi-type", "face", NULL);
    expect_hidden (rig, &info, frame_at (&info, 0), NULL, 0);
  }
  expect_launch_error ("not a list of names",
      "videotestsrc ! " HIDE "\"face;plate\" ! fakesink");
}
GST_END_TEST;

GST_START_TEST (test_a_missed_detection_is_held_for_half_a_second)
{
  skip_unreadable_kind ();

  g_autoptr (Rig) rig = rig_new (HIDE "face");
  const GstVideoInfo info = set_caps (rig);

  expect_hidden (rig, &info, frame_with (&info, 0, __i__, "face", face), &face,
      1);
  expect_hidden (rig, &info, frame_at (&info, 40 * GST_MSECOND), &face, 1);
  expect_hidden (rig, &info, frame_at (&info, 500 * GST_MSECOND), &face, 1);
  expect_hidden (rig, &info, frame_at (&info, 501 * GST_MSECOND), NULL, 0);
}
GST_END_TEST;

GST_START_TEST (test_only_an_overlap_of_the_same_type_replaces_a_held_box)
{
  const Area boxes[] = { { 200, 10, 50, 50 }, { 60, 40, 96, 96 }, face };
  g_autoptr (Rig) rig = rig_new (HIDE "face,plate");
  const GstVideoInfo info = set_caps (rig);

  expect_hidden (rig, &info, frame_with (&info, 0, 0, "face", face), &face, 1);
  expect_hidden (rig, &info, frame_with (&info, 1, 0, "plate", boxes[1]),
      boxes + 1, 2);
  expect_hidden (rig, &info, frame_with (&info, 2, 0, "face", boxes[0]), boxes,
      3);
  expect_hidden (rig, &info, frame_with (&info, 3, 0, "face", boxes[1]), boxes,
      2);
  g_object_set (rig->element, "roi-type", "plate", NULL);
  expect_hidden (rig, &info, frame_at (&info, 4), boxes + 1, 1);
}
GST_END_TEST;

static const gchar *const hold_enders[] = { "roi-hold=0", "untimed", "flush",
  "stream-start", "invert-regions" };

GST_START_TEST (test_what_ends_a_hold)
{
  const gchar *ender = hold_enders[__i__];
  const gboolean inverts = g_str_equal (ender, "invert-regions");
  g_autoptr (Rig) rig = rig_new (HIDE "face %s",
      inverts          ? "invert-regions=true"
          : __i__ == 0 ? ender
                       : "");
  const GstVideoInfo info = set_caps (rig);
  g_autoptr (GstBuffer) next = frame_at (&info,
      g_str_equal (ender, "untimed") ? GST_CLOCK_TIME_NONE : 1);
  GstSegment segment;

  gst_buffer_unref (rig_process (rig, frame_with (&info, 0, 0, "face", face)));
  gst_segment_init (&segment, GST_FORMAT_TIME);
  if (g_str_equal (ender, "flush")) {
    gst_harness_push_event (rig->harness, gst_event_new_flush_start ());
    gst_harness_push_event (rig->harness, gst_event_new_flush_stop (TRUE));
  } else if (g_str_equal (ender, "stream-start")) {
    gst_harness_push_event (rig->harness, gst_event_new_stream_start ("next"));
  }
  gst_harness_push_event (rig->harness, gst_event_new_segment (&segment));

  g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (next));
  assert_filtered (next, &info, output,
      &(Filter){ .name = "pixelate", .roi_type = "face", .invert = inverts });
}
GST_END_TEST;

GST_START_TEST (test_a_hold_outlasts_dropped_frames_and_new_sizes)
{
  g_autoptr (Rig) rig = rig_new (HIDE "face");
  GstVideoInfo info = set_caps (rig);

  gst_harness_push_upstream_event (rig->harness,
      gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 1.5, 0, 20 * GST_MSECOND));
  gst_harness_push (rig->harness, frame_with (&info, 0, 0, "face", face));
  assert_equals_int (gst_harness_buffers_received (rig->harness), 0);
  expect_hidden (rig, &info, frame_at (&info, 40 * GST_MSECOND), &face, 1);

  info = set_video_caps (rig, "GRAY8", 2 * WIDTH, HEIGHT / 2);
  expect_hidden (rig, &info, frame_at (&info, 80 * GST_MSECOND),
      &(Area){ 80, 15, 200, 50 }, 1);
}
GST_END_TEST;

GST_START_TEST (test_a_box_past_the_edge_is_clipped_by_a_flip)
{
  skip_unreadable_kind ();

  g_autoptr (Rig) rig =
      rig_new ("cltranspose video-direction=horiz ! " HIDE "face");
  const GstVideoInfo info = set_caps (rig);

  /* Enough for the pools to hand out each buffer again. */
  for (gint i = 0; i < 12; i++) {
    g_autoptr (GstBuffer) output = rig_process (rig,
        frame_with (&info, GST_CLOCK_TIME_NONE, __i__, "face",
            (Area){ -4, i, 100, 100 }));

    assert_detection (output, __i__, (Area){ WIDTH - 96, i, 96, 100 });
  }
}
GST_END_TEST;

/* Each with where the face of the test below ends up. */
static const struct
{
  const gchar *line;
  Area box;
} croppers[] = {
  { "climagefilter", { 0, 10, 90, 100 } },
  { "cltranspose video-direction=90r", { HEIGHT - 110, 0, 100, 90 } },
  { "clupload ! video/x-raw(memory:CLMemory) ! cldownload",
      { 0, 10, 90, 100 } },
  { "clmatmul matrix=0,0,1;0,1,0;1,0,0", { 0, 10, 90, 100 } },
  { "clkernel source=\"kernel void k (write_only image2d_t dst, unsigned int "
    "index, read_only image2d_t src) {}\"",
      { 0, 10, 90, 100 } },
};

GST_START_TEST (test_an_element_that_applies_a_crop_moves_the_detections)
{
  g_autoptr (Rig) rig = rig_new ("%s", croppers[__i__].line);
  GstVideoInfo uncropped;

  set_video_caps (rig, "RGBx", WIDTH, HEIGHT);
  gst_video_info_set_format (&uncropped, GST_VIDEO_FORMAT_RGBx, 400, 300);
  for (guint kind = 0; kind < N_META_KINDS; kind++) {
    GstBuffer *input = frame_with (&uncropped, kind, kind, "face", face);

    add_crop (input, &uncropped, (Area){ 50, 20, WIDTH, HEIGHT });
    g_autoptr (GstBuffer) output = rig_process (rig, input);
    fail_unless (gst_buffer_get_video_crop_meta (output) == NULL);
    assert_detection (output, kind, croppers[__i__].box);
  }
}
GST_END_TEST;

GST_START_TEST (test_a_malformed_box_hides_the_whole_frame_with_one_warning)
{
  skip_unreadable_kind ();

  static const Area malformed[] = { { 90, 90, -50, 50 },
    { 0, 0, 9, G_MININT } };
  g_autoptr (Rig) rig = rig_new (HIDE "face region-shape=ellipse");
  g_autoptr (Rig) flip = rig_new ("cltranspose video-direction=180");
  const GstVideoInfo info = set_caps (rig);

  set_caps (flip);
  expect_hidden (rig, &info, frame_with (&info, 0, __i__, "car", malformed[0]),
      NULL, 0);
  for (guint i = 0; i < G_N_ELEMENTS (malformed); i++) {
    GstBuffer *frame = frame_with (&info, 0, __i__, "face", malformed[i]);

    expect_hidden (rig, &info, gst_buffer_ref (frame), &whole, 1);
    expect_hidden (rig, &info, rig_process (flip, frame), &whole, 1);
  }
  expect_message (rig->bus, GST_MESSAGE_WARNING, "negative size");
}
GST_END_TEST;

GST_START_TEST (test_boxes_at_the_ends_of_the_integers_are_clipped)
{
  skip_unreadable_kind ();

  static const Area boxes[] = { { -9, -9, G_MAXINT, G_MAXINT },
    { G_MAXINT, G_MAXINT, G_MAXINT, G_MAXINT },
    { G_MININT, G_MININT, G_MAXINT, G_MAXINT } };
  g_autoptr (Rig) rig = rig_new (HIDE "face roi-hold=0");
  g_autoptr (Rig) flip = rig_new ("cltranspose video-direction=180");
  const GstVideoInfo info = set_caps (rig);

  set_caps (flip);
  for (guint i = 0; i < G_N_ELEMENTS (boxes); i++) {
    GstBuffer *frame = frame_with (&info, 0, __i__, "face", boxes[i]);

    expect_hidden (rig, &info, gst_buffer_ref (frame), &whole, i == 0);
    expect_hidden (rig, &info, rig_process (flip, frame), &whole, i == 0);
  }
}
GST_END_TEST;

static gboolean
init_meta (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  return TRUE;
}

/* The meta stands in for that of a GStreamer newer than the build's. */
GST_START_TEST (test_unreadable_detections_hide_the_whole_frame)
{
  static const gchar *tags[] = { "video", "size", "orientation", NULL };

  skip_unless (!HAVE_ANALYTICS, "this build can read GstAnalyticsRelationMeta");
  const GstMetaInfo *relation = gst_meta_register (
      gst_meta_api_type_register ("GstAnalyticsRelationMetaAPI", tags),
      "GstAnalyticsRelationMeta", sizeof (GstMeta), init_meta, NULL, NULL);
  g_autoptr (Rig) rig = rig_new (HIDE "face");
  g_autoptr (Rig) flips =
      rig_new ("cltranspose method=rotate-180 ! cltranspose method=rotate-180");
  const GstVideoInfo info = set_caps (rig);
  GstBuffer *frame = frame_at (&info, 0);

  set_caps (flips);
  gst_buffer_add_meta (frame, relation, NULL);
  expect_hidden (rig, &info, gst_buffer_ref (frame), &whole, 1);
  expect_hidden (rig, &info, rig_process (flips, frame), &whole, 1);
  expect_message (rig->bus, GST_MESSAGE_WARNING, "this build cannot read");
  for (guint i = 0; i < 8; i++)
    expect_hidden (rig, &info, rig_process (flips, frame_at (&info, 0)), NULL,
        0);
}
GST_END_TEST;

#define add_test_for_kinds(tcase, test) \
  tcase_add_loop_test (tcase, test, 0, IN_RELATION_META + 1)

static Suite *
detections_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("detections", &suite);

  add_test_for_kinds (tcase, test_roi_type_is_a_list_in_any_letter_case);
  tcase_add_test (tcase,
      test_bad_roi_type_is_an_error_or_hides_the_whole_frame);
  add_test_for_kinds (tcase, test_a_missed_detection_is_held_for_half_a_second);
  tcase_add_test (tcase,
      test_only_an_overlap_of_the_same_type_replaces_a_held_box);
  add_table_test (tcase, test_what_ends_a_hold, hold_enders);
  tcase_add_test (tcase, test_a_hold_outlasts_dropped_frames_and_new_sizes);
  add_test_for_kinds (tcase, test_a_box_past_the_edge_is_clipped_by_a_flip);
  add_table_test (tcase,
      test_an_element_that_applies_a_crop_moves_the_detections, croppers);
  add_test_for_kinds (tcase,
      test_a_malformed_box_hides_the_whole_frame_with_one_warning);
  add_test_for_kinds (tcase,
      test_boxes_at_the_ends_of_the_integers_are_clipped);
  tcase_add_test (tcase, test_unreadable_detections_hide_the_whole_frame);
  return suite;
}

GST_CHECK_MAIN (detections)
