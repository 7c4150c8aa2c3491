/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* matrixparse and matrixenc. */

#include <glib/gstdio.h>
#include <math.h>

#include "frames.h"

static void
push_text (Rig *rig, const gchar *text)
{
  gst_harness_set_src_caps_str (rig->harness, "text/plain");
  assert_equals_int (gst_harness_push (rig->harness,
                         gst_buffer_new_memdup (text, strlen (text))),
      GST_FLOW_OK);
  gst_harness_push_event (rig->harness, gst_event_new_eos ());
}

static void
assert_output_caps (Rig *rig, const gchar *text)
{
  g_autoptr (GstCaps) expected = gst_caps_from_string (text);
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->sinkpad);

  gst_check_caps_equal (caps, expected);
}

GST_START_TEST (test_text_is_float64_and_untimed)
{
  static const gdouble expected[] = { 0.1, 2, 3, 4, 5, 6 };
  g_autoptr (Rig) rig = rig_new ("matrixparse");

  push_text (rig, "0.1,2,3\n4,5,6\n");
  g_autoptr (GstBuffer) output = gst_harness_pull (rig->harness);
  gst_check_buffer_data (output, expected, sizeof expected);
  assert_output_caps (rig, TENSOR_CAPS ("float64", "3:2"));
  fail_if (GST_BUFFER_PTS_IS_VALID (output));
}
GST_END_TEST;

GST_START_TEST (test_narrowing_for_downstream_warns)
{
  g_autoptr (Rig) rig = rig_new ("matrixparse");

  gst_harness_set_sink_caps_str (rig->harness,
      TENSOR_CAPS ("float32", "2:1:1:1"));
  push_text (rig, "0.1,2");
  expect_message (rig->bus, GST_MESSAGE_WARNING, "narrowed to float32");
  assert_output_caps (rig, TENSOR_CAPS ("float32", "2:1:1:1"));
}
GST_END_TEST;

GST_START_TEST (test_properties_convert_and_time)
{
  static const guint8 expected[] = { 11, 255 };
  g_autoptr (Rig) rig = rig_new ("matrixparse type=uint8 scale=10 offset=1 "
                                 "framerate=4/1 skip-rows=1 skip-columns=1");

  push_text (rig, "title\nx 1 30\n");
  g_autoptr (GstBuffer) output = gst_harness_pull (rig->harness);
  gst_check_buffer_data (output, expected, sizeof expected);
  assert_equals_uint64 (GST_BUFFER_PTS (output), 0);
  assert_equals_uint64 (GST_BUFFER_DURATION (output), GST_SECOND / 4);
}
GST_END_TEST;

GST_START_TEST (test_arrays_back_to_back_keep_their_shapes)
{
  static const gint16 numbers[] = { 1, -2, 3, 4, 5, 6 };
  static const gchar *const caps[] = { TENSOR_CAPS ("int16", "3:2"),
    TENSOR_CAPS ("uint8", "2:3:2") };
  g_autoptr (Rig) rig = rig_new ("matrixenc ! matrixparse");

  for (guint i = 0; i < G_N_ELEMENTS (caps); i++) {
    gst_harness_set_src_caps_str (rig->harness, caps[i]);
    g_autoptr (GstBuffer) output =
        rig_process (rig, gst_buffer_new_memdup (numbers, sizeof numbers));
    gst_check_buffer_data (output, numbers, sizeof numbers);
    assert_output_caps (rig, caps[i]);
  }
}
GST_END_TEST;

GST_START_TEST (test_csv_has_short_digits_and_whole_integers)
{
  static const gfloat floats[] = { 0.1F, -2, 1e20F, 0 };
  static const gint64 integers[] = { G_MININT64, G_MAXINT64 };
  const gchar *float_text = "0.1,-2\n1e+20,0\n";
  const gchar *integer_text = "-9223372036854775808,9223372036854775807\n";
  g_autoptr (Rig) rig = rig_new ("matrixenc format=csv");

  gst_harness_set_src_caps_str (rig->harness, TENSOR_CAPS ("float32", "2:2"));
  g_autoptr (GstBuffer) first =
      rig_process (rig, gst_buffer_new_memdup (floats, sizeof floats));
  gst_check_buffer_data (first, float_text, strlen (float_text));

  gst_harness_set_src_caps_str (rig->harness, TENSOR_CAPS ("int64", "2"));
  g_autoptr (GstBuffer) second =
      rig_process (rig, gst_buffer_new_memdup (integers, sizeof integers));
  gst_check_buffer_data (second, integer_text, strlen (integer_text));
}
GST_END_TEST;

GST_START_TEST (test_video_loses_its_padding_and_keeps_its_time)
{
  static const guint8 rows[] = { 1, 2, 3, 99, 4, 5, 6, 99 };
  static const gfloat expected[] = { 0.5F, 1, 1.5F, 2, 2.5F, 3 };
  static const struct
  {
    const gchar *format;
    guint width;
    const gchar *caps;
  } cases[] = { { "GRAY8", 3, TENSOR_CAPS ("float32", "3:2") },
    { "RGB", 1, TENSOR_CAPS ("float32", "3:1:2") } };
  g_autoptr (Rig) rig = rig_new ("matrixparse type=float32 scale=0.5");

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    GstBuffer *input = gst_buffer_new_memdup (rows, sizeof rows);

    set_video_caps (rig, cases[i].format, cases[i].width, 2);
    GST_BUFFER_PTS (input) = 7 * GST_SECOND;
    g_autoptr (GstBuffer) output = rig_process (rig, input);
    gst_check_buffer_data (output, expected, sizeof expected);
    assert_output_caps (rig, cases[i].caps);
    assert_equals_uint64 (GST_BUFFER_PTS (output), 7 * GST_SECOND);
  }
}
GST_END_TEST;

GST_START_TEST (test_video_is_rounded_and_saturated)
{
  static const gfloat numbers[] = { -3, 0.6F, 254.4F, 1e9F, NAN, 7 };
  static const guint8 rows[] = { 0, 1, 254, 0, 255, 0, 7, 0 };
  g_autoptr (Rig) rig = rig_new ("matrixenc format=video");

  for (guint rgb = 0; rgb < 2; rgb++) {
    gst_harness_set_src_caps_str (rig->harness,
        rgb ? TENSOR_CAPS ("float32", "3:1:2")
            : TENSOR_CAPS ("float32", "3:2"));
    g_autoptr (GstBuffer) output =
        rig_process (rig, gst_buffer_new_memdup (numbers, sizeof numbers));
    gst_check_buffer_data (output, rows, sizeof rows);
    assert_equals_int (output_info (rig).finfo->format,
        rgb ? GST_VIDEO_FORMAT_RGB : GST_VIDEO_FORMAT_GRAY8);
    assert_equals_int (output_info (rig).height, 2);
  }
}
GST_END_TEST;

GST_START_TEST (test_rounding_after_scale_warns)
{
  g_autoptr (Rig) rig = rig_new ("matrixparse scale=0.004");

  set_video_caps (rig, "GRAY8", 4, 1);
  expect_message (rig->bus, GST_MESSAGE_WARNING, "type=float32");
}
GST_END_TEST;

GST_START_TEST (test_faults_are_named)
{
  static const gchar *const cases[][3] = {
    { "", "matrixparse", "without any numbers" },
    { "1,2\n3\n", "matrixparse", "line 2" },
    { "1,2\n3\n", "queue ! matrixparse", "line 2" },
    { "1,2", "matrixparse ! other/tensors,dimensions=2:1", "Write (string)" },
    { "1,2,3,4", TENSOR_CAPS ("uint8", "7:1:1:2") " ! matrixenc format=video",
        "not a video frame" },
    { "1,2", "matrixparse ! matrixenc ! video/x-raw", "format=video" },
    { "1,2",
        "video/x-raw,format=GRAY8,width=4,height=4,framerate=1/1 ! matrixparse",
        "as a frame of 16" },
    { "1,2", "matrixparse ! other/tensors,types=int8", "does not take" },
    { "1,2", TENSOR_CAPS ("uint8", "2:2") " ! matrixenc",
        "3 bytes, but its caps (uint8, 2x2) call for 4" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *path = write_temporary (cases[i][0], -1);

    expect_launch_error (cases[i][2], "filesrc location=%s ! %s ! fakesink",
        path, cases[i][1]);
    g_unlink (path);
  }
  expect_launch_error ("neither",
      "fakesrc sizetype=fixed filltype=zero ! matrixparse ! fakesink");
}
GST_END_TEST;

GST_START_TEST (test_huge_array_leaves_in_pieces_that_one_write_takes)
{
  const gsize size = (gsize) 70000 * 70000;
  g_autoptr (Rig) rig = rig_new ("matrixenc");
  gsize total = 0;

  gst_harness_set_src_caps_str (rig->harness,
      TENSOR_CAPS ("uint8", "70000:70000"));
  assert_equals_int (gst_harness_push (rig->harness, sparse_buffer (size)),
      GST_FLOW_OK);
  while (gst_harness_buffers_in_queue (rig->harness) > 0) {
    g_autoptr (GstBuffer) piece = gst_harness_pull (rig->harness);

    fail_unless (gst_buffer_get_size (piece) <= 0x7ffff000);
    assert_equals_int (GST_BUFFER_FLAG_IS_SET (piece,
                           GST_BUFFER_FLAG_DELTA_UNIT),
        total > 0);
    total += gst_buffer_get_size (piece);
  }
  assert_equals_uint64 (total, 128 + size);
}
GST_END_TEST;

static Suite *
matrixelements_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("matrixelements", &suite);

  tcase_add_test (tcase, test_text_is_float64_and_untimed);
  tcase_add_test (tcase, test_narrowing_for_downstream_warns);
  tcase_add_test (tcase, test_properties_convert_and_time);
  tcase_add_test (tcase, test_arrays_back_to_back_keep_their_shapes);
  tcase_add_test (tcase, test_csv_has_short_digits_and_whole_integers);
  tcase_add_test (tcase, test_video_loses_its_padding_and_keeps_its_time);
  tcase_add_test (tcase, test_video_is_rounded_and_saturated);
  tcase_add_test (tcase, test_rounding_after_scale_warns);
  tcase_add_test (tcase, test_faults_are_named);
  tcase_add_test (tcase, test_huge_array_leaves_in_pieces_that_one_write_takes);
  return suite;
}

GST_CHECK_MAIN (matrixelements)
