/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A product for GPUs. A work-group computes one tile of c, walking along k in
 * slabs of K_STEP. While it multiplies one pair of slabs out of local
 * memory, the next pair is on its way from global memory. Each work-item keeps
 * ITEM_HEIGHT by ITEM_WIDTH sums in registers, as blocks of 4 by 4 spread over
 * the tile, so that neighbours read neighbouring quads.
 *
 * b is packed in panels of TILE_WIDTH columns, padded to whole slabs.
 */

#define ITEMS_ACROSS (TILE_WIDTH / ITEM_WIDTH)
#define ITEMS_DOWN (TILE_HEIGHT / ITEM_HEIGHT)

/* Work-items that run in step form a patch, not a row: a patch of 8 by 4 reads
 * 12 different quads of local memory where a row of 32 would read 33. */
#define PATCH_WIDTH LESSER (ITEMS_ACROSS, 8)

/* Slabs of a are stored with their rows across. The spare quad spreads those
 * stores over the banks. */
#define A_PITCH (TILE_HEIGHT / 4 + 1)
#define B_PITCH (TILE_WIDTH / 4)

/* The quads of a slab that one work-item fetches. Where a slab has fewer than
 * there are work-items, the rest fetch them again and store nothing. */
#define A_QUADS (TILE_HEIGHT * K_STEP / 4)
#define B_QUADS (TILE_WIDTH * K_STEP / 4)
#define A_LOADS ((A_QUADS + GROUP_SIZE - 1) / GROUP_SIZE)
#define B_LOADS ((B_QUADS + GROUP_SIZE - 1) / GROUP_SIZE)
#define QUAD(load, quads) \
  ((quads) < GROUP_SIZE ? ITEM % (quads) : ITEM + (load) *GROUP_SIZE)
#if TRANSPOSE_A
#define A_ROW(load) (QUAD (load, A_QUADS) % (TILE_HEIGHT / 4) * 4)
#define A_DEPTH(load) (QUAD (load, A_QUADS) / (TILE_HEIGHT / 4))
#else
#define A_ROW(load) (QUAD (load, A_QUADS) / (K_STEP / 4))
#define A_DEPTH(load) (QUAD (load, A_QUADS) % (K_STEP / 4) * 4)
#endif

/* Given all of a slab's steps, AMD's compiler reads their operands at once, and
 * spills them. */
#ifdef __AMDGCN__
#define UNROLL_STEPS ROLLED
#else
#define UNROLL_STEPS UNROLL
#endif

typedef struct
{
  Sum4 a[K_STEP][A_PITCH];
  Sum4 b[K_STEP * B_PITCH];
} Slabs;

typedef struct
{
  Sum4 a[A_LOADS];
  Sum4 b[B_LOADS];
} Fetched;

INLINE void
fetch_weights (Fetched *fetched, global const WEIGHT *slab)
{
  UNROLL
  for (int i = 0; i < B_LOADS; i++)
    fetched->b[i] = read_weights (slab + QUAD (i, B_QUADS) * 4);
}

INLINE void
stash (local Slabs *slabs, const Fetched *fetched)
{
  UNROLL
  for (int i = 0; i < A_LOADS; i++) {
    local Sum *to = (local Sum *) slabs->a[A_DEPTH (i)] + A_ROW (i);

    if (A_QUADS < GROUP_SIZE && ITEM >= A_QUADS)
      break;
    if (TRANSPOSE_A) {
      *(local Sum4 *) to = fetched->a[i];
    } else {
      to[0 * A_PITCH * 4] = fetched->a[i].x;
      to[1 * A_PITCH * 4] = fetched->a[i].y;
      to[2 * A_PITCH * 4] = fetched->a[i].z;
      to[3 * A_PITCH * 4] = fetched->a[i].w;
    }
  }
  UNROLL
  for (int i = 0; i < B_LOADS; i++) {
    if (B_QUADS >= GROUP_SIZE || ITEM < B_QUADS)
      slabs->b[QUAD (i, B_QUADS)] = fetched->b[i];
  }
}

/* A work-item's operands for one step along k. */
typedef struct
{
  Sum4 a[ITEM_HEIGHT / 4];
  Sum4 b[ITEM_WIDTH / 4];
} Step;

INLINE Step
read_step (local const Slabs *slabs, int depth, uint x, uint y)
{
  Step step;

  UNROLL
  for (int i = 0; i < ITEM_HEIGHT / 4; i++)
    step.a[i] = slabs->a[depth][y + i * ITEMS_DOWN];
  UNROLL
  for (int j = 0; j < ITEM_WIDTH / 4; j++)
    step.b[j] = slabs->b[depth * B_PITCH + x + j * ITEMS_ACROSS];
  return step;
}

INLINE void
multiply (const Step *step, Sum4 sums[ITEM_HEIGHT][ITEM_WIDTH / 4])
{
  UNROLL
  for (int i = 0; i < ITEM_HEIGHT / 4; i++) {
    UNROLL
    for (int j = 0; j < ITEM_WIDTH / 4; j++) {
      sums[i * 4 + 0][j] += step->a[i].x * step->b[j];
      sums[i * 4 + 1][j] += step->a[i].y * step->b[j];
      sums[i * 4 + 2][j] += step->a[i].z * step->b[j];
      sums[i * 4 + 3][j] += step->a[i].w * step->b[j];
    }
  }
}

/* Where a work-item's first slabs are, and how far along k the next ones start.
 * The pointers stay fixed: ocloc 22.43 crashes on an array of them that
 * advances under a condition. */
typedef struct
{
  global const DATA *a[A_LOADS];
  int rows_left[A_LOADS];
  long start;
  global const WEIGHT *b;
} Feed;

INLINE void
fetch (Fetched *fetched, Feed *feed, long across)
{
  const long start = feed->start;

  UNROLL
  for (int i = 0; i < A_LOADS; i++) {
    global const DATA *from = feed->a[i] + start * across;

    fetched->a[i] = TRANSPOSE_A && !A_ALIGNED
        ? read_some (from, feed->rows_left[i])
        : read_four (from);
  }
  fetch_weights (fetched, feed->b + start * TILE_WIDTH);
  feed->start += K_STEP;
}

KERNEL
matmul_tiled (MATMUL_PARAMETERS)
{
  local Slabs slabs[2];
  const Product product = THIS_PRODUCT;
  const long top = (long) TILE_ROW * TILE_HEIGHT;
  const int rows = min (m - top, (long) TILE_HEIGHT);
  const uint x =
      ITEM % PATCH_WIDTH + ITEM / (PATCH_WIDTH * ITEMS_DOWN) * PATCH_WIDTH;
  const uint y = ITEM / PATCH_WIDTH % ITEMS_DOWN;

  /* The last slab may be short. It goes first, which keeps its tests out of
   * the loop. Rows past the edge repeat the last ones, and their sums are never
   * stored. */
  const uint whole_slabs = (product.depth - 1) / K_STEP;
  const long last_start = whole_slabs * K_STEP;
  const int last_depth = product.depth - last_start;
  Feed feed = { .b = product.b +
        (TILE_COLUMN * PADDED_K + product.start) * TILE_WIDTH };
  Fetched fetched;

  UNROLL
  for (int i = 0; i < A_LOADS; i++) {
    const int row =
        min ((int) A_ROW (i), TRANSPOSE_A ? (rows - 1) / 4 * 4 : rows - 1);
    const int depth_left = last_depth - (int) A_DEPTH (i);

    feed.rows_left[i] = rows - row;
    feed.a[i] = product.a + (top + row) * A_DOWN +
        ((long) product.start + A_DEPTH (i)) * A_ACROSS;
    if (A_ALIGNED)
      fetched.a[i] = depth_left > 0
          ? read_four (feed.a[i] + last_start * A_ACROSS)
          : (Sum4) 0;
    else
      fetched.a[i] = read_some (feed.a[i] + last_start * A_ACROSS,
          TRANSPOSE_A && depth_left > 0 ? feed.rows_left[i] : depth_left);
  }
  fetch_weights (&fetched, feed.b + last_start * TILE_WIDTH);
  stash (&slabs[0], &fetched);
  if (whole_slabs > 0)
    fetch (&fetched, &feed, A_ACROSS);
  barrier (CLK_LOCAL_MEM_FENCE);

  Sum4 sums[ITEM_HEIGHT][ITEM_WIDTH / 4];
  UNROLL
  for (int i = 0; i < ITEM_HEIGHT; i++) {
    UNROLL
    for (int j = 0; j < ITEM_WIDTH / 4; j++)
      sums[i][j] = 0;
  }

  /* Each step's operands are read during the one before, also across the
   * barrier. A fetch is a whole iteration ahead of its use, since a compiler
   * would move it down to that use within an iteration. */
  Step step = read_step (&slabs[0], 0, x, y);
  ROLLED
  for (uint slab = 0; slab <= whole_slabs; slab++) {
    UNROLL_STEPS
    for (int depth = 1; depth < K_STEP; depth++) {
      const Step next = read_step (&slabs[slab % 2], depth, x, y);

      multiply (&step, sums);
      step = next;
    }
    stash (&slabs[(slab + 1) % 2], &fetched);
    if (slab + 1 < whole_slabs)
      fetch (&fetched, &feed, A_ACROSS);
    barrier (CLK_LOCAL_MEM_FENCE);

    const Step next = read_step (&slabs[(slab + 1) % 2], 0, x, y);
    multiply (&step, sums);
    step = next;
  }

  UNROLL
  for (int j = 0; j < ITEM_WIDTH / 4; j++) {
    const Strip strip = open_strip (&product, top + y * 4,
        TILE_COLUMN * TILE_WIDTH + (x + j * ITEMS_ACROSS) * 4);

    UNROLL
    for (int i = 0; i < ITEM_HEIGHT; i++) {
      const int row = i / 4 * ITEMS_DOWN * 4 + i % 4;

      if (row < rows - (int) y * 4)
        finish_quad (&product, &strip, row, sums[i][j]);
    }
  }
}
