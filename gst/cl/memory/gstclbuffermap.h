/* Where the planes of a frame or a matrix lie in one GstBuffer, checked against
 * its size, and their bytes on the host. */
#pragma once

#include "gst/cl/device/gstclstatus.h"
#include "gstcllayout.h"

G_BEGIN_DECLS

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
} GstCLRegion;

typedef struct
{
  /* Borrowed. */
  GstBuffer *buffer;
  guint n_planes;
  GstCLRegion regions[GST_VIDEO_MAX_PLANES];
} GstCLMapping;

/* Fails if @buffer cannot hold @layout. */
gboolean gst_cl_mapping_locate (GstCLMapping *mapping, GstBuffer *buffer,
    const GstCLLayout *layout, GError **error);
gboolean gst_cl_mapping_map (GstCLMapping *mapping, GstMapFlags flags,
    GError **error);
void gst_cl_mapping_clear (GstCLMapping *mapping);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstCLMapping, gst_cl_mapping_clear)

/* These two are for a mapped region. They differ where rows run upwards. */
guint8 *gst_cl_region_lowest_byte (const GstCLRegion *region);
guint8 *gst_cl_region_first_row (const GstCLRegion *region);

/* The row that a spare one is to repeat: the last of its field, if any. */
static inline gsize
gst_cl_region_row_to_repeat (const GstCLRegion *region)
{
  return region->rows - MIN (region->rows, 2);
}

/* For a mapping that is mapped and written. */
void gst_cl_mapping_fill_spare_rows (const GstCLMapping *mapping);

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

G_END_DECLS
