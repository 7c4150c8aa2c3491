/* Unsharp masking, with the amount as its gain. Follows a separable kernel. */

INLINE Lanes
filter_blurred (Lanes blurred, Lanes centre, float gain)
{
  return saturated (centre + gain * (centre - blurred));
}
