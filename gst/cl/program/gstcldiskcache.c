/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcldiskcache.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>
#include <utime.h>

#include "gst/cl/gstcldebug.h"

#define GST_CAT_DEFAULT gst_cl_program_debug

#define DEFAULT_LIMIT ((guint64) 128 << 20)
#define DIGEST_SIZE 32
#define NAME_LENGTH 64

gboolean
gst_cl_disk_cache_get_limit (guint64 *limit, GError **error)
{
  const gchar *variable = g_getenv ("GST_CL_CACHE_SIZE");

  *limit = DEFAULT_LIMIT;
  if (variable == NULL || variable[0] == '\0' ||
      g_ascii_string_to_unsigned (variable, 10, 0, G_MAXUINT64, limit, NULL))
    return TRUE;

  g_autofree gchar *text = g_utf8_make_valid (variable, -1);
  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
      "GST_CL_CACHE_SIZE is \"%s\". Give it a whole number of bytes, or 0 to "
      "keep no programs on disk.",
      text);
  return FALSE;
}

/* The path of the file @name, or of the folder for NULL. */
static gchar *
path_of (const gchar *name)
{
  return g_build_filename (g_get_user_cache_dir (), "gst-opencl", name, NULL);
}

/* The files hold code that will run, so only the user's own are trusted. */
static gboolean
is_own_file (const gchar *path, GStatBuf *status)
{
  return g_lstat (path, status) == 0 && S_ISREG (status->st_mode) &&
      status->st_uid == geteuid ();
}

static void
compute_digest (const gchar *name, GBytes *bytes, guint8 digest[DIGEST_SIZE])
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  gsize size = DIGEST_SIZE;

  g_checksum_update (checksum, (const guchar *) name, NAME_LENGTH);
  g_checksum_update (checksum, g_bytes_get_data (bytes, NULL),
      (gssize) g_bytes_get_size (bytes));
  g_checksum_get_digest (checksum, digest, &size);
}

GBytes *
gst_cl_disk_cache_load (guint64 limit, const gchar *key)
{
  if (limit == 0)
    return NULL;

  g_autofree gchar *name =
      g_compute_checksum_for_string (G_CHECKSUM_SHA256, key, -1);
  g_autofree gchar *path = path_of (name);
  guint8 digest[DIGEST_SIZE];
  GStatBuf status;
  gchar *contents;
  gsize size;

  if (!is_own_file (path, &status) || (guint64) status.st_size > limit ||
      !g_file_get_contents (path, &contents, &size, NULL))
    return NULL;

  g_autoptr (GBytes) file = g_bytes_new_take (contents, size);
  if (size > DIGEST_SIZE) {
    g_autoptr (GBytes) bytes =
        g_bytes_new_from_bytes (file, DIGEST_SIZE, size - DIGEST_SIZE);

    compute_digest (name, bytes, digest);
    if (memcmp (contents, digest, DIGEST_SIZE) == 0) {
      g_utime (path, NULL);
      return g_steal_pointer (&bytes);
    }
  }
  GST_INFO ("%s is damaged", path);
  return NULL;
}

typedef struct
{
  gchar *path;
  guint64 size;
  gint64 last_used;
} File;

static void
file_clear (gpointer file)
{
  g_free (((File *) file)->path);
}

static gint
newest_first (gconstpointer a, gconstpointer b)
{
  const gint64 difference =
      ((const File *) a)->last_used - ((const File *) b)->last_used;

  return (difference < 0) - (difference > 0);
}

/* Also lists the temporary files of killed writers, which have longer names. */
static GArray *
list_files (void)
{
  g_autofree gchar *folder = path_of (NULL);
  GArray *files = g_array_new (FALSE, FALSE, sizeof (File));
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  const gchar *name;

  g_array_set_clear_func (files, file_clear);
  while (listing != NULL && (name = g_dir_read_name (listing)) != NULL) {
    g_autofree gchar *path = path_of (name);
    GStatBuf status;

    if (strspn (name, "0123456789abcdef") == NAME_LENGTH &&
        is_own_file (path, &status)) {
      const File file = { g_steal_pointer (&path), status.st_size,
        status.st_mtime };

      g_array_append_val (files, file);
    }
  }
  return files;
}

/* Deletes the least recently used files until the cache fits its limit. The
 * file @newest, of @size bytes, is kept whatever the timestamps say. */
static void
evict (guint64 limit, const gchar *newest, guint64 size)
{
  g_autoptr (GArray) files = list_files ();

  g_array_sort (files, newest_first);
  for (guint i = 0; i < files->len; i++) {
    const File *file = &g_array_index (files, File, i);

    if (g_str_equal (file->path, newest))
      continue;
    if (file->size <= limit - size)
      size += file->size;
    else
      g_unlink (file->path);
  }
}

gboolean
gst_cl_disk_cache_is_writable (guint64 limit)
{
  g_autofree gchar *folder = path_of (NULL);

  return limit > 0 && g_mkdir_with_parents (folder, 0700) == 0 &&
      g_access (folder, W_OK) == 0;
}

void
gst_cl_disk_cache_store (guint64 limit, const gchar *key, GBytes *bytes)
{
  const gsize size = DIGEST_SIZE + g_bytes_get_size (bytes);

  if (size > limit)
    return;

  g_autofree gchar *name =
      g_compute_checksum_for_string (G_CHECKSUM_SHA256, key, -1);
  g_autofree gchar *path = path_of (name);
  g_autofree guint8 *contents = g_malloc (size);
  g_autoptr (GError) error = NULL;

  compute_digest (name, bytes, contents);
  memcpy (contents + DIGEST_SIZE, g_bytes_get_data (bytes, NULL),
      size - DIGEST_SIZE);
  if (g_file_set_contents_full (path, (const gchar *) contents, (gssize) size,
          G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
          0600, &error))
    evict (limit, path, size);
  else
    GST_INFO ("not kept: %s", error->message);
}
