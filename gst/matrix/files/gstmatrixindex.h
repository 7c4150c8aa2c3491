/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds where each array of a .npy file starts, by going from one header to the
 * next. It reads only as far as it is asked to, and remembers what it found. */
#pragma once

#include <glib.h>

typedef struct _GstMatrixIndex GstMatrixIndex;

/* Fills @bytes from @offset of the file, and returns whether that worked. */
typedef gboolean (*GstMatrixReadFunc) (gpointer file, guint64 offset,
    guint8 *bytes, gsize size);

GstMatrixIndex *gst_matrix_index_new (GstMatrixReadFunc read, gpointer file,
    guint64 file_size);
void gst_matrix_index_free (GstMatrixIndex *index);

/* Sets @offset to the start of array @number. If there are fewer whole arrays,
 * lowers @number to their count, and @offset is where they end. Returns FALSE
 * if they end there only because the file cannot be read. */
gboolean gst_matrix_index_find (GstMatrixIndex *index, guint64 *number,
    guint64 *offset);
