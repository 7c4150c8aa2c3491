/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finishes a product that was split along k. Its partial sums are added in a
 * fixed order, so every run gives the same bits. A work-group takes TILE_WIDTH
 * consecutive elements of one entry of the batch.
 */

KERNEL
matmul_reduce (global const Sum *restrict partial, global DATA *restrict c,
    long c_offset, global const Sum *restrict bias, Sum alpha, uint count,
    uint n, uint splits)
{
  const uint first = TILE_COLUMN * TILE_WIDTH;

  partial += BATCH_ENTRY * splits * count;
  c += c_offset + BATCH_ENTRY * count;
  for (uint i = first + ITEM; i < min (first + TILE_WIDTH, count);
       i += GROUP_SIZE) {
    Sum sum = 0;

    UNROLL_SOME
    for (uint split = 0; split < splits; split++)
      sum += partial[(long) split * count + i];
    write_one (c + i, alpha * sum + bias[i % n]);
  }
}
