#include "gstclprogramcache.h"

#include <gst/gst.h>
#include <string.h>

GST_DEBUG_CATEGORY_STATIC (program_debug);
#define GST_CAT_DEFAULT program_debug

typedef struct
{
  GMutex build_lock;
  cl_program program;
} Entry;

struct _GstCLProgramCache
{
  cl_context context;
  const GstCLDevice *device;
  GMutex lock;
  GHashTable *entries;
};

static void
entry_free (gpointer data)
{
  Entry *entry = data;

  g_clear_pointer (&entry->program, clReleaseProgram);
  g_mutex_clear (&entry->build_lock);
  g_free (entry);
}

GstCLProgramCache *
gst_cl_program_cache_new (cl_context context, const GstCLDevice *device)
{
  GstCLProgramCache *cache = g_new0 (GstCLProgramCache, 1);

  GST_DEBUG_CATEGORY_INIT (program_debug, "clprogram", 0, "OpenCL programs");
  cache->context = context;
  cache->device = device;
  cache->entries =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, entry_free);
  g_mutex_init (&cache->lock);
  return cache;
}

void
gst_cl_program_cache_free (GstCLProgramCache *cache)
{
  g_hash_table_unref (cache->entries);
  g_mutex_clear (&cache->lock);
  g_free (cache);
}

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

static cl_program
build (GstCLProgramCache *cache, const gchar **sources, const gchar *options,
    GError **error)
{
  const gint64 start = g_get_monotonic_time ();
  cl_int status;
  cl_program program = clCreateProgramWithSource (cache->context,
      g_strv_length ((gchar **) sources), sources, NULL, &status);

  if (!gst_cl_check (status, "create a program", error))
    return NULL;

  status = clBuildProgram (program, 1, &cache->device->id, options, NULL, NULL);
  if (status != CL_SUCCESS) {
    g_autofree gchar *log = build_log (program, cache->device->id);

    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_BUILD,
        "The compiler of \"%s\" refused a kernel: %s. Update the driver, or "
        "choose another device.\nOptions: %s\n%s",
        cache->device->limits.name, gst_cl_status_name (status), options, log);
    clReleaseProgram (program);
    return NULL;
  }

  GST_INFO ("built in %" G_GINT64_FORMAT " ms: %s",
      (g_get_monotonic_time () - start) / 1000, options);
  return program;
}

static Entry *
find_entry (GstCLProgramCache *cache, const gchar **sources,
    const gchar *options)
{
  g_autofree gchar *text = g_strjoinv (NULL, (gchar **) sources);
  g_autofree gchar *key = g_strconcat (options, "\n", text, NULL);

  g_mutex_lock (&cache->lock);
  Entry *entry = g_hash_table_lookup (cache->entries, key);
  if (entry == NULL) {
    entry = g_new0 (Entry, 1);
    g_mutex_init (&entry->build_lock);
    g_hash_table_insert (cache->entries, g_steal_pointer (&key), entry);
  }
  g_mutex_unlock (&cache->lock);
  return entry;
}

cl_program
gst_cl_program_cache_get (GstCLProgramCache *cache, const gchar **sources,
    const gchar *options, gboolean *built, GError **error)
{
  Entry *entry = find_entry (cache, sources, options);

  g_mutex_lock (&entry->build_lock);
  *built = entry->program == NULL;
  if (entry->program == NULL)
    entry->program = build (cache, sources, options, error);
  cl_program program = entry->program;
  g_mutex_unlock (&entry->build_lock);
  return program;
}
