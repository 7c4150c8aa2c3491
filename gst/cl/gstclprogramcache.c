#include "gstclprogramcache.h"

#include <gst/gst.h>
#include <string.h>

GST_DEBUG_CATEGORY_STATIC (program_debug);
#define GST_CAT_DEFAULT program_debug

/* NVIDIA's compiler cannot be asked for that target, and refuses its
 * instructions. So a source hides them in PTX comments that start like this. */
#define SM_90A_MARK "//sm_90a "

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

/* Takes @program, and returns it built. */
static cl_program
compile (GstCLProgramCache *cache, cl_program program, const gchar *options,
    GError **error)
{
  const cl_int status =
      clBuildProgram (program, 1, &cache->device->id, options, NULL, NULL);

  if (status == CL_SUCCESS)
    return program;

  g_autofree gchar *log = build_log (program, cache->device->id);
  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_BUILD,
      "The compiler of \"%s\" refused a kernel: %s. Update the driver, or "
      "choose another device.\nOptions: %s\n%s",
      cache->device->limits.name, gst_cl_status_name (status), options, log);
  clReleaseProgram (program);
  return NULL;
}

/* Takes @program. NVIDIA's binaries are PTX text, which names its target. */
static cl_program
rebuild_for_sm_90a (GstCLProgramCache *cache, cl_program program,
    GError **error)
{
  size_t size = 0;

  clGetProgramInfo (program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
  g_autofree gchar *binary = g_malloc0 (size + 1);
  clGetProgramInfo (program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL);
  clReleaseProgram (program);

  g_autoptr (GString) text = g_string_new (binary);
  const gboolean is_ptx = g_string_replace (text, SM_90A_MARK, "", 0) > 0 &&
      g_string_replace (text, ".target sm_90", ".target sm_90a", 1) > 0;
  cl_int status = CL_INVALID_BINARY;

  size = text->len + 1;
  if (is_ptx)
    program = clCreateProgramWithBinary (cache->context, 1, &cache->device->id,
        &size, (const guchar **) &text->str, NULL, &status);
  return gst_cl_check (status, "create a program for sm_90a", error)
      ? compile (cache, program, "", error)
      : NULL;
}

static gboolean
needs_sm_90a (const gchar **sources)
{
  while (*sources != NULL && strstr (*sources, SM_90A_MARK) == NULL)
    sources++;
  return *sources != NULL;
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

  program = compile (cache, program, options, error);
  if (program != NULL && needs_sm_90a (sources))
    program = rebuild_for_sm_90a (cache, program, error);
  if (program != NULL)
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
