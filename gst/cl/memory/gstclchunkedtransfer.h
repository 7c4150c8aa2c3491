/* Moves a huge matrix between pageable memory and the device, in pieces: the
 * host copies one into or out of pinned memory while the link moves another.
 * The driver's own way is one thread's copy. For one thread and one queue. */
#pragma once

#include "gst/cl/context/gstclcommands.h"
#include "gstclhostbuffer.h"

G_BEGIN_DECLS

/* Starts as all zeros, and keeps its memory from one matrix to the next. */
typedef struct
{
  cl_mem buffer;
  gsize size;
  GstCLHostBlock pieces[2];
  /* The last copy that uses each piece. */
  cl_event copies[2];
} GstCLRelay;

void gst_cl_relay_clear (GstCLRelay *relay, GstCLContext *context);

/* Makes the relay's buffer one of @size bytes. */
gboolean gst_cl_relay_reserve (GstCLRelay *relay, GstCLContext *context,
    gsize size, GError **error);

/* Both have done with the host's bytes when they return. */
gboolean gst_cl_relay_upload (GstCLRelay *relay, GstCLContext *context,
    GstCLCommands *commands, const guint8 *from, GError **error);
gboolean gst_cl_relay_download (GstCLRelay *relay, GstCLContext *context,
    cl_command_queue queue, guint8 *to, GError **error);

G_END_DECLS
