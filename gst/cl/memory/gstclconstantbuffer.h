/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A small device buffer for kernel data that may change with any frame, such as
 * coefficients. Updates are enqueued in order with the kernels, so they neither
 * allocate nor wait. Use from one thread, with one queue. */
#pragma once

#include "gst/cl/context/gstclcommands.h"
#include "gst/cl/context/gstclcontext-private.h"

/* Reference-counted, so that a new operation can take it over. */
typedef struct _GstCLConstantBuffer GstCLConstantBuffer;

GstCLConstantBuffer *gst_cl_constant_buffer_new (GstCLContext *context);
GstCLConstantBuffer *gst_cl_constant_buffer_ref (
    GstCLConstantBuffer *constants);
void gst_cl_constant_buffer_unref (GstCLConstantBuffer *constants);

/* Makes the next allocation large enough for later data of @size, if it can. */
void gst_cl_constant_buffer_reserve (GstCLConstantBuffer *constants,
    gsize size);

/* Returns a buffer that holds @data for the later @commands. @size is at least
 * 1. The data is uploaded only if it has changed. */
cl_mem gst_cl_constant_buffer_update (GstCLConstantBuffer *constants,
    gconstpointer data, gsize size, GstCLCommands *commands, GError **error);
