/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Scales and converts on a GPU. A work-group takes one tile on one grid of the
 * target. For each layer, its teams run the vertical pass into local memory.
 * Each work-item then runs the horizontal pass for ITEM_WIDTH columns of four
 * rows, and keeps their sums in registers until all layers are done.
 *
 * A row of chroma tiles follows the luma that it belongs to, while the source
 * is still in the cache.
 *
 *   FITS_CHUNK  at the planned scale, a tile needs one chunk
 */

#define COLUMNS_OF(grid) ((ITEM_WIDTH + (grid)) >> (grid))
#define COLUMNS_AT_ONCE (FEW_REGISTERS ? 1 : 4)
#define IS_ONE_CHUNK (HAS_FIXED_TAPS && FITS_CHUNK)

/* As GstCLTiledArguments in gstclconverttiling.h. */
typedef struct
{
  int width;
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
  bool has_picture;
} Tile;

/* A work-item's first column and its block in the horizontal pass. Neighbours
 * take two blocks, which the pitch puts into different banks. */
#define OWN_COLUMN (ITEM / 2)
#define OWN_BLOCK (ITEM % 2)

/* The taps of one of a work-item's columns. */
typedef struct
{
  int first;
  global const float *weights;
} Entry;

/* The horizontal pass where @chunk has all the taps. */
INLINE void
filter_columns (const Tile *tile, int layer, const Chunk *chunk,
    const Entry *entries, Table table, Column (*sums)[N_CHANNELS])
{
  const int count = COLUMNS_OF (tile->grid);
  local const Column *pixels[ITEM_WIDTH];

  UNROLL
  for (int i = 0; i < count; i++)
    pixels[i] = tile->columns + OWN_BLOCK * tile->tiling.pitch +
        first_column_of (chunk, layer, table, entries[i].first);

  UNROLL_TAPS
  for (uint start = 0; start < table.taps; start += COLUMNS_AT_ONCE) {
    float weights[COLUMNS_AT_ONCE][ITEM_WIDTH];

    UNROLL
    for (int j = 0; j < COLUMNS_AT_ONCE; j++) {
      UNROLL
      for (int i = 0; i < count; i++)
        weights[j][i] = (entries[i].weights +
            start * COLUMNS_PER_BLOCK)[j * COLUMNS_PER_BLOCK];
    }

    UNROLL
    for (int j = 0; j < COLUMNS_AT_ONCE; j++) {
      if (start + j >= table.taps)
        continue;
      UNROLL
      for (int i = 0; i < count; i++)
        add_tap (tile->grid, layer, weights[j][i],
            pixels[i] + (start + j) * COLUMN_STEP (layer), sums[i]);
    }
  }
}

/* Columns past the picture repeat its last, so that loops are uniform. */
INLINE int
own_column (const Tile *tile, int index)
{
  if (!tile->has_picture)
    return 0;
  return min ((int) (tile->x + OWN_COLUMN + index * TEAM),
      min (tile->x + tile->width, tile->sampling->picture[tile->grid][2]) - 1);
}

INLINE void
scale_layer (const Tile *tile, int layer, Column (*sums)[N_CHANNELS])
{
  const int grid = tile->grid;
  const Table down = tile->sampling->rows[grid][LAYER_GRID (layer)];
  const uint team = ITEM / TEAM;
  const uint y = tile->has_picture ? tile->y + team * ROWS_PER_BLOCK : 0;
  const Block block = { tile->job, tile->sampling,
    (global const float4 *) weights_of (tile->tables, down, y, ROWS_PER_BLOCK),
    tile->tables[down.firsts + y],
    HAS_FIXED_TAPS ? FOR_TABLE (ROW_TAPS, grid, layer) : down.taps };
  local Column *columns = tile->columns + team * tile->tiling.pitch;
  local float4 *staged =
      tile->columns + 2 * tile->tiling.pitch + team * STAGED_TAPS;
  const int2 range = tile->has_picture
      ? source_range (tile->sampling, tile->tables, grid, layer, tile->x,
            tile->width)
      : (int2) 0;
  Chunk chunk = next_chunk (layer, range.x, range.y, TEAM * SPANS_OF (layer));
  Table across = tile->sampling->columns[grid][LAYER_GRID (layer)];
  Entry entries[ITEM_WIDTH];

  if (HAS_FIXED_TAPS)
    across.taps = FOR_TABLE (COLUMN_TAPS, grid, layer);
  UNROLL
  for (int i = 0; i < COLUMNS_OF (grid); i++) {
    const uint x = own_column (tile, i);

    entries[i] = (Entry){ tile->tables[across.firsts + x],
      weights_of (tile->tables, across, x, COLUMNS_PER_BLOCK) };
  }
  stage_weights (&block, block.taps, staged);

  /* Great reductions and unaligned rows are not usual. */
  const bool is_usual = tile->has_picture &&
      has_whole_spans (tile->job, LAYER_PLANE (layer)) &&
      (IS_ONE_CHUNK ||
          (has_all_taps (&chunk, range, across) && block.taps <= STAGED_TAPS));

  do {
    barrier (CLK_LOCAL_MEM_FENCE);
    if (is_usual)
      fill_columns (&block, grid, layer, &chunk, staged, columns);
    else
      fill_columns_singly (&block, layer, &chunk, columns);
    barrier (CLK_LOCAL_MEM_FENCE);

    /* Without the test for idle work-items, weights are loaded ahead of the
     * barrier. That pays for a middling number of taps. */
    if (is_usual &&
        ((HAS_FIXED_TAPS && across.taps > 2 && across.taps <= 16) ||
            OWN_COLUMN < tile->width))
      filter_columns (tile, layer, &chunk, entries, across, sums);
    UNROLL
    for (int i = 0; i < COLUMNS_OF (grid); i++) {
      if (!is_usual)
        filter_part (across, tile->tables, grid, layer, own_column (tile, i),
            &chunk, tile->columns + OWN_BLOCK * tile->tiling.pitch, sums[i]);
    }
    chunk = next_chunk (layer, chunk.end, range.y, TEAM * SPANS_OF (layer));
  } while (!IS_ONE_CHUNK && chunk.start < range.y);
}

/* The output stage for the work-item's column @index. */
INLINE void
store_column (const Tile *tile, bool is_inside, int index,
    const Column sums[N_CHANNELS])
{
  if (OWN_COLUMN + index * TEAM < tile->width)
    store_rows (tile->job, tile->sampling, tile->grid,
        tile->x + OWN_COLUMN + index * TEAM,
        tile->y + OWN_BLOCK * ROWS_PER_BLOCK, is_inside, sums);
}

/* Intel's compiler would not unroll so long a loop. */
INLINE void
store_columns (const Tile *tile, bool is_inside,
    const Column sums[ITEM_WIDTH][N_CHANNELS])
{
  store_column (tile, is_inside, 0, sums[0]);
  if (COLUMNS_OF (tile->grid) > 1)
    store_column (tile, is_inside, 1, sums[ITEM_WIDTH - 1]);
}

/* Only an @is_own tile is computed. PoCL compiles a barrier under a condition
 * very slowly, and sometimes wrongly. So except on NVIDIA, a work-group passes
 * the barriers of all tiles, even of those that are all border. */
INLINE void
scale_tile (Tile *tile, int grid, int row, bool is_own)
{
  const int height = 2 * ROWS_PER_BLOCK;
  const int *picture = tile->sampling->picture[grid];
  const int x = TILE_COLUMN * tile->tiling.width;
  Column sums[ITEM_WIDTH][N_CHANNELS] = { 0 };

  if (PTX && !is_own)
    return;

  tile->grid = grid;
  tile->x = x >> grid;
  tile->y = row * height;
  tile->width =
      (min (tile->tiling.width, tile->job->target.width - x) + grid) >> grid;
  tile->has_picture = is_own &&
      shows_picture (tile->sampling, grid, tile->x, tile->y, tile->width,
          height);

#define SCALE_LAYER(layer) scale_layer (tile, layer, sums)
  if (tile->has_picture || !PTX)
    FOR_EACH_LAYER (grid, SCALE_LAYER);

  if (!is_own)
    return;
  if (tile->x >= picture[0] && tile->x + tile->width <= picture[2] &&
      tile->y >= picture[1] && tile->y + height <= picture[3])
    store_columns (tile, true, sums);
  else
    store_columns (tile, false, sums);
}

KERNEL
convert_tiled (SCALING_PARAMETERS, local Column *columns, Tiling tiling)
{
  Job job = JOB_ARGUMENTS;
  const uint luma_rows = 1 << TARGET_SHIFT_Y;
  const uint period = luma_rows + TARGET_SHIFT_X;
  Tile tile = { &job, &sampling, select_entry (&job, &sampling, tables),
    columns, tiling };

  /* Only a forced tile is taller than the two blocks. */
  ROLLED
  for (uint i = 0; i < TILE_HEIGHT / (2 * ROWS_PER_BLOCK); i++) {
    const uint row = TILE_ROW * (TILE_HEIGHT / (2 * ROWS_PER_BLOCK)) + i;

    scale_tile (&tile, 0, row / period * luma_rows + row % period,
        row % period < luma_rows);
    if (TARGET_SHIFT_X)
      scale_tile (&tile, 1, row / period, row % period >= luma_rows);
  }
}
