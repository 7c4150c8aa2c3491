/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* filter_window() returns a mean in which each tap is weighted by its distance
 * from the centre and by its difference in value. The weights are the base-2
 * logarithms of the spatial Gaussian. A difference times the gain, squared, is
 * minus the base-2 logarithm of the range Gaussian. This file follows
 * window-tiled.cl or window-sliding.cl. */

/* Returns the sum of each quad in all four of its lanes. */
INLINE Lanes
quad_sums (Lanes lanes)
{
#if LANES == 4
  return lanes.x + lanes.y + lanes.z + lanes.w;
#else
  lanes += lanes.s1032547698badcfe;
  return lanes + lanes.s23016745ab89efcd;
#endif
}

/* Returns a tap's weight, given its base-2 logarithm. A transparent centre must
 * take the colour of its visible neighbours, however much that differs from its
 * own. So no weight may become as small as a transparent pixel's. */
INLINE Lanes
weight_of_tap (Lanes power, Lanes pixels)
{
#if WEIGHTS_BY_ALPHA
  return two_to_the (greater (power, -60.0f)) *
      join_alpha (spread_alpha (pixels), 1.0f);
#else
  return two_to_the (power);
#endif
}

INLINE Lanes
filter_window (Window window, Plane plane)
{
  const int2 radius = (int2) (plane.taps_x, plane.taps_y) / 2;
  global const float *across = WEIGHTS (plane) + radius.x;
  global const float *down = WEIGHTS (plane) + plane.taps_x + radius.y;
  const IntLanes rgb = lanes_at (plane.rgb);
  const Lanes centre = tap (window, 0, 0);
  const Lanes gain = from_window (GAIN (plane));
  Lanes sum = 0.0f;
  Lanes weights = 0.0f;

  for (int y = -radius.y; y <= radius.y; y++) {
    Lanes row_sum = 0.0f;
    Lanes row_weights = 0.0f;

    UNROLL_FEW
    for (int x = -radius.x; x <= radius.x; x++) {
      const Lanes pixels = tap (window, x, y);
      /* Averaging differences keeps flat areas exactly as they are. */
      const Lanes difference = pixels - centre;
      const Lanes own = (gain * difference) * (gain * difference);
      const Lanes weight = weight_of_tap (across[x] + down[y] -
              choose (rgb, quad_sums (choose (rgb, own, -0.0f)), own),
          pixels);

      row_sum += weight * difference;
      row_weights += weight;
    }
    sum += row_sum;
    weights += row_weights;
  }
  return centre + sum / weights;
}
