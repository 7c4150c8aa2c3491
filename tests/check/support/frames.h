/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Random input, and the plain results that the product is compared with. */
#pragma once

#include <gst/video/video.h>

#include "rig.h"

GstBuffer *random_buffer (gsize size);

/* Zeros that take no memory, however many. */
GstBuffer *sparse_buffer (gsize size);

/* Tells the rig's element that such frames are coming. */
GstVideoInfo set_video_caps (Rig *rig, const gchar *format, guint width,
    guint height);
GstVideoInfo output_info (Rig *rig);

/* How a frame lies in its buffer. */
typedef enum
{
  LAYOUT_PLAIN,
  LAYOUT_PADDED,
  /* Strides and offsets that are a multiple of nothing. */
  LAYOUT_ODD,
  LAYOUT_BOTTOM_UP,
  /* In three memories, cut in mid-row. */
  LAYOUT_SPLIT,
  N_LAYOUTS,
} Layout;

/* Returns the plain frame @frame in @layout. */
GstBuffer *lay_out (GstBuffer *frame, const GstVideoInfo *info, Layout layout);

gboolean swaps_axes (GstVideoOrientationMethod direction);

/* Where the element at (@x, @y) of a rotated @width by @height plane is from.
 */
void source_of (GstVideoOrientationMethod direction, guint width, guint height,
    guint *x, guint *y);

/* Fails unless @output is exactly @input, rotated. */
void assert_rotated (GstBuffer *input, const GstVideoInfo *info,
    GstBuffer *output, GstVideoOrientationMethod direction);

#define N_DIRECTIONS 8

/* Puts a random frame through the rig, and expects it rotated. */
void check_rotation (Rig *rig, const GstVideoInfo *info, Layout layout,
    GstVideoOrientationMethod direction);

/* Sets the caps, and then each direction in turn. */
void check_all_directions (Rig *rig, const gchar *format, guint width,
    guint height);
