/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The arguments of every conversion kernel, and where samples lie in memory.
 *
 * A pixel has up to four channels. 0 to 2 are the colours, in the order in
 * which they are stored, except that 0 is luma if chroma is subsampled. 3 is
 * alpha, or the padding of a target. Each side, SOURCE and TARGET, has:
 *
 *   _BYTES, _SWAP       the size of a sample, and whether its bytes are swapped
 *   _UNIT               the bytes that are known to be aligned: 1, 2 or 4
 *   _SHIFT_X, _SHIFT_Y  1 if channels 1 and 2 are subsampled along that axis
 *   _PLANES, _FIRSTS,   a hex digit for each channel: its plane, its first
 *   _STEPS              sample in a row, and the step to its next, or 0 if the
 *                       format lacks that channel
 *   _PAIRS              a digit for each plane: its samples for two pixels
 *
 * Luma and alpha lie on grid 0, and subsampled chroma on grid 1. NEEDED has a
 * digit for each grid of the target, with a bit for each channel of the source
 * that it depends on. With WEIGHTED, colours are weighted by alpha. With
 * KEEPS_COLORS, each channel goes to the same channel with the same codes.
 */

#define DIGIT(digits, i) ((digits) >> 4 * (i) &15)
#define PLANE_OF(side, channel) DIGIT (side##_PLANES, channel)
#define FIRST_OF(side, channel) DIGIT (side##_FIRSTS, channel)
#define STEP_OF(side, channel) DIGIT (side##_STEPS, channel)
#define GRID_OF(side, channel) \
  (side##_SHIFT_X && ((channel) == 1 || (channel) == 2))
#define PAIR_BYTES(side, plane) (DIGIT (side##_PAIRS, plane) * side##_BYTES)
/* 1 if the plane has one row for two rows of pixels. */
#define ROW_SHIFT(side, plane) \
  (side##_SHIFT_Y && \
      ((plane) == PLANE_OF (side, 1) || (plane) == PLANE_OF (side, 2)))

#define ALPHA 3
#define IS_NEEDED(grid, channel) (DIGIT (NEEDED, grid) >> (channel) &1)
#define IS_WRITTEN(grid, channel) \
  (STEP_OF (TARGET, channel) != 0 && GRID_OF (TARGET, channel) == (grid))
/* As in YUY2, luma and chroma alternate in one plane. */
#define TARGET_ALTERNATES (TARGET_SHIFT_X && TARGET_PLANES == 0)

/* Calls @step, a macro, with constants. Compilers give up unrolling a loop
 * whose body only becomes small once its index is known. */
#define FOR_0_TO_3(step) \
  do { \
    step (0); \
    step (1); \
    step (2); \
    step (3); \
  } while (0)

/* Added to alpha, this turns a weighted mean into the plain mean where all is
 * transparent, and is too small to change it anywhere else. */
#define LEAST_ALPHA 0x1p-80f

/* Colours are computed on Lanes: one pixel on a GPU, and eight on a CPU. */
#if CPU_FAMILY && ITEM_WIDTH > 1
#define LANES 8
typedef float8 Lanes;
typedef int8 IntLanes;
typedef uint8 Words;
#define as_lanes as_float8
#define as_int_lanes as_int8
#define as_words as_uint8
#else
#define LANES 1
typedef float Lanes;
typedef int IntLanes;
typedef uint Words;
#define as_lanes as_float
#define as_int_lanes as_int
#define as_words as_uint
#endif

/* As GstCLPlaneArguments in gstclconvertformat.h. */
typedef struct
{
  long offsets[4];
  int strides[4];
  int row_bytes[4];
  int rows[4];
  int width;
  int height;
} Planes;

/* As GstCLColorArguments in gstclcolor.h, which explains the members. */
typedef struct
{
  float decode[3][4];
  float primaries[3][4];
  float encode[3][4];
  float gammas[2];
  float tone_range[2];
  float tones[12];
  float alpha[2];
  float border[4];
  float gains[3];
  float biases[3];
  float snap;
  int max_code;
  uint source_mask;
  uint target_shift;
} Colors;

typedef struct
{
  global const uchar *sources[4];
  global uchar *targets[4];
  Planes source;
  Planes target;
  Colors colors;
} Job;

#define JOB_PARAMETERS \
  global const uchar *restrict source0, global const uchar *restrict source1, \
      global const uchar *restrict source2, \
      global const uchar *restrict source3, global uchar *restrict target0, \
      global uchar *restrict target1, global uchar *restrict target2, \
      global uchar *restrict target3, Planes source, Planes target, \
      Colors colors
#define JOB_ARGUMENTS \
  { \
    { source0, source1, source2, source3 }, \
        { target0, target1, target2, target3 }, source, target, colors \
  }

INLINE global const uchar *
source_row (const Job *job, int plane, int y)
{
  return job->sources[plane] + job->source.offsets[plane] +
      (ulong) (uint) y * (uint) job->source.strides[plane];
}

INLINE global uchar *
target_row (const Job *job, int plane, int y)
{
  return job->targets[plane] + job->target.offsets[plane] +
      (ulong) (uint) y * (uint) job->target.strides[plane];
}

/* Whether each row of @plane starts on a multiple of @bytes. */
INLINE bool
is_aligned (const Planes *planes, int plane, int bytes)
{
  return (((int) planes->offsets[plane] | planes->strides[plane]) &
             (bytes - 1)) == 0;
}

typedef ushort MAY_ALIAS AnyShort;
typedef uint MAY_ALIAS AnyWord;

INLINE uint
load_bytes (global const uchar *from, int bytes)
{
  return bytes == 4 ? *(global const AnyWord *) from
      : bytes == 2  ? *(global const AnyShort *) from
                    : *from;
}

INLINE void
store_bytes (global uchar *to, int bytes, uint value)
{
  if (bytes == 4)
    *(global AnyWord *) to = value;
  else if (bytes == 2)
    *(global AnyShort *) to = value;
  else
    *to = value;
}

#define SWAP_BYTES(words) \
  (((words) >> 8 & 0xff00ff) | ((words) << 8 & 0xff00ff00))

/* Returns the source sample that starts @byte bytes into @words. */
INLINE Lanes
unpack (const Job *job, Words words, int byte)
{
  if (SOURCE_BYTES == 2)
    words =
        (SOURCE_SWAP ? SWAP_BYTES (words) : words) & job->colors.source_mask;
#if PTX && !CPU_FAMILY
  /* The sample becomes the low bits of 2^23, as an addition is eight times as
   * fast as a conversion. */
  return as_float (pick_bytes (words, 0x4b000000,
             SOURCE_BYTES == 1 ? 0x7440 + byte : 0x7410 + 0x11 * byte)) -
      0x1p23f;
#else
  const IntLanes sample =
      as_int_lanes (words >> 8 * byte & (SOURCE_BYTES == 1 ? 0xff : 0xffff));

#if LANES == 1
  return sample;
#else
  return CONVERT (float, LANES, sample);
#endif
#endif
}

/* Returns sample @index of a row of the source. */
INLINE Lanes
load_sample (const Job *job, global const uchar *row, int index)
{
  return unpack (job,
      load_bytes (row + (uint) index * SOURCE_BYTES, SOURCE_BYTES), 0);
}

/* Otherwise round_to_code() leaves junk in the highest byte of a word. */
#define CODES_ARE_CLEAN (PTX && !CPU_FAMILY)

/* Returns @code, from round_to_code(), at @byte bytes into a word. */
INLINE Words
pack (Words code, int byte)
{
  return byte == 0 && !CODES_ARE_CLEAN ? code & 0xffff : code << 8 * byte;
}
