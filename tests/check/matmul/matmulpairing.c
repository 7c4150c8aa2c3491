/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which B from sink_b belongs to which A. Every A is the matrix 1, so an output
 * is the B that it was paired with. Times are in seconds. */

#include "products.h"

#define UNTIMED (-1)
#define SCALAR TENSOR_CAPS ("float32", "1:1")

static GstClockTime
clock_time (gint seconds)
{
  return seconds == UNTIMED ? GST_CLOCK_TIME_NONE
                            : (guint64) seconds * GST_SECOND;
}

static GstFlowReturn
push (GstHarness *harness, gfloat value, gint time, gint duration)
{
  GstBuffer *buffer = gst_buffer_new_memdup (&value, sizeof value);

  if (!gst_pad_has_current_caps (harness->srcpad))
    gst_harness_set_src_caps_str (harness, SCALAR);
  GST_BUFFER_PTS (buffer) = clock_time (time);
  GST_BUFFER_DURATION (buffer) = clock_time (duration);
  return gst_harness_push (harness, buffer);
}

static void
send_a (Pair *pair, gint time)
{
  assert_equals_int (push (pair->a->harness, 1, time, UNTIMED), GST_FLOW_OK);
}

static void
send_b (Pair *pair, gfloat value, gint time, gint duration)
{
  assert_equals_int (push (pair->b, value, time, duration), GST_FLOW_OK);
}

static void
expect (Pair *pair, gfloat value)
{
  g_autoptr (GstBuffer) output = gst_harness_pull (pair->a->harness);
  gfloat got = -1;

  fail_unless (output != NULL);
  gst_buffer_extract (output, 0, &got, sizeof got);
  assert_equals_float (got, value);
}

static void
a_gives (Pair *pair, gint time, gfloat value)
{
  send_a (pair, time);
  expect (pair, value);
}

/* An A that did not wait shows later too, with the wrong B. The pause only
 * gives it the chance. */
static void
a_waits (Pair *pair, gint time)
{
  send_a (pair, time);
  g_usleep (30000);
  assert_equals_int (gst_harness_buffers_in_queue (pair->a->harness), 0);
}

static void
expect_event (Pair *pair, GstEventType type)
{
  for (;;) {
    g_autoptr (GstEvent) event = gst_harness_pull_event (pair->a->harness);

    fail_unless (event != NULL, "no %s event", gst_event_type_get_name (type));
    if (GST_EVENT_TYPE (event) == type)
      return;
  }
}

static void
start_segment (GstHarness *harness, gint start)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = segment.time = segment.position = clock_time (start);
  fail_unless (
      gst_harness_push_event (harness, gst_event_new_segment (&segment)));
}

static void
flush (GstHarness *harness)
{
  GstEvent *start = gst_event_new_flush_start ();
  GstEvent *stop = gst_event_new_flush_stop (TRUE);

  gst_event_set_seqnum (stop, gst_event_get_seqnum (start));
  fail_unless (gst_harness_push_event (harness, start));
  fail_unless (gst_harness_push_event (harness, stop));
  start_segment (harness, 0);
}

GST_START_TEST (test_a_takes_the_newest_b_that_is_not_after_it)
{
  g_autoptr (Pair) pair = pair_new ("matrix=99");

  for (gint i = 2; i <= 8; i += 2)
    send_b (pair, (gfloat) i, i, UNTIMED);
  a_gives (pair, 0, 2);
  a_gives (pair, 3, 2);
  a_gives (pair, 6, 6);
  a_waits (pair, 9);
  send_b (pair, 9, 9, UNTIMED);
  gst_harness_push_event (pair->b, gst_event_new_eos ());
  expect (pair, 9);
  a_gives (pair, 100, 9);
}
GST_END_TEST;

GST_START_TEST (test_a_waits_for_a_later_b_a_duration_or_a_gap)
{
  g_autoptr (Pair) pair = pair_new ("");

  a_waits (pair, 0);
  send_b (pair, 1, 0, 2);
  expect (pair, 1);
  a_gives (pair, 1, 1);
  a_waits (pair, 2);
  send_b (pair, 2, 2, UNTIMED);
  send_b (pair, 3, 3, UNTIMED);
  expect (pair, 2);
  a_waits (pair, 5);
  gst_harness_push_event (pair->b,
      gst_event_new_gap (clock_time (4), clock_time (3)));
  expect (pair, 3);
  a_gives (pair, 6, 3);
  a_waits (pair, 7);
  send_b (pair, 7, 7, 1);
  expect (pair, 7);
}
GST_END_TEST;

GST_START_TEST (test_gap_before_the_first_b_lets_the_property_serve)
{
  g_autoptr (Pair) pair = pair_new ("matrix=5");

  gst_harness_set_src_caps_str (pair->b, SCALAR);
  gst_harness_push_event (pair->b, gst_event_new_gap (0, clock_time (2)));
  a_gives (pair, 1, 5);
  send_b (pair, 6, 2, 1);
  a_gives (pair, 2, 6);
}
GST_END_TEST;

GST_START_TEST (test_running_times_are_compared)
{
  g_autoptr (Pair) pair = pair_new ("");

  gst_harness_set_src_caps_str (pair->a->harness, SCALAR);
  gst_harness_set_src_caps_str (pair->b, SCALAR);
  start_segment (pair->a->harness, 10);
  start_segment (pair->b, 50);
  for (gint i = 0; i < 3; i++)
    send_b (pair, (gfloat) i, 49 + i, 1);
  a_gives (pair, 10, 1);
  a_gives (pair, 11, 2);
}
GST_END_TEST;

/* A, B or both are untimed. */
GST_START_TEST (test_without_times_each_a_consumes_one_b)
{
  const gint a_time = __i__ == 0 ? 0 : UNTIMED;
  const gint b_time = __i__ == 1 ? 0 : UNTIMED;
  g_autoptr (Pair) pair = pair_new ("");

  send_b (pair, 1, b_time, UNTIMED);
  send_b (pair, 2, b_time, UNTIMED);
  a_gives (pair, a_time, 1);
  a_gives (pair, a_time, 2);
  a_waits (pair, a_time);
  send_b (pair, 3, b_time, UNTIMED);
  expect (pair, 3);
  gst_harness_push_event (pair->b, gst_event_new_eos ());
  a_gives (pair, a_time, 3);
}
GST_END_TEST;

GST_START_TEST (test_gap_in_a_leaves_as_a_gap_and_uses_no_b)
{
  g_autoptr (Pair) pair = pair_new ("");

  gst_harness_set_src_caps_str (pair->a->harness, SCALAR);
  gst_harness_push_event (pair->a->harness, gst_event_new_gap (0, GST_SECOND));
  send_b (pair, 4, UNTIMED, UNTIMED);
  expect_event (pair, GST_EVENT_CAPS);
  expect_event (pair, GST_EVENT_SEGMENT);
  expect_event (pair, GST_EVENT_GAP);
  a_gives (pair, 1, 4);
  gst_harness_push_event (pair->a->harness,
      gst_event_new_gap (2 * GST_SECOND, GST_SECOND));
  expect_event (pair, GST_EVENT_GAP);
}
GST_END_TEST;

GST_START_TEST (test_output_ends_with_a_while_b_is_silent)
{
  g_autoptr (Pair) pair = pair_new ("");

  send_b (pair, 2, 0, 1);
  a_gives (pair, 0, 2);
  gst_harness_push_event (pair->a->harness, gst_event_new_eos ());
  expect_event (pair, GST_EVENT_EOS);
  GstFlowReturn flow = GST_FLOW_OK;
  for (gint i = 1; flow == GST_FLOW_OK; i++)
    flow = push (pair->b, (gfloat) MIN (i, 7), i, 1);
  assert_equals_int (flow, GST_FLOW_EOS);

  flush (pair->a->harness);
  a_gives (pair, 5, 5);
  a_gives (pair, 100000, 7);
}
GST_END_TEST;

GST_START_TEST (test_flush_of_a_keeps_b_and_what_it_has_queued)
{
  g_autoptr (Pair) pair = pair_new ("");

  send_b (pair, 1, 0, UNTIMED);
  send_b (pair, 2, 5, UNTIMED);
  a_gives (pair, 1, 1);
  flush (pair->a->harness);
  expect_event (pair, GST_EVENT_FLUSH_STOP);
  a_gives (pair, 0, 1);
  a_waits (pair, 6);
  flush (pair->a->harness);
  send_b (pair, 3, 7, 9);
  a_gives (pair, 8, 3);
  assert_equals_int (gst_harness_buffers_received (pair->a->harness), 3);
}
GST_END_TEST;

GST_START_TEST (test_flush_of_b_starts_it_anew_and_spares_the_output)
{
  g_autoptr (Pair) pair = pair_new ("");

  send_b (pair, 1, 0, 100);
  send_b (pair, 2, 100, 1);
  a_gives (pair, 0, 1);
  const guint events = gst_harness_events_received (pair->a->harness);
  flush (pair->b);
  a_waits (pair, 1);
  send_b (pair, 3, 4, UNTIMED);
  expect (pair, 3);
  assert_equals_int (gst_harness_events_received (pair->a->harness), events);
}
GST_END_TEST;

static gboolean
has_been_sought (GstHarness *harness)
{
  gboolean sought = FALSE;
  GstEvent *event;

  while ((event = gst_harness_try_pull_upstream_event (harness)) != NULL) {
    sought |= GST_EVENT_TYPE (event) == GST_EVENT_SEEK;
    gst_event_unref (event);
  }
  return sought;
}

GST_START_TEST (test_seek_goes_to_a_only)
{
  g_autoptr (Pair) pair = pair_new ("");

  send_b (pair, 2, 0, 9);
  a_gives (pair, 0, 2);
  fail_unless (gst_harness_push_upstream_event (pair->a->harness,
      gst_event_new_seek (1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
          GST_SEEK_TYPE_SET, 0, GST_SEEK_TYPE_NONE, 0)));
  fail_unless (has_been_sought (pair->a->harness));
  fail_if (has_been_sought (pair->b));
}
GST_END_TEST;

#define FRAMES(pattern, format, count) \
  "videotestsrc num-buffers=" count " pattern=" pattern \
  " ! video/x-raw,format=" format ",width=3,height=3 "

GST_START_TEST (test_pipeline_seeks_with_b_ended_or_endless)
{
  g_autofree gchar *line = g_strdup_printf (
      FRAMES ("white", "RGBA",
          "-1") "! clmatmul name=m ! fakesink " FRAMES ("white", "GRAY8",
          "%d") "! matrixparse ! m.sink_b",
      __i__ ? 1 : -1);
  g_autoptr (GstElement) pipeline = gst_parse_launch (line, NULL);

  for (guint i = 0; i < 20; i++) {
    gst_element_set_state (pipeline, GST_STATE_PAUSED);
    assert_equals_int (gst_element_get_state (pipeline, NULL, NULL,
                           60 * GST_SECOND),
        GST_STATE_CHANGE_SUCCESS);
    if (i % 2 == 0)
      gst_element_set_state (pipeline, GST_STATE_PLAYING);
    fail_unless (gst_element_seek (pipeline, 1, GST_FORMAT_TIME,
        GST_SEEK_FLAG_FLUSH, GST_SEEK_TYPE_SET, (gint64) (i * GST_SECOND),
        GST_SEEK_TYPE_SET, (gint64) ((i + 1) * GST_SECOND)));
  }
  gst_bus_set_flushing (GST_ELEMENT_BUS (pipeline), TRUE);
  gst_bus_set_flushing (GST_ELEMENT_BUS (pipeline), FALSE);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  expect_message (GST_ELEMENT_BUS (pipeline), GST_MESSAGE_EOS, "");
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
GST_END_TEST;

GST_START_TEST (test_new_shape_and_type_of_b_come_with_their_a)
{
  static const gint16 row[] = { 7, -8 };
  static const gfloat expected[] = { 7, -8 };
  g_autoptr (Pair) pair = pair_new ("");

  send_b (pair, 2, UNTIMED, UNTIMED);
  gst_harness_set_src_caps_str (pair->b, TENSOR_CAPS ("int16", "2:1"));
  gst_harness_push (pair->b, gst_buffer_new_memdup (row, sizeof row));
  gst_harness_set_src_caps_str (pair->b, TENSOR_CAPS ("int16", "1:2"));
  gst_harness_push (pair->b, gst_buffer_new_memdup (row, sizeof row));

  a_gives (pair, UNTIMED, 2);
  send_a (pair, UNTIMED);
  g_autoptr (GstBuffer) output = gst_harness_pull (pair->a->harness);
  gst_check_buffer_data (output, expected, sizeof expected);
  send_a (pair, UNTIMED);
  expect_message (pair->a->bus, GST_MESSAGE_ERROR, "A is 1x1 and B is 2x1");
}
GST_END_TEST;

static void
release_b (Pair *pair)
{
  g_autoptr (GstPad) pad = gst_pad_get_peer (pair->b->srcpad);

  gst_element_release_request_pad (pair->a->element, pad);
}

GST_START_TEST (test_released_pad_leaves_the_property_or_the_last_b)
{
  g_autoptr (Pair) pair = pair_new (__i__ ? "matrix=5" : "");

  send_b (pair, 2, UNTIMED, UNTIMED);
  a_gives (pair, 0, 2);
  a_waits (pair, 1);
  release_b (pair);
  expect (pair, __i__ ? 5 : 2);

  GstHarness *old = pair->b;
  pair->b = request_b (pair->a);
  a_waits (pair, 2);
  send_b (pair, 3, UNTIMED, UNTIMED);
  expect (pair, 3);
  gst_harness_teardown (old);
}
GST_END_TEST;

static gpointer
push_until_refused (gpointer harness)
{
  GstFlowReturn flow = GST_FLOW_OK;

  while (flow == GST_FLOW_OK)
    flow = push (harness, 1, UNTIMED, UNTIMED);
  return NULL;
}

GST_START_TEST (test_release_frees_a_b_that_is_held_up)
{
  g_autoptr (Pair) pair = pair_new ("");
  GThread *upstream = g_thread_new (NULL, push_until_refused, pair->b);

  a_gives (pair, 0, 1);
  g_usleep (30000);
  release_b (pair);
  g_thread_join (upstream);
  a_gives (pair, 1, 1);
}
GST_END_TEST;

static Pair *
live_pair_new (const gchar *properties)
{
  Pair *pair = pair_new (properties);

  gst_harness_set_live (pair->a->harness, TRUE);
  gst_harness_use_testclock (pair->a->harness);
  gst_harness_set_upstream_latency (pair->a->harness, GST_SECOND);
  return pair;
}

static void
send_a_until_due (Pair *pair, gint time)
{
  g_autoptr (GstTestClock) clock = gst_harness_get_testclock (pair->a->harness);

  send_a (pair, time);
  fail_unless (gst_harness_crank_single_clock_wait (pair->a->harness));
  assert_equals_uint64 (gst_clock_get_time (GST_CLOCK (clock)),
      clock_time (time + 1));

  /* This query is answered once the A has been dealt with. */
  g_autoptr (GstQuery) drain = gst_query_new_drain ();
  gst_pad_peer_query (pair->a->harness->srcpad, drain);
}

GST_START_TEST (test_live_a_waits_until_its_deadline)
{
  g_autoptr (Pair) pair = live_pair_new ("matrix=5");

  send_a_until_due (pair, 0);
  expect (pair, 5);

  for (gint i = 1; i <= 20; i++)
    send_b (pair, (gfloat) i, i, UNTIMED);
  send_a_until_due (pair, 20);
  expect (pair, 20);

  a_waits (pair, 22);
  send_b (pair, 22, 22, 1);
  expect (pair, 22);
}
GST_END_TEST;

GST_START_TEST (test_live_a_is_dropped_with_one_warning_until_a_b_comes)
{
  g_autoptr (Pair) pair = live_pair_new ("");

  for (gint i = 0; i < 3; i++)
    send_a_until_due (pair, i);
  send_a (pair, 3);
  gst_harness_wait_for_clock_id_waits (pair->a->harness, 1, 60);
  send_b (pair, 4, 3, 1);
  expect (pair, 4);
  assert_equals_int (gst_harness_buffers_received (pair->a->harness), 1);
  expect_message (pair->a->bus, GST_MESSAGE_WARNING, "dropped");
}
GST_END_TEST;

GST_START_TEST (test_live_b_outlasts_the_end_of_a)
{
  g_autoptr (Pair) pair = live_pair_new ("");

  send_b (pair, 2, 0, 1);
  a_gives (pair, 0, 2);
  gst_harness_push_event (pair->a->harness, gst_event_new_eos ());
  expect_event (pair, GST_EVENT_EOS);
  for (gint i = 1; i <= 1000; i++)
    send_b (pair, (gfloat) i, i, 1);
  flush (pair->a->harness);
  a_gives (pair, 1000, 1000);
}
GST_END_TEST;

GST_START_TEST (test_b_that_ends_empty_leaves_the_property_or_an_error)
{
  g_autoptr (Pair) pair = pair_new (__i__ ? "matrix=5" : "");

  gst_harness_push_event (pair->b, gst_event_new_eos ());
  send_a (pair, 0);
  if (__i__)
    expect (pair, 5);
  else
    expect_message (pair->a->bus, GST_MESSAGE_ERROR, "no matrix B");
}
GST_END_TEST;

GST_START_TEST (test_live_a_that_never_gets_a_b_ends_in_an_error)
{
  g_autoptr (Pair) pair = live_pair_new ("");

  send_a_until_due (pair, 0);
  expect_message (pair->a->bus, GST_MESSAGE_WARNING, "dropped");
  gst_harness_push_event (pair->a->harness, gst_event_new_eos ());
  expect_message (pair->a->bus, GST_MESSAGE_ERROR, "no matrix B arrived");
}
GST_END_TEST;

GST_START_TEST (test_waiting_for_a_pad_without_a_peer_is_told)
{
  g_autoptr (Pair) pair = pair_new ("");
  g_autoptr (GstPad) pad = gst_pad_get_peer (pair->b->srcpad);

  gst_pad_unlink (pair->b->srcpad, pad);
  send_a (pair, 0);
  expect_message (pair->a->bus, GST_MESSAGE_WARNING, "nothing is linked");
  gst_pad_link (pair->b->srcpad, pad);
  send_b (pair, 2, 0, 1);
  expect (pair, 2);
}
GST_END_TEST;

GST_START_TEST (test_property_that_does_not_fit_leaves_the_last_b_of_the_pad)
{
  g_autoptr (Pair) pair = pair_new ("matrix=1;2");

  send_b (pair, 2, UNTIMED, UNTIMED);
  a_gives (pair, 0, 2);
  release_b (pair);
  a_gives (pair, 1, 2);
  a_gives (pair, 2, 2);
  expect_message (pair->a->bus, GST_MESSAGE_WARNING, "B is 2x1");
}
GST_END_TEST;

GST_START_TEST (test_row_that_can_only_be_a_vector_is_a_column)
{
  static const gfloat numbers[] = { 3, 4 };
  g_autoptr (Pair) pair = pair_new ("");
  GstHarness *both[] = { pair->b, pair->a->harness };

  for (guint i = 0; i < G_N_ELEMENTS (both); i++) {
    gst_harness_set_src_caps_str (both[i], TENSOR_CAPS ("float32", "2:1"));
    gst_harness_push (both[i], gst_buffer_new_memdup (numbers, sizeof numbers));
  }
  expect (pair, 25);
}
GST_END_TEST;

GST_START_TEST (test_b_of_the_wrong_size_is_named)
{
  g_autoptr (Pair) pair = pair_new ("");

  gst_harness_set_src_caps_str (pair->b, TENSOR_CAPS ("float32", "2:2"));
  assert_equals_int (push (pair->b, 1, 0, 1), GST_FLOW_ERROR);
  expect_message (pair->a->bus, GST_MESSAGE_ERROR,
      "sink_b: A buffer has 4 bytes");
}
GST_END_TEST;

GST_START_TEST (test_plan_is_told_once_the_shape_of_b_is_known)
{
  g_autoptr (Pair) pair = pair_new ("");
  g_autoptr (GstCaps) caps = gst_caps_from_string (SCALAR);

  for (gint known = 0; known < 2; known++) {
    g_autoptr (GstStructure) plan = NULL;

    g_signal_emit_by_name (pair->a->element, "query-plan", caps, &plan);
    assert_equals_int (gst_structure_has_field (plan, "kernel"), known);
    gst_harness_set_src_caps_str (pair->b, SCALAR);
  }
}
GST_END_TEST;

GST_START_TEST (test_b_from_a_neighbour_stays_on_the_device)
{
  g_autoptr (GstElement) pipeline = run_launch (FRAMES ("snow", "GRAY8",
      "9") "! matrixparse type=float32 ! cltranspose ! "
           "clmatmul name=m ! fakesink " FRAMES ("snow", "GRAY8",
               "9") "! matrixparse type=float32 ! "
                    "cltranspose name=t ! m.sink_b");
  g_autoptr (GstElement) product =
      gst_bin_get_by_name (GST_BIN (pipeline), "m");
  g_autoptr (GstElement) transpose =
      gst_bin_get_by_name (GST_BIN (pipeline), "t");

  assert_equals_uint64 (stat_of (product, "buffers"), 9);
  assert_equals_uint64 (stat_of (product, "bytes-uploaded"), 0);
  assert_equals_uint64 (stat_of (transpose, "bytes-downloaded"), 0);
}
GST_END_TEST;

GST_START_TEST (test_one_thread_can_feed_both_pads)
{
  g_autoptr (GstElement) pipeline = run_launch (
      FRAMES ("snow", "GRAY8",
          "9") "! matrixparse type=float32 ! tee name=t  t. ! m.%s  t. ! m.%s  "
               "clmatmul name=m ! fakesink async=false",
      __i__ ? "sink" : "sink_b", __i__ ? "sink_b" : "sink");

  assert_equals_uint64 (stat_in (pipeline, "m", "buffers"), 9);
}
GST_END_TEST;

GST_START_TEST (test_events_keep_their_place_behind_a_waiting_a)
{
  g_autoptr (Pair) pair = pair_new ("");

  send_b (pair, 1, 0, 1);
  a_gives (pair, 0, 1);
  const guint events = gst_harness_events_received (pair->a->harness);
  send_a (pair, 1);
  gst_harness_push_event (pair->a->harness,
      gst_event_new_tag (gst_tag_list_new_empty ()));
  gst_harness_push_event (pair->a->harness, gst_event_new_eos ());
  g_usleep (30000);
  assert_equals_int (gst_harness_events_received (pair->a->harness), events);

  send_b (pair, 2, 1, 1);
  expect (pair, 2);
  expect_event (pair, GST_EVENT_TAG);
  expect_event (pair, GST_EVENT_EOS);
}
GST_END_TEST;

GST_START_TEST (test_new_stream_follows_eos_without_a_flush)
{
  g_autoptr (Pair) pair = pair_new ("");

  send_b (pair, 1, 0, 1);
  a_gives (pair, 0, 1);
  gst_harness_push_event (pair->a->harness, gst_event_new_eos ());
  expect_event (pair, GST_EVENT_EOS);
  gst_harness_push_event (pair->a->harness,
      gst_event_new_stream_start ("next"));
  start_segment (pair->a->harness, 0);
  a_waits (pair, 1);
  send_b (pair, 2, 1, 1);
  expect (pair, 2);
}
GST_END_TEST;

GST_START_TEST (test_latency_is_that_of_the_slower_input_and_the_property)
{
  g_autoptr (Pair) pair = live_pair_new ("latency=5000000000");

  assert_equals_uint64 (gst_harness_query_latency (pair->a->harness),
      6 * GST_SECOND);
  gst_harness_set_live (pair->b, TRUE);
  gst_harness_set_upstream_latency (pair->b, 3 * GST_SECOND);
  assert_equals_uint64 (gst_harness_query_latency (pair->a->harness),
      8 * GST_SECOND);
}
GST_END_TEST;

/* The clock stands still, so a source that was held up would never return. */
GST_START_TEST (test_live_source_is_not_held_up_within_the_latency)
{
  g_autoptr (Pair) pair = live_pair_new ("latency=5000000000");

  for (gint i = 0; i < 5; i++)
    a_waits (pair, i);
  send_b (pair, 7, 0, 5);
  for (gint i = 0; i < 5; i++)
    expect (pair, 7);
}
GST_END_TEST;

GST_START_TEST (test_new_stream_and_caps_queue_behind_a_waiting_a)
{
  static const gfloat column[] = { 3, 4 };
  static const gfloat expected[] = { 15, 20 };
  g_autoptr (Pair) pair = pair_new ("");

  a_waits (pair, 0);
  gst_harness_push_event (pair->a->harness,
      gst_event_new_stream_start ("next"));
  gst_harness_set_src_caps_str (pair->a->harness,
      TENSOR_CAPS ("float32", "1:2"));
  gst_harness_push (pair->a->harness,
      gst_buffer_new_memdup (column, sizeof column));
  send_b (pair, 2, 0, 1);
  expect (pair, 2);
  send_b (pair, 5, 1, 1);

  g_autoptr (GstBuffer) output = gst_harness_pull (pair->a->harness);
  gst_check_buffer_data (output, expected, sizeof expected);
}
GST_END_TEST;

GST_START_TEST (test_waiting_a_keeps_its_caps_if_downstream_wants_later_ones)
{
  g_autoptr (Pair) pair = pair_new ("");

  send_b (pair, 2, 0, 1);
  a_gives (pair, 0, 2);
  a_waits (pair, 1);
  gst_harness_set_sink_caps_str (pair->a->harness,
      TENSOR_CAPS ("float16", "1:1"));
  send_b (pair, 3, 1, 1);
  expect (pair, 3);
}
GST_END_TEST;

GST_START_TEST (test_allocation_query_does_not_renegotiate)
{
  g_autoptr (Pair) pair = pair_new ("");
  g_autoptr (GstCaps) caps = gst_caps_from_string (SCALAR);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);

  send_b (pair, 2, 0, 9);
  a_gives (pair, 0, 2);
  gst_harness_set_sink_caps_str (pair->a->harness,
      TENSOR_CAPS ("float16", "1:1"));
  fail_unless (gst_pad_peer_query (pair->a->harness->srcpad, query));
  a_gives (pair, 1, 2);
}
GST_END_TEST;

static GstPadProbeReturn
refuse_latency (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  return GST_QUERY_TYPE (info->data) == GST_QUERY_LATENCY ? GST_PAD_PROBE_DROP
                                                          : GST_PAD_PROBE_OK;
}

GST_START_TEST (test_live_a_has_a_deadline_while_b_tells_no_latency)
{
  g_autoptr (Pair) pair = live_pair_new ("matrix=5");

  gst_pad_add_probe (pair->b->srcpad, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM,
      refuse_latency, NULL, NULL);
  send_a_until_due (pair, 0);
  expect (pair, 5);
}
GST_END_TEST;

GST_START_TEST (test_shapes_that_do_not_fit_are_an_error_at_a_gap)
{
  g_autoptr (Pair) pair = pair_new ("");

  send_b (pair, 2, 0, 9);
  gst_harness_set_src_caps_str (pair->a->harness,
      TENSOR_CAPS ("float32", "2:2"));
  gst_harness_push_event (pair->a->harness, gst_event_new_gap (0, GST_SECOND));
  expect_message (pair->a->bus, GST_MESSAGE_ERROR, "A is 2x2 and B is 1x1");
}
GST_END_TEST;

GST_START_TEST (test_segment_done_stays_behind_held_caps)
{
  g_autoptr (Pair) pair = pair_new ("");

  gst_harness_set_src_caps_str (pair->a->harness, SCALAR);
  gst_harness_push_event (pair->a->harness,
      gst_event_new_segment_done (GST_FORMAT_TIME, 0));
  send_b (pair, 2, 0, 9);
  a_gives (pair, 0, 2);
  expect_event (pair, GST_EVENT_CAPS);
  expect_event (pair, GST_EVENT_SEGMENT);
  expect_event (pair, GST_EVENT_SEGMENT_DONE);
}
GST_END_TEST;

GST_START_TEST (test_empty_gap_buffer_leaves_as_a_gap)
{
  g_autoptr (Pair) pair = pair_new ("");
  GstBuffer *gap = gst_buffer_new ();

  send_b (pair, 2, 0, 9);
  a_gives (pair, 0, 2);
  GST_BUFFER_PTS (gap) = GST_SECOND;
  GST_BUFFER_FLAG_SET (gap, GST_BUFFER_FLAG_GAP);
  gst_harness_push (pair->a->harness, gap);
  expect_event (pair, GST_EVENT_GAP);
  a_gives (pair, 2, 2);
}
GST_END_TEST;

GST_START_TEST (test_relinking_while_a_waits_forgets_that_nothing_was_linked)
{
  g_autoptr (Pair) pair = pair_new ("");
  GstHarness *a = pair->a->harness;
  g_autoptr (GstPad) pad = gst_pad_get_peer (a->sinkpad);
  g_autoptr (GstQuery) drain = gst_query_new_drain ();

  send_b (pair, 2, 0, 2);
  a_gives (pair, 0, 2);
  gst_pad_unlink (pad, a->sinkpad);
  send_a (pair, 1);
  gst_pad_peer_query (a->srcpad, drain);
  gst_pad_link (pad, a->sinkpad);
  a_waits (pair, 2);
  send_a (pair, 3);
  send_b (pair, 3, 2, 2);
  expect (pair, 3);
  expect (pair, 3);
}
GST_END_TEST;

typedef struct
{
  GstHarness *a;
  gint count;
} AllocationQueries;

static GstPadProbeReturn
flush_first_allocation (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  AllocationQueries *queries = data;

  if (GST_QUERY_TYPE (info->data) != GST_QUERY_ALLOCATION ||
      g_atomic_int_add (&queries->count, 1) > 0)
    return GST_PAD_PROBE_OK;
  gst_harness_push_event (queries->a, gst_event_new_flush_start ());
  return GST_PAD_PROBE_DROP;
}

GST_START_TEST (test_allocation_query_that_a_flush_cuts_short_is_repeated)
{
  g_autoptr (Pair) pair = pair_new ("");
  AllocationQueries queries = { pair->a->harness, 0 };
  const gulong probe = gst_pad_add_probe (queries.a->sinkpad,
      GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH,
      flush_first_allocation, &queries, NULL);

  send_b (pair, 2, 0, 9);
  push (queries.a, 1, 0, UNTIMED);
  expect_event (pair, GST_EVENT_FLUSH_START);
  gst_harness_push_event (queries.a, gst_event_new_flush_stop (TRUE));
  start_segment (queries.a, 0);
  a_gives (pair, 1, 2);
  fail_unless (g_atomic_int_get (&queries.count) > 1);
  gst_pad_remove_probe (queries.a->sinkpad, probe);
}
GST_END_TEST;

static Suite *
matmulpairing_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("matmulpairing", &suite);

  tcase_add_test (tcase, test_a_takes_the_newest_b_that_is_not_after_it);
  tcase_add_test (tcase, test_a_waits_for_a_later_b_a_duration_or_a_gap);
  tcase_add_test (tcase, test_gap_before_the_first_b_lets_the_property_serve);
  tcase_add_test (tcase, test_running_times_are_compared);
  tcase_add_loop_test (tcase, test_without_times_each_a_consumes_one_b, 0, 3);
  tcase_add_test (tcase, test_gap_in_a_leaves_as_a_gap_and_uses_no_b);
  tcase_add_test (tcase, test_output_ends_with_a_while_b_is_silent);
  tcase_add_test (tcase, test_flush_of_a_keeps_b_and_what_it_has_queued);
  tcase_add_test (tcase, test_flush_of_b_starts_it_anew_and_spares_the_output);
  tcase_add_test (tcase, test_seek_goes_to_a_only);
  tcase_add_loop_test (tcase, test_pipeline_seeks_with_b_ended_or_endless, 0,
      2);
  tcase_add_test (tcase, test_new_shape_and_type_of_b_come_with_their_a);
  tcase_add_loop_test (tcase,
      test_released_pad_leaves_the_property_or_the_last_b, 0, 2);
  tcase_add_test (tcase, test_release_frees_a_b_that_is_held_up);
  tcase_add_test (tcase, test_live_a_waits_until_its_deadline);
  tcase_add_test (tcase,
      test_live_a_is_dropped_with_one_warning_until_a_b_comes);
  tcase_add_test (tcase, test_live_b_outlasts_the_end_of_a);
  tcase_add_loop_test (tcase,
      test_b_that_ends_empty_leaves_the_property_or_an_error, 0, 2);
  tcase_add_test (tcase, test_live_a_that_never_gets_a_b_ends_in_an_error);
  tcase_add_test (tcase, test_waiting_for_a_pad_without_a_peer_is_told);
  tcase_add_test (tcase,
      test_property_that_does_not_fit_leaves_the_last_b_of_the_pad);
  tcase_add_test (tcase, test_row_that_can_only_be_a_vector_is_a_column);
  tcase_add_test (tcase, test_b_of_the_wrong_size_is_named);
  tcase_add_test (tcase, test_plan_is_told_once_the_shape_of_b_is_known);
  tcase_add_test (tcase, test_b_from_a_neighbour_stays_on_the_device);
  tcase_add_loop_test (tcase, test_one_thread_can_feed_both_pads, 0, 2);
  tcase_add_test (tcase, test_events_keep_their_place_behind_a_waiting_a);
  tcase_add_test (tcase, test_new_stream_follows_eos_without_a_flush);
  tcase_add_test (tcase,
      test_latency_is_that_of_the_slower_input_and_the_property);
  tcase_add_test (tcase, test_live_source_is_not_held_up_within_the_latency);
  tcase_add_test (tcase, test_new_stream_and_caps_queue_behind_a_waiting_a);
  tcase_add_test (tcase,
      test_waiting_a_keeps_its_caps_if_downstream_wants_later_ones);
  tcase_add_test (tcase, test_allocation_query_does_not_renegotiate);
  tcase_add_test (tcase, test_live_a_has_a_deadline_while_b_tells_no_latency);
  tcase_add_test (tcase, test_shapes_that_do_not_fit_are_an_error_at_a_gap);
  tcase_add_test (tcase, test_segment_done_stays_behind_held_caps);
  tcase_add_test (tcase, test_empty_gap_buffer_leaves_as_a_gap);
  tcase_add_test (tcase,
      test_relinking_while_a_waits_forgets_that_nothing_was_linked);
  tcase_add_test (tcase,
      test_allocation_query_that_a_flush_cuts_short_is_repeated);
  return suite;
}

GST_CHECK_MAIN (matmulpairing)
