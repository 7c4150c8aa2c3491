/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstmatrixfile.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gstmatrixreader.h"

#define BLOCK_SIZE ((gsize) 1 << 20)

static gboolean
fail_with_errno (GError **error)
{
  const gint number = errno;

  g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (number),
      "The file cannot be read: %s.", g_strerror (number));
  return FALSE;
}

static gboolean
get_size (gint file, guint64 *size, GError **error)
{
  struct stat status;

  if (fstat (file, &status) != 0)
    return fail_with_errno (error);
  *size = status.st_size;
  if (S_ISREG (status.st_mode))
    return TRUE;

  g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
      "This is %s, not a plain file. Name a .npy or text file.",
      S_ISDIR (status.st_mode)        ? "a directory"
          : S_ISFIFO (status.st_mode) ? "a pipe"
                                      : "a device");
  return FALSE;
}

/* Moves the finished matrix, if any, to @only. Fails if there is a second. */
static gboolean
take_only (GstMatrixReader *reader, GstMatrix **only, GError **error)
{
  if (*only == NULL)
    *only = gst_matrix_reader_pop (reader);

  g_autoptr (GstMatrix) second = gst_matrix_reader_pop (reader);
  return second == NULL ||
      gst_matrix_fail (error,
          "The file holds several arrays where one is wanted. Save that one "
          "alone.");
}

static gboolean
read_file (gint file, GstMatrix **matrix, GError **error)
{
  const GstMatrixTextOptions options = { 0 };
  g_autoptr (GstMatrixReader) reader = gst_matrix_reader_new (&options);
  g_autofree guint8 *block = g_malloc (BLOCK_SIZE);
  guint64 file_size = 0;
  gssize size;

  if (!get_size (file, &file_size, error))
    return FALSE;
  gst_matrix_reader_set_size (reader, file_size);

  while ((size = read (file, block, BLOCK_SIZE)) != 0) {
    if (size < 0 && errno != EINTR)
      return fail_with_errno (error);
    if (size > 0 &&
        (!gst_matrix_reader_push (reader, block, size, error) ||
            !take_only (reader, matrix, error)))
      return FALSE;
  }
  return gst_matrix_reader_finish (reader, error) &&
      take_only (reader, matrix, error);
}

GstMatrix *
gst_matrix_load (const gchar *path, GError **error)
{
  /* Without O_NONBLOCK, opening a pipe would wait for a writer. */
  const gint file =
      g_open (path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0);
  g_autoptr (GstMatrix) matrix = NULL;

  if (file < 0) {
    fail_with_errno (error);
    return NULL;
  }

  const gboolean ok = read_file (file, &matrix, error);
  g_close (file, NULL);
  return ok ? g_steal_pointer (&matrix) : NULL;
}
