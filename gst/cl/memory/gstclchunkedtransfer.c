#include "gstclchunkedtransfer.h"

#include "gstclrowcopy.h"
#include "gstcllayout.h"

#define PIECE_SIZE ((gsize) 16 << 20)

static gboolean
finish_copy (GstCLRelay *self, GstCLContext *context, guint slot,
    GError **error)
{
  const gboolean finished = self->copies[slot] == NULL ||
      gst_cl_check (gst_cl_context_await (context, self->copies[slot]),
          "copy a matrix", error);

  gst_cl_event_replace (&self->copies[slot], NULL);
  return finished;
}

void
gst_cl_relay_clear (GstCLRelay *relay, GstCLContext *context)
{
  for (guint slot = 0; slot < 2; slot++) {
    finish_copy (relay, context, slot, NULL);
    gst_cl_host_block_clear (&relay->pieces[slot], context);
  }
  g_clear_pointer (&relay->buffer, clReleaseMemObject);
}

/* Then the driver's own copy is the only one. */
static gboolean
is_direct (const GstCLContext *context)
{
  return context->device.limits.unified_memory;
}

gboolean
gst_cl_relay_reserve (GstCLRelay *relay, GstCLContext *context, gsize size,
    GError **error)
{
  for (guint slot = 0; slot < 2 && !is_direct (context); slot++) {
    if (relay->pieces[slot].data == NULL &&
        !gst_cl_host_block_allocate (&relay->pieces[slot], context, PIECE_SIZE,
            error))
      return FALSE;
  }
  if (relay->buffer != NULL && relay->size == size)
    return TRUE;

  g_clear_pointer (&relay->buffer, clReleaseMemObject);
  relay->buffer = gst_cl_context_new_buffer (context, size, error);
  relay->size = size;
  return relay->buffer != NULL;
}

static gsize
size_of_piece (const GstCLRelay *self, gsize piece)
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
gst_cl_relay_upload (GstCLRelay *relay, GstCLContext *context,
    GstCLCommands *commands, const guint8 *from, GError **error)
{
  cl_command_queue queue = commands->queue;

  if (is_direct (context))
    return gst_cl_check (clEnqueueWriteBuffer (queue, relay->buffer, CL_TRUE, 0,
                             relay->size, from, 0, NULL, NULL),
        "upload", error);

  for (gsize i = 0; i < gst_cl_div_up (relay->size, PIECE_SIZE); i++) {
    guint8 *piece = relay->pieces[i % 2].data;
    const gsize size = size_of_piece (relay, i);

    if (!finish_copy (relay, context, i % 2, error))
      return FALSE;
    gst_cl_copy_bytes (piece, from + i * PIECE_SIZE, size);
    if (!started (clEnqueueWriteBuffer (queue, relay->buffer, CL_FALSE,
                      i * PIECE_SIZE, size, piece, 0, NULL,
                      &relay->copies[i % 2]),
            queue, "upload", error))
      return FALSE;
    gst_cl_outcome_add_command (commands->outcome, relay->copies[i % 2],
        "upload");
  }
  return TRUE;
}

static gboolean
ask_for_piece (GstCLRelay *self, GstCLContext *context, cl_command_queue queue,
    gsize i, GError **error)
{
  return finish_copy (self, context, i % 2, error) &&
      started (clEnqueueReadBuffer (queue, self->buffer, CL_FALSE,
                   i * PIECE_SIZE, size_of_piece (self, i),
                   self->pieces[i % 2].data, 0, NULL, &self->copies[i % 2]),
          queue, "download", error);
}

gboolean
gst_cl_relay_download (GstCLRelay *relay, GstCLContext *context,
    cl_command_queue queue, guint8 *to, GError **error)
{
  const gsize count = gst_cl_div_up (relay->size, PIECE_SIZE);

  if (is_direct (context))
    return gst_cl_check (clEnqueueReadBuffer (queue, relay->buffer, CL_TRUE, 0,
                             relay->size, to, 0, NULL, NULL),
        "download", error);

  if (!ask_for_piece (relay, context, queue, 0, error))
    return FALSE;
  for (gsize i = 0; i < count; i++) {
    if ((i + 1 < count &&
            !ask_for_piece (relay, context, queue, i + 1, error)) ||
        !finish_copy (relay, context, i % 2, error))
      return FALSE;
    gst_cl_copy_bytes (to + i * PIECE_SIZE, relay->pieces[i % 2].data,
        size_of_piece (relay, i));
  }
  return TRUE;
}
