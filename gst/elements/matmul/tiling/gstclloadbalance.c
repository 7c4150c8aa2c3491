/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclloadbalance.h"

#define MAX_SPLITS 512
#define MAX_RESIDENT 4
#define SPEED_OF_HALF_TILE 0.9

const GstCLCostModel gst_cl_float_cost_model = { 256, 0.4 };

guint
gst_cl_covering_power_of_two (guint64 length, guint least, guint most)
{
  guint side = most;

  while (side / 2 >= MAX (length, least))
    side /= 2;
  return side;
}

guint64
gst_cl_count_tiles (const GstCLMatmulShape *shape, guint width, guint height)
{
  return gst_cl_div_up (shape->n, width) * gst_cl_div_up (shape->m, height) *
      shape->batch;
}

guint64
gst_cl_count_shared_tiles (const GstCLMatmulShape *shape, const GstCLPlan *plan)
{
  return gst_cl_count_tiles (shape, plan->tile_width, plan->tile_height) -
      GST_CL_MATMUL_PLAN (plan)->whole_tiles;
}

guint64
gst_cl_count_shares (const GstCLMatmulShape *shape, const GstCLPlan *plan)
{
  const GstCLMatmulPlan *own = GST_CL_MATMUL_PLAN (plan);

  return gst_cl_div_up (gst_cl_count_shared_tiles (shape, plan) *
          gst_cl_div_up (shape->k, own->k_step),
      own->share_steps);
}

guint64
gst_cl_size_of_parts (const GstCLMatmulShape *shape, const GstCLPlan *plan)
{
  return (gst_cl_count_shares (shape, plan) +
             gst_cl_count_shared_tiles (shape, plan) - 1) *
      plan->tile_width * plan->tile_height * shape->sum_size;
}

guint
gst_cl_count_resident (guint width, guint height)
{
  const guint area = width * height;

  return area > 128 * 64 ? 2 : area > 64 * 64 ? 3 : MAX_RESIDENT;
}

gboolean
gst_cl_fills_device (guint64 groups, const GstCLLimits *limits)
{
  return groups >= limits->compute_units - limits->compute_units / 8;
}

guint
gst_cl_max_splits (const GstCLMatmulShape *shape, const GstCLLimits *limits,
    guint shortest_span)
{
  const guint64 that_fit =
      limits->max_alloc / shape->sum_size / shape->n / shape->m / shape->batch;
  const guint64 most = MIN (shape->k / shortest_span, that_fit);

  return shape->any_rows ? 1 : CLAMP (most, 1, MAX_SPLITS);
}

void
gst_cl_split_k (const GstCLMatmulShape *shape, const GstCLLimits *limits,
    guint resident, guint shortest_span, GstCLPlan *plan)
{
  const guint64 wanted = (guint64) resident * limits->compute_units /
      gst_cl_count_tiles (shape, plan->tile_width, plan->tile_height);

  GST_CL_MATMUL_PLAN (plan)->splits =
      CLAMP (wanted, 1, gst_cl_max_splits (shape, limits, shortest_span));
}

void
gst_cl_fit_tile (const GstCLMatmulShape *shape,
    const GstCLTileCandidate *candidate, guint least, GstCLPlan *plan)
{
  if (!candidate->forced) {
    plan->tile_width =
        gst_cl_covering_power_of_two (shape->n, least, candidate->size);
    plan->tile_height =
        gst_cl_covering_power_of_two (shape->m, least, candidate->size);
  }
}

/* In multiply-adds of the busiest compute unit. Its work-groups hide each
 * other's latency, which leaves a fixed cost. Split-K adds a round trip through
 * memory, and a launch. */
static gdouble
estimate_time (const GstCLMatmulShape *shape, const GstCLLimits *limits,
    guint width, guint height, guint splits, const GstCLCostModel *costs)
{
  const guint64 groups = gst_cl_count_tiles (shape, width, height) * splits;
  const guint area = width * height;
  const guint resident = gst_cl_count_resident (width, height);
  const guint64 each = gst_cl_div_up (groups, MAX (limits->compute_units, 1));
  /* Resident groups end together, so the last ones crowd onto few units. */
  const guint64 turns =
      each > resident ? gst_cl_round_up (each, resident) : each;
  const gdouble work = ((gdouble) turns + costs->waits) * area;
  const gdouble trip = splits > 1 ? costs->shortest_span / 2.0 : 0;

  return work * ((gdouble) shape->k / splits + trip) +
      trip * GST_CL_BEST_GPU_TILE * GST_CL_BEST_GPU_TILE / 2;
}

void
gst_cl_balance_load (const GstCLMatmulShape *shape,
    const GstCLTileCandidate *candidate, const GstCLCostModel *costs,
    GstCLPlan *plan)
{
  const GstCLLimits *limits = candidate->limits;
  const guint64 tiles =
      gst_cl_count_tiles (shape, plan->tile_width, plan->tile_height);
  const guint most =
      MIN (gst_cl_max_splits (shape, limits, costs->shortest_span),
          MAX_RESIDENT * (guint64) limits->compute_units / tiles);
  const guint width = plan->tile_width;
  const guint height = plan->tile_height;
  guint best_splits = 1;
  gdouble best = estimate_time (shape, limits, width, height, 1, costs);

  for (guint splits = 2; splits <= most; splits++) {
    const gdouble time =
        estimate_time (shape, limits, width, height, splits, costs);

    if (time < best) {
      best = time;
      best_splits = splits;
    }
  }

  if (!candidate->forced && height / 2 >= 32 &&
      estimate_time (shape, limits, width, height / 2, 1, costs) <
          best * SPEED_OF_HALF_TILE)
    plan->tile_height /= 2;
  else
    GST_CL_MATMUL_PLAN (plan)->splits = best_splits;
}

guint
gst_cl_useful_size (const GstCLMatmulShape *shape, const GstCLLimits *limits,
    guint best, guint least, guint shortest_span)
{
  const guint parts = limits->family == GST_CL_FAMILY_CPU
      ? 1
      : MAX (gst_cl_max_splits (shape, limits, shortest_span), 2);
  guint size =
      gst_cl_covering_power_of_two (MAX (shape->m, shape->n), 16, best);

  while (size > least &&
      !gst_cl_fills_device (gst_cl_count_tiles (shape, size, size) * parts,
          limits))
    size /= 2;
  return size;
}
