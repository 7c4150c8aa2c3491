/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Types that a device lacks, and numbers that a type cannot hold. */

#include <glib/gstdio.h>
#include <math.h>

#include "rig.h"

/* 0.001, 1 and 100 as float16. */
#define THOUSANDTH 0x1419
#define ONE 0x3c00
#define HUNDRED 0x5640

static void
push_text (Rig *rig, const gchar *text)
{
  gst_harness_set_src_caps_str (rig->harness, "text/csv");
  gst_harness_push (rig->harness, gst_buffer_new_memdup (text, strlen (text)));
  gst_harness_push_event (rig->harness, gst_event_new_eos ());
}

static const gchar *const between[] = { "", "queue !",
  "cltranspose ! clupload ! cltranspose !" };

GST_START_TEST (test_csv_becomes_float32_on_a_device_without_float64)
{
  static const gfloat product[] = { 6, 15.5F };

  lower_limits ("fp64=0");
  g_autoptr (Rig) rig =
      rig_new ("matrixparse ! %s clmatmul matrix=\"1;1;1\"", between[__i__]);

  push_text (rig, "1,2,3\n4,5,6.5\n");
  g_autoptr (GstBuffer) output = gst_harness_pull (rig->harness);
  gst_check_buffer_data (output, product, sizeof product);
  expect_message (rig->bus, GST_MESSAGE_WARNING, "narrowed to float32");
}
GST_END_TEST;

GST_START_TEST (test_converter_is_asked_for_audio_that_the_device_has)
{
  static const gdouble input[] = { 0.25, 0.5 };
  static const gfloat mixed[] = { 0.75F };

  lower_limits ("fp64=0");
  g_autoptr (Rig) rig = rig_new ("audioconvert ! clmatmul matrix=1,1");

  gst_harness_set_src_caps_str (rig->harness,
      "audio/x-raw,format=F64LE,layout=interleaved,rate=8000,channels=2");
  g_autoptr (GstBuffer) output =
      rig_process (rig, gst_buffer_new_memdup (input, sizeof input));
  gst_check_buffer_data (output, mixed, sizeof mixed);
}
GST_END_TEST;

#define ZEROS(bytes, type) \
  "fakesrc num-buffers=1 sizetype=fixed filltype=zero sizemax=" bytes \
  " ! " TENSOR_CAPS (type, "1:1")

static const gchar *const too_large[][2] = {
  { ZEROS ("2", "float16") " ! clmatmul matrix=100000",
      "B has 100000, which would be infinite as float16" },
  { ZEROS ("2", "float16") " ! clmatmul matrix=1,-65520",
      "B has -65520 in row 1, column 2" },
  { ZEROS ("4", "float32") " ! clmatmul matrix=1e39", "B has 1e+39" },
  { ZEROS ("4", "float32") " ! clmatmul matrix=1 alpha=1e39", "alpha has" },
  { ZEROS ("2", "float16") " ! clmatmul matrix=1 bias=-1e39", "bias has" },
  { ZEROS ("4", "float32") " ! climagefilter filter=convolve mask=1,1e36 "
                           "normalize=false scale=1000",
      "row 1, column 2 of the mask would be infinite" },
  { "videotestsrc ! clmatmul matrix=\"1,0,0;0,1,0;0,1e39,1\"",
      "row 3, column 2" },
  { "audiotestsrc ! audio/x-raw,format=S16LE ! clmatmul matrix=1e39",
      "infinite as float32" },
};

GST_START_TEST (test_coefficient_beyond_the_type_is_named)
{
  expect_launch_error (too_large[__i__][1], "%s ! fakesink",
      too_large[__i__][0]);
}
GST_END_TEST;

GST_START_TEST (test_streamed_coefficient_beyond_the_type_is_named)
{
  g_autofree gchar *path = write_temporary ("1,70000\n", -1);

  expect_launch_error ("B has 70000 in row 1, column 2",
      ZEROS ("2", "float16") " ! clmatmul name=m ! fakesink "
                             "filesrc location=%s ! matrixparse ! m.sink_b",
      path);
  g_unlink (path);
}
GST_END_TEST;

static guint16
multiply_half (Rig *rig, guint16 half)
{
  g_autoptr (GstBuffer) output =
      rig_process (rig, gst_buffer_new_memdup (&half, sizeof half));

  gst_buffer_extract (output, 0, &half, sizeof half);
  return half;
}

GST_START_TEST (test_what_does_fit_is_taken_and_outlasts_what_does_not)
{
  g_autoptr (Rig) rig = rig_new ("clmatmul matrix=65519");

  gst_harness_set_src_caps_str (rig->harness, TENSOR_CAPS ("float16", "1:1"));
  assert_equals_int (multiply_half (rig, ONE), 0x7bff);
  g_object_set (rig->element, "matrix", "inf", NULL);
  assert_equals_int (multiply_half (rig, ONE), 0x7c00);

  g_object_set (rig->element, "matrix", "1", "alpha", 99960.0, NULL);
  assert_equals_int (multiply_half (rig, THOUSANDTH), HUNDRED);
  g_object_set (rig->element, "matrix", "100000", NULL);
  assert_equals_int (multiply_half (rig, THOUSANDTH), HUNDRED);
  expect_message (rig->bus, GST_MESSAGE_WARNING, "B has 100000");
  g_object_set (rig->element, "matrix", "1", "alpha", 1e39, NULL);
  assert_equals_int (multiply_half (rig, THOUSANDTH), HUNDRED);
  expect_message (rig->bus, GST_MESSAGE_WARNING, "alpha has");
}
GST_END_TEST;

GST_START_TEST (test_matrixparse_makes_no_infinity_unless_the_type_is_named)
{
  static const gfloat converted[] = { 1, INFINITY };
  g_autoptr (Rig) unnamed = rig_new ("matrixparse ! climagefilter");
  g_autoptr (Rig) named = rig_new ("matrixparse type=float32");

  push_text (unnamed, "1,1e39\n");
  expect_message (unnamed->bus, GST_MESSAGE_WARNING, "narrowed");
  expect_message (unnamed->bus, GST_MESSAGE_ERROR, "1e+39 in row 1, column 2");
  assert_equals_int (gst_harness_buffers_received (unnamed->harness), 0);

  push_text (named, "1,1e39\n");
  expect_message (named->bus, GST_MESSAGE_WARNING, "1e+39 in row 1, column 2");
  g_autoptr (GstBuffer) output = gst_harness_pull (named->harness);
  gst_check_buffer_data (output, converted, sizeof converted);
}
GST_END_TEST;

static Suite *
tensortypes_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("tensortypes", &suite);

  add_table_test (tcase, test_csv_becomes_float32_on_a_device_without_float64,
      between);
  tcase_add_test (tcase, test_converter_is_asked_for_audio_that_the_device_has);
  add_table_test (tcase, test_coefficient_beyond_the_type_is_named, too_large);
  tcase_add_test (tcase, test_streamed_coefficient_beyond_the_type_is_named);
  tcase_add_test (tcase,
      test_what_does_fit_is_taken_and_outlasts_what_does_not);
  tcase_add_test (tcase,
      test_matrixparse_makes_no_infinity_unless_the_type_is_named);
  return suite;
}

GST_CHECK_MAIN (tensortypes)
