/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A product without local memory: the last resort, and the kernel of tiles too
 * small for register blocks. A work-group computes one tile of c, each element
 * as a dot product. b is row-major.
 */

KERNEL
matmul_direct (MATMUL_PARAMETERS)
{
  const Product product = THIS_PRODUCT;

  for (uint i = ITEM; i < TILE_WIDTH * TILE_HEIGHT; i += GROUP_SIZE) {
    const long row = (long) TILE_ROW * TILE_HEIGHT + i / TILE_WIDTH;
    const long column = (long) TILE_COLUMN * TILE_WIDTH + i % TILE_WIDTH;

    if (row < m && column < n) {
      Sum sum = 0;

      for (long depth = 0; depth < k; depth++)
        sum += read_one (product.a + row * A_DOWN + depth * A_ACROSS) *
            read_weight (product.b + depth * n + column);
      finish_one (&product, row, column, sum);
    }
  }
}
