/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A device buffer for an operation's intermediate data, which only grows. */
#pragma once

#include "gst/cl/context/gstclcontext-private.h"

/* Starts as all zeros. */
typedef struct
{
  cl_mem buffer;
  guint64 size;
} GstCLScratch;

/* Gives @scratch at least @size bytes, and may lose its content. It shares the
 * buffer of @previous, if that is not NULL and is large enough. */
gboolean gst_cl_scratch_grow (GstCLScratch *scratch, guint64 size,
    const GstCLScratch *previous, GstCLContext *context, GError **error);

void gst_cl_scratch_clear (GstCLScratch *scratch);
