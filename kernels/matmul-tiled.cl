/* A product for GPUs. A work-group computes one tile of c, walking along k in
 * slabs of TILE_DEPTH. While it multiplies one pair of slabs out of local
 * memory, the next pair is on its way from global memory. Each item keeps
 * ITEM_HEIGHT by ITEM_WIDTH sums in registers, as blocks of 4 by 4 spread over
 * the tile, so that neighbours read neighbouring 16 bytes.
 *
 * A_ALIGNED says that rows of a start on 16 bytes; B_ALIGNED, those of b and c.
 */

#define ITEMS_ACROSS (TILE_WIDTH / ITEM_WIDTH)
#define ITEMS_DOWN (TILE_HEIGHT / ITEM_HEIGHT)

/* Items that run in step form a patch, not a row: a patch of 8 by 4 reads 12
 * different quads of local memory where a row of 32 would read 33. */
#define PATCH_WIDTH LESSER (ITEMS_ACROSS, 8)

/* Slabs of a are stored transposed. The spare quad spreads those stores over
 * the banks. */
#define A_PITCH (TILE_HEIGHT / 4 + 1)
#define B_PITCH (TILE_WIDTH / 4)

/* The quads of a slab that one item fetches. */
#define A_LOADS (TILE_HEIGHT * TILE_DEPTH / 4 / GROUP_SIZE)
#define B_LOADS (TILE_WIDTH * TILE_DEPTH / 4 / GROUP_SIZE)
#define A_ROW(load) ((ITEM + (load) *GROUP_SIZE) / (TILE_DEPTH / 4))
#define A_DEPTH(load) ((ITEM + (load) *GROUP_SIZE) % (TILE_DEPTH / 4) * 4)
#define B_DEPTH(load) ((ITEM + (load) *GROUP_SIZE) / B_PITCH)
#define B_QUAD(load) ((ITEM + (load) *GROUP_SIZE) % B_PITCH)

typedef struct
{
  float4 a[TILE_DEPTH][A_PITCH];
  float4 b[TILE_DEPTH][B_PITCH];
} Slabs;

typedef struct
{
  float4 a[A_LOADS];
  float4 b[B_LOADS];
} Fetched;

/* Four floats, of which those from @count on read as zero. */
INLINE float4
load_some (global const float *from, int count)
{
  return (float4) (count > 0 ? from[0] : 0.0f, count > 1 ? from[1] : 0.0f,
      count > 2 ? from[2] : 0.0f, count > 3 ? from[3] : 0.0f);
}

INLINE float4
load_quad (global const float *from, int count, bool aligned)
{
  return aligned ? *(global const float4 *) from : load_some (from, count);
}

INLINE void
stash (local Slabs *slabs, const Fetched *fetched)
{
  UNROLL
  for (int i = 0; i < A_LOADS; i++) {
    local float *column = (local float *) slabs->a[A_DEPTH (i)] + A_ROW (i);

    column[0 * A_PITCH * 4] = fetched->a[i].x;
    column[1 * A_PITCH * 4] = fetched->a[i].y;
    column[2 * A_PITCH * 4] = fetched->a[i].z;
    column[3 * A_PITCH * 4] = fetched->a[i].w;
  }
  UNROLL
  for (int i = 0; i < B_LOADS; i++)
    slabs->b[B_DEPTH (i)][B_QUAD (i)] = fetched->b[i];
}

INLINE void
multiply (local const Slabs *slabs, uint x, uint y,
    float4 sums[ITEM_HEIGHT][ITEM_WIDTH / 4])
{
  UNROLL
  for (int depth = 0; depth < TILE_DEPTH; depth++) {
    UNROLL
    for (int i = 0; i < ITEM_HEIGHT / 4; i++) {
      const float4 from_a = slabs->a[depth][y + i * ITEMS_DOWN];

      UNROLL
      for (int j = 0; j < ITEM_WIDTH / 4; j++) {
        const float4 from_b = slabs->b[depth][x + j * ITEMS_ACROSS];

        sums[i * 4 + 0][j] += from_a.x * from_b;
        sums[i * 4 + 1][j] += from_a.y * from_b;
        sums[i * 4 + 2][j] += from_a.z * from_b;
        sums[i * 4 + 3][j] += from_a.w * from_b;
      }
    }
  }
}

INLINE void
store_quad (global float *to, float4 quad, int count)
{
  if (B_ALIGNED) {
    if (count > 0)
      *(global float4 *) to = quad;
    return;
  }
  if (count > 0)
    to[0] = quad.x;
  if (count > 1)
    to[1] = quad.y;
  if (count > 2)
    to[2] = quad.z;
  if (count > 3)
    to[3] = quad.w;
}

KERNEL
matmul_tiled (MATMUL_PARAMETERS)
{
  local Slabs slabs[2];
  const long top = (long) get_global_id (1) * TILE_HEIGHT;
  const uint left = TILE_COLUMN * TILE_WIDTH;
  const int rows = min (m - top, (long) TILE_HEIGHT);
  const int columns = min (n - left, (uint) TILE_WIDTH);
  const uint x =
      ITEM % PATCH_WIDTH + ITEM / (PATCH_WIDTH * ITEMS_DOWN) * PATCH_WIDTH;
  const uint y = ITEM / PATCH_WIDTH % ITEMS_DOWN;

  /* The last slab may be short. It goes first, which keeps its tests out of
   * the loop. Rows and columns past an edge repeat the last ones, and their
   * sums are never stored. */
  const uint whole_slabs = (k - 1) / TILE_DEPTH;
  const uint last_start = whole_slabs * TILE_DEPTH;
  const int last_depth = k - last_start;
  global const float *from_a[A_LOADS];
  global const float *from_b[B_LOADS];
  int b_count[B_LOADS];
  Fetched fetched;

  UNROLL
  for (int i = 0; i < A_LOADS; i++) {
    from_a[i] = a + a_offset + (top + min ((int) A_ROW (i), rows - 1)) * k +
        A_DEPTH (i);
    fetched.a[i] =
        load_some (from_a[i] + last_start, last_depth - (int) A_DEPTH (i));
  }
  UNROLL
  for (int i = 0; i < B_LOADS; i++) {
    const int column = min ((int) B_QUAD (i), (columns - 1) / 4) * 4;

    from_b[i] = b + (long) B_DEPTH (i) * n + left + column;
    b_count[i] = columns - column;
    fetched.b[i] = load_some (from_b[i] + (long) last_start * n,
        (int) B_DEPTH (i) < last_depth ? b_count[i] : 0);
  }
  stash (&slabs[0], &fetched);
  barrier (CLK_LOCAL_MEM_FENCE);

  float4 sums[ITEM_HEIGHT][ITEM_WIDTH / 4];
  UNROLL
  for (int i = 0; i < ITEM_HEIGHT; i++) {
    UNROLL
    for (int j = 0; j < ITEM_WIDTH / 4; j++)
      sums[i][j] = 0.0f;
  }

  for (uint slab = 0; slab < whole_slabs; slab++) {
    UNROLL
    for (int i = 0; i < A_LOADS; i++) {
      fetched.a[i] = load_quad (from_a[i], 4, A_ALIGNED);
      from_a[i] += TILE_DEPTH;
    }
    UNROLL
    for (int i = 0; i < B_LOADS; i++) {
      fetched.b[i] = load_quad (from_b[i], b_count[i], B_ALIGNED);
      from_b[i] += (long) TILE_DEPTH * n;
    }
    multiply (&slabs[slab % 2], x, y, sums);
    stash (&slabs[(slab + 1) % 2], &fetched);
    barrier (CLK_LOCAL_MEM_FENCE);
  }
  multiply (&slabs[whole_slabs % 2], x, y, sums);

  UNROLL
  for (int i = 0; i < ITEM_HEIGHT; i++) {
    const int row = (y + i / 4 * ITEMS_DOWN) * 4 + i % 4;

    UNROLL
    for (int j = 0; j < ITEM_WIDTH / 4; j++) {
      const int column = (x + j * ITEMS_ACROSS) * 4;

      store_quad (c + c_offset + (top + row) * n + left + column, sums[i][j],
          row < rows ? columns - column : 0);
    }
  }
}
