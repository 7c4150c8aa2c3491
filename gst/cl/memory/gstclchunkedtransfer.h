/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Moves a huge matrix between pageable memory and the device, in pieces: the
 * host copies one into or out of pinned memory while the link moves another.
 * The driver's own way is one thread's copy. For one thread and one queue. */
#pragma once

#include "gst/cl/context/gstclcommands.h"
#include "gstclhostbuffer.h"

/* Starts as all zeros, and keeps its memory from one matrix to the next. */
typedef struct
{
  cl_mem buffer;
  gsize size;
  GstCLHostBuffer pieces[2];
  /* The last copy that uses each piece. */
  cl_event copies[2];
} GstCLChunkedTransfer;

void gst_cl_chunked_transfer_clear (GstCLChunkedTransfer *chunked,
    GstCLContext *context);

/* Makes the relay's buffer one of @size bytes. */
gboolean gst_cl_chunked_transfer_reserve (GstCLChunkedTransfer *chunked,
    GstCLContext *context, gsize size, GError **error);

/* Both have done with the host's bytes when they return. */
gboolean gst_cl_chunked_transfer_upload (GstCLChunkedTransfer *chunked,
    GstCLContext *context, GstCLCommands *commands, const guint8 *from,
    GError **error);
gboolean gst_cl_chunked_transfer_download (GstCLChunkedTransfer *chunked,
    GstCLContext *context, cl_command_queue queue, guint8 *to, GError **error);
