/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Filters with windows of up to 5x5, for GPUs. One work-group filters one tile.
 * Each work-item first loads ITEM_WIDTH quads by ITEM_HEIGHT rows, and their
 * halo, into registers, and then slides the window over them. There is no local
 * memory and no barrier: the cache serves the samples that adjacent work-items
 * both load. It is built with FIXED_WINDOW.
 *
 * Everything is unrolled, so the compiler computes what overlapping windows
 * share only once. A separable filter's file comes before this one. Any other
 * filter's file follows it, and defines filter_window().
 */

#define STENCIL_NAME window_sliding

/* These sizes suffice for every plane. The compiler removes unused loads. */
#define REACH_X (TAPS_X_0 / 2)
#define REACH_Y (TAPS_Y_0 / 2)
#define HELD_ACROSS (ITEM_WIDTH + 2 * REACH_X)
#define HELD_DOWN (ITEM_HEIGHT + 2 * REACH_Y)
#define ITEMS_ACROSS (TILE_WIDTH / ITEM_WIDTH)

typedef struct
{
  const Lanes *centre;
  int channels;
  /* The centre's value in the plane, not premultiplied. */
  Lanes own;
} Window;

/* What tap() returns. */
typedef Lanes Taps;

INLINE Taps filter_window (Window window, Plane plane);

/* Returns the vector @x pixels right of the centre and @y rows below it. */
INLINE Lanes
tap (Window window, int x, int y)
{
  const int by = x * window.channels;
  const Lanes *at = window.centre + y * HELD_ACROSS + (by >> 2);

  return straddling (at[0], at[(by & 3) != 0], by & 3);
}

#ifdef MERGE
INLINE Lanes
filter_window (Window window, Plane plane)
{
  Lanes total = NOTHING;

  FOR_EACH_TAP (plane, y, y)
  {
    Lanes row = NOTHING;

    FOR_EACH_TAP (plane, x, x)
    {
      const Lanes value =
          tap (window, x - plane.taps_x / 2, y - plane.taps_y / 2);
      const float weight = WEIGHTS (plane)[x];

      row = x == 0 ? WEIGH (value, weight) : MERGE (row, WEIGH (value, weight));
    }

    const float weight = WEIGHTS (plane)[plane.taps_x + y];
    total = y == 0 ? WEIGH (row, weight) : MERGE (total, WEIGH (row, weight));
  }
  return RESULT_OF (total, window.own, GAIN (plane));
}
#endif

INLINE void
load_column (PLANE_PARAMETERS, int quad, int y, bool whole, Fetched *to)
{
  UNROLL
  for (int i = 0; i < HELD_DOWN; i++)
    to[i * HELD_ACROSS] = fetch_coded (PLANE, quad, y + i, whole);
}

INLINE void
filter_block (PLANE_PARAMETERS, int left, int top)
{
  const int halo = halo_quads (plane);
  Fetched fetched[HELD_ACROSS * HELD_DOWN];
  Lanes held[HELD_ACROSS * HELD_DOWN];
  Coded results[ITEM_WIDTH * ITEM_HEIGHT];

  if (is_whole (plane, left - halo, ITEM_WIDTH + 2 * halo)) {
    UNROLL
    for (int x = 0; x < HELD_ACROSS; x++)
      load_column (PLANE, left - REACH_X + x, top - REACH_Y, true, fetched + x);
  } else {
    UNROLL
    for (int x = 0; x < HELD_ACROSS; x++) {
      const int quad = left - REACH_X + x;

      if (is_whole (plane, quad, 1))
        load_column (PLANE, quad, top - REACH_Y, true, fetched + x);
      else
        load_column (PLANE, quad, top - REACH_Y, false, fetched + x);
    }
  }

  UNROLL
  for (int i = 0; i < HELD_ACROSS * HELD_DOWN; i++)
    held[i] = values_of (plane, fetched[i], left - REACH_X + i % HELD_ACROSS,
        top - REACH_Y + i / HELD_ACROSS);
  UNROLL
  for (int i = 0; i < ITEM_WIDTH * ITEM_HEIGHT; i++) {
    const int at =
        (REACH_Y + i / ITEM_WIDTH) * HELD_ACROSS + REACH_X + i % ITEM_WIDTH;
    const Window window = { held + at, plane.channels,
      WEIGHTS_BY_ALPHA ? decode (fetched[at]) : held[at] };

    results[i] = finish (plane, filter_window (window, plane), window.own);
  }
  store_block (plane, left, top, results, ITEM_WIDTH, ITEM_HEIGHT);
}

INLINE void
filter_tile (PLANE_PARAMETERS, Tile tile)
{
  const uint blocks = ITEMS_ACROSS * (TILE_HEIGHT / ITEM_HEIGHT);

  for (uint first = 0; first < blocks; first += GROUP_SIZE) {
    const int left = tile.left + (first + ITEM) % ITEMS_ACROSS * ITEM_WIDTH;
    const int top = tile.top + (first + ITEM) / ITEMS_ACROSS * ITEM_HEIGHT;

    if (left * 4 < plane.size.x && top < plane.size.y)
      filter_block (PLANE, left, top);
  }
}
