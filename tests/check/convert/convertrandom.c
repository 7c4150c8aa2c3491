/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* clconvertscale on seeded random cases. CONVERT_CASE=N starts at case N, which
 * a failure names, and CONVERT_CASES=N runs that many. */

#include "converted.h"
#include "seeded.h"

#define N_CASES 14

static gint
random_length (GRand *random, gint most)
{
  return g_rand_int_range (random, 1,
      1 + (one_in (random, 4) ? most / 40 : most));
}

static GstVideoRectangle
random_part (GRand *random, gint width, gint height)
{
  GstVideoRectangle part;

  part.x = g_rand_int_range (random, 0, (width + 1) / 2);
  part.y = g_rand_int_range (random, 0, (height + 1) / 2);
  part.w = g_rand_int_range (random, 1, width - part.x + 1);
  part.h = g_rand_int_range (random, 1, height - part.y + 1);
  return part;
}

static const gchar *
random_side (GRand *random, GstVideoRectangle size, const gchar *interlacing)
{
  static const gchar *const sites[] = { "jpeg", "mpeg2", "v-cosited",
    "cosited" };
  static const gchar *const yuv[] = { "bt601", "bt709", "1:4:7:1", "smpte240m",
    "bt2020", "bt2100-pq", "bt2100-hlg" };
  static const gchar *const rgb[] = { "sRGB", "2:1:5:1", "1:1:7:11",
    "1:1:14:7" };
  const gchar *name = PICK (random, convert_formats);
  const GstVideoFormatInfo *format =
      gst_video_format_get_info (gst_video_format_from_string (
          g_str_equal (name, "IYUV") ? "I420" : name));
  const gchar *side =
      side_printf ("%s %dx%d%s", name, size.w, size.h, interlacing);

  if (format->w_sub[1] > 0)
    side = side_printf ("%s chroma-site=%s", side, PICK (random, sites));
  if (GST_VIDEO_FORMAT_INFO_IS_GRAY (format) || one_in (random, 2))
    return side;
  return side_printf ("%s colorimetry=%s", side,
      GST_VIDEO_FORMAT_INFO_IS_YUV (format) ? PICK (random, yuv)
                                            : PICK (random, rgb));
}

GST_START_TEST (test_random_case_equals_the_reference)
{
  static const gchar *const modes[] = { "auto", "auto", "matrix", "full" };
  static const Content contents[] = { CONTENT_NOISE, CONTENT_NOISE,
    CONTENT_SHADES, CONTENT_HOLES, CONTENT_FLAT };
  /* The families get different cases. */
  g_autoptr (GRand) random =
      g_rand_new_with_seed (2 * __i__ + is_gpu_family ());
  const gchar *interlacing = one_in (random, 5) ? INTERLEAVED : "";
  GstVideoRectangle input = { 0 };
  Conversion conversion = { 0 };

  input.w = random_length (random, 700);
  input.h = random_length (random, 200);

  GstVideoRectangle output = input;
  if (one_in (random, 5))
    output = conversion.crop_meta = random_part (random, output.w, output.h);
  if (one_in (random, 3))
    output = conversion.crop = random_part (random, output.w, output.h);
  if (!one_in (random, 3)) {
    output.w = one_in (random, 8) ? output.w : random_length (random, 600);
    output.h = one_in (random, 8) ? output.h : random_length (random, 160);
  }

  conversion.from = random_side (random, input, interlacing);
  conversion.to = random_side (random, output, interlacing);
  conversion.method = PICK (random, convert_methods);
  conversion.color_mode = PICK (random, modes);
  conversion.add_borders = one_in (random, 3);
  conversion.border_color = g_rand_int (random);
  conversion.content = PICK (random, contents);
  conversion.layout = g_rand_int_range (random, 0, N_LAYOUTS);
  check_conversion (&conversion);
}
GST_END_TEST;

static Suite *
convertrandom_suite (void)
{
  const gint start = from_environment ("CONVERT_CASE", 0);
  const gint count =
      from_environment ("CONVERT_CASES", start > 0 ? 1 : N_CASES);
  Suite *suite;
  TCase *tcase = new_kernel_suite ("convertrandom", &suite);

  add_split_test (tcase, test_random_case_equals_the_reference, start,
      start + count);
  return suite;
}

GST_CHECK_MAIN (convertrandom)
