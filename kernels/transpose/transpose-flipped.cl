/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One work-group copies or mirrors a tile. Local memory is where words that
 * start at any byte of the source become aligned words of the output.
 */

INLINE void
gather (Plane plane, Extent extent, uint size, local Word *tile)
{
  const uint words = RUN_WORDS (size);
  const int length = extent.columns * size;
  const long left =
      MIRROR ? plane.src_width - extent.left - extent.columns : extent.left;
  const long origin =
      plane.src_offset + extent.top * plane.src_stride + left * size;

  FOR_EACH_JOB (x, y, ROW_WORDS / words, TILE_HEIGHT)
  {
    const int at = x * words * WORD_SIZE;
    Word run[MOST_RUN_WORDS];
    Word flipped[MOST_RUN_WORDS];

    load_words (run, words, plane, origin, min (y, extent.rows - 1), length,
        MIRROR ? length - at - (int) (words * WORD_SIZE) : at);
    rearrange (flipped, run, 1, RUN (size), size);
    UNROLL
    for (uint word = 0; word < words; word++)
      tile[y * ROW_WORDS + x * words + word] = flipped[word];
  }
}

KERNEL
transpose_flipped (TRANSPOSE_PARAMETERS)
{
  local Word tile[ROW_START (TILE_HEIGHT, ROW_WORDS, TILE_HEIGHT)];
  const Plane plane = PLANE_AT (BATCH_ENTRY);
  const Extent extent = extent_of (plane, THIS_SIZE);

  if (is_inside (extent)) {
    if (HAS_LATER_SIZE)
      gather (plane, extent, LATER_SIZE, tile);
    else
      gather (plane, extent, ELEMENT_SIZE, tile);
  }

  barrier (CLK_LOCAL_MEM_FENCE);

  if (is_inside (extent))
    scatter_tile (plane, extent, THIS_SIZE, tile, TILE_HEIGHT);
}
