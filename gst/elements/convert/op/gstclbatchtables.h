/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The weight tables of a batch, whose placements may change with every job. The
 * host would take many times longer to compute them than the device takes to
 * use them, so it uploads only the placements, and a small kernel does the
 * rest.
 */
#pragma once

#include "gst/cl/jobs/gstclop.h"
#include "gst/cl/memory/gstclconstantbuffer.h"
#include "gstclweights.h"

typedef struct _GstCLBatchTables GstCLBatchTables;

/* The kernel is built for the method of @params, and counts towards the plan of
 * @op. @pads_taps is for convert_regions. Placements are uploaded through
 * @constants, which is borrowed. At first, no entry is used. */
GstCLBatchTables *gst_cl_batch_tables_new (GstCLOp *op,
    const GstCLPlanParams *plan_params, const GstCLConvertParams *params,
    gboolean pads_taps, GstCLConstantBuffer *constants, GError **error);
void gst_cl_batch_tables_free (GstCLBatchTables *self);

/* Returns the buffer of the tables, which is allocated again only to grow. */
cl_mem gst_cl_batch_tables_lay_out (GstCLBatchTables *self,
    const GstCLBatchLayout *layout, GError **error);

void gst_cl_batch_tables_set_placements (GstCLBatchTables *self,
    const GstCLPlacement *placements, guint count);

/* Roughly the taps for one pixel of the output, in the mean of all entries. */
gdouble gst_cl_batch_tables_get_work (const GstCLBatchTables *self,
    gboolean is_direct);

/* Enqueues the upload and the kernel, if anything has changed. */
gboolean gst_cl_batch_tables_fill (GstCLBatchTables *self,
    GstCLCommands *commands, GError **error);
