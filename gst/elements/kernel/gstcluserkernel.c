/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcluserkernel.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define FAIL(error, ...) \
  (g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS, __VA_ARGS__), FALSE)

/* What the arguments start with if there are @n_pads side pads. */
static gchar *
describe_signature (guint n_pads)
{
  GString *text = g_string_new (
      "(write_only image2d_t dst, unsigned int index, read_only image2d_t src");

  for (guint i = 0; i < n_pads; i++)
    g_string_append_printf (text, ", read_only image2d_t src%u", i + 2);
  return g_string_free (g_string_append_c (text, ')'), FALSE);
}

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
choose_name (cl_program program, const gchar *wanted, guint n_pads,
    gchar **name, GError **error)
{
  g_auto (GStrv) names = list_kernels (program, error);

  if (names == NULL)
    return FALSE;

  g_autofree gchar *list = g_strjoinv (", ", names);
  g_autofree gchar *signature = describe_signature (n_pads);

  if (names[0] == NULL)
    return FAIL (error,
        "The source has no kernel. Write one: kernel void NAME %s.", signature);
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
is_image (const Parameter *parameter)
{
  return g_str_has_suffix (parameter->type, "image2d_t");
}

/* Whether @parameter is what belongs at @index, if the numbers have not begun.
 */
static gboolean
is_in_place (const Parameter *parameter, guint index)
{
  if (index == GST_CL_USER_INDEX)
    return g_str_equal (parameter->type, "uint") ||
        g_str_equal (parameter->type, "int");
  return is_image (parameter) &&
      parameter->access ==
      (index == GST_CL_USER_TARGET ? CL_KERNEL_ARG_ACCESS_WRITE_ONLY
                                   : CL_KERNEL_ARG_ACCESS_READ_ONLY);
}

static gboolean
read_signature (GstCLUserKernel *self, guint n_pads, GError **error)
{
  guint n_in_place = 0;
  gboolean has_stray_image = FALSE;
  Parameter parameter;

  if (!gst_cl_check (clGetKernelInfo (self->handle, CL_KERNEL_NUM_ARGS,
                         sizeof self->n_arguments, &self->n_arguments, NULL),
          "describe a kernel", error))
    return FALSE;

  for (guint i = 0; i < self->n_arguments; i++) {
    if (!describe_parameter (self->handle, i, &parameter, error))
      return FALSE;
    if (n_in_place == i && is_in_place (&parameter, i))
      n_in_place++;
    else
      has_stray_image |= is_image (&parameter);
  }
  if (n_in_place >= GST_CL_USER_N_FIXED && !has_stray_image) {
    self->n_pictures = n_in_place - GST_CL_USER_N_FIXED;
    return TRUE;
  }

  g_autofree gchar *signature = describe_signature (n_pads);
  return FAIL (error,
      "The arguments of the kernel \"%s\" must start with %s, and only numbers "
      "may follow.",
      self->name, signature);
}

gboolean
gst_cl_user_kernel_init (GstCLUserKernel *kernel, GstCLUserSource *source,
    const gchar *wanted, guint n_pads, const GstCLPlanParams *plan_params,
    GError **error)
{
  cl_program program = gst_cl_user_source_build (source, plan_params, error);
  cl_int status = CL_SUCCESS;

  if (program == NULL)
    return FALSE;

  const gboolean is_found =
      choose_name (program, wanted, n_pads, &kernel->name, error);
  if (is_found)
    kernel->handle = clCreateKernel (program, kernel->name, &status);
  clReleaseProgram (program);
  return is_found && gst_cl_check (status, "create a kernel", error) &&
      read_signature (kernel, n_pads, error);
}

void
gst_cl_user_kernel_clear (GstCLUserKernel *kernel)
{
  g_clear_pointer (&kernel->handle, clReleaseKernel);
  g_clear_pointer (&kernel->name, g_free);
}

gboolean
gst_cl_user_kernel_check_pads (const GstCLUserKernel *kernel, guint n_pads,
    GError **error)
{
  if (kernel->n_pictures == n_pads)
    return TRUE;

  g_autofree gchar *signature = describe_signature (n_pads);
  return FAIL (error,
      "The pictures of the kernel \"%s\" do not match the sink pads: it takes "
      "%u, and they give %u. Link one side pad for each picture after the "
      "first, or give the kernel the arguments %s before its numbers.",
      kernel->name, kernel->n_pictures + 1, n_pads + 1, signature);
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
        "The kernel's argument \"%s\" is of type %s. After the pictures, "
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

gboolean
gst_cl_user_kernel_set_numbers (GstCLUserKernel *kernel,
    const GstStructure *arguments, GError **error)
{
  g_autoptr (GstStructure) unused = arguments != NULL
      ? gst_structure_copy (arguments)
      : gst_structure_new_empty ("args");

  for (guint i = GST_CL_USER_N_FIXED + kernel->n_pictures;
       i < kernel->n_arguments; i++) {
    if (!set_argument (kernel->handle, i, unused, error))
      return FALSE;
  }
  return gst_structure_n_fields (unused) == 0 ||
      FAIL (error,
          "arguments has \"%s\", which the kernel \"%s\" does not take. "
          "Correct the name, or leave it out.",
          gst_structure_nth_field_name (unused, 0), kernel->name);
}
