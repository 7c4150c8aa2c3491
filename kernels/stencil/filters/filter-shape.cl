/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The minimum or the maximum under a mask's non-zero entries. Follows a window
 * kernel, and then the macros of filter-erode.cl or filter-dilate.cl. */

INLINE Lanes
filter_window (Window window, Plane plane)
{
  Lanes total = NOTHING;

  FOR_EACH_TAP (plane, y, y)
  {
    FOR_EACH_TAP (plane, x, x)
    {
      if (is_in_shape (plane, x, y))
        total = MERGE (total,
            tap (window, x - plane.taps_x / 2, y - plane.taps_y / 2));
    }
  }
  return total;
}
