#include "gstclbinding.h"

#include <string.h>

/* What malloc() gives, and what any kernel argument needs. A processor has no
 * use for the wider alignment that its driver reports. */
#define CPU_HOST_ALIGNMENT 16

/* One plane, as it lies in the buffer. */
typedef struct
{
  gsize row_size;
  gsize rows;
  gssize stride;
  /* From the lowest byte to the highest. */
  gsize span;

  /* The memories that hold it, where in the first it starts, and how many
   * bytes they have from there on. */
  guint index;
  guint n_memories;
  gsize skip;
  gsize room;

  /* Borrowed; set while commands use it. */
  GstMemory *memory;
  GstMapInfo map;
  cl_mem wrapper;
} Region;

struct _GstCLBinding
{
  GstBuffer *buffer;
  GstCLOperand operand;
  GstCLAccess access;
  GstCLContext *context;
  GstMemory *staged;
  gboolean wrapped;

  Region regions[GST_VIDEO_MAX_PLANES];
  GstCLPlane planes[GST_VIDEO_MAX_PLANES];
};

void
gst_cl_staging_clear (GstCLStaging *staging)
{
  for (guint i = 0; i < G_N_ELEMENTS (staging->memories); i++)
    g_clear_pointer (&staging->memories[i], gst_memory_unref);
}

static GstMemory *
staging_take (GstCLStaging *staging, gsize size, gboolean alternate)
{
  GstMemory **slot = &staging->memories[staging->next];

  if (alternate)
    staging->next = (staging->next + 1) % G_N_ELEMENTS (staging->memories);
  if (*slot != NULL && (*slot)->size != size)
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
locate_plane (GstCLBinding *self, guint plane, const GstVideoMeta *meta)
{
  const GstCLLayout *layout = &self->operand.layout;
  const GstCLPlaneLayout *geometry = &layout->planes[plane];
  const gsize size = gst_buffer_get_size (self->buffer);
  Region *region = &self->regions[plane];
  gsize start = meta != NULL ? meta->offset[plane] : geometry->offset;

  region->row_size = (gsize) geometry->width * geometry->element_size;
  region->rows = geometry->height * layout->batch;
  region->stride =
      meta != NULL ? meta->stride[plane] : (gssize) geometry->stride;

  const gsize to_last_row = (region->rows - 1) * ABS (region->stride);
  if (region->stride < 0)
    start -= to_last_row;
  region->span = to_last_row + region->row_size;

  if (start > size || region->span > size - start ||
      !gst_buffer_find_memory (self->buffer, start, region->span,
          &region->index, &region->n_memories, &region->skip))
    return FALSE;

  region->room = gst_buffer_get_sizes_range (self->buffer, region->index,
                     (gint) region->n_memories, NULL, NULL) -
      region->skip;
  return TRUE;
}

static gboolean
locate (GstCLBinding *self, GError **error)
{
  const GstCLLayout *layout = &self->operand.layout;
  const gboolean is_video = layout->format != GST_VIDEO_FORMAT_UNKNOWN;
  const GstVideoMeta *meta =
      is_video ? gst_buffer_get_video_meta (self->buffer) : NULL;
  const gsize size = gst_buffer_get_size (self->buffer);
  gboolean found = is_video || size == layout->size;

  if (meta != NULL &&
      (meta->n_planes < layout->n_planes ||
          meta->width < layout->planes[0].width ||
          meta->height < layout->planes[0].height)) {
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
        "A buffer's GstVideoMeta says %s at %ux%u, but its caps say %s at "
        "%ux%u. Correct the caps or the source.",
        gst_video_format_to_string (meta->format), meta->width, meta->height,
        gst_video_format_to_string (layout->format), layout->planes[0].width,
        layout->planes[0].height);
    return FALSE;
  }

  for (guint i = 0; found && i < layout->n_planes; i++)
    found = locate_plane (self, i, meta);
  if (!found)
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
        "A buffer has %" G_GSIZE_FORMAT " bytes, but its caps call for "
        "%" G_GSIZE_FORMAT "%s. Correct the caps or the source.",
        size, layout->size,
        meta != NULL ? " and its GstVideoMeta reaches outside it" : "");
  return found;
}

/* The span, with the last row rounded up as GstCLOperand promises. */
static gsize
aligned_span (const GstCLBinding *self, const Region *region)
{
  const guint alignment = self->operand.alignment;

  return gst_cl_div_up (region->span, alignment) * alignment;
}

static gboolean
has_usable_rows (const GstCLBinding *self, const Region *region)
{
  return region->stride >= (gssize) region->row_size &&
      region->stride % self->operand.alignment == 0 &&
      aligned_span (self, region) <= region->room;
}

static gboolean
is_resident (const GstCLBinding *self)
{
  for (guint i = 0; i < self->operand.layout.n_planes; i++) {
    const Region *region = &self->regions[i];
    GstMemory *memory = gst_buffer_peek_memory (self->buffer, region->index);

    if (region->n_memories != 1 ||
        !gst_cl_memory_belongs_to (memory, self->context) ||
        !has_usable_rows (self, region) ||
        (memory->offset + region->skip) % self->operand.alignment != 0 ||
        memory->maxsize > self->context->device.limits.max_alloc ||
        (is_output (self) && !gst_memory_is_writable (memory)))
      return FALSE;
  }
  return TRUE;
}

static gboolean
use_memory (GstCLBinding *self, guint plane, GstMemory *memory, gsize offset,
    gsize stride, GstCLCommands *commands, GError **error)
{
  if (!gst_cl_memory_begin (memory, self->access, commands,
          &self->planes[plane], error))
    return FALSE;

  self->regions[plane].memory = memory;
  self->planes[plane].offset += offset;
  self->planes[plane].stride = stride;
  return TRUE;
}

static gboolean
bind_resident (GstCLBinding *self, GstCLCommands *commands, GError **error)
{
  for (guint i = 0; i < self->operand.layout.n_planes; i++) {
    const Region *region = &self->regions[i];

    if (!use_memory (self, i,
            gst_buffer_peek_memory (self->buffer, region->index), region->skip,
            region->stride, commands, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
fail_to_map (GError **error)
{
  g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_DRIVER,
      "A buffer could not be mapped. GST_DEBUG=2 shows the cause.");
  return FALSE;
}

/* Maps memories, not the buffer: mapping a range of a writable buffer would
 * merge its memories under the planes that are already located. */
static gboolean
map_regions (GstCLBinding *self, GError **error)
{
  for (guint i = 0; i < self->operand.layout.n_planes; i++) {
    Region *region = &self->regions[i];

    if (is_output (self) && region->n_memories != 1) {
      g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
          "Downstream's pool splits a plane over several memories. Put a "
          "videoconvert before that element.");
      return FALSE;
    }

    GstMemory *memory = gst_buffer_get_memory_range (self->buffer,
        region->index, (gint) region->n_memories);
    if (memory == NULL)
      return fail_to_map (error);
    if (!gst_memory_map (memory, &region->map,
            is_output (self) ? GST_MAP_WRITE : GST_MAP_READ)) {
      gst_memory_unref (memory);
      region->map.memory = NULL;
      return fail_to_map (error);
    }
  }
  return TRUE;
}

static guint8 *
lowest_byte (const Region *region)
{
  return region->map.data + region->skip;
}

/* How far the plane starts behind an address that the driver can share. */
static gsize
misalignment (const GstCLBinding *self, const Region *region)
{
  const GstCLDevice *device = &self->context->device;
  const guint alignment = device->kind == GST_CL_DEVICE_CPU
      ? CPU_HOST_ALIGNMENT
      : MAX (device->limits.host_alignment, CPU_HOST_ALIGNMENT);

  return (guintptr) lowest_byte (region) % alignment;
}

static gboolean
can_wrap (const GstCLBinding *self)
{
  const GstCLLimits *limits = &self->context->device.limits;

  for (guint i = 0; i < self->operand.layout.n_planes; i++) {
    const Region *region = &self->regions[i];
    const gsize lead = misalignment (self, region);

    /* Input may be wrapped from a little earlier in its memory. Output may
     * not: handing it back would overwrite the end of the plane before. */
    if (!has_usable_rows (self, region) ||
        lead % self->operand.alignment != 0 ||
        lead > (is_output (self) ? 0 : region->skip) ||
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

  self->wrapped = TRUE;
  if (!is_output (self))
    gst_buffer_ref (self->buffer);

  for (guint i = 0; i < self->operand.layout.n_planes; i++) {
    Region *region = &self->regions[i];
    const gsize lead = misalignment (self, region);
    cl_int status;

    region->wrapper = clCreateBuffer (self->context->handle, flags,
        lead + aligned_span (self, region), lowest_byte (region) - lead,
        &status);
    if (!gst_cl_check (status, "share host memory", error))
      return FALSE;
    self->planes[i] = (GstCLPlane){
      .buffer = region->wrapper,
      .offset = lead,
      .stride = region->stride,
    };
  }
  return TRUE;
}

static void
copy_rows (guint8 *to, gssize to_stride, const guint8 *from, gssize from_stride,
    const Region *region)
{
  if (to_stride == from_stride) {
    memcpy (to, from, region->span);
    return;
  }
  for (gssize row = 0; row < (gssize) region->rows; row++)
    memcpy (to + row * to_stride, from + row * from_stride, region->row_size);
}

/* Copies input into the staging memory, or output out of it. */
static gboolean
copy_staged (GstCLBinding *self, GstCLCounters *counters, GError **error)
{
  const GstCLLayout *layout = &self->operand.layout;
  GstMapInfo map;

  if (!gst_memory_map (self->staged, &map,
          is_output (self) ? GST_MAP_READ : GST_MAP_WRITE))
    return fail_to_map (error);

  for (guint i = 0; i < layout->n_planes; i++) {
    const Region *region = &self->regions[i];
    guint8 *theirs = lowest_byte (region) +
        (region->stride < 0 ? region->span - region->row_size : 0);
    guint8 *ours = map.data + layout->planes[i].offset;
    const gssize stride = (gssize) layout->planes[i].stride;

    if (is_output (self))
      copy_rows (theirs, region->stride, ours, stride, region);
    else
      copy_rows (ours, stride, theirs, region->stride, region);
  }
  gst_memory_unmap (self->staged, &map);

  /* Elsewhere the transfer over the link is the copy that counts. */
  if (self->context->device.limits.unified_memory)
    *(is_output (self) ? &counters->bytes_downloaded
                       : &counters->bytes_uploaded) += layout->size;
  return TRUE;
}

static gboolean
bind_staged (GstCLBinding *self, GstCLStaging *staging, GstCLCommands *commands,
    GError **error)
{
  const GstCLLayout *layout = &self->operand.layout;

  self->staged = staging_take (staging, layout->size, !is_output (self));
  if (!is_output (self) && !copy_staged (self, commands->counters, error))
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
  if (!locate (self, error))
    return FALSE;
  if (is_resident (self))
    return bind_resident (self, commands, error);
  if (!map_regions (self, error))
    return FALSE;
  if (can_wrap (self))
    return bind_wrapped (self, error);
  return bind_staged (self, staging, commands, error);
}

GstCLBinding *
gst_cl_binding_new (GstBuffer *buffer, const GstCLOperand *operand,
    GstCLAccess access, GstCLStaging *staging, GstCLCommands *commands,
    GError **error)
{
  GstCLBinding *self = g_new0 (GstCLBinding, 1);

  self->buffer = buffer;
  self->operand = *operand;
  self->access = access;
  self->context = staging->context;
  if (!bind (self, staging, commands, error))
    g_clear_pointer (&self, gst_cl_binding_free);
  return self;
}

const GstCLPlane *
gst_cl_binding_get_planes (GstCLBinding *binding)
{
  return binding->planes;
}

gboolean
gst_cl_binding_is_wrapped (GstCLBinding *binding)
{
  return binding->wrapped;
}

void
gst_cl_binding_end (GstCLBinding *binding, GstCLCommands *commands)
{
  for (guint i = 0; i < binding->operand.layout.n_planes; i++) {
    if (binding->regions[i].memory != NULL)
      gst_cl_memory_end (binding->regions[i].memory, binding->access, commands);
  }
}

/* Reading a buffer to its own host pointer hands it back without a copy. */
static gboolean
deliver_wrapped (GstCLBinding *self, GstCLCommands *commands, GError **error)
{
  for (guint i = 0; i < self->operand.layout.n_planes; i++) {
    const Region *region = &self->regions[i];

    if (!gst_cl_check (clEnqueueReadBuffer (commands->queue, region->wrapper,
                           CL_TRUE, 0, region->span, lowest_byte (region), 0,
                           NULL, NULL),
            "download", error))
      return FALSE;
  }
  return gst_cl_context_wait (self->context, commands->last, error);
}

gboolean
gst_cl_binding_deliver (GstCLBinding *binding, GstCLCommands *commands,
    gboolean download, cl_event *done, GError **error)
{
  if (binding->wrapped)
    return deliver_wrapped (binding, commands, error);
  if (binding->staged != NULL)
    return gst_cl_memory_download (binding->staged, done, error) &&
        gst_cl_context_wait (binding->context, *done, error) &&
        copy_staged (binding, commands->counters, error);

  for (guint i = 0; download && i < binding->operand.layout.n_planes; i++) {
    if (!gst_cl_memory_download (binding->regions[i].memory, done, error))
      return FALSE;
  }
  return TRUE;
}

void
gst_cl_binding_free (GstCLBinding *binding)
{
  for (guint i = 0; i < GST_VIDEO_MAX_PLANES; i++) {
    Region *region = &binding->regions[i];
    GstMemory *memory = region->map.memory;

    g_clear_pointer (&region->wrapper, clReleaseMemObject);
    if (memory != NULL) {
      gst_memory_unmap (memory, &region->map);
      gst_memory_unref (memory);
    }
  }
  if (binding->wrapped && !is_output (binding))
    gst_buffer_unref (binding->buffer);
  g_free (binding);
}
