/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tables with which kernels/stencil/separable-moments.cl applies a wide
 * Gaussian along one axis. Makes no OpenCL calls.
 *
 * The weight that a sample has for an output is interpolated twice: between the
 * Chebyshev nodes of the sample's chunk, and between those of the output's. */
#pragma once

#include <glib.h>

#define GST_CL_MOMENT_CHUNK 16
#define GST_CL_MIN_NODES 3
#define GST_CL_MAX_NODES 8

typedef struct
{
  gdouble sigma;
  guint taps;
  guint nodes;
} GstCLMomentWindow;

/* Whether the tables give every mean of samples with that many @bits to an
 * eighth of a code value. With @is_weighted, that must also hold if alpha hides
 * all but a few samples. */
gboolean gst_cl_moments_are_accurate (const GstCLMomentWindow *window,
    guint bits, gboolean is_weighted);

/* Appends to an array of gfloat, in this order:
 *   [chunk]               the first weights of the window
 *   [chunk][nodes]        each sample's share in its chunk's moments
 *   [chunk][nodes]        each node's share in an output
 *   [n][nodes][nodes]     each moment's weight at each node, for the n chunks
 *                         that follow the first output's */
void gst_cl_moments_append_tables (const GstCLMomentWindow *window,
    GArray *tables);
