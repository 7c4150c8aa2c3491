/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The library's debug categories. They are created with the class of
 * GstCLContext, so nothing may log to them before there is a context. */
#pragma once

#include <gst/gst.h>

GST_DEBUG_CATEGORY_EXTERN (gst_cl_job_debug);
GST_DEBUG_CATEGORY_EXTERN (gst_cl_memory_debug);
GST_DEBUG_CATEGORY_EXTERN (gst_cl_program_debug);
