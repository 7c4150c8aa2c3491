/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One work-item writes a tile row by row: in wide vectors where the source's
 * rows are copied or mirrored, and otherwise element by element. The tile spans
 * MATRICES_PER_TILE entries of a batch.
 */

#define UNITS (ELEMENT_SIZE / sizeof (UNIT))
typedef PASTE (UNIT, 16) Vector;

/* Writes 16 elements. */
INLINE void
move_run (global UNIT *to, global const UNIT *from)
{
  if (!MIRROR) {
    UNROLL
    for (uint i = 0; i < 16 * UNITS; i += 16)
      STORE (global, UNIT, 16, to + i, LOAD (global, UNIT, 16, from + i));
  } else if (UNITS == 1) {
    STORE (global, UNIT, 16, to,
        LOAD (global, UNIT, 16, from).sfedcba9876543210);
  } else {
    /* Three units to an element: five elements to a vector, and one over. Each
     * store's last unit is replaced by the next store. */
    UNROLL
    for (uint i = 0; i < 45; i += 15)
      STORE (global, UNIT, 16, to + i,
          LOAD (global, UNIT, 16, from + 32 - i).sdefabc7894561230);
    UNROLL
    for (uint i = 0; i < 3; i++)
      to[45 + i] = from[i];
  }
}

#define HAS_RUNS (!SWAP_AXES && !PAIRS && (!MIRROR || UNITS == 1 || UNITS == 3))

KERNEL
transpose_rows (TRANSPOSE_PARAMETERS)
{
  const long left = (long) TILE_COLUMN * TILE_WIDTH;
  const long top = (long) TILE_ROW * TILE_HEIGHT;
  const long first = BATCH_ENTRY * MATRICES_PER_TILE;
  const long entries = MATRICES_PER_TILE == 1
      ? 1
      : min (batch_sizes.s3 - first, (long) MATRICES_PER_TILE);

  for (long entry = first; entry < first + entries; entry++) {
    const Plane plane = PLANE_AT (entry);
    const long right = min (plane.dst_width, left + TILE_WIDTH);

    for (long y = top; y < min (plane.dst_height, top + TILE_HEIGHT); y++) {
      long x = left;

      for (; HAS_RUNS && right - x >= 16; x += 16)
        move_run ((global UNIT *) dst_at (plane, x, y, ELEMENT_SIZE),
            (global const UNIT *) src_at (plane,
                MIRROR ? plane.src_width - 16 - x : x, y, ELEMENT_SIZE));
      for (; x < right; x++)
        move_element (plane, x, y, ELEMENT_SIZE);
    }
  }
}
