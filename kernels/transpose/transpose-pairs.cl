/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One work-group rotates a tile of 4:2:2 chroma by 90 degrees. Two rows of the
 * source become one column of the output, and one column becomes two rows.
 *
 * A work-item averages the rows of a block a word at a time, and then
 * transposes it as transpose_tiled does.
 */

#define SIDE RUN (ELEMENT_SIZE)
#define ACROSS (TILE_HEIGHT / 2 / SIDE)

KERNEL
transpose_pairs (TRANSPOSE_PARAMETERS)
{
  local Word tile[ROW_START (TILE_HEIGHT, ROW_WORDS, 2 * SIDE)];
  const Plane plane = PLANE_AT (BATCH_ENTRY);
  const Extent extent = extent_of (plane, ELEMENT_SIZE);
  const long origin = plane.src_offset + 2 * extent.left * plane.src_stride +
      extent.top / 2 * ELEMENT_SIZE;
  const int last_row =
      min (plane.src_height - 2 * extent.left, 2L * TILE_WIDTH) - 1;

  FOR_EACH_JOB (x, y, ACROSS, ROW_WORDS)
  {
    Word rows[2 * SIDE];

    UNROLL
    for (int row = 0; row < 2 * SIDE; row++)
      load_words (rows + row, 1, plane, origin,
          min (y * 2 * SIDE + row, last_row),
          (extent.rows + 1) / 2 * ELEMENT_SIZE, x * WORD_SIZE);

    UNROLL
    for (uint odd = 0; odd < 2; odd++) {
      Word block[SIDE];
      Word turned[SIDE];

      UNROLL
      for (uint row = 0; row < SIDE; row++)
        block[row] = turn_pairs (rows[2 * row], rows[2 * row + 1], odd);
      rearrange (turned, block, SIDE, SIDE, ELEMENT_SIZE);
      UNROLL
      for (uint row = 0; row < SIDE; row++)
        tile[x * (2 * SIDE * ROW_WORDS + 1) + (2 * row + odd) * ROW_WORDS + y] =
            turned[row];
    }
  }

  barrier (CLK_LOCAL_MEM_FENCE);
  scatter_tile (plane, extent, ELEMENT_SIZE, tile, 2 * SIDE);
}
