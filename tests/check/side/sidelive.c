/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Side inputs in live pipelines. Their clock moves only when a test says so. */

#include "scalars.h"

#define N_PRODUCTS 59
#define LATENCY (20 * GST_MSECOND)

/* A live source of X, and clmatmul with X on one pad and Xᵀ on the other. */
typedef struct
{
  GstElement *pipeline;
  GstElement *source;
  GstElement *sink;
  GstTestClock *clock;
  /* The pad before the side input, and a probe that blocks it. */
  GstPad *side;
  gulong block;
  gboolean is_timed;
} Gram;

static Gram *
gram_new (const gchar *branches, gboolean is_timed)
{
  Gram *gram = g_new0 (Gram, 1);

  gram->is_timed = is_timed;
  gram->pipeline = parse_pipeline (
      "clmatmul name=m ! appsink name=out sync=false  appsrc name=in "
      "is-live=true format=time caps=\"" TENSOR_CAPS ("float32",
          "3:2") "\" ! tee name=t %s",
      branches);
  gram->source = element_of (gram->pipeline, "in");
  gram->sink = element_of (gram->pipeline, "out");
  gram->clock = GST_TEST_CLOCK (gst_test_clock_new ());

  g_autoptr (GstElement) transpose = element_of (gram->pipeline, "side");
  gram->side = gst_element_get_static_pad (transpose, "src");
  gst_pipeline_use_clock (GST_PIPELINE (gram->pipeline),
      GST_CLOCK (gram->clock));
  gst_element_set_state (gram->pipeline, GST_STATE_PLAYING);
  return gram;
}

static void
gram_free (Gram *gram)
{
  expect_silence (GST_ELEMENT_BUS (gram->pipeline));
  gst_element_set_state (gram->pipeline, GST_STATE_NULL);
  gst_object_unref (gram->side);
  gst_object_unref (gram->source);
  gst_object_unref (gram->sink);
  gst_object_unref (gram->pipeline);
  gst_object_unref (gram->clock);
  g_free (gram);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Gram, gram_free)

static gfloat
x_of (gint number, gint row, gint column)
{
  return (gfloat) (number * (row + 1) + column);
}

static void
send_x (Gram *gram, gint number)
{
  gfloat x[6];
  GstFlowReturn flow;

  for (gint i = 0; i < 6; i++)
    x[i] = x_of (number, i / 3, i % 3);

  g_autoptr (GstBuffer) buffer = gst_buffer_new_memdup (x, sizeof x);
  if (gram->is_timed) {
    GST_BUFFER_PTS (buffer) = number * GST_MSECOND;
    GST_BUFFER_DURATION (buffer) = GST_MSECOND;
  }
  g_signal_emit_by_name (gram->source, "push-buffer", buffer, &flow);
  assert_equals_int (flow, GST_FLOW_OK);
}

/* The next output must be X number @a times the transpose of number @b. */
static void
expect_product (Gram *gram, gint a, gint b)
{
  g_autoptr (GstSample) sample = NULL;
  gfloat expected[4] = { 0 };

  for (gint i = 0; i < 4; i++) {
    for (gint k = 0; k < 3; k++)
      expected[i] += x_of (a, i / 2, k) * x_of (b, i % 2, k);
  }
  g_signal_emit_by_name (gram->sink, "try-pull-sample", 120 * GST_SECOND,
      &sample);
  fail_unless (sample != NULL, "product %d does not come", a);
  fail_unless (gst_buffer_memcmp (gst_sample_get_buffer (sample), 0, expected,
                   sizeof expected) == 0,
      "product %d does not have B number %d", a, b);
}

#define QUEUED \
  "t. ! queue ! m.sink  t. ! queue ! cltranspose name=side ! m.sink_b"

static const gchar *const branches[] = {
  "t. ! m.sink  t. ! cltranspose name=side ! m.sink_b",
  "t. ! cltranspose name=side ! m.sink_b  t. ! m.sink",
  QUEUED,
};

GST_START_TEST (test_each_live_product_is_of_x_and_its_own_transpose)
{
  g_autoptr (Gram) gram = gram_new (branches[__i__ / 2], __i__ % 2);

  /* appsrc gives the first buffer a time in any case, but no duration. So only
   * the second shows that the first is the partner. */
  send_x (gram, 0);
  for (gint i = 1; i < N_PRODUCTS; i++) {
    send_x (gram, i);
    if (i == 1)
      expect_product (gram, 0, 0);
    expect_product (gram, i, i);
  }
}
GST_END_TEST;

static void
block_side (Gram *gram)
{
  gram->block = gst_pad_add_probe (gram->side,
      GST_PAD_PROBE_TYPE_BLOCK | GST_PAD_PROBE_TYPE_BUFFER, NULL, NULL, NULL);
}

/* Events and queries make the element set its deadline anew. */
static void
pass_deadlines_until (Gram *gram, GstClockTime time)
{
  gst_test_clock_wait_for_next_pending_id (gram->clock, NULL);
  gst_test_clock_set_time (gram->clock, time);
  for (gint i = 0; i < 50; i++) {
    GstClockID id = gst_test_clock_process_next_clock_id (gram->clock);

    g_clear_pointer (&id, gst_clock_id_unref);
    g_usleep (1000);
  }
}

/* That is as if cltranspose took five seconds to compile. */
GST_START_TEST (test_first_partner_from_the_same_source_is_waited_for)
{
  g_autoptr (Gram) gram = gram_new (QUEUED, __i__);

  block_side (gram);
  send_x (gram, 0);
  send_x (gram, 1);
  pass_deadlines_until (gram, 5 * GST_SECOND);
  gst_pad_remove_probe (gram->side, gram->block);
  expect_product (gram, 0, 0);
}
GST_END_TEST;

GST_START_TEST (test_branch_gets_time_to_catch_up_after_its_start)
{
  g_autoptr (Gram) gram = gram_new (QUEUED, TRUE);

  send_x (gram, 0);
  expect_product (gram, 0, 0);
  block_side (gram);
  send_x (gram, 1);
  pass_deadlines_until (gram, 400 * GST_MSECOND);
  gst_pad_remove_probe (gram->side, gram->block);
  expect_product (gram, 1, 1);
}
GST_END_TEST;

static gboolean
has_warning (Gram *gram, const gchar *text)
{
  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (GST_ELEMENT_BUS (gram->pipeline),
          GST_MESSAGE_WARNING);
  g_autoptr (GError) error = NULL;

  if (message != NULL) {
    gst_message_parse_warning (message, &error, NULL);
    assert_contains (error->message, text);
  }
  return message != NULL;
}

GST_START_TEST (test_first_partner_is_waited_for_only_once)
{
  g_autoptr (Gram) gram = gram_new (QUEUED, TRUE);
  GstClockID id;

  block_side (gram);
  send_x (gram, 0);
  while (!has_warning (gram, "dropped"))
    pass_deadlines_until (gram, 10 * GST_SECOND);
  send_x (gram, 1);
  gst_test_clock_wait_for_next_pending_id (gram->clock, &id);
  assert_equals_uint64 (gst_clock_id_get_time (id), 10 * GST_SECOND + LATENCY);
  gst_clock_id_unref (id);
}
GST_END_TEST;

GST_START_TEST (test_late_partner_does_not_shift_the_later_pairs)
{
  g_autoptr (Gram) gram = gram_new (QUEUED, __i__);

  for (gint i = 0; i < 2; i++)
    send_x (gram, i);
  for (gint i = 0; i < 2; i++)
    expect_product (gram, i, i);

  block_side (gram);
  for (gint i = 2; i < 4; i++) {
    send_x (gram, i);
    fail_unless (gst_test_clock_crank (gram->clock));
    expect_product (gram, i, 1);
  }
  gst_pad_remove_probe (gram->side, gram->block);
  for (gint i = 4; i < 9; i++) {
    send_x (gram, i);
    expect_product (gram, i, i);
  }
  expect_message (GST_ELEMENT_BUS (gram->pipeline), GST_MESSAGE_WARNING,
      "latency");
}
GST_END_TEST;

GST_START_TEST (test_late_partners_give_one_warning_that_names_the_property)
{
  g_autoptr (Pair) pair = live_pair_new ("matrix=5");

  send_a_until_due (pair, 0);
  expect (pair, 5);
  send_b (pair, 6, 1, UNTIMED);
  expect_silence (pair->a->bus);

  for (gint i = 2; i < 5; i++) {
    send_a_until_due (pair, i);
    expect (pair, (gfloat) (4 + i));
    send_b (pair, (gfloat) (5 + i), i, UNTIMED);
  }
  expect_message (pair->a->bus, GST_MESSAGE_WARNING,
      "sink_b came too late, and the input has gone on without it. Raise the "
      "latency property");
}
GST_END_TEST;

/* Takes the LATENCY messages that have come, of which there must be one. */
static void
expect_new_latency (Pair *pair, GstClockTime latency)
{
  GstMessage *message;
  guint count = 0;

  while ((message = gst_bus_pop_filtered (pair->a->bus, GST_MESSAGE_LATENCY)) !=
      NULL) {
    gst_message_unref (message);
    count++;
  }
  fail_unless (count > 0, "there is no LATENCY message");
  assert_equals_uint64 (gst_harness_query_latency (pair->a->harness),
      GST_SECOND + latency);
}

GST_START_TEST (test_latency_counts_only_while_a_side_pad_is_linked)
{
  g_autoptr (Pair) pair = live_pair_new ("matrix=5");
  g_autoptr (GstPad) pad = gst_pad_get_peer (pair->b->srcpad);

  expect_new_latency (pair, LATENCY);
  gst_pad_unlink (pair->b->srcpad, pad);
  expect_new_latency (pair, 0);
  gst_pad_link (pair->b->srcpad, pad);
  expect_new_latency (pair, LATENCY);
  g_object_set (pair->a->element, "latency", 3 * LATENCY, NULL);
  expect_new_latency (pair, 3 * LATENCY);
  release_b (pair);
  expect_new_latency (pair, 0);
}
GST_END_TEST;

GST_START_TEST (test_side_input_that_has_ended_is_not_waited_for)
{
  g_autoptr (Pair) pair = live_pair_new ("");

  send_b (pair, 2, 0, UNTIMED);
  a_waits (pair, 1);
  gst_harness_push_event (pair->b, gst_event_new_eos ());
  expect (pair, 2);
  a_gives (pair, 2, 2);
}
GST_END_TEST;

/* The seek restarts its running time, which it shows with no event. */
GST_START_TEST (test_live_side_input_gives_its_newest_buffer_after_a_seek)
{
  g_autoptr (Pair) pair = pair_new ("");

  gst_harness_set_live (pair->b, TRUE);
  for (gint i = 50; i < 53; i++)
    send_b (pair, (gfloat) i, i, 1);
  a_gives (pair, 50, 50);
  flush_to (pair->a->harness, 20);
  send_a (pair, 20);
  fail_unless (gst_harness_crank_single_clock_wait (pair->a->harness));
  expect (pair, 52);
  for (gint i = 1; i < 3; i++)
    send_b (pair, (gfloat) i, i, 1);
  a_gives (pair, 21, 1);
}
GST_END_TEST;

static Suite *
sidelive_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("sidelive", &suite);

  tcase_add_loop_test (tcase,
      test_each_live_product_is_of_x_and_its_own_transpose, 0,
      2 * G_N_ELEMENTS (branches));
  tcase_add_loop_test (tcase,
      test_first_partner_from_the_same_source_is_waited_for, 0, 2);
  tcase_add_test (tcase, test_first_partner_is_waited_for_only_once);
  tcase_add_test (tcase, test_branch_gets_time_to_catch_up_after_its_start);
  tcase_add_loop_test (tcase, test_late_partner_does_not_shift_the_later_pairs,
      0, 2);
  tcase_add_test (tcase,
      test_late_partners_give_one_warning_that_names_the_property);
  tcase_add_test (tcase, test_latency_counts_only_while_a_side_pad_is_linked);
  tcase_add_test (tcase, test_side_input_that_has_ended_is_not_waited_for);
  tcase_add_test (tcase,
      test_live_side_input_gives_its_newest_buffer_after_a_seek);
  return suite;
}

GST_CHECK_MAIN (sidelive)
