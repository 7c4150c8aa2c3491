/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * SECTION:element-clconvertscale
 * @title: clconvertscale
 *
 * Converts the format and colorimetry of video, crops it, scales it, and maps
 * HDR to SDR, in one pass on an OpenCL device. The output caps say what to do,
 * as with videoconvertscale.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc ! video/x-raw,format=NV12 ! \
 *     clconvertscale method=lanczos ! \
 *     video/x-raw,format=RGBA,width=640,height=480 ! autovideosink
 * ]|
 */

#include <gst/video/navigation.h>
#include <string.h>

#include "gst/elements/base/gstclbasetransform.h"
#include "gst/elements/base/links/gstclpadlinks.h"
#include "gstclconvertcaps.h"
#include "op/gstclconvertop.h"

#define CAPS GST_CL_VIDEO_CAPS (GST_CL_CONVERT_FORMATS)

enum
{
  PROP_METHOD = 1,
  PROP_ADD_BORDERS,
  PROP_BORDER_COLOR,
  PROP_CROP,
  PROP_COLOR_MODE,
};

/* It has no padding, so memcmp() can compare it. */
typedef struct
{
  GstCLScaleMethod method;
  gboolean add_borders;
  guint border_color;
  /* Empty if there is none. */
  GstVideoRectangle crop;
  GstCLColorMode color_mode;
} Settings;

static const Settings defaults = {
  .method = GST_CL_DEFAULT_METHOD,
  .add_borders = TRUE,
  .border_color = GST_CL_DEFAULT_BORDER_COLOR,
  .color_mode = GST_CL_COLOR_MODE_AUTO,
};

#define GST_TYPE_CL_CONVERT_SCALE (gst_cl_convert_scale_get_type ())
G_DECLARE_FINAL_TYPE (GstCLConvertScale, gst_cl_convert_scale, GST,
    CL_CONVERT_SCALE, GstCLBaseTransform)

struct _GstCLConvertScale
{
  GstCLBaseTransform parent;

  /* Guarded by the object lock, as are the parent's source and target for other
   * threads. A crop that does not parse is kept to make the start fail. */
  Settings wanted;
  gchar *malformed_crop;

  /* For the streaming thread. */
  Settings settings;
  gboolean frame_is_interlaced;
  /* The operation has been made or updated since those two last changed. */
  gboolean op_is_current;
  gboolean needs_new_caps;
  /* What downstream allowed in the last negotiation, and the crop that the
   * output's size and pixel-aspect-ratio were chosen for. */
  GstCaps *allowed;
  GstVideoRectangle negotiated_crop;
};

#define gst_cl_convert_scale_parent_class parent_class
G_DEFINE_FINAL_TYPE (GstCLConvertScale, gst_cl_convert_scale,
    GST_TYPE_CL_BASE_TRANSFORM)
GST_CL_ELEMENT_DEFINE (clconvertscale, GST_TYPE_CL_CONVERT_SCALE)

static gboolean
get_wanted (GstCLConvertScale *self, Settings *settings, GError **error)
{
  GST_OBJECT_LOCK (self);
  *settings = self->wanted;
  const gboolean is_valid = self->malformed_crop == NULL ||
      gst_cl_crop_parse (&settings->crop, self->malformed_crop, error);
  GST_OBJECT_UNLOCK (self);
  return is_valid;
}

static GstCLPictureSize
choose_size (const GstCaps *allowed, const GstCaps *input,
    const GstVideoRectangle *crop)
{
  return gst_cl_convert_caps_choose_size (allowed,
      gst_cl_picture_size_from_caps (input, crop));
}

/* A crop that leaves the output's size as it is leaves the pixel-aspect-ratio
 * too, and gets borders instead. So a zoom needs no new caps. */
static gboolean
crop_changes_size (GstCLConvertScale *self, const GstCaps *input)
{
  const GstCLPictureSize before =
      choose_size (self->allowed, input, &self->negotiated_crop);
  const GstCLPictureSize after =
      choose_size (self->allowed, input, &self->settings.crop);

  return before.width != after.width || before.height != after.height;
}

/* Whether the output can keep the size and pixel-aspect-ratio that were chosen
 * for an earlier crop. */
static gboolean
keeps_output_size (GstCLConvertScale *self, const GstCaps *input)
{
  if (self->parent.output.caps == NULL || crop_changes_size (self, input))
    return FALSE;

  const GstCLPictureSize current =
      gst_cl_picture_size_from_caps (self->parent.output.caps, NULL);
  const GstCLPictureSize next =
      choose_size (self->allowed, input, &self->negotiated_crop);
  return memcmp (&current, &next, sizeof next) == 0;
}

static GstCaps *
choose_caps (const GstCaps *allowed, const GstCaps *input,
    const GstVideoRectangle *crop, GstCLColorMode mode)
{
  return gst_cl_convert_caps_fixate (allowed, input,
      choose_size (allowed, input, crop), mode);
}

/* A crop counts in the frames that are coming now, so an upstream element with
 * a choice is asked to keep their size. */
static GstCaps *
gst_cl_convert_scale_map_caps (GstCLBaseTransform *base,
    GstPadDirection direction, const GstCaps *caps)
{
  g_autoptr (GstCaps) current =
      gst_pad_get_current_caps (GST_BASE_TRANSFORM_SINK_PAD (base));
  GstCaps *mapped = gst_cl_convert_caps_map (caps);
  Settings wanted;

  get_wanted (GST_CL_CONVERT_SCALE (base), &wanted, NULL);
  if (direction == GST_PAD_SINK || current == NULL || wanted.crop.w == 0)
    return mapped;

  const GstCLPictureSize size = gst_cl_picture_size_from_caps (current, NULL);
  GstCaps *preferred = gst_caps_copy (mapped);
  gst_caps_set_simple (preferred, "width", G_TYPE_INT, size.width, "height",
      G_TYPE_INT, size.height, NULL);
  return gst_caps_merge (preferred, mapped);
}

static gboolean
is_source (GstElement *element)
{
  return element == NULL ||
      GST_OBJECT_FLAG_IS_SET (element, GST_ELEMENT_FLAG_SOURCE);
}

/* GstBaseTransform answers with downstream's caps first, for passthrough. Only
 * a source is told their colorimetry. videoconvert would adopt it without
 * converting the transfer function, and so label HDR frames as SDR. */
static gboolean
gst_cl_convert_scale_query (GstBaseTransform *base, GstPadDirection direction,
    GstQuery *query)
{
  if (!GST_BASE_TRANSFORM_CLASS (parent_class)->query (base, direction, query))
    return FALSE;
  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS && direction == GST_PAD_SINK &&
      !gst_cl_pad_leads_only_to (base->sinkpad, is_source))
    gst_cl_convert_caps_allow_any_colors (query);
  return TRUE;
}

static GstCaps *
gst_cl_convert_scale_fixate_caps (GstBaseTransform *base,
    GstPadDirection direction, GstCaps *caps, GstCaps *other)
{
  GstCLConvertScale *self = GST_CL_CONVERT_SCALE (base);

  gst_caps_take (&self->allowed, other);
  if (!keeps_output_size (self, caps))
    self->negotiated_crop = self->settings.crop;
  return choose_caps (self->allowed, caps, &self->negotiated_crop,
      self->settings.color_mode);
}

static GstCaps *
gst_cl_convert_scale_predict_caps (GstCLBaseTransform *base,
    const GstCaps *input, const GstCaps *allowed)
{
  Settings settings;

  get_wanted (GST_CL_CONVERT_SCALE (base), &settings, NULL);
  return choose_caps (allowed, input, &settings.crop, settings.color_mode);
}

/* While the input caps stay, this makes the operation, to see if it works. New
 * caps get theirs when they are negotiated. */
static gboolean
try_settings (GstCLConvertScale *self, const Settings *settings, GstCaps *caps,
    GError **error)
{
  GstCLBaseTransform *base = &self->parent;
  const gboolean has_new_mode =
      settings->color_mode != self->settings.color_mode;
  GstCLConvertFrame input;

  self->settings = *settings;
  self->op_is_current = FALSE;
  if (base->input.caps == NULL || !gst_caps_is_equal (caps, base->input.caps))
    return gst_cl_convert_frame_from_caps (&input, caps, error) &&
        gst_cl_crop_check (&settings->crop, caps, error);

  const gboolean has_new_size = crop_changes_size (self, caps);
  g_autoptr (GstCaps) before = gst_caps_ref (base->output.caps);
  g_autoptr (GstCaps) after = has_new_size || has_new_mode
      ? choose_caps (self->allowed, caps,
            has_new_size ? &settings->crop : &self->negotiated_crop,
            settings->color_mode)
      : gst_caps_ref (before);

  if (!gst_cl_base_transform_replace_op (base, caps, after, error))
    return FALSE;
  self->needs_new_caps = !gst_caps_is_equal (before, after);
  return TRUE;
}

static gboolean
gst_cl_convert_scale_choose_settings (GstCLBaseTransform *base, GstCaps *caps,
    GError **error)
{
  GstCLConvertScale *self = GST_CL_CONVERT_SCALE (base);
  const Settings good = self->settings;
  g_autoptr (GError) refusal = NULL;
  Settings wanted;

  self->needs_new_caps = FALSE;
  if (get_wanted (self, &wanted, &refusal) &&
      try_settings (self, &wanted, caps, &refusal))
    return TRUE;

  self->settings = good;
  if (base->input.caps == NULL || !try_settings (self, &good, caps, NULL)) {
    g_propagate_error (error, g_steal_pointer (&refusal));
    return FALSE;
  }

  /* The properties go back, unless the application has set them again. */
  GST_OBJECT_LOCK (self);
  if (memcmp (&self->wanted, &wanted, sizeof wanted) == 0)
    self->wanted = good;
  GST_OBJECT_UNLOCK (self);
  GST_CL_POST_REFUSAL (self, refusal);
  return TRUE;
}

static gboolean
gst_cl_convert_scale_commit_settings (GstCLBaseTransform *base)
{
  return GST_CL_CONVERT_SCALE (base)->needs_new_caps;
}

static gboolean
check_interlacing (const GstCLOpRequest *request, gboolean passes_through,
    GError **error)
{
  const GstVideoInterlaceMode mode =
      gst_cl_caps_get_interlace_mode (request->input.caps);
  const GstVideoInterlaceMode output_mode =
      gst_cl_caps_get_interlace_mode (request->output.caps);

  if (mode == output_mode)
    return passes_through || gst_cl_check_fields (request->input.caps, error);

  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
      "The input is progressive, but downstream asks for interlace-mode=%s. "
      "Put an interlace element after clconvertscale.",
      gst_video_interlace_mode_to_string (output_mode));
  return FALSE;
}

/* Borders never split a chroma sample, of the frame or of a field. */
static GstVideoRectangle
fit_picture (const GstCLOpRequest *request, const GstVideoRectangle *crop)
{
  const GstVideoFormatInfo *format =
      gst_video_format_get_info (request->output.layout.format);
  const gboolean is_interlaced =
      gst_cl_caps_get_interlace_mode (request->output.caps) !=
      GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
  const gint units[2] = { 1 << format->w_sub[1],
    1 << (format->h_sub[1] * (is_interlaced ? 2 : 1)) };

  return gst_cl_picture_fit (gst_cl_picture_size_from_caps (request->input.caps,
                                 crop),
      gst_cl_picture_size_from_caps (request->output.caps, NULL), units);
}

static gboolean
describe_work (GstCLConvertParams *params, const GstCLOpRequest *request,
    const Settings *settings, gboolean frame_is_interlaced, GError **error)
{
  const GstCaps *caps = request->input.caps;

  *params = (GstCLConvertParams){
    .method = settings->method,
    .peak = gst_cl_caps_get_peak (caps),
    .border_color = settings->border_color,
    .has_fields = gst_cl_frame_has_fields (caps, frame_is_interlaced),
  };
  if (!gst_cl_convert_frame_from_caps (&params->input, caps, error) ||
      !gst_cl_crop_check (&settings->crop, caps, error) ||
      !gst_cl_convert_frame_from_caps (&params->output, request->output.caps,
          error))
    return FALSE;

  params->is_full = gst_cl_color_mode_is_full (settings->color_mode,
      &params->input.colorimetry, &params->output.colorimetry);
  params->crop_varies = settings->crop.w > 0;
  if (params->crop_varies)
    params->input.picture = settings->crop;
  if (settings->add_borders)
    params->output.picture = fit_picture (request, &settings->crop);
  return TRUE;
}

static gboolean
is_same_rectangle (const GstVideoRectangle *a, const GstVideoRectangle *b)
{
  return memcmp (a, b, sizeof *a) == 0;
}

/* Even a crop of the whole frame keeps the operation, for the next crop. */
static gboolean
can_pass_through (const GstCLConvertParams *params, const Settings *settings)
{
  return settings->crop.w == 0 && gst_cl_convert_params_keep_colors (params) &&
      params->input.layout.width == params->output.layout.width &&
      params->input.layout.height == params->output.layout.height &&
      is_same_rectangle (&params->input.picture, &params->output.picture);
}

static gboolean
new_op_for (GstCLConvertParams *params, const GstCLOpRequest *request,
    const Settings *settings, gboolean frame_is_interlaced, GstCLOp **op,
    GError **error)
{
  if (!describe_work (params, request, settings, frame_is_interlaced, error))
    return FALSE;

  const gboolean passes_through =
      !request->must_run && can_pass_through (params, settings);
  if (!check_interlacing (request, passes_through, error))
    return FALSE;
  if (passes_through)
    return TRUE;

  *op = gst_cl_convert_op_new (&request->params, params,
      request->can_keep_previous ? request->previous : NULL, error);
  return *op != NULL;
}

static gboolean
gst_cl_convert_scale_new_op (GstCLBaseTransform *base,
    const GstCLOpRequest *request, GstCLOp **op, GError **error)
{
  GstCLConvertScale *self = GST_CL_CONVERT_SCALE (base);
  GstCLConvertParams params;
  Settings wanted;

  if (request->is_query)
    return get_wanted (self, &wanted, error) &&
        new_op_for (&params, request, &wanted, FALSE, op, error);
  if (request->can_keep_previous && self->op_is_current) {
    *op = request->previous;
    return TRUE;
  }
  if (!new_op_for (&params, request, &self->settings, self->frame_is_interlaced,
          op, error))
    return FALSE;

  self->op_is_current = TRUE;
  base->changes_colors = !gst_cl_convert_params_keep_colors (&params);
  GST_OBJECT_LOCK (self);
  base->source = params.input.picture;
  base->target = params.output.picture;
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

static void
gst_cl_convert_scale_before_transform (GstBaseTransform *base,
    GstBuffer *buffer)
{
  GstCLConvertScale *self = GST_CL_CONVERT_SCALE (base);
  const gboolean is_interlaced =
      GST_BUFFER_FLAG_IS_SET (buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);

  if (is_interlaced != self->frame_is_interlaced)
    gst_cl_base_transform_mark_changed (&self->parent);
  self->frame_is_interlaced = is_interlaced;
}

/* A point in a border goes to the nearest point of the picture. */
static GstEvent *
map_navigation (GstCLBaseTransform *base, GstEvent *event)
{
  gdouble x;
  gdouble y;

  GST_OBJECT_LOCK (base);
  const GstVideoRectangle source = base->source;
  const GstVideoRectangle target = base->target;
  GST_OBJECT_UNLOCK (base);

  if (is_same_rectangle (&source, &target) ||
      !gst_navigation_event_get_coordinates (event, &x, &y))
    return event;

  event = gst_event_make_writable (event);
  gst_navigation_event_set_coordinates (event,
      source.x + CLAMP (x - target.x, 0, target.w) * source.w / target.w,
      source.y + CLAMP (y - target.y, 0, target.h) * source.h / target.h);
  return event;
}

static gboolean
gst_cl_convert_scale_src_event (GstBaseTransform *base, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_NAVIGATION)
    event = map_navigation (GST_CL_BASE_TRANSFORM (base), event);
  return GST_BASE_TRANSFORM_CLASS (parent_class)->src_event (base, event);
}

static gboolean
gst_cl_convert_scale_start (GstCLBaseTransform *base, GError **error)
{
  GstCLConvertScale *self = GST_CL_CONVERT_SCALE (base);

  return get_wanted (self, &self->settings, error);
}

static void
gst_cl_convert_scale_stop (GstCLBaseTransform *base)
{
  gst_clear_caps (&GST_CL_CONVERT_SCALE (base)->allowed);
  GST_OBJECT_LOCK (base);
  base->source = base->target = (GstVideoRectangle){ 0 };
  GST_OBJECT_UNLOCK (base);
}

static void
gst_cl_convert_scale_set_property (GObject *object, guint id,
    const GValue *value, GParamSpec *pspec)
{
  GstCLConvertScale *self = GST_CL_CONVERT_SCALE (object);
  g_autoptr (GError) error = NULL;
  GstVideoRectangle crop = { 0 };

  if (id == PROP_CROP &&
      !gst_cl_crop_parse (&crop, g_value_get_string (value), &error) &&
      gst_cl_base_transform_is_started (&self->parent)) {
    GST_CL_POST_REFUSAL (self, error);
    return;
  }

  GST_OBJECT_LOCK (self);
  const Settings before = self->wanted;
  switch (id) {
    case PROP_METHOD:
      self->wanted.method = g_value_get_enum (value);
      break;
    case PROP_ADD_BORDERS:
      self->wanted.add_borders = g_value_get_boolean (value);
      break;
    case PROP_BORDER_COLOR:
      self->wanted.border_color = g_value_get_uint (value);
      break;
    case PROP_CROP:
      self->wanted.crop = crop;
      g_free (self->malformed_crop);
      self->malformed_crop = error != NULL ? g_value_dup_string (value) : NULL;
      break;
    case PROP_COLOR_MODE:
      self->wanted.color_mode = g_value_get_enum (value);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
  if (memcmp (&self->wanted, &before, sizeof before) != 0)
    gst_cl_base_transform_mark_changed (&self->parent);
  GST_OBJECT_UNLOCK (self);

  /* Else upstream would scale to the output's size before the crop. */
  if (id == PROP_CROP)
    gst_base_transform_set_prefer_passthrough (GST_BASE_TRANSFORM (self),
        crop.w == 0);
}

static void
gst_cl_convert_scale_get_property (GObject *object, guint id, GValue *value,
    GParamSpec *pspec)
{
  GstCLConvertScale *self = GST_CL_CONVERT_SCALE (object);

  GST_OBJECT_LOCK (self);
  switch (id) {
    case PROP_METHOD:
      g_value_set_enum (value, self->wanted.method);
      break;
    case PROP_ADD_BORDERS:
      g_value_set_boolean (value, self->wanted.add_borders);
      break;
    case PROP_BORDER_COLOR:
      g_value_set_uint (value, self->wanted.border_color);
      break;
    case PROP_CROP:
      g_value_take_string (value,
          self->malformed_crop != NULL
              ? g_strdup (self->malformed_crop)
              : gst_cl_crop_to_string (&self->wanted.crop));
      break;
    case PROP_COLOR_MODE:
      g_value_set_enum (value, self->wanted.color_mode);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
  GST_OBJECT_UNLOCK (self);
}

static void
gst_cl_convert_scale_finalize (GObject *object)
{
  g_free (GST_CL_CONVERT_SCALE (object)->malformed_crop);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
install_properties (GObjectClass *klass)
{
  g_object_class_install_property (klass, PROP_METHOD,
      gst_cl_param_spec_method ());
  g_object_class_install_property (klass, PROP_ADD_BORDERS,
      g_param_spec_boolean ("add-borders", "Add borders",
          "Keep the display aspect ratio with centred borders, rather than "
          "stretch the picture",
          defaults.add_borders, GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_BORDER_COLOR,
      gst_cl_param_spec_border_color ());
  g_object_class_install_property (klass, PROP_CROP,
      g_param_spec_string ("crop", "Crop",
          "The part of the input to show, as \"x,y,width,height\" in luma "
          "pixels, after any crop meta",
          NULL, GST_CL_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_COLOR_MODE,
      gst_cl_param_spec_color_mode ());
}

static void
gst_cl_convert_scale_class_init (GstCLConvertScaleClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstCLBaseTransformClass *transform_class =
      GST_CL_BASE_TRANSFORM_CLASS (klass);

  object_class->set_property = gst_cl_convert_scale_set_property;
  object_class->get_property = gst_cl_convert_scale_get_property;
  object_class->finalize = gst_cl_convert_scale_finalize;
  install_properties (object_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL video converter and scaler",
      "Filter/Converter/Video/Scaler/Colorspace",
      "Converts, crops, scales and tone-maps video", GST_CL_AUTHORS);
  gst_cl_base_transform_class_add_pads (transform_class, CAPS, CAPS);

  base_class->fixate_caps = gst_cl_convert_scale_fixate_caps;
  base_class->before_transform = gst_cl_convert_scale_before_transform;
  base_class->query = gst_cl_convert_scale_query;
  base_class->src_event = gst_cl_convert_scale_src_event;
  transform_class->start = gst_cl_convert_scale_start;
  transform_class->stop = gst_cl_convert_scale_stop;
  transform_class->new_op = gst_cl_convert_scale_new_op;
  transform_class->map_caps = gst_cl_convert_scale_map_caps;
  transform_class->predict_caps = gst_cl_convert_scale_predict_caps;
  transform_class->choose_settings = gst_cl_convert_scale_choose_settings;
  transform_class->commit_settings = gst_cl_convert_scale_commit_settings;
  transform_class->takes_crop_meta = TRUE;
}

static void
gst_cl_convert_scale_init (GstCLConvertScale *self)
{
  self->wanted = defaults;
}
