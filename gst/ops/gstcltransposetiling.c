#include "gstcltilings.h"

#include "kernels/gstclsources.h"

#define BANK_SIZE 4
#define SMALLEST_LOCAL_TILE 8
/* Enough loads in flight to hide their latency, and few enough for registers.
 */
#define BEST_ELEMENTS_PER_ITEM 8
#define MOST_ELEMENTS_PER_ITEM 16

static void
describe_gpu (gconstpointer problem, const GstCLRung *rung, GstCLPlan *plan)
{
  const GstCLTransposeShape *shape = problem;
  const guint elements = rung->size * rung->size;

  plan->group_size =
      MIN (MAX (elements / BEST_ELEMENTS_PER_ITEM, 1), rung->max_group_size);
  if (!rung->use_local) {
    plan->kernel = "transpose_direct";
    plan->source = gst_cl_source_transpose_direct;
    return;
  }

  const guint padding = MAX (BANK_SIZE, shape->element_size);
  plan->kernel = "transpose_tiled";
  plan->source = gst_cl_source_transpose_tiled;
  plan->local_memory =
      (guint64) rung->size * (rung->size * shape->element_size + padding);
  if (!rung->forced)
    plan->group_size =
        MAX (plan->group_size, elements / MOST_ELEMENTS_PER_ITEM);
}

static void
describe_cpu (gconstpointer problem, const GstCLRung *rung, GstCLPlan *plan)
{
  const GstCLTransposeShape *shape = problem;
  const guint register_size = rung->limits->vector_width * sizeof (gfloat);

  if (shape->swap_axes) {
    plan->kernel = "transpose_blocks";
    plan->source = gst_cl_source_transpose_blocks;
    plan->item_width = register_size >= 16 * shape->element_size ? 16
        : register_size >= 8 * shape->element_size               ? 8
                                                                 : 4;
    plan->item_height = plan->item_width;
  } else {
    plan->kernel = "transpose_rows";
    plan->source = gst_cl_source_transpose_rows;
    /* Long rows are what the prefetcher follows. */
    if (!rung->forced)
      plan->tile_width = GST_CL_MAX_TILE_SIZE;
  }
}

GstCLTiling
gst_cl_transpose_tiling (const GstCLTransposeShape *shape,
    const GstCLLimits *limits)
{
  GstCLTiling tiling = {
    .problem = shape,
    .useful_size = MAX (shape->width, shape->height),
  };

  if (limits->family == GST_CL_FAMILY_CPU) {
    tiling.describe = describe_cpu;
    tiling.preferred_size = 64;
    tiling.preference =
        "A larger tile would fall out of the first-level cache.";
  } else {
    tiling.describe = describe_gpu;
    /* A row of the tile is a cache line, within what a group can move. */
    tiling.preferred_size =
        CLAMP (limits->cache_line / shape->element_size, 32, 64);
    tiling.preference = "Rows of this tile already fill whole sectors, and a "
                        "larger one keeps fewer loads in flight.";
    tiling.smallest_local_size = shape->swap_axes ? SMALLEST_LOCAL_TILE : 0;
  }
  return tiling;
}
