/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The vertical pass of separable-tiled.cl under a matte, which that file
 * follows. A work-item filters ITEM_HEIGHT rows of one quad, and of its shares.
 *
 * Two sums and two rings of inputs would not fit the registers. So each row is
 * added to all its outputs at once, and the ring holds only weights.
 */

/* One turn through the ring, from row @y and tap @turn on. The first turn skips
 * the outputs whose windows have not begun. The sums of the shares follow those
 * of the samples in @totals. */
INLINE void
turn_down_with_shares (PLANE_PARAMETERS, global const float *matte, int quad,
    int y, bool whole, int turn, bool is_first, float weights[ITEM_HEIGHT],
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
    const int tap = turn + step;
    const Lanes samples = values_of (plane, coming[step], quad, y + step);
    const Lanes weighted = weight_samples (samples, shares[step]);
    const Lanes summed =
        shares_to_sum (plane, samples, shares[step], quad, y + step);

    weights[step] = tap < plane.taps_y
        ? WEIGH (1.0f, WEIGHTS (plane)[plane.taps_x + tap])
        : 0;
    UNROLL
    for (int i = 0; i < ITEM_HEIGHT; i++) {
      if (is_first && i > step)
        continue;

      const float weight = weights[(step - i + ITEM_HEIGHT) % ITEM_HEIGHT];
      /* A NaN beyond the window must not reach the total. */
      if (SOURCE_BITS < 32 || weight != 0)
        totals[i] += weighted * weight;
      totals[ITEM_HEIGHT + i] += summed * weight;
    }
  }
}

/* The sums of shares go into a second tile, which follows the first. */
INLINE void
filter_column_with_shares (PLANE_PARAMETERS, global const float *matte,
    int quad, int y, bool whole, TILE_SPACE Lanes *to, int pitch)
{
  float weights[ITEM_HEIGHT];
  Lanes totals[2 * ITEM_HEIGHT] = { 0 };
  Lanes aside[2 * ITEM_HEIGHT] = { 0 };

  turn_down_with_shares (PLANE, matte, quad, y, whole, 0, true, weights, totals);
  ROLLED
  for (int turn = ITEM_HEIGHT; turn < plane.taps_y + ITEM_HEIGHT - 1;
       turn += ITEM_HEIGHT) {
    move_sums (totals, aside, 2 * ITEM_HEIGHT);
    turn_down_with_shares (PLANE, matte, quad, y + turn, whole, turn, false,
        weights, totals);
  }
  move_sums (aside, totals, 2 * ITEM_HEIGHT);

  UNROLL
  for (int i = 0; i < ITEM_HEIGHT; i++) {
    to[i * pitch] = totals[i];
    to[(TILE_HEIGHT + i) * pitch] = one_share_a_pixel (plane, totals[ITEM_HEIGHT + i]);
  }
}
