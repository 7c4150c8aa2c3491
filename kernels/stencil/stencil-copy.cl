/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Functions with which a work-group copies its tile bit for bit, or only the
 * part that a filter was not to change. Filters write whole tiles and know
 * nothing of regions. The input is restored afterwards: outside the regions, or
 * with INVERT_REGIONS inside them.
 *
 * COPIES is set in the programs that need these functions. The source and the
 * target then have the same sample format.
 */

#if COPIES

#define VECTORS_ACROSS_TILE (TILE_WIDTH / QUADS_PER_VECTOR)
#define VECTORS_OF_ITEM (VECTORS_ACROSS_TILE * TILE_HEIGHT / GROUP_SIZE)
/* On a GPU, a work-item issues this many loads before its first store. */
#define AT_ONCE LESSER (VECTORS_OF_ITEM, CPU_FAMILY ? 1 : 8)

/* Returns the quad and the row of the work-item's @nth vector. */
INLINE int2
item_vector (Tile tile, uint nth)
{
  const uint index = nth * GROUP_SIZE + ITEM;

  return (int2) (tile.left + index % VECTORS_ACROSS_TILE * QUADS_PER_VECTOR,
      tile.top + index / VECTORS_ACROSS_TILE);
}

INLINE void
fetch_vectors (PLANE_PARAMETERS, Tile tile, uint first, Fetched held[AT_ONCE])
{
  /* If the work-group is as wide as the tile, all the vectors of a work-item
   * are in one column. */
  const bool whole = AT_ONCE == 1 || GROUP_SIZE >= VECTORS_ACROSS_TILE
      ? is_whole (plane, item_vector (tile, first).x, QUADS_PER_VECTOR)
      : is_whole (plane, tile.left, TILE_WIDTH);

#define FETCH_ALL(whole) \
  UNROLL \
  for (int i = 0; i < AT_ONCE; i++) \
  held[i] = fetch_coded (PLANE, item_vector (tile, first + i).x, \
      item_vector (tile, first + i).y, whole)
  if (whole)
    FETCH_ALL (true);
  else
    FETCH_ALL (false);
}

/* Returns a region's box in samples and rows of the plane. */
INLINE int4
box_in_plane (Plane plane, Region region)
{
  return (int4) (plane_point (plane, region.box.xy),
             plane_point (plane, region.box.zw)) *
      (int4) (plane.channels, 1, plane.channels, 1);
}

/* Returns a range of indices [x, y) that includes every region that overlaps
 * the tile. If none does, y is 0. */
INLINE int2
find_regions (Plane plane, Tile tile)
{
  int2 found = (int2) (tile.n_regions, 0);

  UNROLL_FEW
  for (int i = 0; i < tile.n_regions; i++) {
    const int4 box = box_in_plane (plane, tile.regions[i]);

    if (box.x<(tile.left + TILE_WIDTH) * 4 & box.z> tile.left * 4 &
        box.y<tile.top + TILE_HEIGHT & box.w> tile.top)
      found = (int2) (LESSER (found.x, i), i + 1);
  }
  return found;
}

INLINE void
restore_tile (PLANE_PARAMETERS, Tile tile, int2 found)
{
  ROLLED
  for (uint first = 0; first < VECTORS_OF_ITEM; first += AT_ONCE) {
    Fetched held[AT_ONCE];
    uint covered[AT_ONCE] = { 0 };

    fetch_vectors (PLANE, tile, first, held);

    ROLLED
    for (int region = found.x; region < found.y; region++) {
      const int4 box = box_in_plane (plane, tile.regions[region]);

      UNROLL
      for (int i = 0; i < AT_ONCE; i++) {
        const int2 at = item_vector (tile, first + i);

        if (at.y >= box.y & at.y < box.w)
          covered[i] |= lanes_between (at.x, box.x, box.z);
      }
    }

    UNROLL
    for (int i = 0; i < AT_ONCE; i++) {
      const int2 at = item_vector (tile, first + i);
      const uint wanted = (INVERT_REGIONS ? covered[i] : ~covered[i]) &
          lanes_between (at.x, 0, at.y < plane.size.y ? plane.size.x : 0);

      if (wanted == ALL_LANES)
        store_whole (plane, at.x, at.y, held[i]);
      else if (wanted != 0 && plane.channels != LANES)
        store_some (plane, at.x, at.y, held[i], wanted);
    }
  }
}

#define BYTES_ACROSS_TILE (TILE_WIDTH * 4 * (int) sizeof (STORED))
#define PIECES_OF_ITEM (BYTES_ACROSS_TILE / 16 * TILE_HEIGHT / GROUP_SIZE)
#define PIECES_AT_ONCE GREATER (LESSER (PIECES_OF_ITEM, AT_ONCE), 1)

/* Copies the tile in aligned 16-byte pieces. Returns false, having copied
 * nothing, if the plane's layout does not allow that. */
INLINE bool
copy_pieces (Plane plane, Tile tile)
{
#if SAMPLE_IMAGE || SOURCE_PACKING != DENSE
  return false;
#else
  const uint alignment = (uint) (size_t) plane.from | plane.from_stride |
      (uint) (size_t) plane.to | plane.to_stride |
      plane.size.x * (int) sizeof (STORED);

  if (PIECES_OF_ITEM < 1 || alignment % 16 != 0)
    return false;

  for (uint first = 0; first < PIECES_OF_ITEM; first += PIECES_AT_ONCE) {
    uint4 held[PIECES_AT_ONCE];

    UNROLL
    for (int step = 0; step < 2 * PIECES_AT_ONCE; step++) {
      const int i = step % PIECES_AT_ONCE;
      const uint offset = ((first + i) * GROUP_SIZE + ITEM) * 16;
      const int sample =
          tile.left * 4 + offset % BYTES_ACROSS_TILE / (int) sizeof (STORED);
      const int y = tile.top + offset / BYTES_ACROSS_TILE;

      if (sample >= plane.size.x | y >= plane.size.y)
        continue;
      if (step == i)
        held[i] = *(global const uint4 *) source_at (plane, sample, y);
      else
        *(global uint4 *) target_at (plane, sample, y) = held[i];
    }
  }
  return true;
#endif
}

INLINE void
copy_tile (PLANE_PARAMETERS, Tile tile)
{
  if (copy_pieces (plane, tile))
    return;

  ROLLED
  for (uint first = 0; first < VECTORS_OF_ITEM; first += AT_ONCE) {
    Fetched held[AT_ONCE];

    fetch_vectors (PLANE, tile, first, held);
    UNROLL
    for (int i = 0; i < AT_ONCE; i++) {
      const int2 at = item_vector (tile, first + i);

      store (plane, at.x, at.y, held[i]);
    }
  }
}

/* Copies what the filter was not to change, whether or not it wrote the
 * tile. */
INLINE void
copy_unselected (PLANE_PARAMETERS, Tile tile)
{
  const int2 found = find_regions (plane, tile);

  if (found.y != 0)
    restore_tile (PLANE, tile, found);
  else if (!INVERT_REGIONS)
    copy_tile (PLANE, tile);
}

#endif
