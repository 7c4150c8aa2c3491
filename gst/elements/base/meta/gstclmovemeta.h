/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Carries the metas that point into a picture over to an output in which the
 * picture has been cropped, rotated, flipped or scaled. */
#pragma once

#include "gstclgeometry.h"

/* Returns FALSE, and does nothing, if @geometry has no bearing on @meta of
 * @input. Otherwise @output gets it moved, unless it is the crop that has been
 * applied, or of a kind that cannot be moved. */
gboolean gst_cl_move_meta (const GstCLGeometry *geometry, GstMeta *meta,
    GstBuffer *input, GstBuffer *output);
