/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One plane as the pair of images that a user's kernel reads and writes: a
 * pixel to a texel, its components in the order R, G, B, A or Y, U, V, A
 * wherever they lie in memory. For one thread and one queue. */
#pragma once

#include "gst/cl/jobs/gstclop.h"

typedef struct
{
  cl_mem source;
  cl_mem target;
  /* Width, height and 1: the region of a whole image. */
  gsize size[3];

  GstCLTiledKernel *unpack;
  GstCLTiledKernel *pack;
  /* If not 0, the driver's own copy is used for rows with this stride. */
  gsize native_stride;
} GstCLImagePair;

/* Takes over the images of @previous, which is NULL or of the same layout.
 * Raises the max_group_size of @op. */
gboolean gst_cl_image_pair_init (GstCLImagePair *images, GstCLOp *op,
    guint plane, const GstCLPlanParams *plan_params,
    const GstCLImagePair *previous, GError **error);
void gst_cl_image_pair_clear (GstCLImagePair *images);

/* From @plane into the source, which also clears the target; and from the
 * target into @plane. */
gboolean gst_cl_image_pair_unpack (GstCLImagePair *images,
    GstCLCommands *commands, const GstCLPlane *plane, GError **error);
gboolean gst_cl_image_pair_pack (GstCLImagePair *images,
    GstCLCommands *commands, const GstCLPlane *plane, GError **error);
