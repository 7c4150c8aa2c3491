/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The request pads of an element's side inputs, and the wait for their buffers.
 *
 * A side input outlasts the seeks of the main input, is flushed and ends by
 * itself, and may stay silent. None of its events go downstream. Each pad
 * queues its buffers on upstream's thread, and the main input's thread takes
 * them from there. */

#include "gstclbasetransform-private.h"
#include "gstclsidequeue.h"

#define PADS_OF(element) (GST_CL_BASE_TRANSFORM (element)->priv->side_pads)
#define SIDE_OF(pad) ((Side *) gst_pad_get_element_private (pad))
#define LOCK_IN_SCOPE(self) \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = \
      g_mutex_locker_new (&(self)->lock)

/* The element_private of a side pad, which owns it. */
typedef struct
{
  /* For upstream's thread. */
  GstSegment segment;

  /* Guarded by the lock of GstCLSidePads. */
  GstCLSideQueue queue;
  gboolean flushing;
  gboolean has_ended;
  /* The queue already has the partner of the main buffer that is waiting. */
  gboolean is_paired;
  gboolean warned_of_no_peer;
} Side;

struct _GstCLSidePads
{
  GstCLBaseTransform *element;
  /* Of GstCLSideInput, for the main input's thread. Empty between buffers. */
  GArray *inputs;

  /* Guards the rest. Nothing that may block is called inside it. */
  GMutex lock;
  GCond changed;
  GPtrArray *pads;
  GstFlowReturn main_state;
  /* What a full side input is told after the main input has ended. */
  GstFlowReturn flow_after_end;
  /* Counts the news that may end a wait, and the deadline of that wait. */
  guint wakeups;
  GstClockID deadline;
};

static void
wake_locked (GstCLSidePads *self)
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
  wake_locked (self);
}

/* Times before @segment are 0. A segment in another format counts from 0. */
static GstClockTime
to_running_time (const GstSegment *segment, GstClockTime position)
{
  guint64 time = 0;

  if (segment->format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID (position))
    return position;
  return gst_segment_to_running_time_full (segment, GST_FORMAT_TIME, position,
             &time) > 0
      ? time
      : 0;
}

/* Returns the running time at which a buffer starts, also in reverse play. */
static GstClockTime
get_running_times (const GstSegment *segment, GstClockTime timestamp,
    GstClockTime duration, GstClockTime *end)
{
  const GstClockTime one = to_running_time (segment, timestamp);
  const GstClockTime other =
      GST_CLOCK_TIME_IS_VALID (timestamp) && GST_CLOCK_TIME_IS_VALID (duration)
      ? to_running_time (segment, timestamp + duration)
      : one;

  *end = MAX (one, other);
  return MIN (one, other);
}

/* Queues @sample, or a gap if that is NULL. Blocks until there is room. */
static GstFlowReturn
enqueue (GstCLSidePads *self, Side *side, GstSample *sample,
    GstClockTime timestamp, GstClockTime duration)
{
  GstClockTime end;
  const GstClockTime start =
      get_running_times (&side->segment, timestamp, duration, &end);
  LOCK_IN_SCOPE (self);

  while (gst_cl_side_queue_is_full (&side->queue) && !side->flushing &&
      self->main_state != GST_FLOW_EOS)
    g_cond_wait (&self->changed, &self->lock);

  if (side->flushing)
    return GST_FLOW_FLUSHING;
  if (gst_cl_side_queue_is_full (&side->queue) &&
      self->flow_after_end == GST_FLOW_EOS) {
    side->has_ended = TRUE;
    return GST_FLOW_EOS;
  }
  gst_cl_side_queue_push (&side->queue,
      sample != NULL ? gst_sample_ref (sample) : NULL, start, end);
  wake_locked (self);
  return GST_FLOW_OK;
}

static gboolean
check_input (GstPad *pad, GstCLBaseTransform *element, GstCaps *caps,
    GstBuffer *buffer)
{
  g_autoptr (GError) error = NULL;

  if (caps == NULL)
    error = gst_cl_error_new_no_caps ();
  else if (CLASS_OF (element)->check_side_input == NULL ||
      CLASS_OF (element)->check_side_input (element, caps, buffer, &error))
    return TRUE;

  g_prefix_error (&error, "%s: ", GST_PAD_NAME (pad));
  GST_CL_POST_ERROR (element, error);
  return FALSE;
}

static GstFlowReturn
chain (GstPad *pad, GstObject *element, GstBuffer *buffer)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);
  g_autoptr (GstSample) sample = gst_sample_new (buffer, caps, NULL, NULL);

  GST_LOG_OBJECT (pad, "received buffer %p, pts %" GST_TIME_FORMAT,
      (gpointer) buffer, GST_TIME_ARGS (GST_BUFFER_PTS (buffer)));
  gst_buffer_unref (buffer);
  if (!check_input (pad, GST_CL_BASE_TRANSFORM (element), caps, buffer))
    return GST_FLOW_ERROR;
  return enqueue (PADS_OF (element), SIDE_OF (pad), sample,
      GST_BUFFER_PTS (buffer), GST_BUFFER_DURATION (buffer));
}

static void
follow_stream (GstCLSidePads *self, Side *side, GstEventType type)
{
  LOCK_IN_SCOPE (self);

  if (type == GST_EVENT_FLUSH_START || type == GST_EVENT_FLUSH_STOP) {
    side->flushing = type == GST_EVENT_FLUSH_START;
    gst_cl_side_queue_flush (&side->queue);
  }
  if (type != GST_EVENT_FLUSH_START)
    side->has_ended = type == GST_EVENT_EOS;
  wake_locked (self);
}

static GstFlowReturn
handle_event (GstPad *pad, GstObject *element, GstEvent *event)
{
  G_GNUC_UNUSED g_autoptr (GstEvent) owned = event;
  GstClockTime timestamp;
  GstClockTime duration;
  GstCaps *caps;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      gst_event_parse_caps (event, &caps);
      return check_input (pad, GST_CL_BASE_TRANSFORM (element), caps, NULL)
          ? GST_FLOW_OK
          : GST_FLOW_NOT_NEGOTIATED;
    case GST_EVENT_GAP:
      gst_event_parse_gap (event, &timestamp, &duration);
      return enqueue (PADS_OF (element), SIDE_OF (pad), NULL, timestamp,
          duration);
    case GST_EVENT_SEGMENT:
      gst_event_copy_segment (event, &SIDE_OF (pad)->segment);
      return GST_FLOW_OK;
    case GST_EVENT_STREAM_START:
    case GST_EVENT_FLUSH_START:
    case GST_EVENT_FLUSH_STOP:
    case GST_EVENT_EOS:
      follow_stream (PADS_OF (element), SIDE_OF (pad), GST_EVENT_TYPE (event));
      return GST_FLOW_OK;
    default:
      return GST_FLOW_OK;
  }
}

static gboolean
handle_query (GstPad *pad, GstObject *element, GstQuery *query)
{
  GstCLBaseTransform *base = GST_CL_BASE_TRANSFORM (element);
  const GstQueryType type = GST_QUERY_TYPE (query);

  if (type == GST_QUERY_CAPS || type == GST_QUERY_ACCEPT_CAPS)
    return gst_pad_query_default (pad, element, query);
  if (type != GST_QUERY_ALLOCATION)
    return gst_cl_context_sharing_handle_query (base, query);

  g_autoptr (GstCLContext) context = gst_cl_base_transform_get_context (base);
  return context != NULL && gst_cl_propose_allocation (context, query);
}

static gboolean
activate (GstPad *pad, GstObject *element, GstPadMode mode, gboolean active)
{
  GstCLSidePads *self = PADS_OF (element);
  Side *side = SIDE_OF (pad);
  LOCK_IN_SCOPE (self);

  gst_cl_side_queue_clear (&side->queue);
  side->flushing = !active;
  if (active) {
    gst_segment_init (&side->segment, GST_FORMAT_TIME);
    side->has_ended = side->is_paired = side->warned_of_no_peer = FALSE;
  }
  wake_locked (self);
  return mode == GST_PAD_MODE_PUSH;
}

GstPad *
gst_cl_side_pads_request (GstElement *element, GstPadTemplate *template,
    const gchar *wanted_name, const GstCaps *caps)
{
  GstCLSidePads *self = PADS_OF (element);
  const gchar *name = GST_PAD_TEMPLATE_NAME_TEMPLATE (template);
  g_autoptr (GstPad) existing = gst_element_get_static_pad (element, name);

  if (existing != NULL)
    return NULL;

  GstPad *pad = gst_pad_new_from_template (template, name);
  Side *side = g_new0 (Side, 1);

  gst_pad_set_element_private (pad, side);
  gst_pad_set_chain_function_full (pad, chain, side, g_free);
  gst_pad_set_event_full_function (pad, handle_event);
  gst_pad_set_query_function (pad, handle_query);
  gst_pad_set_activatemode_function (pad, activate);
  GST_PAD_SET_ACCEPT_INTERSECT (pad);

  g_mutex_lock (&self->lock);
  g_ptr_array_add (self->pads, pad);
  g_mutex_unlock (&self->lock);
  gst_element_add_pad (element, pad);
  return pad;
}

void
gst_cl_side_pads_release (GstElement *element, GstPad *pad)
{
  GstCLSidePads *self = PADS_OF (element);

  g_mutex_lock (&self->lock);
  g_ptr_array_remove (self->pads, pad);
  wake_locked (self);
  g_mutex_unlock (&self->lock);

  gst_pad_set_active (pad, FALSE);
  gst_element_remove_pad (element, pad);
}

gboolean
gst_cl_side_pads_is_empty (GstCLSidePads *self)
{
  LOCK_IN_SCOPE (self);
  return self->pads->len == 0;
}

/* Combines the answers of all sink pads, and adds the latency property. */
gboolean
gst_cl_side_pads_query_latency (GstCLSidePads *self, GstQuery *query)
{
  const GstClockTime own = gst_cl_base_transform_get_latency (self->element);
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

static gboolean
raise_to_peer_latency (GstElement *element, GstPad *pad, gpointer data)
{
  g_autoptr (GstQuery) query = gst_query_new_latency ();
  GstClockTime *latency = data;
  gboolean is_live = FALSE;
  GstClockTime min = 0;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_latency (query, &is_live, &min, NULL);
  if (is_live && (!GST_CLOCK_TIME_IS_VALID (*latency) || min > *latency))
    *latency = min;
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
  wake_locked (self);
}

/* Returns when a live buffer at @time must stop waiting, or NULL for never. An
 * untimed buffer cannot wait at all. */
static GstClockID
new_deadline (GstCLSidePads *self, GstClockTime time)
{
  GstElement *element = GST_ELEMENT (self->element);
  const GstClockTime latency = get_upstream_latency (self);
  g_autoptr (GstClock) clock = gst_element_get_clock (element);

  if (clock == NULL || !GST_CLOCK_TIME_IS_VALID (latency))
    return NULL;
  return gst_clock_new_single_shot_id (clock,
      GST_CLOCK_TIME_IS_VALID (time) ? gst_element_get_base_time (element) +
              time + latency + gst_cl_base_transform_get_latency (self->element)
                                     : 0);
}

/* Waits, with the lock released, until there is news or the buffer at @time is
 * due. Returns whether it is due. */
static gboolean
wait_for_pad (GstCLSidePads *self, GstPad *waited_for, GstClockTime time)
{
  g_autoptr (GstPad) pad = gst_object_ref (waited_for);
  const guint wakeups = self->wakeups;
  gboolean has_warned = SIDE_OF (pad)->warned_of_no_peer;
  gboolean is_due = FALSE;

  g_mutex_unlock (&self->lock);
  if (!has_warned && !gst_pad_is_linked (pad)) {
    GST_ELEMENT_WARNING (self->element, CORE, PAD,
        ("The input waits for a side input, but nothing is linked to %s. Link "
         "the pad, or release it.",
            GST_PAD_NAME (pad)),
        (NULL));
    has_warned = TRUE;
  }
  GstClockID deadline = new_deadline (self, time);
  GST_LOG_OBJECT (pad,
      "waiting for a partner for running time %" GST_TIME_FORMAT,
      GST_TIME_ARGS (time));
  g_mutex_lock (&self->lock);
  SIDE_OF (pad)->warned_of_no_peer = has_warned;

  if (deadline != NULL && wakeups == self->wakeups) {
    self->deadline = deadline;
    g_mutex_unlock (&self->lock);
    is_due = gst_clock_id_wait (deadline, NULL) != GST_CLOCK_UNSCHEDULED;
    g_mutex_lock (&self->lock);
    self->deadline = NULL;
  }
  while (deadline == NULL && wakeups == self->wakeups)
    g_cond_wait (&self->changed, &self->lock);
  g_clear_pointer (&deadline, gst_clock_id_unref);
  return is_due;
}

/* Advances all queues, and returns a pad that must be waited for, or NULL. */
static GstPad *
advance (GstCLSidePads *self, GstClockTime time, gboolean is_gap,
    gboolean has_default)
{
  GstPad *waited_for = NULL;

  for (guint i = 0; i < self->pads->len; i++) {
    Side *side = SIDE_OF (self->pads->pdata[i]);

    side->is_paired = side->is_paired ||
        gst_cl_side_queue_advance (&side->queue, time, is_gap, has_default);
    if (!side->is_paired && !side->has_ended)
      waited_for = self->pads->pdata[i];
  }
  g_cond_broadcast (&self->changed);
  return waited_for;
}

static void
side_input_clear (gpointer data)
{
  GstCLSideInput *input = data;

  gst_object_unref (input->pad);
  g_clear_pointer (&input->sample, gst_sample_unref);
}

/* Waits, and then fills @inputs. Returns FALSE if the main input is flushed. */
static gboolean
collect (GstCLSidePads *self, GstClockTime time, gboolean is_gap,
    gboolean has_default, GArray *inputs)
{
  LOCK_IN_SCOPE (self);
  gboolean is_due = FALSE;
  GstPad *pad;

  while (self->main_state != GST_FLOW_FLUSHING &&
      (pad = advance (self, time, is_gap, has_default)) != NULL && !is_due)
    is_due = wait_for_pad (self, pad, time);

  for (guint i = 0; i < self->pads->len; i++) {
    Side *side = SIDE_OF (self->pads->pdata[i]);
    GstSample *sample = side->queue.current;
    const GstCLSideInput input = { gst_object_ref (self->pads->pdata[i]),
      sample != NULL ? gst_sample_ref (sample) : NULL, side->has_ended };

    GST_LOG_OBJECT (input.pad, "the partner is buffer %p",
        sample != NULL ? (gpointer) gst_sample_get_buffer (sample) : NULL);
    g_array_append_val (inputs, input);
    side->is_paired = FALSE;
  }
  return self->main_state != GST_FLOW_FLUSHING;
}

GstFlowReturn
gst_cl_side_pads_pair (GstCLSidePads *self, GstClockTime timestamp,
    GstClockTime duration, gboolean is_gap)
{
  GstCLBaseTransform *element = self->element;
  GstCLBaseTransformClass *klass = CLASS_OF (element);
  GstClockTime end;
  const GstClockTime time =
      get_running_times (&GST_BASE_TRANSFORM (element)->segment, timestamp,
          duration, &end);
  const gboolean has_default =
      klass->has_side_default != NULL && klass->has_side_default (element);
  GArray *inputs = self->inputs;
  GstFlowReturn flow = GST_FLOW_OK;

  if (!collect (self, time, is_gap, has_default, inputs))
    flow = GST_FLOW_FLUSHING;
  else if (!klass->set_side_inputs (element, (GstCLSideInput *) inputs->data,
               inputs->len))
    flow = GST_BASE_TRANSFORM_FLOW_DROPPED;
  g_array_set_size (inputs, 0);
  return flow;
}

GstCLSidePads *
gst_cl_side_pads_new (GstCLBaseTransform *element)
{
  GstCLSidePads *self = g_new0 (GstCLSidePads, 1);

  self->element = element;
  self->inputs = g_array_new (FALSE, FALSE, sizeof (GstCLSideInput));
  g_array_set_clear_func (self->inputs, side_input_clear);
  self->pads = g_ptr_array_new ();
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  return self;
}

void
gst_cl_side_pads_free (GstCLSidePads *self)
{
  g_array_unref (self->inputs);
  g_ptr_array_unref (self->pads);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
  g_free (self);
}
