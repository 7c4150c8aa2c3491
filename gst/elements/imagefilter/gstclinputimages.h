/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The images that stencils sample: one for each plane and field of the input,
 * with four of its samples in a texel. For one thread at a time. */
#pragma once

#include "gst/cl/jobs/gstclop.h"
#include "gstclsamplelayout.h"

typedef struct _GstCLInputImages GstCLInputImages;

/* For the input of @op, which is @sample_layout, and sets its reads_host. Takes
 * over the images of @previous, which may be NULL, where they fit. */
GstCLInputImages *gst_cl_input_images_new (GstCLOp *op,
    const GstCLPlanParams *target, const GstCLSampleLayout *sample_layout,
    const GstCLInputImages *previous, GError **error);
void gst_cl_input_images_free (GstCLInputImages *images);

/* Makes the kernel that fills them from the device's own memory. */
gboolean gst_cl_input_images_plan_copy (GstCLInputImages *images, GstCLOp *op,
    const GstCLPlanParams *target, GError **error);

/* Puts one @field of the input's @planes into images, and replaces them by
 * those. Their rows are already the field's. */
gboolean gst_cl_input_images_fill (GstCLInputImages *images,
    GstCLCommands *commands, guint field, GstCLPlane *planes, GError **error);
