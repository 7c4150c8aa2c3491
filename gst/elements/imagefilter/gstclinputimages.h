/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The OpenCL images that stencils read with sampling=image: one for each plane
 * and field of the input, with four samples in a texel. Not thread-safe. */
#pragma once

#include "gst/cl/jobs/gstclop.h"
#include "filters/gstclsamplelayout.h"

typedef struct _GstCLInputImages GstCLInputImages;

/* Creates the images for the input of @op, which has @sample_layout, and sets
 * op->reads_host. Reuses the images of @previous, which may be NULL, where
 * their sizes match. */
GstCLInputImages *gst_cl_input_images_new (GstCLOp *op,
    const GstCLPlanParams *plan_params, const GstCLSampleLayout *sample_layout,
    const GstCLInputImages *previous, GError **error);
void gst_cl_input_images_free (GstCLInputImages *images);

/* Builds the kernel that fills the images from a device buffer. */
gboolean gst_cl_input_images_plan_copy (GstCLInputImages *images, GstCLOp *op,
    const GstCLPlanParams *plan_params, GError **error);

/* Copies one @field of the input into the images, and makes @planes refer to
 * them. On entry, @planes must already describe only that field's rows. */
gboolean gst_cl_input_images_fill (GstCLInputImages *images,
    GstCLCommands *commands, guint field, GstCLPlane *planes, GError **error);
