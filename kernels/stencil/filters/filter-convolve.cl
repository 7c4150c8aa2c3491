/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Any mask, not flipped and anchored at half its size. The weights already
 * carry the scale and the normalisation. Follows a window kernel. */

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
