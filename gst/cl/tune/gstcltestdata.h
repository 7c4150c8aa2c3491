/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes valid random input for an operation, and compares two outputs. Makes no
 * OpenCL calls. */
#pragma once

#include "gst/cl/memory/gstcllayout.h"

/* How the samples of a frame or a matrix are stored. */
typedef struct
{
  /* NumPy's letter: i, u or f. */
  gchar kind;
  /* In bytes. */
  guint size;
  /* For unsigned samples: their bits, the unused bits below those, and whether
   * their bytes are in the opposite order to the host's. */
  guint depth;
  guint shift;
  gboolean swap;
} GstCLNumberType;

/* The type of the samples of a frame. A matrix is taken to have bytes, or else
 * floats. */
GstCLNumberType gst_cl_number_type_of_layout (const GstCLLayout *layout);

/* Fills @size bytes with numbers of @type that follow from @seed. Floats are
 * multiples of 1/64 from -1 to 1, so a product's sums are exact in any order
 * and at any precision. */
void gst_cl_test_data_fill (guint8 *data, gsize size,
    const GstCLNumberType *type, guint64 seed);

/* Makes a frame with alpha opaque, as most video is, except for its last rows.
 * @data is the @size bytes from @offset on. */
void gst_cl_test_data_set_alpha (guint8 *data, gsize offset, gsize size,
    const GstCLLayout *layout);

/* What has been found in two outputs so far. Starts as all zeros. */
typedef struct
{
  guint64 n_samples;
  gboolean differs;
  /* Of the differences. They are infinite if a float is not a number. */
  gdouble largest;
  gdouble sum;
  /* The largest magnitude among the samples that were looked at singly. */
  gdouble peak;
} GstCLComparison;

void gst_cl_comparison_add (GstCLComparison *comparison, const guint8 *expected,
    const guint8 *actual, gsize size, const GstCLNumberType *type);

/* Whether rounding explains the differences: integers are within one and have
 * no bias, and floats are within about 1e-5 of the peak. */
gboolean gst_cl_comparison_is_rounding (const GstCLComparison *comparison,
    const GstCLNumberType *type);
