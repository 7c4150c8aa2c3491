/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where a frame or a region goes in a tensor. Sizes and offsets are rounded as
 * by torchvision and by YOLO's letterbox, so that pixels land where they did in
 * training. */
#pragma once

#include "op/gstclconvertparams.h"

typedef enum
{
  GST_CL_FIT_LETTERBOX,
  GST_CL_FIT_LETTERBOX_TOP_LEFT,
  GST_CL_FIT_STRETCH,
  GST_CL_FIT_CENTER_CROP,
} GstCLFit;

typedef struct
{
  GstCLFit fit;
  gdouble crop_ratio;
  /* The tensor's width and height. */
  gint size[2];
  /* The width and the height of the frame's pixels, in any unit. */
  gint pixel_size[2];
} GstCLFitting;

/* @source is not empty. */
GstCLPlacement gst_cl_fitting_place (const GstCLFitting *fitting,
    GstVideoRectangle source);

/* Completes @params with the output's picture, or for a tensor that has
 * placements with their greatest scale. */
void gst_cl_fitting_describe (const GstCLFitting *fitting,
    GstCLConvertParams *params);
