/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/cl/memory/gstcllayout.h"
#include "gstcltransposetiling.h"
#include "gstclsources.h"

#define MIN_LOCAL_TILE 8
/* Enough loads in flight to hide their latency, and few enough for registers.
 */
#define BEST_WORDS_PER_ITEM 4
#define MAX_WORDS_PER_ITEM 16
#define BEST_TILE_BYTES 16384
/* A flip gains nothing from tall tiles, and long rows use memory best. */
#define FLIP_ASPECT 4

/* Channels are rearranged in registers. If each is a whole word, a narrow tile
 * is as fast from half this number on. */
#define MAX_CHANNELS 16
#define MAX_CHANNEL_WORDS 24
#define MIN_PIXELS 256
/* In elements: the largest matrices that share a tile, and that tile. */
#define SMALL_MATRIX 256
#define SMALL_MATRIX_TILE 2048

#define USE_KERNEL(plan, name, file) \
  ((plan)->kernel = #name, (plan)->source = gst_cl_source_##file)

static guint
power_of_two_below (guint64 value)
{
  return 1U << (g_bit_storage (MAX (value, 1)) - 1);
}

guint
gst_cl_transpose_word_size (const GstCLTransposeShape *shape)
{
  return shape->element_size % 8 == 0 ? 8 : 4;
}

/* The fewest elements that are a whole number of words. */
static guint
run_of (guint element_size)
{
  return element_size % 4 == 0 ? 1 : element_size % 2 == 0 ? 2 : 4;
}

/* Shrinks a side of the tile that the data does not fill, and grows the other.
 */
static void
stretch (const GstCLTransposeShape *shape, guint least_width,
    guint least_height, GstCLPlan *plan)
{
  while (plan->tile_height / 2 >= MAX (shape->height, least_height) &&
      plan->tile_width <= shape->width / 8) {
    plan->tile_height /= 2;
    plan->tile_width *= 2;
  }
  while (plan->tile_width / 2 >= MAX (shape->width, least_width) &&
      plan->tile_height <= shape->height / 8) {
    plan->tile_width /= 2;
    plan->tile_height *= 2;
  }
}

static gboolean
is_batch_of_small_matrices (const GstCLTransposeShape *shape)
{
  return shape->batch > 1 && shape->width * shape->height <= SMALL_MATRIX;
}

/* For the kernels that move one element at a time. */
static void
shape_plain_tile (const GstCLTransposeShape *shape,
    const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  if (candidate->forced)
    return;

  if (is_batch_of_small_matrices (shape)) {
    plan->tile_width = shape->width;
    plan->tile_height = shape->height;
    GST_CL_TRANSPOSE_PLAN (plan)->matrices_per_tile =
        gst_cl_div_up (SMALL_MATRIX_TILE, shape->width * shape->height);
  } else {
    stretch (shape, 1, 1, plan);
  }
}

static gboolean
has_channels (const GstCLTransposeShape *shape, guint64 channels,
    guint64 pixels)
{
  const guint size = shape->element_size;

  return channels <= (size % 4 == 0 ? MAX_CHANNELS / 2 : MAX_CHANNELS) &&
      pixels >= MIN_PIXELS &&
      channels * run_of (size) * size / 4 <= MAX_CHANNEL_WORDS;
}

static guint
pixels_in_tile (const GstCLTileCandidate *candidate, guint channels)
{
  return MAX (power_of_two_below (
                  candidate->size * candidate->size / 2 / channels),
      2 * MAX_CHANNELS);
}

/* The sector that neighbours share should be a small part of a tile's row, so
 * a tile of narrow elements gets wider. */
static void
overlap (const GstCLTransposeShape *shape, GstCLPlan *plan)
{
  const guint size = shape->element_size;

  if (!shape->ragged_target || GST_CL_SECTOR_SIZE % size != 0 ||
      plan->tile_width * size < 4 * GST_CL_SECTOR_SIZE ||
      shape->width < (guint64) 4 * plan->tile_width)
    return;

  GST_CL_TRANSPOSE_PLAN (plan)->overlap = GST_CL_SECTOR_SIZE / size;
  if (plan->tile_width * size < 8 * GST_CL_SECTOR_SIZE)
    plan->tile_width *= 2;
  if (plan->tile_width * plan->tile_height * size > BEST_TILE_BYTES)
    plan->tile_height /= 2;
}

/* Returns the spare words of the tile in local memory. */
static guint
describe_local (const GstCLTransposeShape *shape,
    const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  const guint run = run_of (shape->element_size);

  if (!shape->swap_axes) {
    USE_KERNEL (plan, transpose_flipped, transpose_flipped);
    if (!candidate->forced) {
      plan->tile_width *= FLIP_ASPECT;
      plan->tile_height /= 2 * FLIP_ASPECT;
      stretch (shape, run, 1, plan);
    }
    return 1;
  }
  if (shape->pairs) {
    USE_KERNEL (plan, transpose_pairs, transpose_pairs);
    return plan->tile_height / (2 * run);
  }

  if (!candidate->forced && shape->dense_source &&
      has_channels (shape, shape->height, shape->width)) {
    USE_KERNEL (plan, transpose_split, transpose_channels);
    plan->tile_width = pixels_in_tile (candidate, shape->height);
    plan->tile_height = shape->height;
    return 1;
  }
  if (!candidate->forced && shape->dense_target &&
      has_channels (shape, shape->width, shape->height)) {
    USE_KERNEL (plan, transpose_merge, transpose_channels);
    plan->tile_width = shape->width;
    plan->tile_height = pixels_in_tile (candidate, shape->width);
    return 1;
  }

  USE_KERNEL (plan, transpose_tiled, transpose_tiled);
  if (!candidate->forced) {
    stretch (shape, run, run, plan);
    overlap (shape, plan);
  }
  return plan->tile_height /
      run_of (MAX (shape->element_size, shape->later_size));
}

static void
describe_gpu (const GstCLTransposeShape *shape,
    const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  const guint word_size = gst_cl_transpose_word_size (shape);

  if (!candidate->use_local) {
    USE_KERNEL (plan, transpose_direct, transpose_direct);
    shape_plain_tile (shape, candidate, plan);
    plan->group_size =
        MIN (power_of_two_below (plan->tile_width * plan->tile_height *
                 GST_CL_TRANSPOSE_PLAN (plan)->matrices_per_tile /
                 BEST_WORDS_PER_ITEM),
            candidate->max_group_size);
    return;
  }

  const guint spare = describe_local (shape, candidate, plan);
  const guint64 words = (guint64) plan->tile_width * plan->tile_height *
      shape->element_size / word_size;

  plan->local_memory = (words + spare) * word_size;
  plan->group_size = MIN (power_of_two_below (words / BEST_WORDS_PER_ITEM),
      candidate->max_group_size);
  if (!candidate->forced)
    plan->group_size =
        MAX (plan->group_size, power_of_two_below (words / MAX_WORDS_PER_ITEM));
}

/* The side of the blocks that are transposed in registers, or 0 if none can. */
static guint
block_side (const GstCLTransposeShape *shape, const GstCLLimits *limits)
{
  const guint size = shape->element_size;
  const guint in_register = limits->vector_width * sizeof (gfloat) / size;

  if (!shape->swap_axes || is_batch_of_small_matrices (shape))
    return 0;
  if (size == 3)
    return 4;
  if (size > 8 || size != power_of_two_below (size))
    return 0;
  return CLAMP (in_register, 4, 16);
}

static void
describe_cpu (const GstCLTransposeShape *shape,
    const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  const guint side = block_side (shape, candidate->limits);

  if (side != 0) {
    USE_KERNEL (plan, transpose_blocks, transpose_blocks);
    plan->item_width = power_of_two_below (side);
    plan->item_height = plan->item_width;
  } else {
    USE_KERNEL (plan, transpose_rows, transpose_rows);
    /* Long rows are what the prefetcher follows. */
    if (!candidate->forced && !shape->swap_axes) {
      plan->tile_width = GST_CL_MAX_TILE_SIZE;
      plan->tile_height = MIN (candidate->size, 32);
    }
  }
  shape_plain_tile (shape, candidate, plan);
}

static void
describe (gconstpointer shape, const GstCLTileCandidate *candidate,
    GstCLPlan *plan)
{
  GST_CL_TRANSPOSE_PLAN (plan)->matrices_per_tile = 1;
  if (candidate->limits->family == GST_CL_FAMILY_CPU)
    describe_cpu (shape, candidate, plan);
  else
    describe_gpu (shape, candidate, plan);
}

static gchar *
get_options (const GstCLPlan *plan)
{
  const GstCLTransposePlan *own = GST_CL_TRANSPOSE_PLAN (plan);

  return g_strdup_printf ("-DMATRICES_PER_TILE=%u -DTILE_OVERLAP=%u",
      own->matrices_per_tile, own->overlap);
}

static guint
preferred_gpu_size (const GstCLTransposeShape *shape)
{
  guint size = GST_CL_MAX_TILE_SIZE;

  while (size * size * shape->element_size > BEST_TILE_BYTES)
    size /= 2;
  return size;
}

GstCLTiling
gst_cl_transpose_tiling (const GstCLTransposeShape *shape,
    const GstCLLimits *limits)
{
  GstCLTiling tiling = {
    .fill_plan = describe,
    .get_options = get_options,
    .shape = shape,
    .useful_size = MAX (shape->width, shape->height),
  };

  if (limits->family == GST_CL_FAMILY_CPU) {
    tiling.preferred_size = shape->element_size <= 4 ? 256 : 128;
    tiling.preference =
        "A larger tile would fall out of the second-level cache.";
    /* Every core should get several tiles. */
    if (tiling.useful_size > 64)
      tiling.useful_size = MAX (tiling.useful_size / 8, 64);
    return tiling;
  }

  tiling.preferred_size = preferred_gpu_size (shape);
  tiling.preference = "Rows of this tile already fill whole sectors, and a "
                      "larger one keeps fewer loads in flight.";
  /* Mirrored pairs are whole words that need no tile. */
  if (!is_batch_of_small_matrices (shape) &&
      (shape->swap_axes || !shape->pairs))
    tiling.smallest_local_size = MIN_LOCAL_TILE;
  return tiling;
}
