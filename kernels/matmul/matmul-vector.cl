/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A few rows times a large b, which takes as long as reading b. That is packed
 * in panels of TILE_WIDTH columns, so a work-group reads one run of memory. Its
 * work-items take rows of the panel in turn, a quad each, and then add their
 * sums through local memory, one row of the TILE_HEIGHT after the other.
 */

#define ITEMS_ACROSS (TILE_WIDTH / 4)
#define ITEMS_DOWN (GROUP_SIZE / ITEMS_ACROSS)

KERNEL
matmul_vector (MATMUL_PARAMETERS)
{
  local Sum4 shares[GROUP_SIZE];
  const Product product = THIS_PRODUCT;
  const long top = (long) TILE_ROW * TILE_HEIGHT;
  const int rows = min (m - top, (long) TILE_HEIGHT);
  global const DATA *from_a =
      product.a + top * A_DOWN + product.start * A_ACROSS;
  global const WEIGHT *from_b = product.b +
      ((long) TILE_COLUMN * k + product.start) * TILE_WIDTH +
      ITEM % ITEMS_ACROSS * 4;
  Sum4 sums[TILE_HEIGHT];
  long depth = ITEM / ITEMS_ACROSS;

  UNROLL
  for (int y = 0; y < TILE_HEIGHT; y++)
    sums[y] = 0;

  /* Rows past the edge repeat the last one. */
  for (; depth + (LOADS_AHEAD - 1) * ITEMS_DOWN < product.depth;
       depth += LOADS_AHEAD * ITEMS_DOWN) {
    Sum4 weights[LOADS_AHEAD];

    UNROLL
    for (int i = 0; i < LOADS_AHEAD; i++)
      weights[i] =
          read_weights (from_b + (depth + i * ITEMS_DOWN) * TILE_WIDTH);
    UNROLL
    for (int i = 0; i < LOADS_AHEAD; i++) {
      UNROLL
      for (int y = 0; y < TILE_HEIGHT; y++)
        sums[y] += weights[i] *
            read_one (from_a + min (y, rows - 1) * A_DOWN +
                (depth + i * ITEMS_DOWN) * A_ACROSS);
    }
  }
  for (; depth < product.depth; depth += ITEMS_DOWN) {
    const Sum4 weights = read_weights (from_b + depth * TILE_WIDTH);

    UNROLL
    for (int y = 0; y < TILE_HEIGHT; y++)
      sums[y] += weights *
          read_one (from_a + min (y, rows - 1) * A_DOWN + depth * A_ACROSS);
  }

  UNROLL
  for (int y = 0; y < TILE_HEIGHT; y++) {
    const long column = (long) TILE_COLUMN * TILE_WIDTH + ITEM;

    shares[ITEM] = sums[y];
    barrier (CLK_LOCAL_MEM_FENCE);
    if (ITEM < TILE_WIDTH && column < n && y < rows) {
      Sum sum = 0;

      UNROLL_SOME
      for (int i = 0; i < ITEMS_DOWN; i++)
        sum += ((local const Sum *) shares)[i * TILE_WIDTH + ITEM];
      finish_one (&product, top + y, column, sum);
    }
    barrier (CLK_LOCAL_MEM_FENCE);
  }
}
