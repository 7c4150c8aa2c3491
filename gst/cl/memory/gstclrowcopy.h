/* Copies on the host, as fast as its memory allows. One core moves a fraction
 * of what the link to a GPU does, so threads share a large copy. Thread-safe.
 */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct
{
  guint8 *to;
  gssize to_stride;
  const guint8 *from;
  gssize from_stride;
  gsize row_size;
  gsize rows;
} GstCLCopy;

/* Writes nothing between the rows. */
void gst_cl_copy_rows (GstCLCopy copy);

static inline void
gst_cl_copy_bytes (guint8 *to, const guint8 *from, gsize size)
{
  gst_cl_copy_rows (
      (GstCLCopy){ .to = to, .from = from, .row_size = size, .rows = 1 });
}

G_END_DECLS
