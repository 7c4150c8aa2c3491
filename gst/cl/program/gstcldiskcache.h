/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Bytes kept under a name in the user's cache folder, for any number of threads
 * and processes at once. Nothing here fails: what cannot be stored is dropped,
 * and what cannot be trusted is not found.
 *
 * A file is the SHA-256 of its name and its bytes, and then the bytes. It is
 * written aside and renamed into place. Those used longest ago make room.
 */
#pragma once

#include "gst/cl/device/gstclstatus.h"

typedef struct
{
  gchar *folder;
  /* In bytes. At 0, nothing is read or written. */
  guint64 limit;
} GstCLDiskCache;

/* Fails if GST_CL_CACHE_SIZE is not a number. */
gboolean gst_cl_disk_cache_init (GstCLDiskCache *cache, GError **error);
void gst_cl_disk_cache_clear (GstCLDiskCache *cache);

/* Whether storing is worth the trouble of making the bytes. */
gboolean gst_cl_disk_cache_is_writable (const GstCLDiskCache *cache);

/* A @key is text of any length. */
GBytes *gst_cl_disk_cache_load (const GstCLDiskCache *cache, const gchar *key);
void gst_cl_disk_cache_store (const GstCLDiskCache *cache, const gchar *key,
    GBytes *bytes);
