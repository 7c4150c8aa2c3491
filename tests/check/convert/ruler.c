/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ruler.h"

GstBuffer *
new_ruler (gint width, gint height)
{
  const gsize count = (gsize) width * height;
  guint32 *pixels = g_new (guint32, count);

  for (guint i = 0; i < count; i++)
    pixels[i] = GUINT32_TO_BE ((i % width) << 24 | (i / width) << 16 | 0x80ff);
  return gst_buffer_new_wrapped (pixels, count * 4);
}

Rig *
ruler_rig_new (const gchar *line, const gchar *allowed)
{
  Rig *rig = rig_new ("%s", line);

  gst_harness_set_sink_caps_str (rig->harness, allowed);
  set_video_caps (rig, "RGBA", WIDTH, HEIGHT);
  return rig;
}

GstBuffer *
process_ruler (Rig *rig)
{
  return rig_process (rig, new_ruler (WIDTH, HEIGHT));
}

void
assert_size (Rig *rig, gint width, gint height)
{
  const GstVideoInfo info = output_info (rig);

  assert_equals_int (info.width, width);
  assert_equals_int (info.height, height);
}

void
assert_shows (Rig *rig, GstBuffer *output, Area source, Area target,
    guint32 border)
{
  const GstVideoInfo info = output_info (rig);
  GstVideoFrame frame;

  fail_unless (gst_buffer_get_video_crop_meta (output) == NULL);
  fail_unless (gst_video_frame_map (&frame, &info, output, GST_MAP_READ));
  for (gint i = 0; i < info.width * info.height; i++) {
    const gint x = i % info.width - target.x;
    const gint y = i / info.width - target.y;
    const guint32 got = GST_READ_UINT32_BE ((guint8 *) frame.data[0] +
        (gssize) (i / info.width) * frame.info.stride[0] +
        (gssize) (i % info.width) * 4);
    const guint32 expected =
        x < 0 || y < 0 || x >= target.width || y >= target.height
        ? border
        : (guint32) (source.x + (2 * x + 1) * source.width / (2 * target.width))
                << 24 |
            (source.y + (2 * y + 1) * source.height / (2 * target.height))
                << 16 |
            0x80ff;

    if (got != expected)
      fail ("At %d,%d is %08x, not %08x", x + target.x, y + target.y, got,
          expected);
  }
  gst_video_frame_unmap (&frame);
  gst_buffer_unref (output);
}

void
check_crop (Rig *rig, Area source)
{
  GstBuffer *output = process_ruler (rig);

  assert_size (rig, source.width, source.height);
  assert_shows (rig, output, source,
      (Area){ 0, 0, source.width, source.height }, BLACK);
}
