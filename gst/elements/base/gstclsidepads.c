/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The request pads of an element's side inputs, and what arrives on them. */

#include "gstclsidepads.h"

#include <string.h>

#include "links/gstcllatelinks.h"
#include "links/gstclpadlinks.h"

/* How far a side input may run ahead, if it has a source of its own. */
#define MAX_BYTES ((gsize) 32 << 20)

#define PADS_OF(element) (GST_CL_BASE_TRANSFORM (element)->priv->side_pads)

void
gst_cl_side_pads_wake_locked (GstCLSidePads *self)
{
  self->wakeups++;
  if (self->deadline != NULL)
    gst_clock_id_unschedule (self->deadline);
  g_cond_broadcast (&self->changed);
}

void
gst_cl_side_pads_wake (GstCLSidePads *self)
{
  LOCK_IN_SCOPE (self);
  gst_cl_side_pads_wake_locked (self);
}

gboolean
gst_cl_side_pads_raise_flag (GstCLSidePads *self, gboolean *flag)
{
  LOCK_IN_SCOPE (self);
  const gboolean was_set = *flag;

  *flag = TRUE;
  return !was_set;
}

static gsize
get_max_bytes (const GstCLSide *side)
{
  return side->knows_source && side->shares_source ? MAX_SHARED_BYTES
                                                   : MAX_BYTES;
}

static gboolean
is_full (const GstCLSide *side)
{
  return gst_cl_side_queue_is_full (&side->queue, get_max_bytes (side));
}

/* After the main input's end, a seek that is under way may still need it all.
 * The element's own seek needs upstream's thread, even if its flush is lost. */
static gboolean
must_wait_for_room (const GstCLSidePads *self, const GstCLSide *side)
{
  return is_full (side) && !side->flushing && !side->is_main_stalled &&
      !side->awaits_flush &&
      (self->main_state != GST_FLOW_EOS || self->n_pending_seeks > 0);
}

/* Called without the lock. Returns after a period of silence at the latest. A
 * main input whose source we hold up ourselves cannot send more, so the side
 * input must then go on. */
static void
wait_for_room (GstCLSidePads *self, GstPad *pad)
{
  const gboolean shares_source = gst_cl_side_pads_shares_source (self, pad);
  GstCLInputQueue *input_queue = self->element->priv->input_queue;
  GstCLSide *side = SIDE_OF (pad);
  const gint64 end =
      g_get_monotonic_time () + SILENCE_SECONDS * G_TIME_SPAN_SECOND;

  g_mutex_lock (&self->lock);
  const GstClockTime paired_until = side->paired_until;
  while (must_wait_for_room (self, side) &&
      g_cond_wait_until (&self->changed, &self->lock, end))
    continue;
  const gboolean is_silent =
      must_wait_for_room (self, side) && side->paired_until == paired_until;
  g_mutex_unlock (&self->lock);

  if (!is_silent || !shares_source || !gst_cl_input_queue_is_idle (input_queue))
    return;
  gst_cl_side_pads_raise_flag (self, &side->is_main_stalled);
  GST_ELEMENT_WARNING (self->element, STREAM, FAILED,
      ("Nothing comes to the main input, and its source is held up by %s. The "
       "oldest buffers of that pad are dropped until the input goes on.",
          GST_PAD_NAME (pad)),
      (NULL));
}

/* Whether a main buffer has gone on without a buffer that has @times. */
static gboolean
is_missed (const GstCLSide *side, GstCLTimes times)
{
  return side->queue.is_counted || !GST_CLOCK_TIME_IS_VALID (times.start)
      ? side->queue.n_owed > 0
      : times.start < side->missed_until;
}

/* Whether nothing that is queued is needed once a buffer with @times has come.
 * Those between a keyframe and the position of a seek must not pile up, since
 * another pad may wait for the same source. */
static gboolean
outdates_queue (const GstCLSide *side, GstCLTimes times)
{
  const GstCLSideQueue *queue = &side->queue;

  if (queue->is_counted)
    return FALSE;
  if (side->misses_flush)
    return times.start < queue->last_times.start;
  return side->must_follow && side->start_position > 0 &&
      times.end <=
      gst_cl_timeline_from_position (&side->timeline, side->start_position);
}

/* Queues @sample, or a gap if that is NULL. Blocks until there is room. Sets
 * @is_late for the first buffer whose main buffer has not waited for it. */
static GstFlowReturn
enqueue (GstCLSidePads *self, GstPad *pad, GstSample *sample,
    GstClockTime timestamp, GstClockTime duration, gboolean *is_late)
{
  LOCK_IN_SCOPE (self);
  GstCLSide *side = SIDE_OF (pad);
  GstCLSideQueue *queue = &side->queue;

  while (must_wait_for_room (self, side)) {
    g_mutex_unlock (&self->lock);
    wait_for_room (self, pad);
    g_mutex_lock (&self->lock);
  }
  if (side->flushing)
    return GST_FLOW_FLUSHING;
  if (is_full (side) && self->main_state == GST_FLOW_EOS &&
      self->flow_after_end == GST_FLOW_EOS) {
    side->has_ended = side->is_cut_short = TRUE;
    return GST_FLOW_EOS;
  }

  const GstCLTimes times =
      gst_cl_timeline_get_times (&side->timeline, timestamp, duration);
  if (outdates_queue (side, times))
    gst_cl_side_queue_skip (queue);
  g_clear_pointer (&side->last_partner, gst_sample_unref);
  *is_late =
      sample != NULL && is_missed (side, times) && !side->warned_of_lateness;
  side->warned_of_lateness |= *is_late;
  side->is_stalled = FALSE;
  gst_cl_side_queue_make_room (queue, get_max_bytes (side));
  gst_cl_side_queue_push (queue,
      sample != NULL ? gst_sample_ref (sample) : NULL, times);
  gst_cl_side_pads_wake_locked (self);
  return GST_FLOW_OK;
}

static gboolean
check_template (GstPad *pad, GstCaps *caps, GError **error)
{
  g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (pad);

  if (gst_caps_can_intersect (caps, template))
    return TRUE;

  g_autofree gchar *given = gst_caps_to_string (caps);
  g_autofree gchar *taken = gst_caps_to_string (template);
  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
      "This pad does not take \"%.300s\". Put a converter before it, such as "
      "clconvertscale.\nIt takes: %s",
      given, taken);
  return FALSE;
}

static gboolean
check_input (GstPad *pad, GstCLBaseTransform *element, GstCaps *caps,
    GstBuffer *buffer)
{
  g_autoptr (GError) error = NULL;

  if (caps == NULL)
    error = gst_cl_error_new_no_caps ();
  else if ((buffer != NULL || check_template (pad, caps, &error)) &&
      (CLASS_OF (element)->check_side_input == NULL ||
          CLASS_OF (element)->check_side_input (element, caps, buffer, &error)))
    return TRUE;

  g_prefix_error (&error, "%s: ", GST_PAD_NAME (pad));
  GST_CL_POST_ERROR (element, error);
  return FALSE;
}

static gboolean
is_only_a_gap (GstBuffer *buffer)
{
  return GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) &&
      gst_buffer_get_size (buffer) == 0;
}

static GstFlowReturn
chain (GstPad *pad, GstObject *element, GstBuffer *buffer)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  g_autoptr (GstSample) sample = gst_sample_new (buffer, caps, NULL, NULL);
  const gboolean is_gap = is_only_a_gap (buffer);
  gboolean is_late = FALSE;

  GST_LOG_OBJECT (pad, "received buffer %p, pts %" GST_TIME_FORMAT,
      (gpointer) buffer, GST_TIME_ARGS (GST_BUFFER_PTS (buffer)));
  gst_buffer_unref (buffer);
  if (!is_gap &&
      !check_input (pad, GST_CL_BASE_TRANSFORM (element), caps, buffer))
    return GST_FLOW_ERROR;

  const GstFlowReturn flow =
      enqueue (PADS_OF (element), pad, is_gap ? NULL : sample,
          GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer), &is_late);
  if (is_late)
    GST_ELEMENT_WARNING (element, CORE, CLOCK,
        ("A buffer on %s came too late, and the input has gone on without it. "
         "Raise the latency property to give it more time.",
            GST_PAD_NAME (pad)),
        ("Its timestamp is %" GST_TIME_FORMAT ".",
            GST_TIME_ARGS (GST_BUFFER_PTS (buffer))));
  return flow;
}

/* Whoever flushes a side input has lined it up with the main input, so their
 * running times count again. */
static void
restart (GstCLSidePads *self, GstCLSide *side, GstEvent *flush)
{
  gst_cl_timeline_init (&side->timeline, NULL);
  gst_cl_timeline_init (&side->main_timeline, &self->main_timeline.segment);
  side->start_position = 0;
  side->must_follow = side->awaits_segment = side->misses_flush = FALSE;
  side->is_restarted = TRUE;
  side->flush_seqnum = gst_event_get_seqnum (flush);
}

/* Some demuxers flush several times for one seek. */
static void
handle_flush (GstCLSidePads *self, GstCLSide *side, GstEvent *event)
{
  side->flushing = GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_START;
  if (side->awaits_flush || gst_event_get_seqnum (event) == side->seek_seqnum) {
    if (side->queue.current != NULL)
      gst_mini_object_replace ((GstMiniObject **) &side->last_partner,
          GST_MINI_OBJECT_CAST (side->queue.current));
    gst_cl_side_queue_clear (&side->queue);
    side->awaits_segment = TRUE;
  } else {
    gst_cl_side_queue_flush (&side->queue);
    restart (self, side, event);
  }
  gst_cl_side_clear_partners (side);
  side->has_ended = side->is_cut_short = side->is_stalled = FALSE;
  side->missed_until = 0;
  side->awaits_flush &= side->flushing;
}

static void
handle_segment (GstCLSidePads *self, GstCLSide *side, GstEvent *event)
{
  const GstSegment *segment;

  gst_event_parse_segment (event, &segment);
  /* A closed valve has dropped the flush of the element's own seek. */
  if (side->awaits_flush &&
      gst_util_seqnum_compare (gst_event_get_seqnum (event),
          side->seek_seqnum) >= 0)
    handle_flush (self, side, event);
  /* A pad offset places a new stream on the running time. */
  if (side->joins_late && segment->base != 0) {
    gst_cl_timeline_init (&side->main_timeline, &self->main_timeline.segment);
    side->must_follow = FALSE;
  }
  gst_cl_timeline_set_segment (&side->timeline, segment, side->awaits_segment);
  side->joins_late = FALSE;
  side->has_ended &= side->is_cut_short;
  side->awaits_segment = FALSE;
}

static void
follow_stream (GstCLSidePads *self, GstCLSide *side, GstEvent *event)
{
  LOCK_IN_SCOPE (self);

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_SEGMENT:
      handle_segment (self, side, event);
      break;
    case GST_EVENT_FLUSH_START:
    case GST_EVENT_FLUSH_STOP:
      handle_flush (self, side, event);
      break;
    case GST_EVENT_STREAM_START:
      side->has_ended = side->knows_source = FALSE;
      break;
    /* Nothing follows the end of a segment seek until the next seek. */
    case GST_EVENT_SEGMENT_DONE:
    case GST_EVENT_EOS:
      side->has_ended = TRUE;
      side->is_segment_done = GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT_DONE;
      break;
    default:
      return;
  }
  gst_cl_side_pads_wake_locked (self);
}

static GstFlowReturn
handle_event (GstPad *pad, GstObject *element, GstEvent *event)
{
  G_GNUC_UNUSED g_autoptr (GstEvent) owned = event;
  GstClockTime timestamp;
  GstClockTime duration;
  gboolean is_late;
  GstCaps *caps;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      gst_event_parse_caps (event, &caps);
      return check_input (pad, GST_CL_BASE_TRANSFORM (element), caps, NULL)
          ? GST_FLOW_OK
          : GST_FLOW_NOT_NEGOTIATED;
    case GST_EVENT_GAP:
      gst_event_parse_gap (event, &timestamp, &duration);
      return enqueue (PADS_OF (element), pad, NULL, timestamp, duration,
          &is_late);
    case GST_EVENT_FLUSH_START:
      gst_cl_side_pads_adopt_seek (PADS_OF (element), pad);
      G_GNUC_FALLTHROUGH;
    default:
      follow_stream (PADS_OF (element), SIDE_OF (pad), event);
      return GST_FLOW_OK;
  }
}

static gboolean
query_caps (GstPad *pad, GstCLBaseTransform *element, GstQuery *query)
{
  g_autoptr (GstCaps) caps = CLASS_OF (element)->get_side_caps (element);
  GstCaps *filter;

  gst_query_parse_caps (query, &filter);
  g_autoptr (GstCaps) result = filter != NULL
      ? gst_caps_intersect_full (filter, caps, GST_CAPS_INTERSECT_FIRST)
      : gst_caps_ref (caps);
  gst_query_set_caps_result (query, result);
  return TRUE;
}

static gboolean
handle_query (GstPad *pad, GstObject *element, GstQuery *query)
{
  GstCLBaseTransform *base = GST_CL_BASE_TRANSFORM (element);
  const GstQueryType type = GST_QUERY_TYPE (query);

  if (type == GST_QUERY_CAPS && CLASS_OF (base)->get_side_caps != NULL)
    return query_caps (pad, base, query);
  if (type == GST_QUERY_CAPS)
    return gst_pad_query_default (pad, element, query);
  /* Wrong caps are refused when they come, with an error that names the pad. */
  if (type == GST_QUERY_ACCEPT_CAPS) {
    gst_query_set_accept_caps_result (query, TRUE);
    return TRUE;
  }
  if (type != GST_QUERY_ALLOCATION)
    return gst_cl_context_sharing_handle_query (base, query);

  g_autoptr (GstCLContext) context = gst_cl_base_transform_get_context (base);
  return context != NULL && gst_cl_propose_allocation (context, query);
}

static gboolean
activate (GstPad *pad, GstObject *element, GstPadMode mode, gboolean active)
{
  GstCLSidePads *self = PADS_OF (element);
  GstCLSide *side = SIDE_OF (pad);
  LOCK_IN_SCOPE (self);

  gst_cl_side_queue_clear (&side->queue);
  gst_cl_side_clear_partners (side);
  g_clear_pointer (&side->last_partner, gst_sample_unref);
  side->flushing = !active;
  if (active) {
    *side = (GstCLSide){ .number = side->number,
      .was_linked = side->was_linked,
      .main_timeline = self->main_timeline,
      .joins_late = self->main_timeline.is_sought,
      .must_follow = self->main_timeline.is_sought };
    gst_cl_timeline_init (&side->timeline, NULL);
  }
  gst_cl_side_pads_wake_locked (self);
  return mode == GST_PAD_MODE_PUSH;
}

gboolean
gst_cl_side_pads_shares_source (GstCLSidePads *self, GstPad *pad)
{
  GstCLSide *side = SIDE_OF (pad);

  g_mutex_lock (&self->lock);
  const gboolean is_known = side->knows_source;
  g_mutex_unlock (&self->lock);

  const gboolean is_shared = !is_known &&
      gst_cl_pads_share_a_source (pad,
          GST_BASE_TRANSFORM_SINK_PAD (self->element));
  LOCK_IN_SCOPE (self);
  if (!is_known)
    side->shares_source = is_shared;
  side->knows_source = TRUE;
  return side->shares_source;
}

/* The element's latency depends on whether a side pad is linked. */
static void
notice_link (GstPad *pad, GstPad *peer, gpointer unused)
{
  g_autoptr (GstElement) element = gst_pad_get_parent_element (pad);

  if (element == NULL)
    return;

  GstCLSidePads *self = PADS_OF (element);
  g_mutex_lock (&self->lock);
  SIDE_OF (pad)->knows_source = FALSE;
  SIDE_OF (pad)->was_linked = TRUE;
  gst_cl_side_pads_wake_locked (self);
  g_mutex_unlock (&self->lock);
  if (gst_cl_base_transform_is_started (self->element))
    gst_element_post_message (element,
        gst_message_new_latency (GST_OBJECT (element)));
}

/* Finds the place of @side in the list. If @is_numbered, it keeps its number,
 * and fails if that is taken. Otherwise it gets the one after the last. */
static gboolean
find_place (GstCLSidePads *self, GstCLSide *side, gboolean is_numbered,
    guint *place)
{
  for (*place = 0; *place < self->pads->len; ++*place) {
    const guint number = SIDE_OF (self->pads->pdata[*place])->number;

    if (!is_numbered)
      side->number = number + 1;
    else if (number >= side->number)
      return number > side->number;
  }
  return is_numbered || *place == 0 || side->number != 0;
}

static GstPad *
new_pad (GstCLSidePads *self, GstPadTemplate *template,
    const gchar *wanted_name)
{
  const gchar *pattern = GST_PAD_TEMPLATE_NAME_TEMPLATE (template);
  const gint stem = (gint) strcspn (pattern, "%");
  const gboolean is_series = pattern[stem] != '\0';
  const gboolean has_number = is_series && wanted_name != NULL &&
      g_ascii_isdigit (wanted_name[MIN ((gsize) stem, strlen (wanted_name))]);
  g_autofree GstCLSide *side = g_new0 (GstCLSide, 1);
  LOCK_IN_SCOPE (self);
  guint place;

  if (has_number)
    side->number = g_ascii_strtoull (wanted_name + stem, NULL, 10);
  if (!find_place (self, side, has_number || !is_series, &place))
    return NULL;

  g_autofree gchar *name = is_series
      ? g_strdup_printf ("%.*s%u", stem, pattern, side->number)
      : g_strdup (pattern);
  GstPad *pad = gst_pad_new_from_template (template, name);

  gst_cl_timeline_init (&side->timeline, NULL);
  side->main_timeline = self->main_timeline;
  gst_pad_set_element_private (pad, side);
  gst_pad_set_chain_function_full (pad, chain, g_steal_pointer (&side), g_free);
  g_ptr_array_insert (self->pads, (gint) place, pad);
  return pad;
}

GstPad *
gst_cl_side_pads_request (GstElement *element, GstPadTemplate *template,
    const gchar *wanted_name, const GstCaps *caps)
{
  GstPad *pad = new_pad (PADS_OF (element), template, wanted_name);

  if (pad == NULL)
    return NULL;

  gst_pad_set_event_full_function (pad, handle_event);
  gst_pad_set_query_function (pad, handle_query);
  gst_pad_set_activatemode_function (pad, activate);
  g_signal_connect (pad, "linked", G_CALLBACK (notice_link), NULL);
  g_signal_connect (pad, "unlinked", G_CALLBACK (notice_link), NULL);
  gst_element_add_pad (element, pad);
  return pad;
}

void
gst_cl_side_pads_release (GstElement *element, GstPad *pad)
{
  GstCLSidePads *self = PADS_OF (element);

  GST_OBJECT_LOCK (element);
  const gboolean is_being_built = GST_STATE (element) == GST_STATE_NULL;
  GST_OBJECT_UNLOCK (element);

  g_mutex_lock (&self->lock);
  if (is_being_built && !SIDE_OF (pad)->was_linked)
    g_array_append_val (self->announced, SIDE_OF (pad)->number);
  g_ptr_array_remove (self->pads, pad);
  gst_cl_side_pads_wake_locked (self);
  g_mutex_unlock (&self->lock);

  gst_pad_set_active (pad, FALSE);
  gst_element_remove_pad (element, pad);
}

GPtrArray *
gst_cl_side_pads_list (GstCLSidePads *self)
{
  GPtrArray *pads = g_ptr_array_new_with_free_func (gst_object_unref);
  LOCK_IN_SCOPE (self);

  for (guint i = 0; i < self->pads->len; i++)
    g_ptr_array_add (pads, gst_object_ref (self->pads->pdata[i]));
  return pads;
}

gboolean
gst_cl_side_pads_is_empty (GstCLSidePads *self)
{
  LOCK_IN_SCOPE (self);
  return self->pads->len == 0 && self->announced->len == 0;
}

static gboolean
lacks_announced_pads (GstElement *element)
{
  GstCLSidePads *self = PADS_OF (element);
  LOCK_IN_SCOPE (self);

  for (guint i = 0; i < self->announced->len; i++) {
    GstCLSide wanted = { .number = g_array_index (self->announced, guint, i) };
    guint place;

    if (find_place (self, &wanted, TRUE, &place) ||
        !gst_pad_is_linked (self->pads->pdata[place]))
      return TRUE;
  }
  return FALSE;
}

gboolean
gst_cl_side_pads_await_announced (GstCLSidePads *self)
{
  if (!gst_cl_await_late_links (GST_BASE_TRANSFORM_SINK_PAD (self->element),
          lacks_announced_pads))
    return FALSE;

  LOCK_IN_SCOPE (self);
  g_array_set_size (self->announced, 0);
  return TRUE;
}

static void
side_input_clear (gpointer data)
{
  GstCLSideInput *input = data;

  gst_object_unref (input->pad);
  g_clear_pointer (&input->sample, gst_sample_unref);
  g_clear_pointer (&input->changes, g_array_unref);
}

GstCLSidePads *
gst_cl_side_pads_new (GstCLBaseTransform *element)
{
  GstCLSidePads *self = g_new0 (GstCLSidePads, 1);

  self->element = element;
  self->inputs = g_array_new (FALSE, FALSE, sizeof (GstCLSideInput));
  g_array_set_clear_func (self->inputs, side_input_clear);
  self->pads = g_ptr_array_new ();
  self->announced = g_array_new (FALSE, FALSE, sizeof (guint));
  self->seek_seqnums = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  gst_cl_side_pads_forget_seeks (self);
  return self;
}

void
gst_cl_side_pads_free (GstCLSidePads *self)
{
  g_array_unref (self->inputs);
  g_ptr_array_unref (self->pads);
  g_array_unref (self->announced);
  g_array_unref (self->seek_seqnums);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
  g_free (self);
}
