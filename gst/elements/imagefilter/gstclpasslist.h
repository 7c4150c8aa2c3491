/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lists the passes that compute a filter, and the buffers that each reads and
 * writes. Makes no OpenCL calls. */
#pragma once

#include "gstclstencilpass.h"

typedef enum
{
  GST_CL_PASS_BUFFER_INPUT,
  GST_CL_PASS_BUFFER_OUTPUT,
  /* Intermediate buffers: between two filters, and between two axes. */
  GST_CL_PASS_BUFFER_BETWEEN,
  GST_CL_PASS_BUFFER_TRANSPOSED,
  GST_CL_N_PASS_BUFFERS,
} GstCLPassBuffer;

typedef struct
{
  GstCLPassSpec spec;
  GstCLPassBuffer from;
  GstCLPassBuffer to;

  /* The pass must run on the whole frame, whatever the regions. */
  gboolean needed_everywhere;
} GstCLPassListEntry;

typedef struct
{
  const GstCLSampleLayout *sample_layout;
  const GstCLFilterSettings *settings;
  GstCLKernelFamily family;
  gboolean sample_image;
  /* The window's size is being animated, so it should not be compiled in. */
  gboolean sweeping;
  /* NULL for the whole frame. */
  const GstCLSelection *selection;
} GstCLPassListParams;

/* Returns an array of GstCLPassListEntry, in the order in which they run. */
GArray *gst_cl_pass_list_new (const GstCLPassListParams *params);
