/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A region of interest in a frame. */
#pragma once

#include <glib.h>

/* Across and down. */
typedef struct
{
  gdouble start[2];
  gdouble length[2];
} GstCLRectangle;

typedef struct
{
  /* In luma pixels. It may leave the frame, and fractions round outward. */
  GstCLRectangle box;
  /* NULL, or the GstCLRectangles of a segmentation mask, in fractions of the
   * box. Neither their tops nor their bottoms ever decrease. */
  GArray *segment;
} GstCLRoi;
