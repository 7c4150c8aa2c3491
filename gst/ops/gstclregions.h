/* The regions of a frame that a filter is confined to: from what was asked for
 * to the table that kernels read. Pure. */
#pragma once

#include "gstclpicture.h"

G_BEGIN_DECLS

/* In one frame. Every tile looks at every region. */
#define GST_CL_MAX_REGIONS 65536

/* Whole numbers of luma pixels, across and down. It may leave the frame. */
typedef struct
{
  gdouble start[2];
  gdouble length[2];
} GstCLRectangle;

typedef struct
{
  /* Of GstCLRectangle. */
  GArray *rectangles;
  /* Added on each side, as a fraction of the length. */
  gdouble margin;
  gboolean invert;
} GstCLSelection;

/* As Region in kernels/stencil-tile.cl. */
typedef struct
{
  cl_int start[2];
  cl_int end[2];
  cl_int block_size;
  cl_int padding[3];
} GstCLFilterRegion;

/* A band of a frame, in luma pixels. */
typedef struct
{
  const GstCLPicture *frame;
  gint64 start[2];
  guint length[2];
} GstCLBand;

/* Fails unless each of the @rows of @numbers is the x, y, width and height of a
 * GstCLRectangle, and there are no more than a frame may have. */
gboolean gst_cl_regions_check (const gdouble *numbers, guint columns,
    guint rows, GError **error);

/* Appends to @regions what @selection has in @band, counted from the band's
 * corner. A region's corner is that of a block, and so may lie before it. */
void gst_cl_regions_add_selection (GArray *regions,
    const GstCLSelection *selection, const GstCLBand *band, guint block_size);

/* The same for the whole frame. */
void gst_cl_regions_add_frame (GArray *regions, const GstCLBand *band,
    guint block_size);

/* From the top down. A tile goes through all regions from the first that
 * touches it to the last, for each of its pixels, so those must lie close
 * together. */
void gst_cl_regions_sort (GArray *regions);

/* The side of the largest block that @frame can have, @in_regions or not. */
guint gst_cl_regions_largest_block (const GstCLPicture *frame,
    gboolean in_regions, guint block_size);

/* How many of the @count @regions, from the first on, overlap no other of them.
 */
guint gst_cl_regions_count_apart (const GstCLFilterRegion *regions,
    guint count);

G_END_DECLS
