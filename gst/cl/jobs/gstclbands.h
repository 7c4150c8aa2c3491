/* Runs an operation that was cut into bands. The host copies one band in and
 * another out while the device works on the one between. For one streaming
 * thread. */
#pragma once

#include "gstcljobqueue.h"

G_BEGIN_DECLS

/* CLMemory for two bands each way, kept from one buffer to the next. */
typedef struct
{
  GstBuffer *inputs[2];
  GstBuffer *outputs[2];
} GstCLBands;

void gst_cl_bands_clear (GstCLBands *bands);

/* Whether @input is a huge matrix in several memories, which mapping would
 * merge into a copy. Bands read it where it lies. */
gboolean gst_cl_bands_suit (GstBuffer *input, const GstCLLayout *layout);

/* @output has all its bytes on the host when this returns. */
gboolean gst_cl_bands_run (GstCLBands *bands, GstCLExecutor *executor,
    GstCLOp *op, GstBuffer *input, GstBuffer *output, GError **error);

G_END_DECLS
