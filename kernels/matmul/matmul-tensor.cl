/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A product on NVIDIA's tensor cores, in inline PTX for sm_80 and later. A
 * work-group computes one tile of c, and each warp WARP_HEIGHT by WARP_WIDTH of
 * it. They walk along k in slabs of 64 bytes, which arrive in a ring of
 * STAGES stages without passing through registers.
 *
 * An instruction multiplies 16 rows by 8 columns. It is given b as its rows and
 * a as its columns, so that a needs no shuffling: in a sum, k may come in any
 * order, and each lane simply takes one 16-byte word of a row of a, which is
 * two steps. b is packed to match. A slab of it is blocks of 16 columns, each
 * two steps of a word for every lane. The columns of two blocks interleave so
 * that a lane ends with quads of c.
 *
 * Rows of a are whole words. The arithmetic is in matmul-mma.cl.
 */

#define WORD (K_STEP / 4)
#define A_WORDS (TILE_HEIGHT * 4)
#define B_WORDS (TILE_WIDTH * 4)
#define A_LOADS (A_WORDS / GROUP_SIZE)
#define B_LOADS (B_WORDS / GROUP_SIZE)

/* b is faster straight from the cache, which leaves local memory for twice the
 * stages. That takes registers, which these two lack. */
#if SUM_IS_DOUBLE || SPLIT_FLOATS
#define STAGES_B 1
#define UNROLL_SLABS ROLLED
#else
#define STAGES_B 0
#define UNROLL_SLABS _Pragma ("unroll 2")
#endif

typedef struct
{
  uint4 a[A_WORDS];
#if STAGES_B
  uint4 b[B_WORDS];
#endif
} Stage;

/* The first @size bytes are copied, and the rest cleared. */
INLINE void
copy_word (local uint4 *to, global const void *from, uint size)
{
  asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;"
               :
               : "r"((uint) (size_t) to), "l"(from), "r"(size)
               : "memory");
}

typedef struct
{
  global const DATA *a[A_LOADS];
  global const uint4 *b;
  /* Of k, from this work-item's word of a on. */
  long depth;
  int slabs;
} Feed;

INLINE void
feed_stage (Feed *feed, local Stage *stage)
{
  if (feed->slabs > 0) {
    UNROLL
    for (int i = 0; i < A_LOADS; i++) {
      copy_word (&stage->a[ITEM + i * GROUP_SIZE], feed->a[i],
          feed->depth > 0 ? 16 : 0);
      feed->a[i] += K_STEP;
    }
#if STAGES_B
    UNROLL
    for (int i = 0; i < B_LOADS; i++)
      copy_word (&stage->b[ITEM + i * GROUP_SIZE], feed->b + i * GROUP_SIZE,
          16);
#endif
  }
  feed->b += B_WORDS;
  feed->depth -= K_STEP;
  feed->slabs--;
  asm volatile("cp.async.commit_group;" ::: "memory");
}

KERNEL
KERNEL_NAME (MATMUL_PARAMETERS)
{
  local Stage stages[STAGES] __attribute__ ((aligned (128)));
  const Product product = THIS_PRODUCT;
  const long top = (long) TILE_ROW * TILE_HEIGHT;
  const int rows = min (m - top, (long) TILE_HEIGHT);
  const uint lane = ITEM % 32;
  const uint warp_left = ITEM / 32 % (TILE_WIDTH / WARP_WIDTH) * WARP_WIDTH;
  const uint warp_top = ITEM / 32 / (TILE_WIDTH / WARP_WIDTH) * WARP_HEIGHT;
  const int slabs = (product.depth - 1) / K_STEP + 1;
  global const uint4 *panel = (global const uint4 *) (product.b +
      (TILE_COLUMN * PADDED_K + product.start) * TILE_WIDTH);
  Feed feed = { .b = panel + ITEM,
    .depth = (long) product.depth - ITEM % 4 * WORD,
    .slabs = slabs };
  Sum4 sums[ROW_BLOCKS][COLUMN_BLOCKS];

  /* Rows past the edge repeat the last one. */
  UNROLL
  for (int i = 0; i < A_LOADS; i++)
    feed.a[i] = product.a + product.start + ITEM % 4 * WORD +
        (top + min ((int) (ITEM + i * GROUP_SIZE) / 4, rows - 1)) * k;
  UNROLL
  for (int i = 0; i < STAGES - 1; i++)
    feed_stage (&feed, &stages[i]);
  UNROLL
  for (int i = 0; i < ROW_BLOCKS * COLUMN_BLOCKS; i++)
    sums[i / COLUMN_BLOCKS][i % COLUMN_BLOCKS] = 0;

#if !STAGES_B
  uint4 next[COLUMN_BLOCKS][2];
  panel += warp_left * 4 + lane;
  UNROLL
  for (int i = 0; i < COLUMN_BLOCKS * 2; i++)
    next[i / 2][i % 2] = panel[i * 32];
#endif

  uint current = 0;
  uint vacant = STAGES - 1;
  UNROLL_SLABS
  for (int slab = 0; slab < slabs; slab++) {
    uint4 weights[COLUMN_BLOCKS][2];

    asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
    barrier (CLK_LOCAL_MEM_FENCE);

#if !STAGES_B
    if (slab + 1 < slabs)
      panel += B_WORDS;
    UNROLL
    for (int i = 0; i < COLUMN_BLOCKS * 2; i++) {
      weights[i / 2][i % 2] = next[i / 2][i % 2];
      next[i / 2][i % 2] = panel[i * 32];
    }
#else
    UNROLL
    for (int i = 0; i < COLUMN_BLOCKS * 2; i++)
      weights[i / 2][i % 2] = stages[current].b[warp_left * 4 + i * 32 + lane];
#endif
    uint4 data[ROW_BLOCKS];
    UNROLL
    for (int i = 0; i < ROW_BLOCKS; i++)
      data[i] = stages[current].a[warp_top * 4 + i * 32 + lane];
    feed_stage (&feed, &stages[vacant]);
    multiply_slab (sums, weights, data);
    vacant = current;
    current = current + 1 < STAGES ? current + 1 : 0;
  }

  const int own_top = warp_top + lane % 4 * 2;
  UNROLL
  for (int j = 0; j < COLUMN_BLOCKS; j += 2) {
    const Strip strip = open_strip (&product, top + own_top,
        TILE_COLUMN * TILE_WIDTH + warp_left + j * 16 + lane / 4 * 4);

    UNROLL
    for (int i = 0; i < ROW_BLOCKS; i++) {
      if (i * 8 < rows - own_top)
        finish_quad (&product, &strip, i * 8,
            (Sum4) (sums[i][j].even, sums[i][j + 1].even));
      if (i * 8 + 1 < rows - own_top)
        finish_quad (&product, &strip, i * 8 + 1,
            (Sum4) (sums[i][j].odd, sums[i][j + 1].odd));
    }
  }
}
