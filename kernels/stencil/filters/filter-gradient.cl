/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The magnitude of the gradient by the masks [1,w,1] by [-1,0,1], where w is
 * the one weight: Sobel's, Scharr's and Prewitt's. Follows a window kernel. */

INLINE Lanes
filter_window (Window window, Plane plane)
{
  const float middle = WEIGHTS (plane)[0];
  /* Differences first, so that flat areas give exactly zero. */
  const Lanes falling = tap (window, 1, 1) - tap (window, -1, -1);
  const Lanes rising = tap (window, 1, -1) - tap (window, -1, 1);
  const Lanes across =
      falling + rising + middle * (tap (window, 1, 0) - tap (window, -1, 0));
  const Lanes down =
      falling - rising + middle * (tap (window, 0, 1) - tap (window, 0, -1));

  return saturated (GAIN (plane) * magnitude (across, down) + BIAS (plane));
}
