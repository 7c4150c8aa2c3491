/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclbinding.h"

#include "gst/cl/memory/gstclrowcopy.h"
#include "gst/cl/memory/gstclzerocopy.h"
#include "gst/cl/memory/gstclbuffermap.h"

typedef enum
{
  ROUTE_RESIDENT,
  ROUTE_WRAPPED,
  ROUTE_RELAYED,
  ROUTE_STAGED,
} Route;

struct _GstCLBinding
{
  GstCLOperand operand;
  GstCLAccess access;
  GstCLContext *context;
  GstCLBufferMap mapping;
  Route route;
  gboolean holds_buffer;
  GstMemory *staged;
  GstCLChunkedTransfer *chunked;

  /* What each plane is in, unless it is relayed. The memories are borrowed. */
  GstMemory *memories[GST_VIDEO_MAX_PLANES];
  cl_mem own_buffers[GST_VIDEO_MAX_PLANES];
  GstCLPlane planes[GST_VIDEO_MAX_PLANES];
};

void
gst_cl_staging_clear (GstCLStaging *staging)
{
  for (guint i = 0; i < G_N_ELEMENTS (staging->memories); i++)
    g_clear_pointer (&staging->memories[i], gst_memory_unref);
  gst_cl_chunked_transfer_clear (&staging->chunked, staging->context);
}

static GstMemory *
staging_take (GstCLStaging *staging, const GstCLOperand *operand,
    gboolean alternate)
{
  const gsize size = operand->layout.size;
  GstMemory **slot = &staging->memories[staging->next];

  if (alternate)
    staging->next = (staging->next + 1) % G_N_ELEMENTS (staging->memories);
  if (*slot != NULL && (*slot)->size != size &&
      !(operand->size_varies && gst_cl_memory_size_suits ((*slot)->size, size)))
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

/* The span, with the last row rounded up as GstCLOperand promises. */
static gsize
aligned_span (const GstCLBinding *self, const GstCLPlaneSpan *region)
{
  return gst_cl_round_up (region->span, self->operand.alignment);
}

static gboolean
has_usable_rows (const GstCLBinding *self, const GstCLPlaneSpan *region)
{
  const gboolean as_planned =
      self->operand.layout.format == GST_VIDEO_FORMAT_UNKNOWN;

  return region->stride >= (gssize) region->row_size &&
      (as_planned || region->stride % self->operand.alignment == 0) &&
      aligned_span (self, region) <= region->room;
}

static gboolean
is_resident (const GstCLBinding *self)
{
  for (guint i = 0; i < self->operand.layout.n_planes; i++) {
    const GstCLPlaneSpan *region = &self->mapping.regions[i];
    GstMemory *memory =
        gst_buffer_peek_memory (self->mapping.buffer, region->index);

    if (region->n_memories != 1 ||
        !gst_cl_memory_is_accessible (memory, self->context, region->skip,
            self->operand.alignment) ||
        !has_usable_rows (self, region) ||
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
    const GstCLPlaneSpan *region = &self->mapping.regions[i];
    GstMemory *memory =
        gst_buffer_peek_memory (self->mapping.buffer, region->index);

    if (gst_cl_memory_is_external (memory))
      hold_buffer (self);
    if (!use_memory (self, i, memory, region->skip, region->stride, commands,
            error))
      return FALSE;
  }
  return TRUE;
}

/* How far the plane starts behind an address that the driver can share. */
static gsize
misalignment (const GstCLBinding *self, const GstCLPlaneSpan *region)
{
  return (guintptr) gst_cl_plane_span_lowest_byte (region) %
      gst_cl_host_alignment (&self->context->device);
}

/* Input may be wrapped from a little earlier in its memory, and a huge one from
 * earlier in its page. Output may not: handing it back would overwrite what
 * lies before. */
static gsize
longest_lead (const GstCLBinding *self, const GstCLPlaneSpan *region)
{
  if (is_output (self))
    return 0;
  return is_huge_matrix (self)
      ? (guintptr) gst_cl_plane_span_lowest_byte (region) %
          GST_CL_HOST_PAGE_SIZE
      : region->skip;
}

static gboolean
can_wrap (const GstCLBinding *self)
{
  const GstCLLimits *limits = &self->context->device.limits;

  for (guint i = 0; i < self->operand.layout.n_planes; i++) {
    const GstCLPlaneSpan *region = &self->mapping.regions[i];
    const gsize lead = misalignment (self, region);

    if (!has_usable_rows (self, region) ||
        lead % self->operand.alignment != 0 ||
        lead > longest_lead (self, region) ||
        lead + aligned_span (self, region) > limits->max_alloc)
      return FALSE;
  }
  return limits->unified_memory;
}

static gboolean
bind_wrapped (GstCLBinding *self, GError **error)
{
  const cl_mem_flags flags = CL_MEM_USE_HOST_PTR |
      (is_output (self) ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY);

  self->route = ROUTE_WRAPPED;
  hold_buffer (self);

  for (guint i = 0; i < self->operand.layout.n_planes; i++) {
    const GstCLPlaneSpan *region = &self->mapping.regions[i];
    const gsize lead = misalignment (self, region);
    const gsize size = lead + aligned_span (self, region);
    cl_int status;

    self->own_buffers[i] = clCreateBuffer (self->context->handle, flags,
        is_output (self) ? size : GST_ROUND_UP_4 (size),
        gst_cl_plane_span_lowest_byte (region) - lead, &status);
    if (!gst_cl_check (status, "share host memory", error))
      return FALSE;
    self->planes[i] = (GstCLPlane){
      .buffer = self->own_buffers[i],
      .offset = lead,
      .stride = region->stride,
    };
  }
  return TRUE;
}

/* Being in the kernels' queue is what puts the upload before them. */
static gboolean
bind_chunked (GstCLBinding *self, GstCLChunkedTransfer *chunked,
    GstCLCommands *commands, GError **error)
{
  const GstCLPlaneSpan *region = &self->mapping.regions[0];

  self->route = ROUTE_RELAYED;
  self->chunked = chunked;
  if (!gst_cl_chunked_transfer_reserve (chunked, self->context, region->span,
          error))
    return FALSE;
  self->planes[0] =
      (GstCLPlane){ .buffer = chunked->buffer, .stride = region->stride };

  if (is_output (self)) {
    commands->stats->bytes_downloaded += region->span;
    return TRUE;
  }
  commands->stats->bytes_uploaded += region->span;
  return gst_cl_chunked_transfer_upload (chunked, self->context, commands,
      gst_cl_plane_span_lowest_byte (region), error);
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
    const GstCLPlaneSpan *region = &self->mapping.regions[i];
    guint8 *theirs = gst_cl_plane_span_first_row (region);
    guint8 *ours = map.data + layout->planes[i].offset;
    const gssize stride = (gssize) layout->planes[i].stride;

    gst_cl_copy_rows (is_output (self)
            ? (GstCLRowCopy){ theirs, region->stride, ours, stride,
                  region->row_size, region->rows }
            : (GstCLRowCopy){ ours, stride, theirs, region->stride,
                  region->row_size, region->rows });
  }
  gst_memory_unmap (self->staged, &map);

  /* Elsewhere the transfer over the link is the copy that counts. */
  if (self->context->device.limits.unified_memory)
    *(is_output (self) ? &stats->bytes_downloaded : &stats->bytes_uploaded) +=
        layout->size;
  return TRUE;
}

static gboolean
bind_staged (GstCLBinding *self, GstCLStaging *staging, GstCLCommands *commands,
    GError **error)
{
  const GstCLLayout *layout = &self->operand.layout;

  self->route = ROUTE_STAGED;
  self->staged = staging_take (staging, &self->operand, !is_output (self));
  if (!is_output (self) && !copy_staged (self, commands->stats, error))
    return FALSE;

  for (guint i = 0; i < layout->n_planes; i++) {
    if (!use_memory (self, i, self->staged, layout->planes[i].offset,
            layout->planes[i].stride, commands, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
bind (GstCLBinding *self, GstCLStaging *staging, GstCLCommands *commands,
    GError **error)
{
  if (is_resident (self))
    return bind_resident (self, commands, error);
  if (!gst_cl_buffer_map_map (&self->mapping,
          is_output (self) ? GST_MAP_WRITE : GST_MAP_READ, error))
    return FALSE;
  if (can_wrap (self))
    return bind_wrapped (self, error);
  if (is_huge_matrix (self))
    return bind_chunked (self, &staging->chunked, commands, error);
  return bind_staged (self, staging, commands, error);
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

const GstCLPlane *
gst_cl_binding_get_planes (GstCLBinding *binding)
{
  return binding->planes;
}

gboolean
gst_cl_binding_holds_buffer (GstCLBinding *binding)
{
  return binding->holds_buffer;
}

gboolean
gst_cl_binding_is_huge (GstCLBinding *binding)
{
  return binding->route != ROUTE_RESIDENT && is_huge_matrix (binding);
}

gboolean
gst_cl_binding_complete (GstCLBinding *binding, GstCLCommands *commands,
    GError **error)
{
  for (guint i = 0;
       binding->route == ROUTE_RESIDENT && i < binding->mapping.n_planes; i++) {
    const GstCLPlaneSpan *region = &binding->mapping.regions[i];
    const GstCLPlane *plane = &binding->planes[i];
    cl_event event = NULL;

    if (!region->has_spare_row)
      continue;

    const cl_int status =
        clEnqueueCopyBuffer (commands->queue, plane->buffer, plane->buffer,
            plane->offset +
                gst_cl_plane_span_row_to_repeat (region) * plane->stride,
            plane->offset + region->rows * plane->stride, region->row_size,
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

/* Reading a wrapper to its own host pointer hands it back without a copy. */
static gboolean
read_own_buffers (GstCLBinding *self, cl_command_queue queue, GError **error)
{
  for (guint i = 0; i < self->operand.layout.n_planes; i++) {
    const GstCLPlaneSpan *region = &self->mapping.regions[i];

    if (!gst_cl_check (clEnqueueReadBuffer (queue, self->own_buffers[i],
                           CL_TRUE, 0, region->span,
                           gst_cl_plane_span_lowest_byte (region), 0, NULL,
                           NULL),
            "download", error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
bring_to_host (GstCLBinding *self, GstCLCommands *commands, GstCLFence *job,
    GError **error)
{
  cl_command_queue queue = self->context->express_queue;

  if (self->route == ROUTE_STAGED)
    return gst_cl_memory_download (self->staged, commands, job, error) &&
        copy_staged (self, commands->stats, error);

  /* A blocking read would do this waiting, but might spin. */
  if (!gst_cl_fence_wait (commands->fence, self->context, error))
    return FALSE;
  if (self->route == ROUTE_WRAPPED)
    return read_own_buffers (self, queue, error);
  return gst_cl_chunked_transfer_download (self->chunked, self->context, queue,
      gst_cl_plane_span_lowest_byte (&self->mapping.regions[0]), error);
}

gboolean
gst_cl_binding_deliver (GstCLBinding *binding, GstCLCommands *commands,
    gboolean download, GstCLFence *job, GError **error)
{
  if (binding->route != ROUTE_RESIDENT) {
    if (!bring_to_host (binding, commands, job, error))
      return FALSE;
    gst_cl_buffer_map_fill_spare_rows (&binding->mapping);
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
    g_clear_pointer (&binding->own_buffers[i], clReleaseMemObject);
  gst_cl_buffer_map_clear (&binding->mapping);
  if (binding->holds_buffer)
    gst_buffer_unref (binding->mapping.buffer);
  g_free (binding);
}
