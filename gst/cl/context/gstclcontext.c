/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclcontext-private.h"

GstDebugCategory *gst_cl_job_debug;
GstDebugCategory *gst_cl_memory_debug;
GstDebugCategory *gst_cl_program_debug;
GstDebugCategory *gst_cl_tune_debug;
GST_DEBUG_CATEGORY_STATIC (context_debug);
#define GST_CAT_DEFAULT context_debug

G_DEFINE_FINAL_TYPE (GstCLContext, gst_cl_context, GST_TYPE_OBJECT)

static void
gst_cl_context_finalize (GObject *object)
{
  GstCLContext *self = GST_CL_CONTEXT (object);

  g_clear_pointer (&self->measurements, gst_cl_measurements_free);
  g_clear_pointer (&self->programs, gst_cl_program_cache_free);
  g_clear_pointer (&self->upload_queue, clReleaseCommandQueue);
  g_clear_pointer (&self->kernel_queue, clReleaseCommandQueue);
  g_clear_pointer (&self->download_queue, clReleaseCommandQueue);
  g_clear_pointer (&self->map_queue, clReleaseCommandQueue);
  g_clear_pointer (&self->handle, clReleaseContext);
  g_mutex_clear (&self->wait_lock);
  G_OBJECT_CLASS (gst_cl_context_parent_class)->finalize (object);
}

static void
gst_cl_context_class_init (GstCLContextClass *klass)
{
  GST_DEBUG_CATEGORY_INIT (context_debug, "clcontext", 0, "OpenCL contexts");
  GST_DEBUG_CATEGORY_INIT (gst_cl_job_debug, "cljob", 0,
      "OpenCL transfers and kernel launches");
  GST_DEBUG_CATEGORY_INIT (gst_cl_memory_debug, "clmemory", 0, "OpenCL memory");
  GST_DEBUG_CATEGORY_INIT (gst_cl_program_debug, "clprogram", 0,
      "OpenCL programs");
  GST_DEBUG_CATEGORY_INIT (gst_cl_tune_debug, "cltune", 0,
      "Timing of OpenCL plans");
  G_OBJECT_CLASS (klass)->finalize = gst_cl_context_finalize;
}

static void
gst_cl_context_init (GstCLContext *self)
{
  g_mutex_init (&self->wait_lock);
}

GstDebugCategory *
gst_cl_get_job_debug (void)
{
  return gst_cl_job_debug;
}

const gchar *
gst_cl_get_library_version (void)
{
  return VERSION;
}

static const gchar *
lowered_limits (void)
{
  const gchar *variable = g_getenv ("GST_CL_LIMITS");

  return variable != NULL ? variable : "";
}

/* Makes an OpenCL context if @handle is NULL. */
static GstCLContext *
open_device (const GstCLDevice *device, cl_context handle, GError **error)
{
  const cl_context_properties properties[] = { CL_CONTEXT_PLATFORM,
    (cl_context_properties) device->platform, 0 };
  g_autoptr (GstCLContext) self =
      gst_object_ref_sink (g_object_new (GST_TYPE_CL_CONTEXT, NULL));
  cl_int status;

  self->device = *device;
  if (!gst_cl_limits_lower (&self->device.limits, lowered_limits (), error))
    return NULL;

  if (handle != NULL)
    status = clRetainContext (handle);
  else
    handle = clCreateContext (properties, 1, &device->id, NULL, NULL, &status);
  if (!gst_cl_check (status, "open the device", error))
    return NULL;

  self->handle = handle;
  cl_command_queue *const queues[] = { &self->upload_queue, &self->kernel_queue,
    &self->download_queue, &self->map_queue };
  for (guint i = 0; i < G_N_ELEMENTS (queues); i++) {
    *queues[i] = gst_cl_context_new_queue (self, error);
    if (*queues[i] == NULL)
      return NULL;
  }
  self->programs =
      gst_cl_program_cache_new (self->handle, &self->device, error);
  if (self->programs == NULL)
    return NULL;
  self->measurements =
      gst_cl_measurements_new (self->programs, &self->device.limits);

  GST_INFO_OBJECT (self, "opened %u.%u \"%s\"", device->platform_index,
      device->device_index, device->limits.name);
  return g_steal_pointer (&self);
}

static GstCLContext *
obtain_for_device (const GstCLDevice *device, GError **error)
{
  static GMutex lock;
  /* A GWeakRef for each device and value of GST_CL_LIMITS. */
  static GHashTable *contexts;
  g_autofree gchar *key =
      g_strdup_printf ("%p %s", (gpointer) device->id, lowered_limits ());

  g_mutex_lock (&lock);
  if (contexts == NULL)
    contexts = g_hash_table_new (g_str_hash, g_str_equal);

  GWeakRef *slot = g_hash_table_lookup (contexts, key);
  if (slot == NULL) {
    slot = g_new0 (GWeakRef, 1);
    g_hash_table_insert (contexts, g_steal_pointer (&key), slot);
  }

  GstCLContext *context = g_weak_ref_get (slot);
  if (context == NULL) {
    context = open_device (device, NULL, error);
    g_weak_ref_set (slot, context);
  }
  g_mutex_unlock (&lock);
  return context;
}

GstCLContext *
gst_cl_context_new (const gchar *device, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (GArray) devices = gst_cl_device_list (&failure);
  const gboolean from_environment = gst_cl_device_choice_is_auto (device);
  const GstCLDevice *chosen =
      gst_cl_device_choose ((const GstCLDevice *) devices->data, devices->len,
          from_environment ? g_getenv ("GST_CL_DEVICE") : device,
          failure != NULL && devices->len == 0 ? NULL : error);

  if (chosen == NULL) {
    if (from_environment && devices->len > 0)
      g_prefix_error (error, "GST_CL_DEVICE: ");
    /* The device that was asked for may be one of a driver that failed. */
    if (failure != NULL && devices->len > 0)
      g_prefix_error (error, "%s ", failure->message);
    else if (failure != NULL)
      g_propagate_error (error, g_steal_pointer (&failure));
    return NULL;
  }

  GstCLContext *context = obtain_for_device (chosen, error);
  if (context != NULL && failure != NULL)
    GST_WARNING_OBJECT (context, "%s", failure->message);
  return context;
}

static gboolean
check_has_device (cl_context handle, cl_device_id device, GError **error)
{
  size_t size = 0;
  cl_int status = handle != NULL
      ? clGetContextInfo (handle, CL_CONTEXT_DEVICES, 0, NULL, &size)
      : CL_INVALID_CONTEXT;
  g_autofree cl_device_id *devices = g_malloc0 (size);

  if (status == CL_SUCCESS)
    status = clGetContextInfo (handle, CL_CONTEXT_DEVICES, size, devices, NULL);
  if (status != CL_INVALID_CONTEXT &&
      !gst_cl_check (status, "describe a context", error))
    return FALSE;

  for (gsize i = 0; device != NULL && i < size / sizeof (cl_device_id); i++) {
    if (devices[i] == device)
      return TRUE;
  }
  g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
      "An OpenCL context cannot be wrapped with a device that it does not "
      "have. Give one of its CL_CONTEXT_DEVICES.");
  return FALSE;
}

GstCLContext *
gst_cl_context_new_wrapped (cl_context handle, cl_device_id device,
    GError **error)
{
  GstCLDevice described;

  return check_has_device (handle, device, error) &&
          gst_cl_device_describe (&described, device, error)
      ? open_device (&described, handle, error)
      : NULL;
}

cl_context
gst_cl_context_get_handle (GstCLContext *context)
{
  g_return_val_if_fail (GST_IS_CL_CONTEXT (context), NULL);

  return context->handle;
}

cl_device_id
gst_cl_context_get_device (GstCLContext *context)
{
  g_return_val_if_fail (GST_IS_CL_CONTEXT (context), NULL);

  return context->device.id;
}

GstContext *
gst_cl_context_to_gst_context (GstCLContext *context)
{
  g_return_val_if_fail (GST_IS_CL_CONTEXT (context), NULL);

  GstContext *gst_context = gst_context_new (GST_CL_CONTEXT_TYPE_NAME, TRUE);
  gst_structure_set (gst_context_writable_structure (gst_context), "context",
      GST_TYPE_CL_CONTEXT, context, NULL);
  return gst_context;
}

GstCLContext *
gst_cl_context_from_gst_context (GstContext *gst_context)
{
  GstCLContext *context = NULL;

  g_return_val_if_fail (GST_IS_CONTEXT (gst_context), NULL);
  if (gst_context_has_context_type (gst_context, GST_CL_CONTEXT_TYPE_NAME))
    gst_structure_get (gst_context_get_structure (gst_context), "context",
        GST_TYPE_CL_CONTEXT, &context, NULL);
  return context;
}

cl_command_queue
gst_cl_context_new_queue (GstCLContext *context, GError **error)
{
  cl_int status;
  cl_command_queue queue =
      clCreateCommandQueue (context->handle, context->device.id, 0, &status);

  return gst_cl_check (status, "create a command queue", error) ? queue : NULL;
}

cl_mem
gst_cl_context_new_buffer (GstCLContext *context, gsize size, GError **error)
{
  cl_int status;

  if (!gst_cl_limits_check_alloc (&context->device.limits, size, "A buffer",
          error))
    return NULL;

  cl_mem buffer = clCreateBuffer (context->handle, CL_MEM_READ_WRITE,
      GST_ROUND_UP_4 (size), NULL, &status);
  return gst_cl_check (status, "allocate a buffer", error) ? buffer : NULL;
}

cl_mem
gst_cl_context_new_image (GstCLContext *context, const cl_image_format *format,
    const gsize size[2], GError **error)
{
  const cl_image_desc description = {
    .image_type = CL_MEM_OBJECT_IMAGE2D,
    .image_width = size[0],
    .image_height = size[1],
  };
  cl_int status;
  cl_mem image = clCreateImage (context->handle, CL_MEM_READ_WRITE, format,
      &description, NULL, &status);

  return gst_cl_check (status, "allocate an image", error) ? image : NULL;
}
