/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Collects the bytes of a text file, within the limits, and converts them to
 * UTF-8. */
#pragma once

#include "gst/matrix/gstmatrixstore.h"

#define GST_MATRIX_MAX_TEXT_MIB 1024
#define GST_MATRIX_MAX_LINE_MIB 64

/* Initialise with zeros. */
typedef struct
{
  GstMatrixStore bytes;
  gsize line_start;
} GstMatrixDecoder;

/* @file_size is 0 if it is not known. */
gboolean gst_matrix_decoder_push (GstMatrixDecoder *decoder,
    const guint8 *bytes, gsize size, guint64 file_size, GError **error);

/* Returns the text, or NULL. */
gchar *gst_matrix_decoder_finish (GstMatrixDecoder *decoder,
    gboolean *was_utf16, GError **error);
