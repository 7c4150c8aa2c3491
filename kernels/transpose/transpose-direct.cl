/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One work-group moves a tile element by element, with no local memory: for
 * batches of small matrices, of which a tile holds MATRICES_PER_TILE, and as
 * the last resort for the rest.
 */

#define AREA (TILE_WIDTH * TILE_HEIGHT)

KERNEL
transpose_direct (TRANSPOSE_PARAMETERS)
{
  const long left = (long) TILE_COLUMN * TILE_WIDTH;
  const long top = (long) TILE_ROW * TILE_HEIGHT;

  UNROLL_FEW
  for (uint i = ITEM; i < AREA * MATRICES_PER_TILE; i += GROUP_SIZE) {
    const long entry = BATCH_ENTRY * MATRICES_PER_TILE +
        (MATRICES_PER_TILE > 1 ? i / AREA : 0);
    const Plane plane = PLANE_AT (entry);
    const long x = left + i % TILE_WIDTH;
    const long y = top + i / TILE_WIDTH % TILE_HEIGHT;

    if (x < plane.dst_width && y < plane.dst_height &&
        (MATRICES_PER_TILE == 1 || entry < batch_sizes.s3))
      move_element (plane, x, y, THIS_SIZE);
  }
}
