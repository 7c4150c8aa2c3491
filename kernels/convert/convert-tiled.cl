/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Scales and converts on a GPU. Each block of four rows has a team of 32
 * work-items. For each layer, the teams run the vertical pass into local
 * memory. Each work-item then runs the horizontal pass for ITEM_WIDTH columns,
 * and keeps their sums in registers until all layers are done. Subsampled
 * chroma follows luma, while the source is in the cache.
 *
 *   ITEM_SPANS  the Spans that a work-item sums at once in the widest plane
 *
 * Loads are issued in batches ahead of their use, because too few work-items
 * are resident to hide their latency otherwise.
 */

#define TEAM 32
#define N_TEAMS (GROUP_SIZE / TEAM)
#ifndef ROW_BATCH
#define ROW_BATCH 4
#endif
#ifndef COLUMN_BATCH
#define COLUMN_BATCH 4
#endif

/* A narrower layer has fewer Spans, so that it covers the same pixels. */
#define WIDEST_PAIR GREATER (DIGIT (SOURCE_PAIRS, 0), DIGIT (SOURCE_PAIRS, 1))
#define SPANS_OF(layer) \
  (ITEM_SPANS * (LAYER_STEP (layer) * (2 - LAYER_GRID (layer))) / WIDEST_PAIR)

/* As GstCLTiledArguments in gstclconverttiling.h. */
typedef struct
{
  int width;
  int rounds;
  int pitch;
} Tiling;

/* One pass of the teams over a tile, on one grid of the target. */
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
  /* The work-item's first column and its block in the horizontal pass. */
  int column;
  int block;
} Pass;

#define BLOCKS_OF(grid) (N_TEAMS >> (grid) *TARGET_SHIFT_Y)
#define COLUMNS_OF(grid) ((ITEM_WIDTH + (grid)) >> (grid))

/* A Span as it is in memory. */
typedef struct
{
  uint words[SOURCE_BYTES];
} Packed;

/* Whether Spans of @plane can be read as words, up to the end of each row. */
INLINE bool
has_whole_spans (const Job *job, int plane)
{
  return SOURCE_UNIT == SPAN * SOURCE_BYTES ||
      (is_aligned (&job->source, plane, SPAN * SOURCE_BYTES) &&
          (SOURCE_BYTES == 1 || job->source.row_bytes[plane] % 8 == 0));
}

/* Loads the @count Spans of a work-item from @byte of @row on, as far as they
 * start before @end. */
INLINE void
load_spans (global const uchar *row, int byte, int end, int row_bytes,
    bool is_whole, int count, Packed *spans)
{
  global const uchar *from = row + (uint) byte;

  UNROLL
  for (int i = 0; i < count; i++) {
    const int offset = i * TEAM * SPAN * SOURCE_BYTES;

    if (byte + offset >= end)
      continue;
    if (is_whole) {
      load_words (from + offset, SPAN * SOURCE_BYTES, spans[i].words);
      continue;
    }

    UNROLL
    for (int j = 0; j < SPAN * SOURCE_BYTES; j += SOURCE_UNIT) {
      if (j % 4 == 0)
        spans[i].words[j / 4] = 0;
      if (byte + offset + j < row_bytes)
        spans[i].words[j / 4] |= load_bytes (from + offset + j, SOURCE_UNIT)
            << 8 * (j % 4);
    }
  }
}

INLINE Span
unpack_span (const Job *job, const Packed *span)
{
#define UNPACK(i) \
  unpack (job, span->words[(i) *SOURCE_BYTES / 4], (i) *SOURCE_BYTES % 4)
  return (Span) (UNPACK (0), UNPACK (1), UNPACK (2), UNPACK (3));
}

/* Adds up to ROW_BATCH source rows from @y on to the @sums of a block, for the
 * work-item's Spans from sample @x on. @end is the chunk's last sample. */
INLINE void
add_rows (const Pass *pass, int layer, int x, int end, int y, int n_rows,
    global const float4 *weights, Packed packed[ROW_BATCH][ITEM_SPANS],
    Span sums[ITEM_SPANS][ROWS_PER_BLOCK])
{
  const Job *job = pass->job;
  const int plane = LAYER_PLANE (layer);
  float4 batch[ROW_BATCH];

#define LOAD_ROWS(is_whole) \
  UNROLL \
  for (int j = 0; j < ROW_BATCH; j++) \
  load_spans (source_row (job, plane, y + min (j, n_rows - 1)), \
      x *SOURCE_BYTES, end *SOURCE_BYTES, job->source.row_bytes[plane], \
      is_whole, SPANS_OF (layer), packed[j])
  if (has_whole_spans (job, plane)) {
    LOAD_ROWS (true);
  } else {
    LOAD_ROWS (false);
  }
  UNROLL
  for (int j = 0; j < ROW_BATCH; j++)
    batch[j] = weights[j];

  UNROLL
  for (int j = 0; j < ROW_BATCH; j++) {
    const float4 weight = batch[j];
    Span spans[ITEM_SPANS];

    if (j > 0 && j >= n_rows)
      break;
    UNROLL
    for (int i = 0; i < SPANS_OF (layer); i++)
      spans[i] = premultiply (layer, unpack_span (job, &packed[j][i]),
          HAS_PLANAR_ALPHA ? gather_alpha (job, pass->sampling, layer,
                                 x + i * TEAM * SPAN, y + j)
                           : (Span) 0.0f);

#ifndef SKIPS
#define SKIPS 0
#endif
#define ADD_TO_ROW(row) \
  if (!SKIPS || weight.s##row != 0) \
    UNROLL \
  for (int i = 0; i < SPANS_OF (layer); i++) \
  sums[i][row] += weight.s##row * spans[i]
    ADD_TO_ROW (0);
    ADD_TO_ROW (1);
    ADD_TO_ROW (2);
    ADD_TO_ROW (3);
  }
}

/* The vertical pass of one team's @block, whose taps start at row @first. */
INLINE void
fill_columns (const Pass *pass, int layer, const Chunk *chunk, int block,
    int first)
{
  const Table table = pass->sampling->rows[pass->grid][LAYER_GRID (layer)];
  global const float4 *weights =
      (global const float4 *) weights_of (pass->tables, table,
          pass->y + block * ROWS_PER_BLOCK, ROWS_PER_BLOCK);
  const int end = chunk->first_sample + chunk->n_spans * SPAN;

  ROLLED
  for (int span = ITEM % TEAM; span < chunk->n_spans;
       span += TEAM * SPANS_OF (layer)) {
    Packed packed[ROW_BATCH][ITEM_SPANS] = { 0 };
    Span sums[ITEM_SPANS][ROWS_PER_BLOCK] = { 0 };

    ROLLED
    for (int tap = 0; tap < table.taps; tap += ROW_BATCH) {
      Span part[ITEM_SPANS][ROWS_PER_BLOCK] = { 0 };

      add_rows (pass, layer, chunk->first_sample + span * SPAN, end,
          first + tap, table.taps - tap, weights + tap, packed,
          SUMS_IN_PARTS ? part : sums);
      UNROLL
      for (int i = 0; SUMS_IN_PARTS && i < SPANS_OF (layer) * ROWS_PER_BLOCK;
           i++)
        sums[i / ROWS_PER_BLOCK][i % ROWS_PER_BLOCK] +=
            part[i / ROWS_PER_BLOCK][i % ROWS_PER_BLOCK];
    }

    UNROLL
    for (int i = 0; i < SPANS_OF (layer); i++) {
      local Column *to = pass->columns + block * pass->tiling.pitch +
          (span + i * TEAM) * (PIXEL_IS_PADDED ? 5 : SPAN);
      const Span *rows = sums[i];

      to[0] = (Column) (rows[0].s0, rows[1].s0, rows[2].s0, rows[3].s0);
      to[1] = (Column) (rows[0].s1, rows[1].s1, rows[2].s1, rows[3].s1);
      to[2] = (Column) (rows[0].s2, rows[1].s2, rows[2].s2, rows[3].s2);
      to[3] = (Column) (rows[0].s3, rows[1].s3, rows[2].s3, rows[3].s3);
    }
  }
}

/* The horizontal pass. Adds to the @sums of each of the work-item's columns
 * those of its taps that lie in @chunk. They start at the pixels @firsts. */
INLINE void
filter_columns (const Pass *pass, int layer, const Chunk *chunk,
    const int *firsts, Column sums[ITEM_WIDTH][N_CHANNELS])
{
  const Table table = pass->sampling->columns[pass->grid][LAYER_GRID (layer)];
  const int n_columns = COLUMNS_OF (pass->grid);
  global const float *weights[ITEM_WIDTH];
  local const Column *pixels[ITEM_WIDTH];
  int counts[ITEM_WIDTH];
  int most = 0;

  UNROLL
  for (int i = 0; i < n_columns; i++) {
    const int start = max (firsts[i], chunk->start);

    counts[i] = min (firsts[i] + table.taps, chunk->end) - start;
    most = max (most, counts[i]);
    weights[i] = weights_of (pass->tables, table,
                     pass->x + pass->column + i * TEAM, COLUMNS_PER_BLOCK) +
        (uint) (start - firsts[i]) * COLUMNS_PER_BLOCK;
    pixels[i] = pass->columns + pass->block * pass->tiling.pitch +
        column_of (chunk, layer, start);
  }

  ROLLED
  for (int tap = 0; tap < most; tap += COLUMN_BATCH) {
    float batch[ITEM_WIDTH][COLUMN_BATCH];

    UNROLL
    for (int i = 0; i < n_columns; i++) {
      UNROLL
      for (int j = 0; j < COLUMN_BATCH; j++) {
        if (tap + j < counts[i])
          batch[i][j] = weights[i][j * COLUMNS_PER_BLOCK];
      }
      weights[i] += COLUMN_BATCH * COLUMNS_PER_BLOCK;
    }

    UNROLL
    for (int i = 0; i < n_columns; i++) {
      Column part[N_CHANNELS] = { 0 };

      UNROLL
      for (int j = 0; j < COLUMN_BATCH; j++) {
        if (tap + j < counts[i])
          add_tap (pass->grid, layer, batch[i][j],
              pixels[i] + j * COLUMN_STEP (layer),
              SUMS_IN_PARTS ? part : sums[i]);
      }
      pixels[i] += COLUMN_BATCH * COLUMN_STEP (layer);
      UNROLL
      for (int j = 0; SUMS_IN_PARTS && j < N_CHANNELS; j++)
        sums[i][j] += part[j];
    }
  }
}

INLINE bool
has_picture (const Pass *pass, int block)
{
  return block < BLOCKS_OF (pass->grid) &&
      shows_picture (pass->sampling, pass->grid, pass->x,
          pass->y + block * ROWS_PER_BLOCK, pass->width, ROWS_PER_BLOCK);
}

INLINE void
scale_layer (const Pass *pass, int layer, Column sums[ITEM_WIDTH][N_CHANNELS])
{
  const int grid = pass->grid;
  const Table across = pass->sampling->columns[grid][LAYER_GRID (layer)];
  const Table down = pass->sampling->rows[grid][LAYER_GRID (layer)];
  const int team = ITEM / TEAM;
  const bool fills = has_picture (pass, team);
  const int first_row =
      fills ? pass->tables[down.firsts + pass->y + team * ROWS_PER_BLOCK] : 0;
  int firsts[ITEM_WIDTH];
  int2 range = 0;

  if (shows_picture (pass->sampling, grid, pass->x, pass->y, pass->width,
          BLOCKS_OF (grid) * ROWS_PER_BLOCK))
    range = source_range (pass->sampling, pass->tables, grid, layer, pass->x,
        pass->width);

  /* A column that has nothing to do gets taps before every chunk. */
  UNROLL
  for (int i = 0; i < COLUMNS_OF (grid); i++) {
    const int column = pass->column + i * TEAM;

    firsts[i] = has_picture (pass, pass->block) && column < pass->width
        ? pass->tables[across.firsts + pass->x + column]
        : -across.taps;
  }

  while (range.x < range.y) {
    const Chunk chunk = next_chunk (layer, range.x, range.y,
        pass->tiling.rounds * TEAM * SPANS_OF (layer));

    barrier (CLK_LOCAL_MEM_FENCE);
    if (fills)
      fill_columns (pass, layer, &chunk, team, first_row);
    barrier (CLK_LOCAL_MEM_FENCE);
    filter_columns (pass, layer, &chunk, firsts, sums);
    range.x = chunk.end;
  }
}

INLINE void
store_column (const Pass *pass, int x, const Column *sums)
{
  UNROLL
  for (int i = 0; i < ROWS_PER_BLOCK; i++) {
    const int y = pass->y + pass->block * ROWS_PER_BLOCK + i;
    float pixel[N_CHANNELS];
    float values[4];

    UNROLL
    for (int j = 0; j < N_CHANNELS; j++)
      pixel[j] = i == 0 ? sums[j].s0
          : i == 1      ? sums[j].s1
          : i == 2      ? sums[j].s2
                        : sums[j].s3;
    finish_sums (pass->job, pass->sampling, pass->grid, x, y, pixel, values);
    store_pixel (pass->job, pass->grid, x, y, values);
  }
}

/* @x and @y are in pixels. */
INLINE void
scale_grid (Pass *pass, int grid, int x, int y)
{
  /* Neighbouring work-items take two blocks, which the pitch puts into
   * different banks. */
  const uint side_by_side = LESSER (BLOCKS_OF (grid), 2);
  Column sums[ITEM_WIDTH][N_CHANNELS] = { 0 };

  pass->grid = grid;
  pass->x = x >> grid;
  pass->y = y >> grid * TARGET_SHIFT_Y;
  pass->width =
      (min (pass->tiling.width, pass->job->target.width - x) + grid) >> grid;
  pass->column = ITEM / side_by_side % TEAM;
  pass->block =
      ITEM % side_by_side + ITEM / (side_by_side * TEAM) * side_by_side;

#define SCALE_LAYER(layer) scale_layer (pass, layer, sums)
  FOR_EACH_LAYER (grid, SCALE_LAYER);

  UNROLL
  for (int i = 0; i < COLUMNS_OF (grid); i++) {
    const int column = pass->column + i * TEAM;

    if (pass->block < BLOCKS_OF (grid) && column < pass->width)
      store_column (pass, pass->x + column, sums[i]);
  }
}

KERNEL
convert_tiled (SCALING_PARAMETERS, local Column *columns, Tiling tiling)
{
  const Job job = JOB_ARGUMENTS;
  Pass pass = { &job, &sampling, tables, columns, tiling };

  /* Only a forced tile is taller than the teams cover. */
  ROLLED
  for (int i = 0; i < TILE_HEIGHT; i += N_TEAMS * ROWS_PER_BLOCK) {
    const int x = TILE_COLUMN * tiling.width;
    const int y = TILE_ROW * TILE_HEIGHT + i;

    scale_grid (&pass, 0, x, y);
    if (TARGET_SHIFT_X)
      scale_grid (&pass, 1, x, y);
  }
}
