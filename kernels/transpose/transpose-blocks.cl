/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One work-item transposes a cache-sized tile, in square blocks that it
 * transposes in vector registers.
 *
 * ITEM_WIDTH is the side of a block: 4, 8 or 16. An element is one UNIT, or
 * three bytes that are widened to four in a block of 4. With PAIRS, two rows of
 * the source become one column, and one column becomes two rows.
 */

#define CACHE_LINE 64
#define BLOCK ITEM_WIDTH
#define BLOCK_ROWS (PAIRS ? 2 * BLOCK : BLOCK)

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

#if PAIRS

#define IN_EACH_WORD(bits) ((Row) (UNIT) (bits))
#define SWAP_BYTES(row) \
  ((row) >> 8 & IN_EACH_WORD (0x00ff00ff) | \
      (row) << 8 & IN_EACH_WORD (0xff00ff00))
#define NATIVE(row) \
  (SAMPLE_SIZE == 2 && FOREIGN_SAMPLES ? SWAP_BYTES (row) : (row))

/* As turn_pairs(), for a row of elements. */
INLINE Row
turn_row_of_pairs (Row a, Row b, bool odd)
{
  const Row low_bits =
      IN_EACH_WORD (SAMPLE_SIZE == 2 ? 0x7fff7fff : 0x7f7f7f7f);
  const Row mean = NATIVE (a | b) - (NATIVE (a ^ b) >> 1 & low_bits);

#if LUMA < 0
  return NATIVE (mean);
#else
  const uint left = with_luma (0, 0xff, 0);
  const uint right = with_luma (0, 0, 0xff);

  return mean & ~(left | right) | (odd ? a << 16 | a >> 16 : a) & left |
      (odd ? b : b << 16 | b >> 16) & right;
#endif
}

INLINE void
move_block (Plane plane, long x, long y)
{
  Row even[BLOCK];
  Row odd[BLOCK];

  UNROLL
  for (int i = 0; i < BLOCK; i++) {
    const Row a = load_row (src_at (plane, y / 2, 2 * (x + i), ELEMENT_SIZE));
    const Row b =
        load_row (src_at (plane, y / 2, 2 * (x + i) + 1, ELEMENT_SIZE));

    even[i] = turn_row_of_pairs (a, b, false);
    odd[i] = turn_row_of_pairs (a, b, true);
  }
  turn (even);
  turn (odd);
  UNROLL
  for (int i = 0; i < BLOCK; i++) {
    store_row (dst_at (plane, x, y + 2 * i, ELEMENT_SIZE), even[i]);
    store_row (dst_at (plane, x, y + 2 * i + 1, ELEMENT_SIZE), odd[i]);
  }
}

#else

INLINE void
move_block (Plane plane, long x, long y)
{
  Row block[BLOCK];

  UNROLL
  for (int i = 0; i < BLOCK; i++)
    block[i] = load_row (src_at (plane, y, x + i, ELEMENT_SIZE));
  turn (block);
  UNROLL
  for (int i = 0; i < BLOCK; i++)
    store_row (dst_at (plane, x, y + i, ELEMENT_SIZE), block[i]);
}

#endif

/* The CPU's own prefetcher does not follow so many rows. This asks for the
 * source of the blocks further down, and the target of those to the right. */
INLINE void
prefetch_block (Plane plane, long x, long y)
{
  UNROLL
  for (int i = 0; i < BLOCK_ROWS; i++) {
    PREFETCH (src_at (plane, y >> PAIRS, (x << PAIRS) + i, ELEMENT_SIZE) +
        CACHE_LINE);
    PREFETCH (dst_at (plane, x, y + i, ELEMENT_SIZE) + 2 * CACHE_LINE);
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
  /* The last column of pairs may have only one row of the source. */
  const int whole_columns =
      PAIRS ? min (plane.src_height / 2 - left, (long) columns) : columns;
  const int block_columns = whole_columns / BLOCK * BLOCK;
  const int block_rows = rows / BLOCK_ROWS * BLOCK_ROWS;

  for (long y = top; y < top + block_rows; y += BLOCK_ROWS) {
    for (long x = left; x < left + block_columns; x += BLOCK) {
      prefetch_block (plane, x, y);
      move_block (plane, x, y);
    }
  }

  /* The edges that no whole block covers. */
  for (int y = 0; y < rows; y++) {
    for (int x = y < block_rows ? block_columns : 0; x < columns; x++)
      move_element (plane, left + x, top + y, ELEMENT_SIZE);
  }
}
