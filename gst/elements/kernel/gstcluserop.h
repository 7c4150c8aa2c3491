/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a user's kernel on each plane of a frame, from one image to another. */
#pragma once

#include "gst/cl/jobs/gstclop.h"
#include "gstclusersource.h"

/* What to run. */
typedef struct
{
  GstCLUserSource *source;
  /* These two may be NULL. */
  gchar *kernel;
  GstStructure *arguments;
} GstCLUserProgram;

/* @previous is the operation that this one replaces, or NULL. Its images are
 * taken over where they fit. */
GstCLOp *gst_cl_user_op_new (const GstCLPlanParams *plan_params,
    const GstCLLayout *layout, const GstCLUserProgram *program,
    const GstCLOp *previous, GError **error);

/* The kernel's index argument, for the frames from now on. */
void gst_cl_user_op_set_index (GstCLOp *op, guint index);
