/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Scales a batch of regions on a GPU, without local memory. A tile of
 * convert_tiled suits one scale, and at any other leaves work-items idle.
 *
 * A work-item takes one column of a block of four rows. It filters each source
 * row that the block needs, and adds the result to all four. The tables are
 * padded to an even number of taps, and to at least four rows, so loads are
 * issued together and need no checks.
 */

/* The usual numbers of taps get loops of their own, which keep the column's
 * weights in registers. */
#define HAS_UNROLLED_CASES (!FEW_REGISTERS && !HAS_PLANAR_ALPHA)

/* Where the taps of a work-item are in one layer. */
typedef struct
{
  const Job *job;
  const Sampling *sampling;
  int left;
  int top;
  global const uchar *corner;
  global const float *column_weights;
  global const float4 *row_weights;
} Taps;

INLINE Taps
find_taps (const Job *job, const Sampling *sampling, global const int *tables,
    int layer, int x, int y)
{
  const Table across = sampling->columns[0][LAYER_GRID (layer)];
  const Table down = sampling->rows[0][LAYER_GRID (layer)];
  const int left = first_of (tables, across, x);
  const int top = first_of (tables, down, y);
  global const uchar *start = source_row (job, LAYER_PLANE (layer), 0) +
      (uint) left * LAYER_STEP (layer) * SOURCE_BYTES;

#if PTX
  /* Each work-item asks for one of the block's rows, so that the loop over them
   * does not wait for memory at each step. */
  asm volatile("prefetch.global.L1 [%0];" ::"l"(
      in_row (job, layer, start, top + min ((int) ITEM % 16, down.taps - 1))));
#endif
  return (Taps){ job, sampling, left, top, in_row (job, layer, start, top),
    weights_of (tables, across, x, COLUMNS_PER_BLOCK),
    (global const float4 *) weights_of (tables, down, y, ROWS_PER_BLOCK) };
}

/* Adds two taps from @tap on to the @sums of two rows. The first of them is the
 * block's @row, at the address @upper. */
INLINE void
add_two_taps (const Taps *taps, int layer, global const uchar *upper, uint row,
    uint tap, float sums[2][N_CHANNELS])
{
  const uint bytes = LAYER_STEP (layer) * SOURCE_BYTES;
  const uint stride = taps->job->source.strides[LAYER_PLANE (layer)];
  global const float *weights = taps->column_weights + tap * COLUMNS_PER_BLOCK;

  UNROLL
  for (int i = 0; i < 4; i++) {
    const float weight = weights[i % 2 * COLUMNS_PER_BLOCK] * WEIGHT_BOOST;
    float pixel[N_CHANNELS] = { 0 };

    load_pixel (taps->job, taps->sampling, layer,
        upper + tap * bytes + i / 2 * stride + i % 2 * bytes,
        taps->left + tap + i % 2, taps->top + row + i / 2, pixel);
    UNROLL
    for (int k = 0; k < N_CHANNELS; k++)
      sums[i / 2][k] += weight * pixel[k];
  }
}

/* @known_taps is the number of taps across as a constant, or 0. */
INLINE void
add_two_rows (const Taps *taps, int layer, int known_taps,
    global const uchar *upper, uint row, Column *sums)
{
  const uint count = taps->sampling->columns[0][LAYER_GRID (layer)].taps;
  global const float4 *weights = taps->row_weights + row;
  const float4 upper_weights = weights[0];
  const float4 lower_weights = weights[1];
  float in_rows[2][N_CHANNELS] = { 0 };
  uint tap = 0;

  UNROLL
  for (; tap < known_taps; tap += 2)
    add_two_taps (taps, layer, upper, row, tap, in_rows);
  if (known_taps == 0) {
    ROLLED
    do {
      add_two_taps (taps, layer, upper, row, tap, in_rows);
      tap += 2;
    } while (tap < count);
  }

  UNROLL
  for (int k = 0; k < N_CHANNELS; k++) {
    if (IS_IN_LAYER (0, layer, k)) {
      sums[k] += upper_weights * in_rows[0][k];
      sums[k] += lower_weights * in_rows[1][k];
    }
  }
}

INLINE void
sum_block (const Taps *taps, int layer, int known_taps, Column *sums)
{
  const uint count = taps->sampling->rows[0][LAYER_GRID (layer)].taps;
  const uint step = 2 * taps->job->source.strides[LAYER_PLANE (layer)];
  global const uchar *upper = taps->corner;
  uint row = 0;

  /* Where rows are short, the loads of the first four are issued together. */
  UNROLL
  for (; known_taps != 0 && known_taps <= 4 && row < 4; row += 2, upper += step)
    add_two_rows (taps, layer, known_taps, upper, row, sums);
  ROLLED
  for (; row < count; row += 2, upper += step)
    add_two_rows (taps, layer, known_taps, upper, row, sums);
}

INLINE void
sum_layer (const Taps *taps, int layer, Column *sums)
{
  const int count = taps->sampling->columns[0][LAYER_GRID (layer)].taps;

  if (HAS_UNROLLED_CASES && count == 2)
    sum_block (taps, layer, 2, sums);
  else if (HAS_UNROLLED_CASES && count == 4)
    sum_block (taps, layer, 4, sums);
  else if (HAS_UNROLLED_CASES && count == 6 && !LAYER_GRID (layer))
    sum_block (taps, layer, 6, sums);
  else
    sum_block (taps, layer, 0, sums);
}

KERNEL
convert_regions (SCALING_PARAMETERS)
{
  Job job = JOB_ARGUMENTS;
  const int *picture = sampling.picture[0];

  tables = select_entry (&job, &sampling, tables);
  ROLLED
  for (uint step = 0; step < TILE_WIDTH * TILE_HEIGHT / ROWS_PER_BLOCK;
       step += GROUP_SIZE) {
    const uint i = step + ITEM;
    const int x = TILE_COLUMN * TILE_WIDTH + i % TILE_WIDTH;
    const int y = TILE_ROW * TILE_HEIGHT + i / TILE_WIDTH * ROWS_PER_BLOCK;
    const bool is_shown = shows_picture (&sampling, 0, x, y, 1, ROWS_PER_BLOCK);
    Column sums[N_CHANNELS] = { 0 };
    Taps taps[N_CHANNELS];

#define FIND_TAPS(layer) \
  taps[layer] = find_taps (&job, &sampling, tables, layer, x, y)
#define SUM_LAYER(layer) sum_layer (&taps[layer], layer, sums)
    if (is_shown) {
      FOR_EACH_LAYER (0, FIND_TAPS);
      FOR_EACH_LAYER (0, SUM_LAYER);
    }
    if (is_shown && y >= picture[1] && y + ROWS_PER_BLOCK <= picture[3])
      store_rows (&job, &sampling, 0, x, y, true, sums);
    else if (x < job.target.width)
      store_rows (&job, &sampling, 0, x, y, false, sums);
  }
}
