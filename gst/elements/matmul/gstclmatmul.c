/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-clmatmul
 * @title: clmatmul
 *
 * Computes alpha A B + bias on an OpenCL device. A is each matrix, audio buffer
 * or RGB frame of a stream, and B a property or a second stream. The output has
 * the segment, timestamps, flags and metas of A, and ends when A ends.
 *
 * ## Example launch lines
 * |[
 * gst-launch-1.0 clmatmul name=m ! matrixenc ! filesink location=c.npy \
 *     filesrc location=a.npy ! matrixparse ! m.sink \
 *     filesrc location=b.npy ! matrixparse ! m.sink_b
 * ]|
 * |[
 * gst-launch-1.0 videotestsrc ! \
 *     clmatmul matrix=".393,.769,.189;.349,.686,.168;.272,.534,.131" ! \
 *     videoconvert ! autovideosink
 * ]|
 */

#include "gst/elements/base/gstclelements.h"
#include "gstclmultiplier.h"
#include "gst/elements/base/gstclsidepad.h"

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE ("sink",
    GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CL_MATMUL_CAPS));
static GstStaticPadTemplate sink_b_template = GST_STATIC_PAD_TEMPLATE ("sink_b",
    GST_PAD_SINK, GST_PAD_REQUEST, GST_STATIC_CAPS (GST_CL_MATRIX_CAPS));
static GstStaticPadTemplate src_template = GST_STATIC_PAD_TEMPLATE ("src",
    GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_CL_MATMUL_CAPS));

#define GST_TYPE_CL_MATMUL (gst_cl_matmul_get_type ())
G_DECLARE_FINAL_TYPE (GstCLMatmul, gst_cl_matmul, GST, CL_MATMUL, GstAggregator)

struct _GstCLMatmul
{
  GstAggregator parent;

  GstCLRunner runner;
  GstCLMatmulProperties properties;
  GstAggregatorPad *a_pad;
  GstPadChainFunction base_chain;
  /* Atomic: the last product found no peer, and upstream has been told so. */
  gint not_linked;
  gint told_not_linked;

  /* For the aggregating thread. */
  GstCLMultiplier multiplier;
  /* Events that must wait for the caps. */
  GQueue held_events;
  gboolean caps_refused;
  gboolean has_dropped;
  gboolean warned_of_no_peer;
};

#define gst_cl_matmul_parent_class parent_class
G_DEFINE_FINAL_TYPE (GstCLMatmul, gst_cl_matmul, GST_TYPE_AGGREGATOR)
GST_ELEMENT_REGISTER_DEFINE (clmatmul, "clmatmul", GST_RANK_NONE,
    GST_TYPE_CL_MATMUL)

/* Returns a reference, or NULL. */
static GstCLPairingPad *
get_b_pad (GstCLMatmul *self)
{
  return (GstCLPairingPad *) gst_element_get_static_pad (GST_ELEMENT (self),
      "sink_b");
}

static gboolean
gst_cl_matmul_new_op (GstElement *element, const GstCLOpRequest *request,
    GstCLOp **op, GError **error)
{
  GstCLMatmul *self = GST_CL_MATMUL (element);
  g_autoptr (GstCLPairingPad) b_pad = get_b_pad (self);
  GstCLMatrixB shape = { 0 };
  const gboolean is_known =
      b_pad != NULL && gst_cl_pairing_pad_get_shape (b_pad, &shape);

  return gst_cl_multiplier_new_op (&self->multiplier, request,
      is_known ? &shape : NULL, op, error);
}

static gboolean
gst_cl_matmul_prepare (GstElement *element, GstCLOp *op, GstBuffer *a,
    GError **error)
{
  return gst_cl_multiplier_prepare (&GST_CL_MATMUL (element)->multiplier, op, a,
      error);
}

/* The base class makes up a stream-start and a segment, which it sends before
 * its first buffer. A's own are to go in their place, so it is made to send
 * them while the pad takes nothing. */
static void
spend_base_events (GstAggregator *aggregator)
{
  gst_aggregator_finish_buffer (aggregator, gst_buffer_new ());
}

static void
push_held_events (GstCLMatmul *self)
{
  while (!g_queue_is_empty (&self->held_events))
    gst_pad_push_event (GST_AGGREGATOR_SRC_PAD (self),
        g_queue_pop_head (&self->held_events));
}

static void
push_after_caps (GstCLMatmul *self, GstEvent *event)
{
  g_queue_push_tail (&self->held_events, event);
  if (self->runner.op != NULL && !self->multiplier.a_caps_changed)
    push_held_events (self);
}

/* That is how the base class hands over a GAP event. */
static gboolean
is_gap (GstBuffer *buffer)
{
  return GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_GAP) &&
      gst_buffer_get_size (buffer) == 0 && GST_BUFFER_PTS_IS_VALID (buffer);
}

static GstClockTime
running_time_of (GstCLMatmul *self, GstBuffer *a)
{
  return gst_cl_running_time_of (&self->a_pad->segment, GST_BUFFER_PTS (a),
      GST_BUFFER_DURATION (a), NULL);
}

/* A live A waits until this time and the latency. An untimed one cannot wait.
 */
static GstClockTime
gst_cl_matmul_get_next_time (GstAggregator *aggregator)
{
  GstCLMatmul *self = GST_CL_MATMUL (aggregator);
  g_autoptr (GstBuffer) a = gst_aggregator_pad_peek_buffer (self->a_pad);

  if (a == NULL)
    return GST_CLOCK_TIME_NONE;
  return GST_BUFFER_PTS_IS_VALID (a) ? running_time_of (self, a) : 0;
}

static GstCLPairing
pair (GstCLMatmul *self, GstBuffer *a, gboolean is_due, GstCLMatrixB *b)
{
  g_autoptr (GstCLPairingPad) b_pad = get_b_pad (self);

  if (b_pad == NULL)
    return GST_CL_PAIRING_NEVER;

  const GstCLPairingRequest request = {
    .time = running_time_of (self, a),
    .is_gap = is_gap (a),
    .is_due = is_due,
    .has_fallback = gst_cl_multiplier_has_b (&self->multiplier),
  };
  const GstCLPairing pairing = gst_cl_pairing_pad_pair (b_pad, &request, b);

  if (pairing == GST_CL_PAIRING_WAIT && !self->warned_of_no_peer &&
      !gst_pad_is_linked (GST_PAD (b_pad))) {
    GST_ELEMENT_WARNING (self, CORE, PAD,
        ("The input waits for a B, but nothing is linked to sink_b. Link the "
         "pad, or release it."),
        (NULL));
    self->warned_of_no_peer = TRUE;
  }
  return pairing;
}

static void
warn_of_drops (GstCLMatmul *self)
{
  if (!self->has_dropped)
    GST_ELEMENT_WARNING (self, STREAM, FAILED,
        ("No B has come to sink_b in time, so the input is dropped until one "
         "does. Set matrix to have one from the start."),
        (NULL));
  self->has_dropped = TRUE;
}

static GstFlowReturn
push_product (GstCLMatmul *self, GstBuffer *a, const GstCLMatrixB *streamed)
{
  GstCLMultiplier *multiplier = &self->multiplier;
  g_autoptr (GstBuffer) product = NULL;

  gst_cl_runner_sync_values (&self->runner, &self->a_pad->segment, a);
  /* A gap may lie between the changes of two shapes, and needs only some caps.
   */
  if (!(is_gap (a) && self->runner.op != NULL) &&
      !gst_cl_multiplier_update (multiplier, streamed))
    return GST_FLOW_NOT_NEGOTIATED;

  push_held_events (self);
  if (is_gap (a)) {
    gst_pad_push_event (GST_AGGREGATOR_SRC_PAD (self),
        gst_event_new_gap (GST_BUFFER_PTS (a), GST_BUFFER_DURATION (a)));
    return GST_FLOW_OK;
  }

  GstFlowReturn flow = gst_cl_multiplier_multiply (multiplier, a, &product);
  if (flow != GST_FLOW_OK)
    return flow;
  flow = gst_aggregator_finish_buffer (GST_AGGREGATOR (self),
      g_steal_pointer (&product));

  /* The base class leaves this to upstream's next buffer, which may not come.
   */
  if (flow == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR (self, flow);
  /* It would also stop for good, though the pad may be linked again. */
  g_atomic_int_set (&self->not_linked, flow == GST_FLOW_NOT_LINKED);
  return flow == GST_FLOW_NOT_LINKED ? GST_FLOW_OK : flow;
}

static GstFlowReturn
gst_cl_matmul_chain (GstPad *pad, GstObject *element, GstBuffer *a)
{
  GstCLMatmul *self = GST_CL_MATMUL (element);
  const GstFlowReturn flow = self->base_chain (pad, element, a);

  if (flow != GST_FLOW_OK || !g_atomic_int_get (&self->not_linked))
    return flow;
  g_atomic_int_set (&self->told_not_linked, TRUE);
  return GST_FLOW_NOT_LINKED;
}

static GstFlowReturn
end_stream (GstCLMatmul *self)
{
  push_held_events (self);
  if (!gst_cl_multiplier_drain (&self->multiplier))
    return GST_FLOW_ERROR;
  if (self->has_dropped && self->runner.op == NULL) {
    GST_ELEMENT_ERROR (self, STREAM, FAILED,
        ("The input has ended, and no matrix B ever came to sink_b. Check its "
         "source, or set matrix."),
        (NULL));
    return GST_FLOW_ERROR;
  }
  if (g_atomic_int_get (&self->not_linked) &&
      !g_atomic_int_get (&self->told_not_linked)) {
    GST_ELEMENT_FLOW_ERROR (self, GST_FLOW_NOT_LINKED);
    return GST_FLOW_ERROR;
  }
  return GST_FLOW_EOS;
}

static GstFlowReturn
handle_a (GstCLMatmul *self, GstBuffer *a, gboolean is_due)
{
  g_auto (GstCLMatrixB) b = { 0 };

  if (self->caps_refused)
    return GST_FLOW_NOT_NEGOTIATED;
  if (self->multiplier.a_caps == NULL && !is_gap (a)) {
    GST_ELEMENT_ERROR (self, CORE, NEGOTIATION,
        ("A buffer came without caps. Put matrixparse before clmatmul, or "
         "set caps on the source."),
        (NULL));
    return GST_FLOW_NOT_NEGOTIATED;
  }

  const GstCLPairing pairing = pair (self, a, is_due, &b);
  if (pairing == GST_CL_PAIRING_WAIT)
    return GST_AGGREGATOR_FLOW_NEED_DATA;

  gst_aggregator_pad_drop_buffer (self->a_pad);
  if (self->multiplier.a_caps == NULL)
    return GST_FLOW_OK;
  if (pairing == GST_CL_PAIRING_NOT_YET &&
      !gst_cl_multiplier_has_b (&self->multiplier)) {
    warn_of_drops (self);
    return GST_FLOW_OK;
  }
  return push_product (self, a, pairing == GST_CL_PAIRING_FOUND ? &b : NULL);
}

static GstFlowReturn
gst_cl_matmul_aggregate (GstAggregator *aggregator, gboolean timeout)
{
  GstCLMatmul *self = GST_CL_MATMUL (aggregator);
  g_autoptr (GstBuffer) a = gst_aggregator_pad_peek_buffer (self->a_pad);
  GstFlowReturn flow = GST_AGGREGATOR_FLOW_NEED_DATA;

  if (a != NULL)
    flow = handle_a (self, a, timeout);
  else if (gst_aggregator_pad_is_eos (self->a_pad))
    flow = end_stream (self);

  g_autoptr (GstCLPairingPad) b_pad =
      flow == GST_FLOW_EOS ? get_b_pad (self) : NULL;
  if (b_pad != NULL)
    gst_cl_pairing_pad_end_a (b_pad,
        GST_CLOCK_TIME_IS_VALID (gst_aggregator_get_latency (aggregator)));
  return flow;
}

/* The caps depend on B, so they are settled with the next A. */
static gboolean
gst_cl_matmul_negotiate (GstAggregator *aggregator)
{
  GST_CL_MATMUL (aggregator)->multiplier.links_changed = TRUE;
  return TRUE;
}

/* A streamed B may be about to change its shape too. Any other is known. */
static gboolean
set_caps (GstCLMatmul *self, GstEvent *event)
{
  g_autoptr (GstCLPairingPad) b_pad = get_b_pad (self);
  GstCaps *caps;

  gst_event_parse_caps (event, &caps);
  gst_cl_multiplier_set_caps (&self->multiplier, caps);
  gst_event_unref (event);

  self->caps_refused = FALSE;
  if (b_pad == NULL && gst_cl_multiplier_has_b (&self->multiplier)) {
    gst_pad_check_reconfigure (GST_AGGREGATOR_SRC_PAD (self));
    self->caps_refused = !gst_cl_multiplier_update (&self->multiplier, NULL);
  }
  return !self->caps_refused;
}

/* The base class can only count in time. */
static GstFlowReturn
gst_cl_matmul_sink_event_pre_queue (GstAggregator *aggregator,
    GstAggregatorPad *pad, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_SEGMENT) {
    const guint32 seqnum = gst_event_get_seqnum (event);
    GstSegment segment;

    gst_event_copy_segment (event, &segment);
    if (segment.format != GST_FORMAT_TIME) {
      gst_segment_init (&segment, GST_FORMAT_TIME);
      gst_event_unref (event);
      event = gst_event_new_segment (&segment);
      gst_event_set_seqnum (event, seqnum);
    }
  }
  return GST_AGGREGATOR_CLASS (parent_class)
      ->sink_event_pre_queue (aggregator, pad, event);
}

/* Only A's events come here. */
static gboolean
gst_cl_matmul_sink_event (GstAggregator *aggregator, GstAggregatorPad *pad,
    GstEvent *event)
{
  GstCLMatmul *self = GST_CL_MATMUL (aggregator);
  g_autoptr (GstCLPairingPad) b_pad = get_b_pad (self);

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      return set_caps (self, event);
    case GST_EVENT_SEGMENT:
      push_after_caps (self, gst_event_ref (event));
      break;
    case GST_EVENT_STREAM_START:
      gst_pad_push_event (aggregator->srcpad, gst_event_ref (event));
      break;
    case GST_EVENT_FLUSH_START:
    case GST_EVENT_FLUSH_STOP:
      if (b_pad != NULL)
        gst_cl_pairing_pad_follow_flush (b_pad, event);
      break;
    case GST_EVENT_GAP:
    case GST_EVENT_EOS:
      break;
    default:
      if (!GST_EVENT_IS_SERIALIZED (event))
        break;
      push_after_caps (self, event);
      return TRUE;
  }
  return GST_AGGREGATOR_CLASS (parent_class)
      ->sink_event (aggregator, pad, event);
}

/* The channels that the property's B takes, or 0. */
static guint
preferred_channels (GstCLMatmul *self)
{
  g_autoptr (GstCLPairingPad) b_pad = get_b_pad (self);
  g_auto (GstCLMatmulSettings) settings = { 0 };

  /* Before the start, a file may not be there yet. */
  if (b_pad != NULL || !gst_cl_runner_is_started (&self->runner) ||
      !gst_cl_matmul_properties_load (&self->properties, &settings, NULL) ||
      settings.matrix == NULL)
    return 0;
  return settings.matrix->info.dimensions[settings.values.transpose_b];
}

static GstCLMatmulNeeds
needs_of (GstCLMatmul *self)
{
  g_autoptr (GstCLContext) context =
      gst_cl_context_sharing_get_context (&self->runner.sharing);

  return (GstCLMatmulNeeds){ .channels = preferred_channels (self),
    .lacks_float64 = context != NULL && !context->device.limits.fp64 };
}

static gboolean
answer_caps (GstPad *other_pad, GstCLMatmulNeeds needs, GstQuery *query)
{
  g_autoptr (GstCaps) other = gst_pad_peer_query_caps (other_pad, NULL);
  GstCaps *filter;

  gst_query_parse_caps (query, &filter);
  g_autoptr (GstCaps) result = gst_cl_matmul_map_caps (other, needs, filter);
  gst_query_set_caps_result (query, result);
  return TRUE;
}

static gboolean
gst_cl_matmul_sink_query (GstAggregator *aggregator, GstAggregatorPad *pad,
    GstQuery *query)
{
  GstCLMatmul *self = GST_CL_MATMUL (aggregator);

  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS)
    return answer_caps (aggregator->srcpad, needs_of (self), query);
  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION)
    return gst_cl_runner_propose_allocation (&self->runner, query);
  return gst_cl_context_sharing_handle_query (&self->runner.sharing, query) ||
      GST_AGGREGATOR_CLASS (parent_class)->sink_query (aggregator, pad, query);
}

static gboolean
gst_cl_matmul_src_query (GstAggregator *aggregator, GstQuery *query)
{
  GstCLMatmul *self = GST_CL_MATMUL (aggregator);

  switch (GST_QUERY_TYPE (query)) {
    case GST_QUERY_CAPS:
      return answer_caps (GST_PAD (self->a_pad), (GstCLMatmulNeeds){ 0 },
          query);
    case GST_QUERY_CONTEXT:
    case GST_QUERY_LATENCY:
    case GST_QUERY_ACCEPT_CAPS:
    case GST_QUERY_SCHEDULING:
      return gst_cl_context_sharing_handle_query (&self->runner.sharing,
                 query) ||
          GST_AGGREGATOR_CLASS (parent_class)->src_query (aggregator, query);
    default:
      return gst_pad_peer_query (GST_PAD (self->a_pad), query);
  }
}

/* The base class would seek B too, and flush before it knows that upstream can
 * seek. This way the flush comes from A, if there is to be one. */
static gboolean
gst_cl_matmul_src_event (GstAggregator *aggregator, GstEvent *event)
{
  GstCLMatmul *self = GST_CL_MATMUL (aggregator);
  GstFormat format = GST_FORMAT_TIME;

  if (GST_EVENT_TYPE (event) == GST_EVENT_RECONFIGURE)
    g_atomic_int_set (&self->not_linked, FALSE);

  if (GST_EVENT_TYPE (event) == GST_EVENT_SEEK)
    gst_event_parse_seek (event, NULL, &format, NULL, NULL, NULL, NULL, NULL);
  if (format == GST_FORMAT_TIME)
    return gst_pad_push_event (GST_PAD (self->a_pad), event);
  gst_event_unref (event);
  return FALSE;
}

static gboolean
gst_cl_matmul_start (GstAggregator *aggregator)
{
  spend_base_events (aggregator);
  return gst_cl_multiplier_start (&GST_CL_MATMUL (aggregator)->multiplier);
}

static GstFlowReturn
gst_cl_matmul_flush (GstAggregator *aggregator)
{
  GstCLMatmul *self = GST_CL_MATMUL (aggregator);

  for (guint i = self->held_events.length; i > 0; i--) {
    GstEvent *event = g_queue_pop_head (&self->held_events);

    if (GST_EVENT_IS_STICKY (event) &&
        GST_EVENT_TYPE (event) != GST_EVENT_SEGMENT)
      g_queue_push_tail (&self->held_events, event);
    else
      gst_event_unref (event);
  }
  g_atomic_int_set (&self->not_linked, FALSE);
  gst_cl_multiplier_flush (&self->multiplier);
  spend_base_events (aggregator);
  return GST_FLOW_OK;
}

static gboolean
gst_cl_matmul_stop (GstAggregator *aggregator)
{
  GstCLMatmul *self = GST_CL_MATMUL (aggregator);

  gst_cl_multiplier_stop (&self->multiplier);
  g_queue_clear_full (&self->held_events,
      (GDestroyNotify) gst_mini_object_unref);
  self->caps_refused = self->has_dropped = self->warned_of_no_peer = FALSE;
  self->not_linked = self->told_not_linked = FALSE;
  return TRUE;
}

static GstAggregatorPad *
gst_cl_matmul_create_new_pad (GstAggregator *aggregator,
    GstPadTemplate *template, const gchar *name, const GstCaps *caps)
{
  GstCLMatmul *self = GST_CL_MATMUL (aggregator);
  g_autoptr (GstCLPairingPad) existing = get_b_pad (self);

  if (existing != NULL || template->presence != GST_PAD_REQUEST)
    return NULL;
  return GST_AGGREGATOR_PAD (gst_cl_pairing_pad_new (template, &self->runner));
}

static void
gst_cl_matmul_release_pad (GstElement *element, GstPad *pad)
{
  gst_pad_set_active (pad, FALSE);
  GST_ELEMENT_CLASS (parent_class)->release_pad (element, pad);
}

static GstStateChangeReturn
gst_cl_matmul_change_state (GstElement *element, GstStateChange transition)
{
  return gst_cl_runner_change_state (&GST_CL_MATMUL (element)->runner,
      parent_class, transition);
}

static void
gst_cl_matmul_set_context (GstElement *element, GstContext *context)
{
  gst_cl_context_sharing_set_context (&GST_CL_MATMUL (element)->runner.sharing,
      context);
  GST_ELEMENT_CLASS (parent_class)->set_context (element, context);
}

static GstStructure *
gst_cl_matmul_query_plan (GstElement *element, GstCaps *caps)
{
  return gst_cl_runner_query_plan (&GST_CL_MATMUL (element)->runner, caps);
}

static void
gst_cl_matmul_set_property (GObject *object, guint id, const GValue *value,
    GParamSpec *pspec)
{
  GstCLMatmul *self = GST_CL_MATMUL (object);

  if (id < GST_CL_RUNNER_N_PROPERTIES)
    gst_cl_runner_set_property (&self->runner, id, value, pspec);
  else
    gst_cl_matmul_properties_set (&self->properties, id, value);
}

static void
gst_cl_matmul_get_property (GObject *object, guint id, GValue *value,
    GParamSpec *pspec)
{
  GstCLMatmul *self = GST_CL_MATMUL (object);

  if (id < GST_CL_RUNNER_N_PROPERTIES)
    gst_cl_runner_get_property (&self->runner, id, value, pspec);
  else
    gst_cl_matmul_properties_get (&self->properties, id, value);
}

static void
gst_cl_matmul_finalize (GObject *object)
{
  GstCLMatmul *self = GST_CL_MATMUL (object);

  gst_cl_matmul_properties_clear (&self->properties);
  gst_cl_runner_clear (&self->runner);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
gst_cl_matmul_class_init (GstCLMatmulClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstAggregatorClass *aggregator_class = GST_AGGREGATOR_CLASS (klass);

  object_class->set_property = gst_cl_matmul_set_property;
  object_class->get_property = gst_cl_matmul_get_property;
  object_class->finalize = gst_cl_matmul_finalize;
  gst_cl_runner_class_init (object_class, gst_cl_matmul_query_plan);
  gst_cl_matmul_properties_install (object_class);

  /* With "Audio" in the class, GES would apply every matrix to the sound. */
  gst_element_class_set_static_metadata (element_class, "OpenCL matrix product",
      "Filter/Effect/Video/Tensor",
      "Multiplies matrices, audio channels or colors by a matrix",
      GST_CL_AUTHORS);
  gst_element_class_add_static_pad_template_with_gtype (element_class,
      &sink_template, GST_TYPE_AGGREGATOR_PAD);
  gst_element_class_add_static_pad_template_with_gtype (element_class,
      &sink_b_template, GST_TYPE_CL_PAIRING_PAD);
  gst_element_class_add_static_pad_template_with_gtype (element_class,
      &src_template, GST_TYPE_AGGREGATOR_PAD);
  element_class->change_state = gst_cl_matmul_change_state;
  element_class->set_context = gst_cl_matmul_set_context;
  element_class->release_pad = gst_cl_matmul_release_pad;

  aggregator_class->start = gst_cl_matmul_start;
  aggregator_class->flush = gst_cl_matmul_flush;
  aggregator_class->stop = gst_cl_matmul_stop;
  aggregator_class->create_new_pad = gst_cl_matmul_create_new_pad;
  aggregator_class->sink_event_pre_queue = gst_cl_matmul_sink_event_pre_queue;
  aggregator_class->sink_event = gst_cl_matmul_sink_event;
  aggregator_class->sink_query = gst_cl_matmul_sink_query;
  aggregator_class->src_event = gst_cl_matmul_src_event;
  aggregator_class->src_query = gst_cl_matmul_src_query;
  aggregator_class->negotiate = gst_cl_matmul_negotiate;
  aggregator_class->get_next_time = gst_cl_matmul_get_next_time;
  aggregator_class->aggregate = gst_cl_matmul_aggregate;
}

static void
gst_cl_matmul_init (GstCLMatmul *self)
{
  GstElement *element = GST_ELEMENT (self);

  gst_cl_runner_init (&self->runner, element, gst_cl_matmul_new_op);
  self->runner.prepare = gst_cl_matmul_prepare;
  gst_cl_matmul_properties_init (&self->properties, &self->runner);
  self->multiplier.runner = &self->runner;
  self->multiplier.properties = &self->properties;

  self->a_pad = GST_AGGREGATOR_PAD (
      gst_pad_new_from_template (gst_element_get_pad_template (element, "sink"),
          "sink"));
  self->base_chain = GST_PAD_CHAINFUNC (self->a_pad);
  gst_pad_set_chain_function (GST_PAD (self->a_pad), gst_cl_matmul_chain);
  GST_PAD_SET_ACCEPT_INTERSECT (self->a_pad);
  GST_PAD_SET_ACCEPT_TEMPLATE (self->a_pad);
  gst_element_add_pad (element, GST_PAD (self->a_pad));
}
