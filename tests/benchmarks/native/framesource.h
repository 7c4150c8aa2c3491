/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Pushes one frame over and over, as a camera or a decoder would: it writes to
 * every buffer, but its writing costs next to nothing. A buffer gets the whole
 * frame when first seen, and after that only a stamp in its first two bytes. */
#pragma once

#include <gst/base/gstpushsrc.h>

/* Stamps repeat with this period, which shares no factor with a pool's size.
 * The last frame has none. */
#define N_STAMPS 13

#define TYPE_FRAME_SOURCE (frame_source_get_type ())
G_DECLARE_FINAL_TYPE (FrameSource, frame_source, FRAME, SOURCE, GstPushSrc)

typedef struct
{
  GstCaps *caps;
  GBytes *frame;
  guint n_frames;
  /* Of one frame, or 0 for no timestamps. */
  GstClockTime duration;
  /* Else the buffers are the source's own, in pageable memory. */
  gboolean takes_pool;
  /* NULL, or called when frame @index is complete, before it is pushed. */
  void (*on_ready) (guint index, gpointer user_data);
  gpointer user_data;
} FrameSourceParams;

GstElement *frame_source_new (const FrameSourceParams *params);
