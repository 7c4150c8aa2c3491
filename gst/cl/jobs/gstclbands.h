/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs an operation that was cut into bands. The host copies one band in and
 * another out while the device works on the one between. For one streaming
 * thread. */
#pragma once

#include "gstcljobqueue.h"

/* CLMemory for two bands each way, kept from one buffer to the next. */
typedef struct
{
  GstBuffer *inputs[2];
  GstBuffer *outputs[2];
} GstCLBandBuffers;

void gst_cl_band_buffers_clear (GstCLBandBuffers *bands);

/* Whether @input is a huge matrix in several memories, which mapping would
 * merge into a copy. Bands read it where it lies. */
gboolean gst_cl_buffer_needs_bands (GstBuffer *input,
    const GstCLLayout *layout);

/* @output has all its bytes on the host when this returns. */
gboolean gst_cl_run_in_bands (GstCLBandBuffers *bands, GstCLJobQueue *job_queue,
    GstCLOp *op, GstBuffer *input, GstBuffer *output, GError **error);
