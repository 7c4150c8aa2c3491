/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Audio whose weights change with each frame. A row of c is the sum of up to
 * three terms. Each is the row of a times a matrix, and a bias, and each row
 * has factors of its own for those two. A term's buffer holds its matrix, k by
 * n and row-major, and then its bias.
 *
 * A work-group takes TILE_HEIGHT whole rows, and a work-item ITEM_WIDTH sums at
 * a time: one on a GPU, and on a CPU a strip. The last strip of a row is moved
 * back to end at its edge.
 */

INLINE void
add_term (Sum totals[ITEM_WIDTH], global const DATA *from,
    global const Sum *weights, global const Sum *factors, uint n, uint k)
{
  Sum sums[ITEM_WIDTH];

  UNROLL
  for (int x = 0; x < ITEM_WIDTH; x++)
    sums[x] = 0;
  for (uint depth = 0; depth < k; depth++, weights += n) {
    const Sum value = read_one (from + depth);

    UNROLL
    for (int x = 0; x < ITEM_WIDTH; x++)
      sums[x] += value * weights[x];
  }
  UNROLL
  for (int x = 0; x < ITEM_WIDTH; x++)
    totals[x] += factors[0] * sums[x] + factors[1] * weights[x];
}

KERNEL
matmul_fade (global const DATA *a, long a_offset, global DATA *restrict c,
    long c_offset, global const Sum *first, global const Sum *second,
    global const Sum *third, uint terms, global const Sum *factors, uint m,
    uint n, uint k)
{
  const uint strips = (n - 1) / ITEM_WIDTH + 1;
  const uint top = TILE_COLUMN * TILE_HEIGHT;
  const uint rows = min (m - top, (uint) TILE_HEIGHT);

  for (uint i = ITEM; i < rows * strips; i += GROUP_SIZE) {
    const long row = top + i / strips;
    const uint left = min (i % strips * ITEM_WIDTH, n - ITEM_WIDTH);
    Sum totals[ITEM_WIDTH];

    UNROLL
    for (int x = 0; x < ITEM_WIDTH; x++)
      totals[x] = 0;
    ROLLED
    for (uint term = 0; term < terms; term++)
      add_term (totals, a + a_offset + row * k,
          (term == 0          ? first
                  : term == 1 ? second
                              : third) +
              left,
          factors + 2 * (row * terms + term), n, k);
    UNROLL
    for (int x = 0; x < ITEM_WIDTH; x++)
      write_one (c + c_offset + row * n + left + x, totals[x]);
  }
}
