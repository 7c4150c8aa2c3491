/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* climagefilter's sink_matte as a stream: frames that have no matte, the pad's
 * life, copies, compiling, and mattes that are refused. */

#include "detected.h"
#include "matted.h"

#define BLUR .sigma = 1.5
#define WIDTH 208
#define HEIGHT 72

static const MatteSpec small = { .format = "GRAY8", .width = 24, .height = 17 };
static const Area corner = { 13, 7, 41, 19 };

static GstVideoInfo
start_frames (Rig *rig, const Filter *filter)
{
  set_filter (rig->element, filter);
  return set_video_caps (rig, "NV12", WIDTH, HEIGHT);
}

static void
check_with_new_matte (Rig *rig, const GstVideoInfo *info, Filter filter)
{
  filter.matte = send_matte (rig, &small);
  check_frame (rig, info, LAYOUT_PLAIN, &filter);
}

static GstBuffer *
in_second (GstBuffer *buffer, guint second)
{
  GST_BUFFER_PTS (buffer) = second * GST_SECOND;
  GST_BUFFER_DURATION (buffer) = GST_SECOND;
  return buffer;
}

static const Matte *
send_timed_matte (Rig *rig, guint second)
{
  const Matte *matte;

  push_matte (rig, &small,
      in_second (make_matte (rig, &small, &matte), second));
  return matte;
}

static void
check_timed_frame (Rig *rig, const GstVideoInfo *info, guint second,
    const Filter *filter)
{
  g_autoptr (GstBuffer) input = in_second (random_buffer (info->size), second);
  g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));

  assert_filtered (input, info, output, filter);
}

/* None of these settings may uncover a frame that lacks its matte. */
static const Filter settings[] = {
  { BLUR },
  { BLUR, .invert = TRUE },
  { BLUR, .regions = &corner, .n_regions = 1 },
  { BLUR, .regions = &corner, .n_regions = 1, .invert = TRUE },
  { .name = "pixelate", .block_size = 12, .invert = TRUE },
};

static Filter
on_whole_frame (const Filter *filter)
{
  return (Filter){ .name = filter->name,
    .sigma = filter->sigma,
    .block_size = filter->block_size };
}

GST_START_TEST (test_live_frame_before_the_first_matte_is_filtered_whole)
{
  Filter filter = settings[__i__];
  const Filter whole = on_whole_frame (&filter);
  g_autoptr (Rig) rig = matted_rig_new ("");

  gst_harness_set_live (rig->harness, TRUE);
  gst_harness_use_testclock (rig->harness);

  const GstVideoInfo info = start_frames (rig, &filter);
  g_autoptr (GstBuffer) input = in_second (random_buffer (info.size), 0);

  gst_harness_push (rig->harness, gst_buffer_ref (input));
  fail_unless (gst_harness_crank_single_clock_wait (rig->harness));
  g_autoptr (GstBuffer) output = gst_harness_pull (rig->harness);
  assert_filtered (input, &info, output, &whole);

  filter.matte = send_timed_matte (rig, 1);
  check_timed_frame (rig, &info, 1, &filter);
}
GST_END_TEST;

GST_START_TEST (test_frames_are_filtered_whole_if_the_mattes_end_empty)
{
  const Filter whole = on_whole_frame (&settings[__i__]);
  g_autoptr (Rig) rig = matted_rig_new ("");
  const GstVideoInfo info = start_frames (rig, &settings[__i__]);

  gst_harness_push_event (matte_harness (rig), gst_event_new_eos ());
  for (guint second = 0; second < 2; second++)
    check_timed_frame (rig, &info, second, &whole);
}
GST_END_TEST;

GST_START_TEST (test_frames_in_a_first_gap_are_filtered_whole)
{
  Filter filter = settings[__i__];
  const Filter whole = on_whole_frame (&filter);
  g_autoptr (Rig) rig = matted_rig_new ("");
  const GstVideoInfo info = start_frames (rig, &filter);

  gst_harness_set_src_caps (matte_harness (rig), matte_caps (&small));
  gst_harness_push_event (matte_harness (rig),
      gst_event_new_gap (0, GST_SECOND));
  check_timed_frame (rig, &info, 0, &whole);
  filter.matte = send_timed_matte (rig, 1);
  check_timed_frame (rig, &info, 1, &filter);
}
GST_END_TEST;

GST_START_TEST (test_bad_regions_overrule_the_matte)
{
  const Filter filter = { BLUR, .invert = __i__ };
  g_autoptr (Rig) rig = matted_rig_new ("");
  const GstVideoInfo info = start_frames (rig, &filter);

  check_with_new_matte (rig, &info, filter);
  g_object_set (rig->element, "regions", "left", NULL);
  expect_message (rig->bus, GST_MESSAGE_WARNING, "regions: ");
  send_matte (rig, &small);
  check_frame (rig, &info, LAYOUT_PLAIN, &(Filter){ BLUR });
  g_object_set (rig->element, "regions", "", NULL);
  check_with_new_matte (rig, &info, filter);
}
GST_END_TEST;

GST_START_TEST (test_a_bad_detection_overrules_the_matte)
{
  const Filter filter = { BLUR, .roi_type = "face", .invert = __i__ };
  g_autoptr (Rig) rig = matted_rig_new ("roi-hold=0");
  const GstVideoInfo info = start_frames (rig, &filter);
  g_autoptr (GstBuffer) input = random_buffer (info.size);

  check_with_new_matte (rig, &info, filter);
  add_detection (input, IN_REGION_META, "face", (Area){ 50, 20, -30, 10 });
  send_matte (rig, &small);
  g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));
  assert_filtered (input, &info, output, &(Filter){ BLUR });
  expect_message (rig->bus, GST_MESSAGE_WARNING, "whole");
  check_with_new_matte (rig, &info, filter);
}
GST_END_TEST;

GST_START_TEST (test_pad_comes_and_goes_while_playing)
{
  const Filter *filter = &settings[__i__];
  g_autoptr (Rig) rig = rig_new ("climagefilter");
  const GstVideoInfo info = start_frames (rig, filter);

  for (guint round = 0; round < 2; round++) {
    check_frame (rig, &info, LAYOUT_PLAIN, filter);
    request_matte (rig);
    check_with_new_matte (rig, &info, *filter);
    check_with_new_matte (rig, &info, *filter);
    release_matte (rig);
  }
  check_frame (rig, &info, LAYOUT_PLAIN, filter);
}
GST_END_TEST;

/* All are queued before the first is looked at, so a matte that overwrote the
 * one before it too early would show. */
GST_START_TEST (test_each_frame_in_flight_keeps_its_matte)
{
  enum
  {
    N_FRAMES = 12
  };
  Filter filter = { BLUR };
  g_autoptr (Rig) rig = matted_rig_new ("");
  const GstVideoInfo info = start_frames (rig, &filter);
  g_autoptr (GstBuffer) input = random_buffer (info.size);
  const Matte *mattes[N_FRAMES];

  for (gint i = 0; i < N_FRAMES; i++)
    mattes[i] = send_matte (rig,
        &(MatteSpec){ .format = "uint8",
            .width = 20 + i / 3 % 2 * 50,
            .height = 17 });
  for (guint i = 0; i < N_FRAMES; i++)
    gst_harness_push (rig->harness, gst_buffer_ref (input));
  for (guint i = 0; i < N_FRAMES; i++) {
    g_autoptr (GstBuffer) output = gst_harness_pull (rig->harness);

    filter.matte = mattes[i];
    assert_filtered (input, &info, output, &filter);
  }
}
GST_END_TEST;

GST_START_TEST (test_a_matte_on_the_device_stays_there)
{
  lower_limits ("unified-memory=0");
  Filter filter = { BLUR };
  g_autoptr (Rig) upload = rig_new ("clupload");
  g_autoptr (Rig) rig = matted_rig_new ("");
  const GstVideoInfo info = start_frames (rig, &filter);
  MatteSpec spec = small;

  spec.format = __i__ ? "float32" : "GRAY8";
  gst_harness_set_src_caps (upload->harness, matte_caps (&spec));
  for (guint i = 0; i < 3; i++) {
    push_matte (rig, &spec,
        rig_process (upload, make_matte (rig, &spec, &filter.matte)));
    check_frame (rig, &info, LAYOUT_PLAIN, &filter);
  }
  fail_unless (stat_of (upload->element, "bytes-uploaded") > 0);
  assert_equals_uint64 (stat_of (upload->element, "bytes-downloaded"), 0);
  assert_equals_uint64 (stat_of (rig->element, "bytes-uploaded"),
      3 * info.size);
}
GST_END_TEST;

GST_START_TEST (test_a_still_is_uploaded_once_while_settings_change)
{
  enum
  {
    N_FRAMES = 12
  };

  lower_limits ("unified-memory=0");
  let_device_close ();
  Filter filter = { BLUR };
  g_autoptr (Rig) rig = matted_rig_new ("");
  const GstVideoInfo info = start_frames (rig, &filter);
  guint64 built = 0;

  filter.matte = send_matte (rig, &small);
  gst_harness_push_event (matte_harness (rig), gst_event_new_eos ());
  for (guint i = 0; i < N_FRAMES; i++) {
    filter.sigma = 1.5 + 0.25 * MAX (i, 1) - 0.25;
    filter.invert = i % 4 == 3;
    g_object_set (rig->element, "sigma", filter.sigma, "invert-regions",
        filter.invert, NULL);
    check_frame (rig, &info, LAYOUT_PLAIN, &filter);
    if (i == 3)
      built = stat_of (rig->element, "programs-built");
  }
  assert_equals_uint64 (stat_of (rig->element, "bytes-uploaded"),
      N_FRAMES * info.size + (gsize) small.width * small.height);
  assert_equals_uint64 (stat_of (rig->element, "programs-built"), built);
}
GST_END_TEST;

GST_START_TEST (test_late_frames_are_dropped_with_their_mattes)
{
  Filter filter = { BLUR };
  g_autoptr (Rig) rig = matted_rig_new ("");
  const GstVideoInfo info = start_frames (rig, &filter);

  gst_harness_push_upstream_event (rig->harness,
      gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 1.5, 0, GST_SECOND * 3 / 2));
  for (guint second = 0; second < 3; second++)
    filter.matte = send_timed_matte (rig, second);
  for (guint second = 0; second < 2; second++)
    gst_harness_push (rig->harness,
        in_second (random_buffer (info.size), second));
  check_timed_frame (rig, &info, 2, &filter);

  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (rig->bus, GST_MESSAGE_QOS);
  fail_unless (message != NULL);
  assert_equals_uint64 (stat_of (rig->element, "buffers"), 1);
}
GST_END_TEST;

/* The matte's kind is not known yet, and the first frame may lack one. */
GST_START_TEST (test_query_plan_compiles_for_every_matte)
{
  Filter filter = settings[__i__ ? 4 : 2];
  const Filter whole = on_whole_frame (&filter);

  let_device_close ();
  g_autoptr (Rig) rig = matted_rig_new ("");
  g_autoptr (GstStructure) plan = NULL;
  GstVideoInfo info;

  set_filter (rig->element, &filter);
  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_NV12, WIDTH, HEIGHT);
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&info);
  g_signal_emit_by_name (rig->element, "query-plan", caps, &plan);
  fail_if (gst_structure_has_field (plan, "error"));
  const guint64 built = stat_of (rig->element, "programs-built");

  gst_harness_set_src_caps (rig->harness, gst_caps_ref (caps));
  gst_harness_set_src_caps (matte_harness (rig), matte_caps (&small));
  gst_harness_push_event (matte_harness (rig),
      gst_event_new_gap (0, GST_SECOND));
  check_timed_frame (rig, &info, 0, &whole);
  for (guint i = 0; i < G_N_ELEMENTS (matte_kinds); i++) {
    MatteSpec spec = matte_kinds[i];

    spec.width = spec.height = 9 + (gint) i;
    filter.matte = send_matte (rig, &spec);
    check_frame (rig, &info, LAYOUT_PLAIN, &filter);
  }
  fail_unless (built > 0);
  assert_equals_uint64 (stat_of (rig->element, "programs-built"), built);
  assert_equals_string (plan_string (rig->element, "kernel"),
      gst_structure_get_string (plan, "kernel"));
}
GST_END_TEST;

static const gchar *const unlinkable[] = {
  "video/x-raw,format=RGB",
  "video/x-raw,format=I420",
  "audio/x-raw",
  TENSOR_CAPS ("int32", "8:8"),
  TENSOR_CAPS ("float64", "8:8"),
};

GST_START_TEST (test_other_formats_do_not_link)
{
  g_autoptr (GError) error = NULL;
  g_autofree gchar *line = g_strdup_printf (
      "climagefilter name=f ! fakesink fakesrc ! %s ! f.sink_matte",
      unlinkable[__i__]);
  g_autoptr (GstElement) pipeline =
      gst_parse_launch_full (line, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);

  fail_unless (pipeline == NULL);
  fail_unless (g_error_matches (error, GST_PARSE_ERROR, GST_PARSE_ERROR_LINK));
}
GST_END_TEST;

/* A decoder is linked before it knows its format. */
GST_START_TEST (test_other_formats_that_come_later_are_an_error)
{
  g_autoptr (Rig) rig = matted_rig_new ("");
  g_autoptr (GstCaps) colour = gst_caps_from_string (
      "video/x-raw,format=RGB,width=8,height=8,framerate=0/1");

  gst_pad_push_event (matte_harness (rig)->srcpad, gst_event_new_caps (colour));
  expect_message (rig->bus, GST_MESSAGE_ERROR, "sink_matte: This pad does not");
}
GST_END_TEST;

static const struct
{
  const gchar *caps;
  guint size;
} unusable[] = {
  /* Channels first, channels last, and batches. */
  { TENSOR_CAPS ("uint8", "8:8:2:1"), 128 },
  { TENSOR_CAPS ("float32", "2:8:8:1"), 512 },
  { TENSOR_CAPS ("uint8", "8:8:1:3"), 192 },
  { TENSOR_CAPS ("uint8", "1:8:8:3"), 192 },
  /* Buffers that are too short. */
  { TENSOR_CAPS ("float32", "8:8"), 64 },
  { "video/x-raw,format=GRAY8,width=8,height=8,framerate=0/1", 63 },
  /* It fits the largest allocation as it comes, but not as float32. */
  { TENSOR_CAPS ("uint8", "400:400"), 160000 },
};

GST_START_TEST (test_an_unusable_matte_is_an_error_that_names_the_pad)
{
  lower_limits ("max-alloc=500000");
  expect_launch_error ("sink_matte",
      "videotestsrc ! video/x-raw,format=NV12,width=%d,height=%d ! "
      "climagefilter name=f sigma=1.5 ! fakesink "
      "fakesrc format=time num-buffers=1 filltype=zero sizetype=fixed "
      "sizemax=%u ! %s ! f.sink_matte",
      WIDTH, HEIGHT, unusable[__i__].size, unusable[__i__].caps);
}
GST_END_TEST;

static Suite *
mattestream_suite (void)
{
  Suite *suite;
  TCase *tcase = new_matte_suite ("mattestream", &suite);

  add_table_test (tcase,
      test_live_frame_before_the_first_matte_is_filtered_whole, settings);
  add_table_test (tcase, test_frames_are_filtered_whole_if_the_mattes_end_empty,
      settings);
  add_table_test (tcase, test_frames_in_a_first_gap_are_filtered_whole,
      settings);
  tcase_add_loop_test (tcase, test_bad_regions_overrule_the_matte, 0, 2);
  tcase_add_loop_test (tcase, test_a_bad_detection_overrules_the_matte, 0, 2);
  add_table_test (tcase, test_pad_comes_and_goes_while_playing, settings);
  tcase_add_test (tcase, test_each_frame_in_flight_keeps_its_matte);
  tcase_add_test (tcase, test_late_frames_are_dropped_with_their_mattes);
  add_table_test (tcase, test_other_formats_do_not_link, unlinkable);
  add_table_test (tcase, test_an_unusable_matte_is_an_error_that_names_the_pad,
      unusable);
  tcase_add_loop_test (tcase, test_a_matte_on_the_device_stays_there, 0, 2);
  tcase_add_test (tcase, test_a_still_is_uploaded_once_while_settings_change);
  tcase_add_loop_test (tcase, test_query_plan_compiles_for_every_matte, 0, 2);
  tcase_add_test (tcase, test_other_formats_that_come_later_are_an_error);
  return suite;
}

GST_CHECK_MAIN (mattestream)
