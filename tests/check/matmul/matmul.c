/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* clmatmul on tensors: its properties, its output stream and its errors. */

#include <glib/gstdio.h>
#include <gst/controller/controller.h>

#include "products.h"

/* Multiplies the rows 1,2 and 3,4, to get exactly these numbers. */
#define assert_product(rig, ...) \
  assert_product_is (rig, 0, (const gfloat[]){ __VA_ARGS__ }, \
      sizeof ((const gfloat[]){ __VA_ARGS__ }))

static void
assert_product_is (Rig *rig, GstClockTime time, const gfloat *expected,
    gsize size)
{
  static const gfloat a[] = { 1, 2, 3, 4 };
  GstBuffer *input = gst_buffer_new_memdup (a, sizeof a);

  if (!gst_pad_has_current_caps (rig->harness->srcpad))
    gst_harness_set_src_caps_str (rig->harness, TENSOR_CAPS ("float32", "2:2"));
  GST_BUFFER_PTS (input) = time;
  g_autoptr (GstBuffer) output = rig_process (rig, input);
  gst_check_buffer_data (output, expected, size);
}

static void
assert_output_dimensions (Rig *rig, const gchar *dimensions)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->sinkpad);

  assert_equals_string (gst_structure_get_string (gst_caps_get_structure (caps,
                                                      0),
                            "dimensions"),
      dimensions);
}

GST_START_TEST (test_b_changes_while_playing)
{
  let_device_close ();
  g_autoptr (Rig) rig = rig_new ("clmatmul matrix=\"1,0;0,1\"");

  assert_product (rig, 1, 2, 3, 4);
  const guint64 built = stat_of (rig->element, "programs-built");

  g_object_set (rig->element, "matrix", "[[0,2],[1,0]]", NULL);
  g_object_set (rig->element, "matrix", "1,2;x", NULL);
  expect_message (rig->bus, GST_MESSAGE_WARNING, "\"x\" is not a number");
  assert_product (rig, 2, 2, 4, 6);
  g_object_set (rig->element, "alpha", -2.0, "bias", "10,20", NULL);
  assert_product (rig, 6, 16, 2, 8);
  g_object_set (rig->element, "alpha", 1.0, "bias", NULL, "transpose-b", TRUE,
      NULL);
  assert_product (rig, 4, 1, 8, 3);
  assert_equals_uint64 (stat_of (rig->element, "programs-built"), built);

  g_object_set (rig->element, "matrix", "1 4; 2 5; 3 6", NULL);
  g_object_set (rig->element, "matrix", NULL, NULL);
  assert_product (rig, 9, 12, 15, 19, 26, 33);
  assert_output_dimensions (rig, "3:2");
}
GST_END_TEST;

GST_START_TEST (test_every_property_works_from_a_launch_line)
{
  g_autoptr (Rig) rig =
      rig_new ("clmatmul bias=1;2 precision=split transpose-a=true alpha=0.5 "
               "transpose-b=true matrix=2,0;4,2");

  assert_product (rig, 2, 7, 3, 10);
}
GST_END_TEST;

GST_START_TEST (test_change_that_does_not_fit_leaves_the_last_that_did)
{
  static const gchar *const cases[][4] = {
    { "matrix", "1;2;3", "1;10", "A is 2x2 and B is 3x1" },
    { "bias", "1,2,3", "", "bias has 3 numbers" },
    { "transpose-b", "true", "false", "A is 2x2 and B is 2x1" },
    { "matrix", "1,2;3,4", "1;10", "does not take" },
  };
  g_autoptr (Rig) rig = rig_new ("clmatmul matrix=1;10");

  gst_harness_set_sink_caps_str (rig->harness, TENSOR_CAPS ("float32", "1:2"));
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_object_set (rig->element, "alpha", 1.0, NULL);
    assert_product (rig, 21, 43);
    gst_util_set_object_arg (G_OBJECT (rig->element), cases[i][0], cases[i][1]);
    assert_product (rig, 21, 43);
    expect_message (rig->bus, GST_MESSAGE_WARNING, cases[i][3]);
    g_object_set (rig->element, "alpha", 2.0, NULL);
    assert_product (rig, 42, 86);
    gst_util_set_object_arg (G_OBJECT (rig->element), cases[i][0], cases[i][2]);
  }
}
GST_END_TEST;

GST_START_TEST (test_matrix_and_bias_wait_for_each_other)
{
  g_autoptr (Rig) rig = rig_new ("clmatmul matrix=1;10 bias=100");

  assert_product (rig, 121, 143);
  g_object_set (rig->element, "matrix", "1,0;0,1", NULL);
  assert_product (rig, 121, 143);
  expect_message (rig->bus, GST_MESSAGE_WARNING, "bias has 1");
  g_object_set (rig->element, "bias", "10,20", NULL);
  assert_product (rig, 11, 22, 13, 24);

  g_object_set (rig->element, "bias", "5", "matrix", "2,0;0,2", NULL);
  assert_product (rig, 12, 24, 16, 28);
  expect_message (rig->bus, GST_MESSAGE_WARNING, "bias has 1");
  g_object_set (rig->element, "matrix", "1;1", NULL);
  assert_product (rig, 8, 12);
}
GST_END_TEST;

GST_START_TEST (test_alpha_follows_a_controller)
{
  g_autoptr (Rig) rig = rig_new ("clmatmul matrix=1;10");
  g_autoptr (GstControlSource) source = gst_interpolation_control_source_new ();

  g_object_set (source, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  for (guint i = 0; i < 2; i++)
    gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (source),
        4 * GST_SECOND * i, 4 * i);
  gst_object_add_control_binding (GST_OBJECT (rig->element),
      gst_direct_control_binding_new_absolute (GST_OBJECT (rig->element),
          "alpha", source));

  for (guint i = 1; i < 4; i++) {
    const gfloat expected[] = { 21.0F * (gfloat) i, 43.0F * (gfloat) i };

    assert_product_is (rig, i * GST_SECOND, expected, sizeof expected);
  }
}
GST_END_TEST;

GST_START_TEST (test_file_with_a_batch_has_a_b_for_each_entry)
{
  static const gfloat a[] = { 1, 2, 3, 4 };
  static const gfloat expected[] = { 21, 4300 };
  g_autofree gchar *path =
      save_npy ((const gdouble[]){ 1, 10, 100, 1000 }, 4, "2, 2, 1");
  g_autoptr (Rig) rig = rig_new ("clmatmul matrix-location=%s", path);

  g_unlink (path);
  gst_harness_set_src_caps_str (rig->harness, TENSOR_CAPS ("float32", "2:1:2"));
  g_autoptr (GstBuffer) output =
      rig_process (rig, gst_buffer_new_memdup (a, sizeof a));
  gst_check_buffer_data (output, expected, sizeof expected);

  gst_harness_set_src_caps_str (rig->harness, TENSOR_CAPS ("float32", "2:1:3"));
  expect_message (rig->bus, GST_MESSAGE_ERROR, "A is 3x1x2 and B is 2x2x1");
}
GST_END_TEST;

GST_START_TEST (test_float64_without_the_device_for_it_is_named)
{
  lower_limits ("fp64=0");
  g_autoptr (Rig) rig = rig_new ("clmatmul matrix=1");

  gst_harness_set_src_caps_str (rig->harness, TENSOR_CAPS ("float64", "1:1"));
  expect_message (rig->bus, GST_MESSAGE_ERROR, "A is float64, which");
}
GST_END_TEST;

GST_START_TEST (test_batch_times_a_vector_file)
{
  static const gfloat a[] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12 };
  static const gdouble b[] = { 1, 10, 100 };
  static const gfloat expected[] = { 321, 654, 987, 1320 };
  g_autofree gchar *path = save_npy (b, 3, "3,");
  g_autoptr (Rig) rig = rig_new ("clmatmul matrix-location=%s", path);

  g_unlink (path);
  gst_harness_set_src_caps_str (rig->harness,
      TENSOR_CAPS ("float32", "3:2:2:1"));
  g_autoptr (GstBuffer) output =
      rig_process (rig, gst_buffer_new_memdup (a, sizeof a));
  gst_check_buffer_data (output, expected, sizeof expected);
  assert_output_dimensions (rig, "1:2:2:1");
}
GST_END_TEST;

static GstEvent *
pull_event_of_type (Rig *rig, GstEventType type)
{
  for (;;) {
    GstEvent *event = gst_harness_pull_event (rig->harness);

    fail_unless (event != NULL, "no %s event", gst_event_type_get_name (type));
    if (GST_EVENT_TYPE (event) == type)
      return event;
    gst_event_unref (event);
  }
}

GST_START_TEST (test_output_follows_the_stream_of_a)
{
  g_autoptr (Rig) rig = rig_new ("clmatmul matrix=2");
  g_autoptr (GstCaps) reference =
      gst_caps_new_empty_simple ("timestamp/x-test");
  GstBuffer *input = gst_buffer_new_memdup (&(gfloat){ 3 }, sizeof (gfloat));
  GstSegment segment;

  gst_harness_set_src_caps_str (rig->harness, TENSOR_CAPS ("float32", "1:1"));
  gst_segment_init (&segment, GST_FORMAT_TIME);
  segment.start = segment.time = segment.position = 10 * GST_SECOND;
  gst_harness_push_event (rig->harness, gst_event_new_segment (&segment));
  gst_harness_push_event (rig->harness,
      gst_event_new_tag (gst_tag_list_new (GST_TAG_TITLE, "A", NULL)));
  gst_harness_push_event (rig->harness,
      gst_event_new_gap (10 * GST_SECOND, GST_SECOND));

  GST_BUFFER_PTS (input) = 11 * GST_SECOND;
  GST_BUFFER_DURATION (input) = GST_SECOND;
  GST_BUFFER_FLAG_SET (input, GST_BUFFER_FLAG_MARKER);
  gst_buffer_add_reference_timestamp_meta (input, reference, 42, 0);
  g_autoptr (GstBuffer) output = rig_process (rig, input);
  assert_equals_uint64 (GST_BUFFER_PTS (output), 11 * GST_SECOND);
  assert_equals_uint64 (GST_BUFFER_DURATION (output), GST_SECOND);
  fail_unless (GST_BUFFER_FLAG_IS_SET (output, GST_BUFFER_FLAG_MARKER));
  fail_unless (
      gst_buffer_get_reference_timestamp_meta (output, reference) != NULL);
  gst_harness_push_event (rig->harness, gst_event_new_eos ());

  /* The harness has sent one of its own. */
  gst_event_unref (pull_event_of_type (rig, GST_EVENT_SEGMENT));
  g_autoptr (GstEvent) sent = pull_event_of_type (rig, GST_EVENT_SEGMENT);
  gst_event_copy_segment (sent, &segment);
  assert_equals_uint64 (segment.start, 10 * GST_SECOND);
  static const GstEventType rest[] = { GST_EVENT_TAG, GST_EVENT_GAP,
    GST_EVENT_EOS };
  for (guint i = 0; i < G_N_ELEMENTS (rest); i++) {
    g_autoptr (GstEvent) event = gst_harness_pull_event (rig->harness);

    assert_equals_int (GST_EVENT_TYPE (event), rest[i]);
  }
}
GST_END_TEST;

static void
pass_event (Rig *rig, GstEvent *event)
{
  gst_harness_push_event (rig->harness, gst_event_ref (event));
  g_autoptr (GstEvent) sent = gst_harness_pull_event (rig->harness);

  fail_unless (sent == event, "%s did not come next",
      GST_EVENT_TYPE_NAME (event));
  gst_event_unref (event);
}

GST_START_TEST (test_each_stream_and_segment_of_a_leaves_once)
{
  g_autoptr (Rig) rig = rig_new ("clmatmul matrix=1;10");
  GstSegment segment;

  assert_product (rig, 21, 43);
  assert_equals_int (gst_harness_events_received (rig->harness), 3);
  gst_event_unref (pull_event_of_type (rig, GST_EVENT_SEGMENT));

  gst_segment_init (&segment, GST_FORMAT_TIME);
  pass_event (rig, gst_event_new_stream_start ("next"));
  pass_event (rig, gst_event_new_segment (&segment));
  assert_product (rig, 21, 43);
  pass_event (rig, gst_event_new_flush_start ());
  pass_event (rig, gst_event_new_flush_stop (TRUE));
  pass_event (rig, gst_event_new_segment (&segment));
  assert_product (rig, 21, 43);
  assert_equals_int (gst_harness_events_in_queue (rig->harness), 0);
}
GST_END_TEST;

GST_START_TEST (test_output_goes_on_when_it_is_linked_again)
{
  g_autoptr (Rig) rig = rig_new ("clmatmul matrix=1;10");
  g_autoptr (GstPad) pad = gst_pad_get_peer (rig->harness->sinkpad);
  g_autoptr (GstQuery) drain = gst_query_new_drain ();
  GstFlowReturn flow = GST_FLOW_OK;

  assert_product (rig, 21, 43);
  gst_pad_unlink (pad, rig->harness->sinkpad);
  while (flow == GST_FLOW_OK)
    flow = gst_harness_push (rig->harness,
        gst_buffer_new_wrapped (g_malloc0 (16), 16));
  assert_equals_int (flow, GST_FLOW_NOT_LINKED);

  gst_pad_peer_query (rig->harness->srcpad, drain);
  gst_pad_link (pad, rig->harness->sinkpad);
  assert_product (rig, 21, 43);
}
GST_END_TEST;

#define BYTES_SOURCE(size, dimensions) \
  "fakesrc num-buffers=2 sizetype=fixed filltype=zero sizemax=" size \
  " ! " TENSOR_CAPS ("float32", dimensions)

GST_START_TEST (test_stream_in_bytes_is_taken)
{
  g_autoptr (GstElement) pipeline = run_launch (
      BYTES_SOURCE ("24", "2:3") " ! clmatmul name=m matrix=1;2 ! fakesink");
  g_autoptr (GstElement) element =
      gst_bin_get_by_name (GST_BIN (pipeline), "m");

  assert_equals_uint64 (stat_of (element, "buffers"), 2);
}
GST_END_TEST;

GST_START_TEST (test_seek_is_done_or_refused_and_the_stream_goes_on)
{
  g_autofree gchar *path = write_temporary ("1,2", -1);
  g_autofree gchar *file = g_strdup_printf ("filesrc location=%s", path);
  const gchar *const sources[] = { file,
    "videotestsrc num-buffers=9 ! video/x-raw,format=GRAY8,width=2,height=2" };

  for (gint seekable = 0; seekable < 2; seekable++) {
    g_autofree gchar *line = g_strconcat (sources[seekable],
        " ! matrixparse type=float32 ! clmatmul matrix=1;2 ! fakesink", NULL);
    g_autoptr (GstElement) pipeline = gst_parse_launch (line, NULL);

    gst_element_set_state (pipeline, GST_STATE_PAUSED);
    gst_element_get_state (pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
    assert_equals_int (gst_element_seek_simple (pipeline, GST_FORMAT_TIME,
                           GST_SEEK_FLAG_FLUSH, GST_SECOND),
        seekable);
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    expect_message (GST_ELEMENT_BUS (pipeline), GST_MESSAGE_EOS, "");
    gst_element_set_state (pipeline, GST_STATE_NULL);
  }
  g_unlink (path);
}
GST_END_TEST;

GST_START_TEST (test_refusal_of_the_only_product_is_an_error)
{
  g_autofree gchar *path = write_temporary ("1,2", -1);

  expect_launch_error ("data stream error",
      "filesrc location=%s ! matrixparse type=float32 ! clmatmul matrix=1;2",
      path);
  g_unlink (path);
}
GST_END_TEST;

GST_START_TEST (test_faults_are_named)
{
  static const gchar *const cases[][2] = {
    { BYTES_SOURCE ("24", "2:3") " ! clmatmul", "no matrix B" },
    { BYTES_SOURCE ("24", "2:3") " ! clmatmul matrix=1,2;3",
        "matrix: At line 1, column 6" },
    { BYTES_SOURCE ("24", "2:3") " ! clmatmul matrix-location=/no/such.npy",
        "/no/such.npy" },
    { BYTES_SOURCE ("24", "2:3") " ! clmatmul matrix=1;2;3",
        "A is 3x2 and B is 3x1" },
    { BYTES_SOURCE ("20", "2:3") " ! clmatmul matrix=1;2",
        "20 bytes, but its caps call for 24" },
    { BYTES_SOURCE ("24", "2:3") " ! clmatmul matrix=1;2 tile-size=4096",
        "or less" },
    { BYTES_SOURCE ("24",
          "2:3") " ! clmatmul matrix=1;2 ! " TENSOR_CAPS ("float32", "9:9"),
        "does not take" },
    { BYTES_SOURCE ("24", "2:3") " ! clmatmul matrix=1,2", "with transpose-b" },
    { BYTES_SOURCE ("24", "2:3") " ! clmatmul matrix=1;2 bias=1,2",
        "bias has 2 numbers, but the product has 1" },
    { BYTES_SOURCE ("24", "2:3") " ! clmatmul matrix=1;2 bias=1,2;3,4",
        "bias: It is a matrix of 2x2" },
    { "fakesrc ! " TENSOR_CAPS ("int32", "2:3") " ! clmatmul matrix=1;2",
        "only floating point" },
    { "fakesrc ! clmatmul matrix=1", "without caps" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    expect_launch_error (cases[i][1], "%s ! fakesink", cases[i][0]);
}
GST_END_TEST;

static Suite *
matmul_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("matmul", &suite);

  tcase_add_test (tcase, test_every_property_works_from_a_launch_line);
  tcase_add_test (tcase,
      test_change_that_does_not_fit_leaves_the_last_that_did);
  tcase_add_test (tcase, test_matrix_and_bias_wait_for_each_other);
  tcase_add_test (tcase, test_each_stream_and_segment_of_a_leaves_once);
  tcase_add_test (tcase, test_output_goes_on_when_it_is_linked_again);
  tcase_add_test (tcase, test_alpha_follows_a_controller);
  tcase_add_test (tcase, test_file_with_a_batch_has_a_b_for_each_entry);
  tcase_add_test (tcase, test_float64_without_the_device_for_it_is_named);
  tcase_add_test (tcase, test_b_changes_while_playing);
  tcase_add_test (tcase, test_batch_times_a_vector_file);
  tcase_add_test (tcase, test_output_follows_the_stream_of_a);
  tcase_add_test (tcase, test_stream_in_bytes_is_taken);
  tcase_add_test (tcase, test_seek_is_done_or_refused_and_the_stream_goes_on);
  tcase_add_test (tcase, test_refusal_of_the_only_product_is_an_error);
  tcase_add_test (tcase, test_faults_are_named);

  return suite;
}

GST_CHECK_MAIN (matmul)
