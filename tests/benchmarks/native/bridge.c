/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The product's operations on data that stays on the device, for product.py.
 * A failure ends the process with its message. */

#include "bridge.h"

#include <stdlib.h>
#include <string.h>

#include "export.h"
#include "gst/cl/memory/gstclstorage.h"
#include "gst/elements/matmul/gstclgemm.h"
#include "gst/elements/imagefilter/gstclstencilop.h"
#include "gst/elements/transpose/gstcltransposeop.h"

GstCLPlanParams target;
GError *failure;
/* Set once the device's own clock is used: a queue that records times, and the
 * events whose times are still to be read. */
static cl_command_queue profiling_queue;
static GPtrArray *profiled;

void
require (gboolean success)
{
  if (!success) {
    g_printerr ("%s\n", failure->message);
    exit (EXIT_FAILURE);
  }
}

GstCLOp *
planned (GstCLOp *op)
{
  require (op != NULL);
  return op;
}

/* Returns the device's name. */
EXPORT (const gchar *, bridge_open, (const gchar *device))
{
  gst_init (NULL, NULL);
  target.stats = gst_cl_stats_new ();
  target.context = gst_cl_context_new (device, &failure);
  require (target.context != NULL);
  return target.context->device.limits.name;
}

EXPORT (gboolean, bridge_is_cpu, (void) )
{
  return target.context->device.kind == GST_CL_DEVICE_CPU;
}

cl_command_queue *
bridge_queue (void)
{
  return profiling_queue != NULL ? &profiling_queue
                                 : &target.context->kernel_queue;
}

EXPORT (void, bridge_finish, (void) )
{
  require (gst_cl_check (clFinish (*bridge_queue ()), "finish", &failure));
}

EXPORT (void, bridge_use_device_clock, (void) )
{
  cl_int status;

  profiled = gst_cl_event_array_new ();
  profiling_queue = clCreateCommandQueue (target.context->handle,
      target.context->device.id, CL_QUEUE_PROFILING_ENABLE, &status);
  require (gst_cl_check (status, "create a command queue", &failure));
}

static cl_ulong
time_of (cl_event event, cl_profiling_info moment)
{
  cl_ulong time = 0;

  require (gst_cl_check (clGetEventProfilingInfo (event, moment, sizeof time,
                             &time, NULL),
      "read its clock", &failure));
  return time;
}

/* How long the device took for what was queued since the last call, not
 * counting the gaps between launches. */
EXPORT (gdouble, bridge_device_seconds, (void) )
{
  cl_ulong total = 0;

  bridge_finish ();
  for (guint i = 0; i < profiled->len; i++)
    total += time_of (profiled->pdata[i], CL_PROFILING_COMMAND_END) -
        time_of (profiled->pdata[i], CL_PROFILING_COMMAND_START);
  g_ptr_array_set_size (profiled, 0);
  return (gdouble) total * 1e-9;
}

cl_event *
next_event (void)
{
  if (profiled == NULL)
    return NULL;
  g_ptr_array_add (profiled, NULL);
  return (cl_event *) &profiled->pdata[profiled->len - 1];
}

EXPORT (cl_mem, bridge_handle, (GstMemory * memory))
{
  g_auto (GstCLCommands) commands = { 0 };
  GstCLPlane plane;

  gst_cl_commands_init (&commands, *bridge_queue (), target.stats);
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
                             size, 0, NULL, next_event ()),
      "copy", &failure));
}

/* For the operations made after this; 0 negotiates. */
EXPORT (void, bridge_force_tile, (guint size))
{
  target.constraints.tile_size = size;
}

EXPORT (GstCLOp *, bridge_turn,
    (const gchar *format, guint width, guint height,
        GstVideoOrientationMethod direction))
{
  GstVideoInfo info;
  GstCLLayout input;
  GstCLLayout output;
  const GstCLTransposeParams params = {
    .input = &input,
    .output = &output,
    .permutation = gst_cl_permutation_from_direction (direction),
  };
  const gboolean swap = gst_cl_permutation_swaps_axes (&params.permutation);

  gst_video_info_set_format (&info, gst_video_format_from_string (format),
      width, height);
  gst_cl_layout_init_video (&input, &info);
  gst_video_info_set_format (&info, input.format, swap ? height : width,
      swap ? width : height);
  gst_cl_layout_init_video (&output, &info);
  return planned (gst_cl_transpose_op_new (&target, &params, &failure));
}

/* @sizes are innermost first. Returns NULL for a tile that cannot run. */
EXPORT (GstCLOp *, bridge_permute,
    (const guint sizes[GST_CL_PERMUTED_AXES], guint element_size,
        const gchar *axes))
{
  GstCLLayout input;
  GstCLLayout output;
  GstCLTransposeParams params = {
    .input = &input,
    .output = &output,
    .outer_dimensions = { sizes[2], sizes[3] },
  };
  const guint *order = params.permutation.source;

  require (gst_cl_permutation_parse (&params.permutation, axes, &failure));
  gst_cl_layout_init_matrix (&input, sizes[0], sizes[1],
      (gsize) sizes[2] * sizes[3], element_size);
  gst_cl_layout_init_matrix (&output, sizes[order[0]], sizes[order[1]],
      (gsize) sizes[order[2]] * sizes[order[3]], element_size);
  if (target.constraints.tile_size != 0)
    return gst_cl_transpose_op_new (&target, &params, NULL);
  return planned (gst_cl_transpose_op_new (&target, &params, &failure));
}

/* Of GstCLRoi: the regions of every operation that has any. */
static GArray *areas;

EXPORT (void, bridge_set_regions, (const GstCLRectangle *regions, guint count))
{
  if (areas == NULL)
    areas = g_array_new (FALSE, TRUE, sizeof (GstCLRoi));
  g_array_set_size (areas, count);
  for (guint i = 0; i < count; i++)
    g_array_index (areas, GstCLRoi, i).box = regions[i];
}

/* The @mask of convolve is square, and has the radius. */
EXPORT (GstCLOp *, bridge_filter,
    (const gchar *format, guint width, guint height, const gchar *name,
        gdouble sigma, guint radius, const gdouble *mask,
        GstCLComponents components, GstCLSampling sampling))
{
  g_autoptr (GEnumClass) filters = g_type_class_ref (GST_TYPE_CL_FILTER);
  const GstCLFilterSettings settings = {
    .filter = g_enum_get_value_by_nick (filters, name)->value,
    .components = components,
    .sampling = sampling,
    .sigma = sigma,
    .sigma_color = 0.1,
    .radius = radius,
    .amount = 1,
    .scale = 1,
    .mask = g_str_equal (name, "convolve") ? mask : NULL,
    .mask_width = 2 * radius + 1,
    .mask_height = 2 * radius + 1,
  };
  const GstCLSelection selection = {
    .areas = areas != NULL && areas->len > 0 ? areas : NULL
  };
  GstVideoInfo info;
  GstCLLayout layout;

  gst_video_info_set_format (&info, gst_video_format_from_string (format),
      width, height);
  gst_cl_layout_init_video (&layout, &info);
  return planned (gst_cl_stencil_op_new (&target, &layout,
      info.colorimetry.range, FALSE, &settings, &selection, NULL, &failure));
}

static GstCLOp *
new_product (const GstCLMatmulParams *params)
{
  GstCLOp *op = planned (gst_cl_matmul_op_new (&target, params, &failure));

  gst_cl_matmul_op_set_bias (op, NULL);
  return op;
}

EXPORT (GstCLOp *, bridge_matmul,
    (guint batch, guint m, guint n, guint k, GstMatrixType type,
        GstCLPrecision precision, gboolean transpose_a, gboolean transpose_b))
{
  GstCLLayout input;

  gst_cl_layout_init_matrix (&input, transpose_a ? m : k, transpose_a ? k : m,
      batch, gst_matrix_type_get_info (type)->size);
  return new_product (&(GstCLMatmulParams){ .input = input,
      .type = type,
      .n = n,
      .b_is_batch = batch > 1,
      .transpose_a = transpose_a,
      .transpose_b = transpose_b,
      .precision = precision });
}

EXPORT (GstCLOp *, bridge_color,
    (const gchar *format, guint width, guint height))
{
  GstVideoInfo info;
  GstCLLayout input;

  gst_video_info_set_format (&info, gst_video_format_from_string (format),
      width, height);
  gst_cl_layout_init_video (&input, &info);
  return new_product (&(GstCLMatmulParams){ .input = input,
      .type = GST_MATRIX_TYPE_FLOAT32,
      .n = 3,
      .transpose_b = TRUE });
}

/* Queues the packing of @b for a product. */
EXPORT (void, bridge_load, (GstCLOp * op, cl_mem b))
{
  g_auto (GstCLCommands) commands = { 0 };
  GstMatrixType type;
  GstCLOp *loader = gst_cl_matmul_op_get_loader (op, &type);

  gst_cl_commands_init (&commands, *bridge_queue (), target.stats);
  require (loader->enqueue (loader, &commands, &(GstCLPlane){ .buffer = b },
      NULL, &failure));
}

/* Returns the sampling of a filter, or an empty string. */
EXPORT (const gchar *, bridge_describe,
    (const GstCLOp *op, gchar *text, gsize size))
{
  const GstCLPlan *plan = op->plan;
  g_autoptr (GstStructure) fields = gst_structure_new_empty ("cl-plan");
  guint count = 1;

  if (op->describe != NULL)
    op->describe (op, fields);
  gst_structure_get_uint (fields, "splits", &count);
  g_autofree gchar *splits = g_strdup_printf (", k in %u", count);

  g_snprintf (text, size, "%s %ux%u%s", plan->kernel, plan->tile_width,
      plan->tile_height, count > 1 ? splits : "");

  const gchar *sampling = gst_structure_get_string (fields, "sampling");

  return sampling != NULL ? g_intern_string (sampling) : "";
}

static void
place_planes (GstCLPlane *planes, const GstCLLayout *layout, cl_mem buffer)
{
  for (guint i = 0; i < layout->n_planes; i++)
    planes[i] = (GstCLPlane){
      .buffer = buffer,
      .offset = layout->planes[i].offset,
      .stride = layout->planes[i].stride,
    };
}

EXPORT (void, bridge_enqueue, (GstCLOp * op, cl_mem from, cl_mem to))
{
  GstCLPlane input[GST_VIDEO_MAX_PLANES];
  GstCLPlane output[GST_VIDEO_MAX_PLANES];
  g_auto (GstCLCommands) commands = { 0 };

  place_planes (input, &op->input.layout, from);
  place_planes (output, &op->output.layout, to);
  gst_cl_commands_init (&commands, *bridge_queue (), target.stats);
  require (op->enqueue (op, &commands, input, output, &failure));
  /* This clock sees only the last launch, and so no copy into an image. */
  if (profiled != NULL)
    gst_cl_event_replace (next_event (), commands.last);
}

EXPORT (GstMemory *, bridge_allocate, (gconstpointer data, gsize size))
{
  g_autoptr (GstAllocator) allocator = gst_cl_allocator_new (target.context);
  GstMemory *memory = gst_allocator_alloc (allocator, size, NULL);
  GstMapInfo map;

  require (gst_memory_map (memory, &map, GST_MAP_WRITE));
  memcpy (map.data, data, size);
  gst_memory_unmap (memory, &map);
  return memory;
}

/* For one plane, and waits for it. Mapping @from makes it the host's again. */
EXPORT (void, bridge_enqueue_upload, (GstCLOp * op, GstMemory *from, cl_mem to))
{
  g_auto (GstCLCommands) commands = { 0 };
  const GstCLAccess access =
      op->reads_host ? GST_CL_ACCESS_READ_HOST_OR_DEVICE : GST_CL_ACCESS_READ;
  GstCLPlane input;
  GstCLPlane output;
  GstMapInfo map;

  require (gst_memory_map (from, &map, GST_MAP_WRITE));
  gst_memory_unmap (from, &map);
  gst_cl_commands_init (&commands, *bridge_queue (), target.stats);
  require (gst_cl_memory_begin (from, access, &commands, &input, &failure));
  input.stride = op->input.layout.planes[0].stride;
  place_planes (&output, &op->output.layout, to);
  require (op->enqueue (op, &commands, &input, &output, &failure) &&
      gst_cl_commands_flush (&commands, &failure));
  gst_cl_memory_end (from, access, &commands);
  bridge_finish ();
}

/* A kernel of the benchmark's own, which takes an input and an output. NULL if
 * the device cannot run it with @group_size items. */
EXPORT (cl_kernel, bridge_build,
    (const gchar *source, const gchar *name, const gchar *options,
        gsize group_size))
{
  const GstCLDevice *device = &target.context->device;
  const gchar *sources[] = { source, NULL };
  size_t most_items = 0;
  gboolean built;
  cl_int status;
  cl_program program = gst_cl_program_cache_get (target.context->programs,
      sources, options, NULL, &built, &failure);

  require (program != NULL);
  cl_kernel kernel = clCreateKernel (program, name, &status);
  require (gst_cl_check (status, "create a kernel", &failure));
  clGetKernelWorkGroupInfo (kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE,
      sizeof most_items, &most_items, NULL);
  if (group_size > most_items)
    g_clear_pointer (&kernel, clReleaseKernel);
  return kernel;
}

EXPORT (guint64, bridge_local_memory, (void) )
{
  return target.context->device.limits.local_memory;
}

EXPORT (void, bridge_launch,
    (cl_kernel kernel, cl_mem from, cl_mem to, gsize group_size, gsize across,
        gsize down))
{
  const size_t group[] = { group_size, 1 };
  const size_t items[] = { across * group_size, down };

  clSetKernelArg (kernel, 0, sizeof from, &from);
  clSetKernelArg (kernel, 1, sizeof to, &to);
  require (gst_cl_check (clEnqueueNDRangeKernel (*bridge_queue (), kernel, 2,
                             NULL, items, group, 0, NULL, next_event ()),
      "launch", &failure));
}

EXPORT (void, bridge_free_kernel, (cl_kernel kernel))
{
  clReleaseKernel (kernel);
}

EXPORT (void, bridge_free, (GstCLOp * op))
{
  gst_cl_op_free (op);
}
