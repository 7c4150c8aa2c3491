/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stamped.h"

#include <gst/base/gstbasesrc.h>

static guint8
sample_at (Stamp stamp, guint x, guint y, guint channel)
{
  return (((stamp.seed * 4099 + y) * 4099 + x) * 2654435761U) >>
      (8 + 8 * channel);
}

static gboolean
map_frame (GstVideoFrame *frame, GstBuffer *buffer, guint width, guint height,
    GstMapFlags flags)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  GstVideoInfo info;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_RGBx, width, height);
  return (meta == NULL || (meta->width == width && meta->height == height)) &&
      gst_video_frame_map (frame, &info, buffer, flags);
}

static guint8 *
pixel_of (GstVideoFrame *frame, gsize x, gsize y)
{
  return (guint8 *) frame->data[0] + y * frame->info.stride[0] + x * 4;
}

void
paint_stamp (GstBuffer *buffer, Stamp stamp)
{
  GstVideoFrame frame = { 0 };

  fail_unless (
      map_frame (&frame, buffer, stamp.width, stamp.height, GST_MAP_WRITE));
  for (guint y = 0; y < stamp.height; y++) {
    for (guint i = 0; i < stamp.width * 3; i++)
      pixel_of (&frame, i / 3, y)[i % 3] = sample_at (stamp, i / 3, y, i % 3);
  }
  gst_video_frame_unmap (&frame);
}

gboolean
is_stamp_through (GstBuffer *buffer, Stamp stamp, Chain chain)
{
  const gboolean is_180 = (chain & OTHER_ROTATION) != 0;
  const guint width = is_180 ? stamp.width : stamp.height;
  const guint height = is_180 ? stamp.height : stamp.width;
  gboolean is_right = TRUE;
  GstVideoFrame frame;

  if (!map_frame (&frame, buffer, width, height, GST_MAP_READ))
    return FALSE;
  for (guint i = 0; is_right && i < width * height; i++) {
    const guint y = i / width;
    const guint x = MIN (i % width + !(chain & OTHER_MOVE), width - 1);

    for (guint channel = 0; channel < 3; channel++)
      is_right &= pixel_of (&frame, i % width, y)[channel] ==
          sample_at (stamp, is_180 ? width - 1 - x : y,
              is_180 ? height - 1 - y : width - 1 - x,
              chain & OTHER_SWAP ? channel : 2 - channel);
  }
  gst_video_frame_unmap (&frame);
  return is_right;
}

static Stamp
stamp_of (const Stamped *self, GstBuffer *buffer)
{
  Stamp stamp = self->stamp;

  stamp.seed += 16 * (guint) (GST_BUFFER_PTS (buffer) / GST_MSECOND);
  return stamp;
}

static GstPadProbeReturn
paint (GstPad *pad, GstPadProbeInfo *info, gpointer self)
{
  paint_stamp (info->data, stamp_of (self, info->data));
  return GST_PAD_PROBE_OK;
}

static void
check (GstElement *sink, GstBuffer *buffer, GstPad *pad, Stamped *self)
{
  for (guint chain = 0; chain < (self->varies ? N_CHAINS : 1); chain++) {
    if (is_stamp_through (buffer, stamp_of (self, buffer), chain)) {
      self->seen_chains |= 1U << chain;
      self->right++;
      return;
    }
  }
  self->wrong++;
}

Stamped *
stamped_new (const gchar *middle, guint seed, gint count)
{
  Stamped *self = g_new0 (Stamped, 1);
  /* A GPU needs more to have work in flight. */
  const guint scale = is_long_form () && count < 10000 ? 4 : 1;

  keep_device_open ();
  self->stamp = (Stamp){ seed, 136 * scale, 72 * scale };
  /* A seek or a change of state that overtakes the end of a preroll can leave
   * a pipeline in PAUSED for good, also one of stock elements. Hence async. */
  self->pipeline = parse_pipeline (
      "videotestsrc name=source pattern=black num-buffers=%d ! "
      "video/x-raw,format=RGBx,width=%u,height=%u,framerate=100/1 ! %s ! "
      "fakesink name=sink signal-handoffs=true async=false",
      count, self->stamp.width, self->stamp.height, middle);
  gst_pipeline_set_auto_flush_bus (GST_PIPELINE (self->pipeline), FALSE);

  g_autoptr (GstElement) source = element_of (self->pipeline, "source");
  g_autoptr (GstElement) sink = element_of (self->pipeline, "sink");
  gst_pad_add_probe (GST_BASE_SRC_PAD (source), GST_PAD_PROBE_TYPE_BUFFER,
      paint, self, NULL);
  g_signal_connect (sink, "handoff", G_CALLBACK (check), self);
  return self;
}

/* A GstBaseTransform that is stopped as it negotiates warns that it failed, and
 * a stock one can make the source post an error. */
static void
expect_silence_but_for_stopping (GstBus *bus)
{
  GstMessage *message;

  while ((message = gst_bus_pop_filtered (bus,
              GST_MESSAGE_ERROR | GST_MESSAGE_WARNING)) != NULL) {
    g_autoptr (GError) error = NULL;

    gst_structure_get (gst_message_get_structure (message), "gerror",
        G_TYPE_ERROR, &error, NULL);
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_WARNING)
      fail_unless (g_str_equal (error->message, "not negotiated"), "%s",
          error->message);
    else
      fail_unless (!g_str_has_prefix (G_OBJECT_TYPE_NAME (message->src),
                       "GstCL") &&
              g_error_matches (error, GST_STREAM_ERROR,
                  GST_STREAM_ERROR_FAILED),
          "%s", error->message);
    gst_message_unref (message);
  }
}

void
stamped_set_state (Stamped *stamped, GstState state)
{
  GstBus *bus = GST_ELEMENT_BUS (stamped->pipeline);

  expect_silence (bus);
  fail_if (gst_element_set_state (stamped->pipeline, state) ==
      GST_STATE_CHANGE_FAILURE);
  if (state <= GST_STATE_READY)
    expect_silence_but_for_stopping (bus);
}

void
stamped_free (Stamped *stamped)
{
  stamped_set_state (stamped, GST_STATE_NULL);
  gst_bus_set_flushing (GST_ELEMENT_BUS (stamped->pipeline), TRUE);
  assert_equals_int (stamped->wrong, 0);
  fail_unless (stamped->right > 0);
  gst_object_unref (stamped->pipeline);
  g_free (stamped);
}

void
await_frames (Stamped *stamped, guint count)
{
  const guint goal = stamped->right + count;
  guint seen = 0;

  for (guint idle_ms = 0; seen < goal; idle_ms++) {
    if (seen != stamped->right)
      idle_ms = 0;
    seen = stamped->right;
    fail_unless (idle_ms < 200000, "no more frames come");
    assert_equals_int (stamped->wrong, 0);
    expect_silence (GST_ELEMENT_BUS (stamped->pipeline));
    if (seen < goal)
      g_usleep (1000);
  }
}
