/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Waits for a GPU without spinning a CPU core. Thread-safe.
 *
 * GPU drivers spin inside clWaitForEvents(). NVIDIA's also spins while an event
 * callback is pending, and then calls it milliseconds late. So one of the
 * waiting threads polls the events of all of them, less often the longer the
 * wait lasts.
 */
#pragma once

#include "gst/cl/device/gstclstatus.h"

typedef struct
{
  GMutex lock;
  /* Oldest first. The thread at the head does the polling. */
  GQueue waiters;
} GstCLEventPoller;

void gst_cl_event_poller_init (GstCLEventPoller *poller);
void gst_cl_event_poller_clear (GstCLEventPoller *poller);

/* Returns once @event has finished, successfully or not, or cannot be
 * queried. */
void gst_cl_event_poller_sleep_until (GstCLEventPoller *poller, cl_event event);
