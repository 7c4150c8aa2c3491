/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclmultiplier.h"

#include "gst/elements/base/meta/gstclmovemeta.h"

/* From a property, such a one seldom changes, and is not worth the memory that
 * stays ready for the next. */
#define LARGE_B ((gsize) 1 << 20)

static GstPad *
srcpad_of (const GstCLMultiplier *self)
{
  return GST_AGGREGATOR_SRC_PAD (self->runner->element);
}

gboolean
gst_cl_multiplier_start (GstCLMultiplier *multiplier)
{
  g_autoptr (GError) error = NULL;

  if (!gst_cl_matmul_properties_load (multiplier->properties,
          &multiplier->settings, &error)) {
    GST_CL_POST_ERROR (multiplier->runner->element, error);
    gst_cl_multiplier_stop (multiplier);
    return FALSE;
  }
  gst_cl_runner_start (multiplier->runner);
  return TRUE;
}

static void
free_loader (GstCLMultiplier *self)
{
  g_clear_pointer (&self->loader, gst_cl_job_queue_free);
  gst_clear_buffer (&self->converted_b);
}

void
gst_cl_multiplier_stop (GstCLMultiplier *multiplier)
{
  free_loader (multiplier);
  gst_cl_runner_stop (multiplier->runner);
  gst_cl_matmul_properties_unload (multiplier->properties);
  gst_cl_matmul_settings_clear (&multiplier->settings);
  gst_cl_matrix_b_clear (&multiplier->b);
  gst_clear_caps (&multiplier->a_caps);
  g_clear_error (&multiplier->refusal);
}

void
gst_cl_multiplier_flush (GstCLMultiplier *multiplier)
{
  if (gst_cl_runner_flush (multiplier->runner))
    free_loader (multiplier);
}

void
gst_cl_multiplier_set_caps (GstCLMultiplier *multiplier, GstCaps *a_caps)
{
  gst_caps_replace (&multiplier->a_caps, a_caps);
  multiplier->a_caps_changed = TRUE;
}

gboolean
gst_cl_multiplier_has_b (GstCLMultiplier *multiplier)
{
  g_auto (GstCLMatmulSettings) settings = { 0 };

  return multiplier->b.buffer != NULL ||
      (gst_cl_matmul_properties_load (multiplier->properties, &settings,
           NULL) &&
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

gboolean
gst_cl_multiplier_new_op (GstCLMultiplier *multiplier,
    const GstCLOpRequest *request, const GstCLMatrixB *streamed, GstCLOp **op,
    GError **error)
{
  g_auto (GstCLMatmulSettings) settings = { 0 };
  g_auto (GstCLMatrixB) own = { 0 };
  GstCLMatmulProblem problem;

  if (request->is_query) {
    if (!gst_cl_matmul_properties_load (multiplier->properties, &settings,
            error))
      return FALSE;
    if (streamed == NULL && settings.matrix == NULL)
      return fail_without_b (error);
    if (streamed == NULL)
      own = gst_cl_matrix_b_from_matrix (settings.matrix);
    if (!gst_cl_matmul_problem_init (&problem, request->caps,
            streamed != NULL ? streamed : &own, &settings, error))
      return FALSE;
  } else {
    problem = multiplier->problem;
  }

  problem.params.input = &problem.input;
  *op = gst_cl_matmul_op_new (&request->target, &problem.params, error);
  return *op != NULL;
}

static gboolean
allocate_output (GstCLMultiplier *self, GstCaps *caps, GError **error)
{
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);

  gst_aggregator_set_src_caps (GST_AGGREGATOR (self->runner->element), caps);
  /* A flush takes the answer away, so that is asked for again. */
  self->links_changed = !gst_pad_peer_query (srcpad_of (self), query) &&
      GST_PAD_IS_FLUSHING (srcpad_of (self));
  return gst_cl_output_pool_decide (&self->runner->output,
      self->runner->sharing.context, srcpad_of (self), query, error);
}

/* Gives @problem caps and an operation, unless it has them. */
static gboolean
configure (GstCLMultiplier *self, const GstCLMatmulProblem *problem,
    GError **error)
{
  GstCLRunner *runner = self->runner;
  const GstCLMatmulProblem old = self->problem;
  const gboolean is_same = runner->op != NULL && !self->a_caps_changed &&
      gst_cl_matmul_problem_equal (problem, &old);
  const gboolean keeps_op =
      is_same && !gst_cl_runner_has_new_tile_size (runner);

  if (keeps_op && !self->links_changed)
    return TRUE;

  g_autoptr (GstCaps) current = gst_pad_get_current_caps (srcpad_of (self));
  g_autoptr (GstCaps) caps = gst_cl_matmul_problem_agree (problem, self->a_caps,
      srcpad_of (self), is_same && current != NULL ? NULL : error);

  /* Downstream may want caps that are still on their way from upstream. */
  if (caps == NULL && is_same && current != NULL)
    caps = gst_caps_ref (current);
  if (caps == NULL)
    return FALSE;

  const gboolean keeps_caps =
      current != NULL && gst_caps_is_equal (caps, current);
  self->problem = *problem;
  if (!(keeps_op && keeps_caps) &&
      !gst_cl_runner_try_configure (runner, self->a_caps, caps, error)) {
    self->problem = old;
    return FALSE;
  }

  const gboolean keeps_pool =
      keeps_caps && !self->links_changed && !self->a_caps_changed;
  self->a_caps_changed = FALSE;
  return keeps_pool || allocate_output (self, caps, error);
}

/* A streamed B is checked as it is converted, as it may be on the device. */
static gboolean
check_new_b (const GstCLMultiplier *self, const GstCLMatmulProblem *problem,
    const GstCLMatrixB *b, GError **error)
{
  return b->is_streamed ||
      (b->serial == self->b.serial && !self->a_caps_changed) ||
      gst_cl_matrix_b_check_range (b,
          gst_cl_matmul_problem_get_b_type (problem), error);
}

/* If @settings work, they become the current ones. */
static gboolean
apply (GstCLMultiplier *self, const GstCLMatmulSettings *settings,
    const GstCLMatrixB *streamed, GError **error)
{
  g_auto (GstCLMatrixB) b = { 0 };
  GstCLMatmulProblem problem;

  if (streamed == NULL && settings->matrix != NULL &&
      (settings->matrix != self->settings.matrix || self->b.is_streamed ||
          self->b.buffer == NULL))
    b = gst_cl_matrix_b_from_matrix (settings->matrix);
  else
    gst_cl_matrix_b_replace (&b, streamed != NULL ? streamed : &self->b);
  if (b.buffer == NULL)
    return fail_without_b (error);
  if (!gst_cl_matmul_problem_init (&problem, self->a_caps, &b, settings,
          error) ||
      !check_new_b (self, &problem, &b, error) ||
      !configure (self, &problem, error))
    return FALSE;

  const GstCLMatmulSettings copy = {
    .values = settings->values,
    .matrix =
        settings->matrix != NULL ? gst_matrix_ref (settings->matrix) : NULL,
    .bias = settings->bias != NULL ? gst_matrix_ref (settings->bias) : NULL,
  };
  self->bias_changed |= copy.bias != self->settings.bias;
  gst_cl_matmul_settings_clear (&self->settings);
  self->settings = copy;
  gst_cl_matrix_b_replace (&self->b, &b);
  return TRUE;
}

static gboolean
is_up_to_date (const GstCLMultiplier *self, const GstCLMatrixB *streamed)
{
  const gboolean has_right_b = streamed != NULL
      ? streamed->serial == self->b.serial
      : !self->b.is_streamed || self->settings.matrix == NULL;

  return has_right_b && self->runner->op != NULL && !self->a_caps_changed &&
      !self->links_changed;
}

/* Takes up as much of @wanted as works. The rest stays in the properties, as it
 * may be waiting for its partner: a bias for its B, or a B for its caps. */
static gboolean
apply_in_part (GstCLMultiplier *self, const GstCLMatmulSettings *wanted,
    const GstCLMatrixB *streamed)
{
  GstCLMatmulSettings part = *wanted;

  part.bias = self->settings.bias;
  if (apply (self, &part, streamed, NULL))
    return TRUE;

  part = self->settings;
  part.values.alpha = wanted->values.alpha;
  part.values.precision = wanted->values.precision;
  part.bias = wanted->bias;
  if (apply (self, &part, streamed, NULL))
    return TRUE;

  const GstCLMatrixB *b = streamed != NULL ? streamed : &self->b;
  part = self->settings;
  part.values.alpha = wanted->values.alpha;
  return apply (self, &part, b, NULL) || apply (self, &self->settings, b, NULL);
}

gboolean
gst_cl_multiplier_update (GstCLMultiplier *multiplier,
    const GstCLMatrixB *streamed)
{
  GstElement *element = multiplier->runner->element;
  g_auto (GstCLMatmulSettings) wanted = { 0 };
  g_autoptr (GError) error = NULL;

  if (!gst_cl_runner_take_changed (multiplier->runner) &&
      is_up_to_date (multiplier, streamed))
    return TRUE;

  if (gst_cl_matmul_properties_load (multiplier->properties, &wanted, &error) &&
      apply (multiplier, &wanted, streamed, &error)) {
    g_clear_error (&multiplier->refusal);
    return TRUE;
  }

  /* While playing, a change of properties may be all that is at fault. */
  if (multiplier->runner->op == NULL ||
      !apply_in_part (multiplier, &wanted, streamed)) {
    gst_cl_runner_fail (multiplier->runner, error);
    return FALSE;
  }
  if (multiplier->refusal == NULL ||
      !g_str_equal (multiplier->refusal->message, error->message))
    GST_CL_POST_REFUSAL (element, error);
  g_clear_error (&multiplier->refusal);
  multiplier->refusal = g_steal_pointer (&error);
  return TRUE;
}

static gboolean
load_b (GstCLMultiplier *self, GstCLOp *op, GError **error)
{
  GstCLRunner *runner = self->runner;

  /* Only a streamed B shows in the stats. */
  if (self->loader != NULL &&
      self->b.is_streamed !=
          (gst_cl_job_queue_get_stats (self->loader) == runner->stats))
    free_loader (self);
  if (self->loader == NULL) {
    GstCLStats *unseen = gst_cl_stats_new ();

    self->loader = gst_cl_job_queue_new (runner->sharing.context,
        self->b.is_streamed ? runner->stats : unseen, NULL);
    gst_cl_stats_unref (unseen);
  }
  if (!gst_cl_matrix_b_load (&self->b, self->loader, op, &self->converted_b,
          error))
    return FALSE;
  gst_cl_job_queue_depend_on (runner->job_queue, self->loader);
  if (self->b.is_streamed || gst_buffer_get_size (self->b.buffer) < LARGE_B)
    return TRUE;

  const gboolean loaded = gst_cl_job_queue_drain (self->loader, error);
  free_loader (self);
  return loaded;
}

static gsize
audio_frame_size (const GstCLMultiplier *self)
{
  return self->problem.input.planes[0].stride;
}

gboolean
gst_cl_multiplier_prepare (GstCLMultiplier *multiplier, GstCLOp *op,
    GstBuffer *a, GError **error)
{
  const GstMatrix *bias = multiplier->settings.bias;
  const gboolean is_new =
      multiplier->loaded_op != multiplier->runner->op_serial;

  if ((is_new || multiplier->loaded_b != multiplier->b.serial) &&
      !load_b (multiplier, op, error))
    return FALSE;
  if (is_new || multiplier->bias_changed)
    gst_cl_matmul_op_set_bias (op, bias != NULL ? bias->data : NULL);

  multiplier->loaded_op = multiplier->runner->op_serial;
  multiplier->loaded_b = multiplier->b.serial;
  multiplier->bias_changed = FALSE;
  gst_cl_matmul_op_set_alpha (op, multiplier->settings.values.alpha);
  return multiplier->problem.media != GST_CL_MEDIA_AUDIO ||
      gst_cl_matmul_op_set_rows (op,
          gst_buffer_get_size (a) / audio_frame_size (multiplier), error);
}

static GstFlowReturn
acquire_audio (GstCLMultiplier *self, GstBuffer *a, GstBuffer **product)
{
  const GstCLMatmulProblem *problem = &self->problem;
  const gsize size = gst_buffer_get_size (a);
  const gsize frames = size / audio_frame_size (self);

  if (size % audio_frame_size (self) != 0 || frames > G_MAXINT) {
    GST_ELEMENT_ERROR (self->runner->element, STREAM, FORMAT,
        ("A buffer has %" G_GSIZE_FORMAT " bytes, but its caps call for up to "
         "2^31 whole frames of %" G_GSIZE_FORMAT ". Correct the caps, or put "
         "rawaudioparse before clmatmul.",
            size, audio_frame_size (self)),
        (NULL));
    return GST_FLOW_ERROR;
  }
  if (frames == 0) {
    *product = gst_buffer_new ();
    return GST_FLOW_OK;
  }
  return gst_cl_output_pool_acquire_sized (&self->runner->output,
      frames * problem->params.n * problem->input.planes[0].element_size,
      product);
}

static gboolean
has_tag (const GstMeta *meta, const gchar *tag)
{
  return gst_meta_api_type_has_tag (meta->info->api,
      g_quark_from_static_string (tag));
}

static gboolean
holds_for_product (const GstCLMultiplier *self, const GstMeta *meta)
{
  if (has_tag (meta, GST_META_TAG_AUDIO_CHANNELS_STR))
    return self->problem.params.n == self->problem.input.width;
  return !has_tag (meta, GST_META_TAG_MEMORY_STR) &&
      meta->info->api != GST_PARENT_BUFFER_META_API_TYPE;
}

static void
copy_metadata (const GstCLMultiplier *self, GstBuffer *a, GstBuffer *product)
{
  const GstCLGeometry geometry =
      gst_cl_geometry_of_frame (a, &self->problem.input);
  GstMetaTransformCopy whole = { .region = FALSE, .size = -1 };
  gpointer state = NULL;
  GstMeta *meta;

  gst_buffer_copy_into (product, a,
      GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  /* With a bias, silence is not silent any more. */
  if (self->settings.bias != NULL)
    GST_BUFFER_FLAG_UNSET (product, GST_BUFFER_FLAG_GAP);

  while ((meta = gst_buffer_iterate_meta (a, &state)) != NULL) {
    if (!gst_cl_move_meta (&geometry, meta, a, product) &&
        meta->info->transform_func != NULL && holds_for_product (self, meta))
      meta->info->transform_func (product, meta, a,
          g_quark_from_static_string ("gst-copy"), &whole);
  }
}

GstFlowReturn
gst_cl_multiplier_multiply (GstCLMultiplier *multiplier, GstBuffer *a,
    GstBuffer **product)
{
  GstCLRunner *runner = multiplier->runner;
  GstFlowReturn flow = multiplier->problem.media == GST_CL_MEDIA_AUDIO
      ? acquire_audio (multiplier, a, product)
      : gst_cl_output_pool_acquire (&runner->output, product);

  if (flow == GST_FLOW_OK && gst_buffer_n_memory (*product) > 0)
    flow = gst_cl_runner_process (runner, a, *product);
  if (flow == GST_FLOW_OK)
    copy_metadata (multiplier, a, *product);
  return flow;
}

gboolean
gst_cl_multiplier_drain (GstCLMultiplier *multiplier)
{
  g_autoptr (GError) error = NULL;

  if (multiplier->loader == NULL ||
      gst_cl_job_queue_drain (multiplier->loader, &error))
    return gst_cl_runner_drain (multiplier->runner);
  gst_cl_runner_fail (multiplier->runner, error);
  return FALSE;
}
