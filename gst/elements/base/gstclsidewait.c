/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How a buffer of the main input waits for its partners, and for how long. */

#include "gstclsidepads.h"

/* A side input that is not live has stalled after this long without news. */
#define SILENCE_SECONDS 10

GstClockTime
gst_cl_side_pads_get_latency (GstCLSidePads *self)
{
  const GstClockTime latency =
      gst_cl_base_transform_get_latency (self->element);
  LOCK_IN_SCOPE (self);

  for (guint i = 0; i < self->pads->len; i++) {
    if (gst_pad_is_linked (self->pads->pdata[i]))
      return latency;
  }
  return 0;
}

/* Combines the answers of all sink pads, and adds the element's own latency. */
gboolean
gst_cl_side_pads_query_latency (GstCLSidePads *self, GstQuery *query)
{
  const GstClockTime own = gst_cl_side_pads_get_latency (self);
  gboolean is_live;
  GstClockTime min;
  GstClockTime max;

  gst_cl_side_pads_wake (self);
  if (!gst_pad_query_default (GST_BASE_TRANSFORM_SRC_PAD (self->element),
          GST_OBJECT (self->element), query))
    return FALSE;
  gst_query_parse_latency (query, &is_live, &min, &max);
  gst_query_set_latency (query, is_live, min + own,
      GST_CLOCK_TIME_IS_VALID (max) ? max + own : max);
  return TRUE;
}

GstClockTime
gst_cl_pad_get_live_latency (GstPad *pad)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  gboolean is_live = FALSE;
  GstClockTime min = 0;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_latency (query, &is_live, &min, NULL);
  return is_live ? min : GST_CLOCK_TIME_NONE;
}

static gboolean
raise_to_peer_latency (GstElement *element, GstPad *pad, gpointer data)
{
  const GstClockTime own = gst_cl_pad_get_live_latency (pad);
  GstClockTime *latency = data;

  if (GST_CLOCK_TIME_IS_VALID (own) &&
      (!GST_CLOCK_TIME_IS_VALID (*latency) || own > *latency))
    *latency = own;
  return TRUE;
}

/* Returns GST_CLOCK_TIME_NONE unless one of the inputs is live. An input that
 * cannot answer yet must not hold up the others. */
static GstClockTime
get_upstream_latency (GstCLSidePads *self)
{
  GstClockTime latency = GST_CLOCK_TIME_NONE;

  gst_element_foreach_sink_pad (GST_ELEMENT (self->element),
      raise_to_peer_latency, &latency);
  return latency;
}

void
gst_cl_side_pads_set_main_state (GstCLSidePads *self, GstFlowReturn state)
{
  /* A live source cannot be told to end, as a seek may restart the main input.
   * Its oldest buffers make room instead. */
  const gboolean is_live = state == GST_FLOW_EOS &&
      GST_CLOCK_TIME_IS_VALID (get_upstream_latency (self));
  LOCK_IN_SCOPE (self);

  if (state != GST_FLOW_EOS || self->main_state == GST_FLOW_OK)
    self->main_state = state;
  self->flow_after_end = is_live ? GST_FLOW_OK : GST_FLOW_EOS;
  gst_cl_side_pads_wake_locked (self);
}

/* Returns when a live @item must stop waiting, or NULL for never. An item that
 * was late itself waits from its arrival, since its partner may have been held
 * up with it. One without a time waits only for a partner that @is_on_its_way.
 */
static GstClockID
new_deadline (GstCLSidePads *self, const GstCLMainItem *item,
    gboolean is_on_its_way)
{
  GstElement *element = GST_ELEMENT (self->element);
  const GstClockTime latency = get_upstream_latency (self);
  g_autoptr (GstClock) clock = gst_element_get_clock (element);
  GstCLTimeline running;
  GstClockTime end;

  if (clock == NULL || !GST_CLOCK_TIME_IS_VALID (latency))
    return NULL;

  gst_cl_timeline_init (&running, &GST_BASE_TRANSFORM (element)->segment);
  const GstClockTime time = gst_cl_timeline_get_times (&running,
      item->timestamp, item->duration, &end);
  GstClockTime from =
      GST_CLOCK_TIME_IS_VALID (item->arrival) ? item->arrival : 0;

  if (GST_CLOCK_TIME_IS_VALID (time))
    from = MAX (from, gst_element_get_base_time (element) + time + latency);
  else if (!is_on_its_way)
    return gst_clock_new_single_shot_id (clock, 0);
  return gst_clock_new_single_shot_id (clock,
      from + gst_cl_side_pads_get_latency (self));
}

/* The next two functions wait for news after @wakeups, and return whether their
 * time ran out first. They are called without the lock. */
static gboolean
wait_for_deadline (GstCLSidePads *self, guint wakeups, GstClockID deadline)
{
  g_mutex_lock (&self->lock);
  const gboolean has_news = wakeups != self->wakeups;
  self->deadline = deadline;
  g_mutex_unlock (&self->lock);

  const gboolean is_due =
      !has_news && gst_clock_id_wait (deadline, NULL) != GST_CLOCK_UNSCHEDULED;
  LOCK_IN_SCOPE (self);
  self->deadline = NULL;
  return is_due;
}

static gboolean
wait_for_silence (GstCLSidePads *self, guint wakeups)
{
  const gint64 end =
      g_get_monotonic_time () + SILENCE_SECONDS * G_TIME_SPAN_SECOND;
  LOCK_IN_SCOPE (self);

  while (wakeups == self->wakeups) {
    if (!g_cond_wait_until (&self->changed, &self->lock, end))
      return wakeups == self->wakeups;
  }
  return FALSE;
}

/* Sets @flag under the lock, and returns whether it was clear. */
static gboolean
raise_flag (GstCLSidePads *self, gboolean *flag)
{
  LOCK_IN_SCOPE (self);
  const gboolean was_set = *flag;

  *flag = TRUE;
  return !was_set;
}

/* A side input whose source we hold up ourselves cannot send more, so the main
 * input must go on. Any other may only be slow. */
static void
handle_silence (GstCLSidePads *self, GstPad *pad, gboolean shares_source)
{
  GstCLBaseTransform *element = self->element;
  GstCLSide *side = SIDE_OF (pad);

  /* A live source sends nothing until it plays. */
  if (GST_CLOCK_TIME_IS_VALID (get_upstream_latency (self)))
    return;

  if (shares_source && gst_cl_input_queue_blocks (element->priv->input_queue)) {
    raise_flag (self, &side->is_stalled);
    GST_ELEMENT_WARNING (element, STREAM, FAILED,
        ("Nothing comes to %s, and its source is held up by the input that "
         "waits for it. The input goes on with the last buffer of that pad.",
            GST_PAD_NAME (pad)),
        (NULL));
  } else if (raise_flag (self, &side->warned_of_silence)) {
    GST_ELEMENT_WARNING (element, STREAM, FAILED,
        ("The input has waited %d seconds for %s, and goes on waiting. If "
         "nothing more is to come there, send EOS or a GAP, or release the "
         "pad.",
            SILENCE_SECONDS, GST_PAD_NAME (pad)),
        (NULL));
  }
}

/* Waits, without the lock, until there is news after @wakeups or @item is due.
 * Returns whether it is due. */
static gboolean
wait_for_pad (GstCLSidePads *self, GstPad *pad, const GstCLMainItem *item,
    guint wakeups)
{
  GstCLInputQueue *input_queue = self->element->priv->input_queue;
  const gboolean is_linked = gst_pad_is_linked (pad);
  const gboolean shares_source = gst_cl_side_pads_shares_source (self, pad);
  GstClockID deadline = new_deadline (self, item, shares_source);

  if (!is_linked && raise_flag (self, &SIDE_OF (pad)->warned_of_no_peer))
    GST_ELEMENT_WARNING (self->element, CORE, PAD,
        ("The input waits for a side input, but nothing is linked to %s. Link "
         "the pad, or release it.",
            GST_PAD_NAME (pad)),
        (NULL));
  GST_LOG_OBJECT (pad, "waiting for a partner for pts %" GST_TIME_FORMAT,
      GST_TIME_ARGS (item->timestamp));

  if (shares_source)
    gst_cl_input_queue_let_run_ahead (input_queue);
  if (deadline == NULL) {
    if (wait_for_silence (self, wakeups) && is_linked)
      handle_silence (self, pad, shares_source);
    return FALSE;
  }

  const gboolean is_due = wait_for_deadline (self, wakeups, deadline);
  gst_clock_id_unref (deadline);
  return is_due;
}

void
gst_cl_side_clear_partners (GstCLSide *side)
{
  g_clear_pointer (&side->first, gst_sample_unref);
  g_clear_pointer (&side->changes, g_array_unref);
  side->has_first = side->is_paired = FALSE;
}

/* A buffer from before the element's own seek is no partner, unless nothing
 * will replace it. */
static void
keep_first (GstCLSide *side)
{
  const GstCLSideQueue *queue = &side->queue;

  if (queue->current != NULL &&
      !(queue->is_stale && side->timeline.is_sought && !side->has_ended))
    side->first = gst_sample_ref (queue->current);
  side->has_first = TRUE;
}

static void
side_change_clear (gpointer change)
{
  gst_sample_unref (((GstCLSideChange *) change)->sample);
}

static void
keep_change (GstCLSide *side, GstClockTime offset)
{
  const GstCLSideChange change = { gst_sample_ref (side->queue.current),
    offset };

  if (side->changes == NULL) {
    side->changes = g_array_new (FALSE, FALSE, sizeof change);
    g_array_set_clear_func (side->changes, side_change_clear);
  }
  g_array_append_val (side->changes, change);
}

/* Returns the time at which @item starts on the timeline of @side, and sets
 * @last to the last time for which it wants partners. */
static GstClockTime
get_times (const GstCLSide *side, const GstCLMainItem *item, GstClockTime *last)
{
  const GstClockTime time = gst_cl_timeline_get_times (&side->main_timeline,
      item->timestamp, item->duration, last);

  *last = time;
  if (item->span > 0 && gst_cl_timeline_get_rate (&side->main_timeline) > 0)
    gst_cl_timeline_get_times (&side->main_timeline, item->timestamp,
        item->span - 1, last);
  return time;
}

/* Takes from the queue what it has for @item. Returns whether that is all. */
static gboolean
find_partners (GstCLSide *side, const GstCLMainItem *item)
{
  GstCLSideQueue *queue = &side->queue;
  const gdouble rate = gst_cl_timeline_get_rate (&side->main_timeline);
  GstClockTime last;
  const GstClockTime time = get_times (side, item, &last);
  gboolean is_certain = TRUE;

  if (!side->has_first) {
    if (!gst_cl_side_queue_advance (queue, time, item->is_gap,
            side->has_default))
      return FALSE;
    keep_first (side);
  }
  while (last > time && gst_cl_side_queue_step (queue, last, &is_certain))
    keep_change (side,
        (GstClockTime) (rate *
            (gdouble) (MAX (queue->current_start, time) - time)));
  return is_certain;
}

/* Returns a pad that @item has to wait for, or NULL. One that must follow a
 * seek, and can be told where to, comes first and sets @is_to_follow. */
static GstPad *
advance (GstCLSidePads *self, const GstCLMainItem *item, gboolean has_default,
    gboolean *is_to_follow)
{
  GstPad *waited_for = NULL;

  for (guint i = 0; i < self->pads->len; i++) {
    GstPad *pad = self->pads->pdata[i];
    GstCLSide *side = SIDE_OF (pad);

    if (side->queue.current == NULL || side->is_restarted)
      side->has_default = has_default;
    *is_to_follow = side->must_follow && !side->awaits_flush &&
        (side->queue.n_pushed > 0 || side->has_ended);
    if (*is_to_follow)
      return pad;

    if (!side->must_follow && !side->is_paired)
      side->is_paired = find_partners (side, item);
    if (side->must_follow ||
        !(side->is_paired || side->has_ended || side->is_stalled))
      waited_for = pad;
  }
  g_cond_broadcast (&self->changed);
  return waited_for;
}

static void
take_input (GstCLSidePads *self, GstPad *pad, const GstCLMainItem *item,
    gboolean is_due)
{
  GstCLSide *side = SIDE_OF (pad);
  GstClockTime last;

  if (is_due && !side->is_paired &&
      GST_CLOCK_TIME_IS_VALID (get_times (side, item, &last)))
    side->missed_until = last + 1;
  if (!side->has_first)
    keep_first (side);

  const GstCLSideInput input = { gst_object_ref (pad),
    g_steal_pointer (&side->first), side->has_ended,
    g_steal_pointer (&side->changes) };
  GST_LOG_OBJECT (pad, "the partner is buffer %p",
      input.sample != NULL ? (gpointer) gst_sample_get_buffer (input.sample)
                           : NULL);
  g_array_append_val (self->inputs, input);
  gst_cl_side_clear_partners (side);
  side->is_restarted &= self->main_state == GST_FLOW_FLUSHING;
}

/* Waits, and then fills the inputs. Returns FALSE if the main input is flushed.
 */
static gboolean
collect (GstCLSidePads *self, const GstCLMainItem *item, gboolean has_default)
{
  LOCK_IN_SCOPE (self);
  gboolean is_due = FALSE;

  while (self->main_state != GST_FLOW_FLUSHING) {
    if (self->n_pending_seeks > 0) {
      g_cond_wait (&self->changed, &self->lock);
      continue;
    }

    gboolean is_to_follow = FALSE;
    GstPad *found = advance (self, item, has_default, &is_to_follow);
    if (found == NULL || (is_due && !is_to_follow))
      break;

    const guint wakeups = self->wakeups;
    GstPad *pad = gst_object_ref (found);
    g_mutex_unlock (&self->lock);
    if (is_to_follow)
      gst_cl_side_pads_follow (self, pad, item);
    else
      is_due = wait_for_pad (self, pad, item, wakeups);
    gst_object_unref (pad);
    g_mutex_lock (&self->lock);
  }

  for (guint i = 0; i < self->pads->len; i++)
    take_input (self, self->pads->pdata[i], item, is_due);
  return self->main_state != GST_FLOW_FLUSHING;
}

GstFlowReturn
gst_cl_side_pads_pair (GstCLSidePads *self, const GstCLMainItem *item)
{
  GstCLBaseTransform *element = self->element;
  GstCLBaseTransformClass *klass = CLASS_OF (element);
  const gboolean has_default =
      klass->has_side_default != NULL && klass->has_side_default (element);
  GArray *inputs = self->inputs;
  GstFlowReturn flow = GST_FLOW_OK;

  if (!collect (self, item, has_default))
    flow = GST_FLOW_FLUSHING;
  else if (!klass->set_side_inputs (element, (GstCLSideInput *) inputs->data,
               inputs->len))
    flow = GST_BASE_TRANSFORM_FLOW_DROPPED;
  g_array_set_size (inputs, 0);
  return flow;
}
