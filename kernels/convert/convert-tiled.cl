/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Scales and converts on a GPU. A work-group takes one tile on one grid of the
 * target. For each layer, its teams run the vertical pass into local memory.
 * Each work-item then runs the horizontal pass for ITEM_WIDTH columns of four
 * rows, and keeps their sums in registers until all layers are done.
 *
 * A row of chroma tiles follows the luma that it belongs to, while the source
 * is still in the cache.
 */

#define N_TEAMS (GROUP_SIZE / TEAM)
#define COLUMNS_OF(grid) ((ITEM_WIDTH + (grid)) >> (grid))
#ifndef COLUMNS_AHEAD
#define COLUMNS_AHEAD 2
#endif

/* As GstCLTiledArguments in gstclconverttiling.h. */
typedef struct
{
  int width;
  int rounds;
  int pitch;
} Tiling;

typedef struct
{
  const Job *job;
  const Sampling *sampling;
  global const int *tables;
  local Column *columns;
  Tiling tiling;
  int grid;
  int x;
  int y;
  int width;
} Tile;

/* A work-item's first column and its block in the horizontal pass. Neighbours
 * take two blocks, which the pitch puts into different banks. */
#define OWN_COLUMN (ITEM / 2 % TEAM)
#define OWN_BLOCK (ITEM % 2 + ITEM / (2 * TEAM) * 2)

/* The taps of one of a work-item's columns. */
typedef struct
{
  int first;
  global const float *weights;
} Entry;

/* The horizontal pass where @chunk has all the taps, with the barrier before
 * it. Weights are loaded a few taps before their use. */
INLINE void
filter_columns (const Tile *tile, int layer, const Chunk *chunk,
    const Entry *entries, Table table, Column (*sums)[N_CHANNELS])
{
  const int count = COLUMNS_OF (tile->grid);
  const int taps = AB & 32 ? 1 : table.taps;
  local const Column *pixels[ITEM_WIDTH];
  float weights[COLUMNS_AHEAD][ITEM_WIDTH];

  UNROLL
  for (int i = 0; i < COLUMNS_AHEAD * count; i++)
    weights[i / count][i % count] =
        entries[i % count].weights[i / count * COLUMNS_PER_BLOCK];
  UNROLL
  for (int i = 0; i < count; i++)
    pixels[i] = tile->columns + OWN_BLOCK * tile->tiling.pitch +
        first_column_of (chunk, layer, table, entries[i].first);
  barrier (CLK_LOCAL_MEM_FENCE);

  ROLLED
  for (uint tap = 0; tap < taps; tap += COLUMNS_AHEAD) {
    UNROLL
    for (int j = 0; j < COLUMNS_AHEAD; j++) {
      if (j > 0 && tap + j >= taps)
        return;
      UNROLL
      for (int i = 0; i < count; i++) {
        add_tap (tile->grid, layer,
            AB & 2 ? tile->job->colors.snap : weights[j][i],
            pixels[i] + (tap + j) * COLUMN_STEP (layer), sums[i]);
        weights[j][i] = (entries[i].weights +
            tap * COLUMNS_PER_BLOCK)[(j + COLUMNS_AHEAD) * COLUMNS_PER_BLOCK];
      }
    }
  }
}

INLINE void
scale_layer (const Tile *tile, int layer, Column sums[ITEM_WIDTH][N_CHANNELS])
{
  const int grid = tile->grid;
  const Table across = tile->sampling->columns[grid][LAYER_GRID (layer)];
  const Table down = tile->sampling->rows[grid][LAYER_GRID (layer)];
  const uint team = ITEM / TEAM;
  const uint y = tile->y + team * ROWS_PER_BLOCK;
  const Block block = { tile->job, tile->sampling,
    (global const float4 *) weights_of (tile->tables, down, y, ROWS_PER_BLOCK),
    AB & 1       ? y & 63
        : AB & 8 ? min (2 * y, 2100u)
                 : first_of (tile->tables, down, y),
    down.taps };
  local Column *columns = tile->columns + team * tile->tiling.pitch;
  const int max_spans = tile->tiling.rounds * TEAM * SPANS_OF (layer);
  const int2 range = source_range (tile->sampling, tile->tables, grid, layer,
      tile->x, tile->width);
  const int last =
      min (tile->x + tile->width, tile->sampling->picture[grid][2]) - 1;
  Chunk chunk = next_chunk (layer, range.x, range.y, max_spans);
  Entry entries[ITEM_WIDTH];

  /* Columns past the last one repeat its work, so that loops are uniform. */
  UNROLL
  for (int i = 0; i < COLUMNS_OF (grid); i++) {
    const uint x = min ((int) (tile->x + OWN_COLUMN + i * TEAM), last);

    entries[i] = (Entry){ tile->tables[across.firsts + x],
      weights_of (tile->tables, across, x, COLUMNS_PER_BLOCK) };
  }

  barrier (CLK_LOCAL_MEM_FENCE);
  if (has_all_taps (&chunk, range, across) &&
      has_whole_spans (tile->job, LAYER_PLANE (layer))) {
    fill_columns (&block, layer, &chunk, true, SPANS_OF (layer), columns);
    filter_columns (tile, layer, &chunk, entries, across, sums);
    return;
  }

  /* This is for great reductions and unaligned rows. It takes one Span at a
   * time, which leaves registers for the sums. */
  ROLLED
  while (chunk.start < range.y) {
    fill_columns (&block, layer, &chunk, SOURCE_UNIT == SPAN_BYTES, 1, columns);
    barrier (CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int i = 0; i < COLUMNS_OF (grid); i++)
      filter_part (across, tile->tables, grid, layer,
          min ((int) (tile->x + OWN_COLUMN + i * TEAM), last), &chunk,
          tile->columns + OWN_BLOCK * tile->tiling.pitch, sums[i]);
    barrier (CLK_LOCAL_MEM_FENCE);
    chunk = next_chunk (layer, chunk.end, range.y, max_spans);
  }
}

/* The output stage. A tile that @is_inside the picture needs no checks. */
INLINE void
store_columns (const Tile *tile, bool is_inside,
    const Column sums[ITEM_WIDTH][N_CHANNELS])
{
  UNROLL
  for (int i = 0; i < COLUMNS_OF (tile->grid); i++) {
    const int x = tile->x + OWN_COLUMN + i * TEAM;

    if (OWN_COLUMN + i * TEAM >= tile->width)
      return;
    UNROLL
    for (int row = 0; row < ROWS_PER_BLOCK; row++) {
      const int y = tile->y + OWN_BLOCK * ROWS_PER_BLOCK + row;
      float pixel[N_CHANNELS];
      float values[4];

      UNROLL
      for (int j = 0; j < N_CHANNELS; j++)
        pixel[j] = unscaled (row == 0 ? sums[i][j].s0
                : row == 1            ? sums[i][j].s1
                : row == 2            ? sums[i][j].s2
                                      : sums[i][j].s3,
            j);
      finish_sums (tile->job, tile->grid, pixel, values);
      if (!is_inside)
        paint_border (tile->job, tile->sampling, tile->grid, x, y, values);
      if (is_inside ||
          y << tile->grid * TARGET_SHIFT_Y < tile->job->target.height)
        store_pixel (tile->job, tile->grid, x, y, values);
    }
  }
}

INLINE void
scale_tile (Tile *tile, int grid, int row)
{
  const int height = N_TEAMS * ROWS_PER_BLOCK;
  const int *picture = tile->sampling->picture[grid];
  const int x = TILE_COLUMN * tile->tiling.width;
  Column sums[ITEM_WIDTH][N_CHANNELS] = { 0 };

  tile->grid = grid;
  tile->x = x >> grid;
  tile->y = row * height;
  tile->width =
      (min (tile->tiling.width, tile->job->target.width - x) + grid) >> grid;

#define SCALE_LAYER(layer) scale_layer (tile, layer, sums)
  if (shows_picture (tile->sampling, grid, tile->x, tile->y, tile->width,
          height))
    FOR_EACH_LAYER (grid, SCALE_LAYER);

  if (tile->x >= picture[0] && tile->x + tile->width <= picture[2] &&
      tile->y >= picture[1] && tile->y + height <= picture[3])
    store_columns (tile, true, sums);
  else
    store_columns (tile, false, sums);
}

KERNEL
convert_tiled (SCALING_PARAMETERS, local Column *columns, Tiling tiling)
{
  const Job job = JOB_ARGUMENTS;
  const uint luma_rows = 1 << TARGET_SHIFT_Y;
  const uint period = luma_rows + TARGET_SHIFT_X;
  Tile tile = { &job, &sampling, tables, columns, tiling };

  if (AB & 16)
    return;

#ifndef PS
#define PS 1
#endif
  ROLLED
  for (uint i = 0; i < PS; i++) {
    const uint row = TILE_ROW * PS + i;
    if (row % period < luma_rows)
      scale_tile (&tile, 0, row / period * luma_rows + row % period);
    else
      scale_tile (&tile, 1, row / period);
  }
}
