/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The arithmetic of clmatmul on tensors: every kernel, type and precision.
 *
 * MATMUL_CASES says how many random cases to run, and MATMUL_CASE the first.
 */

#include <math.h>

#include "products.h"
#include "seeded.h"

#define RANDOM_CASES 6

/* In the gpu family and in the cpu family. */
static const struct
{
  Product product;
  const gchar *kernels[2];
} kinds[] = {
  { { .m = 127, .k = 131, .n = 137 }, { "matmul_tiled", "matmul_panels" } },
  { { .m = 3, .k = 2048, .n = 1000 }, { "matmul_vector", "matmul_panels" } },
  { { .m = 500, .k = 1001, .n = 3 }, { "matmul_dots", "matmul_dots" } },
  { { .m = 7001, .k = 3, .n = 2 }, { "matmul_thin", "matmul_thin" } },
  { { .m = 20, .k = 4093, .n = 29 }, { "matmul_tiled", "matmul_panels" } },
};

/* The first of each operand in one row or column, and the last in another. */
static void
poison (const Product *product, gdouble *a, gdouble *b)
{
  const gsize row = product->m / 2;

  a[product->transpose_a ? row : row * product->k] = NAN;
  a[product->m * product->k - 1] = -INFINITY;
  b[product->k * product->n - 1] = INFINITY;
}

/* Nothing of the first product may linger in the element. */
static void
check_with_poison (Pair *pair, Product product)
{
  gst_buffer_unref (run_product (pair, product, poison));
  check_product (pair, product);
}

GST_START_TEST (test_each_shape_gets_its_kernel)
{
  const gchar *kernel = kinds[__i__].kernels[!is_gpu_family ()];
  g_autoptr (Pair) pair = pair_new ("");

  check_with_poison (pair, kinds[__i__].product);
  if (!is_gpu_family () || has_usual_groups ())
    assert_equals_string (plan_string (pair->a->element, "kernel"), kernel);
}
GST_END_TEST;

GST_START_TEST (test_each_kernel_takes_every_option)
{
  g_autoptr (Pair) pair = pair_new ("");
  Product product = kinds[__i__].product;

  product.batch = 2;
  product.scaled = product.b_is_batch = product.transpose_b = TRUE;
  check_product (pair, product);
  product.transpose_a = TRUE;
  product.size = 2;
  check_with_poison (pair, product);
  product.transpose_a = product.b_is_batch = product.transpose_b = FALSE;
  product.size = 8;
  check_product (pair, product);
}
GST_END_TEST;

GST_START_TEST (test_any_shape)
{
  static const gsize shapes[][3] = { { 1, 1, 1 }, { 1, 300, 1 },
    { 300, 1, 257 }, { 1, 129, 500 }, { 500, 64, 1 }, { 256, 256, 256 },
    { 130, 7, 260 }, { 132, 260, 131 }, { 40, 4096, 40 }, { 70000, 3, 2 },
    { 1540, 300, 1540 }, { 1, 300007, 1 } };
  g_autoptr (Pair) pair = pair_new ("");

  for (guint i = 0; i < G_N_ELEMENTS (shapes); i++)
    check_product (pair,
        (Product){ .m = shapes[i][0], .k = shapes[i][1], .n = shapes[i][2] });
  check_product (pair,
      (Product){ .m = 132, .k = 70, .n = 136, .transpose_a = TRUE });
  check_product (pair,
      (Product){ .m = 3, .k = 3, .n = 2, .batch = 70000, .b_is_batch = TRUE });
}
GST_END_TEST;

/* Shapes whose tiles are sliced or shared: on a device with a few compute
 * units, and on one with over a hundred. */
static const struct
{
  Product few;
  Product many;
} uneven[] = {
  { { .m = 131, .k = 99, .n = 133 }, { .m = 577, .k = 579, .n = 575 } },
  { { .m = 1100, .k = 1203, .n = 29 }, { .m = 2305, .k = 1203, .n = 2301 } },
  { { .m = 127, .k = 132, .n = 136 }, { .m = 1000, .k = 1000, .n = 1000 } },
  { { .m = 20, .k = 3000, .n = 28 }, { .m = 1150, .k = 1152, .n = 1152 } },
};

static void
fill_with_waves (const Product *product, gdouble *a, gdouble *b)
{
  for (gsize i = 0; i < product->m * product->k; i++)
    a[i] = (gfloat) sin ((gdouble) i * (gdouble) i);
  for (gsize i = 0; i < product->k * product->n; i++)
    b[i] = (gfloat) cos ((gdouble) i * (gdouble) i);
}

/* PoCL has far more local memory than any GPU. */
static gboolean
runs_on_a_gpu (Pair *pair)
{
  check_product (pair, (Product){ .m = 1, .k = 1, .n = 1 });
  return is_gpu_family () &&
      plan_uint (pair->a->element, "local-memory-limit") <= 256 << 10;
}

GST_START_TEST (test_uneven_load_gives_the_same_bits_every_time)
{
  g_autoptr (Pair) pair = pair_new ("");
  Product product =
      runs_on_a_gpu (pair) ? uneven[__i__].many : uneven[__i__].few;
  g_autoptr (GstBuffer) earlier = run_product (pair, product, fill_with_waves);
  GstMapInfo map;

  gst_buffer_unref (run_product (pair, product, poison));
  g_autoptr (GstBuffer) later = run_product (pair, product, fill_with_waves);
  fail_unless (gst_buffer_map (earlier, &map, GST_MAP_READ));
  assert_equals_int (gst_buffer_memcmp (later, 0, map.data, map.size), 0);
  gst_buffer_unmap (earlier, &map);

  product.batch = 3;
  product.scaled = product.b_is_batch = TRUE;
  check_product (pair, product);
}
GST_END_TEST;

/* A CPU would take minutes in the kernels of a GPU. */
GST_START_TEST (test_large_product_needs_no_tuning)
{
  g_autoptr (Pair) pair = pair_new ("");

  const gboolean is_slow = !runs_on_a_gpu (pair) && is_gpu_family ();
  check_product (pair,
      (Product){ .m = is_slow ? 40 : 4000, .k = 6000, .n = 8000 });
}
GST_END_TEST;

GST_START_TEST (test_split_k_gives_the_same_bits_every_time)
{
  g_autofree gdouble *numbers = normal_numbers (600000, 4);
  g_autoptr (GstBuffer) vector = buffer_of_floats (numbers, 600000, 4);
  g_autoptr (Pair) pair = pair_new ("");
  gfloat results[8];

  gst_harness_set_src_caps_str (pair->b, TENSOR_CAPS ("float32", "1:600000"));
  gst_harness_push (pair->b, gst_buffer_ref (vector));
  gst_harness_push_event (pair->b, gst_event_new_eos ());
  gst_harness_set_src_caps_str (pair->a->harness,
      TENSOR_CAPS ("float32", "600000:1"));
  for (guint i = 0; i < G_N_ELEMENTS (results); i++) {
    g_autoptr (GstBuffer) output =
        rig_process (pair->a, gst_buffer_ref (vector));

    gst_buffer_extract (output, 0, &results[i], sizeof results[i]);
    fail_unless (results[i] == results[0] && fabs (results[i] - 6e5) < 1e4);
  }
  fail_unless (plan_uint (pair->a->element, "splits") > 1);
}
GST_END_TEST;

static const gchar *const small_devices[] = { "local-memory=1024",
  "local-memory=16384,work-group-size=12", "work-group-size=64",
  "local-memory=0,work-group-size=1" };

GST_START_TEST (test_small_device_gives_the_same_result)
{
  lower_limits (small_devices[__i__]);
  g_autoptr (Pair) pair = pair_new ("");

  for (guint i = 0; i < 3; i++) {
    check_product (pair,
        i == 0 ? (Product){ .m = 261, .k = 75, .n = 270 } : kinds[i].product);
    fail_unless (plan_uint (pair->a->element, "local-memory") <=
        plan_uint (pair->a->element, "local-memory-limit"));
  }
}
GST_END_TEST;

GST_START_TEST (test_forced_tiles_give_the_same_result)
{
  /* A work-item of a GPU holds at most 8 by 8 sums. */
  const guint largest =
      is_gpu_family () ? MIN (8 * (guint) sqrt (work_group_limit ()), 128) : 64;
  g_autoptr (Pair) pair = pair_new ("");

  for (guint size = 1; size <= largest; size *= 2) {
    g_object_set (pair->a->element, "tile-size", size, NULL);
    check_product (pair, (Product){ .m = 141, .k = 77, .n = 135 });
    assert_equals_int (plan_uint (pair->a->element, "tile-width"), size);
    assert_equals_int (plan_uint (pair->a->element, "tile-height"), size);
  }
}
GST_END_TEST;

GST_START_TEST (test_data_past_the_largest_allocation_goes_in_bands)
{
  static const Product products[] = {
    { .m = 1001, .k = 70, .n = 33 },
    { .m = 1001, .k = 3, .n = 132 },
    { .m = 1001, .k = 3, .n = 2, .batch = 7, .b_is_batch = TRUE },
    { .m = 3001,
        .k = 3,
        .n = 2,
        .batch = 3,
        .b_is_batch = TRUE,
        .transpose_a = TRUE },
    /* B fits only without padding. */
    { .m = 40, .k = 1400, .n = 5 },
  };

  lower_limits ("max-alloc=30000");
  g_autoptr (Pair) pair = pair_new ("");
  for (guint i = 0; i < G_N_ELEMENTS (products); i++) {
    check_product (pair, products[i]);
    fail_unless (plan_uint (pair->a->element, "bands") > 1);
  }
}
GST_END_TEST;

static void
scale (gdouble *numbers, gsize count, gsize run, const gdouble factors[3])
{
  for (gsize i = 0; i < count; i++)
    numbers[i] = (gfloat) (numbers[i] * factors[i / run % 3]);
}

static void
make_a_tiny (const Product *product, gdouble *a, gdouble *b)
{
  scale (a, product->m * product->k, 1, (gdouble[]){ 1e-30, 1e-30, 1e-30 });
}

static void
make_b_huge (const Product *product, gdouble *a, gdouble *b)
{
  scale (b, product->k * product->n, 1, (gdouble[]){ 1e30, 1e30, 1e30 });
}

static void
vary_rows (const Product *product, gdouble *a, gdouble *b)
{
  scale (a, product->m * product->k, product->k, (gdouble[]){ 1e-30, 1, 1e30 });
}

/* No scale for a whole row or column would hold these. */
static void
vary_within_rows (const Product *product, gdouble *a, gdouble *b)
{
  for (gsize row = 0; row < product->m; row++)
    scale (a + row * product->k, product->k, 1, (gdouble[]){ 1e-30, 1, 1e30 });
  scale (b, product->k * product->n, product->n, (gdouble[]){ 1e30, 1, 1e-30 });
}

static void
use_largest_floats (const Product *product, gdouble *a, gdouble *b)
{
  scale (b, product->n, 1, (gdouble[]){ 1e-30, 1e-30, 1e-30 });
  for (gsize row = 0; row < product->m; row++) {
    a[row * product->k] = G_MAXFLOAT;
    a[row * product->k + 1] = 0x1p-100;
  }
  for (gsize column = 0; column < product->n; column++)
    b[product->n + column] = -G_MAXFLOAT;
}

static gboolean
has_tensor_cores (Pair *pair)
{
  check_product (pair,
      (Product){ .m = 127, .k = 131, .n = 137, .precision = "tf32" });
  return g_str_has_suffix (plan_string (pair->a->element, "kernel"), "tf32");
}

/* The later ones are for the tiles that tensor cores get on a large GPU. */
static const Product tensor_shapes[] = {
  { .m = 127, .k = 131, .n = 137 },
  { .m = 20, .k = 4093, .n = 29 },
  { .m = 1500, .k = 72, .n = 1400 },
  { .m = 1501, .k = 1000, .n = 1403 },
  { .m = 700, .k = 4096, .n = 700 },
  { .m = 2100, .k = 259, .n = 2048 },
};

GST_START_TEST (test_split_keeps_the_range_of_float32)
{
  static const Spoiler spoilers[] = { make_a_tiny, make_b_huge, vary_rows,
    vary_within_rows, use_largest_floats };
  g_autoptr (Pair) pair = pair_new ("");
  const gboolean is_split = has_tensor_cores (pair);

  for (guint shape = 0; shape < (is_split ? 4 : 1); shape += 3) {
    Product product = tensor_shapes[shape];

    product.precision = "split";
    for (guint i = 0; i < G_N_ELEMENTS (spoilers); i++)
      gst_buffer_unref (run_product (pair, product, spoilers[i]));
    assert_equals_int (g_str_has_suffix (plan_string (pair->a->element,
                                             "kernel"),
                           "split"),
        is_split);
  }
}
GST_END_TEST;

static const struct
{
  guint size;
  const gchar *precision;
} tensor_types[] = { { 2, "full" }, { 4, "tf32" }, { 4, "split" },
  { 8, "full" } };

GST_START_TEST (test_each_precision_keeps_its_bound)
{
  g_autoptr (Pair) pair = pair_new ("");
  const gboolean is_fast = has_tensor_cores (pair);

  for (guint i = 0; i < (is_fast ? G_N_ELEMENTS (tensor_shapes) : 1); i++) {
    Product product = tensor_shapes[i];

    product.size = tensor_types[__i__].size;
    product.precision = tensor_types[__i__].precision;
    check_with_poison (pair, product);
    if (is_fast) {
      product.batch = 2;
      product.scaled = product.b_is_batch = TRUE;
      product.transpose_a = product.transpose_b = i % 2;
      check_product (pair, product);
    }
  }
}
GST_END_TEST;

static gsize
random_side (GRand *random)
{
  const gsize side = (gsize) exp2 (g_rand_double_range (random, 0, 10.5));

  return g_rand_boolean (random) ? side : GST_ROUND_UP_4 (side);
}

GST_START_TEST (test_random_cases)
{
  static const gchar *const precisions[] = { "full", "split", "tf32" };
  const gint start = from_environment ("MATMUL_CASE", 0);
  g_autoptr (Pair) pair = pair_new ("");

  for (gint i = 0; i < from_environment ("MATMUL_CASES", RANDOM_CASES); i++) {
    g_autoptr (GRand) random = g_rand_new_with_seed (start + i);
    const guint choices = g_rand_int (random);
    Product product = {
      .size = choices % 2 ? 4
          : choices & 2   ? 2
                          : 8,
      .batch = choices & 4 ? 3 : 1,
      .b_is_batch = (choices & 8) != 0,
      .transpose_a = (choices & 16) != 0,
      .transpose_b = (choices & 32) != 0,
      .scaled = (choices & 64) != 0,
      .precision = precisions[(choices >> 8) % 3],
    };

    product.m = random_side (random);
    product.k = random_side (random);
    product.n = random_side (random);
    GST_INFO ("case %d", start + i);
    check_with_poison (pair, product);
  }
}
GST_END_TEST;

static Suite *
matmulkernels_suite (void)
{
  Suite *suite;
  TCase *tcase = new_kernel_suite ("matmulkernels", &suite);

  add_table_test (tcase, test_each_shape_gets_its_kernel, kinds);
  add_table_test (tcase, test_each_kernel_takes_every_option, kinds);
  add_table_test (tcase, test_small_device_gives_the_same_result,
      small_devices);
  add_table_test (tcase, test_each_precision_keeps_its_bound, tensor_types);
  add_table_test (tcase, test_uneven_load_gives_the_same_bits_every_time,
      uneven);
  tcase_add_test (tcase, test_any_shape);
  tcase_add_test (tcase, test_large_product_needs_no_tuning);
  tcase_add_test (tcase, test_split_k_gives_the_same_bits_every_time);
  tcase_add_test (tcase, test_forced_tiles_give_the_same_result);
  tcase_add_test (tcase, test_data_past_the_largest_allocation_goes_in_bands);
  tcase_add_test (tcase, test_split_keeps_the_range_of_float32);
  tcase_add_test (tcase, test_random_cases);
  return suite;
}

GST_CHECK_MAIN (matmulkernels)
