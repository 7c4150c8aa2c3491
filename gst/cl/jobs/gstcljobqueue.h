/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs operations on GstBuffers asynchronously. Use from one streaming thread.
 *
 * Only a few jobs are in flight at once, and a job's failure is reported by a
 * later call. A separate thread releases input that the device has read in
 * place, because upstream may be waiting for that buffer.
 */
#pragma once

#include "gstclbinding.h"

typedef struct
{
  GstCLContext *context;
  GstCLStats *stats;
  GstCLErrorSink *error_sink;
  GstCLStaging input_staging;
  GstCLStaging output_staging;
  GThreadPool *releaser;

  /* The fence of all jobs so far. An operation keeps constants and matrices on
   * the device, so each job depends on those before it. */
  GstCLFence *history;
  /* The fences of the jobs in flight, downloads included, oldest first. */
  GQueue jobs;
} GstCLJobQueue;

/* @error_sink, which may be NULL, receives the map failures of the memory that
 * the jobs write. */
GstCLJobQueue *gst_cl_job_queue_new (GstCLContext *context, GstCLStats *stats,
    GstCLErrorSink *error_sink);

/* Waits for the jobs in flight. */
void gst_cl_job_queue_free (GstCLJobQueue *job_queue);

/* Makes later jobs fail if a job of @other has failed, because they use data
 * that it left on the device. */
void gst_cl_job_queue_depend_on (GstCLJobQueue *job_queue,
    GstCLJobQueue *other);

/* Enqueues @op from @input to @output. @output may be pushed at once, and is
 * NULL if the operation has none. Set @download if it is going to be mapped. */
gboolean gst_cl_job_queue_submit (GstCLJobQueue *job_queue, GstCLOp *op,
    GstBuffer *input, GstBuffer *output, gboolean download, GError **error);

/* Jobs that only transfer CLMemory of this context, if it is out of date. */
gboolean gst_cl_job_queue_upload (GstCLJobQueue *job_queue, GstMemory *memory,
    GError **error);
gboolean gst_cl_job_queue_download (GstCLJobQueue *job_queue, GstMemory *memory,
    GError **error);

/* Whether a job is known to have failed, in which case all later ones will. */
gboolean gst_cl_job_queue_has_failed (GstCLJobQueue *job_queue);

/* Waits for the jobs in flight, and fails if one did. */
gboolean gst_cl_job_queue_drain (GstCLJobQueue *job_queue, GError **error);
