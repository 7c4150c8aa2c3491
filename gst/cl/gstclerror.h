/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The first line of an error message is for the user: what was requested, why
 * it failed and what to do. Further lines hold details, such as a build log. */
#pragma once

#include <gst/cl/gstclprelude.h>

G_BEGIN_DECLS

/**
 * GST_CL_ERROR:
 *
 * The #GError domain of this library. Its codes are #GstCLError.
 *
 * Since: 0.1
 */
#define GST_CL_ERROR (gst_cl_error_quark ())

/**
 * GstCLError:
 * @GST_CL_ERROR_NO_DEVICE: there is no such device, or no driver
 * @GST_CL_ERROR_SETTINGS: an argument, property or environment variable is
 *   invalid
 * @GST_CL_ERROR_LIMIT: the work exceeds a limit of the device
 * @GST_CL_ERROR_BUILD: a program did not compile
 * @GST_CL_ERROR_LAUNCH: the driver refused to launch a kernel
 * @GST_CL_ERROR_NO_MEMORY: the device or the host is out of memory
 * @GST_CL_ERROR_DRIVER: any other OpenCL call or command failed
 * @GST_CL_ERROR_DATA: a buffer does not match its caps or its description
 *
 * The codes of %GST_CL_ERROR.
 *
 * Since: 0.1
 */
typedef enum
{
  GST_CL_ERROR_NO_DEVICE,
  GST_CL_ERROR_SETTINGS,
  GST_CL_ERROR_LIMIT,
  GST_CL_ERROR_BUILD,
  GST_CL_ERROR_LAUNCH,
  GST_CL_ERROR_NO_MEMORY,
  GST_CL_ERROR_DRIVER,
  GST_CL_ERROR_DATA,
} GstCLError;

/**
 * gst_cl_error_quark:
 *
 * Returns: the domain of this library's errors
 *
 * Since: 0.1
 */
GST_CL_API GQuark gst_cl_error_quark (void);

G_END_DECLS
