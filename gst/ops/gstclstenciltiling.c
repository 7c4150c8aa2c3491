#include "gstcltilings.h"

#include "gst/cl/gstcllayout.h"
#include "kernels/gstclsources.h"

#define QUAD_SIZE (4 * sizeof (gfloat))
#define SMALLEST_LOCAL_TILE 8

static guint
halo_quads (const GstCLStencilShape *shape)
{
  return gst_cl_div_up ((guint64) (shape->taps_x / 2) * shape->channels, 4);
}

static gboolean
is_cpu (const GstCLRung *rung)
{
  return rung->limits->family == GST_CL_FAMILY_CPU;
}

/* Places a tile of @quads, which would be @bare_quads without its halo. */
static void
place_tile (const GstCLRung *rung, guint64 quads, guint64 bare_quads,
    GstCLPlan *plan)
{
  if (rung->use_local) {
    plan->local_is_argument = TRUE;
    plan->local_memory = quads * QUAD_SIZE;
    plan->halo_memory = (quads - bare_quads) * QUAD_SIZE;
  } else {
    plan->spill_memory = quads * QUAD_SIZE;
  }
}

static void
describe_separable_gpu (const GstCLStencilShape *shape, const GstCLRung *rung,
    GstCLPlan *plan)
{
  const guint halo = halo_quads (shape);

  plan->kernel = "separable_tiled";
  plan->source = gst_cl_source_separable_tiled;
  if (!rung->forced) {
    /* Only the halo beside a tile is stored, so tiles are wide and low. In
     * global memory they are wider still, as the window then is. */
    plan->tile_width = rung->use_local ? rung->size : rung->size * 4;
    plan->tile_height = MIN (rung->size, 8);
  }
  plan->item_width = MIN (plan->tile_width, 4);
  plan->item_height = MIN (plan->tile_height, 8);
  plan->group_size =
      MIN (plan->tile_width * plan->tile_height / plan->item_height,
          rung->max_group_size);
  place_tile (rung,
      (guint64) ((plan->tile_width + 2 * halo) | 1) * plan->tile_height,
      (guint64) plan->tile_width * plan->tile_height, plan);
}

static void
describe_separable_cpu (const GstCLStencilShape *shape, const GstCLRung *rung,
    GstCLPlan *plan)
{
  plan->kernel = "separable_lines";
  plan->source = gst_cl_source_separable_lines;
  if (!rung->forced)
    plan->tile_height = MIN (rung->size, 64);
  plan->item_width =
      MIN (plan->tile_width, rung->limits->vector_width >= 16 ? 16 : 8);
  place_tile (rung, plan->tile_width + 2 * halo_quads (shape), plan->tile_width,
      plan);
}

static void
describe_window (const GstCLStencilShape *shape, const GstCLRung *rung,
    GstCLPlan *plan)
{
  plan->kernel = "window_tiled";
  plan->source = gst_cl_source_window_tiled;
  if (!rung->forced)
    plan->tile_height = MIN (rung->size, 16);
  plan->item_width = is_cpu (rung) && plan->tile_width >= 4 ? 4 : 1;
  plan->item_height = MIN (plan->tile_height, is_cpu (rung) ? 2 : 4);
  if (!is_cpu (rung))
    plan->group_size =
        MIN (plan->tile_width * plan->tile_height / plan->item_height,
            rung->max_group_size);

  const guint64 quads = plan->item_width *
      gst_cl_div_up (plan->tile_width + 2 * halo_quads (shape),
          plan->item_width);
  place_tile (rung, quads * (plan->tile_height + shape->taps_y - 1),
      (guint64) plan->tile_width * plan->tile_height, plan);
}

static void
describe_pointwise (const GstCLStencilShape *shape, const GstCLRung *rung,
    GstCLPlan *plan)
{
  const gboolean copy = shape->kind == GST_CL_STENCIL_COPY;

  plan->kernel = copy ? "plane_copy" : "plane_to_image";
  plan->source = copy ? gst_cl_source_plane_copy : gst_cl_source_plane_to_image;
  if (!rung->forced)
    plan->tile_height = MIN (rung->size, 16);
  if (!is_cpu (rung))
    plan->group_size =
        MIN (plan->tile_width * plan->tile_height, rung->max_group_size);
  else if (copy && plan->tile_width >= 4)
    plan->item_width = 4;
}

static void
describe (gconstpointer problem, const GstCLRung *rung, GstCLPlan *plan)
{
  const GstCLStencilShape *shape = problem;

  if (shape->kind == GST_CL_STENCIL_WINDOW)
    describe_window (shape, rung, plan);
  else if (shape->kind != GST_CL_STENCIL_SEPARABLE)
    describe_pointwise (shape, rung, plan);
  else if (is_cpu (rung))
    describe_separable_cpu (shape, rung, plan);
  else
    describe_separable_gpu (shape, rung, plan);
}

GstCLTiling
gst_cl_stencil_tiling (const GstCLStencilShape *shape,
    const GstCLLimits *limits)
{
  const gboolean cpu = limits->family == GST_CL_FAMILY_CPU;
  GstCLTiling tiling = {
    .describe = describe,
    .problem = shape,
    .preferred_size = cpu ? 128 : 64,
    .preference = cpu ? "A larger tile would fall out of the nearest caches."
                      : "A larger tile keeps fewer work-groups resident.",
    .useful_size = gst_cl_div_up (shape->width, 4),
  };

  if (shape->kind == GST_CL_STENCIL_SEPARABLE) {
    tiling.preferred_size = cpu ? 1024 : 128;
    tiling.smallest_local_size = SMALLEST_LOCAL_TILE;
  } else if (shape->kind == GST_CL_STENCIL_WINDOW) {
    tiling.smallest_local_size = SMALLEST_LOCAL_TILE;
  }
  return tiling;
}
