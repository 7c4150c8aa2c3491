/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcltiledcost.h"

#include "gstclloadbalance.h"

/* The costs are fitted to times on NVIDIA's compute capability 9.0. These are
 * for one number: to fetch and stash it, to start and finish its sum, and to
 * write it to a part and read it again. */
#define FETCH_COST 6.0
#define FINISH_COST 16.0
#define PART_COST 32.0
/* However small the tile, each slab waits this long for memory. */
#define SLAB_LATENCY 65536.0
/* matmul_join: its launch, and the wait for each further part of a tile. */
#define LAUNCH_COST 6e5
#define PART_LATENCY 4e3
/* The host takes this long for a second launch, however little both do. */
#define SECOND_LAUNCH_FLOOR 3e6
/* Shares start anywhere along k, so they find less in the caches. */
#define STREAM_SLOWDOWN 1.03
/* What a compute unit loses to waiting if it has only one work-group, with the
 * largest block of sums. Smaller blocks lose far less. */
#define LONE_WAITS 0.8
#define LARGEST_BLOCK 128.0

/* One step along k of one tile: its multiply-adds, the numbers that work-items
 * read from local memory, and those that are fetched into it. */
static gdouble
cost_of_step (const GstCLPlan *plan)
{
  const gdouble area = plan->tile_width * plan->tile_height;
  const gdouble items = area / (plan->item_width * plan->item_height);

  return area + items * (plan->item_width + plan->item_height) +
      FETCH_COST * (plan->tile_width + plan->tile_height);
}

/* How many of @groups the busiest compute unit has time for. */
static gdouble
count_turns (guint64 groups, const GstCLLimits *limits, const GstCLPlan *plan)
{
  const guint64 each = gst_cl_div_up (groups, MAX (limits->compute_units, 1));
  const gdouble block = plan->item_width * plan->item_height / LARGEST_BLOCK;
  const guint resident = gst_cl_count_resident (plan->tile_width,
      plan->tile_height * GST_CL_MATMUL_PLAN (plan)->k_slices);

  if (each == 1)
    return 1 + LONE_WAITS * block * block * block;
  /* Resident groups end together, so the last ones crowd onto few units. */
  return each > resident ? gst_cl_round_up (each, resident) : each;
}

static gdouble
cost_of_turns (gdouble turns, gdouble depth, const GstCLPlan *plan)
{
  const gdouble latency = SLAB_LATENCY / GST_CL_MATMUL_PLAN (plan)->k_step;

  return MAX (turns * cost_of_step (plan), latency) * depth +
      turns * FINISH_COST * plan->tile_width * plan->tile_height;
}

gdouble
gst_cl_tiled_plan_estimate_time (const GstCLMatmulShape *shape,
    const GstCLLimits *limits, const GstCLPlan *plan)
{
  const GstCLMatmulPlan *own = GST_CL_MATMUL_PLAN (plan);
  const gdouble units = MAX (limits->compute_units, 1);

  if (own->share_steps == 0) {
    const guint64 tiles =
        gst_cl_count_tiles (shape, plan->tile_width, plan->tile_height);

    return cost_of_turns (count_turns (tiles, limits, plan), shape->k, plan);
  }

  const gdouble whole = own->whole_tiles > 0
      ? cost_of_turns (own->whole_tiles / units, shape->k, plan)
      : 0;
  const gdouble shared =
      cost_of_turns (count_turns (gst_cl_count_shares (shape, plan), limits,
                         plan),
          (gdouble) own->share_steps * own->k_step, plan);
  const gdouble time = (whole + shared) * STREAM_SLOWDOWN + LAUNCH_COST +
      PART_COST * gst_cl_size_of_parts (shape, plan) / shape->sum_size / units +
      PART_LATENCY * own->splits;

  return MAX (time, SECOND_LAUNCH_FLOOR);
}
