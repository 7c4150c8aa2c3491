/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A sequence of commands on one in-order queue, and helpers for events. */
#pragma once

#include <stdatomic.h>

#include "gstclerrorsink.h"
#include "gstclfence.h"

/* The counters behind an element's stats property. They are reference-counted
 * because a memory counts a later download for the element that wrote it. */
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

/* The next command waits for the events in @waits, and the sequence has
 * finished when @last has. Not thread-safe. */
typedef struct
{
  cl_command_queue queue;
  GstCLStats *stats;
  GPtrArray *waits;
  cl_event last;
  GstCLFence *fence;
  /* Receives map failures of the memory that these commands write. Borrowed,
   * and may be NULL. */
  GstCLErrorSink *error_sink;
  /* No result will be read, so a launch may skip most of its grid. The
   * operation must launch every kernel that a later buffer may need. */
  gboolean is_warm_up;
  /* If set, a long launch is cut into parts and each is waited for. It fails
   * once this returns FALSE. */
  gboolean (*may_go_on) (gpointer data);
  gpointer may_go_on_data;
} GstCLCommands;

void gst_cl_commands_init (GstCLCommands *commands, cl_command_queue queue,
    GstCLStats *stats);
void gst_cl_commands_clear (GstCLCommands *commands);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstCLCommands, gst_cl_commands_clear)

/* Adds @event, which may be NULL, to the wait list of the next command. */
void gst_cl_commands_wait_for (GstCLCommands *commands, cl_event event);

/* The wait list of the next command, as two arguments of a clEnqueue call. */
#define GST_CL_WAIT_LIST(commands) \
  (commands)->waits->len, \
      (commands)->waits->len > 0 ? (const cl_event *) (commands)->waits->pdata \
                                 : NULL

/* Records the status and the event of a clEnqueue call, and takes ownership of
 * @event, which is NULL if none was asked for. @action is passed to
 * gst_cl_check(). */
gboolean gst_cl_commands_record (GstCLCommands *commands, cl_int status,
    cl_event event, const gchar *action, GError **error);

/* Flushes the queue, so that other queues and threads can wait for @last. */
gboolean gst_cl_commands_flush (GstCLCommands *commands, GError **error);

/* @state is positive while the command is pending, then CL_COMPLETE or an
 * error. If the query fails, this returns FALSE and @state is its status. */
gboolean gst_cl_event_get_state (cl_event event, cl_int *state);

/* Whether @event is known to have finished, successfully or not. */
gboolean gst_cl_event_has_ended (cl_event event);

/* Flushes the queue of @event. Does nothing for NULL or a user event. */
void gst_cl_event_flush (cl_event event);

/* Makes @slot hold a reference to @event. Either may be NULL. */
void gst_cl_event_replace (cl_event *slot, cl_event event);

/* Returns an array that owns the events put into it. */
GPtrArray *gst_cl_event_array_new (void);
