/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclpacker.h"

#include "gstclsources.h"

static guint
count_panels (const GstCLPackShape *shape)
{
  return gst_cl_div_up (shape->columns, shape->packing.width);
}

guint64
gst_cl_pack_shape_get_count (const GstCLPackShape *shape)
{
  return shape->packing.depth * shape->packing.width * count_panels (shape);
}

guint64
gst_cl_pack_shape_get_size (const GstCLPackShape *shape)
{
  return gst_cl_pack_shape_get_count (shape) * shape->batch *
      (shape->widen ? sizeof (gfloat) : shape->number_size);
}

gboolean
gst_cl_pack_shape_has_same_input (const GstCLPackShape *a,
    const GstCLPackShape *b)
{
  return a->rows == b->rows && a->columns == b->columns &&
      a->batch == b->batch && a->number_size == b->number_size;
}

gboolean
gst_cl_packer_init (GstCLPacker *packer, const GstCLPlanParams *plan_params,
    const GstCLPackShape *shape, GError **error)
{
  g_autofree gchar *options =
      g_strdup_printf ("-DBITS=%s -DWIDEN=%d -DORDER=%d -DTF32_PARTS=%u",
          shape->number_size == 2       ? "ushort"
              : shape->number_size == 4 ? "uint"
                                        : "ulong",
          shape->widen, shape->packing.order, shape->packing.tf32_parts);
  const GstCLProgramSources sources = {
    .before = { gst_cl_source_common },
    .options = options,
  };
  GstCLPlanParams any_tile = *plan_params;

  gst_cl_constraints_make_auxiliary (&any_tile.constraints);
  *packer = (GstCLPacker){
    .context = plan_params->context,
    .shape = *shape,
    .kernel = gst_cl_tiled_kernel_new (&any_tile, &gst_cl_matmul_pack_tiling,
        &sources, error),
  };
  return packer->kernel != NULL;
}

void
gst_cl_packer_clear (GstCLPacker *packer)
{
  g_clear_pointer (&packer->kernel, gst_cl_tiled_kernel_free);
}

gboolean
gst_cl_packer_enqueue (GstCLPacker *packer, GstCLCommands *commands,
    const GstCLPlane *source, GstCLScratch *target, GError **error)
{
  const GstCLPackShape *shape = &packer->shape;
  const GstCLPanelLayout *packing = &shape->packing;

  if (!gst_cl_scratch_grow (target, gst_cl_pack_shape_get_size (shape), NULL,
          packer->context, error))
    return FALSE;

  const guint run = packer->context->device.limits.family == GST_CL_FAMILY_CPU
      ? 16
      : 16 / shape->number_size;
  const guint64 all_runs = gst_cl_div_up (packing->width, run) *
      packing->depth * count_panels (shape) * shape->batch;
  const guint runs_in_group = packer->kernel->plan.tile_width;
  const guint64 groups = gst_cl_div_up (all_runs, runs_in_group);
  const GstCLKernelArg arguments[] = {
    GST_CL_KERNEL_ARG (cl_mem, source->buffer),
    GST_CL_KERNEL_ARG (cl_ulong, source->offset / shape->number_size),
    GST_CL_KERNEL_ARG (cl_ulong, shape->rows),
    GST_CL_KERNEL_ARG (cl_uint, shape->columns),
    GST_CL_KERNEL_ARG (cl_ulong, shape->transposed ? 1 : shape->columns),
    GST_CL_KERNEL_ARG (cl_ulong, shape->transposed ? shape->rows : 1),
    GST_CL_KERNEL_ARG (cl_mem, target->buffer),
    GST_CL_KERNEL_ARG (cl_uint, packing->width),
    GST_CL_KERNEL_ARG (cl_ulong, packing->depth),
    GST_CL_KERNEL_ARG (cl_uint, count_panels (shape)),
    GST_CL_KERNEL_ARG (cl_ulong, all_runs),
  };
  const GstCLGrid grid =
      gst_cl_grid_fold (groups, (guint64) runs_in_group * run * 16);

  return gst_cl_tiled_kernel_launch (packer->kernel, commands, arguments,
      G_N_ELEMENTS (arguments), &grid, error);
}
