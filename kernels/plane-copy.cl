/* Copies planes, a tile to a work-group.
 *
 * It also confines a filter, which writes whole tiles, to its regions: after
 * the filter it puts the input back outside them, or with INSIDE_REGIONS within
 * them. So no filter knows of regions.
 */

#define STENCIL_NAME plane_copy

/* In samples and rows. */
INLINE int4
box_in_plane (Plane plane, Region region)
{
  return (int4) (plane_point (plane, region.box.xy),
             plane_point (plane, region.box.zw)) *
      (int4) (plane.channels, 1, plane.channels, 1);
}

INLINE void
filter_tile (PLANE_PARAMETERS, Tile tile)
{
  /* The regions that touch the tile are all from @first up to @last. */
  int first = tile.n_regions;
  int last = 0;

  for (int i = 0; i < tile.n_regions; i++) {
    const int4 box = box_in_plane (plane, tile.regions[i]);

    if (box.x < (tile.left + TILE_WIDTH) * 4 && box.z > tile.left * 4 &&
        box.y < tile.top + TILE_HEIGHT && box.w > tile.top) {
      first = LESSER (first, i);
      last = i + 1;
    }
  }
  if (last == 0) {
    if (!INSIDE_REGIONS)
      copy_tile (PLANE, tile);
    return;
  }

  FOR_EACH_VECTOR (tile, quad, y)
  {
    uint covered = 0;

    for (int i = first; i < last && covered != ALL_LANES; i++) {
      const int4 box = box_in_plane (plane, tile.regions[i]);

      if (y >= box.y && y < box.w)
        covered |= lanes_between (quad, box.x, box.z);
    }

    const uint wanted = (INSIDE_REGIONS ? covered : ~covered) &
        lanes_between (quad, 0, plane.size.x);
    if (wanted == ALL_LANES)
      store_whole (plane, quad, y, load (PLANE, quad, y));
    else if (wanted != 0)
      store_some (plane, quad, y, fetch_coded (PLANE, quad, y, false), wanted);
  }
}
