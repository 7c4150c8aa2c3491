/* The images that stencils sample: one for each plane and field of the input,
 * with four of its samples in a texel. For one thread at a time. */
#pragma once

#include "gst/cl/jobs/gstclop.h"
#include "gstclsamplelayout.h"

G_BEGIN_DECLS

typedef struct _GstCLImages GstCLImages;

/* For the input of @op, which is @picture, and sets its reads_host. Takes over
 * the images of @previous, which may be NULL, where they fit. */
GstCLImages *gst_cl_images_new (GstCLOp *op, const GstCLTarget *target,
    const GstCLPicture *picture, const GstCLImages *previous, GError **error);
void gst_cl_images_free (GstCLImages *images);

/* Makes the kernel that fills them from the device's own memory. */
gboolean gst_cl_images_plan_copy (GstCLImages *images, GstCLOp *op,
    const GstCLTarget *target, GError **error);

/* Puts one @field of the input's @planes into images, and replaces them by
 * those. Their rows are already the field's. */
gboolean gst_cl_images_fill (GstCLImages *images, GstCLCommands *commands,
    guint field, GstCLPlane *planes, GError **error);

G_END_DECLS
