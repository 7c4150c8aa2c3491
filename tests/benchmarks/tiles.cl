/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Textbook kernels for sweep.py, which show what each idea is worth.
 *
 * Built with ELEMENT, GROUP_SIZE, and the matrix's SIDE and TILE, which are
 * powers of two. Rows of the grid past the matrix do it all again.
 */

#define KERNEL \
  kernel __attribute__ ((reqd_work_group_size (GROUP_SIZE, 1, 1))) void
#define ARRAYS global const ELEMENT *restrict from, global ELEMENT *restrict to
#define LEFT ((uint) get_group_id (0) * TILE)
#define TOP ((uint) get_group_id (1) * TILE % SIDE)
#define UNROLL_SOME _Pragma ("unroll 16")
#define FOR_EACH_ELEMENT(i) \
  UNROLL_SOME \
  for (uint step = 0, i = get_local_id (0); step < TILE * TILE / GROUP_SIZE; \
       step++, i += GROUP_SIZE)

/* Writes along rows, and so reads down columns. */
KERNEL
untiled (ARRAYS)
{
  FOR_EACH_ELEMENT (i)
  {
    const uint x = LEFT + i % TILE;
    const uint y = TOP + i / TILE;

    to[y * SIDE + x] = from[x * SIDE + y];
  }
}

/* Rows of the local tile have PADDING spare elements. */
KERNEL
tiled (ARRAYS)
{
  local ELEMENT tile[TILE * (TILE + PADDING)];

  FOR_EACH_ELEMENT (i)
  {
    tile[i / TILE * (TILE + PADDING) + i % TILE] =
        from[(LEFT + i / TILE) * SIDE + TOP + i % TILE];
  }
  barrier (CLK_LOCAL_MEM_FENCE);
  FOR_EACH_ELEMENT (i)
  {
    to[(TOP + i / TILE) * SIDE + LEFT + i % TILE] =
        tile[i % TILE * (TILE + PADDING) + i / TILE];
  }
}

/* Copies the matrix in pieces of PIECE elements. An odd factor is a permutation
 * of the pieces, and puts neighbours far apart. */
KERNEL
scattered (ARRAYS)
{
  const uint first = TOP * SIDE + LEFT * TILE;

  FOR_EACH_ELEMENT (i)
  {
    const uint piece = (first + i) / PIECE * 2654435761U;
    const uint at = piece % (SIDE * SIDE / PIECE) * PIECE + (first + i) % PIECE;

    to[at] = from[at];
  }
}
