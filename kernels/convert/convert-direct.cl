/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Scales and converts without local memory: a work-item sums all the taps of
 * ITEM_HEIGHT pixels in a column, two by two. This is the fastest way where
 * neighbouring pixels share few taps, and the fallback for small devices.
 */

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
  Table across = sampling->columns[grid][LAYER_GRID (layer)];
  Table down = sampling->rows[grid][LAYER_GRID (layer)];

  if (HAS_FIXED_TAPS) {
    across.taps = FOR_TABLE (COLUMN_TAPS, grid, layer);
    down.taps = FOR_TABLE (ROW_TAPS, grid, layer);
  }

  const int left = first_of (tables, across, x);
  const int top = first_of (tables, down, y);
  global const float *column_weights =
      weights_of (tables, across, x, COLUMNS_PER_BLOCK);
  global const float *row_weights =
      weights_of (tables, down, y, ROWS_PER_BLOCK);
  const uint bytes = LAYER_STEP (layer) * SOURCE_BYTES;
  global const uchar *start =
      source_row (job, LAYER_PLANE (layer), 0) + left * bytes;
  float2 totals[N_CHANNELS] = { 0 };

  UNROLL_TAPS
  for (int row = 0; row < down.taps; row += 2) {
    float2 in_rows[2][N_CHANNELS] = { 0 };

    UNROLL_TAPS
    for (int column = 0; column < across.taps; column += 2) {
      UNROLL
      for (int i = 0; i < 4; i++) {
        const int tap = column + i % 2;
        float pixel[N_CHANNELS] = { 0 };

        if (HAS_FIXED_TAPS && (tap >= across.taps || row + i / 2 >= down.taps))
          continue;

        const int right = min (tap, across.taps - 1);
        const int y = top + min (row + i / 2, down.taps - 1);

        load_pixel (job, sampling, layer,
            in_row (job, layer, start, y) + right * bytes, left + right, y,
            pixel);
        UNROLL
        for (int k = 0; k < N_CHANNELS; k++)
          add_term (&in_rows[i / 2][k],
              weight_at (column_weights, across, tap, COLUMNS_PER_BLOCK) *
                  WEIGHT_BOOST,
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
      sums[k] = unscaled (totals[k].x, k);
  }
}

/* Scales @count pixels of the target's @grid, from @x, @y down. All their loads
 * come before the first store. */
INLINE void
scale_pixels (const Job *job, const Sampling *sampling,
    global const int *tables, int grid, int x, int y, int count)
{
  float sums[ITEM_HEIGHT][N_CHANNELS] = { 0 };

#define SUM_LAYER(layer) \
  sum_layer (job, sampling, tables, grid, layer, x, y + i, sums[i])
  if (shows_picture (sampling, grid, x, y, 1, count)) {
    UNROLL
    for (int i = 0; i < count; i++)
      FOR_EACH_LAYER (grid, SUM_LAYER);
  }

  UNROLL
  for (int i = 0; i < count; i++) {
    float values[4];

    finish_sums (job, grid, sums[i], values);
    paint_border (job, sampling, grid, x, y + i, values);
    if ((y + i) << grid * TARGET_SHIFT_Y < job->target.height)
      store_pixel (job, grid, x, y + i, values);
  }
}

KERNEL
convert_direct (SCALING_PARAMETERS)
{
  Job job = JOB_ARGUMENTS;

  tables = select_entry (&job, &sampling, tables);
  ROLLED
  for (uint step = 0; step < TILE_WIDTH * TILE_HEIGHT / ITEM_HEIGHT;
       step += GROUP_SIZE) {
    const uint i = step + ITEM;
    const int x = TILE_COLUMN * TILE_WIDTH + i % TILE_WIDTH;
    const int y = TILE_ROW * TILE_HEIGHT + i / TILE_WIDTH * ITEM_HEIGHT;

    if (x >= job.target.width || y >= job.target.height)
      continue;
    scale_pixels (&job, &sampling, tables, 0, x, y, ITEM_HEIGHT);
    if (TARGET_SHIFT_X && (x & 1) == 0 && (y & TARGET_SHIFT_Y) == 0)
      scale_pixels (&job, &sampling, tables, 1, x / 2, y >> TARGET_SHIFT_Y,
          GREATER (ITEM_HEIGHT >> TARGET_SHIFT_Y, 1));
  }
}
