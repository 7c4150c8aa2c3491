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
  Words codes[4][TILE_WIDTH];
} Strip;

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

INLINE void
fill_columns (const Job *job, const Sampling *sampling,
    global const int *tables, int grid, int layer, int y, const Chunk *chunk,
    local Column *columns)
{
  for (int i = 0; i < chunk->n_spans; i++) {
    uint8 halves[2][8];

    ROLLED
    for (int top = 0; top < 8; top += ROWS_PER_BLOCK) {
      Span rows[ROWS_PER_BLOCK];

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
  int2 range = source_range (sampling, tables, grid, layer, x, width);

  for (bool is_first = true; range.x < range.y; is_first = false) {
    const Chunk chunk = next_chunk (layer, range.x, range.y, pitch);

    fill_columns (job, sampling, tables, grid, layer, y, &chunk, columns);
    for (int i = 0; i < width; i++) {
      Column sums[N_CHANNELS];

      UNROLL
      for (int j = 0; j < N_CHANNELS; j++)
        sums[j] = is_first ? (Column) 0.0f : strip->sums[i][j];
      filter_columns (sampling, tables, grid, layer, x + i, &chunk, columns,
          sums);
      UNROLL
      for (int j = 0; j < N_CHANNELS; j++) {
        if (IS_IN_LAYER (grid, layer, j))
          strip->sums[i][j] = sums[j];
      }
    }
    range.x = chunk.end;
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
    finish_sums (job, sampling, grid, x + i,
        y + (int8) (0, 1, 2, 3, 4, 5, 6, 7), sums, values);
    UNROLL
    for (int j = 0; j < 4; j++) {
      if (IS_WRITTEN (grid, j))
        strip->codes[j][i] = round_to_code (job, values[j]);
    }
  }
}

/* The output stage. Stores eight rows of @plane from its row @y on. */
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

      store_pairs (job, plane, x + start, y + i, &run);
    }
  }
}

KERNEL
convert_strips (SCALING_PARAMETERS, local Column *columns, int pitch)
{
  const Job job = JOB_ARGUMENTS;
  const int x = TILE_COLUMN * TILE_WIDTH;
  const int top = TILE_ROW * TILE_HEIGHT;
  local Strip *strip = (local Strip *) (columns + pitch);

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
    STORE_PLANE (0);
    STORE_PLANE (1);
    STORE_PLANE (2);
    STORE_PLANE (3);
  }
}
