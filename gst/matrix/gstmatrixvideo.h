/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Frames of 8-bit grey or packed RGB as H×W or H×W×C arrays. */
#pragma once

#include <gst/video/video.h>

#include "gstmatrix.h"

#define GST_MATRIX_VIDEO_INPUT_FORMATS \
  "{ RGB, BGR, RGBA, BGRA, ARGB, ABGR, RGBx, BGRx, xRGB, xBGR, GRAY8 }"
#define GST_MATRIX_VIDEO_OUTPUT_FORMATS "{ GRAY8, RGB, RGBA }"

typedef enum
{
  /* Every byte of a pixel, including padding, in memory order. */
  GST_MATRIX_CHANNELS_AS_STORED,
  /* R, G, B, and A if the format has it. */
  GST_MATRIX_CHANNELS_RGB,
} GstMatrixChannelOrder;

void gst_matrix_info_from_video (GstMatrixInfo *info, const GstVideoInfo *video,
    GstMatrixChannelOrder order);

/* Fails unless @info is H×W, or H×W×C with 1, 3 or 4 channels. */
gboolean gst_matrix_info_to_video (const GstMatrixInfo *info,
    GstVideoInfo *video, GError **error);

GstMatrix *gst_matrix_from_frame (GstBuffer *frame, const GstVideoInfo *video,
    GstMatrixChannelOrder order, GError **error);

/* Rounds and saturates @data, which holds @type in the shape of @video. */
GstBuffer *gst_matrix_to_frame (gconstpointer data, GstMatrixType type,
    const GstVideoInfo *video);
