/* A pool of CLMemory buffers, for video or for data of any other caps.
 *
 * With GST_BUFFER_POOL_OPTION_VIDEO_META, rows start on a cache line. The
 * allocator in the configuration is ignored.
 */
#pragma once

#include "gstclmemory.h"

G_BEGIN_DECLS

#define GST_TYPE_CL_BUFFER_POOL (gst_cl_buffer_pool_get_type ())
G_DECLARE_FINAL_TYPE (GstCLBufferPool, gst_cl_buffer_pool, GST, CL_BUFFER_POOL,
    GstBufferPool)

GstBufferPool *gst_cl_buffer_pool_new (GstCLContext *context);

G_END_DECLS
