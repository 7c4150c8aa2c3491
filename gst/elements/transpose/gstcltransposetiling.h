/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tiles that a transpose can run with, for the planner. Pure. A tiling
 * points to its shape, which must outlive it. */
#pragma once

#include "gst/cl/memory/gstcllayout.h"
#include "gst/cl/program/gstclplanner.h"

/* Sizes and tiles are in elements of the output. */
typedef struct
{
  guint64 width;
  guint64 height;
  guint element_size;
  gboolean swap_axes;
  /* How many such matrices there are. */
  guint64 batch;
  /* The element size of further planes that share the launch, or 0. */
  guint later_size;
  /* An element is the chroma of two pixels, which end up in different rows. */
  gboolean pairs;
  /* Each row on that side starts where the one before ends. */
  gboolean dense_source;
  gboolean dense_target;
  /* Rows of the output start inside a sector. */
  gboolean ragged_target;
} GstCLTransposeShape;

/* The op_params of a transpose's plan. */
typedef struct
{
  /* How many small matrices of a batch share one tile. */
  guint matrices_per_tile;
  /* The columns that a tile shares with the next, so that each row can be split
   * between them at a sector boundary. */
  guint overlap;
} GstCLTransposePlan;

#define GST_CL_TRANSPOSE_PLAN(plan) \
  GST_CL_PLAN_PARAMS (GstCLTransposePlan, plan)

/* The bytes that kernels of the gpu family read and write at a time. */
guint gst_cl_transpose_word_size (const GstCLTransposeShape *shape);

GstCLTiling gst_cl_transpose_tiling (const GstCLTransposeShape *shape,
    const GstCLLimits *limits);
