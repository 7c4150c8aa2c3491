/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tensors through cltranspose, and the plain result. */
#pragma once

#include "frames.h"

/* Outermost first, as NumPy has it, and ended by 0. */
typedef struct
{
  guint sizes[7];
} Shape;

void set_tensor_caps (Rig *rig, const gchar *type, Shape shape);

/* Sets the property and the caps, puts a random tensor through the rig, and
 * expects the shape and the elements that numpy.transpose gives. */
void check_axes (Rig *rig, const gchar *type, Shape shape, const gchar *axes);

/* The same for video-direction. */
void check_direction (Rig *rig, const gchar *type, Shape shape,
    GstVideoOrientationMethod direction);
