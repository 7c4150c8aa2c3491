/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What every public header starts with. */
#pragma once

#include <CL/cl.h>
#include <gst/gst.h>

#ifdef __GNUC__
#define GST_CL_API __attribute__ ((visibility ("default")))
#else
#define GST_CL_API
#endif
