/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* CLMemory is a linear cl_mem buffer with a copy in pinned host memory.
 *
 * Each copy is allocated on first use, and is updated from the other only when
 * it is accessed while out of date. On a device that shares host memory, both
 * are the same bytes.
 *
 * The memory carries the events of its last writer and of the readers since
 * then, so it can be pushed, or return to its pool, while the device still uses
 * it. gst_memory_map() waits for those events as needed, and fails if the
 * writer failed.
 */
#pragma once

#include <gst/cl/gstclcontext.h>

G_BEGIN_DECLS

/**
 * GST_CL_MEMORY_TYPE_NAME:
 *
 * The memory's type, for gst_memory_is_type().
 *
 * Since: 0.1
 */
#define GST_CL_MEMORY_TYPE_NAME "CLMemory"

/**
 * GST_CL_CAPS_FEATURE_MEMORY:
 *
 * The caps feature that promises CLMemory. Buffers may hold it under plain caps
 * too, so test the memory.
 *
 * Since: 0.1
 */
#define GST_CL_CAPS_FEATURE_MEMORY "memory:CLMemory"

/**
 * gst_cl_is_memory:
 * @memory: any #GstMemory
 *
 * Returns: whether @memory is CLMemory
 *
 * Since: 0.1
 */
GST_CL_API gboolean gst_cl_is_memory (GstMemory *memory);

/**
 * gst_cl_memory_get_context:
 * @memory: any #GstMemory
 *
 * Returns: (transfer none) (nullable): its context, if @memory is CLMemory
 *
 * Since: 0.1
 */
GST_CL_API GstCLContext *gst_cl_memory_get_context (GstMemory *memory);

/**
 * gst_cl_allocator_new:
 * @context: a #GstCLContext
 *
 * Pinning host memory is slow, so take frames from a #GstCLBufferPool instead.
 *
 * Returns: (transfer full): an allocator of CLMemory
 *
 * Since: 0.1
 */
GST_CL_API GstAllocator *gst_cl_allocator_new (GstCLContext *context);

/**
 * gst_cl_memory_new_wrapped: (skip)
 * @context: the context that @handle belongs to
 * @handle: an OpenCL buffer that kernels may read, which is retained
 * @offset: where in it the data starts
 * @size: the data's size, which is not 0
 * @ready: (nullable): an event that signals that the data is complete, which is
 *   retained, and whose queue is flushed
 * @release: (nullable): called with @user_data once the memory is freed and its
 *   last reader on the device has finished. It may run on any thread, and must
 *   not change the state of the pipeline
 * @user_data: for @release
 * @error: return location for an error
 *
 * Makes read-only CLMemory of the application's own buffer, without a copy. The
 * bytes must stay as they are until @release. For strides other than
 * GStreamer's default, add a #GstVideoMeta to the #GstBuffer.
 *
 * Images and buffers of other OpenCL contexts are refused, and @release is then
 * not called.
 *
 * Returns: (transfer full): the memory, or %NULL with @error set
 *
 * Since: 0.1
 */
GST_CL_API GstMemory *gst_cl_memory_new_wrapped (GstCLContext *context,
    cl_mem handle, gsize offset, gsize size, cl_event ready,
    GDestroyNotify release, gpointer user_data, GError **error);

/**
 * GstCLAccessInfo: (skip)
 * @handle: the OpenCL buffer
 * @offset: where in it the memory's first byte is
 * @n_events: how many @events there are
 * @events: what the first command on @handle must wait for; %NULL if nothing
 *
 * A CLMemory as the application's own commands see it. All of it is borrowed
 * until gst_cl_memory_end_access().
 *
 * Since: 0.1
 */
typedef struct
{
  cl_mem handle;
  gsize offset;
  cl_uint n_events;
  const cl_event *events;

  /*< private >*/
  gpointer priv;
  gpointer reserved[GST_PADDING];
} GstCLAccessInfo;

/**
 * gst_cl_memory_begin_access: (skip)
 * @memory: a #GstMemory
 * @flags: %GST_MAP_READ, %GST_MAP_READWRITE, or %GST_MAP_WRITE to replace all
 *   that the memory holds
 * @info: (out caller-allocates): filled in on success
 * @error: return location for an error
 *
 * The counterpart of gst_memory_map() for the device. It enqueues an upload if
 * one is needed, and does not wait. It fails if @memory is not CLMemory, or is
 * to be written and is not writable.
 *
 * Returns: %TRUE on success, and gst_cl_memory_end_access() must then follow
 *
 * Since: 0.1
 */
GST_CL_API gboolean gst_cl_memory_begin_access (GstMemory *memory,
    GstMapFlags flags, GstCLAccessInfo *info, GError **error);

/**
 * gst_cl_memory_end_access: (skip)
 * @memory: as given to gst_cl_memory_begin_access()
 * @info: as filled in by it
 * @done: (nullable): the event of the last command that uses the memory, which
 *   is retained, and whose queue is flushed; %NULL if all have finished
 *
 * Call this as soon as the commands are enqueued. Whoever uses the memory next
 * waits for @done.
 *
 * Since: 0.1
 */
GST_CL_API void gst_cl_memory_end_access (GstMemory *memory,
    GstCLAccessInfo *info, cl_event done);

G_END_DECLS
