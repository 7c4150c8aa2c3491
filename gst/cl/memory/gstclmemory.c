/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <string.h>

#include "gstclstorage.h"

/* The alignment that every kernel's buffer arguments need. */
#define ARGUMENT_ALIGNMENT 16

G_GNUC_INTERNAL
G_DECLARE_FINAL_TYPE (GstCLAllocator, gst_cl_allocator, GST, CL_ALLOCATOR,
    GstAllocator)

struct _GstCLAllocator
{
  GstAllocator parent;
  GstCLContext *context;
};

G_DEFINE_FINAL_TYPE (GstCLAllocator, gst_cl_allocator, GST_TYPE_ALLOCATOR)

static gsize
resolve_size (GstMemory *memory, gssize offset, gssize size)
{
  return size >= 0 ? (gsize) size
                   : (gsize) MAX ((gssize) memory->size - offset, 0);
}

static GstMemory *
memory_share (GstMemory *memory, gssize offset, gssize size)
{
  GstMemory *owner = memory->parent != NULL ? memory->parent : memory;
  GstMemory *shared = g_new0 (GstMemory, 1);

  gst_memory_init (shared,
      GST_MINI_OBJECT_FLAGS (owner) | GST_MINI_OBJECT_FLAG_LOCK_READONLY,
      memory->allocator, owner, memory->maxsize, memory->align,
      memory->offset + offset, resolve_size (memory, offset, size));
  return shared;
}

/* The caller is about to write to the copy on the host, and pinning is slow, so
 * the copy is system memory. */
static GstMemory *
memory_copy (GstMemory *memory, gssize offset, gssize size)
{
  const gsize length = resolve_size (memory, offset, size);
  GstAllocationParams params = { .align = memory->align };
  GstMapInfo from;
  GstMapInfo to;

  if (!gst_memory_map (memory, &from, GST_MAP_READ))
    return NULL;

  GstMemory *copy = gst_allocator_alloc (NULL, length, &params);
  if (copy != NULL && gst_memory_map (copy, &to, GST_MAP_WRITE)) {
    memcpy (to.data, from.data + offset, length);
    gst_memory_unmap (copy, &to);
  } else {
    g_clear_pointer (&copy, gst_memory_unref);
  }
  gst_memory_unmap (memory, &from);
  return copy;
}

static GstMemory *
new_memory (GstAllocator *allocator, gsize size,
    const GstAllocationParams *params, const GstCLExternalBuffer *external)
{
  gsize maxsize;

  if (!g_size_checked_add (&maxsize, size, params->prefix) ||
      !g_size_checked_add (&maxsize, maxsize, params->padding))
    return NULL;
  maxsize = MAX (maxsize, 1);

  GstMemory *memory = gst_cl_storage_new (GST_CL_ALLOCATOR (allocator)->context,
      maxsize, external);
  gst_memory_init (memory,
      params->flags &
          ~(GST_MEMORY_FLAG_ZERO_PREFIXED | GST_MEMORY_FLAG_ZERO_PADDED),
      allocator, NULL, maxsize, params->align, params->prefix, size);
  return memory;
}

static GstMemory *
allocator_alloc (GstAllocator *allocator, gsize size,
    GstAllocationParams *params)
{
  return new_memory (allocator, size, params, NULL);
}

static void
allocator_free (GstAllocator *allocator, GstMemory *memory)
{
  if (memory->parent == NULL)
    gst_cl_storage_free (memory);
  else
    g_free (memory);
}

static void
gst_cl_allocator_finalize (GObject *object)
{
  gst_clear_object (&GST_CL_ALLOCATOR (object)->context);
  G_OBJECT_CLASS (gst_cl_allocator_parent_class)->finalize (object);
}

static void
gst_cl_allocator_class_init (GstCLAllocatorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_cl_allocator_finalize;
  GST_ALLOCATOR_CLASS (klass)->alloc = allocator_alloc;
  GST_ALLOCATOR_CLASS (klass)->free = allocator_free;
}

static void
gst_cl_allocator_init (GstCLAllocator *self)
{
  GstAllocator *allocator = GST_ALLOCATOR (self);

  allocator->mem_type = GST_CL_MEMORY_TYPE_NAME;
  allocator->mem_map_full = gst_cl_storage_map;
  allocator->mem_unmap_full = gst_cl_storage_unmap;
  allocator->mem_share = memory_share;
  allocator->mem_copy = memory_copy;
}

GstAllocator *
gst_cl_allocator_new (GstCLContext *context)
{
  g_return_val_if_fail (GST_IS_CL_CONTEXT (context), NULL);

  GstCLAllocator *self = g_object_new (gst_cl_allocator_get_type (), NULL);
  self->context = gst_object_ref (context);
  return gst_object_ref_sink (self);
}

gboolean
gst_cl_is_memory (GstMemory *memory)
{
  g_return_val_if_fail (memory != NULL, FALSE);

  return GST_IS_CL_ALLOCATOR (memory->allocator);
}

GstCLContext *
gst_cl_memory_get_context (GstMemory *memory)
{
  return gst_cl_is_memory (memory)
      ? GST_CL_ALLOCATOR (memory->allocator)->context
      : NULL;
}

static gboolean
refuse_external (const gchar *reason, GError **error)
{
  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
      "A cl_mem cannot be wrapped: %s.", reason);
  return FALSE;
}

#define QUERY(handle, name, answer, status) \
  (((status) = clGetMemObjectInfo (handle, name, sizeof (answer), &(answer), \
        NULL)) == CL_SUCCESS)

static gboolean
inspect_external (GstCLExternalBuffer *external, GstCLContext *context,
    gsize size, GError **error)
{
  cl_mem_object_type type;
  cl_mem_flags flags;
  cl_context owner;
  size_t total_size;
  gpointer host;
  cl_int status = CL_INVALID_MEM_OBJECT;

  if (external->handle == NULL ||
      !QUERY (external->handle, CL_MEM_TYPE, type, status) ||
      !QUERY (external->handle, CL_MEM_FLAGS, flags, status) ||
      !QUERY (external->handle, CL_MEM_CONTEXT, owner, status) ||
      !QUERY (external->handle, CL_MEM_SIZE, total_size, status) ||
      !QUERY (external->handle, CL_MEM_HOST_PTR, host, status))
    return status == CL_INVALID_MEM_OBJECT
        ? refuse_external ("it is not a memory object", error)
        : gst_cl_check (status, "describe a buffer", error);
  if (type != CL_MEM_OBJECT_BUFFER)
    return refuse_external ("it is an image. Copy it into a buffer", error);
  if (owner != context->handle)
    return refuse_external (
        "it belongs to another OpenCL context. Wrap that one "
        "with gst_cl_context_new_wrapped()",
        error);
  if (flags & CL_MEM_WRITE_ONLY)
    return refuse_external ("kernels may not read it. Create it without "
                            "CL_MEM_WRITE_ONLY",
        error);
  if (size == 0 || external->offset > total_size ||
      size > total_size - external->offset) {
    g_autofree gchar *reason = g_strdup_printf ("it has %" G_GSIZE_FORMAT
                                                " bytes, and %" G_GSIZE_FORMAT
                                                " from offset %" G_GSIZE_FORMAT
                                                " are not a part of them",
        total_size, size, external->offset);

    return refuse_external (reason, error);
  }
  if (external->ready != NULL &&
      (clGetEventInfo (external->ready, CL_EVENT_CONTEXT, sizeof owner, &owner,
           NULL) != CL_SUCCESS ||
          owner != context->handle))
    return refuse_external ("its ready event is not of the same context",
        error);

  external->no_host_access =
      (flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) != 0;
  external->is_unaligned =
      GST_ROUND_UP_4 (external->offset + size) > total_size ||
      (guintptr) host % ARGUMENT_ALIGNMENT != 0;
  return TRUE;
}

static GstMemory *
wrap_external (GstCLContext *context, const GstCLExternalBuffer *external,
    gsize size)
{
  const GstAllocationParams params = { .flags = GST_MEMORY_FLAG_READONLY };
  g_autoptr (GstAllocator) allocator = gst_cl_allocator_new (context);

  return new_memory (allocator, size, &params, external);
}

GstMemory *
gst_cl_memory_new_wrapped (GstCLContext *context, cl_mem handle, gsize offset,
    gsize size, cl_event ready, GDestroyNotify release, gpointer user_data,
    GError **error)
{
  GstCLExternalBuffer external = { .handle = handle,
    .offset = offset,
    .ready = ready,
    .release = release,
    .user_data = user_data };

  g_return_val_if_fail (GST_IS_CL_CONTEXT (context), NULL);
  if (!inspect_external (&external, context, size, error))
    return NULL;

  gst_cl_event_flush (ready);
  return wrap_external (context, &external, size);
}

typedef struct
{
  GstBuffer *buffer;
  GstMapInfo map;
} MappedBuffer;

static void
mapped_buffer_free (gpointer data)
{
  MappedBuffer *mapped = data;

  gst_memory_unmap (mapped->map.memory, &mapped->map);
  gst_buffer_unref (mapped->buffer);
  g_free (mapped);
}

GstMemory *
gst_cl_memory_wrap_host_buffer (GstCLContext *context, GstBuffer *buffer)
{
  const GstCLLimits *limits = &context->device.limits;
  GstCLExternalBuffer external = { .release = mapped_buffer_free };
  GstMapInfo map;

  if (!limits->unified_memory || gst_buffer_n_memory (buffer) != 1 ||
      !gst_memory_map (gst_buffer_peek_memory (buffer, 0), &map, GST_MAP_READ))
    return NULL;

  if ((guintptr) map.data % limits->host_alignment == 0)
    external.handle =
        clCreateBuffer (context->handle, CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY,
            GST_ROUND_UP_4 (map.size), map.data, NULL);
  if (external.handle == NULL) {
    gst_memory_unmap (map.memory, &map);
    return NULL;
  }

  MappedBuffer *mapped = g_new (MappedBuffer, 1);
  *mapped = (MappedBuffer){ gst_buffer_ref (buffer), map };
  external.host = map.data;
  external.user_data = mapped;

  GstMemory *memory = wrap_external (context, &external, map.size);
  clReleaseMemObject (external.handle);
  return memory;
}
