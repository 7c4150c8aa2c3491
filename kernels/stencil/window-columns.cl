/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Filters that add up every tap of a large window, on GPUs and CPUs. One
 * work-group filters one tile. A work-item computes ITEM_HEIGHT vertically
 * adjacent vectors, and goes through their windows one column at a time, with
 * the column's latest rows in a ring buffer of registers. One load and one
 * weight then serve a tap of each output, whatever the window's size.
 *
 * Adjacent work-items load adjacent samples, which the cache serves. There is
 * no local memory, which the halo of a large window would not fit.
 *
 * A filter's file follows this one, and defines the three functions that are
 * declared here.
 */

#define STENCIL_NAME window_columns

/* What is known of one output so far. Sums start at 0. */
typedef struct
{
  Lanes centre;
  Lanes sum;
  Lanes weights;
} Total;

/* Returns what add_tap() needs to know of the tap in column @x and row @y. */
INLINE float weight_at (Plane plane, int x, int y);
INLINE Total add_tap (Plane plane, Total total, Lanes value, float weight);
INLINE Lanes result_of (Plane plane, Total total);

/* The rounding errors of one sum over a whole window would show in 16 bits. */
#define SUMS_BY_COLUMN (SOURCE_BITS >= 16)

/* Unrolling a whole column gains 7% on NVIDIA's GPUs, for as long as it fits
 * their instruction cache. */
#if PTX && FIXED_WINDOW && TAPS_Y_0 <= 15
#define UNROLL_TURNS UNROLL
#else
#define UNROLL_TURNS ROLLED
#endif

/* A column of the windows: its index, its first sample and row in the plane,
 * and whether it lies inside the plane's sides. */
typedef struct
{
  int x;
  int sample;
  int top;
  bool whole;
} Column;

/* One cycle through the ring buffer, from tap @turn on. It is unrolled, so that
 * the ring's indices are constants. Unless it is @full, the window ends in
 * it. */
INLINE void
turn_down (PLANE_PARAMETERS, Column column, int turn, bool full,
    Lanes ring[ITEM_HEIGHT], Total totals[ITEM_HEIGHT])
{
  const int y = column.top + turn + ITEM_HEIGHT - 1;
  Fetched coming[ITEM_HEIGHT];

  UNROLL
  for (int step = 0; step < ITEM_HEIGHT; step++)
    coming[step] = fetch_samples (PLANE, column.sample, y + step, column.whole);
  UNROLL
  for (int step = 0; step < ITEM_HEIGHT; step++) {
    if (full || turn + step < plane.taps_y) {
      const float weight = weight_at (plane, column.x, turn + step);

      ring[(step + ITEM_HEIGHT - 1) % ITEM_HEIGHT] =
          values_from (plane, coming[step], column.sample, y + step);
      UNROLL
      for (int i = 0; i < ITEM_HEIGHT; i++)
        totals[i] =
            add_tap (plane, totals[i], ring[(step + i) % ITEM_HEIGHT], weight);
    }
  }
}

INLINE void
add_column (PLANE_PARAMETERS, Column column, Total totals[ITEM_HEIGHT])
{
  const int last_turn = plane.taps_y / ITEM_HEIGHT * ITEM_HEIGHT;
  Lanes ring[ITEM_HEIGHT];

  UNROLL
  for (int i = 0; i < ITEM_HEIGHT - 1; i++)
    ring[i] = values_from (plane,
        fetch_samples (PLANE, column.sample, column.top + i, column.whole),
        column.sample, column.top + i);
  UNROLL_TURNS
  for (int turn = 0; turn < last_turn; turn += ITEM_HEIGHT)
    turn_down (PLANE, column, turn, true, ring, totals);
  turn_down (PLANE, column, last_turn, false, ring, totals);
}

INLINE Lanes
centre_at (PLANE_PARAMETERS, int quad, int y)
{
  return fetch (PLANE, quad, y, is_whole (plane, quad, QUADS_PER_VECTOR));
}

INLINE void
filter_strip (PLANE_PARAMETERS, int quad, int top)
{
  Total totals[ITEM_HEIGHT];
  Total earlier[ITEM_HEIGHT];

  UNROLL_ON_GPU
  for (int i = 0; i < ITEM_HEIGHT; i++)
    earlier[i] = (Total){ centre_at (PLANE, quad, top + i), 0.0f, 0.0f };
  UNROLL
  for (int i = 0; i < ITEM_HEIGHT; i++)
    totals[i] = earlier[i];

  ROLLED
  for (int x = 0; x < plane.taps_x; x++) {
    const int sample = quad * 4 + (x - plane.taps_x / 2) * plane.channels;
    const Column column = { x, sample, top - plane.taps_y / 2,
      sample >= 0 && sample + LANES <= plane.size.x };

    add_column (PLANE, column, totals);
#if SUMS_BY_COLUMN
    UNROLL
    for (int i = 0; i < ITEM_HEIGHT; i++) {
      earlier[i].sum += totals[i].sum;
      earlier[i].weights += totals[i].weights;
      totals[i].sum = totals[i].weights = 0.0f;
    }
#endif
  }

#if !SUMS_BY_COLUMN
  UNROLL
  for (int i = 0; i < ITEM_HEIGHT; i++)
    earlier[i] = totals[i];
#endif
  UNROLL_ON_GPU
  for (int i = 0; i < ITEM_HEIGHT; i++)
    store (plane, quad, top + i,
        finish (plane, from_window (result_of (plane, earlier[i])),
            from_window (earlier[i].centre)));
}

INLINE void
filter_tile (PLANE_PARAMETERS, Tile tile)
{
  const uint across = TILE_WIDTH / QUADS_PER_VECTOR;

  for (uint task = ITEM; task < across * (TILE_HEIGHT / ITEM_HEIGHT);
       task += GROUP_SIZE) {
    const int quad = tile.left + task % across * QUADS_PER_VECTOR;
    const int top = tile.top + task / across * ITEM_HEIGHT;

    if (quad * 4 < plane.size.x && top < plane.size.y)
      filter_strip (PLANE, quad, top);
  }
}
