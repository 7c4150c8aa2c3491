/**
 * SECTION:element-climagefilter
 * @title: climagefilter
 *
 * Blurs, sharpens, finds edges or applies a mask of your own, on an OpenCL
 * device. YUV is filtered as it is, without conversion to RGB.
 *
 * ## Example launch line
 * |[
 * gst-launch-1.0 videotestsrc ! climagefilter sigma=3 ! autovideosink
 * ]|
 */

#include <math.h>

#include "gst/ops/gstclstencilop.h"
#include "gstclelements.h"
#include "gstclmatrixproperty.h"
#include "gstcltransform.h"

#define FORMATS \
  "{ RGBA, BGRA, ARGB, ABGR, RGBx, BGRx, xRGB, xBGR, I420, NV12, GRAY8 }"

/* A gain of a million already turns any difference of one code into white. */
#define LARGEST_GAIN 1e6

enum
{
  PROP_FILTER = 1,
  PROP_SIGMA,
  PROP_RADIUS,
  PROP_AMOUNT,
  PROP_SCALE,
  PROP_OFFSET,
  PROP_MASK,
  PROP_MASK_LOCATION,
  PROP_NORMALIZE,
  PROP_COMPONENTS,
  PROP_SAMPLING,
};

static const GstCLFilterSettings defaults = {
  .filter = GST_CL_FILTER_GAUSSIAN,
  .components = GST_CL_COMPONENTS_AUTO,
  .sigma = 2,
  .amount = 1,
  .scale = 1,
  .normalize = TRUE,
};

#define GST_TYPE_CL_IMAGE_FILTER (gst_cl_image_filter_get_type ())
G_DECLARE_FINAL_TYPE (GstCLImageFilter, gst_cl_image_filter, GST,
    CL_IMAGE_FILTER, GstCLTransform)

/* The properties, but for the mask. */
typedef struct
{
  GstCLFilterSettings settings;
  GstCLSampling sampling;
  /* Counts changes. */
  guint serial;
} Properties;

struct _GstCLImageFilter
{
  GstCLTransform parent;

  /* Guarded by the object lock. */
  Properties properties;
  GstCLMatrixProperty mask;

  /* The last that worked, for the streaming thread. */
  Properties good;

  /* Atomic. The latest buffer's flag, for streams that mix both kinds. */
  gint frame_is_interlaced;
};

#define gst_cl_image_filter_parent_class parent_class
G_DEFINE_FINAL_TYPE (GstCLImageFilter, gst_cl_image_filter,
    GST_TYPE_CL_TRANSFORM)
GST_ELEMENT_REGISTER_DEFINE (climagefilter, "climagefilter", GST_RANK_NONE,
    GST_TYPE_CL_IMAGE_FILTER)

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

static Properties
get_properties (GstCLImageFilter *self)
{
  GST_OBJECT_LOCK (self);
  const Properties properties = self->properties;
  GST_OBJECT_UNLOCK (self);
  return properties;
}

/* Points @settings into @mask, and checks them. */
static gboolean
complete_settings (GstCLImageFilter *self, GstCLFilterSettings *settings,
    GstMatrix **mask, GError **error)
{
  if (!gst_cl_matrix_property_load (&self->mask, mask, error))
    return FALSE;
  if (*mask != NULL) {
    settings->mask = (*mask)->data;
    settings->mask_width = (*mask)->info.dimensions[0];
    settings->mask_height = (*mask)->info.dimensions[1];
  }
  return gst_cl_filter_check (settings, error);
}

static gboolean
new_op_for (GstCLImageFilter *self, Properties properties,
    const GstCLOpRequest *request, GstCLOp **op, GError **error)
{
  g_autoptr (GstMatrix) mask = NULL;
  GstVideoInfo info;

  if (!complete_settings (self, &properties.settings, &mask, error) ||
      !gst_cl_video_info_from_caps (&info, request->caps, error))
    return FALSE;
  if (gst_cl_filter_is_identity (&properties.settings) && !request->must_run)
    return TRUE;

  const GstCLStencilParams params = {
    .info = &info,
    .settings = &properties.settings,
    .sampling = properties.sampling,
    .fields = info.interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
        (info.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
            g_atomic_int_get (&self->frame_is_interlaced)),
    .previous = request->previous,
  };
  *op = gst_cl_stencil_op_new (&request->target, &params, error);
  return *op != NULL;
}

/* Changes are judged together when a buffer needs them, so that sigma and
 * radius, say, can be set in either order. If they are what fails, they are
 * taken back. */
static gboolean
gst_cl_image_filter_new_op (GstElement *element, const GstCLOpRequest *request,
    GstCLOp **op, GError **error)
{
  GstCLImageFilter *self = GST_CL_IMAGE_FILTER (element);
  const Properties wanted = get_properties (self);
  g_autoptr (GError) refusal = NULL;

  if (request->is_query || wanted.serial == self->good.serial)
    return new_op_for (self, wanted, request, op, error);
  if (new_op_for (self, wanted, request, op, &refusal)) {
    self->good = wanted;
    return TRUE;
  }
  if (!new_op_for (self, self->good, request, op, error))
    return FALSE;

  GST_OBJECT_LOCK (self);
  if (self->properties.serial == wanted.serial)
    self->properties = self->good;
  GST_OBJECT_UNLOCK (self);
  GST_CL_POST_REFUSAL (self, refusal);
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
    gst_cl_runner_mark_changed (&self->parent.runner);
}

static gboolean
gst_cl_image_filter_start (GstBaseTransform *base)
{
  GstCLImageFilter *self = GST_CL_IMAGE_FILTER (base);
  g_autoptr (GstMatrix) mask = NULL;
  g_autoptr (GError) error = NULL;

  self->good = get_properties (self);
  GstCLFilterSettings settings = self->good.settings;
  if (complete_settings (self, &settings, &mask, &error))
    return GST_BASE_TRANSFORM_CLASS (parent_class)->start (base);
  GST_CL_POST_ERROR (base, error);
  return FALSE;
}

static gboolean
gst_cl_image_filter_stop (GstBaseTransform *base)
{
  gst_cl_matrix_property_unload (&GST_CL_IMAGE_FILTER (base)->mask);
  return GST_BASE_TRANSFORM_CLASS (parent_class)->stop (base);
}

static void
set_setting (GstCLImageFilter *self, guint id, const GValue *value)
{
  GstCLFilterSettings *settings = &self->properties.settings;

  switch (id) {
    case PROP_FILTER:
      settings->filter = g_value_get_enum (value);
      break;
    case PROP_SIGMA:
      settings->sigma = g_value_get_double (value);
      break;
    case PROP_RADIUS:
      settings->radius = g_value_get_uint (value);
      break;
    case PROP_AMOUNT:
      settings->amount = g_value_get_double (value);
      break;
    case PROP_SCALE:
      settings->scale = g_value_get_double (value);
      break;
    case PROP_OFFSET:
      settings->offset = g_value_get_double (value);
      break;
    case PROP_NORMALIZE:
      settings->normalize = g_value_get_boolean (value);
      break;
    case PROP_COMPONENTS:
      settings->components = g_value_get_enum (value);
      break;
    case PROP_SAMPLING:
      self->properties.sampling = g_value_get_enum (value);
      break;
    default:
      g_return_if_reached ();
  }
}

static void
gst_cl_image_filter_set_property (GObject *object, guint id,
    const GValue *value, GParamSpec *pspec)
{
  GstCLImageFilter *self = GST_CL_IMAGE_FILTER (object);

  if (id == PROP_MASK || id == PROP_MASK_LOCATION) {
    gst_cl_matrix_property_set (&self->mask, id - PROP_MASK, value);
    return;
  }

  GST_OBJECT_LOCK (self);
  set_setting (self, id, value);
  self->properties.serial++;
  GST_OBJECT_UNLOCK (self);
  gst_cl_runner_mark_changed (&self->parent.runner);
}

static void
gst_cl_image_filter_get_property (GObject *object, guint id, GValue *value,
    GParamSpec *pspec)
{
  GstCLImageFilter *self = GST_CL_IMAGE_FILTER (object);

  const Properties properties = get_properties (self);
  const GstCLFilterSettings settings = properties.settings;

  switch (id) {
    case PROP_FILTER:
      g_value_set_enum (value, settings.filter);
      break;
    case PROP_SIGMA:
      g_value_set_double (value, settings.sigma);
      break;
    case PROP_RADIUS:
      g_value_set_uint (value, settings.radius);
      break;
    case PROP_AMOUNT:
      g_value_set_double (value, settings.amount);
      break;
    case PROP_SCALE:
      g_value_set_double (value, settings.scale);
      break;
    case PROP_OFFSET:
      g_value_set_double (value, settings.offset);
      break;
    case PROP_MASK:
    case PROP_MASK_LOCATION:
      gst_cl_matrix_property_get (&self->mask, id - PROP_MASK, value);
      break;
    case PROP_NORMALIZE:
      g_value_set_boolean (value, settings.normalize);
      break;
    case PROP_COMPONENTS:
      g_value_set_enum (value, settings.components);
      break;
    case PROP_SAMPLING:
      g_value_set_enum (value, properties.sampling);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
}

static void
gst_cl_image_filter_finalize (GObject *object)
{
  gst_cl_matrix_property_clear (&GST_CL_IMAGE_FILTER (object)->mask);
  G_OBJECT_CLASS (parent_class)->finalize (object);
}

static void
install_properties (GObjectClass *klass)
{
  static const GEnumValue components[] = {
    { GST_CL_COMPONENTS_AUTO, "On YUV, luma for sharpen and sobel; else color",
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

  g_object_class_install_property (klass, PROP_FILTER,
      g_param_spec_enum ("filter", "Filter", "What to compute",
          GST_TYPE_CL_FILTER, defaults.filter, GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_SIGMA,
      g_param_spec_double ("sigma", "Sigma",
          "Standard deviation of gaussian and sharpen, in luma pixels. 0 "
          "passes frames through",
          0, G_MAXDOUBLE, defaults.sigma, GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_RADIUS,
      g_param_spec_uint ("radius", "Radius",
          "Reach of gaussian and sharpen in luma pixels, at most " G_STRINGIFY (
              GST_CL_MAX_RADIUS) ". 0 is three sigmas, rounded up",
          0, G_MAXUINT, defaults.radius, GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_AMOUNT,
      g_param_spec_double ("amount", "Amount",
          "How much sharpen adds of the difference from the blur",
          -LARGEST_GAIN, LARGEST_GAIN, defaults.amount,
          GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_SCALE,
      g_param_spec_double ("scale", "Scale",
          "Factor on the result of sobel and convolve", -LARGEST_GAIN,
          LARGEST_GAIN, defaults.scale, GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_OFFSET,
      g_param_spec_double ("offset", "Offset",
          "Added to the result of sobel and convolve, with black as 0 and "
          "white as 1. Not added to chroma or alpha",
          -LARGEST_GAIN, LARGEST_GAIN, defaults.offset,
          GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_MASK,
      g_param_spec_string ("mask", "Mask",
          "The mask of convolve, as in \"1,2,1;2,4,2;1,2,1\", up to 63x63",
          NULL, GST_CL_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_MASK_LOCATION,
      g_param_spec_string ("mask-location", "Mask location",
          "A .npy or text file with the mask. Of this and mask, the one set "
          "last counts",
          NULL, GST_CL_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_NORMALIZE,
      g_param_spec_boolean ("normalize", "Normalize",
          "Divide the mask by its sum, unless that is about zero",
          defaults.normalize, GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_COMPONENTS,
      g_param_spec_enum ("components", "Components",
          "Which components are filtered",
          g_enum_register_static ("GstCLComponents", components),
          defaults.components, GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_SAMPLING,
      g_param_spec_enum ("sampling", "Sampling", "How kernels read the frame",
          g_enum_register_static ("GstCLSampling", samplings),
          GST_CL_SAMPLING_AUTO, GST_CL_PARAM_CONTROLLED));
}

static void
gst_cl_image_filter_class_init (GstCLImageFilterClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstBaseTransformClass *base_class = GST_BASE_TRANSFORM_CLASS (klass);
  GstCLTransformClass *transform_class = GST_CL_TRANSFORM_CLASS (klass);

  object_class->set_property = gst_cl_image_filter_set_property;
  object_class->get_property = gst_cl_image_filter_get_property;
  object_class->finalize = gst_cl_image_filter_finalize;
  install_properties (object_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass),
      "OpenCL image filter", "Filter/Effect/Video",
      "Blurs, sharpens, finds edges or applies a mask", GST_CL_AUTHORS);
  gst_cl_transform_class_add_pads (transform_class,
      GST_CL_VIDEO_CAPS (FORMATS));

  base_class->start = gst_cl_image_filter_start;
  base_class->stop = gst_cl_image_filter_stop;
  base_class->before_transform = gst_cl_image_filter_before_transform;
  transform_class->new_op = gst_cl_image_filter_new_op;
  transform_class->keeps_geometry = TRUE;
}

static void
gst_cl_image_filter_init (GstCLImageFilter *self)
{
  self->properties.settings = defaults;
  self->mask = (GstCLMatrixProperty){
    .runner = &self->parent.runner,
    .name = "mask",
    .type = GST_MATRIX_TYPE_FLOAT64,
    .check = check_mask,
  };
}
