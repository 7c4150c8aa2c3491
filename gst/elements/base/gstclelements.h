/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The elements of the plugin. */
#pragma once

#include <gst/gst.h>

#define GST_CL_AUTHORS "The gst-opencl developers"

GST_DEVICE_PROVIDER_REGISTER_DECLARE (cldeviceprovider);
GST_ELEMENT_REGISTER_DECLARE (cldownload);
GST_ELEMENT_REGISTER_DECLARE (climagefilter);
GST_ELEMENT_REGISTER_DECLARE (clkernel);
GST_ELEMENT_REGISTER_DECLARE (clmatmul);
GST_ELEMENT_REGISTER_DECLARE (cltranspose);
GST_ELEMENT_REGISTER_DECLARE (clupload);
GST_ELEMENT_REGISTER_DECLARE (matrixenc);
GST_ELEMENT_REGISTER_DECLARE (matrixparse);
