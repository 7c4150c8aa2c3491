/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a rotation or a flip does to field flags and pointer coordinates. */
#pragma once

#include "gst/elements/base/meta/gstclpermutation.h"

typedef struct
{
  GstCLPermutation permutation;
  /* Of the input, or zeroed if that is not video. */
  GstVideoInfo info;
} GstCLRotation;

/* Fails if the rotation would mix up the fields of @input, which is NULL for
 * the caps alone. */
gboolean gst_cl_rotation_check_fields (const GstCLRotation *rotation,
    GstBuffer *input, GError **error);

/* Corrects the flags that @output has copied from the input. */
void gst_cl_rotation_update_field_flags (const GstCLRotation *rotation,
    GstBuffer *output);

/* Takes a NAVIGATION @event, and returns it in the input's coordinates. */
GstEvent *gst_cl_rotation_map_navigation (const GstCLRotation *rotation,
    GstEvent *event);
