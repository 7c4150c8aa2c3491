/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Inputs that lag, stall or run ahead: nothing hangs, and queues are bounded.
 */

#include "scalars.h"

#define VIDEO(properties, size) \
  "videotestsrc " properties " ! " \
  "video/x-raw,format=GRAY8,framerate=30/1," size
#define DOTS(properties) VIDEO (properties, "width=1,height=1")
#define TO_A "matrixparse type=float32 ! m.sink "
#define TO_B "matrixparse ! m.sink_b "
#define PRODUCT "clmatmul name=m ! fakesink async=false "
#define SLOWER "videorate ! video/x-raw,framerate=1/2 ! "

static const struct
{
  const gchar *line;
  guint count;
} lagging[] = {
  { DOTS ("num-buffers=300") " ! tee name=t  t. ! " TO_A "t. ! " SLOWER TO_B,
      300 },
  { DOTS ("num-buffers=300") " ! tee name=t  t. ! " SLOWER TO_B "t. ! " TO_A,
      300 },
  { DOTS ("num-buffers=300") " ! tee name=t  t. ! " TO_A
                             "t. ! identity drop-probability=0.7 ! " TO_B,
      300 },
  /* Between two of the main input come 60 MiB for the side input. */
  { VIDEO ("num-buffers=120 pattern=black",
        "width=1024,height=1024") " ! tee name=t  t. ! " TO_B
                                  "t. ! videorate drop-only=true ! "
                                  "video/x-raw,framerate=1/2 ! videoscale ! "
                                  "video/x-raw,height=1 ! " TO_A,
      2 },
};

GST_START_TEST (test_branch_that_lags_needs_no_queue)
{
  g_autoptr (GstElement) pipeline =
      run_launch (PRODUCT "%s", lagging[__i__].line);

  fail_unless (stat_in (pipeline, "m", "buffers") >= lagging[__i__].count);
}
GST_END_TEST;

static GstPadProbeReturn
ask_for_a_pool (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);

  fail_unless (gst_pad_peer_query (pad, query));
  return GST_PAD_PROBE_OK;
}

/* Decoders ask whenever something downstream has changed. */
GST_START_TEST (test_allocation_query_does_not_hold_up_a_shared_source)
{
  g_autoptr (GstElement) pipeline = parse_pipeline (PRODUCT DOTS (
      "num-buffers=90") " ! tee name=t  t. ! matrixparse type=float32 name=a ! "
                        "m.sink  t. ! " SLOWER TO_B);
  g_autoptr (GstElement) parser = element_of (pipeline, "a");

  gst_pad_add_probe (parser->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      ask_for_a_pool, NULL, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  await_end (pipeline);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
GST_END_TEST;

static GstPadProbeReturn
link_at_tenth_buffer (GstPad *pad, GstPadProbeInfo *info, gpointer side)
{
  if (GST_BUFFER_OFFSET (info->data) == 9)
    fail_unless (gst_element_link (GST_PAD_PARENT (pad), side));
  return GST_PAD_PROBE_OK;
}

/* So it is behind a demuxer, where each decodebin links when it has a frame. */
GST_START_TEST (test_branch_can_be_linked_by_the_thread_of_the_main_input)
{
  g_autoptr (GstElement) pipeline = parse_pipeline (PRODUCT DOTS (
      "num-buffers=20") " ! tee name=t ! " TO_A "identity name=side ! " TO_B);
  g_autoptr (GstElement) tee = element_of (pipeline, "t");
  g_autoptr (GstElement) side = element_of (pipeline, "side");

  gst_pad_add_probe (tee->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      link_at_tenth_buffer, side, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  await_end (pipeline);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
GST_END_TEST;

/* The valve closes behind the first buffer. */
static GstPadProbeReturn
close_valve (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  g_object_set (GST_PAD_PARENT (pad), "drop", TRUE, NULL);
  return GST_PAD_PROBE_REMOVE;
}

static GstElement *
start_with_valve (const gchar *line)
{
  GstElement *pipeline =
      parse_pipeline ("clmatmul name=m matrix=1 ! fakesink async=false %s",
          line);
  g_autoptr (GstElement) valve = element_of (pipeline, "v");

  gst_pad_add_probe (valve->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      close_valve, NULL, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  return pipeline;
}

#define VALVE "valve name=v ! "

static const struct
{
  const gchar *line;
  const gchar *warning;
  /* The products by the end, or 0 if there is no end. */
  guint count;
} silences[] = {
  { DOTS ("num-buffers=600") " ! tee name=t  t. ! " TO_A "t. ! " VALVE TO_B,
      "goes on with the last buffer", 600 },
  { DOTS ("num-buffers=9") " ! tee name=t  t. ! " TO_A "t. ! " VALVE TO_B,
      "goes on with the last buffer", 9 },
  { DOTS ("num-buffers=600") " ! tee name=t  t. ! " TO_B
                             "t. ! valve name=v drop-mode=forward-sticky-events"
                             " ! " TO_A,
      "oldest buffers of that pad are dropped", 1 },
  { DOTS ("") " ! " TO_A DOTS ("num-buffers=9") " ! " VALVE TO_B,
      "waited 10 seconds for sink_b", 0 },
  /* This branch is only slow, as a large model is. */
  { DOTS ("num-buffers=1") " ! tee name=t  t. ! " TO_A
                           "t. ! queue ! identity sleep-time=13000000 ! " VALVE
                               TO_B,
      "waited 10 seconds for sink_b", 1 },
};

/* The pipelines share their ten seconds. */
GST_START_TEST (test_silence_is_told_and_holds_up_no_shared_source)
{
  GstElement *pipelines[G_N_ELEMENTS (silences)];

  for (guint i = 0; i < G_N_ELEMENTS (silences); i++)
    pipelines[i] = start_with_valve (silences[i].line);
  for (guint i = 0; i < G_N_ELEMENTS (silences); i++) {
    g_autoptr (GstElement) pipeline = pipelines[i];

    expect_message (GST_ELEMENT_BUS (pipeline), GST_MESSAGE_WARNING,
        silences[i].warning);
    if (silences[i].count > 0) {
      await_end (pipeline);
      assert_equals_int (stat_in (pipeline, "m", "buffers"), silences[i].count);
    }
    gst_element_set_state (pipeline, GST_STATE_NULL);
  }
}
GST_END_TEST;

static const gchar *const live_lines[] = {
  DOTS ("num-buffers=9 is-live=true") " ! tee name=t  t. ! " VALVE TO_B
                                      "t. ! " TO_A,
  DOTS ("num-buffers=9 is-live=true") " ! " TO_A DOTS (
      "num-buffers=9") " ! " VALVE TO_B,
  DOTS ("num-buffers=9") " ! " TO_A DOTS ("is-live=true") " ! " VALVE TO_B,
};

/* On a busy machine, even the one partner may be late. */
GST_START_TEST (test_stall_does_not_hold_up_a_live_pipeline)
{
  g_autoptr (GstElement) pipeline = start_with_valve (live_lines[__i__]);
  g_autoptr (GstMessage) message =
      gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline), 120 * GST_SECOND,
          GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

  fail_unless (
      message != NULL && GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS);
  assert_equals_int (stat_in (pipeline, "m", "buffers"), 9);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
GST_END_TEST;

enum
{
  INTERRUPT_SEEK,
  INTERRUPT_RELEASE,
  INTERRUPT_STOP,
  N_INTERRUPTS,
};

static GstPadProbeReturn
count_buffer (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  g_atomic_int_inc ((gint *) count);
  return GST_PAD_PROBE_OK;
}

static void
count_buffers (GstElement *pipeline, const gchar *pad_name, gint *count)
{
  g_autoptr (GstElement) element = element_of (pipeline, "m");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, pad_name);

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, count_buffer, count, NULL);
}

/* The pause gives one that would count on the chance to. */
static void
expect_to_stop_at (const gint *count, gint expected)
{
  while (g_atomic_int_get (count) < expected)
    g_usleep (1000);
  g_usleep (100000);
  assert_equals_int (g_atomic_int_get (count), expected);
}

#define SILENT "valve drop=true drop-mode=forward-sticky-events ! "

/* One buffer waits, one is queued, and upstream is held up with the third. */
GST_START_TEST (test_waiting_buffer_gives_way)
{
  g_autoptr (GstElement) pipeline = parse_pipeline (
      "clmatmul name=m matrix=2 latency=0 ! fakesink async=false " DOTS (
          "") " ! " TO_A
          DOTS ("num-buffers=1") " ! identity name=hold ! " TO_B);
  g_autoptr (GstElement) element = element_of (pipeline, "m");
  g_autoptr (GstElement) hold = element_of (pipeline, "hold");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (element, "sink_b");
  gint count = 0;

  gst_pad_add_probe (hold->srcpads->data,
      GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_BUFFER, NULL, NULL, NULL);
  count_buffers (pipeline, "sink", &count);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  expect_to_stop_at (&count, 3);

  if (__i__ == INTERRUPT_SEEK) {
    fail_unless (gst_element_seek_simple (pipeline, GST_FORMAT_TIME,
        GST_SEEK_FLAG_FLUSH, GST_SECOND));
    expect_to_stop_at (&count, 6);
  } else if (__i__ == INTERRUPT_RELEASE) {
    gst_element_release_request_pad (element, pad);
    while (g_atomic_int_get (&count) < 20)
      g_usleep (1000);
  }
  assert_equals_int (gst_element_set_state (pipeline, GST_STATE_NULL),
      GST_STATE_CHANGE_SUCCESS);
}
GST_END_TEST;

static GstPadProbeReturn
count_segment (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  g_atomic_int_add ((gint *) count,
      GST_EVENT_TYPE (info->data) == GST_EVENT_SEGMENT);
  return GST_PAD_PROBE_OK;
}

/* The valve drops the flush that would free the thread of the side input. */
GST_START_TEST (test_side_input_is_sought_behind_a_closed_valve)
{
  g_autoptr (GstElement) pipeline =
      parse_pipeline ("clmatmul name=m ! fakesink " DOTS ("") " ! " TO_A DOTS (
          "") " ! " VALVE TO_B);
  g_autoptr (GstElement) valve = element_of (pipeline, "v");
  gint count = 0;
  gint segments = 0;

  count_buffers (pipeline, "sink_b", &count);
  gst_pad_add_probe (valve->sinkpads->data, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
      count_segment, &segments, NULL);
  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  expect_to_stop_at (&count, 1 + 256 + 1);
  g_object_set (valve, "drop", TRUE, NULL);
  fail_unless (gst_element_seek_simple (pipeline, GST_FORMAT_TIME,
      GST_SEEK_FLAG_FLUSH, 60 * GST_SECOND));
  expect_to_stop_at (&segments, 2);
  g_object_set (valve, "drop", FALSE, NULL);
  assert_equals_int (gst_element_get_state (pipeline, NULL, NULL,
                         60 * GST_SECOND),
      GST_STATE_CHANGE_SUCCESS);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
GST_END_TEST;

#define NO_A "appsrc ! m.sink "
#define LARGE(size) VIDEO ("pattern=black", "width=4096,height=" size)

/* Upstream is held up with one more buffer than are queued, and the main input
 * has one more that waits. */
static const struct
{
  const gchar *line;
  const gchar *pad;
  gint count;
} bounds[] = {
  { NO_A DOTS ("") " ! " TO_B, "sink_b", 256 + 1 },
  { NO_A LARGE ("1024") " ! " TO_B, "sink_b", 32 / 4 + 1 },
  { LARGE ("4096") " ! tee name=t  t. ! " SILENT TO_A "t. ! " TO_B, "sink_b",
      256 / 16 + 1 },
  { DOTS ("") " ! tee name=t  t. ! " SILENT TO_B "t. ! " TO_A, "sink",
      256 + 2 },
  { LARGE ("1024") " ! tee name=t  t. ! " SILENT TO_B "t. ! " TO_A, "sink",
      256 / 16 + 2 },
};

GST_START_TEST (test_queues_are_bounded)
{
  g_autoptr (GstElement) pipeline =
      parse_pipeline (PRODUCT "%s", bounds[__i__].line);
  gint count = 0;

  count_buffers (pipeline, bounds[__i__].pad, &count);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  expect_to_stop_at (&count, bounds[__i__].count);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
GST_END_TEST;

static Suite *
sidestalls_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("sidestalls", &suite);

  add_table_test (tcase, test_branch_that_lags_needs_no_queue, lagging);
  tcase_add_test (tcase,
      test_allocation_query_does_not_hold_up_a_shared_source);
  tcase_add_test (tcase,
      test_branch_can_be_linked_by_the_thread_of_the_main_input);
  tcase_add_test (tcase, test_silence_is_told_and_holds_up_no_shared_source);
  add_table_test (tcase, test_stall_does_not_hold_up_a_live_pipeline,
      live_lines);
  tcase_add_loop_test (tcase, test_waiting_buffer_gives_way, 0, N_INTERRUPTS);
  tcase_add_test (tcase, test_side_input_is_sought_behind_a_closed_valve);
  add_table_test (tcase, test_queues_are_bounded, bounds);
  return suite;
}

GST_CHECK_MAIN (sidestalls)
