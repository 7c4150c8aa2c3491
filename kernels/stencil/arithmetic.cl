/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What filters do with values, beyond the operators. Follows samples.cl. */

#if !RANKS
/* For the filters whose results can leave the range of a sample. */
INLINE Lanes
saturated (Lanes value)
{
#if TARGET_BITS == 32
  return value;
#elif CPU_FAMILY
  return lesser (greater (value, 0.0f), (1 << TARGET_BITS) - 1);
#else
  return fmin (fmax (value, 0.0f), (1 << TARGET_BITS) - 1);
#endif
}

#if PTX && !CPU_FAMILY
/* The library's functions take three more instructions, for denormal numbers.
 */
#define WITHOUT_DENORMALS(name, instruction) \
  INLINE Lanes name (Lanes value) \
  { \
    float lanes[4] = { value.x, value.y, value.z, value.w }; \
    UNROLL \
    for (int i = 0; i < 4; i++) \
      asm(instruction ".approx.ftz.f32 %0, %0;" : "+f"(lanes[i])); \
    return (Lanes) (lanes[0], lanes[1], lanes[2], lanes[3]); \
  }
WITHOUT_DENORMALS (square_root, "sqrt")
WITHOUT_DENORMALS (two_to_the, "ex2")
WITHOUT_DENORMALS (reciprocal, "rcp")
#elif CPU_FAMILY
#define square_root sqrt
#define reciprocal(value) (1.0f / (value))

/* To 2e-7, for powers up to 0. PoCL's exp2() is slower. */
INLINE Lanes
two_to_the (Lanes power)
{
  const Lanes limited = greater (power, -125.0f);
  /* This leaves the nearest integer in the lowest bits. */
  const Lanes whole = limited + 0x1.8p23f;
  const Lanes x = limited - (whole - 0x1.8p23f);
  Lanes value = 0.00132186773f * x + 0.00967170723f;

  value = value * x + 0.0555089306f;
  value = value * x + 0.240222379f;
  value = value * x + 0.693146856f;
  value = value * x + 1.0f;
  return as_lanes (
      AS (VECTOR (uint), value) + (AS (VECTOR (uint), whole) << 23));
}
#else
#define square_root sqrt
#define reciprocal(value) (1.0f / (value))
#define two_to_the exp2
#endif

/* The length of a gradient. Only the squares of floats can overflow. */
INLINE Lanes
magnitude (Lanes x, Lanes y)
{
#if SOURCE_BITS == 32
  return hypot (x, y);
#else
  return square_root (x * x + y * y);
#endif
}
#endif

/* A thousand like terms round alike, and lose a code of 16 bits. So such sums
 * are moved aside every few taps, and start again from nothing. */
#define SUMS_ARE_LONG (!RANKS && !FIXED_WINDOW && SOURCE_BITS >= 16)
#define TAPS_PER_PART 16

INLINE void
move_sums (Lanes *from, Lanes *to, int count)
{
  UNROLL
  for (int i = 0; i < count; i++) {
    if (SUMS_ARE_LONG) {
      to[i] += from[i];
      from[i] = 0;
    }
  }
}
