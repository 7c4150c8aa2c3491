/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstmatrixreader.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gst/matrix/text/gstmatrixcells.h"
#include "gst/matrix/text/gstmatrixforeign.h"
#include "gstmatrixnpy.h"

#define MAX_TEXT_MIB 1024
#define MAX_LINE_MIB 64
#define MAX_TEXT_SIZE ((gsize) MAX_TEXT_MIB << 20)
#define MAX_LINE_LENGTH ((gsize) MAX_LINE_MIB << 20)
#define BLOCK_SIZE ((gsize) 1 << 20)

typedef enum
{
  STAGE_START,
  STAGE_TEXT,
  STAGE_MAGIC,
  STAGE_PREFIX,
  STAGE_HEADER,
  STAGE_DATA,
} Stage;

struct _GstMatrixReader
{
  GstMatrixTextOptions options;
  /* The size of the stream, or 0 if it is unknown. */
  guint64 size;
  guint64 position;

  Stage stage;
  /* The bytes received for this stage, and the number that completes it. */
  GstMatrixStore pending;
  gsize wanted;
  /* In text, where the last line of @pending starts. */
  gsize line_start;

  GstMatrixNpyHeader header;
  GQueue ready;
};

GstMatrixReader *
gst_matrix_reader_new (const GstMatrixTextOptions *options)
{
  GstMatrixReader *reader = g_new0 (GstMatrixReader, 1);

  reader->options = *options;
  reader->wanted = GST_MATRIX_NPY_MAGIC_SIZE;
  return reader;
}

void
gst_matrix_reader_free (GstMatrixReader *reader)
{
  g_queue_clear_full (&reader->ready, gst_matrix_unref);
  gst_matrix_store_clear (&reader->pending);
  g_free (reader);
}

void
gst_matrix_reader_set_size (GstMatrixReader *reader, guint64 size)
{
  reader->size = size;
}

void
gst_matrix_reader_skip_to (GstMatrixReader *reader, guint64 offset)
{
  reader->position = offset;
  reader->stage = STAGE_MAGIC;
}

GstMatrix *
gst_matrix_reader_pop (GstMatrixReader *reader)
{
  return g_queue_pop_head (&reader->ready);
}

static gboolean
add_ready (GstMatrixReader *reader, GstMatrix *matrix)
{
  if (matrix != NULL)
    g_queue_push_tail (&reader->ready, matrix);
  return matrix != NULL;
}

static gboolean
fail_cut_short (const GstMatrixReader *reader, guint64 present, GError **error)
{
  return gst_matrix_fail (error,
      "A .npy array ends after %" G_GUINT64_FORMAT " of its %" G_GSIZE_FORMAT
      " bytes. The file is cut short.",
      present, reader->wanted);
}

static gboolean
fail_on_surplus (GError **error)
{
  return gst_matrix_fail (error,
      "A .npy array is followed by bytes that are not another array. The file "
      "is damaged.");
}

/* Whether the bytes so far match the .npy magic. */
static gboolean
may_be_npy (const GstMatrixReader *reader)
{
  return reader->pending.size > 0 &&
      memcmp (reader->pending.data, GST_MATRIX_NPY_MAGIC,
          MIN (reader->pending.size, GST_MATRIX_NPY_MAGIC_SIZE)) == 0;
}

/* Collects text within the limits, and keeps a zero byte after it. */
static gboolean
push_text (GstMatrixReader *reader, const guint8 *bytes, gsize size,
    GError **error)
{
  GstMatrixStore *store = &reader->pending;

  if (reader->size > MAX_TEXT_SIZE || size > MAX_TEXT_SIZE - store->size)
    return gst_matrix_fail (error,
        "The data is not a .npy array, and is longer than the limit of %d MiB "
        "for text. Save it with numpy.save.",
        MAX_TEXT_MIB);
  if (!gst_matrix_store_reserve (store, size + 1, MAX_TEXT_SIZE + 1, error))
    return FALSE;

  gchar *text = (gchar *) store->data;
  const gsize end = store->size + size;

  memcpy (text + store->size, bytes, size);
  text[end] = '\0';
  for (gsize i = store->size; i < end; i++) {
    if (text[i] == '\n' || text[i] == '\r')
      reader->line_start = i + 1;
    else if (text[i] == '\0' && i % 2 == 1 && text[i - 1] == '\0')
      return gst_matrix_fail_as_no_text (error);
    else if (i - reader->line_start >= MAX_LINE_LENGTH)
      return gst_matrix_fail_at (text, text + reader->line_start, error,
          "this line is longer than the limit of %d MiB. Save the matrix as "
          ".npy.",
          MAX_LINE_MIB);
  }
  store->size = end;
  return TRUE;
}

/* The bytes that were not the magic of .npy are the first of the text. */
static gboolean
start_text (GstMatrixReader *reader, GError **error)
{
  const gsize size = reader->pending.size;
  g_autofree guint8 *first = gst_matrix_store_steal (&reader->pending);

  reader->stage = STAGE_TEXT;
  return size == 0 ||
      (gst_matrix_check_signature (first, size, error) &&
          push_text (reader, first, size, error));
}

static gboolean
check_fits_memory (const GstMatrixReader *reader, GError **error)
{
  const glong pages = sysconf (_SC_PHYS_PAGES);
  const glong page_size = sysconf (_SC_PAGESIZE);

  if (pages <= 0 || page_size <= 0 ||
      reader->wanted / page_size < (gsize) pages)
    return TRUE;

  g_autofree gchar *shape =
      gst_matrix_info_describe_shape (&reader->header.info);
  g_set_error (error, GST_MATRIX_ERROR, GST_MATRIX_ERROR_NO_MEMORY,
      "A .npy array of %s takes %" G_GSIZE_FORMAT " bytes, more than this "
      "machine has memory. Unless the file is damaged, save it as several "
      "arrays.",
      shape, reader->wanted);
  return FALSE;
}

/* The size in a header is not trusted: memory is allocated only for bytes that
 * have arrived, or are known to be in the file. */
static gboolean
start_data (GstMatrixReader *reader, GError **error)
{
  const gboolean is_known = reader->size >= reader->position;

  if (!gst_matrix_npy_parse_header (&reader->header, reader->pending.data,
          reader->pending.size, error))
    return FALSE;
  gst_matrix_store_clear (&reader->pending);
  reader->stage = STAGE_DATA;
  reader->wanted = gst_matrix_info_get_size (&reader->header.info);

  if (is_known && reader->size - reader->position < reader->wanted)
    return fail_cut_short (reader, reader->size - reader->position, error);
  return check_fits_memory (reader, error) &&
      (!is_known ||
          gst_matrix_store_reserve (&reader->pending, reader->wanted,
              reader->wanted, error));
}

/* Processes @pending once its stage is complete. */
static gboolean
next_stage (GstMatrixReader *reader, GError **error)
{
  switch (reader->stage) {
    case STAGE_START:
    case STAGE_MAGIC:
      if (!may_be_npy (reader))
        return reader->stage == STAGE_START ? start_text (reader, error)
                                            : fail_on_surplus (error);
      reader->stage = STAGE_PREFIX;
      reader->wanted = GST_MATRIX_NPY_PREFIX_SIZE;
      return TRUE;
    case STAGE_PREFIX:
      reader->stage = STAGE_HEADER;
      reader->wanted = gst_matrix_npy_header_size (reader->pending.data, error);
      return reader->wanted != 0;
    case STAGE_HEADER:
      return start_data (reader, error);
    default:
      reader->stage = STAGE_MAGIC;
      reader->wanted = GST_MATRIX_NPY_MAGIC_SIZE;
      return add_ready (reader,
          gst_matrix_npy_decode (&reader->header,
              gst_matrix_new_take (&reader->header.info,
                  gst_matrix_store_steal (&reader->pending)),
              error));
  }
}

gboolean
gst_matrix_reader_push (GstMatrixReader *reader, const guint8 *bytes,
    gsize size, GError **error)
{
  GstMatrixStore *pending = &reader->pending;

  while (size > 0 && reader->stage != STAGE_TEXT) {
    const gsize taken = MIN (size, reader->wanted - pending->size);

    if (!gst_matrix_store_reserve (pending, taken, reader->wanted, error))
      return FALSE;
    memcpy (pending->data + pending->size, bytes, taken);
    pending->size += taken;
    reader->position += taken;
    bytes += taken;
    size -= taken;
    if (pending->size == reader->wanted && !next_stage (reader, error))
      return FALSE;
  }
  return size == 0 || push_text (reader, bytes, size, error);
}

gboolean
gst_matrix_reader_finish (GstMatrixReader *reader, GError **error)
{
  if (reader->stage == STAGE_START && !may_be_npy (reader) &&
      !start_text (reader, error))
    return FALSE;
  if (reader->stage == STAGE_TEXT)
    return add_ready (reader,
        gst_matrix_parse_text (&reader->pending, &reader->options, error));
  if (reader->stage == STAGE_DATA)
    return fail_cut_short (reader, reader->pending.size, error);
  if (reader->pending.size == 0)
    return TRUE;
  if (!may_be_npy (reader))
    return fail_on_surplus (error);

  return gst_matrix_fail (error,
      "The data ends inside a .npy header. The file is cut short.");
}

static gboolean
fail_with_errno (GError **error)
{
  const gint number = errno;

  g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (number),
      "The file cannot be read: %s.", g_strerror (number));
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
  struct stat status;
  gssize size;

  if (fstat (file, &status) != 0)
    return fail_with_errno (error);
  if (!S_ISREG (status.st_mode)) {
    g_set_error (error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
        "This is %s, not a plain file. Name a .npy or text file.",
        S_ISDIR (status.st_mode)        ? "a directory"
            : S_ISFIFO (status.st_mode) ? "a pipe"
                                        : "a device");
    return FALSE;
  }
  reader->size = status.st_size;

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
