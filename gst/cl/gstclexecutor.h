/* Runs operations on GstBuffers without waiting for them.
 *
 * A thread of its own sees each job to its end, gives back the input that the
 * device was still reading, and notes failures, which the next call reports.
 * Only a few jobs are in flight at once. For one streaming thread.
 */
#pragma once

#include "gstclop.h"

G_BEGIN_DECLS

typedef struct _GstCLExecutor GstCLExecutor;

GstCLExecutor *gst_cl_executor_new (GstCLContext *context,
    GstCLCounters *counters);

/* Waits for the jobs in flight. */
void gst_cl_executor_free (GstCLExecutor *executor);

GstCLContext *gst_cl_executor_get_context (GstCLExecutor *executor);
GstCLCounters *gst_cl_executor_get_counters (GstCLExecutor *executor);

/* Queues @op from @input to @output, which may be pushed at once, and is NULL
 * if
 * @op has none. @download says that someone will map the output. */
gboolean gst_cl_executor_run (GstCLExecutor *executor, GstCLOp *op,
    GstBuffer *input, GstBuffer *output, gboolean download, GError **error);

/* Waits for the jobs in flight, and fails if one did. */
gboolean gst_cl_executor_drain (GstCLExecutor *executor, GError **error);

G_END_DECLS
