/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclbaseop.h"

#include "gst/cl/jobs/gstclwarmup.h"

GST_DEBUG_CATEGORY_STATIC (runner_debug);
#define GST_CAT_DEFAULT runner_debug

enum
{
  PROP_DEVICE = 1,
  PROP_TILE_SIZE,
  PROP_PLAN,
  PROP_STATS,
};

G_STATIC_ASSERT (PROP_STATS < GST_CL_RUNNER_N_PROPERTIES);

void
gst_cl_runner_class_init (GObjectClass *klass, GstCLQueryPlanFunc query_plan)
{
  GST_DEBUG_CATEGORY_INIT (runner_debug, "clelement", 0, "OpenCL elements");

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
  g_object_class_install_property (klass, PROP_PLAN,
      g_param_spec_boxed ("plan", "Plan",
          "The device, kernel and tile that were negotiated, and why",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  g_object_class_install_property (klass, PROP_STATS,
      g_param_spec_boxed ("stats", "Statistics",
          "Buffers processed, bytes copied and programs built since the start",
          GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));

  g_signal_new_class_handler ("query-plan", G_TYPE_FROM_CLASS (klass),
      G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, G_CALLBACK (query_plan), NULL, NULL,
      NULL, GST_TYPE_STRUCTURE, 1, GST_TYPE_CAPS);
}

void
gst_cl_runner_init (GstCLRunner *runner, GstElement *element,
    GstCLOpFactory new_op)
{
  *runner = (GstCLRunner){
    .element = element,
    .new_op = new_op,
    .sharing = { .element = element, .device = g_strdup ("auto") },
    .stats = gst_cl_stats_new (),
  };
}

void
gst_cl_runner_clear (GstCLRunner *runner)
{
  gst_cl_context_sharing_clear (&runner->sharing);
  gst_clear_structure (&runner->plan);
  gst_cl_stats_unref (runner->stats);
}

void
gst_cl_runner_set_property (GstCLRunner *runner, guint id, const GValue *value,
    GParamSpec *pspec)
{
  GST_OBJECT_LOCK (runner->element);
  if (id == PROP_DEVICE) {
    g_free (runner->sharing.device);
    runner->sharing.device = g_value_dup_string (value);
  } else if (id == PROP_TILE_SIZE) {
    runner->tile_size = g_value_get_uint (value);
    gst_cl_runner_mark_changed (runner);
  } else {
    G_OBJECT_WARN_INVALID_PROPERTY_ID (runner->element, id, pspec);
  }
  GST_OBJECT_UNLOCK (runner->element);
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

void
gst_cl_runner_get_property (GstCLRunner *runner, guint id, GValue *value,
    GParamSpec *pspec)
{
  GST_OBJECT_LOCK (runner->element);
  switch (id) {
    case PROP_DEVICE:
      g_value_set_string (value, runner->sharing.device);
      break;
    case PROP_TILE_SIZE:
      g_value_set_uint (value, runner->tile_size);
      break;
    case PROP_PLAN:
      g_value_set_boxed (value, runner->plan);
      break;
    case PROP_STATS:
      g_value_take_boxed (value, describe_stats (runner->stats));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (runner->element, id, pspec);
  }
  GST_OBJECT_UNLOCK (runner->element);
}

static GstStructure *
describe_plan (const GstCLContext *context, const GstCLOp *op)
{
  const GstCLLimits *limits = &context->device.limits;
  const GstCLPlan passthrough = {
    .kernel = "passthrough",
    .group_size_limit = MIN (limits->work_group_size, G_MAXUINT),
    .limited_by = GST_CL_LIMITED_BY_REQUEST,
    .reason = "The properties leave the data as it is, so no kernel runs.",
  };
  const GstCLPlan *plan = op != NULL ? op->plan : &passthrough;
  GstStructure *structure = gst_structure_new ("cl-plan", "device",
      G_TYPE_STRING, limits->name, "family", G_TYPE_STRING,
      gst_cl_family_name (limits->family), "kernel", G_TYPE_STRING,
      plan->kernel, "tile-width", G_TYPE_UINT, plan->tile_width, "tile-height",
      G_TYPE_UINT, plan->tile_height, "work-group-size", G_TYPE_UINT,
      plan->group_size, "work-group-size-limit", G_TYPE_UINT,
      plan->group_size_limit, "local-memory", G_TYPE_UINT,
      (guint) plan->local_memory, "local-memory-limit", G_TYPE_UINT,
      (guint) MIN (limits->local_memory, G_MAXUINT), "register-limit",
      G_TYPE_UINT, (guint) limits->item_registers, "limited-by", G_TYPE_STRING,
      gst_cl_limited_by_name (plan->limited_by), "reason", G_TYPE_STRING,
      plan->reason, NULL);

  if (op != NULL && op->describe != NULL)
    op->describe (op, structure);
  if (op != NULL && op->band_layout.n_bands > 1)
    gst_structure_set (structure, "bands", G_TYPE_UINT,
        (guint) MIN (op->band_layout.n_bands, G_MAXUINT), NULL);
  return structure;
}

static guint
get_tile_size (GstCLRunner *runner)
{
  GST_OBJECT_LOCK (runner->element);
  const guint tile_size = runner->tile_size;
  GST_OBJECT_UNLOCK (runner->element);
  return tile_size;
}

/* Bands are for system memory: caps with the feature promise one cl_mem. */
static gboolean
make_op (GstCLRunner *runner, const GstCLOpRequest *request,
    gboolean cl_memory_out, GstCLOp **op, GError **error)
{
  const GstCLLimits *limits = &request->target.context->device.limits;

  if (!runner->new_op (runner->element, request, op, error))
    return FALSE;
  if (*op == NULL)
    return TRUE;

  const GstCLBandLayout *band_layout = &(*op)->band_layout;
  const gsize on_device =
      MAX (gst_cl_caps_have_feature (request->caps, 0) ? band_layout->input.size
                                                       : 0,
          cl_memory_out ? band_layout->output.size : 0);
  if (gst_cl_limits_check_alloc (limits, on_device,
          "With memory:CLMemory caps, which rule out bands, a buffer", error))
    return TRUE;
  g_clear_pointer (op, gst_cl_op_free);
  return FALSE;
}

/* Some drivers promise more work-items than they then launch. If that is why
 * @op failed with @error, @tiles gets half as many. */
static gboolean
halve_groups (GstCLTileConstraints *tiles, const GstCLOp *op,
    const GError *error)
{
  tiles->max_group_size = op->max_group_size / 2;
  return g_error_matches (error, GST_CL_ERROR, GST_CL_ERROR_LAUNCH) &&
      tiles->max_group_size != 0;
}

/* Steps down after a refused launch, as a stream would. */
static gboolean
make_warm_op (GstCLRunner *runner, GstCLOpRequest request, GstCLOp **op,
    GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (!make_op (runner, &request, FALSE, op, error))
    return FALSE;

  while (*op != NULL &&
      !gst_cl_op_warm_up (*op, request.target.context, &failure)) {
    const gboolean can_step_down =
        halve_groups (&request.target.request, *op, failure);

    g_clear_pointer (op, gst_cl_op_free);
    if (!can_step_down || !make_op (runner, &request, FALSE, op, NULL)) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
    g_clear_error (&failure);
  }
  return TRUE;
}

/* A stream that mixes progressive and interlaced frames may need an operation
 * for each kind. A kind that cannot work fails when such a frame comes. */
static void
warm_up_mixed_frames (GstCLRunner *runner, GstCLOpRequest request)
{
  static const gchar *const modes[] = { "progressive", "interleaved" };
  const gchar *mode =
      gst_structure_get_string (gst_caps_get_structure (request.caps, 0),
          "interlace-mode");

  if (g_strcmp0 (mode, "mixed") != 0)
    return;

  g_autoptr (GstCaps) caps = gst_caps_copy (request.caps);
  request.caps = caps;
  for (guint i = 0; i < G_N_ELEMENTS (modes); i++) {
    g_autoptr (GstCLOp) op = NULL;

    gst_caps_set_simple (caps, "interlace-mode", G_TYPE_STRING, modes[i], NULL);
    make_warm_op (runner, request, &op, NULL);
  }
}

static gboolean
plan_query (GstCLRunner *runner, GstCLContext *context, GstCaps *caps,
    GstCLOp **op, GError **error)
{
  g_autoptr (GstCaps) template = gst_pad_template_get_caps (
      gst_element_get_pad_template (runner->element, "sink"));
  const GstCLOpRequest request = {
    .target = { context, runner->stats,
        { .tile_size = get_tile_size (runner) } },
    .caps = caps,
    .is_query = TRUE,
  };

  if (context == NULL) {
    g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_NO_DEVICE,
        "The element has no device yet. Set it to READY first.");
    return FALSE;
  }
  if (caps == NULL || !gst_caps_is_fixed (caps) ||
      !gst_caps_can_intersect (caps, template)) {
    g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
        "query-plan needs fixed caps that the sink pad takes.");
    return FALSE;
  }
  if (!make_warm_op (runner, request, op, error))
    return FALSE;
  warm_up_mixed_frames (runner, request);
  return TRUE;
}

GstStructure *
gst_cl_runner_query_plan (GstCLRunner *runner, GstCaps *caps)
{
  g_autoptr (GstCLContext) context =
      gst_cl_context_sharing_get_context (&runner->sharing);
  g_autoptr (GstCLOp) op = NULL;
  g_autoptr (GError) error = NULL;

  if (plan_query (runner, context, caps, &op, &error))
    return describe_plan (context, op);
  return gst_structure_new ("cl-plan", "error", G_TYPE_STRING, error->message,
      NULL);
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

GstStateChangeReturn
gst_cl_runner_change_state (GstCLRunner *runner, GstElementClass *parent_class,
    GstStateChange transition)
{
  g_autoptr (GError) error = NULL;

  if (transition == GST_STATE_CHANGE_NULL_TO_READY)
    gst_cl_context_sharing_open (&runner->sharing, &error);
  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED)
    gst_element_foreach_pad (runner->element, check_peer, &error);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    gst_element_foreach_sink_pad (runner->element, refuse_further_input, NULL);
  if (error != NULL) {
    GST_CL_POST_ERROR (runner->element, error);
    return GST_STATE_CHANGE_FAILURE;
  }

  const GstStateChangeReturn result =
      parent_class->change_state (runner->element, transition);
  if (transition == GST_STATE_CHANGE_READY_TO_NULL)
    gst_cl_context_sharing_close (&runner->sharing);
  return result;
}

void
gst_cl_runner_fail (GstCLRunner *runner, const GError *error)
{
  const gboolean is_of_device = error->domain == GST_CL_ERROR &&
      (error->code == GST_CL_ERROR_DRIVER ||
          error->code == GST_CL_ERROR_LAUNCH ||
          error->code == GST_CL_ERROR_NO_MEMORY);

  if (!is_of_device ||
      g_atomic_int_compare_and_exchange (&runner->has_failed, FALSE, TRUE))
    GST_CL_POST_ERROR (runner->element, error);
}

static void
sound_alarm (gpointer element, gpointer runner, const GError *error)
{
  gst_cl_runner_fail (runner, error);
}

void
gst_cl_runner_start (GstCLRunner *runner)
{
  GstCLStats *stats = runner->stats;

  stats->buffers = 0;
  stats->bytes_uploaded = 0;
  stats->bytes_downloaded = 0;
  stats->programs_built = 0;

  GST_OBJECT_LOCK (runner->element);
  gst_clear_structure (&runner->plan);
  GST_OBJECT_UNLOCK (runner->element);

  runner->request = (GstCLTileConstraints){ 0 };
  g_atomic_int_set (&runner->has_failed, FALSE);
  runner->error_sink =
      gst_cl_error_sink_new (runner->element, sound_alarm, runner);
  runner->job_queue =
      gst_cl_job_queue_new (runner->sharing.context, stats, runner->error_sink);
  g_atomic_int_set (&runner->started, TRUE);
}

gboolean
gst_cl_runner_is_started (GstCLRunner *runner)
{
  return g_atomic_int_get (&runner->started);
}

void
gst_cl_runner_stop (GstCLRunner *runner)
{
  g_atomic_int_set (&runner->started, FALSE);
  if (runner->error_sink != NULL)
    gst_cl_error_sink_disconnect (runner->error_sink);
  gst_cl_error_sink_replace (&runner->error_sink, NULL);
  g_clear_pointer (&runner->job_queue, gst_cl_job_queue_free);
  gst_cl_band_buffers_clear (&runner->bands);
  g_clear_pointer (&runner->op, gst_cl_op_free);
  gst_clear_caps (&runner->caps);
  g_clear_error (&runner->refused_caps);
  gst_cl_output_pool_clear (&runner->output);
  runner->output = (GstCLOutputPool){ 0 };
}

gboolean
gst_cl_runner_flush (GstCLRunner *runner)
{
  if (!gst_cl_runner_is_started (runner) ||
      (!g_atomic_int_get (&runner->has_failed) &&
          !gst_cl_job_queue_has_failed (runner->job_queue)))
    return FALSE;

  gst_cl_job_queue_free (runner->job_queue);
  runner->job_queue = gst_cl_job_queue_new (runner->sharing.context,
      runner->stats, runner->error_sink);
  gst_cl_band_buffers_clear (&runner->bands);
  g_clear_error (&runner->refused_caps);
  runner->op_is_spoilt = TRUE;
  g_atomic_int_set (&runner->has_failed, FALSE);
  return TRUE;
}

void
gst_cl_runner_mark_changed (GstCLRunner *runner)
{
  g_atomic_int_set (&runner->changed, TRUE);
}

gboolean
gst_cl_runner_take_changed (GstCLRunner *runner)
{
  return g_atomic_int_compare_and_exchange (&runner->changed, TRUE, FALSE);
}

void
gst_cl_runner_sync_values (GstCLRunner *runner, const GstSegment *segment,
    GstBuffer *buffer)
{
  if (segment->format != GST_FORMAT_TIME)
    return;

  const GstClockTime time = gst_segment_to_stream_time (segment,
      GST_FORMAT_TIME, GST_BUFFER_PTS (buffer));
  if (GST_CLOCK_TIME_IS_VALID (time))
    gst_object_sync_values (GST_OBJECT (runner->element), time);
}

static void
publish_plan (GstCLRunner *runner)
{
  GstElement *element = runner->element;
  g_autoptr (GstStructure) plan =
      describe_plan (runner->sharing.context, runner->op);

  GST_OBJECT_LOCK (element);
  const gboolean is_new =
      runner->plan == NULL || !gst_structure_is_equal (runner->plan, plan);
  gst_clear_structure (&runner->plan);
  runner->plan = gst_structure_copy (plan);
  GST_OBJECT_UNLOCK (element);

  if (is_new) {
    GST_INFO_OBJECT (element, "%" GST_PTR_FORMAT, (gpointer) plan);
    g_object_notify (G_OBJECT (element), "plan");
    gst_element_post_message (element,
        gst_message_new_element (GST_OBJECT (element),
            g_steal_pointer (&plan)));
  }
}

static gboolean
replace_op (GstCLRunner *runner, GstCLTileConstraints tiles, gboolean must_run,
    GError **error)
{
  const GstCLOpRequest request = {
    .target = { runner->sharing.context, runner->stats, tiles },
    .caps = runner->caps,
    .must_run = must_run ||
        (runner->cl_memory_out && !gst_cl_caps_have_feature (runner->caps, 0)),
    .previous = runner->op_is_spoilt ? NULL : runner->op,
  };
  GstCLOp *op = NULL;

  if (!make_op (runner, &request, runner->cl_memory_out, &op, error))
    return FALSE;

  g_clear_pointer (&runner->op, gst_cl_op_free);
  runner->op = op;
  runner->op_serial++;
  runner->op_is_spoilt = FALSE;
  runner->request = tiles;
  publish_plan (runner);
  return TRUE;
}

/* A tile-size that fails while playing is refused, and the last one restored.
 */
static gboolean
replace_op_for_properties (GstCLRunner *runner, gboolean playing,
    GError **error)
{
  GstCLTileConstraints tiles = runner->request;
  g_autoptr (GError) refusal = NULL;

  tiles.tile_size = get_tile_size (runner);
  if (!playing || tiles.tile_size == runner->request.tile_size)
    return replace_op (runner, tiles, FALSE, error);
  if (replace_op (runner, tiles, FALSE, &refusal))
    return TRUE;
  if (!replace_op (runner, runner->request, FALSE, error))
    return FALSE;

  GST_OBJECT_LOCK (runner->element);
  if (runner->tile_size == tiles.tile_size)
    runner->tile_size = runner->request.tile_size;
  GST_OBJECT_UNLOCK (runner->element);
  GST_CL_POST_REFUSAL (runner->element, refusal);
  return TRUE;
}

gboolean
gst_cl_runner_has_new_tile_size (GstCLRunner *runner)
{
  return get_tile_size (runner) != runner->request.tile_size;
}

gboolean
gst_cl_runner_try_configure (GstCLRunner *runner, GstCaps *input,
    GstCaps *output, GError **error)
{
  g_autoptr (GstCaps) old_caps = runner->caps;
  const gboolean old_in_bands = runner->request.in_bands;
  const gboolean old_cl_memory_out = runner->cl_memory_out;

  runner->caps = gst_caps_ref (input);
  runner->request.in_bands = FALSE;
  runner->cl_memory_out = gst_cl_caps_have_feature (output, 0);
  if (replace_op_for_properties (runner, old_caps != NULL, error))
    return TRUE;

  gst_caps_replace (&runner->caps, old_caps);
  runner->request.in_bands = old_in_bands;
  runner->cl_memory_out = old_cl_memory_out;
  return FALSE;
}

gboolean
gst_cl_runner_configure (GstCLRunner *runner, GstCaps *input, GstCaps *output)
{
  g_autoptr (GError) error = NULL;

  if (gst_cl_runner_try_configure (runner, input, output, &error)) {
    g_clear_error (&runner->refused_caps);
    return TRUE;
  }

  g_clear_pointer (&runner->op, gst_cl_op_free);
  gst_clear_caps (&runner->caps);

  /* Caps that were refused are sent again with each further event. */
  if (runner->refused_caps == NULL ||
      !g_str_equal (runner->refused_caps->message, error->message))
    gst_cl_runner_fail (runner, error);
  g_clear_error (&runner->refused_caps);
  runner->refused_caps = g_steal_pointer (&error);
  return FALSE;
}

void
gst_cl_runner_update (GstCLRunner *runner)
{
  g_autoptr (GError) error = NULL;

  if (!replace_op_for_properties (runner, TRUE, &error))
    GST_CL_POST_REFUSAL (runner->element, error);
}

gboolean
gst_cl_runner_propose_allocation (GstCLRunner *runner, GstQuery *query)
{
  g_autoptr (GstCLContext) context =
      gst_cl_context_sharing_get_context (&runner->sharing);

  return context != NULL && gst_cl_propose_allocation (context, query);
}

gboolean
gst_cl_runner_decide_allocation (GstCLRunner *runner, GstPad *pad,
    GstQuery *query)
{
  g_autoptr (GError) error = NULL;

  if (gst_cl_output_pool_decide (&runner->output, runner->sharing.context, pad,
          query, &error))
    return TRUE;
  GST_CL_POST_ERROR (runner->element, error);
  return FALSE;
}

static gboolean
step_down (GstCLRunner *runner, const GError *error)
{
  GstCLTileConstraints tiles = runner->request;

  if (!halve_groups (&tiles, runner->op, error))
    return FALSE;

  GST_INFO_OBJECT (runner->element, "stepping down: %s", error->message);
  return replace_op (runner, tiles, TRUE, NULL);
}

static gboolean
run (GstCLRunner *runner, GstBuffer *input, GstBuffer *output, GError **error)
{
  GstCLTileConstraints tiles = runner->request;

  tiles.in_bands =
      gst_cl_buffer_needs_bands (input, &runner->op->band_layout.input);
  if ((runner->op_is_spoilt || tiles.in_bands != runner->request.in_bands) &&
      !replace_op (runner, tiles, TRUE, error))
    return FALSE;
  if (runner->prepare != NULL &&
      !runner->prepare (runner->element, runner->op, input, error))
    return FALSE;

  if (runner->op->band_layout.n_bands > 1)
    return gst_cl_run_in_bands (&runner->bands, runner->job_queue, runner->op,
        input, output, error);
  return gst_cl_job_queue_run (runner->job_queue, runner->op, input, output,
      runner->output.download, error);
}

GstFlowReturn
gst_cl_runner_process (GstCLRunner *runner, GstBuffer *input, GstBuffer *output)
{
  g_autoptr (GError) error = NULL;

  while (!run (runner, input, output, &error)) {
    if (!step_down (runner, error)) {
      gst_cl_runner_fail (runner, error);
      return GST_FLOW_ERROR;
    }
    g_clear_error (&error);
  }
  runner->stats->buffers++;
  return GST_FLOW_OK;
}

gboolean
gst_cl_runner_drain (GstCLRunner *runner)
{
  g_autoptr (GError) error = NULL;

  if (gst_cl_job_queue_drain (runner->job_queue, &error))
    return TRUE;
  gst_cl_runner_fail (runner, error);
  return FALSE;
}
