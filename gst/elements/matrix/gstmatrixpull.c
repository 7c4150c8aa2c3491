/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* matrixparse in pull mode: the thread that reads a file, and seeking in a .npy
 * file whose arrays have timestamps. */

#include "gstmatrixparse.h"

#define PULL_SIZE (1 << 20)

static guint64
get_file_size (GstMatrixParse *self)
{
  gint64 size;

  return gst_pad_peer_query_duration (self->sinkpad, GST_FORMAT_BYTES, &size)
      ? MAX (size, 0)
      : 0;
}

/* A flush can have kept the event from being stored. */
static void
start_stream (GstMatrixParse *self)
{
  g_autofree gchar *current = gst_pad_get_stream_id (self->srcpad);

  if (current == NULL) {
    g_autofree gchar *id =
        gst_pad_create_stream_id (self->srcpad, GST_ELEMENT (self), NULL);
    GstEvent *event = gst_event_new_stream_start (id);

    gst_event_set_group_id (event, gst_util_group_id_next ());
    gst_pad_push_event (self->srcpad, event);
  }
}

static GstFlowReturn
read_block (GstMatrixParse *self)
{
  g_autoptr (GstBuffer) buffer = NULL;

  if (self->bytes_read == 0)
    gst_matrix_reader_set_size (self->reader, get_file_size (self));

  const GstFlowReturn flow =
      gst_pad_pull_range (self->sinkpad, self->bytes_read, PULL_SIZE, &buffer);
  if (flow == GST_FLOW_OK)
    return gst_matrix_parse_read (self, buffer);
  if (flow == GST_FLOW_EOS)
    gst_matrix_parse_finish_stream (self);
  return flow;
}

/* Pushes one matrix at most, so that a seek need not wait for more. */
static GstFlowReturn
step (GstMatrixParse *self)
{
  GstFlowReturn flow;

  if (self->segment.position >= self->segment.stop)
    return GST_FLOW_EOS;
  return gst_matrix_parse_push_next (self, &flow) ? flow : read_block (self);
}

static void
end_segment (GstMatrixParse *self)
{
  const gint64 position = (gint64) self->segment.position;
  GstMessage *message = gst_message_new_segment_done (GST_OBJECT (self),
      GST_FORMAT_TIME, position);

  gst_message_set_seqnum (message, self->seqnum);
  gst_element_post_message (GST_ELEMENT (self), message);
  gst_matrix_parse_push_event (self,
      gst_event_new_segment_done (GST_FORMAT_TIME, position));
}

static void
loop (gpointer data)
{
  GstMatrixParse *self = data;

  if (!self->sent_segment)
    start_stream (self);

  const GstFlowReturn flow = step (self);
  if (flow == GST_FLOW_OK)
    return;

  gst_pad_pause_task (self->sinkpad);
  gst_matrix_parse_report_flow (self, flow);
  if (flow == GST_FLOW_FLUSHING)
    return;
  if (gst_pad_has_current_caps (self->srcpad))
    gst_matrix_parse_push_segment (self);
  if (flow == GST_FLOW_EOS && !self->failed &&
      (self->segment.flags & GST_SEGMENT_FLAG_SEGMENT))
    end_segment (self);
  else
    gst_matrix_parse_push_event (self, gst_event_new_eos ());
}

static gboolean
is_pulling (GstMatrixParse *self)
{
  GST_OBJECT_LOCK (self->sinkpad);
  const GstPadMode mode = GST_PAD_MODE (self->sinkpad);
  GST_OBJECT_UNLOCK (self->sinkpad);
  return mode == GST_PAD_MODE_PULL;
}

gboolean
gst_matrix_pull_activate (GstPad *pad, GstObject *parent, GstPadMode mode,
    gboolean active)
{
  GstMatrixParse *self = GST_MATRIX_PARSE (parent);

  if (mode != GST_PAD_MODE_PULL)
    return TRUE;
  if (active)
    return gst_pad_start_task (pad, loop, self, NULL);

  /* A seek that is under way must not start the thread after it has ended. */
  GST_PAD_STREAM_LOCK (pad);
  GST_PAD_STREAM_UNLOCK (pad);
  g_mutex_lock (&self->index_lock);
  g_clear_pointer (&self->index, gst_matrix_index_free);
  g_mutex_unlock (&self->index_lock);
  return gst_pad_stop_task (pad);
}

static gboolean
read_bytes (gpointer pad, guint64 offset, guint8 *bytes, gsize size)
{
  g_autoptr (GstBuffer) buffer = NULL;

  return gst_pad_pull_range (pad, offset, size, &buffer) == GST_FLOW_OK &&
      gst_buffer_extract (buffer, 0, bytes, size) == size;
}

/* As gst_matrix_index_find(), on any thread. */
static gboolean
find_array (GstMatrixParse *self, guint64 *number, guint64 *offset)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->index_lock);

  if (!is_pulling (self) || self->settings.fps_n == 0) {
    *number = *offset = 0;
    return FALSE;
  }
  if (self->index == NULL)
    self->index =
        gst_matrix_index_new (read_bytes, self->sinkpad, get_file_size (self));
  return gst_matrix_index_find (self->index, number, offset);
}

/* Returns the time at which the first @count arrays end, or all if there are
 * fewer. That is -1 unless the input is a timed .npy file. */
static gint64
get_end_of (GstMatrixParse *self, guint64 count)
{
  guint64 offset;

  return find_array (self, &count, &offset) && count > 0
      ? (gint64) gst_matrix_parse_get_timestamp (self, count)
      : -1;
}

static gboolean
is_seekable (GstMatrixParse *self)
{
  return get_end_of (self, 1) >= 0;
}

/* The last array whose timestamp, which is rounded down, is not after @time. */
static guint64
get_number_at (const GstMatrixParse *self, GstClockTime time)
{
  return gst_util_uint64_scale_ceil (time + 1, self->settings.fps_n,
             self->settings.fps_d * GST_SECOND) -
      1;
}

/* Returns the start of the array that a seek to a keyframe leads to. */
static GstClockTime
snap (const GstMatrixParse *self, GstClockTime time, GstSeekFlags flags)
{
  const guint64 number = get_number_at (self, time);
  const GstClockTime before = gst_matrix_parse_get_timestamp (self, number);
  const GstClockTime after = gst_matrix_parse_get_timestamp (self, number + 1);

  if (!(flags & GST_SEEK_FLAG_SNAP_AFTER) || before == time)
    return before;
  return (flags & GST_SEEK_FLAG_SNAP_BEFORE) && time - before <= after - time
      ? before
      : after;
}

/* Returns the time that one end of a seek stands for. */
static GstClockTime
resolve (GstMatrixParse *self, GstSeekType type, gint64 value,
    GstClockTime current)
{
  if (type == GST_SEEK_TYPE_END)
    return MAX (get_end_of (self, G_MAXUINT64) + MIN (value, 0), 0);
  return type == GST_SEEK_TYPE_SET ? (GstClockTime) value : current;
}

/* Applies @seek to @segment, and returns FALSE if that is not possible. */
static gboolean
apply_seek (GstMatrixParse *self, GstEvent *seek, GstSegment *segment)
{
  GstSeekType start_type;
  GstSeekType stop_type;
  GstSeekFlags flags;
  GstFormat format;
  gdouble rate;
  gint64 start;
  gint64 stop;

  gst_event_parse_seek (seek, &rate, &format, &flags, &start_type, &start,
      &stop_type, &stop);
  if (format != GST_FORMAT_TIME || rate < 0 ||
      (flags & GST_SEEK_FLAG_INSTANT_RATE_CHANGE) ||
      (start_type == GST_SEEK_TYPE_SET && start < -1))
    return FALSE;

  const GstClockTime from = resolve (self, start_type, start, segment->start);
  const GstClockTime until = resolve (self, stop_type, stop, segment->stop);
  if ((GST_CLOCK_TIME_IS_VALID (from) && from > until) ||
      !gst_segment_do_seek (segment, rate, format, flags,
          start_type == GST_SEEK_TYPE_NONE ? start_type : GST_SEEK_TYPE_SET,
          from, GST_SEEK_TYPE_SET, until, NULL))
    return FALSE;

  if ((flags & GST_SEEK_FLAG_KEY_UNIT) && start_type != GST_SEEK_TYPE_NONE)
    segment->start = segment->time = segment->position =
        MIN (snap (self, segment->start, flags), segment->stop);
  return TRUE;
}

/* With the stream lock. Reading goes on at the array that covers the position.
 * If the file is damaged before that, it goes on there, and reports it. */
static void
move (GstMatrixParse *self, GstEvent *seek)
{
  GstSegment segment = self->segment;
  guint64 offset;

  apply_seek (self, seek, &segment);
  guint64 number = get_number_at (self, segment.position);
  find_array (self, &number, &offset);

  gst_matrix_parse_restart_stream (self, &segment, gst_event_get_seqnum (seek));
  gst_matrix_reader_set_size (self->reader, get_file_size (self));
  gst_matrix_reader_skip_to (self->reader, offset);
  self->bytes_read = offset;
  self->matrices = number;
  if (segment.flags & GST_SEGMENT_FLAG_SEGMENT) {
    GstMessage *message = gst_message_new_segment_start (GST_OBJECT (self),
        GST_FORMAT_TIME, (gint64) segment.position);

    gst_message_set_seqnum (message, self->seqnum);
    gst_element_post_message (GST_ELEMENT (self), message);
  }
}

static void
push_flush (GstMatrixParse *self, GstEvent *flush, GstEvent *seek)
{
  gst_event_set_seqnum (flush, gst_event_get_seqnum (seek));
  gst_pad_push_event (self->srcpad, flush);
}

gboolean
gst_matrix_pull_seek (GstMatrixParse *self, GstEvent *seek)
{
  GstSeekFlags flags;

  gst_event_parse_seek (seek, NULL, NULL, &flags, NULL, NULL, NULL, NULL);
  const gboolean flushes = (flags & GST_SEEK_FLAG_FLUSH) != 0;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      flushes ? g_mutex_locker_new (&self->flush_lock) : NULL;

  GST_OBJECT_LOCK (self);
  GstSegment trial = self->segment;
  const gboolean is_repeated = self->seqnum == gst_event_get_seqnum (seek);
  GST_OBJECT_UNLOCK (self);

  /* Each sink behind a tee sends the same seek. */
  if (is_repeated)
    return TRUE;
  if (!is_seekable (self) || !apply_seek (self, seek, &trial))
    return FALSE;

  if (flushes)
    push_flush (self, gst_event_new_flush_start (), seek);
  gst_pad_pause_task (self->sinkpad);
  GST_PAD_STREAM_LOCK (self->sinkpad);
  if (flushes)
    push_flush (self, gst_event_new_flush_stop (TRUE), seek);

  const gboolean is_active = is_pulling (self);
  if (is_active) {
    move (self, seek);
    gst_pad_start_task (self->sinkpad, loop, self, NULL);
  }
  GST_PAD_STREAM_UNLOCK (self->sinkpad);
  return is_active;
}

gboolean
gst_matrix_pull_query (GstMatrixParse *self, GstQuery *query)
{
  GstFormat format;

  if (GST_QUERY_TYPE (query) == GST_QUERY_SEEKING) {
    gst_query_parse_seeking (query, &format, NULL, NULL, NULL);
    const gint64 end =
        format == GST_FORMAT_TIME ? get_end_of (self, G_MAXUINT64) : -1;

    gst_query_set_seeking (query, format, end >= 0, end >= 0 ? 0 : -1, end);
    return TRUE;
  }

  if (GST_QUERY_TYPE (query) == GST_QUERY_DURATION) {
    gst_query_parse_duration (query, &format, NULL);
    if (format != GST_FORMAT_TIME || !is_seekable (self))
      return FALSE;
    gst_query_set_duration (query, format, get_end_of (self, G_MAXUINT64));
    return TRUE;
  }

  if (GST_QUERY_TYPE (query) != GST_QUERY_POSITION)
    return FALSE;
  gst_query_parse_position (query, &format, NULL);
  if (format != GST_FORMAT_TIME || !is_seekable (self))
    return FALSE;
  GST_OBJECT_LOCK (self);
  gst_query_set_position (query, format, (gint64) self->segment.position);
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}
