/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives regions their shape and their feathered edge, after a filter has
 * written their bounding boxes. One work-group handles one tile of the plane:
 * it restores the input outside the shapes, and blends input and result across
 * the feather. With INVERT_REGIONS, it restores the input inside the shapes
 * instead. The gain coefficient holds the feather's width in pixels.
 */

#define STENCIL_NAME plane_blend

/* Returns the weight of the filter's result in a sample, from 0 to 1. */
INLINE float
share_of_filter (Plane plane, Tile tile, int2 found, int sample, int y)
{
  const float outside =
      share_outside (tile.regions, found, (int) plane.coefficients->gain.x,
          (int2) (sample / plane.channels, y), plane.shift, plane.rounding);

  return INVERT_REGIONS ? outside : 1 - outside;
}

INLINE float4
numbers_of (Fetched fetched)
{
#if SOURCE_BITS == 32
  return as_float4 (fetched);
#else
  return convert_float4 (as_values (decode (fetched)));
#endif
}

INLINE Coded
mix_quad (Fetched input, Coded filtered, float4 shares)
{
  const float4 from = numbers_of (input);
  const float4 to = numbers_of (filtered);

#if ALPHA_PLACE >= 0
  const float weight = shares.x * (ALPHA_PLACE == 0 ? to.x : to.w);
  const float total =
      weight + (1 - shares.x) * (ALPHA_PLACE == 0 ? from.x : from.w);

  if (total > 0)
    shares = lanes_at (1 << ALPHA_PLACE) ? shares : weight / total;
#endif

  const float4 mixed = from + shares * (to - from);
#if SOURCE_BITS == 32
  return as_uint4 (mixed);
#else
  return encode (as_lanes (CONVERT (VALUE, 4, rint (mixed))));
#endif
}

/* The filter has written nothing outside the regions' bounding boxes, so its
 * result is read only where its weight is not 0. */
INLINE void
blend_quad (PLANE_PARAMETERS, Tile tile, int2 found, int quad, int y)
{
  const Fetched input = fetch_coded (PLANE, quad, y, is_whole (plane, quad, 1));
  STORED filtered[4] = { 0 };
  float shares[4] = { 0 };
  uint mixed = 0;
  uint restored = 0;

  ROLLED
  for (int i = 0; i < 4 && quad * 4 + i < plane.size.x; i++) {
    shares[i] = i % plane.channels != 0
        ? shares[i - 1]
        : share_of_filter (plane, tile, found, quad * 4 + i, y);
    if (shares[i] == 0) {
      restored |= 1u << i;
    } else if (shares[i] < 1) {
      mixed |= 1u << i;
      filtered[i] = *target_at (plane, quad * 4 + i, y);
    }
  }

  if (restored == ALL_LANES)
    store_whole (plane, quad, y, input);
  else if (restored != 0)
    store_some (plane, quad, y, input, restored);
  if (mixed != 0)
    store_some (plane, quad, y,
        mix_quad (input, AS (CODED, LOAD (private, STORED, 4, filtered)),
            vload4 (0, shares)),
        mixed);
}

INLINE void
filter_tile (PLANE_PARAMETERS, Tile tile)
{
  const int2 found = find_regions (plane, tile);

  if (found.y != 0) {
    FOR_EACH_VECTOR (tile, quad, y)
    {
      blend_quad (PLANE, tile, found, quad, y);
    }
  } else if (!INVERT_REGIONS) {
    copy_tile (PLANE, tile);
  }
}
