/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A little data for kernels that may change with any buffer, such as
 * coefficients. It is rewritten in the queue's order, so a change neither
 * allocates nor waits. For one thread and one queue. */
#pragma once

#include "gst/cl/context/gstclcommands.h"
#include "gst/cl/context/gstclcontext-private.h"

/* Reference-counted, so that a new operation can take it over. */
typedef struct _GstCLConstantBuffer GstCLConstantBuffer;

GstCLConstantBuffer *gst_cl_constant_buffer_new (GstCLContext *context);
GstCLConstantBuffer *gst_cl_constant_buffer_ref (GstCLConstantBuffer *table);
void gst_cl_constant_buffer_unref (GstCLConstantBuffer *table);

/* Returns a buffer in which later @commands find @data, of at least one byte.
 * It is written only if that has changed. */
cl_mem gst_cl_constant_buffer_update (GstCLConstantBuffer *table,
    gconstpointer data, gsize size, GstCLCommands *commands, GError **error);
