/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What clmatmul is computing: the settings and the B that work together, and
 * the operation that holds them. */

#include "gstclmatmul.h"

void
gst_cl_matmul_stop (GstCLBaseTransform *base)
{
  GstCLMatmul *self = GST_CL_MATMUL (base);

  self->has_dropped = FALSE;
  g_clear_pointer (&self->audio, gst_cl_matmul_audio_free);
  self->audio = gst_cl_matmul_audio_new ();
  gst_cl_matrix_loader_clear (&self->loader);
  gst_cl_matmul_settings_clear (&self->settings);
  g_clear_pointer (&self->streamed_b, gst_cl_matrix_b_unref);
  g_clear_pointer (&self->b, gst_cl_matrix_b_unref);
  g_clear_error (&self->refusal);
  gst_cl_matmul_clear_cache (self);
  gst_cl_matrix_property_unload (&self->matrix);
  gst_cl_matrix_property_unload (&self->bias);
}

gboolean
gst_cl_matmul_has_side_default (GstCLBaseTransform *base)
{
  GstCLMatmul *self = GST_CL_MATMUL (base);
  g_auto (GstCLMatmulSettings) settings = { 0 };

  return self->b != NULL ||
      (gst_cl_matmul_get_settings (self, &settings, NULL) &&
          settings.matrix != NULL);
}

static gboolean
fail_without_b (GError **error)
{
  g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
      "There is no matrix B to multiply by. Set matrix, as in "
      "matrix=\"1,2;3,4\", or matrix-location, or send one to the pad sink_b. "
      "Between a demuxer and that pad, put a queue.");
  return FALSE;
}

/* Tuning checks the scaling and the bias too. */
static void
prepare_trial (GstCLOp *op, guint columns)
{
  g_autofree gdouble *bias = g_new (gdouble, columns);

  for (guint i = 0; i < columns; i++)
    bias[i] = (1 + i % 7) / 16.0;
  gst_cl_matmul_op_set_bias (op, bias);
  gst_cl_matmul_op_set_alpha (op, 0.5);
  op->rounds = TRUE;
}

/* B has the shape of the pad's caps, or else of the property. */
static GstCLOp *
new_query_op (GstCLMatmul *self, const GstCLOpRequest *request, GError **error)
{
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (GST_ELEMENT (self), "sink_b");
  g_autoptr (GstCaps) b_caps =
      pad != NULL ? gst_pad_get_current_caps (pad) : NULL;
  g_auto (GstCLMatmulSettings) settings = { 0 };
  GstCLMatrixB shape = { .is_streamed = b_caps != NULL };
  GstCLMatmulProblem problem;

  if (!gst_cl_matmul_get_settings (self, &settings, error))
    return NULL;
  if (b_caps == NULL && settings.matrix != NULL)
    shape.info = settings.matrix->info;
  else if (b_caps == NULL
          ? !fail_without_b (error)
          : !gst_matrix_info_from_caps (&shape.info, b_caps, error))
    return NULL;
  if (!gst_cl_matmul_problem_init (&problem, request->input.caps, &shape,
          &settings, error))
    return NULL;

  GstCLOp *op = gst_cl_matmul_op_new (&request->params, &problem.params, error);
  if (op != NULL && request->params.is_trial)
    prepare_trial (op, problem.params.n);
  return op;
}

gboolean
gst_cl_matmul_new_op (GstCLBaseTransform *base, const GstCLOpRequest *request,
    GstCLOp **op, GError **error)
{
  GstCLMatmul *self = GST_CL_MATMUL (base);

  if (request->is_query) {
    *op = new_query_op (self, request, error);
  } else if (request->can_keep_previous &&
      gst_cl_matmul_op_matches (request->previous, &self->problem.params)) {
    *op = request->previous;
  } else {
    self->bias_is_new = TRUE;
    *op = gst_cl_matmul_get_op (self, request, error);
  }
  return *op != NULL;
}

static gboolean
is_planned_for (const GstCLBaseTransform *element, const GstCaps *a_caps)
{
  return element->op != NULL && gst_caps_is_equal (a_caps, element->input.caps);
}

/* Finds output caps for @problem and makes its operation, unless it has both.
 */
static gboolean
try_problem (GstCLMatmul *self, const GstCLMatmulProblem *problem,
    GstCaps *a_caps, GError **error)
{
  GstCLBaseTransform *element = &self->parent;
  GstPad *srcpad = GST_BASE_TRANSFORM_SRC_PAD (element);
  const GstCLMatmulProblem old = self->problem;

  if (is_planned_for (element, a_caps) && gst_pad_has_current_caps (srcpad) &&
      gst_cl_matmul_op_matches (element->op, &problem->params))
    return TRUE;

  g_autoptr (GstCaps) caps =
      gst_cl_matmul_negotiate (self, problem, a_caps, error);
  if (caps == NULL)
    return FALSE;

  self->problem = *problem;
  if (gst_cl_base_transform_replace_op (element, a_caps, caps, error))
    return TRUE;
  self->problem = old;
  return FALSE;
}

/* Returns a reference to the B that goes with @settings, or NULL. */
static GstCLMatrixB *
choose_b (GstCLMatmul *self, const GstCLMatmulSettings *settings,
    GstCLMatrixB *preferred)
{
  if (preferred != NULL)
    return gst_cl_matrix_b_ref (preferred);
  if (settings->matrix != NULL &&
      (settings->matrix != self->settings.matrix || self->b == NULL ||
          self->b->is_streamed))
    return gst_cl_matrix_b_new_from_matrix (settings->matrix);
  return self->b != NULL ? gst_cl_matrix_b_ref (self->b) : NULL;
}

/* If @settings work, they become the current ones. */
static gboolean
apply (GstCLMatmul *self, const GstCLMatmulSettings *settings,
    GstCLMatrixB *preferred_b, GstCaps *a_caps, GError **error)
{
  g_autoptr (GstCLMatrixB) b = choose_b (self, settings, preferred_b);
  GstCLMatmulProblem problem;

  if (b == NULL)
    return fail_without_b (error);
  if (!gst_cl_matmul_problem_init (&problem, a_caps, b, settings, error))
    return FALSE;

  /* A streamed B is checked as it is converted, as it may be on the device. */
  const GstMatrixType b_type = gst_cl_matmul_problem_get_b_type (&problem);
  const gboolean is_checked = b->is_streamed ||
      (b == self->b && problem.params.type == self->problem.params.type);
  if (!(is_checked || gst_cl_matrix_b_check_range (b, b_type, error)) ||
      !try_problem (self, &problem, a_caps, error))
    return FALSE;

  GstCLMatmulSettings copy = *settings;
  if (copy.matrix != NULL)
    gst_matrix_ref (copy.matrix);
  if (copy.bias != NULL)
    gst_matrix_ref (copy.bias);
  self->bias_is_new |= copy.bias != self->settings.bias;
  gst_cl_matmul_settings_clear (&self->settings);
  self->settings = copy;
  g_clear_pointer (&self->b, gst_cl_matrix_b_unref);
  self->b = g_steal_pointer (&b);
  return TRUE;
}

/* Applies as much of @wanted as works. The rest stays in the properties, as it
 * may be waiting for its partner: a bias for its B, or a B for its caps. */
static gboolean
apply_in_part (GstCLMatmul *self, const GstCLMatmulSettings *wanted,
    GstCaps *a_caps)
{
  GstCLMatmulSettings part = *wanted;

  part.bias = self->settings.bias;
  if (apply (self, &part, self->streamed_b, a_caps, NULL))
    return TRUE;

  part = self->settings;
  part.alpha = wanted->alpha;
  part.precision = wanted->precision;
  part.bias = wanted->bias;
  if (apply (self, &part, self->streamed_b, a_caps, NULL))
    return TRUE;

  GstCLMatrixB *b = self->streamed_b != NULL ? self->streamed_b : self->b;
  part = self->settings;
  part.alpha = wanted->alpha;
  return apply (self, &part, b, a_caps, NULL) ||
      apply (self, &self->settings, b, a_caps, NULL);
}

/* B is the pad's, else the property's, else the last one. */
gboolean
gst_cl_matmul_choose_settings (GstCLBaseTransform *base, GstCaps *a_caps,
    GError **error)
{
  GstCLMatmul *self = GST_CL_MATMUL (base);
  g_auto (GstCLMatmulSettings) wanted = { 0 };
  g_autoptr (GError) refusal = NULL;

  if (gst_cl_matmul_get_settings (self, &wanted, &refusal) &&
      apply (self, &wanted, self->streamed_b, a_caps, &refusal)) {
    g_clear_error (&self->refusal);
    return TRUE;
  }

  /* While playing, a change of properties may be all that is at fault. */
  if (base->op == NULL || !apply_in_part (self, &wanted, a_caps)) {
    g_propagate_error (error, g_steal_pointer (&refusal));
    return FALSE;
  }
  if (gst_cl_remember_error (&self->refusal, refusal))
    GST_CL_POST_REFUSAL (self, refusal);
  return TRUE;
}

gboolean
gst_cl_matmul_prepare_op (GstCLBaseTransform *base, GstCLOp *op, GstBuffer *a,
    GError **error)
{
  GstCLMatmul *self = GST_CL_MATMUL (base);
  const GstMatrix *bias = self->settings.bias;

  if (!gst_cl_matrix_loader_load (&self->loader, self->b, op, base->job_queue,
          error))
    return FALSE;
  if (self->bias_is_new)
    gst_cl_matmul_op_set_bias (op, bias != NULL ? bias->data : NULL);
  self->bias_is_new = FALSE;
  gst_cl_matmul_op_set_alpha (op, self->settings.alpha);
  return self->problem.media != GST_CL_MEDIA_AUDIO ||
      gst_cl_matmul_op_set_rows (op,
          gst_buffer_get_size (a) / self->problem.params.input.planes[0].stride,
          gst_cl_matmul_audio_get_schedule (self->audio), error);
}
