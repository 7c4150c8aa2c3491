/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The two passes of separable-lines.cl, which follows this file, tap by tap.
 *
 * Converting a sample costs more than a multiply-add, so each loaded sample is
 * shared by all the lines. The horizontal weights are symmetric, so taps are
 * merged in pairs, for ITEM_WIDTH quads at once to hide the latency.
 */

#define SKIPS_OPAQUE_TILES 1
#define prepare_row(plane, line, length)
#define VECTORS (ITEM_WIDTH / QUADS_PER_VECTOR)

INLINE int
get_pitch (Plane plane)
{
  return (TILE_WIDTH + 2 * halo_quads (plane)) * 4;
}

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
