/* cltranspose. */

#include "frames.h"

#define N_DIRECTIONS 8

static void
check_frame (Rig *rig, const GstVideoInfo *info, Layout layout,
    GstVideoOrientationMethod direction)
{
  g_autoptr (GstBuffer) input = random_buffer (info->size);
  g_autoptr (GstBuffer) output =
      rig_process (rig, lay_out (input, info, layout));

  assert_turned (input, info, output, direction);
  assert_equals_int (output_info (rig).width,
      is_quarter_turn (direction) ? info->height : info->width);
}

static void
check_all_directions (Rig *rig, const gchar *format, guint width, guint height)
{
  const GstVideoInfo info = set_video_caps (rig, format, width, height);

  for (guint direction = 0; direction < N_DIRECTIONS; direction++) {
    g_object_set (rig->element, "video-direction", direction, NULL);
    check_frame (rig, &info, LAYOUT_PLAIN, direction);
  }
}

GST_START_TEST (test_every_format_direction_and_size)
{
  static const guint sizes[][2] = { { 1, 1 }, { 1, 131 }, { 131, 1 },
    { 128, 128 }, { 259, 133 }, { 66, 301 } };
  g_autoptr (Rig) rig = rig_new ("cltranspose");

  for (guint format = 0; format < G_N_ELEMENTS (video_formats); format++) {
    for (guint i = 0; i < G_N_ELEMENTS (sizes); i++)
      check_all_directions (rig, video_formats[format], sizes[i][0],
          sizes[i][1]);
  }
}
GST_END_TEST;

GST_START_TEST (test_layout_belongs_to_each_buffer)
{
  static const gchar *const formats[] = { "BGRx", "I420", "NV12" };
  g_autoptr (Rig) rig = rig_new ("cltranspose video-direction=90r");

  gst_harness_add_propose_allocation_meta (rig->harness,
      GST_VIDEO_META_API_TYPE, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++) {
    const GstVideoInfo info = set_video_caps (rig, formats[i], 141, 75);

    for (Layout layout = 0; layout < N_LAYOUTS; layout++)
      check_frame (rig, &info, layout, GST_VIDEO_ORIENTATION_90R);
  }
}
GST_END_TEST;

static void
check_tensor (Rig *rig, const gchar *type, gsize size, const guint shape[3],
    GstVideoOrientationMethod direction)
{
  const gsize count = (gsize) shape[0] * shape[1];
  const guint columns = shape[is_quarter_turn (direction) ? 1 : 0];
  g_autofree gchar *caps = g_strdup_printf (TENSOR_CAPS ("%s", "%u:%u:%u"),
      type, shape[0], shape[1], shape[2]);
  g_autoptr (GstBuffer) input = random_buffer (count * shape[2] * size);
  GstMapInfo from;
  GstMapInfo to;

  g_object_set (rig->element, "video-direction", direction, NULL);
  gst_harness_set_src_caps_str (rig->harness, caps);
  g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));

  fail_unless (gst_buffer_map (input, &from, GST_MAP_READ));
  fail_unless (gst_buffer_map (output, &to, GST_MAP_READ));
  assert_equals_uint64 (to.size, from.size);
  for (gsize i = 0; i < count * shape[2]; i++) {
    guint x = i % count % columns;
    guint y = i % count / columns;

    source_of (direction, shape[0], shape[1], &x, &y);
    if (memcmp (to.data + i * size,
            from.data + (i - i % count + (gsize) y * shape[0] + x) * size,
            size) != 0)
      ck_abort_msg ("%s, direction %d: element %zu differs", caps, direction,
          i);
  }
  gst_buffer_unmap (output, &to);
  gst_buffer_unmap (input, &from);
}

GST_START_TEST (test_tensors_of_every_element_size)
{
  static const gchar *const types[] = { "int8", "float16", "float32",
    "float64" };
  static const guint shapes[][3] = { { 200, 77, 1 }, { 67, 70, 3 },
    { 1, 100, 1 } };
  g_autoptr (Rig) rig = rig_new ("cltranspose");

  for (guint type = 0; type < G_N_ELEMENTS (types); type++) {
    for (guint i = 0; i < G_N_ELEMENTS (shapes); i++) {
      check_tensor (rig, types[type], 1U << type, shapes[i],
          GST_VIDEO_ORIENTATION_UL_LR);
      check_tensor (rig, types[type], 1U << type, shapes[i],
          GST_VIDEO_ORIENTATION_UR_LL);
      check_tensor (rig, types[type], 1U << type, shapes[i],
          GST_VIDEO_ORIENTATION_180);
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_more_tiles_than_one_launch_holds)
{
  static const guint shapes[][3] = { { 4500000, 2, 1 }, { 3, 2, 70000 } };
  g_autoptr (Rig) rig = rig_new ("cltranspose");

  for (guint i = 0; i < G_N_ELEMENTS (shapes); i++)
    check_tensor (rig, "uint8", 1, shapes[i], GST_VIDEO_ORIENTATION_90L);
}
GST_END_TEST;

static const gchar *const small_devices[] = { "local-memory=1024",
  "work-group-size=12", "local-memory=0,work-group-size=1" };

GST_START_TEST (test_small_device_gives_the_same_result)
{
  lower_limits (small_devices[__i__]);
  g_autoptr (Rig) rig = rig_new ("cltranspose");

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
    check_all_directions (rig, "RGBA", 101, 70);
    assert_equals_int (plan_uint (rig->element, "tile-width"), size);
    assert_equals_int (plan_uint (rig->element, "tile-height"), size);
    assert_equals_string (plan_string (rig->element, "limited-by"), "request");
  }
}
GST_END_TEST;

GST_START_TEST (test_default_transposes_and_inverts_the_aspect_ratio)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose");

  gst_harness_set_src_caps_str (rig->harness,
      "video/x-raw,format=GRAY8,width=720,height=576,pixel-aspect-ratio=16/"
      "15,framerate=25/1");
  const GstVideoInfo info = output_info (rig);
  assert_equals_int (info.width, 576);
  assert_equals_int (info.height, 720);
  assert_equals_int (info.par_n, 15);
  assert_equals_int (info.par_d, 16);
}
GST_END_TEST;

GST_START_TEST (test_identity_is_passthrough)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose video-direction=identity");
  g_autoptr (GstBuffer) input =
      random_buffer (set_video_caps (rig, "I420", 64, 48).size);
  g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));

  assert_equals_pointer (output, input);
  assert_equals_string (plan_string (rig->element, "kernel"), "passthrough");
  assert_equals_uint64 (stat_of (rig->element, "programs-built"), 0);
}
GST_END_TEST;

GST_START_TEST (test_dimensions_take_the_peers_spelling)
{
  static const gchar *const cases[][3] = {
    { "3:2:1:1", NULL, "2:3" },
    { "3:2", "2:3:1:1", "2:3:1:1" },
    { "5", NULL, "1:5" },
    { "1:5", "5", "5" },
    { "3:2:4:1", NULL, "2:3:4" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Rig) rig = rig_new ("cltranspose");
    g_autofree gchar *input =
        g_strdup_printf (TENSOR_CAPS ("uint8", "%s"), cases[i][0]);

    if (cases[i][1] != NULL)
      gst_harness_set_sink_caps (rig->harness,
          gst_caps_new_simple ("other/tensors", "dimensions", G_TYPE_STRING,
              cases[i][1], NULL));
    gst_harness_set_src_caps_str (rig->harness, input);

    g_autoptr (GstCaps) output =
        gst_pad_get_current_caps (rig->harness->sinkpad);
    assert_equals_string (gst_structure_get_string (
                              gst_caps_get_structure (output, 0), "dimensions"),
        cases[i][2]);
  }
}
GST_END_TEST;

static void
push_orientation (Rig *rig, GstTagScope scope, const gchar *orientation)
{
  g_autoptr (GstTagList) tags =
      gst_tag_list_new (GST_TAG_IMAGE_ORIENTATION, orientation, NULL);
  const gchar *text;
  GstTagList *sent;

  gst_tag_list_set_scope (tags, scope);
  fail_unless (gst_harness_push_event (rig->harness,
      gst_event_new_tag (gst_tag_list_ref (tags))));
  fail_unless (gst_tag_list_peek_string_index (tags, GST_TAG_IMAGE_ORIENTATION,
      0, &text));
  assert_equals_string (text, orientation);

  g_autoptr (GstEvent) event =
      gst_pad_get_sticky_event (rig->harness->sinkpad, GST_EVENT_TAG, 0);
  gst_event_parse_tag (event, &sent);
  fail_unless (gst_tag_list_peek_string_index (sent, GST_TAG_IMAGE_ORIENTATION,
      0, &text));
  assert_equals_string (text, "rotate-0");
}

GST_START_TEST (test_auto_follows_the_tag_until_a_new_stream)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose video-direction=auto");
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 90, 70);

  push_orientation (rig, GST_TAG_SCOPE_STREAM, "rotate-90");
  push_orientation (rig, GST_TAG_SCOPE_GLOBAL, "rotate-180");
  check_frame (rig, &info, LAYOUT_PLAIN, GST_VIDEO_ORIENTATION_90R);
  assert_equals_int (output_info (rig).width, 70);

  gst_harness_push_event (rig->harness,
      gst_event_new_stream_start ("untagged"));
  check_frame (rig, &info, LAYOUT_PLAIN, GST_VIDEO_ORIENTATION_IDENTITY);
  assert_equals_int (output_info (rig).width, 90);
}
GST_END_TEST;

static gint keep_turning;

static gpointer
turn_all_the_time (gpointer element)
{
  for (guint i = 0; g_atomic_int_get (&keep_turning); i++) {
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

  g_atomic_int_set (&keep_turning, TRUE);
  GThread *turner = g_thread_new (NULL, turn_all_the_time, rig->element);
  while (MIN (seen[0], seen[1]) < 50) {
    g_autoptr (GstBuffer) input = random_buffer (info.size);
    g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));
    const gboolean turned = output_info (rig).width == info.height;

    assert_turned (input, &info, output,
        turned ? GST_VIDEO_ORIENTATION_90R : GST_VIDEO_ORIENTATION_180);
    seen[turned]++;
  }
  g_atomic_int_set (&keep_turning, FALSE);
  g_thread_join (turner);
}
GST_END_TEST;

static GstPadProbeReturn
turn_during_query (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Rig *rig = data;

  if (GST_QUERY_TYPE (GST_PAD_PROBE_INFO_QUERY (info)) != GST_QUERY_CAPS ||
      !g_atomic_int_compare_and_exchange (&keep_turning, TRUE, FALSE))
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

  g_atomic_int_set (&keep_turning, TRUE);
  gst_pad_add_probe (rig->harness->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
      turn_during_query, rig, NULL);
  g_autoptr (GstCaps) answer =
      gst_pad_peer_query_caps (rig->harness->srcpad, caps);
  assert_equals_int (output_info (rig).width, 70);
  fail_if (gst_caps_is_empty (answer));
}
GST_END_TEST;

GST_START_TEST (test_crop_is_not_left_to_a_passthrough_that_may_end)
{
  g_autoptr (Rig) rig = rig_new (
      "videocrop left=64 ! cltranspose name=t video-direction=identity");
  g_autoptr (GstElement) element =
      gst_bin_get_by_name (GST_BIN (rig->element), "t");
  GstVideoInfo cropped;

  gst_harness_add_propose_allocation_meta (rig->harness,
      GST_VIDEO_META_API_TYPE, NULL);
  gst_harness_add_propose_allocation_meta (rig->harness,
      GST_VIDEO_CROP_META_API_TYPE, NULL);
  g_autoptr (GstBuffer) input =
      random_buffer (set_video_caps (rig, "RGBA", 96, 70).size);
  g_autoptr (GstBuffer) upright = rig_process (rig, gst_buffer_copy (input));
  fail_unless (gst_buffer_get_video_crop_meta (upright) == NULL);

  g_object_set (element, "video-direction", GST_VIDEO_ORIENTATION_90R, NULL);
  g_autoptr (GstBuffer) turned = rig_process (rig, gst_buffer_copy (input));
  gst_video_info_set_format (&cropped, GST_VIDEO_FORMAT_RGBA, 32, 70);
  assert_turned (upright, &cropped, turned, GST_VIDEO_ORIENTATION_90R);
}
GST_END_TEST;

GST_START_TEST (test_interlaced_frame_of_a_mixed_stream_is_refused)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose");
  GstBuffer *interlaced = random_buffer (64);

  gst_harness_set_src_caps_str (rig->harness,
      "video/x-raw,format=GRAY8,width=8,height=8,framerate=25/"
      "1,interlace-mode=mixed");
  gst_buffer_unref (rig_process (rig, random_buffer (64)));
  GST_BUFFER_FLAG_SET (interlaced, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  assert_equals_int (gst_harness_push (rig->harness, interlaced),
      GST_FLOW_ERROR);
  expect_message (rig->bus, GST_MESSAGE_ERROR, "deinterlace");
}
GST_END_TEST;

GST_START_TEST (test_what_cannot_be_turned_is_refused)
{
  expect_launch_error ("deinterlace",
      "videotestsrc ! video/x-raw,interlace-mode=interleaved ! cltranspose ! "
      "fakesink");
  expect_launch_error ("custom",
      "videotestsrc ! cltranspose video-direction=custom ! fakesink");
}
GST_END_TEST;

static Suite *
transpose_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("transpose", &suite);

  add_table_test (tcase, test_small_device_gives_the_same_result,
      small_devices);
  tcase_add_test (tcase, test_every_format_direction_and_size);
  tcase_add_test (tcase, test_layout_belongs_to_each_buffer);
  tcase_add_test (tcase, test_tensors_of_every_element_size);
  tcase_add_test (tcase, test_more_tiles_than_one_launch_holds);
  tcase_add_test (tcase, test_forced_tiles_give_the_same_result);
  tcase_add_test (tcase, test_default_transposes_and_inverts_the_aspect_ratio);
  tcase_add_test (tcase, test_identity_is_passthrough);
  tcase_add_test (tcase, test_dimensions_take_the_peers_spelling);
  tcase_add_test (tcase, test_auto_follows_the_tag_until_a_new_stream);
  tcase_add_test (tcase,
      test_direction_changed_from_another_thread_gives_whole_frames);
  tcase_add_test (tcase, test_change_in_the_middle_of_a_caps_query);
  tcase_add_test (tcase, test_crop_is_not_left_to_a_passthrough_that_may_end);
  tcase_add_test (tcase, test_interlaced_frame_of_a_mixed_stream_is_refused);
  tcase_add_test (tcase, test_what_cannot_be_turned_is_refused);
  return suite;
}

GST_CHECK_MAIN (transpose)
