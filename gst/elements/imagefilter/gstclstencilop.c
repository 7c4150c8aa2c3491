/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclstencilop.h"

#include "gst/cl/memory/gstclscratch.h"
#include "gstclinputimages.h"
#include "gstclpasslist.h"

#define GST_CAT_DEFAULT gst_cl_get_job_debug ()

/* For tiles in global memory: enough of them to fill a large GPU. */
#define SPILL_BUDGET ((guint64) 64 << 20)
/* Kernels count samples and rows in an int, halo and tile included. */
#define MAX_SIDE (1 << 30)

typedef struct
{
  GstCLOp op;
  GstCLSampleLayout frame;
  GstCLSampleLayout band;
  GstCLFilter filter;
  gboolean has_blocks;
  guint taps_across;
  GstCLAlgorithmOptions options;

  /* An array of GstCLStencilPass. */
  GArray *passes;
  /* NULL when sampling buffers. */
  GstCLInputImages *images;
  GstCLScratch spill;
  /* The intermediate buffers between passes, and their planes. */
  GstCLScratch scratch[GST_CL_N_PASS_BUFFERS][GST_CL_MAX_SAMPLE_PLANES];
  GstCLPlane places[GST_CL_N_PASS_BUFFERS][GST_CL_MAX_SAMPLE_PLANES];

  GstCLSelection selection;
  guint block_size;
  /* Of the band being queued. */
  GstCLRegionList regions;
  GstCLConstantBuffer *region_buffer;
  /* NULL unless the selection has one. */
  GstCLMatte *matte;
} StencilOp;

static gboolean
list_regions (StencilOp *self, GstCLCommands *commands, GstCLPassRun *run,
    GError **error)
{
  const GstCLBand band = {
    .frame = &self->frame,
    .start = { self->op.band_start[0], self->op.band_start[1] },
    .length = { self->band.planes[0].size[0], self->band.planes[0].size[1] },
  };
  GstCLSelection selection = self->selection;
  GArray *entries = self->regions.entries;
  g_autoptr (GArray) stand_in = NULL;

  /* A matte has its own list, so only blocks then need this one. */
  if (selection.has_matte && !self->has_blocks)
    return TRUE;

  /* Without a region, some kernels would not be launched. */
  if (commands->is_warm_up && selection.areas != NULL) {
    const GstCLRoi area = { .box.length = { band.length[0], band.length[1] } };

    stand_in = g_array_new (FALSE, FALSE, sizeof area);
    selection.areas = g_array_append_val (stand_in, area);
  }
  gst_cl_region_list_fill (&self->regions, &selection, &band, self->has_blocks,
      self->block_size);
  if (entries->len == 0)
    return TRUE;

  run->n_regions = self->regions.n_selected;
  run->regions = &g_array_index (entries, GstCLFilterRegion, 0);
  run->region_buffer = gst_cl_constant_buffer_update (self->region_buffer,
      run->regions, entries->len * sizeof *run->regions, commands, error);
  return run->region_buffer != NULL;
}

/* Regions that overlap go in separate launches, so that the last wins. */
static gboolean
run_on_blocks (StencilOp *self, GstCLStencilPass *pass, GstCLCommands *commands,
    GstCLPassRun run, GError **error)
{
  const guint end = run.n_regions + self->regions.n_grids;

  run.first_needed = run.n_regions;
  do {
    run.n_needed = run.regions == NULL
        ? 0
        : gst_cl_regions_count_disjoint (run.regions + run.first_needed,
              end - run.first_needed);
    if (!gst_cl_stencil_pass_run (pass, commands, &run, error))
      return FALSE;
    run.first_needed += run.n_needed;
  } while (run.first_needed < end);
  return TRUE;
}

static gboolean
run_pass (StencilOp *self, GstCLStencilPass *pass, GstCLCommands *commands,
    GstCLPassRun run, GError **error)
{
  const gboolean only_on_regions = pass->restores
      ? pass->kind == GST_CL_STENCIL_COPY && self->selection.invert
      : gst_cl_selection_is_confined (&self->selection) &&
          !pass->needed_everywhere;

  run.from = self->places[pass->from.buffer];
  run.to = self->places[pass->to.buffer];
  if (pass->kind == GST_CL_STENCIL_BLOCKS)
    return run_on_blocks (self, pass, commands, run, error);
  if (only_on_regions && run.n_regions == 0)
    return TRUE;
  if (only_on_regions)
    run.n_needed = run.n_regions;
  return gst_cl_stencil_pass_run (pass, commands, &run, error);
}

static gboolean
open_field (StencilOp *self, GstCLPassBuffer place, const GstCLPlane *planes,
    guint field, GstCLCommands *commands, GError **error)
{
  GstCLPlane rows[GST_VIDEO_MAX_PLANES];

  for (guint i = 0; i < self->op.input.layout.n_planes; i++) {
    rows[i] = planes[i];
    rows[i].offset += field * rows[i].stride;
    rows[i].stride *= self->band.n_fields;
  }
  if (place == GST_CL_PASS_BUFFER_INPUT && self->images != NULL &&
      !gst_cl_input_images_fill (self->images, commands, field, rows, error))
    return FALSE;
  for (guint i = 0; i < self->band.n_planes; i++)
    self->places[place][i] = rows[self->band.planes[i].buffer_plane];
  return TRUE;
}

static gboolean
enqueue_shares (StencilOp *self, GstCLCommands *commands, GstCLPassRun *run,
    GError **error)
{
  for (guint i = 0; i < self->band.n_planes; i++)
    run->shares[i] = gst_cl_matte_get_shares (self->matte, i);
  return gst_cl_matte_enqueue (self->matte, commands, &self->selection,
      self->op.band_start, run->field, error);
}

static gboolean
enqueue (GstCLOp *op, GstCLCommands *commands, const GstCLPlane *input,
    const GstCLPlane *output, GError **error)
{
  StencilOp *self = (StencilOp *) op;
  GstCLPassRun run = { .spill = self->spill.buffer,
    .spill_size = self->spill.size };

  if (!list_regions (self, commands, &run, error))
    return FALSE;

  for (; run.field < self->band.n_fields; run.field++) {
    if (!open_field (self, GST_CL_PASS_BUFFER_INPUT, input, run.field, commands,
            error) ||
        !open_field (self, GST_CL_PASS_BUFFER_OUTPUT, output, run.field,
            commands, error) ||
        (self->matte != NULL && !enqueue_shares (self, commands, &run, error)))
      return FALSE;
    for (guint i = 0; i < self->passes->len; i++) {
      if (!run_pass (self, &g_array_index (self->passes, GstCLStencilPass, i),
              commands, run, error))
        return FALSE;
    }
  }
  return TRUE;
}

static void
describe (const GstCLOp *op, GstStructure *plan)
{
  gst_structure_set (plan, "sampling", G_TYPE_STRING,
      ((const StencilOp *) op)->images != NULL ? "image" : "buffer", NULL);
}

static void
stencil_op_free (GstCLOp *op)
{
  StencilOp *self = (StencilOp *) op;

  for (guint place = 0; place < GST_CL_N_PASS_BUFFERS; place++) {
    for (guint i = 0; i < GST_CL_MAX_SAMPLE_PLANES; i++)
      gst_cl_scratch_clear (&self->scratch[place][i]);
  }
  gst_cl_scratch_clear (&self->spill);
  g_clear_pointer (&self->matte, gst_cl_matte_free);
  g_clear_pointer (&self->images, gst_cl_input_images_free);
  g_clear_pointer (&self->passes, g_array_unref);
  g_clear_pointer (&self->selection.areas, g_array_unref);
  g_array_unref (self->regions.entries);
  gst_cl_constant_buffer_unref (self->region_buffer);
  g_free (self);
}

static gboolean
reserve_target (StencilOp *self, const GstCLStencilPass *pass,
    const StencilOp *previous, GstCLContext *context, GError **error)
{
  for (guint i = pass->first_plane; i < pass->end_plane; i++) {
    const GstCLSamplePlane *plane = &self->band.planes[i];
    const gsize size[2] = { plane->size[0],
      gst_cl_sample_layout_field_rows (&self->band, plane->size[1], 0) };
    const gsize quad_size =
        (gsize) 4 * gst_cl_sample_format_sample_size (&pass->to.format);
    const gsize row =
        size[pass->to.transposed] * plane->channels * quad_size / 4;
    const gsize rows = size[!pass->to.transposed] * self->band.batch;
    const gboolean can_pad = row > (gsize) 8 * GST_CL_SECTOR_SIZE &&
        (row + GST_CL_SECTOR_SIZE) * rows <= context->device.limits.max_alloc;
    const gsize stride =
        gst_cl_round_up (row, can_pad ? GST_CL_SECTOR_SIZE : quad_size);
    GstCLScratch *scratch = &self->scratch[pass->to.buffer][i];

    if (!gst_cl_scratch_grow (scratch, stride * rows,
            &previous->scratch[pass->to.buffer][i], context, error))
      return FALSE;
    self->places[pass->to.buffer][i] =
        (GstCLPlane){ .buffer = scratch->buffer, .stride = stride };
  }
  return TRUE;
}

static gboolean
build_passes (StencilOp *self, const GstCLPlanParams *plan_params,
    const StencilOp *previous, GError **error)
{
  GstCLContext *context = plan_params->context;
  const guint64 budget = MIN (SPILL_BUDGET, context->device.limits.max_alloc);

  for (guint i = 0; i < self->passes->len; i++) {
    GstCLStencilPass *pass = &g_array_index (self->passes, GstCLStencilPass, i);
    const GstCLStencilPass *replaced =
        previous->passes != NULL && i < previous->passes->len
        ? &g_array_index (previous->passes, GstCLStencilPass, i)
        : NULL;

    if (!gst_cl_stencil_pass_build (pass, &self->op, plan_params, replaced,
            error) ||
        !gst_cl_scratch_grow (&self->spill,
            gst_cl_stencil_pass_get_spill_size (pass, budget), &previous->spill,
            context, error) ||
        (pass->to.buffer != GST_CL_PASS_BUFFER_OUTPUT &&
            !reserve_target (self, pass, previous, context, error)))
      return FALSE;
  }
  return TRUE;
}

/* Sets how far an output depends on the input, from the @passes for the whole
 * frame. */
static void
measure_halo (StencilOp *self, const GArray *passes, GstCLBorder border)
{
  GstCLBandLayout *band_layout = &self->op.band_layout;
  GstCLBandAxis *axes = band_layout->axes;

  for (guint i = 0; i < passes->len; i++) {
    const GstCLStencilPass *pass = &g_array_index (passes, GstCLStencilPass, i);
    /* How many times larger than the input the pass's target is. */
    const guint growth = gst_cl_sample_format_sample_size (&pass->to.format) /
            gst_cl_sample_format_sample_size (&self->frame.format) +
        (self->frame.format.packing == GST_CL_PACKING_TRIPLES);

    if (pass->to.buffer != GST_CL_PASS_BUFFER_OUTPUT)
      band_layout->scratch_factor = MAX (band_layout->scratch_factor, growth);
    for (guint plane = pass->first_plane; plane < pass->end_plane; plane++) {
      for (guint axis = 0; axis < 2; axis++) {
        const guint own = axis ^ pass->from.transposed;
        const guint reach =
            pass->filters[plane].taps[own] / 2 + pass->margins[plane][own];
        const guint shift =
            gst_cl_sample_layout_field_shift (&self->frame, plane, axis);

        axes[axis].halo = MAX (axes[axis].halo, reach << shift);
      }
    }
  }

  if (self->has_blocks) {
    axes[0].halo = axes[1].halo = gst_cl_regions_largest_block (&self->frame,
        &self->selection, self->block_size);
  } else if (border == GST_CL_BORDER_WRAP) {
    axes[0].halo = band_layout->input.width;
    axes[1].wraps = TRUE;
  }
}

static gboolean
cut_into_bands (StencilOp *self, const GstCLFilterSettings *settings,
    const GstCLPlanParams *plan_params, GError **error)
{
  GstCLBandLayout *band_layout = &self->op.band_layout;
  GstCLBandAxis *axes = band_layout->axes;
  GstCLLayout *band = &self->op.input.layout;
  const GstCLLimits *limits = &plan_params->context->device.limits;
  GstVideoInfo info;

  axes[0] = (GstCLBandAxis){ .size = band->width, .source = 0 };
  axes[1] = (GstCLBandAxis){ .size = band->height, .source = 1 };
  axes[2] = (GstCLBandAxis){ .size = band->batch, .source = 2 };
  band_layout->n_fields = self->frame.n_fields;
  if (self->selection.has_matte)
    band_layout->scratch_factor = gst_cl_matte_get_scratch_factor (band);
  measure_halo (self, self->passes, settings->border);
  if (!gst_cl_band_layout_fit (band_layout, limits,
          plan_params->constraints.in_bands, error))
    return FALSE;

  if (band_layout->n_bands > 1 && band->format == GST_VIDEO_FORMAT_UNKNOWN) {
    gst_cl_layout_init_matrix (band, axes[0].length, axes[1].length,
        axes[2].length, sizeof (gfloat));
  } else if (band_layout->n_bands > 1) {
    gst_video_info_set_format (&info, band->format, axes[0].length,
        axes[1].length);
    gst_cl_layout_init_video (band, &info);
  }
  self->op.input.alignment = sizeof (cl_uint);
  self->op.output = self->op.input;
  return TRUE;
}

/* A pass may transpose the picture, and have 16 bytes to a pixel. */
static gboolean
check_sides (const GstCLLayout *layout, GError **error)
{
  if (MAX (layout->width, layout->height) < MAX_SIDE / 16)
    return TRUE;

  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_LIMIT,
      "A frame of %ux%u cannot be filtered: each side must be shorter than "
      "%d.",
      layout->width, layout->height, MAX_SIDE / 16);
  return FALSE;
}

static void
notice_sweep (StencilOp *self, const GstCLFilterSettings *settings,
    const StencilOp *previous)
{
  g_auto (GstCLPlaneFilter) luma = { 0 };

  gst_cl_plane_filter_init (&luma, settings, &self->frame, 0);
  self->taps_across = luma.taps[0];
  self->options.sweeping = previous->taps_across != 0 &&
      previous->filter == self->filter &&
      (previous->options.sweeping ||
          previous->taps_across != self->taps_across);
}

/* The arguments of gst_cl_stencil_op_new(). */
typedef struct
{
  const GstCLPlanParams *plan_params;
  const GstCLLayout *layout;
  GstVideoColorRange range;
  gboolean fields;
  const GstCLFilterSettings *settings;
  const GstCLSelection *selection;
  const StencilOp *previous;
} Request;

static GstCLOp *
new_op (const Request *request, GstCLAlgorithmOptions options, GError **error)
{
  const GstCLPlanParams *plan_params = request->plan_params;
  const GstCLLayout *layout = request->layout;
  const GstCLFilterSettings *settings = request->settings;
  const GstCLSelection *selection = request->selection;
  const StencilOp *old = request->previous;
  StencilOp *self = g_new0 (StencilOp, 1);
  g_autoptr (GstCLOp) op = &self->op;

  gst_cl_op_init (op, layout, layout);
  op->enqueue = enqueue;
  op->describe = describe;
  op->free = stencil_op_free;
  self->filter = settings->filter;
  self->has_blocks =
      gst_cl_filter_get_code (settings).kind == GST_CL_FILTER_KIND_BLOCKS;
  self->block_size = settings->block_size;
  self->regions.entries =
      g_array_new (FALSE, FALSE, sizeof (GstCLFilterRegion));
  self->region_buffer = old->region_buffer != NULL
      ? gst_cl_constant_buffer_ref (old->region_buffer)
      : gst_cl_constant_buffer_new (plan_params->context);
  self->selection = *selection;
  if (selection->areas != NULL)
    g_array_ref (selection->areas);
  gst_cl_sample_layout_init (&self->frame, layout, request->range,
      request->fields);
  self->options = options;
  notice_sweep (self, settings, old);
  self->options.sweeping &= !plan_params->precedes_tuning;
  self->passes =
      gst_cl_pass_list_new (&self->frame, settings, selection, &self->options);
  if (!check_sides (layout, error) ||
      !cut_into_bands (self, settings, plan_params, error))
    return NULL;

  gst_cl_sample_layout_init (&self->band, &op->input.layout, request->range,
      request->fields);
  if (op->band_layout.n_bands > 1) {
    g_array_unref (self->passes);
    self->passes =
        gst_cl_pass_list_new (&self->band, settings, selection, &self->options);
  }
  if (self->options.sample_image) {
    self->images = gst_cl_input_images_new (op, plan_params, &self->band,
        old->images, error);
    if (self->images == NULL)
      return NULL;
  }
  /* The filter's kernel is built first, so that the plan and errors describe
   * it. */
  if (!build_passes (self, plan_params, old, error) ||
      (self->images != NULL &&
          !gst_cl_input_images_plan_copy (self->images, op, plan_params,
              error)))
    return NULL;
  if (selection->has_matte) {
    self->matte = gst_cl_matte_new (op, plan_params, &self->frame, &self->band,
        old->matte, error);
    if (self->matte == NULL)
      return NULL;
  }
  return g_steal_pointer (&op);
}

GstCLOp *
gst_cl_stencil_op_new (const GstCLPlanParams *plan_params,
    const GstCLLayout *layout, GstVideoColorRange range, gboolean fields,
    const GstCLFilterSettings *settings, const GstCLSelection *selection,
    const GstCLOp *previous, GError **error)
{
  static const StencilOp none;
  const Request request = { plan_params, layout, range, fields, settings,
    selection, previous != NULL ? (const StencilOp *) previous : &none };
  const GstCLAlgorithmOptions portable = {
    .limits = &plan_params->context->device.limits,
    .tile_size = plan_params->constraints.tile_size,
    .sample_image = settings->sampling == GST_CL_SAMPLING_IMAGE,
  };
  GstCLAlgorithmOptions fastest = portable;
  GstCLSampleLayout frame;

  gst_cl_sample_layout_init (&frame, layout, range, fields);
  if (gst_cl_algorithm_options_speed_up (&fastest, &frame, settings,
          gst_cl_selection_is_confined (selection))) {
    g_autoptr (GError) failure = NULL;
    GstCLOp *op = new_op (&request, fastest, &failure);

    if (op != NULL)
      return op;
    GST_INFO ("using slower kernels instead: %s", failure->message);
  }
  return new_op (&request, portable, error);
}

GstCLMatte *
gst_cl_stencil_op_get_matte (GstCLOp *op)
{
  return ((StencilOp *) op)->matte;
}
