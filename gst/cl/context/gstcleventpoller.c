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
gst_cl_waiting_init (GstCLWaiting *waiting)
{
  g_mutex_init (&waiting->lock);
  g_queue_init (&waiting->waiters);
}

void
gst_cl_waiting_clear (GstCLWaiting *waiting)
{
  g_mutex_clear (&waiting->lock);
}

static void
nap (GstCLWaiting *self, Waiter *poller)
{
  const Waiter *newest = g_queue_peek_tail (&self->waiters);
  const gint64 now = g_get_monotonic_time ();

  poller->nap = CLAMP ((now - newest->since) / OVERRUN_DIVISOR, SHORTEST_NAP_US,
      LONGEST_NAP_US);
  g_cond_wait_until (&poller->wake, &self->lock, now + poller->nap);
}

static gboolean
is_pending (cl_event event)
{
  cl_int state;

  return gst_cl_event_get_state (event, &state) && state > CL_COMPLETE;
}

static void
wake_those_ended (GstCLWaiting *self)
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
poll_for_all (GstCLWaiting *self, Waiter *poller)
{
  while (!poller->has_ended) {
    nap (self, poller);
    wake_those_ended (self);
  }

  Waiter *heir = g_queue_peek_head (&self->waiters);
  if (heir != NULL)
    g_cond_signal (&heir->wake);
}

void
gst_cl_waiting_sleep_until (GstCLWaiting *waiting, cl_event event)
{
  if (!is_pending (event))
    return;

  Waiter waiter = { .event = event, .since = g_get_monotonic_time () };
  waiter.link.data = &waiter;
  g_cond_init (&waiter.wake);

  g_mutex_lock (&waiting->lock);
  g_queue_push_tail_link (&waiting->waiters, &waiter.link);
  Waiter *poller = g_queue_peek_head (&waiting->waiters);
  if (poller->nap > LONG_NAP_US)
    g_cond_signal (&poller->wake);

  while (!waiter.has_ended && waiting->waiters.head != &waiter.link)
    g_cond_wait (&waiter.wake, &waiting->lock);
  if (!waiter.has_ended)
    poll_for_all (waiting, &waiter);
  g_mutex_unlock (&waiting->lock);
  g_cond_clear (&waiter.wake);
}
