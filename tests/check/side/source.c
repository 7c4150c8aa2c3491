/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "source.h"

#include "seeded.h"

#define SOURCE_OF(pad) ((Source *) gst_pad_get_element_private (pad))

static GstClockTime
end_of (const Item *item)
{
  return milliseconds (item->time + MAX (item->duration, 1));
}

static GQuark
side_quark (void)
{
  return g_quark_from_static_string ("is-side");
}

static GstPadProbeReturn
drop_other_stream (GstPad *pad, GstPadProbeInfo *info, gpointer is_side)
{
  const gboolean is_item = GST_IS_BUFFER (info->data) ||
      GST_EVENT_TYPE (info->data) == GST_EVENT_GAP;

  return is_item &&
          gst_mini_object_get_qdata (info->data, side_quark ()) != is_side
      ? GST_PAD_PROBE_DROP
      : GST_PAD_PROBE_OK;
}

void
keep_only (GstPad *pad, gboolean is_side)
{
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, drop_other_stream,
      GINT_TO_POINTER (is_side), NULL);
}

static void
push_event (Source *source, GstEvent *event)
{
  gst_event_set_seqnum (event, source->seqnum);
  gst_pad_push_event (source->pad, event);
}

static GstFlowReturn
push_item (Source *source, const Item *item)
{
  GstSegment *segment = &source->segment;
  gpointer data = item->is_gap
      ? (gpointer) gst_event_new_gap (milliseconds (item->time),
            milliseconds (item->duration))
      : buffer_of_item (item);

  if (source->traits.pause_odds > 0 &&
      one_in (source->random, source->traits.pause_odds))
    g_usleep (g_rand_int_range (source->random, 1, 1000));
  if (item->time != UNTIMED)
    segment->position =
        MIN (MAX (segment->position, end_of (item)), segment->stop);
  gst_mini_object_set_qdata (data, side_quark (),
      GINT_TO_POINTER (item->is_side), NULL);
  if (item->is_gap) {
    gst_pad_push_event (source->pad, data);
    return GST_FLOW_OK;
  }
  g_atomic_int_add (&source->n_sent, !item->is_side);
  return gst_pad_push (source->pad, data);
}

static void
loop (gpointer data)
{
  Source *source = data;
  GstSegment *segment = &source->segment;
  GstFlowReturn flow = GST_FLOW_EOS;

  if (!source->sent_segment)
    push_event (source, gst_event_new_segment (segment));
  source->sent_segment = TRUE;

  if (source->next < source->items->len) {
    const Item *item = ITEM (source->items, source->next++);
    const gboolean is_wanted = item->time == UNTIMED ||
        (item->number >= source->first[item->is_side] &&
            milliseconds (item->time) < segment->stop);

    flow = is_wanted ? push_item (source, item) : GST_FLOW_OK;
  }
  if (flow == GST_FLOW_OK)
    return;

  gst_pad_pause_task (source->pad);
  /* Even a segment without items takes some time. */
  segment->position = MAX (segment->position, segment->start + GST_MSECOND);
  source->has_ended = flow == GST_FLOW_EOS;
  if (source->has_ended)
    push_event (source,
        segment->flags & GST_SEGMENT_FLAG_SEGMENT
            ? gst_event_new_segment_done (GST_FORMAT_TIME,
                  (gint64) segment->position)
            : gst_event_new_eos ());
}

/* Moves the segment to a keyframe of the stream that the first item is of. */
static void
snap (Source *source)
{
  GstSegment *segment = &source->segment;
  const GstClockTime wanted = segment->start;
  GstClockTime found = 0;

  for (guint i = 0; i < source->items->len; i++) {
    const Item *item = ITEM (source->items, i);
    const GstClockTime time = milliseconds (item->time);

    if (item->is_keyframe &&
        item->is_side == ITEM (source->items, 0)->is_side &&
        (source->traits.snaps_late ? found < wanted : time <= wanted))
      found = time;
  }
  if (found < segment->stop)
    segment->start = segment->time = segment->position = found;
}

/* Each stream starts with the last item that is not after the position. Where
 * there are two, the side stream starts with the partner of the main one. */
static void
find_first_items (Source *source)
{
  GstClockTime position = source->segment.position;

  for (gint is_side = 0; is_side < 2; is_side++) {
    const GstClockTime wanted = position;

    source->first[is_side] = 0;
    for (guint i = 0; i < source->items->len; i++) {
      const Item *item = ITEM (source->items, i);

      if (item->is_side == is_side && milliseconds (item->time) <= wanted) {
        source->first[is_side] = item->number;
        position = milliseconds (item->time);
      }
    }
  }
  source->next = 0;
}

static void
start_flush (GstPad *pad, GstEvent *seek)
{
  GstEvent *flush = gst_event_new_flush_start ();

  gst_event_set_seqnum (flush, gst_event_get_seqnum (seek));
  gst_pad_push_event (pad, flush);
}

static gboolean
handle_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  g_autoptr (GstEvent) seek = event;
  Source *source = SOURCE_OF (pad);
  GstSeekType start_type;
  GstSeekType stop_type;
  GstSeekFlags flags;
  gdouble rate;
  gint64 start;
  gint64 stop;

  if (GST_EVENT_TYPE (event) != GST_EVENT_SEEK || !source->traits.is_seekable)
    return FALSE;

  gst_event_parse_seek (seek, &rate, NULL, &flags, &start_type, &start,
      &stop_type, &stop);
  if (flags & GST_SEEK_FLAG_FLUSH)
    start_flush (pad, seek);
  gst_pad_pause_task (pad);

  GST_PAD_STREAM_LOCK (pad);
  source->seqnum = gst_event_get_seqnum (seek);
  if (flags & GST_SEEK_FLAG_FLUSH) {
    push_event (source, gst_event_new_flush_stop (TRUE));
    g_atomic_int_set (&source->n_sent, 0);
  }
  if ((flags & GST_SEEK_FLAG_FLUSH) && source->traits.flushes_twice) {
    start_flush (pad, seek);
    push_event (source, gst_event_new_flush_stop (TRUE));
  }
  gst_segment_do_seek (&source->segment, rate, GST_FORMAT_TIME, flags,
      start_type, start, stop_type, stop, NULL);
  if (flags & GST_SEEK_FLAG_KEY_UNIT)
    snap (source);
  find_first_items (source);
  source->had_ended = source->has_ended;
  source->sent_segment = source->has_ended = FALSE;
  gst_pad_start_task (pad, loop, source, NULL);
  GST_PAD_STREAM_UNLOCK (pad);
  return TRUE;
}

static gboolean
handle_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  const Source *source = SOURCE_OF (pad);

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_SEEKING:
      gst_query_set_seeking (query, GST_FORMAT_TIME, source->traits.is_seekable,
          0, -1);
      return TRUE;
    case GST_QUERY_DURATION:
      if (source->traits.knows_duration)
        gst_query_set_duration (query, GST_FORMAT_TIME,
            (gint64) end_of (ITEM (source->items, source->items->len - 1)));
      return source->traits.knows_duration;
    case GST_QUERY_LATENCY:
      return TRUE;
    default:
      return gst_pad_query_default (pad, parent, query);
  }
}

Source *
source_new (GArray *items, SourceTraits traits, guint32 seed)
{
  Source *source = g_new0 (Source, 1);

  source->items = g_array_ref (items);
  source->traits = traits;
  source->random = g_rand_new_with_seed (seed);
  source->seqnum = gst_util_seqnum_next ();
  gst_segment_init (&source->segment, GST_FORMAT_TIME);
  source->pad = gst_object_ref_sink (gst_pad_new ("source", GST_PAD_SRC));
  gst_pad_set_element_private (source->pad, source);
  gst_pad_set_event_function (source->pad, handle_event);
  gst_pad_set_query_function (source->pad, handle_query);
  return source;
}

void
source_start (Source *source, GstPad *peer)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (SCALAR);

  gst_pad_set_active (source->pad, TRUE);
  assert_equals_int (gst_pad_link_full (source->pad, peer,
                         GST_PAD_LINK_CHECK_NOTHING),
      GST_PAD_LINK_OK);
  GST_PAD_STREAM_LOCK (source->pad);
  gst_pad_push_event (source->pad, gst_event_new_stream_start ("source"));
  gst_pad_push_event (source->pad, gst_event_new_caps (caps));
  gst_pad_start_task (source->pad, loop, source, NULL);
  GST_PAD_STREAM_UNLOCK (source->pad);
}

void
source_await_end (Source *source)
{
  while (gst_pad_get_task_state (source->pad) == GST_TASK_STARTED)
    g_usleep (100);
  GST_PAD_STREAM_LOCK (source->pad);
  GST_PAD_STREAM_UNLOCK (source->pad);
}

void
source_free (Source *source)
{
  gst_pad_stop_task (source->pad);
  gst_pad_set_active (source->pad, FALSE);
  gst_object_unref (source->pad);
  g_array_unref (source->items);
  g_rand_free (source->random);
  g_free (source);
}
