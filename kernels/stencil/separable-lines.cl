/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Separable filters for CPUs. A work-group is one work-item, which goes down
 * its tile ITEM_HEIGHT rows at a time. It filters vertically into that many
 * line buffers, which stay in the CPU's nearest caches, and then filters each
 * line horizontally into the target.
 *
 * Converting a sample costs more than a multiply-add, so each loaded sample is
 * shared by all the lines. The horizontal weights are symmetric, so taps are
 * merged in pairs, for ITEM_WIDTH quads at once to hide the latency.
 *
 * With MATTE, the shares are filtered too, through as many further lines.
 *
 * A separable filter's file comes before this one.
 */

#define STENCIL_NAME separable_lines
#define PHASES 1

#define VECTORS (ITEM_WIDTH / QUADS_PER_VECTOR)

/* Loads row @tap of the first line's window, and merges it into the totals of
 * the lines from @first to @last. */
INLINE void
spread_row (PLANE_PARAMETERS, int quad, int y, int tap, int first, int last,
    Lanes totals[ITEM_HEIGHT])
{
  const Lanes value = fetch (PLANE, quad, y - plane.taps_y / 2 + tap, true);

  UNROLL
  for (int i = 0; i < ITEM_HEIGHT; i++) {
    if (i >= first && i <= last)
      totals[i] = MERGE (totals[i],
          WEIGH (value, WEIGHTS (plane)[plane.taps_x + tap - i]));
  }
}

#if FIXED_WINDOW && WEIGHTS_BY_ALPHA
/* Premultiplying makes a load more expensive, so more lines share each one. A
 * line is stored as soon as its window is loaded, so that only one window has
 * to stay in registers. */
INLINE void
filter_columns (PLANE_PARAMETERS, int quad, int y, TILE_SPACE VALUE *to,
    int pitch)
{
  const int last_tap = TAPS_Y_0 - 1;
  float weights[TAPS_Y_0 / 2 + 1];
  Lanes rows[TAPS_Y_0 + ITEM_HEIGHT - 1];

  UNROLL
  for (int tap = 0; tap <= last_tap / 2; tap++)
    weights[tap] = WEIGHTS (plane)[plane.taps_x + tap];
  UNROLL
  for (int i = 0; i < last_tap; i++)
    rows[i] = fetch (PLANE, quad, y - last_tap / 2 + i, true);
  UNROLL
  for (int i = 0; i < ITEM_HEIGHT; i++) {
    Lanes total = NOTHING;

    rows[i + last_tap] = fetch (PLANE, quad, y + last_tap / 2 + i, true);
    UNROLL
    for (int tap = 0; tap <= last_tap; tap++)
      total = MERGE (total,
          WEIGH (rows[i + tap], weights[LESSER (tap, last_tap - tap)]));
    STORE_LANES (TILE_SPACE, to + i * pitch, total);
  }
}
#else
/* The window must have at least ITEM_HEIGHT - 1 rows. */
INLINE void
filter_columns (PLANE_PARAMETERS, int quad, int y, TILE_SPACE VALUE *to,
    int pitch)
{
  const int last = ITEM_HEIGHT - 1;
  Lanes aside[ITEM_HEIGHT] = { 0 };
  Lanes totals[ITEM_HEIGHT];

  UNROLL
  for (int i = 0; i <= last; i++)
    totals[i] = NOTHING;
  UNROLL
  for (int tap = 0; tap < last; tap++)
    spread_row (PLANE, quad, y, tap, 0, tap, totals);
  UNROLL_TAPS
  for (int tap = last; tap < plane.taps_y; tap++) {
    spread_row (PLANE, quad, y, tap, 0, last, totals);
    if (tap % TAPS_PER_PART == 0)
      move_sums (totals, aside, ITEM_HEIGHT);
  }
  move_sums (aside, totals, ITEM_HEIGHT);
  UNROLL
  for (int i = 0; i < last; i++)
    spread_row (PLANE, quad, y, plane.taps_y + i, i + 1, last, totals);
  UNROLL
  for (int i = 0; i <= last; i++)
    STORE_LANES (TILE_SPACE, to + i * pitch, totals[i]);
}
#endif

/* Like filter_columns(), for a vector at the plane's edge. Its loops are not
 * unrolled, to keep the code small. */
INLINE void
filter_edge_columns (PLANE_PARAMETERS, int quad, int y, TILE_SPACE VALUE *to,
    int pitch)
{
  Lanes aside[ITEM_HEIGHT] = { 0 };
  Lanes totals[ITEM_HEIGHT];

  ROLLED
  for (int i = 0; i < ITEM_HEIGHT; i++)
    totals[i] = NOTHING;
  ROLLED
  for (int tap = 0; tap < plane.taps_y + ITEM_HEIGHT - 1; tap++) {
    const Lanes value = fetch (PLANE, quad, y - plane.taps_y / 2 + tap, false);

    ROLLED
    for (int i = GREATER (tap + 1 - plane.taps_y, 0);
         i <= LESSER (tap, ITEM_HEIGHT - 1); i++)
      totals[i] = MERGE (totals[i],
          WEIGH (value, WEIGHTS (plane)[plane.taps_x + tap - i]));
    if (tap % TAPS_PER_PART == 0)
      move_sums (totals, aside, ITEM_HEIGHT);
  }
  move_sums (aside, totals, ITEM_HEIGHT);
  ROLLED
  for (int i = 0; i < ITEM_HEIGHT; i++)
    STORE_LANES (TILE_SPACE, to + i * pitch, totals[i]);
}

INLINE Lanes
line_at (TILE_SPACE const VALUE *line, int at)
{
  return LOAD (TILE_SPACE, VALUE, LANES, line + at);
}

#if WEIGHTS_BY_ALPHA
/* Returns the reciprocals of the weights. A weight needs only one lane of its
 * quad, so four vectors share one division. */
INLINE Lanes
invert_weights_of (Plane plane, const Lanes totals[VECTORS])
{
  Lanes weights = spread_alpha (totals[0]);

  UNROLL
  for (int i = 1; i < VECTORS; i++)
    weights = choose (lanes_at (1 << i), spread_alpha (totals[i]), weights);
  return invert_weights (MEAN (weights, spread_alpha (GAIN (plane))));
}
#endif

INLINE void
total_row (Plane plane, TILE_SPACE const VALUE *line, Lanes totals[VECTORS])
{
  const int radius = plane.taps_x / 2;
  global const float *weights = WEIGHTS (plane) + radius;
  Lanes aside[VECTORS] = { 0 };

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
    if (tap % TAPS_PER_PART == 0)
      move_sums (totals, aside, VECTORS);
  }
  move_sums (aside, totals, VECTORS);
}

INLINE int
get_pitch (Plane plane)
{
  return (TILE_WIDTH + 2 * halo_quads (plane)) * 4;
}

#define SHARES_OF(line) ((line) + ITEM_HEIGHT * get_pitch (plane))

INLINE void
filter_row (PLANE_PARAMETERS, int quad, int y, TILE_SPACE const VALUE *line,
    bool whole)
{
  Lanes totals[VECTORS];

  total_row (plane, line, totals);
#if MATTE
  Lanes shares[VECTORS];

  total_row (plane, SHARES_OF (line), shares);
#elif WEIGHTS_BY_ALPHA
  const Lanes inverses = invert_weights_of (plane, totals);
#define FACTORS(i) (plane.is_opaque ? 1.0f : factors_of (spread (inverses, i)))
#else
#define FACTORS(i) 1.0f
#endif
  UNROLL
  for (int i = 0; i < VECTORS; i++) {
    const int at = quad + i * QUADS_PER_VECTOR;
    const Lanes centre = decode (fetch_coded (PLANE, at, y, whole));
#if MATTE
    const Coded result = finish_blur (plane, totals[i], shares[i], centre,
        fetch_shares (plane, plane.matte, at, y, whole));
#else
    const Coded result = finish (plane,
        RESULT (totals[i], FACTORS (i), centre, GAIN (plane)), centre);
#endif

    if (whole)
      store_whole (plane, at, y, result);
    else
      store (plane, at, y, result);
  }
}

/* With these borders, columns outside the plane are copies of ones inside
 * it. */
#define COLUMNS_REPEAT (BORDER == CLAMP || BORDER == MIRROR)

/* The next two functions fill quads [@first, @last) of line buffers, which are
 * indexed like the rows of the plane. */
INLINE void
fill_lines (PLANE_PARAMETERS, int first, int last, int y,
    TILE_SPACE VALUE *lines, int pitch)
{
  const int end = COLUMNS_REPEAT ? LESSER (last, (plane.size.x + 3) / 4) : last;
  const int last_whole = LESSER (last, plane.size.x / 4) - QUADS_PER_VECTOR;

  for (int quad = COLUMNS_REPEAT ? GREATER (first, 0) : first; quad < end;) {
    if (quad >= 0 && quad <= last_whole) {
      /* The last vector overlaps the one before it, to avoid the slow path. */
      for (; quad < last_whole + QUADS_PER_VECTOR; quad += QUADS_PER_VECTOR) {
        quad = LESSER (quad, last_whole);
        filter_columns (PLANE, quad, y, lines + quad * 4, pitch);
      }
    } else {
      quad = LESSER (quad, last - QUADS_PER_VECTOR);
      filter_edge_columns (PLANE, quad, y, lines + quad * 4, pitch);
      quad += QUADS_PER_VECTOR;
    }
  }
}

INLINE void
repeat_columns (Plane plane, int first, int last, TILE_SPACE VALUE *line)
{
  const int reach = plane.taps_x / 2 * plane.channels;

  for (int i = GREATER (first * 4, -reach); i < 0; i++)
    line[i] = line[border_sample (plane, i)];
  for (int i = plane.size.x; i < LESSER (last * 4, plane.size.x + reach); i++)
    line[i] = line[border_sample (plane, i)];
}

INLINE void
filter_lines (PLANE_PARAMETERS, Tile tile)
{
  const int halo = halo_quads (plane);
  const int pitch = get_pitch (plane);
  const int bottom = LESSER (tile.top + TILE_HEIGHT, plane.size.y);
  const int right = LESSER (tile.left + TILE_WIDTH, (plane.size.x + 3) / 4);
  const int whole_right = LESSER (right, plane.size.x / 4);
  const int blocks = (right - tile.left + ITEM_WIDTH - 1) / ITEM_WIDTH;
  const int first = tile.left - halo;
  const int last = tile.left + blocks * ITEM_WIDTH + halo;
  TILE_SPACE VALUE *lines = tile.memory - first * 4;

  for (int y = tile.top; y < bottom; y++) {
    TILE_SPACE VALUE *line = lines + y % ITEM_HEIGHT * pitch;
    int quad = tile.left;

    if (y % ITEM_HEIGHT == 0)
      fill_lines (PLANE, first, last, y, lines, pitch);
    if (COLUMNS_REPEAT)
      repeat_columns (plane, first, last, line);
#if MATTE
    plane.reads_shares = true;
    if (y % ITEM_HEIGHT == 0)
      fill_lines (PLANE, first, last, y, SHARES_OF (lines), pitch);
    if (COLUMNS_REPEAT)
      repeat_columns (plane, first, last, SHARES_OF (line));
    plane.reads_shares = false;
#endif
    for (; quad + ITEM_WIDTH <= whole_right; quad += ITEM_WIDTH) {
      fetch_ahead (PLANE, quad, y + plane.taps_y / 2 + ITEM_HEIGHT);
      filter_row (PLANE, quad, y, line + quad * 4, true);
    }
    if (quad < right)
      filter_row (PLANE, quad, y, line + quad * 4, false);
  }
}

#if WEIGHTS_BY_ALPHA && COLUMNS_REPEAT && !SAMPLE_IMAGE && !MATTE
INLINE bool
reads_only_opaque (Plane plane, Tile tile)
{
  const int across = plane.taps_x / 2;
  const int down = plane.taps_y / 2;
  const int first = GREATER (tile.left - across, 0);
  const int last = LESSER (tile.left + TILE_WIDTH + across, plane.size.x / 4) -
      QUADS_PER_VECTOR;
  const int bottom = LESSER (tile.top + TILE_HEIGHT + down, plane.size.y);
  bool is_opaque = last >= first;

  for (int y = GREATER (tile.top - down, 0); y < bottom && is_opaque; y++) {
    Fetched common = load (PLANE, last, y);

    UNROLL_FEW
    for (int quad = first; quad < last; quad += QUADS_PER_VECTOR)
      common &= load (PLANE, quad, y);
    is_opaque =
        all (spread_alpha (decode (common)) == FULL_ALPHA (SOURCE_BITS));
  }
  return is_opaque;
}
#else
#define reads_only_opaque(plane, tile) false
#endif

/* Most frames are opaque, and checking that costs far less than weighting by
 * alpha. The result is the same either way. */
INLINE void
filter_tile (PLANE_PARAMETERS, Tile tile)
{
#if MATTE
  plane.matte = tile.matte;
#endif
  if (reads_only_opaque (plane, tile)) {
    plane.is_opaque = true;
    filter_lines (PLANE, tile);
  } else {
    filter_lines (PLANE, tile);
  }
}
