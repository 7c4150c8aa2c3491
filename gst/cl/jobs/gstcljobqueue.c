/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcljobqueue.h"

#define GST_CAT_DEFAULT gst_cl_job_debug

/* One job each in upload, kernel and download, and one being enqueued. */
#define MAX_JOBS_IN_FLIGHT 4

static void
release_input (gpointer data, gpointer context)
{
  GstCLBinding *input = data;

  gst_cl_context_finish_event (context, &input->last_read);
  gst_cl_binding_free (input);
}

GstCLJobQueue *
gst_cl_job_queue_new (GstCLContext *context, GstCLStats *stats,
    GstCLErrorSink *error_sink)
{
  GstCLJobQueue *self = g_new0 (GstCLJobQueue, 1);

  self->context = gst_object_ref (context);
  self->stats = gst_cl_stats_ref (stats);
  gst_cl_error_sink_replace (&self->error_sink, error_sink);
  self->input_staging.context = context;
  self->output_staging.context = context;
  self->releaser = g_thread_pool_new (release_input, context, 1, FALSE, NULL);
  return self;
}

void
gst_cl_job_queue_free (GstCLJobQueue *job_queue)
{
  gst_cl_job_queue_drain (job_queue, NULL);
  g_thread_pool_free (job_queue->releaser, FALSE, TRUE);
  gst_cl_staging_clear (&job_queue->input_staging);
  gst_cl_staging_clear (&job_queue->output_staging);
  gst_cl_fence_replace (&job_queue->history, NULL);
  gst_cl_error_sink_replace (&job_queue->error_sink, NULL);
  gst_cl_stats_unref (job_queue->stats);
  gst_object_unref (job_queue->context);
  g_free (job_queue);
}

void
gst_cl_job_queue_depend_on (GstCLJobQueue *job_queue, GstCLJobQueue *other)
{
  g_autoptr (GstCLFence) both = gst_cl_fence_new ();

  gst_cl_fence_add_dependency (both, job_queue->history);
  gst_cl_fence_add_dependency (both, other->history);
  gst_cl_fence_replace (&job_queue->history, both);
}

static gboolean
retire_oldest (GstCLJobQueue *self, GError **error)
{
  g_autoptr (GstCLFence) job = g_queue_pop_head (&self->jobs);

  return gst_cl_fence_wait (job, self->context, error);
}

gboolean
gst_cl_job_queue_drain (GstCLJobQueue *job_queue, GError **error)
{
  gboolean succeeded = TRUE;

  while (job_queue->jobs.length > 0)
    succeeded &= retire_oldest (job_queue, succeeded ? error : NULL);
  return succeeded;
}

gboolean
gst_cl_job_queue_has_failed (GstCLJobQueue *job_queue)
{
  return !gst_cl_fence_peek (job_queue->history, NULL);
}

/* Waits for room. Also retires finished jobs, so that a failure is reported
 * early. */
static gboolean
begin_job (GstCLJobQueue *self, GstCLCommands *commands, GError **error)
{
  while (self->jobs.length == MAX_JOBS_IN_FLIGHT ||
      (self->jobs.length > 0 &&
          gst_cl_fence_is_signaled (g_queue_peek_head (&self->jobs)))) {
    if (!retire_oldest (self, error))
      return FALSE;
  }
  gst_cl_commands_init (commands, self->context->kernel_queue, self->stats);
  commands->error_sink = self->error_sink;
  return TRUE;
}

gboolean
gst_cl_job_queue_submit (GstCLJobQueue *job_queue, GstCLOp *op,
    GstBuffer *input, GstBuffer *output, gboolean download, GError **error)
{
  g_auto (GstCLCommands) commands = { 0 };
  g_autoptr (GstCLBinding) from = NULL;
  g_autoptr (GstCLBinding) to = NULL;

  if (!begin_job (job_queue, &commands, error))
    return FALSE;

  gst_cl_fence_add_dependency (commands.fence, job_queue->history);
  from = gst_cl_binding_new (input, &op->input,
      op->reads_host ? GST_CL_ACCESS_READ_HOST_OR_DEVICE : GST_CL_ACCESS_READ,
      &job_queue->input_staging, &commands, error);
  if (from == NULL)
    return FALSE;
  if (output != NULL) {
    to = gst_cl_binding_new (output, &op->output, GST_CL_ACCESS_WRITE,
        &job_queue->output_staging, &commands, error);
    if (to == NULL)
      return FALSE;
  }

  const gboolean queued = op->enqueue (op, &commands, from->planes,
                              to != NULL ? to->planes : NULL, error) &&
      (to == NULL || gst_cl_binding_fill_spare_rows (to, &commands, error)) &&
      gst_cl_commands_flush (&commands, error);
  gst_cl_binding_end (from, &commands);
  if (to != NULL)
    gst_cl_binding_end (to, &commands);

  gst_cl_fence_replace (&job_queue->history, commands.fence);
  GST_LOG ("job %p: %s, behind %u in flight", (gpointer) commands.fence,
      queued ? "submitted" : "failed", job_queue->jobs.length);

  g_autoptr (GstCLFence) job = gst_cl_fence_new ();
  gst_cl_fence_add_dependency (job, commands.fence);
  if (!queued ||
      (to != NULL &&
          !gst_cl_binding_finish_output (to, &commands, download, job,
              error))) {
    /* The commands that were enqueued still use both buffers. */
    clFinish (commands.queue);
    gst_cl_context_wait_event (job_queue->context, commands.last);
    return FALSE;
  }

  g_queue_push_tail (&job_queue->jobs, gst_cl_fence_ref (job));
  /* A second job on a huge matrix would hold too much memory. */
  if (from->route != GST_CL_ROUTE_RESIDENT &&
      gst_cl_layout_is_huge_matrix (&op->input.layout))
    return gst_cl_job_queue_drain (job_queue, error);
  if (from->holds_buffer) {
    gst_cl_event_replace (&from->last_read, commands.last);
    if (gst_cl_event_has_ended (commands.last))
      release_input (g_steal_pointer (&from), job_queue->context);
    else
      g_thread_pool_push (job_queue->releaser, g_steal_pointer (&from), NULL);
  }
  return TRUE;
}

gboolean
gst_cl_job_queue_upload (GstCLJobQueue *job_queue, GstMemory *memory,
    GError **error)
{
  g_auto (GstCLCommands) commands = { 0 };
  GstCLPlane plane;

  if (!begin_job (job_queue, &commands, error) ||
      !gst_cl_memory_begin (memory, GST_CL_ACCESS_READ, &commands, &plane,
          error))
    return FALSE;
  g_queue_push_tail (&job_queue->jobs, gst_cl_fence_ref (commands.fence));
  return TRUE;
}

gboolean
gst_cl_job_queue_download (GstCLJobQueue *job_queue, GstMemory *memory,
    GError **error)
{
  g_auto (GstCLCommands) commands = { 0 };

  if (!begin_job (job_queue, &commands, error) ||
      !gst_cl_memory_download (memory, &commands, commands.fence, error))
    return FALSE;
  g_queue_push_tail (&job_queue->jobs, gst_cl_fence_ref (commands.fence));
  return TRUE;
}
