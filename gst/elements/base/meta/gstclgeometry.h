/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where an element puts the pixels of its input: it applies the buffer's crop
 * meta and any crop of its own, rotates or flips, scales, and adds borders. */
#pragma once

#include "gst/cl/memory/gstcllayout.h"
#include "gstclpermutation.h"
#include "gstclroi.h"

typedef struct
{
  GstVideoFormat format;
  /* Widths and heights. Metas are in the coordinates of the uncropped frame. */
  guint uncropped[2];
  guint cropped[2];
  guint corner[2];
  /* The crop meta that is applied, or NULL. */
  const GstVideoCropMeta *crop;
  GstCLPermutation permutation;
  /* Along the output's axes. */
  gdouble scale[2];
  guint border_before[2];
  guint border_after[2];
} GstCLGeometry;

/* For @frame, whose caps give @layout. It does nothing but crop. */
GstCLGeometry gst_cl_geometry_of_frame (GstBuffer *frame,
    const GstCLLayout *layout);

/* Crops further, to @part of what is left. Call it before _set_output(). */
void gst_cl_geometry_crop (GstCLGeometry *geometry,
    const GstVideoRectangle *part);

/* Adds @permutation and, if @output is video, the scaling that then fills
 * @picture, or with NULL the whole frame. */
void gst_cl_geometry_set_output (GstCLGeometry *geometry,
    const GstCLPermutation *permutation, const GstCLLayout *output,
    const GstVideoRectangle *picture);

gboolean gst_cl_geometry_is_identity (const GstCLGeometry *geometry);

/* Returns @box in the coordinates of the output, which it may leave. A box
 * that is scaled is rounded outward to whole pixels. */
GstCLRectangle gst_cl_geometry_move (const GstCLGeometry *geometry,
    GstCLRectangle box);

/* The same for the part of @box that the output shows. The identity leaves
 * every box as it is. */
GstCLRectangle gst_cl_geometry_move_clipped (const GstCLGeometry *geometry,
    GstCLRectangle box);

#if GST_CHECK_VERSION(1, 28, 0)
/* The same mapping, for the transform function of a meta. */
typedef struct
{
  GstVideoMetaTransformMatrix transform;
  GstVideoInfo input;
  GstVideoInfo output;
} GstCLGeometryMatrix;

void gst_cl_geometry_matrix_init (GstCLGeometryMatrix *matrix,
    const GstCLGeometry *geometry);
#endif
