/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What cltranspose does to all that travels with the pixels: caps, metas, flags
 * and events. */

#include <gst/video/navigation.h>

#include "frames.h"

#define RAW "video/x-raw,framerate=25/1,"

static GstVideoInfo
set_caps (Rig *rig, const gchar *fields)
{
  g_autofree gchar *text = g_strconcat (RAW, fields, NULL);
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);
  GstVideoInfo info;

  fail_unless (gst_video_info_from_caps (&info, caps));
  gst_harness_set_src_caps_str (rig->harness, text);
  return info;
}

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

#define EVEN "width=64,height=48,"
#define VIEWS EVEN "format=RGB,multiview-mode="
#define FLAGS(hex) "multiview-flags=(GstVideoMultiviewFlagsSet)" hex ":ffffffff"
#define INTERLACED "format=I420,interlace-mode=interleaved,width=64,"

GST_START_TEST (test_output_caps_describe_the_rotated_picture)
{
  /* The direction, the input, what downstream takes, and a field expected. */
  static const gchar *const cases[][4] = {
    { "ul-lr", EVEN "format=NV12,chroma-site=mpeg2", "",
        "chroma-site=v-cosited" },
    { "90r", EVEN "format=NV12,chroma-site=mpeg2", "",
        "chroma-site=v-cosited" },
    { "90l", EVEN "format=NV12,chroma-site=v-cosited", "",
        "chroma-site=mpeg2" },
    { "90l", EVEN "format=NV12,chroma-site=mpeg2", "", "chroma-site=jpeg" },
    { "ul-lr", EVEN "format=I420,chroma-site=cosited", "",
        "chroma-site=cosited" },
    { "vert", EVEN "format=I420,chroma-site=mpeg2", "", "chroma-site=mpeg2" },
    { "horiz", EVEN "format=I420,chroma-site=mpeg2", "", "chroma-site=jpeg" },
    { "horiz", "width=63,height=48,format=I420,chroma-site=mpeg2", "",
        "chroma-site=mpeg2" },
    { "ul-lr", EVEN "format=YUY2,chroma-site=mpeg2", "", "chroma-site=jpeg" },
    { "90r", EVEN "format=Y444,chroma-site=mpeg2", "", "chroma-site=mpeg2" },
    { "identity", EVEN "format=I420,chroma-site=dv", "", "chroma-site=dv" },
    { "90r", EVEN "format=NV12,chroma-site=mpeg2", ",chroma-site=mpeg2",
        "chroma-site=mpeg2" },
    { "90r", EVEN "format=NV12,chroma-site=mpeg2",
        ",chroma-site={mpeg2,v-cosited}", "chroma-site=v-cosited" },
    { "90r", "width=720,height=480,format=I420", "", "colorimetry=bt601" },
    { "90r", EVEN "format=RGB", ",pixel-aspect-ratio=[1/9,9/1]",
        "pixel-aspect-ratio=1/1" },
    { "vert", INTERLACED "height=48,field-order=top-field-first", "",
        "field-order=bottom-field-first" },
    { "180", INTERLACED "height=48,field-order=bottom-field-first", "",
        "field-order=top-field-first" },
    { "vert", INTERLACED "height=45,field-order=top-field-first", "",
        "field-order=top-field-first" },
    { "horiz", INTERLACED "height=48,field-order=top-field-first", "",
        "field-order=top-field-first" },
    { "90r", VIEWS "side-by-side", "",
        "multiview-mode=top-bottom," FLAGS ("0") },
    { "90l", VIEWS "side-by-side", "",
        "multiview-mode=top-bottom," FLAGS ("1") },
    { "90r", VIEWS "top-bottom", ",multiview-mode={mono,side-by-side}",
        "multiview-mode=side-by-side," FLAGS ("1") },
    { "horiz", VIEWS "side-by-side", "", FLAGS ("1") },
    { "horiz", VIEWS "side-by-side," FLAGS ("1"), "", FLAGS ("0") },
    { "horiz", VIEWS "side-by-side", "," FLAGS ("1"), FLAGS ("1") },
    { "vert", VIEWS "side-by-side", "", FLAGS ("0") },
    { "ul-lr", VIEWS "column-interleaved," FLAGS ("12"), "",
        "multiview-mode=row-interleaved," FLAGS ("c") },
    { "180", VIEWS "checkerboard", "", FLAGS ("0") },
    { "vert", VIEWS "row-interleaved", "", FLAGS ("1") },
    { "vert", "width=64,height=47,format=RGB,multiview-mode=row-interleaved",
        "", FLAGS ("0") },
  };

  g_type_ensure (GST_TYPE_VIDEO_MULTIVIEW_FLAGSET);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Rig) rig =
        rig_new ("cltranspose video-direction=%s", cases[i][0]);
    g_autofree gchar *taken = g_strconcat ("video/x-raw", cases[i][2], NULL);
    g_autofree gchar *text = g_strconcat (RAW, cases[i][3], NULL);
    g_autoptr (GstCaps) expected = gst_caps_from_string (text);

    gst_harness_set_sink_caps_str (rig->harness, taken);
    set_caps (rig, cases[i][1]);
    g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->sinkpad);
    fail_unless (caps != NULL && gst_caps_is_subset (caps, expected),
        "%s of %s lacks %s", cases[i][0], cases[i][1], cases[i][3]);
  }
}
GST_END_TEST;

GST_START_TEST (test_ranges_and_lists_swap_in_a_query)
{
  static const gchar *const cases[][2] = {
    { "width=[10,20],height={30,50},pixel-aspect-ratio=[1/2,3/1]",
        "height=[10,20],width={30,50},pixel-aspect-ratio=[1/3,2/1]" },
    { "width=7,height=[1,9],pixel-aspect-ratio={4/3,1/1}",
        "height=7,width=[1,9],pixel-aspect-ratio={3/4,1/1}" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Rig) rig = rig_new ("cltranspose");
    g_autofree gchar *taken =
        g_strconcat (RAW "format=RGB,", cases[i][0], NULL);
    g_autofree gchar *asked =
        g_strconcat (RAW "format=RGB,", cases[i][1], NULL);
    g_autoptr (GstCaps) expected = gst_caps_from_string (asked);
    g_autoptr (GstCaps) plain = gst_caps_from_string ("video/x-raw");

    gst_harness_set_sink_caps_str (rig->harness, taken);
    g_autoptr (GstCaps) answer =
        gst_pad_peer_query_caps (rig->harness->srcpad, plain);
    fail_unless (gst_caps_is_equal (answer, expected), "%s", cases[i][0]);
  }
}
GST_END_TEST;

GST_START_TEST (test_flips_keep_the_earlier_field_first)
{
  enum
  {
    TFF = GST_VIDEO_BUFFER_FLAG_TFF,
    FIELDS = GST_VIDEO_BUFFER_FLAG_INTERLACED,
  };
  static const struct
  {
    GstVideoOrientationMethod direction;
    const gchar *caps;
    guint flags;
    gboolean top_first;
  } cases[] = {
    { GST_VIDEO_ORIENTATION_VERT, INTERLACED "height=48", TFF, FALSE },
    { GST_VIDEO_ORIENTATION_180, INTERLACED "height=48", 0, TRUE },
    { GST_VIDEO_ORIENTATION_VERT, INTERLACED "height=45", TFF, TRUE },
    { GST_VIDEO_ORIENTATION_HORIZ, INTERLACED "height=48", TFF, TRUE },
    { GST_VIDEO_ORIENTATION_VERT,
        INTERLACED "height=48,field-order=top-field-first", 0, FALSE },
    { GST_VIDEO_ORIENTATION_VERT,
        INTERLACED "height=48,field-order=top-field-first", TFF, FALSE },
    { GST_VIDEO_ORIENTATION_VERT, EVEN "format=I420,interlace-mode=mixed",
        FIELDS, TRUE },
    { GST_VIDEO_ORIENTATION_VERT, EVEN "format=I420,interlace-mode=mixed", 0,
        FALSE },
    { GST_VIDEO_ORIENTATION_VERT, EVEN "format=I420", 0, FALSE },
  };
  g_autoptr (Rig) rig = rig_new ("cltranspose");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_object_set (rig->element, "video-direction", cases[i].direction, NULL);
    const GstVideoInfo info = set_caps (rig, cases[i].caps);
    g_autoptr (GstBuffer) input = random_buffer (info.size);

    GST_BUFFER_FLAG_SET (input, cases[i].flags);
    g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));
    fail_unless (GST_BUFFER_FLAG_IS_SET (output, TFF) == cases[i].top_first,
        "case %u", i);
    assert_rotated (input, &info, output, cases[i].direction);
  }
}
GST_END_TEST;

/* The rectangle must hold just the pixels from 10,5 to 39,24 of the input. */
static void
assert_covers_the_same_pixels (GstVideoOrientationMethod direction,
    GstVideoRectangle rotated)
{
  assert_equals_int (rotated.w * rotated.h, 30 * 20);
  for (guint corner = 0; corner < 2; corner++) {
    guint x = rotated.x + corner * (rotated.w - 1);
    guint y = rotated.y + corner * (rotated.h - 1);

    source_of (direction, 96, 70, &x, &y);
    fail_unless ((x == 10 || x == 39) && (y == 5 || y == 24));
  }
}

GST_START_TEST (test_regions_and_crop_move_with_the_picture)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose");
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 96, 70);

  for (guint direction = 0; direction < N_DIRECTIONS; direction++) {
    GstBuffer *input = random_buffer (info.size);
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (input);
    GstVideoRegionOfInterestMeta *region =
        gst_buffer_add_video_region_of_interest_meta (input, "face", 10, 5, 30,
            20);

    region->id = 7;
    region->parent_id = 3;
    gst_video_region_of_interest_meta_add_param (region,
        gst_structure_new_empty ("detection"));
    *crop = (GstVideoCropMeta){ crop->meta, 10, 5, 30, 20 };
    gst_buffer_add_video_caption_meta (input, GST_VIDEO_CAPTION_TYPE_CEA608_RAW,
        (const guint8 *) "ab", 2);
    GST_BUFFER_PTS (input) = direction;

    g_object_set (rig->element, "video-direction", direction, NULL);
    g_autoptr (GstBuffer) output = rig_process (rig, input);
    region = gst_buffer_get_video_region_of_interest_meta_id (output, 7);
    crop = gst_buffer_get_video_crop_meta (output);
    assert_equals_int (gst_buffer_get_n_meta (output,
                           GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE),
        1);
    assert_covers_the_same_pixels (direction,
        (GstVideoRectangle){ region->x, region->y, region->w, region->h });
    assert_covers_the_same_pixels (direction,
        (GstVideoRectangle){ crop->x, crop->y, crop->width, crop->height });
    assert_equals_int (region->parent_id, 3);
    assert_equals_string (g_quark_to_string (region->roi_type), "face");
    fail_unless (gst_video_region_of_interest_meta_get_param (region,
                     "detection") != NULL);
    fail_unless (gst_buffer_get_video_caption_meta (output) != NULL);
    assert_equals_uint64 (GST_BUFFER_PTS (output), direction);
  }
}
GST_END_TEST;

GST_START_TEST (test_region_past_the_edge_is_clipped)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose video-direction=180");
  GstBuffer *input = random_buffer (set_video_caps (rig, "RGBA", 96, 70).size);

  gst_buffer_add_video_region_of_interest_meta (input, "face", 90, 60, G_MAXINT,
      4);
  g_autoptr (GstBuffer) output = rig_process (rig, input);
  const GstVideoRegionOfInterestMeta *region =
      gst_buffer_get_video_region_of_interest_meta (output);
  fail_unless (
      region->x == 0 && region->w == 6 && region->y == 6 && region->h == 4);
}
GST_END_TEST;

GST_START_TEST (test_crop_that_the_caps_already_count_is_applied)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose video-direction=90r");
  const GstVideoInfo info = set_video_caps (rig, "GRAY8", 96, 70);
  g_autoptr (GstBuffer) input = random_buffer ((gsize) 128 * 80);
  g_autoptr (GstBuffer) cropped = gst_buffer_copy (input);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (input);

  *crop = (GstVideoCropMeta){ crop->meta, 9, 4, 96, 70 };
  gst_buffer_add_video_meta (input, 0, GST_VIDEO_FORMAT_GRAY8, 128, 80);
  gst_buffer_add_video_meta_full (cropped, 0, GST_VIDEO_FORMAT_GRAY8, 96, 70, 1,
      (gsize[4]){ 4 * 128 + 9 }, (gint[4]){ 128 });
  g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));
  assert_rotated (cropped, &info, output, GST_VIDEO_ORIENTATION_90R);
  fail_unless (gst_buffer_get_video_crop_meta (output) == NULL);
}
GST_END_TEST;

GST_START_TEST (test_pointer_reaches_upstream_on_the_same_pixel)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose");
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 96, 70);

  for (guint direction = 0; direction < N_DIRECTIONS; direction++) {
    guint pixel[] = { 12, 31 };
    gdouble x = 0;
    gdouble y = 0;

    g_object_set (rig->element, "video-direction", direction, NULL);
    gst_buffer_unref (rig_process (rig, random_buffer (info.size)));
    gst_harness_push_upstream_event (rig->harness,
        gst_navigation_event_new_mouse_move (12.5, 31.5, 0));
    while (gst_harness_upstream_events_in_queue (rig->harness) > 0) {
      g_autoptr (GstEvent) event =
          gst_harness_pull_upstream_event (rig->harness);

      if (GST_EVENT_TYPE (event) == GST_EVENT_NAVIGATION)
        gst_navigation_event_get_coordinates (event, &x, &y);
    }
    source_of (direction, 96, 70, &pixel[0], &pixel[1]);
    assert_equals_float (x, pixel[0] + 0.5);
    assert_equals_float (y, pixel[1] + 0.5);
  }
}
GST_END_TEST;

GST_START_TEST (test_late_frames_are_dropped_before_any_work)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose");
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 96, 70);

  gst_harness_push_upstream_event (rig->harness,
      gst_event_new_qos (GST_QOS_TYPE_UNDERFLOW, 1.5, 0, GST_SECOND * 3 / 2));
  for (guint i = 0; i < 3; i++) {
    GstBuffer *input = random_buffer (info.size);

    GST_BUFFER_PTS (input) = i * GST_SECOND;
    assert_equals_int (gst_harness_push (rig->harness, input), GST_FLOW_OK);
  }

  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (rig->bus, GST_MESSAGE_QOS);
  fail_unless (message != NULL);
  assert_equals_int (gst_harness_buffers_received (rig->harness), 1);
  assert_equals_uint64 (stat_of (rig->element, "buffers"), 1);
}
GST_END_TEST;

GST_START_TEST (test_change_that_downstream_cannot_take_is_refused)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose video-direction=180");
  GstVideoOrientationMethod direction;

  gst_harness_set_sink_caps_str (rig->harness,
      "video/x-raw,width=96,height=70");
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 96, 70);
  g_object_set (rig->element, "video-direction", GST_VIDEO_ORIENTATION_90R,
      NULL);
  if (__i__ == 1)
    set_caps (rig, "format=RGBA,width=96,height=70");
  check_rotation (rig, &info, LAYOUT_PLAIN, GST_VIDEO_ORIENTATION_180);
  expect_message (rig->bus, GST_MESSAGE_WARNING, "downstream does not take");
  g_object_get (rig->element, "video-direction", &direction, NULL);
  assert_equals_int (direction, GST_VIDEO_ORIENTATION_180);
  fail_unless (GST_IS_VIDEO_DIRECTION (rig->element));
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
  g_autoptr (GstBuffer) rotated = rig_process (rig, gst_buffer_copy (input));
  gst_video_info_set_format (&cropped, GST_VIDEO_FORMAT_RGBA, 32, 70);
  assert_rotated (upright, &cropped, rotated, GST_VIDEO_ORIENTATION_90R);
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

/* A square frame keeps its caps. */
GST_START_TEST (test_change_to_rotating_fields_by_90_degrees_is_an_error)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose video-direction=horiz");
  const GstVideoInfo info = set_caps (rig,
      __i__ == 0
          ? INTERLACED "height=48"
          : "format=GRAY8,interlace-mode=interleaved,width=64,height=64");

  gst_buffer_unref (rig_process (rig, random_buffer (info.size)));
  g_object_set (rig->element, "video-direction", GST_VIDEO_ORIENTATION_90R,
      NULL);
  assert_equals_int (gst_harness_push (rig->harness, random_buffer (info.size)),
      GST_FLOW_NOT_NEGOTIATED);
  expect_message (rig->bus, GST_MESSAGE_ERROR, "deinterlace");
}
GST_END_TEST;

GST_START_TEST (test_what_cannot_be_rotated_is_refused)
{
  expect_launch_error ("deinterlace",
      "videotestsrc ! video/x-raw,interlace-mode=interleaved ! cltranspose ! "
      "fakesink");
  for (guint height = 486; height <= 487; height++)
    expect_launch_error ("wrong field",
        "videotestsrc ! " RAW INTERLACED
        "height=%u ! cltranspose video-direction=vert ! fakesink",
        height);
  expect_launch_error ("quincunx",
      "fakesrc ! " RAW VIEWS "side-by-side-quincunx ! cltranspose ! fakesink");
  expect_launch_error ("custom",
      "videotestsrc ! cltranspose video-direction=custom ! fakesink");
}
GST_END_TEST;

GST_START_TEST (test_method_has_the_names_of_videoflip)
{
  g_autoptr (GstElement) ours = gst_element_factory_make ("cltranspose", NULL);
  g_autoptr (GstElement) theirs = gst_element_factory_make ("videoflip", NULL);
  const GEnumClass *methods = G_PARAM_SPEC_ENUM (
      g_object_class_find_property (G_OBJECT_GET_CLASS (theirs), "method"))
                                  ->enum_class;

  assert_equals_int (methods->n_values, N_DIRECTIONS + 1);
  for (guint i = 0; i < methods->n_values; i++) {
    gint direction = -1;
    gint expected = -2;

    gst_util_set_object_arg (G_OBJECT (ours), "method",
        methods->values[i].value_nick);
    g_object_set (theirs, "method", methods->values[i].value, NULL);
    g_object_get (ours, "video-direction", &direction, NULL);
    g_object_get (theirs, "video-direction", &expected, NULL);
    assert_equals_int (direction, expected);
  }
}
GST_END_TEST;

static Suite *
transposestream_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("transposestream", &suite);

  tcase_add_test (tcase, test_default_transposes_and_inverts_the_aspect_ratio);
  tcase_add_test (tcase, test_output_caps_describe_the_rotated_picture);
  tcase_add_test (tcase, test_ranges_and_lists_swap_in_a_query);
  tcase_add_test (tcase, test_flips_keep_the_earlier_field_first);
  tcase_add_test (tcase, test_regions_and_crop_move_with_the_picture);
  tcase_add_test (tcase, test_region_past_the_edge_is_clipped);
  tcase_add_test (tcase, test_crop_that_the_caps_already_count_is_applied);
  tcase_add_test (tcase, test_pointer_reaches_upstream_on_the_same_pixel);
  tcase_add_test (tcase, test_late_frames_are_dropped_before_any_work);
  tcase_add_loop_test (tcase,
      test_change_that_downstream_cannot_take_is_refused, 0, 2);
  tcase_add_loop_test (tcase,
      test_change_to_rotating_fields_by_90_degrees_is_an_error, 0, 2);
  tcase_add_test (tcase, test_crop_is_not_left_to_a_passthrough_that_may_end);
  tcase_add_test (tcase, test_interlaced_frame_of_a_mixed_stream_is_refused);
  tcase_add_test (tcase, test_what_cannot_be_rotated_is_refused);
  tcase_add_test (tcase, test_method_has_the_names_of_videoflip);
  return suite;
}

GST_CHECK_MAIN (transposestream)
