/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The scaling methods. This file is both C and OpenCL C. */
#pragma once

typedef enum
{
  GST_CL_SCALE_NEAREST,
  GST_CL_SCALE_BILINEAR,
  GST_CL_SCALE_BILINEAR2,
  GST_CL_SCALE_CATROM,
  GST_CL_SCALE_MITCHELL,
  GST_CL_SCALE_LANCZOS,
  GST_CL_SCALE_AREA,
} GstCLScaleMethod;

/* Whether the method's filter widens by the factor of a reduction. */
static inline int
gst_cl_scale_method_widens (GstCLScaleMethod method)
{
  return method != GST_CL_SCALE_NEAREST && method != GST_CL_SCALE_BILINEAR;
}

/* Whether the method has negative weights. */
static inline int
gst_cl_scale_method_has_lobes (GstCLScaleMethod method)
{
  return method == GST_CL_SCALE_CATROM || method == GST_CL_SCALE_MITCHELL ||
      method == GST_CL_SCALE_LANCZOS;
}
