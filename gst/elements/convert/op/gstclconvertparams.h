/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What one conversion is to do. docs/convertscale.md has the arithmetic. */
#pragma once

#include "gst/cl/memory/gstcllayout.h"
#include "gst/matrix/gstmatrixinfo.h"
#include "gstclscalemethod.h"

/* The input or the output. */
typedef struct
{
  GstCLLayout layout;
  /* No member is unknown. For an RGB format, the matrix is ignored. */
  GstVideoColorimetry colorimetry;
  GstVideoChromaSite chroma_site;
  /* The crop of the input, or the part of the output within the borders. It is
   * not empty, and lies within the frame, except that it may reach past a
   * tensor. In the output, borders end at the edges of chroma samples. */
  GstVideoRectangle picture;
} GstCLConvertFrame;

static inline gboolean
gst_cl_convert_frame_is_cosited (const GstCLConvertFrame *frame, guint axis)
{
  return (frame->chroma_site &
             (axis == 0 ? GST_VIDEO_CHROMA_SITE_H_COSITED
                        : GST_VIDEO_CHROMA_SITE_V_COSITED)) != 0;
}

/* For a picture's length in the output. */
#define GST_CL_MAX_PICTURE_LENGTH (1 << 24)

/* The picture of the input and of the output for one entry of a batch. */
typedef struct
{
  GstVideoRectangle source;
  GstVideoRectangle target;
} GstCLPlacement;

/* An output that is a tensor. Its frame then describes one entry, as RGBP,
 * BGRP, RGB, BGR or GRAY8, but the samples have another type and no padding. */
typedef struct
{
  /* GST_MATRIX_TYPE_UNKNOWN for video. */
  GstMatrixType type;
  /* For each channel, in the tensor's order. */
  gdouble mean[3];
  gdouble std[3];
  guint batch_size;
  /* Each job has GstCLPlacements of its own, in place of the frames' pictures.
   * Along each axis, none is reduced by more than @max_scale. */
  gboolean has_placements;
  gdouble max_scale[2];
} GstCLTensorParams;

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
  GstCLTensorParams tensor;
} GstCLConvertParams;

static inline gboolean
gst_cl_convert_params_make_tensor (const GstCLConvertParams *params)
{
  return params->tensor.type != GST_MATRIX_TYPE_UNKNOWN;
}
