/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells the application about plans: the plan property and its message for the
 * stream, and query-plan for caps that are still to come. */

#include "gst/cl/jobs/gstclop.h"
#include "gstclbasetransform-private.h"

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
  /* clang-format off */
  GstStructure *structure = gst_structure_new ("cl-plan",
      "device", G_TYPE_STRING, limits->name,
      "family", G_TYPE_STRING, gst_cl_family_name (limits->family),
      "kernel", G_TYPE_STRING, plan->kernel,
      "tile-width", G_TYPE_UINT, plan->tile_width,
      "tile-height", G_TYPE_UINT, plan->tile_height,
      "work-group-size", G_TYPE_UINT, plan->group_size,
      "work-group-size-limit", G_TYPE_UINT, plan->group_size_limit,
      "local-memory", G_TYPE_UINT, (guint) plan->local_memory,
      "local-memory-limit", G_TYPE_UINT,
          (guint) MIN (limits->local_memory, G_MAXUINT),
      "register-limit", G_TYPE_UINT, (guint) limits->item_registers,
      "limited-by", G_TYPE_STRING, gst_cl_limited_by_name (plan->limited_by),
      "reason", G_TYPE_STRING, plan->reason, NULL);
  /* clang-format on */

  if (op != NULL && op->measurement.n_candidates > 0) {
    g_autofree gchar *reason = gst_cl_measurement_explain (&op->measurement);

    gst_structure_set (structure, "limited-by", G_TYPE_STRING,
        gst_cl_limited_by_name (GST_CL_LIMITED_BY_MEASUREMENT), "reason",
        G_TYPE_STRING, reason, NULL);
  }
  if (op != NULL && op->describe != NULL)
    op->describe (op, structure);
  if (op != NULL && op->band_layout.n_bands > 1)
    gst_structure_set (structure, "bands", G_TYPE_UINT,
        (guint) MIN (op->band_layout.n_bands, G_MAXUINT), NULL);
  return structure;
}

void
gst_cl_plan_report_publish (GstCLBaseTransform *self)
{
  GstCLBaseTransformPrivate *priv = self->priv;
  g_autoptr (GstStructure) plan = describe_plan (self->context, self->op);

  GST_OBJECT_LOCK (self);
  const gboolean is_new =
      priv->plan == NULL || !gst_structure_is_equal (priv->plan, plan);
  if (is_new) {
    gst_clear_structure (&priv->plan);
    priv->plan = gst_structure_copy (plan);
  }
  GST_OBJECT_UNLOCK (self);

  if (is_new) {
    GST_INFO_OBJECT (self, "%" GST_PTR_FORMAT, (gpointer) plan);
    g_object_notify (G_OBJECT (self), "plan");
    gst_element_post_message (GST_ELEMENT (self),
        gst_message_new_element (GST_OBJECT (self), g_steal_pointer (&plan)));
  }
}

/* Makes an operation and runs it once, so that the driver finishes compiling.
 * After a refused launch it tries smaller work-groups, as a stream would. */
static gboolean
new_warm_op (GstCLBaseTransform *self, GstCLOpRequest request, GstCLOp **op,
    GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (!gst_cl_base_tuning_new_query_op (self, &request, op, error))
    return FALSE;

  while (*op != NULL &&
      !gst_cl_op_warm_up (*op, request.params.context, &failure)) {
    const gboolean can_retry =
        gst_cl_base_op_halve_groups (&request.params.constraints, *op, failure);

    g_clear_pointer (op, gst_cl_op_free);
    if (!can_retry || !gst_cl_base_op_new (self, &request, op, NULL)) {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
    g_clear_error (&failure);
  }
  return TRUE;
}

static gboolean
refuse_query (GError **error)
{
  g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
      "query-plan needs fixed caps that the sink pad takes.");
  return FALSE;
}

/* Returns NULL if @input has no output. */
static GstCaps *
predict_output (GstCLBaseTransform *self, GstCaps *input)
{
  GstBaseTransform *base = GST_BASE_TRANSFORM (self);
  g_autoptr (GstCaps) mapped =
      GST_BASE_TRANSFORM_GET_CLASS (base)->transform_caps (base, GST_PAD_SINK,
          input, NULL);

  if (gst_caps_is_empty (mapped))
    return NULL;
  if (CLASS_OF (self)->predict_caps == NULL)
    return gst_caps_fixate (g_steal_pointer (&mapped));

  g_autoptr (GstCaps) template = gst_pad_get_pad_template_caps (base->srcpad);
  g_autoptr (GstCaps) offer =
      gst_caps_intersect_full (mapped, template, GST_CAPS_INTERSECT_FIRST);
  g_autoptr (GstCaps) allowed = gst_pad_peer_query_caps (base->srcpad, offer);
  return gst_caps_is_empty (allowed)
      ? NULL
      : CLASS_OF (self)->predict_caps (self, input, allowed);
}

static gboolean
plan_for_caps (GstCLBaseTransform *self, GstCLContext *context, GstCaps *caps,
    GstCLOp **op, GError **error)
{
  g_autoptr (GstCaps) output = predict_output (self, caps);

  if (output == NULL)
    return refuse_query (error);

  GstCLOpRequest request = {
    .params = { .context = context,
        .stats = self->stats,
        .constraints.tile_size = gst_cl_base_op_get_tile_size (self) },
    .input.caps = caps,
    .output.caps = output,
    .is_query = TRUE,
    .must_run = gst_cl_caps_have_feature (output, 0) &&
        !gst_cl_caps_have_feature (caps, 0),
  };

  /* If map_caps leaves the output's size open, its layout stays zeroed. */
  gst_cl_layout_from_caps (&request.output.layout, output, NULL);
  return gst_cl_layout_from_caps (&request.input.layout, caps, error) &&
      new_warm_op (self, request, op, error);
}

/* A stream that mixes progressive and interlaced frames may need an operation
 * for each kind. A kind that cannot work fails when such a frame comes. */
static void
warm_up_mixed_frames (GstCLBaseTransform *self, GstCLContext *context,
    const GstCaps *mixed)
{
  static const gchar *const modes[] = { "progressive", "interleaved" };
  const gchar *mode =
      gst_structure_get_string (gst_caps_get_structure (mixed, 0),
          "interlace-mode");

  if (g_strcmp0 (mode, "mixed") != 0)
    return;

  for (guint i = 0; i < G_N_ELEMENTS (modes); i++) {
    g_autoptr (GstCaps) caps = gst_caps_copy (mixed);
    g_autoptr (GstCLOp) op = NULL;

    gst_caps_set_simple (caps, "interlace-mode", G_TYPE_STRING, modes[i], NULL);
    plan_for_caps (self, context, caps, &op, NULL);
  }
}

GstStructure *
gst_cl_plan_report_query (GstCLBaseTransform *self, GstCaps *caps)
{
  g_autoptr (GstCLContext) context = gst_cl_base_transform_get_context (self);
  g_autoptr (GstCaps) template =
      gst_pad_get_pad_template_caps (GST_BASE_TRANSFORM_SINK_PAD (self));
  g_autoptr (GstCLOp) op = NULL;
  g_autoptr (GError) error = NULL;

  if (context == NULL) {
    g_set_error_literal (&error, GST_CL_ERROR, GST_CL_ERROR_NO_DEVICE,
        "The element has no device yet. Set it to READY first.");
  } else if (caps == NULL || !gst_caps_is_fixed (caps) ||
      !gst_caps_can_intersect (caps, template)) {
    refuse_query (&error);
  } else if (plan_for_caps (self, context, caps, &op, &error)) {
    warm_up_mixed_frames (self, context, caps);
    return describe_plan (context, op);
  }
  return gst_structure_new ("cl-plan", "error", G_TYPE_STRING, error->message,
      NULL);
}
