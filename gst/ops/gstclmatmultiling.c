#include "gstcltilings.h"

#include "gst/cl/gstcllayout.h"
#include "kernels/gstclsources.h"

#define SMALLEST_LOCAL_TILE 16
#define BEST_GPU_TILE 128

static void
describe_direct (const GstCLRung *rung, GstCLPlan *plan)
{
  plan->kernel = "matmul_direct";
  plan->source = gst_cl_source_matmul_direct;
  if (!rung->forced)
    plan->tile_width = plan->tile_height = MIN (rung->size, 16);
  if (rung->limits->family == GST_CL_FAMILY_GPU)
    plan->group_size =
        MIN (plan->tile_width * plan->tile_height, rung->max_group_size);
}

static void
describe_gpu (gconstpointer problem, const GstCLRung *rung, GstCLPlan *plan)
{
  /* Sums for each item, as height by width. */
  static const guint blocks[][2] = { { 4, 4 }, { 8, 4 }, { 8, 8 }, { 16, 8 } };
  const guint size = rung->size;
  /* Smaller tiles are for products that leave the device short of work, where
   * more items count for more than larger blocks. */
  const guint wanted_items =
      MIN (rung->max_group_size, size >= BEST_GPU_TILE ? 128 : 256);

  if (!rung->use_local) {
    describe_direct (rung, plan);
    return;
  }

  /* A larger block reads local memory less often for each multiply-add. Its
   * sums may take half of the registers. */
  for (guint i = 0; i < G_N_ELEMENTS (blocks); i++) {
    if (i > 0 &&
        (blocks[i][0] * blocks[i][1] > rung->limits->item_registers / 2 ||
            plan->group_size <= wanted_items))
      break;
    plan->item_height = blocks[i][0];
    plan->item_width = blocks[i][1];
    plan->group_size = size / plan->item_height * (size / plan->item_width);
  }

  plan->kernel = "matmul_tiled";
  plan->source = gst_cl_source_matmul_tiled;
  /* Every item fetches at least one quad of each slab. */
  plan->tile_depth =
      MAX (4 * plan->group_size / size, size > SMALLEST_LOCAL_TILE ? 8 : 4);
  /* Two pairs of slabs, those of A with a spare quad in each row. */
  plan->local_memory =
      2 * (guint64) plan->tile_depth * (2 * size + 4) * sizeof (gfloat);
}

static void
describe_cpu (gconstpointer problem, const GstCLRung *rung, GstCLPlan *plan)
{
  const guint size = rung->size;
  const guint vector_width = rung->limits->vector_width;

  if (!rung->use_local) {
    describe_direct (rung, plan);
    return;
  }

  plan->kernel = "matmul_panels";
  plan->source = gst_cl_source_matmul_panels;
  /* The sums take three quarters of the registers: 24 of AVX-512's 32, and 12
   * of the 16 that narrower units have. */
  plan->item_width = MIN (size, vector_width >= 16 ? 64 : 16);
  plan->item_height = vector_width >= 8 ? 6 : 3;
  /* A panel of B takes at most 32 KiB, and so stays in the nearest caches. */
  plan->tile_depth = MIN (size, MIN (256, 8192 / plan->item_width));

  const guint64 a_rows =
      gst_cl_div_up (size, plan->item_height) * plan->item_height;
  plan->local_memory = sizeof (gfloat) *
      (a_rows * (plan->tile_depth + 16) +
          (guint64) plan->tile_depth * plan->item_width);
}

/* The largest tile that still gives every compute unit work. */
static guint
useful_size (const GstCLMatmulShape *shape, const GstCLLimits *limits)
{
  guint size = GST_CL_MAX_TILE_SIZE;

  while (size > 1 &&
      (size / 2 >= MIN (shape->m, shape->n) ||
          gst_cl_div_up (shape->m, size) * gst_cl_div_up (shape->n, size) <
              limits->compute_units))
    size /= 2;
  return size;
}

GstCLTiling
gst_cl_matmul_tiling (const GstCLMatmulShape *shape, const GstCLLimits *limits)
{
  const gboolean cpu = limits->family == GST_CL_FAMILY_CPU;

  return (GstCLTiling){
    .describe = cpu ? describe_cpu : describe_gpu,
    .problem = shape,
    .preferred_size = cpu ? 256 : BEST_GPU_TILE,
    .preference = cpu
        ? "The slab of a larger tile would fall out of the second-level cache."
        : "The sums of a larger tile would not fit the registers.",
    .useful_size = useful_size (shape, limits),
    .smallest_local_size = SMALLEST_LOCAL_TILE,
  };
}
