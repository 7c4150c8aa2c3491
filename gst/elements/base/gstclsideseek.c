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

#include "links/gstclpadlinks.h"
#include "links/gstclsourceseek.h"

/* Over a shorter distance, reading on is likely to be faster than a seek. */
#define MIN_FORWARD_SEEK GST_SECOND
/* How long a seek waits to learn whether a side input is a still. */
#define PATIENCE G_TIME_SPAN_SECOND

void
gst_cl_side_pads_forget_seeks (GstCLSidePads *self)
{
  LOCK_IN_SCOPE (self);

  gst_cl_timeline_init (&self->main_timeline, NULL);
  self->expects_seek = FALSE;
  self->main_flush_seqnum = self->last_seek_seqnum = GST_SEQNUM_INVALID;
  g_array_set_size (self->seek_seqnums, 0);
}

/* Returns whether a segment with @seqnum is the result of a seek that was sent
 * on, and forgets that seek and those before it. A pad offset gives the event a
 * new seqnum, so a later one counts too. A flush ends all earlier seeks. */
static gboolean
take_seek (GstCLSidePads *self, guint32 seqnum, gboolean has_flushed)
{
  GArray *seeks = self->seek_seqnums;
  guint count = 0;

  for (guint i = 0; i < seeks->len; i++) {
    const gint32 age =
        gst_util_seqnum_compare (seqnum, g_array_index (seeks, guint32, i));

    if (age == 0 || (age > 0 && (i == 0 || has_flushed)))
      count = i + 1;
  }
  g_array_remove_range (seeks, 0, count);
  return count > 0;
}

static void
follow_segment (GstCLSidePads *self, GstEvent *event)
{
  const gboolean has_flushed = self->main_flush_seqnum != GST_SEQNUM_INVALID;
  const gboolean is_seek =
      take_seek (self, gst_event_get_seqnum (event), has_flushed) ||
      self->expects_seek;
  const GstSegment *segment;

  gst_event_parse_segment (event, &segment);
  gst_cl_timeline_set_segment (&self->main_timeline, segment, is_seek);
  for (guint i = 0; i < self->pads->len; i++) {
    GstCLSide *side = SIDE_OF (self->pads->pdata[i]);
    const gboolean was_sought_too = side->is_restarted ||
        (has_flushed && side->flush_seqnum == self->main_flush_seqnum);

    if (is_seek && was_sought_too)
      gst_cl_timeline_init (&side->main_timeline, segment);
    else
      gst_cl_timeline_set_segment (&side->main_timeline, segment, is_seek);
    if (is_seek) {
      side->must_follow = !(was_sought_too && has_flushed);
      side->jump_has_flushed = has_flushed;
      side->n_seeks = 0;
      side->missed_until = 0;
    }
  }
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
  /* The main input may have been linked after the side inputs. */
  for (guint i = 0; type == GST_EVENT_STREAM_START && i < self->pads->len; i++)
    SIDE_OF (self->pads->pdata[i])->knows_source = FALSE;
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
is_seekable (GstPad *pad)
{
  g_autoptr (GstQuery) query = gst_query_new_seeking (GST_FORMAT_TIME);
  gboolean seekable = FALSE;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_seeking (query, NULL, &seekable, NULL, NULL);
  return seekable;
}

static gboolean
is_sought_with_main (GstCLSidePads *self, GstPad *pad)
{
  return gst_cl_side_pads_shares_source (self, pad) &&
      gst_cl_pads_seek_together (pad,
          GST_BASE_TRANSFORM_SINK_PAD (self->element));
}

/* A live main input may seek too, as a recording on a server does. */
static gboolean
shares_running_time (GstCLSidePads *self, GstPad *pad)
{
  return is_live (pad) || is_sought_with_main (self, pad) ||
      (is_live (GST_BASE_TRANSFORM_SINK_PAD (self->element)) &&
          !is_seekable (pad));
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

/* The buffer that covers @position may start well before it, unless the main
 * input has come no further than that. */
static gboolean
can_read_on_after_seek (const GstCLSide *side, GstClockTime position)
{
  const GstClockTime time =
      gst_cl_timeline_from_position (&side->main_timeline, position);

  return can_read_on (side,
      time >= side->paired_until ? side->paired_until : 0);
}

/* For a side input that is compared on the timeline of straight play. */
static gboolean
can_follow_now (const GstCLSide *side, GstEvent *seek, gboolean can_seek)
{
  const GstClockTime position = get_earliest_position (seek);
  GstSeekFlags flags;
  gdouble rate;

  gst_event_parse_seek (seek, &rate, NULL, &flags, NULL, NULL, NULL, NULL);
  if (is_still (side))
    return TRUE;
  if (rate < 0 || side->queue.is_counted)
    return FALSE;
  /* Before the first buffer, it is not known whether there are times. Without a
   * flush, the main input plays on for some way first. */
  return can_seek ||
      (side->queue.n_pushed > 0 &&
          (!GST_CLOCK_TIME_IS_VALID (position) ||
              ((flags & GST_SEEK_FLAG_FLUSH) &&
                  can_read_on_after_seek (side, position))));
}

static gint64
get_link_offset (GstPad *pad)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);

  return gst_pad_get_offset (pad) +
      (peer != NULL ? gst_pad_get_offset (peer) : 0);
}

/* A shared source sends nothing from before the position, where the first
 * partners of a delayed side input lie. */
static gboolean
loses_partners (GstCLSidePads *self, GstPad *pad, GstEvent *seek)
{
  GstSeekType type;
  gint64 start;

  gst_event_parse_seek (seek, NULL, NULL, NULL, &type, &start, NULL, NULL);
  return !(type == GST_SEEK_TYPE_SET && start == 0) &&
      get_link_offset (pad) >
      get_link_offset (GST_BASE_TRANSFORM_SINK_PAD (self->element)) &&
      is_sought_with_main (self, pad);
}

/* Until the monotonic time @patience, it waits for a still to end. */
static gboolean
can_follow (GstCLSidePads *self, GstPad *pad, GstEvent *seek, gint64 patience)
{
  const GstCLSide *side = SIDE_OF (pad);

  if (!gst_pad_is_linked (pad) || shares_running_time (self, pad))
    return !loses_partners (self, pad, seek);

  const gboolean can_seek = is_seekable (pad);
  LOCK_IN_SCOPE (self);
  while (!can_follow_now (side, seek, can_seek) && side->queue.n_pushed <= 1 &&
      !side->has_ended &&
      g_cond_wait_until (&self->changed, &self->lock, patience))
    continue;
  return can_follow_now (side, seek, can_seek);
}

static gboolean
can_all_follow (GstCLSidePads *self, GstEvent *seek, gint64 patience)
{
  g_autoptr (GPtrArray) pads = gst_cl_side_pads_list (self);

  for (guint i = 0; i < pads->len; i++) {
    if (!can_follow (self, pads->pdata[i], seek, patience)) {
      GST_INFO_OBJECT (pads->pdata[i], "could not follow a seek");
      return FALSE;
    }
  }
  return TRUE;
}

gboolean
gst_cl_side_pads_can_seek (GstCLSidePads *self)
{
  g_autoptr (GstEvent) to_start = gst_event_new_seek (1, GST_FORMAT_TIME,
      GST_SEEK_FLAG_FLUSH, GST_SEEK_TYPE_SET, 0, GST_SEEK_TYPE_NONE, 0);

  return can_all_follow (self, to_start, 0);
}

static void
forget_seek (GstCLSidePads *self, guint32 seqnum)
{
  for (guint i = self->seek_seqnums->len; i-- > 0;) {
    if (g_array_index (self->seek_seqnums, guint32, i) == seqnum)
      g_array_remove_index (self->seek_seqnums, i);
  }
}

gboolean
gst_cl_side_pads_handle_seek (GstCLSidePads *self, GstEvent *seek)
{
  g_autoptr (GstEvent) event = seek;
  const guint32 seqnum = gst_event_get_seqnum (seek);
  GstSeekFlags flags;

  gst_event_parse_seek (seek, NULL, NULL, &flags, NULL, NULL, NULL, NULL);
  /* This one keeps the position, and brings no segment. */
  if (flags & GST_SEEK_FLAG_INSTANT_RATE_CHANGE)
    return PARENT_CLASS->src_event (GST_BASE_TRANSFORM (self->element),
        g_steal_pointer (&event));

  /* Without a flush, it waits for upstream's thread, which may wait for us. */
  const guint holds_pairing = (flags & GST_SEEK_FLAG_FLUSH) != 0;

  g_mutex_lock (&self->lock);
  self->n_pending_seeks += holds_pairing;
  /* Each sink behind a tee sends the same seek. */
  if (seqnum != self->last_seek_seqnum)
    g_array_append_val (self->seek_seqnums, seqnum);
  self->last_seek_seqnum = seqnum;
  g_mutex_unlock (&self->lock);

  const gboolean is_done =
      can_all_follow (self, seek, g_get_monotonic_time () + PATIENCE) &&
      PARENT_CLASS->src_event (GST_BASE_TRANSFORM (self->element),
          g_steal_pointer (&event));
  LOCK_IN_SCOPE (self);
  self->n_pending_seeks -= holds_pairing;
  if (!is_done)
    forget_seek (self, seqnum);
  gst_cl_side_pads_wake_locked (self);
  return is_done;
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

gboolean
gst_cl_side_can_follow (const GstCLSide *side)
{
  return side->must_follow && !side->awaits_flush &&
      (side->queue.n_pushed > 0 || side->has_ended || side->is_stalled);
}

static gboolean
is_far_behind (const GstCLSide *side, GstClockTime time)
{
  const GstCLSideQueue *queue = &side->queue;
  const GstClockTime start =
      gst_cl_timeline_from_position (&side->timeline, side->start_position);

  return side->n_seeks == 0 && !side->has_ended && queue->n_pushed > 1 &&
      time > MAX (queue->last_times.start, start) + MIN_FORWARD_SEEK;
}

/* With @is_restarted, a flush of the main input restarts the running time of
 * the side input too, so that the times in its queue mean nothing. */
static void
follow_running_time (GstCLSidePads *self, GstCLSide *side,
    gboolean is_restarted)
{
  LOCK_IN_SCOPE (self);
  GstCLSideQueue *queue = &side->queue;

  if (!side->must_follow)
    return;
  gst_cl_timeline_init (&side->main_timeline, &self->main_timeline.segment);
  side->must_follow = FALSE;
  side->misses_flush |= side->jump_has_flushed && is_restarted;
  if (queue->is_counted || !is_restarted)
    return;
  if (side->jump_has_flushed)
    gst_cl_side_queue_skip (queue);
  else if (side->shares_source)
    gst_cl_side_queue_start_segment (queue,
        gst_cl_timeline_get_segment_start (&side->main_timeline));
}

static void
await_seek (GstCLSidePads *self, GstCLSide *side, const GstCLSourceSeek *seek)
{
  side->seek_seqnum = seek->seqnum;
  side->start_position = seek->position;
  side->awaits_flush = side->must_follow = TRUE;
  g_cond_broadcast (&self->changed);
}

void
gst_cl_side_pads_adopt_seek (GstCLSidePads *self, GstPad *pad)
{
  GstCLSourceSeek seek;

  if (!gst_cl_source_seek_find (pad, &seek) || is_sought_with_main (self, pad))
    return;

  LOCK_IN_SCOPE (self);
  await_seek (self, SIDE_OF (pad), &seek);
}

/* A source that has taken a seek may still send nothing, as one that has used
 * up its num-buffers. */
static gboolean
restore_last_partner (GstCLSide *side)
{
  if (side->last_partner == NULL || !side->has_ended ||
      side->start_position > 0)
    return FALSE;
  side->queue.current = g_steal_pointer (&side->last_partner);
  return TRUE;
}

/* Sends @seek, which is claimed, if that is needed and possible. Returns FALSE
 * if the partner of @item is out of reach. */
static gboolean
follow_position (GstCLSidePads *self, GstCLSourceSeek *seek,
    const GstCLMainItem *item)
{
  GstPad *pad = seek->pad;
  GstCLSide *side = SIDE_OF (pad);
  const gboolean can_seek = is_seekable (pad);
  const GstClockTime last_position = get_last_position (pad);
  LOCK_IN_SCOPE (self);
  const GstClockTime time = gst_cl_timeline_get_times (&side->main_timeline,
      item->timestamp, item->duration)
                                .start;
  const gboolean is_found = can_read_on (side, time);

  if (!gst_cl_side_can_follow (side))
    return TRUE;
  /* Without times, a flush only interrupts the counting. */
  if (!GST_CLOCK_TIME_IS_VALID (time) || side->queue.is_counted) {
    side->must_follow = FALSE;
    return is_found || !GST_CLOCK_TIME_IS_VALID (time);
  }
  if (!can_seek || (is_found && !is_far_behind (side, time))) {
    side->must_follow = FALSE;
    return !restore_last_partner (side) && is_found;
  }

  /* If a seek has landed behind the partner, the start is sure to be before. */
  const GstClockTime old_position = side->start_position;
  seek->position = side->n_seeks++ > 0
      ? 0
      : MIN (gst_cl_timeline_to_position (&side->timeline, time),
            last_position);
  seek->seqnum = gst_util_seqnum_next ();
  await_seek (self, side, seek);

  g_mutex_unlock (&self->lock);
  GST_DEBUG_OBJECT (pad, "seeking to %" GST_TIME_FORMAT,
      GST_TIME_ARGS (seek->position));
  const gboolean is_sent = gst_cl_source_seek_send (seek);
  g_mutex_lock (&self->lock);
  if (!is_sent) {
    side->awaits_flush = side->must_follow = FALSE;
    side->start_position = old_position;
  }
  return is_sent || can_read_on (side, time);
}

void
gst_cl_side_pads_follow (GstCLSidePads *self, GstPad *pad,
    const GstCLMainItem *item)
{
  GstCLSide *side = SIDE_OF (pad);
  GstCLSourceSeek seek = { .pad = pad };

  if (shares_running_time (self, pad)) {
    follow_running_time (self, side,
        is_live (pad) || is_sought_with_main (self, pad));
    return;
  }
  if (!gst_cl_source_seek_claim (&seek))
    return;

  const gboolean is_in_reach = follow_position (self, &seek, item);
  gst_cl_source_seek_release (&seek);
  if (!is_in_reach && gst_cl_side_pads_raise_flag (self, &side->warned_of_jump))
    GST_ELEMENT_WARNING (self->element, CORE, SEEK,
        ("The input has jumped, and the source of %s cannot seek, so its "
         "buffers no longer match. Flush that pad too, or give it a source "
         "that can seek.",
            GST_PAD_NAME (pad)),
        (NULL));
}
