/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The library's debug categories. They are created with the class of
 * GstCLContext, so nothing may log to them before there is a context. */
#pragma once

#include <gst/gst.h>

G_GNUC_INTERNAL extern GstDebugCategory *gst_cl_job_debug;
G_GNUC_INTERNAL extern GstDebugCategory *gst_cl_memory_debug;
G_GNUC_INTERNAL extern GstDebugCategory *gst_cl_program_debug;
G_GNUC_INTERNAL extern GstDebugCategory *gst_cl_tune_debug;

/* For the plugin, since the library exports only functions. */
GstDebugCategory *gst_cl_get_job_debug (void);
