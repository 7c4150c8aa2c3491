/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclpreprocesssettings.h"

#include <math.h>

#include "gst/elements/base/gstclbasetransform.h"
#include "gst/elements/base/meta/gstclroi.h"
#include "gst/matrix/text/gstmatrixinline.h"
#include "gstclscaling.h"

#define MAX_BATCH_SIZE 1024
#define MIN_CROP_RATIO 0.01
/* A greater one was meant for values from 0 to 255. */
#define MAX_MEAN 10
#define MAX_FLOAT16 65504.0

enum
{
  PROP_WIDTH = 1,
  PROP_HEIGHT,
  PROP_TYPE,
  PROP_LAYOUT,
  PROP_CHANNELS,
  PROP_BATCH_SIZE,
  PROP_FIT,
  PROP_CROP_RATIO,
  PROP_METHOD,
  PROP_COLOR_MODE,
  PROP_BORDER_COLOR,
  PROP_MEAN,
  PROP_STD,
  PROP_REGIONS,
  PROP_ROI_TYPE,
  PROP_REGION_MARGIN,
  N_PROPERTIES,
};

G_STATIC_ASSERT (N_PROPERTIES == GST_CL_N_PREPROCESS_VALUES);

static GParamSpec *properties[N_PROPERTIES];

void
gst_cl_preprocess_values_init (GstCLPreprocessValues *values,
    const GstCLPreprocessValues *from)
{
  for (guint id = 1; id < N_PROPERTIES; id++)
    gst_value_init_and_copy (&values->by_id[id],
        from != NULL ? &from->by_id[id]
                     : g_param_spec_get_default_value (properties[id]));
}

void
gst_cl_preprocess_values_clear (GstCLPreprocessValues *values)
{
  for (guint id = 1; id < N_PROPERTIES; id++)
    g_value_unset (&values->by_id[id]);
}

void
gst_cl_preprocess_values_copy_regions (GstCLPreprocessValues *values,
    const GstCLPreprocessValues *from)
{
  for (guint id = PROP_REGIONS; id <= PROP_REGION_MARGIN; id++)
    g_value_copy (&from->by_id[id], &values->by_id[id]);
}

G_GNUC_PRINTF (2, 3)
static gboolean
refuse_value (GError **error, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error,
      g_error_new_valist (GST_CL_ERROR, GST_CL_ERROR_SETTINGS, format,
          arguments));
  va_end (arguments);
  return FALSE;
}

/* Parses mean or std, which is a list of @count numbers. One stands for all
 * three channels, and no text for the default. */
static gboolean
parse_list (guint id, const GValue *value, gdouble numbers[3], gsize *count,
    GError **error)
{
  const gchar *name = properties[id]->name;
  const gchar *text = g_value_get_string (value);
  g_autoptr (GstMatrix) list =
      gst_matrix_parse_inline (text != NULL && text[0] != '\0'
              ? text
              : G_PARAM_SPEC_STRING (properties[id])->default_value,
          error);

  if (list == NULL) {
    g_prefix_error (error, "%s: ", name);
    return FALSE;
  }

  *count = gst_matrix_info_get_count (&list->info);
  if (*count != 1 && *count != 3)
    return refuse_value (error,
        "%s has %" G_GSIZE_FORMAT " numbers. Give one, or one for each "
        "channel, with points for decimals.",
        name, *count);

  for (guint i = 0; i < 3; i++) {
    numbers[i] = ((const gdouble *) list->data)[i % *count];
    if (id == PROP_MEAN && !(fabs (numbers[i]) <= MAX_MEAN))
      return refuse_value (error,
          "mean=%g is far outside the values, which run from 0 to 1. Divide a "
          "mean and a std for 0 to 255 by 255.",
          numbers[i]);
    if (id == PROP_STD && (numbers[i] == 0 || !isfinite (numbers[i])))
      return refuse_value (error,
          "std=%g cannot be divided by. Use 1 to leave the values as they are.",
          numbers[i]);
  }
  return TRUE;
}

static gboolean
check_range (guint id, gdouble number, gdouble least, gdouble most,
    GError **error)
{
  return (number >= least && number <= most) ||
      refuse_value (error,
          "%s=%.10g is outside its limits, which are %g and %g.",
          properties[id]->name, number, least, most);
}

static GstCLRegionSpec *
parse_spec (guint id, const GValue *value, GError **error)
{
  g_autoptr (GstCLRegionSpec) spec = id == PROP_REGIONS
      ? gst_cl_region_spec_new_rectangles (g_value_get_string (value))
      : gst_cl_region_spec_new_types (g_value_get_string (value));

  if (spec->error == NULL)
    return g_steal_pointer (&spec);
  g_propagate_error (error, g_error_copy (spec->error));
  return NULL;
}

gboolean
gst_cl_preprocess_value_check (guint id, const GValue *value, GError **error)
{
  g_autoptr (GstCLRegionSpec) spec = NULL;
  gdouble numbers[3];
  gsize count;

  switch (id) {
    case PROP_WIDTH:
    case PROP_HEIGHT:
      return check_range (id, g_value_get_uint (value), 0,
          GST_CL_MAX_TENSOR_LENGTH, error);
    case PROP_BATCH_SIZE:
      return check_range (id, g_value_get_uint (value), 1, MAX_BATCH_SIZE,
          error);
    case PROP_CROP_RATIO:
      return check_range (id, g_value_get_double (value), MIN_CROP_RATIO, 1,
          error);
    case PROP_MEAN:
    case PROP_STD:
      return parse_list (id, value, numbers, &count, error);
    case PROP_REGIONS:
    case PROP_ROI_TYPE:
      spec = parse_spec (id, value, error);
      return spec != NULL;
    default:
      return TRUE;
  }
}

static gboolean
parse_for_channels (const GstCLPreprocessSettings *settings, guint id,
    gdouble numbers[3], GError **error)
{
  gsize count = 0;

  return parse_list (id, &settings->values.by_id[id], numbers, &count, error) &&
      (count == 1 || settings->shape.channels != GST_CL_CHANNELS_GRAY ||
          refuse_value (error,
              "%s has 3 numbers, but channels=gray is one channel. Give one.",
              properties[id]->name));
}

GstCLPreprocessSettings *
gst_cl_preprocess_settings_new (const GstCLPreprocessValues *values,
    GError **error)
{
  const GValue *value = values->by_id;

  /* The texts come last, and are checked as they are parsed. */
  for (guint id = 1; id < PROP_MEAN; id++) {
    if (!gst_cl_preprocess_value_check (id, &value[id], error))
      return NULL;
  }

  g_autoptr (GstCLPreprocessSettings) self = g_new (GstCLPreprocessSettings, 1);
  *self = (GstCLPreprocessSettings){
    .shape = {
      .width = g_value_get_uint (&value[PROP_WIDTH]),
      .height = g_value_get_uint (&value[PROP_HEIGHT]),
      .type = g_value_get_enum (&value[PROP_TYPE]),
      .layout = g_value_get_enum (&value[PROP_LAYOUT]),
      .channels = g_value_get_enum (&value[PROP_CHANNELS]),
      .batch_size = g_value_get_uint (&value[PROP_BATCH_SIZE]),
    },
    .fit = g_value_get_enum (&value[PROP_FIT]),
    .crop_ratio = g_value_get_double (&value[PROP_CROP_RATIO]),
    .method = g_value_get_enum (&value[PROP_METHOD]),
    .color_mode = g_value_get_enum (&value[PROP_COLOR_MODE]),
    .border_color = g_value_get_uint (&value[PROP_BORDER_COLOR]),
    .margin = g_value_get_double (&value[PROP_REGION_MARGIN]),
  };
  gst_cl_preprocess_values_init (&self->values, values);

  if (!parse_for_channels (self, PROP_MEAN, self->mean, error) ||
      !parse_for_channels (self, PROP_STD, self->std, error))
    return NULL;
  self->regions = parse_spec (PROP_REGIONS, &value[PROP_REGIONS], error);
  if (self->regions == NULL)
    return NULL;
  self->roi_type = parse_spec (PROP_ROI_TYPE, &value[PROP_ROI_TYPE], error);
  return self->roi_type != NULL ? g_steal_pointer (&self) : NULL;
}

void
gst_cl_preprocess_settings_free (GstCLPreprocessSettings *settings)
{
  gst_cl_preprocess_values_clear (&settings->values);
  g_clear_pointer (&settings->regions, gst_cl_region_spec_unref);
  g_clear_pointer (&settings->roi_type, gst_cl_region_spec_unref);
  g_free (settings);
}

gboolean
gst_cl_preprocess_settings_have_regions (
    const GstCLPreprocessSettings *settings)
{
  return gst_cl_region_spec_is_set (settings->regions) ||
      gst_cl_region_spec_is_set (settings->roi_type);
}

gboolean
gst_cl_preprocess_settings_check_range (const GstCLPreprocessSettings *settings,
    GstMatrixType type, GError **error)
{
  /* Integers are computed in float32, times 255. */
  const gdouble most =
      type == GST_MATRIX_TYPE_FLOAT16 ? MAX_FLOAT16 : G_MAXFLOAT / 512;

  for (guint i = 0; i < 3; i++) {
    const gdouble mean = settings->mean[i];

    if (MAX (mean, 1 - mean) > most * fabs (settings->std[i]))
      return refuse_value (error,
          "std=%g is so small that the values would overflow. Use a larger "
          "one.",
          settings->std[i]);
  }
  return TRUE;
}

static void
describe_shape (void)
{
  static const GEnumValue types[] = {
    { GST_MATRIX_TYPE_UNKNOWN, "Downstream's, or else float32", "auto" },
    { GST_MATRIX_TYPE_FLOAT32, "32-bit floating point", "float32" },
    { GST_MATRIX_TYPE_FLOAT16, "16-bit floating point", "float16" },
    { GST_MATRIX_TYPE_UINT8, "255 times the value, from 0 to 255", "uint8" },
    { GST_MATRIX_TYPE_INT8, "255 times the value, from -128 to 127", "int8" },
    { 0 },
  };
  static const GEnumValue layouts[] = {
    { GST_CL_TENSOR_LAYOUT_CHW, "A plane for each channel", "chw" },
    { GST_CL_TENSOR_LAYOUT_HWC, "The channels of a pixel together", "hwc" },
    { 0 },
  };
  static const GEnumValue channels[] = {
    { GST_CL_CHANNELS_RGB, "Red, green and blue", "rgb" },
    { GST_CL_CHANNELS_BGR, "Blue, green and red", "bgr" },
    { GST_CL_CHANNELS_GRAY, "Luma", "gray" },
    { 0 },
  };

  /* A number outside a GParamSpec's range would be ignored, not refused. */
  properties[PROP_WIDTH] = g_param_spec_uint ("width", "Width",
      "The tensor's width, at most 16384. 0 takes downstream's, or else the "
      "input's",
      0, G_MAXUINT, 0, GST_CL_PARAM_CONTROLLED);
  properties[PROP_HEIGHT] = g_param_spec_uint ("height", "Height",
      "The tensor's height, at most 16384. 0 takes downstream's, or else the "
      "input's",
      0, G_MAXUINT, 0, GST_CL_PARAM_CONTROLLED);
  properties[PROP_BATCH_SIZE] = g_param_spec_uint ("batch-size", "Batch size",
      "The regions in one buffer, from 1 to 1024. More make further buffers, "
      "and unused entries are zero",
      0, G_MAXUINT, 1, GST_CL_PARAM_CONTROLLED);
  properties[PROP_TYPE] =
      g_param_spec_enum ("type", "Type", "The type of the tensor's numbers",
          g_enum_register_static ("GstCLPreprocessType", types),
          GST_MATRIX_TYPE_UNKNOWN, GST_CL_PARAM_CONTROLLED);
  properties[PROP_LAYOUT] =
      g_param_spec_enum ("layout", "Layout", "The order of the tensor's axes",
          g_enum_register_static ("GstCLTensorLayout", layouts),
          GST_CL_TENSOR_LAYOUT_CHW, GST_CL_PARAM_CONTROLLED);
  properties[PROP_CHANNELS] = g_param_spec_enum ("channels", "Channels",
      "The tensor's channels, in their order",
      g_enum_register_static ("GstCLChannels", channels), GST_CL_CHANNELS_RGB,
      GST_CL_PARAM_CONTROLLED);
}

static void
describe_picture (void)
{
  static const GEnumValue fits[] = {
    { GST_CL_FIT_LETTERBOX, "All of it, centred between borders", "letterbox" },
    { GST_CL_FIT_LETTERBOX_TOP_LEFT,
        "All of it, with a border at the right or the bottom",
        "letterbox-top-left" },
    { GST_CL_FIT_STRETCH, "All of it, stretched", "stretch" },
    { GST_CL_FIT_CENTER_CROP, "Its centre, without borders", "center-crop" },
    { 0 },
  };

  properties[PROP_FIT] = g_param_spec_enum ("fit", "Fit",
      "How the frame or a region is fitted into the tensor",
      g_enum_register_static ("GstCLFit", fits), GST_CL_FIT_LETTERBOX,
      GST_CL_PARAM_CONTROLLED);
  properties[PROP_CROP_RATIO] = g_param_spec_double ("crop-ratio", "Crop ratio",
      "The share of each side that center-crop keeps, from 0.01 to 1; 0.875 is "
      "224 of 256",
      0, G_MAXDOUBLE, 1, GST_CL_PARAM_CONTROLLED);
  properties[PROP_METHOD] = gst_cl_param_spec_method ();
  properties[PROP_COLOR_MODE] = gst_cl_param_spec_color_mode ();
  properties[PROP_BORDER_COLOR] = gst_cl_param_spec_border_color ();
  properties[PROP_MEAN] = g_param_spec_string ("mean", "Mean",
      "Subtracted from values that run from 0 to 1: one number, or one for "
      "each channel",
      "0", GST_CL_PARAM_LIVE);
  properties[PROP_STD] = g_param_spec_string ("std", "Standard deviation",
      "Divides the values after that: one number, or one for each channel", "1",
      GST_CL_PARAM_LIVE);
}

void
gst_cl_preprocess_install_properties (GObjectClass *klass)
{
  describe_shape ();
  describe_picture ();
  properties[PROP_REGIONS] = g_param_spec_string ("regions", "Regions",
      "Rectangles to cut out, as \"x,y,width,height;...\" in luma pixels. "
      "Without these and roi-type, the whole frame",
      NULL, GST_CL_PARAM_LIVE);
  properties[PROP_ROI_TYPE] =
      g_param_spec_string ("roi-type", "Region-of-interest type",
          "Cut out each frame's detections of these types, as in "
          "\"face,plate\", in any letter case, or of any type for \"*\"",
          NULL, GST_CL_PARAM_LIVE);
  properties[PROP_REGION_MARGIN] =
      g_param_spec_double ("region-margin", "Region margin",
          "Added on each side of a region, as a fraction of its width or "
          "height",
          0, GST_CL_MAX_REGION_MARGIN, 0, GST_CL_PARAM_CONTROLLED);
  g_object_class_install_properties (klass, N_PROPERTIES, properties);
}
