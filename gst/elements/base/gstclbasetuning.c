/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Plans that are chosen by measurement: when an element tunes, and how it comes
 * by the plan that tuning has found.
 *
 * An operation is first made with its default plan. The fingerprint of that
 * stands for the kernels' source, the settings and the limits, and is the key
 * to a measurement. If there is one, the operation is made again with its
 * variant. */

#include "gst/cl/tune/gstcltuner.h"
#include "gstclbasetransform-private.h"

/* A stream whose caps keep changing stops for no more searches than this. */
#define MAX_TUNINGS 4

gboolean
gst_cl_base_tuning_is_on_by_default (void)
{
  return g_strcmp0 (g_getenv ("GST_CL_TUNE"), "1") == 0;
}

void
gst_cl_base_tuning_start (GstCLBaseTransform *self)
{
  self->priv->awaits_tuning = FALSE;
  self->priv->n_tunings = 0;
  self->priv->avoids_measured_plans = FALSE;
}

static GstCLNumberType
number_type_of (const GstCaps *caps, const GstCLLayout *layout)
{
  GstCLNumberType type = gst_cl_number_type_of_layout (layout);
  GstMatrixInfo matrix;

  if (gst_cl_caps_are_audio (caps)) {
    const gchar *format =
        gst_structure_get_string (gst_caps_get_structure (caps, 0), "format");

    type.kind = format != NULL && format[0] == 'S' ? 'i' : 'f';
  } else if (gst_matrix_caps_is_matrix (caps) &&
      gst_matrix_info_from_caps (&matrix, caps, NULL)) {
    const GstMatrixTypeInfo *info = gst_matrix_type_get_info (matrix.type);

    type = (GstCLNumberType){ .kind = info->kind,
      .size = info->size,
      .depth = 8 * info->size };
  }
  return type;
}

typedef struct
{
  GstCLBaseTransform *element;
  const GstCLOpRequest *request;
} Trials;

static GstCLOp *
new_trial_op (gpointer data, const GstCLVariant *variant, GError **error)
{
  const Trials *trials = data;
  GstCLOpRequest request = *trials->request;
  GstCLOp *op = NULL;

  request.params.constraints.variant = *variant;
  request.is_query = request.params.is_trial = request.must_run = TRUE;
  request.previous = NULL;
  request.can_keep_previous = FALSE;
  gst_cl_base_op_new (trials->element, &request, &op, error);
  return op;
}

/* A flush or a change to READY waits for the streaming thread. */
static gboolean
is_cancelled (gpointer data)
{
  const Trials *trials = data;
  GstPad *pad = GST_BASE_TRANSFORM_SINK_PAD (trials->element);

  if (trials->request->is_query)
    return FALSE;

  GST_OBJECT_LOCK (pad);
  const gboolean is_flushing = GST_PAD_IS_FLUSHING (pad);
  GST_OBJECT_UNLOCK (pad);
  return is_flushing;
}

/* @op has the default plan. Returns FALSE if the search was cancelled. */
static gboolean
tune (GstCLBaseTransform *self, const GstCLOpRequest *request,
    const GstCLOp *op)
{
  Trials trials = { self, request };
  const GstCLTuning tuning = {
    .context = request->params.context,
    .constraints = request->params.constraints,
    .input = number_type_of (request->input.caps, &op->input.layout),
    .output = number_type_of (request->output.caps, &op->output.layout),
    .new_op = new_trial_op,
    .is_cancelled = is_cancelled,
    .data = &trials,
  };

  GST_INFO_OBJECT (self, "tuning for %" GST_PTR_FORMAT,
      (gpointer) request->input.caps);
  return gst_cl_tune (&tuning);
}

/* Gives @op, which has the default plan, the measured one if there is one that
 * works. @is_measured tells whether there was. After a failure @op is NULL. */
static gboolean
use_measurement (GstCLBaseTransform *self, const GstCLOpRequest *request,
    GstCLOp **op, gboolean *is_measured, GError **error)
{
  const guint64 key = gst_cl_tuning_key (*op, &request->params.constraints);
  GstCLOpRequest again = *request;
  GstCLMeasurement measurement;
  GstCLOp *varied = NULL;

  *is_measured = FALSE;
  if (!gst_cl_measurements_find (request->params.context->measurements, key,
          FALSE, &measurement))
    return TRUE;

  again.can_keep_previous = FALSE;
  again.params.constraints.variant = measurement.variant;
  if (!gst_cl_variant_is_default (&measurement.variant) &&
      gst_cl_base_op_new (self, &again, &varied, NULL)) {
    gst_cl_op_free (*op);
    *op = varied;
  }

  *is_measured = *op != NULL && (*op)->fingerprint == measurement.fingerprint;
  if (*is_measured)
    (*op)->measurement = measurement;
  if (*is_measured || *op != varied)
    return TRUE;

  /* These are not the kernels that were checked. The element has made them for
   * its latest properties, so the first operation may be out of date. */
  GST_INFO_OBJECT (self, "the measured plan does not fit");
  g_clear_pointer (op, gst_cl_op_free);
  again.params.constraints.variant = (GstCLVariant){ 0 };
  return gst_cl_base_op_new (self, &again, op, error);
}

static gboolean
can_be_measured (const GstCLOp *op, const GstCLOpRequest *request)
{
  return op != NULL && op != request->previous && op->fingerprint != 0;
}

gboolean
gst_cl_base_tuning_new_query_op (GstCLBaseTransform *self,
    const GstCLOpRequest *request, GstCLOp **op, GError **error)
{
  gboolean is_measured;

  if (!gst_cl_base_op_new (self, request, op, error))
    return FALSE;
  if (!can_be_measured (*op, request))
    return TRUE;
  if (g_atomic_int_get (&self->priv->tune))
    tune (self, request, *op);
  return use_measurement (self, request, op, &is_measured, error);
}

static gboolean
has_new_caps (GstCLBaseTransform *self, const GstCLOpRequest *request)
{
  return self->input.caps == NULL ||
      !gst_caps_is_equal (self->input.caps, request->input.caps) ||
      !gst_caps_is_equal (self->output.caps, request->output.caps);
}

/* Other changes of properties start no search, as they may come with every
 * buffer. */
static void
notice_reasons_to_tune (GstCLBaseTransform *self, const GstCLOpRequest *request)
{
  GstCLBaseTransformPrivate *priv = self->priv;

  if (g_atomic_int_compare_and_exchange (&priv->tune_is_new, TRUE, FALSE)) {
    priv->awaits_tuning = TRUE;
    priv->n_tunings = 0;
  }
  priv->awaits_tuning = g_atomic_int_get (&priv->tune) &&
      priv->n_tunings < MAX_TUNINGS &&
      (priv->awaits_tuning || has_new_caps (self, request));
}

gboolean
gst_cl_base_tuning_new_stream_op (GstCLBaseTransform *self,
    GstCLOpRequest request, GstCLOp **op, GError **error)
{
  GstCLBaseTransformPrivate *priv = self->priv;
  gboolean is_measured;

  notice_reasons_to_tune (self, &request);
  request.can_keep_previous &= !priv->awaits_tuning;
  request.params.precedes_tuning = priv->awaits_tuning;
  if (!gst_cl_base_op_new (self, &request, op, error))
    return FALSE;
  /* In passthrough, tuning waits for the first operation. */
  if (*op == NULL)
    return TRUE;

  const gboolean wants_tuning = priv->awaits_tuning;
  priv->awaits_tuning = FALSE;
  if (!can_be_measured (*op, &request) || priv->avoids_measured_plans)
    return TRUE;
  if (!use_measurement (self, &request, op, &is_measured, error))
    return FALSE;
  if (is_measured || !wants_tuning || *op == NULL)
    return TRUE;

  if (tune (self, &request, *op)) {
    priv->n_tunings++;
    return use_measurement (self, &request, op, &is_measured, error);
  }

  /* The search starts again with the first buffer after the flush. */
  priv->awaits_tuning = TRUE;
  gst_cl_base_transform_mark_changed (self);
  return TRUE;
}
