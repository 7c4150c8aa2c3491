/* Waiting for a GPU without spinning a core. Thread-safe.
 *
 * GPU drivers spin inside clWaitForEvents(), and NVIDIA's also while a callback
 * is pending, which then comes milliseconds late. So events are polled: by one
 * of the waiting threads for all of them, and less often the longer it takes.
 */
#pragma once

#include "gst/cl/device/gstclstatus.h"

G_BEGIN_DECLS

typedef struct
{
  GMutex lock;
  /* Oldest first. That one polls. */
  GQueue waiters;
} GstCLWaiting;

void gst_cl_waiting_init (GstCLWaiting *waiting);
void gst_cl_waiting_clear (GstCLWaiting *waiting);

/* Returns once @event has ended, well or not, or the driver does not tell. */
void gst_cl_waiting_sleep_until (GstCLWaiting *waiting, cl_event event);

G_END_DECLS
