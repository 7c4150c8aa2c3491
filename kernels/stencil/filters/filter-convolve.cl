/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* filter_window() applies an arbitrary mask, which is not flipped and is
 * anchored at half its size. The weights already include the scale and the
 * normalisation. This file follows window-tiled.cl or window-sliding.cl. */

INLINE Lanes
filter_window (Window window, Plane plane)
{
  Lanes sum = BIAS (plane);

  FOR_EACH_TAP (plane, y, y)
  {
    global const float *weights = WEIGHTS (plane) + y * plane.taps_x;
    /* Summing row by row keeps the error of a large mask small. */
    Lanes row = WINDOW_IS_SMALL ? sum : 0.0f;

    FOR_EACH_TAP (plane, x, x)
    {
      row +=
          weights[x] * tap (window, x - plane.taps_x / 2, y - plane.taps_y / 2);
    }
    sum = WINDOW_IS_SMALL ? row : sum + row;
  }
  return saturated (sum);
}
