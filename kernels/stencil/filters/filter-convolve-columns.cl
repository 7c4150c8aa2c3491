/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* filter-convolve.cl for large masks. This file follows window-columns.cl. */

INLINE float
weight_at (Plane plane, int x, int y)
{
  return WEIGHTS (plane)[y * plane.taps_x + x];
}

INLINE Total
add_tap (Plane plane, Total total, Lanes value, float weight)
{
  total.sum += weight * value;
  return total;
}

INLINE Lanes
result_of (Plane plane, Total total)
{
  return saturated (total.sum + BIAS (plane));
}
