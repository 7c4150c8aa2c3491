/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The properties of clmatmul. Thread-safe. */

#include "gstclmatmul.h"

#define BASE_CLASS \
  G_OBJECT_CLASS (g_type_class_peek (GST_TYPE_CL_BASE_TRANSFORM))

#define DEFAULT_RAMP (10 * GST_MSECOND)
#define MAX_RAMP (60 * GST_SECOND)

enum
{
  PROP_MATRIX = GST_CL_FIRST_SUBCLASS_PROPERTY,
  PROP_MATRIX_LOCATION,
  PROP_BIAS,
  PROP_ALPHA,
  PROP_TRANSPOSE_A,
  PROP_TRANSPOSE_B,
  PROP_PRECISION,
  PROP_RAMP,
};

void
gst_cl_matmul_settings_clear (GstCLMatmulSettings *settings)
{
  g_clear_pointer (&settings->matrix, gst_matrix_unref);
  g_clear_pointer (&settings->bias, gst_matrix_unref);
}

static gboolean
check_bias (const GstMatrix *bias, GError **error)
{
  const guint *size = bias->info.dimensions;

  if (size[0] == 1 || size[1] == 1)
    return TRUE;
  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
      "It is a matrix of %ux%u. Give one number for each output, as in "
      "\"1,2,3\".",
      size[1], size[0]);
  return FALSE;
}

void
gst_cl_matmul_init_properties (GstCLMatmul *self)
{
  self->values.alpha = 1;
  self->ramp = DEFAULT_RAMP;
  self->matrix =
      (GstCLMatrixProperty){ .element = &self->parent, .name = "matrix" };
  self->bias = (GstCLMatrixProperty){ &self->parent, "bias",
    GST_MATRIX_TYPE_FLOAT64, check_bias, .is_optional = TRUE };
}

static GstCLMatmulSettings
get_values (GstCLMatmul *self)
{
  GST_OBJECT_LOCK (self);
  const GstCLMatmulSettings values = self->values;
  GST_OBJECT_UNLOCK (self);
  return values;
}

GstClockTime
gst_cl_matmul_get_ramp (GstCLMatmul *self)
{
  GST_OBJECT_LOCK (self);
  const GstClockTime ramp = self->ramp;
  GST_OBJECT_UNLOCK (self);
  return ramp;
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstCLMatmul *self = GST_CL_MATMUL (object);

  if (id < GST_CL_FIRST_SUBCLASS_PROPERTY) {
    BASE_CLASS->set_property (object, id, value, pspec);
  } else if (id < PROP_BIAS) {
    gst_cl_matrix_property_set (&self->matrix, id - PROP_MATRIX, value);
  } else if (id == PROP_BIAS) {
    gst_cl_matrix_property_set (&self->bias, GST_CL_MATRIX_INLINE, value);
  } else if (id == PROP_RAMP) {
    GST_OBJECT_LOCK (self);
    self->ramp = g_value_get_uint64 (value);
    GST_OBJECT_UNLOCK (self);
  } else {
    GST_OBJECT_LOCK (self);
    if (id == PROP_ALPHA)
      self->values.alpha = g_value_get_double (value);
    else if (id == PROP_TRANSPOSE_A)
      self->values.transpose_a = g_value_get_boolean (value);
    else if (id == PROP_TRANSPOSE_B)
      self->values.transpose_b = g_value_get_boolean (value);
    else
      self->values.precision = g_value_get_enum (value);
    GST_OBJECT_UNLOCK (self);
    gst_cl_base_transform_mark_changed (&self->parent);
  }
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstCLMatmul *self = GST_CL_MATMUL (object);
  const GstCLMatmulSettings values = get_values (self);

  if (id < GST_CL_FIRST_SUBCLASS_PROPERTY)
    BASE_CLASS->get_property (object, id, value, pspec);
  else if (id < PROP_BIAS)
    gst_cl_matrix_property_get (&self->matrix, id - PROP_MATRIX, value);
  else if (id == PROP_BIAS)
    gst_cl_matrix_property_get (&self->bias, GST_CL_MATRIX_INLINE, value);
  else if (id == PROP_ALPHA)
    g_value_set_double (value, values.alpha);
  else if (id == PROP_TRANSPOSE_A)
    g_value_set_boolean (value, values.transpose_a);
  else if (id == PROP_TRANSPOSE_B)
    g_value_set_boolean (value, values.transpose_b);
  else if (id == PROP_RAMP)
    g_value_set_uint64 (value, gst_cl_matmul_get_ramp (self));
  else
    g_value_set_enum (value, values.precision);
}

gboolean
gst_cl_matmul_get_settings (GstCLMatmul *self, GstCLMatmulSettings *settings,
    GError **error)
{
  *settings = get_values (self);
  return gst_cl_matrix_property_load (&self->matrix, &settings->matrix,
             error) &&
      gst_cl_matrix_property_load (&self->bias, &settings->bias, error);
}

void
gst_cl_matmul_install_properties (GObjectClass *klass)
{
  static const GEnumValue precisions[] = {
    { GST_CL_PRECISION_FULL, "IEEE multiply-add", "full" },
    { GST_CL_PRECISION_SPLIT,
        "Three tensor-core products that keep float32's accuracy and range",
        "split" },
    { GST_CL_PRECISION_TF32, "One tensor-core product of 11-bit numbers",
        "tf32" },
    { 0 },
  };

  klass->set_property = set_property;
  klass->get_property = get_property;
  g_object_class_install_property (klass, PROP_MATRIX,
      g_param_spec_string ("matrix", "Matrix",
          "B, as in \"1,2;3,4\". For tensors it has a row for each column of "
          "the input; for audio and video, a row for each output. The sink_b "
          "pad takes precedence",
          NULL, GST_CL_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_MATRIX_LOCATION,
      g_param_spec_string ("matrix-location", "Matrix location",
          "A .npy or text file with B. Of this and matrix, the one set last "
          "counts",
          NULL, GST_CL_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_BIAS,
      g_param_spec_string ("bias", "Bias",
          "A number to add to each column, channel or color of the output, as "
          "in \"0.1,0,0\". For integer audio and for video, 1 is full scale",
          NULL, GST_CL_PARAM_LIVE));
  g_object_class_install_property (klass, PROP_ALPHA,
      g_param_spec_double ("alpha", "Alpha",
          "Factor on the product, before the bias is added", -G_MAXDOUBLE,
          G_MAXDOUBLE, 1, GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_TRANSPOSE_A,
      g_param_spec_boolean ("transpose-a", "Transpose A",
          "Multiply the transpose of each input matrix. For tensors only",
          FALSE, GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_TRANSPOSE_B,
      g_param_spec_boolean ("transpose-b", "Transpose B",
          "Swap the rows and columns of B", FALSE, GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_PRECISION,
      g_param_spec_enum ("precision", "Precision",
          "How float32 is multiplied. Without tensor cores, all run as full",
          g_enum_register_static ("GstCLPrecision", precisions),
          GST_CL_PRECISION_FULL, GST_CL_PARAM_CONTROLLED));
  g_object_class_install_property (klass, PROP_RAMP,
      g_param_spec_uint64 ("ramp", "Ramp",
          "For audio, how long a new B, alpha or bias takes to fade in, in "
          "nanoseconds. 0 is a step",
          0, MAX_RAMP, DEFAULT_RAMP, GST_CL_PARAM_CONTROLLED));
}
