/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a user's kernel on each plane of a frame, from images to an image. */
#pragma once

#include "gst/cl/jobs/gstclop.h"
#include "gstcluserkernel.h"

/* What to run. */
typedef struct
{
  GstCLUserSource *source;
  /* These two may be NULL. */
  gchar *kernel;
  GstStructure *arguments;
} GstCLUserProgram;

GstCLUserProgram gst_cl_user_program_copy (const GstCLUserProgram *program);
void gst_cl_user_program_clear (GstCLUserProgram *program);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstCLUserProgram, gst_cl_user_program_clear)

/* @program must have a source, and the two layouts the same format. An error
 * shows the signature for @n_pads side pads. @previous is the operation that
 * this one replaces, or NULL. Its images are taken over where they fit. The
 * operation frees any loaders that are chained to it. */
GstCLOp *gst_cl_user_op_new (const GstCLPlanParams *plan_params,
    const GstCLLayout *input, const GstCLLayout *output,
    const GstCLUserProgram *program, guint n_pads, const GstCLOp *previous,
    GError **error);

const GstCLUserKernel *gst_cl_user_op_get_kernel (const GstCLOp *op);

/* These two set the kernel's arguments for the frames from now on. @picture is
 * from gst_cl_picture_op_new(), has the planes of the input, and is borrowed.
 * Each of the kernel's further pictures must be set. */
void gst_cl_user_op_set_index (GstCLOp *op, guint index);
void gst_cl_user_op_set_picture (GstCLOp *op, guint number,
    const GstCLOp *picture);
