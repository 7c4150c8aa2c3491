/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Arithmetic on vectors of samples: saturation, square roots, powers and long
 * sums. This file follows samples.cl, which describes its parameters. */

#if !RANKS
/* Each is one instruction on its kind of device. */
#if CPU_FAMILY
#define at_least greater
#define at_most lesser
#else
#define at_least fmax
#define at_most fmin
#endif

/* Clamps to the range of a sample, for filters whose results can leave it. */
INLINE Lanes
saturated (Lanes value)
{
#if TARGET_BITS == 32
  return value;
#else
  return at_most (at_least (value, 0.0f), (1 << TARGET_BITS) - 1);
#endif
}

#if PTX && !CPU_FAMILY
/* The built-in functions spend three more instructions on denormals. */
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

/* exp2() for powers up to 0. PoCL's own is slower. */
INLINE Lanes
two_to_the (Lanes power)
{
  const Lanes limited = greater (power, -125.0f);
  /* The addition leaves the nearest integer in the lowest bits. */
  const Lanes whole = limited + 0x1.8p23f;
  const Lanes x = limited - (whole - 0x1.8p23f);
  const Lanes value = TWO_TO_THE_FRACTION (x);

  return as_lanes (
      AS (VECTOR (uint), value) + (AS (VECTOR (uint), whole) << 23));
}
#else
#define square_root sqrt
#define reciprocal(value) (1.0f / (value))
#define two_to_the exp2
#endif

/* Returns the length of a gradient. The squares can overflow only if the
 * samples are floats. */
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

/* In a sum of a thousand similar terms the rounding errors all have the same
 * sign, and add up to one step of a 16-bit sample. So every few taps the
 * partial sum is moved to a second accumulator, and restarts from zero. */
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
