/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A loader that unpacks a further picture into images, and keeps them for a
 * user's kernel to read. */
#pragma once

#include "gst/cl/jobs/gstclop.h"

/* Freeing it also frees any loaders that are chained to it. */
GstCLOp *gst_cl_picture_op_new (const GstCLPlanParams *plan_params,
    const GstCLLayout *layout, GError **error);

/* Returns the image of the plane that holds @component. */
cl_mem gst_cl_picture_op_get_image (const GstCLOp *op, guint component);
