#include "gstcloutcome.h"

#include "gstclcommands.h"
#include "gstclcontext-private.h"

typedef struct
{
  cl_event event;
  const gchar *action;
} Command;

/* Only what has not yet ended is kept, so chains stay short. */
struct _GstCLOutcome
{
  GMutex lock;
  GPtrArray *sources;
  GArray *commands;
  GError *failure;
};

static void
command_clear (gpointer command)
{
  clReleaseEvent (((Command *) command)->event);
}

GstCLOutcome *
gst_cl_outcome_new (void)
{
  GstCLOutcome *self = g_atomic_rc_box_new0 (GstCLOutcome);

  g_mutex_init (&self->lock);
  self->sources =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_cl_outcome_unref);
  self->commands = g_array_new (FALSE, FALSE, sizeof (Command));
  g_array_set_clear_func (self->commands, command_clear);
  return self;
}

GstCLOutcome *
gst_cl_outcome_ref (GstCLOutcome *outcome)
{
  return g_atomic_rc_box_acquire (outcome);
}

static void
outcome_clear (gpointer data)
{
  GstCLOutcome *self = data;

  g_ptr_array_unref (self->sources);
  g_array_unref (self->commands);
  g_clear_error (&self->failure);
  g_mutex_clear (&self->lock);
}

void
gst_cl_outcome_unref (GstCLOutcome *outcome)
{
  g_atomic_rc_box_release_full (outcome, outcome_clear);
}

void
gst_cl_outcome_replace (GstCLOutcome **slot, GstCLOutcome *outcome)
{
  if (outcome != NULL)
    gst_cl_outcome_ref (outcome);
  g_clear_pointer (slot, gst_cl_outcome_unref);
  *slot = outcome;
}

void
gst_cl_outcome_add_command (GstCLOutcome *outcome, cl_event event,
    const gchar *action)
{
  const Command command = { event, action };

  clRetainEvent (event);
  g_mutex_lock (&outcome->lock);
  g_array_append_val (outcome->commands, command);
  g_mutex_unlock (&outcome->lock);
}

void
gst_cl_outcome_add_source (GstCLOutcome *outcome, GstCLOutcome *source)
{
  g_mutex_lock (&outcome->lock);
  if (source != NULL && !g_ptr_array_find (outcome->sources, source, NULL))
    g_ptr_array_add (outcome->sources, gst_cl_outcome_ref (source));
  g_mutex_unlock (&outcome->lock);
}

/* Returns whether @command has ended. It is waited for if there is @context. */
static gboolean
settle_command (const Command *command, GstCLContext *context, GError **error)
{
  cl_int state;

  if (!gst_cl_event_get_state (command->event, &state) || state > CL_COMPLETE) {
    if (context == NULL)
      return FALSE;
    state = gst_cl_context_await (context, command->event);
  }
  gst_cl_check (state, command->action, error);
  return TRUE;
}

static GError **
first_failure (GstCLOutcome *self)
{
  return self->failure == NULL ? &self->failure : NULL;
}

/* Returns whether all has ended. Locks are taken from the newer to the
 * older, and the recursion is as deep as there are jobs in flight. */
static gboolean
settle (GstCLOutcome *self, /* NOLINT(misc-no-recursion) */
    GstCLContext *context, GError **error)
{
  GPtrArray *sources = self->sources;
  GArray *commands = self->commands;
  guint ended = 0;

  /* Whoever holds the lock may be waiting. */
  if (context != NULL)
    g_mutex_lock (&self->lock);
  else if (!g_mutex_trylock (&self->lock))
    return FALSE;

  while (sources->len > 0 &&
      settle (sources->pdata[0], context, first_failure (self)))
    g_ptr_array_remove_index (sources, 0);
  while (sources->len == 0 && ended < commands->len &&
      settle_command (&g_array_index (commands, Command, ended), context,
          first_failure (self)))
    ended++;
  g_array_remove_range (commands, 0, ended);

  if (self->failure != NULL)
    g_propagate_error (error, g_error_copy (self->failure));
  const gboolean is_known = sources->len == 0 && commands->len == 0;
  g_mutex_unlock (&self->lock);
  return is_known;
}

gboolean
gst_cl_outcome_is_known (GstCLOutcome *outcome)
{
  return settle (outcome, NULL, NULL);
}

static gboolean
check (GstCLOutcome *outcome, GstCLContext *context, GError **error)
{
  GError *failure = NULL;

  if (outcome != NULL)
    settle (outcome, context, &failure);
  if (failure != NULL)
    g_propagate_error (error, failure);
  return failure == NULL;
}

gboolean
gst_cl_outcome_wait (GstCLOutcome *outcome, GstCLContext *context,
    GError **error)
{
  return check (outcome, context, error);
}

gboolean
gst_cl_outcome_peek (GstCLOutcome *outcome, GError **error)
{
  return check (outcome, NULL, error);
}
