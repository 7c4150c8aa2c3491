/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The two passes of separable-tiled.cl, which follows this file, for a blur
 * under a matte. A work-item sums the weighted samples and their shares side by
 * side. In arrays and in local memory, the sums of shares follow the others.
 *
 * In the vertical pass, two sums and two ring buffers of inputs would not fit
 * the registers. So each row is added to all its outputs at once, and the ring
 * holds only weights. In both passes, taps beyond the window have a weight of
 * 0.
 */

#define TILES_IN_MEMORY 2
#define RING_QUADS (ITEM_WIDTH + (CHANNELS_0 < 4))

/* @first is the index of the axis's first weight. */
INLINE float
weight_at (Plane plane, int first, int taps, int tap)
{
  return (uint) tap < taps ? WEIGH (1.0f, WEIGHTS (plane)[first + tap]) : 0;
}

/* A NaN beyond the window must not reach the total. */
#define ADD_TAP(total, value, weight) \
  ((total) = SOURCE_BITS < 32 || (weight) != 0 ? (total) + (value) * (weight) \
                                               : (total))

/* One turn through the ring, from row @y and tap @turn on. The first turn skips
 * the outputs whose windows have not begun. */
INLINE void
turn_down (PLANE_PARAMETERS, global const float *matte, int quad, int y,
    bool whole, int turn, bool is_first, float weights[ITEM_HEIGHT],
    Lanes totals[2 * ITEM_HEIGHT])
{
  Fetched coming[ITEM_HEIGHT];
  Lanes shares[ITEM_HEIGHT];

  UNROLL
  for (int step = 0; step < ITEM_HEIGHT; step++) {
    coming[step] = fetch_coded (PLANE, quad, y + step, whole);
    shares[step] = fetch_shares (plane, matte, quad, y + step, whole);
  }
  UNROLL
  for (int step = 0; step < ITEM_HEIGHT; step++) {
    /* One check saves half of what the last turn would waste. */
    if (!is_first && step == ITEM_HEIGHT / 2 &&
        turn + step >= plane.taps_y + ITEM_HEIGHT - 1)
      break;

    const Lanes samples = values_of (plane, coming[step], quad, y + step);
    const Lanes weighted = weight_samples (samples, shares[step]);
    const Lanes summed =
        shares_to_sum (plane, samples, shares[step], quad, y + step);

    weights[step] = weight_at (plane, plane.taps_x, plane.taps_y, turn + step);
    UNROLL
    for (int i = 0; i < ITEM_HEIGHT; i++) {
      if (is_first && i > step)
        continue;

      const float weight = weights[(step - i + ITEM_HEIGHT) % ITEM_HEIGHT];
      ADD_TAP (totals[i], weighted, weight);
      totals[ITEM_HEIGHT + i] += summed * weight;
    }
  }
}

INLINE void
filter_column (PLANE_PARAMETERS, Tile tile, int quad, int y, bool whole,
    TILE_SPACE Lanes *to, int pitch)
{
  float weights[ITEM_HEIGHT];
  Lanes totals[2 * ITEM_HEIGHT] = { 0 };
  Lanes aside[2 * ITEM_HEIGHT] = { 0 };

  turn_down (PLANE, tile.matte, quad, y, whole, 0, true, weights, totals);
  ROLLED
  for (int turn = ITEM_HEIGHT; turn < plane.taps_y + ITEM_HEIGHT - 1;
       turn += ITEM_HEIGHT) {
    move_sums (totals, aside, 2 * ITEM_HEIGHT);
    turn_down (PLANE, tile.matte, quad, y + turn, whole, turn, false, weights,
        totals);
  }
  move_sums (aside, totals, 2 * ITEM_HEIGHT);

  UNROLL
  for (int i = 0; i < ITEM_HEIGHT; i++) {
    to[i * pitch] = totals[i];
    to[(TILE_HEIGHT + i) * pitch] =
        one_share_a_pixel (plane, totals[ITEM_HEIGHT + i]);
  }
}

/* The pixels of a run's first quad that lie before its window. */
INLINE int
count_unused_pixels (Plane plane)
{
  return halo_quads (plane) * (4 / plane.channels) - plane.taps_x / 2;
}

/* The quads that the window of a run's first pixel touches. */
INLINE int
count_steps (Plane plane)
{
  return ((count_unused_pixels (plane) + plane.taps_x) * plane.channels + 3) /
      4;
}

/* One turn of the horizontal pass, from quad @turn on. Unless it is @full, it
 * stops at the window's end. @apart leads from samples to their shares. */
INLINE void
turn_across (Plane plane, TILE_SPACE const Lanes *from, int apart, int turn,
    bool full, Lanes samples[RING_QUADS], Lanes shares[RING_QUADS],
    Lanes totals[2 * ITEM_WIDTH])
{
  const int pixels = 4 / plane.channels;
  const int quads = 2 * halo_quads (plane) + 1;

  UNROLL
  for (int step = 0; step < RING_QUADS; step++) {
    const int quad = turn + step;
    const int next = LESSER (quad + RING_QUADS, quads + ITEM_WIDTH - 1) - 1;

    if (!full && quad >= count_steps (plane))
      break;
    samples[(step + RING_QUADS - 1) % RING_QUADS] = from[next];
    shares[(step + RING_QUADS - 1) % RING_QUADS] = from[apart + next];

    UNROLL
    for (int pixel = 0; pixel < 4; pixel++) {
      if (pixel >= pixels)
        continue;

      const int by = pixel * plane.channels;
      const float weight = weight_at (plane, 0, plane.taps_x,
          quad * pixels + pixel - count_unused_pixels (plane));
      UNROLL
      for (int i = 0; i < ITEM_WIDTH; i++) {
        const int a = (step + i) % RING_QUADS;
        const int b = (step + i + 1) % RING_QUADS;

        ADD_TAP (totals[i], straddling (samples[a], samples[b], by), weight);
        totals[ITEM_WIDTH + i] +=
            straddling (shares[a], shares[b], by) * weight;
      }
    }
  }
}

INLINE void
total_run (Plane plane, TILE_SPACE const Lanes *from, int apart,
    Lanes totals[2 * ITEM_WIDTH])
{
  const int steps = count_steps (plane);
  Lanes aside[2 * ITEM_WIDTH] = { 0 };
  Lanes samples[RING_QUADS];
  Lanes shares[RING_QUADS];
  int turn = 0;

  UNROLL
  for (int i = 0; i < RING_QUADS - 1; i++) {
    samples[i] = from[i];
    shares[i] = from[apart + i];
  }
  /* With one pixel in a quad, a step is too short to check it each time. */
  if (CHANNELS_0 == 4) {
    ROLLED
    for (; turn + RING_QUADS <= steps; turn += RING_QUADS) {
      turn_across (plane, from, apart, turn, true, samples, shares, totals);
      move_sums (totals, aside, 2 * ITEM_WIDTH);
    }
  }
  ROLLED
  for (; turn < steps; turn += RING_QUADS) {
    turn_across (plane, from, apart, turn, false, samples, shares, totals);
    move_sums (totals, aside, 2 * ITEM_WIDTH);
  }
  move_sums (aside, totals, 2 * ITEM_WIDTH);
}

INLINE void
filter_run (PLANE_PARAMETERS, Tile tile, int quad, int y,
    TILE_SPACE const Lanes *from, int pitch, Coded results[ITEM_WIDTH])
{
  const bool whole = is_whole (plane, quad, ITEM_WIDTH);
  Lanes totals[2 * ITEM_WIDTH] = { 0 };
  Fetched centres[ITEM_WIDTH];

  UNROLL
  for (int i = 0; i < ITEM_WIDTH; i++)
    centres[i] = fetch_coded (PLANE, quad + i, y, whole);

  total_run (plane, from, TILE_HEIGHT * pitch, totals);
  UNROLL
  for (int i = 0; i < ITEM_WIDTH; i++)
    results[i] = finish_blur (plane, totals[i], totals[ITEM_WIDTH + i],
        decode (centres[i]),
        fetch_shares (plane, tile.matte, quad + i, y, whole));
}
