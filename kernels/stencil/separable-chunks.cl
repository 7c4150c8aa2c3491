/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Separable filters with long, unweighted windows, on GPUs and CPUs, at a cost
 * that hardly grows with the window's length. One work-group filters the
 * columns of one tile and writes them as rows, so two launches filter a plane.
 *
 * A chunk is ITEM_HEIGHT rows. The first phase merges each chunk into one total
 * in local memory. In the second, a work-item computes ITEM_HEIGHT outputs.
 * Their windows share a middle part, which consists mostly of those totals, and
 * their ends come from one upward and one downward scan. Nothing is ever
 * subtracted, so this works for minima as well as sums, and a rounding error or
 * a NaN affects only the windows that contain it.
 *
 * The window must be at least one chunk long. A separable filter's file comes
 * before this one, and then separable-turning.cl.
 */

#define STENCIL_NAME separable_chunks
#define PHASES 2

/* Merges the first @count rows from @y on, at most a chunk, into @total. */
INLINE Lanes
merge_rows (PLANE_PARAMETERS, int quad, int y, int count, bool whole,
    Lanes total)
{
  UNROLL_ON_GPU
  for (int i = 0; i < CHUNK; i++) {
    if (i < count)
      total = MERGE (total, fetch (PLANE, quad, y + i, whole));
  }
  return total;
}

/* Computes the totals of the windows that start in the chunk at row @y. @totals
 * points to that chunk's total. */
INLINE void
merge_windows (PLANE_PARAMETERS, int quad, int y, bool whole,
    TILE_SPACE const Lanes *totals, Lanes windows[CHUNK])
{
  const int taps = plane.taps_y;
  Lanes above = NOTHING;
  Lanes below = NOTHING;

  UNROLL_FEW
  for (int i = 1; i < taps / CHUNK; i++)
    above = MERGE (above, LOAD_LANES (TILE_SPACE, totals + i * VECTORS_ACROSS));
  above = merge_rows (PLANE, quad, y + taps / CHUNK * CHUNK, taps % CHUNK,
      whole, above);

  UNROLL_ON_GPU
  for (int i = CHUNK - 1; i >= 0; i--) {
    above = MERGE (above, fetch (PLANE, quad, y + i, whole));
    windows[i] = above;
  }
  UNROLL_ON_GPU
  for (int i = 1; i < CHUNK; i++) {
    below = MERGE (below, fetch (PLANE, quad, y + taps + i - 1, whole));
    windows[i] = MERGE (windows[i], below);
  }
}

/* @outputs is the tile's height in chunks. */
INLINE void
total_chunks (PLANE_PARAMETERS, Tile tile, uint outputs,
    TILE_SPACE Lanes *totals)
{
  const int start = tile.top - plane.taps_y / 2;
  const uint chunks = outputs + plane.taps_y / CHUNK - 1;

  /* The first chunk is never in the shared middle part of any windows. */
  for (uint task = VECTORS_ACROSS + ITEM; task < chunks * VECTORS_ACROSS;
       task += GROUP_SIZE) {
    const int quad = tile.left + task % VECTORS_ACROSS * QUADS_PER_VECTOR;
    const int y = start + task / VECTORS_ACROSS * CHUNK;

    if (quad * 4 < plane.size.x)
      STORE_LANES (TILE_SPACE, totals + task,
          merge_rows (PLANE, quad, y, CHUNK, can_load (plane, quad), NOTHING));
  }
}

INLINE void
filter_chunks (PLANE_PARAMETERS, Tile tile, uint outputs,
    TILE_SPACE const Lanes *totals)
{
  const int start = tile.top - plane.taps_y / 2;

  for (uint task = ITEM; task < outputs * VECTORS_ACROSS; task += GROUP_SIZE) {
    const int quad = tile.left + task % VECTORS_ACROSS * QUADS_PER_VECTOR;
    const int row = task / VECTORS_ACROSS * CHUNK;
    const bool whole = can_load (plane, quad);
    Lanes windows[CHUNK];
    Coded results[CHUNK];

    if (quad * 4 >= plane.size.x)
      continue;
    merge_windows (PLANE, quad, start + row, whole, totals + task, windows);

    UNROLL_ON_GPU
    for (int i = 0; i < CHUNK; i++) {
      const Lanes centre =
          decode (fetch_coded (PLANE, quad, tile.top + row + i, whole));

      results[i] =
          finish (plane, RESULT_OF (windows[i], centre, GAIN (plane)), centre);
    }
    store_turned (plane, quad, tile.top + row, results);
  }
}

INLINE void
filter_tile (PLANE_PARAMETERS, Tile tile)
{
  TILE_SPACE Lanes *totals = (TILE_SPACE Lanes *) tile.memory;
  const uint outputs =
      (LESSER (TILE_HEIGHT, plane.size.y - tile.top) + CHUNK - 1) / CHUNK;

  if (tile.phase == 0)
    total_chunks (PLANE, tile, outputs, totals);
  else
    filter_chunks (PLANE, tile, outputs, totals);
}
