/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Functions for filters under a matte. This file follows storing.cl.
 *
 * tile.matte has a float for each pixel of the plane, in rows that are padded
 * to four: its share of the filter, from 0 to 1. The output is the input, mixed
 * with that much of the filter's result.
 *
 * A blur also weights its window by the shares. It sums the weighted samples,
 * sums the shares themselves, and divides the one by the other.
 *
 * With FADES_ALPHA, a black border is transparent in the result's alpha, while
 * its colour has the weight of the edge. The alpha lane of the second sum then
 * gives that alpha.
 */

/* Returns the shares of the vector at @quad, whose pixels may lie outside the
 * plane. @whole is as for fetch_coded(). */
INLINE Lanes
fetch_shares (Plane plane, global const float *matte, int quad, int y,
    bool whole)
{
  const int width = plane.size.x >> plane.channels / 2;
  const int first = quad * (4 / plane.channels);
  global const float *row =
      matte + (long) border (y, plane.size.y) * ((width + 3) & ~3);

#if LANES == 4
  if (plane.channels == 4)
    return row[border (first, width)];
  if (whole && plane.channels == 2)
    return (*(global const float2 *) (row + first)).xxyy;
  if (whole)
    return *(global const float4 *) (row + first);
  if (plane.channels == 2)
    return (float2) (row[border (first, width)], row[border (first + 1, width)])
        .xxyy;
  return (Lanes) (row[border (first, width)], row[border (first + 1, width)],
      row[border (first + 2, width)], row[border (first + 3, width)]);
#else
  if (whole && plane.channels == 4)
    return LOAD (global, float, 4, row + first).s0000111122223333;
  if (whole && plane.channels == 2)
    return LOAD (global, float, 8, row + first).s0011223344556677;
  if (whole)
    return LOAD (global, float, 16, row + first);

  float shares[LANES];
  ROLLED
  for (int i = 0; i < LANES; i++)
    shares[i] = row[border (first + i / plane.channels, width)];
  return LOAD (private, float, LANES, shares);
#endif
}

/* An infinity that has no share must not become a NaN. */
INLINE Lanes
weight_samples (Lanes samples, Lanes shares)
{
  return SOURCE_BITS == 32 ? choose (shares > 0, shares * samples, 0.0f)
                           : shares * samples;
}

/* Returns what the second sum takes of the @samples at @quad. */
INLINE Lanes
shares_to_sum (Plane plane, Lanes samples, Lanes shares, int quad, int y)
{
#if FADES_ALPHA
  const uint count = (uint) y < plane.size.y ? plane.size.x : 0;

  return join_alpha (shares,
      choose (AS (VECTOR (uint), samples_from (quad)) < count, shares * samples,
          0.0f));
#else
  return shares;
#endif
}

#if CPU_FAMILY
INLINE Lanes
weighted_by_matte (Plane plane, Lanes samples, int quad, int y, bool whole)
{
  const Lanes shares = fetch_shares (plane, plane.matte, quad, y, whole);

  return plane.reads_shares ? shares_to_sum (plane, samples, shares, quad, y)
                            : weight_samples (samples, shares);
}
#endif

/* The lanes of one pixel have the same sum of shares. Using only the first of
 * them lets a GPU's compiler drop the work for the others. */
INLINE Lanes
one_share_a_pixel (Plane plane, Lanes sums)
{
#if LANES == 4 && FADES_ALPHA
  return join_alpha (sums.yyyy, sums);
#elif LANES == 4
  return plane.channels == 4 ? sums.xxxx
      : plane.channels == 2  ? sums.xxzz
                             : sums;
#else
  return sums;
#endif
}

/* Mixes @shares of @filtered into @input. Colours are weighted by alpha. */
INLINE Lanes
mix_by_matte (Lanes input, Lanes filtered, Lanes shares)
{
  Lanes amounts = shares;

#if WEIGHTS_BY_ALPHA
  const Lanes weight = shares * spread_alpha (filtered);
  const Lanes total = weight + (1 - shares) * spread_alpha (input);

  amounts = join_alpha (choose (total > 0, weight / total, shares), shares);
#endif

  const Lanes mixed = input + amounts * (filtered - input);
  return choose (shares > 0,
      SOURCE_BITS == 32 ? choose (shares < 1, mixed, filtered) : mixed, input);
}

/* Returns the output for the @total of a window of weighted samples, and the
 * @sum of its shares. The pixel itself is @centre, with @shares. */
INLINE Coded
finish_blur (Plane plane, Lanes total, Lanes sum, Lanes centre, Lanes shares)
{
  sum = one_share_a_pixel (plane, sum);

#if WEIGHTS_BY_ALPHA
  const Lanes alpha = FADES_ALPHA ? sum : total;
  const Lanes mean = join_alpha (total * reciprocal (spread_alpha (total)),
      alpha * ALPHA_PER_WEIGHT * reciprocal (spread (sum, 1)));
#else
  const Lanes mean = total * reciprocal (sum);
#endif

  return finish (plane,
      mix_by_matte (centre, choose (lanes_at (plane.keep), centre, mean),
          shares),
      centre);
}
