/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Separable filters for CPUs. A work-group is one work-item, which goes down
 * its tile ITEM_HEIGHT rows at a time. It filters vertically into that many
 * line buffers, which stay in the CPU's nearest caches, and then filters each
 * line horizontally into the target.
 *
 * With MATTE, the shares are filtered too, through as many further lines.
 *
 * A separable filter's file comes before this one, and then lines-direct.cl or
 * lines-running.cl. That defines:
 *   filter_columns()       filters a vector vertically into every line
 *   filter_edge_columns()  the same at the plane's edge
 *   prepare_row()          runs once on each line, before total_row()
 *   total_row()            filters VECTORS vectors of a line horizontally
 *   SKIPS_OPAQUE_TILES     whether finding opaque tiles is worth its time
 */

#define STENCIL_NAME separable_lines
#define PHASES 1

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
    prepare_row (plane, line + first * 4, (last - first) * 4);
    for (; quad + ITEM_WIDTH <= whole_right; quad += ITEM_WIDTH) {
      fetch_ahead (PLANE, quad, y + plane.taps_y / 2 + ITEM_HEIGHT);
      filter_row (PLANE, quad, y, line + quad * 4, true);
    }
    if (quad < right)
      filter_row (PLANE, quad, y, line + quad * 4, false);
  }
}

#if SKIPS_OPAQUE_TILES && WEIGHTS_BY_ALPHA && COLUMNS_REPEAT && \
    !SAMPLE_IMAGE && !MATTE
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
