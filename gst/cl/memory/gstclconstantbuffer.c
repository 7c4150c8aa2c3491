/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclconstantbuffer.h"

#include <string.h>

/* One host copy for each job in flight, so that an update never waits. */
#define N_COPIES 4

#define MIN_SIZE 1024

/* The driver reads @bytes until the event @written completes. */
typedef struct
{
  GByteArray *bytes;
  cl_event written;
} HostCopy;

struct _GstCLConstantBuffer
{
  GstCLContext *context;
  cl_mem buffer;
  gsize size;
  gsize reserved;
  HostCopy copies[N_COPIES];
  guint latest;
};

GstCLConstantBuffer *
gst_cl_constant_buffer_new (GstCLContext *context)
{
  GstCLConstantBuffer *constants = g_rc_box_new0 (GstCLConstantBuffer);

  constants->context = gst_object_ref (context);
  for (guint i = 0; i < N_COPIES; i++)
    constants->copies[i].bytes = g_byte_array_new ();
  return constants;
}

GstCLConstantBuffer *
gst_cl_constant_buffer_ref (GstCLConstantBuffer *constants)
{
  return g_rc_box_acquire (constants);
}

/* Waits until @copy can be reused. A failed write is reported by the fence of
 * its job. */
static void
reset_copy (GstCLConstantBuffer *constants, HostCopy *copy)
{
  gst_cl_event_flush (copy->written);
  gst_cl_context_finish_event (constants->context, &copy->written);
  g_byte_array_set_size (copy->bytes, 0);
}

static void
constant_buffer_clear (gpointer data)
{
  GstCLConstantBuffer *constants = data;

  for (guint i = 0; i < N_COPIES; i++) {
    reset_copy (constants, &constants->copies[i]);
    g_byte_array_unref (constants->copies[i].bytes);
  }
  g_clear_pointer (&constants->buffer, clReleaseMemObject);
  gst_object_unref (constants->context);
}

void
gst_cl_constant_buffer_unref (GstCLConstantBuffer *constants)
{
  g_rc_box_release_full (constants, constant_buffer_clear);
}

void
gst_cl_constant_buffer_reserve (GstCLConstantBuffer *constants, gsize size)
{
  constants->reserved = size;
}

cl_mem
gst_cl_constant_buffer_update (GstCLConstantBuffer *constants,
    gconstpointer data, gsize size, GstCLCommands *commands, GError **error)
{
  HostCopy *copy = &constants->copies[constants->latest];
  cl_event event = NULL;

  if (copy->written != NULL && copy->bytes->len == size &&
      memcmp (copy->bytes->data, data, size) == 0)
    return constants->buffer;

  constants->latest = (constants->latest + 1) % N_COPIES;
  copy = &constants->copies[constants->latest];
  reset_copy (constants, copy);
  if (constants->buffer == NULL || size > constants->size) {
    g_clear_pointer (&constants->buffer, clReleaseMemObject);
    constants->size = MAX ((gsize) 1 << g_bit_storage (size - 1),
        MAX (constants->reserved, MIN_SIZE));
    if (constants->size > constants->context->device.limits.max_alloc)
      constants->size = size;
    constants->buffer =
        gst_cl_context_new_buffer (constants->context, constants->size, error);
    if (constants->buffer == NULL)
      return NULL;
  }

  g_byte_array_append (copy->bytes, data, size);
  const cl_int status =
      clEnqueueWriteBuffer (commands->queue, constants->buffer, CL_FALSE, 0,
          size, copy->bytes->data, GST_CL_WAIT_LIST (commands), &event);
  if (!gst_cl_commands_record (commands, status, event, "upload constants",
          error))
    return NULL;
  gst_cl_event_replace (&copy->written, commands->last);
  return constants->buffer;
}
