/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The median of a large window or of a shape, on GPUs and CPUs. It is built
 * with RANKS. With SHAPED, the gain is the number of taps in the shape. If that
 * is even, the result is the greater of the two middle values.
 *
 * One work-group first transposes its tile and the halo into bit planes in
 * local memory: a word holds one bit of 32 vertically adjacent samples, and
 * those 32 rows are a slice. A window is then a mask on one word for each of
 * its columns. The median's bits are found from the highest down, by counting
 * the candidates that have the bit, and keeping those that agree with the
 * median. So a few instructions deal with a whole column of the window.
 *
 * Slices overlap, so that a window of up to 17 rows lies inside one. A taller
 * window takes its rows from two slices, which do not overlap.
 */

#define STENCIL_NAME median_planes
#define PHASES 2

#define MAX_COLUMNS 32
#define COLUMNS (FIXED_WINDOW ? TAPS_X_0 : MAX_COLUMNS - 1)
#define IS_TALL (!FIXED_WINDOW || TAPS_Y_0 > 17)
#define SLICE_STEP (IS_TALL ? 32 : 16)
#define FOR_EACH_COLUMN(plane, x) \
  UNROLL \
  for (int x = 0; x < COLUMNS; x++) \
    if (x < (plane).taps_x)

/* Unrolling gains 6% on NVIDIA's GPUs. Others would run out of registers. */
#if PTX && !CPU_FAMILY && FIXED_WINDOW && SOURCE_BITS == 8
#define UNROLL_ON_NVIDIA UNROLL
#else
#define UNROLL_ON_NVIDIA ROLLED
#endif

/* A GPU's work-item finds one median at a time, and a CPU's a vector of them.
 * The sum of count_bits() over a window goes through total_of(). */
#if LANES == 4
#define LOAD_WORDS(from) (*(from))
#define count_bits popcount
#define total_of(counts) (counts)
typedef uint Words;
#else
#define LOAD_WORDS(from) LOAD (TILE_SPACE, uint, LANES, from)
typedef VECTOR (uint) Words;

/* Few CPUs count bits in vectors, so this counts those of each byte. */
INLINE Words
count_bits (Words words)
{
  words -= words >> 1 & 0x55555555;
  words = (words & 0x33333333) + (words >> 2 & 0x33333333);
  return (words + (words >> 4)) & 0x0f0f0f0f;
}

INLINE Words
total_of (Words counts)
{
  counts = (counts & 0x00ff00ff) + (counts >> 8 & 0x00ff00ff);
  return (counts + (counts >> 16)) & 0xffff;
}
#endif

/* The words of each column of pixels are rotated by this many bits more than
 * those to their left. The masks of adjacent columns then do not overlap, and
 * several are counted at once. */
INLINE int
stagger (Plane plane)
{
  return IS_TALL ? 0 : plane.taps_y;
}

INLINE int
words_in_row (Plane plane)
{
  return (TILE_WIDTH + 2 * halo_quads (plane)) * 4;
}

/* 32 words. As an array, Intel's compiler would keep them in memory. */
typedef struct
{
  uint16 upper;
  uint16 lower;
} Square;

/* Drops the first four words, and appends @words. */
INLINE Square
pushed (Square square, uint4 words)
{
  return (Square){ (uint16) (square.upper.s4567, square.upper.hi,
                       square.lower.s0123),
    (uint16) (square.lower.s4567, square.lower.hi, words) };
}

/* Interleaves the halves, which rotates the five bits of each word's index. */
INLINE Square
riffled (Square square)
{
  return (
      Square){ ((uint16) (square.upper.lo, square.lower.lo)).s08192a3b4c5d6e7f,
    ((uint16) (square.upper.hi, square.lower.hi)).s08192a3b4c5d6e7f };
}

/* Exchanges the highest bit of the words' index with one of the bits' index,
 * which is clear in the bits of @low. Five such steps transpose the square. */
INLINE Square
exchanged (Square square, int distance, uint low)
{
  return riffled (
      (Square){ (square.upper & low) | (square.lower << distance & ~low),
          (square.lower & ~low) | (square.upper >> distance & low) });
}

INLINE Square
transposed (Square square)
{
  square = exchanged (square, 16, 0x0000ffff);
  square = exchanged (square, 8, 0x00ff00ff);
  square = exchanged (square, 4, 0x0f0f0f0f);
  square = exchanged (square, 2, 0x33333333);
  return exchanged (square, 1, 0x55555555);
}

/* Returns a word for each of four rows from @y on, which has the 8 bits from
 * @first_bit on of each sample of the @quad. */
INLINE uint4
fetch_bytes (PLANE_PARAMETERS, int quad, int y, int first_bit)
{
  const bool whole = is_whole (plane, quad, QUADS_PER_VECTOR);
  uint4 rows = 0;

  UNROLL_ON_GPU
  for (int i = 0; i < 4; i++) {
    const VECTOR (uint) values =
        CONVERT (uint, LANES, as_values (fetch (PLANE, quad, y + i, whole)));

    rows = (uint4) (rows.yzw,
        as_uint (CONVERT (uchar, 4, values.s0123 >> first_bit)));
  }
  return rows;
}

/* Fills the bit planes of the quad that is @column of the tile's memory, for
 * the slice that starts at row @y. */
INLINE void
fill_column (PLANE_PARAMETERS, int quad, int y, int column, TILE_SPACE uint *to)
{
  const uint4 turns = convert_uint4 (
      (column * 4 + (int4) (0, 1, 2, 3)) / plane.channels * stagger (plane));

  ROLLED
  for (int first = 0; first < SOURCE_BITS; first += 8) {
    Square square = { 0, 0 };

    UNROLL_ON_NVIDIA
    for (int row = 0; row < 32; row += 4)
      square = pushed (square, fetch_bytes (PLANE, quad, y + row, first));
    /* The riffles bring the four samples of each bit together. */
    square = riffled (riffled (transposed (square)));

    UNROLL_ON_GPU
    for (int i = 0; i < 8; i++) {
      if (first + i < SOURCE_BITS)
        *(TILE_SPACE uint4 *) (to + (first + i) * words_in_row (plane)) =
            rotate (square.upper.s0123, turns);
      square = pushed (square, 0);
    }
  }
}

INLINE void
fill_planes (PLANE_PARAMETERS, Tile tile, TILE_SPACE uint *planes)
{
  const int halo = halo_quads (plane);
  const uint columns = TILE_WIDTH + 2 * halo;
  const int height = LESSER (TILE_HEIGHT, plane.size.y - tile.top);
  const uint slices = (height + SLICE_STEP - 1) / SLICE_STEP + IS_TALL;

  for (uint task = ITEM; task < columns * slices; task += GROUP_SIZE) {
    const int column = task % columns;
    const int slice = task / columns;

    fill_column (PLANE, tile.left - halo + column,
        tile.top - plane.taps_y / 2 + slice * SLICE_STEP, column,
        planes + slice * SOURCE_BITS * words_in_row (plane) + column * 4);
  }
}

/* Turns each column of the shape into a mask. */
INLINE void
fill_shape (Plane plane, TILE_SPACE uint *shape)
{
  for (int x = ITEM; x < plane.taps_x; x += GROUP_SIZE) {
    uint mask = 0;

    for (int y = 0; y < plane.taps_y; y++)
      mask |= (uint) is_in_shape (plane, x, y) << y;
    shape[x] = mask;
  }
}

/* A pixel has 1, 2 or 4 samples. */
#define pixel_of(plane, sample) ((sample) >> (plane).channels / 2)

/* The window's top left tap is at @sample in the words of a @slice, and in its
 * bit @row. */
INLINE Words
find_median (Plane plane, TILE_SPACE const uint *shape,
    TILE_SPACE const uint *slice, int sample, uint row)
{
  const int pitch = words_in_row (plane);
  const int at_once = IS_TALL ? 1 : 32 / plane.taps_y;
  const uint wrapped = (1u << row) - 1;
  const int taps =
      SHAPED ? (int) plane.coefficients->gain.x : plane.taps_x * plane.taps_y;
#if LANES == 4
  const Words pixel = pixel_of (plane, sample);
#else
  const Words pixel =
      pixel_of (plane, AS (VECTOR (uint), sample + samples_from (0)));
#endif
  /* How many of the candidates are greater than the median. */
  Words above = (taps - 1) / 2;
  Words candidates[COLUMNS];
  Words median = 0;

  FOR_EACH_COLUMN (plane, x)
  {
    candidates[x] =
        rotate ((Words) (SHAPED ? shape[x] : (1u << plane.taps_y) - 1),
            row + (pixel + x) * stagger (plane));
  }

  UNROLL_ON_NVIDIA
  for (int bit = SOURCE_BITS - 1; bit >= 0; bit--) {
    TILE_SPACE const uint *from = slice + bit * pitch + sample;
    Words words[COLUMNS];
    Words merged = 0;
    Words counts = 0;

    FOR_EACH_COLUMN (plane, x)
    {
      TILE_SPACE const uint *at = from + x * plane.channels;

      words[x] = LOAD_WORDS (at);
      if (IS_TALL)
        words[x] = (words[x] & ~wrapped) |
            (LOAD_WORDS (at + SOURCE_BITS * pitch) & wrapped);
      merged |= candidates[x] & words[x];
      if ((x + 1) % at_once == 0 || x + 1 == plane.taps_x) {
        counts += count_bits (merged);
        merged = 0;
      }
    }

    const Words ones = total_of (counts);
    const Words if_clear = ones > above ? (Words) 0 : (Words) ~0u;

    above -= ones & if_clear;
    median = 2 * median + 1 + if_clear;
    FOR_EACH_COLUMN (plane, x)
    {
      candidates[x] &= words[x] ^ if_clear;
    }
  }
  return median;
}

/* Returns the medians of the vector at @column and @row of the tile. */
INLINE Lanes
find_medians (Plane plane, TILE_SPACE const uint *shape,
    TILE_SPACE const uint *planes, int column, uint row)
{
  TILE_SPACE const uint *slice =
      planes + row / SLICE_STEP * SOURCE_BITS * words_in_row (plane);
  const int sample =
      (column + halo_quads (plane)) * 4 - plane.taps_x / 2 * plane.channels;
  VECTOR (uint) medians = 0;

#if LANES == 4
  ROLLED
  for (int lane = 0; lane < 4; lane++) {
    medians = medians.yzwx;
    if ((plane.keep >> lane & 1) == 0)
      medians.w =
          find_median (plane, shape, slice, sample + lane, row % SLICE_STEP);
  }
#else
  medians = find_median (plane, shape, slice, sample, row % SLICE_STEP);
#endif
  return as_lanes (CONVERT (VALUE, LANES, medians));
}

/* Adjacent work-items take up to eight quads of a row, and then the next rows.
 * Those rows share their words, so no two loads meet in a bank. */
#define VECTORS_ACROSS (TILE_WIDTH / QUADS_PER_VECTOR)
#define BLOCK_WIDTH LESSER (VECTORS_ACROSS, 8)

INLINE void
filter_tile (PLANE_PARAMETERS, Tile tile)
{
  TILE_SPACE uint *shape = (TILE_SPACE uint *) tile.memory;
  TILE_SPACE uint *planes = shape + MAX_COLUMNS;

  if (tile.phase == 0) {
    if (SHAPED)
      fill_shape (plane, shape);
    fill_planes (PLANE, tile, planes);
    return;
  }

  for (uint task = ITEM; task < VECTORS_ACROSS * TILE_HEIGHT;
       task += GROUP_SIZE) {
    const uint row = task / BLOCK_WIDTH % TILE_HEIGHT;
    const int column = QUADS_PER_VECTOR *
        (task / (BLOCK_WIDTH * TILE_HEIGHT) * BLOCK_WIDTH + task % BLOCK_WIDTH);
    const int quad = tile.left + column;
    const int y = tile.top + row;

    if (quad * 4 < plane.size.x && y < plane.size.y)
      store (plane, quad, y,
          finish (plane, find_medians (plane, shape, planes, column, row),
              fetch (PLANE, quad, y,
                  is_whole (plane, quad, QUADS_PER_VECTOR))));
  }
}
