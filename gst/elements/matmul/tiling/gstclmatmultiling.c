/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclloadbalance.h"
#include "gstclsources.h"
#include "gstcltiledplan.h"

#define BEST_CPU_TILE 256
/* The kernels for special shapes have one tile. Their candidates differ only in
 * the number of items. */
#define SPECIAL_SIZE 64

#define MAX_THIN_SIDE 16
#define MAX_DOTS_COLUMNS 4
#define MAX_VECTOR_ROWS 4

typedef enum
{
  KIND_GENERAL,
  KIND_THIN,
  KIND_DOTS,
  KIND_VECTOR,
} Kind;

static gboolean
is_cpu (const GstCLLimits *limits)
{
  return limits->family == GST_CL_FAMILY_CPU;
}

static Kind
kind_of (const GstCLMatmulShape *shape, const GstCLLimits *limits)
{
  if (shape->n <= MAX_THIN_SIDE && shape->k <= MAX_THIN_SIDE)
    return KIND_THIN;
  if (shape->unpadded)
    return KIND_GENERAL;
  if (shape->n <= MAX_DOTS_COLUMNS &&
      !(is_cpu (limits) && shape->transpose_a && shape->m > 1))
    return KIND_DOTS;
  if (shape->m <= MAX_VECTOR_ROWS && shape->k >= 128 && !is_cpu (limits))
    return KIND_VECTOR;
  return KIND_GENERAL;
}

gboolean
gst_cl_matmul_is_general (const GstCLMatmulShape *shape,
    const GstCLLimits *limits)
{
  return kind_of (shape, limits) == KIND_GENERAL;
}

GstCLMatmulPlan *
gst_cl_matmul_plan_init (GstCLPlan *plan, GstCLMatmulAlgorithm algorithm)
{
  static const gchar *const kernels[][2] = {
    [GST_CL_MATMUL_DIRECT] = { "matmul_direct", gst_cl_source_matmul_direct },
    [GST_CL_MATMUL_THIN] = { "matmul_thin", gst_cl_source_matmul_thin },
    [GST_CL_MATMUL_DOTS] = { "matmul_dots", gst_cl_source_matmul_dots },
    [GST_CL_MATMUL_VECTOR] = { "matmul_vector", gst_cl_source_matmul_vector },
    [GST_CL_MATMUL_TILED] = { "matmul_tiled", gst_cl_source_matmul_tiled },
    [GST_CL_MATMUL_PANELS] = { "matmul_panels", gst_cl_source_matmul_panels },
    /* These two have a kernel for each type. */
    [GST_CL_MATMUL_TENSOR] = { NULL, gst_cl_source_matmul_tensor },
    [GST_CL_MATMUL_WARPGROUPS] = { NULL, gst_cl_source_matmul_warpgroups },
  };
  GstCLMatmulPlan *own = GST_CL_MATMUL_PLAN (plan);

  plan->kernel = kernels[algorithm][0];
  plan->source = kernels[algorithm][1];
  *own = (GstCLMatmulPlan){ .algorithm = algorithm,
    .k_step = 1,
    .splits = 1,
    .k_slices = 1,
    .row_lanes = 1 };
  return own;
}

gchar *
gst_cl_matmul_plan_get_options (const GstCLPlan *plan)
{
  const GstCLMatmulPlan *own = GST_CL_MATMUL_PLAN (plan);

  return g_strdup_printf ("-DK_STEP=%u -DSPLIT_K=%d -DSTREAM_K=%d "
                          "-DK_SLICES=%u -DGATHER_A=%u -DROW_LANES=%u "
                          "-DLOADS_AHEAD=%u -DSTAGES=%u -DWARP_WIDTH=%u "
                          "-DWARP_HEIGHT=%u",
      own->k_step, own->splits > 1 && own->share_steps == 0,
      own->share_steps != 0, own->k_slices, own->gathers_a, own->row_lanes,
      own->loads_ahead, own->stages, own->warp_width, own->warp_height);
}

static void
describe_direct (const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  gst_cl_matmul_plan_init (plan, GST_CL_MATMUL_DIRECT);
  if (!candidate->forced)
    plan->tile_width = plan->tile_height = MIN (candidate->size, 16);
  if (!is_cpu (candidate->limits))
    plan->group_size =
        MIN (plan->tile_width * plan->tile_height, candidate->max_group_size);
}

static void
describe_thin (const GstCLMatmulShape *shape,
    const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  GstCLMatmulPlan *own = gst_cl_matmul_plan_init (plan, GST_CL_MATMUL_THIN);

  plan->tile_width = shape->n;
  own->k_step = shape->k;
  if (is_cpu (candidate->limits)) {
    plan->item_width = shape->n;
    plan->tile_height = 4096;
  } else {
    plan->group_size = candidate->max_group_size;
    plan->tile_height =
        1024 / gst_cl_covering_power_of_two (shape->n, 1, MAX_THIN_SIDE);
  }
}

static void
describe_dots (const GstCLMatmulShape *shape,
    const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  GstCLMatmulPlan *own = gst_cl_matmul_plan_init (plan, GST_CL_MATMUL_DOTS);

  plan->tile_width = shape->n;
  own->k_step = 4;
  if (is_cpu (candidate->limits)) {
    plan->tile_height = 64;
    gst_cl_split_k (shape, candidate->limits, 2, 1 << 16, plan);
    return;
  }

  /* An item takes at least four quads. Lanes that share a row of a transposed A
   * leave 32 rows side by side. */
  const guint items = candidate->max_group_size;
  const guint rows =
      gst_cl_covering_power_of_two (shape->m, 1, shape->transpose_a ? 32 : 4);
  const guint lanes =
      gst_cl_covering_power_of_two (shape->k / 16, 1, MAX (items / rows, 1));

  plan->group_size = items;
  own->row_lanes = candidate->use_local ? lanes : 1;
  plan->tile_height = items / own->row_lanes;
  if (own->row_lanes > 1)
    plan->local_memory = (guint64) items * shape->n * shape->sum_size;
  gst_cl_split_k (shape, candidate->limits, 8, 16 * MAX (own->row_lanes, 16),
      plan);
}

static void
describe_vector (const GstCLMatmulShape *shape,
    const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  GstCLMatmulPlan *own = gst_cl_matmul_plan_init (plan, GST_CL_MATMUL_VECTOR);

  plan->tile_width = 16;
  plan->tile_height =
      gst_cl_covering_power_of_two (shape->m, 1, MAX_VECTOR_ROWS);
  own->loads_ahead = plan->tile_height > 2 ? 4 : 8;
  plan->group_size = MAX (candidate->max_group_size, plan->tile_width);
  plan->local_memory = (guint64) plan->group_size * 4 * shape->sum_size;
  gst_cl_split_k (shape, candidate->limits, 2, 2048, plan);
}

static void
describe_panels (const GstCLMatmulShape *shape,
    const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  const guint vector_width = candidate->limits->vector_width;
  /* The numbers in a cache line. */
  const guint line = 64 / shape->sum_size;
  GstCLMatmulPlan *own = gst_cl_matmul_plan_init (plan, GST_CL_MATMUL_PANELS);

  /* The sums take three quarters of the registers: 24 of AVX-512's 32, and 12
   * of the 16 that narrower units have. */
  plan->item_width = vector_width >= 16
      ? gst_cl_covering_power_of_two (MIN (shape->n, candidate->size), line,
            4 * line)
      : line;
  plan->item_height = vector_width >= 8 ? 6 : 3;
  /* A slab of a panel takes at most 32 KiB, and stays in the nearest caches. */
  own->k_step = CLAMP (candidate->size / 2, 16, 128);
  if (!candidate->forced) {
    const guint rows = candidate->size * 4 / shape->sum_size;

    plan->tile_height = gst_cl_round_up (rows, plan->item_height);
  }

  const guint64 rows = gst_cl_round_up (plan->tile_height, plan->item_height);
  plan->local_memory =
      rows * (own->k_step + line + plan->tile_width) * shape->sum_size;
}

static void
describe (gconstpointer data, const GstCLTileCandidate *candidate,
    GstCLPlan *plan)
{
  const GstCLMatmulShape *shape = data;
  const Kind kind =
      candidate->forced ? KIND_GENERAL : kind_of (shape, candidate->limits);

  if (kind == KIND_THIN)
    describe_thin (shape, candidate, plan);
  else if (kind == KIND_DOTS)
    describe_dots (shape, candidate, plan);
  else if (!candidate->use_local || shape->unpadded)
    describe_direct (candidate, plan);
  else if (kind == KIND_VECTOR)
    describe_vector (shape, candidate, plan);
  else if (is_cpu (candidate->limits))
    describe_panels (shape, candidate, plan);
  else
    gst_cl_tiled_plan_describe (shape, candidate, plan);
}

GstCLTiling
gst_cl_matmul_tiling (const GstCLMatmulShape *shape, const GstCLLimits *limits)
{
  static const gchar *const special[] = {
    [KIND_THIN] =
        "B is so small that memory limits the speed, whatever the tile.",
    [KIND_DOTS] = "With so few columns, reading A limits the speed.",
    [KIND_VECTOR] = "With so few rows, reading B limits the speed.",
  };
  const Kind kind = kind_of (shape, limits);
  GstCLTiling tiling = {
    .fill_plan = describe,
    .get_options = gst_cl_matmul_plan_get_options,
    .shape = shape,
    .preferred_size = SPECIAL_SIZE,
    .preference = special[kind],
    .useful_size = SPECIAL_SIZE,
    .smallest_local_size = GST_CL_SMALLEST_GPU_TILE,
    .may_fill_local_memory = gst_cl_has_spare_local_memory (limits),
  };

  if (kind == KIND_GENERAL) {
    tiling.preferred_size =
        is_cpu (limits) ? BEST_CPU_TILE : GST_CL_BEST_GPU_TILE;
    tiling.preference = is_cpu (limits)
        ? "A larger tile would fall out of the second-level cache."
        : "The accumulators of a larger tile would not fit the registers.";
    tiling.useful_size = gst_cl_useful_size (shape, limits,
        tiling.preferred_size, 32, gst_cl_float_cost_model.shortest_span);
  }
  return tiling;
}

GstCLPanelLayout
gst_cl_matmul_panels (const GstCLMatmulShape *shape, const GstCLPlan *plan)
{
  const GstCLMatmulPlan *own = GST_CL_MATMUL_PLAN (plan);
  GstCLPanelLayout panels = { .width = plan->tile_width,
    .depth = gst_cl_round_up (shape->k, own->k_step) };

  switch (own->algorithm) {
    case GST_CL_MATMUL_WARPGROUPS:
      panels.order = GST_CL_PANEL_ORDER_WARPGROUPS;
      panels.tf32_parts = shape->split_floats ? 2 : shape->data_size == 4;
      panels.depth *= MAX (panels.tf32_parts, 1);
      break;
    case GST_CL_MATMUL_TENSOR:
      panels.order = GST_CL_PANEL_ORDER_TENSOR;
      panels.tf32_parts = shape->data_size == 4 && !shape->split_floats;
      break;
    case GST_CL_MATMUL_DOTS:
      panels.width = 1;
      break;
    case GST_CL_MATMUL_PANELS:
      panels.width = plan->item_width;
      panels.depth = shape->k;
      break;
    case GST_CL_MATMUL_DIRECT:
      panels.width = shape->n;
      break;
    default:
      break;
  }
  return panels;
}

static void
describe_color (gconstpointer data, const GstCLTileCandidate *candidate,
    GstCLPlan *plan)
{
  const GstCLLayout *layout = data;
  const gboolean cpu = is_cpu (candidate->limits);

  plan->kernel = "matmul_color";
  plan->source = gst_cl_source_matmul_color;
  plan->item_width = cpu ? 16 : layout->planes[0].element_size == 8 ? 2 : 4;
  if (!candidate->forced) {
    plan->tile_width = cpu ? 4096 : 64 * plan->item_width;
    plan->tile_height = 8;
  }
  if (!cpu)
    plan->group_size = MIN (candidate->max_group_size,
        gst_cl_div_up (plan->tile_width, plan->item_width) * plan->tile_height);
}

GstCLTiling
gst_cl_matmul_color_tiling (const GstCLLayout *layout)
{
  return (GstCLTiling){
    .fill_plan = describe_color,
    .shape = layout,
    .preferred_size = 1,
    .preference = "Memory limits the speed, and a larger tile gains nothing.",
  };
}

static void
describe_fade (gconstpointer data, const GstCLTileCandidate *candidate,
    GstCLPlan *plan)
{
  const GstCLMatmulShape *shape = data;

  plan->kernel = "matmul_fade";
  plan->source = gst_cl_source_matmul_fade;
  if (is_cpu (candidate->limits)) {
    /* Four cache lines of sums hide the latency of a multiply-add. */
    plan->item_width =
        1U << (g_bit_storage (MIN (shape->n, 256 / shape->sum_size)) - 1);
    plan->tile_height = 128;
  } else {
    plan->group_size = candidate->max_group_size;
    plan->tile_height = 256 / gst_cl_covering_power_of_two (shape->n, 16, 256);
  }
}

GstCLTiling
gst_cl_matmul_fade_tiling (const GstCLMatmulShape *shape)
{
  return (GstCLTiling){ .fill_plan = describe_fade,
    .shape = shape,
    .preferred_size = 1,
    .preference = "" };
}

static void
describe_join (gconstpointer data, const GstCLTileCandidate *candidate,
    GstCLPlan *plan)
{
  const GstCLJoinShape *join = data;
  const GstCLPlan *shared = join->shared_plan;
  const guint64 quads = gst_cl_count_shared_tiles (join->shape, shared) *
      shared->tile_width * shared->tile_height / 4;

  plan->kernel = "matmul_join";
  plan->source = gst_cl_source_matmul_join;
  /* A few tiles have many parts, which many compute units should read. */
  plan->group_size = MIN (candidate->max_group_size,
      quads / GST_CL_MAX_GROUP_SIZE < candidate->limits->compute_units
          ? 32
          : GST_CL_MAX_GROUP_SIZE);
  plan->tile_width = plan->group_size;
}

GstCLTiling
gst_cl_matmul_join_tiling (const GstCLJoinShape *shape)
{
  return (GstCLTiling){ .fill_plan = describe_join,
    .shape = shape,
    .preferred_size = 1,
    .preference = "" };
}

/* @name is the kernel's name and its source. */
static void
describe_run (gconstpointer name, const GstCLTileCandidate *candidate,
    GstCLPlan *plan)
{
  plan->kernel = ((const gchar *const *) name)[0];
  plan->source = ((const gchar *const *) name)[1];
  plan->tile_width = is_cpu (candidate->limits) ? 4096 : 256;
  if (!is_cpu (candidate->limits))
    plan->group_size = candidate->max_group_size;
}

const GstCLTiling gst_cl_matmul_pack_tiling = { .fill_plan = describe_run,
  .shape = (const gchar *const[]){ "matmul_pack", gst_cl_source_matmul_pack },
  .preferred_size = 1,
  .preference = "" };
const GstCLTiling gst_cl_matmul_reduce_tiling = { .fill_plan = describe_run,
  .shape =
      (const gchar *const[]){ "matmul_reduce", gst_cl_source_matmul_reduce },
  .preferred_size = 1,
  .preference = "" };
