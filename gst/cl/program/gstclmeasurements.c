/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclmeasurements.h"

#include <string.h>

#include "gstcldiskcache.h"

/* Tensors may have a new shape, and so a new key, with every buffer. */
#define MAX_ENTRIES 4096

typedef struct
{
  guint64 key;
  gboolean exists;
  GstCLMeasurement measurement;
} Entry;

struct _GstCLMeasurements
{
  guint64 disk_limit;
  /* The start of each key of the disk cache. */
  gchar *device;

  GMutex lock;
  GHashTable *entries;
};

/* Without a decimal point, which would depend on the locale. */
static gchar *
describe_time (guint64 nanoseconds)
{
  return nanoseconds < 100000
      ? g_strdup_printf ("%" G_GUINT64_FORMAT " ns", nanoseconds)
      : g_strdup_printf ("%" G_GUINT64_FORMAT " us", nanoseconds / 1000);
}

gchar *
gst_cl_measurement_explain (const GstCLMeasurement *measurement)
{
  g_autofree gchar *usual = describe_time (measurement->default_time);
  g_autofree gchar *other = describe_time (measurement->other_time);
  g_autofree gchar *times = measurement->other_time == 0
      ? g_strdup ("This is the default plan, as no other could be timed.")
      : gst_cl_variant_is_default (&measurement->variant)
      ? g_strdup_printf ("This default plan took %s, and the best other one "
                         "%s. Only a clear and steady gain replaces it.",
            usual, other)
      : g_strdup_printf ("This plan took %s, and the default plan %s.", other,
            usual);

  return g_strdup_printf ("%s Candidates: %u tried, %u dropped.", times,
      measurement->n_candidates, measurement->n_dropped);
}

GstCLMeasurements *
gst_cl_measurements_new (GstCLProgramCache *programs, const GstCLLimits *limits)
{
  GstCLMeasurements *self = g_new0 (GstCLMeasurements, 1);
  const guint64 numbers[] = { limits->family, limits->compute_units,
    limits->item_registers, limits->preferred_tile, limits->local_memory,
    limits->work_group_size, limits->max_alloc, limits->unified_memory,
    limits->images, limits->image_width, limits->image_height, limits->fp64 };
  GString *device = g_string_new ("measurement\n");

  g_string_append (device, gst_cl_program_cache_get_toolchain (programs));
  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    g_string_append_printf (device, "%" G_GUINT64_FORMAT "\n", numbers[i]);

  self->disk_limit = gst_cl_program_cache_get_disk_limit (programs);
  self->device = g_string_free (device, FALSE);
  self->entries =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, g_free);
  g_mutex_init (&self->lock);
  return self;
}

void
gst_cl_measurements_free (GstCLMeasurements *self)
{
  g_hash_table_unref (self->entries);
  g_mutex_clear (&self->lock);
  g_free (self->device);
  g_free (self);
}

static gchar *
disk_key (const GstCLMeasurements *self, guint64 key)
{
  return g_strdup_printf ("%s%" G_GUINT64_FORMAT, self->device, key);
}

static gboolean
load (const GstCLMeasurements *self, guint64 key, GstCLMeasurement *measurement)
{
  g_autofree gchar *name = disk_key (self, key);
  g_autoptr (GBytes) bytes = gst_cl_disk_cache_load (self->disk_limit, name);
  GstCLMeasurement stored;

  if (bytes == NULL || g_bytes_get_size (bytes) != sizeof stored)
    return FALSE;
  memcpy (&stored, g_bytes_get_data (bytes, NULL), sizeof stored);
  if (!gst_cl_variant_is_in_range (&stored.variant))
    return FALSE;
  *measurement = stored;
  return TRUE;
}

static Entry *
add_entry_locked (GstCLMeasurements *self, guint64 key)
{
  Entry *entry = g_new0 (Entry, 1);

  if (g_hash_table_size (self->entries) >= MAX_ENTRIES)
    g_hash_table_remove_all (self->entries);
  entry->key = key;
  g_hash_table_replace (self->entries, &entry->key, entry);
  return entry;
}

gboolean
gst_cl_measurements_find (GstCLMeasurements *self, guint64 key, gboolean reread,
    GstCLMeasurement *measurement)
{
  g_mutex_lock (&self->lock);
  Entry *entry = g_hash_table_lookup (self->entries, &key);
  if (entry == NULL || (reread && !entry->exists)) {
    entry = add_entry_locked (self, key);
    entry->exists = load (self, key, &entry->measurement);
  }

  const gboolean exists = entry->exists;
  *measurement = entry->measurement;
  g_mutex_unlock (&self->lock);
  return exists;
}

void
gst_cl_measurements_add (GstCLMeasurements *self, guint64 key,
    const GstCLMeasurement *measurement)
{
  g_autofree gchar *name = disk_key (self, key);
  g_autoptr (GBytes) bytes = g_bytes_new (measurement, sizeof *measurement);

  g_mutex_lock (&self->lock);
  *add_entry_locked (self, key) = (Entry){ key, TRUE, *measurement };
  g_mutex_unlock (&self->lock);

  if (measurement->other_time != 0 &&
      gst_cl_disk_cache_is_writable (self->disk_limit))
    gst_cl_disk_cache_store (self->disk_limit, name, bytes);
}
