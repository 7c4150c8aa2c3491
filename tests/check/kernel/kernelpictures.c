/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The further pictures of clkernel: what the kernel gets, and pads that come,
 * go or stay silent. */

#include <math.h>

#include "samples.h"

#define PICTURE(name) ", read_only image2d_t " #name
#define WRITE(value) "write_imagef (dst, p, " #value "); }"

#define COPY HEAD ("k", "") WRITE (read_imagef (src, p))
#define SUM \
  HEAD ("k", PICTURE (b)) WRITE (read_imagef (src, p) + read_imagef (b, p))
#define SUM_AND_BIAS \
  HEAD ("k", PICTURE (b) ", int bias") \
  WRITE (read_imagef (src, p) + read_imagef (b, p) + bias / 255.0f)
#define DIFFERENCE \
  HEAD ("k", PICTURE (b)) \
  WRITE (fabs (read_imagef (src, p) - read_imagef (b, p)))
/* Each picture has a weight of its own. */
#define WEIGHTED \
  HEAD ("k", PICTURE (b) PICTURE (c)) \
  WRITE (read_imagef (src, p) + 2 * read_imagef (b, p) + 4 * read_imagef (c, p))
/* The second picture is repeated over the frame. */
#define BLEND \
  HEAD ("k", PICTURE (b)) \
  "write_imagef (dst, p, 0.25f * read_imagef (src, p) + " \
  "0.75f * read_imagef (b, p % get_image_dim (b))); }"

#define GRAY "video/x-raw,format=GRAY8,width=4,height=4,framerate=0/1"

typedef GstHarness Side;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Side, gst_harness_teardown)

static Side *
side_new (Rig *rig, const gchar *pad)
{
  Side *side = gst_harness_new_with_element (rig->element, pad, NULL);

  gst_harness_set_live (side, FALSE);
  gst_harness_set_src_caps_str (side, GRAY);
  return side;
}

static void
send_picture (Side *side, GstBuffer *picture)
{
  assert_equals_int (gst_harness_push (side, picture), GST_FLOW_OK);
}

static Side *
still_new (Rig *rig, const gchar *pad, guint8 value)
{
  Side *side = side_new (rig, pad);

  send_picture (side, flat_frame (value));
  fail_unless (gst_harness_push_event (side, gst_event_new_eos ()));
  return side;
}

static Rig *
gray_rig_for (const gchar *source, const gchar *properties)
{
  Rig *rig = rig_for (source, properties);

  gst_harness_set_live (rig->harness, FALSE);
  gst_harness_set_src_caps_str (rig->harness, GRAY);
  return rig;
}

static guint
process (Rig *rig, guint8 value)
{
  return value_of (rig_process (rig, flat_frame (value)));
}

/* A picture without alpha is opaque. */
static gdouble
level_at (const GstVideoFrame *frame, guint component, guint x, guint y)
{
  if (component >= GST_VIDEO_FRAME_N_COMPONENTS (frame))
    return 1;
  return fmin (1,
      (gdouble) sample_at (frame, component,
          x % GST_VIDEO_FRAME_COMP_WIDTH (frame, component),
          y % GST_VIDEO_FRAME_COMP_HEIGHT (frame, component)) /
          white_of (frame));
}

/* OpenCL lets a write be off by 0.6 of a code. */
static void
assert_blended (const GstVideoFrame frames[3])
{
  const GstVideoFrame *result = &frames[2];

  for (guint c = 0; c < GST_VIDEO_FRAME_N_COMPONENTS (result); c++) {
    const guint width = GST_VIDEO_FRAME_COMP_WIDTH (result, c);

    for (guint i = 0; i < width * GST_VIDEO_FRAME_COMP_HEIGHT (result, c);
         i++) {
      const guint x = i % width;
      const guint y = i / width;
      const gdouble expected = white_of (result) *
          (0.25 * level_at (&frames[0], c, x, y) +
              0.75 * level_at (&frames[1], c, x, y));

      if (fabs (sample_at (result, c, x, y) - expected) > 0.6)
        fail ("%s with %s, component %u at %u,%u: %u for %.2f",
            result->info.finfo->name, frames[1].info.finfo->name, c, x, y,
            sample_at (result, c, x, y), expected);
    }
  }
}

static void
check_blend (Rig *rig, Side *side, const GstVideoInfo *main_info,
    const GstVideoInfo *side_info, Layout layout)
{
  const GstVideoInfo *infos[] = { main_info, side_info, main_info };
  GstBuffer *contents[] = { random_frame (main_info), random_frame (side_info),
    NULL };
  GstVideoFrame frames[3];

  gst_harness_set_src_caps (rig->harness, gst_video_info_to_caps (main_info));
  gst_harness_set_src_caps (side, gst_video_info_to_caps (side_info));
  send_picture (side, lay_out (contents[1], side_info, layout));
  contents[2] = rig_process (rig, gst_buffer_ref (contents[0]));

  for (guint i = 0; i < 3; i++)
    fail_unless (
        gst_video_frame_map (&frames[i], infos[i], contents[i], GST_MAP_READ));
  assert_blended (frames);
  for (guint i = 0; i < 3; i++) {
    gst_video_frame_unmap (&frames[i]);
    gst_buffer_unref (contents[i]);
  }
}

static GstVideoInfo
info_of (const gchar *format, guint width, guint height)
{
  GstVideoInfo info;

  gst_video_info_set_format (&info, gst_video_format_from_string (format),
      width, height);
  return info;
}

GST_START_TEST (test_pictures_may_differ_in_size_depth_and_order)
{
  skip_without_images ();

  static const gchar *const pairs[][2] = { { "RGBA", "RGBA" },
    { "RGBA", "BGR" }, { "RGBA", "RGBA64_LE" }, { "I420", "YV12" },
    { "YV12", "I420_10LE" }, { "I420_10LE", "I420" }, { "NV12", "NV21" },
    { "P010_10LE", "NV12" }, { "GBRA_10LE", "GBRA" },
    { "GRAY8", "GRAY16_LE" } };
  g_autoptr (Rig) rig = gray_rig_for (BLEND, "");
  g_autoptr (Side) side = side_new (rig, "sink_0");

  for (guint i = 0; i < G_N_ELEMENTS (pairs); i++) {
    const GstVideoInfo main_info = info_of (pairs[i][0], 70, 22);
    const GstVideoInfo same = info_of (pairs[i][1], 70, 22);
    const GstVideoInfo other = info_of (pairs[i][1], 13, 45);

    check_blend (rig, side, &main_info, &same, LAYOUT_PLAIN);
    check_blend (rig, side, &main_info, &other, LAYOUT_PLAIN);
  }
}
GST_END_TEST;

GST_START_TEST (test_pictures_may_lie_anywhere_in_their_buffers)
{
  skip_without_images ();

  g_autoptr (Rig) rig = gray_rig_for (BLEND, "");
  g_autoptr (Side) side = side_new (rig, "sink_0");
  const GstVideoInfo info = info_of ("NV12", 70, 22);

  for (Layout layout = 0; layout < N_LAYOUTS; layout++)
    check_blend (rig, side, &info, &info, layout);
}
GST_END_TEST;

GST_START_TEST (test_arguments_are_in_the_order_of_the_pads_numbers)
{
  skip_without_images ();

  g_autoptr (Rig) rig = gray_rig_for (WEIGHTED, "");
  G_GNUC_UNUSED g_autoptr (Side) last = still_new (rig, "sink_10", 25);
  G_GNUC_UNUSED g_autoptr (Side) earlier = still_new (rig, "sink_9", 5);

  assert_equals_int (process (rig, 1), 111);
}
GST_END_TEST;

/* All pictures are sent before the first output is looked at. */
GST_START_TEST (test_frames_in_flight_keep_their_own_pictures)
{
  skip_without_images ();

  g_autoptr (Rig) rig = gray_rig_for (SUM, "");
  g_autoptr (Side) side = side_new (rig, "sink_0");

  for (guint i = 0; i < 20; i++) {
    send_picture (side, flat_frame (10 * i));
    assert_equals_int (gst_harness_push (rig->harness, flat_frame (i)),
        GST_FLOW_OK);
  }
  for (guint i = 0; i < 20; i++)
    assert_equals_int (value_of (gst_harness_pull (rig->harness)), 11 * i);
}
GST_END_TEST;

/* The still is painted over behind the element's back, which would show if it
 * were read again. */
GST_START_TEST (test_still_is_loaded_once_whatever_else_changes)
{
  skip_without_images ();

  g_autoptr (Rig) rig = gray_rig_for (SUM_AND_BIAS, "arguments=args,bias=0");
  g_autoptr (Side) side = side_new (rig, "sink_0");
  guint8 *still = memset (g_malloc (16), 100, 16);

  send_picture (side, gst_buffer_new_wrapped (still, 16));
  fail_unless (gst_harness_push_event (side, gst_event_new_eos ()));
  assert_equals_int (process (rig, 1), 101);
  memset (still, 0, 16);

  const guint64 before = stat_of (rig->element, "bytes-uploaded");
  for (guint i = 1; i <= 5; i++) {
    g_autofree gchar *arguments = g_strdup_printf ("args,bias=%u", i);

    gst_util_set_object_arg (G_OBJECT (rig->element), "arguments", arguments);
    g_object_set (rig->element, "height", 1 + i % 4, NULL);
    assert_equals_int (process (rig, 1), 101 + i);
  }
  fail_unless (stat_of (rig->element, "bytes-uploaded") - before <= 5ULL * 16);
}
GST_END_TEST;

GST_START_TEST (test_pictures_in_cl_memory_stay_on_the_device)
{
  skip_without_images ();

  g_autoptr (GstElement) pipeline = run_launch (
      "videotestsrc num-buffers=3 ! %s ! clupload ! k.sink "
      "videotestsrc num-buffers=3 ! %s ! clkernel name=up source=\"%s\" ! "
      "k.sink_0 clkernel name=k source=\"%s\" ! fakesink",
      "video/x-raw,format=GRAY8", "video/x-raw,format=GRAY8", COPY, SUM);

  assert_equals_uint64 (stat_in (pipeline, "k", "buffers"), 3);
  assert_equals_uint64 (stat_in (pipeline, "k", "bytes-uploaded"), 0);
  assert_equals_uint64 (stat_in (pipeline, "up", "bytes-downloaded"), 0);
}
GST_END_TEST;

static void
count_black_frames (GstElement *sink, GstBuffer *frame, GstPad *pad,
    guint *count)
{
  *count += value_of (gst_buffer_ref (frame)) == 0;
}

/* Two sources of one moving pattern cancel out only if their frames match. */
GST_START_TEST (test_pictures_stay_in_step_over_seeks_and_restarts)
{
  skip_without_images ();

  const gchar *source =
      "videotestsrc pattern=zone-plate kx=9 kt=23 ! "
      "video/x-raw,format=GRAY8,width=16,height=8,framerate=10/1";
  g_autoptr (GstElement) pipeline =
      parse_pipeline ("%s ! clkernel name=k source=\"%s\" ! fakesink name=end "
                      "signal-handoffs=true %s ! k.sink_0",
          source, DIFFERENCE, source);
  g_autoptr (GstElement) end = element_of (pipeline, "end");
  guint count = 0;

  keep_device_open ();
  g_signal_connect (end, "handoff", G_CALLBACK (count_black_frames), &count);
  for (guint i = 0; i < 6; i++) {
    const GstClockTime start = i * 7 % 5 * GST_SECOND;

    gst_element_set_state (pipeline, GST_STATE_PAUSED);
    gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
    fail_unless (gst_element_seek (pipeline, 1, GST_FORMAT_TIME,
        GST_SEEK_FLAG_FLUSH, GST_SEEK_TYPE_SET, (gint64) start,
        GST_SEEK_TYPE_SET, (gint64) (start + 450 * GST_MSECOND)));
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    await_end (pipeline);
    if (i % 2 == 1)
      gst_element_set_state (pipeline,
          i == 1 ? GST_STATE_READY : GST_STATE_NULL);
  }
  assert_equals_int (count, 6 * 5);
}
GST_END_TEST;

#define MISMATCH "do not match the sink pads"

GST_START_TEST (test_pad_may_come_and_go_before_its_source)
{
  skip_without_images ();

  g_autoptr (Rig) rig = gray_rig_for (COPY, "");
  assert_equals_int (process (rig, 1), 1);

  Side *side = still_new (rig, "sink_0", 10);
  assert_equals_int (process (rig, 2), 2);
  expect_message (rig->bus, GST_MESSAGE_WARNING, MISMATCH);
  g_object_set (rig->element, "source", SUM, NULL);
  assert_equals_int (process (rig, 3), 13);

  gst_harness_teardown (side);
  assert_equals_int (process (rig, 4), 14);
  expect_message (rig->bus, GST_MESSAGE_WARNING, MISMATCH);
  g_object_set (rig->element, "source", COPY, NULL);
  assert_equals_int (process (rig, 5), 5);
}
GST_END_TEST;

GST_START_TEST (test_source_may_come_and_go_before_its_pad)
{
  skip_without_images ();

  g_autoptr (Rig) rig = gray_rig_for (COPY, "");
  assert_equals_int (process (rig, 1), 1);

  g_object_set (rig->element, "source", SUM, NULL);
  assert_equals_int (process (rig, 2), 2);
  expect_message (rig->bus, GST_MESSAGE_WARNING, MISMATCH);
  Side *side = still_new (rig, "sink_0", 10);
  assert_equals_int (process (rig, 3), 13);

  g_object_set (rig->element, "source", COPY, NULL);
  assert_equals_int (process (rig, 4), 14);
  expect_message (rig->bus, GST_MESSAGE_WARNING, MISMATCH);
  gst_harness_teardown (side);
  assert_equals_int (process (rig, 5), 5);
}
GST_END_TEST;

GST_START_TEST (test_running_kernel_keeps_its_pad_when_a_lower_one_comes)
{
  skip_without_images ();

  g_autoptr (Rig) rig = gray_rig_for (SUM, "");
  Side *old = still_new (rig, "sink_1", 25);
  assert_equals_int (process (rig, 1), 26);

  G_GNUC_UNUSED g_autoptr (Side) lower = still_new (rig, "sink_0", 5);
  assert_equals_int (process (rig, 1), 26);
  expect_message (rig->bus, GST_MESSAGE_WARNING, MISMATCH);
  gst_harness_teardown (old);
  assert_equals_int (process (rig, 1), 6);
}
GST_END_TEST;

static void
note_value (GstElement *sink, GstBuffer *frame, GstPad *pad, gint *value)
{
  g_atomic_int_set (value, (gint) value_of (gst_buffer_ref (frame)));
}

static void
await_frames_that_are (const gint *value, gboolean bright)
{
  for (guint i = 0; i < 60000 && (g_atomic_int_get (value) > 128) != bright;
       i++)
    g_usleep (1000);
  assert_equals_int (g_atomic_int_get (value) > 128, bright);
}

/* The stream never rests, and the kernel changes before or after the pad. */
GST_START_TEST (test_pads_come_and_go_under_a_running_stream)
{
  skip_without_images ();

  g_autoptr (GstElement) pipeline = parse_pipeline (
      "videotestsrc pattern=black ! %s ! clkernel name=k "
      "kernel=alone source=\"%s%s\" ! fakesink name=end signal-handoffs=true",
      "video/x-raw,format=GRAY8,width=4,height=4",
      HEAD ("alone", "") WRITE (read_imagef (src, p)), SUM);
  g_autoptr (GstElement) kernel = element_of (pipeline, "k");
  g_autoptr (GstElement) end = element_of (pipeline, "end");
  gint value = 255;

  keep_device_open ();
  g_signal_connect (end, "handoff", G_CALLBACK (note_value), &value);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  await_frames_that_are (&value, FALSE);
  for (guint i = 0; i < 24; i++) {
    GstElement *still =
        gst_parse_launch ("videotestsrc pattern=white num-buffers=1", NULL);

    g_object_set (kernel, "kernel", i & 1 ? "k" : "alone", NULL);
    gst_bin_add (GST_BIN (pipeline), still);
    fail_unless (gst_element_link_pads (still, "src", kernel, "sink_0"));
    gst_element_sync_state_with_parent (still);
    g_object_set (kernel, "kernel", "k", NULL);
    await_frames_that_are (&value, TRUE);

    g_autoptr (GstPad) pad = gst_element_get_static_pad (kernel, "sink_0");
    g_object_set (kernel, "kernel", i & 2 ? "alone" : "k", NULL);
    gst_element_set_state (still, GST_STATE_NULL);
    gst_element_release_request_pad (kernel, pad);
    gst_bin_remove (GST_BIN (pipeline), still);
    g_object_set (kernel, "kernel", "alone", NULL);
    await_frames_that_are (&value, FALSE);
  }
  fail_if (
      gst_bus_pop_filtered (GST_ELEMENT_BUS (pipeline), GST_MESSAGE_ERROR));
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
GST_END_TEST;

GST_START_TEST (test_error_shows_the_signature_for_the_pads)
{
  skip_without_images ();

  static const gchar *const sources[] = { COPY, SUM,
    HEAD ("k", PICTURE (b) PICTURE (c) PICTURE (d)) "}",
    "kernel void k (global int *a) { *a = 0; }" };

  for (guint i = 0; i < G_N_ELEMENTS (sources); i++)
    expect_launch_error (
        "(write_only image2d_t dst, unsigned int index, read_only image2d_t "
        "src, read_only image2d_t src2, read_only image2d_t src3)",
        "videotestsrc ! clkernel name=k source=\"%s\" ! fakesink "
        "videotestsrc ! k.sink_0 videotestsrc ! k.sink_1",
        sources[i]);
}
GST_END_TEST;

GST_START_TEST (test_stream_that_ends_empty_is_named)
{
  skip_without_images ();

  expect_launch_error ("The stream on sink_3 has ended without a picture",
      "videotestsrc ! clkernel name=k source=\"%s\" ! fakesink "
      "videotestsrc num-buffers=0 ! k.sink_3",
      SUM);
}
GST_END_TEST;

GST_START_TEST (test_short_picture_is_named)
{
  skip_without_images ();

  g_autoptr (Rig) rig = gray_rig_for (SUM, "");
  g_autoptr (Side) side = side_new (rig, "sink_0");

  assert_equals_int (gst_harness_push (side, random_buffer (15)),
      GST_FLOW_ERROR);
  expect_message (rig->bus, GST_MESSAGE_ERROR, "sink_0: A buffer has 15 bytes");
}
GST_END_TEST;

GST_START_TEST (test_picture_beyond_the_largest_image_is_named)
{
  skip_without_images ();

  lower_limits ("image-size=64");
  expect_launch_error ("sink_0: A kernel of your own needs an image of 320x240",
      "videotestsrc ! " GRAY " ! clkernel name=k source=\"%s\" ! fakesink "
      "videotestsrc ! k.sink_0",
      SUM);
}
GST_END_TEST;

/* Live frames without a timestamp do not wait. The query returns once the
 * element's thread has finished with the frame. */
static void
push_live_frame (Rig *rig, guint8 value)
{
  g_autoptr (GstQuery) drain = gst_query_new_drain ();

  gst_harness_set_live (rig->harness, TRUE);
  gst_harness_use_systemclock (rig->harness);
  assert_equals_int (gst_harness_push (rig->harness, flat_frame (value)),
      GST_FLOW_OK);
  gst_pad_peer_query (rig->harness->srcpad, drain);
}

GST_START_TEST (test_live_frames_are_dropped_until_a_picture_comes)
{
  skip_without_images ();

  g_autoptr (Rig) rig = gray_rig_for (SUM, "");
  g_autoptr (Side) side = side_new (rig, "sink_0");

  push_live_frame (rig, 1);
  push_live_frame (rig, 2);
  expect_message (rig->bus, GST_MESSAGE_WARNING, "has come to sink_0 in time");
  send_picture (side, flat_frame (10));
  assert_equals_int (process (rig, 3), 13);
  assert_equals_int (process (rig, 4), 14);
}
GST_END_TEST;

GST_START_TEST (test_live_input_that_never_had_a_picture_ends_in_an_error)
{
  skip_without_images ();

  g_autoptr (Rig) rig = gray_rig_for (SUM, "");
  G_GNUC_UNUSED g_autoptr (Side) side = side_new (rig, "sink_0");

  push_live_frame (rig, 1);
  expect_message (rig->bus, GST_MESSAGE_WARNING, "has come to sink_0 in time");
  gst_harness_push_event (rig->harness, gst_event_new_eos ());
  expect_message (rig->bus, GST_MESSAGE_ERROR, "no picture arrived on sink_0");
}
GST_END_TEST;

GST_START_TEST (test_live_kernel_goes_on_until_its_successor_has_a_picture)
{
  skip_without_images ();

  g_autoptr (Rig) rig = gray_rig_for (COPY, "");
  assert_equals_int (process (rig, 1), 1);

  g_autoptr (Side) side = side_new (rig, "sink_0");
  g_object_set (rig->element, "source", SUM, NULL);
  push_live_frame (rig, 2);
  assert_equals_int (value_of (gst_harness_pull (rig->harness)), 2);
  send_picture (side, flat_frame (10));
  assert_equals_int (process (rig, 3), 13);
}
GST_END_TEST;

/* The main input's format is one that the picture does not have. */
GST_START_TEST (test_query_plan_compiles_for_the_pictures)
{
  skip_without_images ();

  let_device_close ();
  g_autoptr (Rig) rig = rig_for (SUM, "");
  g_autoptr (Side) side = side_new (rig, "sink_0");
  g_autoptr (GstCaps) caps = gst_caps_from_string (GRAY);
  g_autoptr (GstStructure) plan = NULL;
  GstBuffer *picture = gst_buffer_new_allocate (NULL, 32, NULL);

  gst_harness_set_src_caps_str (side,
      "video/x-raw,format=GRAY16_LE,width=4,height=4,framerate=0/1");
  g_signal_emit_by_name (rig->element, "query-plan", caps, &plan);
  assert_equals_string (gst_structure_get_string (plan, "kernel"), "k");

  const guint64 built = stat_of (rig->element, "programs-built");
  gst_buffer_memset (picture, 0, 10, 32);
  send_picture (side, picture);
  gst_harness_set_src_caps_str (rig->harness, GRAY);
  assert_equals_int (process (rig, 1), 11);
  assert_equals_uint64 (stat_of (rig->element, "programs-built"), built);
}
GST_END_TEST;

GST_START_TEST (test_query_plan_needs_no_pads_yet_but_refuses_too_many)
{
  skip_without_images ();

  g_autoptr (Rig) rig = rig_for (WEIGHTED, "");
  g_autoptr (GstCaps) caps = gst_caps_from_string (GRAY);
  g_autoptr (GstStructure) plan = NULL;
  g_autoptr (GstStructure) refusal = NULL;

  g_signal_emit_by_name (rig->element, "query-plan", caps, &plan);
  assert_equals_string (gst_structure_get_string (plan, "kernel"), "k");

  G_GNUC_UNUSED g_autoptr (Side) side = side_new (rig, "sink_0");
  g_object_set (rig->element, "source", COPY, NULL);
  g_signal_emit_by_name (rig->element, "query-plan", caps, &refusal);
  assert_contains (gst_structure_get_string (refusal, "error"), MISMATCH);
}
GST_END_TEST;

static Suite *
kernelpictures_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("kernelpictures", &suite);

  tcase_add_test (tcase, test_pictures_may_differ_in_size_depth_and_order);
  tcase_add_test (tcase, test_pictures_may_lie_anywhere_in_their_buffers);
  tcase_add_test (tcase, test_arguments_are_in_the_order_of_the_pads_numbers);
  tcase_add_test (tcase, test_frames_in_flight_keep_their_own_pictures);
  tcase_add_test (tcase, test_still_is_loaded_once_whatever_else_changes);
  tcase_add_test (tcase, test_pictures_in_cl_memory_stay_on_the_device);
  tcase_add_test (tcase, test_pictures_stay_in_step_over_seeks_and_restarts);
  tcase_add_test (tcase, test_pad_may_come_and_go_before_its_source);
  tcase_add_test (tcase, test_source_may_come_and_go_before_its_pad);
  tcase_add_test (tcase,
      test_running_kernel_keeps_its_pad_when_a_lower_one_comes);
  tcase_add_test (tcase, test_pads_come_and_go_under_a_running_stream);
  tcase_add_test (tcase, test_error_shows_the_signature_for_the_pads);
  tcase_add_test (tcase, test_stream_that_ends_empty_is_named);
  tcase_add_test (tcase, test_short_picture_is_named);
  tcase_add_test (tcase, test_picture_beyond_the_largest_image_is_named);
  tcase_add_test (tcase, test_live_frames_are_dropped_until_a_picture_comes);
  tcase_add_test (tcase,
      test_live_input_that_never_had_a_picture_ends_in_an_error);
  tcase_add_test (tcase,
      test_live_kernel_goes_on_until_its_successor_has_a_picture);
  tcase_add_test (tcase, test_query_plan_compiles_for_the_pictures);
  tcase_add_test (tcase,
      test_query_plan_needs_no_pads_yet_but_refuses_too_many);
  return suite;
}

GST_CHECK_MAIN (kernelpictures)
