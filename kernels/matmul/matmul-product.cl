/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the kernels of c = alpha a b + bias share: their arguments, and what
 * becomes of a sum.
 *
 * a is m by k, or k by m with TRANSPOSE_A, and c is m by n. Both are row-major
 * without padding, and A_ALIGNED and C_ALIGNED say that their rows are whole
 * quads. b is packed as each kernel says, and bias is padded to a quad.
 *
 * The grid's third axis is the batch. With SPLIT_K, each entry takes several
 * places along it, which sum a span of k each. They write bare sums to a matrix
 * of their own, and matmul_reduce finishes.
 */

#if SPLIT_K
#define TARGET SUM
#else
#define TARGET DATA
#endif

#define MATMUL_PARAMETERS \
  global const DATA *restrict a, long a_offset, \
      global const WEIGHT *restrict b, long b_offset, long b_step, \
      global TARGET *restrict c, long c_offset, \
      global const Sum *restrict bias, Sum alpha, long batch, long m, uint n, \
      uint k, uint splits, uint span

/* The work of one place along the third axis. */
typedef struct
{
  global const DATA *a;
  global const WEIGHT *b;
  global TARGET *c;
  global const Sum *bias;
  Sum alpha;
  uint n;
  /* Its part of k. */
  uint start;
  uint depth;
} Product;

#define ENTRY (SPLIT_K ? (long) ((uint) BATCH_ENTRY / splits) : BATCH_ENTRY)
#define START (SPLIT_K ? (uint) BATCH_ENTRY % splits * span : 0)
#define THIS_PRODUCT \
  { \
    a + a_offset + ENTRY *m *k, b + b_offset + ENTRY *b_step, \
        c + c_offset + BATCH_ENTRY *m *n, bias, alpha, n, START, \
        SPLIT_K ? min (k - START, span) : k \
  }

/* From one row of A to the next, and from one column to the next. */
#define A_DOWN (TRANSPOSE_A ? 1 : (long) k)
#define A_ACROSS (TRANSPOSE_A ? m : 1)

/* k, as the panels of a kernel that walks in slabs have it. */
#define PADDED_K (((long) k + K_STEP - 1) / K_STEP * K_STEP)

INLINE void
write_sum (global TARGET *to, Sum sum, Sum alpha, Sum bias)
{
#if SPLIT_K
  *to = sum;
#else
  write_one (to, alpha * sum + bias);
#endif
}

INLINE void
finish_one (const Product *product, long row, uint column, Sum sum)
{
  write_sum (product->c + row * product->n + column, sum, product->alpha,
      product->bias[column]);
}

/* Four columns of c, from some row down. They may lie past the edge. */
typedef struct
{
  global TARGET *top;
  int count;
  Sum4 bias;
} Strip;

INLINE Strip
open_strip (const Product *product, long row, uint column)
{
  const int count = column < product->n ? min (product->n - column, 4U) : 0;

  return (Strip){ product->c + row * product->n + column, count,
    LOAD_QUAD (SUM, product->bias + (count > 0 ? column : 0)) };
}

INLINE void
finish_quad (const Product *product, const Strip *strip, int row, Sum4 sums)
{
  global TARGET *to = strip->top + (long) row * product->n;

  if (strip->count == 0)
    return;
#if C_ALIGNED && SPLIT_K
  STORE_QUAD (SUM, to, sums);
#elif C_ALIGNED
  write_quad (to, product->alpha * sums + strip->bias);
#else
  write_sum (to, sums.x, product->alpha, strip->bias.x);
  if (strip->count > 1)
    write_sum (to + 1, sums.y, product->alpha, strip->bias.y);
  if (strip->count > 2)
    write_sum (to + 2, sums.z, product->alpha, strip->bias.z);
  if (strip->count > 3)
    write_sum (to + 3, sums.w, product->alpha, strip->bias.w);
#endif
}
