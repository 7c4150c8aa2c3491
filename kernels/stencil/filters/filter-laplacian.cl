/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* filter_window() returns the absolute value of the four-neighbour Laplacian.
 * This file follows window-tiled.cl or window-sliding.cl. */

INLINE Lanes
filter_window (Window window, Plane plane)
{
  const Lanes sum = (tap (window, -1, 0) + tap (window, 1, 0)) +
      (tap (window, 0, -1) + tap (window, 0, 1));

  return saturated (
      GAIN (plane) * fabs (sum - 4.0f * tap (window, 0, 0)) + BIAS (plane));
}
