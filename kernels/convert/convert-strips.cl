/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Scales and converts on a CPU. One work-item takes its tile in strips of eight
 * rows, which are the lanes of its vectors. It transposes blocks of 8x8 after
 * the vertical pass, and back again to store them.
 *
 * Local memory has @pitch Columns for the vertical pass, and then the Strip.
 */

typedef struct
{
  Lanes sums[TILE_WIDTH][N_CHANNELS];
  /* For a tensor, these are floats. */
  Words codes[4][TILE_WIDTH];
} Strip;

#if TENSOR_BYTES
#define STRIP_CODE(job, channel, value) \
  as_words (normalized (job, channel, value))
#else
#define STRIP_CODE(job, channel, value) round_to_code (job, value)
#endif

INLINE void
transpose (const uint8 rows[8], uint8 columns[8])
{
  uint8 twos[8];
  uint8 fours[8];

  UNROLL
  for (int i = 0; i < 8; i += 2) {
    const uint16 both = (uint16) (rows[i], rows[i + 1]);

    twos[i] = both.s08194c5d;
    twos[i + 1] = both.s2a3b6e7f;
  }
  UNROLL
  for (int i = 0; i < 4; i++) {
    const int from = i / 2 * 4 + i % 2;
    const uint16 both = (uint16) (twos[from], twos[from + 2]);

    fours[2 * i] = both.s018945cd;
    fours[2 * i + 1] = both.s23ab67ef;
  }
  UNROLL
  for (int i = 0; i < 4; i++) {
    columns[i] = (uint8) (fours[i].lo, fours[i + 4].lo);
    columns[i + 4] = (uint8) (fours[i].hi, fours[i + 4].hi);
  }
}

INLINE Span
load_span (const Job *job, int plane, int x, int y)
{
  global const uchar *from = source_row (job, plane, y) + x * SOURCE_BYTES;

#if SOURCE_BYTES == 1
  return CONVERT (float, 16, LOAD (global, uchar, 16, from));
#else
  const ushort16 samples = LOAD (global, ushort, 16, from);

  return (Span) (unpack (job, CONVERT (uint, 8, samples.lo), 0),
      unpack (job, CONVERT (uint, 8, samples.hi), 0));
#endif
}

/* As gather_alpha(), for a Span within the row. */
INLINE Span
load_alpha (const Job *job, const Sampling *sampling, int layer, int x, int y)
{
  const int plane = PLANE_OF (SOURCE, ALPHA);
  Span sum = 0.0f;

  if (!LAYER_GRID (layer))
    return load_span (job, plane, x, y);

  ROLLED
  for (int lower = 0; lower < 2; lower++) {
    const int row = covered_row (job, sampling, y, lower);
    const Span left = load_span (job, plane, 2 * x, row);
    const Span right = load_span (job, plane, 2 * x + SPAN, row);

    sum += (Span) (left.even + left.odd, right.even + right.odd);
  }
  return sum;
}

INLINE void
sum_rows (const Job *job, const Sampling *sampling, int layer, int x, int first,
    global const float *weights, int taps, bool is_whole, Span *sums)
{
  const int plane = LAYER_PLANE (layer);
  int tap = 0;

  do {
    const int end = SUMS_IN_PARTS ? min (taps, tap + TAPS_PER_PART) : taps;
    Span part[ROWS_PER_BLOCK] = { 0 };

    ROLLED
    for (; tap < end; tap++) {
      const int y = first + tap;
      const Span span = premultiply (layer,
          is_whole ? load_span (job, plane, x, y)
                   : gather_span (job, plane, x, y),
          !HAS_PLANAR_ALPHA ? (Span) 0.0f
              : is_whole    ? load_alpha (job, sampling, layer, x, y)
                            : gather_alpha (job, sampling, layer, x, y));

      /* There are too many rows for the CPU to predict them. */
      PREFETCH (source_row (job, plane, y) + x * SOURCE_BYTES + 256);
      UNROLL
      for (int i = 0; i < ROWS_PER_BLOCK; i++)
        part[i] += weights[tap * ROWS_PER_BLOCK + i] * span;
    }
    UNROLL
    for (int i = 0; i < ROWS_PER_BLOCK; i++)
      sums[i] = SUMS_IN_PARTS ? sums[i] + part[i] : part[i];
  } while (tap < taps);
}

/* The vertical pass for the Span at sample @x of @layer, and the block that
 * starts at row @y of the target's @grid. */
INLINE void
filter_rows (const Job *job, const Sampling *sampling, global const int *tables,
    int grid, int layer, int x, int y, Span *sums)
{
  const Table table = sampling->rows[grid][LAYER_GRID (layer)];
  const int first = first_of (tables, table, y);
  global const float *weights = weights_of (tables, table, y, ROWS_PER_BLOCK);
  const bool is_whole = HAS_PLANAR_ALPHA
      ? (x + SPAN) << LAYER_GRID (layer) <= job->source.width
      : (x + SPAN) * SOURCE_BYTES <= job->source.row_bytes[LAYER_PLANE (layer)];

  if (is_whole)
    sum_rows (job, sampling, layer, x, first, weights, table.taps, true, sums);
  else
    sum_rows (job, sampling, layer, x, first, weights, table.taps, false, sums);
}

/* The horizontal pass for @count columns from @x on, where @chunk has all their
 * taps. Their sums are independent, so the additions overlap. */
INLINE void
filter_columns (Table table, global const int *tables, int grid, int layer,
    int x, int count, const Chunk *chunk, local const Column *columns,
    local Lanes (*results)[N_CHANNELS])
{
  global const float *weights =
      weights_of (tables, table, x, COLUMNS_PER_BLOCK);
  local const Column *pixels[4];
  Column sums[4][N_CHANNELS] = { 0 };

  UNROLL
  for (int i = 0; i < count; i++)
    pixels[i] = columns +
        first_column_of (chunk, layer, table, tables[table.firsts + x + i]);

  ROLLED
  for (size_t tap = 0; tap < table.taps; tap++) {
    UNROLL
    for (int i = 0; i < count; i++)
      add_tap (grid, layer, weights[tap * COLUMNS_PER_BLOCK + i],
          pixels[i] + tap * COLUMN_STEP (layer), sums[i]);
  }

  UNROLL
  for (int i = 0; i < count * N_CHANNELS; i++) {
    if (IS_IN_LAYER (grid, layer, i % N_CHANNELS))
      results[i / N_CHANNELS][i % N_CHANNELS] =
          sums[i / N_CHANNELS][i % N_CHANNELS];
  }
}

INLINE void
fill_columns (const Job *job, const Sampling *sampling,
    global const int *tables, int grid, int layer, int y, const Chunk *chunk,
    local Column *columns)
{
  for (int i = 0; i < chunk->n_spans; i++) {
    uint8 halves[2][8];

    ROLLED
    for (int top = 0; top < 8; top += ROWS_PER_BLOCK) {
      Span rows[ROWS_PER_BLOCK] = { 0 };

      filter_rows (job, sampling, tables, grid, layer,
          chunk->first_sample + i * SPAN, y + top, rows);
      UNROLL
      for (int j = 0; j < ROWS_PER_BLOCK; j++) {
        halves[0][top + j] = as_uint8 (rows[j].lo);
        halves[1][top + j] = as_uint8 (rows[j].hi);
      }
    }

    UNROLL
    for (int j = 0; j < 2; j++) {
      uint8 turned[8];

      transpose (halves[j], turned);
      UNROLL
      for (int k = 0; k < 8; k++)
        columns[i * SPAN + 8 * j + k] = as_float8 (turned[k]);
    }
  }
}

INLINE void
scale_layer (const Job *job, const Sampling *sampling, global const int *tables,
    int grid, int layer, int x, int y, int width, local Column *columns,
    int pitch, local Strip *strip)
{
  const Table table = sampling->columns[grid][LAYER_GRID (layer)];
  const int2 range = source_range (sampling, tables, grid, layer, x, width);
  const int count = LAYER_STEP (layer) > 2 ? 2 : 4;
  /* The columns of a right border have no taps in the chunk. */
  const int in_picture = min (width, sampling->picture[grid][2] - x);
  Chunk chunk = next_chunk (layer, range.x, range.y, pitch / SPAN);
  const int at_once =
      has_all_taps (&chunk, range, table) ? in_picture & -count : 0;

  for (int i = at_once; i < width; i++) {
    UNROLL
    for (int j = 0; j < N_CHANNELS; j++) {
      if (IS_IN_LAYER (grid, layer, j))
        strip->sums[i][j] = 0;
    }
  }

  while (chunk.start < range.y) {
    fill_columns (job, sampling, tables, grid, layer, y, &chunk, columns);
    for (int i = 0; i < at_once; i += count)
      filter_columns (table, tables, grid, layer, x + i, count, &chunk, columns,
          strip->sums + i);
    for (int i = at_once; i < in_picture; i++) {
      Column sums[N_CHANNELS] = { 0 };

      filter_part (table, tables, grid, layer, x + i, &chunk, columns, sums);
      UNROLL
      for (int j = 0; j < N_CHANNELS; j++) {
        if (IS_IN_LAYER (grid, layer, j))
          strip->sums[i][j] += sums[j];
      }
    }
    chunk = next_chunk (layer, chunk.end, range.y, pitch / SPAN);
  }
}

/* Fills in the codes of the strip at @x, @y of the target's @grid. */
INLINE void
scale_strip (const Job *job, const Sampling *sampling, global const int *tables,
    int grid, int x, int y, local Column *columns, int pitch,
    local Strip *strip)
{
  const int width =
      min (TILE_WIDTH >> grid, ((job->target.width + grid) >> grid) - x);
  const bool has_picture = shows_picture (sampling, grid, x, y, width, LANES);

#define SCALE_LAYER(layer) \
  scale_layer (job, sampling, tables, grid, layer, x, y, width, columns, \
      pitch, strip)
  if (has_picture)
    FOR_EACH_LAYER (grid, SCALE_LAYER);

  for (int i = 0; i < width; i++) {
    Lanes sums[N_CHANNELS];
    Lanes values[4];

    UNROLL
    for (int j = 0; j < N_CHANNELS; j++)
      sums[j] = has_picture ? strip->sums[i][j] : (Lanes) 1.0f;
    finish_sums (job, grid, sums, values);
    paint_border (job, sampling, grid, x + i,
        y + (int8) (0, 1, 2, 3, 4, 5, 6, 7), values);
    UNROLL
    for (int j = 0; j < 4; j++) {
      if (IS_WRITTEN (grid, j))
        strip->codes[j][i] = STRIP_CODE (job, j, values[j]);
    }
  }
}

/* The output stage. Stores eight rows of @plane from its row @y on. */
#if TENSOR_BYTES
INLINE void
store_strip (const Job *job, int plane, int x, int y, local const Strip *strip)
{
  const uint step = STEP_OF (TARGET, 0);
  const int count = min (TILE_WIDTH, job->target.width - x) * step;
  const int height = min (LANES, job->target.height - y);

  for (int start = 0; start < count; start += LANES) {
    uint8 columns[8];
    uint8 rows[8];

    UNROLL
    for (int i = 0; i < 8; i++) {
      const uint number = min (start + i, count - 1);

      columns[i] = strip->codes[plane + number % step][number / step];
    }
    transpose (columns, rows);
    ROLLED
    for (int i = 0; i < height; i++)
      store_numbers (target_row (job, plane, y + i) +
              (x * step + start) * TENSOR_BYTES,
          count - start, as_lanes (rows[i]));
  }
}
#else
INLINE void
store_strip (const Job *job, int plane, int x, int y, local const Strip *strip)
{
  const int bytes = PAIR_BYTES (TARGET, plane);
  const int width = min (TILE_WIDTH, job->target.width - x);

  for (int start = 0; start < width; start += RUN_WIDTH) {
    uint8 columns[4][8];
    uint8 rows[4][8];

    UNROLL
    for (int i = 0; i < 8; i++) {
      /* Past the width, the last pixel is repeated. */
      const int even = min (start + 2 * i, width - 1);
      const int odd = min (even + 1, width - 1);
      Pair pair = { { 0 } };

      UNROLL
      for (int j = 0; j < 4; j++) {
        if (STEP_OF (TARGET, j) == 0 || PLANE_OF (TARGET, j) != plane)
          continue;
        put_sample (&pair, j, 0, strip->codes[j][even >> GRID_OF (TARGET, j)]);
        if (!GRID_OF (TARGET, j))
          put_sample (&pair, j, 1, strip->codes[j][odd]);
      }
      UNROLL
      for (int j = 0; j < 4; j++)
        columns[j][i] = pair.words[j];
    }

    UNROLL
    for (int j = 0; j < 4; j++) {
      if (j * WORD_BYTES (bytes) < bytes)
        transpose (columns[j], rows[j]);
    }
    ROLLED
    for (int i = 0; i < 8; i++) {
      const Pair run = { { rows[0][i], rows[1][i], rows[2][i], rows[3][i] } };

      store_pairs (job, plane, x + start, y + i, false, &run);
    }
  }
}
#endif

KERNEL
convert_strips (SCALING_PARAMETERS, local Column *columns, int pitch)
{
  Job job = JOB_ARGUMENTS;
  const int x = TILE_COLUMN * TILE_WIDTH;
  const int top = TILE_ROW * TILE_HEIGHT;
  local Strip *strip = (local Strip *) (columns + pitch);

  tables = select_entry (&job, &sampling, tables);
  ROLLED
  for (int y = top; y < min (top + TILE_HEIGHT, job.target.height);
       y += LANES) {
    const bool has_chroma = !TARGET_SHIFT_Y || y % (2 * LANES) == 0;

    scale_strip (&job, &sampling, tables, 0, x, y, columns, pitch, strip);
    if (TARGET_SHIFT_X && has_chroma)
      scale_strip (&job, &sampling, tables, 1, x / 2, y >> TARGET_SHIFT_Y,
          columns, pitch, strip);

#define STORE_PLANE(plane) \
  if (PAIR_BYTES (TARGET, plane) != 0 && \
      (has_chroma || !ROW_SHIFT (TARGET, plane))) \
  store_strip (&job, plane, x, y >> ROW_SHIFT (TARGET, plane), strip)
    FOR_0_TO_3 (STORE_PLANE);
  }
}
