/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Transfers a huge matrix between pageable memory and the device in chunks. The
 * CPU copies one chunk into or out of pinned memory while another crosses PCIe.
 * Left to itself, the driver would do that copy on a single thread. Use from
 * one thread, with one queue. */
#pragma once

#include "gst/cl/context/gstclcommands.h"
#include "gstclhostbuffer.h"

/* Initialise with zeros. The allocations are reused for the next matrix. */
typedef struct
{
  cl_mem buffer;
  gsize size;
  GstCLHostBuffer chunks[2];
  /* The last transfer that uses each chunk. */
  cl_event events[2];
} GstCLChunkedTransfer;

void gst_cl_chunked_transfer_clear (GstCLChunkedTransfer *chunked,
    GstCLContext *context);

/* Ensures that the device buffer has @size bytes. */
gboolean gst_cl_chunked_transfer_reserve (GstCLChunkedTransfer *chunked,
    GstCLContext *context, gsize size, GError **error);

/* Both have finished with the host memory when they return. */
gboolean gst_cl_chunked_transfer_upload (GstCLChunkedTransfer *chunked,
    GstCLContext *context, GstCLCommands *commands, const guint8 *from,
    GError **error);
gboolean gst_cl_chunked_transfer_download (GstCLChunkedTransfer *chunked,
    GstCLContext *context, cl_command_queue queue, guint8 *to, GError **error);
