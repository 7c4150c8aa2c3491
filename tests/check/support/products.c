/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "products.h"

#include <math.h>

/* A prime, so that no two rows of any shape are alike. */
#define FRESH_NUMBERS 1000003
/* A larger product is compared at some places in every row and column. */
#define MOST_TERMS 5e7
#define ALPHA (-1.5)

GstHarness *
request_b (Rig *rig)
{
  GstHarness *b = gst_harness_new_with_element (rig->element, "sink_b", NULL);

  gst_harness_set_live (b, FALSE);
  return b;
}

Pair *
pair_new (const gchar *properties)
{
  Pair *pair = g_new0 (Pair, 1);

  pair->a = rig_new ("clmatmul %s", properties);
  gst_harness_set_live (pair->a->harness, FALSE);
  pair->b = request_b (pair->a);
  return pair;
}

void
pair_free (Pair *pair)
{
  g_clear_pointer (&pair->b, gst_harness_teardown);
  rig_free (pair->a);
  g_free (pair);
}

gdouble *
normal_numbers (gsize count, guint size)
{
  static guint32 seed;
  g_autoptr (GRand) random = g_rand_new_with_seed (seed++);
  gdouble *numbers = g_new0 (gdouble, count);

  for (gsize i = 0; i < MIN (count, FRESH_NUMBERS); i++) {
    const gdouble number = sqrt (-2 * log (1 - g_rand_double (random))) *
        cos (2 * G_PI * g_rand_double (random));
    const gint last_place = MAX (ilogb (number) - 10, -24);

    numbers[i] = size == 8 ? number
        : size == 4        ? (gfloat) number
                    : ldexp (round (ldexp (number, -last_place)), last_place);
  }
  for (gsize i = FRESH_NUMBERS; i < count; i++)
    numbers[i] = numbers[i - FRESH_NUMBERS];
  return numbers;
}

static gdouble
value_of_half (guint bits)
{
  const gint exponent = (gint) (bits >> 10 & 31);
  const gdouble size = exponent == 31 ? (bits % 1024 != 0 ? NAN : INFINITY)
      : exponent == 0                 ? ldexp (bits % 1024, -24)
                      : ldexp (1024 + bits % 1024, exponent - 25);

  return bits >> 15 ? -size : size;
}

/* The bits of halves are in the order of their values. */
static guint16
half_of_value (gdouble value)
{
  guint bits = 0;

  for (guint bit = 1 << 14; bit > 0; bit /= 2) {
    if (value_of_half (bits | bit) <= fabs (value))
      bits |= bit;
  }
  return isnan (value) ? 0x7fff : bits | (value < 0) << 15;
}

GstBuffer *
buffer_of_floats (const gdouble *numbers, gsize count, guint size)
{
  gpointer data = g_malloc (count * size);

  for (gsize i = 0; i < count; i++) {
    if (size == 2)
      ((guint16 *) data)[i] = half_of_value (numbers[i]);
    else if (size == 4)
      ((gfloat *) data)[i] = (gfloat) numbers[i];
    else
      ((gdouble *) data)[i] = numbers[i];
  }
  return gst_buffer_new_wrapped (data, count * size);
}

gdouble *
floats_of_buffer (GstBuffer *buffer, gsize count, guint size)
{
  gdouble *numbers = g_new0 (gdouble, count);
  GstMapInfo map;

  fail_unless (gst_buffer_map (buffer, &map, GST_MAP_READ));
  assert_equals_uint64 (map.size, count * size);
  for (gsize i = 0; i < count; i++)
    numbers[i] = size == 2 ? value_of_half (((guint16 *) map.data)[i])
        : size == 4        ? ((gfloat *) map.data)[i]
                           : ((gdouble *) map.data)[i];
  gst_buffer_unmap (buffer, &map);
  return numbers;
}

gchar *
save_npy (const gdouble *numbers, gsize count, const gchar *shape)
{
  g_autoptr (GString) file = g_string_new_len ("\x93NUMPY\1\0\x76\0", 10);
  g_autofree gchar *header = g_strdup_printf (
      "{'descr': '=f8', 'fortran_order': False, 'shape': (%s)}", shape);

  g_string_append_printf (file, "%-117s\n", header);
  g_string_append_len (file, (const gchar *) numbers,
      (gssize) (count * sizeof (gdouble)));
  return write_temporary (file->str, (gssize) file->len);
}

static GstBuffer *
announce (GstHarness *harness, const gdouble *numbers, gsize rows,
    gsize columns, gboolean transposed, gsize batch, guint size)
{
  g_autofree gchar *caps =
      g_strdup_printf (TENSOR_CAPS ("float%u", "%zu:%zu:%zu"), size * 8,
          transposed ? rows : columns, transposed ? columns : rows, batch);

  gst_harness_set_src_caps_str (harness, caps);
  return buffer_of_floats (numbers, rows * columns * batch, size);
}

static gdouble
bias_of (const Product *product, gsize column)
{
  return product->scaled ? (gdouble) (column % 7) / 2 - 1 : 0;
}

static void
set_properties (GstElement *element, const Product *product)
{
  g_autoptr (GString) bias = g_string_new (NULL);

  for (gsize i = 0; product->scaled && i < product->n; i++)
    g_string_append_printf (bias, "%de-1 ", (gint) (bias_of (product, i) * 10));
  g_object_set (element, "transpose-a", product->transpose_a, "transpose-b",
      product->transpose_b, "alpha", product->scaled ? ALPHA : 1.0, "bias",
      bias->str, NULL);
  gst_util_set_object_arg (G_OBJECT (element), "precision", product->precision);
}

typedef struct
{
  const Product *product;
  const gdouble *a;
  const gdouble *b;
  const gdouble *c;
  gdouble bound;
  gboolean keeps_infinity;

  gsize compared;
  gdouble error;
  gdouble norm;
} Comparison;

/* @row counts through the batch. */
static void
compare_one (Comparison *self, gsize row, gsize column)
{
  const Product *p = self->product;
  const gsize entry = row / p->m;
  const gdouble *a =
      self->a + entry * p->m * p->k + row % p->m * (p->transpose_a ? 1 : p->k);
  const gdouble *b = self->b + (p->b_is_batch ? entry * p->k * p->n : 0) +
      column * (p->transpose_b ? p->k : 1);
  const gdouble alpha = p->scaled ? ALPHA : 1;
  const gdouble got = self->c[row * p->n + column];
  gdouble sum = bias_of (p, column);
  gdouble magnitude = fabs (sum);

  for (gsize i = 0; i < p->k; i++) {
    const gdouble term = alpha * a[i * (p->transpose_a ? p->m : 1)] *
        b[i * (p->transpose_b ? 1 : p->n)];

    sum += term;
    magnitude += fabs (term);
  }

  /* The second part is half a last place of the smallest halves. */
  const gdouble allowed =
      self->bound * magnitude + (p->size == 2 ? 0x1p-25 : 0);
  const gboolean is_right = isfinite (sum)  ? fabs (got - sum) <= allowed
      : isinf (sum) && self->keeps_infinity ? got == sum
                                            : !isfinite (got);
  if (!is_right)
    ck_abort_msg ("%zux%zux%zu: row %zu, column %zu is %.9g, not %.9g", p->m,
        p->k, p->n, row, column, got, sum);
  if (isfinite (sum)) {
    self->compared++;
    self->error += (got - sum) * (got - sum);
    self->norm += sum * sum;
  }
}

static void
compare (Comparison *self)
{
  const Product *p = self->product;
  const gsize rows = p->batch * p->m;
  const gdouble share = MOST_TERMS / (gdouble) (rows * p->n * p->k);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  if (share >= 1) {
    for (gsize i = 0; i < rows * p->n; i++)
      compare_one (self, i / p->n, i % p->n);
  } else {
    const gsize count = MAX (MOST_TERMS / p->k, MAX (rows, p->n));

    for (gsize i = 0; i < count / 2 + MAX (rows, p->n) / 2 + 1; i++) {
      compare_one (self, i % rows, g_rand_int (random) % p->n);
      compare_one (self, g_rand_int (random) % rows, i % p->n);
    }
  }
  if (self->compared >= 1024 && p->k <= 4096)
    fail_unless (sqrt (self->error / self->norm) <= self->bound,
        "%zux%zux%zu: the error is %g", p->m, p->k, p->n,
        sqrt (self->error / self->norm));
}

GstBuffer *
run_product (Pair *pair, Product product, Spoiler spoil)
{
  product.size = product.size != 0 ? product.size : 4;
  if (product.size == 8 && !has_float64 ())
    product.size = 4;
  product.batch = MAX (product.batch, 1);
  product.precision = product.precision != NULL ? product.precision : "full";

  const gsize b_batch = product.b_is_batch ? product.batch : 1;
  g_autofree gdouble *a =
      normal_numbers (product.batch * product.m * product.k, product.size);
  g_autofree gdouble *b =
      normal_numbers (b_batch * product.k * product.n, product.size);

  if (spoil != NULL)
    spoil (&product, a, b);
  set_properties (pair->a->element, &product);
  assert_equals_int (gst_harness_push (pair->b,
                         announce (pair->b, b, product.k, product.n,
                             product.transpose_b, b_batch, product.size)),
      GST_FLOW_OK);

  GstBuffer *output = rig_process (pair->a,
      announce (pair->a->harness, a, product.m, product.k, product.transpose_a,
          product.batch, product.size));
  g_autofree gdouble *c = floats_of_buffer (output,
      product.batch * product.m * product.n, product.size);
  const gchar *kernel = plan_string (pair->a->element, "kernel");
  Comparison comparison = {
    .product = &product,
    .a = a,
    .b = b,
    .c = c,
    .bound = product.size == 8                                   ? 1e-14
        : product.size == 2 || g_str_has_suffix (kernel, "tf32") ? 1e-3
                                                                 : 2e-6,
    .keeps_infinity = !g_str_has_suffix (kernel, "split"),
  };

  fail_unless (!g_str_has_suffix (kernel, "tf32") ||
      g_str_equal (product.precision, "tf32"));
  compare (&comparison);
  return output;
}
