/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pixels of cltranspose. */

#include "frames.h"

/* Formats in a row need the same kernels. */
static const gchar *const formats[] = {
  "RGBA BGRA ARGB ABGR RGBx BGRx xRGB xBGR AYUV",
  "RGB BGR",
  "ARGB64 RGBA64_LE",
  "GRAY8 I420 YV12 A420 Y444 GBR Y42B",
  "NV12 NV21 NV24 NV16",
  "P010_10LE P016_LE",
  "YUY2 YVYU UYVY",
  ("GRAY16_LE GRAY16_BE I420_10LE I420_10BE I420_12LE I420_12BE Y444_10LE "
   "Y444_10BE Y444_12LE Y444_12BE Y444_16LE I422_10LE I422_10BE I422_12LE "
   "I422_12BE"),
};

GST_START_TEST (test_every_format_direction_and_size)
{
  static const guint sizes[][2] = { { 1, 1 }, { 1, 131 }, { 131, 1 },
    { 128, 128 }, { 519, 133 }, { 66, 302 }, { 70, 127 } };
  g_auto (GStrv) names = g_strsplit (formats[__i__], " ", -1);
  g_autoptr (Rig) rig = rig_new ("cltranspose");

  for (gchar **name = names; *name != NULL; name++) {
    for (guint i = 0; i < G_N_ELEMENTS (sizes); i++)
      check_all_directions (rig, *name, sizes[i][0], sizes[i][1]);
  }
}
GST_END_TEST;

GST_START_TEST (test_iyuv_is_i420)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose");
  GstVideoInfo info;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_I420, 131, 70);
  gst_harness_set_src_caps_str (rig->harness,
      "video/x-raw,format=IYUV,width=131,height=70,framerate=1/1");
  g_autoptr (GstBuffer) input = random_buffer (info.size);
  g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));
  assert_rotated (input, &info, output, GST_VIDEO_ORIENTATION_UL_LR);
}
GST_END_TEST;

GST_START_TEST (test_strips_one_tile_thick)
{
  static const gchar *const names[] = { "NV12", "RGB" };
  g_autoptr (Rig) rig = rig_new ("cltranspose");

  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    check_all_directions (rig, names[i], 9001, 3);
    check_all_directions (rig, names[i], 3, 9001);
  }
}
GST_END_TEST;

GST_START_TEST (test_layout_belongs_to_each_buffer)
{
  static const gchar *const names[] = { "BGRx", "RGB", "A420", "NV12",
    "P010_10LE", "UYVY", "I422_10BE" };
  g_autoptr (Rig) rig = rig_new ("cltranspose video-direction=90r");

  gst_harness_add_propose_allocation_meta (rig->harness,
      GST_VIDEO_META_API_TYPE, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    const GstVideoInfo info = set_video_caps (rig, names[i], 141, 75);

    for (Layout layout = 0; layout < N_LAYOUTS; layout++)
      check_rotation (rig, &info, layout, GST_VIDEO_ORIENTATION_90R);
  }
}
GST_END_TEST;

GST_START_TEST (test_each_plane_in_a_memory_of_its_own)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose video-direction=90l");
  const GstVideoInfo info = set_video_caps (rig, "A420", 141, 75);
  g_autoptr (GstBuffer) whole = random_buffer (info.size);
  GstBuffer *planes = gst_buffer_new ();

  for (guint i = 0; i < 4; i++)
    gst_buffer_copy_into (planes, whole,
        GST_BUFFER_COPY_MEMORY | GST_BUFFER_COPY_DEEP, info.offset[i],
        (i < 3 ? info.offset[i + 1] : info.size) - info.offset[i]);
  g_autoptr (GstBuffer) output = rig_process (rig, planes);
  assert_rotated (whole, &info, output, GST_VIDEO_ORIENTATION_90L);
}
GST_END_TEST;

static const gchar *const small_devices[] = { "local-memory=1024",
  "work-group-size=12", "local-memory=0,work-group-size=1" };

GST_START_TEST (test_small_device_gives_the_same_result)
{
  lower_limits (small_devices[__i__]);
  g_autoptr (Rig) rig = rig_new ("cltranspose");

  check_all_directions (rig, "NV12", 101, 70);
  check_all_directions (rig, "RGB", 101, 70);
  check_all_directions (rig, "YUY2", 101, 71);
  check_all_directions (rig, "RGBA", 101, 70);
  fail_unless (plan_uint (rig->element, "local-memory") <=
      plan_uint (rig->element, "local-memory-limit"));
  fail_unless (plan_uint (rig->element, "work-group-size") <=
      plan_uint (rig->element, "work-group-size-limit"));
}
GST_END_TEST;

GST_START_TEST (test_forced_tiles_give_the_same_result)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose");

  for (guint size = 1; size <= 64; size *= 4) {
    g_object_set (rig->element, "tile-size", size, NULL);
    check_all_directions (rig, "NV12", 101, 70);
    check_all_directions (rig, "RGBA", 101, 70);
    assert_equals_int (plan_uint (rig->element, "tile-width"), size);
    assert_equals_int (plan_uint (rig->element, "tile-height"), size);
    assert_equals_string (plan_string (rig->element, "limited-by"), "request");
  }
}
GST_END_TEST;

GST_START_TEST (test_identity_is_passthrough)
{
  let_device_close ();
  g_autoptr (Rig) rig = rig_new ("cltranspose video-direction=identity");
  g_autoptr (GstBuffer) input =
      random_buffer (set_video_caps (rig, "I420", 64, 48).size);
  g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));

  assert_equals_pointer (output, input);
  assert_equals_string (plan_string (rig->element, "kernel"), "passthrough");
  assert_equals_uint64 (stat_of (rig->element, "programs-built"), 0);
}
GST_END_TEST;

static gint keep_changing;

static gpointer
change_direction_all_the_time (gpointer element)
{
  for (guint i = 0; g_atomic_int_get (&keep_changing); i++) {
    g_object_set (element, "video-direction",
        i % 2 ? GST_VIDEO_ORIENTATION_90R : GST_VIDEO_ORIENTATION_180, NULL);
    g_usleep (100);
  }
  return NULL;
}

GST_START_TEST (test_direction_changed_from_another_thread_gives_whole_frames)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose video-direction=180");
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 96, 70);
  guint seen[2] = { 0 };

  g_atomic_int_set (&keep_changing, TRUE);
  GThread *rotator =
      g_thread_new (NULL, change_direction_all_the_time, rig->element);
  while (MIN (seen[0], seen[1]) < 50) {
    g_autoptr (GstBuffer) input = random_buffer (info.size);
    g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));
    const gboolean rotated = output_info (rig).width == info.height;

    assert_rotated (input, &info, output,
        rotated ? GST_VIDEO_ORIENTATION_90R : GST_VIDEO_ORIENTATION_180);
    seen[rotated]++;
  }
  g_atomic_int_set (&keep_changing, FALSE);
  g_thread_join (rotator);
}
GST_END_TEST;

static GstPadProbeReturn
change_direction_during_query (GstPad *pad, GstPadProbeInfo *info,
    gpointer data)
{
  Rig *rig = data;

  if (GST_QUERY_TYPE (GST_PAD_PROBE_INFO_QUERY (info)) != GST_QUERY_CAPS ||
      !g_atomic_int_compare_and_exchange (&keep_changing, TRUE, FALSE))
    return GST_PAD_PROBE_OK;
  g_object_set (rig->element, "video-direction", GST_VIDEO_ORIENTATION_90R,
      NULL);
  gst_buffer_unref (rig_process (rig, random_buffer ((gsize) 96 * 70 * 4)));
  return GST_PAD_PROBE_OK;
}

GST_START_TEST (test_change_in_the_middle_of_a_caps_query)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose video-direction=180");
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 96, 70);
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&info);

  g_atomic_int_set (&keep_changing, TRUE);
  gst_pad_add_probe (rig->harness->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
      change_direction_during_query, rig, NULL);
  g_autoptr (GstCaps) answer =
      gst_pad_peer_query_caps (rig->harness->srcpad, caps);
  assert_equals_int (output_info (rig).width, 70);
  fail_if (gst_caps_is_empty (answer));
}
GST_END_TEST;

static Suite *
transpose_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("transpose", &suite);

  add_split_table_test (tcase, test_every_format_direction_and_size, formats);
  tcase_add_test (tcase, test_strips_one_tile_thick);
  tcase_add_test (tcase, test_layout_belongs_to_each_buffer);
  tcase_add_test (tcase, test_each_plane_in_a_memory_of_its_own);
  add_table_test (tcase, test_small_device_gives_the_same_result,
      small_devices);
  tcase_add_test (tcase, test_forced_tiles_give_the_same_result);
  tcase_add_test (tcase, test_identity_is_passthrough);
  tcase_add_test (tcase,
      test_direction_changed_from_another_thread_gives_whole_frames);
  tcase_add_test (tcase, test_change_in_the_middle_of_a_caps_query);
  tcase_add_test (tcase, test_iyuv_is_i420);
  return suite;
}

GST_CHECK_MAIN (transpose)
