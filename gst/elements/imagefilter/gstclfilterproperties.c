/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The properties of climagefilter. Thread-safe. */

#include "gstclimagefilter.h"

#include <math.h>

/* A gain of a million already turns any difference of one code into white. */
#define MAX_GAIN 1e6
#define BASE_CLASS \
  G_OBJECT_CLASS (g_type_class_peek (GST_TYPE_CL_BASE_TRANSFORM))
#define MAX_FEATHER 4096
#define DEFAULT_HOLD (500 * GST_MSECOND)

enum
{
  PROP_MASK = GST_CL_FIRST_SUBCLASS_PROPERTY,
  PROP_MASK_LOCATION,
  PROP_REGIONS,
  PROP_ROI_TYPE,
  PROP_FIRST_VALUE,
};

/* The other properties are plain values. The id of each says where it is kept
 * in GstCLFilterValues, in a member of the property's type. */
#define PROP_VALUE(member) \
  (PROP_FIRST_VALUE + G_STRUCT_OFFSET (GstCLFilterValues, member))

static const GstCLFilterSettings defaults = {
  .filter = GST_CL_FILTER_DEFAULT,
  .sigma = 2,
  .sigma_color = 0.1,
  .amount = 1,
  .scale = 1,
  .normalize = TRUE,
};

static gboolean
check_mask (const GstMatrix *mask, GError **error)
{
  const guint *size = mask->info.dimensions;

  if (size[0] > GST_CL_MAX_MASK_SIZE || size[1] > GST_CL_MAX_MASK_SIZE) {
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
        "The mask is %ux%u, past the limit of %dx%d. Use a smaller one.",
        size[1], size[0], GST_CL_MAX_MASK_SIZE, GST_CL_MAX_MASK_SIZE);
    return FALSE;
  }
  for (guint i = 0; i < size[0] * size[1]; i++) {
    if (!isfinite (((const gdouble *) mask->data)[i])) {
      g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
          "Row %u, column %u of the mask is not a finite number.",
          i / size[0] + 1, i % size[0] + 1);
      return FALSE;
    }
  }
  return TRUE;
}

GstCLFilterValues
gst_cl_filter_values_combine (const GstCLFilterValues *filter,
    const GstCLFilterValues *regions)
{
  gst_cl_region_spec_ref (regions->rules.regions);
  gst_cl_region_spec_ref (regions->rules.roi_type);
  return (GstCLFilterValues){
    .settings = filter->settings,
    .mask = filter->mask != NULL ? gst_matrix_ref (filter->mask) : NULL,
    .rules = regions->rules,
    .serial = regions->serial,
  };
}

void
gst_cl_filter_values_clear (GstCLFilterValues *values)
{
  g_clear_pointer (&values->mask, gst_matrix_unref);
  g_clear_pointer (&values->rules.regions, gst_cl_region_spec_unref);
  g_clear_pointer (&values->rules.roi_type, gst_cl_region_spec_unref);
}

void
gst_cl_filter_properties_init (GstCLImageFilter *self)
{
  self->values.settings = defaults;
  self->values.rules.regions = gst_cl_region_spec_new_rectangles (NULL);
  self->values.rules.roi_type = gst_cl_region_spec_new_types (NULL);
  self->values.rules.hold = DEFAULT_HOLD;
  self->mask = (GstCLMatrixProperty){ &self->parent, "mask",
    GST_MATRIX_TYPE_FLOAT64, check_mask, .is_optional = TRUE };
}

static void
store_value (GstCLFilterValues *values, guint id, const GValue *value)
{
  gpointer place = G_STRUCT_MEMBER_P (values, id - PROP_FIRST_VALUE);

  if (G_VALUE_HOLDS_DOUBLE (value))
    *(gdouble *) place = g_value_get_double (value);
  else if (G_VALUE_HOLDS_UINT (value))
    *(guint *) place = g_value_get_uint (value);
  else if (G_VALUE_HOLDS_BOOLEAN (value))
    *(gboolean *) place = g_value_get_boolean (value);
  else if (G_VALUE_HOLDS_UINT64 (value))
    *(guint64 *) place = g_value_get_uint64 (value);
  else
    *(gint *) place = g_value_get_enum (value);
}

static void
load_value (const GstCLFilterValues *values, guint id, GValue *value)
{
  gconstpointer place = G_STRUCT_MEMBER_P (values, id - PROP_FIRST_VALUE);

  if (G_VALUE_HOLDS_DOUBLE (value))
    g_value_set_double (value, *(const gdouble *) place);
  else if (G_VALUE_HOLDS_UINT (value))
    g_value_set_uint (value, *(const guint *) place);
  else if (G_VALUE_HOLDS_BOOLEAN (value))
    g_value_set_boolean (value, *(const gboolean *) place);
  else if (G_VALUE_HOLDS_UINT64 (value))
    g_value_set_uint64 (value, *(const guint64 *) place);
  else
    g_value_set_enum (value, *(const gint *) place);
}

/* Takes @spec. One that cannot be read replaces the last too: the old regions
 * may no longer cover what is to be hidden. */
static void
set_spec (GstCLImageFilter *self, GstCLRegionSpec **place,
    GstCLRegionSpec *spec)
{
  GstCLBaseTransform *element = &self->parent;
  g_autoptr (GstCLRegionSpec) given = spec;

  GST_OBJECT_LOCK (element);
  gst_cl_region_spec_unref (*place);
  *place = gst_cl_region_spec_ref (given);
  self->values.serial++;
  GST_OBJECT_UNLOCK (element);
  gst_cl_base_transform_mark_changed (element);

  if (given->error != NULL && gst_cl_base_transform_is_started (element))
    GST_CL_POST_WARNING (element, given->error,
        "Until then, frames are filtered whole.");
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstCLImageFilter *self = GST_CL_IMAGE_FILTER (object);

  if (id < GST_CL_FIRST_SUBCLASS_PROPERTY) {
    BASE_CLASS->set_property (object, id, value, pspec);
  } else if (id == PROP_REGIONS) {
    set_spec (self, &self->values.rules.regions,
        gst_cl_region_spec_new_rectangles (g_value_get_string (value)));
  } else if (id == PROP_ROI_TYPE) {
    set_spec (self, &self->values.rules.roi_type,
        gst_cl_region_spec_new_types (g_value_get_string (value)));
  } else if (id == PROP_MASK || id == PROP_MASK_LOCATION) {
    gst_cl_matrix_property_set (&self->mask, id - PROP_MASK, value);
  } else {
    GST_OBJECT_LOCK (self);
    store_value (&self->values, id, value);
    self->values.serial++;
    GST_OBJECT_UNLOCK (self);
    gst_cl_base_transform_mark_changed (&self->parent);
  }
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstCLImageFilter *self = GST_CL_IMAGE_FILTER (object);

  if (id < GST_CL_FIRST_SUBCLASS_PROPERTY) {
    BASE_CLASS->get_property (object, id, value, pspec);
    return;
  }
  if (id == PROP_MASK || id == PROP_MASK_LOCATION) {
    gst_cl_matrix_property_get (&self->mask, id - PROP_MASK, value);
    return;
  }

  GST_OBJECT_LOCK (self);
  if (id == PROP_REGIONS)
    g_value_set_string (value, self->values.rules.regions->text);
  else if (id == PROP_ROI_TYPE)
    g_value_set_string (value, self->values.rules.roi_type->text);
  else
    load_value (&self->values, id, value);
  GST_OBJECT_UNLOCK (self);
}

gboolean
gst_cl_filter_properties_snapshot (GstCLImageFilter *self,
    GstCLFilterValues *snapshot, GError **error)
{
  const GstCLFilterValues *values = &self->values;

  GST_OBJECT_LOCK (self);
  *snapshot = gst_cl_filter_values_combine (values, values);
  GST_OBJECT_UNLOCK (self);

  if (!gst_cl_matrix_property_load (&self->mask, &snapshot->mask, error))
    return FALSE;
  if (snapshot->mask != NULL) {
    snapshot->settings.mask = snapshot->mask->data;
    snapshot->settings.mask_width = snapshot->mask->info.dimensions[0];
    snapshot->settings.mask_height = snapshot->mask->info.dimensions[1];
  }
  return TRUE;
}

void
gst_cl_filter_properties_settle (GstCLImageFilter *self,
    const GstCLFilterValues *wanted, const GstCLFilterValues *chosen)
{
  GstCLFilterValues *values = &self->values;

  GST_OBJECT_LOCK (self);
  if (values->serial == wanted->serial) {
    values->settings = chosen->settings;
    values->settings.mask = NULL;
  }
  GST_OBJECT_UNLOCK (self);
  gst_cl_matrix_property_accept (&self->mask, wanted->mask,
      chosen->mask == wanted->mask);
}

static gboolean
has_default_value (GObject *element, const gchar *name)
{
  GParamSpec *pspec =
      g_object_class_find_property (G_OBJECT_GET_CLASS (element), name);
  g_auto (GValue) value = G_VALUE_INIT;

  g_object_get_property (element, name, &value);
  return g_param_value_defaults (pspec, &value);
}

gboolean
gst_cl_filter_properties_check_used (GstCLImageFilter *self,
    const GstCLFilterSettings *settings, GError **error)
{
  static const gchar *const parameters[] = { "sigma", "sigma-color", "radius",
    "block-size", "amount", "scale", "offset", "normalize", "border", "mask" };
  GObject *element = G_OBJECT (self);
  const gchar *unused[G_N_ELEMENTS (parameters) + 1] = { NULL };
  guint n_unused = 0;

  for (guint i = 0; i < G_N_ELEMENTS (parameters); i++) {
    /* The mask may also come from mask-location. */
    const gboolean is_set = g_str_equal (parameters[i], "mask")
        ? settings->mask != NULL
        : !has_default_value (element, parameters[i]);

    if (is_set && !gst_cl_filter_uses (settings, parameters[i]))
      unused[n_unused++] = parameters[i];
  }
  if (n_unused == 0)
    return TRUE;

  g_autofree gchar *names = g_strjoinv (", ", (gchar **) unused);
  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
      "With these settings, filter=%s does not use %s. Leave that out, or "
      "choose another filter.",
      gst_cl_filter_get_nick (settings->filter), names);
  return FALSE;
}

void
gst_cl_filter_properties_install (GObjectClass *klass)
{
  static const GEnumValue borders[] = {
    { GST_CL_BORDER_CLAMP, "The edge pixel repeats: aaa|abc", "clamp" },
    { GST_CL_BORDER_MIRROR, "Reflected about the edge pixel: cb|abc",
        "mirror" },
    { GST_CL_BORDER_WRAP, "The opposite side of the frame", "wrap" },
    { GST_CL_BORDER_BLACK, "Black, neutral and transparent", "black" },
    { 0 },
  };
  static const GEnumValue components[] = {
    { GST_CL_COMPONENTS_AUTO,
        "All for gaussian, box and pixelate; on YUV, luma for sharpen, "
        "morphology and edges; else color",
        "auto" },
    { GST_CL_COMPONENTS_LUMA, "On YUV, luma alone; else color", "luma" },
    { GST_CL_COMPONENTS_COLOR, "Everything but alpha", "color" },
    { GST_CL_COMPONENTS_ALL, "Alpha too", "all" },
    { 0 },
  };
  static const GEnumValue samplings[] = {
    { GST_CL_SAMPLING_AUTO, "The faster of the two", "auto" },
    { GST_CL_SAMPLING_IMAGE, "Through image2d_t and a sampler", "image" },
    { GST_CL_SAMPLING_BUFFER, "Through global memory", "buffer" },
    { 0 },
  };
  static const GEnumValue shapes[] = {
    { GST_CL_REGION_SHAPE_RECTANGLE, "The whole rectangle", "rectangle" },
    { GST_CL_REGION_SHAPE_ELLIPSE, "The ellipse inscribed in it", "ellipse" },
    { GST_CL_REGION_SHAPE_SEGMENT,
        "A detection's segmentation mask, or else its rectangle", "segment" },
    { 0 },
  };

  klass->set_property = set_property;
  klass->get_property = get_property;
  g_object_class_install_property (klass, PROP_VALUE (settings.filter),
      g_param_spec_enum ("filter", "Filter",
          "The filter to apply. convolve needs mask or mask-location",
          GST_TYPE_CL_FILTER, defaults.filter, GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_VALUE (settings.sigma),
      g_param_spec_double ("sigma", "Sigma",
          "Standard deviation of gaussian, sharpen and bilateral, in luma "
          "pixels. 0 passes frames through",
          0, G_MAXDOUBLE, defaults.sigma, GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_VALUE (settings.sigma_color),
      g_param_spec_double ("sigma-color", "Sigma of color",
          "Standard deviation of bilateral in value, with black as 0 and white "
          "as 1",
          0, G_MAXDOUBLE, defaults.sigma_color, GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_VALUE (settings.radius),
      g_param_spec_uint ("radius", "Radius",
          "Radius of the window in luma pixels: at most 15 for median, 32 for "
          "bilateral and else 512. 0 is three sigmas, rounded up, or 1 for a "
          "filter without sigma",
          0, G_MAXUINT, defaults.radius, GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_VALUE (settings.block_size),
      g_param_spec_uint ("block-size", "Block size",
          "Side of the blocks of pixelate in luma pixels. 0 is 16 on a frame, "
          "and in a region an eighth of the longer side, but at least 8",
          0, G_MAXUINT, defaults.block_size, GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_VALUE (settings.amount),
      g_param_spec_double ("amount", "Amount",
          "How much sharpen adds of the difference from the blur", -MAX_GAIN,
          MAX_GAIN, defaults.amount, GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_VALUE (settings.scale),
      g_param_spec_double ("scale", "Scale",
          "Factor on the result of the edge filters and convolve", -MAX_GAIN,
          MAX_GAIN, defaults.scale, GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_VALUE (settings.offset),
      g_param_spec_double ("offset", "Offset",
          "Added to the result of the edge filters and convolve, with black as "
          "0 and white as 1. Not added to chroma or alpha",
          -MAX_GAIN, MAX_GAIN, defaults.offset, GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_MASK,
      g_param_spec_string ("mask", "Mask",
          "The weights of convolve, as in \"1,2,1;2,4,2;1,2,1\", up to 63x63. "
          "For median and morphology, its non-zero entries are the shape",
          NULL, GST_CL_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_MASK_LOCATION,
      g_param_spec_string ("mask-location", "Mask location",
          "A .npy or text file with the mask. Of this and mask, the one set "
          "last counts",
          NULL, GST_CL_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_VALUE (settings.normalize),
      g_param_spec_boolean ("normalize", "Normalize",
          "Divide the mask by its sum, unless that is about zero",
          defaults.normalize, GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_VALUE (settings.border),
      g_param_spec_enum ("border", "Border",
          "What a window reads beyond the frame's edge",
          g_enum_register_static ("GstCLBorder", borders), defaults.border,
          GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_VALUE (settings.components),
      g_param_spec_enum ("components", "Components",
          "Which of luma, chroma and alpha are filtered; the rest is copied",
          g_enum_register_static ("GstCLComponents", components),
          defaults.components, GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_VALUE (settings.sampling),
      g_param_spec_enum ("sampling", "Sampling",
          "Whether kernels read the frame as an OpenCL image or a buffer",
          g_enum_register_static ("GstCLSampling", samplings),
          GST_CL_SAMPLING_AUTO, GST_CL_PARAM_CONTROLLED));

  g_object_class_install_property (klass, PROP_REGIONS,
      g_param_spec_string ("regions", "Regions",
          "Rectangles to filter, as \"x,y,width,height;...\" in luma pixels. "
          "Without these and roi-type, the whole frame",
          NULL, GST_CL_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_ROI_TYPE,
      g_param_spec_string ("roi-type", "Region-of-interest type",
          "Filter each frame's detections of these types, as in "
          "\"face,plate\", in any letter case, or of any type for \"*\"",
          NULL, GST_CL_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_VALUE (rules.hold),
      g_param_spec_uint64 ("roi-hold", "Region-of-interest hold",
          "How long a detection is still filtered after the detector has lost "
          "it, in nanoseconds. 0 is off",
          0, G_MAXUINT64, DEFAULT_HOLD, GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_VALUE (rules.selection.shape),
      g_param_spec_enum ("region-shape", "Region shape",
          "The part of a region that is filtered, after the margin is added",
          g_enum_register_static ("GstCLRegionShape", shapes),
          GST_CL_REGION_SHAPE_RECTANGLE, GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_VALUE (rules.selection.feather),
      g_param_spec_uint ("region-feather", "Region feather",
          "The luma pixels beyond the edge of a region's shape over which the "
          "filter fades out",
          0, MAX_FEATHER, 0, GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_VALUE (rules.selection.margin),
      g_param_spec_double ("region-margin", "Region margin",
          "Added on each side of a region, as a fraction of its width or "
          "height",
          0, GST_CL_MAX_REGION_MARGIN, 0, GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_VALUE (rules.selection.invert),
      g_param_spec_boolean ("invert-regions", "Invert regions",
          "Filter everything but the regions", FALSE, GST_CL_PARAM_CONTROLLED));
}
