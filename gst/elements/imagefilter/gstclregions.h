/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns the regions that a filter is limited to into the table that the kernels
 * read. Makes no OpenCL calls. */
#pragma once

#include "gst/elements/base/meta/gstclroi.h"
#include "filters/gstclsamplelayout.h"

typedef enum
{
  GST_CL_REGION_SHAPE_RECTANGLE,
  GST_CL_REGION_SHAPE_ELLIPSE,
  GST_CL_REGION_SHAPE_SEGMENT,
} GstCLRegionShape;

typedef struct
{
  /* An array of GstCLRoi. If it is NULL and there is no matte, the whole frame
   * is filtered, whatever the other members say. */
  GArray *areas;
  /* Added on each side, as a fraction of the length. */
  gdouble margin;
  gboolean invert;
  GstCLRegionShape shape;
  /* The width in pixels, outside a shape, over which the filter fades out. */
  guint feather;
  /* A matte selects too. Filters then cover the whole frame, and the areas only
   * add to the matte. */
  gboolean has_matte;
} GstCLSelection;

/* In luma pixels, relative to the corner of a band. */
typedef struct
{
  cl_int start[2];
  cl_int end[2];
} GstCLPixelBox;

/* Matches Region in kernels/stencil/regions.cl, which explains the
 * members. */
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
  /* An array of GstCLFilterRegion: first the selected regions from top to
   * bottom, then the grids of pixelate in painting order, and last the parts of
   * shapes. */
  GArray *entries;
  guint n_selected;
  guint n_grids;
} GstCLRegionList;

/* Whether the inside of the areas is filtered, rather than kept. */
static inline gboolean
gst_cl_selection_filters_areas (const GstCLSelection *selection)
{
  return selection->areas != NULL && !selection->invert;
}

/* Whether nothing else is filtered. */
static inline gboolean
gst_cl_selection_is_confined (const GstCLSelection *selection)
{
  return gst_cl_selection_filters_areas (selection) && !selection->has_matte;
}

/* Whether @selection has other edges than sharp rectangles. */
static inline gboolean
gst_cl_selection_needs_blending (const GstCLSelection *selection)
{
  return selection->shape != GST_CL_REGION_SHAPE_RECTANGLE ||
      selection->feather != 0 || selection->has_matte;
}

/* Replaces the entries of @list with the regions of @selection that touch
 * @band. Unless it is confined, blocks cover the whole frame. */
void gst_cl_region_list_fill (GstCLRegionList *list,
    const GstCLSelection *selection, const GstCLBand *band, gboolean has_blocks,
    guint block_size);

/* The side of the largest block that pixelate can use on @frame. */
guint gst_cl_regions_largest_block (const GstCLSampleLayout *frame,
    const GstCLSelection *selection, guint block_size);

/* Returns how many of the first @count @regions, counted from the start, do not
 * overlap each other. */
guint gst_cl_regions_count_disjoint (const GstCLFilterRegion *regions,
    guint count);
