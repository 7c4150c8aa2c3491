/* The planes that a filter leaves alone. A work-group stores gain * sample +
 * bias over one tile, which copies it or fills it.
 */

KERNEL
plane_copy (PLANE_PARAMETERS)
{
  FOR_EACH_VECTOR_OF_TILE (quad, y)
  {
    const Lanes value = is_inside (size, quad, y, QUADS_PER_VECTOR, 1)
        ? fetch (SOURCE, quad, y, true)
        : fetch (SOURCE, quad, y, false);

    store (TARGET, size, quad, y,
        to_samples (coefficients->gain * value +
            REPEAT_QUAD (Lanes, coefficients->bias)));
  }
}
