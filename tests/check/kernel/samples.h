/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the suites of clkernel share: the text of kernels, and the samples of
 * frames. */
#pragma once

#include "offers.h"

#define HEAD(name, more) \
  "kernel void " name " (write_only image2d_t dst, unsigned int index, " \
  "read_only image2d_t src" more ") { const int2 p = (int2) (get_global_id " \
  "(0), get_global_id (1)); "

static inline Rig *
rig_for (const gchar *source, const gchar *properties)
{
  return rig_new ("clkernel source=\"%s\" %s", source, properties);
}

static inline guint
sample_at (const GstVideoFrame *frame, guint component, guint x, guint y)
{
  const guint8 *at = GST_VIDEO_FRAME_COMP_DATA (frame, component) +
      (gssize) y * GST_VIDEO_FRAME_COMP_STRIDE (frame, component) +
      (gsize) x * GST_VIDEO_FRAME_COMP_PSTRIDE (frame, component);

  /* GStreamer 1.22 has the V of P010 at an odd address. */
  return GST_VIDEO_FRAME_COMP_DEPTH (frame, component) > 8
      ? GST_READ_UINT16_LE (at + (guintptr) at % 2)
      : *at;
}

/* The code that a kernel sees as 1. */
static inline guint
white_of (const GstVideoFrame *frame)
{
  return g_str_has_prefix (frame->info.finfo->name, "P01")
      ? 65535
      : (1U << GST_VIDEO_FRAME_COMP_DEPTH (frame, 0)) - 1;
}

/* Where samples have unused bits at the top, one in eight has noise there. */
static inline GstBuffer *
random_frame (const GstVideoInfo *info)
{
  GstBuffer *buffer = random_buffer (info->size);
  GstVideoFrame frame;

  fail_unless (gst_video_frame_map (&frame, info, buffer, GST_MAP_READWRITE));
  const guint white = white_of (&frame);
  guint16 *words = (guint16 *) frame.map[0].data;
  for (gsize i = 0; white > 255 && i < info->size / 2; i++)
    words[i] &= words[i] >> 13 != 1 ? white : 65535;
  gst_video_frame_unmap (&frame);
  return buffer;
}

/* A GRAY8 frame of 4x4 pixels, all of one @value. */
static inline GstBuffer *
flat_frame (guint8 value)
{
  GstBuffer *frame = gst_buffer_new_allocate (NULL, 16, NULL);

  gst_buffer_memset (frame, 0, value, 16);
  return frame;
}

/* Takes @frame, and returns the one value of all its bytes. */
static inline guint
value_of (GstBuffer *frame)
{
  GstMapInfo map;

  fail_unless (gst_buffer_map (frame, &map, GST_MAP_READ));
  const guint value = map.data[0];
  for (gsize i = 0; i < map.size; i++) {
    if (map.data[i] != value)
      fail ("byte %" G_GSIZE_FORMAT " is %u, not %u", i, map.data[i], value);
  }
  gst_buffer_unmap (frame, &map);
  gst_buffer_unref (frame);
  return value;
}
