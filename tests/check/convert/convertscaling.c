/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The geometry of clconvertscale: methods, factors, alpha, crops, borders and
 * fields. Most cases share a few pairs of formats, and so their programs. */

#include "converted.h"

static void
check_every_method (Conversion conversion)
{
  for (guint i = 0; i < N_CONVERT_METHODS; i++) {
    conversion.method = convert_methods[i];
    check_conversion (&conversion);
  }
}

static const gchar *const sizes[][2] = {
  { "640x150", "320x75" },
  { "641x151", "427x101" },
  { "160x38", "320x76" },
  { "101x25", "303x75" },
  { "133x37", "301x77" },
  { "300x75", "301x74" },
  { "903x225", "129x45" },
  /* One axis only, and one each way. */
  { "501x67", "291x67" },
  { "291x41", "291x67" },
  { "700x20", "100x90" },
  { "40x400", "290x70" },
  /* Factors of 100. */
  { "1900x700", "19x7" },
  { "5x3", "500x300" },
  { "7100x3", "71x300" },
  { "3x3500", "300x35" },
  /* Hardly any pixels. */
  { "1x1", "75x37" },
  { "75x37", "1x1" },
  { "1x1", "2x1" },
  { "2x2", "1x1" },
  { "1x90", "90x1" },
  { "3x2", "2x3" },
};

/* The long form has all of them at each size. */
static const gchar *const formats[][2] = {
  { "NV12", "NV12" },
  { "RGBA", "RGBA" },
  { "GRAY16_LE", "GRAY16_LE" },
  { "NV12", "RGBA" },
  { "YUY2", "I420_10LE" },
  { "A420", "A420" },
  { "RGB", "UYVY" },
};

static Conversion
sized_conversion (guint iteration)
{
  const guint size = iteration % G_N_ELEMENTS (sizes);
  const guint format = iteration / G_N_ELEMENTS (sizes);

  return (
      Conversion){ side_printf ("%s %s", formats[format][0], sizes[size][0]),
    side_printf ("%s %s", formats[format][1], sizes[size][1]) };
}

GST_START_TEST (test_every_method_equals_the_reference)
{
  check_every_method (sized_conversion (__i__));
}
GST_END_TEST;

GST_START_TEST (test_flat_stays_flat)
{
  Conversion conversion = sized_conversion (__i__);

  conversion.content = __i__ % 3 == 0 ? CONTENT_BRIGHTEST : CONTENT_FLAT;
  conversion.is_exact = g_str_equal (formats[__i__ / G_N_ELEMENTS (sizes)][0],
      formats[__i__ / G_N_ELEMENTS (sizes)][1]);
  check_every_method (conversion);
}
GST_END_TEST;

/* Sums of a million 16-bit samples need more than plain float32 addition. */
static const Conversion huge_reductions[] = {
  { "GRAY16_LE 2048x1024", "GRAY16_LE 2x1" },
  { "GRAY16_LE 2048x1024", "GRAY16_LE 1x1", .content = CONTENT_FLAT,
      .is_exact = TRUE },
  { "GRAY16_LE 30000x8", "GRAY16_LE 1x8" },
  { "GRAY16_LE 8x30000", "GRAY16_LE 8x1" },
  { "GRAY16_LE 30000x8", "GRAY16_LE 3x8", .content = CONTENT_BRIGHTEST,
      .is_exact = TRUE },
  { "GRAY16_LE 8x30000", "GRAY16_LE 8x3", .content = CONTENT_BRIGHTEST,
      .is_exact = TRUE },
  { "GRAY16_LE 4x25000", "GRAY16_LE 4x1", .content = CONTENT_BRIGHTEST,
      .is_exact = TRUE },
  { "RGBA64_LE 1200x800", "RGBA64_LE 3x2" },
};

GST_START_TEST (test_huge_reduction_keeps_16_bits)
{
  check_every_method (huge_reductions[__i__]);
}
GST_END_TEST;

/* Positions this far from the origin need more than float32 too. */
static const Conversion long_axes[] = {
  { "GRAY16_LE 16001x3", "GRAY16_LE 15013x4" },
  { "GRAY16_LE 3x15013", "GRAY16_LE 4x16001" },
};

GST_START_TEST (test_positions_stay_accurate_along_a_long_axis)
{
  check_every_method (long_axes[__i__]);
}
GST_END_TEST;

static const Conversion translucent[] = {
  { "RGBA 401x101", "RGBA 291x67" },
  /* Every third output sample lies on an input sample. */
  { "RGBA 97x23", "RGBA 291x69" },
  { "RGBA 401x67", "RGBA 291x67" },
  { "RGBA64_LE 401x53", "RGBA64_LE 291x67" },
  { "A420 401x53", "A420 291x67" },
  { "A420 401x54" INTERLEAVED, "A420 291x68" INTERLEAVED },
  /* Without alpha in the output, kernels with negative lobes ignore it. */
  { "RGBA 401x53", "NV12 291x67" },
  { "RGBA 401x67", "NV12 291x67" },
  { "RGBA 291x67", "NV12 291x67" },
};

GST_START_TEST (test_colours_are_weighted_by_alpha)
{
  Conversion conversion = translucent[__i__];

  conversion.content = CONTENT_HOLES;
  check_every_method (conversion);
}
GST_END_TEST;

static const Conversion crops[] = {
  { "NV12 400x100", "NV12 290x66", .crop = { 32, 16, 290, 66 } },
  { "NV12 400x100", "NV12 291x67", .crop = { 34, 18, 291, 67 } },
  { "NV12 400x100", "NV12 291x67", .crop = { 33, 17, 291, 67 } },
  { "NV12 400x100", "RGBA 290x66", .crop = { 34, 18, 290, 66 } },
  { "NV12 400x100", "RGBA 290x66", .crop = { 33, 17, 290, 66 } },
  { "RGBA 400x100", "RGBA 291x67", .crop = { 33, 17, 291, 67 } },
  { "RGBA 400x100", "NV12 291x67", .crop = { 109, 33, 291, 67 } },
  { "YUY2 401x100", "NV12 290x66", .crop = { 111, 3, 290, 66 } },
  { "NV12 500x100", "NV12 291x67", .crop = { 33, 17, 400, 52 } },
  { "NV12 501x101", "NV12 291x67", .crop = { 100, 48, 401, 53 } },
  { "RGBA 500x100", "RGBA 291x67", .crop = { 1, 1, 401, 53 } },
  { "A420 500x100", "A420 291x67", .crop = { 33, 17, 400, 52 } },
  /* The output has the size of the input. */
  { "NV12 291x67", "NV12 291x67", .crop = { 7, 5, 101, 31 } },
  { "NV12 291x67", "NV12 291x67", .crop = { 290, 66, 1, 1 } },
  { "NV12 291x67", "NV12 291x67", .crop = { 1, 1, 2, 2 } },
};

GST_START_TEST (test_crop_equals_the_reference)
{
  check_every_method (crops[__i__]);
}
GST_END_TEST;

GST_START_TEST (test_nothing_outside_the_crop_leaks_in)
{
  Conversion conversion = crops[__i__];

  conversion.content = CONTENT_FLAT;
  check_every_method (conversion);
}
GST_END_TEST;

GST_START_TEST (test_crop_meta_equals_the_reference)
{
  Conversion conversion = crops[__i__];

  conversion.crop_meta = conversion.crop;
  conversion.crop = (GstVideoRectangle){ 0 };
  conversion.method = "lanczos";
  conversion.layout = __i__ % 2 == 0 ? LAYOUT_PLAIN : LAYOUT_ODD;
  check_conversion (&conversion);
}
GST_END_TEST;

GST_START_TEST (test_crop_lies_within_the_crop_meta)
{
  check_conversion (&(Conversion){ "NV12 520x120", "NV12 291x67",
      .crop_meta = { 13, 7, 480, 100 }, .crop = { 21, 30, 401, 53 } });
}
GST_END_TEST;

GST_START_TEST (test_crop_and_method_may_change_with_each_frame)
{
  Conversion conversion = { "NV12 640x200", "NV12 291x67",
    .crop = { 0, 0, 640, 200 } };
  g_autoptr (Rig) rig = convert_rig_new (&conversion);

  for (gint i = 0; i < 21; i++) {
    conversion.crop =
        (GstVideoRectangle){ 11 * i, 3 * i, 640 - 31 * i, 200 - 9 * i };
    conversion.method = convert_methods[i % N_CONVERT_METHODS];
    conversion.add_borders = i % 4 == 3;
    check_converted (rig, &conversion);
  }
}
GST_END_TEST;

static const Conversion bordered[] = {
  { "RGBA 401x53", "RGBA 291x67" },
  { "RGBA 101x90", "RGBA 291x67", .border_color = 0x80ff4020 },
  { "RGBA 401x53", "NV12 291x67", .border_color = 0x002060f0 },
  { "NV12 101x90", "NV12 291x67", .border_color = 0xff10e080 },
  { "NV12 401x53", "NV12 291x67 colorimetry=1:3:5:1",
      .border_color = 0xffc02060 },
  { "A420 401x53", "A420 291x67", .border_color = 0x40c02060 },
  { "GRAY16_LE 401x53", "GRAY16_LE 291x67", .border_color = 0xff707070 },
  { "NV12 101x90", "YUY2 291x67", .border_color = 0xff10e080 },
  /* Borders around a picture that is not scaled. */
  { "NV12 200x66", "NV12 290x66" },
  { "RGBA 291x30", "RGBA 291x67" },
  /* The ratio is that of the crop, with that of the pixels. */
  { "NV12 401x101", "NV12 291x67", .crop = { 33, 1, 99, 91 } },
  { "NV12 291x67 pixel-aspect-ratio=16/11", "NV12 291x67" },
  { "RGBA 291x67", "RGBA 291x67 pixel-aspect-ratio=4/3" },
  /* Less than a pixel of picture, of border, and of a chroma sample. */
  { "NV12 2000x2", "NV12 291x67" },
  { "NV12 583x134", "NV12 291x67" },
  { "NV12 582x132", "NV12 291x67" },
  { "NV12 401x54" INTERLEAVED, "NV12 291x68" INTERLEAVED },
  { "RGBA 401x54" INTERLEAVED, "RGBA 291x70" INTERLEAVED },
  { "NV12 401x54" MIXED, "NV12 291x68" MIXED },
};

GST_START_TEST (test_borders_keep_the_aspect_ratio)
{
  Conversion conversion = bordered[__i__];

  conversion.add_borders = TRUE;
  conversion.method = "catrom";
  check_conversion (&conversion);
}
GST_END_TEST;

static const Conversion interlaced[] = {
  { "NV12 291x68", "RGBA 291x68" },
  { "NV12 291x68 chroma-site=cosited", "RGBA 291x68" },
  { "RGBA 291x68", "NV12 291x68" },
  { "RGBA 291x68", "NV12 291x68 chroma-site=cosited" },
  { "YUY2 291x68", "NV12 291x68" },
  { "NV12 401x144", "NV12 291x68" },
  { "NV12 401x54 chroma-site=cosited", "NV12 291x67 chroma-site=mpeg2" },
  { "RGBA 401x53", "RGBA 291x67" },
  { "RGBA 401x67", "RGBA 291x67" },
  { "RGBA 291x100", "RGBA 291x68", .crop = { 0, 3, 291, 68 } },
  { "NV12 401x100", "NV12 291x68", .crop = { 0, 6, 401, 53 } },
  /* One field has no rows, or no chroma. */
  { "RGBA 401x53", "RGBA 291x67", .crop = { 0, 5, 401, 1 } },
  { "NV12 401x54", "NV12 291x68", .crop = { 0, 4, 401, 2 } },
};

static Conversion
with_interlace_mode (Conversion conversion, const gchar *mode)
{
  conversion.from = side_printf ("%s%s", conversion.from, mode);
  conversion.to = side_printf ("%s%s", conversion.to, mode);
  return conversion;
}

GST_START_TEST (test_fields_are_kept_apart)
{
  check_every_method (with_interlace_mode (interlaced[__i__], INTERLEAVED));
}
GST_END_TEST;

GST_START_TEST (test_mixed_stream_follows_the_flag_of_each_frame)
{
  Conversion conversion = with_interlace_mode (interlaced[__i__], MIXED);
  g_autoptr (Rig) rig = convert_rig_new (&conversion);

  for (guint i = 0; i < 4; i++) {
    conversion.is_interlaced = i == 1 || i == 2;
    check_converted (rig, &conversion);
  }
}
GST_END_TEST;

/* Many of these means lie midway between two codes, and are sums of weights
 * that float32 cannot hold. */
static const Conversion ties[] = {
  { "RGBA 802x402", "RGBA 401x201", .method = "area",
      .content = CONTENT_HOLES },
  { "RGBA 802x603", "RGBA 401x201", .method = "area" },
  { "NV12 2406x402", "NV12 401x402", .method = "area",
      .crop = { 0, 0, 2406, 402 } },
  { "AYUV 802x402", "A420 802x402", .content = CONTENT_HOLES },
};

GST_START_TEST (test_ties_are_rounded_without_bias)
{
  check_conversion (&ties[__i__]);
}
GST_END_TEST;

/* From half a megapixel on, a GPU's program is compiled for its taps. */
static const Conversion large[] = {
  { "RGBA 1001x503", "RGBA 451x227", .method = "lanczos",
      .content = CONTENT_HOLES },
  { "RGBA 1280x400", "NV12 213x67", .method = "area" },
  { "NV12 451x301", "RGB 1001x503", .method = "catrom" },
  { "I420 1002x504" INTERLEAVED, "YUY2 400x300" INTERLEAVED,
      .add_borders = TRUE },
  { "P010_10LE 1002x503", "P010_10LE 801x803", .method = "mitchell",
      .add_borders = TRUE },
  { "GRAY8 100001x5", "GRAY8 50000x3", .method = "nearest-neighbour" },
};

GST_START_TEST (test_large_frame_equals_the_reference)
{
  check_conversion (&large[__i__]);
}
GST_END_TEST;

/* These start from the whole frame. The first is then not scaled, and the
 * second is large; its zoom passes through the output's size. */
static const Conversion zooms[] = {
  { "NV12 160x90", "RGBA 160x90", .crop = { 0, 0, 160, 90 } },
  { "RGBA 960x540", "NV12 160x90", .method = "lanczos",
      .crop = { 0, 0, 960, 540 } },
};

GST_START_TEST (test_zoom_from_the_whole_frame_compiles_once)
{
  Conversion conversion = zooms[__i__];

  let_device_close ();
  g_autoptr (Rig) rig = convert_rig_new (&conversion);

  check_converted (rig, &conversion);
  const guint64 built = stat_of (rig->element, "programs-built");
  const gchar *kernel = plan_string (rig->element, "kernel");

  for (gint width = 160; width > 0; width -= 50) {
    conversion.crop = (GstVideoRectangle){ 0, 0, width, width * 9 / 16 };
    check_converted (rig, &conversion);
  }
  assert_equals_uint64 (stat_of (rig->element, "programs-built"), built);
  assert_equals_string (plan_string (rig->element, "kernel"), kernel);
}
GST_END_TEST;

static Suite *
convertscaling_suite (void)
{
  const gint n_sized = (gint) G_N_ELEMENTS (sizes) *
      (is_long_form () ? (gint) G_N_ELEMENTS (formats) : 2);
  Suite *suite;
  TCase *tcase = new_kernel_suite ("convertscaling", &suite);

  add_split_test (tcase, test_every_method_equals_the_reference, 0, n_sized);
  add_split_test (tcase, test_flat_stays_flat, 0, n_sized);
  add_table_test (tcase, test_huge_reduction_keeps_16_bits, huge_reductions);
  add_table_test (tcase, test_positions_stay_accurate_along_a_long_axis,
      long_axes);
  add_table_test (tcase, test_colours_are_weighted_by_alpha, translucent);
  add_table_test (tcase, test_crop_equals_the_reference, crops);
  add_table_test (tcase, test_nothing_outside_the_crop_leaks_in, crops);
  add_table_test (tcase, test_crop_meta_equals_the_reference, crops);
  tcase_add_test (tcase, test_crop_lies_within_the_crop_meta);
  tcase_add_test (tcase, test_crop_and_method_may_change_with_each_frame);
  add_table_test (tcase, test_zoom_from_the_whole_frame_compiles_once, zooms);
  add_table_test (tcase, test_ties_are_rounded_without_bias, ties);
  add_table_test (tcase, test_large_frame_equals_the_reference, large);
  add_table_test (tcase, test_borders_keep_the_aspect_ratio, bordered);
  add_table_test (tcase, test_fields_are_kept_apart, interlaced);
  add_table_test (tcase, test_mixed_stream_follows_the_flag_of_each_frame,
      interlaced);
  return suite;
}

GST_CHECK_MAIN (convertscaling)
