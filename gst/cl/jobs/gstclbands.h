/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs an operation band by band. While the device works on one band, the host
 * copies the next one in and the previous one out. Use from one streaming
 * thread. */
#pragma once

#include "gstcljobqueue.h"

/* Whether @input is a huge matrix in several memories. Mapping it would merge
 * them into a copy, whereas bands read them in place. */
gboolean gst_cl_buffer_needs_bands (GstBuffer *input,
    const GstCLLayout *layout);

/* @output is complete on the host when this returns. */
gboolean gst_cl_run_in_bands (GstCLJobQueue *job_queue, GstCLOp *op,
    GstBuffer *input, GstBuffer *output, GError **error);
