/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The Regions that limit a filter, and how far a sample is from their shapes.
 *
 * A subsampled sample covers a cell of luma pixels, and its distance to a shape
 * is that of the nearest of them. So the chroma of a hidden pixel is hidden
 * too.
 */

/* Coordinates are in luma pixels. A box is left, top, right and bottom, of
 * which the last two are exclusive. */
typedef struct
{
  /* The area that the filter writes. */
  int4 box;
  /* The area that pixelate divides into blocks, starting at its top left
   * corner. It contains the box. */
  int4 grid;
  /* The region's shape, if n_parts is 0. */
  float2 ellipse_centre;
  float2 ellipse_radii;
  int block_size;
  /* A last block that would be shorter than this joins the one before it. */
  int least_block;
  /* The entries of the region table whose boxes make up the shape, sorted from
   * top to bottom. */
  int first_part;
  int n_parts;
} Region;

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

/* Returns how far a @pixel of a plane is outside the @regions from found.x up
 * to found.y: 0 inside a shape, and 1 beyond the @feather. A point of the frame
 * is at (point + @rounding) >> @shift in the plane. */
INLINE float
share_outside (global const Region *regions, int2 found, int feather,
    int2 pixel, int2 shift, int2 rounding)
{
  const int4 cell = (int4) (pixel << shift, (pixel + 1) << shift);
  float gap = feather + 1;

  ROLLED
  for (int i = found.x; i < found.y && gap > 0; i++) {
    const Region region = regions[i];
    const int4 box = (region.box + rounding.xyxy) >> shift.xyxy;

    if (pixel.x >= box.x && pixel.x < box.z && pixel.y >= box.y &&
        pixel.y < box.w)
      gap = fmin (gap,
          region.n_parts == 0 ? gap_to_ellipse (region, cell, feather)
                              : gap_to_parts (regions + region.first_part,
                                    region.n_parts, cell, feather));
  }

  /* On a GPU, x / x need not be exactly 1. */
  return gap > feather + 0.9999f ? 1 : gap / (feather + 1);
}
