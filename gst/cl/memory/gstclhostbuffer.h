/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pinned host memory, which the device copies at the full rate of PCIe. */
#pragma once

#include "gst/cl/context/gstclcontext-private.h"

#define GST_CL_HOST_PAGE_SIZE ((gsize) 4096)

typedef struct
{
  /* Points into @pinned or @pageable, or at memory that someone else owns. */
  guint8 *data;
  cl_mem pinned;
  gpointer pageable;
} GstCLHostBuffer;

/* Falls back to pageable memory if pinning fails or would not help. */
gboolean gst_cl_host_buffer_allocate (GstCLHostBuffer *host,
    GstCLContext *context, gsize size, GError **error);

/* No command may still be using the memory. */
void gst_cl_host_buffer_clear (GstCLHostBuffer *host, GstCLContext *context);
