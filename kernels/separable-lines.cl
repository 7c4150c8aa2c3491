/* Separable filters for processors. One work-item goes down its tile a row at
 * a time: it filters the columns into one line of values, which stays in the
 * first-level cache, and filters that line into the target. Weights are
 * symmetric, so taps are merged in pairs.
 *
 * ITEM_WIDTH quads are summed at once, to hide the latency of a multiply-add.
 * A separable filter's file comes before this one.
 */

#define STENCIL_NAME separable_lines
#define PHASES 1

#define VECTORS (ITEM_WIDTH / QUADS_PER_VECTOR)

INLINE Lanes
merge_rows (PLANE_PARAMETERS, int quad, int above, int below, bool whole)
{
#if !RANKS && LOADED_BITS == 8 && BORDER != BLACK && LANES > 4
  /* Adding integers saves a conversion on the ports that multiply. */
  return CONVERT (float, LANES,
      CONVERT (int, LANES, fetch_coded (PLANE, quad, above, whole)) +
          CONVERT (int, LANES, fetch_coded (PLANE, quad, below, whole)));
#else
  return MERGE (fetch (PLANE, quad, above, whole),
      fetch (PLANE, quad, below, whole));
#endif
}

INLINE void
filter_columns (PLANE_PARAMETERS, int quad, int y, TILE_SPACE VALUE *to)
{
  const int radius = plane.taps_y / 2;
  global const float *weights = WEIGHTS (plane) + plane.taps_x + radius;
  Lanes totals[VECTORS];

  UNROLL
  for (int i = 0; i < VECTORS; i++)
    totals[i] =
        WEIGH (fetch (PLANE, quad + i * QUADS_PER_VECTOR, y, true), weights[0]);

  UNROLL_TAPS
  for (int tap = 1; tap <= radius; tap++) {
    UNROLL
    for (int i = 0; i < VECTORS; i++)
      totals[i] = MERGE (totals[i],
          WEIGH (merge_rows (PLANE, quad + i * QUADS_PER_VECTOR, y - tap,
                     y + tap, true),
              weights[tap]));
  }

  UNROLL
  for (int i = 0; i < VECTORS; i++)
    STORE_LANES (TILE_SPACE, to + i * LANES, totals[i]);
}

/* The same for one vector at the edge, in little code. */
INLINE void
filter_edge_columns (PLANE_PARAMETERS, int quad, int y, TILE_SPACE VALUE *to)
{
  const int radius = plane.taps_y / 2;
  global const float *weights = WEIGHTS (plane) + plane.taps_x + radius;
  Lanes total = NOTHING;

  ROLLED
  for (int tap = -radius; tap <= radius; tap++)
    total =
        MERGE (total, WEIGH (fetch (PLANE, quad, y + tap, false), weights[tap]));
  STORE_LANES (TILE_SPACE, to, total);
}

INLINE Lanes
line_at (TILE_SPACE const VALUE *line, int at)
{
  return LOAD (TILE_SPACE, VALUE, LANES, line + at);
}

INLINE void
filter_row (PLANE_PARAMETERS, int quad, int y, TILE_SPACE const VALUE *line,
    bool whole)
{
  const int radius = plane.taps_x / 2;
  global const float *weights = WEIGHTS (plane) + radius;
  Lanes totals[VECTORS];

  UNROLL
  for (int i = 0; i < VECTORS; i++)
    totals[i] = WEIGH (line_at (line, i * LANES), weights[0]);

  UNROLL_TAPS
  for (int tap = 1; tap <= radius; tap++) {
    UNROLL
    for (int i = 0; i < VECTORS; i++)
      totals[i] = MERGE (totals[i],
          WEIGH (MERGE (line_at (line, i * LANES - tap * plane.channels),
                     line_at (line, i * LANES + tap * plane.channels)),
              weights[tap]));
  }

  UNROLL
  for (int i = 0; i < VECTORS; i++) {
    const int at = quad + i * QUADS_PER_VECTOR;
    const Lanes centre = decode (fetch_coded (PLANE, at, y, whole));
    const Coded result =
        finish (plane, RESULT (totals[i], centre, GAIN (plane)), centre);

    if (whole)
      store_whole (plane, at, y, result);
    else
      store (plane, at, y, result);
  }
}

/* Fills quads [first, last) of @line, which is indexed as the row is. */
INLINE void
fill_line (PLANE_PARAMETERS, int first, int last, int y, TILE_SPACE VALUE *line)
{
  /* With these borders, the columns beyond the plane repeat ones in the line.
   */
  const bool repeats = BORDER == CLAMP || BORDER == MIRROR;
  const int reach = plane.taps_x / 2 * plane.channels;
  const int end = repeats ? LESSER (last, (plane.size.x + 3) / 4) : last;
  const int last_whole = LESSER (last, plane.size.x / 4);

  for (int quad = repeats ? GREATER (first, 0) : first; quad < end;) {
    if (quad >= 0 && quad + ITEM_WIDTH <= last_whole) {
      /* The last block steps back rather than fall to the slow path. */
      for (; quad < last_whole; quad += ITEM_WIDTH) {
        quad = LESSER (quad, last_whole - ITEM_WIDTH);
        filter_columns (PLANE, quad, y, line + quad * 4);
      }
    } else {
      quad = LESSER (quad, last - QUADS_PER_VECTOR);
      filter_edge_columns (PLANE, quad, y, line + quad * 4);
      quad += QUADS_PER_VECTOR;
    }
  }

  if (repeats) {
    for (int i = GREATER (first * 4, -reach); i < 0; i++)
      line[i] = line[border_sample (plane, i)];
    for (int i = plane.size.x; i < LESSER (last * 4, plane.size.x + reach); i++)
      line[i] = line[border_sample (plane, i)];
  }
}

INLINE void
filter_tile (PLANE_PARAMETERS, Tile tile)
{
  const int halo = halo_quads (plane);
  const int bottom = LESSER (tile.top + TILE_HEIGHT, plane.size.y);
  const int right = LESSER (tile.left + TILE_WIDTH, (plane.size.x + 3) / 4);
  const int whole_right = LESSER (right, plane.size.x / 4);
  const int blocks = (right - tile.left + ITEM_WIDTH - 1) / ITEM_WIDTH;
  TILE_SPACE VALUE *line = tile.memory + (halo - tile.left) * 4;

  for (int y = tile.top; y < bottom; y++) {
    int quad = tile.left;

    fill_line (PLANE, quad - halo, quad + blocks * ITEM_WIDTH + halo, y, line);
    for (; quad + ITEM_WIDTH <= whole_right; quad += ITEM_WIDTH) {
      fetch_ahead (PLANE, quad, y + plane.taps_y / 2 + 1);
      filter_row (PLANE, quad, y, line + quad * 4, true);
    }
    if (quad < right)
      filter_row (PLANE, quad, y, line + quad * 4, false);
  }
}
