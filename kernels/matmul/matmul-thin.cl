/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Many rows times a tiny b, as in a downmix or a batch of 3 by 3 matrices. k is
 * K_STEP and n is TILE_WIDTH, and b is row-major.
 *
 * A work-group takes TILE_HEIGHT rows, counted through the whole batch. A
 * work-item computes ITEM_WIDTH sums at a time: one on a GPU, where neighbours
 * then write neighbours, and a whole row on a CPU.
 */

#define ITEMS_ACROSS (TILE_WIDTH / ITEM_WIDTH)

KERNEL
matmul_thin (MATMUL_PARAMETERS)
{
  const Product product = { a + a_offset, b + b_offset, c + c_offset, bias,
    alpha, TILE_WIDTH };
  const long top = FOLDED_TILE * TILE_HEIGHT;
  const uint rows = clamp (m * batch - top, 0L, (long) TILE_HEIGHT);

  for (uint i = ITEM; i < rows * ITEMS_ACROSS; i += GROUP_SIZE) {
    const long row = top + i / ITEMS_ACROSS;
    const uint left = i % ITEMS_ACROSS * ITEM_WIDTH;
    const long entry = batch > 1 ? (ulong) row / (ulong) m : 0;
    global const DATA *from = product.a + entry * m * K_STEP +
        (row - entry * m) * (TRANSPOSE_A ? 1 : K_STEP);
    global const WEIGHT *weights = product.b + entry * b_step + left;
    Sum sums[ITEM_WIDTH];

    UNROLL
    for (int x = 0; x < ITEM_WIDTH; x++)
      sums[x] = 0;
    UNROLL
    for (int depth = 0; depth < K_STEP; depth++) {
      const Sum value = read_one (from + depth * A_ACROSS);

      UNROLL
      for (int x = 0; x < ITEM_WIDTH; x++)
        sums[x] += value * read_weight (weights + depth * TILE_WIDTH + x);
    }
    UNROLL
    for (int x = 0; x < ITEM_WIDTH; x++)
      finish_one (&product, row, left + x, sums[x]);
  }
}
