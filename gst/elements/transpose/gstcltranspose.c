/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-cltranspose
 * @title: cltranspose
 *
 * Rotates and flips video, and transposes matrices or permutes the axes of
 * tensors, on an OpenCL device. The result is bit-exact.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc ! cltranspose video-direction=90r ! autovideosink
 * ]|
 */

#include "gst/elements/base/gstclbasetransform.h"
#include "gstclorientationtags.h"
#include "gstclrotation.h"
#include "gstcltransposecaps.h"
#include "gstcltransposeop.h"
#include "gstcltransposesettings.h"

/* A source with a free choice takes the first. */
#define FORMATS \
  "{ RGBA, BGRA, ARGB, ABGR, RGBx, BGRx, xRGB, xBGR, I420, NV12, GRAY8, " \
  "YV12, IYUV, NV21, RGB, BGR, GBR, AYUV, A420, Y444, NV24, Y42B, NV16, " \
  "YUY2, UYVY, YVYU, GRAY16_LE, GRAY16_BE, P010_10LE, P016_LE, I420_10LE, " \
  "I420_10BE, I420_12LE, I420_12BE, I422_10LE, I422_10BE, I422_12LE, " \
  "I422_12BE, Y444_10LE, Y444_10BE, Y444_12LE, Y444_12BE, Y444_16LE, " \
  "ARGB64, RGBA64_LE }"

#define CAPS GST_CL_VIDEO_CAPS (FORMATS) "; " GST_CL_MATRIX_CAPS

#define DEFAULT_DIRECTION GST_VIDEO_ORIENTATION_UL_LR

enum
{
  PROP_VIDEO_DIRECTION = 1,
  PROP_METHOD,
  PROP_AXES,
};

#define GST_TYPE_CL_TRANSPOSE (gst_cl_transpose_get_type ())
G_DECLARE_FINAL_TYPE (GstCLTranspose, gst_cl_transpose, GST, CL_TRANSPOSE,
    GstCLBaseTransform)

struct _GstCLTranspose
{
  GstCLBaseTransform parent;

  /* Guarded by the object lock. The caps are for @committed, once there are
   * any, and the operation does @rotation. */
  GstCLTransposeSettings wanted;
  GstCLTransposeSettings committed;
  gboolean has_committed;
  /* A caps query maps caps in both directions, and must use the same settings
   * for both. So concurrent queries all use what was wanted when the first
   * began. */
  guint n_queries;
  GstCLTransposeSettings offered;
  GstCLRotation rotation;

  /* For the streaming thread. */
  GstCLTransposeSettings chosen;
  GstCLOrientationTags tags;
};

#define gst_cl_transpose_parent_class parent_class
G_DEFINE_FINAL_TYPE_WITH_CODE (GstCLTranspose, gst_cl_transpose,
    GST_TYPE_CL_BASE_TRANSFORM,
    G_IMPLEMENT_INTERFACE (GST_TYPE_VIDEO_DIRECTION, NULL))
GST_CL_ELEMENT_DEFINE (cltranspose, GST_TYPE_CL_TRANSPOSE)

static GstCLTransposeSettings
get_settings (GstCLTranspose *self, gboolean committed)
{
  GST_OBJECT_LOCK (self);
  const GstCLTransposeSettings settings =
      committed && self->has_committed ? self->committed : self->wanted;
  GST_OBJECT_UNLOCK (self);
  return settings;
}

static GstCLRotation
get_rotation (GstCLTranspose *self)
{
  GST_OBJECT_LOCK (self);
  const GstCLRotation rotation = self->rotation;
  GST_OBJECT_UNLOCK (self);
  return rotation;
}

/* With auto, a tag that is still to come may ask for any direction. */
static GstCaps *
gst_cl_transpose_map_caps (GstCLBaseTransform *base, GstPadDirection direction,
    const GstCaps *caps)
{
  static const GstVideoOrientationMethod kinds[] = {
    GST_VIDEO_ORIENTATION_HORIZ, GST_VIDEO_ORIENTATION_VERT,
    GST_VIDEO_ORIENTATION_UL_LR
  };
  GstCLTranspose *self = GST_CL_TRANSPOSE (base);

  GST_OBJECT_LOCK (self);
  const GstCLTransposeSettings wanted =
      self->n_queries > 0 ? self->offered : self->wanted;
  const GstCLTransposeSettings committed =
      self->has_committed ? self->committed : wanted;
  GST_OBJECT_UNLOCK (self);

  GstCaps *mapped =
      gst_cl_transpose_settings_map_caps (&committed, direction, caps);

  for (guint i = 0;
       gst_cl_transpose_settings_is_auto (&wanted) && i < G_N_ELEMENTS (kinds);
       i++)
    mapped = gst_caps_merge (mapped,
        gst_cl_transpose_settings_map_caps (
            &(GstCLTransposeSettings){ .direction = kinds[i] }, direction,
            caps));
  return mapped;
}

static GstCaps *
gst_cl_transpose_fixate_caps (GstBaseTransform *base, GstPadDirection direction,
    GstCaps *caps, GstCaps *other)
{
  const GstCLTransposeSettings settings =
      get_settings (GST_CL_TRANSPOSE (base), TRUE);
  const GstCLPermutation permutation =
      gst_cl_transpose_settings_get_permutation (&settings,
          gst_caps_get_structure (caps, 0));
  g_autoptr (GstCaps) offered = other;
  g_autoptr (GstCaps) exact =
      gst_cl_transpose_settings_get_output_caps (&settings, caps);
  const gboolean is_matrix = gst_matrix_caps_is_matrix (caps);
  GstCaps *common = gst_caps_make_writable (is_matrix
          ? gst_matrix_caps_choose (exact, offered)
          : gst_caps_intersect_full (offered, exact, GST_CAPS_INTERSECT_FIRST));

  for (guint i = 0; !is_matrix && i < gst_caps_get_size (common); i++)
    gst_cl_transpose_caps_fixate (gst_caps_get_structure (common, i), caps,
        &permutation);
  return GST_BASE_TRANSFORM_CLASS (parent_class)
      ->fixate_caps (base, direction, caps, common);
}

static gboolean
suits (GstCLTranspose *self, const GstCLTransposeSettings *settings,
    const GstCaps *caps, GError **error)
{
  return gst_cl_transpose_settings_check (settings, caps, error) &&
      gst_cl_transpose_settings_check_downstream (settings, caps,
          GST_BASE_TRANSFORM_SRC_PAD (self), error);
}

static gboolean
gst_cl_transpose_choose_settings (GstCLBaseTransform *base, GstCaps *caps,
    GError **error)
{
  GstCLTranspose *self = GST_CL_TRANSPOSE (base);
  const GstCLTransposeSettings wanted = get_settings (self, FALSE);
  const GstCLTransposeSettings committed = get_settings (self, TRUE);
  g_autoptr (GError) refusal = NULL;

  self->chosen = wanted;
  /* Held caps were accepted before their orientation was known. */
  if (gst_cl_base_transform_holds_caps (base) &&
      !gst_cl_transpose_settings_check_downstream (&wanted, caps,
          GST_BASE_TRANSFORM_SRC_PAD (self), error))
    return FALSE;
  if (gst_cl_transpose_settings_equal (&wanted, &committed) ||
      suits (self, &wanted, caps, &refusal))
    return TRUE;

  /* A tag cannot be refused: it has gone on as rotate-0. */
  if ((gst_cl_transpose_settings_is_auto (&wanted) &&
          gst_cl_transpose_settings_is_auto (&committed)) ||
      !suits (self, &committed, caps, NULL)) {
    g_propagate_error (error, g_steal_pointer (&refusal));
    return FALSE;
  }

  /* The properties go back, unless the application has set them again. */
  GST_OBJECT_LOCK (self);
  self->chosen.direction = committed.direction;
  self->chosen.axes = committed.axes;
  if (gst_cl_transpose_settings_equal (&self->wanted, &wanted))
    self->wanted = self->chosen;
  GST_OBJECT_UNLOCK (self);
  GST_CL_POST_REFUSAL (self, refusal);
  return TRUE;
}

static gboolean
gst_cl_transpose_commit_settings (GstCLBaseTransform *base)
{
  GstCLTranspose *self = GST_CL_TRANSPOSE (base);

  GST_OBJECT_LOCK (self);
  const gboolean changed = !self->has_committed ||
      !gst_cl_transpose_settings_equal (&self->committed, &self->chosen);
  self->committed = self->chosen;
  self->has_committed = TRUE;
  GST_OBJECT_UNLOCK (self);
  return changed;
}

static gboolean
describe_input (const GstCaps *caps, GstCLRotation *rotation,
    GstCLTransposeParams *params, GError **error)
{
  GstMatrixInfo matrix;

  if (gst_matrix_caps_is_matrix (caps)) {
    if (!gst_matrix_info_from_caps (&matrix, caps, error))
      return FALSE;
    params->outer_dimensions[0] = matrix.dimensions[2];
    params->outer_dimensions[1] = matrix.dimensions[3];
    return TRUE;
  }

  return gst_cl_video_info_from_caps (&rotation->info, caps, error) &&
      gst_cl_rotation_check_fields (rotation, NULL, error) &&
      gst_cl_multiview_check (gst_caps_get_structure (caps, 0),
          &rotation->permutation, error);
}

static gboolean
gst_cl_transpose_new_op (GstCLBaseTransform *element,
    const GstCLOpRequest *request, GstCLOp **op, GError **error)
{
  GstCLTranspose *self = GST_CL_TRANSPOSE (element);
  const GstCLTransposeSettings settings =
      get_settings (self, !request->is_query);
  g_autoptr (GstCaps) rotated =
      gst_caps_fixate (gst_cl_transpose_settings_map_caps (&settings,
          GST_PAD_SINK, request->input.caps));
  GstCLLayout output;
  GstCLRotation rotation = {
    .permutation = gst_cl_transpose_settings_get_permutation (&settings,
        gst_caps_get_structure (request->input.caps, 0)),
  };
  GstCLTransposeParams params = {
    .input = &request->input.layout,
    .output = &output,
    .permutation = rotation.permutation,
  };

  if (!gst_cl_transpose_settings_check (&settings, request->input.caps,
          error) ||
      !describe_input (request->input.caps, &rotation, &params, error) ||
      !gst_cl_layout_from_caps (&output, rotated, error))
    return FALSE;

  if (request->must_run ||
      !gst_cl_permutation_is_identity (&rotation.permutation)) {
    *op = gst_cl_transpose_op_new (&request->params, &params, error);
    if (*op == NULL)
      return FALSE;
  }

  if (request->is_query)
    return TRUE;
  element->permutation = rotation.permutation;
  GST_OBJECT_LOCK (self);
  self->rotation = rotation;
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

static GstFlowReturn
gst_cl_transpose_transform (GstBaseTransform *base, GstBuffer *input,
    GstBuffer *output)
{
  const GstCLRotation rotation = get_rotation (GST_CL_TRANSPOSE (base));
  g_autoptr (GError) error = NULL;

  if (!gst_cl_rotation_check_fields (&rotation, input, &error)) {
    GST_CL_POST_ERROR (base, error);
    return GST_FLOW_ERROR;
  }
  gst_cl_rotation_update_field_flags (&rotation, output);
  return GST_BASE_TRANSFORM_CLASS (parent_class)
      ->transform (base, input, output);
}

static void
follow_tags (GstCLTranspose *self, GstEvent *event)
{
  gst_cl_orientation_tags_observe (&self->tags, event);

  const GstVideoOrientationMethod tagged =
      gst_cl_orientation_tags_get_direction (&self->tags);
  GST_OBJECT_LOCK (self);
  if (self->wanted.tagged != tagged)
    gst_cl_base_transform_mark_changed (&self->parent);
  self->wanted.tagged = tagged;
  GST_OBJECT_UNLOCK (self);
}

static gboolean
gst_cl_transpose_defers_caps (GstCLBaseTransform *base)
{
  const GstCLTransposeSettings settings =
      get_settings (GST_CL_TRANSPOSE (base), FALSE);

  return gst_cl_transpose_settings_is_auto (&settings);
}

static gboolean
gst_cl_transpose_sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstCLTranspose *self = GST_CL_TRANSPOSE (base);

  if (GST_EVENT_IS_SERIALIZED (event))
    follow_tags (self, event);
  if (GST_EVENT_TYPE (event) == GST_EVENT_TAG)
    event = gst_cl_orientation_tags_rewrite (&self->tags, event,
        gst_cl_transpose_defers_caps (&self->parent));
  return GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (base, event);
}

static GstFlowReturn
gst_cl_transpose_submit_input_buffer (GstBaseTransform *base, gboolean discont,
    GstBuffer *input)
{
  GstCLTranspose *self = GST_CL_TRANSPOSE (base);
  const GstFlowReturn flow = GST_BASE_TRANSFORM_CLASS (parent_class)
                                 ->submit_input_buffer (base, discont, input);
  const GstCLTransposeSettings settings = get_settings (self, TRUE);
  gst_cl_orientation_tags_resend (&self->tags, base->srcpad,
      gst_cl_transpose_settings_is_auto (&settings));
  return flow;
}

static gboolean
gst_cl_transpose_query (GstBaseTransform *base, GstPadDirection direction,
    GstQuery *query)
{
  GstCLTranspose *self = GST_CL_TRANSPOSE (base);

  if (GST_QUERY_TYPE (query) != GST_QUERY_CAPS &&
      GST_QUERY_TYPE (query) != GST_QUERY_ACCEPT_CAPS)
    return GST_BASE_TRANSFORM_CLASS (parent_class)
        ->query (base, direction, query);

  GST_OBJECT_LOCK (self);
  if (self->n_queries++ == 0)
    self->offered = self->wanted;
  GST_OBJECT_UNLOCK (self);

  const gboolean answered =
      GST_BASE_TRANSFORM_CLASS (parent_class)->query (base, direction, query);

  GST_OBJECT_LOCK (self);
  self->n_queries--;
  GST_OBJECT_UNLOCK (self);
  return answered;
}

static gboolean
gst_cl_transpose_src_event (GstBaseTransform *base, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_NAVIGATION) {
    const GstCLRotation rotation = get_rotation (GST_CL_TRANSPOSE (base));

    event = gst_cl_rotation_map_navigation (&rotation, event);
  }
  return GST_BASE_TRANSFORM_CLASS (parent_class)->src_event (base, event);
}

static void
gst_cl_transpose_stop (GstCLBaseTransform *base)
{
  GstCLTranspose *self = GST_CL_TRANSPOSE (base);

  gst_cl_orientation_tags_clear (&self->tags);
  GST_OBJECT_LOCK (self);
  self->wanted.tagged = GST_VIDEO_ORIENTATION_IDENTITY;
  self->has_committed = FALSE;
  self->rotation = (GstCLRotation){ 0 };
  GST_OBJECT_UNLOCK (self);
}

static gboolean
gst_cl_transpose_start (GstCLBaseTransform *base, GError **error)
{
  const GstCLTransposeSettings settings =
      get_settings (GST_CL_TRANSPOSE (base), FALSE);

  return gst_cl_transpose_settings_check (&settings, NULL, error);
}

static void
gst_cl_transpose_set_property (GObject *object, guint id, const GValue *value,
    GParamSpec *pspec)
{
  GstCLTranspose *self = GST_CL_TRANSPOSE (object);
  g_autoptr (GError) error = NULL;
  GstCLTransposeSettings given = { 0 };

  if (id != PROP_AXES)
    given.direction = g_value_get_enum (value);
  else if (g_strcmp0 (g_value_get_string (value), "") > 0)
    given.axes = g_value_get_string (value);

  if (gst_cl_base_transform_is_started (&self->parent) &&
      !gst_cl_transpose_settings_check (&given, NULL, &error)) {
    GST_CL_POST_REFUSAL (self, error);
    return;
  }

  GST_OBJECT_LOCK (self);
  const GstCLTransposeSettings before = self->wanted;
  if (id != PROP_AXES)
    self->wanted.direction = given.direction;
  else
    self->wanted.axes = g_intern_string (given.axes);
  if (!gst_cl_transpose_settings_equal (&self->wanted, &before))
    gst_cl_base_transform_mark_changed (&self->parent);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_cl_transpose_get_property (GObject *object, guint id, GValue *value,
    GParamSpec *pspec)
{
  const GstCLTransposeSettings settings =
      get_settings (GST_CL_TRANSPOSE (object), FALSE);

  if (id == PROP_AXES)
    g_value_set_string (value, settings.axes);
  else if (id == PROP_METHOD &&
      settings.direction == GST_VIDEO_ORIENTATION_CUSTOM)
    g_value_set_enum (value, GST_VIDEO_ORIENTATION_IDENTITY);
  else
    g_value_set_enum (value, settings.direction);
}

static GType
register_methods (void)
{
  static const GEnumValue methods[] = {
    { GST_VIDEO_ORIENTATION_IDENTITY, "As identity", "none" },
    { GST_VIDEO_ORIENTATION_90R, "As 90r", "clockwise" },
    { GST_VIDEO_ORIENTATION_180, "As 180", "rotate-180" },
    { GST_VIDEO_ORIENTATION_90L, "As 90l", "counterclockwise" },
    { GST_VIDEO_ORIENTATION_HORIZ, "As horiz", "horizontal-flip" },
    { GST_VIDEO_ORIENTATION_VERT, "As vert", "vertical-flip" },
    { GST_VIDEO_ORIENTATION_UL_LR, "As ul-lr", "upper-left-diagonal" },
    { GST_VIDEO_ORIENTATION_UR_LL, "As ur-ll", "upper-right-diagonal" },
    { GST_VIDEO_ORIENTATION_AUTO, "As auto", "automatic" },
    { 0 },
  };

  return g_enum_register_static ("GstCLTransposeMethod", methods);
}

static void
gst_cl_transpose_class_init (GstCLTransposeClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstCLBaseTransformClass *transform_class =
      GST_CL_BASE_TRANSFORM_CLASS (klass);

  object_class->set_property = gst_cl_transpose_set_property;
  object_class->get_property = gst_cl_transpose_get_property;

  /* Not an override of the interface's, which would default to identity. */
  g_object_class_install_property (object_class, PROP_VIDEO_DIRECTION,
      g_param_spec_enum ("video-direction", "Video direction",
          "The rotation or flip. ul-lr is the matrix transpose, and auto "
          "follows the image-orientation tag",
          GST_TYPE_VIDEO_ORIENTATION_METHOD, DEFAULT_DIRECTION,
          GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (object_class, PROP_METHOD,
      g_param_spec_enum ("method", "Method",
          "video-direction, with the names of videoflip's method",
          register_methods (), DEFAULT_DIRECTION, GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (object_class, PROP_AXES,
      g_param_spec_string ("axes", "Axes",
          "For tensors, in place of video-direction: the new order of up to "
          "four innermost axes, as in numpy.transpose. 2,0,1 converts HxWxC to "
          "CxHxW",
          NULL, GST_CL_PARAM_LIVE));

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL transpose", "Filter/Effect/Video/Tensor",
      "Rotates and flips video, and transposes matrices", GST_CL_AUTHORS);
  gst_cl_base_transform_class_add_pads (transform_class, CAPS, CAPS);

  base_class->query = gst_cl_transpose_query;
  base_class->fixate_caps = gst_cl_transpose_fixate_caps;
  base_class->sink_event = gst_cl_transpose_sink_event;
  base_class->src_event = gst_cl_transpose_src_event;
  base_class->submit_input_buffer = gst_cl_transpose_submit_input_buffer;
  base_class->transform = gst_cl_transpose_transform;
  transform_class->start = gst_cl_transpose_start;
  transform_class->stop = gst_cl_transpose_stop;
  transform_class->new_op = gst_cl_transpose_new_op;
  transform_class->defers_caps = gst_cl_transpose_defers_caps;
  transform_class->choose_settings = gst_cl_transpose_choose_settings;
  transform_class->commit_settings = gst_cl_transpose_commit_settings;
  transform_class->map_caps = gst_cl_transpose_map_caps;
}

static void
gst_cl_transpose_init (GstCLTranspose *self)
{
  self->wanted.direction = DEFAULT_DIRECTION;
}
