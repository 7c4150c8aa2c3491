/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcluserkernel.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define SIGNATURE \
  "(write_only image2d_t dst, unsigned int index, read_only image2d_t src)"

#define FAIL(error, ...) \
  (g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS, __VA_ARGS__), FALSE)

static gboolean
ask (cl_program program, cl_program_info name, gsize size, gpointer answer,
    size_t *answer_size, GError **error)
{
  return gst_cl_check (clGetProgramInfo (program, name, size, answer,
                           answer_size),
      "list a program's kernels", error);
}

static GStrv
list_kernels (cl_program program, GError **error)
{
  size_t count = 0;
  size_t size = 0;

  if (!ask (program, CL_PROGRAM_NUM_KERNELS, sizeof count, &count, NULL, error))
    return NULL;
  /* NVIDIA's driver crashes if it is asked to name no kernels. */
  if (count == 0)
    return g_new0 (gchar *, 1);
  if (!ask (program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size, error))
    return NULL;

  g_autofree gchar *names = g_malloc0 (size + 1);
  return ask (program, CL_PROGRAM_KERNEL_NAMES, size, names, NULL, error)
      ? g_strsplit (names, ";", -1)
      : NULL;
}

static gboolean
choose_name (cl_program program, const gchar *wanted, gchar **name,
    GError **error)
{
  g_auto (GStrv) names = list_kernels (program, error);

  if (names == NULL)
    return FALSE;

  g_autofree gchar *list = g_strjoinv (", ", names);

  if (names[0] == NULL)
    return FAIL (error,
        "The source has no kernel. Write one: kernel void NAME " SIGNATURE ".");
  if (wanted == NULL && names[1] != NULL)
    return FAIL (error,
        "The source has several kernels. Set kernel to one of: %s.", list);

  *name = g_utf8_make_valid (wanted != NULL ? wanted : names[0], -1);
  return g_strv_contains ((const gchar *const *) names, *name) ||
      FAIL (error, "The source has no kernel \"%s\". Set kernel to one of: %s.",
          *name, list);
}

typedef struct
{
  gchar name[256];
  gchar type[256];
  cl_kernel_arg_access_qualifier access;
} Parameter;

static gboolean
describe_parameter (cl_kernel kernel, guint index, Parameter *parameter,
    GError **error)
{
  *parameter = (Parameter){ 0 };

  cl_int status = clGetKernelArgInfo (kernel, index, CL_KERNEL_ARG_NAME,
      sizeof parameter->name - 1, parameter->name, NULL);
  if (status == CL_SUCCESS)
    status = clGetKernelArgInfo (kernel, index, CL_KERNEL_ARG_TYPE_NAME,
        sizeof parameter->type - 1, parameter->type, NULL);
  if (status == CL_SUCCESS)
    status = clGetKernelArgInfo (kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER,
        sizeof parameter->access, &parameter->access, NULL);

  /* OpenCL promises the short spelling. */
  if (g_str_has_prefix (parameter->type, "unsigned "))
    memmove (parameter->type + 1, parameter->type + strlen ("unsigned "),
        strlen (parameter->type) - strlen ("unsigned"));
  return gst_cl_check (status, "describe a kernel's arguments", error);
}

static gboolean
is_image (const Parameter *parameter, cl_kernel_arg_access_qualifier access)
{
  return g_str_has_suffix (parameter->type, "image2d_t") &&
      parameter->access == access;
}

static gboolean
check_signature (cl_kernel kernel, const gchar *name, guint count,
    GError **error)
{
  Parameter fixed[GST_CL_USER_N_FIXED] = { 0 };
  const gchar *index_type = fixed[GST_CL_USER_INDEX].type;

  for (guint i = 0; i < MIN (count, GST_CL_USER_N_FIXED); i++) {
    if (!describe_parameter (kernel, i, &fixed[i], error))
      return FALSE;
  }
  if (is_image (&fixed[GST_CL_USER_TARGET], CL_KERNEL_ARG_ACCESS_WRITE_ONLY) &&
      (g_str_equal (index_type, "uint") || g_str_equal (index_type, "int")) &&
      is_image (&fixed[GST_CL_USER_SOURCE], CL_KERNEL_ARG_ACCESS_READ_ONLY))
    return TRUE;
  return FAIL (error,
      "The arguments of the kernel \"%s\" must start with " SIGNATURE ".",
      name);
}

typedef struct
{
  const gchar *name;
  guint size;
  gboolean is_float;
  gboolean is_signed;
} Scalar;

static const Scalar *
find_scalar (const gchar *type)
{
  static const Scalar scalars[] = {
    { "char", 1, FALSE, TRUE },
    { "uchar", 1, FALSE, FALSE },
    { "short", 2, FALSE, TRUE },
    { "ushort", 2, FALSE, FALSE },
    { "int", 4, FALSE, TRUE },
    { "uint", 4, FALSE, FALSE },
    { "long", 8, FALSE, TRUE },
    { "ulong", 8, FALSE, FALSE },
    { "float", 4, TRUE, TRUE },
    { "double", 8, TRUE, TRUE },
  };

  for (guint i = 0; i < G_N_ELEMENTS (scalars); i++) {
    if (g_str_equal (scalars[i].name, type))
      return &scalars[i];
  }
  return NULL;
}

typedef struct
{
  gdouble real;
  /* For whole numbers, which are then known exactly. */
  gboolean is_whole;
  guint64 magnitude;
} Number;

static Number
whole_number (gint64 value)
{
  return (Number){ (gdouble) value, TRUE,
    value < 0 ? -(guint64) value : (guint64) value };
}

/* Past 2^53, a double may already be rounded from the number that was meant. */
static Number
real_number (gdouble value)
{
  return value == trunc (value) && fabs (value) < 0x1p53
      ? whole_number ((gint64) value)
      : (Number){ .real = value };
}

static gboolean
read_number (const GValue *value, const Scalar *scalar, Number *number)
{
  switch (G_VALUE_TYPE (value)) {
    case G_TYPE_BOOLEAN:
      *number = whole_number (g_value_get_boolean (value));
      return TRUE;
    case G_TYPE_INT:
      /* GStreamer reads 0xffffffff and 4294967295 as the int -1. */
      *number = whole_number (g_str_equal (scalar->name, "uint")
              ? (gint64) (guint32) g_value_get_int (value)
              : g_value_get_int (value));
      return TRUE;
    case G_TYPE_UINT:
      *number = whole_number (g_value_get_uint (value));
      return TRUE;
    case G_TYPE_INT64:
      *number = whole_number (g_value_get_int64 (value));
      return TRUE;
    case G_TYPE_UINT64:
      *number = (Number){ (gdouble) g_value_get_uint64 (value), TRUE,
        g_value_get_uint64 (value) };
      return TRUE;
    case G_TYPE_FLOAT:
      *number = real_number (g_value_get_float (value));
      return TRUE;
    case G_TYPE_DOUBLE:
      *number = real_number (g_value_get_double (value));
      return TRUE;
    default:
      return FALSE;
  }
}

static gboolean
fits (const Number *number, const Scalar *scalar)
{
  const guint64 largest =
      G_MAXUINT64 >> (64 - 8 * scalar->size + scalar->is_signed);

  if (scalar->is_float)
    return scalar->size == 8 || !isfinite (number->real) ||
        fabs (number->real) <= FLT_MAX;
  return number->is_whole &&
      (number->real < 0 ? scalar->is_signed && number->magnitude - 1 <= largest
                        : number->magnitude <= largest);
}

static gboolean
set_number (cl_kernel kernel, guint index, const Scalar *scalar,
    const Number *number, GError **error)
{
  const guint64 bits =
      number->real < 0 ? -number->magnitude : number->magnitude;
  const cl_float narrow = (cl_float) number->real;
  gconstpointer value = (const guint8 *) &bits +
      (G_BYTE_ORDER == G_BIG_ENDIAN ? sizeof bits - scalar->size : 0);

  if (scalar->is_float)
    value = scalar->size == 4 ? (gconstpointer) &narrow : &number->real;
  return gst_cl_check (clSetKernelArg (kernel, index, scalar->size, value),
      "set a kernel argument", error);
}

/* Takes the argument's field out of @unused. */
static gboolean
set_argument (cl_kernel kernel, guint index, GstStructure *unused,
    GError **error)
{
  Parameter parameter;
  Number number;

  if (!describe_parameter (kernel, index, &parameter, error))
    return FALSE;

  const Scalar *scalar = find_scalar (parameter.type);
  const GValue *value = gst_structure_get_value (unused, parameter.name);
  if (scalar == NULL)
    return FAIL (error,
        "The kernel's argument \"%s\" is of type %s. After the first three, "
        "use only char, short, int, long, their unsigned forms, float and "
        "double.",
        parameter.name, parameter.type);
  if (value == NULL)
    return FAIL (error,
        "The kernel's argument \"%s\" has no value. Set it, as in "
        "arguments=\"args,%s=1\".",
        parameter.name, parameter.name);
  if (!read_number (value, scalar, &number) || !fits (&number, scalar)) {
    g_autofree gchar *text = gst_value_serialize (value);

    return FAIL (error,
        "arguments has %s=%s, but the kernel takes a number that fits a %s.",
        parameter.name, GST_STR_NULL (text), scalar->name);
  }
  gst_structure_remove_field (unused, parameter.name);
  return set_number (kernel, index, scalar, &number, error);
}

static gboolean
set_arguments (cl_kernel kernel, const gchar *name,
    const GstStructure *arguments, GError **error)
{
  g_autoptr (GstStructure) unused = arguments != NULL
      ? gst_structure_copy (arguments)
      : gst_structure_new_empty ("args");
  cl_uint count = 0;

  if (!gst_cl_check (clGetKernelInfo (kernel, CL_KERNEL_NUM_ARGS, sizeof count,
                         &count, NULL),
          "describe a kernel", error) ||
      !check_signature (kernel, name, count, error))
    return FALSE;

  for (guint i = GST_CL_USER_N_FIXED; i < count; i++) {
    if (!set_argument (kernel, i, unused, error))
      return FALSE;
  }
  return gst_structure_n_fields (unused) == 0 ||
      FAIL (error,
          "arguments has \"%s\", which the kernel \"%s\" does not take. "
          "Correct the name, or leave it out.",
          gst_structure_nth_field_name (unused, 0), name);
}

cl_kernel
gst_cl_user_kernel_new (cl_program program, const gchar *wanted,
    const GstStructure *arguments, gchar **name, GError **error)
{
  cl_int status;

  if (!choose_name (program, wanted, name, error))
    return NULL;

  cl_kernel kernel = clCreateKernel (program, *name, &status);
  if (!gst_cl_check (status, "create a kernel", error))
    return NULL;
  if (!set_arguments (kernel, *name, arguments, error))
    g_clear_pointer (&kernel, clReleaseKernel);
  return kernel;
}
