/* One device, opened: its OpenCL context, queues and programs.
 *
 * A context never changes once made, and any thread may use it. Everyone in
 * the process who asks for the same device gets the same context for as long
 * as someone holds it, so memory and programs pass freely between pipelines.
 */
#pragma once

#include <gst/gst.h>

#include "gstclprogramcache.h"

G_BEGIN_DECLS

#define GST_CL_CONTEXT_TYPE_NAME "gst.cl.context"

#define GST_TYPE_CL_CONTEXT (gst_cl_context_get_type ())
G_DECLARE_FINAL_TYPE (GstCLContext, gst_cl_context, GST, CL_CONTEXT, GstObject)

struct _GstCLContext
{
  GstObject parent;

  /* Its limits are already lowered by GST_CL_LIMITS. */
  GstCLDevice device;
  cl_context handle;
  /* In order, and apart so that copies overlap kernels. */
  cl_command_queue upload_queue;
  cl_command_queue kernel_queue;
  cl_command_queue download_queue;
  GstCLProgramCache *programs;
};

/* Returns a reference to the context of the device that @choice names, in the
 * syntax of the device property. "auto" defers to GST_CL_DEVICE. */
GstCLContext *gst_cl_context_obtain (const gchar *choice, GError **error);

/* Returns a buffer that holds a copy of @data, or, if @data is NULL, is
 * uninitialised and rounded up to whole words of four bytes. */
cl_mem gst_cl_context_new_buffer (GstCLContext *context, gsize size,
    gconstpointer data, GError **error);

/* Blocks until @event, whose queue must be flushed, has ended, and fails if
 * its command did. */
gboolean gst_cl_context_wait (GstCLContext *context, cl_event event,
    GError **error);

/* To and from the GstContext that elements and applications exchange. Both
 * return a new reference; the second NULL for any other GstContext. */
GstContext *gst_cl_context_to_gst_context (GstCLContext *context);
GstCLContext *gst_cl_context_from_gst_context (GstContext *gst_context);

G_END_DECLS
