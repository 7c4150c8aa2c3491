/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A matrix given by a pair of properties, inline text and a file, of which the
 * one set last counts. Thread-safe.
 *
 * Until the element starts the text is only kept, and a fault is an error at
 * the start. After that it is read at once, and a fault is a warning that
 * leaves the last good value. Unsetting both also leaves it, until the stop,
 * unless the matrix is optional.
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
 * still the value, it is @accepted, or else gives way to the last that was. */
void gst_cl_matrix_property_judge (GstCLMatrixProperty *property,
    const GstMatrix *matrix, gboolean accepted);

/* Lets go of the matrix, so that the next start reads the file again. */
void gst_cl_matrix_property_unload (GstCLMatrixProperty *property);
