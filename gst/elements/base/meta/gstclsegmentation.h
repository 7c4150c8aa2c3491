/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Segmentation masks: buffers of GRAY8 or GRAY16 region ids with a
 * GstVideoMeta, which cover a rectangle of the frame at their own resolution.
 */
#pragma once

#include "gstclgeometry.h"

/* Returns the segment of a GstCLRoi with @box: the part of it where @mask,
 * which covers the rectangle @place, has non-zero ids. Returns NULL if that
 * part is empty or has too many runs, or if the mask cannot be read. */
GArray *gst_cl_segmentation_from_mask (GstBuffer *mask,
    const GstCLRectangle *place, const GstCLRectangle *box);

/* Returns @mask rotated or flipped, or NULL if it cannot be read. */
GstBuffer *gst_cl_segmentation_permute_mask (GstBuffer *mask,
    const GstCLPermutation *permutation);
