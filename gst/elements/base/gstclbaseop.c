/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The life of an element's operation: made for new caps and settings, run on
 * each buffer, and replaced by a smaller one if the driver refuses a launch. */

#include "gstclbasetransform-private.h"

guint
gst_cl_base_op_get_tile_size (GstCLBaseTransform *self)
{
  GST_OBJECT_LOCK (self);
  const guint tile_size = self->priv->tile_size;
  GST_OBJECT_UNLOCK (self);
  return tile_size;
}

static gboolean
is_on_device (const GstCLFormat *format)
{
  return gst_cl_caps_have_feature (format->caps, 0);
}

gboolean
gst_cl_base_op_new (GstCLBaseTransform *self, const GstCLOpRequest *request,
    GstCLOp **op, GError **error)
{
  GstCLOpRequest traced = *request;
  guint64 fingerprint = 0;

  traced.params.fingerprint = &fingerprint;
  if (CLASS_OF (self)->new_op != NULL &&
      !CLASS_OF (self)->new_op (self, &traced, op, error))
    return FALSE;
  if (*op == NULL || *op == request->previous)
    return TRUE;
  /* An operation that the element had kept has its fingerprint already. */
  if (fingerprint != 0)
    (*op)->fingerprint = fingerprint;

  /* Bands are for system memory: caps with the feature promise one cl_mem. */
  const GstCLBandLayout *whole = &(*op)->band_layout;
  const gsize size =
      MAX (is_on_device (&request->input) ? whole->input.size : 0,
          is_on_device (&request->output) ? whole->output.size : 0);
  if (gst_cl_limits_check_alloc (&request->params.context->device.limits, size,
          "With memory:CLMemory caps, which rule out bands, a buffer", error))
    return TRUE;
  g_clear_pointer (op, gst_cl_op_free);
  return FALSE;
}

gboolean
gst_cl_base_op_halve_groups (GstCLTileConstraints *constraints,
    const GstCLOp *op, const GError *error)
{
  constraints->max_group_size = op->max_group_size / 2;
  return g_error_matches (error, GST_CL_ERROR, GST_CL_ERROR_LAUNCH) &&
      constraints->max_group_size != 0;
}

static void
post_map_error (gpointer self, const GError *error)
{
  gst_cl_base_transform_post_error (self, error);
}

static void
start_job_queue (GstCLBaseTransform *self)
{
  self->job_queue =
      gst_cl_job_queue_new (self->context, self->stats, self->priv->error_sink);
  g_atomic_int_set (&self->priv->has_failed, FALSE);
}

void
gst_cl_base_op_start (GstCLBaseTransform *self)
{
  self->priv->constraints = (GstCLTileConstraints){ 0 };
  self->priv->error_sink = gst_cl_error_sink_new (self, post_map_error);
  start_job_queue (self);
}

void
gst_cl_base_op_clear (GstCLBaseTransform *self)
{
  g_clear_pointer (&self->op, gst_cl_op_free);
  gst_clear_caps (&self->input.caps);
  gst_clear_caps (&self->output.caps);
}

void
gst_cl_base_op_stop (GstCLBaseTransform *self)
{
  if (self->priv->error_sink != NULL)
    gst_cl_error_sink_disconnect (self->priv->error_sink);
  gst_cl_error_sink_replace (&self->priv->error_sink, NULL);
  g_clear_pointer (&self->job_queue, gst_cl_job_queue_free);
  gst_cl_base_op_clear (self);
}

void
gst_cl_base_op_flush (GstCLBaseTransform *self)
{
  if (gst_cl_base_transform_is_started (self) &&
      (g_atomic_int_get (&self->priv->has_failed) ||
          gst_cl_job_queue_has_failed (self->job_queue))) {
    g_clear_pointer (&self->job_queue, gst_cl_job_queue_free);
    start_job_queue (self);
    self->priv->op_is_invalid = TRUE;
  }
}

static GstCLOpRequest
current_request (GstCLBaseTransform *self)
{
  return (GstCLOpRequest){
    .params = { .context = self->context,
        .stats = self->stats,
        .constraints = self->priv->constraints },
    .input = self->input,
    .output = self->output,
    .previous = self->priv->op_is_invalid ? NULL : self->op,
  };
}

/* If @request works, it becomes the current one. */
static gboolean
replace_op (GstCLBaseTransform *self, GstCLOpRequest request, GError **error)
{
  GstCLOp *op = NULL;

  request.must_run |=
      is_on_device (&request.output) && !is_on_device (&request.input);
  if (!gst_cl_base_tuning_new_stream_op (self, request, &op, error))
    return FALSE;

  gst_caps_replace (&self->input.caps, request.input.caps);
  gst_caps_replace (&self->output.caps, request.output.caps);
  self->input = request.input;
  self->output = request.output;
  if (op != NULL && op == self->op)
    return TRUE;

  g_clear_pointer (&self->op, gst_cl_op_free);
  self->op = op;
  self->priv->op_is_invalid = FALSE;
  self->priv->constraints = request.params.constraints;
  gst_cl_plan_report_publish (self);
  return TRUE;
}

/* A tile-size that fails while playing is refused, and the last one restored.
 */
static gboolean
replace_op_with_tile_size (GstCLBaseTransform *self, GstCLOpRequest request,
    GError **error)
{
  const guint old_size = request.params.constraints.tile_size;
  const guint new_size = gst_cl_base_op_get_tile_size (self);
  GstCLOpRequest resized = request;
  g_autoptr (GError) refusal = NULL;

  resized.params.constraints.tile_size = new_size;
  resized.can_keep_previous &= new_size == old_size;
  if (self->input.caps == NULL || new_size == old_size)
    return replace_op (self, resized, error);
  if (replace_op (self, resized, &refusal))
    return TRUE;
  if (!replace_op (self, request, error))
    return FALSE;

  GST_OBJECT_LOCK (self);
  if (self->priv->tile_size == new_size)
    self->priv->tile_size = old_size;
  GST_OBJECT_UNLOCK (self);
  GST_CL_POST_REFUSAL (self, refusal);
  return TRUE;
}

gboolean
gst_cl_base_transform_replace_op (GstCLBaseTransform *self, GstCaps *input,
    GstCaps *output, GError **error)
{
  GstCLOpRequest request = current_request (self);

  request.input.caps = input;
  request.output.caps = output;
  request.can_keep_previous = request.previous != NULL &&
      gst_caps_is_equal (input, self->input.caps) &&
      gst_caps_is_equal (output, self->output.caps);
  request.params.constraints.in_bands = FALSE;
  return (request.can_keep_previous ||
             (gst_cl_layout_from_caps (&request.input.layout, input, error) &&
                 gst_cl_layout_from_caps (&request.output.layout, output,
                     error))) &&
      replace_op_with_tile_size (self, request, error);
}

void
gst_cl_base_op_update (GstCLBaseTransform *self)
{
  GstCLOpRequest request = current_request (self);
  g_autoptr (GError) error = NULL;

  request.can_keep_previous = request.previous != NULL;
  if (!replace_op_with_tile_size (self, request, &error))
    GST_CL_POST_REFUSAL (self, error);
}

/* For a buffer whose output is already allocated. */
static gboolean
replace_running_op (GstCLBaseTransform *self, GstCLTileConstraints constraints,
    GError **error)
{
  GstCLOpRequest request = current_request (self);

  request.params.constraints = constraints;
  request.must_run = TRUE;
  return replace_op (self, request, error);
}

static gboolean
try_to_run (GstCLBaseTransform *self, GstBuffer *input, GstBuffer *output,
    GError **error)
{
  GstCLBaseTransformPrivate *priv = self->priv;
  GstCLTileConstraints constraints = priv->constraints;

  constraints.in_bands =
      gst_cl_buffer_needs_bands (input, &self->op->band_layout.input);
  if ((priv->op_is_invalid ||
          constraints.in_bands != priv->constraints.in_bands) &&
      !replace_running_op (self, constraints, error))
    return FALSE;
  if (CLASS_OF (self)->prepare_op != NULL &&
      !CLASS_OF (self)->prepare_op (self, self->op, input, error))
    return FALSE;

  if (self->op->band_layout.n_bands > 1)
    return gst_cl_run_in_bands (self->job_queue, self->op, input, output,
        error);
  return gst_cl_job_queue_submit (self->job_queue, self->op, input, output,
      self->pool.downstream_maps, error);
}

/* After a refused launch, sets the @constraints of the next plan to try. The
 * default plan comes after a measured one. */
static gboolean
fall_back (GstCLBaseTransform *self, GstCLTileConstraints *constraints,
    const GError *error)
{
  if (self->priv->avoids_measured_plans ||
      gst_cl_variant_is_default (&self->op->measurement.variant) ||
      !g_error_matches (error, GST_CL_ERROR, GST_CL_ERROR_LAUNCH))
    return gst_cl_base_op_halve_groups (constraints, self->op, error);

  self->priv->avoids_measured_plans = TRUE;
  return TRUE;
}

GstFlowReturn
gst_cl_base_op_run (GstCLBaseTransform *self, GstBuffer *input,
    GstBuffer *output)
{
  g_autoptr (GError) error = NULL;

  while (!try_to_run (self, input, output, &error)) {
    GstCLTileConstraints smaller = self->priv->constraints;

    if (!fall_back (self, &smaller, error) ||
        !replace_running_op (self, smaller, NULL)) {
      gst_cl_base_transform_post_error (self, error);
      return GST_FLOW_ERROR;
    }
    GST_INFO_OBJECT (self, "retrying with another plan: %s", error->message);
    g_clear_error (&error);
  }
  self->stats->buffers++;
  return GST_FLOW_OK;
}
