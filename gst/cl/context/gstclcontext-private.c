/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclcontext-private.h"

#include "gstclcommands.h"

/* Bounds the polling after clWaitForEvents() has failed: a driver that has lost
 * its device may report a command as running for ever. */
#define MAX_POLL_MS 5000

cl_mem
gst_cl_context_new_buffer (GstCLContext *context, gsize size, GError **error)
{
  cl_int status;

  if (!gst_cl_limits_check_alloc (&context->device.limits, size, "A buffer",
          error))
    return NULL;

  cl_mem buffer = clCreateBuffer (context->handle, CL_MEM_READ_WRITE,
      GST_ROUND_UP_4 (size), NULL, &status);
  return gst_cl_check (status, "allocate a buffer", error) ? buffer : NULL;
}

cl_mem
gst_cl_context_new_image (GstCLContext *context, const cl_image_format *format,
    const gsize size[2], GError **error)
{
  const cl_image_desc description = {
    .image_type = CL_MEM_OBJECT_IMAGE2D,
    .image_width = size[0],
    .image_height = size[1],
  };
  cl_int status;
  cl_mem image = clCreateImage (context->handle, CL_MEM_READ_WRITE, format,
      &description, NULL, &status);

  return gst_cl_check (status, "allocate an image", error) ? image : NULL;
}

cl_int
gst_cl_context_wait_event (GstCLContext *context, cl_event event)
{
  cl_int state;

  if (context->device.kind < GST_CL_DEVICE_CPU)
    gst_cl_event_poller_sleep_until (&context->poller, event);

  /* If only the wait failed, the command is still using its memory. */
  const cl_int waited = clWaitForEvents (1, &event);
  for (guint polls = 0; gst_cl_event_get_state (event, &state) &&
       state > CL_COMPLETE && waited != CL_SUCCESS && polls < MAX_POLL_MS;
       polls++)
    g_usleep (1000);
  return state < 0 ? state : waited;
}
