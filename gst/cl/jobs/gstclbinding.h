/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Brings one GstBuffer within reach of kernels, by the cheapest route:
 *
 * - resident: it is CLMemory of this context, and is used where it lies;
 * - wrapped: the device shares host memory, and uses the mapped bytes;
 * - relayed: it is a huge matrix, which goes to or from the device in pieces,
 *   so that the host holds no second copy;
 * - staged: its rows are copied to or from a CLMemory.
 *
 * The last route takes anything: other contexts' memory, planes that span
 * memories, and strides that are odd or negative.
 */
#pragma once

#include "gst/cl/memory/gstclstorage.h"
#include "gstclop.h"
#include "gst/cl/memory/gstclchunkedtransfer.h"

/* What is kept for the last two routes. There are two memories, so that the
 * host fills one while the device reads the other. */
typedef struct
{
  GstCLContext *context;
  GstMemory *memories[2];
  guint next;
  GstCLChunkedTransfer chunked;
} GstCLStaging;

void gst_cl_staging_clear (GstCLStaging *staging);

typedef struct _GstCLBinding GstCLBinding;

/* @staging names the context, and must outlive the binding. */
GstCLBinding *gst_cl_binding_new (GstBuffer *buffer,
    const GstCLOperand *operand, GstCLAccess access, GstCLStaging *staging,
    GstCLCommands *commands, GError **error);

const GstCLPlane *gst_cl_binding_get_planes (GstCLBinding *binding);

/* Queues what an output needs after its kernels: its spare rows. */
gboolean gst_cl_binding_complete (GstCLBinding *binding,
    GstCLCommands *commands, GError **error);

/* Tells the memories that @commands use them. */
void gst_cl_binding_end (GstCLBinding *binding, GstCLCommands *commands);

/* Sees that an output reaches its buffer. CLMemory needs no waiting: its
 * download is queued if @download is set, and then becomes a source of @job.
 * Any other memory has its bytes when this returns. */
gboolean gst_cl_binding_deliver (GstCLBinding *binding, GstCLCommands *commands,
    gboolean download, GstCLFence *job, GError **error);

/* Whether an input is another's memory, read where it lies. Then the binding
 * holds its buffer, and must be kept until its commands have finished. */
gboolean gst_cl_binding_holds_buffer (GstCLBinding *binding);

/* Whether it holds so much memory that no second job should be in flight. */
gboolean gst_cl_binding_is_huge (GstCLBinding *binding);

void gst_cl_binding_free (GstCLBinding *binding);
