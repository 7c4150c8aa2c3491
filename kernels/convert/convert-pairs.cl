/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Loads and stores runs of pixel pairs.
 *
 * In every format, two neighbouring pixels are a whole number of samples in
 * each plane. A Pair holds those of one plane. On a CPU, each lane is another
 * pair. On a GPU, a run is two Pairs.
 */

typedef struct
{
  Words words[4];
} Pair;

#if LANES == 1
#define RUN_PAIRS 2
#else
#define RUN_PAIRS 1
#endif
#define RUN_WIDTH (2 * RUN_PAIRS * LANES)

/* The bytes that each word holds, for a pair of @bytes. */
#define WORD_BYTES(bytes) ((bytes) == 6 ? 2 : LESSER (bytes, 4))

/* Where in its pair the sample of the even or the @odd pixel lies. */
#define BYTE_IN_PAIR(side, channel, odd) \
  ((FIRST_OF (side, channel) + (odd) *STEP_OF (side, channel)) * side##_BYTES)

INLINE Lanes
get_sample (const Job *job, const Pair *pair, int channel, int odd)
{
  const int size = WORD_BYTES (PAIR_BYTES (SOURCE, PLANE_OF (SOURCE, channel)));
  const int byte = BYTE_IN_PAIR (SOURCE, channel, odd);

  return unpack (job, pair->words[byte / size], byte % size);
}

/* @pair starts as zeros. */
INLINE void
put_sample (Pair *pair, int channel, int odd, Words code)
{
  const int size = WORD_BYTES (PAIR_BYTES (TARGET, PLANE_OF (TARGET, channel)));
  const int byte = BYTE_IN_PAIR (TARGET, channel, odd);

  pair->words[byte / size] += pack (code, byte % size);
}

#if LANES == 1
/* A GPU moves a run in the widest accesses that fit it, and needs that
 * alignment for them. */
#define RUN_ALIGNMENT(bytes) ((bytes) == 6 ? 4 : LESSER (2 * (bytes), 16))

/* Reads @count aligned bytes: 1, 2, 4, 8, 12, 16 or 32. */
INLINE void
load_words (global const uchar *from, int count, uint *words)
{
  UNROLL
  for (int i = 0; i < 8; i++) {
    if (count >= 16 && 4 * i < count) {
      const uint4 four = ((global const uint4 *) from)[i / 4];
      const uint2 two = i & 2 ? four.hi : four.lo;

      words[i] = i & 1 ? two.y : two.x;
    } else if (count == 8 && i < 2) {
      const uint2 two = *(global const uint2 *) from;

      words[i] = i & 1 ? two.y : two.x;
    } else if ((count <= 4 || count == 12) && 4 * i < count) {
      words[i] = load_bytes (from + 4 * i, LESSER (count, 4));
    }
  }
}

INLINE void
load_run (global const uchar *from, int bytes, Pair *run)
{
  const int size = WORD_BYTES (bytes);
  uint words[8];

  load_words (from, RUN_PAIRS * bytes, words);
  UNROLL
  for (int i = 0; i < 8; i++) {
    const int byte = i / 4 * bytes + i % 4 * size;

    if (i % 4 * size < bytes)
      run[i / 4].words[i % 4] = words[byte / 4] >> 8 * (byte % 4);
  }
}

/* Loads the pair beside an aligned run. */
INLINE Pair
load_pair (global const uchar *from, int bytes)
{
  Pair pair = { { 0 } };

  if (bytes != 6) {
    load_words (from, bytes, pair.words);
    return pair;
  }
  UNROLL
  for (int i = 0; i < 3; i++)
    pair.words[i] = load_bytes (from + 2 * i, 2);
  return pair;
}

/* Loads pair @index of a row at any alignment. If the row ends after one pixel
 * of it, that pixel is repeated. */
INLINE Pair
gather_pair (global const uchar *row, int row_bytes, int index, int bytes)
{
  const int size = WORD_BYTES (bytes);
  Pair pair = { { 0 } };

  UNROLL
  for (int i = 0; i < 8; i++) {
    const int byte = i * SOURCE_UNIT;
    const int at = index * bytes + byte;

    if (byte < bytes)
      pair.words[byte / size] |=
          load_bytes (row + (at < row_bytes ? at : at - bytes / 2), SOURCE_UNIT)
          << 8 * (byte % size);
  }
  return pair;
}

INLINE void
store_run (global uchar *to, int bytes, const Pair *run)
{
  const int size = WORD_BYTES (bytes);
  const int count = RUN_PAIRS * bytes;
  uint words[8] = { 0 };

  UNROLL
  for (int i = 0; i < 8; i++) {
    const int byte = i / 4 * bytes + i % 4 * size;

    if (i % 4 * size < bytes)
      words[byte / 4] |= (run[i / 4].words[i % 4] & ~0U >> (32 - 8 * size))
          << 8 * (byte % 4);
  }

  UNROLL
  for (int i = 0; i < 8; i++) {
    if (count >= 16 && i % 4 == 0 && 4 * i < count)
      ((global uint4 *) to)[i / 4] =
          (uint4) (words[i], words[i + 1], words[i + 2], words[i + 3]);
    else if (count == 8 && i == 0)
      *(global uint2 *) to = (uint2) (words[0], words[1]);
    else if ((count <= 4 || count == 12) && 4 * i < count)
      store_bytes (to + 4 * i, LESSER (count, 4), words[i]);
  }
}

/* Stores at most @room bytes of a run, at any alignment. */
INLINE void
scatter_run (global uchar *to, int room, int bytes, const Pair *run)
{
  const int size = WORD_BYTES (bytes);

  UNROLL
  for (int i = 0; i < 16; i++) {
    const int byte = i % 8 * TARGET_UNIT;
    const int at = i / 8 * bytes + byte;

    if (byte < bytes && at < room)
      store_bytes (to + at, TARGET_UNIT,
          run[i / 8].words[byte / size] >> 8 * (byte % size));
  }
}
#else
/* Eight words at any address. vload8() of words would need them aligned. */
#ifdef __clang__
#define LOAD_WORDS(space, from) LOAD (space, uint, 8, from)
#define STORE_WORDS(space, to, words) STORE (space, uint, 8, to, words)
#else
#define LOAD_WORDS(space, from) \
  ((uint8) (as_uint4 (vload16 (0, from)), as_uint4 (vload16 (1, from))))
#define STORE_WORDS(space, to, words) \
  (vstore16 (as_uchar16 ((words).lo), 0, to), \
      vstore16 (as_uchar16 ((words).hi), 1, to))
#endif

#define EVERY_THIRD(a, b, first) \
  CONVERT (uint, 8, \
      (first) == 0       ? (ushort8) (a.s0369, a.scf, b.s25) \
          : (first) == 1 ? (ushort8) (a.s147a, a.sd, b.s036) \
                         : (ushort8) (a.s258b, a.se, b.s147))

typedef struct
{
  uint8 lo;
  uint8 hi;
} Halves;

/* The result is not a uint16, which AVX-512 would join and then split again. */
INLINE Halves
interleave (uint8 even, uint8 odd)
{
  /* In these two steps, each is one instruction of AVX2. */
  const ulong4 low = as_ulong4 ((uint8) (even.s0, odd.s0, even.s1, odd.s1,
      even.s4, odd.s4, even.s5, odd.s5));
  const ulong4 high = as_ulong4 ((uint8) (even.s2, odd.s2, even.s3, odd.s3,
      even.s6, odd.s6, even.s7, odd.s7));

  return (Halves){ as_uint8 ((ulong4) (low.lo, high.lo)),
    as_uint8 ((ulong4) (low.hi, high.hi)) };
}

/* A run at the edge of the frame goes through private memory, so there is a
 * version for each address space. */
#define DEFINE_RUN_ACCESS(space) \
  INLINE Pair load_run_##space (space const uchar *from, int bytes) \
  { \
    Pair run; \
    if (bytes == 1) { \
      run.words[0] = CONVERT (uint, 8, LOAD (space, uchar, 8, from)); \
    } else if (bytes == 2) { \
      run.words[0] = \
          CONVERT (uint, 8, as_ushort8 (LOAD (space, uchar, 16, from))); \
    } else if (bytes == 4) { \
      run.words[0] = LOAD_WORDS (space, from); \
    } else if (bytes == 6) { \
      const ushort16 a = as_ushort16 (LOAD_WORDS (space, from)); \
      const ushort8 b = as_ushort8 (LOAD (space, uchar, 16, from + 32)); \
      run.words[0] = EVERY_THIRD (a, b, 0); \
      run.words[1] = EVERY_THIRD (a, b, 1); \
      run.words[2] = EVERY_THIRD (a, b, 2); \
    } else { \
      const uint16 a = \
          (uint16) (LOAD_WORDS (space, from), LOAD_WORDS (space, from + 32)); \
      run.words[0] = a.even; \
      run.words[1] = a.odd; \
      if (bytes == 16) { \
        const uint16 b = (uint16) (LOAD_WORDS (space, from + 64), \
            LOAD_WORDS (space, from + 96)); \
        run = \
            (Pair){ { (uint8) (a.s048c, b.s048c), (uint8) (a.s159d, b.s159d), \
                (uint8) (a.s26ae, b.s26ae), (uint8) (a.s37bf, b.s37bf) } }; \
      } \
    } \
    return run; \
  } \
\
  INLINE void store_run_##space (space uchar *to, int bytes, const Pair *run) \
  { \
    const Words *words = run->words; \
    const ushort8 a = CONVERT (ushort, 8, words[0]); \
    if (bytes == 1) { \
      STORE (space, uchar, 8, to, CONVERT (uchar, 8, words[0])); \
    } else if (bytes == 2) { \
      STORE (space, uchar, 16, to, as_uchar16 (a)); \
    } else if (bytes == 4) { \
      STORE_WORDS (space, to, words[0]); \
    } else if (bytes == 6) { \
      const ushort8 b = CONVERT (ushort, 8, words[1]); \
      const ushort8 c = CONVERT (ushort, 8, words[2]); \
      STORE_WORDS (space, to, \
          as_uint8 ((ushort16) (a.s0, b.s0, c.s0, a.s1, b.s1, c.s1, a.s2, \
              b.s2, c.s2, a.s3, b.s3, c.s3, a.s4, b.s4, c.s4, a.s5))); \
      STORE (space, uchar, 16, to + 32, \
          as_uchar16 ( \
              (ushort8) (b.s5, c.s5, a.s6, b.s6, c.s6, a.s7, b.s7, c.s7))); \
    } else if (bytes == 8) { \
      const Halves both = interleave (words[0], words[1]); \
      STORE_WORDS (space, to, both.lo); \
      STORE_WORDS (space, to + 32, both.hi); \
    } else { \
      const Halves even = interleave (words[0], words[2]); \
      const Halves odd = interleave (words[1], words[3]); \
      STORE_WORDS (space, to, interleave (even.lo, odd.lo).lo); \
      STORE_WORDS (space, to + 32, interleave (even.lo, odd.lo).hi); \
      STORE_WORDS (space, to + 64, interleave (even.hi, odd.hi).lo); \
      STORE_WORDS (space, to + 96, interleave (even.hi, odd.hi).hi); \
    } \
  }
DEFINE_RUN_ACCESS (global)
DEFINE_RUN_ACCESS (private)

INLINE void
scatter_run (global uchar *to, int room, int bytes, const Pair *run)
{
  uchar staged[LANES * 16];

  store_run_private (staged, bytes, run);
  ROLLED
  for (int i = 0; i < min (room, LANES * bytes); i++)
    to[i] = staged[i];
}

#define RUN_ALIGNMENT(bytes) 1
#define PREFETCH_DISTANCE 1024

INLINE void
store_run (global uchar *to, int bytes, const Pair *run)
{
  PREFETCH (to + PREFETCH_DISTANCE);
  store_run_global (to, bytes, run);
}
#endif

/* Stores the @run that starts at pixel @x, as far as it lies within @plane. A
 * CPU may know that it @is_inside. */
INLINE void
store_pairs (const Job *job, int plane, int x, int row, bool is_inside,
    const Pair *run)
{
  const int bytes = PAIR_BYTES (TARGET, plane);
  const int start = (x >> 1) * bytes;
  const int room = job->target.row_bytes[plane] - start;
  global uchar *to = target_row (job, plane, row) + start;

  if (!is_inside && row >= job->target.rows[plane])
    return;
  if (is_inside ||
      (room >= RUN_WIDTH / 2 * bytes &&
          is_aligned (&job->target, plane, RUN_ALIGNMENT (bytes))))
    store_run (to, bytes, run);
  else
    scatter_run (to, room, bytes, run);
}
