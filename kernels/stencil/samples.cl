/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The vector types that stencil kernels compute with, and decode() and
 * encode(), which convert them from and to samples in memory. The filters
 * themselves do not depend on the sample format.
 *
 *   SOURCE_BITS     8, 10, 16, or 32 for floats
 *   SOURCE_SHIFT    the position of a 10-bit sample in its 16-bit word
 *   SOURCE_SWAP     the two bytes of a sample are swapped
 *   SOURCE_PACKING  DENSE, TRIPLES or ALTERNATE, described below
 *   TARGET_*        the same four for the output
 *   RANKS           the filter only compares samples
 *   PTX             an NVIDIA GPU's compute capability, such as 90, or 0
 *
 * Values are floats on the scale of the samples, such as 0 to 255. With RANKS
 * they are unsigned integers that sort in the same order as the samples.
 */

/* A quad is four consecutive samples. A vector holds one quad, or four on a
 * CPU, and each of its samples is a lane. */
#if CPU_FAMILY && ITEM_WIDTH >= 4
#define LANES 16
#define REPEAT_QUAD(type, quad) ((VECTOR (type)) (quad, quad, quad, quad))
#else
#define LANES 4
#define REPEAT_QUAD(type, quad) (quad)
#endif
#define QUADS_PER_VECTOR (LANES / 4)
#define VECTOR(type) PASTE (type, LANES)
#define AS(type, value) PASTE (as_, type) (value)

/* The values of SOURCE_PACKING and TARGET_PACKING:
 *   DENSE      every sample of a row belongs to the plane
 *   TRIPLES    a quad is three bytes in memory and one unused lane
 *   ALTERNATE  every second sample of a row belongs to the plane
 */
#define DENSE 0
#define TRIPLES 1
#define ALTERNATE 2

/* The sampler converts to float for free, if no other decoding is needed. */
#define TEXELS_ARE_VALUES \
  (SAMPLE_IMAGE && !RANKS && SOURCE_PACKING == DENSE && !SOURCE_SWAP && \
      (SOURCE_BITS == 8 || SOURCE_BITS == 16))
#define LOADED_BITS (TEXELS_ARE_VALUES ? 32 : SOURCE_BITS)

/* Fetched is a vector as it is loaded, and Coded one as it is stored. A quad of
 * 8-bit or 16-bit samples is kept in 32-bit words, because GPU compilers give
 * each lane of a uchar4 its own register. */
#if LOADED_BITS == 8
#define LOADED uchar
#define LOADED_WORDS uint
#elif LOADED_BITS <= 16
#define LOADED ushort
#define LOADED_WORDS uint2
#else
#define LOADED uint
#define LOADED_WORDS uint4
#endif

#if TARGET_BITS == 8
#define STORED uchar
#define STORED_WORDS uint
#elif TARGET_BITS <= 16
#define STORED ushort
#define STORED_WORDS uint2
#else
#define STORED uint
#define STORED_WORDS uint4
#endif

#if LANES == 4
#define FETCHED LOADED_WORDS
#define CODED STORED_WORDS
#else
#define FETCHED VECTOR (LOADED)
#define CODED VECTOR (STORED)
#endif
typedef FETCHED Fetched;
typedef CODED Coded;

#if !RANKS
#define VALUE float
#define FLAG int
#elif SOURCE_BITS == 32
#define VALUE uint
#define FLAG int
#elif SOURCE_BITS == 8 && CPU_FAMILY
#define VALUE uchar
#define FLAG char
#else
#define VALUE ushort
#define FLAG short
#endif

/* From Hopper on, one instruction compares both halves of a register. */
#define PAIRED (RANKS && SOURCE_BITS < 32 && !CPU_FAMILY && PTX >= 90)
#if PAIRED
#define LANES_TYPE uint2
#else
#define LANES_TYPE VECTOR (VALUE)
#endif
typedef LANES_TYPE Lanes;
typedef VECTOR (VALUE) Values;
typedef VECTOR (int) IntLanes;
#define as_lanes(values) AS (LANES_TYPE, values)
#define as_values(lanes) AS (VECTOR (VALUE), lanes)

/* Access to a vector in an array of values. On a CPU it may be unaligned. */
#if LANES == 4
#define LOAD_LANES(space, from) (*(const space Lanes *) (from))
#define STORE_LANES(space, to, lanes) (*(space Lanes *) (to) = (lanes))
#else
#define LOAD_LANES(space, from) LOAD (space, VALUE, LANES, from)
#define STORE_LANES(space, to, lanes) STORE (space, VALUE, LANES, to, lanes)
#endif

#if PAIRED
#define ON_PAIRS(name, instruction) \
  INLINE Lanes name (Lanes a, Lanes b) \
  { \
    uint low, high; \
    asm(instruction " %0, %1, %2;" : "=r"(low) : "r"(a.x), "r"(b.x)); \
    asm(instruction " %0, %1, %2;" : "=r"(high) : "r"(a.y), "r"(b.y)); \
    return (Lanes) (low, high); \
  }
ON_PAIRS (lesser, "min.u16x2")
ON_PAIRS (greater, "max.u16x2")
#elif RANKS && !CPU_FAMILY
/* With a vector ?: here, Intel's compiler finds the loops too long to
 * unroll. */
#define lesser(a, b) min (a, b)
#define greater(a, b) max (a, b)
#else
INLINE Lanes
lesser (Lanes a, Lanes b)
{
  return a < b ? a : b;
}

INLINE Lanes
greater (Lanes a, Lanes b)
{
  return a > b ? a : b;
}
#endif

/* Returns a mask of the lanes whose index in their quad is set in @places. */
INLINE IntLanes
lanes_at (int places)
{
  const int4 quad = -(((int4) (places) >> (int4) (0, 1, 2, 3)) & 1);

  return REPEAT_QUAD (int, quad);
}

INLINE Lanes
choose (IntLanes where, Lanes there, Lanes elsewhere)
{
#if PAIRED
  const Lanes bits = as_lanes (convert_short4 (where));

  return (there & bits) | (elsewhere & ~bits);
#else
  return CONVERT (FLAG, LANES, where) ? there : elsewhere;
#endif
}

#if LANES == 4
/* Returns the quad that starts @by samples into @a and continues in @b. */
INLINE Lanes
straddling (Lanes a, Lanes b, int by)
{
#if PAIRED
  const uint middle = pick_bytes (a.y, b.x, 0x5432);

  return by == 0 ? a
      : by == 1  ? (Lanes) (pick_bytes (a.x, a.y, 0x5432), middle)
      : by == 2  ? (Lanes) (a.y, b.x)
                 : (Lanes) (middle, pick_bytes (b.x, b.y, 0x5432));
#else
  /* The bits are tested singly, as Oclgrind gets a switch on two bits wrong. */
  const Lanes even = by & 2 ? (Lanes) (a.zw, b.xy) : a;

  return by & 1 ? (Lanes) (even.yzw, by & 2 ? b.z : b.x) : even;
#endif
}
#endif

/* Maps the bits of floats to unsigned integers in the same order, and back. */
#define SIGN_OF(bits) AS (VECTOR (uint), AS (VECTOR (int), bits) >> 31)
#define RANK_OF(bits) ((bits) ^ (SIGN_OF (bits) | 0x80000000u))
#define BITS_OF(rank) ((rank) ^ (~SIGN_OF (rank) | 0x80000000u))

/* Repeats one quad of sample values in every quad of a vector. */
INLINE Lanes
lanes_of (float4 codes)
{
  const VECTOR (float) all = REPEAT_QUAD (float, codes);

#if RANKS && SOURCE_BITS == 32
  return RANK_OF (AS (VECTOR (uint), all));
#else
  return as_lanes (CONVERT (VALUE, LANES, all));
#endif
}

#define DECODES_BY_ADDING (LOADED_BITS == 8 && !RANKS && PTX && !CPU_FAMILY)
#if DECODES_BY_ADDING
/* Puts each byte into the low mantissa bits of the float 2^23. Subtracting 2^23
 * then converts it, and additions are eight times as fast as conversions. */
INLINE Lanes
codes_plus_2_to_the_23 (Fetched fetched)
{
  return as_float4 ((uint4) (pick_bytes (fetched, 0x4b000000, 0x7440),
      pick_bytes (fetched, 0x4b000000, 0x7441),
      pick_bytes (fetched, 0x4b000000, 0x7442),
      pick_bytes (fetched, 0x4b000000, 0x7443)));
}
#endif

INLINE Lanes
decode (Fetched fetched)
{
#if LOADED_BITS == 32 && RANKS
  return RANK_OF (fetched);
#elif LOADED_BITS == 32
  return as_lanes (fetched);
#elif LOADED_BITS == 8 && PAIRED
  return (
      Lanes) (pick_bytes (fetched, 0, 0x4140), pick_bytes (fetched, 0, 0x4342));
#elif DECODES_BY_ADDING
  return codes_plus_2_to_the_23 (fetched) - 0x1p23f;
#elif !RANKS && PTX && !CPU_FAMILY
  const uint2 codes =
      SOURCE_BITS == 10 ? fetched >> SOURCE_SHIFT & 0x3ff03ff : fetched;
  const uint low = SOURCE_SWAP ? 0x7401 : 0x7410;
  const uint high = SOURCE_SWAP ? 0x7423 : 0x7432;

  return as_float4 ((uint4) (pick_bytes (codes.x, 0x4b000000, low),
             pick_bytes (codes.x, 0x4b000000, high),
             pick_bytes (codes.y, 0x4b000000, low),
             pick_bytes (codes.y, 0x4b000000, high))) -
      0x1p23f;
#else
  VECTOR (LOADED) codes = AS (VECTOR (LOADED), fetched);

#if SOURCE_SWAP
  codes = rotate (codes, (VECTOR (ushort)) (8));
#endif
#if SOURCE_BITS == 10
  codes = codes >> SOURCE_SHIFT & (ushort) 1023;
#endif
  return as_lanes (CONVERT (VALUE, LANES, codes));
#endif
}

INLINE Coded
encode (Lanes value)
{
#if TARGET_BITS == 32 && RANKS
  return BITS_OF (value);
#elif TARGET_BITS == 32
  return AS (CODED, value);
#elif TARGET_BITS == 8 && PAIRED
  return pick_bytes (value.x, value.y, 0x6420);
#else
#if RANKS
  VECTOR (STORED) codes = CONVERT (STORED, LANES, as_values (value));
#else
  /* The rounding errors of a mean can take white past 65535. */
  if (TARGET_BITS == 16)
    value = lesser (value, 65535.0f);
  /* Adding 2^23 rounds to even, and leaves the integer in the lowest bits. */
  VECTOR (STORED)
  codes = CONVERT (STORED, LANES, AS (VECTOR (int), value + 0x1p23f));
#endif

#if TARGET_SHIFT
  codes <<= TARGET_SHIFT;
#endif
#if TARGET_SWAP
  codes = rotate (codes, (VECTOR (ushort)) (8));
#endif
  return AS (CODED, codes);
#endif
}
