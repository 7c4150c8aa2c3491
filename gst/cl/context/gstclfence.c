/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclfence.h"

#include <stdatomic.h>

#include "gstclcommands.h"
#include "gstclcontext-private.h"

typedef struct
{
  cl_event event;
  const gchar *action;
} Command;

/* Finished commands and dependencies are dropped, so chains stay short. */
struct _GstCLFence
{
  atomic_uint references;
  GMutex lock;
  GPtrArray *dependencies;
  GArray *commands;
  GError *failure;
};

static void
command_clear (gpointer command)
{
  clReleaseEvent (((Command *) command)->event);
}

GstCLFence *
gst_cl_fence_new (void)
{
  GstCLFence *self = g_new0 (GstCLFence, 1);

  self->references = 1;
  g_mutex_init (&self->lock);
  self->dependencies =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_cl_fence_unref);
  self->commands = g_array_new (FALSE, FALSE, sizeof (Command));
  g_array_set_clear_func (self->commands, command_clear);
  return self;
}

GstCLFence *
gst_cl_fence_ref (GstCLFence *fence)
{
  fence->references++;
  return fence;
}

void
gst_cl_fence_unref (GstCLFence *fence)
{
  if (--fence->references > 0)
    return;

  g_ptr_array_unref (fence->dependencies);
  g_array_unref (fence->commands);
  g_clear_error (&fence->failure);
  g_mutex_clear (&fence->lock);
  g_free (fence);
}

void
gst_cl_fence_replace (GstCLFence **slot, GstCLFence *fence)
{
  if (fence != NULL)
    gst_cl_fence_ref (fence);
  g_clear_pointer (slot, gst_cl_fence_unref);
  *slot = fence;
}

void
gst_cl_fence_add_command (GstCLFence *fence, cl_event event,
    const gchar *action)
{
  const Command command = { event, action };

  clRetainEvent (event);
  g_mutex_lock (&fence->lock);
  g_array_append_val (fence->commands, command);
  g_mutex_unlock (&fence->lock);
}

void
gst_cl_fence_add_dependency (GstCLFence *fence, GstCLFence *dependency)
{
  g_mutex_lock (&fence->lock);
  if (dependency != NULL &&
      !g_ptr_array_find (fence->dependencies, dependency, NULL))
    g_ptr_array_add (fence->dependencies, gst_cl_fence_ref (dependency));
  g_mutex_unlock (&fence->lock);
}

/* Moves the contents of the only @dependency of @self into @self. No other
 * thread can reach @dependency, so it needs no lock. */
static void
merge_dependency (GstCLFence *self, GstCLFence *dependency)
{
  GPtrArray *dependencies = self->dependencies;
  GArray *commands = self->commands;

  g_array_append_vals (dependency->commands, commands->data, commands->len);
  g_array_set_clear_func (commands, NULL);
  self->commands = dependency->commands;
  dependency->commands = commands;
  self->dependencies = dependency->dependencies;
  dependency->dependencies = g_ptr_array_new ();
  if (self->failure == NULL)
    self->failure = g_steal_pointer (&dependency->failure);
  g_ptr_array_unref (dependencies);
}

void
gst_cl_fence_flatten (GstCLFence *fence)
{
  g_mutex_lock (&fence->lock);
  GstCLFence *only =
      fence->dependencies->len == 1 ? fence->dependencies->pdata[0] : NULL;
  if (only != NULL && only->references == 1)
    merge_dependency (fence, only);
  g_mutex_unlock (&fence->lock);
}

/* Returns whether @command has finished. Waits for it unless @context is
 * NULL. */
static gboolean
update_command (const Command *command, GstCLContext *context, GError **error)
{
  cl_int state;

  if (!gst_cl_event_get_state (command->event, &state) || state > CL_COMPLETE) {
    if (context == NULL)
      return FALSE;
    state = gst_cl_context_wait_event (context, command->event);
  }
  gst_cl_check (state, command->action, error);
  return TRUE;
}

static GError **
first_failure (GstCLFence *self)
{
  return self->failure == NULL ? &self->failure : NULL;
}

/* Drops what has finished, and returns whether everything has. Waits unless
 * @context is NULL. Newer fences are locked before older ones, and the
 * recursion is as deep as there are jobs in flight. */
static gboolean
update (GstCLFence *self, /* NOLINT(misc-no-recursion) */
    GstCLContext *context, GError **error)
{
  GPtrArray *dependencies = self->dependencies;
  GArray *commands = self->commands;
  guint ended = 0;

  /* The lock's holder may be waiting, so a poll must not block on it. */
  if (context != NULL)
    g_mutex_lock (&self->lock);
  else if (!g_mutex_trylock (&self->lock))
    return FALSE;

  while (dependencies->len > 0 &&
      update (dependencies->pdata[0], context, first_failure (self)))
    g_ptr_array_remove_index (dependencies, 0);
  while (dependencies->len == 0 && ended < commands->len &&
      update_command (&g_array_index (commands, Command, ended), context,
          first_failure (self)))
    ended++;
  g_array_remove_range (commands, 0, ended);

  if (self->failure != NULL)
    g_propagate_error (error, g_error_copy (self->failure));
  const gboolean is_signaled = dependencies->len == 0 && commands->len == 0;
  g_mutex_unlock (&self->lock);
  return is_signaled;
}

gboolean
gst_cl_fence_is_signaled (GstCLFence *fence)
{
  return update (fence, NULL, NULL);
}

gboolean
gst_cl_fence_wait (GstCLFence *fence, GstCLContext *context, GError **error)
{
  GError *failure = NULL;

  if (fence != NULL)
    update (fence, context, &failure);
  if (failure != NULL)
    g_propagate_error (error, failure);
  return failure == NULL;
}

gboolean
gst_cl_fence_peek (GstCLFence *fence, GError **error)
{
  return gst_cl_fence_wait (fence, NULL, error);
}
