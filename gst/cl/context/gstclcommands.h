/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A run of commands on one in-order queue, and the counters they feed. */
#pragma once

#include <stdatomic.h>

#include "gstclerrorsink.h"
#include "gstclfence.h"

/* What an element reports as its stats. Reference-counted, since a memory
 * charges a late download to the element that wrote it. */
typedef struct
{
  atomic_ullong buffers;
  atomic_ullong bytes_uploaded;
  atomic_ullong bytes_downloaded;
  atomic_ullong programs_built;
} GstCLStats;

#define gst_cl_stats_new() g_atomic_rc_box_new0 (GstCLStats)
#define gst_cl_stats_ref(stats) g_atomic_rc_box_acquire (stats)
#define gst_cl_stats_unref g_atomic_rc_box_release

/* The first command waits for @waits, and the run has ended when @last has.
 * For one thread at a time. */
typedef struct
{
  cl_command_queue queue;
  GstCLStats *stats;
  GPtrArray *waits;
  cl_event last;
  GstCLFence *fence;
  /* For the memory that the run writes. Borrowed, and may be NULL. */
  GstCLErrorSink *error_sink;
  /* No result will be read, so a launch may leave out most of its grid. */
  gboolean is_warm_up;
} GstCLCommands;

void gst_cl_commands_init (GstCLCommands *commands, cl_command_queue queue,
    GstCLStats *stats);
void gst_cl_commands_clear (GstCLCommands *commands);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstCLCommands, gst_cl_commands_clear)

/* Holds the next command back until @event, which may be NULL, has ended. */
void gst_cl_commands_wait_for (GstCLCommands *commands, cl_event event);

/* The wait list of the next command, as two arguments of a clEnqueue call. */
#define GST_CL_WAIT_LIST(commands) \
  (commands)->waits->len, \
      (commands)->waits->len > 0 ? (const cl_event *) (commands)->waits->pdata \
                                 : NULL

/* Takes the results of a clEnqueue call. @action is for gst_cl_check(). */
gboolean gst_cl_commands_record (GstCLCommands *commands, cl_int status,
    cl_event event, const gchar *action, GError **error);

/* Sends the run to the device, so that others can wait for its last event. */
gboolean gst_cl_commands_flush (GstCLCommands *commands, GError **error);

/* @state is positive while pending, then CL_COMPLETE or an error. If the driver
 * does not tell, this fails and @state is the reason. */
gboolean gst_cl_event_get_state (cl_event event, cl_int *state);

/* Whether @event is known to have ended, well or not. */
gboolean gst_cl_event_has_ended (cl_event event);

/* Flushes the queue of @event, if there is either. */
void gst_cl_event_flush (cl_event event);

/* Makes @slot hold a reference to @event. Either may be NULL. */
void gst_cl_event_replace (cl_event *slot, cl_event event);

/* Returns an array that owns the events put into it. */
GPtrArray *gst_cl_event_array_new (void);
