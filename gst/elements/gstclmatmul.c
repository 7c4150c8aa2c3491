/**
 * SECTION:element-clmatmul
 * @title: clmatmul
 *
 * Multiplies each matrix A of a stream by a matrix B, on an OpenCL device. The
 * output has the segment, timestamps, flags and metas of A.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 filesrc location=a.npy ! matrixparse ! \
 *     clmatmul matrix-location=b.npy ! matrixenc ! filesink location=c.npy
 * ]|
 */

#include <gst/base/gstaggregator.h>

#include "gst/ops/gstclmatmulop.h"
#include "gstclelements.h"
#include "gstclmatrixproperty.h"

enum
{
  PROP_MATRIX = GST_CL_RUNNER_N_PROPERTIES,
  PROP_MATRIX_LOCATION,
};

static GstStaticPadTemplate sink_template =
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS,
        GST_STATIC_CAPS (GST_CL_MATRIX_CAPS ("float32")));
static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS,
        GST_STATIC_CAPS (GST_CL_MATRIX_CAPS ("float32")));

#define GST_TYPE_CL_MATMUL (gst_cl_matmul_get_type ())
G_DECLARE_FINAL_TYPE (GstCLMatmul, gst_cl_matmul, GST, CL_MATMUL, GstAggregator)

struct _GstCLMatmul
{
  GstAggregator parent;

  GstCLRunner runner;
  GstCLMatrixProperty matrix;
  GstAggregatorPad *a_pad;

  /* For the aggregating thread. */
  GstCaps *a_caps;
  GstMatrix *b;
  /* A copy of @b, made when first needed. */
  cl_mem b_on_device;
  /* Sticky events that must wait for the caps and the segment. */
  GQueue held_events;
  gboolean segment_is_new;
};

#define gst_cl_matmul_parent_class parent_class
G_DEFINE_FINAL_TYPE (GstCLMatmul, gst_cl_matmul, GST_TYPE_AGGREGATOR)
GST_ELEMENT_REGISTER_DEFINE (clmatmul, "clmatmul", GST_RANK_NONE,
    GST_TYPE_CL_MATMUL)

static GstMatrix *
load_b (GstCLMatmul *self, GError **error)
{
  GstMatrix *b = NULL;

  if (gst_cl_matrix_property_load (&self->matrix, &b, error) && b == NULL)
    g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
        "There is no matrix B to multiply by. Set matrix, as in "
        "matrix=\"1,2;3,4\", or matrix-location.");
  return b;
}

static gboolean
describe_product (const GstCaps *a_caps, const GstMatrix *b, GstMatrixInfo *a,
    GstMatrixInfo *product, GError **error)
{
  /* A vector is a column. */
  const guint b_rows = b->info.dimensions[b->is_vector ? 0 : 1];
  const guint b_columns = b->info.dimensions[b->is_vector ? 1 : 0];

  if (!gst_matrix_info_from_caps (a, a_caps, error))
    return FALSE;

  if (a->dimensions[0] != b_rows) {
    g_autofree gchar *shape = gst_matrix_info_describe_shape (a);

    g_set_error (error, GST_MATRIX_ERROR, GST_MATRIX_ERROR_FORMAT,
        "A is %s and B is %ux%u, which do not multiply: B needs %u rows, one "
        "for each column of A.",
        shape, b_rows, b_columns, a->dimensions[0]);
    return FALSE;
  }

  *product = *a;
  product->dimensions[0] = b_columns;
  return gst_matrix_info_check_size (product, error);
}

static gboolean
gst_cl_matmul_new_op (GstElement *element, const GstCLOpRequest *request,
    GstCLOp **op, GError **error)
{
  GstCLMatmul *self = GST_CL_MATMUL (element);
  GstCLContext *context = request->target.context;
  g_autoptr (GstMatrix) b =
      request->is_query ? load_b (self, error) : gst_matrix_ref (self->b);
  GstMatrixInfo a;
  GstMatrixInfo product;
  GstCLLayout input;
  GstCLLayout output;
  GstCLMatmulParams params = { .input = &input, .output = &output };

  if (b == NULL || !describe_product (request->caps, b, &a, &product, error))
    return FALSE;

  const gsize b_size = gst_matrix_info_get_size (&b->info);
  if (!gst_cl_limits_check_alloc (&context->device.limits, b_size, "B", error))
    return FALSE;
  if (!request->is_query) {
    if (self->b_on_device == NULL)
      self->b_on_device =
          gst_cl_context_new_buffer (context, b_size, b->data, error);
    if (self->b_on_device == NULL)
      return FALSE;
    params.b = self->b_on_device;
  }

  gst_cl_layout_from_matrix_info (&input, &a);
  gst_cl_layout_from_matrix_info (&output, &product);
  *op = gst_cl_matmul_op_new (&request->target, &params, error);
  return *op != NULL;
}

static void
forget_b (GstCLMatmul *self)
{
  g_clear_pointer (&self->b, gst_matrix_unref);
  g_clear_pointer (&self->b_on_device, clReleaseMemObject);
}

/* Takes up the newest B, and gives the caps of its products. */
static GstCaps *
latch_b (GstCLMatmul *self, GError **error)
{
  g_autoptr (GstMatrix) b = load_b (self, error);
  GstMatrixInfo a;
  GstMatrixInfo product;

  if (b == NULL || !describe_product (self->a_caps, b, &a, &product, error))
    return NULL;
  if (b != self->b) {
    forget_b (self);
    self->b = g_steal_pointer (&b);
  }

  g_autoptr (GstCaps) caps = gst_matrix_info_to_caps (&product,
      gst_structure_get_value (gst_caps_get_structure (self->a_caps, 0),
          "framerate"));
  return gst_cl_caps_in_both_memories (caps);
}

/* With @links_changed unset, only a property has, and caps that still hold are
 * not negotiated again. */
static gboolean
configure (GstCLMatmul *self, gboolean links_changed)
{
  GstAggregator *aggregator = GST_AGGREGATOR (self);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstCaps) offer = latch_b (self, &error);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (aggregator->srcpad);

  if (offer != NULL && !links_changed && caps != NULL &&
      gst_caps_can_intersect (caps, offer))
    return gst_cl_runner_configure (&self->runner, self->a_caps, caps);

  gst_clear_caps (&caps);
  if (offer != NULL)
    caps = gst_matrix_caps_agree (aggregator->srcpad, offer, &error);
  if (caps == NULL) {
    GST_CL_POST_ERROR (self, error);
    return FALSE;
  }
  if (!gst_cl_runner_configure (&self->runner, self->a_caps, caps))
    return FALSE;
  gst_aggregator_set_src_caps (aggregator, caps);

  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  gst_pad_peer_query (aggregator->srcpad, query);
  return gst_cl_runner_decide_allocation (&self->runner, query);
}

static gboolean
gst_cl_matmul_negotiate (GstAggregator *aggregator)
{
  GstCLMatmul *self = GST_CL_MATMUL (aggregator);

  if (self->a_caps == NULL)
    return TRUE;
  gst_cl_runner_take_changed (&self->runner);
  return configure (self, TRUE);
}

/* The base class sends a segment only with a buffer, so one that has to come
 * before an event is sent here. */
static gboolean
push_after_segment (GstCLMatmul *self, GstEvent *event)
{
  GstPad *srcpad = GST_AGGREGATOR_SRC_PAD (self);

  if (self->segment_is_new) {
    GstEvent *segment =
        gst_pad_get_sticky_event (GST_PAD (self->a_pad), GST_EVENT_SEGMENT, 0);
    GstEvent *ours = gst_event_new_segment (&self->a_pad->segment);

    if (segment != NULL)
      gst_event_set_seqnum (ours, gst_event_get_seqnum (segment));
    gst_clear_event (&segment);
    gst_pad_push_event (srcpad, ours);
    self->segment_is_new = FALSE;
  }
  return gst_pad_push_event (srcpad, event);
}

static void
push_held_events (GstCLMatmul *self)
{
  while (!g_queue_is_empty (&self->held_events))
    push_after_segment (self, g_queue_pop_head (&self->held_events));
}

static gboolean
copy_meta (GstBuffer *a, GstMeta **meta, gpointer product)
{
  const GstMetaInfo *info = (*meta)->info;
  GstMetaTransformCopy whole = { .region = FALSE, .size = -1 };

  if (info->transform_func != NULL &&
      !gst_meta_api_type_has_tag (info->api,
          g_quark_from_static_string (GST_META_TAG_MEMORY_STR)) &&
      info->api != GST_PARENT_BUFFER_META_API_TYPE)
    info->transform_func (product, *meta, a,
        g_quark_from_static_string ("gst-copy"), &whole);
  return TRUE;
}

static GstFlowReturn
multiply (GstCLMatmul *self, GstBuffer *a)
{
  g_autoptr (GstBuffer) product = NULL;

  gst_cl_runner_sync_values (&self->runner, &self->a_pad->segment, a);
  if (gst_cl_runner_take_changed (&self->runner) && !configure (self, FALSE))
    return GST_FLOW_NOT_NEGOTIATED;

  GstFlowReturn flow = gst_cl_output_acquire (&self->runner.output, &product);
  if (flow == GST_FLOW_OK)
    flow = gst_cl_runner_process (&self->runner, a, product);
  if (flow != GST_FLOW_OK)
    return flow;

  gst_buffer_copy_into (product, a,
      GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  gst_buffer_foreach_meta (a, copy_meta, product);
  self->segment_is_new = FALSE;
  flow = gst_aggregator_finish_buffer (GST_AGGREGATOR (self),
      g_steal_pointer (&product));

  /* The base class leaves this to upstream's next buffer, which may not come.
   */
  if (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR (self, flow);
  return flow;
}

static GstFlowReturn
gst_cl_matmul_aggregate (GstAggregator *aggregator, gboolean timeout)
{
  GstCLMatmul *self = GST_CL_MATMUL (aggregator);
  g_autoptr (GstBuffer) a = gst_aggregator_pad_pop_buffer (self->a_pad);

  if (a == NULL && !gst_aggregator_pad_is_eos (self->a_pad))
    return GST_AGGREGATOR_FLOW_NEED_DATA;
  if (a == NULL)
    return gst_cl_runner_drain (&self->runner) ? GST_FLOW_EOS : GST_FLOW_ERROR;

  /* That is how the base class hands over a GAP event. */
  const gboolean is_gap = GST_BUFFER_FLAG_IS_SET (a, GST_BUFFER_FLAG_GAP) &&
      gst_buffer_get_size (a) == 0;
  if (self->runner.op == NULL) {
    if (self->a_caps == NULL && !is_gap)
      GST_ELEMENT_ERROR (self, CORE, NEGOTIATION,
          ("A buffer came without caps. Put matrixparse before clmatmul, or "
           "set tensor caps on the source."),
          (NULL));
    return is_gap ? GST_FLOW_OK : GST_FLOW_NOT_NEGOTIATED;
  }

  push_held_events (self);
  if (!is_gap)
    return multiply (self, a);
  push_after_segment (self,
      gst_event_new_gap (GST_BUFFER_PTS (a), GST_BUFFER_DURATION (a)));
  return GST_FLOW_OK;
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

static gboolean
gst_cl_matmul_sink_event (GstAggregator *aggregator, GstAggregatorPad *pad,
    GstEvent *event)
{
  GstCLMatmul *self = GST_CL_MATMUL (aggregator);
  const GstSegment *segment;
  GstCaps *caps;

  switch (GST_EVENT_TYPE (event)) {
    case GST_EVENT_CAPS:
      gst_event_parse_caps (event, &caps);
      gst_caps_replace (&self->a_caps, caps);
      gst_event_unref (event);
      gst_pad_check_reconfigure (aggregator->srcpad);
      return gst_cl_matmul_negotiate (aggregator);
    case GST_EVENT_SEGMENT:
      gst_event_parse_segment (event, &segment);
      gst_aggregator_update_segment (aggregator, segment);
      self->segment_is_new = TRUE;
      break;
    case GST_EVENT_TAG:
    case GST_EVENT_TOC:
    case GST_EVENT_CUSTOM_DOWNSTREAM_STICKY:
      g_queue_push_tail (&self->held_events, event);
      if (self->runner.op != NULL && !self->segment_is_new &&
          self->runner.counters->buffers > 0)
        push_held_events (self);
      return TRUE;
    default:
      break;
  }
  return GST_AGGREGATOR_CLASS (parent_class)
      ->sink_event (aggregator, pad, event);
}

static gboolean
gst_cl_matmul_sink_query (GstAggregator *aggregator, GstAggregatorPad *pad,
    GstQuery *query)
{
  GstCLMatmul *self = GST_CL_MATMUL (aggregator);

  if (GST_QUERY_TYPE (query) == GST_QUERY_ALLOCATION)
    return gst_cl_runner_propose_allocation (&self->runner, query);
  return gst_cl_sharing_handle_query (&self->runner.sharing, query) ||
      GST_AGGREGATOR_CLASS (parent_class)->sink_query (aggregator, pad, query);
}

static gboolean
gst_cl_matmul_src_query (GstAggregator *aggregator, GstQuery *query)
{
  GstCLMatmul *self = GST_CL_MATMUL (aggregator);

  /* The base class denies all seeking, though it passes seeks on. */
  if (GST_QUERY_TYPE (query) == GST_QUERY_SEEKING)
    return gst_pad_peer_query (GST_PAD (self->a_pad), query);
  return gst_cl_sharing_handle_query (&self->runner.sharing, query) ||
      GST_AGGREGATOR_CLASS (parent_class)->src_query (aggregator, query);
}

static gboolean
can_seek (GstCLMatmul *self, GstEvent *seek)
{
  g_autoptr (GstQuery) query = gst_query_new_seeking (GST_FORMAT_TIME);
  gboolean seekable = FALSE;
  GstFormat format;

  gst_event_parse_seek (seek, NULL, &format, NULL, NULL, NULL, NULL, NULL);
  if (gst_pad_peer_query (GST_PAD (self->a_pad), query))
    gst_query_parse_seeking (query, NULL, &seekable, NULL, NULL);
  return format == GST_FORMAT_TIME && seekable;
}

/* The base class flushes before it asks upstream, and does not recover from a
 * refusal. */
static gboolean
gst_cl_matmul_src_event (GstAggregator *aggregator, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) != GST_EVENT_SEEK ||
      can_seek (GST_CL_MATMUL (aggregator), event))
    return GST_AGGREGATOR_CLASS (parent_class)->src_event (aggregator, event);
  gst_event_unref (event);
  return FALSE;
}

static gboolean
gst_cl_matmul_start (GstAggregator *aggregator)
{
  GstCLMatmul *self = GST_CL_MATMUL (aggregator);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstMatrix) b = load_b (self, &error);

  if (b == NULL) {
    GST_CL_POST_ERROR (self, error);
    return FALSE;
  }
  gst_cl_runner_start (&self->runner);
  return TRUE;
}

static gboolean
gst_cl_matmul_stop (GstAggregator *aggregator)
{
  GstCLMatmul *self = GST_CL_MATMUL (aggregator);

  gst_cl_runner_stop (&self->runner);
  gst_cl_matrix_property_unload (&self->matrix);
  forget_b (self);
  gst_clear_caps (&self->a_caps);
  g_queue_clear_full (&self->held_events,
      (GDestroyNotify) gst_mini_object_unref);
  self->segment_is_new = FALSE;
  return TRUE;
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
  gst_cl_sharing_set_context (&GST_CL_MATMUL (element)->runner.sharing,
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

  if (id == PROP_MATRIX || id == PROP_MATRIX_LOCATION)
    gst_cl_matrix_property_set (&self->matrix, id - PROP_MATRIX, value);
  else
    gst_cl_runner_set_property (&self->runner, id, value, pspec);
}

static void
gst_cl_matmul_get_property (GObject *object, guint id, GValue *value,
    GParamSpec *pspec)
{
  GstCLMatmul *self = GST_CL_MATMUL (object);

  if (id == PROP_MATRIX || id == PROP_MATRIX_LOCATION)
    gst_cl_matrix_property_get (&self->matrix, id - PROP_MATRIX, value);
  else
    gst_cl_runner_get_property (&self->runner, id, value, pspec);
}

static void
gst_cl_matmul_finalize (GObject *object)
{
  GstCLMatmul *self = GST_CL_MATMUL (object);

  gst_cl_matrix_property_clear (&self->matrix);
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

  g_object_class_install_property (object_class, PROP_MATRIX,
      g_param_spec_string ("matrix", "Matrix",
          "B, with a row for each column of the input, as in \"1,2;3,4\"", NULL,
          GST_CL_PARAM_LIVE));
  g_object_class_install_property (object_class, PROP_MATRIX_LOCATION,
      g_param_spec_string ("matrix-location", "Matrix location",
          "A .npy or text file with B. Of this and matrix, the one set last "
          "counts",
          NULL, GST_CL_PARAM_LIVE));

  gst_element_class_set_static_metadata (element_class, "OpenCL matrix product",
      "Filter/Tensor", "Multiplies each matrix of a stream by another",
      GST_CL_AUTHORS);
  gst_element_class_add_static_pad_template_with_gtype (element_class,
      &sink_template, GST_TYPE_AGGREGATOR_PAD);
  gst_element_class_add_static_pad_template_with_gtype (element_class,
      &src_template, GST_TYPE_AGGREGATOR_PAD);
  element_class->change_state = gst_cl_matmul_change_state;
  element_class->set_context = gst_cl_matmul_set_context;

  aggregator_class->start = gst_cl_matmul_start;
  aggregator_class->stop = gst_cl_matmul_stop;
  aggregator_class->sink_event_pre_queue = gst_cl_matmul_sink_event_pre_queue;
  aggregator_class->sink_event = gst_cl_matmul_sink_event;
  aggregator_class->sink_query = gst_cl_matmul_sink_query;
  aggregator_class->src_event = gst_cl_matmul_src_event;
  aggregator_class->src_query = gst_cl_matmul_src_query;
  aggregator_class->negotiate = gst_cl_matmul_negotiate;
  aggregator_class->aggregate = gst_cl_matmul_aggregate;
}

static void
gst_cl_matmul_init (GstCLMatmul *self)
{
  GstElement *element = GST_ELEMENT (self);

  gst_cl_runner_init (&self->runner, element, gst_cl_matmul_new_op);
  self->matrix = (GstCLMatrixProperty){
    .runner = &self->runner,
    .name = "matrix",
    .type = GST_MATRIX_TYPE_FLOAT32,
  };

  self->a_pad = GST_AGGREGATOR_PAD (
      gst_pad_new_from_template (gst_element_get_pad_template (element, "sink"),
          "sink"));
  GST_PAD_SET_ACCEPT_INTERSECT (self->a_pad);
  gst_element_add_pad (element, GST_PAD (self->a_pad));
}
