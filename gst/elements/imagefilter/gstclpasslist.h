/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which passes compute a filter on a picture, and between which memories. Pure.
 */
#pragma once

#include "gstclstencilpass.h"

typedef enum
{
  GST_CL_PASS_BUFFER_INPUT,
  GST_CL_PASS_BUFFER_OUTPUT,
  /* The operation's own: between two filters, and between two axes. */
  GST_CL_PASS_BUFFER_BETWEEN,
  GST_CL_PASS_BUFFER_TRANSPOSED,
  GST_CL_N_PASS_BUFFERS,
} GstCLPassBuffer;

typedef struct
{
  GstCLPassSpec spec;
  GstCLPassBuffer from;
  GstCLPassBuffer to;

  /* Its result is read or kept anywhere, whatever the regions. */
  gboolean needed_everywhere;
} GstCLPassListEntry;

typedef struct
{
  const GstCLSampleLayout *sample_layout;
  const GstCLFilterSettings *settings;
  GstCLKernelFamily family;
  gboolean sample_image;
  /* The window's size is changing, and is not to be compiled in. */
  gboolean sweeping;
  /* NULL for the whole frame. */
  const GstCLSelection *selection;
} GstCLPassListParams;

/* Returns the GstCLSteps in their order. */
GArray *gst_cl_pass_list_new (const GstCLPassListParams *params);
