/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A permutation of the axes of a frame or a tensor, with optional flips. */
#pragma once

#include <gst/video/video.h>

#define GST_CL_PERMUTED_AXES 4

/* Axes are numbered from the innermost: x, then y. For each output axis, this
 * gives the input axis that it comes from, and whether it is flipped. */
typedef struct
{
  guint source[GST_CL_PERMUTED_AXES];
  gboolean reversed[GST_CL_PERMUTED_AXES];
} GstCLPermutation;

/* @direction is one of the eight orientations; any other is the identity. */
GstCLPermutation gst_cl_permutation_from_direction (
    GstVideoOrientationMethod direction);

/* Parses axes as numpy.transpose takes them, outermost first: "2,0,1". */
gboolean gst_cl_permutation_parse (GstCLPermutation *permutation,
    const gchar *text, GError **error);

GstCLPermutation gst_cl_permutation_invert (
    const GstCLPermutation *permutation);
gboolean gst_cl_permutation_is_identity (const GstCLPermutation *permutation);

/* Whether a frame's rows become columns. */
static inline gboolean
gst_cl_permutation_swaps_axes (const GstCLPermutation *permutation)
{
  return permutation->source[0] != 0;
}
