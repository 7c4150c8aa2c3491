/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the separable filters of two launches share. Each launch filters columns
 * and writes them as rows. A chunk is the ITEM_HEIGHT rows that a work-item
 * computes at a time. separable-chunks.cl or separable-moments.cl follows this
 * file. */

#define CHUNK ITEM_HEIGHT
#define VECTORS_ACROSS (TILE_WIDTH / QUADS_PER_VECTOR)

INLINE void
move_pixel (const STORED *from, STORED *to, int channels)
{
  if (CPU_FAMILY && channels == 4) {
    STORE (private, STORED, 4, to, LOAD (private, STORED, 4, from));
    return;
  }
  UNROLL
  for (int i = 0; i < 4; i++) {
    if (i < channels)
      to[i] = from[i];
  }
}

/* Stores @column transposed: each column of pixels becomes part of a row. */
INLINE void
store_turned (Plane plane, int quad, int y, const Coded column[CHUNK])
{
  const int pixels = LANES / plane.channels;
  const int length = CHUNK * plane.channels;
  const STORED *from = (const STORED *) column;

  plane.size =
      (int2) (plane.size.y * plane.channels, plane.size.x / plane.channels);
  UNROLL_ON_GPU
  for (int pixel = 0; pixel < pixels; pixel++) {
    const int row = quad * 4 / plane.channels + pixel;
    Coded piece[GREATER (CHUNK * 4 / LANES, 1)];
    STORED *to = (STORED *) piece;

    UNROLL
    for (int i = 0; i < CHUNK; i++)
      move_pixel (from + i * LANES + pixel * plane.channels,
          to + i * plane.channels, plane.channels);

    if (length >= LANES) {
      store_block (plane, y * plane.channels / 4, row, piece, length / LANES,
          1);
      continue;
    }
    for (int i = 0; i < length; i++) {
      const int sample = y * plane.channels + i;

      if (row < plane.size.y && sample < plane.size.x &&
          (TARGET_PACKING != TRIPLES || sample % 4 != 3))
        *target_at (plane, sample, row) = to[i];
    }
  }
}

/* Reading past the end of a row is harmless if the load is aligned, because
 * columns are filtered independently. */
INLINE bool
can_load (Plane plane, int quad)
{
  return (LANES == 4 && SOURCE_PACKING == DENSE &&
             (SOURCE_BITS == 8 || SOURCE_ALIGNED)) ||
      is_whole (plane, quad, QUADS_PER_VECTOR);
}
