/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The private part of GstCLContext. */
#pragma once

#include "gst/cl/gstclcontext.h"
#include "gst/cl/gstcldebug.h"
#include "gst/cl/program/gstclmeasurements.h"

struct _GstCLContext
{
  GstObject parent;

  /* Its limits are already lowered by GST_CL_LIMITS. */
  GstCLDevice device;
  cl_context handle;
  /* In-order queues, separate so that copies overlap kernels. All elements
   * share them: NVIDIA folds many queues onto few channels, where copies wait
   * for kernels that are not theirs. */
  cl_command_queue upload_queue;
  cl_command_queue kernel_queue;
  cl_command_queue download_queue;
  /* For maps, which the host waits for, and which must not wait behind copies.
   */
  cl_command_queue map_queue;
  GstCLProgramCache *programs;
  GstCLMeasurements *measurements;

  /* The threads that wait for events, oldest first. That one polls for all. */
  GMutex wait_lock;
  GQueue waiters;
};

struct _GstCLContextClass
{
  GstObjectClass parent_class;
};

/* The plugin shares private structures with the library, so it checks this. */
const gchar *gst_cl_get_library_version (void);

cl_command_queue gst_cl_context_new_queue (GstCLContext *context,
    GError **error);

/* Returns an uninitialised buffer, rounded up to whole words of four bytes. */
cl_mem gst_cl_context_new_buffer (GstCLContext *context, gsize size,
    GError **error);

/* Returns an uninitialised image, @size texels across and down. */
cl_mem gst_cl_context_new_image (GstCLContext *context,
    const cl_image_format *format, const gsize size[2], GError **error);

/* Blocks until @event, whose queue must be flushed, has ended, and returns its
 * status, or CL_SUCCESS for NULL. Use a GstCLFence to learn whether a result is
 * valid. */
cl_int gst_cl_context_wait_event (GstCLContext *context, cl_event event);

/* The same, and then releases the event and clears @slot. */
cl_int gst_cl_context_finish_event (GstCLContext *context, cl_event *slot);
