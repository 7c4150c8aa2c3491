/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The class itself: properties, states, and the path of a buffer. The other
 * parts are listed in gstclbasetransform-private.h. */

#include "gst/cl/memory/gstclbuffermap.h"
#include "gst/elements/base/meta/gstclmovemeta.h"
#include "gstclbuffercopy.h"
#include "gstclsidepads.h"

GST_DEBUG_CATEGORY (gst_cl_element_debug);

#define DEFAULT_LATENCY (20 * GST_MSECOND)

enum
{
  PROP_DEVICE = 1,
  PROP_TILE_SIZE,
  PROP_TUNE,
  PROP_PLAN,
  PROP_STATS,
  PROP_LATENCY,
};

G_STATIC_ASSERT (PROP_LATENCY < GST_CL_FIRST_SUBCLASS_PROPERTY);

#define gst_cl_base_transform_parent_class parent_class
G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (GstCLBaseTransform, gst_cl_base_transform,
    GST_TYPE_BASE_TRANSFORM)

gboolean
gst_cl_base_transform_is_started (GstCLBaseTransform *self)
{
  return g_atomic_int_get (&self->priv->started);
}

void
gst_cl_base_transform_mark_changed (GstCLBaseTransform *self)
{
  g_atomic_int_set (&self->priv->changed, TRUE);
}

GstClockTime
gst_cl_base_transform_get_latency (GstCLBaseTransform *self)
{
  GST_OBJECT_LOCK (self);
  const GstClockTime latency = self->priv->latency;
  GST_OBJECT_UNLOCK (self);
  return latency;
}

GPtrArray *
gst_cl_base_transform_get_side_pads (GstCLBaseTransform *self)
{
  return gst_cl_side_pads_list (self->priv->side_pads);
}

void
gst_cl_base_transform_post_error (GstCLBaseTransform *self, const GError *error)
{
  const gboolean is_device_failure = error->domain == GST_CL_ERROR &&
      (error->code == GST_CL_ERROR_DRIVER ||
          error->code == GST_CL_ERROR_LAUNCH ||
          error->code == GST_CL_ERROR_NO_MEMORY);

  if (!is_device_failure ||
      g_atomic_int_compare_and_exchange (&self->priv->has_failed, FALSE, TRUE))
    GST_CL_POST_ERROR (self, error);
}

static void
sync_controllers (GstBaseTransform *base, GstClockTime timestamp)
{
  if (base->segment.format != GST_FORMAT_TIME)
    return;

  const GstClockTime time =
      gst_segment_to_stream_time (&base->segment, GST_FORMAT_TIME, timestamp);
  if (GST_CLOCK_TIME_IS_VALID (time))
    gst_object_sync_values (GST_OBJECT (base), time);
}

static GstFlowReturn
pair_and_negotiate (GstCLBaseTransform *self, GstBuffer *input)
{
  GstCLMainItem item = {
    .timestamp = GST_BUFFER_PTS (input),
    .duration = GST_BUFFER_DURATION (input),
    .arrival = self->priv->arrival,
  };

  if (!gst_cl_negotiation_check_has_caps (self))
    return GST_FLOW_NOT_NEGOTIATED;
  if (CLASS_OF (self)->get_side_span != NULL)
    item.span = CLASS_OF (self)->get_side_span (self, input, &item.timestamp);

  const GstFlowReturn flow = self->priv->side_pads != NULL
      ? gst_cl_side_pads_pair (self->priv->side_pads, &item)
      : GST_FLOW_OK;
  if (flow != GST_FLOW_OK)
    return flow;
  sync_controllers (GST_BASE_TRANSFORM (self), item.timestamp);
  return gst_cl_negotiation_update (self);
}

/* Before its QoS, GstBaseTransform renegotiates if it has been asked to. It
 * does so for the sink pad's caps, which may be those of a later buffer. */
static gboolean
must_bypass_qos (GstCLBaseTransform *self)
{
  return self->priv->is_queued &&
      (CLASS_OF (self)->always_has_thread ||
          gst_pad_needs_reconfigure (GST_BASE_TRANSFORM_SRC_PAD (self)));
}

static GstFlowReturn
submit_input_buffer (GstBaseTransform *base, gboolean discont, GstBuffer *input)
{
  GST_LOG_OBJECT (base, "processing buffer %p, pts %" GST_TIME_FORMAT,
      (gpointer) input, GST_TIME_ARGS (GST_BUFFER_PTS (input)));

  const GstFlowReturn flow =
      pair_and_negotiate (GST_CL_BASE_TRANSFORM (base), input);
  if (flow != GST_FLOW_OK) {
    gst_buffer_unref (input);
    return flow;
  }
  if (!must_bypass_qos (GST_CL_BASE_TRANSFORM (base)))
    return PARENT_CLASS->submit_input_buffer (base, discont, input);

  base->queued_buf = input;
  return GST_FLOW_OK;
}

GstFlowReturn
gst_cl_base_transform_acquire_output (GstCLBaseTransform *self,
    GstBuffer *input, gsize size, GstBuffer **output)
{
  GstBaseTransform *base = GST_BASE_TRANSFORM (self);
  const GstFlowReturn flow = size != 0
      ? gst_cl_output_pool_acquire_sized (&self->pool, size, output)
      : gst_cl_output_pool_acquire (&self->pool, output);

  if (flow == GST_FLOW_OK)
    GST_BASE_TRANSFORM_GET_CLASS (base)->copy_metadata (base, input, *output);
  return flow;
}

/* Just after a change to passthrough, frames from our own pool are still on
 * their way, and downstream may not understand their padded rows. Nor has it
 * been asked about crop metas, which videocrop goes on attaching for good. */
static gboolean
must_copy (GstCLBaseTransform *self, GstBuffer *input)
{
  const GstCLLayout *layout = &self->input.layout;
  const gboolean has_crop = CLASS_OF (self)->takes_crop_meta &&
      gst_cl_buffer_get_pending_crop (input, layout->width, layout->height) !=
          NULL;

  return (self->priv->must_remove_padding || has_crop) &&
      !gst_cl_buffer_has_plain_layout (input, &self->input);
}

static GstFlowReturn
pass_through (GstCLBaseTransform *self, GstBuffer *input, GstBuffer **output)
{
  GstBaseTransform *base = GST_BASE_TRANSFORM (self);
  g_autoptr (GError) error = NULL;

  GST_LOG_OBJECT (self, "passing buffer %p through", (gpointer) input);
  self->stats->buffers++;
  *output = input;
  if (!must_copy (self, input))
    return GST_FLOW_OK;

  g_autoptr (GstAllocator) allocator =
      gst_cl_caps_have_feature (self->output.caps, 0)
      ? gst_cl_allocator_new (self->context)
      : NULL;
  *output = gst_buffer_new_allocate (allocator, self->input.layout.size, NULL);
  if (gst_cl_buffer_copy_data (*output, input, &self->input, &error)) {
    GST_BASE_TRANSFORM_GET_CLASS (base)->copy_metadata (base, input, *output);
    return GST_FLOW_OK;
  }
  gst_clear_buffer (output);
  GST_CL_POST_ERROR (self, error);
  return GST_FLOW_ERROR;
}

static GstFlowReturn
prepare_output_buffer (GstBaseTransform *base, GstBuffer *input,
    GstBuffer **output)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (base);

  return self->op != NULL
      ? gst_cl_base_transform_acquire_output (self, input, 0, output)
      : pass_through (self, input, output);
}

static GstFlowReturn
transform (GstBaseTransform *base, GstBuffer *input, GstBuffer *output)
{
  const GstFlowReturn flow =
      gst_cl_base_op_run (GST_CL_BASE_TRANSFORM (base), input, output);

  GST_LOG_OBJECT (base, "enqueued the job from buffer %p to buffer %p: %s",
      (gpointer) input, (gpointer) output, gst_flow_get_name (flow));
  return flow;
}

/* The geometry is found once, since that is a search through all metas. */
static gboolean
copy_metadata (GstBaseTransform *base, GstBuffer *input, GstBuffer *output)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (base);
  GstCLGeometry *geometry = &self->priv->geometry;

  *geometry = gst_cl_geometry_of_frame (input, &self->input.layout);
  if (self->source.w > 0)
    gst_cl_geometry_crop (geometry, &self->source);
  gst_cl_geometry_set_output (geometry, &self->permutation,
      &self->output.layout, self->target.w > 0 ? &self->target : NULL);
  return PARENT_CLASS->copy_metadata (base, input, output);
}

gboolean
gst_cl_base_transform_move_meta (GstCLBaseTransform *self, GstMeta *meta,
    GstBuffer *input, GstBuffer *output)
{
  return gst_cl_move_meta (&self->priv->geometry, meta, input, output);
}

static gboolean
transform_meta (GstBaseTransform *base, GstBuffer *output, GstMeta *meta,
    GstBuffer *input)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (base);
  const gchar *const *tags = gst_meta_api_type_get_tags (meta->info->api);

  if (gst_cl_base_transform_move_meta (self, meta, input, output))
    return FALSE;

  for (; tags != NULL && *tags != NULL; tags++) {
    const gboolean holds = g_str_equal (*tags, GST_META_TAG_VIDEO_SIZE_STR) ||
            g_str_equal (*tags, GST_META_TAG_VIDEO_ORIENTATION_STR)
        ? gst_cl_permutation_is_identity (&self->permutation)
        : g_str_equal (*tags, GST_META_TAG_VIDEO_STR) ||
            (g_str_equal (*tags, GST_META_TAG_VIDEO_COLORSPACE_STR) &&
                self->input.layout.format == self->output.layout.format &&
                !self->changes_colors);

    if (!holds)
      return FALSE;
  }
  return TRUE;
}

void
gst_cl_flush_items (GQueue *items)
{
  for (guint left = items->length; left > 0; left--) {
    gpointer item = g_queue_pop_head (items);

    if (GST_IS_EVENT (item) && GST_EVENT_IS_STICKY (item) &&
        GST_EVENT_TYPE (item) != GST_EVENT_SEGMENT &&
        GST_EVENT_TYPE (item) != GST_EVENT_STREAM_GROUP_DONE &&
        GST_EVENT_TYPE (item) != GST_EVENT_EOS)
      g_queue_push_tail (items, item);
    else
      gst_mini_object_unref (item);
  }
}

/* Returns whether @event is to go on. */
static gboolean
pair_gap (GstCLBaseTransform *self, GstEvent *event)
{
  GstCLMainItem item = { .is_gap = TRUE, .arrival = self->priv->arrival };

  gst_event_parse_gap (event, &item.timestamp, &item.duration);
  return gst_cl_negotiation_has_caps (self) &&
      gst_cl_side_pads_pair (self->priv->side_pads, &item) == GST_FLOW_OK;
}

static gboolean
sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (base);
  const GstEventType type = GST_EVENT_TYPE (event);
  g_autoptr (GError) error = NULL;

  if (type == GST_EVENT_FLUSH_STOP)
    gst_cl_base_op_flush (self);
  /* The last jobs may still fail, and that must be known before EOS. */
  if (type == GST_EVENT_EOS &&
      !gst_cl_job_queue_drain (self->job_queue, &error)) {
    gst_cl_base_transform_post_error (self, error);
    gst_event_unref (event);
    return FALSE;
  }
  if (self->priv->side_pads != NULL)
    gst_cl_side_pads_follow_event (self->priv->side_pads, event);
  if (type == GST_EVENT_GAP && self->priv->is_queued &&
      !pair_gap (self, event)) {
    gst_event_unref (event);
    return TRUE;
  }
  return gst_cl_negotiation_handle_event (self, event);
}

static gboolean
src_event (GstBaseTransform *base, GstEvent *event)
{
  GstCLSidePads *side_pads = GST_CL_BASE_TRANSFORM (base)->priv->side_pads;

  return GST_EVENT_TYPE (event) == GST_EVENT_SEEK && side_pads != NULL
      ? gst_cl_side_pads_handle_seek (side_pads, event)
      : PARENT_CLASS->src_event (base, event);
}

static gboolean
stop (GstBaseTransform *base)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (base);

  /* An ALLOCATION query may still be under way. */
  GST_PAD_STREAM_LOCK (base->sinkpad);
  g_atomic_int_set (&self->priv->started, FALSE);
  if (CLASS_OF (self)->stop != NULL)
    CLASS_OF (self)->stop (self);
  gst_cl_base_op_stop (self);
  gst_cl_negotiation_clear (self);
  if (self->priv->side_pads != NULL)
    gst_cl_side_pads_forget_seeks (self->priv->side_pads);
  GST_PAD_STREAM_UNLOCK (base->sinkpad);
  return TRUE;
}

static gboolean
start (GstBaseTransform *base)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (base);
  g_autoptr (GError) error = NULL;

  if (CLASS_OF (self)->start != NULL &&
      !CLASS_OF (self)->start (self, &error)) {
    GST_CL_POST_ERROR (self, error);
    stop (base);
    return FALSE;
  }

  self->stats->buffers = 0;
  self->stats->bytes_uploaded = 0;
  self->stats->bytes_downloaded = 0;
  self->stats->programs_built = 0;
  GST_OBJECT_LOCK (self);
  gst_clear_structure (&self->priv->plan);
  GST_OBJECT_UNLOCK (self);

  gst_cl_base_op_start (self);
  gst_cl_base_tuning_start (self);
  g_atomic_int_set (&self->priv->started, TRUE);
  return TRUE;
}

static gboolean
check_peer (GstElement *element, GstPad *pad, gpointer error)
{
  return gst_matrix_check_peer (pad, error);
}

/* Source pads are deactivated first. Caps that came in between could not be
 * sent on, and upstream would post an error for it. */
static gboolean
refuse_further_input (GstElement *element, GstPad *pad, gpointer unused)
{
  GST_OBJECT_LOCK (pad);
  GST_PAD_SET_FLUSHING (pad);
  GST_OBJECT_UNLOCK (pad);
  return TRUE;
}

static GstStateChangeReturn
change_state (GstElement *element, GstStateChange transition)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (element);
  g_autoptr (GError) error = NULL;

  if (transition == GST_STATE_CHANGE_NULL_TO_READY)
    gst_cl_context_sharing_open (self, &error);
  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED)
    gst_element_foreach_pad (element, check_peer, &error);
  /* There is now a clock to wait on. */
  if (transition == GST_STATE_CHANGE_PAUSED_TO_PLAYING &&
      self->priv->side_pads != NULL)
    gst_cl_side_pads_wake (self->priv->side_pads);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    gst_element_foreach_sink_pad (element, refuse_further_input, NULL);
  if (error != NULL) {
    GST_CL_POST_ERROR (self, error);
    return GST_STATE_CHANGE_FAILURE;
  }

  const GstStateChangeReturn result =
      GST_ELEMENT_CLASS (parent_class)->change_state (element, transition);
  if (transition == GST_STATE_CHANGE_READY_TO_NULL)
    gst_cl_context_sharing_close (self);
  return result;
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_DEVICE) {
    g_free (self->priv->device);
    self->priv->device = g_value_dup_string (value);
  } else if (id == PROP_TILE_SIZE) {
    self->priv->tile_size = g_value_get_uint (value);
    gst_cl_base_transform_mark_changed (self);
  } else if (id == PROP_TUNE) {
    g_atomic_int_set (&self->priv->tune, g_value_get_boolean (value));
    g_atomic_int_set (&self->priv->tune_is_new, g_value_get_boolean (value));
    gst_cl_base_transform_mark_changed (self);
  } else if (id == PROP_LATENCY) {
    self->priv->latency = g_value_get_uint64 (value);
  } else {
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
  GST_OBJECT_UNLOCK (self);

  if (id == PROP_LATENCY) {
    gst_cl_side_pads_wake (self->priv->side_pads);
    gst_element_post_message (GST_ELEMENT (self),
        gst_message_new_latency (GST_OBJECT (self)));
  }
}

static GstStructure *
describe_stats (GstCLStats *stats)
{
  return gst_structure_new ("cl-stats", "buffers", G_TYPE_UINT64,
      (guint64) stats->buffers, "bytes-uploaded", G_TYPE_UINT64,
      (guint64) stats->bytes_uploaded, "bytes-downloaded", G_TYPE_UINT64,
      (guint64) stats->bytes_downloaded, "programs-built", G_TYPE_UINT64,
      (guint64) stats->programs_built, NULL);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_DEVICE)
    g_value_set_string (value, self->priv->device);
  else if (id == PROP_TILE_SIZE)
    g_value_set_uint (value, self->priv->tile_size);
  else if (id == PROP_TUNE)
    g_value_set_boolean (value, g_atomic_int_get (&self->priv->tune));
  else if (id == PROP_PLAN)
    g_value_set_boxed (value, self->priv->plan);
  else if (id == PROP_STATS)
    g_value_take_boxed (value, describe_stats (self->stats));
  else if (id == PROP_LATENCY)
    g_value_set_uint64 (value, self->priv->latency);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  GST_OBJECT_UNLOCK (self);
}

static void
constructed (GObject *object)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (object);

  G_OBJECT_CLASS (parent_class)->constructed (object);
  if (CLASS_OF (self)->set_side_inputs != NULL) {
    self->priv->side_pads = gst_cl_side_pads_new (self);
    self->priv->input_queue = gst_cl_input_queue_new (self);
  }
}

static void
finalize (GObject *object)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (object);

  g_clear_pointer (&self->priv->input_queue, gst_cl_input_queue_free);
  g_clear_pointer (&self->priv->side_pads, gst_cl_side_pads_free);
  gst_clear_structure (&self->priv->plan);
  g_mutex_clear (&self->priv->commit_lock);
  g_free (self->priv->device);
  gst_clear_object (&self->priv->offered_context);
  gst_clear_object (&self->context);
  gst_cl_stats_unref (self->stats);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
add_template (GstCLBaseTransformClass *klass, const gchar *name,
    GstPadDirection direction, GstPadPresence presence, const gchar *caps)
{
  g_autoptr (GstCaps) parsed = gst_caps_from_string (caps);

  gst_element_class_add_pad_template (GST_ELEMENT_CLASS (klass),
      gst_pad_template_new (name, direction, presence, parsed));
}

void
gst_cl_base_transform_class_add_pads (GstCLBaseTransformClass *klass,
    const gchar *sink_caps, const gchar *src_caps)
{
  add_template (klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, sink_caps);
  add_template (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, src_caps);
}

void
gst_cl_base_transform_class_add_side_pad (GstCLBaseTransformClass *klass,
    const gchar *name, const gchar *caps)
{
  g_return_if_fail (klass->set_side_inputs != NULL);
  add_template (klass, name, GST_PAD_SINK, GST_PAD_REQUEST, caps);
  g_object_class_install_property (G_OBJECT_CLASS (klass), PROP_LATENCY,
      g_param_spec_uint64 ("latency", "Latency",
          "In a live pipeline, how much longer a buffer may wait for a side "
          "input, in nanoseconds. It counts only while a side pad is linked",
          0, G_MAXINT64, DEFAULT_LATENCY, GST_CL_PARAM_LIVE));
}

static void
install_properties (GObjectClass *klass)
{
  g_object_class_install_property (klass, PROP_DEVICE,
      g_param_spec_string ("device", "Device",
          "auto, gpu, cpu, PLATFORM.DEVICE as indices, or part of the name of "
          "a device or platform. Read on the way to READY",
          "auto", G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (klass, PROP_TILE_SIZE,
      g_param_spec_uint ("tile-size", "Tile size",
          "A power of two that forces the tile's width and height, or 0 to "
          "negotiate them from the device's limits. No effect where no kernel "
          "runs",
          0, G_MAXUINT, 0, GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_TUNE,
      g_param_spec_boolean ("tune", "Tune",
          "For caps that have no measured plan yet, time the feasible plans "
          "for up to ten seconds and keep the fastest for later runs. "
          "GST_CL_TUNE=1 turns this on by default",
          gst_cl_base_tuning_is_on_by_default (), GST_CL_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_PLAN,
      g_param_spec_boxed ("plan", "Plan",
          "The device, kernel and tile that were negotiated, and why",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (klass, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "Buffers processed, bytes copied and programs built since the start",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
}

static void
gst_cl_base_transform_class_init (GstCLBaseTransformClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (gst_cl_element_debug, "clelement", 0,
      "OpenCL elements");

  object_class->constructed = constructed;
  object_class->finalize = finalize;
  object_class->set_property = set_property;
  object_class->get_property = get_property;
  install_properties (object_class);
  g_signal_new_class_handler ("query-plan", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION,
      G_CALLBACK (gst_cl_plan_report_query), NULL, NULL, NULL,
      GST_TYPE_STRUCTURE, 1, GST_TYPE_CAPS);

  element_class->change_state = change_state;
  element_class->request_new_pad = gst_cl_side_pads_request;
  element_class->release_pad = gst_cl_side_pads_release;
  element_class->set_context = gst_cl_context_sharing_set_context;

  base_class->start = start;
  base_class->stop = stop;
  base_class->sink_event = sink_event;
  base_class->src_event = src_event;
  base_class->submit_input_buffer = submit_input_buffer;
  base_class->prepare_output_buffer = prepare_output_buffer;
  base_class->copy_metadata = copy_metadata;
  base_class->transform_meta = transform_meta;
  base_class->transform = transform;
  base_class->set_caps = gst_cl_negotiation_set_caps;
  gst_cl_base_queries_class_init (base_class);

  gst_type_mark_as_plugin_api (GST_TYPE_CL_BASE_TRANSFORM, 0);
}

static void
gst_cl_base_transform_init (GstCLBaseTransform *self)
{
  self->priv = gst_cl_base_transform_get_instance_private (self);
  self->priv->device = g_strdup ("auto");
  self->priv->tune = gst_cl_base_tuning_is_on_by_default ();
  self->priv->latency = DEFAULT_LATENCY;
  self->priv->arrival = GST_CLOCK_TIME_NONE;
  self->stats = gst_cl_stats_new ();
  self->permutation =
      gst_cl_permutation_from_direction (GST_VIDEO_ORIENTATION_IDENTITY);
  g_mutex_init (&self->priv->commit_lock);
  gst_base_transform_set_qos_enabled (GST_BASE_TRANSFORM (self), TRUE);
}
