/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclprogram.h"

#include "gst/cl/gstcldebug.h"
#include "gstcldiskcache.h"
#include "gstclfingerprint.h"

#define GST_CAT_DEFAULT gst_cl_program_debug

typedef struct
{
  GMutex build_lock;
  cl_program program;
  guint64 digest;
  /* The program was compiled, and is not on disk yet. */
  gboolean is_unsaved;
} Entry;

struct _GstCLProgramCache
{
  cl_context context;
  const GstCLDevice *device;
  guint64 disk_limit;
  /* The device and driver, which are part of every cache key. */
  gchar *toolchain;

  GMutex lock;
  GHashTable *entries;
  /* The entries that have a program, by that. */
  GHashTable *built_entries;
};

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
        "driver, or choose another device.\nOptions: %s\n%s",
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

static cl_program
load_binary (GstCLProgramCache *cache, GBytes *binary, GError **error)
{
  gsize size;
  const guchar *bytes = g_bytes_get_data (binary, &size);
  cl_int status;
  cl_program program = clCreateProgramWithBinary (cache->context, 1,
      &cache->device->id, &size, &bytes, NULL, &status);

  return gst_cl_check (status, "load a program", error)
      ? compile (program, cache->device, "", error)
      : NULL;
}

static gboolean
ask (cl_program program, cl_program_info name, gsize size, gpointer answer)
{
  return clGetProgramInfo (program, name, size, answer, NULL) == CL_SUCCESS;
}

/* Returns NULL if the driver has none to give. A zero follows the bytes. An
 * application's context may have several devices, each with its own binary. */
static GBytes *
get_binary (cl_program program, const GstCLDevice *device)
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

static void
entry_free (gpointer data)
{
  Entry *entry = data;

  g_clear_pointer (&entry->program, clReleaseProgram);
  g_mutex_clear (&entry->build_lock);
  g_free (entry);
}

static gchar *
describe_toolchain (const GstCLDevice *device)
{
  static const cl_device_info facts[] = { CL_DEVICE_NAME, CL_DEVICE_VENDOR,
    CL_DEVICE_VERSION, CL_DRIVER_VERSION };
  GString *text = g_string_new (NULL);
  gchar version[1024] = "";

  clGetPlatformInfo (device->platform, CL_PLATFORM_VERSION, sizeof version - 1,
      version, NULL);
  g_string_printf (text, "gst-opencl " VERSION "\n%s\n%s\n",
      device->platform_name, version);
  for (guint i = 0; i < G_N_ELEMENTS (facts); i++) {
    gchar fact[1024] = "";

    clGetDeviceInfo (device->id, facts[i], sizeof fact - 1, fact, NULL);
    g_string_append_printf (text, "%s\n", fact);
  }
  return g_string_free (text, FALSE);
}

GstCLProgramCache *
gst_cl_program_cache_new (cl_context context, const GstCLDevice *device,
    GError **error)
{
  guint64 disk_limit;

  if (!gst_cl_disk_cache_get_limit (&disk_limit, error))
    return NULL;

  GstCLProgramCache *cache = g_new0 (GstCLProgramCache, 1);
  cache->disk_limit = disk_limit;
  cache->toolchain = describe_toolchain (device);
  cache->context = context;
  cache->device = device;
  cache->entries =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, entry_free);
  cache->built_entries = g_hash_table_new (NULL, NULL);
  g_mutex_init (&cache->lock);
  return cache;
}

void
gst_cl_program_cache_free (GstCLProgramCache *cache)
{
  g_hash_table_unref (cache->built_entries);
  g_hash_table_unref (cache->entries);
  g_mutex_clear (&cache->lock);
  g_free (cache->toolchain);
  g_free (cache);
}

static cl_program
build (GstCLProgramCache *cache, const gchar **sources, const gchar *options,
    GstCLPatchFunc patch, GError **error)
{
  cl_program program = gst_cl_program_build (cache->context, cache->device,
      sources, options, error);

  if (program == NULL || patch == NULL)
    return program;

  g_autoptr (GBytes) binary = get_binary (program, cache->device);
  g_autoptr (GBytes) patched = patch (binary, error);

  clReleaseProgram (program);
  return patched != NULL ? load_binary (cache, patched, error) : NULL;
}

static Entry *
find_entry (GstCLProgramCache *cache, const gchar *key)
{
  g_mutex_lock (&cache->lock);
  Entry *entry = g_hash_table_lookup (cache->entries, key);
  if (entry == NULL) {
    entry = g_new0 (Entry, 1);
    g_mutex_init (&entry->build_lock);
    gst_cl_fingerprint_add_text (&entry->digest, key);
    g_hash_table_insert (cache->entries, g_strdup (key), entry);
  }
  g_mutex_unlock (&cache->lock);
  return entry;
}

const gchar *
gst_cl_program_cache_get_toolchain (GstCLProgramCache *cache)
{
  return cache->toolchain;
}

guint64
gst_cl_program_cache_get_disk_limit (GstCLProgramCache *cache)
{
  return cache->disk_limit;
}

guint64
gst_cl_program_cache_get_digest (GstCLProgramCache *cache, cl_program program)
{
  g_mutex_lock (&cache->lock);
  const Entry *entry = g_hash_table_lookup (cache->built_entries, program);
  g_mutex_unlock (&cache->lock);
  return entry->digest;
}

static void
save (GstCLProgramCache *cache, Entry *entry, const gchar *key)
{
  g_autoptr (GBytes) binary = gst_cl_disk_cache_is_writable (cache->disk_limit)
      ? get_binary (entry->program, cache->device)
      : NULL;

  if (binary != NULL)
    gst_cl_disk_cache_store (cache->disk_limit, key, binary);
  entry->is_unsaved = FALSE;
}

static cl_program
get (GstCLProgramCache *cache, const gchar **sources, const gchar *options,
    GstCLPatchFunc patch, gboolean saves, gboolean *built, GError **error)
{
  g_autofree gchar *text = g_strjoinv (NULL, (gchar **) sources);
  g_autofree gchar *key =
      g_strconcat (cache->toolchain, options, "\n", text, NULL);
  Entry *entry = find_entry (cache, key);

  *built = FALSE;
  g_mutex_lock (&entry->build_lock);
  if (entry->program == NULL) {
    const gint64 start = g_get_monotonic_time ();
    g_autoptr (GBytes) cached = gst_cl_disk_cache_load (cache->disk_limit, key);

    if (cached != NULL)
      entry->program = load_binary (cache, cached, NULL);
    *built = entry->program == NULL;
    if (*built)
      entry->program = build (cache, sources, options, patch, error);
    entry->is_unsaved = *built && entry->program != NULL;
    g_mutex_lock (&cache->lock);
    if (entry->program != NULL)
      g_hash_table_insert (cache->built_entries, entry->program, entry);
    g_mutex_unlock (&cache->lock);
    GST_INFO ("%s in %" G_GINT64_FORMAT " ms: %s",
        *built ? "compiled" : "loaded",
        (g_get_monotonic_time () - start) / 1000, options);
  }
  if (saves && entry->is_unsaved)
    save (cache, entry, key);
  cl_program program = entry->program;
  g_mutex_unlock (&entry->build_lock);
  return program;
}

cl_program
gst_cl_program_cache_get (GstCLProgramCache *cache, const gchar **sources,
    const gchar *options, GstCLPatchFunc patch, gboolean *built, GError **error)
{
  return get (cache, sources, options, patch, TRUE, built, error);
}

cl_program
gst_cl_program_cache_get_unsaved (GstCLProgramCache *cache,
    const gchar **sources, const gchar *options, GstCLPatchFunc patch,
    gboolean *built, GError **error)
{
  return get (cache, sources, options, patch, FALSE, built, error);
}
