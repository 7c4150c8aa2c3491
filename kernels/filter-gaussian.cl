/* The blur itself. Follows a separable kernel. */

INLINE Lanes
filter_blurred (Lanes blurred, Lanes centre, float gain)
{
  return blurred;
}
