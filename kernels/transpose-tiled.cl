/* Transposition for GPUs. A work-group reads a square tile row by row into
 * local memory and writes its columns out as rows, so that both sides of
 * global memory see whole cache lines.
 *
 * ELEMENT is an unsigned type of the element's size.
 */

#define TILE TILE_WIDTH
#define ITEMS_ACROSS LESSER (TILE, GROUP_SIZE)
#define ITEMS_DOWN (GROUP_SIZE / ITEMS_ACROSS)

/* A spare bank in each row puts the elements of a column in different banks. */
#define PITCH (TILE + GREATER (4 / sizeof (ELEMENT), 1))

/* Visits this item's share of the tile, as (x, y). */
#define FOR_EACH_ELEMENT \
  for (uint x = ITEM % ITEMS_ACROSS; x < TILE; x += ITEMS_ACROSS) \
    UNROLL_SOME \
  for (uint step = 0, y = ITEM / ITEMS_ACROSS; step < TILE / ITEMS_DOWN; \
       step++, y += ITEMS_DOWN)

KERNEL
transpose_tiled (TRANSPOSE_PARAMETERS)
{
  local ELEMENT tile[TILE][PITCH];
  const uint left = TILE_ROW * TILE;
  const uint top = TILE_COLUMN * TILE;
  const uint columns = min (width - left, (uint) TILE);
  const uint rows = min (height - top, (uint) TILE);

  /* Past an edge the last element is read again: without a branch, all of an
   * item's loads are in flight together. */
  FOR_EACH_ELEMENT
  {
    tile[y][x] = *SRC_AT (left + min (x, columns - 1), top + min (y, rows - 1));
  }

  barrier (CLK_LOCAL_MEM_FENCE);

  FOR_EACH_ELEMENT
  {
    if (x < rows && y < columns)
      *DST_AT (top + x, left + y) = tile[x][y];
  }
}
