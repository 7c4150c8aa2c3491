/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* filter_window() returns the magnitude of the gradient by the 3x3 masks
 * [1,w,1] x [-1,0,1]. The only weight is w, which selects Sobel, Scharr or
 * Prewitt. This file follows window-tiled.cl or window-sliding.cl. */

INLINE Lanes
filter_window (Window window, Plane plane)
{
  const float middle = WEIGHTS (plane)[0];
  /* Taking differences first makes flat areas give exactly zero. */
  const Lanes falling = tap (window, 1, 1) - tap (window, -1, -1);
  const Lanes rising = tap (window, 1, -1) - tap (window, -1, 1);
  const Lanes across =
      falling + rising + middle * (tap (window, 1, 0) - tap (window, -1, 0));
  const Lanes down =
      falling - rising + middle * (tap (window, 0, 1) - tap (window, 0, -1));

  return saturated (GAIN (plane) * magnitude (across, down) + BIAS (plane));
}
