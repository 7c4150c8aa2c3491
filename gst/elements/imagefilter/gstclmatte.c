/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclmatte.h"

#include <math.h>

#include "gst/cl/memory/gstclconstantbuffer.h"
#include "gst/cl/memory/gstclscratch.h"
#include "gstclsources.h"

/* Shares are kept for luma, and for chroma if that is subsampled. */
#define MAX_GRIDS 2

struct _GstCLMatte
{
  GstCLOp loader;
  GstCLContext *context;
  const GstCLSampleLayout *frame;
  const GstCLSampleLayout *band;
  GstCLTiledKernel *load_kernel;
  GstCLTiledKernel *shares_kernel;

  GstCLMatteFormat format;
  gboolean is_in_use;
  GstCLScratch values;
  guint n_grids;
  GstCLScratch shares[MAX_GRIDS];
  /* Of the whole frame, since the rows of a band may wrap around. */
  GstCLRegionList regions;
  GstCLConstantBuffer *region_buffer;
};

/* Matches Placement in matte-shares.cl, which explains the members. */
typedef struct
{
  cl_long2 start;
  cl_long2 step;
  cl_int2 size;
  cl_int2 corner;
  cl_int2 shift;
  cl_int2 rounding;
  cl_int frame_rows;
} Placement;

/* clang-format off */
#define PLACEMENT_ARGUMENTS(placement) \
  { sizeof (cl_long4), &(placement).start }, \
  { sizeof (cl_int8), &(placement).size }, \
  { sizeof (cl_int), &(placement).frame_rows }
/* clang-format on */

static gboolean
enqueue_load (GstCLOp *loader, GstCLCommands *commands, const GstCLPlane *input,
    const GstCLPlane *output, GError **error)
{
  GstCLMatte *self = (GstCLMatte *) loader;
  const GstCLPlan *plan = &self->load_kernel->plan;
  const GstCLLayout *layout = &self->format.layout;
  const cl_int2 size = { { (cl_int) layout->width, (cl_int) layout->height } };
  const GstCLKernelArg arguments[] = {
    GST_CL_KERNEL_ARG (cl_mem, input->buffer),
    GST_CL_KERNEL_ARG (cl_long, (cl_long) input->offset),
    GST_CL_KERNEL_ARG (cl_long, (cl_long) input->stride),
    GST_CL_KERNEL_ARG (cl_int, self->format.type),
    GST_CL_KERNEL_ARG (cl_float, self->format.black),
    GST_CL_KERNEL_ARG (cl_float, self->format.range),
    GST_CL_KERNEL_ARG (cl_mem, self->values.buffer),
    { sizeof size, &size },
  };
  const GstCLGrid grid = {
    .groups = { gst_cl_div_up (layout->width, plan->tile_width),
        gst_cl_div_up (layout->height, plan->tile_height), 1 },
    .group_cost = (guint64) plan->tile_width * plan->tile_height * 16,
  };

  return gst_cl_tiled_kernel_launch (self->load_kernel, commands, arguments,
      G_N_ELEMENTS (arguments), &grid, error);
}

gboolean
gst_cl_matte_set_format (GstCLMatte *matte, const GstCLMatteFormat *format,
    GError **error)
{
  matte->is_in_use = format != NULL;
  if (format == NULL)
    return TRUE;

  const GstCLLayout *layout = &format->layout;
  const guint64 size =
      (guint64) layout->width * layout->height * sizeof (cl_float);

  matte->format = *format;
  matte->loader.input.layout = *layout;
  matte->loader.input.alignment =
      format->type == GST_CL_MATTE_FLOATS ? sizeof (cl_float) : 1;
  return gst_cl_limits_check_alloc (&matte->context->device.limits,
             MAX (size, layout->size), "As float32, the matte", error) &&
      gst_cl_scratch_grow (&matte->values, size, NULL, matte->context, error);
}

static Placement
place (const GstCLMatte *self, guint index, const gint64 band_start[2],
    guint field)
{
  const GstCLSampleLayout *frame = self->frame;
  const GstCLSamplePlane *plane = &self->band->planes[index];
  const guint matte_size[2] = { self->format.layout.width,
    self->format.layout.height };
  Placement placement = {
    .size = { { (cl_int) plane->size[0],
        (cl_int) gst_cl_sample_layout_field_rows (frame, plane->size[1],
            field) } },
    .frame_rows = (cl_int) gst_cl_sample_layout_field_rows (frame,
        frame->planes[index].size[1], field),
  };

  for (guint axis = 0; axis < 2; axis++) {
    const guint shift = gst_cl_sample_layout_field_shift (frame, index, axis);
    const guint first = axis == 1 ? field : 0;
    const gdouble scale =
        (gdouble) matte_size[axis] / frame->planes[0].size[axis];
    /* Halfway between the first and the last luma pixel of the first sample. */
    const gdouble centre =
        first + 0.5 + ((1U << shift) - (axis == 1 ? frame->n_fields : 1)) / 2.0;

    placement.start.s[axis] = llround ((centre * scale - 0.5) * 0x1p32);
    placement.step.s[axis] = llround ((1U << shift) * scale * 0x1p32);
    placement.corner.s[axis] = (cl_int) (band_start[axis] >> shift);
    placement.shift.s[axis] = (cl_int) shift;
    placement.rounding.s[axis] =
        (1 << shift) - 1 - (cl_int) (first << plane->shift[axis]);
  }
  return placement;
}

/* Sets @buffer to the table of the regions, if there are any. */
static gboolean
upload_regions (GstCLMatte *self, const GstCLSelection *selection,
    GstCLCommands *commands, cl_mem *buffer, GError **error)
{
  const guint *size = self->frame->planes[0].size;
  const GstCLBand whole = { self->frame, .length = { size[0], size[1] } };
  const GArray *entries = self->regions.entries;

  gst_cl_region_list_fill (&self->regions, selection, &whole, FALSE, 0);
  if (entries->len == 0)
    return TRUE;
  *buffer = gst_cl_constant_buffer_update (self->region_buffer, entries->data,
      entries->len * sizeof (GstCLFilterRegion), commands, error);
  return *buffer != NULL;
}

gboolean
gst_cl_matte_enqueue (GstCLMatte *matte, GstCLCommands *commands,
    const GstCLSelection *selection, const gint64 band_start[2], guint field,
    GError **error)
{
  const GstCLPlan *plan = &matte->shares_kernel->plan;
  const GstCLLayout *layout = &matte->format.layout;
  const Placement luma = place (matte, 0, band_start, field);
  const Placement chroma = place (matte, matte->n_grids - 1, band_start, field);
  const cl_int2 size = { { matte->is_in_use ? (cl_int) layout->width : 0,
      (cl_int) layout->height } };
  cl_mem regions = NULL;

  if (luma.size.s[1] == 0)
    return TRUE;
  if (!upload_regions (matte, selection, commands, &regions, error))
    return FALSE;

  const GstCLKernelArg arguments[] = {
    GST_CL_KERNEL_ARG (cl_mem, matte->values.buffer),
    { sizeof size, &size },
    GST_CL_KERNEL_ARG (cl_mem, matte->shares[0].buffer),
    PLACEMENT_ARGUMENTS (luma),
    GST_CL_KERNEL_ARG (cl_mem, matte->shares[1].buffer),
    PLACEMENT_ARGUMENTS (chroma),
    GST_CL_KERNEL_ARG (cl_mem, regions),
    GST_CL_KERNEL_ARG (cl_int, (cl_int) matte->regions.n_selected),
    GST_CL_KERNEL_ARG (cl_int, (cl_int) selection->feather),
    GST_CL_KERNEL_ARG (cl_int, selection->invert),
  };
  const GstCLGrid grid = {
    .groups = { gst_cl_div_up (luma.size.s[0], (guint64) 4 * plan->tile_width),
        gst_cl_div_up (luma.size.s[1], plan->tile_height), matte->n_grids },
    .group_cost = (guint64) plan->tile_width * plan->tile_height * 16 *
        (4 + matte->regions.n_selected),
    .is_followed = TRUE,
  };

  return gst_cl_tiled_kernel_launch (matte->shares_kernel, commands, arguments,
      G_N_ELEMENTS (arguments), &grid, error);
}

cl_mem
gst_cl_matte_get_shares (const GstCLMatte *matte, guint plane)
{
  return matte->shares[MIN (plane, matte->n_grids - 1)].buffer;
}

guint
gst_cl_matte_get_scratch_factor (const GstCLLayout *frame)
{
  const GstCLPlaneLayout *luma = &frame->planes[0];

  return gst_cl_div_up (sizeof (cl_float) << luma->x_shift, luma->element_size);
}

void
gst_cl_matte_free (GstCLMatte *matte)
{
  g_clear_pointer (&matte->load_kernel, gst_cl_tiled_kernel_free);
  g_clear_pointer (&matte->shares_kernel, gst_cl_tiled_kernel_free);
  gst_cl_scratch_clear (&matte->values);
  for (guint i = 0; i < MAX_GRIDS; i++)
    gst_cl_scratch_clear (&matte->shares[i]);
  g_array_unref (matte->regions.entries);
  gst_cl_constant_buffer_unref (matte->region_buffer);
  g_free (matte);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLMatte, gst_cl_matte_free)

typedef struct
{
  const gchar *kernel;
  const gchar *source;
  guint tile_height;
  guint item_height;
} Program;

static void
describe (gconstpointer data, const GstCLTileCandidate *candidate,
    GstCLPlan *plan)
{
  const Program *program = data;

  plan->kernel = program->kernel;
  plan->source = program->source;
  plan->tile_width = 64;
  plan->tile_height = program->tile_height;
  plan->item_height = program->item_height;
  if (candidate->limits->family == GST_CL_FAMILY_GPU)
    plan->group_size = MIN (candidate->max_group_size, 128);
}

/* These kernels are not what the plan describes, or tile-size forces. */
static GstCLTiledKernel *
new_kernel (const Program *program, GstCLOp *op, GstCLPlanParams plan_params,
    GError **error)
{
  const GstCLTiling tiling = { .fill_plan = describe,
    .shape = program,
    .preferred_size = 1,
    .preference = "" };
  const GstCLProgramSources sources = { .before = { gst_cl_source_common,
                                            gst_cl_source_regions } };

  gst_cl_constraints_make_auxiliary (&plan_params.constraints);
  return gst_cl_op_new_kernel (op, &plan_params, &tiling, &sources, error);
}

static gboolean
reserve_shares (GstCLMatte *self, const GstCLMatte *previous, GError **error)
{
  for (guint i = 0; i < self->n_grids; i++) {
    const guint *size = self->band->planes[i].size;

    if (!gst_cl_scratch_grow (&self->shares[i],
            gst_cl_round_up (size[0], 4) * sizeof (cl_float) *
                gst_cl_sample_layout_field_rows (self->band, size[1], 0),
            previous != NULL ? &previous->shares[i] : NULL, self->context,
            error))
      return FALSE;
  }
  return previous == NULL ||
      gst_cl_scratch_grow (&self->values, previous->values.size,
          &previous->values, self->context, error);
}

GstCLMatte *
gst_cl_matte_new (GstCLOp *op, const GstCLPlanParams *plan_params,
    const GstCLSampleLayout *frame, const GstCLSampleLayout *band,
    const GstCLMatte *previous, GError **error)
{
  static const Program load = { "matte_load", gst_cl_source_matte_load, 4, 1 };
  static const Program shares = { "matte_shares", gst_cl_source_matte_shares,
    32, 16 };
  const guint *shift = band->planes[band->n_planes - 1].shift;
  g_autoptr (GstCLMatte) self = g_new0 (GstCLMatte, 1);
  /* For a warm-up, which has no matte. */
  GstCLMatteFormat one_byte = { .range = 1 };

  self->loader.enqueue = enqueue_load;
  self->context = plan_params->context;
  self->frame = frame;
  self->band = band;
  self->n_grids = shift[0] + shift[1] > 0 ? 2 : 1;
  self->regions.entries =
      g_array_new (FALSE, FALSE, sizeof (GstCLFilterRegion));
  self->region_buffer = previous != NULL
      ? gst_cl_constant_buffer_ref (previous->region_buffer)
      : gst_cl_constant_buffer_new (self->context);
  gst_cl_layout_init_matrix (&one_byte.layout, 1, 1, 1, 1);

  self->load_kernel = new_kernel (&load, op, *plan_params, error);
  if (self->load_kernel != NULL)
    self->shares_kernel = new_kernel (&shares, op, *plan_params, error);
  if (self->shares_kernel == NULL || !reserve_shares (self, previous, error) ||
      !gst_cl_matte_set_format (self, &one_byte, error))
    return NULL;
  op->loader = &self->loader;
  return g_steal_pointer (&self);
}
