/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* filter_window() returns the median of the window. It is built with RANKS.
 * With SHAPED, the gain is the number of taps in the shape. If that is even,
 * the result is the greater of the two middle values. This file follows
 * window-tiled.cl or window-sliding.cl. */

INLINE void
order (Lanes *low, Lanes *high)
{
  const Lanes least = lesser (*low, *high);

  *high = greater (*low, *high);
  *low = least;
}

/* Sorting networks for values that are @step apart. The compiler removes the
 * comparisons whose results the caller does not read. */
#define ORDER(a, b) order (values + (a) *step, values + (b) *step)

INLINE void
sort_3 (Lanes *values, int step)
{
  ORDER (0, 1), ORDER (1, 2), ORDER (0, 1);
}

INLINE void
sort_5 (Lanes *values, int step)
{
  ORDER (0, 1), ORDER (3, 4), ORDER (2, 4), ORDER (2, 3), ORDER (1, 4);
  ORDER (0, 3), ORDER (0, 2), ORDER (1, 3), ORDER (1, 2);
}

/* These are macros and not loops, because ocloc 22.43 would not unroll such a
 * loop, or the one around it, and would then keep the array in memory. */
#define ROW_OF_3(y) tap (window, -1, y), tap (window, 0, y), tap (window, 1, y)
#define ROW_OF_5(y) tap (window, -2, y), ROW_OF_3 (y), tap (window, 2, y)
#define SORT_3_LINES(sort, square, apart, step) \
  sort (square, step), sort ((square) + (apart), step), \
      sort ((square) + 2 * (apart), step)
#define SORT_5_LINES(sort, square, apart, step) \
  SORT_3_LINES (sort, square, apart, step), \
      sort ((square) + 3 * (apart), step), sort ((square) + 4 * (apart), step)

/* Sorts the window's rows, then its columns, and last its antidiagonal. The
 * rows come first because vertically adjacent windows share them. */
#define SORT_SQUARE(square, side) \
  SORT_##side##_LINES (sort_##side, square, side, 1); \
  SORT_##side##_LINES (sort_##side, square, 1, side); \
  sort_##side (square + side - 1, side - 1)

INLINE Lanes
median_of_9 (Window window)
{
  Lanes square[9] = { ROW_OF_3 (-1), ROW_OF_3 (0), ROW_OF_3 (1) };

  SORT_SQUARE (square, 3);
  return square[4];
}

/* The median is the middle value of the antidiagonal, the greatest value just
 * above the antidiagonal, or the least just below it. */
INLINE Lanes
median_of_25 (Window window)
{
  Lanes square[25] = { ROW_OF_5 (-2), ROW_OF_5 (-1), ROW_OF_5 (0), ROW_OF_5 (1),
    ROW_OF_5 (2) };

  SORT_SQUARE (square, 5);
  Lanes last[3] = {
    greater (greater (square[3], square[7]), greater (square[11], square[15])),
    square[12],
    lesser (lesser (square[9], square[13]), lesser (square[17], square[21])),
  };
  sort_3 (last, 1);
  return last[1];
}

/* Finds the bits of the median from the highest down: a bit is set if more than
 * half of the window is at least that large. */
INLINE Lanes
median_by_bits (Window window, Plane plane)
{
  const int taps =
      SHAPED ? (int) plane.coefficients->gain.x : plane.taps_x * plane.taps_y;
  const short half_window = (taps - 1) / 2;
  Values median = 0;

  ROLLED
  for (int bit = SOURCE_BITS - 1; bit >= 0; bit--) {
    const Values guess = median | (VALUE) (1u << bit);
    const Lanes at = as_lanes (guess);
    const Lanes below = as_lanes (guess - (VALUE) 1);
    VECTOR (short) count = 0;

    FOR_EACH_TAP (plane, y, y)
    {
      Lanes row = 0;

      FOR_EACH_TAP (plane, x, x)
      {
        const Lanes value =
            tap (window, x - plane.taps_x / 2, y - plane.taps_y / 2);

        /* This adds 1 if value >= guess, without unpacking the lanes. */
        if (is_in_shape (plane, x, y))
          row += lesser (value, at) - lesser (value, below);
      }
      count += CONVERT (short, LANES, as_values (row));
    }
    median = CONVERT (FLAG, LANES, count > half_window) ? guess : median;
  }
  return as_lanes (median);
}

INLINE Lanes
filter_window (Window window, Plane plane)
{
  if (SHAPED)
    return median_by_bits (window, plane);
  if (FIXED_WINDOW && plane.taps_x == 3 && plane.taps_y == 3)
    return median_of_9 (window);
  if (TAPS_X_0 >= 5 && plane.taps_x == 5 && plane.taps_y == 5)
    return median_of_25 (window);
  return median_by_bits (window, plane);
}
