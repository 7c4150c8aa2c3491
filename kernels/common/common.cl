/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opens every program.
 *
 * The plan supplies TILE_WIDTH, TILE_HEIGHT, ITEM_WIDTH, ITEM_HEIGHT,
 * GROUP_SIZE, SPILL and CPU_FAMILY, and each operation adds macros of its own.
 * A work-group is always one row of GROUP_SIZE work-items, which kernels fold
 * as they need, so that devices with limits like 1024x1x1 run the same code.
 */

#define KERNEL \
  kernel __attribute__ ((reqd_work_group_size (GROUP_SIZE, 1, 1))) void
#define INLINE static inline __attribute__ ((always_inline))
#define UNROLL _Pragma ("unroll")
#define UNROLL_FEW _Pragma ("unroll 4")
#define UNROLL_SOME _Pragma ("unroll 16")
#define ROLLED _Pragma ("unroll 1")
/* A GPU keeps an array in registers only if its indices are constants. On a
 * CPU, the loop costs little and compiles much faster. */
#if CPU_FAMILY
#define UNROLL_ON_GPU ROLLED
#else
#define UNROLL_ON_GPU UNROLL
#endif

/* For a type through which memory of another type is reached. Clang takes that
 * for granted of bytes and of vectors, but reorders a short and an int. */
#ifdef __clang__
#define MAY_ALIAS __attribute__ ((may_alias))
#else
#define MAY_ALIAS
#endif

#define PASTE_TOKENS(a, b) a##b
#define PASTE(a, b) PASTE_TOKENS (a, b)
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

/* Long work is cut into launches by a global offset, which group ids miss. */
#define TILE_COLUMN \
  ((uint) (get_global_offset (0) / GROUP_SIZE + get_group_id (0)))
#define TILE_ROW ((uint) get_global_id (1))
/* For a grid from gst_cl_grid_fold(), whose last row may be too long. */
#define FOLDED_TILE ((long) TILE_ROW << 20 | TILE_COLUMN)
#define BATCH_ENTRY ((long) get_global_id (2))
#define ITEM ((uint) get_local_id (0))

/* Vector accesses at any alignment, and conversions. PoCL's library versions
 * work lane by lane, where Clang's own forms are single instructions. */
#if CPU_FAMILY && defined(__clang__)
#define LOOSE(space, type, n) \
  space struct __attribute__ ((packed, may_alias)) \
  { \
    PASTE (type, n) value; \
  }
#define LOAD(space, type, n, from) \
  (((const LOOSE (space, type, n) *) (from))->value)
#define STORE(space, type, n, to, vector) \
  (((LOOSE (space, type, n) *) (to))->value = (vector))
#define CONVERT(type, n, vector) \
  __builtin_convertvector(vector, PASTE (type, n))
#else
#define LOAD(space, type, n, from) \
  PASTE (vload, n) (0, (const space type *) (from))
#define STORE(space, type, n, to, vector) \
  PASTE (vstore, n) (vector, 0, (space type *) (to))
#define CONVERT(type, n, vector) PASTE (PASTE (convert_, type), n) (vector)
#endif

/* For a CPU's cache. OpenCL's own prefetch() does nothing on PoCL. */
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define PREFETCH(address) __builtin_prefetch ((const void *) (size_t) (address))
#else
#define PREFETCH(address)
#endif

/* exp2() from -0.5 to 0.5, accurate to 2e-7. */
#define TWO_TO_THE_FRACTION(x) \
  (((((0.00132186773f * (x) + 0.00967170723f) * (x) + 0.0555089306f) * (x) + \
        0.240222379f) * \
           (x) + \
       0.693146856f) * \
          (x) + \
      1.0f)

/* An operation that has inline PTX sets PTX to the compute capability. */
#if PTX && !CPU_FAMILY
/* Each hex digit of @choice selects one of the eight bytes of @low and
 * @high. */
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
