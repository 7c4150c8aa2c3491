/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compiling programs, and their binaries. Thread-safe. */
#pragma once

#include "gst/cl/device/gstcldevice.h"

/* Compiles the NULL-terminated @sources. A GST_CL_ERROR_BUILD has the options
 * in its second line, and the compiler's log from the third. */
cl_program gst_cl_program_build (cl_context context, const GstCLDevice *device,
    const gchar **sources, const gchar *options, GError **error);

cl_program gst_cl_program_load (cl_context context, const GstCLDevice *device,
    GBytes *binary, GError **error);

/* Returns NULL if the driver has none to give. A zero follows the bytes. */
GBytes *gst_cl_program_get_binary (cl_program program,
    const GstCLDevice *device);
