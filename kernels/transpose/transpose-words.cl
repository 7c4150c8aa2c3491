/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How GPU kernels reach global memory: in whole, aligned words, however narrow
 * the elements are, so that the accesses of neighbouring work-items fill
 * sectors.
 *
 * A kernel gathers words, rearranges them in registers, and builds its tile of
 * the output in local memory. scatter() then writes that out row by row.
 *
 * WORD_SIZE is 4 or 8. With LOOSE_SOURCE or LOOSE_TARGET, rows on that side may
 * start inside a word, which then has 4 bytes. STRIDE is int if that holds the
 * strides, since the address of a row then takes one instruction.
 *
 * A sector that two groups each write part of is slow. So where the output's
 * rows start inside sectors, tiles share TILE_OVERLAP columns, a sector's
 * worth, and the two tiles split each row at the sector boundary within those.
 */

#if WORD_SIZE == 8
typedef ulong Word;
#else
typedef uint Word;
#endif

/* The fewest elements that are a whole number of words, and those words. */
#define RUN(size) ((size) % WORD_SIZE == 0 ? 1 : (size) % 2 == 0 ? 2 : 4)
#define RUN_WORDS(size) (RUN (size) * (size) / WORD_SIZE)
#define OF_BOTH_SIZES(pick, figure) \
  pick (figure (ELEMENT_SIZE), figure (LATER_SIZE))
#define SHORTEST_RUN OF_BOTH_SIZES (LESSER, RUN)
#define MOST_RUN_WORDS OF_BOTH_SIZES (GREATER, RUN_WORDS)

#define OVERLAP_BYTES (TILE_OVERLAP * ELEMENT_SIZE)
#define ROW_WORDS (TILE_WIDTH * ELEMENT_SIZE / WORD_SIZE)

/* Neighbouring work-items fill rows that are @run apart. A spare word after
 * that many rows puts their words in different banks. */
#define ROW_START(row, row_words, run) ((row) * (row_words) + (row) / (run))

/* Job @step * GROUP_SIZE + ITEM of a grid that is @across wide, in a form that
 * shows the compiler which of the two is the same in every step. */
INLINE int
job_x (uint step, uint across)
{
  if (GROUP_SIZE % across == 0)
    return ITEM % across;
  if (across % GROUP_SIZE == 0)
    return step * GROUP_SIZE % across + ITEM;
  return (step * GROUP_SIZE + ITEM) % across;
}

INLINE int
job_y (uint step, uint across)
{
  if (GROUP_SIZE % across == 0)
    return step * (GROUP_SIZE / across) + ITEM / across;
  return (step * GROUP_SIZE + (across % GROUP_SIZE == 0 ? 0 : ITEM)) / across;
}

/* Shares such a grid among the work-items. The steps are unrolled and have no
 * branch, so that all of a work-item's loads are in flight together. */
#define FOR_EACH_JOB(x, y, across, down) \
  UNROLL_SOME \
  for (int step = 0, x = job_x (0, across), y = job_y (0, across); \
       step < ((across) * (down) + GROUP_SIZE - 1) / GROUP_SIZE; \
       step++, x = job_x (step, across), y = job_y (step, across)) \
    if ((across) * (down) % GROUP_SIZE == 0 || y < (down))

/* The word that starts @skew bytes into @first and ends in @second. */
INLINE Word
straddle (Word first, Word second, uint skew)
{
#ifdef __ENDIAN_LITTLE__
  return (uint) (upsample ((uint) second, (uint) first) >> 8 * skew);
#else
  return (uint) (upsample ((uint) first, (uint) second) << 8 * skew >> 32);
#endif
}

/* Reads @count words from byte @at of the @length bytes that start @row rows
 * after @origin. What lies outside those reads as garbage, from a word that
 * holds one of them. */
INLINE void
load_words (Word *words, uint count, Plane plane, long origin, int row,
    int length, int at)
{
  const long down = (long) row * (STRIDE) plane.src_stride;
  const int lead = LOOSE_SOURCE ? (int) (origin + down) & (WORD_SIZE - 1) : 0;
  const int skew = LOOSE_SOURCE ? (lead + at) & (WORD_SIZE - 1) : 0;
  const int last = (lead + length - 1) & -WORD_SIZE;
  Word before = 0;

  UNROLL
  for (int i = 0; i < (int) count + LOOSE_SOURCE; i++) {
    const int wanted = lead + at - skew + i * WORD_SIZE;
    const int along = min (MIRROR ? max (wanted, 0) : wanted, last) - lead;
    const Word word =
        *(global const Word *) (plane.src + origin + along + down);

    if (!LOOSE_SOURCE)
      words[i] = word;
    else if (i > 0)
      words[i - 1] = straddle (before, word, skew);
    before = word;
  }
}

/* Where byte @at of a rearranged block was. */
INLINE uint
origin_of (uint at, uint rows, uint columns, uint size)
{
  const uint element = at / size;

  return size *
      (MIRROR ? columns - 1 - element
              : element % rows * columns + element / rows) +
      at % size;
}

INLINE uchar
byte_at (const Word *words, uint at)
{
  const uchar4 bytes = as_uchar4 ((uint) words[at / 4]);
  const uchar2 pair = at % 4 < 2 ? bytes.lo : bytes.hi;

  return at % 2 == 0 ? pair.s0 : pair.s1;
}

/* Transposes @rows by @columns elements in registers, or with one row and
 * MIRROR reverses them. Every index is a constant once this is unrolled. */
INLINE void
rearrange (Word *to, const Word *from, uint rows, uint columns, uint size)
{
#define ORIGIN(byte) origin_of ((byte) + WORD_SIZE * word, rows, columns, size)
  UNROLL
  for (uint word = 0; word < rows * columns * size / WORD_SIZE; word++) {
    if (size % WORD_SIZE == 0)
      to[word] = from[ORIGIN (0) / WORD_SIZE];
    else
      to[word] = as_uint (
          (uchar4) (byte_at (from, ORIGIN (0)), byte_at (from, ORIGIN (1)),
              byte_at (from, ORIGIN (2)), byte_at (from, ORIGIN (3))));
  }
}

/* The part of a group's tile that lies inside the output, in elements. */
typedef struct
{
  long left;
  long top;
  int columns;
  int rows;
} Extent;

INLINE Extent
extent_of (Plane plane, uint size)
{
  const long left = (long) TILE_COLUMN * (TILE_WIDTH_FOR (size) - TILE_OVERLAP);
  const long top = (long) TILE_ROW * TILE_HEIGHT;
  const Extent extent = { left, top,
    (int) min (plane.dst_width - left, (long) TILE_WIDTH_FOR (size)),
    (int) min (plane.dst_height - top, (long) TILE_HEIGHT) };

  return extent;
}

/* The grid covers the largest plane, so it overshoots the others. */
INLINE bool
is_inside (Extent extent)
{
  return !MANY_PLANES || (extent.columns > 0 && extent.rows > 0);
}

/* Writes the first @length bytes of the first @rows rows of @tile to @offset.
 * @row_words, @tile_rows and @run describe the whole tile. */
INLINE void
scatter (Plane plane, long offset, int length, int rows, local const Word *tile,
    uint row_words, uint tile_rows, uint run)
{
  const bool is_first = TILE_OVERLAP == 0 || TILE_COLUMN == 0;
  const bool is_last = TILE_OVERLAP == 0 ||
      (long) TILE_COLUMN * (TILE_WIDTH - TILE_OVERLAP) + TILE_WIDTH >=
          plane.dst_width;

  FOR_EACH_JOB (x, y, row_words, tile_rows)
  {
    const long down = (long) y * (STRIDE) plane.dst_stride;
    const long start = offset + down;
    const uint to_word = LOOSE_TARGET ? -(uint) start % WORD_SIZE : 0;
    /* A plain & becomes 5-bit arithmetic, which Oclgrind lets overflow. */
    const uint to_sector =
        bitselect (0U, -(uint) start, (uint) OVERLAP_BYTES - 1);
    const uint at = (is_first ? to_word : to_sector) + x * WORD_SIZE;
    const uint end = is_last ? length : length - OVERLAP_BYTES + to_sector;
    local const Word *from =
        tile + ROW_START (y, row_words, run) + at / WORD_SIZE;

    if (y < rows && at + WORD_SIZE <= end)
      *(global Word *) (plane.dst + offset + at + down) =
          LOOSE_TARGET ? straddle (from[0], from[1], to_word) : from[0];
  }

  if (ELEMENT_SIZE % WORD_SIZE == 0 || !(is_first || is_last) ||
      (!LOOSE_TARGET && length % WORD_SIZE == 0))
    return;

  /* Up to three bytes at each end of a row share a word with other data. */
  for (uint i = ITEM; i < rows * 8; i += GROUP_SIZE) {
    const int y = i / 8;
    const long start = offset + (long) y * plane.dst_stride;
    const int head = LOOSE_TARGET ? min ((int) (-start & 3), length) : 0;
    const bool at_head = i % 8 < 4;
    const int at = (at_head ? 0 : head + ((length - head) & -4)) + i % 4;

    if (at_head ? is_first && at < head : is_last && at < length)
      plane.dst[start + at] =
          ((local const uchar *) (tile + ROW_START (y, row_words, run)))[at];
  }
}

/* The same for a tile of TILE_WIDTH by TILE_HEIGHT. */
INLINE void
scatter_tile (Plane plane, Extent extent, uint size, local const Word *tile,
    uint run)
{
  scatter (plane,
      plane.dst_offset + extent.top * plane.dst_stride + extent.left * size,
      extent.columns * size, extent.rows, tile, ROW_WORDS, TILE_HEIGHT, run);
}
