/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a user's kernel on each plane of a frame, from one image to another. */
#pragma once

#include "gst/cl/jobs/gstclop.h"
#include "gstclusersource.h"

typedef struct
{
  const GstCLLayout *layout;
  GstCLUserSource *source;
  /* These two may be NULL. */
  const gchar *kernel;
  const GstStructure *arguments;
  /* The operation that this one replaces, or NULL. Its images are taken over
   * where they fit. */
  GstCLOp *previous;
} GstCLUserParams;

GstCLOp *gst_cl_user_op_new (const GstCLPlanParams *plan_params,
    const GstCLUserParams *params, GError **error);

/* The kernel's index argument, for the frames from now on. */
void gst_cl_user_op_set_index (GstCLOp *op, guint index);
