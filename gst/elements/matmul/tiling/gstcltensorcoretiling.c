/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclloadbalance.h"

#define MIN_TENSOR_TILE 64
#define WARP_SIZE 32
/* Of a row of A, in one slab. */
#define TENSOR_SLAB_SIZE 64
/* Stages start on this many bytes, which NVIDIA's driver then adds. */
#define STAGE_ALIGNMENT 128
/* The most that warpgroups need behind their stages, for barriers. */
#define BARRIERS_SIZE 128

static const GstCLCostModel tensor_cores = { 1024, 1.5 };

gboolean
gst_cl_matmul_suits_tensor_cores (const GstCLMatmulShape *shape,
    const GstCLLimits *limits)
{
  /* Other generations lack this float64 instruction, or run it slowly. */
  const gboolean has_units = shape->sum_size == 8
      ? limits->compute_capability == 90
      : limits->compute_capability >= 80;

  return has_units && limits->family == GST_CL_FAMILY_GPU && !shape->unpadded &&
      gst_cl_matmul_is_general (shape, limits);
}

static const GstCLCostModel *
tensor_core_costs (const GstCLMatmulShape *shape)
{
  return shape->sum_size == 8 || shape->split_floats ? &gst_cl_float_cost_model
                                                     : &tensor_cores;
}

static void
describe_tensor (gconstpointer data, const GstCLTileCandidate *candidate,
    GstCLPlan *plan)
{
  const GstCLMatmulShape *shape = data;
  GstCLMatmulPlan *own = gst_cl_matmul_plan_init (plan, GST_CL_MATMUL_TENSOR);

  plan->kernel = shape->data_size == 2 ? "matmul_tensor_float16"
      : shape->data_size == 8          ? "matmul_tensor_float64"
      : shape->split_floats            ? "matmul_tensor_split"
                                       : "matmul_tensor_tf32";
  gst_cl_fit_tile (shape, candidate, 32, plan);
  if (shape->sum_size == 8 && !candidate->forced)
    plan->tile_width = MIN (plan->tile_width, 64);
  gst_cl_balance_load (shape, candidate, tensor_core_costs (shape), plan);
  own->k_step = TENSOR_SLAB_SIZE / shape->data_size;

  /* A warp's sums take at most half of its registers. */
  own->warp_width = CLAMP (plan->tile_width / 2, 32, 256 / shape->sum_size);
  own->warp_height = MIN (plan->tile_height / 2, 64);
  plan->group_size = WARP_SIZE * (plan->tile_width / own->warp_width) *
      (plan->tile_height / own->warp_height);

  const gboolean stages_b = shape->sum_size == 8 || shape->split_floats;
  const guint64 stage = (guint64) TENSOR_SLAB_SIZE *
      (plan->tile_height + (stages_b ? plan->tile_width : 0));
  const guint64 room =
      MAX (candidate->limits->local_memory, STAGE_ALIGNMENT) - STAGE_ALIGNMENT;
  own->stages = CLAMP (room / stage, 2, 4);
  plan->local_memory = own->stages * stage + STAGE_ALIGNMENT;
}

GstCLTiling
gst_cl_matmul_tensor_tiling (const GstCLMatmulShape *shape,
    const GstCLLimits *limits)
{
  return (GstCLTiling){
    .fill_plan = describe_tensor,
    .get_options = gst_cl_matmul_plan_get_options,
    .shape = shape,
    .preferred_size = GST_CL_BEST_GPU_TILE,
    .preference =
        "The accumulators of a larger tile would not fit the registers.",
    .useful_size = gst_cl_useful_size (shape, limits, GST_CL_BEST_GPU_TILE,
        MIN_TENSOR_TILE, tensor_core_costs (shape)->shortest_span),
    .smallest_local_size = MIN_TENSOR_TILE,
    .has_fallback_kernel = TRUE,
    .may_fill_local_memory = TRUE,
  };
}

gboolean
gst_cl_matmul_suits_warpgroups (const GstCLMatmulShape *shape,
    const GstCLLimits *limits)
{
  return gst_cl_matmul_suits_tensor_cores (shape, limits) &&
      limits->compute_capability == 90 && shape->sum_size == 4 &&
      shape->m > 64 && shape->n > 64 && shape->k >= 256 &&
      shape->k < G_MAXINT &&
      gst_cl_fills_device (gst_cl_count_tiles (shape, 128, 128) *
              gst_cl_max_splits (shape, limits, tensor_cores.shortest_span),
          limits);
}

static void
describe_warpgroups (gconstpointer data, const GstCLTileCandidate *candidate,
    GstCLPlan *plan)
{
  const GstCLMatmulShape *shape = data;
  const guint stage = 128 * TENSOR_SLAB_SIZE * (shape->split_floats ? 2 : 1);
  GstCLMatmulPlan *own =
      gst_cl_matmul_plan_init (plan, GST_CL_MATMUL_WARPGROUPS);

  plan->kernel = shape->data_size == 2 ? "matmul_warpgroups_float16"
      : shape->split_floats            ? "matmul_warpgroups_split"
                                       : "matmul_warpgroups_tf32";
  if (!candidate->forced && !shape->split_floats && shape->m > 128 &&
      gst_cl_fills_device (gst_cl_count_tiles (shape, 128, 256),
          candidate->limits))
    plan->tile_height = 256;
  /* With fewer registers, a second group of the lower tile is resident. */
  own->k_step = plan->tile_height / 64 * TENSOR_SLAB_SIZE / shape->data_size;
  plan->group_size = 256;
  own->stages = shape->split_floats ? 2 : 5;
  plan->local_memory =
      (guint64) own->stages * stage + STAGE_ALIGNMENT + BARRIERS_SIZE;
  gst_cl_split_k (shape, candidate->limits, 1, tensor_cores.shortest_span,
      plan);
}

GstCLTiling
gst_cl_matmul_warpgroup_tiling (const GstCLMatmulShape *shape)
{
  return (GstCLTiling){
    .fill_plan = describe_warpgroups,
    .get_options = gst_cl_matmul_plan_get_options,
    .shape = shape,
    .preferred_size = 128,
    .preference =
        "The accumulators of a larger tile would not fit the registers.",
    .useful_size = 128,
    .smallest_local_size = 128,
    .has_fallback_kernel = TRUE,
    .may_fill_local_memory = TRUE,
  };
}

GBytes *
gst_cl_matmul_patch_for_sm_90a (GBytes *binary, GError **error)
{
  g_autoptr (GString) text =
      g_string_new (binary != NULL ? g_bytes_get_data (binary, NULL) : "");

  if (g_string_replace (text, "//sm_90a ", "", 0) == 0 ||
      g_string_replace (text, ".target sm_90", ".target sm_90a", 1) == 0) {
    gst_cl_check (CL_INVALID_BINARY, "create a program for sm_90a", error);
    return NULL;
  }
  return g_bytes_new (text->str, text->len + 1);
}
