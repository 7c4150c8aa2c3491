/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* filter_window() returns the median of a window of up to 5x5. It is built with
 * RANKS and FIXED_WINDOW. This file follows window-tiled.cl or
 * window-sliding.cl. */

INLINE void
order (Taps *low, Taps *high)
{
  const Taps least = lesser (*low, *high);

  *high = greater (*low, *high);
  *low = least;
}

/* Sorting networks for values that are @step apart. The compiler removes the
 * comparisons whose results the caller does not read. */
#define ORDER(a, b) order (values + (a) *step, values + (b) *step)

INLINE void
sort_3 (Taps *values, int step)
{
  ORDER (0, 1), ORDER (1, 2), ORDER (0, 1);
}

INLINE void
sort_5 (Taps *values, int step)
{
  ORDER (0, 1), ORDER (3, 4), ORDER (2, 4), ORDER (2, 3), ORDER (1, 4);
  ORDER (0, 3), ORDER (0, 2), ORDER (1, 3), ORDER (1, 2);
}

/* A subsampled plane's window may be 3x5 or 5x3. Equally many least and
 * greatest values make it a square, and leave its median as it is. */
INLINE Taps
padded_tap (Window window, Plane plane, int x, int y)
{
  const int across = plane.taps_x == 3 ? x : plane.taps_y == 3 ? y : 0;
  const Taps least = 0;

  return across == -2 ? least : across == 2 ? ~least : tap (window, x, y);
}

/* These are macros and not loops, because ocloc 22.43 would not unroll such a
 * loop, or the one around it, and would then keep the array in memory. */
#define ROW_OF_3(y) tap (window, -1, y), tap (window, 0, y), tap (window, 1, y)
#define ROW_OF_5(y) \
  padded_tap (window, plane, -2, y), padded_tap (window, plane, -1, y), \
      padded_tap (window, plane, 0, y), padded_tap (window, plane, 1, y), \
      padded_tap (window, plane, 2, y)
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

INLINE Taps
median_of_9 (Window window)
{
  Taps square[9] = { ROW_OF_3 (-1), ROW_OF_3 (0), ROW_OF_3 (1) };

  SORT_SQUARE (square, 3);
  return square[4];
}

/* The median is the middle value of the antidiagonal, the greatest value just
 * above the antidiagonal, or the least just below it. */
INLINE Taps
median_of_25 (Window window, Plane plane)
{
  Taps square[25] = { ROW_OF_5 (-2), ROW_OF_5 (-1), ROW_OF_5 (0), ROW_OF_5 (1),
    ROW_OF_5 (2) };

  SORT_SQUARE (square, 5);
  Taps last[3] = {
    greater (greater (square[3], square[7]), greater (square[11], square[15])),
    square[12],
    lesser (lesser (square[9], square[13]), lesser (square[17], square[21])),
  };
  sort_3 (last, 1);
  return last[1];
}

INLINE Taps
filter_window (Window window, Plane plane)
{
  return TAPS_X_0 * TAPS_Y_0 == 9 || plane.taps_x * plane.taps_y == 9
      ? median_of_9 (window)
      : median_of_25 (window, plane);
}
