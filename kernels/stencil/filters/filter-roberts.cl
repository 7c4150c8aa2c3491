/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* filter_window() returns the magnitude of the gradient by the Roberts cross.
 * This file follows window-tiled.cl or window-sliding.cl. */

INLINE Lanes
filter_window (Window window, Plane plane)
{
  const Lanes falling = tap (window, 0, 0) - tap (window, 1, 1);
  const Lanes rising = tap (window, 1, 0) - tap (window, 0, 1);

  return saturated (GAIN (plane) * magnitude (falling, rising) + BIAS (plane));
}
