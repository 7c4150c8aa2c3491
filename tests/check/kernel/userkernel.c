/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* clkernel. */

#include <glib/gstdio.h>

#include "samples.h"

/* Rotates by 180 degrees, and tells the channels apart: it inverts the first,
 * leaves the second and fourth, and zeroes the third. */
#define MARK \
  HEAD ("mark", "") \
  "const int2 size = (int2) (get_global_size (0), get_global_size (1)); " \
  "const float4 v = read_imagef (src, size - 1 - p); " \
  "write_imagef (dst, p, (float4) (1 - v.x, v.y, 0, v.w)); }"

#define PAINT(name, more, value) \
  HEAD (name, more) \
  "write_imagef (dst, p, (float4) ((" #value ") / " \
  "255.0f)); }"

static void
assert_component_marked (const GstVideoFrame *from, const GstVideoFrame *to,
    guint component)
{
  const guint width = GST_VIDEO_FRAME_COMP_WIDTH (from, component);
  const guint height = GST_VIDEO_FRAME_COMP_HEIGHT (from, component);
  const guint white = white_of (from);
  guint channel = 0;

  for (guint i = 0; i < component; i++)
    channel += GST_VIDEO_FRAME_COMP_PLANE (from, i) ==
        GST_VIDEO_FRAME_COMP_PLANE (from, component);

  for (guint i = 0; i < width * height; i++) {
    const guint x = i % width;
    const guint y = i / width;
    const guint given =
        MIN (sample_at (from, component, width - 1 - x, height - 1 - y), white);
    const guint expected = channel == 0 ? white - given
        : channel == 2                  ? 0
                                        : given;

    if (sample_at (to, component, x, y) != expected)
      fail ("%s, component %u at %u,%u: %u for %u", from->info.finfo->name,
          component, x, y, sample_at (to, component, x, y), expected);
  }
}

static void
check_marked (Rig *rig, const gchar *format, guint width, guint height,
    Layout layout)
{
  GstVideoInfo info = set_video_caps (rig, format, width, height);
  g_autoptr (GstBuffer) input = random_frame (&info);
  g_autoptr (GstBuffer) output =
      rig_process (rig, lay_out (input, &info, layout));
  GstVideoFrame from;
  GstVideoFrame to;

  fail_unless (gst_video_frame_map (&from, &info, input, GST_MAP_READ));
  fail_unless (gst_video_frame_map (&to, &info, output, GST_MAP_READ));
  for (guint i = 0; i < GST_VIDEO_INFO_N_COMPONENTS (&info); i++)
    assert_component_marked (&from, &to, i);
  gst_video_frame_unmap (&from);
  gst_video_frame_unmap (&to);
}

GST_START_TEST (test_every_format_shows_its_components_in_order)
{
  skip_without_images ();

  g_autoptr (Rig) rig = rig_for (MARK, "");
  g_autoptr (GstCaps) caps = gst_pad_template_get_caps (
      gst_element_get_pad_template (rig->element, "sink"));
  const GValue *formats =
      gst_structure_get_value (gst_caps_get_structure (caps, 0), "format");

  for (guint i = 0; i < gst_value_list_get_size (formats); i++)
    check_marked (rig,
        g_value_get_string (gst_value_list_get_value (formats, i)), 134, 38,
        LAYOUT_PLAIN);
}
GST_END_TEST;

GST_START_TEST (test_any_size_and_layout)
{
  skip_without_images ();

  g_autoptr (Rig) rig = rig_for (MARK, "");

  offer_pool (rig, NULL);
  for (Layout layout = 0; layout < N_LAYOUTS; layout++)
    check_marked (rig, "NV12", 134, 38, layout);
  check_marked (rig, "NV12", 1, 1, LAYOUT_PLAIN);
  check_marked (rig, "RGBA", 1031, 17, LAYOUT_PADDED);
  assert_equals_string (plan_string (rig->element, "kernel"), "mark");
  if (has_usual_groups ())
    assert_equals_string (plan_string (rig->element, "limited-by"), "shape");
}
GST_END_TEST;

/* Returns the one value of a small grey frame. */
static guint
paint (Rig *rig)
{
  set_video_caps (rig, "GRAY8", 4, 4);
  GstBuffer *output = rig_process (rig, random_buffer (16));
  assert_equals_int (gst_buffer_get_size (output), 16);
  return value_of (output);
}

GST_START_TEST (test_index_counts_frames_across_changes)
{
  skip_without_images ();

  g_autoptr (Rig) rig = rig_for (PAINT ("k", ", int base", index + base),
      "arguments=args,base=0");

  for (guint i = 0; i < 6; i++) {
    if (i == 3)
      gst_util_set_object_arg (G_OBJECT (rig->element), "arguments",
          "args,base=100");
    assert_equals_int (paint (rig), i < 3 ? i : 100 + i);
  }
}
GST_END_TEST;

GST_START_TEST (test_scalars_of_every_type_arrive_by_name)
{
  skip_without_images ();

  g_autoptr (Rig) rig = rig_for (
      PAINT ("k",
          ", char a, uchar b, short c, unsigned short d, const int e, "
          "unsigned f, long g, ulong h, float x, float y, int on",
          (a == -128) + (b == 255) + (c == -300) + (d == 65535) + (e == -7) +
              (f == 4000000000U) + (g == -9007199254740993L) + (h == ~0UL) +
              (x == 2.0f) + (y == 0.25f) + (on == 1)),
      "arguments=\"args,on=true,y=0.25,x=2,h=(guint64)18446744073709551615,"
      "g=(gint64)-9007199254740993,f=4000000000,e=-7.0,d=65535,c=-300,b=255,"
      "a=-128\"");

  assert_equals_int (paint (rig), 11);
}
GST_END_TEST;

GST_START_TEST (test_last_good_program_stays)
{
  skip_without_images ();

  g_autoptr (Rig) rig = rig_for (PAINT ("k", "", 1), "");

  assert_equals_int (paint (rig), 1);
  g_object_set (rig->element, "source", PAINT ("k", "", nonsense), NULL);
  assert_equals_int (paint (rig), 1);
  expect_message (rig->bus, GST_MESSAGE_WARNING, "nonsense");

  g_object_set (rig->element, "source", PAINT ("k", ", int v", v), NULL);
  assert_equals_int (paint (rig), 1);
  expect_message (rig->bus, GST_MESSAGE_WARNING, "\"v\" has no value");

  set_video_caps (rig, "GRAY8", 8, 4);
  gst_util_set_object_arg (G_OBJECT (rig->element), "arguments", "args,v=9");
  assert_equals_int (paint (rig), 9);
}
GST_END_TEST;

GST_START_TEST (test_arguments_go_on_while_a_source_is_refused)
{
  skip_without_images ();

  let_device_close ();
  g_autoptr (Rig) rig =
      rig_for (PAINT ("k", ", int v", v), "arguments=args,v=0");

  assert_equals_int (paint (rig), 0);
  g_object_set (rig->element, "source", PAINT ("k", ", int v, int w", w), NULL);
  assert_equals_int (paint (rig), 0);
  expect_message (rig->bus, GST_MESSAGE_WARNING, "\"w\" has no value");

  const guint64 built = stat_of (rig->element, "programs-built");
  gst_util_set_object_arg (G_OBJECT (rig->element), "arguments", "args,v=5");
  assert_equals_int (paint (rig), 5);
  gst_util_set_object_arg (G_OBJECT (rig->element), "arguments",
      "args,v=5,w=6");
  assert_equals_int (paint (rig), 6);
  assert_equals_uint64 (stat_of (rig->element, "programs-built"), built);
}
GST_END_TEST;

GST_START_TEST (test_file_is_read_again_when_set_again)
{
  skip_without_images ();

  let_device_close ();
  g_autofree gchar *path =
      write_temporary ("\xef\xbb\xbf" PAINT ("a", "", 1) PAINT ("b", "", 2),
          -1);
  g_autoptr (Rig) rig = rig_new ("clkernel kernel=b source-location=%s", path);

  assert_equals_int (paint (rig), 2);
  g_object_set (rig->element, "kernel", "a", NULL);
  assert_equals_int (paint (rig), 1);

  g_file_set_contents (path, PAINT ("a", "", 3), -1, NULL);
  assert_equals_int (paint (rig), 1);
  g_object_set (rig->element, "source-location", path, NULL);
  assert_equals_int (paint (rig), 3);

  const guint64 built = stat_of (rig->element, "programs-built");
  g_object_set (rig->element, "source-location", path, NULL);
  assert_equals_int (paint (rig), 3);
  assert_equals_uint64 (stat_of (rig->element, "programs-built"), built + 1);

  g_unlink (path);
  g_object_set (rig->element, "source-location", path, NULL);
  expect_message (rig->bus, GST_MESSAGE_WARNING, path);
  assert_equals_int (paint (rig), 3);
}
GST_END_TEST;

#define GROUP_SIDES \
  PAINT ("k", "", get_local_size (0) * 10 + get_local_size (1))

static const struct
{
  const gchar *source;
  const gchar *properties;
  const gchar *limits;
  guint sides;
  const gchar *limited_by;
} groups[] = {
  { GROUP_SIDES, "", "", 44, "shape" },
  { GROUP_SIDES, "tile-size=2", "", 22, "request" },
  { GROUP_SIDES, "", "work-group-size=5", 41, "work-group-size" },
  { "__attribute__ ((reqd_work_group_size (1, 2, 1))) " GROUP_SIDES, "", "", 12,
      "request" },
};

GST_START_TEST (test_groups_are_as_asked_for_and_within_limits)
{
  skip_without_images ();

  const guint sides = groups[__i__].sides;

  skip_unless (sides / 10 * (sides % 10) <= work_group_limit (),
      "the device's work-groups are too small");

  lower_limits (groups[__i__].limits);
  g_autoptr (Rig) rig =
      rig_for (groups[__i__].source, groups[__i__].properties);

  assert_equals_int (paint (rig), sides);
  assert_equals_string (plan_string (rig->element, "limited-by"),
      groups[__i__].limited_by);
}
GST_END_TEST;

GST_START_TEST (test_unwritten_pixels_are_zero_in_every_frame)
{
  skip_without_images ();

  g_autoptr (Rig) rig =
      rig_for (HEAD ("k",
                   "") "if (index & 1) write_imagef (dst, p, (float4) (1)); }",
          "");

  for (guint i = 0; i < 4; i++)
    assert_equals_int (paint (rig), i % 2 == 1 ? 255 : 0);

  /* A new source takes over the images. */
  g_object_set (rig->element, "source", HEAD ("k", "") "}", NULL);
  assert_equals_int (paint (rig), 0);
}
GST_END_TEST;

#define WITH(source) "source=\"" source "\""
#define ONE_BYTE WITH (PAINT ("k", ", uchar v", v))

static const gchar *const faults[][3] = {
  { "", "", "Set source or source-location" },
  { "source-location=/no/such.cl", "", "/no/such.cl" },
  { "source-location=/dev/zero", "", "not a plain file" },
  { WITH (PAINT ("k", "", nonsense)), "", "nonsense" },
  { WITH ("int absent (void); " PAINT ("k", "", absent ())), "", "absent" },
  { WITH ("void f (void) { }"), "", "has no kernel" },
  { WITH (PAINT ("a", "", 1) PAINT ("b", "", 2)), "", "several kernels" },
  { ONE_BYTE " kernel=j", "", "no kernel \"j\". Set kernel to one of: k." },
  { WITH ("kernel void k (global int *a) { *a = 0; }"), "", "must start with" },
  { WITH (PAINT ("k", ", global int *more", 1)), "", "\"more\" is of" },
  { WITH (PAINT ("k", ", read_only image2d_t more", 1)), "",
      "it takes 2, and they give 1" },
  { WITH (PAINT ("k", ", int v, read_only image2d_t more", 1)), "",
      "only numbers may follow" },
  { WITH (PAINT ("k", ", write_only image2d_t more", 1)), "",
      "only numbers may follow" },
  { ONE_BYTE, "", "args,v=1" },
  { ONE_BYTE " arguments=args,v=256", "", "v=256" },
  { ONE_BYTE " arguments=args,v=-1", "", "v=-1" },
  { ONE_BYTE " arguments=args,v=1.5", "", "v=1.5" },
  { ONE_BYTE " arguments=args,v=red", "", "v=red" },
  { ONE_BYTE " arguments=args,v=1,w=1", "", "\"w\", which" },

  { WITH ("__attribute__ ((reqd_work_group_size (3, 1, 1))) " GROUP_SIDES), "",
      "3x1x1" },

  { ONE_BYTE " width=5", "image-size=4", "image of 5x4" },
  { ONE_BYTE, "image-size=3", "is 3x3" },
  { ONE_BYTE, "max-alloc=15", "is 15" },
};

GST_START_TEST (test_tile_that_does_not_divide_the_frame_is_named)
{
  skip_without_images ();

  const guint limit = work_group_limit ();
  g_autofree gchar *advice = g_strdup_printf ("Use %d or less",
      limit >= 16      ? 4
          : limit >= 4 ? 2
                       : 1);

  expect_launch_error (advice,
      "videotestsrc ! video/x-raw,format=GRAY8,width=4,height=4 ! clkernel %s "
      "arguments=args,v=1 tile-size=8 ! fakesink",
      ONE_BYTE);
}
GST_END_TEST;

GST_START_TEST (test_device_without_images_is_named)
{
  lower_limits ("images=0");
  expect_launch_error ("has no images", "videotestsrc ! clkernel %s ! fakesink",
      ONE_BYTE);
}
GST_END_TEST;

GST_START_TEST (test_faults_are_named)
{
  skip_without_images ();

  lower_limits (faults[__i__][1]);
  expect_launch_error (faults[__i__][2],
      "videotestsrc ! video/x-raw,format=GRAY8,width=4,height=4 ! clkernel %s "
      "! fakesink",
      faults[__i__][0]);
}
GST_END_TEST;

static Suite *
userkernel_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("userkernel", &suite);

  tcase_add_test (tcase, test_device_without_images_is_named);
  tcase_add_test (tcase, test_tile_that_does_not_divide_the_frame_is_named);
  tcase_add_test (tcase, test_every_format_shows_its_components_in_order);
  tcase_add_test (tcase, test_any_size_and_layout);
  tcase_add_test (tcase, test_index_counts_frames_across_changes);
  tcase_add_test (tcase, test_scalars_of_every_type_arrive_by_name);
  tcase_add_test (tcase, test_last_good_program_stays);
  tcase_add_test (tcase, test_arguments_go_on_while_a_source_is_refused);
  tcase_add_test (tcase, test_file_is_read_again_when_set_again);
  add_table_test (tcase, test_groups_are_as_asked_for_and_within_limits,
      groups);
  tcase_add_test (tcase, test_unwritten_pixels_are_zero_in_every_frame);
  add_table_test (tcase, test_faults_are_named, faults);
  return suite;
}

GST_CHECK_MAIN (userkernel)
