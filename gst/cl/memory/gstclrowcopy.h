/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Copies on the host, as fast as its memory allows. One core moves a fraction
 * of what the link to a GPU does, so threads share a large copy. Thread-safe.
 */
#pragma once

#include <glib.h>

typedef struct
{
  guint8 *to;
  gssize to_stride;
  const guint8 *from;
  gssize from_stride;
  gsize row_size;
  gsize rows;
} GstCLRowCopy;

/* Writes nothing between the rows. */
void gst_cl_copy_rows (GstCLRowCopy copy);

static inline void
gst_cl_copy_bytes (guint8 *to, const guint8 *from, gsize size)
{
  gst_cl_copy_rows (
      (GstCLRowCopy){ .to = to, .from = from, .row_size = size, .rows = 1 });
}
