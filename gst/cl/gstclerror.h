/* Errors of the OpenCL layer.
 *
 * The first line of a message is for the user: what was asked, what stood in
 * the way and what to do. Any further lines are detail, such as a build log.
 */
#pragma once

#include <CL/cl.h>
#include <glib.h>

G_BEGIN_DECLS

#define GST_CL_ERROR (gst_cl_error_quark ())

typedef enum
{
  GST_CL_ERROR_NO_DEVICE,
  /* A property or environment variable makes no sense. */
  GST_CL_ERROR_SETTINGS,
  /* The work exceeds a limit of the device. */
  GST_CL_ERROR_LIMIT,
  GST_CL_ERROR_BUILD,
  /* The driver refused a launch that a smaller plan may get through. */
  GST_CL_ERROR_LAUNCH,
  GST_CL_ERROR_NO_MEMORY,
  GST_CL_ERROR_DRIVER,
  /* A buffer contradicts its caps. */
  GST_CL_ERROR_DATA,
} GstCLError;

GQuark gst_cl_error_quark (void);

const gchar *gst_cl_status_name (cl_int status);

/* Returns whether @status is CL_SUCCESS, and sets @error if not. @action
 * completes the sentence "OpenCL could not ...". */
gboolean gst_cl_check (cl_int status, const gchar *action, GError **error);

G_END_DECLS
