/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whether a result can be trusted.
 *
 * After a command has failed, OpenCL lets the driver run later ones on whatever
 * that left behind. So the last event of a result proves nothing. An outcome
 * stands for all the commands of a run, and for the outcomes of what they read.
 * Thread-safe.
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

/* @action is for gst_cl_check(), and must be static. */
void gst_cl_fence_add_command (GstCLFence *fence, cl_event event,
    const gchar *action);

/* @source may be NULL, and must be older than @fence. */
void gst_cl_fence_add_dependency (GstCLFence *fence, GstCLFence *source);

/* Takes in an only source that nobody else holds. Elements have few jobs in
 * flight, but an application may chain any number of commands on one memory. */
void gst_cl_fence_flatten (GstCLFence *fence);

/* Whether waiting would return at once. */
gboolean gst_cl_fence_is_signaled (GstCLFence *fence);

/* Both fail with the earliest failure, and pass NULL. The first waits for all
 * commands, and the second takes those that are pending as good. */
gboolean gst_cl_fence_wait (GstCLFence *fence, GstCLContext *context,
    GError **error);
gboolean gst_cl_fence_peek (GstCLFence *fence, GError **error);
