/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The Tile that one work-group of a stencil kernel works on, which is
 * TILE_WIDTH quads by TILE_HEIGHT rows.
 *
 * An algorithm's file follows this one, and stencil-kernel.cl comes last. The
 * algorithm defines STENCIL_NAME and filter_tile(). If it uses local memory, it
 * also defines PHASES, and filter_tile() is called that many times with
 * barriers in between. An algorithm must not place barriers itself, because
 * PoCL miscompiles barriers in conditional code.
 */

/* With SPILL, a slice of a global buffer takes the place of local memory. */
#if SPILL
#define TILE_SPACE global
#define TILE_FENCE CLK_GLOBAL_MEM_FENCE
#else
#define TILE_SPACE local
#define TILE_FENCE CLK_LOCAL_MEM_FENCE
#endif

typedef struct
{
  /* The tile's position: @index in tiles, @left in quads and @top in rows. */
  int2 index;
  int left;
  int top;
  /* The current phase and the local memory, if the algorithm defines PHASES. */
  int phase;
  TILE_SPACE VALUE *memory;
  /* The table of all regions, the range of them that the launch covers, and the
   * one that this tile belongs to, or -1. */
  global const Region *regions;
  int n_regions;
  int first_placed;
  int n_placed;
  int own_region;
  /* With CONFINED, the result of find_regions(). */
  int2 found;
  /* With MATTE, the shares of the plane. */
  global const float *matte;
} Tile;

/* Converts a @point of the frame to a pixel and a row of a subsampled plane,
 * rounding up. */
INLINE int2
plane_point (Plane plane, int2 point)
{
  return (point + plane.rounding) >> plane.shift;
}

/* Loops over this work-item's share of the tile's vectors inside the plane. */
#define FOR_EACH_VECTOR(tile, quad, y) \
  for (int index = ITEM, quad, y; quad = (tile).left + \
           index % (TILE_WIDTH / QUADS_PER_VECTOR) * QUADS_PER_VECTOR, \
           y = (tile).top + index / (TILE_WIDTH / QUADS_PER_VECTOR), \
           index < TILE_WIDTH / QUADS_PER_VECTOR * TILE_HEIGHT; \
       index += GROUP_SIZE) \
    if (quad * 4 < plane.size.x && y < plane.size.y)
