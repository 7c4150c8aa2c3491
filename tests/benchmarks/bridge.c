/* The product's operations on data that stays on the device, for product.py.
 * A failure ends the process with its message. */

#include <stdlib.h>
#include <string.h>

#include "gst/cl/gstclmemory.h"
#include "gst/ops/gstclmatmulop.h"
#include "gst/ops/gstclstencilop.h"
#include "gst/ops/gstcltransposeop.h"

/* Declares a function for ctypes, and starts its definition. */
#define EXPORT(type, name, parameters) \
  __attribute__ ((visibility ("default"))) type name parameters; \
  type name parameters

static GstCLTarget target;
static GError *failure;

static void
require (gboolean success)
{
  if (!success) {
    g_printerr ("%s\n", failure->message);
    exit (EXIT_FAILURE);
  }
}

static GstCLOp *
planned (GstCLOp *op)
{
  require (op != NULL);
  return op;
}

/* Returns the device's name. */
EXPORT (const gchar *, bridge_open, (const gchar *device))
{
  gst_init (NULL, NULL);
  target.counters = gst_cl_counters_new ();
  target.context = gst_cl_context_obtain (device, &failure);
  require (target.context != NULL);
  return target.context->device.limits.name;
}

EXPORT (gboolean, bridge_is_cpu, (void) )
{
  return target.context->device.kind == GST_CL_DEVICE_CPU;
}

EXPORT (cl_command_queue *, bridge_queue, (void) )
{
  return &target.context->kernel_queue;
}

EXPORT (void, bridge_finish, (void) )
{
  require (gst_cl_check (clFinish (*bridge_queue ()), "finish", &failure));
}

EXPORT (cl_mem, bridge_handle, (GstMemory * memory))
{
  g_auto (GstCLCommands) commands = { 0 };
  GstCLPlane plane;

  gst_cl_commands_init (&commands, *bridge_queue (), target.counters);
  require (gst_cl_memory_begin (memory, GST_CL_ACCESS_READ, &commands, &plane,
      &failure));
  return plane.buffer;
}

EXPORT (GstMemory *, bridge_upload, (gconstpointer data, gsize size))
{
  g_autoptr (GstAllocator) allocator = gst_cl_allocator_new (target.context);
  GstMemory *memory = gst_allocator_alloc (allocator, size, NULL);

  require (gst_cl_check (clEnqueueWriteBuffer (*bridge_queue (),
                             bridge_handle (memory), CL_TRUE, 0, size, data, 0,
                             NULL, NULL),
      "upload", &failure));
  return memory;
}

EXPORT (void, bridge_download, (cl_mem buffer, gpointer data, gsize size))
{
  require (gst_cl_check (clEnqueueReadBuffer (*bridge_queue (), buffer, CL_TRUE,
                             0, size, data, 0, NULL, NULL),
      "download", &failure));
}

EXPORT (void, bridge_release, (GstMemory * memory))
{
  gst_memory_unref (memory);
}

EXPORT (void, bridge_copy, (cl_mem from, cl_mem to, gsize size))
{
  require (gst_cl_check (clEnqueueCopyBuffer (*bridge_queue (), from, to, 0, 0,
                             size, 0, NULL, NULL),
      "copy", &failure));
}

EXPORT (GstCLOp *, bridge_transpose,
    (guint width, guint height, guint element_size,
        GstVideoOrientationMethod direction))
{
  const gboolean swap = gst_cl_direction_swaps_axes (direction);
  GstCLLayout input;
  GstCLLayout output;
  const GstCLTransposeParams params = { &input, &output, direction };

  gst_cl_layout_init_matrix (&input, width, height, 1, element_size);
  gst_cl_layout_init_matrix (&output, swap ? height : width,
      swap ? width : height, 1, element_size);
  return planned (gst_cl_transpose_op_new (&target, &params, &failure));
}

/* On all four components of RGBA. */
EXPORT (GstCLOp *, bridge_filter,
    (guint width, guint height, GstCLFilter filter, gdouble sigma, guint radius,
        GstCLSampling sampling))
{
  const GstCLFilterSettings settings = {
    .filter = filter,
    .components = GST_CL_COMPONENTS_ALL,
    .sigma = sigma,
    .radius = radius,
    .scale = 1,
  };
  GstVideoInfo info;
  const GstCLStencilParams params = { .info = &info,
    .settings = &settings,
    .sampling = sampling };

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_RGBA, width, height);
  return planned (gst_cl_stencil_op_new (&target, &params, &failure));
}

EXPORT (GstCLOp *, bridge_matmul, (guint m, guint n, guint k, cl_mem b))
{
  GstCLLayout input;
  GstCLLayout output;
  const GstCLMatmulParams params = { &input, &output, b };

  gst_cl_layout_init_matrix (&input, k, m, 1, sizeof (gfloat));
  gst_cl_layout_init_matrix (&output, n, m, 1, sizeof (gfloat));
  return planned (gst_cl_matmul_op_new (&target, &params, &failure));
}

EXPORT (void, bridge_describe, (const GstCLOp *op, gchar *text, gsize size))
{
  g_snprintf (text, size, "%s %ux%u", op->plan->kernel, op->plan->tile_width,
      op->plan->tile_height);
}

EXPORT (void, bridge_enqueue, (GstCLOp * op, cl_mem from, cl_mem to))
{
  const GstCLPlane input = { .buffer = from,
    .stride = op->input.layout.planes[0].stride };
  const GstCLPlane output = { .buffer = to,
    .stride = op->output.layout.planes[0].stride };
  g_auto (GstCLCommands) commands = { 0 };

  gst_cl_commands_init (&commands, *bridge_queue (), target.counters);
  require (op->enqueue (op, &commands, &input, &output, &failure));
}

EXPORT (void, bridge_free, (GstCLOp * op))
{
  gst_cl_op_free (op);
}
