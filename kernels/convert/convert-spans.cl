/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the two kernels share that scale through local memory.
 * convert_regions uses only its Columns.
 *
 * The vertical pass comes first. It reads a Span of consecutive samples from
 * each source row, whatever their channels, and sums them for a block of four
 * target rows at once. Its results are stored as Columns: one sample of several
 * rows. The horizontal pass then needs one weight for a whole Column.
 *
 * Local memory holds a Chunk of the source's width. A tile takes as many chunks
 * as it needs, so the kernels work at any scale.
 */

#if LANES == 1
#define SPAN 4
typedef float4 Span;
typedef float4 Column;
#define SPREAD(span, lane) ((lane) == 0 ? span.s0000 : span.s3333)
#define REPEAT_QUAD(quad) (quad)
#else
#define SPAN 16
typedef float16 Span;
typedef float8 Column;
#define SPREAD(span, lane) \
  ((lane) == 0 ? span.s000044448888cccc : span.s33337777bbbbffff)
#define REPEAT_QUAD(quad) ((int16) (quad, quad, quad, quad))
#endif

/* Loads the Span at sample @x of row @y one sample at a time, at any alignment.
 * Samples past the end of the row repeat the last one. */
INLINE Span
gather_span (const Job *job, int plane, int x, int y)
{
  const int last = job->source.row_bytes[plane] / SOURCE_BYTES - 1;
  global const uchar *row = source_row (job, plane, y);
  float samples[SPAN];

  UNROLL_ON_GPU
  for (int i = 0; i < SPAN; i++) {
    const Lanes sample = load_sample (job, row, min (x + i, last));

#if LANES == 1
    samples[i] = sample;
#else
    samples[i] = sample.s0;
#endif
  }
  return LOAD (private, float, SPAN, samples);
}

/* The alpha that weights the Span at sample @x, @y of a planar @layer. */
INLINE Span
gather_alpha (const Job *job, const Sampling *sampling, int layer, int x, int y)
{
  const int plane = PLANE_OF (SOURCE, ALPHA);
  Span sum = 0.0f;

  if (!LAYER_GRID (layer))
    return gather_span (job, plane, x, y);

  ROLLED
  for (int lower = 0; lower < 2; lower++) {
    const int row = covered_row (job, sampling, y, lower);
    const Span left = gather_span (job, plane, 2 * x, row);
    const Span right = gather_span (job, plane, 2 * x + SPAN, row);

    sum += (Span) (left.even + left.odd, right.even + right.odd);
  }
  return sum;
}

/* Multiplies the colours in a @span of @layer by their alpha, which is in the
 * span itself or else is @planar_alpha. */
INLINE Span
premultiply (int layer, Span span, Span planar_alpha)
{
  const int lane = FIRST_OF (SOURCE, ALPHA);

  if (HAS_PLANAR_ALPHA)
    return (layer >= ALPHA ? (Span) 1.0f : span) * (planar_alpha + LEAST_ALPHA);
  if (HAS_PACKED_ALPHA)
    return (REPEAT_QUAD ((int4) (0, 1, 2, 3)) == lane ? (Span) 1.0f : span) *
        (SPREAD (span, lane) + LEAST_ALPHA);
  return span;
}

/* On a GPU, a pixel of four channels takes five Columns, so that neighbouring
 * work-items use different banks. */
#define PIXEL_IS_PADDED (LANES == 1 && STEP_OF (SOURCE, 0) == 4)
#define COLUMN_STEP(layer) (PIXEL_IS_PADDED ? 5 : LAYER_STEP (layer))

/* Source pixels from @start to @end, in Spans from @first_sample on. */
typedef struct
{
  int start;
  int end;
  int first_sample;
  int n_spans;
} Chunk;

/* Returns as much of the pixels from @start to @end as @max_spans hold. */
INLINE Chunk
next_chunk (int layer, uint start, uint end, uint max_spans)
{
  const uint step = LAYER_STEP (layer);
  const uint first_sample = start * step & -SPAN;

  end = min (end, (first_sample + max_spans * SPAN) / step);
  return (Chunk){ start, end, first_sample,
    (end * step - first_sample + SPAN - 1) / SPAN };
}

/* Returns the index of the first Column of source pixel @x. */
INLINE int
column_of (const Chunk *chunk, int layer, int x)
{
  return PIXEL_IS_PADDED ? (x - chunk->start) * 5
                         : x * LAYER_STEP (layer) - chunk->first_sample;
}

/* The same for the @first tap of an entry of @table that has all in @chunk. As
 * in first_of(), a bad table leads nowhere else. */
INLINE int
first_column_of (const Chunk *chunk, int layer, Table table, int first)
{
  return column_of (chunk, layer,
      clamp (first, chunk->start, chunk->end - table.taps));
}

/* Adds one tap of the horizontal pass to the @sums of the channels of @layer.
 */
INLINE void
add_tap (int grid, int layer, float weight, local const Column *pixel,
    Column *sums)
{
  UNROLL
  for (int i = 0; i < N_CHANNELS; i++) {
    if (IS_IN_LAYER (grid, layer, i))
      sums[i] += weight * pixel[FIRST_OF (SOURCE, i)];
  }
}

/* Adds to @sums those taps of column @x of the target's @grid that lie in
 * @chunk. This is the horizontal pass for any case. */
INLINE void
filter_part (Table table, global const int *tables, int grid, int layer, int x,
    const Chunk *chunk, local const Column *columns, Column *sums)
{
  const int first = first_of (tables, table, x);
  const int last = min (table.taps, chunk->end - first);
  global const float *weights =
      weights_of (tables, table, x, COLUMNS_PER_BLOCK);

  ROLLED
  for (int tap = max (chunk->start - first, 0); tap < last;) {
    Column part[N_CHANNELS] = { 0 };

    ROLLED
    for (const int end = min (last, tap + TAPS_PER_PART); tap < end; tap++)
      add_tap (grid, layer, weights[tap * COLUMNS_PER_BLOCK],
          columns + column_of (chunk, layer, first + tap), part);
    UNROLL
    for (int i = 0; i < N_CHANNELS; i++)
      sums[i] += part[i];
  }
}

/* Whether a tile whose source is @range can sum each column in one go. */
INLINE bool
has_all_taps (const Chunk *chunk, int2 range, Table table)
{
  return chunk->end == range.y &&
      (!SUMS_IN_PARTS || table.taps <= TAPS_PER_PART);
}

/* Returns the source pixels that @width columns from @x on need of @layer: the
 * first, and the one after the last. */
INLINE int2
source_range (const Sampling *sampling, global const int *tables, int grid,
    int layer, int x, int width)
{
  const Table table = sampling->columns[grid][LAYER_GRID (layer)];
  const int *picture = sampling->picture[grid];
  const int first = first_of (tables, table, x);
  const int last = first_of (tables, table, min (x + width, picture[2]) - 1);

  return (int2) (first, max (first, last) + table.taps);
}

#if LANES == 1
/* The output stage for the @sums of a block in column @x. One that @is_inside
 * the picture needs no checks. */
INLINE void
store_rows (const Job *job, const Sampling *sampling, int grid, int x, int top,
    bool is_inside, const Column sums[N_CHANNELS])
{
  UNROLL
  for (int row = 0; row < ROWS_PER_BLOCK; row++) {
    const int y = top + row;
    float pixel[N_CHANNELS];
    float values[4];

    UNROLL
    for (int j = 0; j < N_CHANNELS; j++)
      pixel[j] = unscaled (row == 0 ? sums[j].s0
              : row == 1            ? sums[j].s1
              : row == 2            ? sums[j].s2
                                    : sums[j].s3,
          j);
    finish_sums (job, grid, pixel, values);
    if (!is_inside)
      paint_border (job, sampling, grid, x, y, values);
    if (is_inside || y << grid * TARGET_SHIFT_Y < job->target.height)
      store_pixel (job, grid, x, y, values);
  }
}
#endif
