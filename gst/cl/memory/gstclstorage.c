/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclstorage.h"

#define GST_CAT_DEFAULT gst_cl_job_debug

/* A CLMemory that owns its bytes. One that is shared from it is a plain
 * GstMemory, with this as its parent. */
typedef struct
{
  GstMemory memory;

  GstCLContext *context;
  gsize size;
  /* All zero unless the device buffer belongs to the application. */
  GstCLExternalBuffer external;
  /* The host copy and the device copy are the same bytes. */
  gboolean is_unified;

  GMutex lock;
  cl_mem device;
  GstCLHostBuffer host;

  /* Which copies are up to date. Neither is until the first write. */
  gboolean device_current;
  gboolean host_current;

  /* The kernel or upload that last wrote the device copy, and the commands that
   * have read it since. */
  cl_event writer;
  cl_event download;
  GPtrArray *readers;
  /* The uploads that read the host copy, into the device copy or an image. */
  GPtrArray *host_readers;
  /* The fence of the device copy, and that of the host copy if it was
   * downloaded. */
  GstCLFence *written;
  GstCLFence *downloaded;
  /* Why the last map failed. The next write clears it. */
  GError *map_failure;

  /* The element that counts a download caused by a map, and is told if it
   * fails. Either may be NULL. */
  GstCLStats *writer_stats;
  GstCLErrorSink *error_sink;
} Storage;

static Storage *
storage_of (GstMemory *memory)
{
  return (Storage *) (memory->parent != NULL ? memory->parent : memory);
}

GstMemory *
gst_cl_storage_new (GstCLContext *context, gsize size,
    const GstCLExternalBuffer *external)
{
  Storage *self = g_new0 (Storage, 1);

  self->context = context;
  self->size = size;
  self->is_unified = external == NULL && context->device.limits.unified_memory;
  self->readers = gst_cl_event_array_new ();
  self->host_readers = gst_cl_event_array_new ();
  g_mutex_init (&self->lock);

  if (external != NULL) {
    self->external = *external;
    self->device = external->handle;
    self->device_current = TRUE;
    self->host.data = external->host;
    self->host_current = external->host != NULL;
    clRetainMemObject (self->device);
    gst_cl_event_replace (&self->writer, external->ready);
  }
  if (self->writer != NULL) {
    self->written = gst_cl_fence_new ();
    gst_cl_fence_add_command (self->written, self->writer,
        "fill a wrapped cl_mem");
  }
  return &self->memory;
}

static void
finish_all (Storage *self, GPtrArray *events)
{
  for (guint i = 0; i < events->len; i++)
    gst_cl_context_wait_event (self->context, events->pdata[i]);
  g_ptr_array_set_size (events, 0);
}

static void
finish_host_users (Storage *self)
{
  gst_cl_context_finish_event (self->context, &self->download);
  gst_cl_fence_replace (&self->downloaded, NULL);
  finish_all (self, self->host_readers);
}

static void
finish_device_users (Storage *self)
{
  gst_cl_context_finish_event (self->context, &self->writer);
  finish_all (self, self->readers);
}

void
gst_cl_storage_free (GstMemory *memory)
{
  Storage *self = (Storage *) memory;
  const GstCLExternalBuffer external = self->external;

  /* The ready event of an external buffer is the application's, and may never
   * complete, so do not wait for it. */
  if (external.handle != NULL)
    gst_cl_event_replace (&self->writer, NULL);
  finish_host_users (self);
  finish_device_users (self);
  g_ptr_array_unref (self->readers);
  g_ptr_array_unref (self->host_readers);
  gst_cl_fence_replace (&self->written, NULL);
  g_clear_error (&self->map_failure);
  g_clear_pointer (&self->writer_stats, gst_cl_stats_unref);
  gst_cl_error_sink_replace (&self->error_sink, NULL);

  g_clear_pointer (&self->device, clReleaseMemObject);
  gst_cl_host_buffer_clear (&self->host, self->context);
  g_mutex_clear (&self->lock);
  g_free (self);
  if (external.release != NULL)
    external.release (external.user_data);
}

static gboolean
ensure_host (Storage *self, GError **error)
{
  return self->host.data != NULL ||
      gst_cl_host_buffer_allocate (&self->host, self->context, self->size,
          error);
}

static gboolean
ensure_device (Storage *self, GError **error)
{
  cl_int status;

  if (self->device != NULL)
    return TRUE;
  if (!self->is_unified) {
    self->device = gst_cl_context_new_buffer (self->context, self->size, error);
    return self->device != NULL;
  }

  if (!ensure_host (self, error))
    return FALSE;
  self->device = clCreateBuffer (self->context->handle, CL_MEM_USE_HOST_PTR,
      GST_ROUND_UP_4 (self->size), self->host.data, &status);
  return gst_cl_check (status, "share host memory", error);
}

static void
wait_for_users (Storage *self, GstCLCommands *commands)
{
  gst_cl_commands_wait_for (commands, self->writer);
  gst_cl_commands_wait_for (commands, self->download);
  for (guint i = 0; i < self->readers->len; i++)
    gst_cl_commands_wait_for (commands, self->readers->pdata[i]);
}

/* Fails if the writer did. Some drivers never complete a command that waits for
 * a failed one. */
static gboolean
check_writer (Storage *self, GError **error)
{
  cl_int state;

  if (self->writer == NULL || !self->device_current ||
      !gst_cl_event_get_state (self->writer, &state) || state >= CL_COMPLETE)
    return TRUE;
  if (self->external.handle == NULL)
    return gst_cl_fence_peek (self->written, error) &&
        gst_cl_check (state, "compute a buffer", error);

  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
      "The ready event of a wrapped cl_mem ended in %s (%d). Check the command "
      "that was to fill it.",
      gst_cl_status_name (state), state);
  return FALSE;
}

static void
add_event (GPtrArray *events, cl_event event)
{
  for (guint i = events->len; i > 0; i--) {
    if (gst_cl_event_has_ended (events->pdata[i - 1]))
      g_ptr_array_remove_index_fast (events, i - 1);
  }
  clRetainEvent (event);
  g_ptr_array_add (events, event);
}

/* With unified memory, the upload and the download pass the buffer's own host
 * pointer. OpenCL defines that as a synchronisation, and nothing is copied. */
static gboolean
enqueue_upload (Storage *self, GstCLStats *stats, GError **error)
{
  g_auto (GstCLCommands) upload = { 0 };
  cl_event event = NULL;

  gst_cl_commands_init (&upload, self->context->upload_queue, stats);
  wait_for_users (self, &upload);

  const cl_int status =
      clEnqueueWriteBuffer (upload.queue, self->device, CL_FALSE, 0, self->size,
          self->host.data, GST_CL_WAIT_LIST (&upload), &event);
  if (!gst_cl_commands_record (&upload, status, event, "upload", error))
    return FALSE;

  GST_LOG ("memory %p: upload enqueued, %" G_GSIZE_FORMAT " bytes%s",
      (gpointer) self, self->size,
      self->is_unified ? ", shared with the host" : "");
  gst_cl_event_replace (&self->writer, upload.last);
  gst_cl_fence_replace (&self->written, upload.fence);
  add_event (self->host_readers, upload.last);
  self->device_current = TRUE;
  if (!self->is_unified && stats != NULL)
    stats->bytes_uploaded += self->size;
  return gst_cl_commands_flush (&upload, error);
}

static gboolean
needs_download (const Storage *self)
{
  return self->device_current && !self->host_current;
}

static gboolean
enqueue_read (Storage *self, cl_mem buffer, gsize offset,
    GstCLCommands *commands, GError **error)
{
  cl_event event = NULL;
  const cl_int status = clEnqueueReadBuffer (commands->queue, buffer, CL_FALSE,
      offset, self->size, self->host.data, GST_CL_WAIT_LIST (commands), &event);

  return gst_cl_commands_record (commands, status, event, "download", error);
}

static gboolean
enqueue_read_via_copy (Storage *self, GstCLCommands *commands, GError **error)
{
  cl_mem copy = gst_cl_context_new_buffer (self->context, self->size, error);
  cl_event event = NULL;

  if (copy == NULL)
    return FALSE;

  const cl_int status = clEnqueueCopyBuffer (commands->queue, self->device,
      copy, self->external.offset, 0, self->size, GST_CL_WAIT_LIST (commands),
      &event);
  const gboolean queued = gst_cl_commands_record (commands, status, event,
                              "copy a buffer", error) &&
      enqueue_read (self, copy, 0, commands, error);
  clReleaseMemObject (copy);
  return queued;
}

static gboolean
enqueue_download (Storage *self, cl_command_queue queue, GstCLStats *stats,
    GError **error)
{
  g_auto (GstCLCommands) download = { 0 };

  if (!ensure_host (self, error))
    return FALSE;
  if (!needs_download (self))
    return TRUE;

  gst_cl_commands_init (&download, queue, stats);
  gst_cl_commands_wait_for (&download, self->writer);
  gst_cl_fence_add_dependency (download.fence, self->written);
  for (guint i = 0; i < self->host_readers->len; i++)
    gst_cl_commands_wait_for (&download, self->host_readers->pdata[i]);
  if (self->is_unified)
    wait_for_users (self, &download);
  if (!check_writer (self, error))
    return FALSE;

  if (self->external.no_host_access
          ? !enqueue_read_via_copy (self, &download, error)
          : !enqueue_read (self, self->device, self->external.offset, &download,
                error))
    return FALSE;

  GST_LOG ("memory %p: download enqueued, %" G_GSIZE_FORMAT " bytes%s",
      (gpointer) self, self->size,
      self->is_unified ? ", shared with the host" : "");
  gst_cl_event_replace (&self->download, download.last);
  gst_cl_fence_replace (&self->downloaded, download.fence);
  self->host_current = TRUE;
  if (!self->is_unified && stats != NULL)
    stats->bytes_downloaded += self->size;
  return gst_cl_commands_flush (&download, error);
}

/* A map for writing also downloads, since the caller may change only some
 * bytes. The writer is awaited on the host, so that the download does not block
 * the express queue. */
static gboolean
map_locked (Storage *self, GstMapFlags flags, GError **error)
{
  if (needs_download (self))
    gst_cl_context_wait_event (self->context, self->writer);
  if (!enqueue_download (self, self->context->map_queue, self->writer_stats,
          error))
    return FALSE;
  if (!gst_cl_fence_wait (self->downloaded, self->context, error))
    return FALSE;

  if (flags & GST_MAP_WRITE) {
    finish_host_users (self);
    if (self->is_unified)
      finish_device_users (self);
    self->host_current = TRUE;
    self->device_current = FALSE;
  }
  GST_LOG ("memory %p: mapped for %s", (gpointer) self,
      flags & GST_MAP_WRITE ? "writing" : "reading");
  return TRUE;
}

gpointer
gst_cl_storage_map (GstMemory *memory, GstMapInfo *info, gsize maxsize)
{
  Storage *self = storage_of (memory);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  g_clear_error (&self->map_failure);
  if (map_locked (self, info->flags, &self->map_failure))
    return self->host.data;

  g_autoptr (GError) error = g_error_copy (self->map_failure);
  GstCLErrorSink *error_sink = NULL;

  gst_cl_error_sink_replace (&error_sink, self->error_sink);
  g_clear_pointer (&locker, g_mutex_locker_free);
  if (error_sink != NULL)
    gst_cl_error_sink_post (error_sink, error);
  gst_cl_error_sink_replace (&error_sink, NULL);
  GST_CAT_ERROR (gst_cl_memory_debug, "cannot map %p: %s", (gpointer) memory,
      error->message);
  return NULL;
}

static gboolean
check_latest_map (Storage *self, GError **error)
{
  if (self->map_failure != NULL)
    g_propagate_error (error, g_error_copy (self->map_failure));
  return self->map_failure == NULL;
}

gboolean
gst_cl_memory_check_latest_map (GstMemory *memory, GError **error)
{
  Storage *self = storage_of (memory);

  g_mutex_lock (&self->lock);
  const gboolean succeeded = check_latest_map (self, error);
  g_mutex_unlock (&self->lock);
  return succeeded;
}

/* Decoders push frames that they keep mapped, so an upload may have happened
 * since the map, and is out of date now. */
void
gst_cl_storage_unmap (GstMemory *memory, GstMapInfo *info)
{
  Storage *self = storage_of (memory);

  if (info->flags & GST_MAP_WRITE) {
    g_mutex_lock (&self->lock);
    if (self->host_current)
      self->device_current = FALSE;
    g_mutex_unlock (&self->lock);
  }
}

gboolean
gst_cl_memory_is_accessible (GstMemory *memory, GstCLContext *context,
    gsize skip, gsize alignment)
{
  if (gst_cl_memory_get_context (memory) != context)
    return FALSE;

  const Storage *self = storage_of (memory);
  return !self->external.is_unaligned &&
      (self->external.offset + memory->offset + skip) % alignment == 0 &&
      self->size <= context->device.limits.max_alloc;
}

gboolean
gst_cl_memory_is_external (GstMemory *memory)
{
  return storage_of (memory)->external.handle != NULL;
}

gboolean
gst_cl_memory_begin (GstMemory *memory, GstCLAccess access,
    GstCLCommands *commands, GstCLPlane *plane, GError **error)
{
  Storage *self = storage_of (memory);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      g_mutex_locker_new (&self->lock);
  const gboolean host_only = self->host_current && !self->device_current;

  *plane = (GstCLPlane){ .offset = self->external.offset + memory->offset };
  if (access == GST_CL_ACCESS_READ_HOST_OR_DEVICE && host_only &&
      !self->is_unified) {
    plane->host = self->host.data;
    return TRUE;
  }
  if (!ensure_device (self, error))
    return FALSE;
  plane->buffer = self->device;

  if (access == GST_CL_ACCESS_WRITE) {
    wait_for_users (self, commands);
    return TRUE;
  }
  /* Some sources push a buffer even though they failed to map it. */
  if (!self->host_current && !self->device_current &&
      !check_latest_map (self, error))
    return FALSE;
  if (host_only && !enqueue_upload (self, commands->stats, error))
    return FALSE;
  gst_cl_fence_add_dependency (commands->fence, self->written);
  gst_cl_commands_wait_for (commands, self->writer);
  if (self->is_unified)
    gst_cl_commands_wait_for (commands, self->download);
  return check_writer (self, error);
}

static void
set_writer (Storage *self, GstCLCommands *commands)
{
  /* The writer waited for all earlier users, so its event replaces theirs. */
  gst_cl_event_replace (&self->writer, commands->last);
  gst_cl_event_replace (&self->download, NULL);
  g_ptr_array_set_size (self->readers, 0);
  gst_cl_fence_replace (&self->written, commands->fence);
  gst_cl_fence_replace (&self->downloaded, NULL);
  g_clear_error (&self->map_failure);
  gst_cl_error_sink_replace (&self->error_sink, commands->error_sink);

  g_clear_pointer (&self->writer_stats, gst_cl_stats_unref);
  if (commands->stats != NULL)
    self->writer_stats = gst_cl_stats_ref (commands->stats);
  self->device_current = TRUE;
  self->host_current = FALSE;
}

void
gst_cl_memory_end (GstMemory *memory, GstCLAccess access,
    GstCLCommands *commands)
{
  Storage *self = storage_of (memory);

  if (commands->last == NULL)
    return;

  g_mutex_lock (&self->lock);
  if (access == GST_CL_ACCESS_WRITE)
    set_writer (self, commands);
  else
    add_event (self->readers, commands->last);
  if (access == GST_CL_ACCESS_READ_HOST_OR_DEVICE)
    add_event (self->host_readers, commands->last);
  g_mutex_unlock (&self->lock);
}

void
gst_cl_memory_mark_written (GstMemory *memory, GstCLCommands *commands,
    gboolean has_read)
{
  Storage *self = storage_of (memory);

  g_mutex_lock (&self->lock);
  if (commands->last == NULL) {
    finish_host_users (self);
    finish_device_users (self);
  }
  commands->error_sink = has_read ? self->error_sink : NULL;
  set_writer (self, commands);
  gst_cl_fence_flatten (commands->fence);
  g_mutex_unlock (&self->lock);
}

gboolean
gst_cl_memory_download (GstMemory *memory, GstCLCommands *commands,
    GstCLFence *fence, GError **error)
{
  Storage *self = storage_of (memory);

  g_mutex_lock (&self->lock);
  const gboolean queued = enqueue_download (self, self->context->download_queue,
      commands->stats, error);
  gst_cl_fence_add_dependency (fence, self->downloaded);
  if (self->error_sink == NULL)
    gst_cl_error_sink_replace (&self->error_sink, commands->error_sink);
  g_mutex_unlock (&self->lock);
  return queued;
}
