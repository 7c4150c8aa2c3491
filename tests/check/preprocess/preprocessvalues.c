/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The values of clpreprocess against float64, for whole frames and for batches.
 * LONG_TESTS adds every input format, and every kind of tensor. */

#include "preprocessed.h"

#define NV12 "NV12 201x113"
#define USUAL USUAL_SIZE " "
#define COLORED "border-color=0x403060c0 "

static void
check_both (const Preprocessing *preprocessing)
{
  check_whole (preprocessing);
  check_batch (preprocessing);
}

/* Some kinds of tensor. Each short row costs two programs. */
static const Preprocessing tensors[] = {
  { { NV12 }, USUAL COLORED IMAGENET },
  { { NV12 }, USUAL COLORED "channels=bgr " IMAGENET },
  { { NV12 }, USUAL COLORED "channels=bgr mean=0.4,0.5,0.6 std=0.003922" },
  { { NV12 }, USUAL COLORED "mean=-10,10,0 std=1,100,1e-30" },

  { { "RGB 201x113" }, USUAL COLORED "type=uint8 layout=hwc" },
  { { "RGB 201x113" },
      USUAL COLORED "type=uint8 layout=hwc channels=bgr method=lanczos" },
  /* It saturates at both ends. */
  { { "RGB 201x113" },
      USUAL "type=uint8 layout=hwc mean=0.4 std=0.2,0.1,1e-9" },

  { { "YUY2 201x113" }, USUAL COLORED "type=int8 channels=gray mean=0.50196" },
  { { "YUY2 201x113 colorimetry=bt709" },
      USUAL COLORED "type=int8 channels=gray mean=0.45 std=0.1" },

  { { "P010_10LE 201x113 colorimetry=bt2100-pq", .content = CONTENT_SHADES },
      USUAL COLORED "type=float16 " IMAGENET },
  { { "P010_10LE 201x113 colorimetry=bt2100-pq", .content = CONTENT_SHADES },
      USUAL "type=float16 std=2e-5,1,1e4" },
};

GST_START_TEST (test_type_layout_and_normalisation_equal_the_reference)
{
  check_both (&tensors[__i__]);
}
GST_END_TEST;

static const gchar *const types[] = { "float32", "float16", "uint8", "int8" };
static const gchar *const layouts[] = { "chw", "hwc" };
static const gchar *const channels[] = { "rgb", "bgr", "gray" };
#define N_KINDS 24

static const gchar *
kind_of_tensor (guint number)
{
  return side_printf (USUAL COLORED "type=%s layout=%s channels=%s %s",
      types[number % 4], layouts[number / 4 % 2], channels[number / 8 % 3],
      number / 8 % 3 == 2 ? "mean=0.3 std=0.9"
                          : "mean=0.1,0.3,0.4 std=0.8,1,0.7");
}

GST_START_TEST (test_every_kind_of_tensor_equals_the_reference)
{
  check_both (&(Preprocessing){ { NV12 }, kind_of_tensor (__i__) });
}
GST_END_TEST;

GST_START_TEST (test_every_format_equals_the_reference)
{
  const gchar *from = side_printf ("%s 201x113", convert_formats[__i__]);

  check_both (&(Preprocessing){ { from, .content = CONTENT_HOLES },
      side_printf (USUAL "method=%s",
          convert_methods[2 + __i__ % (N_CONVERT_METHODS - 2)]) });
  check_both (&(Preprocessing){ { from, .layout = LAYOUT_ODD },
      kind_of_tensor (7 * __i__ + 1) });
}
GST_END_TEST;

static const gchar *const fits[] = { "letterbox", "letterbox-top-left",
  "stretch", "center-crop", "center-crop crop-ratio=0.875",
  "center-crop crop-ratio=0.01" };

GST_START_TEST (test_each_fit_equals_the_reference)
{
  static const gchar *const frames[] = { NV12, "NV12 93x157", "NV12 150x104",
    "NV12 120x96 pixel-aspect-ratio=64/45",
    "NV12 201x113 pixel-aspect-ratio=1/2" };

  for (guint i = 0; i < G_N_ELEMENTS (frames); i++)
    check_both (&(Preprocessing){ { frames[i] },
        side_printf (USUAL COLORED "fit=%s", fits[__i__]) });
}
GST_END_TEST;

GST_START_TEST (test_each_method_equals_the_reference)
{
  /* Reduced, enlarged, by whole factors, which have ties, and along one axis.
   */
  static const gchar *const frames[] = { NV12, "NV12 31x23 chroma-site=cosited",
    "NV12 150x104 chroma-site=mpeg2", "NV12 25x26", "NV12 75x131" };

  for (guint i = 0; i < G_N_ELEMENTS (frames); i++) {
    check_both (&(Preprocessing){ { frames[i] },
        side_printf (USUAL "fit=stretch method=%s", convert_methods[__i__]) });
  }
  check_both (&(Preprocessing){ { NV12 },
      side_printf (USUAL "fit=center-crop crop-ratio=0.7 method=%s",
          convert_methods[__i__]) });
}
GST_END_TEST;

#define SHADES .content = CONTENT_SHADES

static const Preprocessing colors[] = {
  { { NV12 " colorimetry=bt709" }, USUAL },
  { { NV12 " colorimetry=1:4:7:1" }, USUAL },
  { { NV12 " colorimetry=bt2100-pq" }, USUAL "color-mode=matrix" },
  { { "NV21 201x113", .content = CONTENT_BRIGHTEST }, USUAL "method=lanczos" },
  { { "P010_10LE 201x113 colorimetry=bt2100-hlg", SHADES }, USUAL COLORED,
      TRUE },
  { { "P010_10LE 201x113 colorimetry=bt2100-pq", SHADES }, USUAL COLORED,
      TRUE },
  { { "P010_10LE 201x113 colorimetry=bt2100-pq" }, USUAL, TRUE },
  { { "P010_10LE 201x113 colorimetry=bt2100-pq content-light-level=4000:400",
        SHADES },
      USUAL "channels=bgr", TRUE },
  { { "P010_10LE 201x113 colorimetry=bt2100-pq", SHADES },
      USUAL COLORED "channels=gray", TRUE },
  { { NV12 " colorimetry=bt2020", SHADES }, USUAL, TRUE },
  { { NV12 " colorimetry=bt709", SHADES }, USUAL "color-mode=full", TRUE },
  { { "RGBA 201x113", .content = CONTENT_HOLES }, USUAL, TRUE },
  { { "RGBA 201x113", .content = CONTENT_HOLES }, USUAL "method=catrom", TRUE },
  { { "RGB 201x113" }, USUAL COLORED "channels=gray", TRUE },
  { { "GRAY8 201x113" }, USUAL COLORED, TRUE },
};

GST_START_TEST (test_colours_become_full_range_srgb)
{
  check_both (&colors[__i__]);
}
GST_END_TEST;

static const Preprocessing interlaced[] = {
  { { "NV12 201x114" INTERLEAVED }, USUAL COLORED },
  { { "NV12 201x114 chroma-site=cosited" INTERLEAVED },
      USUAL "fit=center-crop crop-ratio=0.9 method=catrom" },
  { { "NV12 40x22" INTERLEAVED }, USUAL "fit=stretch method=lanczos" },
  { { "NV12 201x114" MIXED, .is_interlaced = TRUE }, USUAL },
  { { "NV12 201x114" MIXED }, USUAL },
  { { "NV12 201x114" INTERLEAVED }, USUAL "method=nearest-neighbour", TRUE },
  { { "A420 201x114" INTERLEAVED, .content = CONTENT_HOLES }, USUAL, TRUE },
  { { "UYVY 201x113" INTERLEAVED }, USUAL "method=area", TRUE },
};

GST_START_TEST (test_fields_are_resampled_separately)
{
  check_both (&interlaced[__i__]);
}
GST_END_TEST;

static const Preprocessing placed[] = {
  { { NV12, .layout = LAYOUT_PADDED }, USUAL },
  { { NV12, .layout = LAYOUT_ODD }, USUAL },
  { { NV12, .layout = LAYOUT_BOTTOM_UP }, USUAL },
  { { NV12, .layout = LAYOUT_SPLIT }, USUAL },
  { { "NV12 260x150", .crop_meta = { 32, 16, 201, 113 } }, USUAL },
  { { "NV12 260x150", .crop_meta = { 33, 17, 201, 113 },
        .layout = LAYOUT_PADDED },
      USUAL "fit=center-crop" },
  { { "RGB 260x150", .crop_meta = { 59, 37, 201, 113 }, .layout = LAYOUT_ODD },
      USUAL "type=uint8 layout=hwc" },
};

GST_START_TEST (test_strides_and_crop_metas_are_followed)
{
  check_both (&placed[__i__]);
}
GST_END_TEST;

static const Preprocessing sizes[] = {
  { { "NV12 1x1" }, USUAL },
  { { "NV12 2x3" }, USUAL "method=lanczos" },
  { { "NV12 451x1" }, USUAL },
  { { "NV12 1x451" }, USUAL COLORED },
  { { "NV12 451x3" }, USUAL "fit=center-crop" },
  { { "NV12 75x52" }, USUAL },
  { { "NV12 75x31" }, USUAL COLORED },
  { { "NV12 4001x61" }, USUAL "fit=stretch method=lanczos" },
  { { "NV12 61x4001" }, USUAL "fit=stretch method=area" },
  { { "NV12 201x113" }, "width=451 height=67 " COLORED },
  { { "NV12 451x301" }, "width=1 height=1", TRUE },
  { { "NV12 1x1" }, "width=1 height=1", TRUE },
  { { "NV12 451x301" }, "width=3 height=2 method=lanczos", TRUE },
  { { "NV12 5x3" }, "width=451 height=301 method=catrom", TRUE },
  { { "NV12 451x37" }, "", TRUE },
  { { "RGB 451x37" }, "type=uint8 layout=hwc", TRUE },
  { { "NV12 201x113" }, "width=16384 height=1 fit=stretch", TRUE },
  { { "NV12 201x113" }, "width=1 height=16384 fit=stretch", TRUE },
  { { "NV12 16001x5" }, "width=2 height=2 fit=stretch method=lanczos", TRUE },
  { { "NV12 3840x2160" }, "width=640 height=640", TRUE },
};

GST_START_TEST (test_awkward_size_equals_the_reference)
{
  check_both (&sizes[__i__]);
}
GST_END_TEST;

/* A row may end anywhere within a vector, and start at any address. */
GST_START_TEST (test_every_small_width_is_stored)
{
  for (guint width = 1; width <= 19; width++)
    check_both (&(Preprocessing){ { "NV12 45x27" },
        side_printf ("%s width=%u height=%u", kind_of_tensor (__i__), width,
            1 + width % 5) });
}
GST_END_TEST;

static Suite *
preprocessvalues_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("preprocessvalues", &suite);

  add_table_test (tcase, test_type_layout_and_normalisation_equal_the_reference,
      tensors);
  add_table_test (tcase, test_each_fit_equals_the_reference, fits);
  add_table_test (tcase, test_each_method_equals_the_reference,
      convert_methods);
  add_short_or_long_test (tcase, test_colours_become_full_range_srgb, colors);
  add_short_or_long_test (tcase, test_fields_are_resampled_separately,
      interlaced);
  add_table_test (tcase, test_strides_and_crop_metas_are_followed, placed);
  add_short_or_long_test (tcase, test_awkward_size_equals_the_reference, sizes);
  if (is_long_form ()) {
    tcase_add_loop_test (tcase, test_every_kind_of_tensor_equals_the_reference,
        0, N_KINDS);
    add_table_test (tcase, test_every_format_equals_the_reference,
        convert_formats);
    tcase_add_loop_test (tcase, test_every_small_width_is_stored, 0, 8);
  }
  return suite;
}

GST_CHECK_MAIN (preprocessvalues)
