#include "gstmatrixreader.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#include "gstmatrixnpy.h"

#define FILE_BLOCK_SIZE ((gsize) 1 << 20)

typedef enum
{
  STAGE_MAGIC,
  STAGE_TEXT,
  STAGE_PREFIX,
  STAGE_HEADER,
  STAGE_DATA,
} Stage;

struct _GstMatrixReader
{
  GstMatrixTextOptions options;
  Stage stage;
  /* The text so far, or the start of an array; and the size at which that
   * completes the stage. */
  GString *pending;
  gsize wanted;

  GstMatrixNpyHeader header;
  GstMatrix *filling;
  gsize filled;

  GQueue ready;
};

GstMatrixReader *
gst_matrix_reader_new (const GstMatrixTextOptions *options)
{
  GstMatrixReader *reader = g_new0 (GstMatrixReader, 1);

  reader->options = *options;
  reader->pending = g_string_new (NULL);
  reader->wanted = GST_MATRIX_NPY_MAGIC_SIZE;
  return reader;
}

void
gst_matrix_reader_free (GstMatrixReader *reader)
{
  g_queue_clear_full (&reader->ready, gst_matrix_unref);
  g_clear_pointer (&reader->filling, gst_matrix_unref);
  g_string_free (reader->pending, TRUE);
  g_free (reader);
}

GstMatrix *
gst_matrix_reader_pop (GstMatrixReader *reader)
{
  return g_queue_pop_head (&reader->ready);
}

static gboolean
check_is_text (gconstpointer bytes, gsize size, GError **error)
{
  if (memchr (bytes, '\0', size) == NULL)
    return TRUE;

  g_set_error_literal (error, GST_MATRIX_ERROR, GST_MATRIX_ERROR_PARSE,
      "The data is neither a .npy array nor UTF-8 text. Save it with "
      "numpy.save, or as CSV in UTF-8.");
  return FALSE;
}

static gboolean
add_ready (GstMatrixReader *reader, GstMatrix *matrix)
{
  if (matrix != NULL)
    g_queue_push_tail (&reader->ready, matrix);
  return matrix != NULL;
}

/* Acts on @pending once it has the size that its stage wanted. */
static gboolean
next_stage (GstMatrixReader *reader, GError **error)
{
  const guint8 *bytes = (const guint8 *) reader->pending->str;

  if (reader->stage == STAGE_MAGIC) {
    const gboolean npy =
        memcmp (bytes, GST_MATRIX_NPY_MAGIC, GST_MATRIX_NPY_MAGIC_SIZE) == 0;

    reader->stage = npy ? STAGE_PREFIX : STAGE_TEXT;
    reader->wanted = npy ? GST_MATRIX_NPY_PREFIX_SIZE : G_MAXSIZE;
    return TRUE;
  }
  if (reader->stage == STAGE_PREFIX) {
    reader->stage = STAGE_HEADER;
    reader->wanted = gst_matrix_npy_header_size (bytes, error);
    return reader->wanted != 0;
  }

  if (!gst_matrix_npy_parse_header (&reader->header, bytes,
          reader->pending->len, error))
    return FALSE;
  g_string_truncate (reader->pending, 0);
  reader->stage = STAGE_DATA;
  reader->filled = 0;
  reader->filling = gst_matrix_new (&reader->header.info, error);
  return reader->filling != NULL;
}

/* These two take what they can of @size bytes, and set @size to that. */
static gboolean
take_pending (GstMatrixReader *reader, const guint8 *bytes, gsize *size,
    GError **error)
{
  *size = MIN (*size, reader->wanted - reader->pending->len);
  if (reader->stage == STAGE_TEXT && !check_is_text (bytes, *size, error))
    return FALSE;

  g_string_append_len (reader->pending, (const gchar *) bytes, (gssize) *size);
  return reader->pending->len < reader->wanted || next_stage (reader, error);
}

static gboolean
take_data (GstMatrixReader *reader, const guint8 *bytes, gsize *size,
    GError **error)
{
  const gsize total = gst_matrix_info_get_size (&reader->header.info);

  *size = MIN (*size, total - reader->filled);
  memcpy ((guint8 *) reader->filling->data + reader->filled, bytes, *size);
  reader->filled += *size;
  if (reader->filled < total)
    return TRUE;

  reader->stage = STAGE_PREFIX;
  reader->wanted = GST_MATRIX_NPY_PREFIX_SIZE;
  return add_ready (reader,
      gst_matrix_npy_decode (&reader->header,
          g_steal_pointer (&reader->filling), error));
}

gboolean
gst_matrix_reader_push (GstMatrixReader *reader, const guint8 *bytes,
    gsize size, GError **error)
{
  while (size > 0) {
    gsize taken = size;

    if (!(reader->stage == STAGE_DATA ? take_data : take_pending) (reader,
            bytes, &taken, error))
      return FALSE;
    bytes += taken;
    size -= taken;
  }
  return TRUE;
}

gboolean
gst_matrix_reader_finish (GstMatrixReader *reader, GError **error)
{
  const GString *pending = reader->pending;

  if (reader->stage == STAGE_MAGIC || reader->stage == STAGE_TEXT)
    return check_is_text (pending->str, pending->len, error) &&
        add_ready (reader,
            gst_matrix_parse_text (pending->str, &reader->options, error));

  if (reader->stage == STAGE_DATA)
    g_set_error (error, GST_MATRIX_ERROR, GST_MATRIX_ERROR_PARSE,
        "A .npy array ends after %" G_GSIZE_FORMAT " of its %" G_GSIZE_FORMAT
        " bytes. The file is cut short.",
        reader->filled, gst_matrix_info_get_size (&reader->header.info));
  else if (pending->len > 0)
    g_set_error_literal (error, GST_MATRIX_ERROR, GST_MATRIX_ERROR_PARSE,
        "The data ends inside a .npy header. The file is cut short.");
  return reader->stage != STAGE_DATA && pending->len == 0;
}

static gboolean
fail_with_errno (GError **error)
{
  const gint number = errno;

  g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (number),
      "The file cannot be read: %s.", g_strerror (number));
  return FALSE;
}

static gboolean
push_file (GstMatrixReader *reader, FILE *file, GError **error)
{
  g_autofree guint8 *block = g_malloc (FILE_BLOCK_SIZE);

  while (!feof (file)) {
    const gsize size = fread (block, 1, FILE_BLOCK_SIZE, file);

    if (ferror (file))
      return fail_with_errno (error);
    if (!gst_matrix_reader_push (reader, block, size, error))
      return FALSE;
  }
  return gst_matrix_reader_finish (reader, error);
}

GstMatrix *
gst_matrix_load (const gchar *path, GError **error)
{
  const GstMatrixTextOptions options = { 0 };
  g_autoptr (GstMatrixReader) reader = gst_matrix_reader_new (&options);
  FILE *file = g_fopen (path, "rb");

  if (file == NULL) {
    fail_with_errno (error);
    return NULL;
  }

  const gboolean read = push_file (reader, file, error);
  (void) fclose (file);
  if (read && reader->ready.length == 1)
    return gst_matrix_reader_pop (reader);
  if (read)
    g_set_error (error, GST_MATRIX_ERROR, GST_MATRIX_ERROR_PARSE,
        "The file holds %u arrays where one is wanted. Save that one alone.",
        reader->ready.length);
  return NULL;
}
