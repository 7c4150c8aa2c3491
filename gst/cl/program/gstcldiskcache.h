/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A key-value cache in the user's cache folder, which any number of threads and
 * processes may use at once. Loads and stores report no errors: data that
 * cannot be stored is dropped, and a file that cannot be trusted is a miss.
 *
 * A file holds the SHA-256 of its name and its data, followed by the data. It
 * is written under a temporary name and then renamed. The least recently used
 * files are evicted first.
 */
#pragma once

#include "gst/cl/device/gstclstatus.h"

/* Reads the cache's @limit in bytes from GST_CL_CACHE_SIZE, and fails if that
 * is not a number. At 0, nothing is read or written. */
gboolean gst_cl_disk_cache_get_limit (guint64 *limit, GError **error);

/* Whether a store can succeed, so that its data is worth producing. */
gboolean gst_cl_disk_cache_is_writable (guint64 limit);

/* A @key is text of any length. */
GBytes *gst_cl_disk_cache_load (guint64 limit, const gchar *key);
void gst_cl_disk_cache_store (guint64 limit, const gchar *key, GBytes *bytes);
