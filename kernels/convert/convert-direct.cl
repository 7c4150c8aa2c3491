/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Scales and converts without local memory: a work-item sums all the taps of
 * one pixel, two by two. This is the fastest way where a method skips most of
 * the source, and the fallback for small devices.
 */

/* Loads the channels of @layer at sample @x, @y, with the colours multiplied by
 * alpha. */
INLINE void
load_pixel (const Job *job, const Sampling *sampling, int layer, uint x, int y,
    float *channels)
{
  const int alpha_plane = PLANE_OF (SOURCE, ALPHA);
  global const uchar *pixel = source_row (job, LAYER_PLANE (layer), y) +
      x * (LAYER_STEP (layer) * SOURCE_BYTES);
  float alpha = LEAST_ALPHA;

  UNROLL
  for (int i = 0; i < 4; i++) {
    const int byte = FIRST_OF (SOURCE, i) * SOURCE_BYTES;

    if (LAYER_OF (i) == layer)
      channels[i] =
          unpack (job, load_bytes (pixel + (byte & -SOURCE_UNIT), SOURCE_UNIT),
              byte % SOURCE_UNIT);
  }
  if (!WEIGHTED)
    return;

  if (LAYER_OF (ALPHA) == layer)
    alpha += channels[ALPHA];
  else if (!LAYER_GRID (layer))
    alpha += load_sample (job, source_row (job, alpha_plane, y), x);
  UNROLL
  for (int i = 0; LAYER_GRID (layer) && i < 4; i++)
    alpha += load_sample (job,
        source_row (job, alpha_plane, covered_row (job, sampling, y, i / 2)),
        min ((int) (2 * x + i % 2), job->source.width - 1));

  UNROLL
  for (int i = 0; i < N_CHANNELS; i++)
    channels[i] = i >= ALPHA ? alpha : alpha * channels[i];
}

/* Adds @weight times @value to sum.x. A pixel may have millions of taps, so
 * with SUMS_IN_PARTS sum.y carries the rounding error over to the next. */
INLINE void
add_term (float2 *sum, float weight, float value)
{
  if (!SUMS_IN_PARTS) {
    sum->x += weight * value;
    return;
  }

  const float term = weight * value - sum->y;
  const float total = sum->x + term;

  *sum = (float2) (total, (total - sum->x) - term);
}

/* Returns the weight of @tap, which may be one past the last. */
INLINE float
weight_at (global const float *weights, Table table, int tap, int block)
{
  return tap < table.taps ? weights[tap * block] : 0;
}

INLINE void
sum_layer (const Job *job, const Sampling *sampling, global const int *tables,
    int grid, int layer, int x, int y, float *sums)
{
  const Table across = sampling->columns[grid][LAYER_GRID (layer)];
  const Table down = sampling->rows[grid][LAYER_GRID (layer)];
  const int left = first_of (tables, across, x);
  const int top = first_of (tables, down, y);
  global const float *column_weights =
      weights_of (tables, across, x, COLUMNS_PER_BLOCK);
  global const float *row_weights =
      weights_of (tables, down, y, ROWS_PER_BLOCK);
  float2 totals[N_CHANNELS] = { 0 };

  ROLLED
  for (int row = 0; row < down.taps; row += 2) {
    float2 in_rows[2][N_CHANNELS] = { 0 };

    ROLLED
    for (int column = 0; column < across.taps; column += 2) {
      UNROLL
      for (int i = 0; i < 4; i++) {
        const int tap = column + i % 2;
        float pixel[N_CHANNELS] = { 0 };

        load_pixel (job, sampling, layer, left + min (tap, across.taps - 1),
            top + min (row + i / 2, down.taps - 1), pixel);
        UNROLL
        for (int k = 0; k < N_CHANNELS; k++)
          add_term (&in_rows[i / 2][k],
              weight_at (column_weights, across, tap, COLUMNS_PER_BLOCK),
              pixel[k]);
      }
    }

    UNROLL
    for (int i = 0; i < 2; i++) {
      UNROLL
      for (int k = 0; k < N_CHANNELS; k++)
        add_term (&totals[k],
            weight_at (row_weights, down, row + i, ROWS_PER_BLOCK),
            in_rows[i][k].x);
    }
  }

  UNROLL
  for (int k = 0; k < N_CHANNELS; k++) {
    if (IS_IN_LAYER (grid, layer, k))
      sums[k] = totals[k].x;
  }
}

INLINE void
scale_pixel (const Job *job, const Sampling *sampling, global const int *tables,
    int grid, int x, int y)
{
  float sums[N_CHANNELS] = { 0 };
  float values[4];

#define SUM_LAYER(layer) \
  sum_layer (job, sampling, tables, grid, layer, x, y, sums)
  if (shows_picture (sampling, grid, x, y, 1, 1))
    FOR_EACH_LAYER (grid, SUM_LAYER);
  finish_sums (job, grid, sums, values);
  paint_border (job, sampling, grid, x, y, values);
  store_pixel (job, grid, x, y, values);
}

KERNEL
convert_direct (SCALING_PARAMETERS)
{
  const Job job = JOB_ARGUMENTS;

  ROLLED
  for (uint step = 0; step < TILE_WIDTH * TILE_HEIGHT; step += GROUP_SIZE) {
    const uint i = step + ITEM;
    const int x = TILE_COLUMN * TILE_WIDTH + i % TILE_WIDTH;
    const int y = TILE_ROW * TILE_HEIGHT + i / TILE_WIDTH;

    if (x >= job.target.width || y >= job.target.height)
      continue;
    scale_pixel (&job, &sampling, tables, 0, x, y);
    if (TARGET_SHIFT_X && (x & 1) == 0 && (y & TARGET_SHIFT_Y) == 0)
      scale_pixel (&job, &sampling, tables, 1, x / 2, y >> TARGET_SHIFT_Y);
  }
}
