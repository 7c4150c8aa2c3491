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

/* In luma pixels of the frame: left, top, and just past right and bottom. */
typedef struct
{
  int4 box;
  int block_size;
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
  /* All regions, and the one that the tile was placed on, if it was. */
  global const Region *regions;
  int n_regions;
  int own_region;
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
  for (int index = ITEM, quad, y; \
       quad = (tile).left + index % (TILE_WIDTH / QUADS_PER_VECTOR) * \
               QUADS_PER_VECTOR, \
           y = (tile).top + index / (TILE_WIDTH / QUADS_PER_VECTOR), \
           index < TILE_WIDTH / QUADS_PER_VECTOR * TILE_HEIGHT; \
       index += GROUP_SIZE) \
    if (quad * 4 < plane.size.x && y < plane.size.y)

#if COPIES
#define VECTORS_ACROSS_TILE (TILE_WIDTH / QUADS_PER_VECTOR)
#define VECTORS_TO_COPY (VECTORS_ACROSS_TILE * TILE_HEIGHT / GROUP_SIZE)
#define COPIED_AT_ONCE LESSER (VECTORS_TO_COPY, CPU_FAMILY ? 1 : 8)

/* Bit for bit. */
INLINE void
copy_tile (PLANE_PARAMETERS, Tile tile)
{
  if (tile.left + TILE_WIDTH > plane.size.x / 4) {
    FOR_EACH_VECTOR (tile, quad, y)
    {
      store (plane, quad, y,
          fetch_coded (PLANE, quad, y,
              is_whole (plane, quad, QUADS_PER_VECTOR)));
    }
    return;
  }

  for (uint first = 0; first < VECTORS_TO_COPY; first += COPIED_AT_ONCE) {
    Fetched held[COPIED_AT_ONCE];

    UNROLL
    for (uint step = 0; step < 2 * COPIED_AT_ONCE; step++) {
      const uint i = step % COPIED_AT_ONCE;
      const uint index = (first + i) * GROUP_SIZE + ITEM;
      const int quad =
          tile.left + index % VECTORS_ACROSS_TILE * QUADS_PER_VECTOR;
      const int y = tile.top + index / VECTORS_ACROSS_TILE;

      if (step == i)
        held[i] = load (PLANE, quad, LESSER (y, plane.size.y - 1));
      else if (y < plane.size.y)
        store_whole (plane, quad, y, held[i]);
    }
  }
}
#endif
