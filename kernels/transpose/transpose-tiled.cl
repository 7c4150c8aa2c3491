/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One work-group transposes a tile through local memory, so that both sides of
 * global memory see whole cache lines.
 *
 * A work-item reads a square block whose rows are whole words (4x4 bytes, 2x2
 * shorts, 4x4 RGB pixels, one float) and transposes it in registers.
 */

INLINE void
gather (Plane plane, Extent extent, uint size, local Word *tile)
{
  const uint side = RUN (size);
  const uint words = RUN_WORDS (size);
  const long origin =
      plane.src_offset + extent.left * plane.src_stride + extent.top * size;

  FOR_EACH_JOB (x, y, TILE_HEIGHT / side, TILE_WIDTH_FOR (size) / side)
  {
    Word block[4 * MOST_RUN_WORDS];
    Word turned[4 * MOST_RUN_WORDS];

    /* Past the edge, the last row is read again. */
    UNROLL
    for (uint row = 0; row < side; row++)
      load_words (block + row * words, words, plane, origin,
          min ((int) (y * side + row), extent.columns - 1), extent.rows * size,
          x * words * WORD_SIZE);

    rearrange (turned, block, side, side, size);
    UNROLL
    for (uint word = 0; word < side * words; word++)
      tile[x * (side * ROW_WORDS + 1) + word / words * ROW_WORDS + y * words +
          word % words] = turned[word];
  }
}

KERNEL
transpose_tiled (TRANSPOSE_PARAMETERS)
{
  local Word tile[ROW_START (TILE_HEIGHT, ROW_WORDS, SHORTEST_RUN)];
  const Plane plane = PLANE_AT (BATCH_ENTRY);
  const Extent extent = extent_of (plane, THIS_SIZE);

  if (is_inside (extent)) {
    if (HAS_LATER_SIZE)
      gather (plane, extent, LATER_SIZE, tile);
    else
      gather (plane, extent, ELEMENT_SIZE, tile);
  }

  barrier (CLK_LOCAL_MEM_FENCE);

  if (is_inside (extent)) {
    if (HAS_LATER_SIZE)
      scatter_tile (plane, extent, LATER_SIZE, tile, RUN (LATER_SIZE));
    else
      scatter_tile (plane, extent, ELEMENT_SIZE, tile, RUN (ELEMENT_SIZE));
  }
}
