/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A region of interest in a frame. */
#pragma once

#include <glib.h>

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
