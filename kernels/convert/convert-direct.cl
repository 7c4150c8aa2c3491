/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Scales and converts without local memory: a work-item sums all the taps of
 * one pixel. This is the fastest way where a method skips most of the source,
 * and the fallback for small devices.
 */

/* Returns the alpha that weights sample @x, @y of @layer. */
INLINE float
load_alpha (const Job *job, const Sampling *sampling, int layer, int x, int y)
{
  const int plane = PLANE_OF (SOURCE, ALPHA);
  float sum = LEAST_ALPHA;

  if (!LAYER_GRID (layer))
    return sum +
        load_sample (job, source_row (job, plane, y),
            x * STEP_OF (SOURCE, ALPHA) + FIRST_OF (SOURCE, ALPHA));

  UNROLL
  for (int i = 0; i < 4; i++)
    sum += load_sample (job,
        source_row (job, plane, covered_row (job, sampling, y, i / 2)),
        min (2 * x + i % 2, job->source.width - 1));
  return sum;
}

/* A sum that carries its own rounding error, since a pixel may have thousands
 * of taps along each axis. Only deep targets need that. */
INLINE void
add_term (float2 *sum, float term)
{
  const float corrected = TARGET_BYTES == 2 ? term - sum->y : term;
  const float total = sum->x + corrected;

  sum->y = (total - sum->x) - corrected;
  sum->x = total;
}

INLINE void
sum_layer (const Job *job, const Sampling *sampling, global const int *tables,
    int grid, int layer, int x, int y, float sums[N_CHANNELS])
{
  const Table across = sampling->columns[grid][LAYER_GRID (layer)];
  const Table down = sampling->rows[grid][LAYER_GRID (layer)];
  const int left = tables[across.firsts + x];
  const int top = tables[down.firsts + y];
  global const float *column_weights =
      weights_of (tables, across, x, COLUMNS_PER_BLOCK);
  global const float *row_weights =
      weights_of (tables, down, y, ROWS_PER_BLOCK);
  float2 totals[N_CHANNELS] = { 0 };

  for (int j = 0; j < down.taps; j++) {
    global const uchar *row = source_row (job, LAYER_PLANE (layer), top + j);
    float2 in_row[N_CHANNELS] = { 0 };

    ROLLED
    for (int i = 0; i < across.taps; i++) {
      float weight = column_weights[i * COLUMNS_PER_BLOCK];

      if (WEIGHTED)
        weight *= load_alpha (job, sampling, layer, left + i, top + j);
      UNROLL
      for (int k = 0; k < N_CHANNELS; k++) {
        const int index =
            (left + i) * LAYER_STEP (layer) + FIRST_OF (SOURCE, k);

        if (IS_IN_LAYER (grid, layer, k))
          add_term (&in_row[k],
              WEIGHTED && k >= ALPHA ? weight
                                     : weight * load_sample (job, row, index));
      }
    }
    UNROLL
    for (int k = 0; k < N_CHANNELS; k++)
      add_term (&totals[k], row_weights[j * ROWS_PER_BLOCK] * in_row[k].x);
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
  finish_sums (job, sampling, grid, x, y, sums, values);
  store_pixel (job, grid, x, y, values);
}

KERNEL
convert_direct (SCALING_PARAMETERS)
{
  const Job job = JOB_ARGUMENTS;

  ROLLED
  for (uint i = ITEM; i < TILE_WIDTH * TILE_HEIGHT; i += GROUP_SIZE) {
    const int x = TILE_COLUMN * TILE_WIDTH + i % TILE_WIDTH;
    const int y = TILE_ROW * TILE_HEIGHT + i / TILE_WIDTH;

    if (x >= job.target.width || y >= job.target.height)
      continue;
    scale_pixel (&job, &sampling, tables, 0, x, y);
    if (TARGET_SHIFT_X && (x & 1) == 0 && (y & TARGET_SHIFT_Y) == 0)
      scale_pixel (&job, &sampling, tables, 1, x / 2, y >> TARGET_SHIFT_Y);
  }
}
