/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Seeking in a .npy file with matrixparse. */

#include <glib/gstdio.h>

#include "rig.h"

#define N_ARRAYS 12
#define FLUSH GST_SEEK_FLAG_FLUSH
#define KEY_UNIT (FLUSH | GST_SEEK_FLAG_KEY_UNIT)
#define MS(time) ((time) < 0 ? -1 : (gint64) (time) * (gint64) GST_MSECOND)

typedef struct
{
  gchar *path;
  GstElement *pipeline;
  GstElement *sink;
  /* The segments, arrays and ends since the last flush. */
  GMutex lock;
  GString *log;
  guint32 seqnum;
  gint bytes_read;
} Player;

/* Array n has n + 1 times @length bytes, whose value is n. */
static GString *
make_arrays (guint length)
{
  GString *file = g_string_new (NULL);

  for (guint n = 0; n < N_ARRAYS; n++) {
    g_autofree gchar *header = g_strdup_printf (
        "{'descr': '|u1', 'fortran_order': False, 'shape': (%u, %u)}", n + 1,
        length);
    g_autofree gchar *data = g_strnfill ((gsize) (n + 1) * length, (gchar) n);

    g_string_append_len (file, "\x93NUMPY\1\0\x76\0", 10);
    g_string_append_printf (file, "%-117s\n", header);
    g_string_append_len (file, data, (gssize) (n + 1) * length);
  }
  return file;
}

static void
log_buffer (Player *player, GstPad *pad, GstBuffer *buffer)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  const gchar *dimensions =
      gst_structure_get_string (gst_caps_get_structure (caps, 0), "dimensions");
  guint8 number = 0;

  gst_buffer_extract (buffer, gst_buffer_get_size (buffer) - 1, &number, 1);
  g_string_append_printf (player->log, "%u ", number);
  if (GST_BUFFER_PTS (buffer) != number * GST_SECOND / 10 ||
      g_ascii_strtoll (strchr (dimensions, ':') + 1, NULL, 10) != number + 1)
    g_string_append (player->log, "(wrong time or shape) ");
}

static void
log_event (Player *player, GstEvent *event)
{
  const GstSegment *segment;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_FLUSH_START:
      return;
    case GST_EVENT_FLUSH_STOP:
      g_string_truncate (player->log, 0);
      break;
    case GST_EVENT_SEGMENT:
      gst_event_parse_segment (event, &segment);
      g_string_append_printf (player->log,
          "from %d at %d by %g: ", (gint) GST_TIME_AS_MSECONDS (segment->time),
          (gint) GST_TIME_AS_MSECONDS (segment->base), segment->rate);
      break;
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_EOS:
      g_string_append_printf (player->log, "%s ", GST_EVENT_TYPE_NAME (event));
      break;
    default:
      return;
  }
  if (GST_EVENT_TYPE (event) != GST_EVENT_SEGMENT_DONE &&
      player->seqnum != GST_SEQNUM_INVALID &&
      gst_event_get_seqnum (event) != player->seqnum)
    g_string_append (player->log, "(wrong seqnum) ");
}

static GstPadProbeReturn
log_item (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Player *player = data;

  g_mutex_lock (&player->lock);
  if (GST_IS_BUFFER (info->data))
    log_buffer (player, pad, info->data);
  else
    log_event (player, info->data);
  g_mutex_unlock (&player->lock);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn
count_bytes (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  g_atomic_int_add ((gint *) count, (gint) gst_buffer_get_size (info->data));
  return GST_PAD_PROBE_OK;
}

static void
await_preroll (Player *player)
{
  assert_equals_int (gst_element_get_state (player->pipeline, NULL, NULL,
                         60 * GST_SECOND),
      GST_STATE_CHANGE_SUCCESS);
}

/* Takes @file, and returns a paused pipeline that reads it through @parser. */
static Player *
player_new (GString *file, const gchar *parser)
{
  Player *player = g_new0 (Player, 1);

  player->path = write_temporary (file->str, (gssize) file->len);
  g_string_free (file, TRUE);
  player->log = g_string_new (NULL);
  player->pipeline = parse_pipeline (
      "filesrc name=file location=%s ! %s ! fakesink name=sink sync=false",
      player->path, parser);
  player->sink = element_of (player->pipeline, "sink");

  g_autoptr (GstElement) source = element_of (player->pipeline, "file");
  gst_pad_add_probe (source->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      count_bytes, &player->bytes_read, NULL);
  gst_pad_add_probe (player->sink->sinkpads->data,
      GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM | GST_PAD_PROBE_TYPE_EVENT_FLUSH,
      log_item, player, NULL);
  gst_element_set_state (player->pipeline, GST_STATE_PAUSED);
  await_preroll (player);
  return player;
}

static void
player_free (Player *player)
{
  gst_element_set_state (player->pipeline, GST_STATE_NULL);
  gst_object_unref (player->sink);
  gst_object_unref (player->pipeline);
  g_string_free (player->log, TRUE);
  g_unlink (player->path);
  g_free (player->path);
  g_free (player);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Player, player_free)

#define TIMED "matrixparse framerate=10/1"

/* Times are in milliseconds. */
static GstEvent *
new_seek (gdouble rate, GstSeekFlags flags, gint start, gint stop)
{
  return gst_event_new_seek (rate, GST_FORMAT_TIME, flags, GST_SEEK_TYPE_SET,
      MS (start), GST_SEEK_TYPE_SET, MS (stop));
}

static void
seek (Player *player, GstEvent *event)
{
  g_mutex_lock (&player->lock);
  player->seqnum = gst_event_get_seqnum (event);
  g_mutex_unlock (&player->lock);
  fail_unless (gst_element_send_event (player->pipeline, event));
}

static void
play_to_end (Player *player, const gchar *expected)
{
  gst_element_set_state (player->pipeline, GST_STATE_PLAYING);
  await_end (player->pipeline);
  g_mutex_lock (&player->lock);
  assert_equals_string (player->log->str, expected);
  g_mutex_unlock (&player->lock);
}

static const struct
{
  gdouble rate;
  GstSeekFlags flags;
  gint start;
  gint stop;
  const gchar *log;
} seeks[] = {
  { 1, FLUSH, 900, -1, "from 900 at 0 by 1: 9 10 11 eos " },
  { 1, FLUSH, 999, -1, "from 999 at 0 by 1: 9 10 11 eos " },
  { 1, FLUSH, 0, 200, "from 0 at 0 by 1: 0 1 eos " },
  { 1, FLUSH, 150, 301, "from 150 at 0 by 1: 1 2 3 eos " },
  { 2.5, FLUSH, 1000, 5000, "from 1000 at 0 by 2.5: 10 11 eos " },
  { 1, FLUSH, 300, 300, "from 300 at 0 by 1: eos " },
  { 1, FLUSH, 1200, -1, "from 1200 at 0 by 1: eos " },
  { 1, FLUSH, 99000, -1, "from 99000 at 0 by 1: eos " },
  { 1, KEY_UNIT, 1080, -1, "from 1000 at 0 by 1: 10 11 eos " },
  { 1, KEY_UNIT | GST_SEEK_FLAG_SNAP_AFTER, 1010, -1,
      "from 1100 at 0 by 1: 11 eos " },
  { 1, KEY_UNIT | GST_SEEK_FLAG_SNAP_AFTER, 1000, -1,
      "from 1000 at 0 by 1: 10 11 eos " },
  { 1, KEY_UNIT | GST_SEEK_FLAG_SNAP_NEAREST, 1040, -1,
      "from 1000 at 0 by 1: 10 11 eos " },
  { 1, KEY_UNIT | GST_SEEK_FLAG_SNAP_NEAREST, 1060, -1,
      "from 1100 at 0 by 1: 11 eos " },
};

/* The second round seeks after EOS. */
GST_START_TEST (test_seek_sends_the_arrays_that_cover_its_range)
{
  g_autoptr (Player) player = player_new (make_arrays (3), TIMED);

  for (guint round = 0; round < 2; round++) {
    seek (player,
        new_seek (seeks[__i__].rate, seeks[__i__].flags, seeks[__i__].start,
            seeks[__i__].stop));
    play_to_end (player, seeks[__i__].log);
  }
}
GST_END_TEST;

GST_START_TEST (test_seek_counts_from_the_end)
{
  g_autoptr (Player) player = player_new (make_arrays (3), TIMED);

  seek (player,
      gst_event_new_seek (1, GST_FORMAT_TIME, FLUSH, GST_SEEK_TYPE_END,
          -MS (300), GST_SEEK_TYPE_END, -MS (100)));
  play_to_end (player, "from 900 at 0 by 1: 9 10 eos ");
}
GST_END_TEST;

/* A third of a second is no whole number of nanoseconds. */
GST_START_TEST (test_seek_to_a_rounded_timestamp_finds_its_array)
{
  g_autoptr (Player) player =
      player_new (make_arrays (3), "matrixparse framerate=3/1");

  for (gint64 time = 333333332; time <= 333333333; time++) {
    g_autoptr (GstSample) sample = NULL;

    fail_unless (gst_element_seek_simple (player->pipeline, GST_FORMAT_TIME,
        FLUSH, time));
    await_preroll (player);
    g_object_get (player->sink, "last-sample", &sample, NULL);
    assert_equals_uint64 (GST_BUFFER_PTS (gst_sample_get_buffer (sample)),
        time == 333333333 ? time : 0);
  }
}
GST_END_TEST;

static void
await_segment_done (Player *player, gint position)
{
  g_autoptr (GstMessage) message =
      gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (player->pipeline),
          60 * GST_SECOND, GST_MESSAGE_SEGMENT_DONE);
  gint64 reached;

  fail_unless (message != NULL);
  gst_message_parse_segment_done (message, NULL, &reached);
  assert_equals_int64 (reached, MS (position));
  assert_equals_int (gst_message_get_seqnum (message), player->seqnum);
}

GST_START_TEST (test_segments_follow_each_other_without_a_flush)
{
  g_autoptr (Player) player = player_new (make_arrays (3), TIMED);

  seek (player, new_seek (1, FLUSH | GST_SEEK_FLAG_SEGMENT, 200, 350));
  gst_element_set_state (player->pipeline, GST_STATE_PLAYING);
  await_segment_done (player, 350);
  seek (player, new_seek (2, GST_SEEK_FLAG_SEGMENT, 1000, -1));
  await_segment_done (player, 1200);
  seek (player, new_seek (1, GST_SEEK_FLAG_NONE, 0, 100));
  play_to_end (player,
      "from 200 at 0 by 1: 2 3 segment-done from 1000 at 150 by 2: 10 11 "
      "segment-done from 0 at 250 by 1: 0 eos ");
}
GST_END_TEST;

GST_START_TEST (test_change_of_rate_goes_on_with_the_next_array)
{
  g_autoptr (Player) player = player_new (make_arrays (3), TIMED);

  seek (player, new_seek (1, FLUSH, 800, -1));
  await_preroll (player);
  seek (player,
      gst_event_new_seek (2, GST_FORMAT_TIME, FLUSH, GST_SEEK_TYPE_NONE, 0,
          GST_SEEK_TYPE_NONE, 0));
  play_to_end (player, "from 800 at 0 by 2: 9 10 11 eos ");
}
GST_END_TEST;

GST_START_TEST (test_repeated_seek_is_done_once)
{
  g_autoptr (Player) player = player_new (make_arrays (3), TIMED);
  g_autoptr (GstEvent) event = new_seek (1, FLUSH, 1100, -1);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (player->sink, "sink");

  seek (player, gst_event_ref (event));
  await_preroll (player);
  g_string_append (player->log, "again ");
  fail_unless (gst_pad_push_event (pad, gst_event_ref (event)));
  play_to_end (player, "from 1100 at 0 by 1: 11 again eos ");
}
GST_END_TEST;

/* Flushes meet the thread at each of its steps, such as sending new caps. */
GST_START_TEST (test_quick_seeks_keep_caps_and_arrays_together)
{
  g_autoptr (Player) player = player_new (make_arrays (3), TIMED);

  for (gint i = 0; i < 300; i++) {
    seek (player, new_seek (1, FLUSH, i % 11 * 100, -1));
    g_usleep (i % 50);
    seek (player, new_seek (1, FLUSH, i % 11 * 100, -1));
    await_preroll (player);
    fail_if (strstr (player->log->str, "wrong"), "%s", player->log->str);
  }
}
GST_END_TEST;

static gboolean
is_seekable (Player *player, GstFormat format, gint64 *end)
{
  g_autoptr (GstQuery) query = gst_query_new_seeking (format);
  gboolean seekable;

  fail_unless (gst_element_query (player->pipeline, query));
  gst_query_parse_seeking (query, NULL, &seekable, NULL, end);
  return seekable;
}

GST_START_TEST (test_queries_give_times)
{
  g_autoptr (Player) player = player_new (make_arrays (3), TIMED);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (player->sink, "sink");
  gint64 time = 0;

  fail_if (is_seekable (player, GST_FORMAT_BYTES, NULL));
  fail_unless (is_seekable (player, GST_FORMAT_TIME, &time));
  assert_equals_int64 (time, MS (1200));
  fail_unless (gst_pad_peer_query_position (pad, GST_FORMAT_TIME, &time));
  assert_equals_int64 (time, MS (100));
  fail_unless (gst_pad_peer_query_duration (pad, GST_FORMAT_TIME, &time));
  assert_equals_int64 (time, MS (1200));
}
GST_END_TEST;

/* The file has 15.6 MB. The first and the last array take 4 reads of 1 MiB. */
GST_START_TEST (test_arrays_are_skipped_without_being_read)
{
  g_autoptr (Player) player = player_new (make_arrays (200000), TIMED);

  fail_unless (is_seekable (player, GST_FORMAT_TIME, NULL));
  seek (player, new_seek (1, FLUSH, 1100, -1));
  play_to_end (player, "from 1100 at 0 by 1: 11 eos ");
  fail_unless (g_atomic_int_get (&player->bytes_read) < 4 << 20);
}
GST_END_TEST;

GST_START_TEST (test_seek_beyond_damage_reports_it)
{
  static const gchar *const messages[] = { "cut short", "not another array" };
  GString *file = make_arrays (3);
  gint64 end = 0;

  if (__i__ == 0)
    g_string_truncate (file, file->len - 1);
  else
    file->str[file->len - 36 - 128] = 'x';

  g_autoptr (Player) player = player_new (file, TIMED);
  fail_unless (is_seekable (player, GST_FORMAT_TIME, &end));
  assert_equals_int64 (end, MS (1100));
  seek (player, new_seek (1, FLUSH, 5000, -1));
  expect_message (GST_ELEMENT_BUS (player->pipeline), GST_MESSAGE_ERROR,
      messages[__i__]);
}
GST_END_TEST;

GST_START_TEST (test_refused_seek_disturbs_nothing)
{
  g_autoptr (Player) player = player_new (make_arrays (3), TIMED);
  GstEvent *const refused[] = { new_seek (-1, FLUSH, 0, 500),
    gst_event_new_seek (1, GST_FORMAT_BYTES, FLUSH, GST_SEEK_TYPE_SET, 0,
        GST_SEEK_TYPE_NONE, 0),
    gst_event_new_seek (1, GST_FORMAT_TIME, FLUSH, GST_SEEK_TYPE_SET, MS (500),
        GST_SEEK_TYPE_NONE, 0) };

  seek (player, new_seek (1, FLUSH, 100, 300));
  await_preroll (player);
  for (guint i = 0; i < G_N_ELEMENTS (refused); i++)
    fail_if (gst_element_send_event (player->pipeline, refused[i]));
  play_to_end (player, "from 100 at 0 by 1: 1 2 eos ");
}
GST_END_TEST;

static const struct
{
  const gchar *text;
  const gchar *parser;
} unseekable[] = {
  { NULL, "matrixparse" },
  { NULL, "queue ! " TIMED },
  { "1,2,3,4,5,6,7,8\n1,2,3,4,5,6,7,8\n", TIMED },
};

GST_START_TEST (test_other_input_is_not_seekable)
{
  const gchar *text = unseekable[__i__].text;
  g_autoptr (Player) player =
      player_new (text != NULL ? g_string_new (text) : make_arrays (3),
          unseekable[__i__].parser);

  fail_if (is_seekable (player, GST_FORMAT_TIME, NULL));
  fail_if (
      gst_element_send_event (player->pipeline, new_seek (1, FLUSH, 0, -1)));
}
GST_END_TEST;

static Suite *
matrixseeking_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("matrixseeking", &suite);

  add_table_test (tcase, test_seek_sends_the_arrays_that_cover_its_range,
      seeks);
  tcase_add_test (tcase, test_seek_counts_from_the_end);
  tcase_add_test (tcase, test_seek_to_a_rounded_timestamp_finds_its_array);
  tcase_add_test (tcase, test_segments_follow_each_other_without_a_flush);
  tcase_add_test (tcase, test_change_of_rate_goes_on_with_the_next_array);
  tcase_add_test (tcase, test_repeated_seek_is_done_once);
  tcase_add_test (tcase, test_quick_seeks_keep_caps_and_arrays_together);
  tcase_add_test (tcase, test_queries_give_times);
  tcase_add_test (tcase, test_arrays_are_skipped_without_being_read);
  tcase_add_loop_test (tcase, test_seek_beyond_damage_reports_it, 0, 2);
  tcase_add_test (tcase, test_refused_seek_disturbs_nothing);
  add_table_test (tcase, test_other_input_is_not_seekable, unseekable);
  return suite;
}

GST_CHECK_MAIN (matrixseeking)
