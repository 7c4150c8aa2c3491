/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The library that applications share OpenCL contexts and memory through.
 *
 * Build with `pkg-config --cflags --libs gstreamer-cl-1.0`, and define
 * CL_TARGET_OPENCL_VERSION as 120 or more. Call gst_init() first. Every
 * function may be called from any thread.
 */
#pragma once

#include <gst/cl/gstclbufferpool.h>
#include <gst/cl/gstclcontext.h>
#include <gst/cl/gstclerror.h>
#include <gst/cl/gstclmemory.h>
