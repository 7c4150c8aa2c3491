/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Detections, crop metas and navigation events follow clconvertscale's picture.
 */

#include <gst/video/navigation.h>

#include "offers.h"
#include "ruler.h"

/* 16,8,32,16 of the input, doubled, lies at 0,16. */
#define ZOOM NEAREST "crop=16,8,32,16"
#define ZOOMED RAW "width=64,height=64" SQUARE

static const Area boxes[][2] = {
  { { 20, 10, 8, 4 }, { 8, 20, 16, 8 } },
  { { 0, 0, 24, 12 }, { 0, 16, 16, 8 } },
  { { -5, -5, 200, 200 }, { 0, 16, 64, 32 } },
  { { 20, 40, 8, 4 }, { 8, 48, 16, 0 } },
};

GST_START_TEST (test_detections_follow_the_picture)
{
  g_autoptr (Rig) rig = ruler_rig_new (ZOOM, ZOOMED);

  for (MetaKind kind = 0; kind < N_META_KINDS; kind++) {
    GstBuffer *input = new_ruler (WIDTH, HEIGHT);

    add_detection (input, kind, "face", boxes[__i__][0]);
    g_autoptr (GstBuffer) output = rig_process (rig, input);
    assert_detection (output, kind, boxes[__i__][1]);
  }
}
GST_END_TEST;

GST_START_TEST (test_crop_counts_from_the_crop_meta)
{
  g_autoptr (Rig) rig = ruler_rig_new (ZOOM, ZOOMED);
  GstBuffer *input = new_ruler (120, 80);
  GstVideoInfo info;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_RGBA, 120, 80);
  add_crop (input, &info, (Area){ 7, 3, WIDTH, HEIGHT });
  add_detection (input, IN_REGION_META, "face", (Area){ 27, 13, 8, 4 });
  GstBuffer *output = rig_process (rig, input);
  assert_detection (output, IN_REGION_META, (Area){ 8, 20, 16, 8 });
  assert_shows (rig, output, (Area){ 23, 11, 32, 16 }, (Area){ 0, 16, 64, 32 },
      BLACK);
}
GST_END_TEST;

GST_START_TEST (test_crop_meta_for_the_sink_follows_the_picture)
{
  g_autoptr (Rig) rig = ruler_rig_new (ZOOM, ZOOMED);
  GstBuffer *input = new_ruler (WIDTH, HEIGHT);
  GstVideoInfo info;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_RGBA, WIDTH, HEIGHT);
  add_crop (input, &info, boxes[0][0]);
  g_autoptr (GstBuffer) output = rig_process (rig, input);
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (output);
  fail_unless (crop != NULL && crop->x == 8 && crop->y == 20 &&
      crop->width == 16 && crop->height == 8);
}
GST_END_TEST;

static const struct
{
  const gchar *line;
  const gchar *allowed;
  gboolean keeps_size;
  gboolean keeps_colors;
} changes[] = {
  { NEAREST, "video/x-raw(memory:CLMemory)", TRUE, TRUE },
  { NEAREST, RAW "format=BGRA", TRUE, FALSE },
  { NEAREST, RAW "colorimetry=(string)2:1:7:1", TRUE, FALSE },
  { NEAREST, RAW "width=48", FALSE, TRUE },
  { NEAREST, RAW "width=97,height=64" SQUARE, FALSE, TRUE },
  { NEAREST "crop=0,0,48,32", RAW "width=96,height=64", FALSE, TRUE },
};

GST_START_TEST (test_metas_that_cannot_follow_are_dropped)
{
  static const gchar *const names[] = { "OfVideo", "OfSize", "OfColors" };
  static const gchar *tags[][2] = { { GST_META_TAG_VIDEO_STR },
    { GST_META_TAG_VIDEO_SIZE_STR }, { GST_META_TAG_VIDEO_COLORSPACE_STR } };
  const gboolean kept[] = { TRUE, changes[__i__].keeps_size,
    changes[__i__].keeps_colors };
  g_autoptr (Rig) rig =
      ruler_rig_new (changes[__i__].line, changes[__i__].allowed);
  GstBuffer *input = new_ruler (WIDTH, HEIGHT);

  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    if (gst_meta_get_info (names[i]) == NULL)
      gst_meta_register_custom (names[i], tags[i], NULL, NULL, NULL);
    gst_buffer_add_custom_meta (input, names[i]);
  }
  g_autoptr (GstBuffer) output = rig_process (rig, input);
  fail_unless (holds_cl_memory (output));
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    assert_equals_int (gst_buffer_get_custom_meta (output, names[i]) != NULL,
        kept[i]);
}
GST_END_TEST;

/* In the output and in the input. The last is in a border. */
static const gdouble points[][4] = { { 0, 16, 16, 8 }, { 9, 21, 20.5, 10.5 },
  { 64, 48, 48, 24 }, { 32, 2, 32, 8 } };

GST_START_TEST (test_navigation_finds_the_point_in_the_input)
{
  g_autoptr (Rig) rig = ruler_rig_new (ZOOM, ZOOMED);
  g_autoptr (GstEvent) event = NULL;
  gdouble x, y;

  gst_harness_push_upstream_event (rig->harness,
      gst_navigation_event_new_mouse_move (points[__i__][0], points[__i__][1],
          GST_NAVIGATION_MODIFIER_NONE));
  do {
    gst_clear_event (&event);
    event = gst_harness_try_pull_upstream_event (rig->harness);
    fail_unless (event != NULL);
  } while (GST_EVENT_TYPE (event) != GST_EVENT_NAVIGATION);
  fail_unless (gst_navigation_event_get_coordinates (event, &x, &y));
  assert_equals_float (x, points[__i__][2]);
  assert_equals_float (y, points[__i__][3]);
}
GST_END_TEST;

static GstPadProbeReturn
note_crop_meta (GstPad *pad, GstPadProbeInfo *info, gpointer has_meta)
{
  *(gboolean *) has_meta = gst_buffer_get_video_crop_meta (info->data) != NULL;
  return GST_PAD_PROBE_OK;
}

static void
watch_crop_meta (GstElement *element, gboolean *has_meta)
{
  gst_pad_add_probe (element->sinkpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      note_crop_meta, has_meta, NULL);
}

#define VIDEOCROP "videocrop left=7 top=3 right=9 bottom=11 ! "

/* A filter in between would take the whole frame for the cropped one. */
static const struct
{
  const gchar *line;
  gboolean has_meta;
} croppers[] = {
  { VIDEOCROP NEAREST "crop=1,1,30,20", TRUE },
  { VIDEOCROP "queue ! " NEAREST "crop=1,1,30,20", TRUE },
  { VIDEOCROP "videobalance ! " NEAREST "crop=1,1,30,20", FALSE },
};

GST_START_TEST (test_videocrop_copies_nothing)
{
  gboolean has_meta = FALSE;
  g_autoptr (Rig) rig = rig_new ("%s", croppers[__i__].line);
  g_autoptr (GstElement) element = element_of (rig->element, "c");

  watch_crop_meta (element, &has_meta);
  set_video_caps (rig, "RGBA", WIDTH, HEIGHT);
  check_crop (rig, (Area){ 8, 4, 30, 20 });
  assert_equals_int (has_meta, croppers[__i__].has_meta);
}
GST_END_TEST;

/* The sink takes strides, but no crop meta. */
GST_START_TEST (test_crop_meta_is_applied_across_passthrough)
{
  g_autoptr (Rig) rig =
      rig_new (VIDEOCROP NEAREST "%s", __i__ == 0 ? "" : "crop=1,1,30,20");
  g_autoptr (GstElement) element = element_of (rig->element, "c");

  offer_pool (rig, NULL);
  set_video_caps (rig, "RGBA", WIDTH, HEIGHT);
  for (guint i = 0; i < 12; i++) {
    const gboolean crops = (i / 3 + __i__) % 2 != 0;

    g_object_set (element, "crop", crops ? "1,1,30,20" : NULL, NULL);
    check_crop (rig, crops ? (Area){ 8, 4, 30, 20 } : (Area){ 7, 3, 80, 50 });
  }
}
GST_END_TEST;

static void
add_to_sum (GstElement *sink, GstBuffer *buffer, GstPad *pad, GChecksum *sum)
{
  GstMapInfo map;

  fail_unless (gst_buffer_map (buffer, &map, GST_MAP_READ));
  g_checksum_update (sum, map.data, (gssize) map.size);
  gst_buffer_unmap (buffer, &map);
}

/* Their frames are larger than the picture, whose size is no multiple of 16. */
static const struct
{
  const gchar *element;
  const gchar *line;
  gboolean has_meta;
} producers[] = {
  { "videocrop", "videocrop left=3 top=5 right=7 bottom=1", TRUE },
  { "videocrop", "clconvertscale crop=2,2,96,64 ! videocrop left=4 top=6",
      TRUE },
  { "theoradec", "theoraenc ! theoradec", TRUE },
  { "theoradec", "theoraenc ! theoradec ! videocrop left=4 top=6", TRUE },
  { "avdec_mpeg4", "avenc_mpeg4 ! mpeg4videoparse ! avdec_mpeg4", FALSE },
};

static gchar *
sum_frames (const gchar *producer, const gchar *between, gboolean *has_meta)
{
  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_MD5);
  g_autoptr (GstElement) pipeline =
      parse_pipeline ("videotestsrc num-buffers=6 pattern=zone-plate kx2=9 "
                      "ky2=7 kt=23 foreground-color=0xffff4010 ! " RAW
                      "format=I420,width=100,height=70,framerate=25/1 ! %s ! "
                      "%s ! clconvertscale name=c ! " RAW
                      "format=RGBA ! fakesink name=sink signal-handoffs=true",
          producer, between);
  g_autoptr (GstElement) element = element_of (pipeline, "c");
  g_autoptr (GstElement) sink = element_of (pipeline, "sink");

  watch_crop_meta (element, has_meta);
  g_signal_connect (sink, "handoff", G_CALLBACK (add_to_sum), sum);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  await_end (pipeline);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  assert_equals_uint64 (stat_of (element, "buffers"), 6);
  return g_strdup (g_checksum_get_string (sum));
}

GST_START_TEST (test_crop_meta_gives_what_the_producers_copy_gives)
{
  skip_unless (gst_registry_check_feature_version (gst_registry_get (),
                   producers[__i__].element, 1, 0, 0),
      "the decoder is not installed");

  gboolean has_meta = FALSE;

  keep_device_open ();
  g_autofree gchar *copied = sum_frames (producers[__i__].line,
      "identity drop-allocation=true", &has_meta);
  fail_if (has_meta);
  g_autofree gchar *direct =
      sum_frames (producers[__i__].line, "queue", &has_meta);
  assert_equals_int (has_meta, producers[__i__].has_meta);
  assert_equals_string (direct, copied);
}
GST_END_TEST;

static Suite *
convertmetas_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("convertmetas", &suite);

  add_table_test (tcase, test_detections_follow_the_picture, boxes);
  tcase_add_test (tcase, test_crop_counts_from_the_crop_meta);
  tcase_add_test (tcase, test_crop_meta_for_the_sink_follows_the_picture);
  add_table_test (tcase, test_metas_that_cannot_follow_are_dropped, changes);
  add_table_test (tcase, test_navigation_finds_the_point_in_the_input, points);
  add_table_test (tcase, test_videocrop_copies_nothing, croppers);
  tcase_add_loop_test (tcase, test_crop_meta_is_applied_across_passthrough, 0,
      2);
  add_table_test (tcase, test_crop_meta_gives_what_the_producers_copy_gives,
      producers);
  return suite;
}

GST_CHECK_MAIN (convertmetas)
