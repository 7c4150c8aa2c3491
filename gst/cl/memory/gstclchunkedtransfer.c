/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclchunkedtransfer.h"

#include "gstclrowcopy.h"
#include "gstcllayout.h"

#define CHUNK_SIZE ((gsize) 16 << 20)

static gboolean
wait_for_chunk (GstCLChunkedTransfer *self, GstCLContext *context, guint slot,
    GError **error)
{
  return gst_cl_check (gst_cl_context_finish_event (context,
                           &self->events[slot]),
      "copy a matrix", error);
}

void
gst_cl_chunked_transfer_clear (GstCLChunkedTransfer *chunked,
    GstCLContext *context)
{
  for (guint slot = 0; slot < 2; slot++) {
    wait_for_chunk (chunked, context, slot, NULL);
    gst_cl_host_buffer_clear (&chunked->chunks[slot], context);
  }
  g_clear_pointer (&chunked->buffer, clReleaseMemObject);
}

/* With unified memory, the driver's own copy is the only one needed. */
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
    if (chunked->chunks[slot].data == NULL &&
        !gst_cl_host_buffer_allocate (&chunked->chunks[slot], context,
            CHUNK_SIZE, error))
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
chunk_size (const GstCLChunkedTransfer *self, gsize chunk)
{
  return MIN (CHUNK_SIZE, self->size - chunk * CHUNK_SIZE);
}

/* Checks the status of a clEnqueue call, and flushes its queue. */
static gboolean
check_and_flush (cl_int status, cl_command_queue queue, const gchar *action,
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

  for (gsize i = 0; i < gst_cl_div_up (chunked->size, CHUNK_SIZE); i++) {
    guint8 *chunk = chunked->chunks[i % 2].data;
    const gsize size = chunk_size (chunked, i);

    if (!wait_for_chunk (chunked, context, i % 2, error))
      return FALSE;
    gst_cl_copy_bytes (chunk, from + i * CHUNK_SIZE, size);
    if (!check_and_flush (clEnqueueWriteBuffer (queue, chunked->buffer,
                              CL_FALSE, i * CHUNK_SIZE, size, chunk, 0, NULL,
                              &chunked->events[i % 2]),
            queue, "upload", error))
      return FALSE;
    gst_cl_fence_add_command (commands->fence, chunked->events[i % 2],
        "upload");
  }
  return TRUE;
}

static gboolean
enqueue_chunk_download (GstCLChunkedTransfer *self, GstCLContext *context,
    cl_command_queue queue, gsize i, GError **error)
{
  return wait_for_chunk (self, context, i % 2, error) &&
      check_and_flush (clEnqueueReadBuffer (queue, self->buffer, CL_FALSE,
                           i * CHUNK_SIZE, chunk_size (self, i),
                           self->chunks[i % 2].data, 0, NULL,
                           &self->events[i % 2]),
          queue, "download", error);
}

gboolean
gst_cl_chunked_transfer_download (GstCLChunkedTransfer *chunked,
    GstCLContext *context, cl_command_queue queue, guint8 *to, GError **error)
{
  const gsize count = gst_cl_div_up (chunked->size, CHUNK_SIZE);

  if (is_direct (context))
    return gst_cl_check (clEnqueueReadBuffer (queue, chunked->buffer, CL_TRUE,
                             0, chunked->size, to, 0, NULL, NULL),
        "download", error);

  if (!enqueue_chunk_download (chunked, context, queue, 0, error))
    return FALSE;
  for (gsize i = 0; i < count; i++) {
    if ((i + 1 < count &&
            !enqueue_chunk_download (chunked, context, queue, i + 1, error)) ||
        !wait_for_chunk (chunked, context, i % 2, error))
      return FALSE;
    gst_cl_copy_bytes (to + i * CHUNK_SIZE, chunked->chunks[i % 2].data,
        chunk_size (chunked, i));
  }
  return TRUE;
}
