/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tiles of the conversion kernels. */
#pragma once

#include "gst/cl/program/gstclplanner.h"

/* STAGED_TAPS of convert-tiled-rows.cl. */
#define GST_CL_CONVERT_STAGED_TAPS 64
/* The rows that a work-group of convert_tiled computes at once. */
#define GST_CL_CONVERT_PASS_HEIGHT 8

typedef struct
{
  /* convert_blocks can do the work. */
  gboolean is_unscaled;
  /* This is a batch, and convert_regions can do its greatest reduction. */
  gboolean suits_regions;
  /* The method reads at most two samples along each axis. */
  gboolean has_few_taps;
  /* One load gives a pixel of the input, and the method gives neighbouring
   * pixels of the output at most one in common. */
  gboolean reads_pixels_once;
  /* The program is built for the number of taps. */
  gboolean has_fixed_taps;
  /* Along each axis, the input pixels for each output pixel. */
  gdouble scale[2];
  /* The input pixels to either side of a column that it depends on. */
  gdouble reach;
  /* The samples of two pixels in the input's widest plane. */
  guint pair_samples;
  /* As in A420, chroma is weighted by an alpha of its own: a fifth sum. */
  gboolean has_chroma_alpha;
} GstCLConvertShape;

typedef enum
{
  GST_CL_CONVERT_BLOCKS,
  GST_CL_CONVERT_TILED,
  GST_CL_CONVERT_REGIONS,
  GST_CL_CONVERT_STRIPS,
  GST_CL_CONVERT_DIRECT,
} GstCLConvertAlgorithm;

typedef struct
{
  GstCLConvertAlgorithm algorithm;
  /* The Columns of local memory for each block of rows. */
  guint columns;
  /* As convert-taps.cl, convert-tiled-rows.cl and convert-tiled.cl describe
   * them. */
  gboolean has_fixed_taps;
  guint item_spans;
  gboolean fits_chunk;
  gboolean has_few_registers;
} GstCLConvertPlan;

/* A kernel argument: Tiling in convert-tiled.cl. */
typedef struct
{
  /* The part of the plan's tile width that is used. */
  cl_int width;

  /* The Columns from one block of rows to the next. */
  cl_int pitch;
} GstCLTiledArguments;

#define GST_CL_CONVERT_PLAN(plan) GST_CL_PLAN_PARAMS (GstCLConvertPlan, plan)

/* Whether convert_blocks has a tile of @tile_size, which may be 0. */
gboolean gst_cl_convert_blocks_fit (const GstCLLimits *limits, guint tile_size);

/* Whether convert_direct is the first choice, and not a fallback. */
gboolean gst_cl_convert_prefers_direct (const GstCLConvertShape *shape,
    const GstCLLimits *limits);

/* The tiling keeps a pointer to @shape. */
GstCLTiling gst_cl_convert_tiling (const GstCLConvertShape *shape,
    const GstCLLimits *limits);

/* Narrows the tile of a @plan for convert_tiled until its source is one chunk,
 * unless that would be mostly halo. @shape may have another scale than the plan
 * was made for.
 */
GstCLTiledArguments gst_cl_convert_fit_tile (const GstCLConvertShape *shape,
    const GstCLPlan *plan);
