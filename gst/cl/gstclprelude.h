/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Includes and macros that every public header needs. */
#pragma once

#include <CL/cl.h>
#include <gst/gst.h>

#ifdef __GNUC__
#define GST_CL_API __attribute__ ((visibility ("default")))
#else
#define GST_CL_API
#endif
