/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* System memory as CLMemory, without a copy, on a device that shares it. */
#pragma once

#include "gstclstorage.h"

/* The alignment at which @device uses host memory where it lies. */
guint gst_cl_host_alignment (const GstCLDevice *device);

/* Returns read-only CLMemory that is the bytes of @buffer and holds on to it,
 * or NULL if they would have to be copied. */
GstMemory *gst_cl_memory_wrap_host_buffer (GstCLContext *context,
    GstBuffer *buffer);
