/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The type and shape of a matrix, or of a batch of them. */
#pragma once

#include <glib.h>

#define GST_MATRIX_MAX_RANK 16

#define GST_MATRIX_ERROR (gst_matrix_error_quark ())

typedef enum
{
  /* A file or a text is not a matrix. */
  GST_MATRIX_ERROR_PARSE,
  /* Caps or shapes do not fit. */
  GST_MATRIX_ERROR_FORMAT,
  GST_MATRIX_ERROR_NO_MEMORY,
} GstMatrixError;

GQuark gst_matrix_error_quark (void);

/* Sets @error to a GST_MATRIX_ERROR_PARSE, and returns FALSE. */
gboolean gst_matrix_fail (GError **error, const gchar *format, ...)
    G_GNUC_PRINTF (2, 3);

/* The numbers are public, as values of matrixparse's type property. */
typedef enum
{
  GST_MATRIX_TYPE_UNKNOWN,
  GST_MATRIX_TYPE_INT8,
  GST_MATRIX_TYPE_UINT8,
  GST_MATRIX_TYPE_INT16,
  GST_MATRIX_TYPE_UINT16,
  GST_MATRIX_TYPE_INT32,
  GST_MATRIX_TYPE_UINT32,
  GST_MATRIX_TYPE_INT64,
  GST_MATRIX_TYPE_UINT64,
  GST_MATRIX_TYPE_FLOAT16,
  GST_MATRIX_TYPE_FLOAT32,
  GST_MATRIX_TYPE_FLOAT64,
  GST_MATRIX_N_TYPES,
} GstMatrixType;

typedef struct
{
  const gchar *name;
  /* NumPy's letter: i, u or f. */
  gchar kind;
  guint size;
  /* Significant bits. */
  guint precision;
} GstMatrixTypeInfo;

const GstMatrixTypeInfo *gst_matrix_type_get_info (GstMatrixType type);

typedef struct
{
  GstMatrixType type;
  /* Innermost first: columns, rows, then the batch. Unused ones are 1. */
  guint dimensions[GST_MATRIX_MAX_RANK];
  /* How many dimensions the file or the caps gave, including those of size
   * 1. */
  guint stated_rank;
} GstMatrixInfo;

/* Describes a two-dimensional matrix. */
void gst_matrix_info_init (GstMatrixInfo *info, GstMatrixType type,
    guint columns, guint rows);

/* Counts the dimensions up to the last that is not 1, but at least @min_rank.
 */
guint gst_matrix_info_count_dimensions (const GstMatrixInfo *info,
    guint min_rank);

/* The stated rank, or more if a later dimension is no longer 1. */
guint gst_matrix_info_get_rank (const GstMatrixInfo *info);

/* Fails if the size in bytes is too large to address. The three functions below
 * need an @info that has passed this check. */
gboolean gst_matrix_info_check_size (const GstMatrixInfo *info, GError **error);
gsize gst_matrix_info_get_count (const GstMatrixInfo *info);
gsize gst_matrix_info_get_batch (const GstMatrixInfo *info);
gsize gst_matrix_info_get_size (const GstMatrixInfo *info);

/* Outermost first, as people write it: "2x3" has two rows. */
gchar *gst_matrix_info_describe_shape (const GstMatrixInfo *info);
