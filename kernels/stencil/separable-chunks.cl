/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Long windows without weights, at a cost that hardly grows with their length,
 * for both families. It filters columns and writes them as rows, so running it
 * twice filters a plane.
 *
 * A work-group first merges each chunk of ITEM_HEIGHT rows into one total. The
 * windows of ITEM_HEIGHT outputs then have a middle in common, which is mostly
 * such totals, and differ by what one scan up and one scan down give. Nothing
 * is ever subtracted, so this serves minima as well as sums, and neither a
 * rounding error nor a NaN outlives its window.
 *
 * The window is no shorter than a chunk. A separable filter's file comes before
 * this one.
 */

#define STENCIL_NAME separable_chunks
#define PHASES 2

#define CHUNK ITEM_HEIGHT
#define VECTORS_ACROSS (TILE_WIDTH / QUADS_PER_VECTOR)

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

/* The windows that start in the chunk at @y. @totals is that chunk's. */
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

INLINE void
move_pixel (const STORED *from, STORED *to, int channels)
{
  if (CPU_FAMILY && channels == 4) {
    STORE (private, STORED, 4, to, LOAD (private, STORED, 4, from));
    return;
  }
  UNROLL
  for (int i = 0; i < 4; i++) {
    if (i < channels)
      to[i] = from[i];
  }
}

/* Each pixel of the vectors in @column becomes a piece of a row. */
INLINE void
store_turned (Plane plane, int quad, int y, const Coded column[CHUNK])
{
  const int pixels = LANES / plane.channels;
  const int length = CHUNK * plane.channels;
  const STORED *from = (const STORED *) column;

  plane.size =
      (int2) (plane.size.y * plane.channels, plane.size.x / plane.channels);
  UNROLL_ON_GPU
  for (int pixel = 0; pixel < pixels; pixel++) {
    const int row = quad * 4 / plane.channels + pixel;
    Coded piece[GREATER (CHUNK * 4 / LANES, 1)];
    STORED *to = (STORED *) piece;

    UNROLL
    for (int i = 0; i < CHUNK; i++)
      move_pixel (from + i * LANES + pixel * plane.channels,
          to + i * plane.channels, plane.channels);

    if (length >= LANES) {
      store_block (plane, y * plane.channels / 4, row, piece, length / LANES,
          1);
      continue;
    }
    for (int i = 0; i < length; i++) {
      const int sample = y * plane.channels + i;

      if (row < plane.size.y && sample < plane.size.x &&
          (TARGET_PACKING != TRIPLES || sample % 4 != 3))
        *target_at (plane, sample, row) = to[i];
    }
  }
}

/* Reading past the end of a row is harmless where its quads lie on words, since
 * columns do not mix. */
INLINE bool
can_load (Plane plane, int quad)
{
  return (LANES == 4 && SOURCE_PACKING == DENSE &&
             (SOURCE_BITS == 8 || SOURCE_ALIGNED)) ||
      is_whole (plane, quad, QUADS_PER_VECTOR);
}

/* @outputs is the tile's height in chunks. */
INLINE void
total_chunks (PLANE_PARAMETERS, Tile tile, uint outputs,
    TILE_SPACE Lanes *totals)
{
  const int start = tile.top - plane.taps_y / 2;
  const uint chunks = outputs + plane.taps_y / CHUNK - 1;

  /* The first chunk is never part of a middle. */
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
