/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Waits for a GPU without spinning a CPU core. Thread-safe.
 *
 * GPU drivers spin inside clWaitForEvents(). NVIDIA's also spins while an event
 * callback is pending, and then calls it milliseconds late. So one of the
 * waiting threads polls the events of all of them, less often the longer the
 * wait lasts.
 */

#include "gstclcommands.h"
#include "gstclcontext-private.h"

/* The polling interval is the time waited so far divided by this, within the
 * bounds below. */
#define INTERVAL_DIVISOR 32
#define MIN_INTERVAL_US 20
#define MAX_INTERVAL_US 1000
/* A new waiter interrupts a polling interval that is longer than this. */
#define LONG_INTERVAL_US 100
/* Bounds the polling after clWaitForEvents() has failed: a driver that has lost
 * its device may report a command as running for ever. */
#define MAX_POLL_MS 5000

typedef struct
{
  GList link;
  cl_event event;
  gint64 since;
  gint64 interval;
  gboolean has_ended;
  GCond wake;
} Waiter;

static gboolean
is_pending (cl_event event)
{
  cl_int state;

  return gst_cl_event_get_state (event, &state) && state > CL_COMPLETE;
}

static void
wake_finished_waiters (GstCLContext *self)
{
  for (GList *link = self->waiters.head; link != NULL;) {
    Waiter *waiter = link->data;

    link = link->next;
    if (!is_pending (waiter->event)) {
      g_queue_unlink (&self->waiters, &waiter->link);
      waiter->has_ended = TRUE;
      g_cond_signal (&waiter->wake);
    }
  }
}

static void
poll_for_all (GstCLContext *self, Waiter *oldest)
{
  while (!oldest->has_ended) {
    const Waiter *newest = g_queue_peek_tail (&self->waiters);
    const gint64 now = g_get_monotonic_time ();

    oldest->interval = CLAMP ((now - newest->since) / INTERVAL_DIVISOR,
        MIN_INTERVAL_US, MAX_INTERVAL_US);
    g_cond_wait_until (&oldest->wake, &self->wait_lock, now + oldest->interval);
    wake_finished_waiters (self);
  }

  Waiter *next_poller = g_queue_peek_head (&self->waiters);
  if (next_poller != NULL)
    g_cond_signal (&next_poller->wake);
}

/* Returns once @event has ended, successfully or not, or cannot be queried. */
static void
sleep_until (GstCLContext *self, cl_event event)
{
  if (!is_pending (event))
    return;

  Waiter waiter = { .event = event, .since = g_get_monotonic_time () };
  waiter.link.data = &waiter;
  g_cond_init (&waiter.wake);

  g_mutex_lock (&self->wait_lock);
  g_queue_push_tail_link (&self->waiters, &waiter.link);
  Waiter *oldest = g_queue_peek_head (&self->waiters);
  if (oldest->interval > LONG_INTERVAL_US)
    g_cond_signal (&oldest->wake);

  while (!waiter.has_ended && self->waiters.head != &waiter.link)
    g_cond_wait (&waiter.wake, &self->wait_lock);
  if (!waiter.has_ended)
    poll_for_all (self, &waiter);
  g_mutex_unlock (&self->wait_lock);
  g_cond_clear (&waiter.wake);
}

cl_int
gst_cl_context_wait_event (GstCLContext *context, cl_event event)
{
  cl_int state;

  if (event == NULL)
    return CL_SUCCESS;
  if (context->device.kind < GST_CL_DEVICE_CPU)
    sleep_until (context, event);

  /* If only the wait failed, the command is still using its memory. */
  const cl_int waited = clWaitForEvents (1, &event);
  for (guint polls = 0; gst_cl_event_get_state (event, &state) &&
       state > CL_COMPLETE && waited != CL_SUCCESS && polls < MAX_POLL_MS;
       polls++)
    g_usleep (1000);
  return state < 0 ? state : waited;
}

cl_int
gst_cl_context_finish_event (GstCLContext *context, cl_event *slot)
{
  const cl_int status = gst_cl_context_wait_event (context, *slot);

  g_clear_pointer (slot, clReleaseEvent);
  return status;
}
