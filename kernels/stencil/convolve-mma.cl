/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Large masks on 8-bit samples, with the integer tensor cores of NVIDIA's GPUs
 * from compute capability 80 on. The source is a buffer.
 *
 * One column of a mask, applied down the columns of a picture, is a product
 * with a banded matrix that has the weights on its diagonals. An instruction
 * multiplies 16x32 of that matrix by 32 rows of 8 samples. The weights are in
 * fixed point, with three digits, and each digit has its own exact sums. The
 * gain is the value of the lowest digit.
 *
 * One work-group first copies its tile and the halo into local memory, with
 * four rows of a sample in each word. Each warp then computes 16 quads by 16
 * rows. The table in the weights' place holds the matrix as the work-items need
 * it: for each block of 32 rows, column of the mask, digit and diagonal, the
 * four registers of the work-items that start on that diagonal.
 */

#define STENCIL_NAME convolve_mma
#define PHASES 2

#define DIGITS 3
#define DIAGONALS 20
#define WARP_SIDE 16
#define WARPS_ACROSS (TILE_WIDTH / WARP_SIDE)

/* The loads of one column of the mask overlap with the products of another.
 * Where a quad has several pixels, one turn of the loop has several columns. */
#if CHANNELS_0 == 4
#define UNROLL_COLUMNS _Pragma ("unroll 2")
#else
#define UNROLL_COLUMNS ROLLED
#endif

/* The instruction divides a warp into eight teams of four members. */
#define TEAM (ITEM % 32 / 4)
#define MEMBER (ITEM % 4)

INLINE int4
multiply_add (uint4 weights, uint upper, uint lower, int4 sums)
{
  int x = sums.x, y = sums.y, z = sums.z, w = sums.w;

  asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.u8.s32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+r"(x), "+r"(y), "+r"(z), "+r"(w)
      : "r"(weights.x), "r"(weights.y), "r"(weights.z), "r"(weights.w),
      "r"(upper), "r"(lower));
  return (int4) (x, y, z, w);
}

INLINE int
count_blocks (Plane plane)
{
  return (plane.taps_y + WARP_SIDE - 2) / 32 + 1;
}

/* Returns where a @line of four rows starts in local memory, in quads. The skew
 * puts the loads of two teams in different banks. */
INLINE int
line_start (Plane plane, int line)
{
  const int pitch = (TILE_WIDTH + 2 * halo_quads (plane) + 6 + 7) & ~7;

  return line * pitch + (line & 1) + (line & 2) * 2;
}

INLINE uint
fetch_bytes (Plane plane, int quad, int y, bool whole)
{
#if BORDER == BLACK
  return encode (fetch (plane, quad, y, whole));
#else
  return fetch_coded (plane, quad, y, whole);
#endif
}

/* Returns four rows of a quad, with a word for each of its samples. */
INLINE uint4
fetch_turned (Plane plane, int quad, int y, bool whole)
{
  const uint4 rows = (uint4) (fetch_bytes (plane, quad, y, whole),
      fetch_bytes (plane, quad, y + 1, whole),
      fetch_bytes (plane, quad, y + 2, whole),
      fetch_bytes (plane, quad, y + 3, whole));
  const uint4 pairs = (uint4) (pick_bytes (rows.x, rows.y, 0x5140),
      pick_bytes (rows.z, rows.w, 0x5140), pick_bytes (rows.x, rows.y, 0x7362),
      pick_bytes (rows.z, rows.w, 0x7362));

  return (uint4) (pick_bytes (pairs.x, pairs.y, 0x5410),
      pick_bytes (pairs.x, pairs.y, 0x7632),
      pick_bytes (pairs.z, pairs.w, 0x5410),
      pick_bytes (pairs.z, pairs.w, 0x7632));
}

/* Lines below the last window are left as they are, since their weights are
 * 0. */
INLINE void
fill_lines (Plane plane, Tile tile, bool whole, local uint4 *lines)
{
  const int halo = halo_quads (plane);
  const uint columns = TILE_WIDTH + 2 * halo;
  const uint tasks = columns * ((TILE_HEIGHT + plane.taps_y + 2) / 4);

  UNROLL_FEW
  for (uint task = ITEM; task < tasks; task += GROUP_SIZE) {
    const int line = task / columns;
    const int column = task % columns;

    lines[line_start (plane, line) + column] =
        fetch_turned (plane, tile.left - halo + column,
            tile.top - plane.taps_y / 2 + 4 * line, whole);
  }
}

INLINE uint
word_at (const uint4 quads[3], int sample)
{
  const uint4 quad = quads[sample / 4];

  return sample & 2 ? (sample & 1 ? quad.w : quad.z)
                    : (sample & 1 ? quad.y : quad.x);
}

/* Adds one block of rows of every column of the mask. A team supplies eight
 * adjacent samples, one to each of eight products. */
INLINE void
add_block (Plane plane, global const uint4 *table, local const uint4 *upper,
    local const uint4 *lower, int4 sums[8][DIGITS])
{
  const int pixels = 4 / plane.channels;
  int x = plane.taps_x / 2 - halo_quads (plane) * pixels;

  UNROLL_COLUMNS
  for (; x < plane.taps_x; x += pixels, upper++, lower++) {
    const uint4 above[3] = { upper[0], upper[1], upper[2] };
    const uint4 below[3] = { lower[0], lower[1], lower[2] };

    UNROLL
    for (int pixel = 0; pixel < 4; pixel++) {
      if (pixel >= pixels || (pixels > 1 && (uint) (x + pixel) >= plane.taps_x))
        continue;
      UNROLL
      for (int digit = 0; digit < DIGITS; digit++) {
        const uint4 weights = table[((x + pixel) * DIGITS + digit) * DIAGONALS];

        UNROLL
        for (int i = 0; i < 8; i++)
          sums[i][digit] = multiply_add (weights,
              word_at (above, i + pixel * plane.channels),
              word_at (below, i + pixel * plane.channels), sums[i][digit]);
      }
    }
  }
}

/* Stores four quads of a row. Each product has a sample of the @first two and
 * of the @second two. */
INLINE void
store_row (Plane plane, int quad, int y, const float first[8],
    const float second[8])
{
  const bool whole = is_whole (plane, quad, 4);
  Coded results[4];

  UNROLL
  for (int i = 0; i < 4; i++) {
    const float *from = (i < 2 ? first : second) + i % 2 * 4;
    const Lanes sum = (Lanes) (from[0], from[1], from[2], from[3]);

    results[i] = finish (plane, saturated (sum * GAIN (plane) + BIAS (plane)),
        decode (fetch_coded (plane, quad + i, y, whole)));
  }
  store_block (plane, quad, y, results, 4, 1);
}

INLINE void
filter_block (Plane plane, Tile tile, local const uint4 *lines)
{
  const int column = ITEM / 32 % WARPS_ACROSS * WARP_SIDE;
  const int row = ITEM / 32 / WARPS_ACROSS * WARP_SIDE;
  global const uint4 *table =
      (global const uint4 *) WEIGHTS (plane) + (4 * MEMBER + 7 - TEAM);
  int4 sums[8][DIGITS] = { 0 };
  float totals[4][8];

  ROLLED
  for (int block = 0; block < count_blocks (plane); block++) {
    const int line = row / 4 + 8 * block + MEMBER;
    local const uint4 *from = lines + column + 2 * TEAM;

    add_block (plane, table + block * plane.taps_x * DIGITS * DIAGONALS,
        from + line_start (plane, line), from + line_start (plane, line + 4),
        sums);
  }

  UNROLL
  for (int i = 0; i < 8; i++) {
    const float4 total = convert_float4 (sums[i][2]) * 65536 +
        (convert_float4 (sums[i][1]) * 256 + convert_float4 (sums[i][0]));

    totals[0][i] = total.x;
    totals[1][i] = total.y;
    totals[2][i] = total.z;
    totals[3][i] = total.w;
  }

  const int quad = tile.left + column + 4 * MEMBER;
  const int y = tile.top + row + TEAM;
  store_row (plane, quad, y, totals[0], totals[1]);
  store_row (plane, quad, y + 8, totals[2], totals[3]);
}

INLINE void
filter_tile (Plane plane, Tile tile)
{
  const int halo = halo_quads (plane);
  local uint4 *lines = (local uint4 *) tile.memory;

  if (tile.phase == 1)
    filter_block (plane, tile, lines);
  else if (is_whole (plane, tile.left - halo, TILE_WIDTH + 2 * halo))
    fill_lines (plane, tile, true, lines);
  else
    fill_lines (plane, tile, false, lines);
}
