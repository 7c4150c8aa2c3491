/* A user's OpenCL C: building it, finding its kernel, and giving that its
 * arguments. This is the one place where a user's text reaches the compiler.
 *
 * Such programs are not cached here. They may include files, and a driver need
 * not know a binary's argument names.
 */
#pragma once

#include "gst/cl/gstclkernel.h"

G_BEGIN_DECLS

/* The arguments that every such kernel starts with. */
enum
{
  GST_CL_USER_TARGET,
  GST_CL_USER_INDEX,
  GST_CL_USER_SOURCE,
  GST_CL_USER_N_FIXED,
};

cl_program gst_cl_user_program_build (const GstCLTarget *target,
    const gchar *source, GError **error);

/* Returns the kernel @wanted, or if that is NULL the program's only one, with
 * its further arguments set from @arguments, which may be NULL. @name is set to
 * its name, for the caller to free even on failure. */
cl_kernel gst_cl_user_kernel_new (cl_program program, const gchar *wanted,
    const GstStructure *arguments, gchar **name, GError **error);

G_END_DECLS
