/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What one conversion is to do. docs/convertscale.md has the arithmetic. */
#pragma once

#include "gst/cl/memory/gstcllayout.h"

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
static inline gboolean
gst_cl_scale_method_widens (GstCLScaleMethod method)
{
  return method != GST_CL_SCALE_NEAREST && method != GST_CL_SCALE_BILINEAR;
}

/* Whether the method has negative weights. */
static inline gboolean
gst_cl_scale_method_has_lobes (GstCLScaleMethod method)
{
  return method == GST_CL_SCALE_CATROM || method == GST_CL_SCALE_MITCHELL ||
      method == GST_CL_SCALE_LANCZOS;
}

/* The input or the output. */
typedef struct
{
  GstCLLayout layout;
  /* No member is unknown. For an RGB format, the matrix is ignored. */
  GstVideoColorimetry colorimetry;
  GstVideoChromaSite chroma_site;
  /* The crop of the input, or the part of the output within the borders. It is
   * not empty, and lies within the frame. In the output, borders end at the
   * edges of chroma samples. */
  GstVideoRectangle picture;
} GstCLConvertFrame;

static inline gboolean
gst_cl_convert_frame_is_cosited (const GstCLConvertFrame *frame, guint axis)
{
  return (frame->chroma_site &
             (axis == 0 ? GST_VIDEO_CHROMA_SITE_H_COSITED
                        : GST_VIDEO_CHROMA_SITE_V_COSITED)) != 0;
}

typedef struct
{
  GstCLConvertFrame input;
  GstCLConvertFrame output;
  GstCLScaleMethod method;
  /* Transfer function and primaries are converted too, if they differ. */
  gboolean is_full;
  /* The brightest light of a PQ input, in cd/m². */
  gdouble peak;
  /* ARGB. */
  guint32 border_color;
  /* The frame is two interleaved fields. */
  gboolean has_fields;
  /* The crop may be another for each frame, and must not decide the program. */
  gboolean crop_varies;
} GstCLConvertParams;
