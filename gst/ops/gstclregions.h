/* The regions of a frame that a filter is confined to: from what was asked for
 * to a table on the device. For one thread at a time. */
#pragma once

#include "gst/cl/gstclcommands.h"
#include "gst/cl/gstclcontext.h"
#include "gstclpicture.h"

G_BEGIN_DECLS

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

/* Appends to @regions what @selection has in @band, counted from the band's
 * corner. A region's corner is that of a block, and so may lie before it. */
void gst_cl_regions_add_selection (GArray *regions,
    const GstCLSelection *selection, const GstCLBand *band, guint block_size);

/* The same for the whole frame. */
void gst_cl_regions_add_frame (GArray *regions, const GstCLBand *band,
    guint block_size);

/* The side of the largest block that @frame can have, @in_regions or not. */
guint gst_cl_regions_largest_block (const GstCLPicture *frame,
    gboolean in_regions, guint block_size);

/* How many of the @count @regions, from the first on, overlap no other of them.
 */
guint gst_cl_regions_count_apart (const GstCLFilterRegion *regions,
    guint count);

/* Reference-counted, so that a new operation takes it over without waiting. */
typedef struct _GstCLRegionTable GstCLRegionTable;

GstCLRegionTable *gst_cl_region_table_new (GstCLContext *context);
GstCLRegionTable *gst_cl_region_table_ref (GstCLRegionTable *table);
void gst_cl_region_table_unref (GstCLRegionTable *table);

/* Returns a buffer in which later @commands find @regions, of which there is at
 * least one. It is written only if they have changed. */
cl_mem gst_cl_region_table_update (GstCLRegionTable *table,
    const GArray *regions, GstCLCommands *commands, GError **error);

G_END_DECLS
