/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclcommands.h"

gboolean
gst_cl_event_get_state (cl_event event, cl_int *state)
{
  const cl_int status = clGetEventInfo (event,
      CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof *state, state, NULL);

  if (status != CL_SUCCESS)
    *state = status;
  return status == CL_SUCCESS;
}

gboolean
gst_cl_event_has_ended (cl_event event)
{
  cl_int state;

  return gst_cl_event_get_state (event, &state) && state <= CL_COMPLETE;
}

void
gst_cl_event_flush (cl_event event)
{
  cl_command_queue queue = NULL;
  cl_int state;

  /* Once a command has been submitted, its queue may have been released. */
  if (event != NULL && gst_cl_event_get_state (event, &state) &&
      state == CL_QUEUED)
    clGetEventInfo (event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL);
  if (queue != NULL)
    clFlush (queue);
}

void
gst_cl_event_replace (cl_event *slot, cl_event event)
{
  if (event != NULL)
    clRetainEvent (event);
  if (*slot != NULL)
    clReleaseEvent (*slot);
  *slot = event;
}

static void
release_event (gpointer event)
{
  clReleaseEvent (event);
}

GPtrArray *
gst_cl_event_array_new (void)
{
  return g_ptr_array_new_with_free_func (release_event);
}

void
gst_cl_commands_init (GstCLCommands *commands, cl_command_queue queue,
    GstCLStats *stats)
{
  *commands = (GstCLCommands){
    .queue = queue,
    .stats = stats,
    .waits = gst_cl_event_array_new (),
    .fence = gst_cl_fence_new (),
  };
}

void
gst_cl_commands_clear (GstCLCommands *commands)
{
  g_clear_pointer (&commands->waits, g_ptr_array_unref);
  gst_cl_fence_replace (&commands->fence, NULL);
  gst_cl_event_replace (&commands->last, NULL);
}

void
gst_cl_commands_wait_for (GstCLCommands *commands, cl_event event)
{
  if (event == NULL || gst_cl_event_has_ended (event) ||
      g_ptr_array_find (commands->waits, event, NULL))
    return;

  clRetainEvent (event);
  g_ptr_array_add (commands->waits, event);
}

gboolean
gst_cl_commands_record (GstCLCommands *commands, cl_int status, cl_event event,
    const gchar *action, GError **error)
{
  if (!gst_cl_check (status, action, error))
    return FALSE;

  g_ptr_array_set_size (commands->waits, 0);
  gst_cl_event_replace (&commands->last, NULL);
  commands->last = event;
  if (event != NULL)
    gst_cl_fence_add_command (commands->fence, event, action);
  return TRUE;
}

gboolean
gst_cl_commands_flush (GstCLCommands *commands, GError **error)
{
  if (gst_cl_check (clFlush (commands->queue), "start its work", error))
    return TRUE;

  /* Without this, a thread that polls one of the events might never stop. */
  clFinish (commands->queue);
  return FALSE;
}
