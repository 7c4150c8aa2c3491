/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The values that stencils compute with, and how samples are coded in memory.
 * Nothing else in a stencil knows the type of a sample.
 *
 * SOURCE_BITS is 8, 10, 16, or 32 for floats. SOURCE_SHIFT places ten bits in
 * their sixteen, and SOURCE_SWAP exchanges the bytes. TARGET_ has the same.
 *
 * Values are floats in code units. With RANKS they are unsigned integers in the
 * order of the samples, for filters that only compare. PTX is the compute
 * capability of an NVIDIA GPU, as in 90, or 0.
 */

/* Four consecutive samples are a quad, and a vector is one quad or four. */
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

/* SOURCE_PACKING and TARGET_PACKING: every sample of a row belongs to the
 * plane; a quad is three bytes and a spare lane; or every second one does. */
#define DENSE 0
#define TRIPLES 1
#define ALTERNATE 2

/* The sampler converts to float at no cost, where that is all it takes. */
#define TEXELS_ARE_VALUES \
  (SAMPLE_IMAGE && !RANKS && SOURCE_PACKING == DENSE && !SOURCE_SWAP && \
      (SOURCE_BITS == 8 || SOURCE_BITS == 16))
#define LOADED_BITS (TEXELS_ARE_VALUES ? 32 : SOURCE_BITS)

/* A vector between memory and arithmetic. A narrow quad is kept as words, since
 * a GPU's compiler gives each lane of a uchar4 a register. */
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

/* Vectors in a line of values, where processors do not keep them aligned. */
#if LANES == 4
#define LOAD_LANES(space, from) (*(const space Lanes *) (from))
#define STORE_LANES(space, to, lanes) (*(space Lanes *) (to) = (lanes))
#else
#define LOAD_LANES(space, from) LOAD (space, VALUE, LANES, from)
#define STORE_LANES(space, to, lanes) STORE (space, VALUE, LANES, to, lanes)
#endif

#if PTX && !CPU_FAMILY
/* Each digit of @choice picks one of the eight bytes. */
INLINE uint
pick_bytes (uint low, uint high, uint choice)
{
  uint picked;

  asm("prmt.b32 %0, %1, %2, %3;"
      : "=r"(picked)
      : "r"(low), "r"(high), "r"(choice));
  return picked;
}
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
/* To Intel's compiler a choice of vectors looks too long to unroll. */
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

/* All bits set in the lanes whose place in their quad is a bit of @places. */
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
/* The quad that starts @by samples into @a, and goes on in @b. */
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
  /* Bit by bit, since Oclgrind gets a switch on two bits wrong. */
  const Lanes even = by & 2 ? (Lanes) (a.zw, b.xy) : a;

  return by & 1 ? (Lanes) (even.yzw, by & 2 ? b.z : b.x) : even;
#endif
}
#endif

/* The ranks of floats: their bits, with the negative ones turned around. */
#define SIGN_OF(bits) AS (VECTOR (uint), AS (VECTOR (int), bits) >> 31)
#define RANK_OF(bits) ((bits) ^ (SIGN_OF (bits) | 0x80000000u))
#define BITS_OF(rank) ((rank) ^ (~SIGN_OF (rank) | 0x80000000u))

/* One quad of code values, in every quad of a vector. */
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
/* Each byte becomes the end of 2^23. Conversions run at an eighth of the rate
 * of additions. */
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
