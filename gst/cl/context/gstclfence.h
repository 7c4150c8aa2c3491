/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A fence tells whether a result is complete and valid. Thread-safe.
 *
 * After a command has failed, OpenCL lets the driver run later commands on
 * whatever data it left behind, so the last event of a result proves nothing. A
 * fence therefore covers every command of a job, and depends on the fences of
 * the data that those commands read.
 */
#pragma once

#include "gst/cl/device/gstclstatus.h"
#include "gst/cl/gstclcontext.h"

typedef struct _GstCLFence GstCLFence;

GstCLFence *gst_cl_fence_new (void);
GstCLFence *gst_cl_fence_ref (GstCLFence *fence);
void gst_cl_fence_unref (GstCLFence *fence);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLFence, gst_cl_fence_unref)

/* Makes @slot hold a reference to @fence. Either may be NULL. */
void gst_cl_fence_replace (GstCLFence **slot, GstCLFence *fence);

/* @action is passed to gst_cl_check(), and must be a static string. */
void gst_cl_fence_add_command (GstCLFence *fence, cl_event event,
    const gchar *action);

/* @dependency may be NULL, and must be older than @fence. */
void gst_cl_fence_add_dependency (GstCLFence *fence, GstCLFence *dependency);

/* If @fence has a single dependency that nobody else references, merges it into
 * @fence. Elements have few jobs in flight, but an application may chain any
 * number of commands on one memory. */
void gst_cl_fence_flatten (GstCLFence *fence);

/* Whether waiting would return at once. */
gboolean gst_cl_fence_is_signaled (GstCLFence *fence);

/* Both report the earliest failure, and succeed for a NULL @fence. The first
 * waits for all commands, unless @context is NULL. The second never waits, and
 * ignores the commands that are still pending. */
gboolean gst_cl_fence_wait (GstCLFence *fence, GstCLContext *context,
    GError **error);
gboolean gst_cl_fence_peek (GstCLFence *fence, GError **error);
