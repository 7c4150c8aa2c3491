/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The size of the Laplacian over four neighbours. Follows a window kernel. */

INLINE Lanes
filter_window (Window window, Plane plane)
{
  const Lanes sum = (tap (window, -1, 0) + tap (window, 1, 0)) +
      (tap (window, 0, -1) + tap (window, 0, 1));

  return saturated (
      GAIN (plane) * fabs (sum - 4.0f * tap (window, 0, 0)) + BIAS (plane));
}
