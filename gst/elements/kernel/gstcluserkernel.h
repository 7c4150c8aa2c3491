/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the kernel in a user's program, and gives it its arguments. */
#pragma once

#include "gst/cl/jobs/gstcltiledkernel.h"

/* The arguments that every such kernel starts with. */
enum
{
  GST_CL_USER_TARGET,
  GST_CL_USER_INDEX,
  GST_CL_USER_SOURCE,
  GST_CL_USER_N_FIXED,
};

/* Returns the kernel @wanted, or if that is NULL the program's only one, with
 * its further arguments set from @arguments, which may be NULL. @name is set to
 * its name, for the caller to free even on failure. */
cl_kernel gst_cl_user_kernel_new (cl_program program, const gchar *wanted,
    const GstStructure *arguments, gchar **name, GError **error);
