/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* filter_window() applies a small mask, which is not flipped and is
 * anchored at half its size. The weights already include the scale and the
 * normalisation. This file follows window-tiled.cl or window-sliding.cl. */

INLINE Lanes
filter_window (Window window, Plane plane)
{
  Lanes sum = BIAS (plane);

  FOR_EACH_TAP (plane, y, y)
  {
    global const float *weights = WEIGHTS (plane) + y * plane.taps_x;

    FOR_EACH_TAP (plane, x, x)
    {
      sum +=
          weights[x] * tap (window, x - plane.taps_x / 2, y - plane.taps_y / 2);
    }
  }
  return saturated (sum);
}
