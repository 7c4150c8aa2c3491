/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstmatrixreader.h"

#include <string.h>
#include <unistd.h>

#include "gst/matrix/text/gstmatrixdecoder.h"
#include "gst/matrix/text/gstmatrixforeign.h"
#include "gstmatrixnpy.h"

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

  GstMatrixDecoder decoder;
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
  gst_matrix_store_clear (&reader->decoder.bytes);
  gst_matrix_store_clear (&reader->pending);
  g_free (reader);
}

void
gst_matrix_reader_set_size (GstMatrixReader *reader, guint64 size)
{
  reader->size = size;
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

static gboolean
start_text (GstMatrixReader *reader, GError **error)
{
  const GstMatrixStore *first = &reader->pending;

  reader->stage = STAGE_TEXT;
  return first->size == 0 ||
      (gst_matrix_check_signature (first->data, first->size, error) &&
          gst_matrix_decoder_push (&reader->decoder, first->data, first->size,
              reader->size, error));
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
  return size == 0 ||
      gst_matrix_decoder_push (&reader->decoder, bytes, size, reader->size,
          error);
}

static gboolean
finish_text (GstMatrixReader *reader, GError **error)
{
  gboolean was_utf16;
  g_autofree gchar *text =
      gst_matrix_decoder_finish (&reader->decoder, &was_utf16, error);

  return text != NULL &&
      add_ready (reader,
          gst_matrix_parse_text (text, was_utf16, &reader->options, error));
}

gboolean
gst_matrix_reader_finish (GstMatrixReader *reader, GError **error)
{
  if (reader->stage == STAGE_START && !may_be_npy (reader) &&
      !start_text (reader, error))
    return FALSE;
  if (reader->stage == STAGE_TEXT)
    return finish_text (reader, error);
  if (reader->stage == STAGE_DATA)
    return fail_cut_short (reader, reader->pending.size, error);
  if (reader->pending.size == 0)
    return TRUE;
  if (!may_be_npy (reader))
    return fail_on_surplus (error);

  return gst_matrix_fail (error,
      "The data ends inside a .npy header. The file is cut short.");
}
