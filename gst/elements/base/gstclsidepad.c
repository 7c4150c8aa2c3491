/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclsidepad.h"

/* How far upstream may run ahead. Several B can fall between two live A. */
#define MOST_ENTRIES 256
#define MOST_BYTES ((gsize) 32 << 20)

#define LOCK_IN_SCOPE(pad) \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = \
      g_mutex_locker_new (&(pad)->lock)

/* A B, or a gap if it has no buffer, and the running times that it covers. */
typedef struct
{
  GstCLMatrixB b;
  GstClockTime start;
  GstClockTime end;
} Entry;

struct _GstCLPairingPad
{
  GstAggregatorPad parent;

  /* Valid while the pad is active. */
  GstCLRunner *runner;
  /* For upstream's thread. */
  GstSegment segment;

  /* Guards the rest. The base class's locks are taken inside it. */
  GMutex lock;
  GCond has_room;
  GstMatrixInfo info;
  gboolean flushing;
  gboolean ended;
  /* What upstream is told once A has ended. */
  gboolean a_ended;
  GstFlowReturn flow_after_a;

  GQueue entries;
  gsize queued_bytes;
  GstCLMatrixB current;
  /* @current is from before a flush, so the next B counts as the first. */
  gboolean is_stale;
  /* No B that is still to come starts before this. */
  GstClockTime settled;
};

G_DEFINE_FINAL_TYPE (GstCLPairingPad, gst_cl_pairing_pad,
    GST_TYPE_AGGREGATOR_PAD)

static GstClockTime
to_running_time (const GstSegment *segment, GstClockTime position)
{
  guint64 time = 0;

  return gst_segment_to_running_time_full (segment, GST_FORMAT_TIME, position,
             &time) > 0
      ? time
      : 0;
}

GstClockTime
gst_cl_running_time_of (const GstSegment *segment, GstClockTime timestamp,
    GstClockTime duration, GstClockTime *end)
{
  if (!GST_CLOCK_TIME_IS_VALID (timestamp) ||
      segment->format != GST_FORMAT_TIME)
    return GST_CLOCK_TIME_NONE;

  const GstClockTime one = to_running_time (segment, timestamp);
  const GstClockTime other = GST_CLOCK_TIME_IS_VALID (duration)
      ? to_running_time (segment, timestamp + duration)
      : one;

  if (end != NULL)
    *end = MAX (one, other);
  return MIN (one, other);
}

static void
tell_base_class (GstCLPairingPad *self, GstEvent *event)
{
  GstAggregatorClass *base = g_type_class_peek (GST_TYPE_AGGREGATOR);

  base->sink_event (GST_AGGREGATOR (self->runner->element),
      GST_AGGREGATOR_PAD (self), event);
}

/* The base class aggregates as soon as it has an A. */
static void
wake_aggregator (GstCLPairingPad *self)
{
  tell_base_class (self, gst_event_new_eos ());
}

/* It waits for this pad, or when live until the deadline. */
static void
hold_aggregator (GstCLPairingPad *self)
{
  tell_base_class (self, gst_event_new_stream_start ("b"));
}

static gsize
size_of (const Entry *entry)
{
  return entry->b.buffer != NULL ? gst_buffer_get_size (entry->b.buffer) : 0;
}

static void
entry_free (gpointer entry)
{
  gst_cl_matrix_b_clear (&((Entry *) entry)->b);
  g_free (entry);
}

static gboolean
is_full (const GstCLPairingPad *self)
{
  return self->entries.length >= MOST_ENTRIES ||
      self->queued_bytes >= MOST_BYTES;
}

static void
drop_entries (GstCLPairingPad *self)
{
  g_queue_clear_full (&self->entries, entry_free);
  self->queued_bytes = 0;
  g_cond_signal (&self->has_room);
}

static void
take_next (GstCLPairingPad *self)
{
  Entry *next = g_queue_pop_head (&self->entries);

  if (next->b.buffer != NULL) {
    gst_cl_matrix_b_replace (&self->current, &next->b);
    self->is_stale = FALSE;
  }
  self->settled = next->end;
  self->queued_bytes -= size_of (next);
  entry_free (next);
  g_cond_signal (&self->has_room);
}

static gboolean
has_b (const GstCLPairingPad *self)
{
  return self->current.buffer != NULL && !self->is_stale;
}

/* Takes the entries up to the turn of @a, and tells whether it then knows its
 * B. */
static gboolean
advance (GstCLPairingPad *self, const GstCLPairingRequest *a)
{
  const gboolean a_is_timed = GST_CLOCK_TIME_IS_VALID (a->time);
  const Entry *next;

  while ((next = g_queue_peek_head (&self->entries)) != NULL) {
    const gboolean is_b = next->b.buffer != NULL;
    const gboolean by_time =
        a_is_timed && GST_CLOCK_TIME_IS_VALID (next->start);

    if (by_time && next->start > a->time &&
        (has_b (self) || (!is_b && a->has_fallback)))
      return TRUE;
    if (!by_time && is_b && a->is_gap) {
      /* It may need the shape, but leaves this B for the next A. */
      if (!has_b (self))
        gst_cl_matrix_b_replace (&self->current, &next->b);
      return TRUE;
    }

    take_next (self);
    if (!by_time && (has_b (self) || a->has_fallback))
      return TRUE;
  }
  return (has_b (self) || a->has_fallback) &&
      (a->is_gap || (a_is_timed && a->time < self->settled));
}

GstCLPairing
gst_cl_pairing_pad_pair (GstCLPairingPad *pad,
    const GstCLPairingRequest *request, GstCLMatrixB *b)
{
  LOCK_IN_SCOPE (pad);

  if (!advance (pad, request) && !pad->ended && !request->is_due) {
    hold_aggregator (pad);
    return GST_CL_PAIRING_WAIT;
  }

  wake_aggregator (pad);
  if (pad->current.buffer == NULL)
    return pad->ended ? GST_CL_PAIRING_NEVER : GST_CL_PAIRING_NOT_YET;
  gst_cl_matrix_b_replace (b, &pad->current);
  return GST_CL_PAIRING_FOUND;
}

gboolean
gst_cl_pairing_pad_get_shape (GstCLPairingPad *pad, GstCLMatrixB *b)
{
  LOCK_IN_SCOPE (pad);

  if (pad->info.type == GST_MATRIX_TYPE_UNKNOWN)
    return FALSE;
  gst_cl_matrix_b_replace (b,
      &(GstCLMatrixB){ .info = pad->info, .is_streamed = TRUE });
  return TRUE;
}

void
gst_cl_pairing_pad_follow_flush (GstCLPairingPad *pad, GstEvent *event)
{
  tell_base_class (pad, gst_event_ref (event));
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP) {
    LOCK_IN_SCOPE (pad);

    pad->a_ended = FALSE;
    wake_aggregator (pad);
  }
}

void
gst_cl_pairing_pad_end_a (GstCLPairingPad *pad, gboolean is_live)
{
  LOCK_IN_SCOPE (pad);

  pad->a_ended = TRUE;
  pad->flow_after_a = is_live ? GST_FLOW_OK : GST_FLOW_EOS;
  g_cond_signal (&pad->has_room);
}

/* Takes the B of @entry, and blocks until there is room for it. */
static GstFlowReturn
offer (GstCLPairingPad *self, Entry *entry)
{
  LOCK_IN_SCOPE (self);
  GstFlowReturn flow = GST_FLOW_OK;

  while (is_full (self) && !self->flushing && !self->a_ended)
    g_cond_wait (&self->has_room, &self->lock);

  if (self->flushing)
    flow = GST_FLOW_FLUSHING;
  else if (is_full (self))
    flow = self->flow_after_a;
  if (flow != GST_FLOW_OK) {
    self->ended |= flow == GST_FLOW_EOS;
    gst_cl_matrix_b_clear (&entry->b);
    return flow;
  }

  while (is_full (self))
    take_next (self);
  g_queue_push_tail (&self->entries, g_memdup2 (entry, sizeof *entry));
  self->queued_bytes += size_of (entry);
  wake_aggregator (self);
  return GST_FLOW_OK;
}

static GstFlowReturn
chain (GstPad *pad, GstObject *element, GstBuffer *buffer)
{
  GstCLPairingPad *self = GST_CL_PAIRING_PAD (pad);
  g_autoptr (GError) error = NULL;

  if (self->info.type == GST_MATRIX_TYPE_UNKNOWN)
    g_set_error_literal (&error, GST_MATRIX_ERROR, GST_MATRIX_ERROR_FORMAT,
        "A buffer came without caps. Put matrixparse before the pad, or set "
        "tensor caps on the source.");
  if (error != NULL || !gst_matrix_check_buffer (&self->info, buffer, &error)) {
    g_prefix_error (&error, "sink_b: ");
    GST_CL_POST_ERROR (element, error);
    gst_buffer_unref (buffer);
    return GST_FLOW_ERROR;
  }

  Entry entry = { .b = gst_cl_matrix_b_from_stream (buffer, &self->info) };
  entry.start = gst_cl_running_time_of (&self->segment, GST_BUFFER_PTS (buffer),
      GST_BUFFER_DURATION (buffer), &entry.end);
  return offer (self, &entry);
}

static GstFlowReturn
offer_gap (GstCLPairingPad *self, GstEvent *event)
{
  GstClockTime timestamp;
  GstClockTime duration;
  Entry entry = { 0 };

  gst_event_parse_gap (event, &timestamp, &duration);
  entry.start =
      gst_cl_running_time_of (&self->segment, timestamp, duration, &entry.end);
  /* Without a duration it still speaks for its own moment. */
  if (entry.end == entry.start)
    entry.end++;
  return offer (self, &entry);
}

/* A link that the sink pad refuses goes to this one without a word, and then no
 * A would ever come. With a B of its own, the element was not meant to get one
 * here. */
static gboolean
check_is_meant (GstElement *element, const GstMatrixInfo *info)
{
  const GstMatrixTypeInfo *type = gst_matrix_type_get_info (info->type);
  g_autoptr (GstPad) a_pad = gst_element_get_static_pad (element, "sink");
  g_autofree gchar *text = NULL;
  g_autofree gchar *location = NULL;

  if (type->kind == 'f' || gst_pad_is_linked (a_pad))
    return TRUE;
  g_object_get (element, "matrix", &text, "matrix-location", &location, NULL);
  if (text == NULL && location == NULL)
    return TRUE;

  GST_ELEMENT_ERROR (element, CORE, NEGOTIATION,
      ("Tensors of %s are linked to sink_b, and nothing to sink, which takes "
       "only floating point. If they are A, convert them with matrixparse "
       "type=float32.",
          type->name),
      (NULL));
  return FALSE;
}

static GstFlowReturn
set_caps (GstCLPairingPad *self, GstEvent *event)
{
  g_autoptr (GError) error = NULL;
  GstMatrixInfo info;
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  if (!gst_matrix_info_from_caps (&info, caps, &error)) {
    g_prefix_error (&error, "sink_b: ");
    GST_CL_POST_ERROR (self->runner->element, error);
    return GST_FLOW_NOT_NEGOTIATED;
  }
  if (!check_is_meant (self->runner->element, &info))
    return GST_FLOW_NOT_NEGOTIATED;

  g_mutex_lock (&self->lock);
  self->info = info;
  g_mutex_unlock (&self->lock);
  return GST_FLOW_OK;
}

/* As for A, any other segment is one in time from 0. */
static void
set_segment (GstCLPairingPad *self, GstEvent *event)
{
  if (event != NULL)
    gst_event_copy_segment (event, &self->segment);
  if (event == NULL || self->segment.format != GST_FORMAT_TIME)
    gst_segment_init (&self->segment, GST_FORMAT_TIME);
}

static void
follow_stream (GstCLPairingPad *self, GstEventType type)
{
  LOCK_IN_SCOPE (self);

  if (type == GST_EVENT_FLUSH_START) {
    self->flushing = TRUE;
    drop_entries (self);
  } else if (type == GST_EVENT_FLUSH_STOP) {
    drop_entries (self);
    self->flushing = self->ended = FALSE;
    self->is_stale = TRUE;
    self->settled = 0;
  } else {
    self->ended = type == GST_EVENT_EOS;
    wake_aggregator (self);
  }
}

/* No event of B goes downstream. */
static GstFlowReturn
handle_event (GstPad *pad, GstObject *element, GstEvent *event)
{
  GstCLPairingPad *self = GST_CL_PAIRING_PAD (pad);
  GstFlowReturn flow = GST_FLOW_OK;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      flow = set_caps (self, event);
      break;
    case GST_EVENT_SEGMENT:
      set_segment (self, event);
      break;
    case GST_EVENT_GAP:
      flow = offer_gap (self, event);
      break;
    case GST_EVENT_STREAM_START:
    case GST_EVENT_FLUSH_START:
    case GST_EVENT_FLUSH_STOP:
    case GST_EVENT_EOS:
      follow_stream (self, GST_EVENT_TYPE (event));
      break;
    default:
      break;
  }
  gst_event_unref (event);
  return flow;
}

static gboolean
handle_query (GstPad *pad, GstObject *element, GstQuery *query)
{
  GstCLRunner *runner = GST_CL_PAIRING_PAD (pad)->runner;

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_ALLOCATION:
      return gst_cl_runner_propose_allocation (runner, query);
    case GST_QUERY_CONTEXT:
      return gst_cl_context_sharing_handle_query (&runner->sharing, query);
    case GST_QUERY_CAPS:
    case GST_QUERY_ACCEPT_CAPS:
      return gst_pad_query_default (pad, element, query);
    default:
      return FALSE;
  }
}

static gboolean
activate (GstPad *pad, GstObject *element, GstPadMode mode, gboolean active)
{
  GstCLPairingPad *self = GST_CL_PAIRING_PAD (pad);
  LOCK_IN_SCOPE (self);

  self->flushing = !active;
  drop_entries (self);
  gst_cl_matrix_b_clear (&self->current);
  if (active) {
    set_segment (self, NULL);
    self->info.type = GST_MATRIX_TYPE_UNKNOWN;
    self->ended = self->a_ended = self->is_stale = FALSE;
    self->settled = 0;
    wake_aggregator (self);
  }
  return mode == GST_PAD_MODE_PUSH;
}

static void
gst_cl_pairing_pad_finalize (GObject *object)
{
  GstCLPairingPad *self = GST_CL_PAIRING_PAD (object);

  drop_entries (self);
  gst_cl_matrix_b_clear (&self->current);
  g_cond_clear (&self->has_room);
  g_mutex_clear (&self->lock);
  G_OBJECT_CLASS (gst_cl_pairing_pad_parent_class)->finalize (object);
}

static void
gst_cl_pairing_pad_class_init (GstCLPairingPadClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_cl_pairing_pad_finalize;
}

static void
gst_cl_pairing_pad_init (GstCLPairingPad *self)
{
  g_mutex_init (&self->lock);
  g_cond_init (&self->has_room);
}

GstCLPairingPad *
gst_cl_pairing_pad_new (GstPadTemplate *template, GstCLRunner *runner)
{
  GstPad *pad = g_object_new (GST_TYPE_CL_PAIRING_PAD, "name",
      GST_PAD_TEMPLATE_NAME_TEMPLATE (template), "direction", GST_PAD_SINK,
      "template", template, NULL);

  GST_CL_PAIRING_PAD (pad)->runner = runner;
  gst_pad_set_chain_function (pad, chain);
  gst_pad_set_event_full_function (pad, handle_event);
  gst_pad_set_query_function (pad, handle_query);
  gst_pad_set_activatemode_function (pad, activate);
  GST_PAD_SET_ACCEPT_INTERSECT (pad);
  return GST_CL_PAIRING_PAD (pad);
}
