#include "gstclcontext.h"

#include "gstclcommands.h"

GST_DEBUG_CATEGORY_STATIC (context_debug);
#define GST_CAT_DEFAULT context_debug

#define POLL_INTERVAL_US 20

G_DEFINE_FINAL_TYPE (GstCLContext, gst_cl_context, GST_TYPE_OBJECT)

static void
gst_cl_context_finalize (GObject *object)
{
  GstCLContext *self = GST_CL_CONTEXT (object);

  g_clear_pointer (&self->programs, gst_cl_program_cache_free);
  g_clear_pointer (&self->upload_queue, clReleaseCommandQueue);
  g_clear_pointer (&self->kernel_queue, clReleaseCommandQueue);
  g_clear_pointer (&self->download_queue, clReleaseCommandQueue);
  g_clear_pointer (&self->handle, clReleaseContext);
  G_OBJECT_CLASS (gst_cl_context_parent_class)->finalize (object);
}

static void
gst_cl_context_class_init (GstCLContextClass *klass)
{
  GST_DEBUG_CATEGORY_INIT (context_debug, "clcontext", 0, "OpenCL contexts");
  G_OBJECT_CLASS (klass)->finalize = gst_cl_context_finalize;
}

static void
gst_cl_context_init (GstCLContext *self)
{
}

static gboolean
create_queue (GstCLContext *self, cl_command_queue *queue, GError **error)
{
  cl_int status;

  *queue = clCreateCommandQueue (self->handle, self->device.id, 0, &status);
  return gst_cl_check (status, "create a command queue", error);
}

static GstCLContext *
gst_cl_context_new (const GstCLDevice *device, const gchar *lowered,
    GError **error)
{
  const cl_context_properties properties[] = { CL_CONTEXT_PLATFORM,
    (cl_context_properties) device->platform, 0 };
  g_autoptr (GstCLContext) self =
      gst_object_ref_sink (g_object_new (GST_TYPE_CL_CONTEXT, NULL));
  cl_int status;

  self->device = *device;
  if (!gst_cl_limits_lower (&self->device.limits, lowered, error))
    return NULL;

  self->handle =
      clCreateContext (properties, 1, &device->id, NULL, NULL, &status);
  if (!gst_cl_check (status, "open the device", error) ||
      !create_queue (self, &self->upload_queue, error) ||
      !create_queue (self, &self->kernel_queue, error) ||
      !create_queue (self, &self->download_queue, error))
    return NULL;

  self->programs = gst_cl_program_cache_new (self->handle, &self->device);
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
  const gchar *variable = g_getenv ("GST_CL_LIMITS");
  const gchar *lowered = variable != NULL ? variable : "";
  g_autofree gchar *key =
      g_strdup_printf ("%p %s", (gpointer) device->id, lowered);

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
    context = gst_cl_context_new (device, lowered, error);
    g_weak_ref_set (slot, context);
  }
  g_mutex_unlock (&lock);
  return context;
}

GstCLContext *
gst_cl_context_obtain (const gchar *choice, GError **error)
{
  g_autoptr (GArray) devices = gst_cl_device_list ();
  const gboolean from_environment = gst_cl_device_choice_is_auto (choice);
  const GstCLDevice *device =
      gst_cl_device_choose ((const GstCLDevice *) devices->data, devices->len,
          from_environment ? g_getenv ("GST_CL_DEVICE") : choice, error);

  if (device == NULL) {
    if (from_environment && devices->len > 0)
      g_prefix_error (error, "GST_CL_DEVICE: ");
    return NULL;
  }
  return obtain_for_device (device, error);
}

cl_mem
gst_cl_context_new_buffer (GstCLContext *context, gsize size,
    gconstpointer data, GError **error)
{
  const cl_mem_flags flags = data != NULL
      ? CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR
      : CL_MEM_READ_WRITE;
  cl_int status;

  if (!gst_cl_limits_check_alloc (&context->device.limits, size, "A buffer",
          error))
    return NULL;

  cl_mem buffer = clCreateBuffer (context->handle, flags,
      data != NULL ? size : GST_ROUND_UP_4 (size), (gpointer) data, &status);
  return gst_cl_check (status, "allocate a buffer", error) ? buffer : NULL;
}

gboolean
gst_cl_context_wait (GstCLContext *context, cl_event event, GError **error)
{
  /* GPU drivers spin a whole core inside clWaitForEvents(). */
  if (context->device.kind < GST_CL_DEVICE_CPU) {
    while (gst_cl_event_status (event) > CL_COMPLETE)
      g_usleep (POLL_INTERVAL_US);
  }

  const cl_int waited = clWaitForEvents (1, &event);
  const cl_int status = gst_cl_event_status (event);
  return gst_cl_check (status < 0 ? status : waited, "finish its work", error);
}

GstContext *
gst_cl_context_to_gst_context (GstCLContext *context)
{
  GstContext *gst_context = gst_context_new (GST_CL_CONTEXT_TYPE_NAME, FALSE);

  gst_structure_set (gst_context_writable_structure (gst_context), "context",
      GST_TYPE_CL_CONTEXT, context, NULL);
  return gst_context;
}

GstCLContext *
gst_cl_context_from_gst_context (GstContext *gst_context)
{
  GstCLContext *context = NULL;

  if (gst_context_has_context_type (gst_context, GST_CL_CONTEXT_TYPE_NAME))
    gst_structure_get (gst_context_get_structure (gst_context), "context",
        GST_TYPE_CL_CONTEXT, &context, NULL);
  return context;
}
