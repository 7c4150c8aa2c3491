/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tile planner, on devices that are made up. */

#include "gst/elements/convert/op/gstclconverttiling.h"
#include "gst/elements/imagefilter/gstclstenciltiling.h"
#include "gst/elements/matmul/tiling/gstclmatmultiling.h"
#include "gst/elements/transpose/gstcltransposetiling.h"
#include "rig.h"

#define KIB ((guint64) 1024)

#define DEVICE(title, kind, local, dedicated, group, across, registers) \
  { \
    .name = { title }, .family = GST_CL_FAMILY_##kind, .compute_units = 24, \
    .vector_width = 8, .item_registers = (registers), .cache_line = 64, \
    .local_memory = (local), .local_memory_dedicated = (dedicated), \
    .work_group_size = (group), .max_work_items_x = (across), \
    .max_alloc = KIB * KIB * KIB, \
  }

enum
{
  INTEL,
  NVIDIA,
  EMBEDDED,
  ONE_ITEM,
};

static const GstCLLimits devices[] = {
  [INTEL] = DEVICE ("Intel", GPU, 64 * KIB, TRUE, 256, 256, 96),
  [NVIDIA] = DEVICE ("NVIDIA", GPU, 48 * KIB, TRUE, 1024, 1024, 256),
  [EMBEDDED] = DEVICE ("Embedded", GPU, KIB, TRUE, 128, 128, 128),
  [ONE_ITEM] = DEVICE ("One item", GPU, 32 * KIB, TRUE, 1, 1, 128),
  DEVICE ("Twelve items", GPU, 16 * KIB, FALSE, 12, 12, 128),
  DEVICE ("Narrow", GPU, 32 * KIB, TRUE, 1024, 32, 128),
  DEVICE ("No local memory", GPU, 0, FALSE, 64, 64, 128),
  DEVICE ("CPU", CPU, 512 * KIB, FALSE, 4096, 4096, 128),
  DEVICE ("Small CPU", CPU, KIB, FALSE, 1, 1, 128),
};

static const GstCLTransposeShape matrix = { .width = 8192,
  .height = 8192,
  .element_size = 4,
  .swap_axes = TRUE,
  .batch = 1 };
#define PRODUCT(rows, columns, depth) \
  { \
    .m = (rows), .n = (columns), .k = (depth), .batch = 1, .data_size = 4, \
    .sum_size = 4 \
  }
static const GstCLMatmulShape product = PRODUCT (4096, 4096, 4096);

static GArray *
plan (const GstCLLimits *limits, GstCLTiling tiling, guint tile_size,
    GError **error)
{
  const GstCLTileConstraints request = { .tile_size = tile_size };

  return gst_cl_plan_tiles (limits, &tiling, &request, error);
}

static GstCLPlan
best (const GstCLLimits *limits, GstCLTiling tiling, guint tile_size)
{
  g_autoptr (GArray) plans = plan (limits, tiling, tile_size, NULL);

  fail_unless (plans != NULL);
  return g_array_index (plans, GstCLPlan, 0);
}

static GstCLPlan
best_transpose (guint device, guint tile_size)
{
  return best (&devices[device],
      gst_cl_transpose_tiling (&matrix, &devices[device]), tile_size);
}

static guint
overlap_of (GstCLPlan transpose)
{
  return GST_CL_TRANSPOSE_PLAN (&transpose)->overlap;
}

static GstCLPlan
best_product (guint device)
{
  return best (&devices[device],
      gst_cl_matmul_tiling (&product, &devices[device]), 0);
}

static void
assert_within (const GstCLLimits *limits, const GArray *plans, guint tile_size)
{
  for (guint i = 0; i < plans->len; i++) {
    const GstCLPlan *candidate = &g_array_index (plans, GstCLPlan, i);

    fail_unless (candidate->group_size >= 1);
    fail_unless (candidate->group_size <= limits->work_group_size);
    fail_unless (candidate->group_size <= limits->max_work_items_x);
    fail_unless (candidate->local_memory <= limits->local_memory);
    fail_unless (candidate->spill_memory <= limits->max_alloc);
    fail_unless (candidate->kernel != NULL && candidate->reason[0] != '\0');
    if (tile_size != 0) {
      assert_equals_int (candidate->tile_width, tile_size);
      assert_equals_int (candidate->tile_height, tile_size);
    }
    if (i > 0)
      fail_unless (candidate->group_size <= candidate[-1].group_size);
  }
}

static void
check_every_request (const GstCLLimits *limits, GstCLTiling tiling)
{
  g_autoptr (GArray) negotiated = plan (limits, tiling, 0, NULL);
  guint largest = 0;

  fail_unless (negotiated != NULL);
  assert_within (limits, negotiated, 0);
  const GstCLPlan *last =
      &g_array_index (negotiated, GstCLPlan, negotiated->len - 1);
  assert_equals_int (last->group_size, 1);
  assert_equals_int (last->local_memory, 0);

  for (guint size = 1; size <= 2 * GST_CL_MAX_TILE_SIZE; size *= 2) {
    g_autoptr (GError) error = NULL;
    g_autoptr (GArray) forced = plan (limits, tiling, size, &error);
    g_autofree gchar *advice = g_strdup_printf ("Use %u or less", largest);

    if (forced != NULL) {
      fail_unless (forced->len > 0);
      assert_within (limits, forced, size);
      assert_equals_int (largest, size / 2);
      largest = size;
    } else {
      assert_contains (error->message, advice);
    }
  }
  fail_unless (largest >= 1 && largest <= GST_CL_MAX_TILE_SIZE);
}

GST_START_TEST (test_no_candidate_exceeds_a_limit)
{
  static const guint sides[] = { 1, 7, 640, 100000 };
  static const guint taps[] = { 1, 5, 63, 1025 };
  const GstCLLimits *limits = &devices[__i__];

  for (guint i = 0; i < 4 * 4 * 4; i++) {
    const guint width = sides[i % 4];
    const guint height = sides[i / 4 % 4];
    const guint third = i / 16;
    const GstCLTransposeShape transpose = { .width = width,
      .height = height,
      .element_size = 1U << third,
      .swap_axes = i % 3 != 0,
      .batch = 1 + i % 5 / 4,
      .dense_source = i % 2,
      .dense_target = i % 7 < 3,
      .ragged_target = width % 8 != 0 };
    const GstCLMatmulShape multiply = { .m = height,
      .n = width,
      .k = sides[third],
      .batch = 1 + i % 5 / 4,
      .data_size = 2U << i % 3,
      .sum_size = i % 3 == 2 ? 8 : 4,
      .transpose_a = i % 2,
      .any_rows = i % 7 == 0,
      .unpadded = i % 11 == 0 };

    check_every_request (limits, gst_cl_transpose_tiling (&transpose, limits));
    check_every_request (limits, gst_cl_matmul_tiling (&multiply, limits));
    for (guint kind = 0; kind <= GST_CL_STENCIL_TO_IMAGE; kind++) {
      const guint channels = 1U << i % 3;
      const GstCLStencilShape stencil = { .kind = kind,
        .width = width * channels,
        .height = height,
        .channels = channels,
        .sample_size = 1U << i / 3 % 3,
        .bits = 8U << i / 3 % 3,
        .reach = taps[third] / 2 * channels,
        .columns = taps[third],
        .rows = taps[third],
        .nodes = 3 + i % 6,
        .fixed = i % 3 != 1,
        .compares = i % 5 == 1,
        .is_separable = i % 4 < 2,
        .ranks = i % 2,
        .premultiplies = channels == 4 && i % 13 < 6,
        .from_image = i % 5 == 0,
        .has_regions = i % 7 == 0,
        .scatters = i % 11 == 0 };

      check_every_request (limits, gst_cl_stencil_tiling (&stencil, limits));
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_no_candidate_of_a_conversion_exceeds_a_limit)
{
  static const gdouble scales[] = { 0.01, 1, 1.5, 6, 100, 30000 };
  const GstCLLimits *limits = &devices[__i__];
  const GstCLConvertShape unscaled = { .is_unscaled = TRUE,
    .scale = { 1, 1 },
    .reach = 1,
    .pair_samples = 8 };

  for (guint size = 0; size <= 256; size = MAX (2 * size, 1)) {
    if (!gst_cl_convert_blocks_fit (limits, size))
      continue;

    g_autoptr (GArray) plans =
        plan (limits, gst_cl_convert_tiling (&unscaled, limits), size, NULL);
    fail_unless (plans != NULL);
    assert_within (limits, plans, size);
  }
  for (guint i = 0; i < 6 * 6 * 4 * 2; i++) {
    const gboolean has_few_taps = i >= 6 * 6 * 4;
    const GstCLConvertShape shape = { .has_few_taps = has_few_taps,
      .scale = { scales[i % 6], scales[i / 6 % 6] },
      .reach = has_few_taps ? 2 : 6 * MAX (scales[i % 6], 1),
      .pair_samples = 2 + 2 * (i / 36 % 4) };

    check_every_request (limits, gst_cl_convert_tiling (&shape, limits));
  }
}
GST_END_TEST;

GST_START_TEST (
    test_tensor_cores_are_chosen_by_capability_and_stay_within_limits)
{
  static const guint capabilities[] = { 0, 75, 80, 89, 90, 120 };
  static const guint sides[] = { 17, 100, 1500, 100000 };

  for (guint i = 0; i < 6 * 4 * 4 * 4 * 4; i++) {
    GstCLLimits limits = devices[__i__];
    GstCLMatmulShape shape =
        PRODUCT (sides[i % 4], sides[i / 4 % 4], sides[i / 16 % 4]);
    const guint type = i / 64 % 4;

    limits.compute_capability = capabilities[i / 256];
    shape.data_size = 2U << (type + 1) / 2;
    shape.sum_size = MAX (shape.data_size, 4);
    shape.split_floats = type == 2;
    const gboolean suits = gst_cl_matmul_suits_tensor_cores (&shape, &limits);
    assert_equals_int (suits,
        limits.family == GST_CL_FAMILY_GPU &&
            (type == 3 ? limits.compute_capability == 90
                       : limits.compute_capability >= 80));
    fail_unless (limits.compute_capability == 90 ||
        !gst_cl_matmul_suits_warpgroups (&shape, &limits));

    const GstCLTiling tilings[] = { gst_cl_matmul_tensor_tiling (&shape,
                                        &limits),
      gst_cl_matmul_warpgroup_tiling (&shape) };
    for (guint j = 0; suits && j < G_N_ELEMENTS (tilings); j++) {
      g_autoptr (GArray) plans = plan (&limits, tilings[j], 0, NULL);

      fail_unless (plans != NULL || __i__ != NVIDIA);
      if (plans != NULL)
        assert_within (&limits, plans, 0);
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_masks_on_tensor_cores_stay_within_limits)
{
  GstCLLimits limits = devices[__i__];

  limits.compute_capability = 80;
  for (guint side = 3; side <= 63; side++) {
    const GstCLStencilShape mask = { GST_CL_STENCIL_TENSOR_CORES, 3840 * 4,
      2160, 4, 1, .reach = side / 2 * 4, .rows = side };
    g_autoptr (GArray) plans =
        plan (&limits, gst_cl_stencil_tiling (&mask, &limits), 0, NULL);

    fail_unless (plans != NULL || __i__ != NVIDIA);
    if (plans != NULL)
      assert_within (&limits, plans, 0);
  }
}
GST_END_TEST;

/* The multiply-adds of the busiest compute unit, padding included. */
static guint64
largest_load (const GstCLMatmulShape *shape, const GstCLPlan *chosen,
    guint units)
{
  const GstCLMatmulPlan *own = GST_CL_MATMUL_PLAN (chosen);
  const guint64 area = (guint64) chosen->tile_width * chosen->tile_height;
  const guint64 steps = gst_cl_div_up (shape->k, own->k_step);
  const guint64 tiles = gst_cl_div_up (shape->m, chosen->tile_height) *
      gst_cl_div_up (shape->n, chosen->tile_width);

  if (own->share_steps == 0)
    return gst_cl_div_up (tiles, units) * steps * own->k_step * area;

  const guint64 shares =
      gst_cl_div_up ((tiles - own->whole_tiles) * steps, own->share_steps);
  return (gst_cl_div_up (own->whole_tiles, units) * steps +
             gst_cl_div_up (shares, units) * own->share_steps) *
      own->k_step * area;
}

GST_START_TEST (test_products_of_any_size_keep_a_large_gpu_busy)
{
  GstCLLimits limits = devices[NVIDIA];

  limits.compute_capability = 90;
  for (limits.compute_units = 108; limits.compute_units <= 132;
       limits.compute_units += 24) {
    for (guint side = 1100; side <= 4200; side += 7) {
      const GstCLMatmulShape shape = PRODUCT (side, side, side);
      const GstCLPlan chosen =
          best (&limits, gst_cl_matmul_tiling (&shape, &limits), 0);
      const gdouble even = (gdouble) side * side * side / limits.compute_units;

      fail_unless (largest_load (&shape, &chosen, limits.compute_units) <
              1.3 * even,
          "%u on %u units", side, limits.compute_units);
    }
  }
}
GST_END_TEST;

GST_START_TEST (test_intel_keeps_its_tile_within_its_items)
{
  const GstCLPlan negotiated = best_transpose (INTEL, 0);

  assert_equals_int (negotiated.tile_width, 64);
  assert_equals_int (negotiated.group_size, 256);
  fail_unless (best_transpose (INTEL, 64).group_size <= 256);
}
GST_END_TEST;

static const GstCLStencilShape blur_5x5 = { .kind = GST_CL_STENCIL_SLIDING,
  .width = 3840,
  .height = 2160,
  .channels = 1,
  .sample_size = 1,
  .reach = 2,
  .columns = 5,
  .rows = 5,
  .fixed = TRUE,
  .is_separable = TRUE };

static const struct
{
  guint registers;
  guint sums;
  const gchar *blur;
  GstCLLimitedBy limited_by;
} budgets[] = {
  { 256, 128, "window_sliding", GST_CL_LIMITED_BY_PREFERENCE },
  { 128, 64, "window_sliding", GST_CL_LIMITED_BY_REGISTERS },
  { 96, 32, "separable_tiled", GST_CL_LIMITED_BY_REGISTERS },
  { 32, 16, "separable_tiled", GST_CL_LIMITED_BY_REGISTERS },
};

/* Else a sweep of sigma would compile again on its way. */
GST_START_TEST (test_window_that_is_not_fixed_has_one_plan)
{
  GstCLLimits limits = devices[INTEL];
  GstCLStencilShape shape = blur_5x5;

  limits.item_registers = budgets[__i__].registers;
  shape.kind = GST_CL_STENCIL_SEPARABLE;
  shape.fixed = FALSE;
  const GstCLPlan small =
      best (&limits, gst_cl_stencil_tiling (&shape, &limits), 0);

  shape.columns = shape.rows = 31;
  shape.reach = 15;
  const GstCLPlan large =
      best (&limits, gst_cl_stencil_tiling (&shape, &limits), 0);

  assert_equals_int (large.item_width, small.item_width);
  assert_equals_int (large.item_height, small.item_height);
  assert_equals_int (large.group_size, small.group_size);
}
GST_END_TEST;

GST_START_TEST (test_plan_says_when_registers_are_the_limit)
{
  GstCLLimits limits = devices[INTEL];

  limits.item_registers = budgets[__i__].registers;
  const GstCLPlan multiply =
      best (&limits, gst_cl_matmul_tiling (&product, &limits), 0);
  const GstCLPlan forced =
      best (&limits, gst_cl_matmul_tiling (&product, &limits), 128);
  const GstCLPlan blur =
      best (&limits, gst_cl_stencil_tiling (&blur_5x5, &limits), 0);
  const GstCLPlan transpose =
      best (&limits, gst_cl_transpose_tiling (&matrix, &limits), 0);

  assert_equals_int (multiply.item_width * multiply.item_height,
      budgets[__i__].sums);
  assert_equals_int (multiply.tile_width, 128);
  assert_equals_int (forced.tile_height, 128);
  assert_equals_int (forced.group_size, budgets[__i__].sums > 64 ? 128 : 256);
  assert_equals_int (multiply.limited_by, budgets[__i__].limited_by);
  assert_equals_string (blur.kernel, budgets[__i__].blur);
  assert_equals_int (blur.limited_by, budgets[__i__].limited_by);
  assert_equals_int (transpose.limited_by, GST_CL_LIMITED_BY_PREFERENCE);
  if (budgets[__i__].registers == 96)
    assert_contains (multiply.reason, "the 96 registers that \"Intel\" has");
}
GST_END_TEST;

GST_START_TEST (test_nvidia_prefers_less_than_fits)
{
  const GstCLPlan negotiated = best_transpose (NVIDIA, 0);

  assert_equals_string (negotiated.kernel, "transpose_tiled");
  assert_equals_int (negotiated.local_memory, 64 * 65 * 4);
  assert_equals_int (negotiated.limited_by, GST_CL_LIMITED_BY_PREFERENCE);
  assert_equals_int (best_transpose (NVIDIA, 64).limited_by,
      GST_CL_LIMITED_BY_REQUEST);
  assert_equals_int (best_product (NVIDIA).tile_width, 128);
}
GST_END_TEST;

GST_START_TEST (test_embedded_is_limited_by_local_memory)
{
  const GstCLPlan negotiated = best_transpose (EMBEDDED, 0);

  assert_equals_int (negotiated.tile_width, 8);
  assert_equals_int (negotiated.limited_by, GST_CL_LIMITED_BY_LOCAL_MEMORY);
  assert_contains (negotiated.reason, "16x16 needs 1088 bytes");
  assert_equals_string (best_product (EMBEDDED).kernel, "matmul_direct");
}
GST_END_TEST;

GST_START_TEST (test_one_item_is_limited_by_work_group_size)
{
  const GstCLPlan negotiated = best_transpose (ONE_ITEM, 0);

  assert_equals_int (negotiated.group_size, 1);
  assert_equals_int (negotiated.limited_by, GST_CL_LIMITED_BY_WORK_GROUP_SIZE);
}
GST_END_TEST;

GST_START_TEST (test_dedicated_local_memory_leaves_room_for_a_second_group)
{
  GstCLLimits limits = devices[INTEL];

  limits.local_memory = 5 * KIB;
  const GstCLPlan dedicated =
      best (&limits, gst_cl_transpose_tiling (&matrix, &limits), 0);
  assert_equals_int (dedicated.tile_width, 16);
  assert_contains (dedicated.reason, "second work-group");

  limits.local_memory_dedicated = FALSE;
  assert_equals_int (
      best (&limits, gst_cl_transpose_tiling (&matrix, &limits), 0).tile_width,
      32);
}
GST_END_TEST;

GST_START_TEST (test_narrow_elements_get_rows_of_a_cache_line)
{
  const GstCLTransposeShape bytes = { .width = 4096,
    .height = 4096,
    .element_size = 1,
    .swap_axes = TRUE,
    .batch = 1 };
  const GstCLLimits *limits = &devices[INTEL];

  assert_equals_int (best (limits, gst_cl_transpose_tiling (&bytes, limits), 0)
                         .tile_width,
      128);
}
GST_END_TEST;

GST_START_TEST (test_only_ragged_rows_get_tiles_that_overlap)
{
  GstCLTransposeShape ragged = matrix;
  const GstCLLimits *limits = &devices[NVIDIA];

  ragged.ragged_target = TRUE;
  assert_equals_int (overlap_of (best_transpose (NVIDIA, 0)), 0);
  assert_equals_int (overlap_of (best (limits,
                         gst_cl_transpose_tiling (&ragged, limits), 0)),
      8);
  assert_equals_int (overlap_of (best (limits,
                         gst_cl_transpose_tiling (&ragged, limits), 64)),
      0);
}
GST_END_TEST;

GST_START_TEST (test_small_shape_gets_small_tile)
{
  const GstCLTransposeShape small = { .width = 12,
    .height = 5,
    .element_size = 4,
    .swap_axes = TRUE,
    .batch = 1 };
  const GstCLLimits *limits = &devices[NVIDIA];
  const GstCLPlan negotiated =
      best (limits, gst_cl_transpose_tiling (&small, limits), 0);

  assert_equals_int (negotiated.tile_width, 16);
  assert_equals_int (negotiated.limited_by, GST_CL_LIMITED_BY_SHAPE);
}
GST_END_TEST;

GST_START_TEST (test_wide_window_moves_to_global_memory)
{
  const GstCLStencilShape wide = { GST_CL_STENCIL_SEPARABLE, 3840 * 4, 2160, 4,
    1, .reach = 225 * 4, .rows = 451 };
  const GstCLLimits *limits = &devices[NVIDIA];

  for (guint tile_size = 0; tile_size <= 32; tile_size += 32) {
    const GstCLPlan chosen =
        best (limits, gst_cl_stencil_tiling (&wide, limits), tile_size);

    assert_equals_int (chosen.local_memory, 0);
    fail_unless (chosen.spill_memory > 0 && chosen.group_size > 1);
  }
}
GST_END_TEST;

GST_START_TEST (test_refusal_names_limit_and_largest_size)
{
  static const struct
  {
    guint tile_size;
    const gchar *message;
  } cases[] = {
    { 128,
        "tile-size=128 needs 66048 bytes of local memory, but \"NVIDIA\" has "
        "49152. Use 64 or less, or 0 to negotiate it." },
    { 24, "tile-size=24 is not a power of two" },
    { 1U << 31, "Use 64 or less" },
  };
  const GstCLLimits *limits = &devices[NVIDIA];

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;

    fail_if (plan (limits, gst_cl_transpose_tiling (&matrix, limits),
        cases[i].tile_size, &error));
    assert_contains (error->message, cases[i].message);
  }
}
GST_END_TEST;

static Suite *
planner_suite (void)
{
  Suite *suite;
  TCase *tcase = new_suite ("planner", &suite);

  add_table_test (tcase, test_no_candidate_exceeds_a_limit, devices);
  add_table_test (tcase, test_no_candidate_of_a_conversion_exceeds_a_limit,
      devices);
  add_table_test (tcase,
      test_tensor_cores_are_chosen_by_capability_and_stay_within_limits,
      devices);
  add_table_test (tcase, test_masks_on_tensor_cores_stay_within_limits,
      devices);
  tcase_add_test (tcase, test_products_of_any_size_keep_a_large_gpu_busy);
  tcase_add_test (tcase, test_intel_keeps_its_tile_within_its_items);
  add_table_test (tcase, test_plan_says_when_registers_are_the_limit, budgets);
  add_table_test (tcase, test_window_that_is_not_fixed_has_one_plan, budgets);
  tcase_add_test (tcase, test_nvidia_prefers_less_than_fits);
  tcase_add_test (tcase, test_embedded_is_limited_by_local_memory);
  tcase_add_test (tcase, test_one_item_is_limited_by_work_group_size);
  tcase_add_test (tcase,
      test_dedicated_local_memory_leaves_room_for_a_second_group);
  tcase_add_test (tcase, test_narrow_elements_get_rows_of_a_cache_line);
  tcase_add_test (tcase, test_small_shape_gets_small_tile);
  tcase_add_test (tcase, test_wide_window_moves_to_global_memory);
  tcase_add_test (tcase, test_refusal_names_limit_and_largest_size);
  tcase_add_test (tcase, test_only_ragged_rows_get_tiles_that_overlap);
  return suite;
}

GST_CHECK_MAIN (planner)
