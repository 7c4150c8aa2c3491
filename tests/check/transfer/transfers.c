/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* clupload and cldownload, downstream's pools, and copies of large frames. */

#include <gst/audio/audio.h>

#include "offers.h"

#define FRAME_CAPS "video/x-raw,format=RGBA,width=256,height=128,framerate=30/1"
#define FRAME_SIZE ((guint64) 256 * 128 * 4)
#define SOURCE "videotestsrc num-buffers=5 ! " FRAME_CAPS

static void
assert_same_bytes (GstBuffer *expected, GstBuffer *got)
{
  GstMapInfo map;

  fail_unless (gst_buffer_map (expected, &map, GST_MAP_READ));
  assert_equals_uint64 (gst_buffer_get_size (got), map.size);
  fail_unless (
      map.size == 0 || gst_buffer_memcmp (got, 0, map.data, map.size) == 0);
  gst_buffer_unmap (expected, &map);
}

static const gchar *const placed[] = {
  SOURCE " ! clupload name=a ! cltranspose name=b ! cldownload name=c",
  SOURCE " ! identity drop-allocation=true ! clupload name=a ! queue ! "
         "cltranspose name=b ! queue ! cldownload name=c ! videoconvert",
  SOURCE " ! clupload name=a ! video/x-raw(memory:CLMemory) ! cltranspose "
         "name=b ! video/x-raw(memory:CLMemory) ! cldownload name=c",
  SOURCE " ! identity drop-allocation=true ! clupload name=a ! tee name=t ! "
         "queue ! cltranspose ! fakesink t. ! queue ! cltranspose name=b ! "
         "cldownload name=c",
};

GST_START_TEST (test_copies_happen_where_they_are_placed)
{
  lower_limits ("unified-memory=0");
  g_autoptr (GstElement) pipeline = run_launch ("%s ! fakesink", placed[__i__]);

  for (const gchar *name = "abc"; *name != '\0'; name++) {
    const gchar element[] = { *name, '\0' };

    assert_equals_uint64 (stat_in (pipeline, element, "buffers"), 5);
    assert_equals_uint64 (stat_in (pipeline, element, "bytes-uploaded"),
        *name == 'a' ? 5 * FRAME_SIZE : 0);
    assert_equals_uint64 (stat_in (pipeline, element, "bytes-downloaded"),
        *name == 'c' ? 5 * FRAME_SIZE : 0);
  }
}
GST_END_TEST;

GST_START_TEST (test_upload_wraps_memory_that_the_device_shares)
{
  g_autoptr (Rig) rig = rig_new ("clupload");
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 256, 128);
  g_autoptr (GstBuffer) input = random_buffer (info.size);
  GstBuffer *output = rig_process (rig, gst_buffer_ref (input));
  const guint64 copied = stat_of (rig->element, "bytes-uploaded");

  fail_unless (holds_cl_memory (output));
  assert_same_bytes (input, output);
  assert_equals_string (plan_string (rig->element, "kernel"), "passthrough");
  assert_equals_uint64 (copied, shares_host_memory () ? 0 : info.size);
  assert_equals_int (gst_buffer_is_writable (input), copied > 0);
  gst_buffer_unref (output);
  fail_unless (gst_buffer_is_writable (input));
}
GST_END_TEST;

static const gchar *const movers[] = { "clupload", "cldownload",
  "clupload ! cldownload" };

GST_START_TEST (test_any_layout_comes_out_as_downstream_can_read_it)
{
  for (guint understood = 0; understood < 2; understood++) {
    g_autoptr (Rig) rig = rig_new ("%s", movers[__i__]);

    if (understood)
      offer_pool (rig, NULL);
    const GstVideoInfo info = set_video_caps (rig, "I420", 133, 37);
    for (Layout layout = 0; layout < N_LAYOUTS; layout++) {
      g_autoptr (GstBuffer) frame = random_buffer (info.size);
      g_autoptr (GstBuffer) output =
          rig_process (rig, lay_out (frame, &info, layout));

      fail_unless (understood || gst_buffer_get_video_meta (output) == NULL);
      assert_rotated (frame, &info, output, GST_VIDEO_ORIENTATION_IDENTITY);
    }
  }
}
GST_END_TEST;

static GstBuffer *
convert (GstBuffer *frame, const gchar *format)
{
  GstHarness *harness = gst_harness_new_parse ("videoconvert dither=none");

  gst_harness_set_sink_caps_str (harness, "video/x-raw,format=AYUV64");

  gst_harness_set_src_caps (harness,
      gst_caps_new_simple ("video/x-raw", "format", G_TYPE_STRING, format,
          "width", G_TYPE_INT, 192, "height", G_TYPE_INT, 64, NULL));
  GstBuffer *converted =
      gst_harness_push_and_pull (harness, gst_buffer_ref (frame));
  gst_harness_teardown (harness);
  return converted;
}

/* What counts of a frame's bytes is what videoconvert makes of them. */
GST_START_TEST (test_every_format_survives_the_round_trip)
{
  guint count;
  const GstVideoFormat *formats = gst_video_formats_raw (&count);

  lower_limits ("unified-memory=0");
  g_autoptr (Rig) rig = rig_new ("clupload ! cldownload");

  offer_pool (rig, NULL);
  for (guint i = 0; i < count; i++) {
    const gchar *format = gst_video_format_to_string (formats[i]);
    g_autoptr (GstBuffer) input =
        random_buffer (set_video_caps (rig, format, 192, 64).size);
    g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));
    g_autoptr (GstBuffer) expected = convert (input, format);
    g_autoptr (GstBuffer) got = convert (output, format);

    fail_unless (holds_cl_memory (output), "%s", format);
    assert_same_bytes (expected, got);
  }
}
GST_END_TEST;

GST_START_TEST (test_tensors_and_audio_keep_their_bytes_times_and_metas)
{
  static const struct
  {
    const gchar *caps;
    gsize sizes[4];
  } streams[] = {
    { TENSOR_CAPS ("uint8", "7:5:1:1"), { 35, 35, 35, 35 } },
    { "audio/x-raw,format=S16LE,layout=interleaved,rate=8000,channels=1",
        { 10, 400000, 0, 6 } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (streams) * 4; i++) {
    static Rig *rig;
    g_autoptr (GstBuffer) input = streams[i / 4].sizes[i % 4] > 0
        ? random_buffer (streams[i / 4].sizes[i % 4])
        : gst_buffer_new ();

    if (i % 4 == 0) {
      rig = rig_new ("%s", movers[__i__]);
      gst_harness_set_src_caps_str (rig->harness, streams[i / 4].caps);
    }
    GST_BUFFER_PTS (input) = i;
    GST_BUFFER_FLAG_SET (input, GST_BUFFER_FLAG_GAP);
    gst_buffer_add_audio_level_meta (input, 30, TRUE);

    g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));
    assert_same_bytes (input, output);
    assert_equals_uint64 (GST_BUFFER_PTS (output), i);
    fail_unless (GST_BUFFER_FLAG_IS_SET (output, GST_BUFFER_FLAG_GAP));
    fail_unless (gst_buffer_get_audio_level_meta (output) != NULL);
    if (i % 4 == 3)
      rig_free (rig);
  }
}
GST_END_TEST;

GST_START_TEST (test_faults_of_an_upload_are_named)
{
  for (guint i = 0; i < 4; i++)
    expect_launch_error ("6 bytes, but its caps call for",
        "fakesrc sizetype=fixed sizemax=6 ! "
        "video/x-raw,format=%s,width=48,height=4,framerate=1/1 ! %s ! fakesink",
        i < 2 ? "RGBA" : "v210", movers[i % 2]);
  lower_limits ("max-alloc=100000");
  expect_launch_error ("is 100000", SOURCE " ! clupload ! fakesink");
  expect_launch_error ("is 100000",
      "audiotestsrc samplesperbuffer=200000 ! clupload ! fakesink");
}
GST_END_TEST;

static const struct
{
  const gchar *line;
  guint padding;
  gboolean plain;
} pools[] = {
  { "cltranspose video-direction=180", 6, FALSE },
  { "cltranspose video-direction=180", 64, FALSE },
  { "cltranspose video-direction=180", 6, TRUE },
  { "cltranspose video-direction=180", 64, TRUE },
  { "cltranspose video-direction=180 ! cldownload", 64, FALSE },
  { "cltranspose video-direction=180 ! cldownload", 64, TRUE },
};

/* The frame is large enough for several threads to copy it. */
GST_START_TEST (test_downstream_pool_is_used_as_given)
{
  g_autoptr (GstBufferPool) pool =
      padded_pool_new ("video/x-raw,format=NV12,width=2050,height=1202",
          pools[__i__].padding, pools[__i__].plain);
  g_autoptr (Rig) rig = rig_new ("%s", pools[__i__].line);

  offer_pool (rig, pool);
  const GstVideoInfo info = set_video_caps (rig, "NV12", 2050, 1202);
  g_autoptr (GstBuffer) input = random_buffer (info.size);
  g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));

  assert_equals_pointer (output->pool, pool);
  assert_equals_int (holds_cl_memory (output), pools[__i__].plain);
  fail_unless (gst_buffer_get_video_meta (output)->stride[0] > 2052);
  assert_rotated (input, &info, output, GST_VIDEO_ORIENTATION_180);
}
GST_END_TEST;

/* Upstream has the pool during passthrough, and stops it afterwards. */
GST_START_TEST (test_pool_that_upstream_stops_is_taken_up_again)
{
  g_autoptr (GstBufferPool) pool =
      padded_pool_new ("video/x-raw,format=GRAY8,width=64,height=48", 64,
          FALSE);
  g_autoptr (Rig) rig = rig_new ("cltranspose video-direction=180");

  offer_pool (rig, pool);
  const GstVideoInfo info = set_video_caps (rig, "GRAY8", 64, 48);
  check_rotation (rig, &info, LAYOUT_PLAIN, GST_VIDEO_ORIENTATION_180);

  g_object_set (rig->element, "video-direction", GST_VIDEO_ORIENTATION_IDENTITY,
      NULL);
  check_rotation (rig, &info, LAYOUT_PLAIN, GST_VIDEO_ORIENTATION_IDENTITY);
  fail_if (gst_buffer_pool_is_active (pool));
  gst_buffer_pool_set_active (pool, TRUE);

  g_object_set (rig->element, "video-direction", GST_VIDEO_ORIENTATION_180,
      NULL);
  check_rotation (rig, &info, LAYOUT_PLAIN, GST_VIDEO_ORIENTATION_180);
  gst_buffer_pool_set_active (pool, FALSE);
  check_rotation (rig, &info, LAYOUT_PLAIN, GST_VIDEO_ORIENTATION_180);

  g_autoptr (GstBuffer) output = rig_process (rig, random_buffer (info.size));
  assert_equals_pointer (output->pool, pool);
}
GST_END_TEST;

GST_START_TEST (test_large_frame_is_staged_from_any_layout)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose");
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 1001, 703);

  for (Layout layout = 0; layout < N_LAYOUTS; layout++)
    check_rotation (rig, &info, layout, GST_VIDEO_ORIENTATION_UL_LR);
}
GST_END_TEST;

/* Each output is read only after its input's buffer has been written again. */
GST_START_TEST (test_offered_pool_can_be_refilled_at_once)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose");
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 640, 360);
  g_autoptr (GstBufferPool) pool = take_offered_pool (rig);
  GstBuffer *frames[12];

  for (guint i = 0; i < G_N_ELEMENTS (frames); i++)
    frames[i] = random_buffer (info.size);
  for (guint i = 0; i < G_N_ELEMENTS (frames); i++) {
    GstBuffer *input = pooled_copy (pool, frames[i]);

    fail_unless (holds_cl_memory (input));
    assert_equals_int (gst_harness_push (rig->harness, input), GST_FLOW_OK);
  }
  for (guint i = 0; i < G_N_ELEMENTS (frames); i++) {
    g_autoptr (GstBuffer) output = gst_harness_pull (rig->harness);

    assert_rotated (frames[i], &info, output, GST_VIDEO_ORIENTATION_UL_LR);
    gst_buffer_unref (frames[i]);
  }
  gst_buffer_pool_set_active (pool, FALSE);
}
GST_END_TEST;

static Suite *
transfers_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("transfers", &suite);

  add_table_test (tcase, test_copies_happen_where_they_are_placed, placed);
  tcase_add_test (tcase, test_upload_wraps_memory_that_the_device_shares);
  add_table_test (tcase, test_any_layout_comes_out_as_downstream_can_read_it,
      movers);
  tcase_add_test (tcase, test_every_format_survives_the_round_trip);
  add_table_test (tcase,
      test_tensors_and_audio_keep_their_bytes_times_and_metas, movers);
  tcase_add_test (tcase, test_faults_of_an_upload_are_named);
  add_table_test (tcase, test_downstream_pool_is_used_as_given, pools);
  tcase_add_test (tcase, test_pool_that_upstream_stops_is_taken_up_again);
  tcase_add_test (tcase, test_large_frame_is_staged_from_any_layout);
  tcase_add_test (tcase, test_offered_pool_can_be_refilled_at_once);
  return suite;
}

GST_CHECK_MAIN (transfers)
