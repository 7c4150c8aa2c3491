/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Applies a matte after a filter has written the whole target. One work-group
 * handles one tile, and mixes the input back in wherever the filter's share is
 * less than 1. This file follows matte.cl. */

#define STENCIL_NAME plane_mix

/* The filter's result. fetch() can only read the source, which may be an image.
 */
INLINE Lanes
read_target (Plane plane, int quad, int y, bool whole)
{
  STORED samples[LANES];
  VECTOR (STORED) codes;

  if (whole && TARGET_PACKING == DENSE) {
#if LANES == 4 && TARGET_BITS == 8
    codes = as_uchar4 (*(global const uint *) target_at (plane, quad * 4, y));
#else
    codes = LOAD (global, STORED, LANES, target_at (plane, quad * 4, y));
#endif
  } else {
    UNROLL_ON_GPU
    for (int i = 0; i < LANES; i++)
      samples[i] =
          *target_at (plane, LESSER (quad * 4 + i, plane.size.x - 1), y);
      /* As in join_samples(). */
#if LANES == 4
    codes = (VECTOR (STORED)) (samples[0], samples[1], samples[2], samples[3]);
#else
    codes = LOAD (private, STORED, LANES, samples);
#endif
  }

#if TARGET_BITS == 32
  return as_lanes (codes);
#else
#if TARGET_SWAP
  codes = rotate (codes, (VECTOR (ushort)) (8));
#endif
  return CONVERT (float, LANES, codes >> (STORED) TARGET_SHIFT);
#endif
}

INLINE void
mix_vector (PLANE_PARAMETERS, Tile tile, int quad, int y, bool whole)
{
  const Lanes input = decode (fetch_coded (PLANE, quad, y, whole));

  store (plane, quad, y,
      encode (mix_by_matte (input, read_target (plane, quad, y, whole),
          fetch_shares (plane, tile.matte, quad, y, whole))));
}

INLINE void
filter_tile (PLANE_PARAMETERS, Tile tile)
{
  FOR_EACH_VECTOR (tile, quad, y)
  {
    if (quad * 4 + LANES <= plane.size.x)
      mix_vector (PLANE, tile, quad, y, true);
    else
      mix_vector (PLANE, tile, quad, y, false);
  }
}
