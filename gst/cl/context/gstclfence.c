#include "gstclfence.h"

#include <stdatomic.h>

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
  atomic_uint references;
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
  GstCLOutcome *self = g_new0 (GstCLOutcome, 1);

  self->references = 1;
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
  outcome->references++;
  return outcome;
}

void
gst_cl_outcome_unref (GstCLOutcome *outcome)
{
  if (--outcome->references > 0)
    return;

  g_ptr_array_unref (outcome->sources);
  g_array_unref (outcome->commands);
  g_clear_error (&outcome->failure);
  g_mutex_clear (&outcome->lock);
  g_free (outcome);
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

/* Nobody else can reach @source, so it needs no lock. */
static void
absorb (GstCLOutcome *self, GstCLOutcome *source)
{
  GPtrArray *sources = self->sources;
  GArray *commands = self->commands;

  g_array_append_vals (source->commands, commands->data, commands->len);
  g_array_set_clear_func (commands, NULL);
  self->commands = source->commands;
  source->commands = commands;
  self->sources = source->sources;
  source->sources = g_ptr_array_new ();
  if (self->failure == NULL)
    self->failure = g_steal_pointer (&source->failure);
  g_ptr_array_unref (sources);
}

void
gst_cl_outcome_flatten (GstCLOutcome *outcome)
{
  g_mutex_lock (&outcome->lock);
  GstCLOutcome *only =
      outcome->sources->len == 1 ? outcome->sources->pdata[0] : NULL;
  if (only != NULL && only->references == 1)
    absorb (outcome, only);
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
