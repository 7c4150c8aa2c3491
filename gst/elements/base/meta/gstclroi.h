/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A region of interest in a frame. */
#pragma once

#include <glib.h>

/* The limit for one frame. In a filter, every tile tests every region. */
#define GST_CL_MAX_REGIONS 65536
/* For region-margin. */
#define GST_CL_MAX_REGION_MARGIN 100

/* Index 0 is x, and index 1 is y. */
typedef struct
{
  gdouble start[2];
  gdouble length[2];
} GstCLRectangle;

typedef struct
{
  /* In luma pixels. It may extend beyond the frame, and is rounded outward. */
  GstCLRectangle box;
  /* NULL, or the GstCLRectangles of a segmentation mask, in fractions of the
   * box. They are sorted by both their top and their bottom edges. */
  GArray *segment;
} GstCLRoi;

/* A rectangle of the frame, in whole luma pixels. */
typedef struct
{
  gint64 start[2];
  gint64 end[2];
} GstCLFrameBox;

/* Fails unless each of the @rows of @numbers is an x, y, width and height in
 * pixels, and there are at most GST_CL_MAX_REGIONS rows. */
gboolean gst_cl_regions_check (const gdouble *numbers, guint columns,
    guint rows, GError **error);

/* Rounds @box outward, or with @part those fractions of it, and adds a @margin
 * in proportion to @box. */
GstCLFrameBox gst_cl_region_round_outward (const GstCLRectangle *box,
    const GstCLRectangle *part, gdouble margin);
