/**
 * SECTION:element-cltranspose
 * @title: cltranspose
 *
 * Rotates and flips video, and transposes matrices, on an OpenCL device. The
 * result is bit-exact.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc ! cltranspose video-direction=90r ! autovideosink
 * ]|
 */

#include "gst/ops/gstcltransposeop.h"
#include "gstclelements.h"
#include "gstcltransform.h"

#define DEFAULT_DIRECTION GST_VIDEO_ORIENTATION_UL_LR

enum
{
  PROP_VIDEO_DIRECTION = 1,
};

#define GST_TYPE_CL_TRANSPOSE (gst_cl_transpose_get_type ())
G_DECLARE_FINAL_TYPE (GstCLTranspose, gst_cl_transpose, GST, CL_TRANSPOSE,
    GstCLTransform)

/* Guarded by the object lock. */
struct _GstCLTranspose
{
  GstCLTransform parent;

  GstVideoOrientationMethod direction;
  /* From the image-orientation tag, by GstTagScope; AUTO where there is none.
   */
  GstVideoOrientationMethod tagged[2];
  /* What the current caps are for; AUTO until there are any. */
  GstVideoOrientationMethod latched;
};

#define gst_cl_transpose_parent_class parent_class
G_DEFINE_FINAL_TYPE_WITH_CODE (GstCLTranspose, gst_cl_transpose,
    GST_TYPE_CL_TRANSFORM,
    G_IMPLEMENT_INTERFACE (GST_TYPE_VIDEO_DIRECTION, NULL))
GST_ELEMENT_REGISTER_DEFINE (cltranspose, "cltranspose", GST_RANK_NONE,
    GST_TYPE_CL_TRANSPOSE)

static GstVideoOrientationMethod
wanted_direction_locked (const GstCLTranspose *self)
{
  const GstVideoOrientationMethod by_rank[] = { self->direction,
    self->tagged[GST_TAG_SCOPE_STREAM], self->tagged[GST_TAG_SCOPE_GLOBAL] };

  for (guint i = 0; i < G_N_ELEMENTS (by_rank); i++) {
    if (by_rank[i] != GST_VIDEO_ORIENTATION_AUTO)
      return by_rank[i];
  }
  return GST_VIDEO_ORIENTATION_IDENTITY;
}

static GstVideoOrientationMethod
get_direction (GstCLTranspose *self, gboolean latched)
{
  GST_OBJECT_LOCK (self);
  const GstVideoOrientationMethod direction =
      latched && self->latched != GST_VIDEO_ORIENTATION_AUTO
      ? self->latched
      : wanted_direction_locked (self);
  GST_OBJECT_UNLOCK (self);
  return direction;
}

static gboolean
gst_cl_transpose_latch (GstCLTransform *base)
{
  GstCLTranspose *self = GST_CL_TRANSPOSE (base);

  GST_OBJECT_LOCK (self);
  const GstVideoOrientationMethod before = self->latched;
  self->latched = wanted_direction_locked (self);
  const gboolean changed = self->latched != before;
  GST_OBJECT_UNLOCK (self);
  return changed;
}

static void
swap_fields (GstStructure *structure, const gchar *first, const gchar *second)
{
  g_autoptr (GstStructure) before = gst_structure_copy (structure);
  const gchar *const names[] = { first, second };

  for (guint i = 0; i < 2; i++) {
    const GValue *value = gst_structure_get_value (before, names[1 - i]);

    if (value != NULL)
      gst_structure_set_value (structure, names[i], value);
    else
      gst_structure_remove_field (structure, names[i]);
  }
}

static void
turn_structure (GstStructure *structure, gboolean swap_axes)
{
  gint numerator;
  gint denominator;

  if (gst_structure_has_name (structure, GST_MATRIX_MEDIA_TYPE)) {
    gst_matrix_structure_respell (structure, swap_axes);
  } else if (swap_axes) {
    swap_fields (structure, "width", "height");
    if (gst_structure_get_fraction (structure, "pixel-aspect-ratio", &numerator,
            &denominator) &&
        numerator != 0)
      gst_structure_set (structure, "pixel-aspect-ratio", GST_TYPE_FRACTION,
          denominator, numerator, NULL);
    else
      gst_structure_remove_field (structure, "pixel-aspect-ratio");
  }
}

static void
gst_cl_transpose_transform_structure (GstCLTransform *base,
    GstStructure *structure)
{
  turn_structure (structure,
      gst_cl_direction_swaps_axes (
          get_direction (GST_CL_TRANSPOSE (base), TRUE)));
}

static gboolean
check_direction (GstVideoOrientationMethod direction, GError **error)
{
  if (direction != GST_VIDEO_ORIENTATION_CUSTOM)
    return TRUE;

  g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
      "video-direction=custom has no meaning here. Use one of the eight "
      "orientations, or auto.");
  return FALSE;
}

static gboolean
check_progressive (const GstCaps *caps, gboolean flagged, GError **error)
{
  const gchar *mode =
      gst_structure_get_string (gst_caps_get_structure (caps, 0),
          "interlace-mode");

  if (g_strcmp0 (mode, "interleaved") != 0 &&
      !(flagged && g_strcmp0 (mode, "mixed") == 0))
    return TRUE;

  g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
      "A quarter turn would make columns of the fields of interlaced video. "
      "Put a deinterlace element first.");
  return FALSE;
}

static gboolean
gst_cl_transpose_new_op (GstElement *element, const GstCLOpRequest *request,
    GstCLOp **op, GError **error)
{
  GstCLLayout input;
  GstCLLayout output;
  const GstCLTransposeParams params = {
    .input = &input,
    .output = &output,
    .direction = get_direction (GST_CL_TRANSPOSE (element), !request->is_query),
  };
  const gboolean swap_axes = gst_cl_direction_swaps_axes (params.direction);
  g_autoptr (GstCaps) turned = gst_caps_copy (request->caps);

  turn_structure (gst_caps_get_structure (turned, 0), swap_axes);
  turned = gst_caps_fixate (turned);
  if (!check_direction (params.direction, error) ||
      !gst_cl_layout_from_caps (&input, request->caps, error) ||
      !gst_cl_layout_from_caps (&output, turned, error) ||
      (swap_axes && !check_progressive (request->caps, FALSE, error)))
    return FALSE;
  if (params.direction == GST_VIDEO_ORIENTATION_IDENTITY && !request->must_run)
    return TRUE;

  *op = gst_cl_transpose_op_new (&request->target, &params, error);
  return *op != NULL;
}

static GstFlowReturn
gst_cl_transpose_transform (GstBaseTransform *base, GstBuffer *input,
    GstBuffer *output)
{
  GstCLTranspose *self = GST_CL_TRANSPOSE (base);
  g_autoptr (GError) error = NULL;

  if (!GST_BUFFER_FLAG_IS_SET (input, GST_VIDEO_BUFFER_FLAG_INTERLACED) ||
      !gst_cl_direction_swaps_axes (get_direction (self, TRUE)) ||
      check_progressive (self->parent.runner.caps, TRUE, &error))
    return GST_BASE_TRANSFORM_CLASS (parent_class)
        ->transform (base, input, output);
  GST_CL_POST_ERROR (self, error);
  return GST_FLOW_ERROR;
}

static void
set_tagged (GstCLTranspose *self, GstTagScope scope,
    GstVideoOrientationMethod direction)
{
  GST_OBJECT_LOCK (self);
  if (self->tagged[scope] != direction)
    gst_cl_runner_mark_changed (&self->parent.runner);
  self->tagged[scope] = direction;
  GST_OBJECT_UNLOCK (self);
}

/* Returns the event to pass on, which with auto says that nothing is left to
 * turn. Another branch may share the list, so it is copied. */
static GstEvent *
follow_tags (GstCLTranspose *self, GstEvent *event)
{
  GstVideoOrientationMethod direction = GST_VIDEO_ORIENTATION_AUTO;
  GstTagList *tags;

  gst_event_parse_tag (event, &tags);
  const gboolean found = gst_video_orientation_from_tag (tags, &direction);
  set_tagged (self, gst_tag_list_get_scope (tags), direction);

  GST_OBJECT_LOCK (self);
  const gboolean automatic = self->direction == GST_VIDEO_ORIENTATION_AUTO;
  GST_OBJECT_UNLOCK (self);
  if (!found || !automatic)
    return event;

  tags = gst_tag_list_copy (tags);
  gst_tag_list_add (tags, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION,
      "rotate-0", NULL);
  GstEvent *upright = gst_event_new_tag (tags);
  gst_event_set_seqnum (upright, gst_event_get_seqnum (event));
  gst_event_unref (event);
  return upright;
}

static void
forget_tags (GstCLTranspose *self)
{
  set_tagged (self, GST_TAG_SCOPE_STREAM, GST_VIDEO_ORIENTATION_AUTO);
  set_tagged (self, GST_TAG_SCOPE_GLOBAL, GST_VIDEO_ORIENTATION_AUTO);
}

static gboolean
gst_cl_transpose_sink_event (GstBaseTransform *base, GstEvent *event)
{
  GstCLTranspose *self = GST_CL_TRANSPOSE (base);

  if (GST_EVENT_TYPE (event) == GST_EVENT_TAG)
    event = follow_tags (self, event);
  else if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START)
    forget_tags (self);
  return GST_BASE_TRANSFORM_CLASS (parent_class)->sink_event (base, event);
}

static gboolean
gst_cl_transpose_stop (GstBaseTransform *base)
{
  GstCLTranspose *self = GST_CL_TRANSPOSE (base);

  forget_tags (self);
  GST_OBJECT_LOCK (self);
  self->latched = GST_VIDEO_ORIENTATION_AUTO;
  GST_OBJECT_UNLOCK (self);
  return GST_BASE_TRANSFORM_CLASS (parent_class)->stop (base);
}

static gboolean
gst_cl_transpose_start (GstBaseTransform *base)
{
  g_autoptr (GError) error = NULL;

  if (check_direction (get_direction (GST_CL_TRANSPOSE (base), FALSE), &error))
    return GST_BASE_TRANSFORM_CLASS (parent_class)->start (base);
  GST_CL_POST_ERROR (base, error);
  return FALSE;
}

static void
gst_cl_transpose_set_property (GObject *object, guint id, const GValue *value,
    GParamSpec *pspec)
{
  GstCLTranspose *self = GST_CL_TRANSPOSE (object);
  const GstVideoOrientationMethod direction = g_value_get_enum (value);
  g_autoptr (GError) error = NULL;

  if (gst_cl_runner_is_started (&self->parent.runner) &&
      !check_direction (direction, &error)) {
    GST_CL_POST_REFUSAL (self, error);
    return;
  }

  GST_OBJECT_LOCK (self);
  self->direction = direction;
  GST_OBJECT_UNLOCK (self);
  gst_cl_runner_mark_changed (&self->parent.runner);
}

static void
gst_cl_transpose_get_property (GObject *object, guint id, GValue *value,
    GParamSpec *pspec)
{
  GST_OBJECT_LOCK (object);
  g_value_set_enum (value, GST_CL_TRANSPOSE (object)->direction);
  GST_OBJECT_UNLOCK (object);
}

static void
gst_cl_transpose_class_init (GstCLTransposeClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstCLTransformClass *transform_class = GST_CL_TRANSFORM_CLASS (klass);

  object_class->set_property = gst_cl_transpose_set_property;
  object_class->get_property = gst_cl_transpose_get_property;

  /* Not an override of the interface's, which would default to identity. */
  g_object_class_install_property (object_class, PROP_VIDEO_DIRECTION,
      g_param_spec_enum ("video-direction", "Video direction",
          "The rotation or flip. ul-lr is the matrix transpose, and auto "
          "follows the image-orientation tag",
          GST_TYPE_VIDEO_ORIENTATION_METHOD, DEFAULT_DIRECTION,
          GST_CL_PARAM_CONTROLLED));

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL transpose", "Filter/Effect/Video/Tensor",
      "Rotates and flips video, and transposes matrices", GST_CL_AUTHORS);
  gst_cl_transform_class_add_pads (transform_class,
      GST_CL_VIDEO_CAPS (GST_CL_VIDEO_FORMATS) "; " GST_CL_MATRIX_CAPS (
          GST_MATRIX_ALL_TYPES));

  base_class->start = gst_cl_transpose_start;
  base_class->stop = gst_cl_transpose_stop;
  base_class->transform = gst_cl_transpose_transform;
  base_class->sink_event = gst_cl_transpose_sink_event;
  transform_class->new_op = gst_cl_transpose_new_op;
  transform_class->latch = gst_cl_transpose_latch;
  transform_class->transform_structure = gst_cl_transpose_transform_structure;
}

static void
gst_cl_transpose_init (GstCLTranspose *self)
{
  self->direction = DEFAULT_DIRECTION;
  self->latched = GST_VIDEO_ORIENTATION_AUTO;
  forget_tags (self);
}
