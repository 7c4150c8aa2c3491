/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The inside of a context, which the plugin shares with the library. */
#pragma once

#include "gst/cl/gstclcontext.h"
#include "gst/cl/program/gstclprogramcache.h"
#include "gstcleventpoller.h"

struct _GstCLContext
{
  GstObject parent;

  /* Its limits are already lowered by GST_CL_LIMITS. */
  GstCLDevice device;
  cl_context handle;
  /* In order, and apart so that copies overlap kernels. All elements share
   * them: NVIDIA folds many queues onto few channels, where copies wait for
   * kernels that are not theirs. */
  cl_command_queue upload_queue;
  cl_command_queue kernel_queue;
  cl_command_queue download_queue;
  /* For what the host waits for at once, and so must not stand in line. */
  cl_command_queue express_queue;
  GstCLProgramCache *programs;
  GstCLEventPoller poller;
};

/* The library exports no private function, and the plugin has its own copy of
 * each. What must be one in the process is reached through here. */
struct _GstCLContextClass
{
  GstObjectClass parent_class;

  /* Stays first: the plugin reads it to know that all else is as it expects. */
  const gchar *version;
  GArray *(*list_devices) (GError **error);
};

/* Returns an uninitialised buffer, rounded up to whole words of four bytes. */
cl_mem gst_cl_context_new_buffer (GstCLContext *context, gsize size,
    GError **error);

/* Returns an uninitialised image, @size texels across and down. */
cl_mem gst_cl_context_new_image (GstCLContext *context,
    const cl_image_format *format, const gsize size[2], GError **error);

/* Blocks until @event, whose queue must be flushed, has ended, and returns its
 * status. Whether a result is good is for its GstCLFence to say. */
cl_int gst_cl_context_await (GstCLContext *context, cl_event event);
