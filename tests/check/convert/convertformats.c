/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* clconvertscale with every format on each side, and every way in which a frame
 * can lie in its buffer. LONG_TESTS pairs each memory layout with all others.
 */

#include "converted.h"

/* Formats with the same memory layout share their programs. */
static const struct
{
  const gchar *from;
  const gchar *to;
} pairs[] = {
  { "RGBA BGRA VUYA", "I420 YV12 IYUV" },
  { "I420 YV12 IYUV", "ARGB ABGR AYUV" },
  { "ARGB ABGR AYUV", "GBRA" },
  { "NV12 NV21", "RGBA BGRA VUYA" },
  { "RGBx BGRx", "NV12 NV21" },
  { "xRGB xBGR", "YUY2 YVYU" },
  { "RGB BGR", "P010_10LE P016_LE" },
  { "GBR RGBP BGRP Y444", "UYVY" },
  { "GBRA", "A420" },
  { "A420", "RGBA64_LE" },
  { "NV16", "xRGB xBGR" },
  { "NV24", "I420_10BE I420_12BE" },
  { "Y42B", "RGB BGR" },
  { "YUY2 YVYU", "I420_10LE I420_12LE" },
  { "UYVY", "GBR RGBP BGRP Y444" },
  { "GRAY8", "NV16" },
  { "GRAY16_LE", "RGBx BGRx" },
  { "GRAY16_BE", "GRAY8" },
  { "P010_10LE P016_LE", "Y444_10LE Y444_12LE Y444_16LE" },
  { "I420_10LE I420_12LE", "I422_10BE I422_12BE" },
  { "I420_10BE I420_12BE", "GRAY16_LE" },
  { "I422_10LE I422_12LE", "NV24" },
  { "I422_10BE I422_12BE", "Y444_10BE Y444_12BE" },
  { "Y444_10LE Y444_12LE Y444_16LE", "Y42B" },
  { "Y444_10BE Y444_12BE", "I422_10LE I422_12LE" },
  { "ARGB64", "GRAY16_BE" },
  { "RGBA64_LE", "ARGB64" },
};

#define N_PAIRS ((gint) G_N_ELEMENTS (pairs))

GST_START_TEST (test_tables_have_every_format_of_the_element)
{
  g_autoptr (Rig) rig = rig_new ("clconvertscale");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (rig->element, "sink");
  g_autoptr (GstCaps) caps = gst_pad_get_pad_template_caps (pad);
  const GValue *formats =
      gst_structure_get_value (gst_caps_get_structure (caps, 0), "format");
  g_autoptr (GString) inputs = g_string_new (" ");
  g_autoptr (GString) outputs = g_string_new (" ");

  for (gint i = 0; i < N_PAIRS; i++) {
    g_string_append_printf (inputs, "%s ", pairs[i].from);
    g_string_append_printf (outputs, "%s ", pairs[i].to);
  }
  assert_equals_int (gst_value_list_get_size (formats), N_CONVERT_FORMATS);
  for (guint i = 0; i < N_CONVERT_FORMATS; i++) {
    assert_contains (inputs->str, side_printf (" %s ", convert_formats[i]));
    assert_contains (outputs->str, side_printf (" %s ", convert_formats[i]));
  }
}
GST_END_TEST;

/* Iterations from N_PAIRS on go through the other combinations. Each format is
 * followed by the rest of the side in @rest. */
static void
check_pair (gint iteration, Conversion rest)
{
  const gint partner = (iteration + iteration / N_PAIRS) % N_PAIRS;
  g_auto (GStrv) from = g_strsplit (pairs[iteration % N_PAIRS].from, " ", -1);
  g_auto (GStrv) to = g_strsplit (pairs[partner].to, " ", -1);
  const guint n_from = g_strv_length (from);
  const guint n_to = g_strv_length (to);

  for (guint i = 0; i < MAX (n_from, n_to); i++) {
    Conversion conversion = rest;

    conversion.from = side_printf ("%s %s", from[i % n_from], rest.from);
    conversion.to = side_printf ("%s %s", to[i % n_to], rest.to);
    check_conversion (&conversion);
  }
}

GST_START_TEST (test_format_is_converted)
{
  check_pair (__i__, (Conversion){ "291x67", "291x67" });
  check_pair (__i__,
      (Conversion){ "290x66", "290x66", .content = CONTENT_HOLES,
          .layout = LAYOUT_PADDED });
  check_pair (__i__,
      (Conversion){ "291x67", "291x67", .content = CONTENT_FLAT });
}
GST_END_TEST;

GST_START_TEST (test_format_is_scaled)
{
  const gchar *method = convert_methods[__i__ % N_CONVERT_METHODS];

  check_pair (__i__, (Conversion){ "401x53", "291x67", .method = method });
  check_pair (__i__,
      (Conversion){ "401x53", "291x67", .method = method,
          .content = CONTENT_HOLES, .layout = LAYOUT_ODD });
  check_pair (__i__,
      (Conversion){ "401x53", "291x67", .method = method,
          .content = CONTENT_FLAT });
}
GST_END_TEST;

static const struct
{
  const gchar *from;
  const gchar *to;
  Content content;
} reorderings[] = {
  { "RGBA", "BGRA", CONTENT_HOLES },
  { "ARGB", "GBRA", CONTENT_HOLES },
  { "VUYA", "AYUV", CONTENT_HOLES },
  { "RGBx", "RGB" },
  { "NV12", "I420" },
  { "NV21", "YV12" },
  { "YUY2", "UYVY" },
  { "I420", "A420" },
  { "P010_10LE", "I420_10BE" },
  { "GRAY16_LE", "GRAY16_BE" },
  { "RGBA64_LE", "ARGB64", CONTENT_HOLES },
  /* More bits lose nothing either. */
  { "NV12", "P010_10LE" },
  { "RGBA", "RGBA64_LE", CONTENT_HOLES },
};

GST_START_TEST (test_reordering_is_exact)
{
  check_conversion (&(
      Conversion){ side_printf ("%s 291x67", reorderings[__i__].from),
      side_printf ("%s 291x67", reorderings[__i__].to), .method = "mitchell",
      .content = reorderings[__i__].content, .is_exact = TRUE });
}
GST_END_TEST;

static const gchar *const sites[] = { "jpeg", "mpeg2", "v-cosited", "cosited" };

static const Conversion sited[] = {
  { "NV12 291x67", "I420 291x67" },
  { "YUY2 291x67", "I420_10LE 291x67" },
  { "NV12 291x67", "RGBA 291x67" },
  { "RGBx 291x67", "NV12 291x67" },
  { "YUY2 401x53", "I420_10LE 291x67", .method = "lanczos" },
  { "NV12 401x53", "RGBA 291x67", .method = "nearest-neighbour" },
  { "RGBx 401x53", "NV12 291x67", .method = "area" },
};

static const gchar *
with_site (const gchar *side, const gchar *site)
{
  return g_str_has_prefix (side, "RGB")
      ? side
      : side_printf ("%s chroma-site=%s", side, site);
}

GST_START_TEST (test_chroma_is_sited_as_the_caps_say)
{
  const guint n = G_N_ELEMENTS (sites);

  for (guint i = 0; i < n * n; i++) {
    Conversion conversion = sited[__i__];

    conversion.from = with_site (conversion.from, sites[i / n]);
    conversion.to = with_site (conversion.to, sites[i % n]);
    check_conversion (&conversion);
  }
}
GST_END_TEST;

/* Above 576 rows, the default is BT.709 with cosited chroma. */
static const Conversion unlabelled[] = {
  { "NV12 75x576", "RGBA 75x576" },
  { "NV12 75x578", "RGBA 75x578" },
  { "NV12 75x2160", "RGBA 75x2160" },
  { "RGBx 75x578", "NV12 75x578" },
};

GST_START_TEST (test_caps_without_colorimetry_have_that_of_their_size)
{
  check_conversion (&unlabelled[__i__]);
}
GST_END_TEST;

static const Conversion laid_out[] = {
  { "NV12 291x67", "RGBA 291x67" },
  { "NV12 401x53", "RGBA 291x67" },
  { "RGBA 291x67", "I420 291x67" },
  { "RGB 291x67", "P010_10LE 291x67" },
  { "P010_10LE 291x67", "Y444_16LE 291x67" },
  { "P010_10LE 401x53", "Y444_16LE 291x67" },
  { "YUY2 291x67", "I420_10LE 291x67" },
  { "RGBA64_LE 291x67", "ARGB64 291x67" },
};

GST_START_TEST (test_strides_and_offsets_are_followed)
{
  Conversion conversion = laid_out[__i__];
  g_autoptr (Rig) rig = convert_rig_new (&conversion);

  gst_harness_add_propose_allocation_meta (rig->harness,
      GST_VIDEO_META_API_TYPE, NULL);
  for (Layout layout = 0; layout < N_LAYOUTS; layout++) {
    conversion.layout = layout;
    check_converted (rig, &conversion);
  }
}
GST_END_TEST;

static const Conversion narrow[] = {
  { "NV12", "RGBA" },
  { "RGBA", "I420" },
  { "xRGB", "YUY2" },
  { "Y42B", "RGB" },
};

/* A row may end anywhere within a vector. */
GST_START_TEST (test_every_small_width_is_converted)
{
  for (guint width = 1; width <= 35; width++) {
    const guint height = 1 + (width - 1) % 5;

    check_conversion (&(Conversion){
        side_printf ("%s %ux%u", narrow[__i__].from, width, height),
        side_printf ("%s %ux%u", narrow[__i__].to, width, height) });
  }
}
GST_END_TEST;

static Suite *
convertformats_suite (void)
{
  const gint n_pairs = is_long_form () ? N_PAIRS * N_PAIRS : N_PAIRS;
  Suite *suite;
  TCase *tcase = new_kernel_suite ("convertformats", &suite);

  tcase_add_test (tcase, test_tables_have_every_format_of_the_element);
  add_split_test (tcase, test_format_is_converted, 0, n_pairs);
  add_split_test (tcase, test_format_is_scaled, 0, n_pairs);
  add_split_table_test (tcase, test_reordering_is_exact, reorderings);
  add_split_table_test (tcase, test_chroma_is_sited_as_the_caps_say, sited);
  add_table_test (tcase, test_caps_without_colorimetry_have_that_of_their_size,
      unlabelled);
  add_table_test (tcase, test_strides_and_offsets_are_followed, laid_out);
  add_table_test (tcase, test_every_small_width_is_converted, narrow);
  return suite;
}

GST_CHECK_MAIN (convertformats)
