/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcleventpoller.h"

#include "gstclcommands.h"

/* The polling interval is the time waited so far divided by this, within the
 * bounds below. */
#define INTERVAL_DIVISOR 32
#define MIN_INTERVAL_US 20
#define MAX_INTERVAL_US 1000
/* A new waiter interrupts a polling interval that is longer than this. */
#define LONG_INTERVAL_US 100

typedef struct
{
  GList link;
  cl_event event;
  gint64 since;
  gint64 interval;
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
sleep_one_interval (GstCLEventPoller *self, Waiter *oldest)
{
  const Waiter *newest = g_queue_peek_tail (&self->waiters);
  const gint64 now = g_get_monotonic_time ();

  oldest->interval = CLAMP ((now - newest->since) / INTERVAL_DIVISOR,
      MIN_INTERVAL_US, MAX_INTERVAL_US);
  g_cond_wait_until (&oldest->wake, &self->lock, now + oldest->interval);
}

static gboolean
is_pending (cl_event event)
{
  cl_int state;

  return gst_cl_event_get_state (event, &state) && state > CL_COMPLETE;
}

static void
wake_finished_waiters (GstCLEventPoller *self)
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
    sleep_one_interval (self, oldest);
    wake_finished_waiters (self);
  }

  Waiter *next_poller = g_queue_peek_head (&self->waiters);
  if (next_poller != NULL)
    g_cond_signal (&next_poller->wake);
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
  if (oldest->interval > LONG_INTERVAL_US)
    g_cond_signal (&oldest->wake);

  while (!waiter.has_ended && poller->waiters.head != &waiter.link)
    g_cond_wait (&waiter.wake, &poller->lock);
  if (!waiter.has_ended)
    poll_for_all (poller, &waiter);
  g_mutex_unlock (&poller->lock);
  g_cond_clear (&waiter.wake);
}
