/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Copies rows on the host at full memory bandwidth. One core reaches only a
 * fraction of the rate of PCIe, so large copies use several threads.
 * Thread-safe. */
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

/* Leaves the padding between rows untouched. */
void gst_cl_copy_rows (GstCLRowCopy copy);

static inline void
gst_cl_copy_bytes (guint8 *to, const guint8 *from, gsize size)
{
  gst_cl_copy_rows (
      (GstCLRowCopy){ .to = to, .from = from, .row_size = size, .rows = 1 });
}
