/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcleventpoller.h"

#include "gstclcommands.h"

/* A wait is overrun by this part of itself, within these bounds. */
#define OVERRUN_DIVISOR 32
#define SHORTEST_NAP_US 20
#define LONGEST_NAP_US 1000
/* A newcomer cuts short a nap that is longer than this. */
#define LONG_NAP_US 100

typedef struct
{
  GList link;
  cl_event event;
  gint64 since;
  gint64 nap;
  gboolean has_ended;
  GCond wake;
} Waiter;

void
gst_cl_event_poller_init (GstCLEventPoller *poller)
{
  g_mutex_init (&poller->lock);
  g_queue_init (&poller->waiters);
}

void
gst_cl_event_poller_clear (GstCLEventPoller *poller)
{
  g_mutex_clear (&poller->lock);
}

static void
nap (GstCLEventPoller *self, Waiter *oldest)
{
  const Waiter *newest = g_queue_peek_tail (&self->waiters);
  const gint64 now = g_get_monotonic_time ();

  oldest->nap = CLAMP ((now - newest->since) / OVERRUN_DIVISOR, SHORTEST_NAP_US,
      LONGEST_NAP_US);
  g_cond_wait_until (&oldest->wake, &self->lock, now + oldest->nap);
}

static gboolean
is_pending (cl_event event)
{
  cl_int state;

  return gst_cl_event_get_state (event, &state) && state > CL_COMPLETE;
}

static void
wake_those_ended (GstCLEventPoller *self)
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
poll_for_all (GstCLEventPoller *self, Waiter *oldest)
{
  while (!oldest->has_ended) {
    nap (self, oldest);
    wake_those_ended (self);
  }

  Waiter *heir = g_queue_peek_head (&self->waiters);
  if (heir != NULL)
    g_cond_signal (&heir->wake);
}

void
gst_cl_event_poller_sleep_until (GstCLEventPoller *poller, cl_event event)
{
  if (!is_pending (event))
    return;

  Waiter waiter = { .event = event, .since = g_get_monotonic_time () };
  waiter.link.data = &waiter;
  g_cond_init (&waiter.wake);

  g_mutex_lock (&poller->lock);
  g_queue_push_tail_link (&poller->waiters, &waiter.link);
  Waiter *oldest = g_queue_peek_head (&poller->waiters);
  if (oldest->nap > LONG_NAP_US)
    g_cond_signal (&oldest->wake);

  while (!waiter.has_ended && poller->waiters.head != &waiter.link)
    g_cond_wait (&waiter.wake, &poller->lock);
  if (!waiter.has_ended)
    poll_for_all (poller, &waiter);
  g_mutex_unlock (&poller->lock);
  g_cond_clear (&waiter.wake);
}
