/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* cltranspose on tensors. */

#include "permuted.h"

#define SHAPE(...) ((Shape){ { __VA_ARGS__ } })

static const gchar *const types[] = { "int8 uint8", "float16 int16 uint16",
  "float32 int32 uint32", "float64 int64 uint64" };

GST_START_TEST (test_every_type_in_every_direction)
{
  static const Shape shapes[] = { { { 136, 200 } }, { { 3, 135, 267 } },
    { { 100, 1 } }, { { 1, 1 } } };
  g_auto (GStrv) names = g_strsplit (types[__i__], " ", -1);
  g_autoptr (Rig) rig = rig_new ("cltranspose");

  for (gchar **name = names; *name != NULL; name++) {
    for (guint i = 0; i < G_N_ELEMENTS (shapes) * N_DIRECTIONS; i++)
      check_direction (rig, *name, shapes[i / N_DIRECTIONS], i % N_DIRECTIONS);
  }
}
GST_END_TEST;

GST_START_TEST (test_every_order_of_axes_that_all_differ)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose");

  for (guint i = 0; i < 4 * 4 * 4 * 4; i++) {
    const guint order[] = { i % 4, i / 4 % 4, i / 16 % 4, i / 64 };
    g_autofree gchar *axes =
        g_strdup_printf ("%u,%u,%u,%u", order[0], order[1], order[2], order[3]);

    if ((1 << order[0] | 1 << order[1] | 1 << order[2] | 1 << order[3]) == 15)
      check_axes (rig, __i__ == 0 ? "uint8" : "float32",
          SHAPE (2, 17, 18, 19, 21), axes);
  }
}
GST_END_TEST;

/* The kernel is that of the gpu family. */
static const struct
{
  const gchar *type;
  Shape shape;
  const gchar *axes;
  const gchar *kernel;
} kinds[] = {
  { "float32", { { 50, 101, 3 } }, "2,0,1", "transpose_split" },
  { "uint8", { { 2, 67, 101, 3 } }, "2,0,1", "transpose_split" },
  { "uint16", { { 64, 100, 8 } }, "2,0,1", "transpose_split" },
  { "int64", { { 3001, 2 } }, "1,0", "transpose_split" },
  { "float32", { { 3, 50, 101 } }, "1,2,0", "transpose_merge" },
  { "uint8", { { 2, 3, 67, 101 } }, "1,2,0", "transpose_merge" },
  { "uint8", { { 4, 64, 100 } }, "1,2,0", "transpose_merge" },
  { "int16", { { 5, 3001 } }, "1,0", "transpose_merge" },
  { "uint8", { { 13, 3001 } }, "1,0", "transpose_merge" },
  { "uint8", { { 9001, 19 } }, "1,0", "transpose_tiled" },
  { "float32", { { 11, 9001 } }, "1,0", "transpose_tiled" },
  { "uint8", { { 3001, 5, 3 } }, "2,1,0", "transpose_tiled" },
  /* Short runs that stay together: 3, 5, 6, 12 and 16 bytes. */
  { "uint8", { { 70, 131, 3 } }, "1,0,2", "transpose_tiled" },
  { "uint8", { { 70, 131, 5 } }, "1,0,2", "transpose_tiled" },
  { "int16", { { 70, 131, 3 } }, "1,0,2", "transpose_tiled" },
  { "float32", { { 70, 131, 3 } }, "1,0,2", "transpose_tiled" },
  { "float32", { { 70, 131, 4 } }, "1,0,2", "transpose_tiled" },
  { "uint8", { { 70, 131, 17 } }, "1,0,2", "transpose_flipped" },
  { "float64", { { 7, 13, 300 } }, "1,0,2", "transpose_flipped" },
  { "uint8", { { 1, 100001 } }, "1,0", "transpose_flipped" },
  { "float32", { { 5000, 3, 4 } }, "1,0", "transpose_direct" },
  { "uint8", { { 3, 2, 3, 4, 5, 6 } }, "3,1,2,0", "transpose_direct" },
};

GST_START_TEST (test_each_kind_of_shape_gets_its_kernel)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose");

  check_axes (rig, kinds[__i__].type, kinds[__i__].shape, kinds[__i__].axes);
  if (is_gpu_family () && has_usual_groups ())
    assert_equals_string (plan_string (rig->element, "kernel"),
        kinds[__i__].kernel);
}
GST_END_TEST;

static const gchar *const small_devices[] = { "local-memory=1024",
  "local-memory=0,work-group-size=1" };

GST_START_TEST (test_small_device_gives_the_same_result)
{
  lower_limits (small_devices[__i__]);
  g_autoptr (Rig) rig = rig_new ("cltranspose");

  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    check_axes (rig, kinds[i].type, kinds[i].shape, kinds[i].axes);
}
GST_END_TEST;

GST_START_TEST (test_thin_matrices_in_every_direction)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose");

  for (guint direction = 0; direction < N_DIRECTIONS; direction++) {
    check_direction (rig, "uint8", SHAPE (2001, 3), direction);
    check_direction (rig, "uint8", SHAPE (3, 2001), direction);
    check_direction (rig, "float32", SHAPE (700, 2, 3), direction);
  }
}
GST_END_TEST;

/* Tiles overlap there. The heights go through every length of the last tile. */
GST_START_TEST (test_output_rows_that_start_inside_sectors)
{
  g_auto (GStrv) names = g_strsplit (types[__i__], " ", -1);
  g_autoptr (Rig) rig = rig_new ("cltranspose");

  for (guint rows = 1025; rows < 1025 + 256; rows++)
    check_direction (rig, names[0], SHAPE (2, rows, 132),
        rows % 3 != 0 ? GST_VIDEO_ORIENTATION_UL_LR
                      : GST_VIDEO_ORIENTATION_UR_LL);
}
GST_END_TEST;

GST_START_TEST (test_more_tiles_than_one_launch_holds)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose tile-size=8");

  check_direction (rig, "uint8", SHAPE (2, 600000), GST_VIDEO_ORIENTATION_90L);
  check_direction (rig, "uint8", SHAPE (70000, 2, 3),
      GST_VIDEO_ORIENTATION_90L);
}
GST_END_TEST;

GST_START_TEST (test_tensor_that_starts_inside_a_word)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose");
  g_autoptr (GstBuffer) whole = random_buffer (1 + (gsize) 132 * 72);
  GstVideoInfo info;

  gst_video_info_set_format (&info, GST_VIDEO_FORMAT_GRAY8, 132, 72);
  set_tensor_caps (rig, "uint8", SHAPE (72, 132));
  g_autoptr (GstBuffer) input =
      gst_buffer_copy_region (whole, GST_BUFFER_COPY_MEMORY, 1, info.size);
  g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));
  assert_rotated (input, &info, output, GST_VIDEO_ORIENTATION_UL_LR);
}
GST_END_TEST;

static const gchar *
dimensions_at (GstPad *pad)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (pad);

  return g_intern_string (
      gst_structure_get_string (gst_caps_get_structure (caps, 0),
          "dimensions"));
}

GST_START_TEST (test_axes_are_read_as_people_write_them)
{
  static const gchar *const cases[][2] = {
    { "2,0,1", "3:4:2" },
    { " (2, 0, 1) ", "3:4:2" },
    { "[2,0,1]", "3:4:2" },
    { "2  0 1", "3:4:2" },
    { "-1,0,1", "3:4:2" },
    { "1,2,3,0", "1:2:3:4" },
    { "0", "2:3:4" },
    { "", "3:2:4" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (Rig) rig = rig_new ("cltranspose axes=\"%s\"", cases[i][0]);

    set_tensor_caps (rig, "uint8", SHAPE (4, 3, 2));
    assert_equals_string (dimensions_at (rig->harness->sinkpad), cases[i][1]);
  }
}
GST_END_TEST;

GST_START_TEST (test_bad_axes_fail_the_start_and_are_refused_later)
{
  static const gchar *const bad[] = { "0,0", "1,2", "4,3,2,1,0", "1,,0", "x",
    "1.0,0", "2:0:1", "-3,0", " ", "(" };
  g_autoptr (Rig) rig = rig_new ("cltranspose");

  check_axes (rig, "uint8", SHAPE (4, 3, 2), "2,0,1");
  for (guint i = 0; i < G_N_ELEMENTS (bad); i++) {
    expect_launch_error ("not a permutation",
        "fakesrc ! cltranspose axes=\"%s\" ! fakesink", bad[i]);
    g_object_set (rig->element, "axes", bad[i], NULL);
    expect_message (rig->bus, GST_MESSAGE_WARNING, "not a permutation");
  }
  gst_buffer_unref (rig_process (rig, random_buffer (24)));
  assert_equals_string (dimensions_at (rig->harness->sinkpad), "3:4:2");
  expect_launch_error ("matrixparse",
      "videotestsrc ! cltranspose axes=1,0 ! fakesink");
}
GST_END_TEST;

GST_START_TEST (test_downstream_shape_is_asked_of_upstream_unpermuted)
{
  g_autoptr (Rig) rig = rig_new ("cltranspose axes=2,0,1");
  g_autoptr (GstCaps) right =
      gst_caps_from_string (TENSOR_CAPS ("uint8", "3:5:4"));
  g_autoptr (GstCaps) wrong =
      gst_caps_from_string (TENSOR_CAPS ("uint8", "4:3:5"));

  gst_harness_set_sink_caps_str (rig->harness, TENSOR_CAPS ("uint8", "5:4:3"));
  g_autoptr (GstCaps) wanted =
      gst_pad_peer_query_caps (rig->harness->srcpad, NULL);
  fail_unless (gst_caps_can_intersect (wanted, right));
  fail_if (gst_caps_can_intersect (wanted, wrong));
}
GST_END_TEST;

GST_START_TEST (test_dimensions_take_the_peers_spelling)
{
  static const gchar *const cases[][3] = {
    { "3:2:1:1", NULL, "2:3:1:1" },
    { "3:2:1:1", "2:3", "2:3" },
    { "3:2", "2:3:1:1", "2:3:1:1" },
    { "5", NULL, "1:5" },
    { "1:5", "5", "5" },
    { "3:2:4:1", NULL, "2:3:4:1" },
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

static Suite *
tensors_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("tensors", &suite);

  add_split_table_test (tcase, test_every_type_in_every_direction, types);
  tcase_add_loop_test (tcase, test_every_order_of_axes_that_all_differ, 0, 2);
  add_table_test (tcase, test_each_kind_of_shape_gets_its_kernel, kinds);
  add_table_test (tcase, test_small_device_gives_the_same_result,
      small_devices);
  tcase_add_test (tcase, test_thin_matrices_in_every_direction);
  tcase_add_test (tcase, test_more_tiles_than_one_launch_holds);
  tcase_add_test (tcase, test_tensor_that_starts_inside_a_word);
  tcase_add_test (tcase, test_axes_are_read_as_people_write_them);
  tcase_add_test (tcase, test_bad_axes_fail_the_start_and_are_refused_later);
  tcase_add_test (tcase, test_downstream_shape_is_asked_of_upstream_unpermuted);
  tcase_add_test (tcase, test_dimensions_take_the_peers_spelling);
  add_table_test (tcase, test_output_rows_that_start_inside_sectors, types);
  return suite;
}

GST_CHECK_MAIN (tensors)
