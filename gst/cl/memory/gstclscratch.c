/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclscratch.h"

void
gst_cl_scratch_clear (GstCLScratch *scratch)
{
  g_clear_pointer (&scratch->buffer, clReleaseMemObject);
  scratch->size = 0;
}

gboolean
gst_cl_scratch_grow (GstCLScratch *scratch, guint64 size,
    const GstCLScratch *previous, GstCLContext *context, GError **error)
{
  if (size <= scratch->size)
    return TRUE;

  gst_cl_scratch_clear (scratch);
  if (previous != NULL && previous->size >= size) {
    *scratch = *previous;
    clRetainMemObject (scratch->buffer);
    return TRUE;
  }

  scratch->buffer = gst_cl_context_new_buffer (context, size, error);
  scratch->size = scratch->buffer != NULL ? size : 0;
  return scratch->buffer != NULL;
}
