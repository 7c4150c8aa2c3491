/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The regions of a frame that a filter is confined to: from what was asked for
 * to the table that kernels read. Pure. */
#pragma once

#include "gst/elements/base/meta/gstclroi.h"
#include "gstclsamplelayout.h"

/* In one frame. Every tile looks at every region. */
#define GST_CL_MAX_REGIONS 65536

typedef enum
{
  GST_CL_REGION_SHAPE_RECTANGLE,
  GST_CL_REGION_SHAPE_ELLIPSE,
  GST_CL_REGION_SHAPE_SEGMENT,
} GstCLRegionShape;

typedef struct
{
  /* Of GstCLRoi. */
  GArray *areas;
  /* Added on each side, as a fraction of the length. */
  gdouble margin;
  gboolean invert;
  GstCLRegionShape shape;
  /* The pixels beyond a shape over which the filter fades out. */
  guint feather;
} GstCLSelection;

/* Luma pixels, from the corner of a band. */
typedef struct
{
  cl_int start[2];
  cl_int end[2];
} GstCLPixelBox;

/* As Region in kernels/stencil/stencil-tile.cl, which explains the members. */
typedef struct
{
  GstCLPixelBox box;
  GstCLPixelBox grid;
  cl_float ellipse_centre[2];
  cl_float ellipse_radii[2];
  cl_int block_size;
  cl_int least_block;
  cl_int first_part;
  cl_int n_parts;
} GstCLFilterRegion;

/* A band of a frame, in luma pixels. */
typedef struct
{
  const GstCLSampleLayout *frame;
  gint64 start[2];
  guint length[2];
} GstCLBand;

typedef struct
{
  /* Of GstCLFilterRegion: the selected regions from the top down, then what
   * pixelate cuts into blocks, in the order of painting, and last the parts of
   * shapes. */
  GArray *entries;
  guint n_selected;
  guint n_gridded;
} GstCLRegionList;

/* Whether the edges of @selection are more than those of its rectangles. */
static inline gboolean
gst_cl_selection_needs_blending (const GstCLSelection *selection)
{
  return selection->shape != GST_CL_REGION_SHAPE_RECTANGLE ||
      selection->feather != 0;
}

/* Fails unless each of the @rows of @numbers is an x, y, width and height in
 * pixels, and there are no more than a frame may have. */
gboolean gst_cl_regions_check (const gdouble *numbers, guint columns,
    guint rows, GError **error);

/* Replaces the entries of @list with what @selection has in @band. Without a
 * @selection, blocks cover the frame. */
void gst_cl_region_list_fill (GstCLRegionList *list,
    const GstCLSelection *selection, const GstCLBand *band, gboolean has_blocks,
    guint block_size);

/* The side of the largest block that @frame can have, @in_regions or not. */
guint gst_cl_regions_largest_block (const GstCLSampleLayout *frame,
    gboolean in_regions, guint block_size);

/* How many of the @count @regions, from the first on, overlap no other of them.
 */
guint gst_cl_regions_count_apart (const GstCLFilterRegion *regions,
    guint count);
