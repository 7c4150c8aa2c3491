/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the kernel in a user's program, and gives it its arguments. */
#pragma once

#include "gstclusersource.h"

/* The arguments that every such kernel starts with. The further pictures
 * follow, and then the numbers. */
enum
{
  GST_CL_USER_TARGET,
  GST_CL_USER_INDEX,
  GST_CL_USER_SOURCE,
  GST_CL_USER_N_FIXED,
};

/* Starts as all zeros. */
typedef struct
{
  cl_kernel handle;
  gchar *name;
  cl_uint n_arguments;
  /* The images that it reads after src. */
  guint n_pictures;
} GstCLUserKernel;

/* Finds the kernel @wanted, or if that is NULL the source's only one. An error
 * shows the signature for @n_pads side pads. Clear @kernel even on failure. */
gboolean gst_cl_user_kernel_init (GstCLUserKernel *kernel,
    GstCLUserSource *source, const gchar *wanted, guint n_pads,
    const GstCLPlanParams *plan_params, GError **error);
void gst_cl_user_kernel_clear (GstCLUserKernel *kernel);

/* Fails unless it takes one picture from each of @n_pads side pads. */
gboolean gst_cl_user_kernel_check_pads (const GstCLUserKernel *kernel,
    guint n_pads, GError **error);

/* Sets the arguments after the pictures from @arguments, which may be NULL. */
gboolean gst_cl_user_kernel_set_numbers (GstCLUserKernel *kernel,
    const GstStructure *arguments, GError **error);
