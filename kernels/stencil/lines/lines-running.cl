/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The two passes of separable-lines.cl, which follows this file, for a long box
 * filter. Their cost hardly grows with the window.
 *
 * Down a column, the sum gains one row and loses another. That is exact in
 * 32-bit integers, so samples must have at most 16 bits, or 8 with alpha. Along
 * a row the sums are floats, and nothing is subtracted.
 *
 * Each line buffer is followed by one for its strided sums. Behind all of them
 * are the running sums, in two sets that take turns, because the vectors at a
 * line's end overlap.
 */

#define SKIPS_OPAQUE_TILES 0
#define VECTORS (ITEM_WIDTH / QUADS_PER_VECTOR)

/* A line has room for a last vector that starts anywhere in it. */
INLINE int
line_length (Plane plane)
{
  return (TILE_WIDTH + 2 * halo_quads (plane)) * 4 + LANES;
}

#define get_pitch(plane) (2 * line_length (plane))

/* The sums of a column's samples, and of the samples times their alpha. */
typedef struct
{
  IntLanes plain;
  IntLanes weighted;
} Sums;

INLINE Sums
add_row (PLANE_PARAMETERS, int quad, int y, bool whole, int sign, Sums sums)
{
  const Lanes values = with_border (plane,
      decode (fetch_coded (PLANE, quad, y, whole)), quad * 4, y);

  sums.plain += sign * CONVERT (int, LANES, values);
#if WEIGHTS_BY_ALPHA
  sums.weighted += sign *
      CONVERT (int, LANES, spread_alpha (values) * join_alpha (values, 1.0f));
#endif
  return sums;
}

/* Returns what the sum of premultiplied() pixels would be. An opaque column is
 * rounded exactly as one without alpha is. */
INLINE Lanes
total_of (Plane plane, Sums sums)
{
  const Lanes plain = CONVERT (float, LANES, sums.plain);

#if WEIGHTS_BY_ALPHA
  const Lanes unweighted = join_alpha (plain, (float) plane.taps_y);
  const Lanes weighted = CONVERT (float, LANES, sums.weighted);

  return spread_alpha (plain) == 255.0f * plane.taps_y
      ? unweighted * OPAQUE_WEIGHT
      : weighted * (OPAQUE_WEIGHT / 255.0f) + unweighted * TRANSPARENT_WEIGHT;
#else
  return plain;
#endif
}

INLINE void
run_down (PLANE_PARAMETERS, int quad, int y, bool whole, TILE_SPACE VALUE *to,
    int pitch)
{
  const int radius = plane.taps_y / 2;
  const int turn = y / ITEM_HEIGHT % 2;
  TILE_SPACE const VALUE *old = to + (ITEM_HEIGHT + turn) * pitch;
  TILE_SPACE VALUE *next = to + (ITEM_HEIGHT + 1 - turn) * pitch;
  Sums sums = { 0, 0 };

  /* The sums lack the last row of the next line's window. */
  if (y % TILE_HEIGHT == 0) {
    ROLLED
    for (int row = y - radius; row < y + radius; row++)
      sums = add_row (PLANE, quad, row, whole, 1, sums);
  } else {
    sums.plain = LOAD (TILE_SPACE, int, LANES, old);
    if (WEIGHTS_BY_ALPHA)
      sums.weighted = LOAD (TILE_SPACE, int, LANES, old + pitch / 2);
  }

  ROLLED
  for (int i = 0; i < ITEM_HEIGHT; i++) {
    sums = add_row (PLANE, quad, y + i + radius, whole, 1, sums);
    STORE (TILE_SPACE, float, LANES, to + i * pitch, total_of (plane, sums));
    sums = add_row (PLANE, quad, y + i - radius, whole, -1, sums);
  }
  STORE (TILE_SPACE, int, LANES, next, sums.plain);
  if (WEIGHTS_BY_ALPHA)
    STORE (TILE_SPACE, int, LANES, next + pitch / 2, sums.weighted);
}

INLINE void
filter_columns (PLANE_PARAMETERS, int quad, int y, TILE_SPACE VALUE *to,
    int pitch)
{
  run_down (PLANE, quad, y, true, to, pitch);
}

INLINE void
filter_edge_columns (PLANE_PARAMETERS, int quad, int y, TILE_SPACE VALUE *to,
    int pitch)
{
  run_down (PLANE, quad, y, false, to, pitch);
}

#define LINE_AT(line, at) LOAD (TILE_SPACE, float, LANES, (line) + (at))

/* The samples of a window that are a whole number of vectors wide. */
INLINE int
strided_span (Plane plane)
{
  return plane.taps_x * plane.channels / LANES * LANES;
}

/* Gives each sample its strided sum: that of itself and the samples that follow
 * a vector apart, up to the span. The line is cut into blocks of a span, so a
 * sum is the end of one block plus the start of the next. */
INLINE void
prepare_row (Plane plane, TILE_SPACE VALUE *line, int length)
{
  const int span = strided_span (plane);
  TILE_SPACE VALUE *strided = line + line_length (plane);

  for (int start = 0; span > 0 && start + span - LANES < length;
       start += span) {
    const int end = LESSER (start + 2 * span - LANES, length);
    Lanes sum = 0.0f;

    for (int at = start + span - LANES; at >= start; at -= LANES) {
      sum += LINE_AT (line, at);
      STORE (TILE_SPACE, float, LANES, strided + at, sum);
    }
    sum = 0.0f;
    for (int at = start + span; at < end; at += LANES) {
      TILE_SPACE VALUE *to = strided + at + LANES - span;

      sum += LINE_AT (line, at);
      STORE (TILE_SPACE, float, LANES, to, LINE_AT (to, 0) + sum);
    }
  }
}

INLINE void
add_vectors (TILE_SPACE const VALUE *from, Lanes totals[VECTORS])
{
  UNROLL
  for (int i = 0; i < VECTORS; i++)
    totals[i] += LINE_AT (from, i * LANES);
}

INLINE void
total_row (Plane plane, TILE_SPACE const VALUE *line, Lanes totals[VECTORS])
{
  const int span = strided_span (plane);
  TILE_SPACE const VALUE *window = line - plane.taps_x / 2 * plane.channels;

  UNROLL
  for (int i = 0; i < VECTORS; i++)
    totals[i] = 0.0f;
  for (int at = 0; at < LESSER (span, LANES); at += plane.channels)
    add_vectors (window + line_length (plane) + at, totals);
  for (int at = span; at < plane.taps_x * plane.channels; at += plane.channels)
    add_vectors (window + at, totals);
}
