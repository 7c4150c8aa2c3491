/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Copies a frame, a matrix or audio from one buffer to another, on the host. */
#pragma once

#include "gstclallocation.h"

/* Whether an element that knows no GstVideoMeta would read @buffer right. */
gboolean gst_cl_buffer_has_plain_layout (GstBuffer *buffer,
    const GstCLFormat *format);

/* Fails if @buffer cannot hold what @format describes. */
gboolean gst_cl_buffer_check_size (GstBuffer *buffer, const GstCLFormat *format,
    GError **error);

/* Each buffer keeps its own strides. Copies no timestamps or metas. */
gboolean gst_cl_buffer_copy_data (GstBuffer *to, GstBuffer *from,
    const GstCLFormat *format, GError **error);
