/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The two passes of separable-tiled.cl, which follows this file.
 *
 * In each pass a work-item computes a run of outputs, ITEM_HEIGHT down or
 * ITEM_WIDTH across, and keeps its inputs in a ring buffer of registers. One
 * load then feeds one multiply-add for each output, at any radius.
 */

#define TILES_IN_MEMORY 1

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
filter_column (PLANE_PARAMETERS, Tile tile, int quad, int y, bool whole,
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

INLINE void
total_run (Plane plane, TILE_SPACE const Lanes *from, Lanes totals[ITEM_WIDTH])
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

INLINE void
filter_run (PLANE_PARAMETERS, Tile tile, int quad, int y,
    TILE_SPACE const Lanes *from, int pitch, Coded results[ITEM_WIDTH])
{
  const bool whole = is_whole (plane, quad, ITEM_WIDTH);
  Lanes totals[ITEM_WIDTH];
  Fetched centres[ITEM_WIDTH];

  /* The compiler drops these fetches where nothing needs them. */
  UNROLL
  for (int i = 0; i < ITEM_WIDTH; i++)
    centres[i] = fetch_coded (PLANE, quad + i, y, whole);

  total_run (plane, from, totals);
  UNROLL
  for (int i = 0; i < ITEM_WIDTH; i++) {
    const Lanes centre = decode (centres[i]);

    results[i] =
        finish (plane, RESULT_OF (totals[i], centre, GAIN (plane)), centre);
  }
}
