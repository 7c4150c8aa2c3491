/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclconverttiling.h"

#include <math.h>

#include "gst/cl/memory/gstcllayout.h"
#include "gstclsources.h"

/* What the kernels are built around; see convert-pairs.cl, convert-taps.cl and
 * convert-separable.cl. */
#define ROWS_PER_BLOCK 4
#define GPU_SPAN 4
#define CPU_SPAN 16
#define CPU_LANES 8
/* The vectors for each column in the Strip of convert-strips.cl. */
#define STRIP_VECTORS 9
/* Two blocks of rows, so that subsampled chroma has one. */
#define LEAST_GPU_HEIGHT 8

/* Beyond this, a CPU's chunk of the source would leave the cache. */
#define MAX_CPU_COLUMNS 4096
/* From this many input pixels for each output pixel, reading only the few that
 * a short filter needs is faster than passing over them all. */
#define SPARSE_ON_GPU 6
#define SPARSE_ON_CPU 24

#define USE_KERNEL(plan, name, kind) \
  ((plan)->kernel = #name, (plan)->source = gst_cl_source_##name, \
      GST_CL_CONVERT_PLAN (plan)->algorithm = (kind))

static gboolean
is_cpu (const GstCLLimits *limits)
{
  return limits->family == GST_CL_FAMILY_CPU;
}

static guint
span_of (const GstCLLimits *limits)
{
  return is_cpu (limits) ? CPU_SPAN : GPU_SPAN;
}

gboolean
gst_cl_convert_blocks_fit (const GstCLLimits *limits, guint tile_size)
{
  return tile_size == 0 || tile_size >= span_of (limits);
}

static void
prefer_height (const GstCLTileCandidate *candidate, guint height,
    GstCLPlan *plan)
{
  if (!candidate->forced)
    plan->tile_height = height;
}

static void
fill_group (const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  if (!is_cpu (candidate->limits))
    plan->group_size = MIN (candidate->max_group_size,
        plan->tile_width / plan->item_width * plan->tile_height /
            plan->item_height);
}

static void
plan_blocks (const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  const gboolean on_cpu = is_cpu (candidate->limits);

  USE_KERNEL (plan, convert_blocks, GST_CL_CONVERT_BLOCKS);
  plan->item_width = span_of (candidate->limits);
  plan->item_height = on_cpu ? 2 : 4;
  prefer_height (candidate, on_cpu ? 8 : 16, plan);
  fill_group (candidate, plan);
}

static void
plan_direct (const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  USE_KERNEL (plan, convert_direct, GST_CL_CONVERT_DIRECT);
  prefer_height (candidate, 4, plan);
  fill_group (candidate, plan);
}

/* Returns the Columns with which a tile of @width needs only one chunk. */
static guint64
columns_for (const GstCLConvertShape *shape, const GstCLLimits *limits,
    guint width)
{
  const guint64 pixels = ceil (width * shape->scale[0] + 2 * shape->reach) + 1;

  if (shape->pair_samples == 8 && !is_cpu (limits))
    return 5 * pixels;
  return gst_cl_div_up (pixels, 2) * shape->pair_samples +
      2 * (guint64) span_of (limits);
}

/* Any tile can run in chunks. That is for forced tiles and for the smallest, as
 * a narrower tile that needs none is faster. */
static guint
limit_columns (const GstCLTileCandidate *candidate, guint64 columns,
    guint64 room, gboolean is_smallest)
{
  const guint least = 4 * span_of (candidate->limits);

  if (candidate->forced || is_smallest)
    columns = MIN (columns, MAX (room, least));
  return MIN (columns, G_MAXINT);
}

static void
plan_strips (const GstCLConvertShape *shape,
    const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  const guint vector_size = CPU_LANES * sizeof (cl_float);
  const guint64 vectors = candidate->limits->local_memory / vector_size;
  const guint strip = STRIP_VECTORS * plan->tile_width;
  const guint pitch = limit_columns (candidate,
      MIN (columns_for (shape, candidate->limits, plan->tile_width),
          MAX_CPU_COLUMNS),
      vectors - MIN (strip, vectors), candidate->size == CPU_SPAN);

  USE_KERNEL (plan, convert_strips, GST_CL_CONVERT_SEPARABLE);
  plan->item_width = plan->item_height = CPU_LANES;
  prefer_height (candidate, 2 * CPU_LANES, plan);
  GST_CL_CONVERT_PLAN (plan)->pitch = pitch;
  plan->local_memory = (guint64) (pitch + strip) * vector_size;
}

/* Eight work-items, in two blocks of rows, read local memory together. Those of
 * one block use every second bank if the scale is even, and else half of them
 * in a row. The pitch puts the other block into the rest. */
static guint
spread_over_banks (const GstCLConvertShape *shape, guint columns)
{
  const gboolean is_even =
      fmod (round (shape->scale[0]), 2) == 0 && shape->scale[0] > 1;

  return GST_ROUND_UP_8 (columns) + (is_even ? 1 : 4);
}

static void
plan_tiled (const GstCLConvertShape *shape, const GstCLTileCandidate *candidate,
    GstCLPlan *plan)
{
  const guint width = plan->tile_width;
  const guint least_items = width * LEAST_GPU_HEIGHT / ROWS_PER_BLOCK;
  const guint64 columns = columns_for (shape, candidate->limits, width);

  USE_KERNEL (plan, convert_tiled, GST_CL_CONVERT_SEPARABLE);
  plan->item_height = ROWS_PER_BLOCK;
  prefer_height (candidate,
      shape->scale[0] > 1 ? LEAST_GPU_HEIGHT : 2 * LEAST_GPU_HEIGHT, plan);

  /* The horizontal pass has an item for each column of a block. A reduction has
   * work for more in its vertical pass. */
  guint items = width * plan->tile_height / ROWS_PER_BLOCK;
  while (items < candidate->max_group_size && items < columns / 4)
    items *= 2;
  plan->group_size = MAX (MIN (items, candidate->max_group_size), least_items);

  const guint n_blocks =
      MIN (plan->tile_height / ROWS_PER_BLOCK, plan->group_size / width);
  const guint column_size = n_blocks * sizeof (cl_float4);
  const guint64 room = candidate->limits->local_memory / 2 / column_size;
  const guint pitch = spread_over_banks (shape,
      limit_columns (candidate, columns, room - MIN (room, 12),
          candidate->size == LEAST_GPU_HEIGHT));

  GST_CL_CONVERT_PLAN (plan)->pitch = pitch;
  plan->local_memory = (guint64) pitch * column_size;
}

static void
fill_plan (gconstpointer data, const GstCLTileCandidate *candidate,
    GstCLPlan *plan)
{
  const GstCLConvertShape *shape = data;

  plan->local_is_argument = candidate->use_local;
  if (shape->is_unscaled)
    plan_blocks (candidate, plan);
  else if (!candidate->use_local)
    plan_direct (candidate, plan);
  else if (is_cpu (candidate->limits))
    plan_strips (shape, candidate, plan);
  else
    plan_tiled (shape, candidate, plan);
}

GstCLTiling
gst_cl_convert_tiling (const GstCLConvertShape *shape,
    const GstCLLimits *limits)
{
  const gboolean on_cpu = is_cpu (limits);
  const gboolean is_sparse = shape->has_few_taps &&
      shape->scale[0] * shape->scale[1] >=
          (on_cpu ? SPARSE_ON_CPU : SPARSE_ON_GPU);
  GstCLTiling tiling = {
    .fill_plan = fill_plan,
    .shape = shape,
    /* Frames of all sizes share a tile, and so a program. */
    .useful_size = GST_CL_MAX_TILE_SIZE,
  };

  if (shape->is_unscaled) {
    tiling.preferred_size = on_cpu ? 4096 : 128;
    tiling.preference = on_cpu
        ? "Long rows stream best through the cache."
        : "A row of the tile is one access for 32 work-items.";
    return tiling;
  }

  tiling.preferred_size = on_cpu ? 512 : 64;
  tiling.preference = on_cpu
      ? "The sums of a wider tile would leave the cache."
      : "A wider tile saves little of the halo, and leaves fewer work-groups "
        "resident.";
  if (!is_sparse)
    tiling.smallest_local_size = on_cpu ? CPU_SPAN : LEAST_GPU_HEIGHT;
  return tiling;
}
