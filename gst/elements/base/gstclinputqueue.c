/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A short queue and a thread in front of GstBaseTransform's sink pad, for
 * elements with side inputs.
 *
 * A buffer that waits for its partner must not block upstream, whose thread may
 * be the one to deliver that partner, as after a tee or a demuxer. So while
 * there is a side pad, buffers are queued, and events keep their place among
 * them. Without one, everything runs on upstream's thread, unless the class has
 * always_has_thread.
 *
 * Serialized queries wait until the queue is empty. A decoder asks for a pool
 * at any time, though, so that query does not wait behind a buffer whose
 * partner may have to come from the same thread. */

#include "gstclsidepads.h"

/* Bounds the queue if timestamps stand still. */
#define MAX_ITEMS 256

#define QUEUE_OF(element) (GST_CL_BASE_TRANSFORM (element)->priv->input_queue)

struct _GstCLInputQueue
{
  GstCLBaseTransform *element;
  GstCLSidePads *side_pads;
  /* GstBaseTransform's functions of the pads. */
  GstPadChainFunction chain;
  GstPadEventFunction event;
  GstPadQueryFunction query;
  GstPadEventFunction src_event;

  /* Guards the rest. */
  GMutex lock;
  GCond changed;
  /* Buffers and serialized events. */
  GQueue items;
  /* For each buffer and gap among them, the clock time at which it came. */
  GArray *arrivals;
  /* The thread is working on an item that it has taken. */
  gboolean is_busy;
  gboolean may_run_ahead;
  /* Upstream is waiting for room, or for the queue to empty. */
  gboolean blocks;
  /* A pool was offered out of turn, and the element does not know of it yet. */
  gboolean has_offered_pool;
  gboolean flushing;
  gboolean is_active;
  /* The result of the last buffer, and whether upstream has been told of it. */
  GstFlowReturn flow;
  gboolean flow_is_reported;
  /* So many of the next buffers may be older than downstream's last wish for
   * other caps, and the last one was dropped for that. */
  guint n_outdated;
  gboolean dropped_last;
};

static gboolean
is_data (gpointer item)
{
  return GST_IS_BUFFER (item) || GST_EVENT_TYPE (item) == GST_EVENT_GAP;
}

static gboolean
is_idle (const GstCLInputQueue *self)
{
  return self->items.length == 0 && !self->is_busy;
}

/* A new stream may follow EOS. */
static void
start_stream (GstCLInputQueue *self)
{
  g_mutex_lock (&self->lock);
  if (self->flow == GST_FLOW_EOS)
    self->flow = GST_FLOW_OK;
  if (!self->flushing)
    gst_cl_side_pads_set_main_state (self->side_pads, GST_FLOW_OK);
  g_mutex_unlock (&self->lock);
}

static void
end_stream (GstCLInputQueue *self)
{
  g_mutex_lock (&self->lock);
  const gboolean is_lost =
      self->flow == GST_FLOW_NOT_LINKED && !self->flow_is_reported;
  const gboolean is_refused = self->dropped_last;
  g_mutex_unlock (&self->lock);

  if (is_refused)
    GST_ELEMENT_FLOW_ERROR (self->element, GST_FLOW_NOT_NEGOTIATED);
  if (is_lost)
    GST_ELEMENT_FLOW_ERROR (self->element, GST_FLOW_NOT_LINKED);
  gst_cl_side_pads_set_main_state (self->side_pads, GST_FLOW_EOS);
}

/* Takes @item, and passes it to GstBaseTransform. */
static GstFlowReturn
process (GstCLInputQueue *self, gpointer item)
{
  GstPad *pad = GST_BASE_TRANSFORM_SINK_PAD (self->element);
  GstObject *element = GST_OBJECT (self->element);

  if (GST_IS_EVENT (item)) {
    if (GST_EVENT_TYPE (item) == GST_EVENT_EOS)
      end_stream (self);
    else if (GST_EVENT_TYPE (item) == GST_EVENT_STREAM_START)
      start_stream (self);
    return self->event (pad, element, item) ? GST_FLOW_OK : GST_FLOW_ERROR;
  }

  return self->chain (pad, element, item);
}

/* Downstream may refuse caps that it asked for a moment ago. Upstream is about
 * to renegotiate, so only the buffers that had those caps are lost. */
static GstFlowReturn
forgive_outdated (GstCLInputQueue *self, GstFlowReturn flow)
{
  LOCK_IN_SCOPE (self);

  self->dropped_last = self->n_outdated > 0 &&
      flow == GST_FLOW_NOT_NEGOTIATED &&
      self->element->priv->caps_error == NULL;
  self->n_outdated -= self->n_outdated > 0;
  return self->dropped_last ? GST_FLOW_OK : flow;
}

/* A flush from downstream needs the stream lock, which the task holds. */
static void
wait_for_item (GstCLInputQueue *self)
{
  GstPad *pad = GST_BASE_TRANSFORM_SRC_PAD (self->element);

  while (self->is_active && (self->flushing || self->items.length == 0)) {
    GST_PAD_STREAM_UNLOCK (pad);
    g_cond_wait (&self->changed, &self->lock);
    g_mutex_unlock (&self->lock);
    GST_PAD_STREAM_LOCK (pad);
    g_mutex_lock (&self->lock);
  }
}

static void
loop (gpointer data)
{
  GstCLInputQueue *self = data;

  g_mutex_lock (&self->lock);
  wait_for_item (self);
  if (!self->is_active) {
    g_mutex_unlock (&self->lock);
    gst_pad_pause_task (GST_BASE_TRANSFORM_SRC_PAD (self->element));
    return;
  }

  gpointer item = g_queue_pop_head (&self->items);
  const gboolean is_buffer = GST_IS_BUFFER (item);
  /* A pad that is not linked may be linked again, so that does not stop data.
   */
  const gboolean is_dropped = is_data (item) && self->flow != GST_FLOW_OK &&
      self->flow != GST_FLOW_NOT_LINKED;
  if (is_data (item)) {
    self->element->priv->arrival =
        g_array_index (self->arrivals, GstClockTime, 0);
    g_array_remove_index (self->arrivals, 0);
  }
  self->is_busy = TRUE;
  /* Waking upstream is slow, so an event does only if it has made room. */
  if (is_data (item) || self->items.length == MAX_ITEMS - 1)
    g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);

  GstFlowReturn flow = GST_FLOW_OK;
  self->element->priv->is_queued = TRUE;
  if (is_dropped)
    gst_mini_object_unref (item);
  else
    flow = process (self, item);
  if (is_buffer)
    flow = forgive_outdated (self, flow);
  /* Downstream wants no more, and upstream may have nothing more to send. */
  if (flow == GST_FLOW_EOS)
    process (self, gst_event_new_eos ());
  self->element->priv->is_queued = FALSE;
  /* Upstream would post this after its next buffer, which may never come. */
  if (flow == GST_FLOW_NOT_NEGOTIATED &&
      self->element->priv->caps_error == NULL)
    GST_ELEMENT_FLOW_ERROR (self->element, flow);

  g_mutex_lock (&self->lock);
  if (is_buffer && !is_dropped) {
    self->flow_is_reported &= flow == self->flow;
    self->flow = flow;
  }
  self->element->priv->must_remove_padding |= self->has_offered_pool;
  self->is_busy = self->may_run_ahead = self->has_offered_pool = FALSE;
  if (self->flushing || is_idle (self))
    g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);
}

static gint
find_data (gconstpointer item, gconstpointer unused)
{
  return !is_data ((gpointer) item);
}

static gsize
count_bytes (const GstCLInputQueue *self)
{
  gsize bytes = 0;

  for (const GList *link = self->items.head; link != NULL; link = link->next)
    bytes += GST_IS_BUFFER (link->data) ? gst_buffer_get_size (link->data) : 0;
  return bytes;
}

/* There is room for one buffer, or for as many as come within @latency, so that
 * a live source is not held up while they wait. */
static gboolean
has_room_for (GstCLInputQueue *self, gpointer item, GstClockTime latency)
{
  const GList *oldest = g_queue_find_custom (&self->items, NULL, find_data);

  if (self->items.length >= MAX_ITEMS)
    return FALSE;
  if (oldest == NULL || !is_data (item) ||
      (self->may_run_ahead && count_bytes (self) < MAX_SHARED_BYTES))
    return TRUE;
  return GST_IS_BUFFER (item) && GST_IS_BUFFER (oldest->data) &&
      GST_BUFFER_PTS_IS_VALID (item) &&
      GST_BUFFER_PTS_IS_VALID (oldest->data) &&
      GST_BUFFER_PTS (item) - GST_BUFFER_PTS (oldest->data) < latency;
}

static void
block_upstream (GstCLInputQueue *self)
{
  self->blocks = TRUE;
  g_cond_wait (&self->changed, &self->lock);
  self->blocks = FALSE;
}

gboolean
gst_cl_input_queue_has_stopped_upstream (GstCLInputQueue *self)
{
  LOCK_IN_SCOPE (self);
  gpointer last = g_queue_peek_tail (&self->items);

  return self->blocks ||
      (GST_IS_EVENT (last) && GST_EVENT_TYPE (last) == GST_EVENT_EOS);
}

gboolean
gst_cl_input_queue_is_idle (GstCLInputQueue *self)
{
  LOCK_IN_SCOPE (self);
  return is_idle (self);
}

void
gst_cl_input_queue_let_run_ahead (GstCLInputQueue *self)
{
  LOCK_IN_SCOPE (self);
  self->may_run_ahead = TRUE;
  g_cond_broadcast (&self->changed);
}

gboolean
gst_cl_input_queue_is_used (GstCLInputQueue *self)
{
  return CLASS_OF (self->element)->always_has_thread ||
      !gst_cl_side_pads_is_empty (self->side_pads);
}

static void
append (GstCLInputQueue *self, gpointer item)
{
  if (is_data (item)) {
    const GstClockTime now =
        gst_element_get_current_clock_time (GST_ELEMENT (self->element));

    g_array_append_val (self->arrivals, now);
  }
  g_queue_push_tail (&self->items, item);
}

/* Takes @item. */
static GstFlowReturn
submit (GstCLInputQueue *self, gpointer item)
{
  const gboolean needs_thread =
      is_data (item) && gst_cl_input_queue_is_used (self);
  const GstClockTime latency = gst_cl_side_pads_get_latency (self->side_pads);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (!needs_thread && is_idle (self) && !self->flushing) {
    if (GST_IS_BUFFER (item))
      self->flow = GST_FLOW_OK;
    g_clear_pointer (&locker, g_mutex_locker_free);
    return process (self, item);
  }

  while (!self->flushing && !has_room_for (self, item, latency))
    block_upstream (self);

  /* The buffers behind this event must be let in before it is processed. */
  if (GST_IS_EVENT (item) && GST_EVENT_TYPE (item) == GST_EVENT_STREAM_START &&
      self->flow == GST_FLOW_EOS)
    self->flow = GST_FLOW_OK;

  const GstFlowReturn flow = self->flushing ? GST_FLOW_FLUSHING
      : GST_IS_BUFFER (item)                ? self->flow
                                            : GST_FLOW_OK;
  self->flow_is_reported |= flow != GST_FLOW_OK;
  if (flow == GST_FLOW_OK || flow == GST_FLOW_NOT_LINKED)
    append (self, item);
  else
    gst_mini_object_unref (item);
  g_cond_broadcast (&self->changed);
  return flow;
}

static GstFlowReturn
chain (GstPad *pad, GstObject *element, GstBuffer *buffer)
{
  if (!GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) ||
      gst_buffer_get_size (buffer) != 0 || !GST_BUFFER_PTS_IS_VALID (buffer))
    return submit (QUEUE_OF (element), buffer);

  /* Such a buffer is only a gap, and uses up no partner. */
  submit (QUEUE_OF (element),
      gst_event_new_gap (GST_BUFFER_PTS (buffer),
          GST_BUFFER_DURATION (buffer)));
  gst_buffer_unref (buffer);
  return GST_FLOW_OK;
}

static void
start_flushing (GstCLInputQueue *self)
{
  g_mutex_lock (&self->lock);
  self->flushing = TRUE;
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);
  gst_cl_side_pads_set_main_state (self->side_pads, GST_FLOW_FLUSHING);
}

static void
restart (GstCLInputQueue *self)
{
  gst_cl_side_pads_set_main_state (self->side_pads, GST_FLOW_OK);
  g_mutex_lock (&self->lock);
  self->flushing = self->flow_is_reported = self->dropped_last = FALSE;
  self->n_outdated = 0;
  self->flow = GST_FLOW_OK;
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);
}

static gboolean
handle_flush_stop (GstCLInputQueue *self, GstEvent *event)
{
  start_flushing (self);
  g_mutex_lock (&self->lock);
  while (self->is_busy)
    g_cond_wait (&self->changed, &self->lock);
  gst_cl_flush_items (&self->items);
  g_array_set_size (self->arrivals, 0);
  g_mutex_unlock (&self->lock);

  const gboolean handled = process (self, event) == GST_FLOW_OK;
  restart (self);
  return handled;
}

static gboolean
handle_event (GstPad *pad, GstObject *element, GstEvent *event)
{
  GstCLInputQueue *self = QUEUE_OF (element);

  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    return handle_flush_stop (self, event);
  if (GST_EVENT_IS_SERIALIZED (event))
    return submit (self, event) == GST_FLOW_OK;
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_START)
    start_flushing (self);
  return self->event (pad, element, event);
}

/* RECONFIGURE says that a pad that was not linked may be so now. It comes too
 * late for the queued buffers, the one in hand, and the one that upstream has.
 */
static gboolean
handle_src_event (GstPad *pad, GstObject *element, GstEvent *event)
{
  GstCLInputQueue *self = QUEUE_OF (element);

  g_mutex_lock (&self->lock);
  if (GST_EVENT_TYPE (event) == GST_EVENT_RECONFIGURE) {
    self->n_outdated = self->arrivals->len + self->is_busy + 1;
    if (self->flow == GST_FLOW_NOT_LINKED)
      self->flow = GST_FLOW_OK;
  }
  g_mutex_unlock (&self->lock);
  return self->src_event (pad, element, event);
}

static gboolean
handle_query (GstPad *pad, GstObject *element, GstQuery *query)
{
  GstCLInputQueue *self = QUEUE_OF (element);

  if (!GST_QUERY_IS_SERIALIZED (query))
    return self->query (pad, element, query);

  const gboolean is_allocation = GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION;

  g_mutex_lock (&self->lock);
  while (!self->flushing && !is_idle (self) &&
      !(is_allocation && self->may_run_ahead))
    block_upstream (self);
  const gboolean flushing = self->flushing;
  const gboolean is_in_turn = is_idle (self);
  self->has_offered_pool |= !flushing && !is_in_turn;
  g_mutex_unlock (&self->lock);

  if (flushing)
    return FALSE;
  return is_in_turn ? self->query (pad, element, query)
                    : gst_cl_propose_allocation (self->element->context, query);
}

/* The source pad is deactivated before the sink pad, so the thread has ended
 * by the time that GstBaseTransform stops. */
static gboolean
activate_src (GstPad *pad, GstObject *element, GstPadMode mode, gboolean active)
{
  GstCLInputQueue *self = QUEUE_OF (element);

  if (mode != GST_PAD_MODE_PUSH)
    return FALSE;

  g_mutex_lock (&self->lock);
  self->is_active = active;
  g_mutex_unlock (&self->lock);
  if (active) {
    restart (self);
    return gst_pad_start_task (pad, loop, self, NULL);
  }

  start_flushing (self);
  const gboolean stopped = gst_pad_stop_task (pad);
  g_mutex_lock (&self->lock);
  g_queue_clear_full (&self->items, (GDestroyNotify) gst_mini_object_unref);
  g_array_set_size (self->arrivals, 0);
  g_mutex_unlock (&self->lock);
  return stopped;
}

GstCLInputQueue *
gst_cl_input_queue_new (GstCLBaseTransform *element)
{
  GstCLInputQueue *self = g_new0 (GstCLInputQueue, 1);
  GstPad *sinkpad = GST_BASE_TRANSFORM_SINK_PAD (element);
  GstPad *srcpad = GST_BASE_TRANSFORM_SRC_PAD (element);

  self->element = element;
  self->side_pads = element->priv->side_pads;
  self->chain = GST_PAD_CHAINFUNC (sinkpad);
  self->event = GST_PAD_EVENTFUNC (sinkpad);
  self->src_event = GST_PAD_EVENTFUNC (srcpad);
  self->query = GST_PAD_QUERYFUNC (sinkpad);
  self->arrivals = g_array_new (FALSE, FALSE, sizeof (GstClockTime));
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);

  gst_pad_set_chain_function (sinkpad, chain);
  gst_pad_set_event_function (sinkpad, handle_event);
  gst_pad_set_query_function (sinkpad, handle_query);
  gst_pad_set_event_function (srcpad, handle_src_event);
  gst_pad_set_activatemode_function (srcpad, activate_src);
  return self;
}

void
gst_cl_input_queue_free (GstCLInputQueue *self)
{
  g_array_unref (self->arrivals);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
  g_free (self);
}
