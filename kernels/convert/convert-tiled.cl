/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Scales and converts on a GPU. For each layer, the work-group runs the
 * vertical pass into local memory. Each work-item then runs the horizontal pass
 * for one column of four rows, and keeps the sums in registers until all layers
 * are done. Subsampled chroma follows luma, while the source is in the cache.
 *
 * Local memory has @pitch Columns for each block of rows.
 */

/* A tile that is taller than its work-items cover is done in several passes. */
#define PASS_HEIGHT \
  LESSER (TILE_HEIGHT, GROUP_SIZE / TILE_WIDTH * ROWS_PER_BLOCK)

/* Part of a tile, on one grid of the target. */
typedef struct
{
  int grid;
  int x;
  int y;
  int width;
  int n_blocks;
  /* The work-item's share of the horizontal pass. */
  int column;
  int block;
} Pass;

INLINE bool
is_in_picture (const Sampling *sampling, const Pass *pass)
{
  return pass->block < pass->n_blocks &&
      shows_picture (sampling, pass->grid, pass->x + pass->column,
          pass->y + pass->block * ROWS_PER_BLOCK, 1, ROWS_PER_BLOCK);
}

INLINE void
fill_columns (const Job *job, const Sampling *sampling,
    global const int *tables, const Pass *pass, int layer, const Chunk *chunk,
    local Column *columns, int pitch)
{
  const uint items = GROUP_SIZE / pass->n_blocks;
  const int block = ITEM / items;
  const int y = pass->y + block * ROWS_PER_BLOCK;

  if (!shows_picture (sampling, pass->grid, pass->x, y, pass->width,
          ROWS_PER_BLOCK))
    return;

  ROLLED
  for (int i = ITEM % items; i < chunk->n_spans; i += items) {
    local Column *to = columns + block * pitch + i * (PIXEL_IS_PADDED ? 5 : 4);
    Span rows[ROWS_PER_BLOCK];

    filter_rows (job, sampling, tables, pass->grid, layer,
        chunk->first_sample + i * SPAN, y, rows);
    to[0] = (Column) (rows[0].s0, rows[1].s0, rows[2].s0, rows[3].s0);
    to[1] = (Column) (rows[0].s1, rows[1].s1, rows[2].s1, rows[3].s1);
    to[2] = (Column) (rows[0].s2, rows[1].s2, rows[2].s2, rows[3].s2);
    to[3] = (Column) (rows[0].s3, rows[1].s3, rows[2].s3, rows[3].s3);
  }
}

INLINE void
scale_layer (const Job *job, const Sampling *sampling, global const int *tables,
    const Pass *pass, int layer, local Column *columns, int pitch,
    Column sums[N_CHANNELS])
{
  int2 range = 0;

  if (shows_picture (sampling, pass->grid, pass->x, pass->y, pass->width,
          pass->n_blocks * ROWS_PER_BLOCK))
    range = source_range (sampling, tables, pass->grid, layer, pass->x,
        pass->width);

  while (range.x < range.y) {
    const Chunk chunk = next_chunk (layer, range.x, range.y, pitch);

    barrier (CLK_LOCAL_MEM_FENCE);
    fill_columns (job, sampling, tables, pass, layer, &chunk, columns, pitch);
    barrier (CLK_LOCAL_MEM_FENCE);
    if (is_in_picture (sampling, pass))
      filter_columns (sampling, tables, pass->grid, layer,
          pass->x + pass->column, &chunk, columns + pass->block * pitch, sums);
    range.x = chunk.end;
  }
}

/* @x and @y are in pixels. */
INLINE void
scale_pass (const Job *job, const Sampling *sampling, global const int *tables,
    int grid, int x, int y, local Column *columns, int pitch)
{
  const int shift_y = grid * TARGET_SHIFT_Y;
  const uint width = TILE_WIDTH >> grid;
  const uint n_blocks = (PASS_HEIGHT >> shift_y) / ROWS_PER_BLOCK;
  /* Neighbouring work-items take two blocks, which the pitch puts into
   * different banks. */
  const uint side_by_side = LESSER (n_blocks, 2);
  const Pass pass = { grid, x >> grid, y >> shift_y, width, n_blocks,
    ITEM / side_by_side % width,
    ITEM % side_by_side + ITEM / side_by_side / width * side_by_side };
  Column sums[N_CHANNELS] = { 0 };

#define SCALE_LAYER(layer) \
  scale_layer (job, sampling, tables, &pass, layer, columns, pitch, sums)
  FOR_EACH_LAYER (grid, SCALE_LAYER);

  UNROLL
  for (int i = 0; i < ROWS_PER_BLOCK; i++) {
    const int row = pass.y + pass.block * ROWS_PER_BLOCK + i;
    float pixel[N_CHANNELS];
    float values[4];

    UNROLL
    for (int j = 0; j < N_CHANNELS; j++)
      pixel[j] = i == 0 ? sums[j].s0
          : i == 1      ? sums[j].s1
          : i == 2      ? sums[j].s2
                        : sums[j].s3;
    if (pass.block < n_blocks) {
      finish_sums (job, sampling, grid, pass.x + pass.column, row, pixel,
          values);
      store_pixel (job, grid, pass.x + pass.column, row, values);
    }
  }
}

KERNEL
convert_tiled (SCALING_PARAMETERS, local Column *columns, int pitch)
{
  const Job job = JOB_ARGUMENTS;
  const int x = TILE_COLUMN * TILE_WIDTH;

  ROLLED
  for (int i = 0; i < TILE_HEIGHT; i += PASS_HEIGHT) {
    const int y = TILE_ROW * TILE_HEIGHT + i;

    scale_pass (&job, &sampling, tables, 0, x, y, columns, pitch);
    if (TARGET_SHIFT_X)
      scale_pass (&job, &sampling, tables, 1, x, y, columns, pitch);
  }
}
