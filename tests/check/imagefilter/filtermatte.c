/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* climagefilter's results with a matte. Most cases share one blur, since each
 * other filter and format is another program. LONG_TESTS runs the whole table.
 */

#include <math.h>

#include "detected.h"
#include "matted.h"

#define BLUR .sigma = 1.5
#define WIDTH 207
#define HEIGHT 71
#define SMALL (&(MatteSpec){ .format = "GRAY8", .width = 23, .height = 17 })

static const Area areas[] = { { 13, 7, 41, 19 }, { 40, 15, 30, 23 },
  { -9, 61, 25, 40 }, { 190, 33, 99, 11 } };

/* The first ones are each another way to the result. */
#define N_WAYS 5
static const Filter filters[] = {
  { BLUR },
  { .name = "pixelate" },
  { .name = "sobel", .scale = 0.3 },
  { .name = "box", .radius = 13 },
  { .name = "open", .radius = 2 },
  { .sigma = 10 },
  { BLUR, .components = "luma" },
  { BLUR, .components = "color" },
  { .name = "box", .radius = 2 },
  { .name = "sharpen", .sigma = 1.5, .amount = 1.5 },
  { .name = "scharr", .scale = 0.1, .offset = 0.1 },
  { .name = "prewitt", .scale = 0.3, .components = "all" },
  { .name = "roberts" },
  { .name = "laplacian", .scale = 0.3 },
  { LOPSIDED, .scale = 0.9, .offset = -0.05 },
  { .name = "median" },
  { .name = "erode", .components = "all" },
  { .name = "dilate", .radius = 13 },
  { .name = "close", .components = "color" },
  { .name = "bilateral", .sigma = 1, .sigma_color = 0.3 },
};

static void
check_matted (Rig *rig, Filter filter, const MatteSpec *spec,
    const gchar *format, guint width, guint height)
{
  filter.matte = send_matte (rig, spec);
  check_filter (rig, &filter, format, width, height);
}

static void
check_both_ways (Rig *rig, Filter filter, const MatteSpec *spec,
    const gchar *format, guint width, guint height)
{
  for (filter.invert = FALSE; filter.invert <= TRUE; filter.invert++)
    check_matted (rig, filter, spec, format, width, height);
}

GST_START_TEST (test_each_filter_is_mixed_in_by_the_matte)
{
  g_autoptr (Rig) rig = matted_rig_new ("");
  Filter filter = filters[__i__];

  check_both_ways (rig, filter, SMALL, "NV12", WIDTH, HEIGHT);
  if (!is_long_form ())
    return;
  check_both_ways (rig, filter, SMALL, "RGBA", WIDTH, HEIGHT);
  check_both_ways (rig, filter, SMALL, "GRAY16_LE", WIDTH, HEIGHT);
  filter.matte = send_matte (rig, SMALL);
  check_tensor (rig, &filter, (Shape){ 101, 70, 2 }, 1);
}
GST_END_TEST;

static const gchar *const usual_formats[] = { "RGBA", "YUY2" };

GST_START_TEST (test_each_format_is_mixed_by_the_matte)
{
  const gchar *format =
      (is_long_form () ? filter_formats : usual_formats)[__i__];
  g_autoptr (Rig) rig = matted_rig_new ("");

  for (guint i = 0; i < (is_long_form () ? 3 : 1); i++)
    check_both_ways (rig, filters[i], SMALL, format, WIDTH, HEIGHT);
}
GST_END_TEST;

GST_START_TEST (test_each_matrix_of_a_batch_gets_the_same_matte)
{
  g_autoptr (Rig) rig = matted_rig_new ("");

  for (guint i = 0; i < 4; i++) {
    Filter filter = filters[i / 2];

    filter.invert = i % 2 != 0;
    filter.matte = send_matte (rig, SMALL);
    check_tensor (rig, &filter, (Shape){ WIDTH, HEIGHT, 2 }, 1000);
  }
}
GST_END_TEST;

/* One rig sees all the sizes, and the kinds take turns in it. */
GST_START_TEST (test_any_kind_and_size_of_matte_is_stretched_over_the_frame)
{
  static const gint sizes[][2] = { { 23, 17 }, { WIDTH, HEIGHT }, { 1, 1 },
    { 500, 301 }, { 2, 90 }, { 301, 2 } };
  g_autoptr (Rig) rig = matted_rig_new ("");

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    for (guint kind = 0; kind < G_N_ELEMENTS (matte_kinds); kind++) {
      MatteSpec spec = matte_kinds[kind];

      spec.width = sizes[i][0];
      spec.height = sizes[i][1];
      check_both_ways (rig, filters[0], &spec, "NV12", WIDTH, HEIGHT);
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_a_matte_may_be_one_row_or_one_column)
{
  g_autoptr (Rig) rig = matted_rig_new ("");

  for (guint i = 0; i < 4; i++) {
    const MatteSpec spec = { .format = i < 2 ? "GRAY8" : "float32",
      .width = i % 2 ? 1 : 19,
      .height = i % 2 ? 19 : 1 };

    check_matted (rig, filters[0], &spec, "NV12", WIDTH, HEIGHT);
  }
}
GST_END_TEST;

/* The first have tiles that touch no border, and some that lie wholly where m
 * is 0 or 1. */
static const guint frame_sizes[][2] = { { 4203, 75 }, { 150, 900 }, { 1, 1 },
  { 2, 9 }, { 7, 1 } };

GST_START_TEST (test_frames_of_many_tiles_and_of_few_pixels)
{
  const guint *size = frame_sizes[__i__];
  g_autoptr (Rig) rig = matted_rig_new ("");

  check_both_ways (rig, filters[0], SMALL, "NV12", size[0], size[1]);
}
GST_END_TEST;

GST_START_TEST (test_a_video_calls_blur_equals_the_reference)
{
  g_autoptr (Rig) rig = matted_rig_new ("");

  for (gboolean is_noise = FALSE; is_noise <= TRUE; is_noise++)
    check_matted (rig, (Filter){ .sigma = 10, .invert = TRUE },
        &(MatteSpec){ .format = "float32",
            .width = 64,
            .height = 64,
            .is_noise = is_noise },
        "NV12", 640, 360);
}
GST_END_TEST;

/* A position in float32 would be off by many codes this far from the corner. */
GST_START_TEST (test_16_bits_stay_accurate_under_a_fine_matte)
{
  g_autoptr (Rig) rig = matted_rig_new ("");

  check_both_ways (rig, filters[0],
      &(MatteSpec){ .format = "float32",
          .width = 2999,
          .height = 7,
          .is_noise = TRUE },
      "GRAY16_BE", 3840, 12);
}
GST_END_TEST;

GST_START_TEST (test_layout_belongs_to_each_matte_and_frame)
{
  g_autoptr (Rig) rig = matted_rig_new ("sigma=1.5");
  const GstVideoInfo info = set_video_caps (rig, "NV12", WIDTH, HEIGHT);
  MatteSpec spec = *SMALL;

  for (spec.layout = 0; spec.layout < N_LAYOUTS; spec.layout++)
    check_frame (rig, &info, spec.layout,
        &(Filter){ BLUR, .matte = send_matte (rig, &spec) });
}
GST_END_TEST;

GST_START_TEST (test_borders_extend_the_matte_too)
{
  const MatteSpec noise = { .format = "GRAY8",
    .width = 23,
    .height = 17,
    .is_noise = TRUE };
  /* Backwards, since the usual form has only the first, and other tests have
   * clamp. */
  Filter filter = { BLUR,
    .border = borders[G_N_ELEMENTS (borders) - 1 - __i__] };
  g_autoptr (Rig) rig = matted_rig_new ("");

  check_both_ways (rig, filter, &noise, "NV12", WIDTH, HEIGHT);
  if (!is_long_form ())
    return;
  check_both_ways (rig, filter, &noise, "NV12", 5, 3);
  check_both_ways (rig, filter, &noise, "RGBA", WIDTH, HEIGHT);
  filter.components = "all";
  check_both_ways (rig, filter, &noise, "RGBA", WIDTH, HEIGHT);
  filter.name = "box";
  filter.radius = 13;
  check_both_ways (rig, filter, &noise, "RGBA", WIDTH, HEIGHT);
}
GST_END_TEST;

GST_START_TEST (test_both_fields_share_the_frames_matte)
{
  const MatteSpec fine = { .format = "GRAY8", .width = 23, .height = 90 };
  g_autoptr (Rig) rig = matted_rig_new ("");
  Filter filter = filters[__i__];

  for (guint height = 68; height < 72; height++) {
    filter.matte = send_matte (rig, &fine);
    check_fields (rig, &filter, "NV12", 207, height);
  }
}
GST_END_TEST;

GST_START_TEST (test_images_give_the_same_result)
{
  skip_without_images ();

  g_autoptr (Rig) rig = matted_rig_new ("sampling=image");

  check_both_ways (rig, filters[__i__], SMALL, "NV12", WIDTH, HEIGHT);
  check_both_ways (rig, filters[__i__], SMALL, "RGBA", WIDTH, HEIGHT);
  if (__i__ == 0)
    assert_equals_string (plan_string (rig->element, "sampling"), "image");
}
GST_END_TEST;

GST_START_TEST (test_each_band_takes_its_part_of_the_matte)
{
  Filter filter = filters[__i__];

  lower_limits ("max-alloc=45000");
  g_autoptr (Rig) rig = matted_rig_new ("");

  check_both_ways (rig, filter, SMALL, "NV12", 207, 271);
  fail_unless (plan_uint (rig->element, "bands") > 1);
  filter.regions = areas;
  filter.n_regions = G_N_ELEMENTS (areas);
  filter.block_size = 9;
  check_both_ways (rig, filter, SMALL, "NV12", 207, 271);
  if (!is_long_form ())
    return;
  /* These bands are cut across too. */
  check_both_ways (rig, filter, SMALL, "NV12", 5003, 31);
  filter.matte = send_matte (rig, SMALL);
  check_fields (rig, &filter, "NV12", 207, 272);
  filter.matte = send_matte (rig, SMALL);
  check_tensor (rig, &filter, (Shape){ 101, 170, 2 }, 1);
  filter.border = "wrap";
  check_both_ways (rig, filter, SMALL, "NV12", 107, 471);
}
GST_END_TEST;

static const gchar *const small_devices[] = {
  "local-memory=1024,work-group-size=12,images=0",
  "local-memory=0,work-group-size=1", "registers=96,fp64=0,unified-memory=0"
};

GST_START_TEST (test_small_device_gives_the_same_result)
{
  lower_limits (small_devices[__i__]);
  g_autoptr (Rig) rig = matted_rig_new ("");

  for (guint i = 0; i <= N_WAYS; i++) {
    check_both_ways (rig, filters[i], SMALL, "NV12", WIDTH, HEIGHT);
    fail_unless (plan_uint (rig->element, "local-memory") <=
        plan_uint (rig->element, "local-memory-limit"));
  }
}
GST_END_TEST;

GST_START_TEST (test_the_larger_of_matte_and_region_counts)
{
  Filter filter = filters[__i__];
  g_autoptr (Rig) rig = matted_rig_new ("");

  filter.regions = areas;
  filter.n_regions = G_N_ELEMENTS (areas);
  check_both_ways (rig, filter, SMALL, "NV12", WIDTH, HEIGHT);
  filter.feather = 9;
  filter.margin = 0.1;
  check_both_ways (rig, filter, SMALL, "NV12", WIDTH, HEIGHT);
  filter.shape = "ellipse";
  check_both_ways (rig, filter, SMALL, "NV12", WIDTH, HEIGHT);
  filter.feather = 0;
  check_both_ways (rig, filter, SMALL, "NV12", WIDTH, HEIGHT);
}
GST_END_TEST;

GST_START_TEST (test_detections_count_as_regions)
{
  Filter filter = filters[__i__];
  g_autoptr (Rig) rig = matted_rig_new ("roi-hold=0");

  filter.roi_type = "face";
  filter.regions = areas;
  set_filter (rig->element, &filter);

  const GstVideoInfo info = set_video_caps (rig, "NV12", WIDTH, HEIGHT);
  for (guint i = 0; i < 4; i++) {
    g_autoptr (GstBuffer) input = random_buffer (info.size);

    filter.n_regions = i % 3;
    for (guint j = 0; j < filter.n_regions; j++)
      add_detection (input, IN_REGION_META, "face", areas[j]);
    filter.matte = send_matte (rig, SMALL);
    g_autoptr (GstBuffer) output = rig_process (rig, gst_buffer_ref (input));
    assert_filtered (input, &info, output, &filter);
  }
}
GST_END_TEST;

#define AREA (WIDTH * HEIGHT)

static gboolean
is_in_subject (gint index)
{
  return hypot (index % WIDTH - 90, floor ((gdouble) index / WIDTH) - 40) < 25;
}

/* It has the size of the frame, and hard edges. */
static void
send_subject (Rig *rig, gfloat inside, gfloat outside)
{
  gfloat values[AREA];

  for (gint i = 0; i < AREA; i++)
    values[i] = is_in_subject (i) ? inside : outside;
  push_matte (rig,
      &(MatteSpec){ .format = "float32", .width = WIDTH, .height = HEIGHT },
      gst_buffer_new_memdup (values, sizeof values));
}

static const gchar *const blurs[] = { "sigma=1.5", "sigma=10",
  "filter=box radius=13" };

/* Both parts are flat, so any change is one that has bled into the other. */
GST_START_TEST (test_a_sharp_subject_leaves_no_halo)
{
  g_autoptr (Rig) rig = matted_rig_new (blurs[__i__]);
  const GstVideoInfo info = set_video_caps (rig, "NV12", WIDTH, HEIGHT);
  g_autofree guint8 *frame = memset (g_malloc (info.size), 128, info.size);

  for (gint i = 0; i < AREA; i++)
    frame[i / WIDTH * info.stride[0] + i % WIDTH] =
        is_in_subject (i) ? 235 : 30;
  g_object_set (rig->element, "invert-regions", TRUE, NULL);

  for (gint has_subject = 0; has_subject < 2; has_subject++) {
    send_subject (rig, (gfloat) has_subject, 0);
    g_autoptr (GstBuffer) output =
        rig_process (rig, gst_buffer_new_memdup (frame, info.size));
    gboolean is_unchanged = TRUE;

    for (gsize at = 0; at < (gsize) HEIGHT * info.stride[0];
         at += info.stride[0])
      is_unchanged &= gst_buffer_memcmp (output, at, frame + at, WIDTH) == 0;
    assert_equals_int (is_unchanged, has_subject);
  }
}
GST_END_TEST;

/* A product with 0 would turn these values into NaN, or lose their sign. */
GST_START_TEST (test_input_is_kept_bit_for_bit_where_m_is_0)
{
  static const gfloat values[] = { NAN, 1e-42F, INFINITY, -0.0F, -3e38F, 0.1F,
    -INFINITY };
  Filter filter = filters[__i__];
  g_autoptr (Rig) rig = matted_rig_new ("");
  gfloat given[AREA];

  for (gint i = 0; i < AREA; i++)
    given[i] = values[i % G_N_ELEMENTS (values)];
  for (filter.invert = FALSE; filter.invert <= TRUE; filter.invert++) {
    send_subject (rig, (gfloat) filter.invert, 0.5F);
    g_autofree gfloat *got =
        filter_tensor (rig, &filter, (Shape){ WIDTH, HEIGHT, 1 }, given);

    for (gint i = 0; i < AREA; i++)
      fail_unless (is_in_subject (i)
              ? memcmp ((guint8 *) &got[i], (guint8 *) &given[i],
                    sizeof *got) == 0
              : !isfinite (got[i]),
          "%g became %g at %d", given[i], got[i], i);
  }
}
GST_END_TEST;

GST_START_TEST (test_a_matte_of_nan_filters_everything)
{
  g_autoptr (Rig) rig = matted_rig_new ("");

  for (gboolean invert = FALSE; invert <= TRUE; invert++) {
    send_subject (rig, NAN, -NAN);
    check_filter (rig, &(Filter){ BLUR, .invert = invert }, "NV12", WIDTH,
        HEIGHT);
  }
}
GST_END_TEST;

/* Adds the first @usual cases, or in the long form @all. */
#define add_cases(tcase, test, usual, all) \
  tcase_add_loop_test (tcase, test, 0, is_long_form () ? (all) : (usual))

static Suite *
filtermatte_suite (void)
{
  Suite *suite;
  TCase *tcase = new_matte_suite ("filtermatte", &suite);

  add_cases (tcase, test_each_filter_is_mixed_in_by_the_matte, 3,
      G_N_ELEMENTS (filters));
  add_cases (tcase, test_each_format_is_mixed_by_the_matte,
      G_N_ELEMENTS (usual_formats), G_N_ELEMENTS (filter_formats));
  tcase_add_test (tcase, test_each_matrix_of_a_batch_gets_the_same_matte);
  tcase_add_test (tcase,
      test_any_kind_and_size_of_matte_is_stretched_over_the_frame);
  tcase_add_test (tcase, test_a_matte_may_be_one_row_or_one_column);
  add_cases (tcase, test_frames_of_many_tiles_and_of_few_pixels, 0,
      G_N_ELEMENTS (frame_sizes));
  tcase_add_test (tcase, test_a_video_calls_blur_equals_the_reference);
  tcase_add_test (tcase, test_16_bits_stay_accurate_under_a_fine_matte);
  tcase_add_test (tcase, test_layout_belongs_to_each_matte_and_frame);
  add_cases (tcase, test_borders_extend_the_matte_too, 1,
      G_N_ELEMENTS (borders));
  add_cases (tcase, test_both_fields_share_the_frames_matte, 1, N_WAYS);
  add_cases (tcase, test_images_give_the_same_result, 0, N_WAYS);
  add_cases (tcase, test_each_band_takes_its_part_of_the_matte, 1, N_WAYS);
  add_cases (tcase, test_small_device_gives_the_same_result, 0,
      G_N_ELEMENTS (small_devices));
  add_cases (tcase, test_the_larger_of_matte_and_region_counts, 3, N_WAYS);
  tcase_add_loop_test (tcase, test_detections_count_as_regions, 0, 2);
  add_cases (tcase, test_a_sharp_subject_leaves_no_halo, 1,
      G_N_ELEMENTS (blurs));
  tcase_add_loop_test (tcase, test_input_is_kept_bit_for_bit_where_m_is_0, 0,
      2);
  tcase_add_test (tcase, test_a_matte_of_nan_filters_everything);
  return suite;
}

GST_CHECK_MAIN (filtermatte)
