/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The numbers of a product, and how they are read and written.
 *
 * DATA is the type of A and of the result, WEIGHT that of the packed B, and SUM
 * the one that arithmetic is done in. Quads are four numbers that start on a
 * multiple of their size, or of 16 bytes if that is less.
 */

#if SUM_IS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef SUM Sum;
typedef PASTE (SUM, 4) Sum4;

/* A double4 would promise an alignment of 32 bytes. */
#define LOAD_QUAD(type, from) \
  (sizeof (type) < 8 \
          ? *(global const PASTE (type, 4) *) (from) \
          : (PASTE (type, 4)) (((global const PASTE (type, 2) *) (from))[0], \
                ((global const PASTE (type, 2) *) (from))[1]))
#define STORE_QUAD(type, to, quad) \
  do { \
    if (sizeof (type) < 8) { \
      *(global PASTE (type, 4) *) (to) = (quad); \
    } else { \
      ((global PASTE (type, 2) *) (to))[0] = (quad).lo; \
      ((global PASTE (type, 2) *) (to))[1] = (quad).hi; \
    } \
  } while (0)

/* One access, where vload_half4() may make four. */
INLINE float4
read_halves (global const half *from)
{
  const ushort4 bits = *(global const ushort4 *) from;

  return vload_half4 (0, (const half *) &bits);
}

/* These two take any width of vector, and any alignment. */
#if DATA_IS_HALF
#define READ_VECTOR(n, from) PASTE (vload_half, n) (0, from)
#define WRITE_VECTOR(n, to, sums) PASTE (vstore_half, n) (sums, 0, to)
#else
#if DATA_IS_INTEGER
#define TO_DATA(n, sums) \
  PASTE (PASTE (PASTE (convert_, DATA), n), _sat_rte) (sums)
#else
#define TO_DATA(n, sums) (sums)
#endif
#define READ_VECTOR(n, from) CONVERT (SUM, n, LOAD (global, DATA, n, from))
#define WRITE_VECTOR(n, to, sums) STORE (global, DATA, n, to, TO_DATA (n, sums))
#endif

INLINE Sum
read_one (global const DATA *from)
{
#if DATA_IS_HALF
  return vload_half (0, from);
#else
  return *from;
#endif
}

/* Four numbers, of which those from @count on read as zero. */
INLINE Sum4
read_some (global const DATA *from, int count)
{
  return (Sum4) (count > 0 ? read_one (from) : 0,
      count > 1 ? read_one (from + 1) : 0, count > 2 ? read_one (from + 2) : 0,
      count > 3 ? read_one (from + 3) : 0);
}

/* Four numbers that all lie in a row of A. */
INLINE Sum4
read_four (global const DATA *from)
{
#if !A_ALIGNED
  return READ_VECTOR (4, from);
#elif DATA_IS_HALF
  return read_halves (from);
#else
  return CONVERT (SUM, 4, LOAD_QUAD (DATA, from));
#endif
}

INLINE Sum
read_weight (global const WEIGHT *from)
{
#if WEIGHT_IS_HALF
  return vload_half (0, from);
#else
  return *from;
#endif
}

INLINE Sum4
read_weights (global const WEIGHT *quad)
{
#if WEIGHT_IS_HALF
  return read_halves (quad);
#else
  return LOAD_QUAD (WEIGHT, quad);
#endif
}

INLINE void
write_one (global DATA *to, Sum value)
{
#if DATA_IS_HALF
  vstore_half (value, 0, to);
#else
  *to = TO_DATA (, value);
#endif
}

INLINE void
write_quad (global DATA *to, Sum4 values)
{
#if DATA_IS_HALF
  ushort4 bits;

  vstore_half4 (values, 0, (half *) &bits);
  *(global ushort4 *) to = bits;
#else
  const PASTE (DATA, 4) quad = TO_DATA (4, values);

  STORE_QUAD (DATA, to, quad);
#endif
}

/* What tf32, which ignores the 13 lowest bits, loses of each float. The
 * difference is exact and has an exponent of its own, so it needs no scaling.
 * Half a last place is added, for tf32 to round it. */
INLINE uint4
low_part (uint4 bits)
{
  return as_uint4 (as_float4 (bits) - as_float4 (bits & 0xffffe000)) + 0x1000;
}
