/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* clconvertscale in a stream: crops, borders and changes while playing. The
 * values of its pixels have suites of their own. */

#include <gst/controller/controller.h>

#include "ruler.h"

static void
set_crop (GstElement *element, Area crop)
{
  g_autofree gchar *text =
      g_strdup_printf ("%d,%d,%d,%d", crop.x, crop.y, crop.width, crop.height);

  g_object_set (element, "crop", text, NULL);
}

static void
assert_crop_is (GstElement *element, const gchar *expected)
{
  g_autofree gchar *crop = NULL;

  g_object_get (element, "crop", &crop, NULL);
  assert_equals_string (crop, expected);
}

static const struct
{
  const gchar *line;
  const gchar *allowed;
  Area source;
  Area target;
} placements[] = {
  { NEAREST "crop=\" 5, 7, 33, 21\"", "video/x-raw", { 5, 7, 33, 21 },
      { 0, 0, 33, 21 } },
  { NEAREST "crop=95,63,1,1", "video/x-raw", { 95, 63, 1, 1 }, { 0, 0, 1, 1 } },
  { NEAREST, RAW "width=48,height=49" SQUARE, { 0, 0, 96, 64 },
      { 0, 8, 48, 32 } },
  { NEAREST, RAW "width=61,height=32" SQUARE, { 0, 0, 96, 64 },
      { 6, 0, 48, 32 } },
  { NEAREST, RAW "width=48,height=32,pixel-aspect-ratio=2/1", { 0, 0, 96, 64 },
      { 12, 0, 24, 32 } },
  { NEAREST, RAW "width=48,height=48", { 0, 0, 96, 64 }, { 0, 0, 48, 48 } },
  { NEAREST "add-borders=false", RAW "width=48,height=48" SQUARE,
      { 0, 0, 96, 64 }, { 0, 0, 48, 48 } },
  { NEAREST "crop=8,8,16,32", RAW "width=64,height=64" SQUARE, { 8, 8, 16, 32 },
      { 16, 0, 32, 64 } },
  { NEAREST "crop=0,9,96,1", RAW "width=8,height=8" SQUARE, { 0, 9, 96, 1 },
      { 0, 3, 8, 1 } },
  { NEAREST "crop=0,0,96,32", RAW "width=49" SQUARE, { 0, 0, 96, 32 },
      { 0, 0, 49, 16 } },
  { NEAREST "crop=0,0,16,64", RAW "width=8,height=33" SQUARE, { 0, 0, 16, 64 },
      { 0, 0, 8, 33 } },
};

GST_START_TEST (test_crop_is_fitted_between_borders)
{
  g_autoptr (Rig) rig =
      ruler_rig_new (placements[__i__].line, placements[__i__].allowed);

  g_object_set (rig->element, "border-color", 0x40102030, NULL);
  assert_shows (rig, process_ruler (rig), placements[__i__].source,
      placements[__i__].target, 0x10203040);
}
GST_END_TEST;

/* A detection of the whole input shows where the picture is. */
static const struct
{
  const gchar *caps;
  const gchar *mode;
  Area target;
} chroma_borders[] = {
  { "format=I420,width=50,height=48", "progressive", { 0, 6, 50, 34 } },
  { "format=I420,width=50,height=48", "interleaved", { 0, 8, 50, 32 } },
  { "format=I420,width=50,height=48", "mixed", { 0, 8, 50, 32 } },
  { "format=I420,width=60,height=30", "progressive", { 6, 0, 46, 30 } },
  { "format=I420,width=50,height=33", "progressive", { 0, 0, 50, 33 } },
};

GST_START_TEST (test_borders_split_no_chroma_sample)
{
  g_autoptr (Rig) rig =
      rig_new ("clconvertscale ! " RAW "%s" SQUARE " ! identity",
          chroma_borders[__i__].caps);
  g_autofree gchar *caps = g_strconcat (RAW
      "format=RGBA,width=96,height=64,framerate=0/1,interlace-mode=",
      chroma_borders[__i__].mode, NULL);
  GstBuffer *input = new_ruler (WIDTH, HEIGHT);

  gst_harness_set_src_caps_str (rig->harness, caps);
  add_detection (input, IN_REGION_META, "all", WHOLE);
  g_autoptr (GstBuffer) output = rig_process (rig, input);
  assert_detection (output, IN_REGION_META, chroma_borders[__i__].target);
}
GST_END_TEST;

static guint
count_caps_events (Rig *rig)
{
  guint count = 0;
  GstEvent *event;

  while ((event = gst_harness_try_pull_event (rig->harness)) != NULL) {
    count += GST_EVENT_TYPE (event) == GST_EVENT_CAPS;
    gst_event_unref (event);
  }
  return count;
}

/* Downstream fixes the size, but not the shape of the pixels. */
GST_START_TEST (test_zoom_neither_negotiates_nor_compiles)
{
  static const Area zoom[][2] = {
    { { 0, 0, 96, 64 }, { 0, 0, 48, 32 } },
    { { 3, 5, 60, 40 }, { 0, 0, 48, 32 } },
    { { 9, 1, 48, 32 }, { 0, 0, 48, 32 } },
    { { 20, 20, 16, 16 }, { 8, 0, 32, 32 } },
    { { 0, 30, 96, 32 }, { 0, 8, 48, 16 } },
  };

  let_device_close ();
  g_autoptr (Rig) rig = ruler_rig_new (NEAREST, RAW "width=48,height=32");
  gst_buffer_unref (process_ruler (rig));
  const guint64 built = stat_of (rig->element, "programs-built");

  for (guint i = 0; i < G_N_ELEMENTS (zoom); i++) {
    set_crop (rig->element, zoom[i][0]);
    /* Nor does a needless request to negotiate change the pixels' shape. */
    if (i == 3)
      gst_harness_push_upstream_event (rig->harness,
          gst_event_new_reconfigure ());
    assert_shows (rig, process_ruler (rig), zoom[i][0], zoom[i][1], BLACK);
  }
  assert_equals_int (count_caps_events (rig), 1);
  assert_equals_uint64 (stat_of (rig->element, "programs-built"), built);
}
GST_END_TEST;

GST_START_TEST (test_new_output_size_is_shaped_for_the_current_crop)
{
  const Area crop = { 20, 20, 16, 16 };
  g_autoptr (Rig) rig = ruler_rig_new (NEAREST, RAW "width=48,height=32");

  set_crop (rig->element, crop);
  assert_shows (rig, process_ruler (rig), crop, (Area){ 8, 0, 32, 32 }, BLACK);
  gst_harness_set_sink_caps_str (rig->harness, RAW "width=64,height=64");
  assert_shows (rig, process_ruler (rig), crop, (Area){ 0, 0, 64, 64 }, BLACK);
  assert_equals_int (output_info (rig).par_n, output_info (rig).par_d);
}
GST_END_TEST;

GST_START_TEST (test_open_size_follows_the_crop)
{
  static const Area crops[] = { { 1, 2, 30, 20 }, { 50, 40, 30, 20 },
    { 0, 0, 31, 64 } };
  g_autoptr (Rig) rig = ruler_rig_new (NEAREST, "video/x-raw");

  check_crop (rig, WHOLE);
  for (guint i = 0; i < G_N_ELEMENTS (crops); i++) {
    set_crop (rig->element, crops[i]);
    check_crop (rig, crops[i]);
  }
  g_object_set (rig->element, "crop", "", NULL);
  check_crop (rig, WHOLE);
  assert_equals_string (plan_string (rig->element, "kernel"), "passthrough");
  assert_equals_int (count_caps_events (rig), 4);
}
GST_END_TEST;

static const gchar *const malformed[] = { "1,2,3", "1,2,3,4,5", "1,2,0,4",
  "-1,2,3,4", "1,2,3.5,4", "a,b,c,d", "1,,3,4", "0,0,2147483648,1" };

GST_START_TEST (test_malformed_crop_fails_the_start_or_is_refused)
{
  g_autofree gchar *text =
      g_strdup_printf ("crop=\"%s\" is not a rectangle", malformed[__i__]);
  g_autoptr (Rig) rig = ruler_rig_new (NEAREST "crop=1,2,30,20", "video/x-raw");

  expect_launch_error (text, "videotestsrc ! clconvertscale crop=%s ! fakesink",
      malformed[__i__]);
  g_object_set (rig->element, "crop", malformed[__i__], NULL);
  expect_message (rig->bus, GST_MESSAGE_WARNING, text);
  assert_crop_is (rig->element, "1,2,30,20");
  check_crop (rig, (Area){ 1, 2, 30, 20 });
}
GST_END_TEST;

/* The second would need an output of 1920000x20000. */
static const gchar *const unfit[][3] = {
  { "video/x-raw", "70,2,30,20",
      "crop=70,2,30,20 reaches outside the 96x64 frame" },
  { RAW "height=20000" SQUARE, "0,0,96,1", "1920000" },
};

GST_START_TEST (test_unfit_crop_is_refused_while_playing)
{
  g_autoptr (Rig) rig =
      ruler_rig_new (NEAREST "crop=1,2,1,50", unfit[__i__][0]);
  const GstVideoInfo info = output_info (rig);

  g_object_set (rig->element, "crop", unfit[__i__][1], NULL);
  for (guint i = 0; i < 2; i++)
    assert_shows (rig, process_ruler (rig), (Area){ 1, 2, 1, 50 },
        (Area){ 0, 0, info.width, info.height }, BLACK);
  expect_message (rig->bus, GST_MESSAGE_WARNING, unfit[__i__][2]);
  assert_crop_is (rig->element, "1,2,1,50");
}
GST_END_TEST;

GST_START_TEST (test_color_mode_that_cannot_work_is_refused_while_playing)
{
  g_autoptr (Rig) rig = ruler_rig_new (NEAREST "crop=1,2,30,20",
      RAW "colorimetry=(string)1:1:9:1");

  gst_util_set_object_arg (G_OBJECT (rig->element), "color-mode", "full");
  check_crop (rig, (Area){ 1, 2, 30, 20 });
  expect_message (rig->bus, GST_MESSAGE_WARNING, "The last good setting stays");
  g_object_set (rig->element, "crop", "4,4,30,20", NULL);
  check_crop (rig, (Area){ 4, 4, 30, 20 });
}
GST_END_TEST;

GST_START_TEST (test_color_mode_decides_whether_open_caps_stay_hdr)
{
  g_autoptr (Rig) rig = rig_new ("clconvertscale color-mode=matrix");

  gst_harness_set_src_caps_str (rig->harness,
      RAW "format=RGBA,width=96,height=64,framerate=0/"
          "1,colorimetry=(string)1:1:14:7");
  check_crop (rig, WHOLE);
  assert_equals_int (output_info (rig).colorimetry.transfer,
      GST_VIDEO_TRANSFER_SMPTE2084);
  gst_util_set_object_arg (G_OBJECT (rig->element), "color-mode", "auto");
  gst_buffer_unref (process_ruler (rig));
  assert_equals_int (output_info (rig).colorimetry.transfer,
      GST_VIDEO_TRANSFER_SRGB);
}
GST_END_TEST;

GST_START_TEST (test_new_input_size_keeps_a_crop_that_fits)
{
  const Area crop = { 40, 30, 30, 20 };
  g_autoptr (Rig) rig =
      ruler_rig_new (NEAREST "crop=40,30,30,20", "video/x-raw");
  g_autoptr (GstCaps) too_small =
      gst_caps_from_string (RAW "format=RGBA,width=20,height=20,framerate=0/1");

  check_crop (rig, crop);
  set_video_caps (rig, "RGBA", 70, 50);
  assert_shows (rig, rig_process (rig, new_ruler (70, 50)), crop,
      (Area){ 0, 0, 30, 20 }, BLACK);

  /* One that is set just before the new caps is judged by those. */
  g_object_set (rig->element, "crop", "100,0,30,20", NULL);
  set_video_caps (rig, "RGBA", 130, 20);
  assert_shows (rig, rig_process (rig, new_ruler (130, 20)),
      (Area){ 100, 0, 30, 20 }, (Area){ 0, 0, 30, 20 }, BLACK);

  gst_harness_push_event (rig->harness, gst_event_new_caps (too_small));
  assert_equals_int (gst_harness_push (rig->harness, new_ruler (20, 20)),
      GST_FLOW_NOT_NEGOTIATED);
  expect_message (rig->bus, GST_MESSAGE_ERROR,
      "crop=100,0,30,20 reaches outside the 20x20 frame");
}
GST_END_TEST;

GST_START_TEST (test_scaler_upstream_leaves_the_frame_to_a_crop)
{
  const Area crop = { 60, 40, 30, 20 };
  g_autoptr (Rig) rig =
      ruler_rig_new ("videoscale ! " NEAREST "crop=60,40,30,20",
          RAW "width=30,height=20");

  check_crop (rig, crop);
  gst_harness_set_sink_caps_str (rig->harness, RAW "width=60,height=40");
  assert_shows (rig, process_ruler (rig), crop, (Area){ 0, 0, 60, 40 }, BLACK);
}
GST_END_TEST;

GST_START_TEST (test_free_source_keeps_its_size_when_a_crop_is_set)
{
  g_autoptr (Rig) rig = ruler_rig_new (NEAREST, RAW "width=96,height=64");

  g_object_set (rig->element, "crop", "60,40,30,20", NULL);
  g_autoptr (GstCaps) caps =
      gst_caps_fixate (gst_pad_peer_query_caps (rig->harness->srcpad, NULL));
  GstVideoInfo info;
  fail_unless (gst_video_info_from_caps (&info, caps));
  assert_equals_int (info.width, WIDTH);
  assert_equals_int (info.height, HEIGHT);
}
GST_END_TEST;

typedef struct
{
  GstElement *element;
  gint stop;
} Meddler;

static gpointer
change_crops (gpointer data)
{
  static const gchar *const crops[] = { "", "1,2,30,20", "50,40,30,20",
    "0,0,31,64" };
  Meddler *meddler = data;

  for (guint i = 0; !g_atomic_int_get (&meddler->stop); i++) {
    g_object_set (meddler->element, "crop", crops[i % G_N_ELEMENTS (crops)],
        NULL);
    g_usleep (i * 37 % 500);
  }
  return NULL;
}

GST_START_TEST (test_crop_from_another_thread_acts_on_whole_frames)
{
  g_autoptr (Rig) rig = ruler_rig_new (NEAREST, "video/x-raw");
  Meddler meddler = { rig->element, FALSE };
  GThread *thread = g_thread_new (NULL, change_crops, &meddler);

  for (guint i = 0; i < 300; i++) {
    GstBuffer *output = process_ruler (rig);
    const GstVideoInfo info = output_info (rig);
    guint8 corner[2];

    gst_buffer_extract (output, 0, corner, 2);
    assert_equals_int (corner[0] != 0, info.width == 30);
    assert_shows (rig, output,
        (Area){ corner[0], corner[1], info.width, info.height },
        (Area){ 0, 0, info.width, info.height }, BLACK);
  }
  g_atomic_int_set (&meddler.stop, TRUE);
  g_thread_join (thread);
}
GST_END_TEST;

GST_START_TEST (test_either_neighbour_renegotiates)
{
  g_autoptr (Rig) rig =
      ruler_rig_new (NEAREST, RAW "width=48,height=32" SQUARE);

  assert_shows (rig, process_ruler (rig), WHOLE, (Area){ 0, 0, 48, 32 }, BLACK);
  set_video_caps (rig, "RGBA", 64, 64);
  assert_shows (rig, rig_process (rig, new_ruler (64, 64)),
      (Area){ 0, 0, 64, 64 }, (Area){ 8, 0, 32, 32 }, BLACK);
  set_video_caps (rig, "RGBA", WIDTH, HEIGHT);

  gst_harness_set_sink_caps_str (rig->harness, RAW "width=96,height=64");
  check_crop (rig, WHOLE);
  assert_equals_string (plan_string (rig->element, "kernel"), "passthrough");

  gst_harness_set_sink_caps_str (rig->harness, RAW "width=192" SQUARE);
  assert_shows (rig, process_ruler (rig), WHOLE, (Area){ 0, 0, 192, 128 },
      BLACK);
  assert_size (rig, 192, 128);
}
GST_END_TEST;

GST_START_TEST (test_controller_acts_on_each_frame)
{
  g_autoptr (Rig) rig =
      ruler_rig_new (NEAREST, RAW "width=48,height=48" SQUARE);
  g_autoptr (GstControlSource) source = gst_interpolation_control_source_new ();

  for (guint i = 0; i < 3; i++)
    gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (source),
        i * GST_SECOND, 0xff000000 + i);
  gst_object_add_control_binding (GST_OBJECT (rig->element),
      gst_direct_control_binding_new_absolute (GST_OBJECT (rig->element),
          "border-color", source));
  for (guint i = 0; i < 3; i++) {
    GstBuffer *input = new_ruler (WIDTH, HEIGHT);

    GST_BUFFER_PTS (input) = i * GST_SECOND;
    assert_shows (rig, rig_process (rig, input), WHOLE, (Area){ 0, 8, 48, 32 },
        i << 8 | 0xff);
  }
}
GST_END_TEST;

/* Halved as a frame, row 0 is from row 1. As a field, it is from an even one.
 */
GST_START_TEST (test_mixed_stream_is_scaled_by_each_frames_flag)
{
  g_autoptr (Rig) rig = rig_new (NEAREST);

  gst_harness_set_sink_caps_str (rig->harness, RAW "width=48,height=32");
  gst_harness_set_src_caps_str (rig->harness,
      RAW "format=RGBA,width=96,height=64,framerate=0/1,interlace-mode=mixed");
  for (guint i = 0; i < 4; i++) {
    GstBuffer *input = new_ruler (WIDTH, HEIGHT);
    guint8 row;

    if (i % 2 == 0)
      GST_BUFFER_FLAG_SET (input, GST_VIDEO_BUFFER_FLAG_INTERLACED);
    g_autoptr (GstBuffer) output = rig_process (rig, input);
    gst_buffer_extract (output, 1, &row, 1);
    assert_equals_int (row % 2, i % 2);
    assert_equals_int (GST_BUFFER_FLAG_IS_SET (output,
                           GST_VIDEO_BUFFER_FLAG_INTERLACED),
        i % 2 == 0);
  }
}
GST_END_TEST;

GST_START_TEST (test_chain_uploads_and_downloads_only_its_ends)
{
  lower_limits ("unified-memory=0");
  g_autoptr (GstElement) pipeline = run_launch (
      "videotestsrc num-buffers=5 ! " RAW "format=I420,width=128,height=64 ! "
      "clconvertscale name=a ! " RAW
      "format=RGBA,width=128,height=64 ! cltranspose name=b ! climagefilter "
      "name=c ! "
      "clconvertscale name=d ! " RAW
      "format=I420,width=32,height=64 ! fakesink");

  for (const gchar *name = "abcd"; *name != '\0'; name++) {
    const gchar element[] = { *name, '\0' };

    assert_equals_uint64 (stat_in (pipeline, element, "bytes-uploaded"),
        *name == 'a' ? 5 * 128 * 64 * 3 / 2 : 0);
    assert_equals_uint64 (stat_in (pipeline, element, "bytes-downloaded"),
        *name == 'd' ? 5 * 32 * 64 * 3 / 2 : 0);
  }
}
GST_END_TEST;

static Suite *
convertstream_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("convertstream", &suite);

  tcase_add_test (tcase, test_zoom_neither_negotiates_nor_compiles);
  add_table_test (tcase, test_crop_is_fitted_between_borders, placements);
  add_table_test (tcase, test_borders_split_no_chroma_sample, chroma_borders);
  tcase_add_test (tcase, test_new_output_size_is_shaped_for_the_current_crop);
  tcase_add_test (tcase, test_open_size_follows_the_crop);
  add_table_test (tcase, test_malformed_crop_fails_the_start_or_is_refused,
      malformed);
  add_table_test (tcase, test_unfit_crop_is_refused_while_playing, unfit);
  tcase_add_test (tcase,
      test_color_mode_that_cannot_work_is_refused_while_playing);
  tcase_add_test (tcase, test_color_mode_decides_whether_open_caps_stay_hdr);
  tcase_add_test (tcase, test_new_input_size_keeps_a_crop_that_fits);
  tcase_add_test (tcase, test_scaler_upstream_leaves_the_frame_to_a_crop);
  tcase_add_test (tcase, test_free_source_keeps_its_size_when_a_crop_is_set);
  tcase_add_test (tcase, test_crop_from_another_thread_acts_on_whole_frames);
  tcase_add_test (tcase, test_either_neighbour_renegotiates);
  tcase_add_test (tcase, test_controller_acts_on_each_frame);
  tcase_add_test (tcase, test_mixed_stream_is_scaled_by_each_frames_flag);
  tcase_add_test (tcase, test_chain_uploads_and_downloads_only_its_ends);
  return suite;
}

GST_CHECK_MAIN (convertstream)
