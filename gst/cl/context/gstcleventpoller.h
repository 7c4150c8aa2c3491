/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Waiting for a GPU without spinning a core. Thread-safe.
 *
 * GPU drivers spin inside clWaitForEvents(), and NVIDIA's also while a callback
 * is pending, which then comes milliseconds late. So events are polled: by one
 * of the waiting threads for all of them, and less often the longer it takes.
 */
#pragma once

#include "gst/cl/device/gstclstatus.h"

typedef struct
{
  GMutex lock;
  /* Oldest first. That one polls. */
  GQueue waiters;
} GstCLEventPoller;

void gst_cl_event_poller_init (GstCLEventPoller *poller);
void gst_cl_event_poller_clear (GstCLEventPoller *poller);

/* Returns once @event has ended, well or not, or the driver does not tell. */
void gst_cl_event_poller_sleep_until (GstCLEventPoller *poller, cl_event event);
