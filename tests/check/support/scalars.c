/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "scalars.h"

GstClockTime
clock_time (gint seconds)
{
  return seconds == UNTIMED ? GST_CLOCK_TIME_NONE
                            : (guint64) seconds * GST_SECOND;
}

GstFlowReturn
push (GstHarness *harness, gfloat value, gint time, gint duration)
{
  GstBuffer *buffer = gst_buffer_new_memdup (&value, sizeof value);

  if (!gst_pad_has_current_caps (harness->srcpad))
    gst_harness_set_src_caps_str (harness, SCALAR);
  GST_BUFFER_PTS (buffer) = clock_time (time);
  GST_BUFFER_DURATION (buffer) = clock_time (duration);
  return gst_harness_push (harness, buffer);
}

void
send_a (Pair *pair, gint time)
{
  assert_equals_int (push (pair->a->harness, 1, time, UNTIMED), GST_FLOW_OK);
}

void
send_b (Pair *pair, gfloat value, gint time, gint duration)
{
  assert_equals_int (push (pair->b, value, time, duration), GST_FLOW_OK);
}

void
expect (Pair *pair, gfloat value)
{
  g_autoptr (GstBuffer) output = gst_harness_pull (pair->a->harness);
  gfloat got = -1;

  fail_unless (output != NULL);
  gst_buffer_extract (output, 0, &got, sizeof got);
  assert_equals_float (got, value);
}

void
a_gives (Pair *pair, gint time, gfloat value)
{
  send_a (pair, time);
  expect (pair, value);
}

/* An A that did not wait shows later too, with the wrong B. The pause only
 * gives it the chance. */
void
a_waits (Pair *pair, gint time)
{
  send_a (pair, time);
  g_usleep (30000);
  assert_equals_int (gst_harness_buffers_in_queue (pair->a->harness), 0);
}

void
expect_event (Pair *pair, GstEventType type)
{
  for (;;) {
    g_autoptr (GstEvent) event = gst_harness_pull_event (pair->a->harness);

    fail_unless (event != NULL, "no %s event", gst_event_type_get_name (type));
    if (GST_EVENT_TYPE (event) == type)
      return;
  }
}

void
start_segment (GstHarness *harness, gint start)
{
  GstSegment segment;

  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = segment.time = segment.position = clock_time (start);
  fail_unless (
      gst_harness_push_event (harness, gst_event_new_segment (&segment)));
}

void
flush_to (GstHarness *harness, gint start)
{
  GstEvent *begin = gst_event_new_flush_start ();
  GstEvent *stop = gst_event_new_flush_stop (TRUE);

  gst_event_set_seqnum (stop, gst_event_get_seqnum (begin));
  fail_unless (gst_harness_push_event (harness, begin));
  fail_unless (gst_harness_push_event (harness, stop));
  start_segment (harness, start);
}

void
flush (GstHarness *harness)
{
  flush_to (harness, 0);
}

Pair *
live_pair_new (const gchar *properties)
{
  Pair *pair = pair_new (properties);

  gst_harness_set_live (pair->a->harness, TRUE);
  gst_harness_use_testclock (pair->a->harness);
  gst_harness_set_upstream_latency (pair->a->harness, GST_SECOND);
  return pair;
}

void
send_a_until_due (Pair *pair, gint time)
{
  g_autoptr (GstTestClock) clock = gst_harness_get_testclock (pair->a->harness);

  send_a (pair, time);
  fail_unless (gst_harness_crank_single_clock_wait (pair->a->harness));
  assert_equals_uint64 (gst_clock_get_time (GST_CLOCK (clock)),
      clock_time (time + 1) + 20 * GST_MSECOND);
  await_idle (pair);
}

/* A serialized query waits for the queue. */
void
await_idle (Pair *pair)
{
  g_autoptr (GstQuery) drain = gst_query_new_drain ();

  gst_pad_peer_query (pair->a->harness->srcpad, drain);
}

void
release_b (Pair *pair)
{
  g_autoptr (GstPad) pad = gst_pad_get_peer (pair->b->srcpad);

  gst_element_release_request_pad (pair->a->element, pad);
}

gboolean
seek_to (Pair *pair, gint time)
{
  return gst_harness_push_upstream_event (pair->a->harness,
      gst_event_new_seek (1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
          GST_SEEK_TYPE_SET, (gint64) clock_time (time), GST_SEEK_TYPE_NONE,
          0));
}
