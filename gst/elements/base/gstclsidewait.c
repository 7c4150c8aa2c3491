/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How a buffer of the main input waits for its partners, and for how long. */

#include "gstclsidepads.h"

#include "links/gstclpadlinks.h"

/* How long a branch gets to work off what has piled up while it started. */
#define CATCH_UP_TIME (500 * GST_MSECOND)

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

/* The branch from a shared source may need long to start, as for compiling its
 * kernels. If the element can do nothing without it, waiting loses nothing. */
static GstClockTime
get_grace (GstCLSidePads *self, GstCLSide *side, GstClockTime due)
{
  LOCK_IN_SCOPE (self);

  if (!side->shares_source || side->has_default)
    return 0;
  if (side->grace_until == 0 && !side->has_started)
    side->grace_until = due + SILENCE_SECONDS * GST_SECOND;
  return side->grace_until;
}

/* Some drivers compile at the first launch, so the start is over only when the
 * device has finished the first job that had a partner. */
static void
finish_start (GstCLSidePads *self, GstPad *pad)
{
  GstCLBaseTransform *element = self->element;
  GstCLSide *side = SIDE_OF (pad);
  g_autoptr (GError) error = NULL;

  g_mutex_lock (&self->lock);
  const gboolean is_starting = side->has_served && !side->has_started;
  side->has_started |= is_starting;
  g_mutex_unlock (&self->lock);

  if (!is_starting || !GST_CLOCK_TIME_IS_VALID (get_upstream_latency (self)) ||
      !gst_cl_side_pads_shares_source (self, pad))
    return;
  if (!gst_cl_job_queue_drain (element->job_queue, &error))
    gst_cl_base_transform_post_error (element, error);

  const GstClockTime now =
      gst_element_get_current_clock_time (GST_ELEMENT (element));
  LOCK_IN_SCOPE (self);
  side->grace_until = GST_CLOCK_TIME_IS_VALID (now) ? now + CATCH_UP_TIME : 0;
}

/* Returns when a live @item must stop waiting, or NULL for never. An item that
 * was late itself waits from its arrival, since its partner may have been held
 * up with it. One without a time waits only for a partner that @is_on_its_way.
 */
static GstClockID
new_deadline (GstCLSidePads *self, GstPad *pad, const GstCLMainItem *item,
    gboolean is_on_its_way)
{
  GstElement *element = GST_ELEMENT (self->element);
  const GstClockTime latency = get_upstream_latency (self);
  g_autoptr (GstClock) clock = gst_element_get_clock (element);
  GstCLTimeline running;

  if (clock == NULL || !GST_CLOCK_TIME_IS_VALID (latency))
    return NULL;

  gst_cl_timeline_init (&running, &GST_BASE_TRANSFORM (element)->segment);
  const GstClockTime time =
      gst_cl_timeline_get_times (&running, item->timestamp, item->duration)
          .start;
  GstClockTime from =
      GST_CLOCK_TIME_IS_VALID (item->arrival) ? item->arrival : 0;

  if (GST_CLOCK_TIME_IS_VALID (time))
    from = MAX (from,
        gst_element_get_base_time (element) + latency +
            (MAX (time, GST_CL_TIMELINE_ZERO) - GST_CL_TIMELINE_ZERO));
  else if (!is_on_its_way)
    return gst_clock_new_single_shot_id (clock, 0);

  const GstClockTime grace = get_grace (self, SIDE_OF (pad), from);
  return gst_clock_new_single_shot_id (clock,
      MAX (from + gst_cl_side_pads_get_latency (self), grace));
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

/* A side input whose source we hold up ourselves, or has ended, cannot send
 * more, so the main input must go on. Any other may only be slow, as may a
 * branch that is still at work. */
static void
handle_silence (GstCLSidePads *self, GstPad *pad, gboolean shares_source)
{
  GstCLBaseTransform *element = self->element;
  GstCLSide *side = SIDE_OF (pad);

  /* A live source sends nothing until it plays. */
  if (GST_CLOCK_TIME_IS_VALID (get_upstream_latency (self)))
    return;

  if (shares_source &&
      gst_cl_input_queue_has_stopped_upstream (element->priv->input_queue) &&
      !gst_cl_pad_has_busy_branch (pad,
          GST_BASE_TRANSFORM_SINK_PAD (element))) {
    gst_cl_side_pads_raise_flag (self, &side->is_stalled);
    GST_ELEMENT_WARNING (element, STREAM, FAILED,
        ("Nothing comes to %s, and its source has ended or is held up by the "
         "input that waits for it. The input goes on with the last buffer of "
         "that pad, if there is one.",
            GST_PAD_NAME (pad)),
        (NULL));
  } else if (gst_cl_side_pads_raise_flag (self, &side->warned_of_silence)) {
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
  GstClockID deadline = new_deadline (self, pad, item, shares_source);

  if (!is_linked &&
      gst_cl_side_pads_raise_flag (self, &SIDE_OF (pad)->warned_of_no_peer))
    GST_ELEMENT_WARNING (self->element, CORE, PAD,
        ("The input waits for a side input, but nothing is linked to %s. Link "
         "the pad, or release it.",
            GST_PAD_NAME (pad)),
        (NULL));
  GST_LOG_OBJECT (pad, "waiting for a partner for pts %" GST_TIME_FORMAT,
      GST_TIME_ARGS (item->timestamp));

  /* The missing link may be one that upstream's thread is to make. */
  if (shares_source || gst_cl_pad_awaits_a_link (pad))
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

static void
keep_first (GstCLSide *side, const GstCLMainItem *item)
{
  GstCLSideQueue *queue = &side->queue;

  if (queue->current != NULL)
    side->first = gst_sample_ref (queue->current);
  side->has_served |= queue->current != NULL;
  queue->is_unused &= item->is_gap;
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

/* Returns the times of @item on the timeline of @side. They end with the last
 * time for which it wants partners. */
static GstCLTimes
get_times (const GstCLSide *side, const GstCLMainItem *item)
{
  const GstCLTimeline *timeline = &side->main_timeline;
  GstCLTimes times =
      gst_cl_timeline_get_times (timeline, item->timestamp, item->duration);

  times.end = item->span > 0 && gst_cl_timeline_get_rate (timeline) > 0
      ? gst_cl_timeline_get_times (timeline, item->timestamp, item->span - 1)
            .end
      : times.start;
  return times;
}

/* The end of a segment that the main input has left does not count. */
static gboolean
has_ended (const GstCLSide *side)
{
  return side->has_ended &&
      (!side->is_segment_done ||
          MAX (side->queue.last_times.clipped,
              gst_cl_timeline_get_segment_start (&side->timeline)) >=
              side->queue.valid_from);
}

/* Takes from the queue what it has for @item. Returns whether that is all. */
static gboolean
find_partners (GstCLSide *side, const GstCLMainItem *item)
{
  GstCLSideQueue *queue = &side->queue;
  const gdouble rate = gst_cl_timeline_get_rate (&side->main_timeline);
  const GstCLTimes times = get_times (side, item);
  gboolean is_certain = TRUE;

  side->paired_until = times.end;
  if (!side->has_first) {
    if (!gst_cl_side_queue_advance (queue, times, item->is_gap,
            side->has_default))
      return FALSE;
    keep_first (side, item);
  }
  while (times.end > times.start &&
      gst_cl_side_queue_step (queue, times, &is_certain))
    keep_change (side,
        (GstClockTime) (rate *
            (gdouble) (MAX (queue->current_times.start, times.start) -
                times.start)));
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

    if (!side->has_served || side->is_restarted)
      side->has_default = has_default;
    side->is_main_stalled = FALSE;
    *is_to_follow = gst_cl_side_can_follow (side);
    if (*is_to_follow)
      return pad;

    if (!side->must_follow && !side->is_paired)
      side->is_paired = find_partners (side, item);
    if (side->must_follow ||
        !(side->is_paired || has_ended (side) || side->is_stalled))
      waited_for = pad;
  }
  g_cond_broadcast (&self->changed);
  return waited_for;
}

/* A shared source sends a side buffer for each main buffer, so if that is late,
 * counting must not give it to the next. */
static void
note_miss (GstCLSide *side, const GstCLMainItem *item)
{
  const GstClockTime last = get_times (side, item).end;

  if (GST_CLOCK_TIME_IS_VALID (last))
    side->missed_until = last + 1;
  side->queue.n_owed +=
      side->shares_source && !item->is_gap && !side->queue.is_unused;
}

static void
take_input (GstCLSidePads *self, GstPad *pad, const GstCLMainItem *item,
    gboolean is_due)
{
  GstCLSide *side = SIDE_OF (pad);

  if (is_due && !side->is_paired)
    note_miss (side, item);
  if (!side->has_first)
    keep_first (side, item);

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

  if (!gst_cl_side_pads_await_announced (self))
    return GST_FLOW_FLUSHING;

  const gboolean has_default =
      klass->has_side_default != NULL && klass->has_side_default (element);
  g_autoptr (GPtrArray) pads = gst_cl_side_pads_list (self);
  GArray *inputs = self->inputs;
  GstFlowReturn flow = GST_FLOW_OK;

  for (guint i = 0; i < pads->len; i++)
    finish_start (self, pads->pdata[i]);
  if (!collect (self, item, has_default))
    flow = GST_FLOW_FLUSHING;
  else if (!klass->set_side_inputs (element, (GstCLSideInput *) inputs->data,
               inputs->len))
    flow = GST_BASE_TRANSFORM_FLOW_DROPPED;
  g_array_set_size (inputs, 0);
  return flow;
}
