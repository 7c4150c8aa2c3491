/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-clpreprocess
 * @title: clpreprocess
 *
 * Turns video into a neural network's input on an OpenCL device. It converts,
 * crops, resizes, letterboxes, normalises and reorders in one pass, for whole
 * frames or for batches of regions. A GstCLPlacementMeta on each buffer says
 * where its entries came from.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc ! clpreprocess width=224 height=224 \
 *     fit=center-crop crop-ratio=0.875 mean=0.485,0.456,0.406 \
 *     std=0.229,0.224,0.225 ! fakesink
 * ]|
 */

#include <string.h>

#include "gst/elements/base/gstclbasetransform.h"
#include "gstclplacement.h"
#include "gstclscaling.h"
#include "op/gstclconvertop.h"

#define GST_TYPE_CL_PREPROCESS (gst_cl_preprocess_get_type ())
G_DECLARE_FINAL_TYPE (GstCLPreprocess, gst_cl_preprocess, GST, CL_PREPROCESS,
    GstCLBaseTransform)

struct _GstCLPreprocess
{
  GstCLBaseTransform parent;

  /* Guarded by the object lock. @serial counts the changes. */
  GstCLPreprocessValues wanted;
  guint serial;

  /* The rest is for the streaming thread. */
  GstCLPreprocessSettings *settings;
  gboolean frame_is_interlaced;
  /* The operation has been made or updated since those two last changed. */
  gboolean op_is_current;
  gboolean needs_new_caps;
  gboolean has_warned;
  /* Those of the operation. */
  GstCLFitting fitting;
  gboolean has_placements;

  /* The frame that still has entries to give, or NULL, and the first of them.
   */
  GstBuffer *frame;
  GstCLEntries entries;
  guint next_entry;
};

#define gst_cl_preprocess_parent_class parent_class
G_DEFINE_FINAL_TYPE (GstCLPreprocess, gst_cl_preprocess,
    GST_TYPE_CL_BASE_TRANSFORM)
GST_CL_ELEMENT_DEFINE (clpreprocess, GST_TYPE_CL_PREPROCESS)

/* Fills zeroed @values, and returns the serial. */
static guint
get_wanted (GstCLPreprocess *self, GstCLPreprocessValues *values)
{
  GST_OBJECT_LOCK (self);
  gst_cl_preprocess_values_init (values, &self->wanted);
  const guint serial = self->serial;
  GST_OBJECT_UNLOCK (self);
  return serial;
}

static GstCLPreprocessSettings *
parse_wanted (GstCLPreprocess *self, GError **error)
{
  g_auto (GstCLPreprocessValues) values = { 0 };

  get_wanted (self, &values);
  return gst_cl_preprocess_settings_new (&values, error);
}

static GstCaps *
offer_for (const GstCaps *input)
{
  g_autoptr (GstCaps) plain = gst_cl_tensor_caps_map (GST_PAD_SINK, input);

  return gst_cl_caps_in_both_memories (plain);
}

static GstCaps *
gst_cl_preprocess_map_caps (GstCLBaseTransform *base, GstPadDirection direction,
    const GstCaps *caps)
{
  return gst_cl_tensor_caps_map (direction, caps);
}

static GstCaps *
gst_cl_preprocess_fixate_caps (GstBaseTransform *base,
    GstPadDirection direction, GstCaps *caps, GstCaps *other)
{
  GstCLTensorShape shape = GST_CL_PREPROCESS (base)->settings->shape;
  g_autoptr (GstCaps) allowed = other;
  g_autoptr (GError) error = NULL;

  /* Without a peer, GstBaseTransform proposes passthrough. */
  if (!gst_matrix_caps_is_matrix (allowed))
    gst_caps_take (&allowed, offer_for (caps));

  GstCaps *chosen = gst_cl_tensor_caps_choose (&shape, caps, allowed, &error);

  if (chosen != NULL)
    return chosen;
  GST_CL_POST_ERROR (base, error);
  return gst_caps_new_empty ();
}

/* If nothing suits, new_op gets all that is allowed, and says why. */
static GstCaps *
gst_cl_preprocess_predict_caps (GstCLBaseTransform *base, const GstCaps *input,
    const GstCaps *allowed)
{
  g_autoptr (GstCLPreprocessSettings) settings =
      parse_wanted (GST_CL_PREPROCESS (base), NULL);
  g_autoptr (GstCaps) all = gst_caps_copy (allowed);
  GstCaps *chosen = settings != NULL
      ? gst_cl_tensor_caps_choose (&settings->shape, input, all, NULL)
      : NULL;

  return chosen != NULL ? chosen : g_steal_pointer (&all);
}

static GstCaps *
ask_downstream (GstCLPreprocess *self, const GstCaps *input, GError **error)
{
  GstPad *pad = GST_BASE_TRANSFORM_SRC_PAD (self);
  GstCLTensorShape shape = self->settings->shape;
  g_autoptr (GstCaps) offer = offer_for (input);

  if (!gst_matrix_check_peer (pad, error))
    return NULL;

  g_autoptr (GstCaps) allowed = gst_pad_peer_query_caps (pad, offer);
  return gst_cl_tensor_caps_choose (&shape, input, allowed, error);
}

static gboolean
describe_work (GstCLConvertParams *params, GstCLFitting *fitting,
    const GstCaps *caps, GstCaps *allowed,
    const GstCLPreprocessSettings *settings, gboolean frame_is_interlaced,
    GError **error)
{
  const GstCLPictureSize frame = gst_cl_picture_size_from_caps (caps, NULL);
  GstCLTensorShape shape = settings->shape;
  g_autoptr (GstCaps) output =
      gst_cl_tensor_caps_choose (&shape, caps, allowed, error);

  if (output == NULL || !gst_cl_check_fields (caps, error) ||
      !gst_cl_preprocess_settings_check_range (settings, shape.type, error))
    return FALSE;

  *params = (GstCLConvertParams){
    .method = settings->method,
    .peak = gst_cl_caps_get_peak (caps),
    .border_color = settings->border_color,
    .has_fields = gst_cl_frame_has_fields (caps, frame_is_interlaced),
    .tensor = {
      .type = shape.type,
      .batch_size = shape.batch_size,
      .has_placements = shape.batch_size > 1 ||
          gst_cl_preprocess_settings_have_regions (settings),
    },
  };
  memcpy (params->tensor.mean, settings->mean, sizeof settings->mean);
  memcpy (params->tensor.std, settings->std, sizeof settings->std);

  g_autoptr (GstCaps) entry = gst_cl_tensor_shape_to_frame_caps (&shape);
  if (!gst_cl_convert_frame_from_caps (&params->input, caps, error) ||
      !gst_cl_convert_frame_from_caps (&params->output, entry, error))
    return FALSE;

  params->is_full = gst_cl_color_mode_is_full (settings->color_mode,
      &params->input.colorimetry, &params->output.colorimetry);
  *fitting = (GstCLFitting){ settings->fit, settings->crop_ratio,
    { (gint) shape.width, (gint) shape.height }, { frame.par_n, frame.par_d } };
  gst_cl_fitting_describe (fitting, params);
  return TRUE;
}

/* While the input caps stay, this makes the operation, to see if it works. New
 * caps get theirs when they are negotiated. */
static gboolean
try_settings (GstCLPreprocess *self, GstCaps *caps, gboolean has_new_shape,
    GError **error)
{
  GstCLBaseTransform *base = &self->parent;
  const gboolean has_new_input =
      base->input.caps == NULL || !gst_caps_is_equal (caps, base->input.caps);
  g_autoptr (GstCaps) output = has_new_input || has_new_shape
      ? ask_downstream (self, caps, error)
      : gst_caps_ref (base->output.caps);
  GstCLConvertParams params;
  GstCLFitting fitting;

  self->op_is_current = FALSE;
  if (output == NULL)
    return FALSE;
  if (has_new_input)
    return describe_work (&params, &fitting, caps, output, self->settings,
               self->frame_is_interlaced, error) &&
        gst_cl_convert_op_check_tensor (&params, &base->context->device.limits,
            error);

  const gboolean has_new_output =
      !gst_caps_is_equal (output, base->output.caps);
  if (!gst_cl_base_transform_replace_op (base, caps, output, error))
    return FALSE;
  self->needs_new_caps = has_new_output;
  return TRUE;
}

/* Makes @values the settings, if they work with these input @caps. */
static gboolean
adopt (GstCLPreprocess *self, const GstCLPreprocessValues *values,
    GstCaps *caps, GError **error)
{
  g_autoptr (GstCLPreprocessSettings) good = self->settings;

  self->settings = gst_cl_preprocess_settings_new (values, error);
  if (self->settings != NULL &&
      try_settings (self, caps,
          memcmp (&self->settings->shape, &good->shape, sizeof good->shape) !=
              0,
          error))
    return TRUE;

  g_clear_pointer (&self->settings, gst_cl_preprocess_settings_free);
  self->settings = g_steal_pointer (&good);
  return FALSE;
}

/* A model's settings belong together, and are refused together. New regions
 * still apply. */
static void
adopt_regions (GstCLPreprocess *self, const GstCLPreprocessValues *wanted,
    GstCaps *caps)
{
  g_auto (GstCLPreprocessValues) values = { 0 };

  gst_cl_preprocess_values_init (&values, &self->settings->values);
  gst_cl_preprocess_values_copy_regions (&values, wanted);
  adopt (self, &values, caps, NULL);
}

static gboolean
gst_cl_preprocess_choose_settings (GstCLBaseTransform *base, GstCaps *caps,
    GError **error)
{
  GstCLPreprocess *self = GST_CL_PREPROCESS (base);
  g_auto (GstCLPreprocessValues) wanted = { 0 };
  const guint serial = get_wanted (self, &wanted);
  g_autoptr (GError) refusal = NULL;

  self->needs_new_caps = FALSE;
  if (adopt (self, &wanted, caps, &refusal))
    return TRUE;
  if (base->input.caps == NULL || !try_settings (self, caps, FALSE, NULL)) {
    g_propagate_error (error, g_steal_pointer (&refusal));
    return FALSE;
  }
  adopt_regions (self, &wanted, caps);

  /* The refused properties go back, unless the application has set any since.
   */
  GST_OBJECT_LOCK (self);
  if (self->serial == serial) {
    gst_cl_preprocess_values_clear (&self->wanted);
    gst_cl_preprocess_values_init (&self->wanted, &self->settings->values);
  }
  GST_OBJECT_UNLOCK (self);
  GST_CL_POST_REFUSAL (self, refusal);
  return TRUE;
}

static gboolean
gst_cl_preprocess_commit_settings (GstCLBaseTransform *base)
{
  return GST_CL_PREPROCESS (base)->needs_new_caps;
}

/* For tuning: a full batch of regions of several sizes, or the whole frame. */
static void
place_trial_entries (GstCLOp *op, const GstCLConvertParams *params,
    const GstCLFitting *fitting, gboolean has_regions)
{
  const GstCLLayout *frame = &params->input.layout;
  const guint count = has_regions ? params->tensor.batch_size : 1;
  g_autofree GstCLPlacement *placements = g_new (GstCLPlacement, count);

  for (guint i = 0; i < count; i++) {
    const guint parts = has_regions ? 3 + i % 6 : 1;
    const GstVideoRectangle source = {
      .x = (gint) (frame->width / parts * (i % parts)),
      .y = (gint) (frame->height / parts * (i / 2 % parts)),
      .w = (gint) MAX (frame->width / parts, 1),
      .h = (gint) MAX (frame->height / parts, 1),
    };

    placements[i] = gst_cl_fitting_place (fitting, source);
  }
  gst_cl_convert_op_set_placements (op, placements, count);
}

static gboolean
gst_cl_preprocess_new_op (GstCLBaseTransform *base,
    const GstCLOpRequest *request, GstCLOp **op, GError **error)
{
  GstCLPreprocess *self = GST_CL_PREPROCESS (base);
  const gboolean is_query = request->is_query;
  g_autoptr (GstCLPreprocessSettings) wanted =
      is_query ? parse_wanted (self, error) : NULL;
  GstCLConvertParams params;
  GstCLFitting fitting;

  if (request->can_keep_previous && self->op_is_current) {
    *op = request->previous;
    return TRUE;
  }
  if ((is_query && wanted == NULL) ||
      !describe_work (&params, &fitting, request->input.caps,
          request->output.caps, is_query ? wanted : self->settings,
          !is_query && self->frame_is_interlaced, error))
    return FALSE;

  *op = gst_cl_convert_op_new (&request->params, &params,
      request->can_keep_previous ? request->previous : NULL, error);
  if (*op != NULL && request->params.is_trial && params.tensor.has_placements)
    place_trial_entries (*op, &params, &fitting,
        gst_cl_preprocess_settings_have_regions (wanted));
  if (*op != NULL && !is_query) {
    self->op_is_current = TRUE;
    self->fitting = fitting;
    self->has_placements = params.tensor.has_placements;
  }
  return *op != NULL;
}

/* The entries of the buffer that is being made. */
static guint
count_next_entries (const GstCLPreprocess *self)
{
  return MIN (self->entries.placements->len - self->next_entry,
      self->settings->shape.batch_size);
}

static gboolean
gst_cl_preprocess_prepare_op (GstCLBaseTransform *base, GstCLOp *op,
    GstBuffer *input, GError **error)
{
  GstCLPreprocess *self = GST_CL_PREPROCESS (base);

  op->input.is_repeated = self->next_entry > 0;
  if (self->has_placements)
    gst_cl_convert_op_set_placements (op,
        &g_array_index (self->entries.placements, GstCLPlacement,
            self->next_entry),
        count_next_entries (self));
  return TRUE;
}

static gboolean
find_entries (GstCLPreprocess *self)
{
  g_autoptr (GError) warning = NULL;
  g_autoptr (GError) error = NULL;

  self->next_entry = 0;
  if (!gst_cl_entries_find (&self->entries, self->frame,
          &self->parent.input.layout, self->settings, &self->fitting, &warning,
          &error))
    GST_CL_POST_ERROR (self, error);
  if (warning != NULL && !self->has_warned)
    GST_CL_POST_WARNING (self, warning, "Such detections are left out.");
  self->has_warned |= warning != NULL;
  return error == NULL;
}

/* An event has no flow return, so this works out the one that a buffer would
 * have got. */
static GstFlowReturn
push_gap (GstCLPreprocess *self, const GstBuffer *frame)
{
  GstPad *pad = GST_BASE_TRANSFORM_SRC_PAD (self);

  GST_LOG_OBJECT (self, "buffer %p has no regions", (gconstpointer) frame);
  if (GST_BUFFER_PTS_IS_VALID (frame) &&
      gst_pad_push_event (pad,
          gst_event_new_gap (GST_BUFFER_PTS (frame),
              GST_BUFFER_DURATION (frame))))
    return GST_FLOW_OK;

  g_autoptr (GstPad) peer = gst_pad_get_peer (pad);
  if (peer == NULL)
    return GST_FLOW_NOT_LINKED;

  GST_OBJECT_LOCK (peer);
  const GstFlowReturn flow = GST_PAD_IS_FLUSHING (peer) ? GST_FLOW_FLUSHING
      : GST_PAD_IS_EOS (peer)                           ? GST_FLOW_EOS
                                                        : GST_FLOW_OK;
  GST_OBJECT_UNLOCK (peer);
  return flow;
}

static GstFlowReturn
make_next_tensor (GstCLPreprocess *self, GstBuffer **output)
{
  GstBaseTransform *base = GST_BASE_TRANSFORM (self);
  const guint count = count_next_entries (self);

  base->queued_buf = gst_buffer_ref (self->frame);

  const GstFlowReturn flow =
      GST_BASE_TRANSFORM_CLASS (parent_class)->generate_output (base, output);
  if (flow != GST_FLOW_OK)
    return flow;

  if (self->next_entry > 0)
    GST_BUFFER_FLAG_UNSET (*output, GST_BUFFER_FLAG_DISCONT);
  gst_cl_placement_meta_add (*output, &self->entries, self->next_entry, count);
  self->next_entry += count;
  return GST_FLOW_OK;
}

/* GstBaseTransform calls this after each frame, until it gives no buffer. */
static GstFlowReturn
gst_cl_preprocess_generate_output (GstBaseTransform *base, GstBuffer **output)
{
  GstCLPreprocess *self = GST_CL_PREPROCESS (base);
  GstFlowReturn flow = GST_FLOW_OK;

  if (base->queued_buf != NULL) {
    gst_clear_buffer (&self->frame);
    self->frame = g_steal_pointer (&base->queued_buf);
    if (!find_entries (self))
      flow = GST_FLOW_ERROR;
    else if (self->entries.placements->len == 0)
      flow = push_gap (self, self->frame);
  }

  if (self->frame != NULL && count_next_entries (self) > 0)
    flow = make_next_tensor (self, output);
  if (flow != GST_FLOW_OK || count_next_entries (self) == 0)
    gst_clear_buffer (&self->frame);
  return flow;
}

static void
gst_cl_preprocess_before_transform (GstBaseTransform *base, GstBuffer *frame)
{
  GstCLPreprocess *self = GST_CL_PREPROCESS (base);
  const gboolean is_interlaced =
      GST_BUFFER_FLAG_IS_SET (frame, GST_VIDEO_BUFFER_FLAG_INTERLACED);

  if (is_interlaced != self->frame_is_interlaced)
    gst_cl_base_transform_mark_changed (&self->parent);
  self->frame_is_interlaced = is_interlaced;
}

/* A push that fails leaves the rest of its frame undone. */
static gboolean
gst_cl_preprocess_sink_event (GstBaseTransform *base, GstEvent *event)
{
  if (GST_EVENT_IS_SERIALIZED (event))
    gst_clear_buffer (&GST_CL_PREPROCESS (base)->frame);
  return GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (base, event);
}

static gboolean
gst_cl_preprocess_start (GstCLBaseTransform *base, GError **error)
{
  GstCLPreprocess *self = GST_CL_PREPROCESS (base);

  self->has_warned = FALSE;
  self->settings = parse_wanted (self, error);
  return self->settings != NULL;
}

static void
gst_cl_preprocess_stop (GstCLBaseTransform *base)
{
  GstCLPreprocess *self = GST_CL_PREPROCESS (base);

  gst_clear_buffer (&self->frame);
  g_clear_pointer (&self->settings, gst_cl_preprocess_settings_free);
}

static void
gst_cl_preprocess_set_property (GObject *object, guint id, const GValue *value,
    GParamSpec *pspec)
{
  GstCLPreprocess *self = GST_CL_PREPROCESS (object);
  g_autoptr (GError) error = NULL;

  if (gst_cl_base_transform_is_started (&self->parent) &&
      !gst_cl_preprocess_value_check (id, value, &error)) {
    GST_CL_POST_REFUSAL (self, error);
    return;
  }

  GST_OBJECT_LOCK (self);
  g_value_copy (value, &self->wanted.by_id[id]);
  self->serial++;
  GST_OBJECT_UNLOCK (self);
  gst_cl_base_transform_mark_changed (&self->parent);
}

static void
gst_cl_preprocess_get_property (GObject *object, guint id, GValue *value,
    GParamSpec *pspec)
{
  GST_OBJECT_LOCK (object);
  g_value_copy (&GST_CL_PREPROCESS (object)->wanted.by_id[id], value);
  GST_OBJECT_UNLOCK (object);
}

static void
gst_cl_preprocess_finalize (GObject *object)
{
  GstCLPreprocess *self = GST_CL_PREPROCESS (object);

  gst_cl_preprocess_values_clear (&self->wanted);
  gst_cl_entries_clear (&self->entries);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
gst_cl_preprocess_class_init (GstCLPreprocessClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstCLBaseTransformClass *transform_class =
      GST_CL_BASE_TRANSFORM_CLASS (klass);

  object_class->set_property = gst_cl_preprocess_set_property;
  object_class->get_property = gst_cl_preprocess_get_property;
  object_class->finalize = gst_cl_preprocess_finalize;
  gst_cl_preprocess_install_properties (object_class);
  gst_cl_placement_meta_register ();

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL neural network preprocessor", "Filter/Converter/Video/Tensor",
      "Converts, resizes and normalises frames or regions into tensors",
      GST_CL_AUTHORS);
  gst_cl_base_transform_class_add_pads (transform_class,
      GST_CL_VIDEO_CAPS (GST_CL_CONVERT_FORMATS), GST_CL_MATRIX_CAPS);

  base_class->fixate_caps = gst_cl_preprocess_fixate_caps;
  base_class->before_transform = gst_cl_preprocess_before_transform;
  base_class->generate_output = gst_cl_preprocess_generate_output;
  base_class->sink_event = gst_cl_preprocess_sink_event;
  transform_class->start = gst_cl_preprocess_start;
  transform_class->stop = gst_cl_preprocess_stop;
  transform_class->new_op = gst_cl_preprocess_new_op;
  transform_class->prepare_op = gst_cl_preprocess_prepare_op;
  transform_class->map_caps = gst_cl_preprocess_map_caps;
  transform_class->predict_caps = gst_cl_preprocess_predict_caps;
  transform_class->choose_settings = gst_cl_preprocess_choose_settings;
  transform_class->commit_settings = gst_cl_preprocess_commit_settings;
  transform_class->takes_crop_meta = TRUE;
}

static void
gst_cl_preprocess_init (GstCLPreprocess *self)
{
  gst_cl_preprocess_values_init (&self->wanted, NULL);
  gst_cl_entries_init (&self->entries);
}
