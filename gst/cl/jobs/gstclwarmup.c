/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclwarmup.h"

/* Device memory for an operand. It is never initialised, so the host commits
 * only the few pages that the kernels touch. */
typedef struct
{
  cl_mem buffer;
  GstCLPlane planes[GST_VIDEO_MAX_PLANES];
} Scratch;

static void
scratch_clear (Scratch *scratch)
{
  g_clear_pointer (&scratch->buffer, clReleaseMemObject);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Scratch, scratch_clear)

static gboolean
scratch_init (Scratch *scratch, const GstCLLayout *layout,
    GstCLContext *context, GError **error)
{
  scratch->buffer = gst_cl_context_new_buffer (context, layout->size, error);
  for (guint i = 0; i < layout->n_planes; i++)
    scratch->planes[i] = (GstCLPlane){
      .buffer = scratch->buffer,
      .offset = layout->planes[i].offset,
      .stride = layout->planes[i].stride,
    };
  return scratch->buffer != NULL;
}

static gboolean
run_on_scratch (GstCLOp *op, gboolean has_output, GstCLContext *context,
    cl_command_queue queue, GError **error)
{
  g_auto (Scratch) input = { 0 };
  g_auto (Scratch) output = { 0 };

  if (!scratch_init (&input, &op->input.layout, context, error) ||
      (has_output &&
          !scratch_init (&output, &op->output.layout, context, error)))
    return FALSE;

  GstCLStats *discarded_stats = gst_cl_stats_new ();
  GstCLCommands commands;

  gst_cl_commands_init (&commands, queue, discarded_stats);
  commands.is_warm_up = TRUE;
  op->is_warming_up = TRUE;
  const gboolean finished = op->enqueue (op, &commands, input.planes,
                                has_output ? output.planes : NULL, error) &&
      gst_cl_commands_flush (&commands, error) &&
      gst_cl_fence_wait (commands.fence, context, error);
  op->is_warming_up = FALSE;

  /* After a failure, the commands that were enqueued may still be running. */
  if (!finished)
    clFinish (queue);
  gst_cl_commands_clear (&commands);
  gst_cl_stats_unref (discarded_stats);
  return finished;
}

gboolean
gst_cl_op_warm_up (GstCLOp *op, GstCLContext *context, GError **error)
{
  cl_int status;
  cl_command_queue queue =
      clCreateCommandQueue (context->handle, context->device.id, 0, &status);

  if (!gst_cl_check (status, "create a command queue", error))
    return FALSE;

  const gboolean finished =
      (op->loader == NULL ||
          run_on_scratch (op->loader, FALSE, context, queue, error)) &&
      run_on_scratch (op, TRUE, context, queue, error);
  clReleaseCommandQueue (queue);
  return finished;
}
