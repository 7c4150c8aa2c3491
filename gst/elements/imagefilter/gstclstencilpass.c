/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclstencilpass.h"

#include "gstclsources.h"

#define ARGUMENTS_PER_PLANE 6
#define SHARED_ARGUMENTS 7

/* The geometry of one field of a plane, along the axes of the pass's source. */
typedef struct
{
  guint channels;
  gint size[2];
  /* A point of the frame is at (point + rounding) >> shift. */
  gint shift[2];
  gint rounding[2];
} FieldGeometry;

/* Matches the arguments in kernels/stencil/stencil-kernel.cl. */
typedef struct
{
  cl_long2 offsets;
  cl_int8 shape;
  cl_short8 grid;
} PlaneArguments;

void
gst_cl_stencil_pass_clear (GstCLStencilPass *pass)
{
  for (guint i = pass->first_plane; i < pass->end_plane; i++)
    gst_cl_plane_filter_clear (&pass->filters[i]);
  g_clear_pointer (&pass->kernel, gst_cl_tiled_kernel_free);
  g_clear_pointer (&pass->coefficients, g_array_unref);
  g_clear_pointer (&pass->coefficient_buffer, gst_cl_constant_buffer_unref);
}

static FieldGeometry
get_geometry (const GstCLStencilPass *pass, guint index, guint field)
{
  const GstCLSampleLayout *sample_layout = pass->sample_layout;
  const GstCLSamplePlane *plane = &sample_layout->planes[index];
  const guint across = pass->from.transposed;
  const guint down = !pass->from.transposed;
  FieldGeometry geometry = { .channels = plane->channels };

  geometry.size[across] = (gint) plane->size[0];
  geometry.size[down] = (gint) gst_cl_sample_layout_field_rows (sample_layout,
      plane->size[1], field);
  geometry.shift[across] = (gint) plane->shift[0];
  geometry.shift[down] =
      (gint) gst_cl_sample_layout_field_shift (sample_layout, index, 1);
  geometry.rounding[across] = (1 << geometry.shift[across]) - 1;
  geometry.rounding[down] =
      (1 << geometry.shift[down]) - 1 - (gint) (field << plane->shift[1]);
  return geometry;
}

/* Whether a window can reach past the first mirrored or wrapped copy of a
 * plane. */
static gboolean
exceeds_plane (const GstCLStencilPass *pass)
{
  if (pass->border != GST_CL_BORDER_MIRROR &&
      pass->border != GST_CL_BORDER_WRAP)
    return FALSE;

  for (guint i = pass->first_plane; i < pass->end_plane; i++) {
    const FieldGeometry smallest =
        get_geometry (pass, i, pass->sample_layout->n_fields - 1);

    for (guint axis = 0; axis < 2; axis++) {
      if ((gint) pass->filters[i].taps[axis] / 2 >= smallest.size[axis])
        return TRUE;
    }
  }
  return FALSE;
}

static void
add_format_options (GString *options, const gchar *name,
    const GstCLPassSide *side)
{
  g_string_append_printf (options,
      " -D%s_BITS=%u -D%s_SHIFT=%u -D%s_SWAP=%d -D%s_PACKING=%d -D%s_TURNED=%d",
      name, side->format.bits, name, side->format.shift, name,
      side->format.swap, name, side->format.packing, name, side->transposed);
}

static gchar *
build_options (const GstCLStencilPass *pass, guint ptx)
{
  const guint n_planes = pass->end_plane - pass->first_plane;
  GString *options = g_string_new (NULL);
  gboolean copies = pass->kind == GST_CL_STENCIL_COPY || pass->restores;
  /* These three kinds handle regions in their own way. */
  const gboolean confined = pass->restores &&
      pass->kind != GST_CL_STENCIL_COPY && pass->kind != GST_CL_STENCIL_BLEND &&
      pass->kind != GST_CL_STENCIL_BLOCKS;

  for (guint i = 0; i < MIN (n_planes, 2); i++) {
    const GstCLSamplePlane *plane =
        &pass->sample_layout->planes[pass->first_plane + i];
    const GstCLPlaneFilter *filter = &pass->filters[pass->first_plane + i];

    copies |= filter->keep == 0xf;
    g_string_append_printf (options,
        "-DCHANNELS_%u=%u -DPHASE_%u=%u -DKEEP_%u=%u -DNEUTRAL_%u=%u "
        "-DRGB_%u=%u -DTAPS_X_%u=%u -DTAPS_Y_%u=%u ",
        i, plane->channels, i, plane->phase, i, filter->keep, i,
        filter->neutral, i, filter->rgb, i, pass->fixed ? filter->taps[0] : 0,
        i, pass->fixed ? filter->taps[1] : 0);
  }
  g_string_append_printf (options,
      "-DPLANES=%u -DCOPIES=%d -DCONFINED=%d -DINVERT_REGIONS=%d "
      "-DRANKS=%d -DPTX=%u -DFIXED_WINDOW=%d -DBORDER=%d -DFOLDS=%d "
      "-DSAMPLE_IMAGE=%d -DSOURCE_ALIGNED=%d -DIS_SEPARABLE=%d -DSHAPED=%d "
      "-DALPHA_PLACE=%d -DMATTE=%d -DFADES_ALPHA=%d -DNODES=%u",
      n_planes, copies, confined, pass->restores && pass->invert_regions,
      pass->ranks, ptx, pass->fixed, pass->border, exceeds_plane (pass),
      pass->from.is_image, pass->from.aligned, pass->is_separable,
      pass->is_shaped,
      pass->uses_alpha ? gst_cl_sample_layout_alpha_lane (pass->sample_layout)
                       : -1,
      pass->uses_matte, pass->fades_alpha, pass->nodes);
  add_format_options (options, "SOURCE", &pass->from);
  add_format_options (options, "TARGET", &pass->to);
  return g_string_free (options, FALSE);
}

/* The first plane has the longest rows and the largest window. */
static GstCLStencilShape
get_shape (const GstCLStencilPass *pass)
{
  const FieldGeometry geometry = get_geometry (pass, pass->first_plane, 0);
  GstCLStencilShape shape = {
    .kind = pass->kind,
    .width = geometry.size[0] * geometry.channels,
    .height = geometry.size[1],
    .channels = geometry.channels,
    .sample_size = gst_cl_sample_format_sample_size (&pass->from.format),
    .bits = pass->from.format.bits,
    .nodes = pass->nodes,
    .fixed = pass->fixed,
    .is_shaped = pass->is_shaped,
    .compares = pass->compares,
    .is_separable = pass->is_separable,
    .ranks = pass->ranks,
    .premultiplies = pass->uses_alpha,
    .from_image = pass->from.is_image,
    .has_regions = pass->restores,
    .has_matte = pass->uses_matte,
    .scatters = pass->to.format.packing == GST_CL_PACKING_ALTERNATE,
  };

  /* Interleaved chroma can reach further than luma, counted in samples. */
  for (guint i = pass->first_plane; i < pass->end_plane; i++) {
    const guint *taps = pass->filters[i].taps;

    shape.reach = MAX (shape.reach,
        taps[0] / 2 * pass->sample_layout->planes[i].channels);
    shape.columns = MAX (shape.columns, taps[0]);
    shape.rows = MAX (shape.rows, taps[1]);
  }
  return shape;
}

static GstCLTiledKernel *
new_kernel (const GstCLStencilPass *pass, GstCLOp *op,
    const GstCLPlanParams *plan_params, guint ptx, GError **error)
{
  const GstCLStencilShape shape = get_shape (pass);
  const GstCLTiling tiling =
      gst_cl_stencil_tiling (&shape, &plan_params->context->device.limits);
  g_autofree gchar *options = build_options (pass, ptx);
  const GstCLProgramSources sources = {
    .before = { gst_cl_source_common, gst_cl_source_samples,
        gst_cl_source_arithmetic, gst_cl_source_alpha, gst_cl_source_sampling,
        gst_cl_source_storing, pass->uses_matte ? gst_cl_source_matte : NULL,
        gst_cl_source_regions, gst_cl_source_stencil_tile,
        gst_cl_source_stencil_copy,
        pass->is_separable ? pass->sources[0] : NULL },
    .after = { pass->is_separable ? NULL : pass->sources[0], pass->sources[1],
        gst_cl_source_stencil_kernel },
    .options = options,
  };

  return gst_cl_op_new_kernel (op, plan_params, &tiling, &sources, error);
}

gboolean
gst_cl_stencil_pass_build (GstCLStencilPass *pass, GstCLOp *op,
    const GstCLPlanParams *plan_params, const GstCLStencilPass *previous,
    GError **error)
{
  const guint ptx = plan_params->context->device.limits.compute_capability;
  GArray *all = g_array_new (FALSE, TRUE, sizeof (gfloat));
  g_autoptr (GError) failure = NULL;

  for (guint i = pass->first_plane; i < pass->end_plane; i++) {
    const GArray *own = pass->filters[i].coefficients;

    pass->coefficient_starts[i] = all->len / 4;
    g_array_append_vals (all, own->data, own->len);
    g_array_set_size (all, GST_ROUND_UP_4 (all->len));
  }
  pass->coefficients = all;
  pass->coefficient_buffer = previous != NULL
      ? gst_cl_constant_buffer_ref (previous->coefficient_buffer)
      : gst_cl_constant_buffer_new (plan_params->context);

  pass->kernel = new_kernel (pass, op, plan_params, ptx, &failure);
  if (pass->kind != GST_CL_STENCIL_TENSOR_CORES &&
      gst_cl_may_be_ptx_failure (&plan_params->context->device.limits, failure))
    pass->kernel = new_kernel (pass, op, plan_params, 0, error);
  else if (failure != NULL)
    g_propagate_error (error, g_steal_pointer (&failure));
  return pass->kernel != NULL;
}

/* The pixels that a tile spans along @axis. */
static gint
tile_extent (const GstCLStencilPass *pass, const FieldGeometry *geometry,
    guint axis)
{
  const GstCLPlan *plan = &pass->kernel->plan;

  return (gint) (axis == 0 ? plan->tile_width * 4 / geometry->channels
                           : plan->tile_height);
}

/* This function and the next must count tiles exactly as the kernels do. */
static gsize
tiles_on_region (const GstCLStencilPass *pass, guint plane,
    const FieldGeometry *geometry, const GstCLFilterRegion *region, guint axis)
{
  const guint in_frame = axis ^ pass->from.transposed;
  const gint margin = (gint) pass->margins[plane][axis];
  const gint span = tile_extent (pass, geometry, axis);
  const gint start = (region->box.start[in_frame] + geometry->rounding[axis]) >>
      geometry->shift[axis];
  const gint end = (region->box.end[in_frame] + geometry->rounding[axis]) >>
      geometry->shift[axis];

  return gst_cl_div_up (MIN (end + margin, geometry->size[axis]), span) -
      MAX (start - margin, 0) / span;
}

static gsize
tiles_of_blocks (const GstCLStencilPass *pass, const FieldGeometry *geometry,
    const GstCLFilterRegion *region, guint axis)
{
  const gint widest = ((region->block_size - 1) >> geometry->shift[0]) + 1;
  const guint64 blocks =
      gst_cl_div_up ((gint64) region->grid.end[axis] - region->grid.start[axis],
          region->block_size);

  return gst_cl_div_up (blocks,
      axis == 0
          ? MAX ((tile_extent (pass, geometry, 0) - region->least_block + 1) /
                    widest,
                1)
          : 1);
}

/* The tiles of a launch. */
typedef struct
{
  /* The number of regions that the tiles are placed on, or 0 if they cover the
   * whole frame. */
  guint placed;
  /* For each plane, the maximum number of tiles on one region, in x and y. */
  guint on_region[GST_CL_MAX_SAMPLE_PLANES][2];
  gsize first_rows[GST_CL_MAX_SAMPLE_PLANES];
  gsize groups[3];
} Tiles;

static guint
max_tiles_on_region (const GstCLStencilPass *pass, const GstCLPassRun *run,
    guint plane, const FieldGeometry *geometry, guint axis)
{
  gsize maximum = 0;

  for (guint i = 0; i < run->n_needed; i++) {
    const GstCLFilterRegion *region = &run->regions[run->first_needed + i];
    const gsize count = pass->kind == GST_CL_STENCIL_BLOCKS
        ? tiles_of_blocks (pass, geometry, region, axis)
        : tiles_on_region (pass, plane, geometry, region, axis);

    maximum = MAX (maximum, count);
  }
  return maximum;
}

static Tiles
count_tiles (const GstCLStencilPass *pass, const GstCLPassRun *run,
    gboolean place)
{
  const gboolean has_blocks = pass->kind == GST_CL_STENCIL_BLOCKS;
  Tiles tiles = { .placed = place ? run->n_needed : 0 };

  tiles.groups[2] =
      pass->sample_layout->batch * (place && !has_blocks ? run->n_needed : 1);
  for (guint i = pass->first_plane; i < pass->end_plane; i++) {
    const FieldGeometry geometry = get_geometry (pass, i, run->field);
    guint *on_region = tiles.on_region[i];
    gsize counts[2];

    tiles.first_rows[i] = tiles.groups[1];
    if (geometry.size[!pass->from.transposed] == 0)
      continue;
    for (guint axis = 0; axis < 2; axis++) {
      on_region[axis] =
          place ? max_tiles_on_region (pass, run, i, &geometry, axis) : 0;
      counts[axis] = place && !has_blocks
          ? on_region[axis]
          : gst_cl_div_up (geometry.size[axis],
                tile_extent (pass, &geometry, axis));
    }
    if (place && has_blocks)
      counts[1] =
          gst_cl_div_up ((guint64) on_region[0] * on_region[1] * tiles.placed,
              counts[0]) +
          (pass->restores && run->first_needed == run->n_regions ? counts[1]
                                                                 : 0);

    tiles.groups[0] = MAX (tiles.groups[0], counts[0]);
    tiles.groups[1] += counts[1];
  }
  return tiles;
}

static guint64
count_groups (const Tiles *tiles)
{
  return (guint64) tiles->groups[0] * tiles->groups[1] * tiles->groups[2];
}

guint64
gst_cl_stencil_pass_get_spill_size (const GstCLStencilPass *pass,
    guint64 budget)
{
  const guint64 tile = pass->kernel->plan.spill_memory;
  const Tiles tiles = count_tiles (pass, &(GstCLPassRun){ 0 }, FALSE);
  const guint64 count = count_groups (&tiles);

  return tile == 0 ? 0 : tile * CLAMP (budget / tile, 1, MAX (count, 1));
}

static guint64
group_cost (const GstCLStencilPass *pass, const GstCLPassRun *run)
{
  const GstCLPlan *plan = &pass->kernel->plan;
  const guint *taps = pass->filters[pass->first_plane].taps;
  guint64 cost = (guint64) (taps[0] + taps[1]) * (pass->uses_matte ? 2 : 1);

  if (pass->kind == GST_CL_STENCIL_WINDOW ||
      pass->kind == GST_CL_STENCIL_COLUMNS)
    cost = (guint64) taps[0] * taps[1] * 4;
  if (pass->kind == GST_CL_STENCIL_BIT_PLANES)
    cost *= pass->from.format.bits;
  for (guint i = 0; pass->kind == GST_CL_STENCIL_BLOCKS && i < run->n_needed;
       i++) {
    const guint64 side = run->regions[run->first_needed + i].block_size;

    cost =
        MAX (cost, side * MAX (side / plan->tile_width, 1) / plan->tile_height);
  }
  if (pass->restores)
    cost += run->n_regions;
  return cost * plan->tile_width * plan->tile_height * 16;
}

static PlaneArguments
get_plane_arguments (const GstCLStencilPass *pass, const GstCLPassRun *run,
    guint plane, const Tiles *tiles)
{
  const FieldGeometry geometry = get_geometry (pass, plane, run->field);
  const guint *taps = pass->kind == GST_CL_STENCIL_BLOCKS
      ? tiles->on_region[plane]
      : pass->filters[plane].taps;
  const guint *margin = pass->margins[plane];

  return (PlaneArguments){
    .offsets = { { (cl_long) run->from[plane].offset,
        (cl_long) run->to[plane].offset } },
    .shape = { { (cl_int) run->from[plane].stride,
        (cl_int) run->to[plane].stride,
        geometry.size[0] * (cl_int) geometry.channels, geometry.size[1],
        (cl_int) taps[0], (cl_int) taps[1],
        (cl_int) pass->coefficient_starts[plane],
        (cl_int) tiles->first_rows[plane] } },
    .grid = { { (cl_short) geometry.shift[0], (cl_short) geometry.shift[1],
        (cl_short) geometry.rounding[0], (cl_short) geometry.rounding[1],
        (cl_short) margin[0], (cl_short) margin[1] } },
  };
}

#define ADD_ARGUMENT(variable) \
  (arguments[count++] = (GstCLKernelArg){ sizeof (variable), &(variable) })

gboolean
gst_cl_stencil_pass_run (GstCLStencilPass *pass, GstCLCommands *commands,
    const GstCLPassRun *run, GError **error)
{
  const GstCLPlan *plan = &pass->kernel->plan;
  const Tiles placed = count_tiles (pass, run, run->n_needed > 0);
  const Tiles whole = count_tiles (pass, run, FALSE);
  /* Where regions overlap, their tiles are filtered twice, with the same
   * result. With many or large regions, filtering the whole frame is therefore
   * cheaper. */
  const Tiles tiles = pass->kind == GST_CL_STENCIL_BLOCKS ||
          count_groups (&placed) < count_groups (&whole)
      ? placed
      : whole;
  const cl_uint memory_step = plan->spill_memory / sizeof (cl_float4);
  const GstCLGrid grid = {
    .groups = { tiles.groups[0], tiles.groups[1], tiles.groups[2] },
    .group_cost = group_cost (pass, run),
    .max_groups = memory_step != 0 ? run->spill_size / plan->spill_memory : 0,
  };
  GstCLKernelArg arguments[GST_CL_MAX_SAMPLE_PLANES * ARGUMENTS_PER_PLANE +
      SHARED_ARGUMENTS];
  PlaneArguments planes[GST_CL_MAX_SAMPLE_PLANES];
  guint count = 0;

  if (count_groups (&tiles) == 0)
    return TRUE;

  cl_mem coefficients = gst_cl_constant_buffer_update (pass->coefficient_buffer,
      pass->coefficients->data, pass->coefficients->len * sizeof (gfloat),
      commands, error);
  if (coefficients == NULL)
    return FALSE;

  for (guint i = pass->first_plane; i < pass->end_plane; i++) {
    planes[i] = get_plane_arguments (pass, run, i, &tiles);
    ADD_ARGUMENT (run->from[i].buffer);
    ADD_ARGUMENT (run->to[i].buffer);
    ADD_ARGUMENT (planes[i].offsets);
    ADD_ARGUMENT (planes[i].shape);
    ADD_ARGUMENT (planes[i].grid);
    if (pass->uses_matte)
      ADD_ARGUMENT (run->shares[i]);
  }
  ADD_ARGUMENT (coefficients);
  ADD_ARGUMENT (run->region_buffer);
  ADD_ARGUMENT (run->n_regions);
  ADD_ARGUMENT (run->first_needed);
  ADD_ARGUMENT (tiles.placed);
  if (plan->local_is_argument)
    arguments[count++] = (GstCLKernelArg){ plan->local_memory, NULL };
  if (memory_step != 0)
    ADD_ARGUMENT (run->spill);
  if (plan->local_is_argument || memory_step != 0)
    ADD_ARGUMENT (memory_step);

  return gst_cl_tiled_kernel_launch (pass->kernel, commands, arguments, count,
      &grid, error);
}
