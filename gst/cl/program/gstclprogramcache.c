/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclprogramcache.h"

#include "gst/cl/gstcldebug.h"
#include "gstcldiskcache.h"
#include "gstclprogram.h"

#define GST_CAT_DEFAULT gst_cl_program_debug

typedef struct
{
  GMutex build_lock;
  cl_program program;
} Entry;

struct _GstCLProgramCache
{
  cl_context context;
  const GstCLDevice *device;
  GstCLDiskCache disk;
  /* The device and driver, which are part of every cache key. */
  gchar *toolchain;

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
  GstCLDiskCache disk;

  if (!gst_cl_disk_cache_init (&disk, error))
    return NULL;

  GstCLProgramCache *cache = g_new0 (GstCLProgramCache, 1);
  cache->disk = disk;
  cache->toolchain = describe_toolchain (device);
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
  gst_cl_disk_cache_clear (&cache->disk);
  g_free (cache->toolchain);
  g_free (cache);
}

static cl_program
load (GstCLProgramCache *cache, const gchar *key)
{
  g_autoptr (GBytes) binary = gst_cl_disk_cache_load (&cache->disk, key);

  return binary != NULL
      ? gst_cl_program_load (cache->context, cache->device, binary, NULL)
      : NULL;
}

static void
store (GstCLProgramCache *cache, const gchar *key, cl_program program)
{
  g_autoptr (GBytes) binary = gst_cl_disk_cache_is_writable (&cache->disk)
      ? gst_cl_program_get_binary (program, cache->device)
      : NULL;

  if (binary != NULL)
    gst_cl_disk_cache_store (&cache->disk, key, binary);
}

static cl_program
build (GstCLProgramCache *cache, const gchar **sources, const gchar *options,
    GstCLPatchFunc patch, GError **error)
{
  cl_program program = gst_cl_program_build (cache->context, cache->device,
      sources, options, error);

  if (program == NULL || patch == NULL)
    return program;

  g_autoptr (GBytes) binary =
      gst_cl_program_get_binary (program, cache->device);
  g_autoptr (GBytes) patched = patch (binary, error);

  clReleaseProgram (program);
  return patched != NULL
      ? gst_cl_program_load (cache->context, cache->device, patched, error)
      : NULL;
}

static Entry *
find_entry (GstCLProgramCache *cache, const gchar *key)
{
  g_mutex_lock (&cache->lock);
  Entry *entry = g_hash_table_lookup (cache->entries, key);
  if (entry == NULL) {
    entry = g_new0 (Entry, 1);
    g_mutex_init (&entry->build_lock);
    g_hash_table_insert (cache->entries, g_strdup (key), entry);
  }
  g_mutex_unlock (&cache->lock);
  return entry;
}

cl_program
gst_cl_program_cache_get (GstCLProgramCache *cache, const gchar **sources,
    const gchar *options, GstCLPatchFunc patch, gboolean *built, GError **error)
{
  g_autofree gchar *text = g_strjoinv (NULL, (gchar **) sources);
  g_autofree gchar *key =
      g_strconcat (cache->toolchain, options, "\n", text, NULL);
  Entry *entry = find_entry (cache, key);

  *built = FALSE;
  g_mutex_lock (&entry->build_lock);
  if (entry->program == NULL) {
    const gint64 start = g_get_monotonic_time ();

    entry->program = load (cache, key);
    *built = entry->program == NULL;
    if (*built)
      entry->program = build (cache, sources, options, patch, error);
    if (*built && entry->program != NULL)
      store (cache, key, entry->program);
    GST_INFO ("%s in %" G_GINT64_FORMAT " ms: %s",
        *built ? "compiled" : "loaded",
        (g_get_monotonic_time () - start) / 1000, options);
  }
  cl_program program = entry->program;
  g_mutex_unlock (&entry->build_lock);
  return program;
}
