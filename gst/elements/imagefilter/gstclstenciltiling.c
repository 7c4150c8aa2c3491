/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclstenciltiling.h"

#include "gstclsources.h"
#include "filters/gstclmaskdigits.h"
#include "filters/gstclmoments.h"

#define CHUNK_ROWS 8
#define MAX_UNROLLED_ROWS 7
/* In quads. With a wider halo, the wide tiles in global memory are faster. */
#define MAX_HALO_IN_LOCAL_MEMORY 90

static guint
halo_quads (const GstCLStencilShape *shape)
{
  return gst_cl_div_up (shape->reach, 4);
}

static gboolean
is_cpu (const GstCLTileCandidate *candidate)
{
  return candidate->limits->family == GST_CL_FAMILY_CPU;
}

/* The size of four values, in the type that kernels/stencil/samples.cl uses. */
static guint
quad_size (const GstCLStencilShape *shape, const GstCLTileCandidate *candidate)
{
  if (!shape->ranks)
    return 4 * sizeof (gfloat);
  return 4 * MAX (shape->sample_size, is_cpu (candidate) ? 1 : 2);
}

/* Reserves local or spill memory for a tile of @bytes, which would be
 * @bare_bytes without its halo. */
static void
reserve_bytes (const GstCLTileCandidate *candidate, guint64 bytes,
    guint64 bare_bytes, GstCLPlan *plan)
{
  bytes = gst_cl_round_up (bytes, 4 * sizeof (gfloat));
  if (candidate->use_local) {
    plan->local_is_argument = TRUE;
    plan->local_memory = bytes;
    plan->halo_memory = bytes - bare_bytes;
  } else {
    plan->spill_memory = bytes;
  }
}

/* The same for a tile of values, which is counted in quads. */
static void
reserve_tile_memory (const GstCLStencilShape *shape,
    const GstCLTileCandidate *candidate, guint64 quads, guint64 bare_quads,
    GstCLPlan *plan)
{
  const guint size = quad_size (shape, candidate) * (shape->has_matte ? 2 : 1);

  reserve_bytes (candidate, quads * size, bare_quads * size, plan);
}

static void
prefer_height (const GstCLTileCandidate *candidate, guint height,
    GstCLPlan *plan)
{
  if (!candidate->forced)
    plan->tile_height = height;
}

/* On a GPU, sizes the work-group so that each work-item gets @quads quads. */
static void
set_group_size (const GstCLTileCandidate *candidate, guint quads,
    GstCLPlan *plan)
{
  if (!is_cpu (candidate))
    plan->group_size =
        CLAMP (plan->tile_width * plan->tile_height / MAX (quads, 1), 1,
            candidate->max_group_size);
}

/* On a CPU, a work-item processes four quads at a time. */
static void
use_vectors (const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  plan->item_width = is_cpu (candidate) && plan->tile_width >= 4 ? 4 : 1;
}

/* The quads in a row that one work-item computes. Longer runs load less for
 * each output, but where samples are stored singly, neighbouring work-items
 * would then write to different memory sectors. */
static guint
best_item_width (const GstCLStencilShape *shape, const GstCLLimits *limits)
{
  if (shape->scatters)
    return 1;
  if (shape->has_matte && shape->channels < 4)
    return gst_cl_has_few_registers (limits) ? 2 : 4;
  if (shape->ranks || shape->from_image || gst_cl_has_few_registers (limits))
    return 4;
  return shape->fixed && shape->rows < 9 ? 4 : 8;
}

static void
describe_separable_gpu (const GstCLStencilShape *shape,
    const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  /* One program serves all windows whose size is not fixed. */
  const gboolean may_be_small = !shape->fixed || shape->rows <= 5;

  plan->kernel = "separable_tiled";
  plan->source = gst_cl_source_separable_tiled;
  plan->prelude = shape->has_matte ? gst_cl_source_matte_passes
                                   : gst_cl_source_separable_passes;
  /* Only the left and right halo is stored, so tiles are wide and short. Tiles
   * in global memory are wider still, because their window is too. */
  if (!candidate->forced && !candidate->use_local)
    plan->tile_width *= 4;
  prefer_height (candidate, MIN (candidate->size, 8), plan);
  /* With a narrow halo, a tile of two strips shares more of the rows that it
   * reads. That pays up to a wider halo if each row must be premultiplied. */
  if (!candidate->forced && shape->fixed && plan->tile_width == 128 &&
      halo_quads (shape) <= (shape->premultiplies ? 11 : 8) &&
      (shape->from_image || shape->rows >= 9)) {
    plan->tile_width /= 2;
    plan->tile_height *= 2;
  }
  plan->item_width =
      MIN (plan->tile_width, best_item_width (shape, candidate->limits));
  plan->item_height = MIN (plan->tile_height,
      gst_cl_has_few_registers (candidate->limits) && may_be_small ? 4 : 8);
  set_group_size (candidate, plan->item_height, plan);
  /* The last work-items filter the halo's columns, rather than a second round
   * of a few. That pays where a column is twice the work. */
  if (shape->has_matte && shape->channels < 4 && !candidate->forced &&
      plan->tile_width == 128)
    plan->tile_width -= 16;
  reserve_tile_memory (shape, candidate,
      (guint64) ((plan->tile_width + 2 * halo_quads (shape)) | 1) *
          plan->tile_height,
      (guint64) plan->tile_width * plan->tile_height, plan);
}

static void
describe_separable (const GstCLStencilShape *shape,
    const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  if (!is_cpu (candidate)) {
    describe_separable_gpu (shape, candidate, plan);
    return;
  }

  /* The number of rows that share each load. Sixteen only fit the cache at half
   * the width. */
  const guint lines = !shape->premultiplies || !shape->fixed || shape->rows <= 3
      ? 4
      : shape->rows <= 5 ? 8
                         : 16;

  plan->kernel = "separable_lines";
  plan->source = gst_cl_source_separable_lines;
  plan->prelude = gst_cl_source_lines_direct;
  /* Whole rows stream best, but every tile that touches a region is filtered,
   * so regions need narrower tiles. */
  if (!candidate->forced && (shape->has_regions || lines == 16))
    plan->tile_width = MIN (candidate->size, shape->has_regions ? 256 : 2048);
  prefer_height (candidate, MIN (candidate->size, 16), plan);
  plan->item_width = MIN (plan->tile_width,
      candidate->limits->vector_width >= 16 || shape->ranks ? 16 : 8);
  plan->item_height = MIN (plan->tile_height, lines);
  reserve_tile_memory (shape, candidate,
      (guint64) (plan->tile_width + 2 * halo_quads (shape)) * plan->item_height,
      (guint64) plan->tile_width * plan->item_height, plan);
}

/* The memory is laid out as in lines-running.cl. */
static void
describe_running_sums (const GstCLStencilShape *shape,
    const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  plan->kernel = "separable_lines";
  plan->source = gst_cl_source_separable_lines;
  plan->prelude = gst_cl_source_lines_running;
  /* Each tile starts by summing a whole window, so tiles are as tall as keeps
   * the cores busy. */
  prefer_height (candidate, candidate->limits->compute_units <= 8 ? 256 : 64,
      plan);
  if (!candidate->forced && shape->has_regions)
    plan->tile_width = MIN (candidate->size, 256);
  plan->item_width = MIN (plan->tile_width, 16);
  plan->item_height = MIN (plan->tile_height, 2);

  const guint64 lines = (guint64) 2 * (plan->item_height + 2);
  reserve_tile_memory (shape, candidate,
      (plan->tile_width + 2 * halo_quads (shape) + 4) * lines,
      plan->tile_width * lines, plan);
}

static void
describe_chunks (const GstCLStencilShape *shape,
    const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  plan->kernel = "separable_chunks";
  plan->source = gst_cl_source_separable_chunks;
  plan->prelude = gst_cl_source_separable_turning;
  prefer_height (candidate, 256, plan);
  use_vectors (candidate, plan);
  plan->item_height = MIN (plan->tile_height, CHUNK_ROWS);
  set_group_size (candidate, plan->item_height, plan);

  const guint64 chunks = plan->tile_height / plan->item_height;
  reserve_tile_memory (shape, candidate,
      (chunks + shape->rows / plan->item_height) * plan->tile_width,
      chunks * plan->tile_width, plan);
}

static void
describe_moments (const GstCLStencilShape *shape,
    const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  plan->kernel = "separable_moments";
  plan->source = gst_cl_source_separable_moments;
  plan->prelude = gst_cl_source_separable_turning;
  prefer_height (candidate, 512, plan);
  use_vectors (candidate, plan);
  plan->item_height = MIN (plan->tile_height, GST_CL_MOMENT_CHUNK);
  set_group_size (candidate, plan->item_height * 2, plan);

  const guint64 chunks = plan->tile_height / plan->item_height;
  const guint64 quads = (guint64) plan->tile_width * shape->nodes;
  reserve_tile_memory (shape, candidate,
      (chunks + shape->rows / plan->item_height) * quads, chunks * quads, plan);
}

static void
describe_columns (const GstCLStencilShape *shape,
    const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  /* An output takes a vector of the ring buffer and one for its sum. Comparing
   * with the centre needs two more, and sums of 16 bits have two levels. */
  const gboolean needs_more = shape->compares || shape->sample_size > 1;
  guint rows = is_cpu (candidate) ? 8 : 16;

  rows /= needs_more ? 2 : 1;
  rows /= shape->compares ? 2 : 1;
  if (!is_cpu (candidate) &&
      candidate->limits->item_registers < GST_CL_MAX_REGISTERS)
    rows /= 2;

  plan->kernel = "window_columns";
  plan->source = gst_cl_source_window_columns;
  prefer_height (candidate, rows * 4, plan);
  use_vectors (candidate, plan);
  plan->item_height = MIN (plan->tile_height, rows);
  set_group_size (candidate, plan->item_height, plan);
}

/* The numbers are those of convolve-mma.cl. */
static void
describe_tensor_cores (const GstCLStencilShape *shape,
    const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  plan->kernel = "convolve_mma";
  plan->source = gst_cl_source_convolve_mma;
  plan->tile_height = 32;
  plan->item_width = 4;
  plan->item_height = 2;
  plan->group_size = plan->tile_width * plan->tile_height / 8;

  const guint64 pitch =
      GST_ROUND_UP_8 (plan->tile_width + 2 * halo_quads (shape) + 6);
  const guint rows = plan->tile_height - GST_CL_MMA_OUTPUT_ROWS +
      GST_CL_MMA_INPUT_ROWS * gst_cl_mask_count_blocks (shape->rows);
  reserve_bytes (candidate, 4 * pitch * rows,
      (guint64) 4 * plan->tile_width * plan->tile_height, plan);
}

/* The numbers are those of median-planes.cl. */
static void
describe_bit_planes (const GstCLStencilShape *shape,
    const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  const gboolean is_tall = !shape->fixed || shape->rows > 17;
  const guint slice_step = is_tall ? 32 : 16;
  const guint shape_size = 32 * sizeof (guint32);
  const guint64 column_size = sizeof (guint32) * 4 * shape->bits;

  plan->kernel = "median_planes";
  plan->source = gst_cl_source_median_planes;
  prefer_height (candidate, is_tall ? 64 : 32, plan);
  use_vectors (candidate, plan);
  set_group_size (candidate, 8, plan);

  const guint64 slices = gst_cl_div_up (plan->tile_height, slice_step);
  const guint64 columns = plan->tile_width + 2 * halo_quads (shape);
  reserve_bytes (candidate,
      shape_size + (slices + is_tall) * columns * column_size,
      slices * plan->tile_width * column_size, plan);
}

static void
describe_window (const GstCLStencilShape *shape,
    const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  /* A work-item's windows share their loads only if their rows are unrolled. */
  const gboolean shares_loads = !is_cpu (candidate) && shape->fixed &&
      !shape->ranks && shape->rows <= MAX_UNROLLED_ROWS;
  const gboolean is_tall =
      shares_loads && !gst_cl_has_few_registers (candidate->limits);

  plan->kernel = "window_tiled";
  plan->source = gst_cl_source_window_tiled;

  prefer_height (candidate, MIN (candidate->size, is_tall ? 32 : 16), plan);
  use_vectors (candidate, plan);
  /* A sorting network works on a whole register of samples. */
  if (plan->item_width > 1 && shape->ranks && !shape->is_shaped)
    plan->item_width =
        CLAMP (candidate->limits->vector_width / shape->sample_size, 4,
            MIN (plan->tile_width, 16));
  plan->item_height = MIN (plan->tile_height,
      is_tall                                  ? 8
          : shares_loads || is_cpu (candidate) ? 2
                                               : 1);
  set_group_size (candidate, plan->item_height, plan);

  const guint64 quads =
      gst_cl_round_up (plan->tile_width + 2 * halo_quads (shape),
          MIN (plan->item_width, 4));
  reserve_tile_memory (shape, candidate,
      quads * (plan->tile_height + shape->rows - 1),
      (guint64) plan->tile_width * plan->tile_height, plan);
}

static void
describe_sliding (const GstCLStencilShape *shape,
    const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  plan->kernel = "window_sliding";
  plan->source = gst_cl_source_window_sliding;
  /* Larger blocks load and convert less halo, until the registers run out. */
  const gboolean has_spare_registers =
      candidate->limits->item_registers >= GST_CL_MAX_REGISTERS &&
      shape->sample_size < 4;
  guint width = shape->channels < 4 ? 1 : shape->rows <= 3 ? 4 : 2;

  /* The texture cache holds 2D blocks, whereas other caches hold lines. */
  if (shape->from_image)
    width = MIN (width, shape->rows <= 3 ? 2 : 1);
  if (!candidate->forced)
    plan->tile_width =
        MIN (candidate->size, (shape->from_image ? 16 : 64) * width);
  prefer_height (candidate, shape->from_image ? 64 : width == 4 ? 8 : 16, plan);
  plan->item_width = MIN (plan->tile_width, has_spare_registers ? width : 1);
  plan->item_height =
      MIN (plan->tile_height, has_spare_registers && width < 4 ? 8 : 4);
  set_group_size (candidate, plan->item_width * plan->item_height, plan);
}

/* The kernel's source is the filter's own file. */
static void
describe_blocks (const GstCLStencilShape *shape,
    const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  plan->kernel = "pixelate";
  prefer_height (candidate, MIN (candidate->size, 8), plan);
  plan->item_height = 8;
  set_group_size (candidate, plan->tile_height, plan);
  reserve_tile_memory (shape, candidate, plan->tile_width, plan->tile_width,
      plan);
}

/* The kinds without a window differ only in these numbers. */
static const struct
{
  const gchar *kernel;
  const gchar *source;
  guint tile_height;
  guint quads_per_item;
  gboolean uses_vectors;
} pointwise[] = {
  [GST_CL_STENCIL_COPY] = { "plane_copy", gst_cl_source_plane_copy, 8, 8,
      TRUE },
  [GST_CL_STENCIL_COPY_ALPHA] = { "plane_alpha", gst_cl_source_plane_alpha, 8,
      4, FALSE },
  [GST_CL_STENCIL_BLEND] = { "plane_blend", gst_cl_source_plane_blend, 16, 4,
      FALSE },
  [GST_CL_STENCIL_MIX] = { "plane_mix", gst_cl_source_plane_mix, 8, 4, TRUE },
  [GST_CL_STENCIL_TO_IMAGE] = { "plane_to_image", gst_cl_source_plane_to_image,
      16, 4, FALSE },
};

static void
describe_pointwise (const GstCLStencilShape *shape,
    const GstCLTileCandidate *candidate, GstCLPlan *plan)
{
  const GstCLStencilKind kind = shape->kind;

  plan->kernel = pointwise[kind].kernel;
  plan->source = pointwise[kind].source;
  prefer_height (candidate, MIN (candidate->size, pointwise[kind].tile_height),
      plan);
  if (pointwise[kind].uses_vectors)
    use_vectors (candidate, plan);
  set_group_size (candidate, pointwise[kind].quads_per_item, plan);
}

static const struct
{
  void (*describe) (const GstCLStencilShape *shape,
      const GstCLTileCandidate *candidate, GstCLPlan *plan);
  /* The preferred tile width for each kernel family. */
  guint gpu_size;
  guint cpu_size;
  /* The narrowest tile worth local memory, or 0 if it uses none. */
  guint smallest_local_size;
} kinds[] = {
  [GST_CL_STENCIL_SEPARABLE] = { describe_separable, 128, 4096, 8 },
  [GST_CL_STENCIL_CHUNKS] = { describe_chunks, 16, 128, 8 },
  [GST_CL_STENCIL_RUNNING_SUMS] = { describe_running_sums, 4096, 4096, 8 },
  [GST_CL_STENCIL_MOMENTS] = { describe_moments, 8, 32, 2 },
  [GST_CL_STENCIL_WINDOW] = { describe_window, 32, 128, 16 },
  [GST_CL_STENCIL_COLUMNS] = { describe_columns, 32, 128, 0 },
  [GST_CL_STENCIL_BIT_PLANES] = { describe_bit_planes, 32, 128, 8 },
  [GST_CL_STENCIL_SLIDING] = { describe_sliding, 256, 256, 0 },
  [GST_CL_STENCIL_BLOCKS] = { describe_blocks, 128, 128, 8 },
  [GST_CL_STENCIL_COPY] = { describe_pointwise, 256, 256, 0 },
  [GST_CL_STENCIL_COPY_ALPHA] = { describe_pointwise, 128, 1024, 0 },
  [GST_CL_STENCIL_BLEND] = { describe_pointwise, 64, 64, 0 },
  [GST_CL_STENCIL_MIX] = { describe_pointwise, 128, 1024, 0 },
  [GST_CL_STENCIL_TO_IMAGE] = { describe_pointwise, 64, 128, 0 },
  [GST_CL_STENCIL_TENSOR_CORES] = { describe_tensor_cores, 32, 32, 16 },
};

/* A window that is too large for the registers uses local memory instead. */
static GstCLStencilKind
kind_for_device (const GstCLStencilShape *shape, const GstCLLimits *limits)
{
  if (shape->kind != GST_CL_STENCIL_SLIDING ||
      !gst_cl_has_few_registers (limits) ||
      MAX (shape->columns, shape->rows) <= 3)
    return shape->kind;
  return shape->is_separable ? GST_CL_STENCIL_SEPARABLE : GST_CL_STENCIL_WINDOW;
}

static void
describe (gconstpointer data, const GstCLTileCandidate *candidate,
    GstCLPlan *plan)
{
  const GstCLStencilShape *shape = data;

  kinds[kind_for_device (shape, candidate->limits)].describe (shape, candidate,
      plan);
}

GstCLTiling
gst_cl_stencil_tiling (const GstCLStencilShape *shape,
    const GstCLLimits *limits)
{
  const gboolean cpu = limits->family == GST_CL_FAMILY_CPU;
  const GstCLStencilKind kind = kind_for_device (shape, limits);

  return (GstCLTiling){
    .fill_plan = describe,
    .shape = shape,
    .preferred_size = cpu ? kinds[kind].cpu_size : kinds[kind].gpu_size,
    .preference = cpu ? "A larger tile would fall out of the nearest caches."
                      : "A larger tile keeps fewer work-groups resident.",
    .useful_size = gst_cl_div_up (shape->width, 4),
    .smallest_local_size = kinds[kind].smallest_local_size,
    .has_fallback_kernel = kind == GST_CL_STENCIL_TENSOR_CORES,
    .may_fill_local_memory = limits->compute_capability >= 80 &&
        (kind != GST_CL_STENCIL_SEPARABLE || shape->has_matte ||
            halo_quads (shape) <= MAX_HALO_IN_LOCAL_MEMORY),
  };
}
