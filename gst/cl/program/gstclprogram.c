/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclprogram.h"

static gchar *
build_log (cl_program program, cl_device_id device)
{
  size_t size = 0;

  clGetProgramBuildInfo (program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);

  g_autofree gchar *log = g_malloc0 (size + 1);
  clGetProgramBuildInfo (program, device, CL_PROGRAM_BUILD_LOG, size, log,
      NULL);
  return g_utf8_make_valid (log, -1);
}

/* Takes @program, and returns it built. */
static cl_program
compile (cl_program program, const GstCLDevice *device, const gchar *options,
    GError **error)
{
  const cl_int status =
      clBuildProgram (program, 1, &device->id, options, NULL, NULL);

  if (status == CL_SUCCESS)
    return program;

  /* Without a log, a lack of resources does not mean that the source is bad. */
  g_autofree gchar *log = g_strstrip (build_log (program, device->id));
  if (status == CL_OUT_OF_HOST_MEMORY ||
      (status == CL_OUT_OF_RESOURCES && log[0] == '\0'))
    gst_cl_check (status, "build a program", error);
  else
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_BUILD,
        "The compiler of \"%s\" failed to build a kernel: %s. Update the "
        "driver, or "
        "choose another device.\nOptions: %s\n%s",
        device->limits.name, gst_cl_status_name (status), options, log);
  clReleaseProgram (program);
  return NULL;
}

cl_program
gst_cl_program_build (cl_context context, const GstCLDevice *device,
    const gchar **sources, const gchar *options, GError **error)
{
  cl_int status;
  cl_program program = clCreateProgramWithSource (context,
      g_strv_length ((gchar **) sources), sources, NULL, &status);

  return gst_cl_check (status, "create a program", error)
      ? compile (program, device, options, error)
      : NULL;
}

cl_program
gst_cl_program_load (cl_context context, const GstCLDevice *device,
    GBytes *binary, GError **error)
{
  gsize size;
  const guchar *bytes = g_bytes_get_data (binary, &size);
  cl_int status;
  cl_program program = clCreateProgramWithBinary (context, 1, &device->id,
      &size, &bytes, NULL, &status);

  return gst_cl_check (status, "load a program", error)
      ? compile (program, device, "", error)
      : NULL;
}

static gboolean
ask (cl_program program, cl_program_info name, gsize size, gpointer answer)
{
  return clGetProgramInfo (program, name, size, answer, NULL) == CL_SUCCESS;
}

/* An application's context may have several devices, and each has a place in
 * these arrays. */
GBytes *
gst_cl_program_get_binary (cl_program program, const GstCLDevice *device)
{
  cl_uint count = 0;

  ask (program, CL_PROGRAM_NUM_DEVICES, sizeof count, &count);
  g_autofree cl_device_id *devices = g_new0 (cl_device_id, count);
  g_autofree size_t *sizes = g_new0 (size_t, count);
  g_autofree gpointer *binaries = g_new0 (gpointer, count);
  g_autoptr (GPtrArray) owned = g_ptr_array_new_with_free_func (g_free);

  if (!ask (program, CL_PROGRAM_DEVICES, count * sizeof *devices, devices) ||
      !ask (program, CL_PROGRAM_BINARY_SIZES, count * sizeof *sizes, sizes))
    return NULL;
  for (guint i = 0; i < count; i++)
    g_ptr_array_add (owned, binaries[i] = g_malloc0 (sizes[i] + 1));
  if (!ask (program, CL_PROGRAM_BINARIES, count * sizeof *binaries, binaries))
    return NULL;

  for (guint i = 0; i < count; i++) {
    if (devices[i] == device->id && sizes[i] > 0)
      return g_bytes_new_take (g_ptr_array_steal_index (owned, i), sizes[i]);
  }
  return NULL;
}
