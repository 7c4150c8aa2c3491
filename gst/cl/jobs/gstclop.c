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

/* Returns device memory for an operand, and its @planes. It is never
 * initialised, so the host commits only the few pages that the kernels touch.
 */
static cl_mem
new_scratch (GstCLContext *context, const GstCLLayout *layout,
    GstCLPlane *planes, GError **error)
{
  cl_mem buffer = gst_cl_context_new_buffer (context, layout->size, error);

  for (guint i = 0; i < layout->n_planes; i++)
    planes[i] = (GstCLPlane){
      .buffer = buffer,
      .offset = layout->planes[i].offset,
      .stride = layout->planes[i].stride,
    };
  return buffer;
}

static gboolean
run_on_scratch (GstCLOp *op, gboolean has_output, GstCLContext *context,
    cl_command_queue queue, GError **error)
{
  GstCLPlane input[GST_VIDEO_MAX_PLANES] = { 0 };
  GstCLPlane output[GST_VIDEO_MAX_PLANES] = { 0 };
  GstCLStats *discarded_stats = gst_cl_stats_new ();
  g_auto (GstCLCommands) commands = { 0 };

  gst_cl_commands_init (&commands, queue, discarded_stats);
  commands.is_warm_up = TRUE;

  const gboolean finished =
      new_scratch (context, &op->input.layout, input, error) != NULL &&
      (!has_output ||
          new_scratch (context, &op->output.layout, output, error) != NULL) &&
      op->enqueue (op, &commands, input, has_output ? output : NULL, error) &&
      gst_cl_commands_flush (&commands, error) &&
      gst_cl_fence_wait (commands.fence, context, error);

  /* After a failure, the commands that were enqueued may still be running. */
  if (!finished)
    clFinish (queue);
  g_clear_pointer (&input[0].buffer, clReleaseMemObject);
  g_clear_pointer (&output[0].buffer, clReleaseMemObject);
  gst_cl_stats_unref (discarded_stats);
  return finished;
}

static gboolean
run_loaders (GstCLOp *op, GstCLContext *context, cl_command_queue queue,
    GError **error)
{
  for (GstCLOp *loader = op->loader; loader != NULL; loader = loader->loader) {
    if (!run_on_scratch (loader, FALSE, context, queue, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_cl_op_warm_up (GstCLOp *op, GstCLContext *context, GError **error)
{
  cl_command_queue queue = gst_cl_context_new_queue (context, error);

  if (queue == NULL)
    return FALSE;

  const gboolean finished = run_loaders (op, context, queue, error) &&
      run_on_scratch (op, TRUE, context, queue, error);
  clReleaseCommandQueue (queue);
  return finished;
}
