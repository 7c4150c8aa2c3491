/* The magnitude of Sobel's gradient. Follows a window kernel. */

INLINE Lanes
filter_window (Window window, global const Coefficients *coefficients)
{
  /* Differences first, so that flat areas give exactly zero. */
  const Lanes falling = tap (window, 1, 1) - tap (window, -1, -1);
  const Lanes rising = tap (window, 1, -1) - tap (window, -1, 1);
  const Lanes across =
      falling + rising + 2.0f * (tap (window, 1, 0) - tap (window, -1, 0));
  const Lanes down =
      falling - rising + 2.0f * (tap (window, 0, 1) - tap (window, 0, -1));

  return saturated (coefficients->gain * sqrt (across * across + down * down) +
      REPEAT_QUAD (Lanes, coefficients->bias));
}
