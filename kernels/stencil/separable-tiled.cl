/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Separable filters for GPUs. One work-group filters its tile, and a halo on
 * either side, vertically from the source into local memory. It then filters
 * horizontally from there into the target. The vertical pass comes first
 * because it needs no neighbouring columns, so each sample is loaded and
 * converted by only one work-item.
 *
 * A separable filter's file comes before this one, and then separable-passes.cl
 * or matte/matte-passes.cl. That defines:
 *   filter_column()  filters ITEM_HEIGHT rows of a quad, whose window starts at
 *                    row y, into local memory
 *   filter_run()     filters ITEM_WIDTH quads of a row, from the start of their
 *                    left halo in local memory
 *   TILES_IN_MEMORY  how many tiles, one after another, those two use
 */

#define STENCIL_NAME separable_tiled
#define PHASES 2

#define STRIPS (TILE_HEIGHT / ITEM_HEIGHT)
#define RUNS (TILE_WIDTH / ITEM_WIDTH)

/* Whether the columns beyond the plane's sides are copies of those in its first
 * and last quad, and these can be loaded whole. Loading single samples would
 * hold up a whole work-group. */
INLINE bool
can_repeat_edges (Plane plane)
{
  return BORDER == CLAMP && plane.channels < 4 &&
      (plane.size.x % 4 == 0 || (SOURCE_PACKING == DENSE && SOURCE_BITS == 8));
}

INLINE VALUE
edge_sample (Plane plane, Values edge, int sample)
{
  const int lane = border_sample (plane, sample);

  return lane & 2 ? (lane & 1 ? edge.w : edge.z) : (lane & 1 ? edge.y : edge.x);
}

/* Turns the filtered edge @column into the one for @quad. */
INLINE void
repeat_edge (Plane plane, int quad, TILE_SPACE Lanes *column, int pitch)
{
  ROLLED
  for (int i = 0; i < ITEM_HEIGHT; i++) {
    const Values edge = as_values (column[i * pitch]);

    column[i * pitch] = as_lanes ((Values) (edge_sample (plane, edge, quad * 4),
        edge_sample (plane, edge, quad * 4 + 1),
        edge_sample (plane, edge, quad * 4 + 2),
        edge_sample (plane, edge, quad * 4 + 3)));
  }
}

INLINE void
filter_columns (PLANE_PARAMETERS, Tile tile, TILE_SPACE Lanes *lines, int pitch)
{
  const int halo = halo_quads (plane);
  const uint columns = TILE_WIDTH + 2 * halo;

  for (uint task = ITEM; task < columns * STRIPS; task += GROUP_SIZE) {
    const int column = STRIPS > 1 ? task % columns : task;
    const int row = STRIPS > 1 ? task / columns * ITEM_HEIGHT : 0;
    const int quad = tile.left - halo + column;
    const int y = tile.top - plane.taps_y / 2 + row;
    TILE_SPACE Lanes *to = lines + row * pitch + column;

    const bool whole = is_whole (plane, quad, 1);

    /* Under a matte, a run may read one quad past its window, with a weight of
     * 0. Sparing whole pixels the test lets their weights load only once. */
    if ((plane.channels < 4 || !whole) &&
        (quad - halo - MATTE) * 4 >= plane.size.x)
      continue;

    const bool repeats = !whole && can_repeat_edges (plane);
    if (whole || repeats)
      filter_column (PLANE, tile,
          repeats ? clamp (quad, 0, (plane.size.x - 1) / 4) : quad, y, true, to,
          pitch);
    else
      filter_column (PLANE, tile, quad, y, false, to, pitch);
    for (int i = 0; repeats && i < TILES_IN_MEMORY; i++)
      repeat_edge (plane, quad, to + i * TILE_HEIGHT * pitch, pitch);
  }
}

INLINE void
filter_rows (PLANE_PARAMETERS, Tile tile, TILE_SPACE const Lanes *lines,
    int pitch)
{
  for (uint task = ITEM; task < RUNS * TILE_HEIGHT; task += GROUP_SIZE) {
    const int column = task / ITEM_HEIGHT % RUNS * ITEM_WIDTH;
    const int row =
        task % ITEM_HEIGHT + task / (ITEM_HEIGHT * RUNS) * ITEM_HEIGHT;
    const int quad = tile.left + column;
    Coded results[ITEM_WIDTH];

    if (quad * 4 >= plane.size.x)
      continue;
    filter_run (PLANE, tile, quad, tile.top + row, lines + row * pitch + column,
        pitch, results);
    store_block (plane, quad, tile.top + row, results, ITEM_WIDTH, 1);
  }
}

INLINE void
filter_tile (PLANE_PARAMETERS, Tile tile)
{
  TILE_SPACE Lanes *lines = (TILE_SPACE Lanes *) tile.memory;
  /* Adjacent work-items take adjacent rows, and an odd pitch puts those in
   * different banks of local memory. */
  const int pitch = (TILE_WIDTH + 2 * halo_quads (plane)) | 1;

  if (tile.phase == 0)
    filter_columns (PLANE, tile, lines, pitch);
  else
    filter_rows (PLANE, tile, lines, pitch);
}
