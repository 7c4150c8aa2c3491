/* Flips for processors. One work-item copies a tile's rows, 16 elements at a
 * time.
 *
 * ELEMENT is an unsigned type of the element's size. MIRROR reverses each row.
 */

KERNEL
transpose_rows (TRANSPOSE_PARAMETERS)
{
  const uint left = TILE_COLUMN * TILE_WIDTH;
  const uint top = TILE_ROW * TILE_HEIGHT;
  const uint right = left + min (width - left, (uint) TILE_WIDTH);
  const uint bottom = top + min (height - top, (uint) TILE_HEIGHT);

  for (uint y = top; y < bottom; y++) {
    uint x = left;

    for (; right - x >= 16; x += 16) {
      const PASTE (ELEMENT, 16) run =
          LOAD (global, ELEMENT, 16, SRC_AT (MIRROR ? width - 16 - x : x, y));

      STORE (global, ELEMENT, 16, DST_AT (x, y),
          MIRROR ? run.sfedcba9876543210 : run);
    }
    for (; x < right; x++)
      *DST_AT (x, y) = *SRC_AT (MIRROR ? width - 1 - x : x, y);
  }
}
