/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclhostbuffer.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

#define GST_CAT_DEFAULT gst_cl_memory_debug

#define HUGE_PAGE_SIZE ((gsize) 2 << 20)

static gboolean
allocate_pinned (GstCLHostBuffer *self, GstCLContext *context, gsize size)
{
  cl_int status;

  self->pinned = clCreateBuffer (context->handle, CL_MEM_ALLOC_HOST_PTR, size,
      NULL, &status);
  if (status == CL_SUCCESS)
    self->data = clEnqueueMapBuffer (context->map_queue, self->pinned, CL_TRUE,
        CL_MAP_WRITE_INVALIDATE_REGION, 0, size, 0, NULL, NULL, &status);
  if (status == CL_SUCCESS)
    return TRUE;

  GST_INFO ("no pinned memory, copies will be slower: %s",
      gst_cl_status_name (status));
  self->data = NULL;
  g_clear_pointer (&self->pinned, clReleaseMemObject);
  return FALSE;
}

static gboolean
allocate_pageable (GstCLHostBuffer *self, gsize size)
{
  const gsize alignment =
      size >= HUGE_PAGE_SIZE ? HUGE_PAGE_SIZE : GST_CL_HOST_PAGE_SIZE;
  gsize padded;

  if (!g_size_checked_add (&padded, size, alignment + 4))
    return FALSE;
  self->pageable = g_try_malloc (padded);
  if (self->pageable == NULL)
    return FALSE;

  self->data = (guint8 *) self->pageable +
      (-(guintptr) self->pageable & (alignment - 1));
#ifdef MADV_HUGEPAGE
  /* With small pages, reading down a column touches a new page on every row. */
  if (alignment == HUGE_PAGE_SIZE)
    madvise (self->data, size, MADV_HUGEPAGE);
#endif
  return TRUE;
}

gboolean
gst_cl_host_buffer_allocate (GstCLHostBuffer *host, GstCLContext *context,
    gsize size, GError **error)
{
  const GstCLLimits *limits = &context->device.limits;
  const gboolean can_upload =
      !limits->unified_memory && size <= limits->max_alloc;

  if ((can_upload && allocate_pinned (host, context, size)) ||
      allocate_pageable (host, size))
    return TRUE;

  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_NO_MEMORY,
      "The host has no room for a buffer of %" G_GSIZE_FORMAT
      " bytes. Use smaller data, or free memory.",
      size);
  return FALSE;
}

void
gst_cl_host_buffer_clear (GstCLHostBuffer *host, GstCLContext *context)
{
  if (host->pinned != NULL) {
    clEnqueueUnmapMemObject (context->map_queue, host->pinned, host->data, 0,
        NULL, NULL);
    clFinish (context->map_queue);
    clReleaseMemObject (host->pinned);
  }
  g_free (host->pageable);
  *host = (GstCLHostBuffer){ 0 };
}
