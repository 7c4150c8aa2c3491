/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* clpreprocess in a stream: caps, changes while playing, refusals, plans, and
 * the elements that follow it. */

#include "preprocessed.h"

#define USUAL USUAL_SIZE " "
#define VIDEO "video/x-raw,format=NV12,width=320,height=180,framerate=30/1"
#define SOURCE "videotestsrc num-buffers=3 ! " VIDEO " ! "
#define TENSORS "other/tensors,format=static,num_tensors=1"
#define SHAPED(dimensions) TENSORS ",dimensions=(string)" dimensions

static const Conversion video = { "NV12 320x180" };

static const struct
{
  const gchar *properties;
  const gchar *downstream;
  const gchar *outcome;
  const gchar *from;
} negotiations[] = {
  { "", SHAPED ("75:52:3:1"), USUAL_SIZE },
  { "width=75", SHAPED ("75:52:3:1"), USUAL_SIZE },
  { "batch-size=4", SHAPED ("75:52:3:4"), USUAL_SIZE },
  { "layout=hwc", SHAPED ("3:75:52:1") ",types=uint8", USUAL "type=uint8",
      "RGB 201x113" },
  { "channels=gray", SHAPED ("75:52:1:1") ",types=int8", USUAL "type=int8",
      "YUY2 201x113" },
  { USUAL_SIZE, TENSORS ",types={uint8,float32}", "type=float32" },
  { USUAL "layout=hwc", TENSORS ",types={float64,uint8}", "type=uint8",
      "RGB 201x113" },
  { USUAL_SIZE, SHAPED ("9:9:3:1") ";" SHAPED ("75:52:3:1"), "" },
  { "", TENSORS, "", "NV12 75x52" },
  { "height=52", TENSORS, "", "NV12 75x131" },
  { USUAL_SIZE, "other/tensors(memory:CLMemory)", "" },
};

GST_START_TEST (test_unset_size_and_type_come_from_downstream_or_the_input)
{
  const gchar *from = negotiations[__i__].from;
  g_autoptr (Preprocessor) self =
      preprocessor_new (&(Conversion){ from != NULL ? from : video.from },
          negotiations[__i__].properties);

  gst_harness_set_sink_caps_str (self->rig->harness,
      negotiations[__i__].downstream);
  expect_settings (self, negotiations[__i__].outcome);
  check_preprocessed (self);
}
GST_END_TEST;

static const gchar *const spellings[] = { "75:52:3", "75:52:3:1:1:1:1:1" };

GST_START_TEST (test_trailing_ones_are_written_as_downstream_writes_them)
{
  g_autoptr (Rig) rig = rig_new ("clpreprocess %s", __i__ ? USUAL_SIZE : "");

  gst_harness_set_sink_caps_str (rig->harness,
      side_printf (SHAPED ("%s"), spellings[__i__]));
  gst_harness_set_src_caps_str (rig->harness, VIDEO);
  g_autoptr (GstBuffer) output =
      rig_process (rig, random_buffer (320 * 180 * 3 / 2));
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->sinkpad);
  g_autoptr (GstCaps) expected = gst_caps_from_string (
      side_printf (SHAPED ("%s") ",types=float32,framerate=30/1",
          spellings[__i__]));

  fail_unless (gst_caps_is_equal (caps, expected), "%" GST_PTR_FORMAT, caps);
  assert_equals_uint64 (gst_buffer_get_size (output),
      sizeof (gfloat) * 75 * 52 * 3);
}
GST_END_TEST;

static const gchar *const starts[] = { USUAL_SIZE,
  USUAL "batch-size=4 regions=11,7,200,133;100,100,30,41" };

/* Each step is on top of those before it. */
GST_START_TEST (test_change_while_playing_acts_on_the_next_frame)
{
  static const gchar *const changes[] = { "", "border-color=0xffc06030",
    IMAGENET, "channels=bgr", "fit=center-crop", "crop-ratio=0.5",
    "method=lanczos", "mean=0.5", "region-margin=0.3", "fit=letterbox",
    "method=bilinear2", "width=76", "height=51", "regions=5,5,50,50",
    "batch-size=3", "regions=", "batch-size=1", "roi-type=face", "roi-type=" };
  g_autoptr (Preprocessor) self = preprocessor_new (&video, starts[__i__]);

  detect (self, "face", (GstVideoRectangle){ 90, 30, 77, 99 });
  for (guint i = 0; i < G_N_ELEMENTS (changes); i++) {
    change_settings (self, changes[i]);
    check_preprocessed (self);
  }
}
GST_END_TEST;

GST_START_TEST (test_format_and_kind_of_tensor_change_while_playing)
{
  static const gchar *const steps[][2] = { { "NV12 320x180", "" },
    { "NV12 201x313 pixel-aspect-ratio=2/1", "" },
    { "RGB 201x113", "type=uint8 layout=hwc" },
    { "YUY2 201x113", "type=int8 layout=chw channels=gray" },
    { "NV12 320x180", "type=auto channels=rgb" } };
  g_autoptr (Preprocessor) self = preprocessor_new (&video, starts[__i__]);

  for (guint i = 0; i < G_N_ELEMENTS (steps); i++) {
    self->source.from = steps[i][0];
    change_settings (self, steps[i][1]);
    check_preprocessed (self);
  }
}
GST_END_TEST;

GST_START_TEST (test_mixed_video_follows_each_buffers_flag)
{
  g_autoptr (Preprocessor) self =
      preprocessor_new (&(Conversion){ "NV12 320x180" MIXED }, starts[__i__]);

  for (guint i = 0; i < 4; i++) {
    self->source.is_interlaced = i == 1 || i == 2;
    check_preprocessed (self);
  }
}
GST_END_TEST;

/* Each with the property that its message must name. */
static const gchar *const bad_settings[][2] = {
  { "std=0", "std" },
  { "std=1,0,1", "std" },
  { "std=1,1", "std" },
  { "std=1e-40", "std" },
  { "std=nan", "std" },
  { "std=wide", "std" },
  { "mean=0,0", "mean" },
  { "mean=0,0,0,0", "mean" },
  { "mean=123.675,116.28,103.53", "mean" },
  { "mean=-10.5", "mean" },
  { "mean=inf", "mean" },
  { "mean=0,0,0 channels=gray", "mean" },
  { "std=1e-6 type=float16", "std" },
  { "width=16385", "width" },
  { "height=16385", "height" },
  { "batch-size=1025", "batch-size" },
  { "regions=1,2,3", "regions" },
  { "regions=1,2,-3,4", "regions" },
  { "tile-size=3", "tile-size" },
};

/* GObject itself refuses a number that is out of a property's range. */
static gboolean
is_out_of_range (GstElement *element, const gchar *setting)
{
  g_auto (GStrv) pair = g_strsplit (setting, "=", 2);
  GParamSpec *spec =
      g_object_class_find_property (G_OBJECT_GET_CLASS (element), pair[0]);
  g_auto (GValue) value = G_VALUE_INIT;

  g_value_init (&value, spec->value_type);
  return spec->value_type != G_TYPE_STRING &&
      gst_value_deserialize (&value, pair[1]) &&
      g_param_value_validate (spec, &value);
}

GST_START_TEST (test_bad_setting_is_an_error_at_the_start)
{
  g_autoptr (Rig) rig = rig_new ("clpreprocess");

  fail_if (is_out_of_range (rig->element, bad_settings[__i__][0]),
      "GObject would only print a warning, and the stream would run");
  expect_launch_error (bad_settings[__i__][1],
      SOURCE "clpreprocess " USUAL "%s ! fakesink", bad_settings[__i__][0]);
}
GST_END_TEST;

GST_START_TEST (test_bad_setting_while_playing_leaves_the_last_good_one)
{
  for (guint i = 0; i < G_N_ELEMENTS (starts); i++) {
    g_autoptr (Preprocessor) self = preprocessor_new (&video, starts[i]);

    change_settings (self, "mean=0.25 std=0.5");
    check_preprocessed (self);
    set_on_element (self, bad_settings[__i__][0]);
    check_preprocessed (self);
    expect_message (self->rig->bus, GST_MESSAGE_WARNING,
        bad_settings[__i__][1]);
    check_preprocessed (self);
    expect_silence (self->rig->bus);

    change_settings (self,
        USUAL "mean=0.1 std=2 channels=rgb type=auto tile-size=0 "
              "batch-size=4 regions=9,9,99,99");
    check_preprocessed (self);
  }
}
GST_END_TEST;

static const gchar *const misfits[] = { "width=80", "batch-size=2",
  "layout=hwc", "channels=gray", "type=uint8" };

#define FIXED_DOWNSTREAM SHAPED ("75:52:3:1") ",types=float32"

GST_START_TEST (test_change_that_downstream_refuses_leaves_the_last_good_one)
{
  g_autoptr (Preprocessor) self = preprocessor_new (&video, USUAL_SIZE);

  gst_harness_set_sink_caps_str (self->rig->harness, FIXED_DOWNSTREAM);
  check_preprocessed (self);
  set_on_element (self, misfits[__i__]);
  check_preprocessed (self);
  expect_message (self->rig->bus, GST_MESSAGE_WARNING, "ownstream");
  check_preprocessed (self);
}
GST_END_TEST;

GST_START_TEST (test_new_regions_outlast_a_refused_shape)
{
  g_autoptr (Preprocessor) self = preprocessor_new (&video, USUAL_SIZE);

  gst_harness_set_sink_caps_str (self->rig->harness, FIXED_DOWNSTREAM);
  check_preprocessed (self);
  set_on_element (self, "width=76");
  change_settings (self, "regions=9,9,50,70");
  check_preprocessed (self);
  expect_message (self->rig->bus, GST_MESSAGE_WARNING, "width");
  check_preprocessed (self);
}
GST_END_TEST;

GST_START_TEST (test_bad_setting_just_before_new_caps_is_only_refused)
{
  g_autoptr (Preprocessor) self = preprocessor_new (&video, USUAL_SIZE);

  check_preprocessed (self);
  set_on_element (self, "std=1e-40");
  self->source.from = "NV12 200x120";
  check_preprocessed (self);
  expect_message (self->rig->bus, GST_MESSAGE_WARNING, "overflow");
}
GST_END_TEST;

static const gchar *const unlinked[] = { "", "roi-type=face" };

GST_START_TEST (test_unlinked_pad_is_reported_as_such)
{
  expect_launch_error ("Internal data stream error",
      SOURCE "clpreprocess " USUAL "%s", unlinked[__i__]);
  gst_object_unref (
      run_launch (SOURCE "tee name=t ! clpreprocess " USUAL "%s t. ! fakesink",
          unlinked[__i__]));
}
GST_END_TEST;

GST_START_TEST (test_gaps_end_when_downstream_has_ended)
{
  g_autoptr (Rig) rig = rig_new ("clpreprocess " USUAL "roi-type=face");
  GstBuffer *frame = gst_buffer_new_allocate (NULL, 320 * 180 * 3 / 2, NULL);

  GST_BUFFER_PTS (frame) = 0;
  gst_harness_set_src_caps_str (rig->harness, VIDEO);
  assert_equals_int (gst_harness_push (rig->harness, gst_buffer_ref (frame)),
      GST_FLOW_OK);
  gst_pad_send_event (rig->harness->sinkpad, gst_event_new_eos ());
  assert_equals_int (gst_harness_push (rig->harness, frame), GST_FLOW_EOS);
}
GST_END_TEST;

GST_START_TEST (test_shape_that_downstream_refuses_is_an_error)
{
  g_auto (GStrv) pair = g_strsplit (misfits[__i__], "=", 2);

  expect_launch_error (pair[0],
      SOURCE "clpreprocess " USUAL "%s ! " FIXED_DOWNSTREAM " ! fakesink",
      misfits[__i__]);
}
GST_END_TEST;

static GstStructure *
query_plan (GstElement *element, const gchar *text)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);
  GstStructure *plan = NULL;

  g_signal_emit_by_name (element, "query-plan", caps, &plan);
  fail_unless (plan != NULL);
  return plan;
}

GST_START_TEST (test_query_plan_names_a_bad_setting)
{
  g_autoptr (GstElement) pipeline =
      parse_pipeline (SOURCE "clpreprocess name=it " USUAL "%s ! fakesink",
          bad_settings[__i__][0]);
  g_autoptr (GstElement) element = element_of (pipeline, "it");

  gst_element_set_state (pipeline, GST_STATE_READY);
  g_autoptr (GstStructure) plan = query_plan (element, VIDEO);
  gst_element_set_state (pipeline, GST_STATE_NULL);

  fail_unless (gst_structure_has_field (plan, "error"));
  assert_contains (gst_structure_get_string (plan, "error"),
      bad_settings[__i__][1]);
}
GST_END_TEST;

GST_START_TEST (test_query_plan_predicts_the_plan)
{
  g_autoptr (Preprocessor) self = preprocessor_new (&video, starts[__i__]);
  GstElement *element = self->rig->element;
  g_autoptr (GstStructure) plan = NULL;

  g_autoptr (GstStructure) predicted = query_plan (element, VIDEO);
  check_preprocessed (self);
  g_object_get (element, "plan", &plan, NULL);
  fail_unless (gst_structure_is_equal (plan, predicted));

  /* A running stream is not affected. */
  gst_structure_free (query_plan (element,
      "video/x-raw,format=NV12,width=201,height=113,framerate=30/1"));
  check_preprocessed (self);
}
GST_END_TEST;

static GstPadProbeReturn
keep_buffer (GstPad *pad, GstPadProbeInfo *info, gpointer kept)
{
  g_ptr_array_add (kept, gst_buffer_ref (info->data));
  return GST_PAD_PROBE_OK;
}

static GPtrArray *
keep_output_of (GstElement *bin, const gchar *name)
{
  g_autoptr (GstElement) element = element_of (bin, name);
  GPtrArray *kept =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_buffer_unref);

  gst_pad_add_probe (element->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER,
      keep_buffer, kept, NULL);
  return kept;
}

/* The chain takes the green of each pixel. */
GST_START_TEST (test_tensor_and_meta_pass_other_elements_on_the_device)
{
  lower_limits ("unified-memory=0");
  g_autoptr (GstElement) pipeline = parse_pipeline (SOURCE
      "clpreprocess name=a %s ! cltranspose name=b axes=0,2,3,1 ! "
      "clmatmul name=c matrix=0;1;0 ! fakesink",
      starts[1]);
  g_autoptr (GPtrArray) tensors = keep_output_of (pipeline, "a");
  g_autoptr (GPtrArray) products = keep_output_of (pipeline, "c");
  gfloat green[52 * 75];

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  await_end (pipeline);
  assert_equals_uint64 (stat_in (pipeline, "a", "bytes-downloaded") +
          stat_in (pipeline, "b", "bytes-uploaded") +
          stat_in (pipeline, "b", "bytes-downloaded") +
          stat_in (pipeline, "c", "bytes-uploaded"),
      0);
  gst_element_set_state (pipeline, GST_STATE_NULL);

  assert_equals_int (products->len, 3);
  for (guint i = 0; i < products->len; i++) {
    assert_equals_int (placement_field (products->pdata[i], "count"), 2);
    fail_unless (gst_structure_is_equal (placement_of (products->pdata[i]),
        placement_of (tensors->pdata[i])));
    gst_buffer_extract (tensors->pdata[i], sizeof green, green, sizeof green);
    assert_equals_int (gst_buffer_memcmp (products->pdata[i], 0, green,
                           sizeof green),
        0);
  }
}
GST_END_TEST;

static Suite *
preprocessstream_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("preprocessstream", &suite);

  add_table_test (tcase,
      test_unset_size_and_type_come_from_downstream_or_the_input, negotiations);
  add_table_test (tcase,
      test_trailing_ones_are_written_as_downstream_writes_them, spellings);
  add_table_test (tcase, test_change_while_playing_acts_on_the_next_frame,
      starts);
  add_table_test (tcase, test_format_and_kind_of_tensor_change_while_playing,
      starts);
  add_table_test (tcase, test_mixed_video_follows_each_buffers_flag, starts);
  add_table_test (tcase, test_bad_setting_is_an_error_at_the_start,
      bad_settings);
  add_table_test (tcase,
      test_bad_setting_while_playing_leaves_the_last_good_one, bad_settings);
  add_table_test (tcase,
      test_change_that_downstream_refuses_leaves_the_last_good_one, misfits);
  add_table_test (tcase, test_shape_that_downstream_refuses_is_an_error,
      misfits);
  tcase_add_test (tcase, test_new_regions_outlast_a_refused_shape);
  tcase_add_test (tcase, test_bad_setting_just_before_new_caps_is_only_refused);
  add_table_test (tcase, test_unlinked_pad_is_reported_as_such, unlinked);
  tcase_add_test (tcase, test_gaps_end_when_downstream_has_ended);
  add_table_test (tcase, test_query_plan_names_a_bad_setting, bad_settings);
  add_table_test (tcase, test_query_plan_predicts_the_plan, starts);
  tcase_add_test (tcase,
      test_tensor_and_meta_pass_other_elements_on_the_device);
  return suite;
}

GST_CHECK_MAIN (preprocessstream)
