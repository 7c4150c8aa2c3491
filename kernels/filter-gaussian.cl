/* The blur itself, which as a mean needs no saturation. Follows a separable
 * kernel. */

INLINE Lanes
filter_blurred (Lanes blurred, Lanes centre, float gain)
{
  return blurred;
}
