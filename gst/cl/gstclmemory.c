#include "gstclmemory.h"

#include <string.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

GST_DEBUG_CATEGORY_STATIC (memory_debug);
#define GST_CAT_DEFAULT memory_debug

#define HUGE_PAGE_SIZE ((gsize) 2 << 20)

/* The bytes behind a memory and all memories shared from it. */
typedef struct
{
  GstCLContext *context;
  gsize size;
  GMutex lock;

  cl_mem device;
  guint8 *host;
  /* @host points into one of these two. */
  cl_mem pinned;
  gpointer pageable;

  /* Neither is set until someone writes. */
  gboolean device_current;
  gboolean host_current;

  /* The kernel or upload that last wrote the device side. */
  cl_event writer;
  cl_event download;
  GPtrArray *readers;
  GstCLCounters *writer_counters;
} Storage;

typedef struct
{
  GstMemory parent;
  Storage *storage;
} GstCLMemory;

struct _GstCLAllocator
{
  GstAllocator parent;
  GstCLContext *context;
};

G_DEFINE_FINAL_TYPE (GstCLAllocator, gst_cl_allocator, GST_TYPE_ALLOCATOR)

static Storage *
storage_of (GstMemory *memory)
{
  return ((GstCLMemory *) memory)->storage;
}

static gboolean
is_unified (const Storage *storage)
{
  return storage->context->device.limits.unified_memory;
}

static gboolean
allocate_pinned (Storage *storage)
{
  GstCLContext *context = storage->context;
  cl_int status;

  storage->pinned = clCreateBuffer (context->handle, CL_MEM_ALLOC_HOST_PTR,
      storage->size, NULL, &status);
  if (status == CL_SUCCESS)
    storage->host = clEnqueueMapBuffer (context->upload_queue, storage->pinned,
        CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, storage->size, 0, NULL,
        NULL, &status);
  if (status == CL_SUCCESS)
    return TRUE;

  GST_INFO ("no pinned memory, copies will be slower: %s",
      gst_cl_status_name (status));
  storage->host = NULL;
  g_clear_pointer (&storage->pinned, clReleaseMemObject);
  return FALSE;
}

static gboolean
allocate_pageable (Storage *storage)
{
  const gsize alignment =
      storage->size >= HUGE_PAGE_SIZE ? HUGE_PAGE_SIZE : GST_CL_HOST_PAGE_SIZE;
  gsize padded;

  if (!g_size_checked_add (&padded, storage->size, alignment + 4))
    return FALSE;
  storage->pageable = g_try_malloc (padded);
  if (storage->pageable == NULL)
    return FALSE;

  storage->host = (guint8 *) storage->pageable +
      (-(guintptr) storage->pageable & (alignment - 1));
#ifdef MADV_HUGEPAGE
  /* Walking down a column touches a new small page with every row. */
  if (alignment == HUGE_PAGE_SIZE)
    madvise (storage->host, storage->size, MADV_HUGEPAGE);
#endif
  return TRUE;
}

static gboolean
ensure_host (Storage *storage, GError **error)
{
  const gboolean can_upload = !is_unified (storage) &&
      storage->size <= storage->context->device.limits.max_alloc;

  if (storage->host != NULL || (can_upload && allocate_pinned (storage)) ||
      allocate_pageable (storage))
    return TRUE;

  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_NO_MEMORY,
      "The host has no room for a buffer of %" G_GSIZE_FORMAT
      " bytes. Use smaller data, or free memory.",
      storage->size);
  return FALSE;
}

static gboolean
ensure_device (Storage *storage, GError **error)
{
  GstCLContext *context = storage->context;
  cl_int status;

  if (storage->device != NULL)
    return TRUE;
  if (!is_unified (storage)) {
    storage->device =
        gst_cl_context_new_buffer (context, storage->size, NULL, error);
    return storage->device != NULL;
  }

  if (!ensure_host (storage, error))
    return FALSE;
  storage->device = clCreateBuffer (context->handle, CL_MEM_USE_HOST_PTR,
      GST_ROUND_UP_4 (storage->size), storage->host, &status);
  return gst_cl_check (status, "share host memory", error);
}

static void
wait_for_users (Storage *storage, GstCLCommands *commands)
{
  gst_cl_commands_wait_for (commands, storage->writer);
  gst_cl_commands_wait_for (commands, storage->download);
  for (guint i = 0; i < storage->readers->len; i++)
    gst_cl_commands_wait_for (commands, storage->readers->pdata[i]);
}

/* Blocks until the device has let go of both sides. */
static void
finish_users (Storage *storage)
{
  if (storage->writer != NULL)
    gst_cl_context_wait (storage->context, storage->writer, NULL);
  if (storage->download != NULL)
    gst_cl_context_wait (storage->context, storage->download, NULL);
  for (guint i = 0; i < storage->readers->len; i++)
    gst_cl_context_wait (storage->context, storage->readers->pdata[i], NULL);
  g_ptr_array_set_size (storage->readers, 0);
}

static gboolean
check_writer (Storage *storage, GError **error)
{
  return storage->writer == NULL ||
      gst_cl_check (MIN (gst_cl_event_status (storage->writer), CL_SUCCESS),
          "compute a buffer", error);
}

/* With unified memory this and the download name the buffer's own host
 * pointer, which OpenCL defines as handing the bytes over. Nothing is copied.
 */
static gboolean
queue_upload (Storage *storage, GstCLCounters *counters, GError **error)
{
  g_auto (GstCLCommands) upload = { 0 };
  cl_event event = NULL;

  gst_cl_commands_init (&upload, storage->context->upload_queue, counters);
  wait_for_users (storage, &upload);

  const cl_int status =
      clEnqueueWriteBuffer (upload.queue, storage->device, CL_FALSE, 0,
          storage->size, storage->host, GST_CL_WAIT_LIST (&upload), &event);
  if (!gst_cl_commands_record (&upload, status, event, "upload", error))
    return FALSE;

  gst_cl_event_replace (&storage->writer, upload.last);
  storage->device_current = TRUE;
  if (!is_unified (storage))
    counters->bytes_uploaded += storage->size;
  return gst_cl_commands_flush (&upload, error);
}

static gboolean
queue_download (Storage *storage, GError **error)
{
  g_auto (GstCLCommands) download = { 0 };
  cl_event event = NULL;

  if (!ensure_host (storage, error))
    return FALSE;
  if (storage->host_current || !storage->device_current)
    return TRUE;
  if (!check_writer (storage, error))
    return FALSE;

  gst_cl_commands_init (&download, storage->context->download_queue,
      storage->writer_counters);
  gst_cl_commands_wait_for (&download, storage->writer);
  if (is_unified (storage))
    wait_for_users (storage, &download);

  const cl_int status =
      clEnqueueReadBuffer (download.queue, storage->device, CL_FALSE, 0,
          storage->size, storage->host, GST_CL_WAIT_LIST (&download), &event);
  if (!gst_cl_commands_record (&download, status, event, "download", error))
    return FALSE;

  gst_cl_event_replace (&storage->download, download.last);
  storage->host_current = TRUE;
  if (!is_unified (storage))
    storage->writer_counters->bytes_downloaded += storage->size;
  return gst_cl_commands_flush (&download, error);
}

static gboolean
begin_locked (Storage *storage, GstCLAccess access, GstCLCommands *commands,
    GstCLPlane *plane, GError **error)
{
  const gboolean host_only = storage->host_current && !storage->device_current;

  if (access == GST_CL_ACCESS_READ_ANYWHERE && host_only &&
      !is_unified (storage)) {
    plane->host = storage->host;
    return TRUE;
  }
  if (!ensure_device (storage, error))
    return FALSE;
  plane->buffer = storage->device;

  if (access == GST_CL_ACCESS_WRITE) {
    wait_for_users (storage, commands);
    return TRUE;
  }
  if (host_only && !queue_upload (storage, commands->counters, error))
    return FALSE;
  gst_cl_commands_wait_for (commands, storage->writer);
  if (is_unified (storage))
    gst_cl_commands_wait_for (commands, storage->download);
  return check_writer (storage, error);
}

gboolean
gst_cl_memory_begin (GstMemory *memory, GstCLAccess access,
    GstCLCommands *commands, GstCLPlane *plane, GError **error)
{
  Storage *storage = storage_of (memory);

  *plane = (GstCLPlane){ .offset = memory->offset };
  g_mutex_lock (&storage->lock);
  const gboolean ready = begin_locked (storage, access, commands, plane, error);
  g_mutex_unlock (&storage->lock);
  return ready;
}

static void
add_reader (Storage *storage, cl_event event)
{
  for (guint i = storage->readers->len; i > 0; i--) {
    if (gst_cl_event_status (storage->readers->pdata[i - 1]) <= CL_COMPLETE)
      g_ptr_array_remove_index_fast (storage->readers, i - 1);
  }
  clRetainEvent (event);
  g_ptr_array_add (storage->readers, event);
}

static void
set_writer (Storage *storage, GstCLCommands *commands)
{
  /* The writer waited for all of these, so it stands in for them. */
  gst_cl_event_replace (&storage->writer, commands->last);
  gst_cl_event_replace (&storage->download, NULL);
  g_ptr_array_set_size (storage->readers, 0);

  g_clear_pointer (&storage->writer_counters, gst_cl_counters_unref);
  storage->writer_counters = gst_cl_counters_ref (commands->counters);
  storage->device_current = TRUE;
  storage->host_current = FALSE;
}

void
gst_cl_memory_end (GstMemory *memory, GstCLAccess access,
    GstCLCommands *commands)
{
  Storage *storage = storage_of (memory);

  if (commands->last == NULL)
    return;

  g_mutex_lock (&storage->lock);
  if (access == GST_CL_ACCESS_WRITE)
    set_writer (storage, commands);
  else
    add_reader (storage, commands->last);
  g_mutex_unlock (&storage->lock);
}

gboolean
gst_cl_memory_download (GstMemory *memory, cl_event *done, GError **error)
{
  Storage *storage = storage_of (memory);

  g_mutex_lock (&storage->lock);
  const gboolean queued = queue_download (storage, error);
  if (storage->download != NULL)
    gst_cl_event_replace (done, storage->download);
  g_mutex_unlock (&storage->lock);
  return queued;
}

gboolean
gst_cl_memory_belongs_to (GstMemory *memory, GstCLContext *context)
{
  return GST_IS_CL_ALLOCATOR (memory->allocator) &&
      storage_of (memory)->context == context;
}

/* A map for writing downloads too, since it may change only some bytes. */
static gboolean
map_locked (Storage *storage, GstMapFlags flags, GError **error)
{
  if (!queue_download (storage, error))
    return FALSE;
  if (storage->download != NULL &&
      !(gst_cl_context_wait (storage->context, storage->download, error) &&
          check_writer (storage, error)))
    return FALSE;

  if (flags & GST_MAP_WRITE) {
    finish_users (storage);
    gst_cl_event_replace (&storage->writer, NULL);
    gst_cl_event_replace (&storage->download, NULL);
    storage->host_current = TRUE;
    storage->device_current = FALSE;
  }
  return TRUE;
}

static gpointer
memory_map (GstMemory *memory, GstMapInfo *info, gsize maxsize)
{
  Storage *storage = storage_of (memory);
  g_autoptr (GError) error = NULL;

  g_mutex_lock (&storage->lock);
  gpointer data =
      map_locked (storage, info->flags, &error) ? storage->host : NULL;
  g_mutex_unlock (&storage->lock);

  if (error != NULL)
    GST_ERROR ("cannot map %p: %s", (gpointer) memory, error->message);
  return data;
}

static void
memory_unmap (GstMemory *memory, GstMapInfo *info)
{
  Storage *storage = storage_of (memory);

  /* Decoders push frames that they keep mapped, so there may have been an
   * upload since the map. */
  if (info->flags & GST_MAP_WRITE) {
    g_mutex_lock (&storage->lock);
    if (storage->host_current)
      storage->device_current = FALSE;
    g_mutex_unlock (&storage->lock);
  }
}

static gsize
size_from (GstMemory *memory, gssize offset, gssize size)
{
  return size >= 0 ? (gsize) size
                   : (gsize) MAX ((gssize) memory->size - offset, 0);
}

static GstMemory *
memory_share (GstMemory *memory, gssize offset, gssize size)
{
  GstMemory *owner = memory->parent != NULL ? memory->parent : memory;
  GstCLMemory *shared = g_new0 (GstCLMemory, 1);

  gst_memory_init (GST_MEMORY_CAST (shared),
      GST_MINI_OBJECT_FLAGS (owner) | GST_MINI_OBJECT_FLAG_LOCK_READONLY,
      memory->allocator, owner, memory->maxsize, memory->align,
      memory->offset + offset, size_from (memory, offset, size));
  shared->storage = storage_of (memory);
  return GST_MEMORY_CAST (shared);
}

/* Whoever copies is about to write on the host, and pinning is slow, so the
 * copy is system memory. */
static GstMemory *
memory_copy (GstMemory *memory, gssize offset, gssize size)
{
  const gsize length = size_from (memory, offset, size);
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
allocator_alloc (GstAllocator *allocator, gsize size,
    GstAllocationParams *params)
{
  const gsize maxsize = MAX (params->prefix + size + params->padding, 1);
  GstCLMemory *memory = g_new0 (GstCLMemory, 1);
  Storage *storage = g_new0 (Storage, 1);

  storage->context = GST_CL_ALLOCATOR (allocator)->context;
  storage->size = maxsize;
  storage->readers = gst_cl_event_array_new ();
  g_mutex_init (&storage->lock);

  gst_memory_init (GST_MEMORY_CAST (memory),
      params->flags &
          ~(GST_MEMORY_FLAG_ZERO_PREFIXED | GST_MEMORY_FLAG_ZERO_PADDED),
      allocator, NULL, maxsize, params->align, params->prefix, size);
  memory->storage = storage;
  return GST_MEMORY_CAST (memory);
}

static void
storage_free (Storage *storage)
{
  finish_users (storage);
  gst_cl_event_replace (&storage->writer, NULL);
  gst_cl_event_replace (&storage->download, NULL);
  g_ptr_array_unref (storage->readers);
  g_clear_pointer (&storage->writer_counters, gst_cl_counters_unref);

  g_clear_pointer (&storage->device, clReleaseMemObject);
  if (storage->pinned != NULL) {
    cl_command_queue queue = storage->context->upload_queue;

    clEnqueueUnmapMemObject (queue, storage->pinned, storage->host, 0, NULL,
        NULL);
    clFinish (queue);
    clReleaseMemObject (storage->pinned);
  }
  g_free (storage->pageable);
  g_mutex_clear (&storage->lock);
  g_free (storage);
}

static void
allocator_free (GstAllocator *allocator, GstMemory *memory)
{
  if (memory->parent == NULL)
    storage_free (storage_of (memory));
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
  GST_DEBUG_CATEGORY_INIT (memory_debug, "clmemory", 0, "OpenCL memory");
  G_OBJECT_CLASS (klass)->finalize = gst_cl_allocator_finalize;
  GST_ALLOCATOR_CLASS (klass)->alloc = allocator_alloc;
  GST_ALLOCATOR_CLASS (klass)->free = allocator_free;
}

static void
gst_cl_allocator_init (GstCLAllocator *self)
{
  GstAllocator *allocator = GST_ALLOCATOR (self);

  allocator->mem_type = GST_CL_MEMORY_TYPE_NAME;
  allocator->mem_map_full = memory_map;
  allocator->mem_unmap_full = memory_unmap;
  allocator->mem_share = memory_share;
  allocator->mem_copy = memory_copy;
}

GstAllocator *
gst_cl_allocator_new (GstCLContext *context)
{
  GstCLAllocator *self = g_object_new (GST_TYPE_CL_ALLOCATOR, NULL);

  self->context = gst_object_ref (context);
  return gst_object_ref_sink (self);
}
