/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* filter_window() returns the minimum or the maximum of the taps under a mask's
 * non-zero entries. It is built with RANKS and SHAPED. This file follows
 * window-tiled.cl or window-sliding.cl, and then filter-erode.cl or
 * filter-dilate.cl, whose macros it uses. */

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
