/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* climagefilter on transparent pictures. */

#include "filtered.h"

#define WIDTH 67
#define HEIGHT 33

typedef struct
{
  guint8 rgba[4];
} Pixel;

/* Returns the frame, of which the first @n_left columns are @left. */
static GstBuffer *
two_halves (Pixel left, guint n_left, Pixel right)
{
  Pixel *pixels = g_new0 (Pixel, (gsize) WIDTH * HEIGHT);

  for (guint i = 0; i < WIDTH * HEIGHT; i++)
    pixels[i] = i % WIDTH < n_left ? left : right;
  return gst_buffer_new_wrapped (pixels, sizeof *pixels * WIDTH * HEIGHT);
}

static void
assert_pixel (GstBuffer *frame, guint x, Pixel expected)
{
  Pixel got;

  gst_buffer_extract (frame, (9 * WIDTH + x) * sizeof got, &got, sizeof got);
  fail_unless (memcmp (&got, &expected, sizeof got) == 0, "%u,%u,%u,%u",
      got.rgba[0], got.rgba[1], got.rgba[2], got.rgba[3]);
}

GST_START_TEST (test_transparent_green_does_not_bleed_into_red)
{
  g_autoptr (Rig) rig =
      rig_new ("climagefilter sigma=2 components=%s", __i__ ? "all" : "auto");

  set_video_caps (rig, "RGBA", WIDTH, HEIGHT);
  g_autoptr (GstBuffer) output = rig_process (rig,
      two_halves ((Pixel){ { 255, 0, 0, 255 } }, 32,
          (Pixel){ { 0, 255, 0, 0 } }));
  assert_pixel (output, 31, (Pixel){ { 255, 0, 0, 153 } });
  assert_pixel (output, 37, (Pixel){ { 255, 0, 0, 1 } });
  assert_pixel (output, 38, (Pixel){ { 0, 255, 0, 0 } });
}
GST_END_TEST;

GST_START_TEST (test_black_marks_on_transparency_are_pixelated)
{
  g_autoptr (Rig) rig = rig_new ("climagefilter filter=pixelate");

  set_video_caps (rig, "RGBA", WIDTH, HEIGHT);
  g_autoptr (GstBuffer) output = rig_process (rig,
      two_halves ((Pixel){ { 0, 0, 0, 255 } }, 4, (Pixel){ { 0 } }));
  assert_pixel (output, 0, (Pixel){ { 0, 0, 0, 64 } });
  assert_pixel (output, 15, (Pixel){ { 0, 0, 0, 64 } });
}
GST_END_TEST;

/* Each kernel that averages, and each way in which alpha gets its value. */
static const Filter averages[] = {
  { .sigma = 0.8, .radius = 1 },
  { .sigma = 2, .border = "black" },
  { .sigma = 2, .border = "black", .components = "all" },
  { .name = "box", .radius = 14 },
  { .name = "box", .radius = 14, .components = "color" },
  { .name = "sharpen", .sigma = 1 },
  { .name = "bilateral", .sigma = 1, .sigma_color = 0.3 },
  { .name = "pixelate", .block_size = 7 },
};

/* Random colours, under alpha that is @usual but for a few random pixels on the
 * left if @has_specks. */
static GstBuffer *
random_colours (guint8 usual, gboolean has_specks)
{
  GstBuffer *frame = random_buffer (sizeof (Pixel) * WIDTH * HEIGHT);

  for (gsize i = 0; i < (gsize) WIDTH * HEIGHT; i++) {
    if (!has_specks || i % WIDTH > 20 || i % 11 != 0)
      gst_buffer_memset (frame, 4 * i + 3, usual, 1);
  }
  return frame;
}

GST_START_TEST (test_mostly_transparent_frames_equal_the_reference)
{
  g_autoptr (Rig) rig = rig_new ("climagefilter");
  g_autoptr (GstBuffer) input = random_colours (0, TRUE);

  set_filter (rig->element, &averages[__i__]);
  const GstVideoInfo info = set_video_caps (rig, "RGBA", WIDTH, HEIGHT);
  g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));
  assert_filtered (input, &info, output, &averages[__i__]);
}
GST_END_TEST;

GST_START_TEST (test_opaque_frames_give_the_bytes_of_frames_without_alpha)
{
  const Filter *filter = &averages[__i__];
  const gboolean fades = g_strcmp0 (filter->components, "all") == 0;
  g_autoptr (Rig) rig = rig_new ("climagefilter");
  g_autoptr (GstBuffer) input = random_colours (255, FALSE);
  Pixel results[2][WIDTH * HEIGHT];

  set_filter (rig->element, filter);
  for (guint i = 0; i < 2; i++) {
    set_video_caps (rig, i == 0 ? "RGBA" : "RGBx", WIDTH, HEIGHT);
    g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));
    gst_buffer_extract (output, 0, results[i], sizeof results[i]);
  }
  for (guint i = 0; i < WIDTH * HEIGHT; i++)
    fail_unless (memcmp (&results[0][i], &results[1][i], fades ? 3 : 4) == 0,
        "pixel %u", i);
}
GST_END_TEST;

/* An opaque tile is not weighted. So one transparent pixel, which comes near
 * every edge and corner of such tiles, must always be noticed. */
GST_START_TEST (test_one_transparent_pixel_is_weighted_wherever_it_is)
{
  const Filter filter = { .name = "box",
    .radius = 2,
    .border = __i__ ? "mirror" : "clamp" };
  g_autoptr (Rig) rig = rig_new ("climagefilter tile-size=16");

  set_filter (rig->element, &filter);
  const GstVideoInfo info = set_video_caps (rig, "RGBA", WIDTH, HEIGHT);
  for (gsize i = 0; i < (gsize) WIDTH * HEIGHT; i += 5) {
    g_autoptr (GstBuffer) input = random_colours (255, FALSE);

    gst_buffer_memset (input, 4 * i + 3, 0, 1);
    g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));
    assert_filtered (input, &info, output, &filter);
  }
}
GST_END_TEST;

static Suite *
filteralpha_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("filteralpha", &suite);

  tcase_add_loop_test (tcase, test_transparent_green_does_not_bleed_into_red, 0,
      2);
  tcase_add_test (tcase, test_black_marks_on_transparency_are_pixelated);
  add_table_test (tcase, test_mostly_transparent_frames_equal_the_reference,
      averages);
  add_table_test (tcase,
      test_opaque_frames_give_the_bytes_of_frames_without_alpha, averages);
  tcase_add_loop_test (tcase,
      test_one_transparent_pixel_is_weighted_wherever_it_is, 0, 2);
  return suite;
}

GST_CHECK_MAIN (filteralpha)
