/* Host memory that the device copies to and from at the link's full rate. */
#pragma once

#include "gst/cl/context/gstclcontext-private.h"

G_BEGIN_DECLS

#define GST_CL_HOST_PAGE_SIZE ((gsize) 4096)

typedef struct
{
  /* Points into one of the other two, or at memory that is not ours to free. */
  guint8 *data;
  cl_mem pinned;
  gpointer pageable;
} GstCLHostBlock;

/* Settles for pageable memory where pinning fails, or is of no use. */
gboolean gst_cl_host_block_allocate (GstCLHostBlock *block,
    GstCLContext *context, gsize size, GError **error);

/* No command may still use it. */
void gst_cl_host_block_clear (GstCLHostBlock *block, GstCLContext *context);

G_END_DECLS
