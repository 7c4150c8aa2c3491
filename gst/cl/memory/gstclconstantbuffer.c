/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclconstantbuffer.h"

#include <string.h>

/* As many as there are jobs in flight, so that no write is waited for. */
#define N_COPIES 4

#define LEAST_SIZE 1024

/* The driver reads @bytes until @written. */
typedef struct
{
  GByteArray *bytes;
  cl_event written;
} Copy;

struct _GstCLConstantBuffer
{
  GstCLContext *context;
  cl_mem buffer;
  gsize size;
  Copy copies[N_COPIES];
  guint latest;
};

GstCLConstantBuffer *
gst_cl_constant_buffer_new (GstCLContext *context)
{
  GstCLConstantBuffer *table = g_rc_box_new0 (GstCLConstantBuffer);

  table->context = gst_object_ref (context);
  for (guint i = 0; i < N_COPIES; i++)
    table->copies[i].bytes = g_byte_array_new ();
  return table;
}

GstCLConstantBuffer *
gst_cl_constant_buffer_ref (GstCLConstantBuffer *table)
{
  return g_rc_box_acquire (table);
}

/* A write that failed is reported by the outcome of its run. */
static void
empty_copy (GstCLConstantBuffer *table, Copy *copy)
{
  if (copy->written != NULL) {
    gst_cl_event_flush (copy->written);
    gst_cl_context_await (table->context, copy->written);
  }
  gst_cl_event_replace (&copy->written, NULL);
  g_byte_array_set_size (copy->bytes, 0);
}

static void
table_clear (gpointer data)
{
  GstCLConstantBuffer *table = data;

  for (guint i = 0; i < N_COPIES; i++) {
    empty_copy (table, &table->copies[i]);
    g_byte_array_unref (table->copies[i].bytes);
  }
  g_clear_pointer (&table->buffer, clReleaseMemObject);
  gst_object_unref (table->context);
}

void
gst_cl_constant_buffer_unref (GstCLConstantBuffer *table)
{
  g_rc_box_release_full (table, table_clear);
}

cl_mem
gst_cl_constant_buffer_update (GstCLConstantBuffer *table, gconstpointer data,
    gsize size, GstCLCommands *commands, GError **error)
{
  Copy *copy = &table->copies[table->latest];
  cl_event event = NULL;

  if (copy->written != NULL && copy->bytes->len == size &&
      memcmp (copy->bytes->data, data, size) == 0)
    return table->buffer;

  table->latest = (table->latest + 1) % N_COPIES;
  copy = &table->copies[table->latest];
  empty_copy (table, copy);
  if (table->buffer == NULL || size > table->size) {
    g_clear_pointer (&table->buffer, clReleaseMemObject);
    table->size = MAX ((gsize) 1 << g_bit_storage (size - 1), LEAST_SIZE);
    if (table->size > table->context->device.limits.max_alloc)
      table->size = size;
    table->buffer =
        gst_cl_context_new_buffer (table->context, table->size, error);
    if (table->buffer == NULL)
      return NULL;
  }

  g_byte_array_append (copy->bytes, data, size);
  const cl_int status =
      clEnqueueWriteBuffer (commands->queue, table->buffer, CL_FALSE, 0, size,
          copy->bytes->data, GST_CL_WAIT_LIST (commands), &event);
  if (!gst_cl_commands_record (commands, status, event, "upload a table",
          error))
    return NULL;
  gst_cl_event_replace (&copy->written, commands->last);
  return table->buffer;
}
