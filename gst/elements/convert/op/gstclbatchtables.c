/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclbatchtables.h"

#include <string.h>

#include "gstclsources.h"

/* Roughly the operations for one tap. */
#define TAP_COST 64

struct _GstCLBatchTables
{
  GstCLContext *context;
  GstCLTiledKernel *kernel;
  GstCLConstantBuffer *constants;
  GstCLScaleMethod method;
  guint batch_size;
  GstCLPlacement *placements;

  GstCLBatchLayout layout;
  cl_mem buffer;
  guint64 size;
  gboolean is_filled;
};

/* Its picture lies outside the tensor. */
static const GstCLPlacement unused = { { 0, 0, 1, 1 }, { -1, -1, 1, 1 } };

static void
fill_plan (gconstpointer shape, const GstCLTileCandidate *candidate,
    GstCLPlan *plan)
{
  plan->kernel = "convert_batch_tables";
  plan->source = gst_cl_source_convert_batch_tables;
  plan->tile_height = 1;
  if (candidate->limits->family == GST_CL_FAMILY_GPU)
    plan->group_size = MIN (candidate->size, candidate->max_group_size);
}

GstCLBatchTables *
gst_cl_batch_tables_new (GstCLOp *op, const GstCLPlanParams *plan_params,
    const GstCLConvertParams *params, gboolean pads_taps,
    GstCLConstantBuffer *constants, GError **error)
{
  const GstCLTiling tiling = {
    .fill_plan = fill_plan,
    .preferred_size = 128,
    .preference = "Most tables have only a few hundred entries.",
    .useful_size = GST_CL_MAX_TILE_SIZE,
  };
  g_autofree gchar *options =
      g_strdup_printf ("-DMETHOD=%u -DPADS_TAPS=%d", params->method, pads_taps);
  const GstCLProgramSources sources = {
    .before = { gst_cl_source_common, gst_cl_source_gstclscalemethod,
        gst_cl_source_gstclscalefilter, gst_cl_source_convert_tables },
    .options = options,
  };
  GstCLPlanParams untiled = *plan_params;

  gst_cl_constraints_make_auxiliary (&untiled.constraints);

  GstCLTiledKernel *kernel =
      gst_cl_op_new_kernel (op, &untiled, &tiling, &sources, error);
  if (kernel == NULL)
    return NULL;

  GstCLBatchTables *self = g_new0 (GstCLBatchTables, 1);
  self->context = gst_object_ref (plan_params->context);
  self->kernel = kernel;
  self->constants = constants;
  self->batch_size = params->tensor.batch_size;
  self->method = params->method;
  self->placements = g_new0 (GstCLPlacement, self->batch_size);
  gst_cl_batch_tables_set_placements (self, NULL, 0);
  return self;
}

void
gst_cl_batch_tables_free (GstCLBatchTables *self)
{
  g_clear_pointer (&self->buffer, clReleaseMemObject);
  gst_cl_tiled_kernel_free (self->kernel);
  gst_object_unref (self->context);
  g_free (self->placements);
  g_free (self);
}

cl_mem
gst_cl_batch_tables_lay_out (GstCLBatchTables *self,
    const GstCLBatchLayout *layout, GError **error)
{
  self->layout = *layout;
  self->is_filled = FALSE;
  if (self->buffer == NULL || layout->size > self->size) {
    g_clear_pointer (&self->buffer, clReleaseMemObject);
    self->size = layout->size;
    self->buffer = gst_cl_context_new_buffer (self->context, self->size, error);
  }
  return self->buffer;
}

void
gst_cl_batch_tables_set_placements (GstCLBatchTables *self,
    const GstCLPlacement *placements, guint count)
{
  for (guint i = 0; i < self->batch_size; i++) {
    const GstCLPlacement *next = i < count ? &placements[i] : &unused;

    self->is_filled &= memcmp (next, &self->placements[i], sizeof *next) == 0;
    self->placements[i] = *next;
  }
}

gdouble
gst_cl_batch_tables_get_work (const GstCLBatchTables *self, gboolean is_direct)
{
  const gdouble taps = gst_cl_scale_method_has_lobes (self->method) ? 6 : 2;
  gdouble area = 0;

  for (guint i = 0; i < self->batch_size; i++) {
    const GstCLPlacement *one = &self->placements[i];

    area += MAX ((gdouble) one->source.w / one->target.w, 1) *
        MAX ((gdouble) one->source.h / one->target.h, 1);
  }
  return area / self->batch_size * taps * (is_direct ? taps : 1);
}

gboolean
gst_cl_batch_tables_fill (GstCLBatchTables *self, GstCLCommands *commands,
    GError **error)
{
  if (self->is_filled)
    return TRUE;

  cl_mem placements =
      gst_cl_constant_buffer_update (self->constants, self->placements,
          self->batch_size * sizeof (GstCLPlacement), commands, error);
  if (placements == NULL)
    return FALSE;

  const GstCLTableSlot *slots = self->layout.slots;
  const GstCLKernelArg arguments[] = {
    GST_CL_KERNEL_ARG (cl_mem, placements),
    GST_CL_KERNEL_ARG (cl_mem, self->buffer),
    GST_CL_KERNEL_ARG (cl_uint, self->layout.sampling.entry_words),
    { sizeof *slots, &slots[0] },
    { sizeof *slots, &slots[1] },
    { sizeof *slots, &slots[2] },
    { sizeof *slots, &slots[3] },
  };
  const guint tile = self->kernel->plan.tile_width;
  cl_int length = 0;

  for (guint i = 0; i < G_N_ELEMENTS (self->layout.slots); i++)
    length = MAX (length, slots[i].table.weights - slots[i].table.firsts);

  const GstCLGrid grid = {
    .groups = { gst_cl_div_up (length, tile), G_N_ELEMENTS (self->layout.slots),
        self->batch_size },
    .group_cost = (guint64) tile * TAP_COST * self->layout.entry_words / length,
    .is_followed = TRUE,
  };
  self->is_filled = gst_cl_tiled_kernel_launch (self->kernel, commands,
      arguments, G_N_ELEMENTS (arguments), &grid, error);
  return self->is_filled;
}
