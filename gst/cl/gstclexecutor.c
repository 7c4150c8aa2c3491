#include "gstclexecutor.h"

#include "gstclbinding.h"

/* One each in upload, kernel and download, and one being queued. */
#define MAX_JOBS_IN_FLIGHT 4

typedef struct
{
  cl_event computed;
  /* The download if one was queued, else @computed. */
  cl_event done;
} Job;

/* Input that the device reads in place until @read. */
typedef struct
{
  GstCLBinding *binding;
  cl_event read;
} HeldInput;

struct _GstCLExecutor
{
  GstCLContext *context;
  GstCLCounters *counters;
  GstCLStaging input_staging;
  GstCLStaging output_staging;
  GThreadPool *releaser;

  /* A ring. */
  Job jobs[MAX_JOBS_IN_FLIGHT];
  guint oldest;
  guint in_flight;
};

static void
release_input (gpointer data, gpointer context)
{
  HeldInput *input = data;

  gst_cl_context_wait (context, input->read, NULL);
  gst_cl_binding_free (input->binding);
  clReleaseEvent (input->read);
  g_free (input);
}

GstCLExecutor *
gst_cl_executor_new (GstCLContext *context, GstCLCounters *counters)
{
  GstCLExecutor *self = g_new0 (GstCLExecutor, 1);

  self->context = gst_object_ref (context);
  self->counters = gst_cl_counters_ref (counters);
  self->input_staging.context = context;
  self->output_staging.context = context;
  self->releaser = g_thread_pool_new (release_input, context, 1, FALSE, NULL);
  return self;
}

void
gst_cl_executor_free (GstCLExecutor *executor)
{
  gst_cl_executor_drain (executor, NULL);
  g_thread_pool_free (executor->releaser, FALSE, TRUE);
  gst_cl_staging_clear (&executor->input_staging);
  gst_cl_staging_clear (&executor->output_staging);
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
retire_oldest (GstCLExecutor *self, GError **error)
{
  Job *job = &self->jobs[self->oldest];
  g_autoptr (GError) failure = NULL;

  /* The kernel's own status says more than that of the download behind it. */
  gst_cl_context_wait (self->context, job->done, &failure);
  const gboolean computed =
      gst_cl_context_wait (self->context, job->computed, error);

  gst_cl_event_replace (&job->computed, NULL);
  gst_cl_event_replace (&job->done, NULL);
  self->oldest = (self->oldest + 1) % MAX_JOBS_IN_FLIGHT;
  self->in_flight--;

  if (!computed || failure == NULL)
    return computed;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static gboolean
make_room (GstCLExecutor *self, GError **error)
{
  while (self->in_flight == MAX_JOBS_IN_FLIGHT ||
      (self->in_flight > 0 &&
          gst_cl_event_status (self->jobs[self->oldest].done) <= CL_COMPLETE)) {
    if (!retire_oldest (self, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_cl_executor_drain (GstCLExecutor *executor, GError **error)
{
  gboolean good = TRUE;

  while (executor->in_flight > 0)
    good &= retire_oldest (executor, good ? error : NULL);
  return good;
}

static void
add_job (GstCLExecutor *self, cl_event computed, cl_event done)
{
  Job *job =
      &self->jobs[(self->oldest + self->in_flight++) % MAX_JOBS_IN_FLIGHT];

  gst_cl_event_replace (&job->computed, computed);
  gst_cl_event_replace (&job->done, done);
}

/* Takes @binding. */
static void
release_when_read (GstCLExecutor *self, GstCLBinding *binding, cl_event read)
{
  HeldInput *input = g_new0 (HeldInput, 1);

  input->binding = binding;
  gst_cl_event_replace (&input->read, read);
  if (gst_cl_event_status (read) == CL_COMPLETE)
    release_input (input, self->context);
  else
    g_thread_pool_push (self->releaser, input, NULL);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLBinding, gst_cl_binding_free)

gboolean
gst_cl_executor_run (GstCLExecutor *executor, GstCLOp *op, GstBuffer *input,
    GstBuffer *output, gboolean download, GError **error)
{
  g_auto (GstCLCommands) commands = { 0 };
  g_autoptr (GstCLBinding) from = NULL;
  g_autoptr (GstCLBinding) to = NULL;

  if (!make_room (executor, error))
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
  const gboolean delivered = queued &&
      (to == NULL ||
          gst_cl_binding_deliver (to, &commands, download, &done, error));
  if (delivered)
    add_job (executor, commands.last, done);
  gst_cl_event_replace (&done, NULL);

  if (!delivered) {
    /* What did get queued still uses both buffers. */
    clFinish (commands.queue);
    return FALSE;
  }
  if (gst_cl_binding_is_huge (from))
    return gst_cl_executor_drain (executor, error);
  if (gst_cl_binding_holds_buffer (from))
    release_when_read (executor, g_steal_pointer (&from), commands.last);
  return TRUE;
}

gboolean
gst_cl_executor_upload (GstCLExecutor *executor, GstMemory *memory,
    GError **error)
{
  g_auto (GstCLCommands) commands = { 0 };
  GstCLPlane plane;

  gst_cl_commands_init (&commands, executor->context->kernel_queue,
      executor->counters);
  if (!make_room (executor, error) ||
      !gst_cl_memory_begin (memory, GST_CL_ACCESS_READ, &commands, &plane,
          error))
    return FALSE;
  if (commands.waits->len > 0)
    add_job (executor, commands.waits->pdata[0], commands.waits->pdata[0]);
  return TRUE;
}

gboolean
gst_cl_executor_download (GstCLExecutor *executor, GstMemory *memory,
    GError **error)
{
  cl_event done = NULL;
  const gboolean queued = make_room (executor, error) &&
      gst_cl_memory_download (memory, executor->counters, &done, error);

  if (queued && done != NULL)
    add_job (executor, done, done);
  gst_cl_event_replace (&done, NULL);
  return queued;
}
