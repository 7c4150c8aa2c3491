/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Converts a matte to floats from 0 to 1, in rows without padding. A NaN stays.
 * One work-group converts one tile. The sample type is an argument, so that one
 * program, built with the filter's, serves whatever matte comes. */

/* The numbers of GstCLMatteType. */
#define BYTES 0
#define WORDS_LE 1
#define WORDS_BE 2
#define FLOATS 3

INLINE float
read_sample (global const uchar *row, int x, int type)
{
  if (type == BYTES)
    return row[x];
  if (type == FLOATS)
    return ((global const float *) row)[x];
  return row[2 * x + (type == WORDS_BE)] +
      256 * row[2 * x + (type == WORDS_LE)];
}

KERNEL
matte_load (global const uchar *source, long offset, long stride, int type,
    float black, float range, global float *matte, int2 size)
{
  for (uint i = ITEM; i < TILE_WIDTH * TILE_HEIGHT; i += GROUP_SIZE) {
    const int x = TILE_COLUMN * TILE_WIDTH + i % TILE_WIDTH;
    const int y = TILE_ROW * TILE_HEIGHT + i / TILE_WIDTH;

    if (x < size.x && y < size.y) {
      const float level =
          read_sample (source + offset + y * stride, x, type) - black;

      /* On a GPU, x / x need not be exactly 1. */
      matte[(long) y * size.x + x] = level >= range ? 1
          : level <= 0                              ? 0
                                                    : level / range;
    }
  }
}
