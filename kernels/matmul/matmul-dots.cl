/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A large a times a few columns, which takes as long as reading a. n is
 * TILE_WIDTH, and b is packed column after column, each padded to K_STEP.
 *
 * A work-group takes TILE_HEIGHT rows. ROW_LANES work-items share a row, taking
 * its quads in turn, and add their sums through local memory.
 */

/* Loads that a work-item has in flight. */
#define AHEAD 4

#if TRANSPOSE_A
/* Neighbours then take neighbouring rows. */
#define LANE (ITEM / (GROUP_SIZE / ROW_LANES))
#define OWN_ROW (ITEM % (GROUP_SIZE / ROW_LANES))
#define LANE_STEP (GROUP_SIZE / ROW_LANES)
#else
#define LANE (ITEM % ROW_LANES)
#define OWN_ROW (ITEM / ROW_LANES)
#define LANE_STEP 1
#endif

INLINE Sum4
read_along (global const DATA *from, long step)
{
#if TRANSPOSE_A
  return (Sum4) (read_one (from), read_one (from + step),
      read_one (from + 2 * step), read_one (from + 3 * step));
#else
  return read_four (from);
#endif
}

/* This work-item's share of the sums of one row. */
INLINE void
sum_row (const Product *product, global const DATA *from, long step,
    long column_step, Sum totals[TILE_WIDTH])
{
  global const WEIGHT *weights = product->b + product->start;
  const long whole = product->depth / 4 * 4;
  Sum4 sums[TILE_WIDTH];
  long depth = LANE * 4;

  UNROLL
  for (int x = 0; x < TILE_WIDTH; x++)
    sums[x] = 0;

  for (; depth + (AHEAD - 1) * ROW_LANES * 4 < whole;
       depth += AHEAD * ROW_LANES * 4) {
    Sum4 values[AHEAD];

    UNROLL
    for (int i = 0; i < AHEAD; i++)
      values[i] = read_along (from + (depth + i * ROW_LANES * 4) * step, step);
    UNROLL
    for (int x = 0; x < TILE_WIDTH; x++) {
      Sum4 part = 0;

      UNROLL
      for (int i = 0; i < AHEAD; i++)
        part += values[i] *
            read_weights (
                weights + x * column_step + depth + i * ROW_LANES * 4);
      sums[x] += part;
    }
  }
  for (; depth < whole; depth += ROW_LANES * 4) {
    const Sum4 values = read_along (from + depth * step, step);

    UNROLL
    for (int x = 0; x < TILE_WIDTH; x++)
      sums[x] += values * read_weights (weights + x * column_step + depth);
  }

  UNROLL
  for (int x = 0; x < TILE_WIDTH; x++) {
    totals[x] = (sums[x].x + sums[x].y) + (sums[x].z + sums[x].w);
    for (long i = whole + LANE; i < product->depth; i += ROW_LANES)
      totals[x] += read_one (from + i * step) *
          read_weight (weights + x * column_step + i);
  }
}

KERNEL
matmul_dots (MATMUL_PARAMETERS)
{
  const Product product = THIS_PRODUCT;
  const long top = (long) TILE_ROW * TILE_HEIGHT;
  global const DATA *from = product.a + product.start * A_ACROSS;
  Sum totals[TILE_WIDTH];

#if ROW_LANES == 1
  for (long row = top + ITEM; row < min (top + TILE_HEIGHT, m);
       row += GROUP_SIZE) {
    sum_row (&product, from + row * A_DOWN, A_ACROSS, PADDED_K, totals);
    UNROLL
    for (int x = 0; x < TILE_WIDTH; x++)
      finish_one (&product, row, x, totals[x]);
  }
#else
  local Sum shares[TILE_WIDTH][GROUP_SIZE];
  const long row = top + OWN_ROW;

  sum_row (&product, from + min (row, m - 1) * A_DOWN, A_ACROSS, PADDED_K,
      totals);
  UNROLL
  for (int x = 0; x < TILE_WIDTH; x++)
    shares[x][ITEM] = totals[x];
  barrier (CLK_LOCAL_MEM_FENCE);

  for (int x = LANE; x < TILE_WIDTH && row < m; x += ROW_LANES) {
    Sum sum = 0;

    UNROLL_SOME
    for (int i = 0; i < ROW_LANES; i++)
      sum += shares[x][ITEM + (i - LANE) * LANE_STEP];
    finish_one (&product, row, x, sum);
  }
#endif
}
