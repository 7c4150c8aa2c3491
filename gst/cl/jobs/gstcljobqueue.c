#include "gstcljobqueue.h"

#include "gstclbinding.h"

/* One each in upload, kernel and download, and one being queued. */
#define MAX_JOBS_IN_FLIGHT 4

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
  GstCLAlarm *alarm;
  GstCLStaging input_staging;
  GstCLStaging output_staging;
  GThreadPool *releaser;

  /* Of all runs so far. An operation keeps tables and matrices on the device,
   * so each run counts on those before it. */
  GstCLOutcome *history;

  /* A ring, of runs with their downloads. */
  GstCLOutcome *jobs[MAX_JOBS_IN_FLIGHT];
  guint oldest;
  guint in_flight;
};

static void
release_input (gpointer data, gpointer context)
{
  HeldInput *input = data;

  gst_cl_context_await (context, input->read);
  gst_cl_binding_free (input->binding);
  clReleaseEvent (input->read);
  g_free (input);
}

GstCLExecutor *
gst_cl_executor_new (GstCLContext *context, GstCLCounters *counters,
    GstCLAlarm *alarm)
{
  GstCLExecutor *self = g_new0 (GstCLExecutor, 1);

  self->context = gst_object_ref (context);
  self->counters = gst_cl_counters_ref (counters);
  gst_cl_alarm_replace (&self->alarm, alarm);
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
  gst_cl_outcome_replace (&executor->history, NULL);
  gst_cl_alarm_replace (&executor->alarm, NULL);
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

void
gst_cl_executor_count_on (GstCLExecutor *executor, GstCLExecutor *other)
{
  g_autoptr (GstCLOutcome) both = gst_cl_outcome_new ();

  gst_cl_outcome_add_source (both, executor->history);
  gst_cl_outcome_add_source (both, other->history);
  gst_cl_outcome_replace (&executor->history, both);
}

static gboolean
retire_oldest (GstCLExecutor *self, GError **error)
{
  g_autoptr (GstCLOutcome) job = g_steal_pointer (&self->jobs[self->oldest]);

  self->oldest = (self->oldest + 1) % MAX_JOBS_IN_FLIGHT;
  self->in_flight--;
  return gst_cl_outcome_wait (job, self->context, error);
}

/* A failure is told as early as it is known. */
static gboolean
make_room (GstCLExecutor *self, GError **error)
{
  while (self->in_flight == MAX_JOBS_IN_FLIGHT ||
      (self->in_flight > 0 &&
          gst_cl_outcome_is_known (self->jobs[self->oldest]))) {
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

gboolean
gst_cl_executor_has_failed (GstCLExecutor *executor)
{
  return !gst_cl_outcome_peek (executor->history, NULL);
}

static void
add_job (GstCLExecutor *self, GstCLOutcome *job)
{
  self->jobs[(self->oldest + self->in_flight++) % MAX_JOBS_IN_FLIGHT] =
      gst_cl_outcome_ref (job);
}

static gboolean
begin_job (GstCLExecutor *self, GstCLCommands *commands, GError **error)
{
  gst_cl_commands_init (commands, self->context->kernel_queue, self->counters);
  commands->alarm = self->alarm;
  return make_room (self, error);
}

/* Takes @binding. */
static void
release_when_read (GstCLExecutor *self, GstCLBinding *binding, cl_event read)
{
  HeldInput *input = g_new0 (HeldInput, 1);

  input->binding = binding;
  gst_cl_event_replace (&input->read, read);
  if (gst_cl_event_has_ended (read))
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

  if (!begin_job (executor, &commands, error))
    return FALSE;

  gst_cl_outcome_add_source (commands.outcome, executor->history);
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

  gst_cl_outcome_replace (&executor->history, commands.outcome);

  g_autoptr (GstCLOutcome) job = gst_cl_outcome_new ();
  gst_cl_outcome_add_source (job, commands.outcome);
  if (!queued ||
      (to != NULL &&
          !gst_cl_binding_deliver (to, &commands, download, job, error))) {
    /* What did get queued still uses both buffers. */
    clFinish (commands.queue);
    if (commands.last != NULL)
      gst_cl_context_await (executor->context, commands.last);
    return FALSE;
  }

  add_job (executor, job);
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

  if (!begin_job (executor, &commands, error) ||
      !gst_cl_memory_begin (memory, GST_CL_ACCESS_READ, &commands, &plane,
          error))
    return FALSE;
  add_job (executor, commands.outcome);
  return TRUE;
}

gboolean
gst_cl_executor_download (GstCLExecutor *executor, GstMemory *memory,
    GError **error)
{
  g_auto (GstCLCommands) commands = { 0 };

  if (!begin_job (executor, &commands, error) ||
      !gst_cl_memory_download (memory, &commands, commands.outcome, error))
    return FALSE;
  add_job (executor, commands.outcome);
  return TRUE;
}
