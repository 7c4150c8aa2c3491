/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A mean in which each tap is weighted by its distance from the centre and by
 * its difference in value. The weights are the base-2 logarithms of the spatial
 * Gaussian. A difference times the gain, squared, is minus the base-2 logarithm
 * of the range Gaussian. This file follows window-columns.cl. */

/* Returns the squared length of each pixel's colour, in all lanes of its quad.
 * The two middle lanes are colours in every format. */
INLINE Lanes
squared_lengths (Plane plane, Lanes pixels)
{
#if LANES == 4
  const float outer = plane.rgb & 1 ? pixels.x : pixels.w;

  return outer * outer + pixels.y * pixels.y + pixels.z * pixels.z;
#else
  Lanes sums = choose (lanes_at (plane.rgb), pixels * pixels, 0.0f);

  sums += sums.s1032547698badcfe;
  return sums + sums.s23016745ab89efcd;
#endif
}

/* R, G and B have equal weights. Taking them from one lane spares a GPU the
 * work on the other two. */
INLINE Lanes
share_among_rgb (Plane plane, Lanes weights)
{
#if LANES == 4
  return choose (lanes_at (plane.rgb), weights.yyyy, weights);
#else
  return weights;
#endif
}

/* Returns a tap's weight, given its base-2 logarithm. A transparent centre must
 * take the colour of its visible neighbours, however much that differs from its
 * own. So no colour's weight may become as small as a transparent pixel's. */
INLINE Lanes
weight_of_tap (Lanes power, Lanes pixels)
{
#if WEIGHTS_BY_ALPHA
  return two_to_the (join_alpha (at_least (power, -60.0f), power)) *
      join_alpha (spread_alpha (pixels), 1.0f);
#else
  return two_to_the (power);
#endif
}

INLINE float
weight_at (Plane plane, int x, int y)
{
  return WEIGHTS (plane)[x] + WEIGHTS (plane)[plane.taps_x + y];
}

INLINE Total
add_tap (Plane plane, Total total, Lanes value, float weight)
{
  const IntLanes rgb = lanes_at (plane.rgb);
  const Lanes gain = from_window (GAIN (plane));
  /* Averaging differences keeps flat areas exactly as they are. */
  const Lanes difference = value - total.centre;
  const Lanes scaled = gain * difference;
  /* The colours share their gain, so their sum is scaled only once. */
  const Lanes power = weight -
      choose (rgb, squared_lengths (plane, difference), scaled) *
          choose (rgb, lesser (gain * gain, 1e30f), scaled);
  const Lanes weights = share_among_rgb (plane, weight_of_tap (power, value));

  total.sum += weights * difference;
  total.weights += weights;
  return total;
}

INLINE Lanes
result_of (Plane plane, Total total)
{
  return total.centre + total.sum / share_among_rgb (plane, total.weights);
}
