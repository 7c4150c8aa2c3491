/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Locates the planes of a frame or a matrix in a GstBuffer, checks them against
 * its size, and maps them on the host. */
#pragma once

#include "gst/cl/device/gstclstatus.h"
#include "gstcllayout.h"

/* The bytes of one plane in a buffer. */
typedef struct
{
  gsize row_size;
  gsize rows;
  gssize stride;
  /* The size from the lowest byte to the highest. */
  gsize size;

  /* The range of memories that hold the plane, its offset in the first of them,
   * and their size from that offset on. */
  guint index;
  guint n_memories;
  gsize offset;
  gsize available;
  /* The layout has a spare row, and the buffer has room for it. */
  gboolean has_spare_row;

  GstMapInfo map;
} GstCLPlaneSpan;

typedef struct
{
  /* Borrowed. */
  GstBuffer *buffer;
  guint n_planes;
  GstCLPlaneSpan spans[GST_VIDEO_MAX_PLANES];
} GstCLBufferMap;

/* Fails if @buffer cannot hold @layout. */
gboolean gst_cl_buffer_map_locate (GstCLBufferMap *mapping, GstBuffer *buffer,
    const GstCLLayout *layout, GError **error);
gboolean gst_cl_buffer_map_map (GstCLBufferMap *mapping, GstMapFlags flags,
    GError **error);
void gst_cl_buffer_map_clear (GstCLBufferMap *mapping);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstCLBufferMap, gst_cl_buffer_map_clear)

/* Both need a mapped span. They differ when the stride is negative. */
guint8 *gst_cl_plane_span_lowest_byte (const GstCLPlaneSpan *span);
guint8 *gst_cl_plane_span_first_row (const GstCLPlaneSpan *span);

/* The row that is copied into the spare row: the last one of the same field, if
 * there is one. */
static inline gsize
gst_cl_plane_span_row_to_repeat (const GstCLPlaneSpan *span)
{
  return span->rows - MIN (span->rows, 2);
}

/* Call this after writing the planes, while they are still mapped. */
void gst_cl_buffer_map_fill_spare_rows (const GstCLBufferMap *mapping);

/* Returns the crop meta of @buffer if the crop has not been applied yet: the
 * caps' @width and @height are then those of the crop, and the buffer holds the
 * whole frame. gst_cl_buffer_map_locate() applies such a crop. Otherwise
 * returns NULL. */
const GstVideoCropMeta *gst_cl_buffer_get_pending_crop (GstBuffer *buffer,
    guint width, guint height);

/* Like gst_cl_buffer_get_pending_crop(), and sets @corner to the crop's origin
 * in the whole frame, or to 0,0 without one. The origin is rounded down so that
 * it never splits a pixel pair of YUY2. */
const GstVideoCropMeta *gst_cl_buffer_get_crop_origin (GstBuffer *buffer,
    const GstCLLayout *layout, guint corner[2]);

/* Like gst_memory_map(), but reports why it failed. */
gboolean gst_cl_map_memory (GstMemory *memory, GstMapInfo *map,
    GstMapFlags flags, GError **error);

/* Sets @error for a map that failed, and returns FALSE. */
gboolean gst_cl_fail_to_map (GError **error);
