#include "gstclexecutor.h"

#include "gstclbinding.h"

/* One each in upload, kernel and download, and one being queued. */
#define MAX_JOBS_IN_FLIGHT 4

typedef struct
{
  cl_event computed;
  /* The download if one was queued, else @computed. */
  cl_event done;
  /* Input that the device reads in place, or NULL. */
  GstCLBinding *input;
} Job;

struct _GstCLExecutor
{
  GstCLContext *context;
  GstCLCounters *counters;
  GstCLStaging input_staging;
  GstCLStaging output_staging;
  GThreadPool *retirer;

  GMutex lock;
  GCond retired;
  guint in_flight;
  GError *failure;
};

static void
retire (gpointer data, gpointer user_data)
{
  Job *job = data;
  GstCLExecutor *self = user_data;
  g_autoptr (GError) error = NULL;

  if (gst_cl_context_wait (self->context, job->computed, &error))
    gst_cl_context_wait (self->context, job->done, &error);
  g_clear_pointer (&job->input, gst_cl_binding_free);
  clReleaseEvent (job->computed);
  clReleaseEvent (job->done);
  g_free (job);

  g_mutex_lock (&self->lock);
  if (self->failure == NULL)
    self->failure = g_steal_pointer (&error);
  self->in_flight--;
  g_cond_signal (&self->retired);
  g_mutex_unlock (&self->lock);
}

GstCLExecutor *
gst_cl_executor_new (GstCLContext *context, GstCLCounters *counters)
{
  GstCLExecutor *self = g_new0 (GstCLExecutor, 1);

  self->context = gst_object_ref (context);
  self->counters = gst_cl_counters_ref (counters);
  self->input_staging.context = context;
  self->output_staging.context = context;
  self->retirer = g_thread_pool_new (retire, self, 1, FALSE, NULL);
  g_mutex_init (&self->lock);
  g_cond_init (&self->retired);
  return self;
}

void
gst_cl_executor_free (GstCLExecutor *executor)
{
  g_thread_pool_free (executor->retirer, FALSE, TRUE);
  gst_cl_staging_clear (&executor->input_staging);
  gst_cl_staging_clear (&executor->output_staging);
  g_clear_error (&executor->failure);
  g_cond_clear (&executor->retired);
  g_mutex_clear (&executor->lock);
  gst_cl_counters_unref (executor->counters);
  gst_object_unref (executor->context);
  g_free (executor);
}

GstCLContext *
gst_cl_executor_get_context (GstCLExecutor *executor)
{
  return executor->context;
}

GstCLCounters *
gst_cl_executor_get_counters (GstCLExecutor *executor)
{
  return executor->counters;
}

static gboolean
wait_until_at_most (GstCLExecutor *self, guint in_flight, GError **error)
{
  g_mutex_lock (&self->lock);
  while (self->in_flight > in_flight)
    g_cond_wait (&self->retired, &self->lock);
  GError *failure = g_steal_pointer (&self->failure);
  g_mutex_unlock (&self->lock);

  if (failure == NULL)
    return TRUE;
  g_propagate_error (error, failure);
  return FALSE;
}

gboolean
gst_cl_executor_drain (GstCLExecutor *executor, GError **error)
{
  return wait_until_at_most (executor, 0, error);
}

static void
submit (GstCLExecutor *self, Job *job)
{
  g_mutex_lock (&self->lock);
  self->in_flight++;
  g_mutex_unlock (&self->lock);

  if (gst_cl_event_status (job->done) == CL_COMPLETE)
    retire (job, self);
  else
    g_thread_pool_push (self->retirer, job, NULL);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLBinding, gst_cl_binding_free)

gboolean
gst_cl_executor_run (GstCLExecutor *executor, GstCLOp *op, GstBuffer *input,
    GstBuffer *output, gboolean download, GError **error)
{
  g_auto (GstCLCommands) commands = { 0 };
  g_autoptr (GstCLBinding) from = NULL;
  g_autoptr (GstCLBinding) to = NULL;

  if (!wait_until_at_most (executor, MAX_JOBS_IN_FLIGHT - 1, error))
    return FALSE;

  gst_cl_commands_init (&commands, executor->context->kernel_queue,
      executor->counters);
  from = gst_cl_binding_new (input, &op->input,
      op->reads_host ? GST_CL_ACCESS_READ_ANYWHERE : GST_CL_ACCESS_READ,
      &executor->input_staging, &commands, error);
  if (from == NULL)
    return FALSE;
  if (output != NULL) {
    to = gst_cl_binding_new (output, &op->output, GST_CL_ACCESS_WRITE,
        &executor->output_staging, &commands, error);
    if (to == NULL)
      return FALSE;
  }

  const gboolean queued =
      op->enqueue (op, &commands, gst_cl_binding_get_planes (from),
          to != NULL ? gst_cl_binding_get_planes (to) : NULL, error) &&
      (to == NULL || gst_cl_binding_complete (to, &commands, error)) &&
      gst_cl_commands_flush (&commands, error);
  gst_cl_binding_end (from, &commands);
  if (to != NULL)
    gst_cl_binding_end (to, &commands);

  cl_event done = NULL;
  gst_cl_event_replace (&done, commands.last);
  if (!queued ||
      (to != NULL &&
          !gst_cl_binding_deliver (to, &commands, download, &done, error))) {
    /* What did get queued still uses both buffers. */
    clFinish (commands.queue);
    gst_cl_event_replace (&done, NULL);
    return FALSE;
  }

  const gboolean is_huge = gst_cl_binding_is_huge (from);
  Job *job = g_new0 (Job, 1);
  job->computed = g_steal_pointer (&commands.last);
  job->done = done;
  if (gst_cl_binding_is_wrapped (from))
    job->input = g_steal_pointer (&from);
  submit (executor, job);
  return !is_huge || gst_cl_executor_drain (executor, error);
}
