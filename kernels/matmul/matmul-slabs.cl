/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How matmul_tiled moves A and B into local memory: in slabs of K_STEP along k,
 * which its work-items fetch into registers and then stash.
 *
 * A slab of A is stored transposed, so a quad there is four rows. A work-item
 * fetches a quad along k and stores its numbers one by one. With GATHER_A it
 * fetches four numbers one by one and stores a quad, which needs no alignment,
 * but a tile whose rows all exist.
 *
 * b is packed in panels of TILE_WIDTH columns, padded to whole slabs.
 */

/* The spare quad spreads the stores of A over the banks. */
#define A_PITCH (TILE_HEIGHT / 4 + 1)
#define B_PITCH (TILE_WIDTH / 4)

/* The quads of a slab that one work-item fetches. Those that are left without
 * one in the last round fetch another again, and store nothing. */
#define A_QUADS (TILE_HEIGHT * K_STEP / 4)
#define B_QUADS (TILE_WIDTH * K_STEP / 4)
#define A_LOADS ((A_QUADS + GROUP_SIZE - 1) / GROUP_SIZE)
#define B_LOADS ((B_QUADS + GROUP_SIZE - 1) / GROUP_SIZE)
#define IS_FULL_ROUND(load, quads) (((load) + 1) * GROUP_SIZE <= (quads))
#define HAS_QUAD(load, quads) \
  (IS_FULL_ROUND (load, quads) || ITEM < (quads) % GROUP_SIZE)
#define QUAD(load, quads) \
  (IS_FULL_ROUND (load, quads) ? ITEM + (load) *GROUP_SIZE \
                               : (ITEM + (load) *GROUP_SIZE) % (quads))

#if TRANSPOSE_A
#define A_ROW(load) (QUAD (load, A_QUADS) % (TILE_HEIGHT / 4) * 4)
#define A_DEPTH(load) (QUAD (load, A_QUADS) / (TILE_HEIGHT / 4))
#elif GATHER_A
#define A_ROW(load) (QUAD (load, A_QUADS) / K_STEP * 4)
#define A_DEPTH(load) (QUAD (load, A_QUADS) % K_STEP)
#elif K_STEP <= 16
#define A_ROW(load) (QUAD (load, A_QUADS) / (K_STEP / 4))
#define A_DEPTH(load) (QUAD (load, A_QUADS) % (K_STEP / 4) * 4)
#else
/* More than four neighbours in one row would store to too few banks. */
#define A_ROW(load) (QUAD (load, A_QUADS) / 4 % TILE_HEIGHT)
#define A_DEPTH(load) \
  (QUAD (load, A_QUADS) % 4 * 4 + QUAD (load, A_QUADS) / (4 * TILE_HEIGHT) * 16)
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

INLINE Sum4
gather (global const DATA *from, uint k)
{
  return (Sum4) (read_one (from), read_one (from + k),
      read_one (from + 2 * (ulong) k), read_one (from + 3 * (ulong) k));
}

INLINE void
fetch_weights (Fetched *fetched, global const WEIGHT *slab)
{
  UNROLL
  for (int i = 0; i < B_LOADS; i++)
    fetched->b[i] = read_weights (slab + QUAD (i, B_QUADS) * 4);
}

/* Starts on the tile in @column whose first row is @top, and fetches its last
 * slabs. Those may be short, and go first to keep their tests out of the loop.
 * Rows past the edge repeat the last ones, and their sums are never stored. */
INLINE Feed
open_feed (Fetched *fetched, const Product *product, long m, uint k, long top,
    uint column)
{
  const int rows = min (m - top, (long) TILE_HEIGHT);
  const long last_start = (product->depth - 1) / K_STEP * K_STEP;
  const int last_depth = product->depth - last_start;
  Feed feed = { .b = product->b +
        (column * PADDED_K + product->start) * TILE_WIDTH };

  UNROLL
  for (int i = 0; i < A_LOADS; i++) {
    const int row = GATHER_A
        ? (int) A_ROW (i)
        : min ((int) A_ROW (i), TRANSPOSE_A ? (rows - 1) / 4 * 4 : rows - 1);
    const int depth_left = last_depth - (int) A_DEPTH (i);

    feed.rows_left[i] = rows - row;
    feed.a[i] = product->a + (top + row) * A_DOWN +
        ((long) product->start + A_DEPTH (i)) * A_ACROSS;

    global const DATA *from = feed.a[i] + last_start * A_ACROSS;
    if (GATHER_A)
      fetched->a[i] = depth_left > 0 ? gather (from, k) : (Sum4) 0;
    else if (A_ALIGNED)
      fetched->a[i] = depth_left > 0 ? read_four (from) : (Sum4) 0;
    else
      fetched->a[i] = read_some (from,
          TRANSPOSE_A && depth_left > 0 ? feed.rows_left[i] : depth_left);
  }
  fetch_weights (fetched, feed.b + last_start * TILE_WIDTH);
  return feed;
}

INLINE void
fetch (Fetched *fetched, Feed *feed, long m, uint k)
{
  const long start = feed->start;

  UNROLL
  for (int i = 0; i < A_LOADS; i++) {
    global const DATA *from = feed->a[i] + start * A_ACROSS;

    fetched->a[i] = GATHER_A        ? gather (from, k)
        : TRANSPOSE_A && !A_ALIGNED ? read_some (from, feed->rows_left[i])
                                    : read_four (from);
  }
  fetch_weights (fetched, feed->b + start * TILE_WIDTH);
  feed->start += K_STEP;
}

INLINE void
stash (local Slabs *slabs, const Fetched *fetched)
{
  UNROLL
  for (int i = 0; i < A_LOADS; i++) {
    local Sum *to = (local Sum *) slabs->a[A_DEPTH (i)] + A_ROW (i);

    if (!HAS_QUAD (i, A_QUADS))
      break;
    if (TRANSPOSE_A || GATHER_A) {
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
    if (HAS_QUAD (i, B_QUADS))
      slabs->b[QUAD (i, B_QUADS)] = fetched->b[i];
  }
}
