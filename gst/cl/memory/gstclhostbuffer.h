/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Host memory that the device copies to and from at the link's full rate. */
#pragma once

#include "gst/cl/context/gstclcontext-private.h"

#define GST_CL_HOST_PAGE_SIZE ((gsize) 4096)

typedef struct
{
  /* Points into one of the other two, or at memory that is not ours to free. */
  guint8 *data;
  cl_mem pinned;
  gpointer pageable;
} GstCLHostBuffer;

/* Settles for pageable memory where pinning fails, or is of no use. */
gboolean gst_cl_host_buffer_allocate (GstCLHostBuffer *block,
    GstCLContext *context, gsize size, GError **error);

/* No command may still use it. */
void gst_cl_host_buffer_clear (GstCLHostBuffer *block, GstCLContext *context);
