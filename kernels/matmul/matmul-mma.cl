/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The arithmetic of matmul-tensor.cl: one slab of a warp's tile, in float16,
 * float64, tf32 or, with SPLIT_FLOATS, as three products of tf32.
 */

#define ROW_BLOCKS (WARP_HEIGHT / 8)
#define COLUMN_BLOCKS (WARP_WIDTH / 16)

#if SUM_IS_DOUBLE
#define KERNEL_NAME matmul_tensor_float64
#elif DATA_IS_HALF
#define KERNEL_NAME matmul_tensor_float16
#define INSTRUCTION "m16n8k16.row.col.f32.f16.f16.f32"
#else
#if SPLIT_FLOATS
#define KERNEL_NAME matmul_tensor_split
#else
#define KERNEL_NAME matmul_tensor_tf32
#endif
#define INSTRUCTION "m16n8k8.row.col.f32.tf32.tf32.f32"
#endif

/* One step. tf32 ignores the 13 lowest bits of a float. */
INLINE Sum4
multiply_add (uint4 weights, uint2 data, Sum4 sums)
{
  Sum x = sums.x, y = sums.y, z = sums.z, w = sums.w;

#if SUM_IS_DOUBLE
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
      "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(x), "+d"(y), "+d"(z), "+d"(w)
      : "d"(as_double (weights.lo)), "d"(as_double (weights.hi)),
      "d"(as_double (data)));
#else
  asm("mma.sync.aligned." INSTRUCTION
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(x), "+f"(y), "+f"(z), "+f"(w)
      : "r"(weights.x), "r"(weights.y), "r"(weights.z), "r"(weights.w),
      "r"(data.x), "r"(data.y));
#endif
  return (Sum4) (x, y, z, w);
}

#if SPLIT_FLOATS

/* Tensor cores cut their sums off towards zero, which over a long k adds up. So
 * they only sum a slab, small terms first, and the float units add that. */
INLINE void
multiply_slab (Sum4 sums[ROW_BLOCKS][COLUMN_BLOCKS],
    const uint4 weights[COLUMN_BLOCKS][2], const uint4 data[ROW_BLOCKS])
{
  UNROLL
  for (int i = 0; i < ROW_BLOCKS; i++) {
    const uint4 low = low_part (data[i]);

    UNROLL
    for (int j = 0; j < COLUMN_BLOCKS; j++) {
      Sum4 slab = 0;

      slab = multiply_add (weights[j][0], low.lo, slab);
      slab = multiply_add (weights[j][1], low.hi, slab);
      slab = multiply_add (low_part (weights[j][0]), data[i].lo, slab);
      slab = multiply_add (low_part (weights[j][1]), data[i].hi, slab);
      slab = multiply_add (weights[j][0], data[i].lo, slab);
      sums[i][j] += multiply_add (weights[j][1], data[i].hi, slab);
    }
  }
}

#else

INLINE uint
round_one (uint bits)
{
#if !SUM_IS_DOUBLE && !DATA_IS_HALF && PTX >= 90
  asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(bits) : "f"(as_float (bits)));
#elif !SUM_IS_DOUBLE && !DATA_IS_HALF
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(as_float (bits)));
#endif
  return bits;
}

INLINE uint4
rounded (uint4 bits)
{
  return (uint4) (round_one (bits.x), round_one (bits.y), round_one (bits.z),
      round_one (bits.w));
}

INLINE void
multiply_slab (Sum4 sums[ROW_BLOCKS][COLUMN_BLOCKS],
    const uint4 weights[COLUMN_BLOCKS][2], const uint4 data[ROW_BLOCKS])
{
  UNROLL
  for (int step = 0; step < 2; step++) {
    UNROLL
    for (int i = 0; i < ROW_BLOCKS; i++) {
      const uint4 word = rounded (data[i]);

      UNROLL
      for (int j = 0; j < COLUMN_BLOCKS; j++)
        sums[i][j] = multiply_add (weights[j][step],
            step == 0 ? word.lo : word.hi, sums[i][j]);
    }
  }
}

#endif
