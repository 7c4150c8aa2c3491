/* Any direction without local memory. A work-group moves one tile of the
 * output, element by element. GPUs use it for flips, whose accesses are
 * adjacent on both sides as they are, and as the last resort for the rest.
 *
 * ELEMENT is an unsigned type of the element's size. SWAP_AXES transposes, and
 * MIRROR reverses each row.
 */

#define ITEMS_ACROSS LESSER (TILE_WIDTH, GROUP_SIZE)
#define ITEMS_DOWN (GROUP_SIZE / ITEMS_ACROSS)

KERNEL
transpose_direct (TRANSPOSE_PARAMETERS)
{
  const uint left = TILE_COLUMN * TILE_WIDTH;
  const uint top = TILE_ROW * TILE_HEIGHT;
  const uint columns = (SWAP_AXES ? height : width) - left;
  const uint rows = (SWAP_AXES ? width : height) - top;

  for (uint column = ITEM % ITEMS_ACROSS;
       column < min (columns, (uint) TILE_WIDTH); column += ITEMS_ACROSS) {
    UNROLL_SOME
    for (uint step = 0; step < TILE_HEIGHT / ITEMS_DOWN; step++) {
      const uint row = ITEM / ITEMS_ACROSS + step * ITEMS_DOWN;
      const uint x = left + column;
      const uint y = top + min (row, rows - 1);
      const ELEMENT value =
          SWAP_AXES ? *SRC_AT (y, x) : *SRC_AT (MIRROR ? width - 1 - x : x, y);

      if (row < rows)
        *DST_AT (x, y) = value;
    }
  }
}
