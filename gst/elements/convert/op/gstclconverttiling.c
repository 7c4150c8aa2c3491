/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclconverttiling.h"

#include <math.h>

#include "gst/cl/memory/gstcllayout.h"
#include "gstclsources.h"

/* What the kernels are built around; see convert-pairs.cl, convert-taps.cl and
 * convert-spans.cl. */
#define ROWS_PER_BLOCK 4
#define GPU_SPAN 4
#define CPU_SPAN 16
#define CPU_LANES 8
/* The vectors for each column in the Strip of convert-strips.cl. */
#define STRIP_VECTORS 9

/* A team of convert_tiled is at least a warp. It grows to the usual group, and
 * then until its chunk is so many times as wide as the halo. */
#define LEAST_TEAM 32
#define USUAL_GROUP 128
#define HALOS_PER_CHUNK 8
/* The Columns that local memory serves at once. */
#define BANKS 8

/* Beyond this, a CPU's chunk of the source would leave the cache. */
#define MAX_CPU_COLUMNS 4096
#define MIN_CPU_COLUMNS 64
/* From this many input pixels for each output pixel, reading only the few that
 * a short filter needs is faster than passing over them all. */
#define SPARSE_ON_GPU 6
#define SPARSE_ON_CPU 24
/* Between these reductions, local memory saves no work if each pixel is read
 * only once. */
#define LEAST_DIRECT_SCALE 2
#define MAX_DIRECT_SCALE 8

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

gboolean
gst_cl_convert_prefers_direct (const GstCLConvertShape *shape,
    const GstCLLimits *limits)
{
  const gdouble *scale = shape->scale;

  if (shape->has_few_taps &&
      scale[0] * scale[1] >= (is_cpu (limits) ? SPARSE_ON_CPU : SPARSE_ON_GPU))
    return TRUE;
  return shape->has_fixed_taps && shape->reads_pixels_once &&
      MIN (scale[0], scale[1]) >= LEAST_DIRECT_SCALE &&
      MAX (scale[0], scale[1]) <= MAX_DIRECT_SCALE;
}

static void
plan_direct (const GstCLConvertShape *shape,
    const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  GstCLConvertPlan *params = GST_CL_CONVERT_PLAN (plan);

  USE_KERNEL (plan, convert_direct, GST_CL_CONVERT_DIRECT);
  /* In a fallback, the taps that were counted are those of convert_tiled. */
  params->has_fixed_taps = shape->has_fixed_taps &&
      gst_cl_convert_prefers_direct (shape, candidate->limits);

  /* One pixel of two rows has too few loads to keep the memory busy. */
  const guint rows =
      params->has_fixed_taps && (shape->has_few_taps || shape->scale[1] <= 2)
      ? 4
      : 1;

  prefer_height (candidate, params->has_fixed_taps ? 4 * rows : 8, plan);
  plan->item_height = MIN (rows, plan->tile_height);
  fill_group (candidate, plan);
}

static gboolean
prefers_regions (const GstCLConvertShape *shape, const GstCLLimits *limits)
{
  return shape->suits_regions && !is_cpu (limits);
}

static void
plan_regions (const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  USE_KERNEL (plan, convert_regions, GST_CL_CONVERT_REGIONS);
  plan->item_height = ROWS_PER_BLOCK;
  prefer_height (candidate, 4 * ROWS_PER_BLOCK, plan);
  GST_CL_CONVERT_PLAN (plan)->has_few_registers =
      gst_cl_has_few_registers (candidate->limits);
  fill_group (candidate, plan);
}

/* A bound on the input pixels that @width columns need, from a multiple of a
 * Span on. In an enlargement, both ends may be rounded outward. */
static gdouble
pixels_for (const GstCLConvertShape *shape, guint width, guint span)
{
  const guint slack =
      shape->pair_samples == 8 && span == GPU_SPAN ? 0 : 2 * span;

  return ceil (width * shape->scale[0] + 2 * shape->reach) + slack +
      (shape->scale[0] < 1);
}

static void
plan_strips (const GstCLConvertShape *shape,
    const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  const guint vector_size = CPU_LANES * sizeof (cl_float);
  const guint64 vectors = candidate->limits->local_memory / vector_size;
  const guint strip = STRIP_VECTORS * plan->tile_width;
  const gdouble samples =
      pixels_for (shape, plan->tile_width, CPU_SPAN) * shape->pair_samples / 2;
  const guint64 room =
      CLAMP (vectors - MIN (strip, vectors), MIN_CPU_COLUMNS, MAX_CPU_COLUMNS);
  const guint pitch =
      (guint) MIN (samples + 2 * CPU_SPAN, room) / CPU_SPAN * CPU_SPAN;

  USE_KERNEL (plan, convert_strips, GST_CL_CONVERT_STRIPS);
  plan->item_width = plan->item_height = CPU_LANES;
  prefer_height (candidate, 2 * CPU_LANES, plan);
  GST_CL_CONVERT_PLAN (plan)->columns = pitch;
  plan->local_memory = (guint64) (pitch + strip) * vector_size;
}

/* The input pixels that the vertical pass of @plan covers at once. */
static gdouble
pixels_in_chunk (const GstCLConvertShape *shape, const GstCLPlan *plan)
{
  return (gdouble) plan->group_size * GST_CL_CONVERT_PLAN (plan)->item_spans *
      GPU_SPAN / shape->pair_samples;
}

static guint
widest_tile (const GstCLPlan *plan)
{
  return MIN (plan->tile_width, plan->item_width * plan->group_size / 2);
}

static void
set_team (const GstCLConvertShape *shape, guint team, GstCLPlan *plan)
{
  GstCLConvertPlan *params = GST_CL_CONVERT_PLAN (plan);

  plan->group_size = 2 * team;
  params->columns =
      team * params->item_spans * (shape->pair_samples == 8 ? 5 : GPU_SPAN);
  plan->local_memory = 2 * sizeof (cl_float4) *
      (params->columns + BANKS + GST_CL_CONVERT_STAGED_TAPS);
}

/* Returns the widest tile whose source is one chunk, or 0 if that would be
 * mostly halo. */
static guint
width_of_one_chunk (const GstCLConvertShape *shape, const GstCLPlan *plan)
{
  guint width = GST_ROUND_DOWN_2 (widest_tile (plan));

  while (width > 0 &&
      pixels_for (shape, width, GPU_SPAN) > pixels_in_chunk (shape, plan))
    width -= 2;
  return width * shape->scale[0] >= shape->reach ? width : 0;
}

/* A work-item with one Span leaves room for the most to be resident. Pixels
 * that are reduced get two, as they would need too large a team. */
static void
plan_tiled (const GstCLConvertShape *shape, const GstCLTileCandidate *candidate,
    GstCLPlan *plan)
{
  GstCLConvertPlan *params = GST_CL_CONVERT_PLAN (plan);
  const gdouble spans_per_column =
      shape->scale[0] * shape->pair_samples / (2 * GPU_SPAN);
  const guint64 room = candidate->limits->local_memory;

  USE_KERNEL (plan, convert_tiled, GST_CL_CONVERT_TILED);
  plan->item_height = ROWS_PER_BLOCK;
  prefer_height (candidate, GST_CL_CONVERT_PASS_HEIGHT, plan);
  params->has_fixed_taps = shape->has_fixed_taps;
  params->has_few_registers = gst_cl_has_few_registers (candidate->limits);
  params->item_spans = spans_per_column > 1.5 ? 2 : 1;
  plan->item_width = spans_per_column < 0.75 &&
          !(params->has_few_registers && shape->has_chroma_alpha)
      ? 2
      : 1;

  /* A larger team spends less of its chunk on the halo. */
  set_team (shape, LEAST_TEAM, plan);
  while (plan->group_size <=
          MIN (candidate->max_group_size / 2, candidate->size) &&
      2 * plan->local_memory <= room &&
      (plan->group_size < USUAL_GROUP ||
          pixels_in_chunk (shape, plan) < HALOS_PER_CHUNK * 2 * shape->reach))
    set_team (shape, plan->group_size, plan);

  if (!candidate->forced)
    plan->tile_width = widest_tile (plan);
  params->fits_chunk = width_of_one_chunk (shape, plan) != 0;
}

GstCLTiledArguments
gst_cl_convert_fit_tile (const GstCLConvertShape *shape, const GstCLPlan *plan)
{
  const guint width = width_of_one_chunk (shape, plan);
  /* A tile of several chunks has a source about as wide as its halo, because so
   * great a reduction leaves few tiles. */
  const guint like_halo =
      MIN (ceil (shape->reach / shape->scale[0]), LEAST_TEAM);
  /* Eight work-items read local memory together, four in each of two blocks.
   * Those of one block use every second bank if the scale is even, and else
   * four in a row. The pitch puts the other block into the rest. */
  const gboolean is_even =
      shape->scale[0] > 1 && fmod (round (shape->scale[0]), 2) == 0;

  return (GstCLTiledArguments){
    .width = width != 0 ? width
                        : MIN (GST_ROUND_UP_2 (like_halo), widest_tile (plan)),
    .pitch = GST_CL_CONVERT_PLAN (plan)->columns + (is_even ? 1 : BANKS / 2),
  };
}

static gchar *
get_options (const GstCLPlan *plan)
{
  const GstCLConvertPlan *params = GST_CL_CONVERT_PLAN (plan);

  return g_strdup_printf (
      "-DHAS_FIXED_TAPS=%d -DITEM_SPANS=%u -DFITS_CHUNK=%d -DFEW_REGISTERS=%d "
      "-DPADS_TAPS=%d",
      params->has_fixed_taps, MAX (params->item_spans, 1), params->fits_chunk,
      params->has_few_registers, params->algorithm == GST_CL_CONVERT_REGIONS);
}

static void
fill_plan (gconstpointer data, const GstCLTileCandidate *candidate,
    GstCLPlan *plan)
{
  const GstCLConvertShape *shape = data;

  plan->local_is_argument = candidate->use_local;
  if (shape->is_unscaled)
    plan_blocks (candidate, plan);
  else if (prefers_regions (shape, candidate->limits) &&
      (!candidate->forced || candidate->size >= ROWS_PER_BLOCK))
    plan_regions (candidate, plan);
  else if (!candidate->use_local)
    plan_direct (shape, candidate, plan);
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
  const gboolean is_direct = gst_cl_convert_prefers_direct (shape, limits) ||
      prefers_regions (shape, limits);
  GstCLTiling tiling = {
    .fill_plan = fill_plan,
    .get_options = get_options,
    .shape = shape,
    .may_fill_local_memory = limits->compute_capability >= 80,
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

  tiling.preferred_size = on_cpu ? 512 : is_direct ? 32 : 128;
  tiling.preference = on_cpu
      ? "The sums of a wider tile would leave the cache."
      : "A wider tile saves little of the halo, and leaves fewer work-groups "
        "resident.";
  if (!is_direct)
    tiling.smallest_local_size = on_cpu ? CPU_SPAN : GST_CL_CONVERT_PASS_HEIGHT;
  return tiling;
}
