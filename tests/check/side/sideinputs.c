/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the base class does with the main input of an element that has side
 * inputs: the order of events, negotiation, latency and flow returns. */

#include "scalars.h"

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

GST_START_TEST (test_eos_follows_a_product_that_downstream_ends_on)
{
  g_autoptr (GstElement) pipeline =
      parse_pipeline ("appsrc name=a caps=\"" SCALAR
                      "\" ! clmatmul matrix=2 ! fakesink num-buffers=1");
  g_autoptr (GstElement) source = element_of (pipeline, "a");
  g_autoptr (GstBuffer) a = gst_buffer_new_wrapped (g_malloc0 (4), 4);
  GstFlowReturn flow;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  g_signal_emit_by_name (source, "push-buffer", a, &flow);
  assert_equals_int (flow, GST_FLOW_OK);
  await_end (pipeline);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
GST_END_TEST;

GST_START_TEST (test_product_that_found_no_peer_is_an_error_after_a_new_stream)
{
  g_autoptr (Pair) pair = pair_new ("");
  GstHarness *a = pair->a->harness;
  g_autoptr (GstPad) pad = gst_pad_get_peer (a->sinkpad);

  send_b (pair, 2, 0, 9);
  a_gives (pair, 0, 2);
  gst_pad_unlink (pad, a->sinkpad);
  send_a (pair, 1);
  gst_harness_push_event (a, gst_event_new_stream_start ("next"));
  gst_harness_push_event (a, gst_event_new_eos ());
  expect_message (pair->a->bus, GST_MESSAGE_ERROR, "stream error");
}
GST_END_TEST;

static Suite *
sideinputs_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("sideinputs", &suite);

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
  tcase_add_test (tcase, test_eos_follows_a_product_that_downstream_ends_on);
  tcase_add_test (tcase,
      test_product_that_found_no_peer_is_an_error_after_a_new_stream);
  return suite;
}

GST_CHECK_MAIN (sideinputs)
