/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives regions their shape and their feathered edge, after a filter has
 * written their bounding boxes. One work-group handles one tile of the plane:
 * it restores the input outside the shapes, and blends input and result across
 * the feather. With INVERT_REGIONS, it restores the input inside the shapes
 * instead. The gain coefficient holds the feather's width in pixels.
 *
 * A subsampled sample covers a cell of luma pixels, and its distance to a shape
 * is that of the nearest of them. So the chroma of a hidden pixel is hidden
 * too.
 */

#define STENCIL_NAME plane_blend

/* Returns the distance to an ellipse centred on the origin, from a @point
 * outside it that has no negative coordinate. Each iteration approximates the
 * curve by its circle of curvature. */
INLINE float
distance_to_ellipse (float2 point, float2 radii)
{
  const float2 evolute = (radii * radii - radii.yx * radii.yx) / radii;
  float2 direction = M_SQRT1_2_F;

  ROLLED
  for (int round = 0; round < 4; round++) {
    const float2 centre = evolute * direction * direction * direction;
    const float2 nearest = centre +
        normalize (point - centre) * distance (radii * direction, centre);

    direction = normalize (clamp (nearest / radii, 1e-9f, 1.0f));
  }
  return distance (point, radii * direction);
}

/* The next two functions return the distance in pixels from the box @cell to a
 * shape: 0 inside the shape, and 1 next to it. For a distance beyond the
 * @feather, they may return any number that is also beyond it. */
INLINE float
gap_to_ellipse (Region region, int4 cell, int feather)
{
  const float4 centres =
      convert_float4 (cell) + (float4) (0.5f, 0.5f, -0.5f, -0.5f);
  const float2 point = fmax (fmax (centres.xy - region.ellipse_centre,
                                 region.ellipse_centre - centres.zw),
      0.0f);
  const float2 unit = point / region.ellipse_radii;

  if (unit.x * unit.x + unit.y * unit.y <= 1)
    return 0;
  return feather == 0
      ? 1
      : fmax (distance_to_ellipse (point, region.ellipse_radii) + 0.5f, 1.0f);
}

INLINE float
gap_to_parts (global const Region *parts, int count, int4 cell, int feather)
{
  float least = (feather + 1.0f) * (feather + 1.0f);
  int first = 0;

  for (int end = count; first < end;) {
    const int middle = (first + end) / 2;

    if (parts[middle].box.w + feather <= cell.y)
      first = middle + 1;
    else
      end = middle;
  }
  for (int i = first;
       i < count && parts[i].box.y - feather < cell.w && least > 0; i++) {
    const int4 box = parts[i].box;
    const float2 gap = convert_float2 (
        max (max (box.xy - cell.zw, cell.xy - box.zw) + 1, (int2) 0));

    least = fmin (least, gap.x * gap.x + gap.y * gap.y);
  }
  return least > feather * (feather + 2.0f) ? feather + 1 : sqrt (least);
}

/* Returns the weight of the filter's result in a sample, from 0 to 1. */
INLINE float
share_of_filter (Plane plane, Tile tile, int2 found, int sample, int y)
{
  const int feather = (int) plane.coefficients->gain.x;
  const int2 pixel = (int2) (sample / plane.channels, y);
  const int4 cell = (int4) (pixel << plane.shift, (pixel + 1) << plane.shift);
  float gap = feather + 1;

  ROLLED
  for (int i = found.x; i < found.y && gap > 0; i++) {
    const Region region = tile.regions[i];
    const int4 box = box_in_plane (plane, region);

    if (sample >= box.x && sample < box.z && y >= box.y && y < box.w)
      gap = fmin (gap,
          region.n_parts == 0 ? gap_to_ellipse (region, cell, feather)
                              : gap_to_parts (tile.regions + region.first_part,
                                    region.n_parts, cell, feather));
  }

  /* On a GPU, x / x need not be exactly 1. */
  const float outside = gap > feather + 0.9999f ? 1 : gap / (feather + 1);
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
