/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Separable filters for GPUs. One work-group filters its tile, and a halo on
 * either side, vertically from the source into local memory. It then filters
 * horizontally from there into the target. The vertical pass comes first
 * because it needs no neighbouring columns, so each sample is loaded and
 * converted by only one work-item.
 *
 * In each pass a work-item computes a run of outputs, ITEM_HEIGHT down or
 * ITEM_WIDTH across, and keeps its inputs in a ring buffer of registers. One
 * load then feeds one multiply-add for each output, at any radius.
 *
 * With MATTE, the shares are filtered too, through a second tile in local
 * memory, and the vertical pass is that of matte/matte-columns.cl.
 *
 * A separable filter's file comes before this one.
 */

#define STENCIL_NAME separable_tiled
#define PHASES 2

#define STRIPS (TILE_HEIGHT / ITEM_HEIGHT)
#define RUNS (TILE_WIDTH / ITEM_WIDTH)

/* If a quad holds several pixels, the inputs of a run span one more quad. */
#define RING_QUADS (ITEM_WIDTH + (CHANNELS_0 < 4))

/* A turn is one cycle through the ring buffer. It is unrolled, so that the
 * ring's indices are constants. Only the last turn checks each step against the
 * window's end, because such checks keep loads from being issued early. */
#if FIXED_WINDOW
#define FOR_EACH_TURN(start, end, step, call, count) \
  UNROLL \
  for (int turn = (start); turn < (end); turn += (step)) \
  call (false)
#else
#define FOR_EACH_TURN(start, end, step, call, count) \
  { \
    Lanes aside[count] = { 0 }; \
    int turn = (start); \
    ROLLED for (; turn + (step) < (end); turn += (step)) \
    { \
      call (true); \
      move_sums (totals, aside, count); \
    } \
    call (false); \
    move_sums (aside, totals, count); \
  }
#endif

/* One turn of the vertical pass, from tap @turn on. @y is the first row that it
 * loads. */
INLINE void
turn_down (PLANE_PARAMETERS, int quad, int y, bool whole, int turn, bool full,
    Lanes ring[ITEM_HEIGHT], Lanes totals[ITEM_HEIGHT])
{
  Fetched coming[ITEM_HEIGHT];

  UNROLL
  for (int step = 0; step < ITEM_HEIGHT; step++)
    coming[step] = fetch_coded (PLANE, quad, y + step, whole);
  UNROLL
  for (int step = 0; step < ITEM_HEIGHT; step++) {
    if (full || turn + step < plane.taps_y) {
      const float weight = WEIGHTS (plane)[plane.taps_x + turn + step];

      ring[step] = values_of (plane, coming[step], quad, y + step);
      UNROLL
      for (int i = 0; i < ITEM_HEIGHT; i++)
        totals[i] = MERGE (totals[i],
            WEIGH (ring[(step + 1 + i) % ITEM_HEIGHT], weight));
    }
  }
}

INLINE void
filter_column (PLANE_PARAMETERS, int quad, int y, bool whole,
    TILE_SPACE Lanes *to, int pitch)
{
  Lanes ring[ITEM_HEIGHT];
  Lanes totals[ITEM_HEIGHT];

  UNROLL
  for (int i = 0; i < ITEM_HEIGHT; i++) {
    ring[i] = fetch (PLANE, quad, y + i, whole);
    totals[i] = WEIGH (ring[i], WEIGHTS (plane)[plane.taps_x]);
  }
#define TURN_DOWN(full) \
  turn_down (PLANE, quad, y + turn + ITEM_HEIGHT - 1, whole, turn, full, ring, \
      totals)
  FOR_EACH_TURN (1, FIXED_WINDOW ? TAPS_Y_0 : plane.taps_y, ITEM_HEIGHT,
      TURN_DOWN, ITEM_HEIGHT);

  UNROLL
  for (int i = 0; i < ITEM_HEIGHT; i++)
    to[i * pitch] = totals[i];
}

/* One turn of the horizontal pass, from quad @turn on. The window may start
 * partway through the first quad, and end partway through the last but one. */
INLINE void
turn_across (Plane plane, TILE_SPACE const Lanes *from, int turn, bool full,
    Lanes ring[RING_QUADS], Lanes totals[ITEM_WIDTH])
{
  const int pixels = 4 / plane.channels;
  const int quads = 2 * halo_quads (plane) + 1;
  const int unused_pixels = halo_quads (plane) * pixels - plane.taps_x / 2;

  UNROLL
  for (int step = 0; step < RING_QUADS; step++) {
    const int quad = turn + step;

    if (full || quad + RING_QUADS < quads + ITEM_WIDTH)
      ring[(step + RING_QUADS - 1) % RING_QUADS] = from[quad + RING_QUADS - 1];

    UNROLL
    for (int pixel = 0; pixel < 4; pixel++) {
      const int tap = quad * pixels + pixel - unused_pixels;

      if (pixel < pixels && (step > 0 || pixel == pixels - 1 || tap >= 0) &&
          ((full && step < RING_QUADS - 1 + (pixels == 1)) ||
              tap < plane.taps_x)) {
        const float weight = WEIGHTS (plane)[tap];

        UNROLL
        for (int i = 0; i < ITEM_WIDTH; i++)
          totals[i] = MERGE (totals[i],
              WEIGH (straddling (ring[(step + i) % RING_QUADS],
                         ring[(step + i + 1) % RING_QUADS],
                         pixel * plane.channels),
                  weight));
      }
    }
  }
}

/* Filters one run horizontally. @from points to the start of its left halo. */
INLINE void
filter_run (Plane plane, TILE_SPACE const Lanes *from, Lanes totals[ITEM_WIDTH])
{
  Lanes ring[RING_QUADS];

  UNROLL
  for (int i = 0; i < RING_QUADS - 1; i++)
    ring[i] = from[i];
  UNROLL
  for (int i = 0; i < ITEM_WIDTH; i++)
    totals[i] = NOTHING;
#define TURN_ACROSS(full) turn_across (plane, from, turn, full, ring, totals)
  FOR_EACH_TURN (0, FIXED_WINDOW ? TAPS_X_0 : 2 * halo_quads (plane) + 1,
      RING_QUADS, TURN_ACROSS, ITEM_WIDTH);
}

#if MATTE
#define FILTER_COLUMN(quad, whole) \
  filter_column_with_shares (PLANE, tile.matte, quad, y, whole, to, pitch)
#else
#define FILTER_COLUMN(quad, whole) \
  filter_column (PLANE, quad, y, whole, to, pitch)
#endif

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

    if ((quad - halo) * 4 >= plane.size.x)
      continue;

    const bool whole = is_whole (plane, quad, 1);
    const bool repeats = !whole && can_repeat_edges (plane);
    if (whole || repeats)
      FILTER_COLUMN (repeats ? clamp (quad, 0, (plane.size.x - 1) / 4) : quad,
          true);
    else
      FILTER_COLUMN (quad, false);
    if (repeats)
      repeat_edge (plane, quad, to, pitch);
    if (repeats && MATTE)
      repeat_edge (plane, quad, to + TILE_HEIGHT * pitch, pitch);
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
    Lanes totals[ITEM_WIDTH];
    Fetched centres[ITEM_WIDTH];
    Coded results[ITEM_WIDTH];

    if (quad * 4 >= plane.size.x)
      continue;

    /* The compiler drops these fetches where nothing needs them. */
    const bool whole = is_whole (plane, quad, ITEM_WIDTH);
    UNROLL
    for (int i = 0; i < ITEM_WIDTH; i++)
      centres[i] = fetch_coded (PLANE, quad + i, tile.top + row, whole);

    filter_run (plane, lines + row * pitch + column, totals);
#if MATTE
    Lanes shares[ITEM_WIDTH];

    filter_run (plane, lines + (TILE_HEIGHT + row) * pitch + column, shares);
#endif
    UNROLL
    for (int i = 0; i < ITEM_WIDTH; i++) {
      const Lanes centre = decode (centres[i]);

#if MATTE
      results[i] = finish_blur (plane, totals[i], shares[i], centre,
          fetch_shares (plane, tile.matte, quad + i, tile.top + row, whole));
#else
      results[i] =
          finish (plane, RESULT_OF (totals[i], centre, GAIN (plane)), centre);
#endif
    }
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
