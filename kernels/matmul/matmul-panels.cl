/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A product for CPUs. One work-item computes one tile of c, walking along
 * k in slabs of K_STEP. It copies the slab of a to local memory, since rows
 * a power of two apart would evict each other. b is packed in panels of
 * ITEM_WIDTH columns, of which a slab fits the first-level cache. ITEM_HEIGHT
 * by ITEM_WIDTH sums stay in vector registers, and between slabs in local
 * memory.
 */

/* A vector is a cache line. */
#if SUM_IS_DOUBLE
#define LANES 8
#else
#define LANES 16
#endif
typedef PASTE (SUM, LANES) Vector;

#define VECTORS (ITEM_WIDTH / LANES)
#define A_ROWS ((TILE_HEIGHT + ITEM_HEIGHT - 1) / ITEM_HEIGHT * ITEM_HEIGHT)
/* A spare cache line keeps the rows of a block in different cache sets. */
#define A_PITCH (K_STEP + LANES)

/* The first block to use a panel would wait for all of it. So while the panel
 * before is multiplied, each block there asks for a share, which OpenCL's own
 * prefetch() does not do on PoCL. */
INLINE void
prefetch_share (global const Sum *panel, int block)
{
#if defined(__x86_64__) || defined(__aarch64__)
  const int blocks = A_ROWS / ITEM_HEIGHT;
  const int lines = (K_STEP * VECTORS + blocks - 1) / blocks;

  for (int i = block * lines; i < (block + 1) * lines; i++)
    __builtin_prefetch ((const void *) (size_t) (panel + i * LANES), 0, 2);
#endif
}

/* A last block of too few rows repeats the last row. */
INLINE void
copy_slab (local Sum *slab, global const DATA *from, long down, long across,
    int rows, int depth)
{
  const int padded = (rows + ITEM_HEIGHT - 1) / ITEM_HEIGHT * ITEM_HEIGHT;

#if TRANSPOSE_A
  for (int top = 0; top < padded; top += LANES) {
    for (int step = 0; step < depth; step++) {
      for (int y = top; y < min (top + LANES, padded); y++)
        slab[y * A_PITCH + step] =
            read_one (from + step * across + min (y, rows - 1));
    }
  }
#else
  for (int y = 0; y < padded; y++, slab += A_PITCH) {
    global const DATA *row = from + min (y, rows - 1) * down;
    int step = 0;

    for (; step + LANES <= depth; step += LANES)
      *(local Vector *) (slab + step) = READ_VECTOR (LANES, row + step);
    ROLLED
    for (; step < depth; step++)
      slab[step] = read_one (row + step);
  }
#endif
}

INLINE void
multiply (local const Sum *a_block, global const Sum *b_panel, int depth,
    bool is_first, local Vector (*totals)[VECTORS])
{
  Vector sums[ITEM_HEIGHT][VECTORS];

  UNROLL
  for (int i = 0; i < ITEM_HEIGHT; i++) {
    UNROLL
    for (int j = 0; j < VECTORS; j++)
      sums[i][j] = 0;
  }

  UNROLL_FEW
  for (int step = 0; step < depth; step++) {
    UNROLL
    for (int i = 0; i < ITEM_HEIGHT; i++) {
      UNROLL
      for (int j = 0; j < VECTORS; j++)
        sums[i][j] += a_block[i * A_PITCH + step] *
            LOAD (global, SUM, LANES, b_panel + step * ITEM_WIDTH + j * LANES);
    }
  }

  UNROLL
  for (int i = 0; i < ITEM_HEIGHT; i++) {
    UNROLL
    for (int j = 0; j < VECTORS; j++)
      totals[i][j] = is_first ? sums[i][j] : totals[i][j] + sums[i][j];
  }
}

INLINE void
finish_block (const Product *product, long top, int rows, uint left,
    local const Vector (*totals)[VECTORS])
{
  const int columns = min (product->n - left, (uint) ITEM_WIDTH);

  ROLLED
  for (int y = 0; y < rows; y++) {
    global DATA *to = product->c + (top + y) * product->n + left;
    int x = 0;

    for (; x + LANES <= columns; x += LANES)
      WRITE_VECTOR (LANES, to + x,
          product->alpha * totals[y][x / LANES] +
              LOAD (global, SUM, LANES, product->bias + left + x));
    ROLLED
    for (; x < columns; x++)
      finish_one (product, top + y, left + x,
          ((local const Sum *) totals[y])[x]);
  }
}

KERNEL
matmul_panels (MATMUL_PARAMETERS)
{
  local Vector a_slab[A_ROWS * A_PITCH / LANES];
  local Vector totals[TILE_WIDTH / ITEM_WIDTH][A_ROWS][VECTORS];
  const Product product = THIS_PRODUCT;
  const long top = (long) TILE_ROW * TILE_HEIGHT;
  const uint left = TILE_COLUMN * TILE_WIDTH;
  const int rows = min (m - top, (long) TILE_HEIGHT);
  const int columns = min (n - left, (uint) TILE_WIDTH);

  for (long start = 0; start < k; start += K_STEP) {
    const int depth = min (k - start, (long) K_STEP);

    copy_slab ((local Sum *) a_slab,
        product.a + top * A_DOWN + start * A_ACROSS, A_DOWN, A_ACROSS, rows,
        depth);
    for (int x = 0; x < columns; x += ITEM_WIDTH) {
      global const Sum *panel =
          product.b + (long) (left + x) * k + start * ITEM_WIDTH;
      global const Sum *next_panel = x + ITEM_WIDTH < columns
          ? panel + (long) k * ITEM_WIDTH
          : product.b + (long) left * k + (start + depth) * ITEM_WIDTH;

      for (int y = 0; y < rows; y += ITEM_HEIGHT) {
        /* With a single slab, one block serves them all. */
        local Vector (*block)[VECTORS] =
            k > K_STEP ? totals[x / ITEM_WIDTH] + y : totals[0];

        prefetch_share (next_panel, y / ITEM_HEIGHT);
        multiply ((local const Sum *) a_slab + y * A_PITCH, panel, depth,
            start == 0, block);
        if (start + depth == k)
          finish_block (&product, top + y, min (rows - y, ITEM_HEIGHT),
              left + x, block);
      }
    }
  }
}
