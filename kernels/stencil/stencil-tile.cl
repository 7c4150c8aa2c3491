/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a stencil's work-group is given.
 *
 * An algorithm's file follows, and last stencil-kernel.cl. The algorithm
 * defines STENCIL_NAME and filter_tile(). If it works in the group's memory, it
 * defines PHASES too, and is called that often with barriers between. They are
 * not its own to place, as PoCL miscompiles barriers under conditions.
 */

/* With SPILL, a group's own memory is its slice of a global buffer. */
#if SPILL
#define TILE_SPACE global
#define TILE_FENCE CLK_GLOBAL_MEM_FENCE
#else
#define TILE_SPACE local
#define TILE_FENCE CLK_LOCAL_MEM_FENCE
#endif

/* In luma pixels. A box is left, top, and just past right and bottom. */
typedef struct
{
  /* What the filter writes. */
  int4 box;
  /* What pixelate cuts into blocks, from its corner. It holds the box. */
  int4 grid;
  /* The shape, unless that has parts. */
  float2 ellipse_centre;
  float2 ellipse_radii;
  int block_size;
  /* A last block that would be shorter joins the one before. */
  int least_block;
  /* The entries of the table whose boxes make up the shape, from the top down.
   */
  int first_part;
  int n_parts;
} Region;

typedef struct
{
  /* Counted in tiles, and in quads and rows. */
  int2 index;
  int left;
  int top;
  /* These two are for algorithms that define PHASES. */
  int phase;
  TILE_SPACE VALUE *memory;
  /* All regions, those that the launch is placed on, and of these the one that
   * the tile is, or -1. */
  global const Region *regions;
  int n_regions;
  int first_placed;
  int n_placed;
  int own_region;
  /* With CONFINED, what find_regions() gave. */
  int2 found;
} Tile;

/* The first pixel and row of the plane that are not before a point of the
 * frame. */
INLINE int2
plane_point (Plane plane, int2 point)
{
  return (point + plane.rounding) >> plane.shift;
}

/* Visits this item's share of the vectors that a tile has in the plane. */
#define FOR_EACH_VECTOR(tile, quad, y) \
  for (int index = ITEM, quad, y; quad = (tile).left + \
           index % (TILE_WIDTH / QUADS_PER_VECTOR) * QUADS_PER_VECTOR, \
           y = (tile).top + index / (TILE_WIDTH / QUADS_PER_VECTOR), \
           index < TILE_WIDTH / QUADS_PER_VECTOR * TILE_HEIGHT; \
       index += GROUP_SIZE) \
    if (quad * 4 < plane.size.x && y < plane.size.y)
