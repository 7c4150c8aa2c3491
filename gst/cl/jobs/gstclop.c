/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclop.h"

void
gst_cl_op_init (GstCLOp *op, const GstCLLayout *input,
    const GstCLLayout *output)
{
  op->band_layout =
      (GstCLBandLayout){ .input = *input, .output = *output, .n_bands = 1 };
  op->input = (GstCLOperand){ .layout = *input, .alignment = 1 };
  op->output = (GstCLOperand){ .layout = *output, .alignment = 1 };
}

void
gst_cl_op_free (GstCLOp *op)
{
  op->free (op);
}

GstCLTiledKernel *
gst_cl_op_new_kernel (GstCLOp *op, const GstCLPlanParams *params,
    const GstCLTiling *tiling, const GstCLProgramSources *sources,
    GError **error)
{
  GstCLTiledKernel *kernel =
      gst_cl_tiled_kernel_new (params, tiling, sources, error);

  if (kernel == NULL)
    return NULL;
  if (op->plan == NULL || kernel->plan.local_memory > op->plan->local_memory)
    op->plan = &kernel->plan;
  op->max_group_size = MAX (op->max_group_size, kernel->plan.group_size);
  return kernel;
}
