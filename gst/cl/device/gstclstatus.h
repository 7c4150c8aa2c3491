/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns OpenCL's status codes into errors. */
#pragma once

#include "gst/cl/gstclerror.h"

const gchar *gst_cl_status_name (cl_int status);

/* Returns whether @status is CL_SUCCESS, and sets @error if not. @action
 * completes the sentence "OpenCL could not ...". */
gboolean gst_cl_check (cl_int status, const gchar *action, GError **error);
