/* A product for processors. One work-item computes one tile of c, walking along
 * k in slabs of TILE_DEPTH. It copies the slab of a to local memory, sized to
 * stay in the second-level cache, and then one panel of b after the other,
 * sized for the first level. Copies, because rows a power of two apart evict
 * each other. ITEM_HEIGHT by ITEM_WIDTH sums stay in vector registers.
 */

#define VECTORS (ITEM_WIDTH / 16)
#define A_ROWS ((TILE_HEIGHT + ITEM_HEIGHT - 1) / ITEM_HEIGHT * ITEM_HEIGHT)
/* A spare cache line keeps the rows of a block in different cache sets. */
#define A_PITCH (TILE_DEPTH + 16)

/* Copies @count floats, and adds zeros up to the next multiple of 16. */
INLINE void
pack (local float16 *to, global const float *from, int count)
{
  int i = 0;

  for (; i + 16 <= count; i += 16)
    to[i / 16] = LOAD (global, float, 16, from + i);
  if (i < count)
    to[i / 16] = 0.0f;
  for (; i < count; i++)
    ((local float *) to)[i] = from[i];
}

INLINE void
multiply (local const float *a_block, local const float16 *b_panel, int depth,
    float16 sums[ITEM_HEIGHT][VECTORS])
{
  UNROLL
  for (int i = 0; i < ITEM_HEIGHT; i++) {
    UNROLL
    for (int j = 0; j < VECTORS; j++)
      sums[i][j] = 0.0f;
  }

#pragma unroll 4
  for (int step = 0; step < depth; step++) {
    UNROLL
    for (int i = 0; i < ITEM_HEIGHT; i++) {
      UNROLL
      for (int j = 0; j < VECTORS; j++)
        sums[i][j] += a_block[i * A_PITCH + step] * b_panel[step * VECTORS + j];
    }
  }
}

/* The first slab overwrites, since c may hold anything. */
INLINE void
add_vector (global float *to, float16 sum, int count, bool first)
{
  if (count >= 16) {
    STORE (global, float, 16, to,
        first ? sum : sum + LOAD (global, float, 16, to));
  } else {
    float lanes[16];

    STORE (private, float, 16, lanes, sum);
    for (int i = 0; i < count; i++)
      to[i] = first ? lanes[i] : to[i] + lanes[i];
  }
}

KERNEL
matmul_panels (MATMUL_PARAMETERS)
{
  local float16 a_slab[A_ROWS * A_PITCH / 16];
  local float16 b_panel[TILE_DEPTH * VECTORS];
  const long top = (long) get_global_id (1) * TILE_HEIGHT;
  const uint left = TILE_COLUMN * TILE_WIDTH;
  const int rows = min (m - top, (long) TILE_HEIGHT);
  const int columns = min (n - left, (uint) TILE_WIDTH);

  for (long start = 0; start < k; start += TILE_DEPTH) {
    const int depth = min (k - start, (long) TILE_DEPTH);

    /* A last block of too few rows repeats the last row. */
    for (int y = 0; y < rows || y % ITEM_HEIGHT != 0; y++)
      pack (&a_slab[y * (A_PITCH / 16)],
          a + a_offset + (top + min (y, rows - 1)) * k + start, depth);

    for (int x = 0; x < columns; x += ITEM_WIDTH) {
      global const float *from_b = b + start * n + left + x;

      for (int step = 0; step < depth; step++, from_b += n) {
        UNROLL
        for (int j = 0; j < VECTORS; j++) {
          if (x + j * 16 + 16 <= columns) {
            b_panel[step * VECTORS + j] =
                LOAD (global, float, 16, from_b + j * 16);
          } else {
            b_panel[step * VECTORS + j] = 0.0f;
            pack (&b_panel[step * VECTORS + j], from_b + j * 16,
                columns - x - j * 16);
          }
        }
      }

      for (int y = 0; y < rows; y += ITEM_HEIGHT) {
        global float *to = c + c_offset + (top + y) * n + left + x;
        float16 sums[ITEM_HEIGHT][VECTORS];

        multiply ((local const float *) &a_slab[y * (A_PITCH / 16)], b_panel,
            depth, sums);
        UNROLL
        for (int i = 0; i < ITEM_HEIGHT; i++) {
          UNROLL
          for (int j = 0; j < VECTORS; j++)
            add_vector (to + (long) i * n + j * 16, sums[i][j],
                y + i < rows ? columns - x - j * 16 : 0, start == 0);
        }
      }
    }
  }
}
