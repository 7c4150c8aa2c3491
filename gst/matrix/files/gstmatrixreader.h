/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parses a byte stream, .npy or text, into matrices. A .npy stream may hold
 * several, and each is ready when its last byte arrives. Text is one matrix,
 * ready at the end. After an error the reader can only be freed. */
#pragma once

#include "gst/matrix/text/gstmatrixtext.h"

typedef struct _GstMatrixReader GstMatrixReader;

GstMatrixReader *gst_matrix_reader_new (const GstMatrixTextOptions *options);
void gst_matrix_reader_free (GstMatrixReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstMatrixReader, gst_matrix_reader_free)

/* Sets the size of the whole stream before it starts, so that a truncated or
 * oversized file is refused without being read. */
void gst_matrix_reader_set_size (GstMatrixReader *reader, guint64 size);

/* Makes a new reader start at @offset of a .npy stream, between two arrays. */
void gst_matrix_reader_skip_to (GstMatrixReader *reader, guint64 offset);

gboolean gst_matrix_reader_push (GstMatrixReader *reader, const guint8 *bytes,
    gsize size, GError **error);

/* Ends the stream. Fails if it was empty or stopped inside an array. */
gboolean gst_matrix_reader_finish (GstMatrixReader *reader, GError **error);

/* Returns the next matrix that is ready, or NULL. */
GstMatrix *gst_matrix_reader_pop (GstMatrixReader *reader);

/* Reads a regular file, .npy or text, that holds one matrix. Pipes and devices
 * are refused: they could block a state change for ever, and cannot be read
 * twice. */
GstMatrix *gst_matrix_load (const gchar *path, GError **error);
