/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where the planes of a frame or a matrix lie in one GstBuffer, checked against
 * its size, and their bytes on the host. */
#pragma once

#include "gst/cl/device/gstclstatus.h"
#include "gstcllayout.h"

typedef struct
{
  gsize row_size;
  gsize rows;
  gssize stride;
  /* From the lowest byte to the highest. */
  gsize span;

  /* The memories that hold it, where in the first it starts, and how many
   * bytes they have from there on. */
  guint index;
  guint n_memories;
  gsize skip;
  gsize room;
  /* The layout has a spare row, and the buffer has room for it. */
  gboolean has_spare_row;

  GstMapInfo map;
} GstCLPlaneSpan;

typedef struct
{
  /* Borrowed. */
  GstBuffer *buffer;
  guint n_planes;
  GstCLPlaneSpan regions[GST_VIDEO_MAX_PLANES];
} GstCLBufferMap;

/* Fails if @buffer cannot hold @layout. */
gboolean gst_cl_buffer_map_locate (GstCLBufferMap *mapping, GstBuffer *buffer,
    const GstCLLayout *layout, GError **error);
gboolean gst_cl_buffer_map_map (GstCLBufferMap *mapping, GstMapFlags flags,
    GError **error);
void gst_cl_buffer_map_clear (GstCLBufferMap *mapping);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstCLBufferMap, gst_cl_buffer_map_clear)

/* These two are for a mapped region. They differ where rows run upwards. */
guint8 *gst_cl_plane_span_lowest_byte (const GstCLPlaneSpan *region);
guint8 *gst_cl_plane_span_first_row (const GstCLPlaneSpan *region);

/* The row that a spare one is to repeat: the last of its field, if any. */
static inline gsize
gst_cl_plane_span_row_to_repeat (const GstCLPlaneSpan *region)
{
  return region->rows - MIN (region->rows, 2);
}

/* For a mapping that is mapped and written. */
void gst_cl_buffer_map_fill_spare_rows (const GstCLBufferMap *mapping);

/* The crop of a @buffer that holds more than the @width by @height of its caps,
 * which then describe the cropped picture and are located so. Else NULL. */
const GstVideoCropMeta *gst_cl_buffer_get_pending_crop (GstBuffer *buffer,
    guint width, guint height);

/* As that, and sets @corner to where the picture starts in the uncropped frame:
 * 0,0 without a pending crop. A crop never splits a pixel pair of YUY2. */
const GstVideoCropMeta *gst_cl_buffer_get_crop_corner (GstBuffer *buffer,
    const GstCLLayout *layout, guint corner[2]);

/* As gst_memory_map(), with the reason if it fails. */
gboolean gst_cl_map_memory (GstMemory *memory, GstMapInfo *map,
    GstMapFlags flags, GError **error);

/* Sets @error for a map that failed, and returns FALSE. */
gboolean gst_cl_fail_to_map (GError **error);
