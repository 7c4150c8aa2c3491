/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What all OpenCL elements share: devices, plans, statistics and memory. */

#include <gst/controller/controller.h>

#include "filtered.h"

#define FRAME_CAPS "video/x-raw,format=RGBA,width=256,height=128,framerate=30/1"
#define FRAME_SIZE ((guint64) 256 * 128 * 4)
#define SOURCE "videotestsrc num-buffers=5 ! " FRAME_CAPS

/* With their caps. The first N_IN_BANDS can work in bands. */
#define N_IN_BANDS 4
static const gchar *const elements[][2] = {
  { "cltranspose", FRAME_CAPS },
  { "climagefilter", FRAME_CAPS },
  { "clconvertscale crop=8,8,128,64", FRAME_CAPS },
  { "clmatmul matrix=\"1;2\"", TENSOR_CAPS ("float32", "2:16384") },
  { "clpreprocess width=75 height=52", FRAME_CAPS },
  { "clpreprocess width=75 height=52 batch-size=4", FRAME_CAPS },
};

static GstStructure *
query_plan (GstElement *element, const gchar *text)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);
  GstStructure *plan = NULL;

  g_signal_emit_by_name (element, "query-plan", caps, &plan);
  fail_unless (plan != NULL);
  return plan;
}

static void
count_notification (GObject *object, GParamSpec *pspec, guint *count)
{
  (*count)++;
}

GST_START_TEST (test_plan_is_notified_posted_and_predicted)
{
  static const gchar *const strings[] = { "device", "family", "kernel",
    "limited-by", "reason" };
  static const gchar *const numbers[] = { "tile-width", "tile-height",
    "work-group-size", "work-group-size-limit", "local-memory-limit",
    "register-limit" };
  g_autoptr (Rig) rig = rig_new ("%s", elements[__i__][0]);
  g_autoptr (GstStructure) predicted =
      query_plan (rig->element, elements[__i__][1]);
  guint notifications = 0;

  g_signal_connect (rig->element, "notify::plan",
      G_CALLBACK (count_notification), &notifications);
  gst_harness_set_src_caps_str (rig->harness, elements[__i__][1]);
  for (guint i = 0; i < 3; i++)
    gst_buffer_unref (rig_process (rig, random_buffer (FRAME_SIZE)));

  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (rig->bus, GST_MESSAGE_ELEMENT);
  fail_unless (message != NULL && gst_message_has_name (message, "cl-plan"));
  fail_unless (
      gst_structure_is_equal (gst_message_get_structure (message), predicted));
  assert_equals_int (notifications, 1);
  for (guint i = 0; i < G_N_ELEMENTS (strings); i++) {
    fail_unless (plan_string (rig->element, strings[i])[0] != '\0');
    fail_unless (plan_uint (rig->element, numbers[i]) > 0);
  }
  assert_equals_uint64 (stat_of (rig->element, "buffers"), 3);
  /* A second one packs a product's B, or computes a batch's weights. */
  assert_equals_uint64 (stat_of (rig->element, "programs-built"),
      g_regex_match_simple ("clmatmul|batch-size", elements[__i__][0], 0, 0)
          ? 2
          : 1);
}
GST_END_TEST;

GST_START_TEST (test_query_plan_names_what_stands_in_the_way)
{
  g_auto (GStrv) parts = g_strsplit (elements[__i__][1], ",", 2);
  g_autofree gchar *on_device = g_strjoinv ("(memory:CLMemory),", parts);

  lower_limits ("max-alloc=100000");
  g_autoptr (Rig) rig = rig_new ("%s", elements[__i__][0]);
  g_autoptr (GstStructure) too_large = query_plan (rig->element, on_device);
  g_autoptr (GstStructure) in_bands =
      query_plan (rig->element, elements[__i__][1]);
  g_autoptr (GstStructure) unfit = query_plan (rig->element, "audio/x-opus");

  assert_contains (gst_structure_get_string (too_large, "error"),
      "131072 bytes");
  assert_contains (gst_structure_get_string (too_large, "error"), "is 100000");
  fail_unless (gst_structure_has_field (in_bands,
      __i__ < N_IN_BANDS ? "bands" : "error"));
  assert_contains (gst_structure_get_string (unfit, "error"), "caps");
}
GST_END_TEST;

GST_START_TEST (test_second_element_compiles_nothing)
{
  g_autoptr (GstElement) pipeline =
      run_launch (SOURCE " ! cltranspose name=a ! cltranspose name=b "
                         "video-direction=90l ! fakesink");

  assert_equals_uint64 (stat_in (pipeline, "a", "programs-built") +
          stat_in (pipeline, "b", "programs-built"),
      1);
}
GST_END_TEST;

static const gchar *const chains[] = {
  SOURCE " ! cltranspose name=a ! climagefilter name=b ! cltranspose name=c",
  SOURCE
  " ! climagefilter name=a sampling=image ! queue ! climagefilter name=b "
  "sampling=image ! tee ! cltranspose video-direction=identity ! cltranspose "
  "name=c",
  SOURCE
  " ! cltranspose name=a ! tee name=t ! queue ! cltranspose name=b ! "
  "video/x-raw(memory:CLMemory) ! fakesink t. ! queue ! cltranspose name=c",
  SOURCE " ! cltranspose name=a ! video/x-raw(memory:CLMemory) ! climagefilter "
         "name=b ! cltranspose name=c",
  "fakesrc num-buffers=5 sizetype=fixed filltype=zero sizemax=131072 "
  "! " TENSOR_CAPS ("float32",
      "16384:2") " ! cltranspose name=a ! clmatmul name=b matrix=1,2;3,4 ! "
                 "cltranspose name=c",
};

GST_START_TEST (test_chain_uploads_once_and_downloads_once)
{
  skip_if_beyond_device (chains[__i__]);

  lower_limits ("unified-memory=0");
  g_autoptr (GstElement) pipeline = run_launch ("%s ! fakesink", chains[__i__]);

  for (const gchar *name = "abc"; *name != '\0'; name++) {
    const gchar element[] = { *name, '\0' };

    assert_equals_uint64 (stat_in (pipeline, element, "bytes-uploaded"),
        *name == 'a' ? 5 * FRAME_SIZE : 0);
    assert_equals_uint64 (stat_in (pipeline, element, "bytes-downloaded"),
        *name == 'c' ? 5 * FRAME_SIZE : 0);
  }
}
GST_END_TEST;

GST_START_TEST (test_shared_host_memory_is_not_copied)
{
  g_setenv ("GST_CL_LIMITS", "", TRUE);
  g_autoptr (Rig) rig = rig_new ("cltranspose");
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 256, 128);
  g_autoptr (GstBuffer) input = random_buffer (info.size);
  g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));

  assert_rotated (input, &info, output, GST_VIDEO_ORIENTATION_UL_LR);
  const guint64 copied = stat_of (rig->element, "bytes-uploaded") +
      stat_of (rig->element, "bytes-downloaded");
  const gboolean on_host =
      g_str_equal (plan_string (rig->element, "family"), "cpu");
  fail_unless (copied <= (on_host ? 0 : 2 * info.size));
}
GST_END_TEST;

GST_START_TEST (test_input_is_let_go_without_another_buffer)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose");
  g_autoptr (GstBuffer) input =
      random_buffer (set_video_caps (rig, "RGBA", 1024, 1024).size);

  gst_buffer_unref (rig_process (rig, gst_buffer_ref (input)));
  for (guint i = 0; i < 60000 && !gst_buffer_is_writable (input); i++)
    g_usleep (1000);
  fail_unless (gst_buffer_is_writable (input));
}
GST_END_TEST;

GST_START_TEST (test_change_to_passthrough_hides_padded_rows)
{
  g_autoptr (Rig) rig = rig_new ("climagefilter");
  const GstVideoInfo info = set_video_caps (rig, "I420", 133, 37);
  g_autoptr (GstBuffer) input = random_buffer (info.size);

  gst_buffer_unref (rig_process (rig, lay_out (input, &info, LAYOUT_PADDED)));
  g_object_set (rig->element, "sigma", 0.0, NULL);
  g_autoptr (GstBuffer) output =
      rig_process (rig, lay_out (input, &info, LAYOUT_PADDED));
  fail_unless (gst_buffer_get_video_meta (output) == NULL);
  assert_rotated (input, &info, output, GST_VIDEO_ORIENTATION_IDENTITY);
}
GST_END_TEST;

GST_START_TEST (test_feature_caps_get_cl_memory_even_from_passthrough)
{
  static const gchar *const idle[] = { "cltranspose video-direction=identity",
    "climagefilter sigma=0", "clconvertscale" };

  for (guint i = 0; i < G_N_ELEMENTS (idle); i++) {
    g_autoptr (Rig) rig = rig_new ("%s", idle[i]);

    gst_harness_set_sink_caps_str (rig->harness,
        "video/x-raw(memory:CLMemory)");
    const GstVideoInfo info = set_video_caps (rig, "NV12", 133, 37);
    g_autoptr (GstBuffer) input = random_buffer (info.size);
    g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));
    fail_unless (
        gst_memory_is_type (gst_buffer_peek_memory (output, 0), "CLMemory"));
    assert_rotated (input, &info, output, GST_VIDEO_ORIENTATION_IDENTITY);
  }
}
GST_END_TEST;

GST_START_TEST (test_stock_neighbours_link)
{
  gst_object_unref (
      run_launch (SOURCE " ! cltranspose ! videocrop left=8 ! fakesink"));
  gst_object_unref (
      run_launch (SOURCE " ! videocrop left=8 ! climagefilter ! videoconvert ! "
                         "video/x-raw,format=RGB ! fakesink"));
}
GST_END_TEST;

/* Lowered limits make a second context, which one element is given. */
GST_START_TEST (test_context_of_the_application_is_used_and_shared)
{
  lower_limits ("local-memory=2000");
  g_autoptr (Rig) owner = rig_new ("cltranspose");
  g_autoptr (GstQuery) query = gst_query_new_context ("gst.cl.context");
  GstContext *context = NULL;

  fail_unless (gst_pad_peer_query (owner->harness->srcpad, query));
  gst_query_parse_context (query, &context);

  lower_limits ("");
  g_autoptr (GstElement) pipeline = gst_parse_launch (SOURCE
      " ! cltranspose name=a ! queue ! climagefilter name=b ! fakesink",
      NULL);
  g_autoptr (GstElement) neighbour =
      gst_bin_get_by_name (GST_BIN (pipeline), "a");
  g_autoptr (GstElement) given = gst_bin_get_by_name (GST_BIN (pipeline), "b");

  gst_element_set_context (given, context);
  gst_element_set_state (pipeline, GST_STATE_PAUSED);
  assert_equals_int (gst_element_get_state (pipeline, NULL, NULL,
                         GST_CLOCK_TIME_NONE),
      GST_STATE_CHANGE_SUCCESS);
  assert_equals_int (plan_uint (neighbour, "local-memory-limit"), 2000);
  assert_equals_int (plan_uint (given, "local-memory-limit"), 2000);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
GST_END_TEST;

GST_START_TEST (test_memory_crosses_contexts)
{
  g_autoptr (Rig) first = rig_new ("cltranspose video-direction=horiz");
  lower_limits ("local-memory=30000");
  g_autoptr (Rig) second = rig_new ("cltranspose video-direction=vert");
  const GstVideoInfo info = set_video_caps (first, "I420", 133, 37);
  g_autoptr (GstBuffer) input = random_buffer (info.size);

  set_video_caps (second, "I420", 133, 37);
  g_autoptr (GstBuffer) output =
      rig_process (second, rig_process (first, gst_buffer_ref (input)));
  assert_rotated (input, &info, output, GST_VIDEO_ORIENTATION_180);
}
GST_END_TEST;

GST_START_TEST (test_buffer_outlives_its_element)
{
  Rig *rig = rig_new ("cltranspose");
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 133, 37);
  g_autoptr (GstBuffer) input = random_buffer (info.size);
  g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));

  rig_free (rig);
  assert_rotated (input, &info, output, GST_VIDEO_ORIENTATION_UL_LR);
}
GST_END_TEST;

static gpointer
rotate_own_frames (gpointer rig)
{
  const GstVideoInfo info = set_video_caps (rig, "NV12", 160, 120);

  for (guint i = 0; i < 30; i++) {
    g_autoptr (GstBuffer) input = random_buffer (info.size);
    g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));

    assert_rotated (input, &info, output, GST_VIDEO_ORIENTATION_UL_LR);
  }
  return rig;
}

GST_START_TEST (test_no_frame_crosses_between_ten_pipelines)
{
  GThread *threads[10];

  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new (NULL, rotate_own_frames,
        rig_new ("cltranspose video-direction=90r ! queue ! cltranspose "
                 "video-direction=horiz"));
  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    rig_free (g_thread_join (threads[i]));
}
GST_END_TEST;

GST_START_TEST (test_controller_acts_on_each_buffer)
{
  g_autoptr (Rig) rig = rig_new ("climagefilter");
  g_autoptr (GstControlSource) source = gst_interpolation_control_source_new ();
  const GstVideoInfo info = set_video_caps (rig, "GRAY8", 133, 37);

  g_object_set (source, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (source),
      0, 1);
  gst_timed_value_control_source_set (GST_TIMED_VALUE_CONTROL_SOURCE (source),
      2 * GST_SECOND, 3);
  gst_object_add_control_binding (GST_OBJECT (rig->element),
      gst_direct_control_binding_new_absolute (GST_OBJECT (rig->element),
          "sigma", source));

  for (guint second = 0; second <= 2; second++) {
    g_autoptr (GstBuffer) input = random_buffer (info.size);

    GST_BUFFER_PTS (input) = second * GST_SECOND;
    g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));
    assert_filtered (input, &info, output, &(Filter){ .sigma = 1 + second });
  }
}
GST_END_TEST;

GST_START_TEST (test_restarts_after_null_and_after_an_error)
{
  g_autoptr (GstElement) pipeline =
      run_launch (SOURCE " ! cltranspose name=a ! climagefilter ! fakesink");
  g_autoptr (GstElement) element =
      gst_bin_get_by_name (GST_BIN (pipeline), "a");

  for (guint i = 0; i < 4; i++) {
    g_object_set (element, "tile-size", i % 2 == 0 ? 3 : 0, NULL);
    gst_element_set_state (pipeline, GST_STATE_PLAYING);
    g_autoptr (GstMessage) message =
        gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline),
            GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    assert_equals_int (GST_MESSAGE_TYPE (message),
        i % 2 == 0 ? GST_MESSAGE_ERROR : GST_MESSAGE_EOS);
    assert_equals_uint64 (stat_of (element, "buffers"), i % 2 == 0 ? 0 : 5);
    gst_element_set_state (pipeline, GST_STATE_NULL);
  }
}
GST_END_TEST;

GST_START_TEST (test_explicit_device_wins_over_the_environment)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose");

  gst_harness_set_src_caps_str (rig->harness, FRAME_CAPS);
  g_setenv ("GST_CL_DEVICE", "abacus", TRUE);
  expect_launch_error ("GST_CL_DEVICE: No OpenCL device matches \"abacus\"",
      SOURCE " ! cltranspose ! fakesink");
  gst_object_unref (run_launch (SOURCE
      " ! cltranspose device=\"%s\" ! climagefilter ! fakesink",
      plan_string (rig->element, "device")));
}
GST_END_TEST;

#define TENSOR_SOURCE "fakesrc sizetype=fixed sizemax=6 ! "
#define WITHOUT_STRING \
  "other/tensors,format=static,num_tensors=1,types=uint8,framerate=0/" \
  "1,dimensions=3:2"

GST_START_TEST (test_faults_are_named)
{
  static const gchar *const cases[][2] = {
    { SOURCE " ! cltranspose device=9.9", "No OpenCL device matches \"9.9\"" },
    { SOURCE " ! climagefilter tile-size=8192", "or less" },
    { TENSOR_SOURCE FRAME_CAPS " ! cltranspose",
        "6 bytes, but its caps call for 131072" },
    { TENSOR_SOURCE TENSOR_CAPS ("uint8", "2:2") " ! cltranspose",
        "6 bytes, but its caps call for 4" },
    { TENSOR_SOURCE TENSOR_CAPS ("uint8", "2:0") " ! cltranspose",
        "positive dimensions" },
    { TENSOR_SOURCE TENSOR_CAPS ("int64",
          "4000000000:4000000000") " ! cltranspose",
        "addressed" },
    { TENSOR_SOURCE WITHOUT_STRING " ! cltranspose", "Write (string)" },
    { TENSOR_SOURCE TENSOR_CAPS ("uint8",
          "2:3") " ! cltranspose ! " WITHOUT_STRING,
        "Write (string)" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    expect_launch_error (cases[i][1], "%s ! fakesink", cases[i][0]);
  lower_limits ("local-memory=lots");
  expect_launch_error ("GST_CL_LIMITS", SOURCE " ! cltranspose ! fakesink");
}
GST_END_TEST;

static Suite *
element_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("element", &suite);

  add_table_test (tcase, test_plan_is_notified_posted_and_predicted, elements);
  add_table_test (tcase, test_query_plan_names_what_stands_in_the_way,
      elements);
  add_table_test (tcase, test_chain_uploads_once_and_downloads_once, chains);
  tcase_add_test (tcase, test_second_element_compiles_nothing);
  tcase_add_test (tcase, test_shared_host_memory_is_not_copied);
  tcase_add_test (tcase, test_input_is_let_go_without_another_buffer);
  tcase_add_test (tcase, test_change_to_passthrough_hides_padded_rows);
  tcase_add_test (tcase, test_feature_caps_get_cl_memory_even_from_passthrough);
  tcase_add_test (tcase, test_stock_neighbours_link);
  tcase_add_test (tcase, test_context_of_the_application_is_used_and_shared);
  tcase_add_test (tcase, test_memory_crosses_contexts);
  tcase_add_test (tcase, test_buffer_outlives_its_element);
  tcase_add_test (tcase, test_no_frame_crosses_between_ten_pipelines);
  tcase_add_test (tcase, test_controller_acts_on_each_buffer);
  tcase_add_test (tcase, test_restarts_after_null_and_after_an_error);
  tcase_add_test (tcase, test_explicit_device_wins_over_the_environment);
  tcase_add_test (tcase, test_faults_are_named);
  return suite;
}

GST_CHECK_MAIN (element)
