/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <gst/cl/gstclcontext.h>

G_BEGIN_DECLS

#define GST_TYPE_CL_BUFFER_POOL (gst_cl_buffer_pool_get_type ())

/**
 * GstCLBufferPool:
 *
 * A pool of CLMemory buffers, for video or for data of any other caps. Frames
 * have GStreamer's default layout, unless the configuration has both
 * %GST_BUFFER_POOL_OPTION_VIDEO_META and
 * %GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT. The allocator in it is ignored.
 *
 * Since: 0.1
 */
GST_CL_API
G_DECLARE_FINAL_TYPE (GstCLBufferPool, gst_cl_buffer_pool, GST, CL_BUFFER_POOL,
    GstBufferPool)

/**
 * gst_cl_buffer_pool_new:
 * @context: a #GstCLContext
 *
 * Returns: (transfer full): a #GstCLBufferPool, still to be configured
 *
 * Since: 0.1
 */
GST_CL_API GstBufferPool *gst_cl_buffer_pool_new (GstCLContext *context);

G_END_DECLS
