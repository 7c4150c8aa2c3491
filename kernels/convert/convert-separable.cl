/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The two passes of the kernels that scale through local memory.
 *
 * The vertical pass comes first. It reads a Span of consecutive samples from
 * each source row, whatever their channels, and sums them for a block of four
 * target rows at once. Its results are stored as Columns: one sample of several
 * rows. The horizontal pass then needs one weight for a whole Column.
 *
 * Local memory holds a chunk of the source's width. It is planned so that a
 * tile needs one chunk, but the kernels work with any, at any scale.
 */

#if LANES == 1
#define SPAN 4
typedef float4 Span;
typedef float4 Column;
#define SPREAD(span, lane) ((lane) == 0 ? span.s0000 : span.s3333)
#define REPEAT_QUAD(quad) (quad)
#define UNROLL_TAPS UNROLL_FEW
#else
#define SPAN 16
typedef float16 Span;
typedef float8 Column;
#define SPREAD(span, lane) \
  ((lane) == 0 ? span.s000044448888cccc : span.s33337777bbbbffff)
#define REPEAT_QUAD(quad) ((int16) (quad, quad, quad, quad))
#define UNROLL_TAPS ROLLED
#endif

#define HAS_PACKED_ALPHA (WEIGHTED && PLANE_OF (SOURCE, ALPHA) == 0)
#define HAS_PLANAR_ALPHA (WEIGHTED && PLANE_OF (SOURCE, ALPHA) != 0)

/* Whether @count Spans from sample @x on can be read as vectors. */
INLINE bool
is_whole_in (const Job *job, int plane, int x, int count)
{
  return (x + count * SPAN) * SOURCE_BYTES <= job->source.row_bytes[plane] &&
      (LANES > 1 || is_aligned (&job->source, plane, SPAN * SOURCE_BYTES));
}

/* Samples past the end of the row repeat the last one. */
INLINE Span
gather_span (const Job *job, int plane, int x, global const uchar *row)
{
  const int last = job->source.row_bytes[plane] / SOURCE_BYTES - 1;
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

INLINE Span
load_span (const Job *job, int plane, int x, int y, bool is_whole)
{
  global const uchar *row = source_row (job, plane, y);
  global const uchar *from = row + x * SOURCE_BYTES;

  if (!is_whole)
    return gather_span (job, plane, x, row);
#if LANES == 1 && SOURCE_BYTES == 1
  const uint word = load_bytes (from, 4);

  return (Span) (unpack (job, word, 0), unpack (job, word, 1),
      unpack (job, word, 2), unpack (job, word, 3));
#elif LANES == 1
  const uint2 words = *(global const uint2 *) from;

  return (Span) (unpack (job, words.x, 0), unpack (job, words.x, 2),
      unpack (job, words.y, 0), unpack (job, words.y, 2));
#elif SOURCE_BYTES == 1
  return CONVERT (float, 16, LOAD (global, uchar, 16, from));
#else
  const ushort16 samples = LOAD (global, ushort, 16, from);

  return (Span) (unpack (job, CONVERT (uint, 8, samples.lo), 0),
      unpack (job, CONVERT (uint, 8, samples.hi), 0));
#endif
}

/* Returns the alpha that goes with a Span of a planar @layer. */
INLINE Span
load_alpha_span (const Job *job, const Sampling *sampling, int layer, int x,
    int y, bool is_whole)
{
  const int plane = PLANE_OF (SOURCE, ALPHA);
  Span sum = LEAST_ALPHA;

  if (!LAYER_GRID (layer))
    return load_span (job, plane, x, y, is_whole) + sum;

  UNROLL_ON_GPU
  for (int lower = 0; lower < 2; lower++) {
    const int row = covered_row (job, sampling, y, lower);
    const Span left = load_span (job, plane, 2 * x, row, is_whole);
    const Span right = load_span (job, plane, 2 * x + SPAN, row, is_whole);

    sum += (Span) (left.even + left.odd, right.even + right.odd);
  }
  return sum;
}

/* Returns a Span of @layer, with its colours multiplied by alpha. */
INLINE Span
load_layer (const Job *job, const Sampling *sampling, int layer, int x, int y,
    bool is_whole)
{
  if (HAS_PLANAR_ALPHA && layer >= ALPHA)
    return load_alpha_span (job, sampling, layer, x, y, is_whole);

  const Span span = load_span (job, LAYER_PLANE (layer), x, y, is_whole);
  const int lane = FIRST_OF (SOURCE, ALPHA);

  if (HAS_PLANAR_ALPHA)
    return span * load_alpha_span (job, sampling, layer, x, y, is_whole);
  if (HAS_PACKED_ALPHA)
    return (REPEAT_QUAD ((int4) (0, 1, 2, 3)) == lane ? (Span) 1.0f : span) *
        (SPREAD (span, lane) + LEAST_ALPHA);
  return span;
}

INLINE void
sum_rows (const Job *job, const Sampling *sampling, int layer, int x, int first,
    global const float4 *weights, int taps, bool is_whole,
    Span sums[ROWS_PER_BLOCK])
{
  UNROLL
  for (int i = 0; i < ROWS_PER_BLOCK; i++)
    sums[i] = -0.0f;

  int start = 0;
  do {
    const int end = min (taps, start + TAPS_PER_PART);
    Span part[ROWS_PER_BLOCK] = { 0 };

    UNROLL_TAPS
    for (int tap = start; tap < end; tap++) {
      const Span span =
          load_layer (job, sampling, layer, x, first + tap, is_whole);
      const float4 weight = weights[tap];

      part[0] += weight.s0 * span;
      part[1] += weight.s1 * span;
      part[2] += weight.s2 * span;
      part[3] += weight.s3 * span;
    }
    UNROLL
    for (int i = 0; i < ROWS_PER_BLOCK; i++)
      sums[i] += part[i];
    start = end;
  } while (TARGET_BYTES == 2 && start < taps);
}

/* The vertical pass for the Span at sample @x of @layer, and the block that
 * starts at row @y of the target's @grid. */
INLINE void
filter_rows (const Job *job, const Sampling *sampling, global const int *tables,
    int grid, int layer, int x, int y, Span sums[ROWS_PER_BLOCK])
{
  const Table table = sampling->rows[grid][LAYER_GRID (layer)];
  const int first = tables[table.firsts + y];
  global const float4 *weights =
      (global const float4 *) weights_of (tables, table, y, ROWS_PER_BLOCK);
  const bool is_whole = (LANES == 1 && SOURCE_UNIT == SPAN * SOURCE_BYTES) ||
      (is_whole_in (job, LAYER_PLANE (layer), x, 1) &&
          (!HAS_PLANAR_ALPHA ||
              is_whole_in (job, PLANE_OF (SOURCE, ALPHA),
                  x << LAYER_GRID (layer), 1 + LAYER_GRID (layer))));

  if (is_whole)
    sum_rows (job, sampling, layer, x, first, weights, table.taps, true, sums);
  else
    sum_rows (job, sampling, layer, x, first, weights, table.taps, false, sums);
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

/* Returns as much of the pixels from @start to @end as @capacity Columns hold.
 */
INLINE Chunk
next_chunk (int layer, int start, int end, uint capacity)
{
  const int step = LAYER_STEP (layer);
  const int slack = PIXEL_IS_PADDED ? 0 : 2 * SPAN;
  Chunk chunk;

  chunk.start = start;
  chunk.end =
      min (end, start + (int) ((capacity - slack) / COLUMN_STEP (layer)));
  chunk.first_sample = start * step & -SPAN;
  chunk.n_spans =
      (uint) (chunk.end * step - chunk.first_sample + SPAN - 1) / SPAN;
  return chunk;
}

/* The horizontal pass. Adds to @sums the taps of column @x of the target's
 * @grid that lie in @chunk. */
INLINE void
filter_columns (const Sampling *sampling, global const int *tables, int grid,
    int layer, int x, const Chunk *chunk, local const Column *columns,
    Column sums[N_CHANNELS])
{
  const Table table = sampling->columns[grid][LAYER_GRID (layer)];
  const int first = tables[table.firsts + x];
  const int last = min (table.taps, chunk->end - first);
  const int origin = (first - chunk->start) * COLUMN_STEP (layer) +
      chunk->start * LAYER_STEP (layer) - chunk->first_sample;
  global const float *weights =
      weights_of (tables, table, x, COLUMNS_PER_BLOCK);
  int start = max (chunk->start - first, 0);

  do {
    const int end = min (last, start + TAPS_PER_PART);
    Column part[N_CHANNELS] = { 0 };

    UNROLL_TAPS
    for (int tap = start; tap < end; tap++) {
      const float weight = weights[tap * COLUMNS_PER_BLOCK];

      UNROLL
      for (int i = 0; i < N_CHANNELS; i++) {
        if (IS_IN_LAYER (grid, layer, i))
          part[i] += weight *
              columns[origin + tap * COLUMN_STEP (layer) +
                  FIRST_OF (SOURCE, i)];
      }
    }
    UNROLL
    for (int i = 0; i < N_CHANNELS; i++) {
      if (IS_IN_LAYER (grid, layer, i))
        sums[i] += part[i];
    }
    start = end;
  } while (TARGET_BYTES == 2 && start < last);
}

/* Returns the source pixels that @width columns from @x on need of @layer: the
 * first, and the one after the last. */
INLINE int2
source_range (const Sampling *sampling, global const int *tables, int grid,
    int layer, int x, int width)
{
  const Table table = sampling->columns[grid][LAYER_GRID (layer)];
  const int *picture = sampling->picture[grid];

  return (int2) (tables[table.firsts + x],
      tables[table.firsts + min (x + width, picture[2]) - 1] + table.taps);
}
