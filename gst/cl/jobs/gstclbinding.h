/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes one GstBuffer accessible to kernels, by the cheapest route. */
#pragma once

#include "gst/cl/memory/gstclbuffermap.h"
#include "gst/cl/memory/gstclchunkedtransfer.h"
#include "gst/cl/memory/gstclstorage.h"
#include "gstclop.h"

typedef enum
{
  /* It is CLMemory of this context, and is used in place. */
  GST_CL_ROUTE_RESIDENT,
  /* The device shares host memory, and uses the mapped bytes. */
  GST_CL_ROUTE_ZERO_COPY,
  /* A huge matrix moves in chunks, so that the host holds no second copy. */
  GST_CL_ROUTE_CHUNKED,
  /* Its rows are copied to or from a CLMemory. This handles the rest: other
   * contexts, planes in several memories, and unaligned or negative strides. */
  GST_CL_ROUTE_STAGED,
} GstCLRoute;

/* The allocations of the routes and of bands, reused between buffers. They come
 * in pairs, so that the host fills one while the device reads the other. */
typedef struct
{
  GstCLContext *context;
  GstMemory *memories[2];
  guint current;
  /* The current memory, or @chunked, has a copy of the last input. Each map of
   * a buffer may give another address, and so another route. */
  gboolean has_last_input;
  GstCLChunkedTransfer chunked;
  GstBuffer *bands[2];
} GstCLStaging;

void gst_cl_staging_clear (GstCLStaging *staging);

typedef struct
{
  GstCLOperand operand;
  GstCLAccess access;
  GstCLContext *context;
  GstCLBufferMap mapping;
  GstCLRoute route;
  /* The device reads the input in place from memory that we do not own. The
   * binding then references the buffer, and must outlive @last_read. */
  gboolean holds_buffer;
  cl_event last_read;
  GstMemory *staged;
  GstCLChunkedTransfer *chunked;

  /* The memory (borrowed) or the zero-copy buffer that holds each plane. A
   * chunked transfer has neither. */
  GstMemory *memories[GST_VIDEO_MAX_PLANES];
  cl_mem zero_copy_buffers[GST_VIDEO_MAX_PLANES];
  GstCLPlane planes[GST_VIDEO_MAX_PLANES];
} GstCLBinding;

/* @staging provides the context, and must outlive the binding. */
GstCLBinding *gst_cl_binding_new (GstBuffer *buffer,
    const GstCLOperand *operand, GstCLAccess access, GstCLStaging *staging,
    GstCLCommands *commands, GError **error);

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

void gst_cl_binding_free (GstCLBinding *binding);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLBinding, gst_cl_binding_free)
