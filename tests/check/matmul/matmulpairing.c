/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which B from sink_b belongs to which A. */

#include "scalars.h"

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
  expect_message (pair->a->bus, GST_MESSAGE_WARNING, "sink_b cannot seek");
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
  fail_unless (seek_to (pair, 0));
  fail_unless (has_been_sought (pair->a->harness));
  fail_if (has_been_sought (pair->b));
}
GST_END_TEST;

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
  return suite;
}

GST_CHECK_MAIN (matmulpairing)
