/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A product for GPUs. A work-group computes one tile of c, walking along k in
 * slabs of K_STEP. While it multiplies one pair of slabs out of local
 * memory, the next pair is on its way from global memory. Each work-item keeps
 * ITEM_HEIGHT by ITEM_WIDTH sums in registers, as blocks of 4 by 4 spread over
 * the tile, so that neighbours read neighbouring quads.
 *
 * A small tile has too few such work-items to keep a compute unit busy. So they
 * form K_SLICES slices, which each multiply their own part of every slab, and
 * add their sums at the end.
 *
 * With STREAM_K, work-groups share some tiles, as matmul-stream.cl describes.
 */

#define ITEMS_ACROSS (TILE_WIDTH / ITEM_WIDTH)
#define ITEMS_DOWN (TILE_HEIGHT / ITEM_HEIGHT)
#define SLICE_DEPTH (K_STEP / K_SLICES)
#define SLICE (K_SLICES > 1 ? ITEM / (ITEMS_ACROSS * ITEMS_DOWN) : 0)

/* Work-items that run in step form a patch, not a row: a patch of 8 by 4 reads
 * 12 different quads of local memory where a row of 32 would read 33. */
#define PATCH_WIDTH LESSER (ITEMS_ACROSS, 8)
/* The work-item's first block, in quads across and down. */
#define ITEM_X \
  (ITEM % PATCH_WIDTH + \
      ITEM / (PATCH_WIDTH * ITEMS_DOWN) * PATCH_WIDTH % ITEMS_ACROSS)
#define ITEM_Y (ITEM / PATCH_WIDTH % ITEMS_DOWN)
/* From the first row of its sums to their row @i. */
#define ROW_OF_SUMS(i) ((i) / 4 * ITEMS_DOWN * 4 + (i) % 4)

/* Given all of a slab's steps, AMD's compiler reads their operands at once, and
 * spills them. */
#ifdef __AMDGCN__
#define UNROLL_STEPS ROLLED
#else
#define UNROLL_STEPS UNROLL
#endif

/* Sums leave through local memory where slices have to be added, or where only
 * neighbours in a row can fill a sector of c. A round takes this many rows of
 * each work-item: as many as need no more room than the slabs. */
#define EXCHANGES_SUMS (K_SLICES > 1 || !C_ALIGNED)
#define FITS_SLABS(rows) \
  ((rows) *GROUP_SIZE * ITEM_WIDTH <= 2 * K_STEP * (TILE_WIDTH + TILE_HEIGHT))
#define ROUND_ROWS (FITS_SLABS (4) ? 4 : FITS_SLABS (2) ? 2 : 1)
#define ROUND_QUADS (ROUND_ROWS * ITEMS_DOWN * B_PITCH)
/* The tile's row for @row of the round that starts with the sums' row @i. */
#define ROW_OF_ROUND(i, row) \
  (ROW_OF_SUMS (i) + (row) / ROUND_ROWS * 4 + (row) % ROUND_ROWS)

typedef union
{
  Slabs slabs[2];
  Sum4 quads[K_SLICES][ROUND_QUADS];
  Sum numbers[K_SLICES][ROUND_QUADS * 4];
} Shared;

typedef Sum4 Sums[ITEM_HEIGHT][ITEM_WIDTH / 4];

/* A work-item's operands for one step along k. */
typedef struct
{
  Sum4 a[ITEM_HEIGHT / 4];
  Sum4 b[ITEM_WIDTH / 4];
} Step;

INLINE Step
read_step (local const Slabs *slabs, uint depth)
{
  Step step;

  depth += SLICE * SLICE_DEPTH;
  UNROLL
  for (int i = 0; i < ITEM_HEIGHT / 4; i++)
    step.a[i] = slabs->a[depth][ITEM_Y + i * ITEMS_DOWN];
  UNROLL
  for (int j = 0; j < ITEM_WIDTH / 4; j++)
    step.b[j] = slabs->b[depth * B_PITCH + ITEM_X + j * ITEMS_ACROSS];
  return step;
}

INLINE void
multiply (const Step *step, Sums sums)
{
  UNROLL
  for (int i = 0; i < ITEM_HEIGHT; i += 4) {
    const Sum4 a = step->a[i / 4];
    const Sum factors[] = { a.x, a.y, a.z, a.w };

    UNROLL
    for (int row = 0; row < 4; row++) {
      UNROLL
      for (int j = 0; j < ITEM_WIDTH / 4; j++)
        sums[i + row][j] += factors[row] * step->b[j];
    }
  }
}

/* Sums the product's part of k for the tile in @column whose first row is @top.
 */
INLINE void
sum_tile (const Product *product, long m, uint k, long top, uint column,
    local Slabs *slabs, Sums sums)
{
  const uint whole_slabs = (product->depth - 1) / K_STEP;
  Fetched fetched;
  Feed feed = open_feed (&fetched, product, m, k, top, column);

  stash (&slabs[0], &fetched);
  if (whole_slabs > 0)
    fetch (&fetched, &feed, m, k);
  barrier (CLK_LOCAL_MEM_FENCE);

  UNROLL
  for (int i = 0; i < ITEM_HEIGHT; i++) {
    UNROLL
    for (int j = 0; j < ITEM_WIDTH / 4; j++)
      sums[i][j] = 0;
  }

  /* Each step's operands are read during the one before, also across the
   * barrier. A fetch is a whole iteration ahead of its use, since a compiler
   * would move it down to that use within an iteration. */
  Step step = read_step (&slabs[0], 0);
  ROLLED
  for (uint slab = 0; slab <= whole_slabs; slab++) {
    UNROLL_STEPS
    for (int depth = 1; depth < SLICE_DEPTH; depth++) {
      const Step next = read_step (&slabs[slab % 2], depth);

      multiply (&step, sums);
      step = next;
    }
    stash (&slabs[(slab + 1) % 2], &fetched);
    if (slab + 1 < whole_slabs)
      fetch (&fetched, &feed, m, k);
    barrier (CLK_LOCAL_MEM_FENCE);

    const Step next = read_step (&slabs[(slab + 1) % 2], 0);
    multiply (&step, sums);
    step = next;
  }
}

/* Where a tile's sums go: to @rows rows of c from @top on, or to @part if that
 * is set. The first @skipped rows of sums are those of the tile above. */
typedef struct
{
  long top;
  uint left;
  uint rows;
  uint skipped;
  global Sum4 *part;
} Target;

#if EXCHANGES_SUMS

INLINE void
finish_quads (const Product *product, const Target *target,
    local const Shared *shared, int first)
{
  UNROLL
  for (int i = 0; i < ROUND_QUADS; i += GROUP_SIZE) {
    const uint row =
        ROW_OF_ROUND (first, (i + ITEM) / B_PITCH) - target->skipped;
    const uint x = (i + ITEM) % B_PITCH;
    const Strip strip = open_strip (product, target->top, target->left + x * 4);
    Sum4 sums = shared->quads[0][i + ITEM];

    UNROLL
    for (int slice = 1; slice < K_SLICES; slice++)
      sums += shared->quads[slice][i + ITEM];
    if (row < target->rows && target->part)
      target->part[row * B_PITCH + x] = sums;
    else if (row < target->rows)
      finish_quad (product, &strip, row, SWAP_PAIRS (sums));
  }
}

/* The lowest bit of the index undoes SWAP_PAIRS. */
INLINE void
finish_numbers (const Product *product, const Target *target,
    local const Shared *shared, int first)
{
  UNROLL_FEW
  for (int i = 0; i < ROUND_QUADS * 4; i += GROUP_SIZE) {
    const uint row =
        ROW_OF_ROUND (first, (i + ITEM) / TILE_WIDTH) - target->skipped;
    const uint column = target->left + (i + ITEM) % TILE_WIDTH;
    const Sum bias = product->bias[min (column, product->n - 1)];
    Sum sum = shared->numbers[0][i + (ITEM ^ 1)];

    UNROLL
    for (int slice = 1; slice < K_SLICES; slice++)
      sum += shared->numbers[slice][i + (ITEM ^ 1)];
    if (row < target->rows && column < product->n)
      write_sum (product->c + (target->top + row) * product->n + column, sum,
          product->alpha, bias);
  }
}

INLINE void
finish_tile (const Product *product, const Target *target, local Shared *shared,
    Sums sums)
{
  UNROLL
  for (int first = 0; first < ITEM_HEIGHT; first += ROUND_ROWS) {
    barrier (CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int i = 0; i < ROUND_ROWS; i++) {
      UNROLL
      for (int j = 0; j < ITEM_WIDTH / 4; j++)
        shared->quads[SLICE][(ITEM_Y * ROUND_ROWS + i) * B_PITCH + ITEM_X +
            j * ITEMS_ACROSS] = SWAP_PAIRS (sums[first + i][j]);
    }
    barrier (CLK_LOCAL_MEM_FENCE);
    if (C_ALIGNED || target->part)
      finish_quads (product, target, shared, first);
    else
      finish_numbers (product, target, shared, first);
  }
}

#else

INLINE void
finish_tile (const Product *product, const Target *target, local Shared *shared,
    Sums sums)
{
  const int first = (int) ITEM_Y * 4 - (int) target->skipped;

  UNROLL
  for (int j = 0; j < ITEM_WIDTH / 4; j++) {
    const uint x = ITEM_X + j * ITEMS_ACROSS;
    const Strip strip =
        open_strip (product, target->top + first, target->left + x * 4);

    if (target->part) {
      global Sum4 *to = target->part + first * B_PITCH + x;

      UNROLL
      for (int i = 0; i < ITEM_HEIGHT; i++) {
        if (!GATHER_A || first + ROW_OF_SUMS (i) >= 0)
          to[ROW_OF_SUMS (i) * B_PITCH] = SWAP_PAIRS (sums[i][j]);
      }
    } else {
      UNROLL
      for (int i = 0; i < ITEM_HEIGHT; i++) {
        if ((uint) (first + ROW_OF_SUMS (i)) < target->rows)
          finish_quad (product, &strip, ROW_OF_SUMS (i), sums[i][j]);
      }
    }
  }
}

#endif

/* With GATHER_A, a tile that would reach past the last row is moved up. */
INLINE void
compute_tile (const Product *product, long m, uint k, long top, uint column,
    global Sum4 *part, local Shared *shared)
{
  const uint rows = min (m - top, (long) TILE_HEIGHT);
  const Target target = { top, column * TILE_WIDTH, rows,
    GATHER_A ? TILE_HEIGHT - rows : 0, part };
  Sums sums;

  sum_tile (product, m, k, top - target.skipped, column, shared->slabs, sums);
  finish_tile (product, &target, shared, sums);
}

#if STREAM_K

KERNEL
matmul_tiled (MATMUL_PARAMETERS, STREAM_PARAMETERS)
{
  local Shared shared;
  const uint slabs = (k - 1) / K_STEP + 1;
  const bool is_whole = TILE_COLUMN < whole_tiles;
  const uint share = TILE_COLUMN - whole_tiles;
  uint tile = is_whole ? TILE_COLUMN : whole_tiles + share * span / slabs;
  uint first = is_whole ? 0 : share * span % slabs;
  uint left = is_whole ? slabs : span;

  ROLLED
  do {
    const TilePlace place = place_of_tile (tile, m, n, TILE_WIDTH, TILE_HEIGHT);
    const uint count = min (left, slabs - first);
    const Product product = { a + a_offset + place.entry * m * k,
      b + b_offset + place.entry * b_step, c + c_offset + place.entry * m * n,
      bias, alpha, n, first * K_STEP,
      min (k - first * K_STEP, count * K_STEP) };

    compute_tile (&product, m, k, place.top, place.column,
        is_whole ? 0
                 : parts +
                PART_OF (share, tile - whole_tiles) * B_PITCH * TILE_HEIGHT,
        &shared);
    barrier (CLK_LOCAL_MEM_FENCE);
    left -= count;
    first = 0;
  } while (left > 0 && ++tile < all_tiles);
}

#else

KERNEL
matmul_tiled (MATMUL_PARAMETERS)
{
  local Shared shared;
  const Product product = THIS_PRODUCT;

  compute_tile (&product, m, k, (long) TILE_ROW * TILE_HEIGHT, TILE_COLUMN, 0,
      &shared);
}

#endif
