/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Functions that write vectors to a plane, whose rows must be aligned to 4
 * bytes. This file follows sampling.cl. The TARGET_ parameters are described in
 * samples.cl. */

/* Encodes a filter's result. The lanes in plane.keep get the input instead, and
 * those in plane.neutral get black or neutral chroma. */
INLINE Coded
finish (Plane plane, Lanes filtered, Lanes centre)
{
  return encode (choose (lanes_at (plane.keep), centre,
      choose (lanes_at (plane.neutral), lanes_of (plane.coefficients->black),
          filtered)));
}

INLINE global STORED *
target_at (Plane plane, int sample, int y)
{
  return (global STORED *) (plane.to +
      place_of (plane, TARGET_PACKING, sample) * (int) sizeof (STORED) +
      (long) y * plane.to_stride);
}

/* Stores the lanes that are set in the bit mask @wanted, one by one. */
INLINE void
store_some (Plane plane, int quad, int y, Coded coded, uint wanted)
{
  STORED samples[LANES];

  if (TARGET_PACKING == TRIPLES)
    wanted &= 0x7777;
  STORE (private, STORED, LANES, samples, AS (VECTOR (STORED), coded));
  UNROLL_ON_GPU
  for (int i = 0; i < LANES; i++) {
    if (wanted >> i & 1)
      *target_at (plane, quad * 4 + i, y) = samples[i];
  }
}

#define ALL_LANES ((1u << LANES) - 1)

/* Returns a bit mask of the lanes of the vector at @quad that lie in the
 * samples [@start, @end). */
INLINE uint
lanes_between (int quad, int start, int end)
{
  const int skipped = LESSER (GREATER (start - quad * 4, 0), LANES);
  const int count = LESSER (GREATER (end - quad * 4, 0), LANES);

  return ((1u << count) - 1) >> skipped << skipped;
}

INLINE void
store_whole (Plane plane, int quad, int y, Coded coded)
{
  global STORED *to = target_at (plane, quad * 4, y);

#if TARGET_PACKING == TRIPLES && LANES > 4
  STORE (global, uchar, 8, to, coded.s01245689);
  STORE (global, uchar, 4, to + 8, coded.sacde);
#elif TARGET_PACKING != DENSE
  UNROLL
  for (int i = 0; i < LANES; i++)
    store_some (plane, quad, y, coded, 1u << i);
#elif LANES > 4
  STORE (global, STORED, LANES, to, coded);
#elif TARGET_BITS == 8
  *(global uint *) to = coded;
#elif TARGET_BITS <= 16
  STORE (global, uint, 2, to, coded);
#else
  STORE (global, uint, 4, to, coded);
#endif
}

/* Stores the part of a vector that lies inside the plane. */
INLINE void
store (Plane plane, int quad, int y, Coded coded)
{
  if (y >= plane.size.y)
    return;
  if (quad * 4 + LANES <= plane.size.x)
    store_whole (plane, quad, y, coded);
  else if (plane.channels != LANES)
    store_some (plane, quad, y, coded, lanes_between (quad, 0, plane.size.x));
}

typedef uint MAY_ALIAS AnyWord;

/* Stores a block of constant size, which starts at a multiple of its width,
 * with the widest stores possible. With 32-bit stores, each work-item of a GPU
 * would write only part of a memory sector. */
INLINE void
store_block (Plane plane, int quad, int y, const Coded *block, int vectors,
    int rows)
{
#if LANES == 4 && TARGET_PACKING == DENSE
  const int words = vectors * sizeof (STORED);
  const uint alignment = (uint) (size_t) plane.to | plane.to_stride;

  if (y + rows <= plane.size.y && (quad + vectors) * 4 <= plane.size.x &&
      alignment % (LESSER (words, 4) * 4) == 0) {
    UNROLL
    for (int row = 0; row < rows; row++) {
      const AnyWord *from = (const AnyWord *) block + row * words;
      global uint *to = (global uint *) target_at (plane, quad * 4, y + row);

      if (words == 1)
        *to = from[0];
      if (words == 2)
        *(global uint2 *) to = (uint2) (from[0], from[1]);
      UNROLL
      for (int i = 0; i + 3 < words; i += 4)
        *(global uint4 *) (to + i) =
            (uint4) (from[i], from[i + 1], from[i + 2], from[i + 3]);
    }
    return;
  }
#elif LANES == 4 && TARGET_PACKING == TRIPLES
  if (vectors % 4 == 0 && y + rows <= plane.size.y &&
      (quad + vectors) * 4 <= plane.size.x) {
    UNROLL
    for (int i = 0; i < vectors * rows; i += 4) {
      const uchar16 bytes = as_uchar16 (
          (uint4) (block[i], block[i + 1], block[i + 2], block[i + 3]));
      global uint *to = (global uint *) target_at (plane,
          (quad + i % vectors) * 4, y + i / vectors);

      to[0] = as_uint (bytes.s0124);
      to[1] = as_uint (bytes.s5689);
      to[2] = as_uint (bytes.sacde);
    }
    return;
  }
#endif
  UNROLL_ON_GPU
  for (int i = 0; i < vectors * rows; i++)
    store (plane, quad + i % vectors * QUADS_PER_VECTOR, y + i / vectors,
        block[i]);
}
