/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One work-item transposes a cache-sized tile, in square blocks that it
 * transposes in vector registers.
 *
 * ITEM_WIDTH is the side of a block: 4, 8 or 16. An element is one UNIT, or
 * three bytes that are widened to four in a block of 4.
 */

#define BLOCK ITEM_WIDTH

#if ELEMENT_SIZE == 3

typedef uint4 Row;

INLINE Row
load_row (global const uchar *from)
{
  const uchar16 bytes = (uchar16) (LOAD (global, uchar, 8, from),
      LOAD (global, uchar, 4, from + 8), (uchar4) 0);

  return as_uint4 (bytes.s0120345067809ab0);
}

INLINE void
store_row (global uchar *to, Row row)
{
  const uchar16 bytes = as_uchar16 (row).s01245689acde0000;

  STORE (global, uchar, 8, to, bytes.lo);
  STORE (global, uchar, 4, to + 8, bytes.s89ab);
}

#else

typedef PASTE (UNIT, BLOCK) Row;
#define load_row(from) LOAD (global, UNIT, BLOCK, from)
#define store_row(to, row) STORE (global, UNIT, BLOCK, to, row)

#endif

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
  const Plane plane = PLANE_AT (BATCH_ENTRY);
  const long left = (long) TILE_COLUMN * TILE_WIDTH;
  const long top = (long) TILE_ROW * TILE_HEIGHT;
  const int columns = min (plane.dst_width - left, (long) TILE_WIDTH);
  const int rows = min (plane.dst_height - top, (long) TILE_HEIGHT);
  const int block_columns = columns / BLOCK * BLOCK;
  const int block_rows = rows / BLOCK * BLOCK;

  for (long y = top; y < top + block_rows; y += BLOCK) {
    for (long x = left; x < left + block_columns; x += BLOCK) {
      Row block[BLOCK];

      UNROLL
      for (int i = 0; i < BLOCK; i++)
        block[i] = load_row (src_at (plane, y, x + i, ELEMENT_SIZE));
      turn (block);
      UNROLL
      for (int i = 0; i < BLOCK; i++)
        store_row (dst_at (plane, x, y + i, ELEMENT_SIZE), block[i]);
    }
  }

  /* The edges that no whole block covers. */
  for (int y = 0; y < rows; y++) {
    for (int x = y < block_rows ? block_columns : 0; x < columns; x++)
      move_element (plane, left + x, top + y, ELEMENT_SIZE);
  }
}
