/* Runs operations on GstBuffers without waiting for them.
 *
 * Only a few jobs are in flight at once, and a job's failure is reported by a
 * later call. Input that the device reads in place is given back by a thread of
 * its own, as upstream may be waiting for it. For one streaming thread.
 */
#pragma once

#include "gstclop.h"

G_BEGIN_DECLS

typedef struct _GstCLExecutor GstCLExecutor;

/* @alarm, which may be NULL, is for the memory that the jobs write. */
GstCLExecutor *gst_cl_executor_new (GstCLContext *context,
    GstCLCounters *counters, GstCLAlarm *alarm);

/* Waits for the jobs in flight. */
void gst_cl_executor_free (GstCLExecutor *executor);

GstCLContext *gst_cl_executor_get_context (GstCLExecutor *executor);
GstCLCounters *gst_cl_executor_get_counters (GstCLExecutor *executor);

/* Later jobs use what those of @other have left on the device, and fail if one
 * of them did. */
void gst_cl_executor_count_on (GstCLExecutor *executor, GstCLExecutor *other);

/* Queues @op from @input to @output, which may be pushed at once, and is NULL
 * if the operation has none. @download says that someone will map it. */
gboolean gst_cl_executor_run (GstCLExecutor *executor, GstCLOp *op,
    GstBuffer *input, GstBuffer *output, gboolean download, GError **error);

/* Jobs that are only a copy, if one is due, of CLMemory of this context. */
gboolean gst_cl_executor_upload (GstCLExecutor *executor, GstMemory *memory,
    GError **error);
gboolean gst_cl_executor_download (GstCLExecutor *executor, GstMemory *memory,
    GError **error);

/* Whether a run is known to have failed, so that all later ones will. */
gboolean gst_cl_executor_has_failed (GstCLExecutor *executor);

/* Waits for the jobs in flight, and fails if one did. */
gboolean gst_cl_executor_drain (GstCLExecutor *executor, GError **error);

G_END_DECLS
