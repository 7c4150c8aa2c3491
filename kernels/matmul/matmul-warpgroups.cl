/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A product on Hopper's tensor cores, in float16, tf32 or, with SPLIT_FLOATS,
 * as three products of tf32. A work-group is two warpgroups of 128 work-items,
 * and computes a tile of 128 columns. Each takes blocks of 64 rows.
 *
 * They walk along k in slabs of 64 bytes. a goes straight to registers,
 * K_STEP numbers ahead. In a sum k may come in any order, so a lane simply
 * takes one 16-byte word of a row. b is packed to match, as the instruction
 * reads it from local memory: four chunks, each with a word for every column,
 * whose part i belongs with lane i. Its columns interleave so that a lane ends
 * with quads of c. Split floats have a slab of low parts after each slab.
 *
 * The copy engine brings those slabs into a ring of STAGES stages. The
 * warps never wait for each other: the last to leave a stage refills it. Rows
 * of a are whole words.
 */

/* OpenCL C can only be built for sm_90, so the instructions of sm_90a hide in
 * comments, and the host builds the program again without this mark. */
#define SM_90A "//sm_90a "

#define BLOCKS (TILE_HEIGHT / 128)
#define WARPS (GROUP_SIZE / 32)
#define WORD (16 / (int) sizeof (DATA))
#define SLAB (4 * WORD)
#define AHEAD (K_STEP / SLAB)
#define CHUNK_SIZE (TILE_WIDTH * 16)
#define STAGE_SIZE (4 * CHUNK_SIZE * (1 + SPLIT_FLOATS))

#if DATA_IS_HALF
#define KERNEL_NAME matmul_warpgroups_float16
#define INSTRUCTION "m64n128k16.f32.f16.f16"
#define MODIFIERS "1, 1, 0"
#else
#if SPLIT_FLOATS
#define KERNEL_NAME matmul_warpgroups_split
#else
#define KERNEL_NAME matmul_warpgroups_tf32
#endif
#define INSTRUCTION "m64n128k8.f32.tf32.tf32"
#define MODIFIERS "1, 1"
#endif

/* clang-format off */
#define SUMS_TEXT \
  "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12," \
  "%13, %14, %15, %16, %17, %18, %19, %20, %21, %22, %23, %24, %25," \
  "%26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38," \
  "%39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, %51," \
  "%52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define EIGHT(s) \
  "+f" ((s)[0]), "+f" ((s)[1]), "+f" ((s)[2]), "+f" ((s)[3]), \
  "+f" ((s)[4]), "+f" ((s)[5]), "+f" ((s)[6]), "+f" ((s)[7])
#define SUMS(s) \
  EIGHT (s), EIGHT (s + 8), EIGHT (s + 16), EIGHT (s + 24), \
  EIGHT (s + 32), EIGHT (s + 40), EIGHT (s + 48), EIGHT (s + 56)

/* Starts one step of 32 bytes, on two chunks from @address on. The descriptor
 * has the distances between chunks and between groups of eight columns. */
INLINE void
start_step (float sums[64], uint4 data, uint address, uint adds)
{
  const ulong descriptor = upsample (128U / 16, CHUNK_SIZE / 16 << 16 | address / 16);

  asm volatile (SM_90A "{ .reg .pred adds; setp.ne.u32 adds, %69, 0; "
      "wgmma.mma_async.sync.aligned." INSTRUCTION " {" SUMS_TEXT "}, "
      "{%64, %65, %66, %67}, %68, adds, " MODIFIERS "; }"
      : SUMS (sums)
      : "r" (data.x), "r" (data.y), "r" (data.z), "r" (data.w),
        "l" (descriptor), "r" (adds));
}

#define OPEN_STEPS() asm volatile (SM_90A "wgmma.fence.sync.aligned;")
#define CLOSE_STEPS() asm volatile (SM_90A "wgmma.commit_group.sync.aligned;")
#define WAIT_FOR_STEPS(pending) \
  asm volatile (SM_90A "wgmma.wait_group.sync.aligned " #pending ";" ::: "memory")
/* Keeps the compiler from moving arithmetic on them across this point. */
#define PIN_SUMS(s) asm volatile ("" : SUMS (s))
#define PIN_WORD(w) asm volatile ("" : "+r" (w))

INLINE void
prepare_signal (uint signal)
{
  asm volatile ("mbarrier.init.shared::cta.b64 [%0], 1;\n"
      "fence.proxy.async;" :: "r" (signal) : "memory");
}

INLINE void
fill_stage (uint stage, uint signal, global const uchar *from)
{
  asm volatile ("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%1], %3;\n"
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
      "[%0], [%2], %3, [%1];"
      :: "r" (stage), "r" (signal), "l" (from), "n" (STAGE_SIZE) : "memory");
}

INLINE void
wait_for_stage (uint signal, uint parity)
{
  asm volatile ("{ .reg .pred full;\n"
      "again: mbarrier.try_wait.parity.shared::cta.b64 full, [%0], %1;\n"
      "@!full bra again; }" :: "r" (signal), "r" (parity) : "memory");
}

/* Counts a warp out, and tells whether it was the last. */
INLINE bool
is_last (uint counter)
{
  uint before;

  asm volatile ("atom.shared.inc.u32 %0, [%1], %2;"
      : "=r" (before) : "r" (counter), "n" (WARPS - 1) : "memory");
  return before == WARPS - 1;
}

/* Stays where it is written, well ahead of its use. */
INLINE uint4
load_word (global const DATA *from)
{
  uint x, y, z, w;

  asm volatile ("ld.global.nc.L2::256B.v4.u32 {%0, %1, %2, %3}, [%4];"
      : "=r" (x), "=r" (y), "=r" (z), "=r" (w) : "l" (from));
  return (uint4) (x, y, z, w);
}

INLINE uint
prepare_one (uint bits)
{
#if !DATA_IS_HALF && !SPLIT_FLOATS
  asm ("cvt.rn.tf32.f32 %0, %1;" : "=r" (bits) : "f" (as_float (bits)));
#endif
  PIN_WORD (bits);
  return bits;
}
/* clang-format on */

/* One step's operand, from the same half of two rows' words. */
INLINE uint4
prepare (uint2 upper, uint2 lower)
{
  return (uint4) (prepare_one (upper.x), prepare_one (lower.x),
      prepare_one (upper.y), prepare_one (lower.y));
}

typedef struct
{
  uint4 stages[STAGES][STAGE_SIZE / 16];
  ulong signals[STAGES];
  uint leavers[STAGES];
} Ring;

#define ADDRESS(pointer) ((uint) (size_t) (pointer))

/* This warp has finished with @stage, whose next slab is @slab. */
INLINE void
leave_stage (local Ring *ring, uint stage, global const uchar *panel, int slab,
    int slabs)
{
  if (ITEM % 32 == 0 && slab < slabs &&
      is_last (ADDRESS (&ring->leavers[stage])))
    fill_stage (ADDRESS (ring->stages[stage]), ADDRESS (&ring->signals[stage]),
        panel + (long) slab * STAGE_SIZE);
}

#if SPLIT_FLOATS

/* Tensor cores cut their sums off towards zero, which over a long k adds up. So
 * they only sum a slab, small terms first, and the float units add that. */
INLINE void
start_split (float slab[64], uint4 upper, uint4 lower, uint weights,
    uint signal, uint parity)
{
  const uint4 upper_rest = low_part (upper);
  const uint4 lower_rest = low_part (lower);
  const uint4 high[2] = { prepare (upper.lo, lower.lo),
    prepare (upper.hi, lower.hi) };
  const uint4 low[2] = { prepare (upper_rest.lo, lower_rest.lo),
    prepare (upper_rest.hi, lower_rest.hi) };

  wait_for_stage (signal, parity);
  PIN_SUMS (slab);
  OPEN_STEPS ();
  start_step (slab, low[0], weights, false);
  start_step (slab, low[1], weights + 2 * CHUNK_SIZE, true);
  start_step (slab, high[0], weights + 4 * CHUNK_SIZE, true);
  start_step (slab, high[1], weights + 6 * CHUNK_SIZE, true);
  start_step (slab, high[0], weights, true);
  start_step (slab, high[1], weights + 2 * CHUNK_SIZE, true);
  CLOSE_STEPS ();
}

#endif

KERNEL
KERNEL_NAME (MATMUL_PARAMETERS)
{
  local Ring ring __attribute__ ((aligned (128)));
  const Product product = THIS_PRODUCT;
  const long top = (long) TILE_ROW * TILE_HEIGHT;
  const int rows = min (m - top, (long) TILE_HEIGHT);
  /* The work-item's rows are this one and that 8 below, in each block. */
  const int own_top = ITEM / 32 * 16 + ITEM % 32 / 4;
  const int slabs = ((product.depth - 1) / K_STEP + 1) * AHEAD;
  global const uchar *panel = (global const uchar *) product.b +
      (TILE_COLUMN * PADDED_K + product.start) / SLAB * STAGE_SIZE;

  if (ITEM < STAGES) {
    ring.leavers[ITEM] = 0;
    prepare_signal (ADDRESS (&ring.signals[ITEM]));
    if (ITEM < slabs)
      fill_stage (ADDRESS (ring.stages[ITEM]), ADDRESS (&ring.signals[ITEM]),
          panel + ITEM * STAGE_SIZE);
  }

  /* Rows past the edge repeat the last one. So do words, which are masked. */
  const uint last_word = product.depth - WORD;
  uint depth = ITEM % 4 * WORD;
  global const DATA *from[2 * BLOCKS];
  uint4 words[AHEAD][2 * BLOCKS];
  float sums[BLOCKS][64];

  UNROLL
  for (int i = 0; i < 2 * BLOCKS; i++) {
    from[i] = product.a + product.start +
        (top + min (own_top + i / 2 * 128 + i % 2 * 8, rows - 1)) * k;
    UNROLL
    for (int j = 0; j < AHEAD; j++)
      words[j][i] = load_word (from[i] + min (depth + j * SLAB, last_word));
  }
  UNROLL
  for (int i = 0; i < BLOCKS * 64; i++)
    sums[i / 64][i % 64] = 0;
#if SPLIT_FLOATS
  float slab_sums[64] = { 0 };
#endif
  barrier (CLK_LOCAL_MEM_FENCE);

  uint stage = 0;
  uint last_stage = 0;
  uint parity = 0;
  ROLLED
  for (int slab = 0; slab < slabs; slab += AHEAD) {
    UNROLL
    for (int j = 0; j < AHEAD; j++, depth += SLAB) {
      const uint weights = ADDRESS (ring.stages[stage]);
      const uint next = min (depth + K_STEP, last_word);
      uint mask = depth <= last_word ? ~0U : 0;

      PIN_WORD (mask);
#if SPLIT_FLOATS
      const uint4 upper = words[j][0] & mask;
      const uint4 lower = words[j][1] & mask;

      words[j][0] = load_word (from[0] + next);
      words[j][1] = load_word (from[1] + next);
      start_split (slab_sums, upper, lower, weights,
          ADDRESS (&ring.signals[stage]), parity);
      WAIT_FOR_STEPS (0);
      leave_stage (&ring, stage, panel, slab + j + STAGES, slabs);
      PIN_SUMS (slab_sums);
      UNROLL
      for (int i = 0; i < 64; i++)
        sums[0][i] += slab_sums[i];
#else
      uint4 data[BLOCKS][2];

      UNROLL
      for (int i = 0; i < BLOCKS; i++) {
        const uint4 upper = words[j][2 * i] & mask;
        const uint4 lower = words[j][2 * i + 1] & mask;

        data[i][0] = prepare (upper.lo, lower.lo);
        data[i][1] = prepare (upper.hi, lower.hi);
      }
      wait_for_stage (ADDRESS (&ring.signals[stage]), parity);
      OPEN_STEPS ();
      UNROLL
      for (int i = 0; i < 2 * BLOCKS; i++)
        start_step (sums[i % BLOCKS], data[i % BLOCKS][i / BLOCKS],
            weights + i / BLOCKS * 2 * CHUNK_SIZE, true);
      CLOSE_STEPS ();
      UNROLL
      for (int i = 0; i < 2 * BLOCKS; i++)
        words[j][i] = load_word (from[i] + next);
      WAIT_FOR_STEPS (1);
      if (slab + j > 0)
        leave_stage (&ring, last_stage, panel, slab + j - 1 + STAGES, slabs);
#endif
      last_stage = stage;
      stage = stage + 1 < STAGES ? stage + 1 : 0;
      parity ^= stage == 0;
    }
  }
  WAIT_FOR_STEPS (0);
  UNROLL
  for (int i = 0; i < BLOCKS; i++)
    PIN_SUMS (sums[i]);

  UNROLL
  for (int j = 0; j < 8; j++) {
    const Strip strip = open_strip (&product, top + own_top,
        TILE_COLUMN * TILE_WIDTH + j * 16 + ITEM % 4 * 4);

    UNROLL
    for (int i = 0; i < 2 * BLOCKS; i++) {
      const float *pair = &sums[i / 2][j * 8 + i % 2 * 2];
      const int row = i / 2 * 128 + i % 2 * 8;

      if (row < rows - own_top)
        finish_quad (&product, &strip, row,
            (float4) (pair[0], pair[1], pair[4], pair[5]));
    }
  }
}
