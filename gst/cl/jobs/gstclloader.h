/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Brings the buffers of a side input to an operation that keeps them on the
 * device. Each is uploaded once, however many jobs and operations use it. For
 * the thread of the main job queue. */
#pragma once

#include "gstcljobqueue.h"

/* Starts as all zeros. */
typedef struct
{
  /* Not the main one, so that each input has staging memory of its own. */
  GstCLJobQueue *job_queue;
  /* The last sample, and a number that no other load in the process has. */
  GstSample *sample;
  guint64 serial;
} GstCLLoader;

/* Waits for its jobs. */
void gst_cl_loader_clear (GstCLLoader *loader);

/* Enqueues @op, which has no output, on @sample, unless that is what @op last
 * ran on. Later jobs of @users depend on it, and count it in their stats. */
gboolean gst_cl_loader_load (GstCLLoader *loader, GstCLOp *op,
    GstSample *sample, GstCLJobQueue *users, GError **error);
