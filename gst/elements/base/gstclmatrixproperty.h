/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A matrix given by a pair of properties, inline text and a file, of which the
 * one set last counts. Thread-safe.
 *
 * Before the element starts, the text is only stored, and a bad value makes the
 * start fail. After that it is parsed at once, and a bad value gives a warning
 * and keeps the last good one. Unsetting both properties keeps it too, until
 * the element stops, unless the matrix is optional.
 */
#pragma once

#include "gst/matrix/gstmatrix.h"
#include "gstclbasetransform.h"

typedef enum
{
  GST_CL_MATRIX_INLINE,
  GST_CL_MATRIX_LOCATION,
} GstCLMatrixOrigin;

typedef struct
{
  gchar *texts[2];
  GstCLMatrixOrigin origin;
  GstMatrix *loaded;
} GstCLMatrixValue;

typedef struct
{
  GstCLBaseTransform *element;
  /* Of the inline property; the other has "-location" added. */
  const gchar *name;
  /* What the matrix is converted to, and an optional test of the result.
   * Without a type it stays as it was stored, and may be a batch. */
  GstMatrixType type;
  gboolean (*check) (const GstMatrix *matrix, GError **error);
  /* Having none is a value like any other, also while playing. */
  gboolean is_optional;

  /* Guarded by the object lock. */
  GstCLMatrixValue value;
  GstCLMatrixValue accepted;
} GstCLMatrixProperty;

void gst_cl_matrix_property_clear (GstCLMatrixProperty *property);

void gst_cl_matrix_property_set (GstCLMatrixProperty *property,
    GstCLMatrixOrigin origin, const GValue *value);
void gst_cl_matrix_property_get (GstCLMatrixProperty *property,
    GstCLMatrixOrigin origin, GValue *value);

/* Gives a reference to the matrix, reading it if need be, or NULL if neither
 * property is set. */
gboolean gst_cl_matrix_property_load (GstCLMatrixProperty *property,
    GstMatrix **matrix, GError **error);

/* For a matrix that can turn out unusable after it was read. If @matrix is
 * still the value, it is remembered if @accepted, and otherwise replaced by the
 * last accepted one. */
void gst_cl_matrix_property_accept (GstCLMatrixProperty *property,
    const GstMatrix *matrix, gboolean accepted);

/* Frees the matrix, so that the next start reads the file again. */
void gst_cl_matrix_property_unload (GstCLMatrixProperty *property);
