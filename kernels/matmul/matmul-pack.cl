/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Copies a batch of matrices into the order that a product reads them in:
 * panels of @width columns and @depth rows, one after the other, with zeros
 * past the edges. A work-group takes TILE_WIDTH runs of up to RUN numbers.
 *
 * Numbers are moved as BITS, or with WIDEN turned from half into float. ORDER
 * is that within a panel: row by row, or as the file of that name describes.
 * Floats can become TF32_PARTS numbers of tf32, and two take twice the @depth.
 */

#define ORDER_ROWS 0
#define ORDER_TENSOR 1
#define ORDER_WARPGROUPS 2

#if WIDEN
#define PACKED float
#define FETCH(from) vload_half (0, (global const half *) (from))
#else
#define PACKED BITS
#define FETCH(from) (*(from))
#endif

#define WORD (16 / sizeof (BITS))
#define SLAB (4 * WORD)
#define IN_REGISTER (sizeof (BITS) == 2 ? 2 : 1)
#define RUN (CPU_FAMILY ? 16 : WORD)

typedef struct
{
  long row;
  long column;
} Place;

/* Shorts are joined one by one, or ocloc 22.43 keeps them in memory. */
INLINE uint4
word_of (const PACKED *values, uint i)
{
  const PACKED *v = values + 8 * i;

  if (sizeof (PACKED) != 2)
    return ((const uint4 *) values)[i];
  return as_uint4 ((ushort8) (v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]));
}

/* Where in its panel the number @i of a run belongs. A line is @width numbers
 * of the packed panel. */
INLINE Place
place_of (long line, uint run, uint i, uint width)
{
  const uint word = line % SLAB * (width / WORD) + run;
  const uint in_word = i / IN_REGISTER;
  const long top =
      line / SLAB / GREATER (TF32_PARTS, 1) * SLAB + i % IN_REGISTER;

#if ORDER == ORDER_TENSOR
  const uint lane = word % 32;
  const uint step = word / 32 % 2;
  const uint block = word / 64;

  return (Place){ top + lane % 4 * WORD + step * (WORD / 2) +
        in_word / 2 * IN_REGISTER,
    block / 2 * 32 + lane / 4 * 4 + block % 2 * 2 + in_word % 2 };
#elif ORDER == ORDER_WARPGROUPS
  const uint column = word % 128;

  return (Place){ top + in_word * WORD + word / 128 * IN_REGISTER,
    column / 16 * 16 + column % 8 / 2 * 4 + column / 8 % 2 * 2 + column % 2 };
#else
  return (Place){ line, (long) run * RUN + i };
#endif
}

/* The nearest tf32, but none that is infinite in place of a finite float. */
INLINE uint
to_tf32 (uint bits)
{
  const uint magnitude = bits & 0x7fffffff;

  return magnitude > 0x7f800000
      ? 0x7fc00000
      : (magnitude < 0x7f7ff000 ? bits + 0x1000 : bits) & 0xffffe000;
}

KERNEL
matmul_pack (global const BITS *restrict from, long offset, long rows,
    uint columns, long down, long across, global PACKED *restrict to,
    uint width, long depth, uint panels, long all_runs)
{
  const uint runs_in_line = (width - 1) / RUN + 1;
  const long first = FOLDED_TILE * TILE_WIDTH;

  for (long index = first + ITEM; index < min (first + TILE_WIDTH, all_runs);
       index += GROUP_SIZE) {
    const long line = (ulong) index / runs_in_line;
    const long panel = (ulong) line / (ulong) depth;
    const long entry = (ulong) panel / panels;
    const uint run = index - line * runs_in_line;
    const long left = (panel - entry * panels) * width;
    global const BITS *matrix = from + offset + entry * rows * columns;
    global PACKED *target = to + line * width + run * RUN;
    PACKED values[RUN] __attribute__ ((aligned (16)));

#if CPU_FAMILY && !WIDEN
    const Place start = place_of (line - panel * depth, run, 0, width);

    if (across == 1 && width % RUN == 0 && start.row < rows &&
        left + start.column + RUN <= columns) {
      STORE (global, BITS, 16, target,
          LOAD (global, BITS, 16,
              matrix + start.row * down + left + start.column));
      continue;
    }
#endif

    UNROLL
    for (uint i = 0; i < RUN; i++) {
      const Place place = place_of (line - panel * depth, run, i, width);

      values[i] = place.row < rows && left + place.column < columns
          ? FETCH (matrix + place.row * down + (left + place.column) * across)
          : 0;
#if TF32_PARTS > 0
      const uint high = to_tf32 (values[i]);

      values[i] = TF32_PARTS == 2 && line / SLAB % 2 != 0
          ? to_tf32 (as_uint (as_float (values[i]) - as_float (high)))
          : high;
#endif
    }

    if (width % RUN == 0) {
      UNROLL
      for (uint i = 0; i < RUN * sizeof (PACKED) / 16; i++)
        ((global uint4 *) target)[i] = word_of (values, i);
    } else {
      UNROLL
      for (uint i = 0; i < RUN; i++) {
        if (run * RUN + i < width)
          target[i] = values[i];
      }
    }
  }
}
