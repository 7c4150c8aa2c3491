/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes side inputs follow the seeks of the main input.
 *
 * A side input that is live, or has the main input's source, shares its running
 * time whatever happens. Any other is compared on the timeline of straight
 * play. The seek itself goes only to the main input, which may snap to a
 * keyframe, and may as well be sought through another branch. The first buffer
 * after it then shows which partner is needed, and a side input that has gone
 * past that one gets a seek of its own. */

#include "gstclsidepads.h"

/* Over a shorter distance, reading on is likely to be faster than a seek. */
#define MIN_FORWARD_SEEK GST_SECOND
/* How long a seek waits to learn whether an untimed buffer is a still. */
#define STILL_PATIENCE G_TIME_SPAN_SECOND

void
gst_cl_side_pads_forget_seeks (GstCLSidePads *self)
{
  LOCK_IN_SCOPE (self);

  gst_cl_timeline_init (&self->main_timeline, NULL);
  self->expects_seek = FALSE;
  self->seek_seqnum = self->main_flush_seqnum = GST_SEQNUM_INVALID;
}

static void
follow_segment (GstCLSidePads *self, GstEvent *event)
{
  const gboolean is_seek =
      self->expects_seek || gst_event_get_seqnum (event) == self->seek_seqnum;
  const GstSegment *segment;

  gst_event_parse_segment (event, &segment);
  gst_cl_timeline_set_segment (&self->main_timeline, segment, is_seek);
  for (guint i = 0; i < self->pads->len; i++) {
    GstCLSide *side = SIDE_OF (self->pads->pdata[i]);
    const gboolean was_sought_too = side->is_restarted ||
        (self->main_flush_seqnum != GST_SEQNUM_INVALID &&
            side->flush_seqnum == self->main_flush_seqnum);

    if (is_seek && was_sought_too)
      gst_cl_timeline_init (&side->main_timeline, segment);
    else
      gst_cl_timeline_set_segment (&side->main_timeline, segment, is_seek);
    if (is_seek) {
      side->must_follow = !was_sought_too;
      side->n_seeks = 0;
      side->missed_until = 0;
    }
  }
  if (gst_event_get_seqnum (event) == self->seek_seqnum)
    self->seek_seqnum = GST_SEQNUM_INVALID;
  self->expects_seek = FALSE;
  self->main_flush_seqnum = GST_SEQNUM_INVALID;
}

void
gst_cl_side_pads_follow_event (GstCLSidePads *self, GstEvent *event)
{
  const GstEventType type = GST_EVENT_TYPE (event);
  LOCK_IN_SCOPE (self);

  if (type == GST_EVENT_SEGMENT)
    follow_segment (self, event);
  if (type == GST_EVENT_FLUSH_STOP)
    self->main_flush_seqnum = gst_event_get_seqnum (event);
  if (type == GST_EVENT_FLUSH_STOP || type == GST_EVENT_SEGMENT_DONE)
    self->expects_seek = TRUE;
}

static gboolean
is_live (GstPad *pad)
{
  return GST_CLOCK_TIME_IS_VALID (gst_cl_pad_get_live_latency (pad));
}

static gboolean
shares_running_time (GstCLSidePads *self, GstPad *pad)
{
  return is_live (pad) || gst_cl_side_pads_shares_source (self, pad) ||
      is_live (GST_BASE_TRANSFORM_SINK_PAD (self->element));
}

static gboolean
is_seekable (GstPad *pad)
{
  g_autoptr (GstQuery) query = gst_query_new_seeking (GST_FORMAT_TIME);
  gboolean seekable = FALSE;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_seeking (query, NULL, &seekable, NULL, NULL);
  return seekable;
}

/* Whether reading on gives the partners from @time on. */
static gboolean
can_read_on (const GstCLSide *side, GstClockTime time)
{
  return !side->is_cut_short &&
      gst_cl_side_queue_reaches_back_to (&side->queue, time,
          side->start_position == 0);
}

static gboolean
is_still (const GstCLSide *side)
{
  return side->queue.n_pushed <= 1 && side->has_ended && can_read_on (side, 0);
}

/* Returns the earliest position that @seek can lead to, or GST_CLOCK_TIME_NONE
 * if the main input stays where it is. */
static GstClockTime
get_earliest_position (GstEvent *seek)
{
  GstSeekFlags flags;
  GstFormat format;
  GstSeekType type;
  gint64 start;

  gst_event_parse_seek (seek, NULL, &format, &flags, &type, &start, NULL, NULL);
  if (type == GST_SEEK_TYPE_NONE)
    return GST_CLOCK_TIME_NONE;
  return type == GST_SEEK_TYPE_SET && format == GST_FORMAT_TIME &&
          !(flags & GST_SEEK_FLAG_KEY_UNIT)
      ? MAX (start, 0)
      : 0;
}

/* @seek is NULL for any flushing seek that plays forward. */
static gboolean
can_follow (GstCLSidePads *self, GstPad *pad, GstEvent *seek)
{
  const GstClockTime position = seek != NULL ? get_earliest_position (seek) : 0;
  const gint64 patience = g_get_monotonic_time () + STILL_PATIENCE;
  const GstCLSide *side = SIDE_OF (pad);
  GstSeekFlags flags = GST_SEEK_FLAG_FLUSH;
  gdouble rate = 1;

  if (seek != NULL)
    gst_event_parse_seek (seek, &rate, NULL, &flags, NULL, NULL, NULL, NULL);
  if ((flags & GST_SEEK_FLAG_INSTANT_RATE_CHANGE) ||
      shares_running_time (self, pad))
    return TRUE;

  const gboolean can_seek = is_seekable (pad);
  LOCK_IN_SCOPE (self);
  while (seek != NULL && side->queue.is_untimed && side->queue.n_pushed == 1 &&
      !side->has_ended &&
      g_cond_wait_until (&self->changed, &self->lock, patience))
    continue;

  if (is_still (side))
    return TRUE;
  if (rate < 0)
    return FALSE;
  if (can_seek && !side->queue.is_untimed)
    return TRUE;
  /* Without a flush, the main input plays on for some way first. */
  return !GST_CLOCK_TIME_IS_VALID (position) ||
      ((flags & GST_SEEK_FLAG_FLUSH) &&
          can_read_on (side,
              gst_cl_timeline_from_position (&side->main_timeline, position)));
}

static gboolean
can_all_follow (GstCLSidePads *self, GstEvent *seek)
{
  g_autoptr (GPtrArray) pads = gst_cl_side_pads_list (self);

  for (guint i = 0; i < pads->len; i++) {
    if (!can_follow (self, pads->pdata[i], seek)) {
      GST_INFO_OBJECT (pads->pdata[i], "could not follow a seek");
      return FALSE;
    }
  }
  return TRUE;
}

gboolean
gst_cl_side_pads_can_seek (GstCLSidePads *self)
{
  return can_all_follow (self, NULL);
}

gboolean
gst_cl_side_pads_handle_seek (GstCLSidePads *self, GstEvent *seek)
{
  g_autoptr (GstEvent) event = seek;
  GstSeekFlags flags;

  gst_event_parse_seek (seek, NULL, NULL, &flags, NULL, NULL, NULL, NULL);
  /* Any other seek waits for upstream's thread, which may be waiting for us. */
  const guint holds_pairing = (flags & GST_SEEK_FLAG_FLUSH) != 0;

  g_mutex_lock (&self->lock);
  self->n_pending_seeks += holds_pairing;
  self->seek_seqnum = gst_event_get_seqnum (seek);
  g_mutex_unlock (&self->lock);

  const gboolean is_done = can_all_follow (self, seek) &&
      PARENT_CLASS->src_event (GST_BASE_TRANSFORM (self->element),
          g_steal_pointer (&event));
  LOCK_IN_SCOPE (self);
  self->n_pending_seeks -= holds_pairing;
  gst_cl_side_pads_wake_locked (self);
  return is_done;
}

/* A seek to the keyframe before @position loses no buffer to clipping. */
static gboolean
send_seek (GstPad *pad, GstClockTime position)
{
  GST_DEBUG_OBJECT (pad, "seeking to %" GST_TIME_FORMAT,
      GST_TIME_ARGS (position));
  return gst_pad_push_event (pad,
      gst_event_new_seek (1, GST_FORMAT_TIME,
          GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_KEY_UNIT |
              GST_SEEK_FLAG_SNAP_BEFORE,
          GST_SEEK_TYPE_SET, (gint64) position, GST_SEEK_TYPE_SET, -1));
}

/* The last buffer of a stream is also the partner of all later times. */
static GstClockTime
get_last_position (GstPad *pad)
{
  gint64 duration = 0;

  return gst_pad_peer_query_duration (pad, GST_FORMAT_TIME, &duration) &&
          duration > 0
      ? (GstClockTime) duration - 1
      : GST_CLOCK_TIME_NONE;
}

static gboolean
is_far_behind (const GstCLSide *side, GstClockTime time)
{
  const GstCLSideQueue *queue = &side->queue;

  return side->n_seeks == 0 && !side->has_ended && !queue->is_untimed &&
      queue->n_pushed > 1 && time > queue->last_start + MIN_FORWARD_SEEK;
}

void
gst_cl_side_pads_follow (GstCLSidePads *self, GstPad *pad,
    const GstCLMainItem *item)
{
  GstCLSide *side = SIDE_OF (pad);
  const gboolean keeps_running_time = shares_running_time (self, pad);
  const gboolean has_live_source =
      is_live (pad) && !gst_cl_side_pads_shares_source (self, pad);
  const gboolean can_seek = is_seekable (pad);
  const GstClockTime last_position = get_last_position (pad);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  GstClockTime end;
  const GstClockTime time = gst_cl_timeline_get_times (&side->main_timeline,
      item->timestamp, item->duration, &end);

  side->is_live = has_live_source;
  if (has_live_source && !side->queue.is_untimed)
    gst_cl_side_queue_skip (&side->queue);
  if (keeps_running_time)
    gst_cl_timeline_init (&side->main_timeline, &self->main_timeline.segment);
  /* Without times, a flush only interrupts the counting. */
  if (keeps_running_time || !GST_CLOCK_TIME_IS_VALID (time) ||
      side->queue.is_untimed)
    side->must_follow = FALSE;

  const gboolean is_found = can_read_on (side, time);
  if (is_found && !(can_seek && is_far_behind (side, time)))
    side->must_follow = FALSE;
  if (!side->must_follow)
    return;

  /* If a seek has landed behind the partner, the start is sure to be before. */
  const GstClockTime old_position = side->start_position;
  const GstClockTime position = side->n_seeks++ > 0
      ? 0
      : MIN (gst_cl_timeline_to_position (&side->timeline, time),
            last_position);
  side->awaits_flush = side->awaits_segment = TRUE;
  side->start_position = position;
  g_clear_pointer (&locker, g_mutex_locker_free);
  if (can_seek && send_seek (pad, position))
    return;

  locker = g_mutex_locker_new (&self->lock);
  const gboolean must_warn = !is_found && !side->warned_of_jump;
  side->warned_of_jump |= must_warn;
  side->awaits_flush = side->awaits_segment = side->must_follow = FALSE;
  side->start_position = old_position;
  g_clear_pointer (&locker, g_mutex_locker_free);
  if (must_warn)
    GST_ELEMENT_WARNING (self->element, CORE, SEEK,
        ("The input has jumped, and the source of %s cannot seek, so its "
         "buffers no longer match. Flush that pad too, or give it a source "
         "that can seek.",
            GST_PAD_NAME (pad)),
        (NULL));
}
