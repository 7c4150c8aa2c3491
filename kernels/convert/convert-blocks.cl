/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Converts a frame without scaling it. A work-item loads a block of one run by
 * ITEM_HEIGHT rows into registers, with a halo of one pair or one row, and
 * resamples chroma from there. It needs no weight tables and no local memory.
 *
 *   COSITED_X, COSITED_Y  the siting of the side that is subsampled along that
 *                         axis, if only one is
 *
 * The compiler removes the loads that a pair of formats has no use for.
 */

#define WINDOW_ROWS (ITEM_HEIGHT + 2)
#define WINDOW_PAIRS (RUN_PAIRS + 2)

typedef struct
{
  Pair pairs[4][WINDOW_ROWS][WINDOW_PAIRS];
  /* The first pixel of the block. */
  int x;
  int y;
} Window;

/* Rows and pairs outside the frame repeat those at its edge. */
INLINE global const uchar *
window_row (const Job *job, const Window *window, int plane, int row)
{
  return source_row (job, plane,
      clamp ((window->y >> ROW_SHIFT (SOURCE, plane)) + row - 1, 0,
          job->source.rows[plane] - 1));
}

INLINE int
window_pair (const Job *job, const Window *window, int pair)
{
  return clamp ((window->x >> 1) + pair - 1, 0, (job->source.width - 1) / 2);
}

#if LANES == 1
INLINE bool
has_whole_runs (const Job *job, const Window *window)
{
  const int beyond = job->source.width - window->x - RUN_WIDTH;
  bool is_whole = beyond == 0 || beyond > 1;

  UNROLL
  for (int plane = 0; plane < 4; plane++) {
    const int bytes = PAIR_BYTES (SOURCE, plane);

    if (bytes != 0)
      is_whole &= is_aligned (&job->source, plane, RUN_ALIGNMENT (bytes));
  }
  return is_whole;
}

INLINE void
load_row (const Job *job, Window *window, int plane, int row, bool is_whole)
{
  const int bytes = PAIR_BYTES (SOURCE, plane);
  global const uchar *from = window_row (job, window, plane, row);
  Pair run[RUN_PAIRS] = { 0 };

  if (is_whole)
    load_run (from + (window->x >> 1) * bytes, bytes, run);
  UNROLL
  for (int i = 0; i < WINDOW_PAIRS; i++) {
    const int index = window_pair (job, window, i);

    window->pairs[plane][row][i] = !is_whole
        ? gather_pair (from, job->source.row_bytes[plane], index, bytes)
        : i == 0 || i > RUN_PAIRS ? load_pair (from + index * bytes, bytes)
                                  : run[i - 1];
  }
}
#else
INLINE bool
has_whole_runs (const Job *job, const Window *window)
{
  return window->x > 0 && window->x + RUN_WIDTH + 2 <= job->source.width;
}

/* The halo of a run is the same run, shifted by one pair. */
INLINE void
load_row (const Job *job, Window *window, int plane, int row, bool is_whole)
{
  const int bytes = PAIR_BYTES (SOURCE, plane);
  global const uchar *from = window_row (job, window, plane, row);
  uchar staged[(LANES + 2) * 16];

  PREFETCH (from + (window->x >> 1) * bytes + PREFETCH_DISTANCE);
  ROLLED
  for (int i = 0; !is_whole && i < LANES + 2; i++) {
    const int start = window_pair (job, window, i) * bytes;
    const int half_way = (bytes + 1) / 2;
    const int back =
        start + bytes > job->source.row_bytes[plane] ? half_way : 0;

    UNROLL
    for (int j = 0; j < bytes; j++)
      staged[i * bytes + j] = from[start + j - (j < half_way ? 0 : back)];
  }

  UNROLL
  for (int i = 0; i < WINDOW_PAIRS; i++)
    window->pairs[plane][row][i] = is_whole
        ? load_run_global (from + ((window->x >> 1) + i - 1) * bytes, bytes)
        : load_run_private (staged + i * bytes, bytes);
}
#endif

INLINE void
load_plane (const Job *job, Window *window, int plane, bool is_whole)
{
#define LOAD_ROW(row) \
  if (row < (ITEM_HEIGHT >> ROW_SHIFT (SOURCE, plane)) + 2) \
  load_row (job, window, plane, row, is_whole)
  FOR_0_TO_3 (LOAD_ROW);
  LOAD_ROW (4);
  LOAD_ROW (5);
}

INLINE void
load_window (const Job *job, Window *window, bool is_whole)
{
#define LOAD_PLANE(plane) \
  if (PAIR_BYTES (SOURCE, plane) != 0) \
  load_plane (job, window, plane, is_whole)
  FOR_0_TO_3 (LOAD_PLANE);
}

/* Returns sample @x, @y of @channel, counted on its own grid from the block. */
INLINE Lanes
sample_at (const Job *job, const Window *window, int channel, int x, int y)
{
  const bool is_chroma = GRID_OF (SOURCE, channel);

  return get_sample (job,
      &window->pairs[PLANE_OF (SOURCE, channel)][y + 1]
                    [(is_chroma ? x : x >> 1) + 1],
      channel, is_chroma ? 0 : x & 1);
}

/* The linear filter along one axis, for sample @index of the target. Its @ratio
 * is 1 if only the target is subsampled, -1 if only the source is, and else 0.
 */
typedef struct
{
  int first;
  float weights[4];
} Taps;

INLINE Taps
taps_of (int ratio, bool is_cosited, int index)
{
  if (ratio == 0)
    return (Taps){ index, { 1 } };
  if (ratio > 0)
    return is_cosited ? (Taps){ 2 * index - 1, { 1, 2, 1 } }
                      : (Taps){ 2 * index - 1, { 1, 3, 3, 1 } };
  if (index & 1)
    return is_cosited ? (Taps){ index >> 1, { 0.5f, 0.5f } }
                      : (Taps){ index >> 1, { 0.75f, 0.25f } };
  return is_cosited ? (Taps){ index >> 1, { 1 } }
                    : (Taps){ (index >> 1) - 1, { 0.25f, 0.75f } };
}

/* The first pixel of each lane's pair. */
#if LANES == 1
#define LANE_OFFSETS 0
#else
#define LANE_OFFSETS ((int8) (0, 2, 4, 6, 8, 10, 12, 14))
#endif

/* Returns @channel at sample @x, @y of the target's @grid. A reduction drops
 * the taps outside the frame. For an enlargement, repeating the edge gives the
 * same. Sums start at -0, since only that lets the compiler drop an addition.
 */
INLINE Lanes
resample (const Job *job, const Window *window, int grid, int channel, int x,
    int y)
{
  const int from = GRID_OF (SOURCE, channel);
  const int ratio_x = grid - from;
  const int ratio_y = grid * TARGET_SHIFT_Y - from * SOURCE_SHIFT_Y;
  const bool reduces = ratio_x > 0 || ratio_y > 0;
  const Taps across = taps_of (ratio_x, COSITED_X, x);
  const Taps down = taps_of (ratio_y, COSITED_Y, y);
  Lanes sum = -0.0f;
  Lanes total = -0.0f;

  UNROLL
  for (int i = 0; i < (ratio_x == 0 ? 1 : ratio_x < 0 ? 2 : 4); i++) {
    const int column = across.first + i;
    Lanes column_sum = -0.0f;
    Lanes column_total = -0.0f;

    UNROLL
    for (int j = 0; j < (ratio_y == 0 ? 1 : ratio_y < 0 ? 2 : 4); j++) {
      const int row = down.first + j;
      const bool is_outside =
          ratio_y > 0 && (uint) (window->y + row) >= job->source.height;
      Lanes weight = is_outside ? 0 : down.weights[j];

      if (across.weights[i] == 0 || down.weights[j] == 0)
        continue;
      if (WEIGHTED && reduces)
        weight *= sample_at (job, window, ALPHA, column, row) + LEAST_ALPHA;
      column_sum += weight * sample_at (job, window, channel, column, row);
      column_total += weight;
    }

    Lanes weight = across.weights[i];
    if (ratio_x > 0)
      weight = as_words (window->x + column + LANE_OFFSETS) <
              (uint) job->source.width
          ? weight
          : 0.0f;
    if (across.weights[i] != 0) {
      sum += weight * column_sum;
      total += weight * column_total;
    }
  }
  return reduces ? snapped (job, sum * reciprocal (total)) : sum;
}

/* Converts sample @x, @y of the target's @grid, into the runs of its row. */
INLINE void
convert_sample (const Job *job, const Window *window, int grid, int x, int y,
    Pair (*runs)[RUN_PAIRS])
{
  const int pair = grid ? x : x / 2;
  Lanes channels[4];
  Lanes values[4];

#define RESAMPLE(channel) \
  if (IS_NEEDED (grid, channel)) \
  channels[channel] = resample (job, window, grid, channel, x, y)
  FOR_0_TO_3 (RESAMPLE);
  convert_color (job, grid, channels, values);

  UNROLL
  for (int channel = 0; channel < 4; channel++) {
    if (IS_WRITTEN (grid, channel))
      put_sample (&runs[PLANE_OF (TARGET, channel)][pair], channel,
          grid ? 0 : x & 1, round_to_code (job, values[channel]));
  }
}

/* In YUY2 of an odd width, the last pair, at pixel @x, repeats its luma. */
INLINE void
repeat_last_luma (const Job *job, Pair *pair, IntLanes x)
{
  const uint second = 0xff0000 << 8 * FIRST_OF (TARGET, 0);
  const Words word = pair->words[0];

  pair->words[0] = x + 1 == job->target.width
      ? (word & ~second) | (word << 16 & second)
      : word;
}

INLINE void
convert_pair (const Job *job, const Window *window, int pair, int row,
    Pair (*runs)[RUN_PAIRS])
{
  convert_sample (job, window, 0, 2 * pair, row, runs);
  convert_sample (job, window, 0, 2 * pair + 1, row, runs);
  if (TARGET_SHIFT_X && (row & TARGET_SHIFT_Y) == 0)
    convert_sample (job, window, 1, pair, row >> TARGET_SHIFT_Y, runs);
  if (TARGET_ALTERNATES)
    repeat_last_luma (job, &runs[0][pair], window->x + 2 * pair + LANE_OFFSETS);
}

INLINE void
convert_row (const Job *job, const Window *window, int row, bool is_inside)
{
  Pair runs[4][RUN_PAIRS] = { 0 };

  convert_pair (job, window, 0, row, runs);
  if (RUN_PAIRS == 2)
    convert_pair (job, window, 1, row, runs);

#define STORE_PLANE(plane) \
  if (PAIR_BYTES (TARGET, plane) != 0 && \
      (row & ROW_SHIFT (TARGET, plane)) == 0) \
  store_pairs (job, plane, window->x, \
      (window->y + row) >> ROW_SHIFT (TARGET, plane), is_inside, runs[plane])
  FOR_0_TO_3 (STORE_PLANE);
}

/* A block that @is_inside the frame, with its halo, needs no checks. */
INLINE void
convert_block (const Job *job, int x, int y, bool is_inside)
{
  Window window;

  window.x = x;
  window.y = y;
  if (is_inside || has_whole_runs (job, &window))
    load_window (job, &window, true);
  else
    load_window (job, &window, false);

#define CONVERT_ROW(row) \
  if (row < ITEM_HEIGHT) \
  convert_row (job, &window, row, is_inside)
  FOR_0_TO_3 (CONVERT_ROW);
}

/* On a CPU, the checks for edges are a quarter of a plain conversion. */
#define HAS_INSIDE_LOOP (LANES > 1 && SOURCE_CURVE == CURVE_NONE)

KERNEL
convert_blocks (JOB_PARAMETERS)
{
  const Job job = JOB_ARGUMENTS;
  const uint across = LESSER (GROUP_SIZE, TILE_WIDTH / RUN_WIDTH);
  const int left = TILE_COLUMN * TILE_WIDTH + ITEM % across * RUN_WIDTH;
  const int top = TILE_ROW * TILE_HEIGHT + ITEM / across * ITEM_HEIGHT;

  ROLLED
  for (int y = 0; y < TILE_HEIGHT && top + y < job.target.height;
       y += GROUP_SIZE / across * ITEM_HEIGHT) {
    const int inside_end =
        !HAS_INSIDE_LOOP || top + y + ITEM_HEIGHT > job.target.height
        ? 0
        : min (TILE_WIDTH, job.target.width - left - 2);

    ROLLED
    for (int x = 0; x < TILE_WIDTH && left + x < job.target.width;
         x += across * RUN_WIDTH) {
      convert_block (&job, left + x, top + y, false);
      ROLLED
      for (; x + 2 * RUN_WIDTH <= inside_end; x += RUN_WIDTH)
        convert_block (&job, left + x + RUN_WIDTH, top + y, true);
    }
  }
}
