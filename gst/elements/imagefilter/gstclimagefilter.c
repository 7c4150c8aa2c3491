/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-climagefilter
 * @title: climagefilter
 *
 * Blurs, sharpens, denoises, pixelates, finds edges or applies a mask of your
 * own, on an OpenCL device, to whole frames, to regions of them, or as a matte
 * on the pad sink_matte says. YUV is filtered as it is, without conversion to
 * RGB.
 *
 * ## Example launch lines
 * |[
 * gst-launch-1.0 videotestsrc ! climagefilter sigma=3 ! autovideosink
 * gst-launch-1.0 videotestsrc ! climagefilter filter=pixelate \
 *     regions=80,60,160,120 ! autovideosink
 * ]|
 */

#include "gst/elements/base/gstclbasetransform.h"
#include "gstclimagefilter.h"
#include "gstclstencilop.h"

#define FORMATS \
  "{ RGBA, BGRA, ARGB, ABGR, RGBx, BGRx, xRGB, xBGR, I420, NV12, GRAY8, " \
  "YV12, NV21, Y42B, Y444, AYUV, YUY2, UYVY, RGB, BGR, P010_10LE, I420_10LE, " \
  "I422_10LE, Y444_10LE, ARGB64, RGBA64_LE, GRAY16_LE, GRAY16_BE }"

#define CAPS GST_CL_VIDEO_CAPS (FORMATS) "; " GST_CL_MATRIX_CAPS_OF ("float32")

#define gst_cl_image_filter_parent_class parent_class
G_DEFINE_FINAL_TYPE (GstCLImageFilter, gst_cl_image_filter,
    GST_TYPE_CL_BASE_TRANSFORM)
GST_CL_ELEMENT_DEFINE (climagefilter, gst_cl_image_filter_get_type ())

static gboolean
expects_matte (GstCLImageFilter *self, const GstCLOpRequest *request)
{
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (GST_ELEMENT (self), GST_CL_MATTE_PAD);

  if (request->is_query)
    return pad != NULL;
  /* Once frames flow, the pad counts from the first that was paired with it. */
  if (!self->has_paired)
    self->has_matte_pad = pad != NULL;
  return self->has_matte_pad;
}

/* What sampling=auto lets tuning try. */
static const GstCLSampling alternatives[] = { GST_CL_SAMPLING_IMAGE,
  GST_CL_SAMPLING_BUFFER };

/* For tuning: a quarter of the frame, and a small region in a corner. */
static GArray *
new_trial_areas (const GstCLLayout *frame)
{
  const gdouble width = frame->width;
  const gdouble height = frame->height;
  const GstCLRoi areas[] = {
    { .box = { { width / 4, height / 4 }, { width / 2, height / 2 } } },
    { .box = { { 0, height * 7 / 8 }, { width / 8, height / 8 } } },
  };

  return g_array_append_vals (g_array_new (FALSE, FALSE, sizeof *areas), areas,
      G_N_ELEMENTS (areas));
}

static gboolean
set_trial_matte (GstCLMatte *matte, GError **error)
{
  GstCLMatteFormat bytes = { .type = GST_CL_MATTE_BYTES, .range = G_MAXUINT8 };

  gst_cl_layout_init_matrix (&bytes.layout, 32, 32, 1, 1);
  return gst_cl_matte_set_format (matte, &bytes, error);
}

static GstCLOp *
new_stencil_op (const GstCLOpRequest *request, GstVideoColorRange range,
    gboolean fields, GstCLFilterSettings settings, GstCLSelection selection,
    GError **error)
{
  const guint n_alternatives = settings.sampling == GST_CL_SAMPLING_AUTO
      ? G_N_ELEMENTS (alternatives)
      : 0;
  const guint alternative = request->params.constraints.variant.alternative;
  g_autoptr (GArray) trial_areas = NULL;

  if (alternative > 0 && alternative <= n_alternatives)
    settings.sampling = alternatives[alternative - 1];
  if (request->params.is_trial && selection.areas != NULL)
    selection.areas = trial_areas = new_trial_areas (&request->input.layout);

  g_autoptr (GstCLOp) op =
      gst_cl_stencil_op_new (&request->params, &request->input.layout, range,
          fields, &settings, &selection, request->previous, error);
  if (op == NULL ||
      (request->params.is_trial && selection.has_matte &&
          !set_trial_matte (gst_cl_stencil_op_get_matte (op), error)))
    return NULL;

  /* One program may serve windows of any size, whose best plans differ. */
  const guint64 window[] = { (guint64) MIN (settings.sigma, G_MAXUINT),
    settings.radius, settings.block_size, settings.mask_width,
    settings.mask_height };
  gst_cl_fingerprint_add_numbers (request->params.fingerprint, window,
      G_N_ELEMENTS (window));
  op->n_alternatives = n_alternatives;
  op->rounds = !gst_cl_filter_get_code (&settings).ranks;
  return g_steal_pointer (&op);
}

static gboolean
new_op_for (GstCLImageFilter *self, const GstCLFilterValues *values,
    gboolean whole, const GstCLOpRequest *request, GstCLOp **op, GError **error)
{
  const GstCLRegionRules *rules = &values->rules;
  GstCLSelection selection = rules->selection;
  /* A matrix has no colour range and no fields. */
  GstVideoInfo info = { 0 };

  if (!gst_cl_filter_check (&values->settings, error) ||
      (!gst_matrix_caps_is_matrix (request->input.caps) &&
          !gst_cl_video_info_from_caps (&info, request->input.caps, error)))
    return FALSE;
  if (gst_cl_filter_is_identity (&values->settings) && !request->must_run)
    return TRUE;

  const gboolean fields =
      info.interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
      (info.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
          g_atomic_int_get (&self->frame_is_interlaced));
  if (!whole &&
      (gst_cl_region_spec_is_set (rules->regions) ||
          gst_cl_region_spec_is_set (rules->roi_type)))
    selection.areas = self->selector.areas;
  selection.has_matte = !whole && expects_matte (self, request);
  *op = new_stencil_op (request, info.colorimetry.range, fields,
      values->settings, selection, error);
  return *op != NULL;
}

static void
settle (GstCLImageFilter *self, const GstCLFilterValues *wanted,
    const GstCLFilterValues *chosen, gboolean whole)
{
  gst_cl_filter_properties_settle (self, wanted, chosen);
  gst_cl_filter_values_clear (&self->good);
  self->good = gst_cl_filter_values_combine (chosen, chosen);
  self->filters_whole = whole;
}

/* Changes are judged together when a buffer needs them, so that sigma and
 * radius, say, can be set in either order. If they are what fails, the last
 * good filter is used, or the whole frame is filtered, or both. Regions are
 * never taken back, since the old ones may not cover what is to be hidden. */
static gboolean
new_op_or_fallback (GstCLImageFilter *self, const GstCLFilterValues *wanted,
    const GstCLOpRequest *request, GstCLOp **op, GError **error)
{
  static const struct
  {
    gboolean has_last_filter;
    gboolean whole;
    const gchar *consequence;
  } attempts[] = {
    { FALSE, FALSE, NULL },
    { TRUE, FALSE, "The last good setting stays." },
    { FALSE, TRUE, "Until then, frames are filtered whole." },
    { TRUE, TRUE, "The last good filter stays, on whole frames." },
  };
  const gboolean has_changed = wanted->serial != self->good.serial ||
      wanted->mask != self->good.mask ||
      (request->previous != NULL && !self->filters_whole &&
          self->has_matte_pad !=
              (gst_cl_stencil_op_get_matte (request->previous) != NULL));
  const guint n_attempts =
      has_changed || self->filters_whole ? G_N_ELEMENTS (attempts) : 1;
  g_autoptr (GError) refusal = NULL;

  for (guint i = 0; i < n_attempts; i++) {
    g_auto (GstCLFilterValues) chosen =
        gst_cl_filter_values_combine (attempts[i].has_last_filter ? &self->good
                                                                  : wanted,
            wanted);

    if (!new_op_for (self, &chosen, attempts[i].whole, request, op,
            i == 0 ? &refusal : NULL))
      continue;
    if (refusal != NULL && has_changed &&
        (attempts[i].has_last_filter || !self->filters_whole))
      GST_CL_POST_WARNING (self, refusal, attempts[i].consequence);
    settle (self, wanted, &chosen, attempts[i].whole);
    return TRUE;
  }
  g_propagate_error (error, g_steal_pointer (&refusal));
  return FALSE;
}

static gboolean
gst_cl_image_filter_new_op (GstCLBaseTransform *element,
    const GstCLOpRequest *request, GstCLOp **op, GError **error)
{
  GstCLImageFilter *self = GST_CL_IMAGE_FILTER (element);
  g_auto (GstCLFilterValues) wanted = { 0 };

  /* A refused launch asks for a new operation after the areas are selected. */
  if (!request->is_query && self->is_in_frame)
    return new_op_for (self, &self->good, self->filters_whole, request, op,
        error);
  if (!gst_cl_filter_properties_snapshot (self, &wanted, error))
    return FALSE;
  if (request->is_query)
    return new_op_for (self, &wanted, FALSE, request, op, error);
  return new_op_or_fallback (self, &wanted, request, op, error);
}

static gboolean
gst_cl_image_filter_prepare_op (GstCLBaseTransform *base, GstCLOp *op,
    GstBuffer *input, GError **error)
{
  GstCLImageFilter *self = GST_CL_IMAGE_FILTER (base);
  GstCLMatte *matte = gst_cl_stencil_op_get_matte (op);

  return matte == NULL ||
      gst_cl_matte_input_load (&self->matte, op, matte,
          self->selector.is_in_doubt, base->job_queue, error);
}

static GstPad *
gst_cl_image_filter_request_new_pad (GstElement *element,
    GstPadTemplate *template, const gchar *name, const GstCaps *caps)
{
  g_atomic_int_set (&GST_CL_IMAGE_FILTER (element)->matte_pad_is_unnamed,
      name == NULL);
  return GST_ELEMENT_CLASS (parent_class)
      ->request_new_pad (element, template, name, caps);
}

/* A link that the sink pad refuses goes to the matte pad without a word, and
 * then no frame would ever come. */
static gboolean
gst_cl_image_filter_check_side_input (GstCLBaseTransform *base, GstCaps *caps,
    GstBuffer *buffer, GError **error)
{
  GstPad *sinkpad = GST_BASE_TRANSFORM_SINK_PAD (base);
  g_autoptr (GstCaps) frames = gst_pad_get_pad_template_caps (sinkpad);

  if (buffer != NULL || gst_pad_is_linked (sinkpad) ||
      !g_atomic_int_get (&GST_CL_IMAGE_FILTER (base)->matte_pad_is_unnamed) ||
      gst_caps_can_intersect (caps, frames))
    return gst_cl_matte_input_check (caps, buffer, error);

  g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
      "Tensors of uint8 can only be a matte, and there is nothing to filter. "
      "To filter them, convert them with matrixparse type=float32.");
  return FALSE;
}

static GstCaps *
gst_cl_image_filter_get_side_caps (GstCLBaseTransform *base)
{
  return gst_cl_matte_input_get_caps ();
}

/* Without a matte, a frame is filtered whole. */
static gboolean
gst_cl_image_filter_has_side_default (GstCLBaseTransform *base)
{
  return TRUE;
}

static gboolean
gst_cl_image_filter_set_side_inputs (GstCLBaseTransform *base,
    const GstCLSideInput *inputs, guint n_inputs)
{
  GstCLImageFilter *self = GST_CL_IMAGE_FILTER (base);

  if (self->has_matte_pad != (n_inputs > 0))
    gst_cl_base_transform_mark_changed (base);
  self->has_matte_pad = n_inputs > 0;
  self->has_paired = TRUE;
  if (n_inputs > 0)
    gst_cl_matte_input_set (&self->matte, inputs->sample);
  else
    gst_cl_matte_input_clear (&self->matte);
  return TRUE;
}

static void
gst_cl_image_filter_before_transform (GstBaseTransform *base, GstBuffer *buffer)
{
  GstCLImageFilter *self = GST_CL_IMAGE_FILTER (base);
  const gboolean interlaced =
      GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);

  if (g_atomic_int_compare_and_exchange (&self->frame_is_interlaced,
          !interlaced, interlaced))
    gst_cl_base_transform_mark_changed (&self->parent);
}

/* The detections of a frame that QoS drops are held too. */
static GstFlowReturn
gst_cl_image_filter_submit_input_buffer (GstBaseTransform *base,
    gboolean discont, GstBuffer *input)
{
  GstCLImageFilter *self = GST_CL_IMAGE_FILTER (base);
  g_autoptr (GstBuffer) frame = gst_buffer_ref (input);
  g_autoptr (GError) error = NULL;
  const GstFlowReturn flow = GST_BASE_TRANSFORM_CLASS (parent_class)
                                 ->submit_input_buffer (base, discont, input);

  if (flow < GST_FLOW_OK ||
      gst_cl_region_selector_select (&self->selector, &self->good.rules, frame,
          &self->parent.input.layout, &base->segment, &error))
    return flow;

  gst_clear_buffer (&base->queued_buf);
  GST_CL_POST_ERROR (self, error);
  return GST_FLOW_ERROR;
}

static GstFlowReturn
gst_cl_image_filter_transform (GstBaseTransform *base, GstBuffer *input,
    GstBuffer *output)
{
  GstCLImageFilter *self = GST_CL_IMAGE_FILTER (base);

  self->is_in_frame = TRUE;
  const GstFlowReturn flow =
      GST_BASE_TRANSFORM_CLASS (parent_class)->transform (base, input, output);
  self->is_in_frame = FALSE;
  return flow;
}

static gboolean
gst_cl_image_filter_sink_event (GstBaseTransform *base, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP ||
      GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START)
    gst_cl_region_selector_reset (&GST_CL_IMAGE_FILTER (base)->selector);
  return GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (base, event);
}

static gboolean
gst_cl_image_filter_start (GstCLBaseTransform *base, GError **error)
{
  GstCLImageFilter *self = GST_CL_IMAGE_FILTER (base);
  g_auto (GstCLFilterValues) first = { 0 };
  g_autoptr (GError) unused = NULL;

  if (!gst_cl_filter_properties_snapshot (self, &first, error) ||
      !gst_cl_region_rules_check (&first.rules, error) ||
      !gst_cl_filter_check (&first.settings, error))
    return FALSE;
  if (!gst_cl_filter_properties_check_used (self, &first.settings, &unused))
    GST_CL_POST_WARNING (base, unused, NULL);

  settle (self, &first, &first, FALSE);
  self->selector.has_warned = FALSE;
  return TRUE;
}

static void
gst_cl_image_filter_stop (GstCLBaseTransform *base)
{
  GstCLImageFilter *self = GST_CL_IMAGE_FILTER (base);

  gst_cl_matrix_property_unload (&self->mask);
  gst_cl_filter_values_clear (&self->good);
  gst_cl_region_selector_reset (&self->selector);
  gst_cl_matte_input_clear (&self->matte);
  self->has_paired = FALSE;
}

static void
gst_cl_image_filter_finalize (GObject *object)
{
  GstCLImageFilter *self = GST_CL_IMAGE_FILTER (object);

  gst_cl_filter_values_clear (&self->values);
  gst_cl_matrix_property_clear (&self->mask);
  gst_cl_region_selector_clear (&self->selector);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
gst_cl_image_filter_class_init (GstCLImageFilterClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstCLBaseTransformClass *transform_class =
      GST_CL_BASE_TRANSFORM_CLASS (klass);

  object_class->finalize = gst_cl_image_filter_finalize;
  gst_cl_filter_properties_install (object_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL image filter", "Filter/Effect/Video",
      "Blurs, sharpens, denoises, pixelates, finds edges or applies a mask",
      GST_CL_AUTHORS);
  gst_cl_base_transform_class_add_pads (transform_class, CAPS, CAPS);

  base_class->sink_event = gst_cl_image_filter_sink_event;
  base_class->submit_input_buffer = gst_cl_image_filter_submit_input_buffer;
  base_class->before_transform = gst_cl_image_filter_before_transform;
  base_class->transform = gst_cl_image_filter_transform;
  transform_class->start = gst_cl_image_filter_start;
  transform_class->stop = gst_cl_image_filter_stop;
  transform_class->new_op = gst_cl_image_filter_new_op;
  transform_class->prepare_op = gst_cl_image_filter_prepare_op;
  transform_class->check_side_input = gst_cl_image_filter_check_side_input;
  transform_class->get_side_caps = gst_cl_image_filter_get_side_caps;
  transform_class->has_side_default = gst_cl_image_filter_has_side_default;
  transform_class->set_side_inputs = gst_cl_image_filter_set_side_inputs;
  gst_cl_base_transform_class_add_side_pad (transform_class, GST_CL_MATTE_PAD,
      GST_CL_MATTE_CAPS);
  GST_ELEMENT_CLASS (klass)->request_new_pad =
      gst_cl_image_filter_request_new_pad;
}

static void
gst_cl_image_filter_init (GstCLImageFilter *self)
{
  gst_cl_filter_properties_init (self);
  gst_cl_region_selector_init (&self->selector, GST_ELEMENT (self));
}
