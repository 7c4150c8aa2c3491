/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs operations on GstBuffers without waiting for them.
 *
 * Only a few jobs are in flight at once, and a job's failure is reported by a
 * later call. Input that the device reads in place is given back by a thread of
 * its own, as upstream may be waiting for it. For one streaming thread.
 */
#pragma once

#include "gstclop.h"

typedef struct _GstCLJobQueue GstCLJobQueue;

/* @error_sink, which may be NULL, is for the memory that the jobs write. */
GstCLJobQueue *gst_cl_job_queue_new (GstCLContext *context, GstCLStats *stats,
    GstCLErrorSink *error_sink);

/* Waits for the jobs in flight. */
void gst_cl_job_queue_free (GstCLJobQueue *job_queue);

GstCLContext *gst_cl_job_queue_get_context (GstCLJobQueue *job_queue);
GstCLStats *gst_cl_job_queue_get_stats (GstCLJobQueue *job_queue);

/* Later jobs use what those of @other have left on the device, and fail if one
 * of them did. */
void gst_cl_job_queue_depend_on (GstCLJobQueue *job_queue,
    GstCLJobQueue *other);

/* Queues @op from @input to @output, which may be pushed at once, and is NULL
 * if the operation has none. @download says that someone will map it. */
gboolean gst_cl_job_queue_run (GstCLJobQueue *job_queue, GstCLOp *op,
    GstBuffer *input, GstBuffer *output, gboolean download, GError **error);

/* Jobs that are only a copy, if one is due, of CLMemory of this context. */
gboolean gst_cl_job_queue_upload (GstCLJobQueue *job_queue, GstMemory *memory,
    GError **error);
gboolean gst_cl_job_queue_download (GstCLJobQueue *job_queue, GstMemory *memory,
    GError **error);

/* Whether a run is known to have failed, so that all later ones will. */
gboolean gst_cl_job_queue_has_failed (GstCLJobQueue *job_queue);

/* Waits for the jobs in flight, and fails if one did. */
gboolean gst_cl_job_queue_drain (GstCLJobQueue *job_queue, GError **error);
