/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclchunkedtransfer.h"

#include "gstclrowcopy.h"
#include "gstcllayout.h"

#define PIECE_SIZE ((gsize) 16 << 20)

static gboolean
finish_copy (GstCLChunkedTransfer *self, GstCLContext *context, guint slot,
    GError **error)
{
  const gboolean finished = self->copies[slot] == NULL ||
      gst_cl_check (gst_cl_context_await (context, self->copies[slot]),
          "copy a matrix", error);

  gst_cl_event_replace (&self->copies[slot], NULL);
  return finished;
}

void
gst_cl_chunked_transfer_clear (GstCLChunkedTransfer *chunked,
    GstCLContext *context)
{
  for (guint slot = 0; slot < 2; slot++) {
    finish_copy (chunked, context, slot, NULL);
    gst_cl_host_buffer_clear (&chunked->pieces[slot], context);
  }
  g_clear_pointer (&chunked->buffer, clReleaseMemObject);
}

/* Then the driver's own copy is the only one. */
static gboolean
is_direct (const GstCLContext *context)
{
  return context->device.limits.unified_memory;
}

gboolean
gst_cl_chunked_transfer_reserve (GstCLChunkedTransfer *chunked,
    GstCLContext *context, gsize size, GError **error)
{
  for (guint slot = 0; slot < 2 && !is_direct (context); slot++) {
    if (chunked->pieces[slot].data == NULL &&
        !gst_cl_host_buffer_allocate (&chunked->pieces[slot], context,
            PIECE_SIZE, error))
      return FALSE;
  }
  if (chunked->buffer != NULL && chunked->size == size)
    return TRUE;

  g_clear_pointer (&chunked->buffer, clReleaseMemObject);
  chunked->buffer = gst_cl_context_new_buffer (context, size, error);
  chunked->size = size;
  return chunked->buffer != NULL;
}

static gsize
size_of_piece (const GstCLChunkedTransfer *self, gsize piece)
{
  return MIN (PIECE_SIZE, self->size - piece * PIECE_SIZE);
}

static gboolean
started (cl_int status, cl_command_queue queue, const gchar *action,
    GError **error)
{
  return gst_cl_check (status, action, error) &&
      gst_cl_commands_flush (&(GstCLCommands){ .queue = queue }, error);
}

gboolean
gst_cl_chunked_transfer_upload (GstCLChunkedTransfer *chunked,
    GstCLContext *context, GstCLCommands *commands, const guint8 *from,
    GError **error)
{
  cl_command_queue queue = commands->queue;

  if (is_direct (context))
    return gst_cl_check (clEnqueueWriteBuffer (queue, chunked->buffer, CL_TRUE,
                             0, chunked->size, from, 0, NULL, NULL),
        "upload", error);

  for (gsize i = 0; i < gst_cl_div_up (chunked->size, PIECE_SIZE); i++) {
    guint8 *piece = chunked->pieces[i % 2].data;
    const gsize size = size_of_piece (chunked, i);

    if (!finish_copy (chunked, context, i % 2, error))
      return FALSE;
    gst_cl_copy_bytes (piece, from + i * PIECE_SIZE, size);
    if (!started (clEnqueueWriteBuffer (queue, chunked->buffer, CL_FALSE,
                      i * PIECE_SIZE, size, piece, 0, NULL,
                      &chunked->copies[i % 2]),
            queue, "upload", error))
      return FALSE;
    gst_cl_fence_add_command (commands->fence, chunked->copies[i % 2],
        "upload");
  }
  return TRUE;
}

static gboolean
ask_for_piece (GstCLChunkedTransfer *self, GstCLContext *context,
    cl_command_queue queue, gsize i, GError **error)
{
  return finish_copy (self, context, i % 2, error) &&
      started (clEnqueueReadBuffer (queue, self->buffer, CL_FALSE,
                   i * PIECE_SIZE, size_of_piece (self, i),
                   self->pieces[i % 2].data, 0, NULL, &self->copies[i % 2]),
          queue, "download", error);
}

gboolean
gst_cl_chunked_transfer_download (GstCLChunkedTransfer *chunked,
    GstCLContext *context, cl_command_queue queue, guint8 *to, GError **error)
{
  const gsize count = gst_cl_div_up (chunked->size, PIECE_SIZE);

  if (is_direct (context))
    return gst_cl_check (clEnqueueReadBuffer (queue, chunked->buffer, CL_TRUE,
                             0, chunked->size, to, 0, NULL, NULL),
        "download", error);

  if (!ask_for_piece (chunked, context, queue, 0, error))
    return FALSE;
  for (gsize i = 0; i < count; i++) {
    if ((i + 1 < count &&
            !ask_for_piece (chunked, context, queue, i + 1, error)) ||
        !finish_copy (chunked, context, i % 2, error))
      return FALSE;
    gst_cl_copy_bytes (to + i * PIECE_SIZE, chunked->pieces[i % 2].data,
        size_of_piece (chunked, i));
  }
  return TRUE;
}
