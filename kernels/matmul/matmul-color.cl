/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A colour matrix on packed RGB. A work-group takes one tile, and its
 * work-items runs of ITEM_WIDTH pixels.
 *
 * A pixel is CHANNELS samples of type SAMPLE, whose three colours start at
 * FIRST; any other sample is copied. With @reversed, blue comes first. b is 3
 * by 3 and row-major, and @bias is in code values. Rows start on 4 bytes, and
 * with
 * @aligned on 16.
 */

#define LARGEST (sizeof (SAMPLE) == 1 ? 255.0f : 65535.0f)
#define BITS (8 * sizeof (SAMPLE))
#define IN_WORD (4 / sizeof (SAMPLE))
#define WORDS (ITEM_WIDTH * CHANNELS / IN_WORD)
#define ITEMS_ACROSS ((TILE_WIDTH + ITEM_WIDTH - 1) / ITEM_WIDTH)

/* A float of 2^23 has whole numbers in its lowest bits, so adding it rounds to
 * even. Both ways, that is cheaper than a conversion. */
#define WHOLE 0x1p23f
#define WHOLE_BITS 0x4b000000

/* In the order that the colours have in memory. */
typedef struct
{
  float factors[3][3];
  float offsets[3];
} Matrix;

INLINE Matrix
read_matrix (global const float *b, global const float *bias, float alpha,
    uint reversed)
{
  Matrix matrix;

  UNROLL
  for (int to = 0; to < 3; to++) {
    matrix.offsets[to] = bias[reversed ? 2 - to : to];
    UNROLL
    for (int from = 0; from < 3; from++)
      matrix.factors[to][from] =
          alpha * b[reversed ? 8 - from * 3 - to : from * 3 + to];
  }
  return matrix;
}

/* For scalars and vectors alike. NaN becomes 0. On a CPU, each comparison with
 * its choice is one instruction, where fmin() and fmax() are three. */
#if CPU_FAMILY
#define CLIP(type, value) LESSER (GREATER (value, (type) 0), (type) LARGEST)
#else
#define CLIP(type, value) fmin (fmax (value, (type) 0), (type) LARGEST)
#endif
#define MIX(type, matrix, to, first, second, third) \
  (CLIP (type, \
       (matrix)->offsets[to] + (matrix)->factors[to][0] * (first) + \
           (matrix)->factors[to][1] * (second) + \
           (matrix)->factors[to][2] * (third)) + \
      WHOLE)

INLINE void
mix_pixel (const Matrix *matrix, global const SAMPLE *from, global SAMPLE *to)
{
  UNROLL
  for (int i = 0; i < CHANNELS; i++) {
    if (i < FIRST || i >= FIRST + 3)
      to[i] = from[i];
    else
      to[i] = as_uint (MIX (float, matrix, i - FIRST, from[FIRST],
          from[FIRST + 1], from[FIRST + 2]));
  }
}

#if CPU_FAMILY

/* In bytes. The CPU's own prefetcher stops at the end of each page. */
#define PREFETCH_DISTANCE 2048

#if CHANNELS == 3 && SAMPLE_IS_BYTE
#define BYTES_AT(offset) LOAD (global, uchar, 16, from + (offset))
#define NARROW(pixels) as_uchar16 (pixels).s01245689acde0000

/* Sixteen pixels, each widened to a word. No access leaves their 48 bytes. */
INLINE uint16
load_pixels (global const uchar *from)
{
  return (uint16) (as_uint4 (BYTES_AT (0).s0120345067809ab0),
      as_uint4 (BYTES_AT (12).s0120345067809ab0),
      as_uint4 (BYTES_AT (24).s0120345067809ab0),
      as_uint4 (BYTES_AT (32).s45607890abc0def0));
}

/* Each store's last four bytes are replaced by the next store. */
INLINE void
store_pixels (global uchar *to, uint16 pixels)
{
  const uchar16 last = NARROW (pixels.scdef);

  STORE (global, uchar, 16, to, NARROW (pixels.s0123));
  STORE (global, uchar, 16, to + 12, NARROW (pixels.s4567));
  STORE (global, uchar, 16, to + 24, NARROW (pixels.s89ab));
  STORE (global, uchar, 8, to + 36, last.lo);
  STORE (global, uchar, 4, to + 44, last.s89ab);
}
#else
#define load_pixels(from) LOAD (global, uint, 16, from)
#define store_pixels(to, pixels) STORE (global, uint, 16, to, pixels)
#endif

/* Each lane is a pixel. The compiler turns this into shuffles. */
INLINE void
mix_run (const Matrix *matrix, global const SAMPLE *from, global SAMPLE *to,
    bool aligned)
{
  PREFETCH ((global const uchar *) from + PREFETCH_DISTANCE);
  PREFETCH ((global uchar *) to + PREFETCH_DISTANCE);
#if SAMPLE_IS_BYTE
  const uint16 pixels = load_pixels (from);
#define COLOR(i) \
  CONVERT (float, 16, as_int16 (pixels >> (FIRST + (i)) * 8 & 0xff))
  uint16 mixed = pixels & (FIRST == 0 ? 0xff000000 : 0xff);

  UNROLL
  for (int i = 0; i < 3; i++)
    mixed |=
        (as_uint16 (MIX (float16, matrix, i, COLOR (0), COLOR (1), COLOR (2))) &
            0xff)
        << (FIRST + i) * 8;
  store_pixels (to, mixed);
#else
  float16 colors[3];
  uint16 mixed[3];

  UNROLL
  for (int i = 0; i < ITEM_WIDTH * 3; i++)
    colors[i % 3][i / 3] = from[i / 3 * CHANNELS + FIRST + i % 3];
  UNROLL
  for (int i = 0; i < 3; i++)
    mixed[i] =
        as_uint16 (MIX (float16, matrix, i, colors[0], colors[1], colors[2]));
  UNROLL
  for (int i = 0; i < ITEM_WIDTH * CHANNELS; i++)
    to[i] = i % CHANNELS < 3 ? mixed[i % CHANNELS % 3][i / CHANNELS] : from[i];
#endif
}

#else

INLINE void
mix_run (const Matrix *matrix, global const SAMPLE *from, global SAMPLE *to,
    bool aligned)
{
  const uint mask = (1U << BITS) - 1;
  uint words[WORDS] __attribute__ ((aligned (16)));

  if (WORDS % 4 == 0 && aligned) {
    UNROLL
    for (int i = 0; i < WORDS / 4; i++)
      ((uint4 *) words)[i] = ((global const uint4 *) from)[i];
  } else {
    UNROLL
    for (int i = 0; i < WORDS; i++)
      words[i] = ((global const uint *) from)[i];
  }

  UNROLL
  for (int pixel = 0; pixel < ITEM_WIDTH; pixel++) {
    float colors[3];

    UNROLL
    for (int i = 0; i < 3; i++) {
      const int at = pixel * CHANNELS + FIRST + i;

      colors[i] = as_float (words[at / IN_WORD] >> at % IN_WORD * BITS & mask |
                      WHOLE_BITS) -
          WHOLE;
    }
    UNROLL
    for (int i = 0; i < 3; i++) {
      const int at = pixel * CHANNELS + FIRST + i;
      const uint shift = at % IN_WORD * BITS;
      const uint code =
          as_uint (MIX (float, matrix, i, colors[0], colors[1], colors[2]));

      words[at / IN_WORD] =
          words[at / IN_WORD] & ~(mask << shift) | (code & mask) << shift;
    }
  }

  if (WORDS % 4 == 0 && aligned) {
    UNROLL
    for (int i = 0; i < WORDS / 4; i++)
      ((global uint4 *) to)[i] = ((const uint4 *) words)[i];
  } else {
    UNROLL
    for (int i = 0; i < WORDS; i++)
      ((global uint *) to)[i] = words[i];
  }
}

#endif

KERNEL
matmul_color (global const uchar *restrict source, long source_offset,
    long source_stride, global uchar *restrict target, long target_offset,
    long target_stride, global const float *restrict b,
    global const float *restrict bias, float alpha, uint reversed, uint width,
    uint height, uint aligned)
{
  const Matrix matrix = read_matrix (b, bias, alpha, reversed);
  const uint right = min ((TILE_COLUMN + 1) * TILE_WIDTH, width);

  for (uint i = ITEM; i < ITEMS_ACROSS * TILE_HEIGHT; i += GROUP_SIZE) {
    const uint x = TILE_COLUMN * TILE_WIDTH + i % ITEMS_ACROSS * ITEM_WIDTH;
    const uint y = TILE_ROW * TILE_HEIGHT + i / ITEMS_ACROSS;
    global const SAMPLE *from =
        (global const SAMPLE *) (source + source_offset + y * source_stride) +
        (long) x * CHANNELS;
    global SAMPLE *to =
        (global SAMPLE *) (target + target_offset + y * target_stride) +
        (long) x * CHANNELS;

    if (y >= height)
      break;
    if (x + ITEM_WIDTH <= right) {
      mix_run (&matrix, from, to, aligned);
    } else {
      ROLLED
      for (uint j = 0; j < ITEM_WIDTH && x + j < right; j++)
        mix_pixel (&matrix, from + j * CHANNELS, to + j * CHANNELS);
    }
  }
}
