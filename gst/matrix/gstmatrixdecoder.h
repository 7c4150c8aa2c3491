/* Collects the bytes of a text file, in any encoding that spreadsheets save, as
 * the text of gstmatrixspan.h. What is no text, or too much, is refused as soon
 * as it arrives. */
#pragma once

#include "gstmatrixstore.h"

G_BEGIN_DECLS

#define GST_MATRIX_MAX_TEXT_MIB 1024
#define GST_MATRIX_MAX_LINE_MIB 64

typedef enum
{
  GST_MATRIX_ENCODING_BYTES,
  GST_MATRIX_ENCODING_UTF16_LE,
  GST_MATRIX_ENCODING_UTF16_BE,
} GstMatrixEncoding;

/* Starts out zeroed. */
typedef struct
{
  GstMatrixEncoding encoding;
  GstMatrixStore text;
  gsize bytes_taken;
  gsize line_start;

  /* Of UTF-16: a unit as far as it has come, and what the last one was. */
  guint8 unit[2];
  guint unit_size;
  gboolean after_high_surrogate;
} GstMatrixDecoder;

/* Takes the first bytes: four or more, unless the file has fewer. @file_size is
 * 0 if it is not known. */
gboolean gst_matrix_decoder_start (GstMatrixDecoder *decoder,
    const guint8 *bytes, gsize size, guint64 file_size, GError **error);

gboolean gst_matrix_decoder_push (GstMatrixDecoder *decoder,
    const guint8 *bytes, gsize size, GError **error);

/* Returns the text, which @decoder keeps, or NULL. */
const gchar *gst_matrix_decoder_finish (GstMatrixDecoder *decoder,
    GError **error);

void gst_matrix_decoder_clear (GstMatrixDecoder *decoder);

G_END_DECLS
