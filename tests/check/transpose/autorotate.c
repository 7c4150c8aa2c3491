/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cltranspose with video-direction=auto. */

#include "frames.h"

#define AUTO "cltranspose video-direction=auto"
#define SOURCE \
  "videotestsrc num-buffers=3 ! video/x-raw,format=I420,width=130,height=72"

/* @orientation may be NULL, for a list without that tag. */
static void
push_tags (Rig *rig, GstTagScope scope, const gchar *orientation)
{
  GstTagList *tags = gst_tag_list_new (GST_TAG_TITLE, "title", NULL);

  if (orientation != NULL)
    gst_tag_list_add (tags, GST_TAG_MERGE_APPEND, GST_TAG_IMAGE_ORIENTATION,
        orientation, NULL);
  gst_tag_list_set_scope (tags, scope);
  fail_unless (gst_harness_push_event (rig->harness, gst_event_new_tag (tags)));
}

static const gchar *
orientation_at (GstPad *pad)
{
  g_autoptr (GstEvent) event = gst_pad_get_sticky_event (pad, GST_EVENT_TAG, 0);
  const gchar *text = "none";
  GstTagList *tags;

  fail_unless (event != NULL);
  gst_event_parse_tag (event, &tags);
  assert_equals_int (gst_tag_list_get_tag_size (tags, GST_TAG_TITLE), 1);
  gst_tag_list_peek_string_index (tags, GST_TAG_IMAGE_ORIENTATION, 0, &text);
  return g_intern_string (text);
}

GST_START_TEST (test_each_tag_is_obeyed_and_passed_on_as_upright)
{
  static const gchar *const tags[] = {
    [GST_VIDEO_ORIENTATION_IDENTITY] = "rotate-0",
    [GST_VIDEO_ORIENTATION_90R] = "rotate-90",
    [GST_VIDEO_ORIENTATION_180] = "rotate-180",
    [GST_VIDEO_ORIENTATION_90L] = "rotate-270",
    [GST_VIDEO_ORIENTATION_HORIZ] = "flip-rotate-0",
    [GST_VIDEO_ORIENTATION_VERT] = "flip-rotate-180",
    [GST_VIDEO_ORIENTATION_UL_LR] = "flip-rotate-270",
    [GST_VIDEO_ORIENTATION_UR_LL] = "flip-rotate-90",
  };
  g_autoptr (Rig) rig = rig_new (AUTO);
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 90, 70);

  for (guint direction = 0; direction < N_DIRECTIONS; direction++) {
    push_tags (rig, GST_TAG_SCOPE_STREAM, tags[direction]);
    check_rotation (rig, &info, LAYOUT_PLAIN, direction);
    assert_equals_string (orientation_at (rig->harness->sinkpad), "rotate-0");
    assert_equals_string (orientation_at (rig->harness->srcpad),
        tags[direction]);
  }
}
GST_END_TEST;

GST_START_TEST (test_stream_tag_goes_before_global_until_a_new_stream)
{
  g_autoptr (Rig) rig = rig_new (AUTO);
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 90, 70);

  push_tags (rig, GST_TAG_SCOPE_STREAM, "rotate-90");
  push_tags (rig, GST_TAG_SCOPE_GLOBAL, "rotate-180");
  check_rotation (rig, &info, LAYOUT_PLAIN, GST_VIDEO_ORIENTATION_90R);
  push_tags (rig, GST_TAG_SCOPE_STREAM, NULL);
  check_rotation (rig, &info, LAYOUT_PLAIN, GST_VIDEO_ORIENTATION_180);

  push_tags (rig, GST_TAG_SCOPE_STREAM, "rotate-90");
  gst_harness_push_event (rig->harness,
      gst_event_new_stream_start ("untagged"));
  check_rotation (rig, &info, LAYOUT_PLAIN, GST_VIDEO_ORIENTATION_IDENTITY);
}
GST_END_TEST;

GST_START_TEST (test_bitrate_report_does_not_end_an_injected_orientation)
{
  g_autoptr (Rig) rig = rig_new (AUTO);
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 90, 70);
  GstTagList *report = gst_tag_list_new (GST_TAG_MAXIMUM_BITRATE, 9000U, NULL);

  push_tags (rig, GST_TAG_SCOPE_STREAM, "rotate-90");
  gst_harness_push_event (rig->harness,
      gst_event_new_tag (gst_tag_list_copy (report)));
  check_rotation (rig, &info, LAYOUT_PLAIN, GST_VIDEO_ORIENTATION_90R);

  /* With a tag of the oriented list, it is that list's successor. */
  gst_tag_list_add (report, GST_TAG_MERGE_APPEND, GST_TAG_TITLE, "next", NULL);
  gst_harness_push_event (rig->harness, gst_event_new_tag (report));
  check_rotation (rig, &info, LAYOUT_PLAIN, GST_VIDEO_ORIENTATION_IDENTITY);
}
GST_END_TEST;

/* The output's caps stay the same while the input's change. */
GST_START_TEST (test_landscape_and_portrait_all_come_out_portrait)
{
  g_autoptr (Rig) rig = rig_new (AUTO);

  gst_harness_set_sink_caps_str (rig->harness,
      "video/x-raw,width=70,height=90");
  for (guint i = 0; i < 6; i++) {
    const gboolean is_landscape = i % 3 != 1;
    const GstVideoInfo info = set_video_caps (rig, "RGBA",
        is_landscape ? 90 : 70, is_landscape ? 70 : 90);

    push_tags (rig, GST_TAG_SCOPE_STREAM, is_landscape ? "rotate-270" : NULL);
    check_rotation (rig, &info, LAYOUT_PLAIN,
        is_landscape ? GST_VIDEO_ORIENTATION_90L
                     : GST_VIDEO_ORIENTATION_IDENTITY);
    gst_harness_push_event (rig->harness, gst_event_new_stream_start ("next"));
  }
}
GST_END_TEST;

static void
expect_events (Rig *rig, const gchar *names)
{
  g_autoptr (GString) seen = g_string_new (NULL);

  while (gst_harness_events_in_queue (rig->harness) > 0) {
    g_autoptr (GstEvent) event = gst_harness_pull_event (rig->harness);

    g_string_append_printf (seen, "%s ", GST_EVENT_TYPE_NAME (event));
  }
  assert_equals_string (g_strchomp (seen->str), names);
}

GST_START_TEST (test_caps_wait_for_the_first_buffer_and_keep_their_place)
{
  g_autoptr (Rig) rig = rig_new (AUTO);
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 90, 70);

  push_tags (rig, GST_TAG_SCOPE_STREAM, "rotate-90");
  gst_harness_push_event (rig->harness,
      gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM,
          gst_structure_new_empty ("mark")));
  expect_events (rig, "stream-start");
  check_rotation (rig, &info, LAYOUT_PLAIN, GST_VIDEO_ORIENTATION_90R);
  expect_events (rig, "caps segment tag custom-downstream");
}
GST_END_TEST;

GST_START_TEST (test_gap_and_end_bring_out_the_caps)
{
  g_autoptr (Rig) rig = rig_new (AUTO);

  set_video_caps (rig, "RGBA", 90, 70);
  push_tags (rig, GST_TAG_SCOPE_STREAM, "rotate-90");
  fail_unless (gst_harness_push_event (rig->harness,
      __i__ == 0 ? gst_event_new_gap (0, GST_SECOND) : gst_event_new_eos ()));
  expect_events (rig,
      __i__ == 0 ? "stream-start caps segment tag gap"
                 : "stream-start caps segment tag eos");
  assert_equals_int (output_info (rig).width, 70);
}
GST_END_TEST;

GST_START_TEST (test_gap_does_not_overtake_caps_that_need_their_tag)
{
  g_autoptr (Rig) rig = rig_new (AUTO);

  gst_harness_set_sink_caps_str (rig->harness, "video/x-raw,width=70");
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 90, 70);
  fail_unless (
      gst_harness_push_event (rig->harness, gst_event_new_gap (0, GST_SECOND)));
  push_tags (rig, GST_TAG_SCOPE_STREAM, "rotate-90");
  check_rotation (rig, &info, LAYOUT_PLAIN, GST_VIDEO_ORIENTATION_90R);
  expect_events (rig, "stream-start caps segment tag");
}
GST_END_TEST;

GST_START_TEST (test_flush_before_the_first_buffer_keeps_caps_and_tag)
{
  g_autoptr (Rig) rig = rig_new (AUTO);
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 90, 70);
  GstSegment segment;

  push_tags (rig, GST_TAG_SCOPE_STREAM, "rotate-90");
  gst_segment_init (&segment, GST_FORMAT_TIME);
  gst_harness_push_event (rig->harness, gst_event_new_flush_start ());
  gst_harness_push_event (rig->harness, gst_event_new_flush_stop (TRUE));
  gst_harness_push_event (rig->harness, gst_event_new_segment (&segment));
  check_rotation (rig, &info, LAYOUT_PLAIN, GST_VIDEO_ORIENTATION_90R);
  expect_events (rig, "stream-start flush-start flush-stop caps tag segment");
}
GST_END_TEST;

GST_START_TEST (test_tag_downstream_follows_a_change_to_and_from_auto)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose video-direction=horiz");
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 90, 70);

  push_tags (rig, GST_TAG_SCOPE_STREAM, "rotate-90");
  for (guint i = 0; i < 3; i++) {
    g_object_set (rig->element, "video-direction",
        i == 1 ? GST_VIDEO_ORIENTATION_AUTO : GST_VIDEO_ORIENTATION_HORIZ,
        NULL);
    check_rotation (rig, &info, LAYOUT_PLAIN,
        i == 1 ? GST_VIDEO_ORIENTATION_90R : GST_VIDEO_ORIENTATION_HORIZ);
    assert_equals_string (orientation_at (rig->harness->sinkpad),
        i == 1 ? "rotate-0" : "rotate-90");
  }
}
GST_END_TEST;

GST_START_TEST (test_both_branches_of_a_tee_rotate)
{
  g_autoptr (GstElement) pipeline = gst_parse_launch (SOURCE
      " ! taginject tags=image-orientation=rotate-90,title=title ! tee name=t "
      "t. ! queue ! " AUTO
      " ! video/x-raw,width=72,height=130 ! fakesink name=a "
      "t. ! queue ! " AUTO
      " ! video/x-raw,width=72,height=130 ! fakesink name=b "
      "t. ! queue ! fakesink name=c",
      NULL);

  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  assert_equals_int (gst_element_get_state (pipeline, NULL, NULL,
                         GST_CLOCK_TIME_NONE),
      GST_STATE_CHANGE_SUCCESS);
  for (gchar name[] = "a"; name[0] <= 'c'; name[0]++) {
    g_autoptr (GstElement) sink =
        gst_bin_get_by_name (GST_BIN (pipeline), name);

    assert_equals_string (orientation_at (sink->sinkpads->data),
        name[0] == 'c' ? "rotate-90" : "rotate-0");
  }
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
GST_END_TEST;

GST_START_TEST (test_untagged_frames_reach_downstream_without_padding)
{
  g_autoptr (Rig) rig = rig_new (AUTO);
  const GstVideoInfo info = set_video_caps (rig, "I420", 133, 37);
  g_autoptr (GstCaps) caps = gst_video_info_to_caps (&info);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  g_autoptr (GstBuffer) input = random_buffer (info.size);

  fail_unless (gst_pad_peer_query (rig->harness->srcpad, query));
  fail_unless (
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL));
  g_autoptr (GstBuffer) output =
      rig_process (rig, lay_out (input, &info, LAYOUT_PADDED));
  fail_unless (gst_buffer_get_video_meta (output) == NULL);
  assert_rotated (input, &info, output, GST_VIDEO_ORIENTATION_IDENTITY);
}
GST_END_TEST;

GST_START_TEST (test_orientation_that_downstream_cannot_take_is_named)
{
  g_autoptr (Rig) rig = rig_new (AUTO);

  expect_launch_error ("The stream's orientation gives",
      SOURCE " ! " AUTO " ! video/x-raw,width=72,height=130 ! fakesink");

  gst_harness_set_sink_caps_str (rig->harness,
      "video/x-raw,width=90,height=70");
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 90, 70);
  check_rotation (rig, &info, LAYOUT_PLAIN, GST_VIDEO_ORIENTATION_IDENTITY);
  push_tags (rig, GST_TAG_SCOPE_STREAM, "rotate-90");
  assert_equals_int (gst_harness_push (rig->harness, random_buffer (info.size)),
      GST_FLOW_NOT_NEGOTIATED);
  expect_message (rig->bus, GST_MESSAGE_ERROR, "width=(int)70");
}
GST_END_TEST;

static Suite *
autorotate_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("autorotate", &suite);

  tcase_add_test (tcase, test_each_tag_is_obeyed_and_passed_on_as_upright);
  tcase_add_test (tcase, test_stream_tag_goes_before_global_until_a_new_stream);
  tcase_add_test (tcase, test_landscape_and_portrait_all_come_out_portrait);
  tcase_add_test (tcase,
      test_caps_wait_for_the_first_buffer_and_keep_their_place);
  tcase_add_loop_test (tcase, test_gap_and_end_bring_out_the_caps, 0, 2);
  tcase_add_test (tcase, test_flush_before_the_first_buffer_keeps_caps_and_tag);
  tcase_add_test (tcase, test_tag_downstream_follows_a_change_to_and_from_auto);
  tcase_add_test (tcase, test_both_branches_of_a_tee_rotate);
  tcase_add_test (tcase, test_untagged_frames_reach_downstream_without_padding);
  tcase_add_test (tcase, test_orientation_that_downstream_cannot_take_is_named);
  tcase_add_test (tcase,
      test_bitrate_report_does_not_end_an_injected_orientation);
  tcase_add_test (tcase, test_gap_does_not_overtake_caps_that_need_their_tag);
  return suite;
}

GST_CHECK_MAIN (autorotate)
