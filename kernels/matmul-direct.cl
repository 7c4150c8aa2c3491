/* A product without local memory: the last resort, and the kernel of tiles too
 * small for register blocks. A work-group computes one tile of c, each element
 * as a dot product.
 */

KERNEL
matmul_direct (MATMUL_PARAMETERS)
{
  for (uint i = ITEM; i < TILE_WIDTH * TILE_HEIGHT; i += GROUP_SIZE) {
    const long row = (long) get_global_id (1) * TILE_HEIGHT + i / TILE_WIDTH;
    const long column = (long) TILE_COLUMN * TILE_WIDTH + i % TILE_WIDTH;

    if (row < m && column < n) {
      float sum = 0.0f;

      for (long depth = 0; depth < k; depth++)
        sum += a[a_offset + row * k + depth] * b[depth * n + column];
      c[c_offset + row * n + column] = sum;
    }
  }
}
