/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The colours of clconvertscale: ranges, matrices, transfer functions,
 * primaries and tone mapping. */

#include "converted.h"

#define SIZE " 131x35"

#define FULL GST_VIDEO_COLOR_RANGE_0_255
#define LIMITED GST_VIDEO_COLOR_RANGE_16_235

#define PQ " colorimetry=bt2100-pq"
#define HLG " colorimetry=bt2100-hlg"
#define BT709 " colorimetry=bt709"
#define SRGB " colorimetry=sRGB"
/* Full-range RGB with BT.2020's primaries. */
#define RGB_PQ " colorimetry=1:1:14:7"
#define RGB_HLG " colorimetry=1:1:15:7"

#define MAX_CLL(peak) " content-light-level=" #peak ":100"
/* In 0.0001 cd/m². */
#define MASTERED_AT(peak) \
  " mastering-display-info=35400:14600:8500:39850:6550:2300:15635:" \
  "16450:" #peak ":1"

/* The element sees a colorimetry that has a name by that name. */
static const gchar *
side_with (const gchar *format, GstVideoColorimetry colorimetry)
{
  if (GST_VIDEO_FORMAT_INFO_IS_RGB (
          gst_video_format_get_info (gst_video_format_from_string (format))))
    colorimetry.matrix = GST_VIDEO_COLOR_MATRIX_RGB;

  g_autofree gchar *text = gst_video_colorimetry_to_string (&colorimetry);
  return side_printf ("%s" SIZE " colorimetry=%s", format, text);
}

static void
check_all_colors (Conversion conversion)
{
  static const Content contents[] = { CONTENT_NOISE, CONTENT_SHADES,
    CONTENT_BRIGHTEST };

  for (guint i = 0; i < G_N_ELEMENTS (contents); i++) {
    conversion.content = contents[i];
    check_conversion (&conversion);
  }
}

static const GstVideoColorMatrix matrices[] = { GST_VIDEO_COLOR_MATRIX_BT601,
  GST_VIDEO_COLOR_MATRIX_BT709, GST_VIDEO_COLOR_MATRIX_BT2020,
  GST_VIDEO_COLOR_MATRIX_FCC, GST_VIDEO_COLOR_MATRIX_SMPTE240M };

static const gchar *const matrix_formats[][2] = {
  { "Y444", "Y444" },
  { "Y444", "GBR" },
  { "GBR", "Y444" },
  { "GBR", "RGBP" },
  { "Y444_10LE", "Y444_16LE" },
  { "Y444_16LE", "Y444_12LE" },
  { "NV12", "NV12" },
  { "NV12", "GRAY16_LE" },
  { "GBR", "GRAY8" },
  { "GRAY8", "Y444" },
  { "GRAY8", "GBR" },
};

GST_START_TEST (test_every_matrix_and_range_equals_the_reference)
{
  const guint n = 2 * G_N_ELEMENTS (matrices);

  for (guint i = 0; i < n * n; i++) {
    const guint encodings[] = { i / n, i % n };
    const gchar *sides[2];

    for (guint side = 0; side < 2; side++)
      sides[side] = side_with (matrix_formats[__i__][side],
          (GstVideoColorimetry){ encodings[side] % 2 ? FULL : LIMITED,
              matrices[encodings[side] / 2], GST_VIDEO_TRANSFER_BT709,
              GST_VIDEO_COLOR_PRIMARIES_BT709 });
    check_conversion (&(Conversion){ sides[0], sides[1] });
  }
}
GST_END_TEST;

static const GstVideoTransferFunction transfers[] = {
  GST_VIDEO_TRANSFER_GAMMA10, GST_VIDEO_TRANSFER_GAMMA18,
  GST_VIDEO_TRANSFER_GAMMA20, GST_VIDEO_TRANSFER_GAMMA22,
  GST_VIDEO_TRANSFER_GAMMA28, GST_VIDEO_TRANSFER_ADOBERGB,
  GST_VIDEO_TRANSFER_BT601, GST_VIDEO_TRANSFER_BT709,
  GST_VIDEO_TRANSFER_BT2020_10, GST_VIDEO_TRANSFER_BT2020_12,
  GST_VIDEO_TRANSFER_SMPTE240M, GST_VIDEO_TRANSFER_SRGB,
  GST_VIDEO_TRANSFER_SMPTE2084, GST_VIDEO_TRANSFER_ARIB_STD_B67
};

static const gchar *
deep_rgb (GstVideoTransferFunction transfer, GstVideoColorPrimaries primaries)
{
  return side_with ("RGBA64_LE",
      (GstVideoColorimetry){ FULL, GST_VIDEO_COLOR_MATRIX_RGB, transfer,
          primaries });
}

GST_START_TEST (test_every_pair_of_transfers_equals_the_reference)
{
  for (guint i = 0; i < G_N_ELEMENTS (transfers); i++)
    check_all_colors ((Conversion){
        deep_rgb (transfers[__i__], GST_VIDEO_COLOR_PRIMARIES_BT2020),
        deep_rgb (transfers[i], GST_VIDEO_COLOR_PRIMARIES_BT2020),
        .color_mode = "full" });
}
GST_END_TEST;

#define FIRST_PRIMARIES GST_VIDEO_COLOR_PRIMARIES_BT709
#define LAST_PRIMARIES GST_VIDEO_COLOR_PRIMARIES_EBU3213

GST_START_TEST (test_every_pair_of_primaries_equals_the_reference)
{
  for (gint to = FIRST_PRIMARIES; to <= LAST_PRIMARIES; to++)
    check_all_colors ((Conversion){ deep_rgb (GST_VIDEO_TRANSFER_BT709, __i__),
        deep_rgb (GST_VIDEO_TRANSFER_BT709, to), .color_mode = "full" });
}
GST_END_TEST;

static const Conversion high_dynamic_range[] = {
  { "P010_10LE" SIZE PQ, "NV12" SIZE BT709 },
  { "P010_10LE" SIZE HLG, "NV12" SIZE BT709 },
  { "P010_10LE" SIZE PQ, "RGBA" SIZE SRGB },
  { "I420_10LE" SIZE HLG, "RGBA" SIZE SRGB },
  { "NV12" SIZE BT709, "P010_10LE" SIZE PQ },
  { "RGBA" SIZE SRGB, "P010_10LE" SIZE HLG },
  { "P010_10LE" SIZE HLG, "P010_10LE" SIZE PQ },
  { "P010_10LE" SIZE PQ MAX_CLL (4000), "P010_10LE" SIZE HLG },
  { "P010_10LE" SIZE PQ, "GRAY8" SIZE },
  { "GRAY16_LE" SIZE, "P010_10LE" SIZE PQ },
  { "RGBA64_LE" SIZE RGB_PQ, "RGBA64_LE" SIZE SRGB },
  { "RGBA64_LE" SIZE RGB_HLG, "RGBA64_LE" SIZE SRGB },
  /* Other primaries alone, with no tone mapping. */
  { "RGBA64_LE" SIZE RGB_PQ, "RGBA64_LE" SIZE " colorimetry=1:1:14:11" },
  { "RGBA64_LE" SIZE RGB_HLG, "RGBA64_LE" SIZE " colorimetry=1:1:15:11" },
  /* While scaling, where colours overshoot. */
  { "P010_10LE 401x53" PQ, "NV12 291x67" BT709, .method = "lanczos" },
  { "P010_10LE 401x53" HLG, "RGBA 291x67" SRGB, .add_borders = TRUE,
      .border_color = 0xffc08040 },
  /* A border's white is that of SDR. */
  { "P010_10LE 401x53" PQ, "P010_10LE 291x67" PQ, .add_borders = TRUE,
      .border_color = 0xffffffff },
  { "P010_10LE 401x53" HLG, "P010_10LE 291x67" HLG, .add_borders = TRUE,
      .border_color = 0xff2080e0 },
};

GST_START_TEST (test_hdr_equals_the_reference)
{
  check_all_colors (high_dynamic_range[__i__]);
}
GST_END_TEST;

static const gchar *const peaks[] = {
  MAX_CLL (4000),
  MAX_CLL (204),
  MAX_CLL (203),
  MAX_CLL (100),
  MAX_CLL (60000),
  MASTERED_AT (20000000),
  MASTERED_AT (0),
  MAX_CLL (600) MASTERED_AT (40000000),
  MAX_CLL (0) MASTERED_AT (40000000),
};

GST_START_TEST (test_peak_of_pq_comes_from_the_caps)
{
  const gchar *from = side_printf ("P010_10LE" SIZE PQ "%s", peaks[__i__]);

  check_all_colors ((Conversion){ from, "NV12" SIZE BT709 });
  check_all_colors ((Conversion){ from, "P010_10LE" SIZE HLG });
}
GST_END_TEST;

GST_START_TEST (test_peak_of_hlg_ignores_the_caps)
{
  check_all_colors (
      (Conversion){ "P010_10LE" SIZE HLG MAX_CLL (4000), "NV12" SIZE BT709 });
}
GST_END_TEST;

static const Conversion modes[] = {
  { "P010_10LE" SIZE PQ, "NV12" SIZE BT709 },
  { "P010_10LE" SIZE HLG, "P010_10LE" SIZE PQ },
  { "P010_10LE" SIZE " colorimetry=bt2020-10", "NV12" SIZE BT709 },
  { "P010_10LE" SIZE " colorimetry=bt601", "NV12" SIZE BT709 },
  { "P010_10LE" SIZE BT709, "RGBA" SIZE SRGB },
  /* The same curve and primaries, where nothing may be clamped. */
  { "P010_10LE" SIZE " colorimetry=2:4:16:1", "NV12" SIZE BT709 },
  { "P010_10LE" SIZE PQ, "NV12" SIZE PQ },
};

GST_START_TEST (test_color_mode_decides_whether_light_is_converted)
{
  static const gchar *const names[] = { "auto", "matrix", "full" };
  Conversion conversion = modes[__i__];
  g_autoptr (Rig) rig = convert_rig_new (&conversion);

  for (guint i = 0; i < G_N_ELEMENTS (names); i++) {
    conversion.color_mode = names[i];
    check_converted (rig, &conversion);
  }
}
GST_END_TEST;

/* Range, matrix, transfer and primaries in turn, and then three of them. */
static const gchar *const partly_unknown[] = { "0:3:5:1", "1:0:5:1", "1:3:0:1",
  "1:3:5:0", "1:0:0:0" };

GST_START_TEST (test_unknown_members_take_their_defaults)
{
  check_conversion (&(Conversion){
      side_printf ("P010_10LE" SIZE " colorimetry=%s", partly_unknown[__i__]),
      "RGBA" SIZE SRGB, .color_mode = "full", .content = CONTENT_SHADES });
}
GST_END_TEST;

static const struct
{
  Conversion conversion;
  const gchar *words;
} refusals[] = {
  { { "Y444" SIZE " colorimetry=2:1:5:1", "GBR" SIZE }, "2:1:5:1" },
  { { "Y444" SIZE " colorimetry=2:3:9:1", "GBR" SIZE SRGB,
        .color_mode = "full" },
      "2:3:9:1" },
  { { "Y444" SIZE BT709, "GBR" SIZE " colorimetry=1:1:10:1",
        .color_mode = "full" },
      "1:1:10:1" },
};

GST_START_TEST (test_colorimetry_that_cannot_be_converted_is_named)
{
  g_autoptr (Rig) rig = convert_rig_new (&refusals[__i__].conversion);

  gst_harness_push (rig->harness, random_buffer ((gsize) 3 * 132 * 35));
  expect_message (rig->bus, GST_MESSAGE_ERROR, refusals[__i__].words);
  assert_equals_int (gst_harness_buffers_received (rig->harness), 0);
}
GST_END_TEST;

static const Conversion harmless[] = {
  { "Y444" SIZE " colorimetry=2:3:9:1", "GBR" SIZE SRGB },
  { "Y444_10LE" SIZE " colorimetry=2:1:5:1",
      "Y444_16LE" SIZE " colorimetry=2:1:5:1", .is_exact = TRUE },
};

GST_START_TEST (test_colorimetry_that_needs_no_conversion_is_accepted)
{
  check_conversion (&harmless[__i__]);
}
GST_END_TEST;

static Suite *
convertcolors_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("convertcolors", &suite);

  add_split_table_test (tcase, test_every_matrix_and_range_equals_the_reference,
      matrix_formats);
  /* Its rows share their programs, so one half has them all. */
  if (is_in_this_half (0))
    add_table_test (tcase, test_every_pair_of_transfers_equals_the_reference,
        transfers);
  tcase_add_loop_test (tcase, test_every_pair_of_primaries_equals_the_reference,
      FIRST_PRIMARIES, LAST_PRIMARIES + 1);
  add_split_table_test (tcase, test_hdr_equals_the_reference,
      high_dynamic_range);
  add_split_table_test (tcase, test_peak_of_pq_comes_from_the_caps, peaks);
  tcase_add_test (tcase, test_peak_of_hlg_ignores_the_caps);
  add_table_test (tcase, test_color_mode_decides_whether_light_is_converted,
      modes);
  add_split_table_test (tcase, test_unknown_members_take_their_defaults,
      partly_unknown);
  add_table_test (tcase, test_colorimetry_that_cannot_be_converted_is_named,
      refusals);
  add_table_test (tcase, test_colorimetry_that_needs_no_conversion_is_accepted,
      harmless);
  return suite;
}

GST_CHECK_MAIN (convertcolors)
