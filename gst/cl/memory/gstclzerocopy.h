/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Wraps system memory as CLMemory, on a device that shares host memory. */
#pragma once

#include "gstclstorage.h"

/* The alignment at which @device uses host memory without a copy. */
guint gst_cl_host_alignment (const GstCLDevice *device);

/* Returns read-only CLMemory that shares the bytes of @buffer and keeps a
 * reference to it, or NULL if that would need a copy. */
GstMemory *gst_cl_memory_wrap_host_buffer (GstCLContext *context,
    GstBuffer *buffer);
