/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Chooses the output caps of clpreprocess, from its properties, from what
 * downstream takes, and from its input. */
#pragma once

#include <gst/video/video.h>

#include "gst/matrix/gstmatrixinfo.h"

#define GST_CL_MAX_TENSOR_LENGTH 16384

typedef enum
{
  GST_CL_TENSOR_LAYOUT_CHW,
  GST_CL_TENSOR_LAYOUT_HWC,
} GstCLTensorLayout;

typedef enum
{
  GST_CL_CHANNELS_RGB,
  GST_CL_CHANNELS_BGR,
  GST_CL_CHANNELS_GRAY,
} GstCLChannels;

/* As the properties of these names. It has no padding, so memcmp() can compare
 * it. */
typedef struct
{
  guint width;
  guint height;
  GstMatrixType type;
  GstCLTensorLayout layout;
  GstCLChannels channels;
  guint batch_size;
} GstCLTensorShape;

/* Returns what @caps on the pad of @direction can be on the other. Tensors get
 * no type or shape, since a link or a query that fails cannot say why. */
GstCaps *gst_cl_tensor_caps_map (GstPadDirection direction,
    const GstCaps *caps);

/* Returns the fixed caps within @allowed for frames with the @input caps, and
 * fills in what @shape leaves open. An error names the property that is in the
 * way. */
GstCaps *gst_cl_tensor_caps_choose (GstCLTensorShape *shape,
    const GstCaps *input, GstCaps *allowed, GError **error);

/* Returns the caps of frames that are arranged like one entry of @shape. */
GstCaps *gst_cl_tensor_shape_to_frame_caps (const GstCLTensorShape *shape);
