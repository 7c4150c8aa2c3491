/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes one GstBuffer accessible to kernels, by the cheapest route:
 *
 * - resident: it is CLMemory of this context, and is used in place;
 * - zero-copy: the device shares host memory, and uses the mapped bytes;
 * - chunked: it is a huge matrix, which is transferred in chunks so that the
 *   host holds no second copy;
 * - staged: its rows are copied to or from a CLMemory.
 *
 * Staging handles everything else: memory of other contexts, planes that span
 * several memories, and unaligned or negative strides.
 */
#pragma once

#include "gst/cl/memory/gstclstorage.h"
#include "gstclop.h"
#include "gst/cl/memory/gstclchunkedtransfer.h"

/* The allocations of the chunked and staged routes, reused between buffers.
 * There are two memories, so that the host fills one while the device reads the
 * other. */
typedef struct
{
  GstCLContext *context;
  GstMemory *memories[2];
  guint next;
  GstCLChunkedTransfer chunked;
} GstCLStaging;

void gst_cl_staging_clear (GstCLStaging *staging);

typedef struct _GstCLBinding GstCLBinding;

/* @staging provides the context, and must outlive the binding. */
GstCLBinding *gst_cl_binding_new (GstBuffer *buffer,
    const GstCLOperand *operand, GstCLAccess access, GstCLStaging *staging,
    GstCLCommands *commands, GError **error);

const GstCLPlane *gst_cl_binding_get_planes (GstCLBinding *binding);

/* Enqueues the copies that fill an output's spare rows, after its kernels. */
gboolean gst_cl_binding_fill_spare_rows (GstCLBinding *binding,
    GstCLCommands *commands, GError **error);

/* Records @commands as users of the bound memories. */
void gst_cl_binding_end (GstCLBinding *binding, GstCLCommands *commands);

/* Gets an output into its buffer. For resident memory this does not wait: if
 * @download is set, it enqueues the download and makes @job depend on it. Any
 * other memory is complete when this returns. */
gboolean gst_cl_binding_finish_output (GstCLBinding *binding,
    GstCLCommands *commands, gboolean download, GstCLFence *job,
    GError **error);

/* Whether the device reads the input in place from memory that we do not own.
 * The binding then references the buffer, and must be kept until its commands
 * have finished. */
gboolean gst_cl_binding_holds_buffer (GstCLBinding *binding);

/* Whether it holds so much memory that no second job should be in flight. */
gboolean gst_cl_binding_is_huge (GstCLBinding *binding);

void gst_cl_binding_free (GstCLBinding *binding);
