/* Any mask, not flipped and anchored at half its size. The weights already
 * carry the scale and the normalisation. Follows a window kernel. */

INLINE Lanes
filter_window (Window window, global const Coefficients *coefficients)
{
  const int2 anchor = window.taps / 2;
  Lanes sum = REPEAT_QUAD (Lanes, coefficients->bias);

  UNROLL_TAPS
  for (int y = 0; y < window.taps.y; y++) {
    global const float *weights = WEIGHTS (coefficients) + y * window.taps.x;
    /* Summing row by row keeps the error of a large mask small. */
    Lanes row = 0.0f;

    UNROLL_TAPS
    for (int x = 0; x < window.taps.x; x++)
      row += weights[x] * tap (window, x - anchor.x, y - anchor.y);
    sum += row;
  }
  return saturated (sum);
}
