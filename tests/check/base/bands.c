/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cltranspose on data that is larger than the largest allocation. */

#include "permuted.h"

static const gchar *const formats[] = { "RGB", "I420", "NV12", "YUY2",
  "I422_10LE" };

/* The second limit is less than four rows, so both axes are cut. */
GST_START_TEST (test_frames_in_every_direction)
{
  static const guint cases[][3] = { { 20000, 203, 150 }, { 1500, 601, 43 } };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *limit = g_strdup_printf ("max-alloc=%u", cases[i][0]);

    lower_limits (limit);
    g_autoptr (Rig) rig = rig_new ("cltranspose");
    check_all_directions (rig, formats[__i__], cases[i][1], cases[i][2]);
    fail_unless (plan_uint (rig->element, "bands") > 1);
  }
}
GST_END_TEST;

GST_START_TEST (test_frames_in_every_layout)
{
  lower_limits ("max-alloc=5000");
  g_autoptr (Rig) rig = rig_new ("cltranspose video-direction=90r");

  gst_harness_add_propose_allocation_meta (rig->harness,
      GST_VIDEO_META_API_TYPE, NULL);
  const GstVideoInfo info = set_video_caps (rig, "I420", 141, 75);
  for (Layout layout = 0; layout < N_LAYOUTS; layout++)
    check_rotation (rig, &info, layout, GST_VIDEO_ORIENTATION_90R);
}
GST_END_TEST;

GST_START_TEST (test_tensors)
{
  static const gchar *const orders[] = { "2,0,1", "1,2,0", "1,0,2", "3,2,1,0",
    "1,3,0,2" };
  lower_limits ("max-alloc=30000");
  g_autoptr (Rig) rig = rig_new ("cltranspose");

  for (guint direction = 0; direction < N_DIRECTIONS; direction++)
    check_direction (rig, "uint8", (Shape){ { 2, 301, 433 } }, direction);
  check_direction (rig, "float64", (Shape){ { 1, 30011 } },
      GST_VIDEO_ORIENTATION_90L);
  for (guint i = 0; i < G_N_ELEMENTS (orders); i++) {
    check_axes (rig, "float32", (Shape){ { 2, 7, 67, 101, 3 } }, orders[i]);
    fail_unless (plan_uint (rig->element, "bands") > 1);
  }
}
GST_END_TEST;

GST_START_TEST (test_chain_in_bands)
{
  lower_limits ("max-alloc=20000");
  g_autoptr (Rig) rig =
      rig_new ("cltranspose video-direction=90r ! cltranspose "
               "video-direction=horiz");
  const GstVideoInfo info = set_video_caps (rig, "RGBA", 203, 150);

  for (guint i = 0; i < 3; i++)
    check_rotation (rig, &info, LAYOUT_PLAIN, GST_VIDEO_ORIENTATION_UL_LR);
}
GST_END_TEST;

GST_START_TEST (test_what_cannot_run_is_refused_by_query_and_stream)
{
  static const gchar *const cases[][3] = {
    { "max-alloc=7", TENSOR_CAPS ("float64", "3:2"),
        "needs 8 bytes, but the largest allocation (max-alloc)" },
    { "max-alloc=100",
        "video/x-raw(memory:CLMemory),format=RGBA,width=8,height=9,framerate=1/"
        "1",
        "needs 288 bytes, but the largest allocation (max-alloc)" },
    { "", TENSOR_CAPS ("uint8", "100000000:100000000"),
        "needs 10000000000000000 bytes, but the host's memory" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    lower_limits (cases[i][0]);
    g_autoptr (Rig) rig = rig_new ("cltranspose");
    g_autoptr (GstCaps) caps = gst_caps_from_string (cases[i][1]);
    g_autoptr (GstStructure) plan = NULL;

    g_signal_emit_by_name (rig->element, "query-plan", caps, &plan);
    assert_contains (gst_structure_get_string (plan, "error"), cases[i][2]);
    gst_harness_set_src_caps_str (rig->harness, cases[i][1]);
    expect_message (rig->bus, GST_MESSAGE_ERROR,
        gst_structure_get_string (plan, "error"));
  }
}
GST_END_TEST;

static Suite *
bands_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("bands", &suite);

  add_table_test (tcase, test_frames_in_every_direction, formats);
  tcase_add_test (tcase, test_frames_in_every_layout);
  tcase_add_test (tcase, test_tensors);
  tcase_add_test (tcase, test_chain_in_bands);
  tcase_add_test (tcase, test_what_cannot_run_is_refused_by_query_and_stream);
  return suite;
}

GST_CHECK_MAIN (bands)
