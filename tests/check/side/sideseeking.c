/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Seeks with a side input: from files, and which of them are refused. */

#include <glib/gstdio.h>

#include "scalars.h"

#define N_WEIGHTS 20
#define RATE 48000
#define PERIOD (100 * GST_MSECOND)
/* New weights have faded in by this time. */
#define SETTLED (15 * GST_MSECOND)

/* Array n is a row of @length times n. */
static gchar *
save_counting_arrays (guint length)
{
  g_autofree gchar *shape = g_strdup_printf ("1, %u", length);
  g_autofree gdouble *row = g_new (gdouble, length);
  g_autoptr (GString) file = g_string_new (NULL);

  for (guint n = 0; n < N_WEIGHTS; n++) {
    g_autofree gchar *bytes = NULL;
    gsize size = 0;

    for (guint i = 0; i < length; i++)
      row[i] = n;
    g_autofree gchar *path = save_npy (row, length, shape);
    fail_unless (g_file_get_contents (path, &bytes, &size, NULL));
    g_string_append_len (file, bytes, (gssize) size);
    g_unlink (path);
  }
  return write_temporary (file->str, (gssize) file->len);
}

/* Two seconds of eight channels, whose sum is 1. */
static gchar *
save_microphones (const gchar *encoder)
{
  const gsize count = (gsize) 2 * RATE * 8;
  g_autofree gfloat *samples = g_new (gfloat, count);

  for (gsize i = 0; i < count; i++)
    samples[i] = 0.125F;

  g_autofree gchar *raw = write_temporary (samples, (gssize) (count * 4));
  gchar *path = write_temporary ("", 0);
  gst_object_unref (run_launch (
      "filesrc location=%s ! audio/x-raw,format=F32LE,channels=8,rate=48000,"
      "layout=interleaved,channel-mask=(bitmask)0 ! %s ! filesink location=%s",
      raw, encoder, path));
  g_unlink (raw);
  return path;
}

static void
seek_pipeline (GstElement *pipeline, GstClockTime time)
{
  gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
  fail_unless (gst_element_seek_simple (pipeline, GST_FORMAT_TIME,
      GST_SEEK_FLAG_FLUSH, (gint64) time));
}

/* Plays to the end. The first number of each buffer must be that of its period,
 * to the power of @exponent, and each period from @from on must show. Buffers
 * that start within @unsettled of a period are passed over. */
static void
expect_periods (GstElement *pipeline, guint from, guint exponent,
    GstClockTime unsettled)
{
  g_autoptr (GstElement) sink = element_of (pipeline, "out");
  guint next = from;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  for (;;) {
    g_autoptr (GstSample) sample = NULL;
    gfloat value = -1;

    g_signal_emit_by_name (sink, "try-pull-sample", 60 * GST_SECOND, &sample);
    if (sample == NULL)
      break;

    GstBuffer *buffer = gst_sample_get_buffer (sample);
    const guint period = GST_BUFFER_PTS (buffer) / PERIOD;
    if (GST_BUFFER_PTS (buffer) % PERIOD < unsettled)
      continue;
    gst_buffer_extract (buffer, 0, &value, sizeof value);
    assert_equals_float (value, exponent == 2 ? period * period : period);
    next += period == next;
  }
  await_end (pipeline);
  assert_equals_int (next, N_WEIGHTS);
}

static const gchar *const audio_files[][3] = {
  { "wavparse", "wavenc", "" },
  { "rawaudioparse", "identity",
      "pcm-format=f32le num-channels=8 sample-rate=48000" },
};

GST_START_TEST (test_beamformer_has_the_weights_of_its_position)
{
  const gchar *const *file = audio_files[__i__];

  skip_unless (gst_registry_check_feature_version (gst_registry_get (), file[0],
                   1, 0, 0),
      "the parser is not installed");
  g_autofree gchar *weights = save_counting_arrays (8);
  g_autofree gchar *audio = save_microphones (file[1]);
  g_autoptr (GstElement) pipeline = parse_pipeline (
      "filesrc location=%s ! %s %s ! clmatmul name=m ! "
      "appsink name=out sync=false  "
      "filesrc location=%s ! matrixparse framerate=10/1 ! m.sink_b",
      audio, file[0], file[2], weights);

  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  seek_pipeline (pipeline, GST_SECOND);
  expect_periods (pipeline, 10, 1, SETTLED);
  seek_pipeline (pipeline, 0);
  expect_periods (pipeline, 0, 1, SETTLED);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  g_unlink (weights);
  g_unlink (audio);
}
GST_END_TEST;

static const gchar *const array_branches[] = {
  "m.sink  filesrc name=b ! matrixparse framerate=10/1 ! m.sink_b",
  "tee name=t  t. ! m.sink  t. ! m.sink_b",
  "tee name=t  t. ! queue ! m.sink_b  t. ! queue ! m.sink",
};

GST_START_TEST (test_arrays_on_both_pads_stay_together)
{
  g_autofree gchar *path = save_counting_arrays (1);
  g_autoptr (GstElement) pipeline = parse_pipeline (
      "clmatmul name=m ! appsink name=out sync=false  filesrc location=%s ! "
      "matrixparse framerate=10/1 type=float32 ! %s",
      path, array_branches[__i__]);
  g_autoptr (GstElement) second = gst_bin_get_by_name (GST_BIN (pipeline), "b");

  if (second != NULL)
    g_object_set (second, "location", path, NULL);
  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  for (guint first = 18; first > 0; first /= 2) {
    seek_pipeline (pipeline, first * PERIOD + PERIOD / 2);
    expect_periods (pipeline, first, 2, 0);
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);
  g_unlink (path);
}
GST_END_TEST;

static GstPadProbeReturn
claim_to_be_seekable (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  if (GST_QUERY_TYPE (info->data) != GST_QUERY_SEEKING)
    return GST_PAD_PROBE_OK;
  gst_query_set_seeking (info->data, GST_FORMAT_TIME, TRUE, 0, -1);
  return GST_PAD_PROBE_HANDLED;
}

static void
make_seekable (GstHarness *harness)
{
  gst_pad_add_probe (harness->srcpad, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM,
      claim_to_be_seekable, NULL, NULL);
}

static gboolean
is_seekable (Pair *pair)
{
  g_autoptr (GstQuery) query = gst_query_new_seeking (GST_FORMAT_TIME);
  gboolean seekable;

  fail_unless (gst_pad_peer_query (pair->a->harness->sinkpad, query));
  gst_query_parse_seeking (query, NULL, &seekable, NULL, NULL);
  return seekable;
}

/* A has come to 2 s. B has @count buffers, each of a second, and then ends. */
static const struct
{
  gint count;
  gboolean a_is_timed;
  gboolean b_is_timed;
  gboolean b_can_seek;
  gboolean b_is_live;
  gboolean seeks_back;
  gboolean seeks_on;
} kinds[] = {
  { 1, TRUE, TRUE, FALSE, FALSE, TRUE, TRUE },
  { 1, FALSE, FALSE, FALSE, FALSE, TRUE, TRUE },
  { 5, TRUE, TRUE, TRUE, FALSE, TRUE, TRUE },
  { 5, TRUE, TRUE, FALSE, FALSE, FALSE, TRUE },
  { 5, TRUE, FALSE, TRUE, FALSE, FALSE, FALSE },
  { 5, FALSE, TRUE, TRUE, FALSE, FALSE, FALSE },
  { 5, TRUE, FALSE, FALSE, TRUE, TRUE, TRUE },
};

GST_START_TEST (test_query_and_seek_agree_on_what_can_be_reached)
{
  g_autoptr (Pair) pair = pair_new ("");

  make_seekable (pair->a->harness);
  if (kinds[__i__].b_can_seek)
    make_seekable (pair->b);
  gst_harness_set_live (pair->b, kinds[__i__].b_is_live);
  for (gint i = 0; i < kinds[__i__].count; i++)
    send_b (pair, (gfloat) i, kinds[__i__].b_is_timed ? i : UNTIMED, 1);
  gst_harness_push_event (pair->b, gst_event_new_eos ());
  for (gint i = 0; i <= 2; i++)
    a_gives (pair, kinds[__i__].a_is_timed ? i : UNTIMED,
        (gfloat) MIN (i, kinds[__i__].count - 1));

  assert_equals_int (is_seekable (pair), kinds[__i__].seeks_back);
  assert_equals_int (seek_to (pair, 1), kinds[__i__].seeks_back);
  assert_equals_int (seek_to (pair, 2), kinds[__i__].seeks_on);
}
GST_END_TEST;

GST_START_TEST (test_only_a_still_plays_backwards)
{
  g_autoptr (Pair) pair = pair_new ("");

  make_seekable (pair->b);
  for (gint i = 0; i <= __i__; i++)
    send_b (pair, 1, i, 1);
  gst_harness_push_event (pair->b, gst_event_new_eos ());
  assert_equals_int (gst_harness_push_upstream_event (pair->a->harness,
                         gst_event_new_seek (-1, GST_FORMAT_TIME,
                             GST_SEEK_FLAG_FLUSH, GST_SEEK_TYPE_SET, 0,
                             GST_SEEK_TYPE_SET, GST_SECOND)),
      __i__ == 0);
}
GST_END_TEST;

/* The side input has sent nothing, or one untimed buffer and no EOS. */
GST_START_TEST (test_seek_is_refused_while_the_side_input_may_be_untimed)
{
  g_autoptr (Pair) pair = pair_new ("");

  if (__i__)
    send_b (pair, 1, UNTIMED, UNTIMED);
  fail_if (seek_to (pair, 5));
}
GST_END_TEST;

GST_START_TEST (test_jump_that_cannot_be_followed_gives_one_warning)
{
  g_autoptr (Pair) pair = pair_new ("");

  for (gint i = 0; i < 9; i++)
    send_b (pair, (gfloat) i, __i__ ? i : UNTIMED, 1);
  a_gives (pair, 0, 0);
  a_gives (pair, 1, 1);
  for (gint i = 0; i < 2; i++) {
    flush (pair->a->harness);
    a_gives (pair, 0, __i__ ? 1 : (gfloat) (2 + i));
  }
  expect_message (pair->a->bus, GST_MESSAGE_WARNING, "sink_b cannot seek");
}
GST_END_TEST;

/* A recording on a server is live, and can be sought. */
GST_START_TEST (test_side_file_follows_a_live_main_input)
{
  g_autoptr (Pair) pair = live_pair_new ("");
  gint64 position = -1;

  make_seekable (pair->b);
  for (gint i = 0; i < 9; i++)
    send_b (pair, (gfloat) i, i, 1);
  a_gives (pair, 7, 7);
  flush_to (pair->a->harness, 3);
  send_a (pair, 3);
  while (position < 0) {
    g_autoptr (GstEvent) event = gst_harness_pull_upstream_event (pair->b);

    fail_unless (event != NULL, "the side input is not sought");
    if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK)
      gst_event_parse_seek (event, NULL, NULL, NULL, NULL, &position, NULL,
          NULL);
  }
  assert_equals_uint64 (position, clock_time (3));
  flush_to (pair->b, 2);
  for (gint i = 2; i < 5; i++)
    send_b (pair, (gfloat) i, i, 1);
  expect (pair, 3);
}
GST_END_TEST;

GST_START_TEST (test_offset_starts_a_new_pad_at_a_running_time)
{
  g_autoptr (Pair) pair = pair_new ("matrix=9");
  GstHarness *old = pair->b;

  release_b (pair);
  a_gives (pair, 0, 9);
  flush_to (pair->a->harness, 50);
  a_gives (pair, 50, 9);
  pair->b = request_b (pair->a);
  gst_harness_teardown (old);
  gst_pad_set_offset (pair->b->srcpad, __i__ ? 2 * GST_SECOND : 0);
  for (gint i = 0; i < 60; i++)
    send_b (pair, (gfloat) i, i, 1);
  a_gives (pair, 53, __i__ ? 1 : 53);
}
GST_END_TEST;

static Suite *
sideseeking_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("sideseeking", &suite);

  add_table_test (tcase, test_beamformer_has_the_weights_of_its_position,
      audio_files);
  add_table_test (tcase, test_arrays_on_both_pads_stay_together,
      array_branches);
  add_table_test (tcase, test_query_and_seek_agree_on_what_can_be_reached,
      kinds);
  tcase_add_loop_test (tcase, test_only_a_still_plays_backwards, 0, 2);
  tcase_add_loop_test (tcase,
      test_seek_is_refused_while_the_side_input_may_be_untimed, 0, 2);
  tcase_add_loop_test (tcase,
      test_jump_that_cannot_be_followed_gives_one_warning, 0, 2);
  tcase_add_loop_test (tcase, test_offset_starts_a_new_pad_at_a_running_time, 0,
      2);
  tcase_add_test (tcase, test_side_file_follows_a_live_main_input);
  return suite;
}

GST_CHECK_MAIN (sideseeking)
