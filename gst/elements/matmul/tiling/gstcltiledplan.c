/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcltiledplan.h"

#include "gstclloadbalance.h"
#include "gstclsources.h"
#include "gstcltiledcost.h"

#define BEST_GROUP_SIZE 128
#define BEST_K_STEP 16
/* The width of a tile that has slices. */
#define SLICED_WIDTH 64
#define LOWEST_HALF_TILE 32
/* In numbers along k. */
#define SHORTEST_SHARE 64
/* With more tiles for each share, the last round matters too little. */
#define MAX_STREAM_ROUNDS 16

typedef struct
{
  const GstCLMatmulShape *shape;
  const GstCLTileCandidate *candidate;
  /* Whether the plans now considered use stream-K. */
  gboolean shares_tiles;
  GstCLPlan *best;
  gdouble best_time;
} Search;

/* Two pairs of slabs, those of A with a spare quad in each row. */
static guint64
size_of_slabs (const GstCLMatmulShape *shape, const GstCLPlan *plan)
{
  return 2 * (guint64) GST_CL_MATMUL_PLAN (plan)->k_step *
      (plan->tile_width + plan->tile_height + 4) * shape->sum_size;
}

/* What each item holds of the next pair of slabs. */
static guint
registers_in_flight (const GstCLMatmulShape *shape, const GstCLPlan *plan)
{
  return GST_CL_MATMUL_PLAN (plan)->k_step *
      (plan->tile_width + plan->tile_height) / plan->group_size *
      shape->sum_size / 4;
}

/* Whether half of the registers of the largest work-group hold a tile. */
static gboolean
has_room_for_sums (const GstCLMatmulShape *shape, const GstCLLimits *limits,
    const GstCLPlan *plan)
{
  return (guint64) plan->tile_width * plan->tile_height * shape->sum_size / 4 <=
      GST_CL_MAX_GROUP_SIZE * limits->item_registers / 2;
}

/* A larger block reads local memory less often for each multiply-add. Its sums
 * may take half of the registers, or spill if a forced tile has too many items
 * otherwise. */
static void
choose_block (const GstCLMatmulShape *shape,
    const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  /* Sums for each item, as height by width. */
  static const guint blocks[][2] = { { 4, 4 }, { 8, 4 }, { 8, 8 }, { 16, 8 } };
  const guint area = plan->tile_width * plan->tile_height;
  const guint wanted_items = MIN (candidate->max_group_size, BEST_GROUP_SIZE);

  for (guint i = 0; i < G_N_ELEMENTS (blocks); i++) {
    const guint sums = blocks[i][0] * blocks[i][1];
    const guint64 registers =
        candidate->forced && plan->group_size > candidate->max_group_size
        ? GST_CL_MAX_REGISTERS
        : candidate->limits->item_registers;

    if (i > 0 &&
        (sums * shape->sum_size / 4 > registers / 2 ||
            plan->group_size <= wanted_items))
      break;
    plan->item_height = blocks[i][0];
    plan->item_width = blocks[i][1];
    plan->group_size = area / sums;
  }
}

static gboolean
has_room_for_slabs (const Search *search, const GstCLPlan *plan)
{
  const GstCLLimits *limits = search->candidate->limits;

  return size_of_slabs (search->shape, plan) <=
      limits->local_memory / (gst_cl_has_spare_local_memory (limits) ? 1 : 2) &&
      registers_in_flight (search->shape, plan) <= limits->item_registers / 6;
}

/* Number by number, A needs no alignment and a quarter of the stores to local
 * memory. That is faster, except for aligned rows in the largest tile. */
static gboolean
should_gather (const GstCLMatmulShape *shape, const GstCLPlan *plan)
{
  return !shape->transpose_a && !shape->any_rows && shape->data_size == 4 &&
      shape->m >= plan->tile_height &&
      (plan->item_width >= 8 || GST_CL_MATMUL_PLAN (plan)->k_slices > 1) &&
      (shape->k % 4 != 0 || plan->tile_height < GST_CL_BEST_GPU_TILE);
}

/* Completes a @plan that has its tile and its block. */
static void
choose_slabs (const Search *search, guint deepest, guint shallowest,
    GstCLPlan *plan)
{
  GstCLMatmulPlan *own = GST_CL_MATMUL_PLAN (plan);

  own->k_step = deepest;
  while (own->k_step > shallowest && !has_room_for_slabs (search, plan))
    own->k_step /= 2;
  own->gathers_a = should_gather (search->shape, plan);
  plan->local_memory = size_of_slabs (search->shape, plan);
}

/* Lets work-groups share the tiles that would not fill a last round. Returns
 * FALSE if that cannot be done. */
static gboolean
share_last_round (const Search *search, GstCLPlan *plan)
{
  const GstCLMatmulShape *shape = search->shape;
  const GstCLLimits *limits = search->candidate->limits;
  GstCLMatmulPlan *own = GST_CL_MATMUL_PLAN (plan);
  const guint64 shares = (guint64) MAX (limits->compute_units, 1) *
      (plan->tile_width * plan->tile_height > 64 * 64 ? 2 : 4);
  const guint64 tiles =
      gst_cl_count_tiles (shape, plan->tile_width, plan->tile_height);
  const guint64 steps = gst_cl_div_up (shape->k, own->k_step);
  const guint64 shared_steps = tiles % shares * steps;
  const guint64 each =
      MAX (gst_cl_div_up (shared_steps, shares), SHORTEST_SHARE / own->k_step);

  if (shape->any_rows || tiles / shares > MAX_STREAM_ROUNDS ||
      shared_steps == 0 || shared_steps > G_MAXINT || each >= steps)
    return FALSE;

  own->whole_tiles = tiles - tiles % shares;
  own->share_steps = each;
  own->splits = gst_cl_div_up (steps, each);
  return gst_cl_size_of_parts (shape, plan) <= limits->max_alloc;
}

static void
consider (Search *search, const GstCLPlan *plan)
{
  const gdouble time = gst_cl_tiled_plan_estimate_time (search->shape,
      search->candidate->limits, plan);
  const guint items = search->candidate->max_group_size;

  /* The first plan stands even if it does not fit, for the planner to say so.
   */
  if (time < search->best_time &&
      (search->best_time == G_MAXDOUBLE ||
          plan->group_size <= MAX (items, search->best->group_size))) {
    search->best_time = time;
    *search->best = *plan;
  }
}

/* @plan has its tile and its block. */
static void
consider_tile (Search *search, GstCLPlan plan)
{
  choose_slabs (search, BEST_K_STEP,
      search->candidate->size > GST_CL_SMALLEST_GPU_TILE ? 8 : 4, &plan);
  if (!search->shares_tiles || share_last_round (search, &plan))
    consider (search, &plan);
}

/* Small tiles spread more evenly. Slices let them keep a large block. Intel's
 * GPUs, which have few registers, get none: ocloc 22.43 crashes on them. */
static void
consider_slices (Search *search, guint height, GstCLPlan plan)
{
  /* Adding the slices takes registers, so the sums get only a third. */
  const guint most_sums = search->candidate->limits->item_registers / 3 * 4 /
      search->shape->sum_size;
  const guint sums = most_sums >= 64 ? 64 : 32;
  const guint slices = BEST_GROUP_SIZE * sums / (SLICED_WIDTH * height);

  if (search->shape->any_rows || plan.tile_width < SLICED_WIDTH ||
      plan.tile_height < height || plan.group_size < BEST_GROUP_SIZE ||
      sums > most_sums || slices < 2 ||
      gst_cl_has_few_registers (search->candidate->limits))
    return;

  plan.tile_width = SLICED_WIDTH;
  plan.tile_height = height;
  plan.item_height = 8;
  plan.item_width = sums / plan.item_height;
  plan.group_size = BEST_GROUP_SIZE;
  GST_CL_MATMUL_PLAN (&plan)->k_slices = slices;
  choose_slabs (search, 2 * BEST_K_STEP, BEST_K_STEP, &plan);
  if (has_room_for_slabs (search, &plan))
    consider (search, &plan);
}

/* @largest is as the planner has started it. */
static void
consider_tiles (Search *search, GstCLPlan largest)
{
  const GstCLMatmulShape *shape = search->shape;
  const GstCLTileCandidate *candidate = search->candidate;

  gst_cl_fit_tile (shape, candidate, GST_CL_SMALLEST_GPU_TILE, &largest);
  while (!candidate->forced && largest.tile_height > GST_CL_SMALLEST_GPU_TILE &&
      !has_room_for_sums (shape, candidate->limits, &largest))
    largest.tile_height /= 2;
  choose_block (shape, candidate, &largest);
  consider_tile (search, largest);
  if (candidate->forced)
    return;

  /* A block of three quads down is still a large one. */
  if (largest.item_height == 16) {
    GstCLPlan lower = largest;

    lower.item_height = 12;
    lower.tile_height = largest.tile_height / 4 * 3;
    consider_tile (search, lower);
  }
  if (largest.tile_height / 2 >= LOWEST_HALF_TILE) {
    GstCLPlan half = largest;

    half.tile_height /= 2;
    choose_block (shape, candidate, &half);
    consider_tile (search, half);
  }
  if (!search->shares_tiles && candidate->max_group_size >= BEST_GROUP_SIZE) {
    consider_slices (search, SLICED_WIDTH, largest);
    consider_slices (search, SLICED_WIDTH / 2, largest);
  }
}

void
gst_cl_tiled_plan_describe (const GstCLMatmulShape *shape,
    const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  gst_cl_matmul_plan_init (plan, GST_CL_MATMUL_TILED);
  plan->prelude = gst_cl_source_matmul_slabs;

  const GstCLPlan start = *plan;
  Search search = { shape, candidate, FALSE, plan, G_MAXDOUBLE };
  GstCLLimits reduced = *candidate->limits;
  GstCLTileCandidate sharing = *candidate;

  consider_tiles (&search, start);

  /* The loop over a share's tiles takes registers too. Only the largest budget
   * has them to spare. */
  if (reduced.item_registers < GST_CL_MAX_REGISTERS)
    reduced.item_registers = reduced.item_registers * 5 / 8;
  sharing.limits = &reduced;
  search.candidate = &sharing;
  search.shares_tiles = TRUE;
  consider_tiles (&search, start);
}
