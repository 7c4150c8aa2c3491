/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclbinding.h"

#include "gst/cl/memory/gstclrowcopy.h"

#define GST_CAT_DEFAULT gst_cl_job_debug

static const gchar *const route_names[] = { "CLMemory", "zero-copy", "chunked",
  "staged" };

void
gst_cl_staging_clear (GstCLStaging *staging)
{
  for (guint i = 0; i < G_N_ELEMENTS (staging->memories); i++) {
    g_clear_pointer (&staging->memories[i], gst_memory_unref);
    gst_clear_buffer (&staging->bands[i]);
  }
  staging->has_last_input = FALSE;
  gst_cl_chunked_transfer_clear (&staging->chunked, staging->context);
}

static GstMemory *
staging_take (GstCLStaging *staging, const GstCLOperand *operand,
    gboolean alternate)
{
  const gsize size = operand->layout.size;

  if (alternate)
    staging->current =
        (staging->current + 1) % G_N_ELEMENTS (staging->memories);

  GstMemory **slot = &staging->memories[staging->current];
  if (*slot != NULL && (*slot)->size != size &&
      !(operand->size_varies && gst_cl_memory_can_reuse ((*slot)->size, size)))
    g_clear_pointer (slot, gst_memory_unref);
  if (*slot == NULL) {
    g_autoptr (GstAllocator) allocator =
        gst_cl_allocator_new (staging->context);

    *slot = gst_allocator_alloc (allocator, size, NULL);
  }
  return *slot;
}

static gboolean
is_output (const GstCLBinding *self)
{
  return self->access == GST_CL_ACCESS_WRITE;
}

static gboolean
is_huge_matrix (const GstCLBinding *self)
{
  return gst_cl_layout_is_huge_matrix (&self->operand.layout);
}

/* The size of @span, with its last row rounded up as GstCLOperand
 * promises. */
static gsize
aligned_size (const GstCLBinding *self, const GstCLPlaneSpan *span)
{
  return gst_cl_round_up (span->size, self->operand.alignment);
}

static gboolean
has_usable_rows (const GstCLBinding *self, const GstCLPlaneSpan *span)
{
  const gboolean is_matrix =
      self->operand.layout.format == GST_VIDEO_FORMAT_UNKNOWN;

  return span->stride >= (gssize) span->row_size &&
      (is_matrix || span->stride % self->operand.alignment == 0) &&
      aligned_size (self, span) <= span->available;
}

static gboolean
is_resident (const GstCLBinding *self)
{
  for (guint i = 0; i < self->operand.layout.n_planes; i++) {
    const GstCLPlaneSpan *span = &self->mapping.spans[i];
    GstMemory *memory =
        gst_buffer_peek_memory (self->mapping.buffer, span->index);

    if (span->n_memories != 1 ||
        !gst_cl_memory_is_accessible (memory, self->context, span->offset,
            self->operand.alignment) ||
        !has_usable_rows (self, span) ||
        (is_output (self) && !gst_memory_is_writable (memory)))
      return FALSE;
  }
  return TRUE;
}

static void
hold_buffer (GstCLBinding *self)
{
  if (!is_output (self) && !self->holds_buffer) {
    gst_buffer_ref (self->mapping.buffer);
    self->holds_buffer = TRUE;
  }
}

static gboolean
use_memory (GstCLBinding *self, guint plane, GstMemory *memory, gsize offset,
    gsize stride, GstCLCommands *commands, GError **error)
{
  if (!gst_cl_memory_begin (memory, self->access, commands,
          &self->planes[plane], error))
    return FALSE;

  self->memories[plane] = memory;
  self->planes[plane].offset += offset;
  self->planes[plane].stride = stride;
  return TRUE;
}

static gboolean
bind_resident (GstCLBinding *self, GstCLCommands *commands, GError **error)
{
  for (guint i = 0; i < self->operand.layout.n_planes; i++) {
    const GstCLPlaneSpan *span = &self->mapping.spans[i];
    GstMemory *memory =
        gst_buffer_peek_memory (self->mapping.buffer, span->index);

    if (gst_cl_memory_is_external (memory))
      hold_buffer (self);
    if (!use_memory (self, i, memory, span->offset, span->stride, commands,
            error))
      return FALSE;
  }
  return TRUE;
}

/* The distance from the last address that the driver can share to the plane. */
static gsize
misalignment (const GstCLBinding *self, const GstCLPlaneSpan *span)
{
  return (guintptr) gst_cl_plane_span_lowest_byte (span) %
      self->context->device.limits.host_alignment;
}

/* How far before the plane a zero-copy buffer may start. Input may start
 * earlier in its memory, and a huge matrix earlier in its page. Output may not,
 * because reading it back would overwrite the bytes before it. */
static gsize
max_misalignment (const GstCLBinding *self, const GstCLPlaneSpan *span)
{
  if (is_output (self))
    return 0;
  return is_huge_matrix (self)
      ? (guintptr) gst_cl_plane_span_lowest_byte (span) % GST_CL_HOST_PAGE_SIZE
      : span->offset;
}

static gboolean
can_zero_copy (const GstCLBinding *self)
{
  const GstCLLimits *limits = &self->context->device.limits;

  for (guint i = 0; i < self->operand.layout.n_planes; i++) {
    const GstCLPlaneSpan *span = &self->mapping.spans[i];
    const gsize offset = misalignment (self, span);

    if (!has_usable_rows (self, span) ||
        offset % self->operand.alignment != 0 ||
        offset > max_misalignment (self, span) ||
        offset + aligned_size (self, span) > limits->max_alloc)
      return FALSE;
  }
  return limits->unified_memory;
}

static gboolean
bind_zero_copy (GstCLBinding *self, GError **error)
{
  const cl_mem_flags flags = CL_MEM_USE_HOST_PTR |
      (is_output (self) ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY);

  hold_buffer (self);

  for (guint i = 0; i < self->operand.layout.n_planes; i++) {
    const GstCLPlaneSpan *span = &self->mapping.spans[i];
    const gsize offset = misalignment (self, span);
    const gsize size = offset + aligned_size (self, span);
    cl_int status;

    self->zero_copy_buffers[i] = clCreateBuffer (self->context->handle, flags,
        is_output (self) ? size : GST_ROUND_UP_4 (size),
        gst_cl_plane_span_lowest_byte (span) - offset, &status);
    if (!gst_cl_check (status, "share host memory", error))
      return FALSE;
    self->planes[i] = (GstCLPlane){
      .buffer = self->zero_copy_buffers[i],
      .offset = offset,
      .stride = span->stride,
    };
  }
  return TRUE;
}

/* The upload uses the kernel queue, which orders it before the kernels. */
static gboolean
bind_chunked (GstCLBinding *self, GstCLChunkedTransfer *chunked,
    gboolean is_copied, GstCLCommands *commands, GError **error)
{
  const GstCLPlaneSpan *span = &self->mapping.spans[0];

  self->chunked = chunked;
  if (!gst_cl_chunked_transfer_reserve (chunked, self->context, span->size,
          error))
    return FALSE;
  self->planes[0] =
      (GstCLPlane){ .buffer = chunked->buffer, .stride = span->stride };

  if (is_copied)
    return TRUE;
  if (is_output (self)) {
    commands->stats->bytes_downloaded += span->size;
    return TRUE;
  }
  commands->stats->bytes_uploaded += span->size;
  return gst_cl_chunked_transfer_upload (chunked, self->context, commands,
      gst_cl_plane_span_lowest_byte (span), error);
}

/* Copies input into the staging memory, or output out of it. */
static gboolean
copy_staged (GstCLBinding *self, GstCLStats *stats, GError **error)
{
  const GstCLLayout *layout = &self->operand.layout;
  GstMapInfo map;

  if (!gst_cl_map_memory (self->staged, &map,
          is_output (self) ? GST_MAP_READ : GST_MAP_WRITE, error))
    return FALSE;

  for (guint i = 0; i < layout->n_planes; i++) {
    const GstCLPlaneSpan *span = &self->mapping.spans[i];
    guint8 *buffer_rows = gst_cl_plane_span_first_row (span);
    guint8 *staged_rows = map.data + layout->planes[i].offset;
    const gssize stride = (gssize) layout->planes[i].stride;

    gst_cl_copy_rows (is_output (self)
            ? (GstCLRowCopy){ buffer_rows, span->stride, staged_rows, stride,
                  span->row_size, span->rows }
            : (GstCLRowCopy){ staged_rows, stride, buffer_rows, span->stride,
                  span->row_size, span->rows });
  }
  gst_memory_unmap (self->staged, &map);

  /* Without unified memory, the transfer over PCIe is counted instead. */
  if (self->context->device.limits.unified_memory)
    *(is_output (self) ? &stats->bytes_downloaded : &stats->bytes_uploaded) +=
        layout->size;
  return TRUE;
}

static gboolean
bind_staged (GstCLBinding *self, gboolean is_copied, GstCLCommands *commands,
    GError **error)
{
  const GstCLLayout *layout = &self->operand.layout;

  if (!is_output (self) && !is_copied &&
      !copy_staged (self, commands->stats, error))
    return FALSE;

  for (guint i = 0; i < layout->n_planes; i++) {
    if (!use_memory (self, i, self->staged, layout->planes[i].offset,
            layout->planes[i].stride, commands, error))
      return FALSE;
  }
  return TRUE;
}

/* Names the memory of the first plane as its storage does in later lines. */
static gpointer
logged_memory (const GstCLBinding *self)
{
  GstMemory *memory = self->staged != NULL
      ? self->staged
      : gst_buffer_peek_memory (self->mapping.buffer,
            self->mapping.spans[0].index);

  return memory->parent != NULL ? memory->parent : memory;
}

static gboolean
bind (GstCLBinding *self, GstCLStaging *staging, GstCLCommands *commands,
    GError **error)
{
  const gboolean is_copied =
      self->operand.is_repeated && staging->has_last_input;

  staging->has_last_input = FALSE;
  if (is_resident (self)) {
    self->route = GST_CL_ROUTE_RESIDENT;
  } else if (!gst_cl_buffer_map_map (&self->mapping,
                 is_output (self) ? GST_MAP_WRITE : GST_MAP_READ, error)) {
    return FALSE;
  } else if (can_zero_copy (self)) {
    self->route = GST_CL_ROUTE_ZERO_COPY;
  } else if (is_huge_matrix (self)) {
    self->route = GST_CL_ROUTE_CHUNKED;
  } else {
    self->route = GST_CL_ROUTE_STAGED;
    self->staged =
        staging_take (staging, &self->operand, !is_output (self) && !is_copied);
  }

  GST_LOG ("job %p: %s buffer %p, pts %" GST_TIME_FORMAT
           ": %s, %" G_GSIZE_FORMAT " bytes in memory %p",
      (gpointer) commands->fence, is_output (self) ? "output" : "input",
      (gpointer) self->mapping.buffer,
      GST_TIME_ARGS (GST_BUFFER_PTS (self->mapping.buffer)),
      route_names[self->route], self->operand.layout.size,
      logged_memory (self));

  switch (self->route) {
    case GST_CL_ROUTE_RESIDENT:
      return bind_resident (self, commands, error);
    case GST_CL_ROUTE_ZERO_COPY:
      return bind_zero_copy (self, error);
    case GST_CL_ROUTE_CHUNKED:
      staging->has_last_input =
          bind_chunked (self, &staging->chunked, is_copied, commands, error);
      return staging->has_last_input;
    default:
      staging->has_last_input = bind_staged (self, is_copied, commands, error);
      return staging->has_last_input;
  }
}

GstCLBinding *
gst_cl_binding_new (GstBuffer *buffer, const GstCLOperand *operand,
    GstCLAccess access, GstCLStaging *staging, GstCLCommands *commands,
    GError **error)
{
  GstCLBinding *self = g_new0 (GstCLBinding, 1);

  self->operand = *operand;
  self->access = access;
  self->context = staging->context;
  if (!gst_cl_buffer_map_locate (&self->mapping, buffer, &operand->layout,
          error) ||
      !bind (self, staging, commands, error))
    g_clear_pointer (&self, gst_cl_binding_free);
  return self;
}

gboolean
gst_cl_binding_fill_spare_rows (GstCLBinding *binding, GstCLCommands *commands,
    GError **error)
{
  for (guint i = 0;
       binding->route == GST_CL_ROUTE_RESIDENT && i < binding->mapping.n_planes;
       i++) {
    const GstCLPlaneSpan *span = &binding->mapping.spans[i];
    const GstCLPlane *plane = &binding->planes[i];
    cl_event event = NULL;

    if (!span->has_spare_row)
      continue;

    const cl_int status = clEnqueueCopyBuffer (commands->queue, plane->buffer,
        plane->buffer,
        plane->offset + gst_cl_plane_span_row_to_repeat (span) * plane->stride,
        plane->offset + span->rows * plane->stride, span->row_size,
        GST_CL_WAIT_LIST (commands), &event);
    if (!gst_cl_commands_record (commands, status, event, "copy a row", error))
      return FALSE;
  }
  return TRUE;
}

void
gst_cl_binding_end (GstCLBinding *binding, GstCLCommands *commands)
{
  for (guint i = 0; i < binding->operand.layout.n_planes; i++) {
    if (binding->memories[i] != NULL)
      gst_cl_memory_end (binding->memories[i], binding->access, commands);
  }
}

/* Reading a CL_MEM_USE_HOST_PTR buffer to its own host pointer synchronises it
 * without a copy. */
static gboolean
read_back_zero_copy (GstCLBinding *self, cl_command_queue queue, GError **error)
{
  for (guint i = 0; i < self->operand.layout.n_planes; i++) {
    const GstCLPlaneSpan *span = &self->mapping.spans[i];

    if (!gst_cl_check (clEnqueueReadBuffer (queue, self->zero_copy_buffers[i],
                           CL_TRUE, 0, span->size,
                           gst_cl_plane_span_lowest_byte (span), 0, NULL, NULL),
            "download", error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
read_back (GstCLBinding *self, GstCLCommands *commands, GstCLFence *job,
    GError **error)
{
  cl_command_queue queue = self->context->map_queue;

  if (self->route == GST_CL_ROUTE_STAGED)
    return gst_cl_memory_download (self->staged, commands, job, error) &&
        copy_staged (self, commands->stats, error);

  /* A blocking read would wait too, but the driver might spin in it. */
  if (!gst_cl_fence_wait (commands->fence, self->context, error))
    return FALSE;
  if (self->route == GST_CL_ROUTE_ZERO_COPY)
    return read_back_zero_copy (self, queue, error);
  return gst_cl_chunked_transfer_download (self->chunked, self->context, queue,
      gst_cl_plane_span_lowest_byte (&self->mapping.spans[0]), error);
}

gboolean
gst_cl_binding_finish_output (GstCLBinding *binding, GstCLCommands *commands,
    gboolean download, GstCLFence *job, GError **error)
{
  if (binding->route != GST_CL_ROUTE_RESIDENT) {
    if (!read_back (binding, commands, job, error))
      return FALSE;
    gst_cl_buffer_map_fill_spare_rows (&binding->mapping);
    GST_LOG ("job %p: output buffer %p is complete on the host",
        (gpointer) commands->fence, (gpointer) binding->mapping.buffer);
    return TRUE;
  }

  for (guint i = 0; download && i < binding->operand.layout.n_planes; i++) {
    if (!gst_cl_memory_download (binding->memories[i], commands, job, error))
      return FALSE;
  }
  return TRUE;
}

void
gst_cl_binding_free (GstCLBinding *binding)
{
  for (guint i = 0; i < GST_VIDEO_MAX_PLANES; i++)
    g_clear_pointer (&binding->zero_copy_buffers[i], clReleaseMemObject);
  gst_cl_buffer_map_clear (&binding->mapping);
  if (binding->holds_buffer)
    gst_buffer_unref (binding->mapping.buffer);
  g_free (binding);
}
