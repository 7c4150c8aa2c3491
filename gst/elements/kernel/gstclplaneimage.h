/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One plane as the image that a user's kernel reads or writes: a pixel to a
 * texel, its components in the order R, G, B, A or Y, U, V, A wherever they lie
 * in memory. For one thread and one queue. */
#pragma once

#include "gst/cl/jobs/gstclop.h"

typedef struct
{
  cl_mem image;
  /* Width, height and 1: the region of the whole image. */
  gsize size[3];

  GstCLTiledKernel *copy;
  /* If not 0, the driver's own copy is used for rows with this stride. */
  gsize native_stride;
} GstCLPlaneImage;

/* Sets up one of @images for each plane of @operand, which is the input or the
 * output of @op, and sets the operand's alignment. Takes over the images of
 * @previous, which is NULL or suits the operand. Raises the
 * max_group_size of @op. */
gboolean gst_cl_plane_images_init (GstCLPlaneImage *images, GstCLOp *op,
    GstCLOperand *operand, const GstCLPlanParams *plan_params,
    const GstCLPlaneImage *previous, GError **error);
/* Clears GST_VIDEO_MAX_PLANES images, which may be all zeros. */
void gst_cl_plane_images_clear (GstCLPlaneImage *images);

/* Whether the images that were made for @operand can hold frames of @layout. */
static inline gboolean
gst_cl_plane_images_suit (const GstCLOperand *operand,
    const GstCLLayout *layout)
{
  return operand->layout.format == layout->format &&
      operand->layout.width == layout->width &&
      operand->layout.height == layout->height;
}

/* For an image of the input: copies @plane into it. */
gboolean gst_cl_plane_image_unpack (GstCLPlaneImage *image,
    GstCLCommands *commands, const GstCLPlane *plane, GError **error);

/* For an image of the output: sets it to zero, and copies it into @plane. */
gboolean gst_cl_plane_image_blacken (GstCLPlaneImage *image,
    GstCLCommands *commands, GError **error);
gboolean gst_cl_plane_image_pack (GstCLPlaneImage *image,
    GstCLCommands *commands, const GstCLPlane *plane, GError **error);
