/* Transposition for processors. One work-item owns a tile that stays in the
 * first-level cache, and turns it in square blocks held in vector registers.
 *
 * ELEMENT is an unsigned type of the element's size. ITEM_WIDTH is the side of
 * a block: 4, 8 or 16.
 */

#define BLOCK ITEM_WIDTH
typedef PASTE (ELEMENT, BLOCK) Row;

INLINE Row
interleave (Row a, Row b, bool upper)
{
  Row both;

  both.even = upper ? a.hi : a.lo;
  both.odd = upper ? b.hi : b.lo;
  return both;
}

/* A perfect shuffle rotates the bits of an element's index by one, so
 * log2 (BLOCK) of them swap row and column. */
INLINE void
turn (Row rows[BLOCK])
{
  UNROLL
  for (int round = 1; round < BLOCK; round *= 2) {
    Row shuffled[BLOCK];

    UNROLL
    for (int i = 0; i < BLOCK; i++)
      shuffled[i] = interleave (rows[i / 2], rows[i / 2 + BLOCK / 2], i % 2);
    UNROLL
    for (int i = 0; i < BLOCK; i++)
      rows[i] = shuffled[i];
  }
}

KERNEL
transpose_blocks (TRANSPOSE_PARAMETERS)
{
  const uint left = TILE_ROW * TILE_HEIGHT;
  const uint top = TILE_COLUMN * TILE_WIDTH;
  const uint columns = min (width - left, (uint) TILE_HEIGHT);
  const uint rows = min (height - top, (uint) TILE_WIDTH);
  const uint block_columns = columns / BLOCK * BLOCK;
  const uint block_rows = rows / BLOCK * BLOCK;

  for (uint x = left; x < left + block_columns; x += BLOCK) {
    for (uint y = top; y < top + block_rows; y += BLOCK) {
      Row block[BLOCK];

      UNROLL
      for (int i = 0; i < BLOCK; i++)
        block[i] = LOAD (global, ELEMENT, BLOCK, SRC_AT (x, y + i));
      turn (block);
      UNROLL
      for (int i = 0; i < BLOCK; i++)
        STORE (global, ELEMENT, BLOCK, DST_AT (y, x + i), block[i]);
    }
  }

  /* The edges that no whole block covers. */
  for (uint x = 0; x < columns; x++) {
    for (uint y = x < block_columns ? block_rows : 0; y < rows; y++)
      *DST_AT (top + y, left + x) = *SRC_AT (left + x, top + y);
  }
}
