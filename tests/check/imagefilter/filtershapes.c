/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A mask as the shape of morphology and median, and parameters that a filter
 * has no use for. */

#include "filtered.h"

GST_START_TEST (test_dilating_a_dot_by_a_cross_gives_a_cross)
{
  static const guint8 dot[3][4] = { { 0 }, { 0, 9 } };
  static const guint8 cross[3][4] = { { 0, 9 }, { 9, 9, 9 }, { 0, 9 } };
  g_autoptr (Rig) rig =
      rig_new ("climagefilter filter=dilate mask=\"0,1,0;1,1,1;0,1,0\"");

  set_video_caps (rig, "GRAY8", 4, 3);
  g_autoptr (GstBuffer) output =
      rig_process (rig, gst_buffer_new_memdup (dot, sizeof dot));
  fail_unless (gst_buffer_memcmp (output, 0, cross, sizeof cross) == 0);
}
GST_END_TEST;

static const gchar *const ranking[] = { "median", "erode", "close" };

GST_START_TEST (test_a_lopsided_shape_equals_the_reference)
{
  const Filter filter = { .name = ranking[__i__],
    .components = "color",
    .mask = lopsided,
    .mask_width = 4,
    .mask_height = 3 };
  g_autoptr (Rig) rig = rig_new ("climagefilter");

  check_filter (rig, &filter, "NV12", 607, 71);
}
GST_END_TEST;

GST_START_TEST (test_a_full_square_takes_the_kernel_of_a_radius)
{
  let_device_close ();
  g_autoptr (Rig) rig =
      rig_new ("climagefilter filter=%s radius=1", ranking[__i__]);
  const GstVideoInfo info = set_video_caps (rig, "GRAY8", 607, 71);
  const guint64 n_programs = stat_of (rig->element, "programs-built");

  g_object_set (rig->element, "mask", "1,1,1;1,2,1;1,1,-1", NULL);
  check_frame (rig, &info, LAYOUT_PLAIN, &(Filter){ .name = ranking[__i__] });
  assert_equals_uint64 (stat_of (rig->element, "programs-built"), n_programs);
}
GST_END_TEST;

GST_START_TEST (test_a_mask_that_is_no_shape_is_an_error)
{
  g_autofree gchar *row = g_strnfill (64, ',');

  for (guint i = 0; i < 64; i += 2)
    row[i] = '1';
  row[63] = '\0';
  expect_launch_error ("only zeros",
      "videotestsrc ! climagefilter filter=erode mask=\"0,0\" ! fakesink");
  expect_launch_error ("limit of 31x31",
      "videotestsrc ! climagefilter filter=median mask=\"%s\" ! fakesink", row);
}
GST_END_TEST;

/* Properties, and what the warning says, if there is to be one. */
static const gchar *const unused[][2] = {
  { "block-size=8", "filter=gaussian does not use block-size." },
  { "filter=pixelate mask=1 sigma=3", "does not use sigma, mask." },
  { "filter=erode mask=1 radius=4", "does not use radius." },
  { "filter=sobel amount=2", "does not use amount." },
  { "filter=pixelate block-size=8 sigma=2", NULL },
  { "filter=sharpen sigma=1 radius=2 amount=3 border=wrap", NULL },
};

GST_START_TEST (test_an_unused_parameter_is_one_warning_at_the_start)
{
  g_autoptr (GstElement) pipeline =
      parse_pipeline ("fakesrc is-live=true ! climagefilter %s ! fakesink",
          unused[__i__][0]);
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  fail_unless (gst_element_set_state (pipeline, GST_STATE_PAUSED) !=
      GST_STATE_CHANGE_FAILURE);
  if (unused[__i__][1] != NULL)
    expect_message (bus, GST_MESSAGE_WARNING, unused[__i__][1]);
  expect_silence (bus);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}
GST_END_TEST;

static Suite *
filtershapes_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("filtershapes", &suite);

  tcase_add_test (tcase, test_dilating_a_dot_by_a_cross_gives_a_cross);
  add_table_test (tcase, test_a_lopsided_shape_equals_the_reference, ranking);
  add_table_test (tcase, test_a_full_square_takes_the_kernel_of_a_radius,
      ranking);
  tcase_add_test (tcase, test_a_mask_that_is_no_shape_is_an_error);
  add_table_test (tcase, test_an_unused_parameter_is_one_warning_at_the_start,
      unused);
  return suite;
}

GST_CHECK_MAIN (filtershapes)
