/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The vertical pass of convert-tiled.cl. A team of 32 work-items takes one
 * block of four rows, and each work-item a few Spans that lie a team apart.
 *
 *   ITEM_SPANS  the Spans that a work-item sums at once in the widest plane
 *
 * Each row is loaded a few taps before its use, because too few work-items are
 * resident to hide its latency otherwise.
 */

#define TEAM 32
#ifndef AB
#define AB 0
#endif
#ifndef AH
#define AH 0
#endif
#ifndef ROWS_AHEAD
#define ROWS_AHEAD 2
#endif
#ifndef SKIPS
#define SKIPS 0
#endif
#ifndef PF
#define PF 128
#endif
#ifndef DEN
#define DEN 1
#endif
#define SPAN_BYTES (SPAN * SOURCE_BYTES)

/* A narrower layer has fewer Spans, so that it covers the same pixels. */
#define WIDEST_PAIR GREATER (DIGIT (SOURCE_PAIRS, 0), DIGIT (SOURCE_PAIRS, 1))
#define SPANS_OF(layer) \
  (ITEM_SPANS * (LAYER_STEP (layer) * (2 - LAYER_GRID (layer))) / WIDEST_PAIR)

/* NVIDIA computes with denormals at full speed, and a byte is already the
 * denormal 2^-149 times its value. Alpha or the weights are multiplied by BOOST
 * to make up for it, and unscaled() takes both out of the finished sums. */
#define USES_DENORMALS \
  (DEN && PTX && !CPU_FAMILY && SOURCE_BYTES == 1 && !HAS_PLANAR_ALPHA)
#define BOOST 0x1p112f

INLINE float
unscaled (float sum, int channel)
{
  return !USES_DENORMALS             ? sum
      : WEIGHTED && channel == ALPHA ? sum * (1 / BOOST)
                                     : sum * 0x1p37f;
}

/* A Span as it is in memory. */
typedef struct
{
  uint words[SOURCE_BYTES];
} Packed;

/* The source of one team's block in one layer. */
typedef struct
{
  const Job *job;
  const Sampling *sampling;
  global const float4 *weights;
  int first_row;
  int taps;
} Block;

/* Whether Spans of @plane can be read as words, up to the end of each row. */
INLINE bool
has_whole_spans (const Job *job, int plane)
{
  return SOURCE_UNIT == SPAN_BYTES ||
      (is_aligned (&job->source, plane, SPAN_BYTES) &&
          (SOURCE_BYTES == 1 || job->source.row_bytes[plane] % 8 == 0));
}

/* Loads a work-item's @count Spans from @from on, as far as they start within
 * @room bytes. */
INLINE void
load_spans (global const uchar *from, int room, bool is_whole, int count,
    Packed *spans)
{
  UNROLL
  for (int i = 0; i < count; i++) {
    const int offset = i * TEAM * SPAN_BYTES;

    if (is_whole && offset < room)
      load_words (from + offset, SPAN_BYTES, spans[i].words);

    UNROLL
    for (int j = 0; !is_whole && j < SPAN_BYTES; j += SOURCE_UNIT) {
      if (j % 4 == 0)
        spans[i].words[j / 4] = 0;
      if (offset + j < room)
        spans[i].words[j / 4] |= load_bytes (from + offset + j, SOURCE_UNIT)
            << 8 * (j % 4);
    }
  }
}

/* Returns the Span at sample @x, @y of @layer, multiplied by its alpha. */
INLINE Span
unpack_span (const Block *block, int layer, const Packed *packed, int x, int y)
{
  const uint *words = packed->words;

#if USES_DENORMALS
  const int lane = FIRST_OF (SOURCE, ALPHA);
  const Span span =
      as_float4 ((uint4) (words[0] & 0xff, pick_bytes (words[0], 0, 0x4441),
          pick_bytes (words[0], 0, 0x4442), words[0] >> 24));
  const float alpha = (words[0] >> 8 * lane & 0xff) * BOOST + 0x1p42f;

  return !WEIGHTED ? span
                   : ((int4) (0, 1, 2, 3) == lane ? (Span) 1.0f : span) * alpha;
#else
#define UNPACK(i) \
  unpack (block->job, words[(i) *SOURCE_BYTES / 4], (i) *SOURCE_BYTES % 4)
  return premultiply (layer,
      (Span) (UNPACK (0), UNPACK (1), UNPACK (2), UNPACK (3)),
      HAS_PLANAR_ALPHA ? gather_alpha (block->job, block->sampling, layer, x, y)
                       : (Span) 0.0f);
#endif
}

INLINE void
add_row (const Span *spans, int count, float4 weights,
    Span sums[ITEM_SPANS][ROWS_PER_BLOCK])
{
  if (USES_DENORMALS && !WEIGHTED)
    weights *= BOOST;

#define ADD_TO_ROW(row) \
  if (!SKIPS || weights.s##row != 0) \
    UNROLL \
  for (int i = 0; i < count; i++) \
  sums[i][row] += weights.s##row * spans[i]
  ADD_TO_ROW (0);
  ADD_TO_ROW (1);
  ADD_TO_ROW (2);
  ADD_TO_ROW (3);
}

/* Sums the taps from @start to @end for a work-item's @count Spans from sample
 * @x on, as far as they lie before sample @limit. */
INLINE void
sum_rows (const Block *block, int layer, int x, int limit, int start, int end,
    bool is_whole, int count, Span sums[ITEM_SPANS][ROWS_PER_BLOCK])
{
  const int plane = LAYER_PLANE (layer);
  const uint stride = block->job->source.strides[plane];
  const int room = (limit - x) * SOURCE_BYTES;
  global const uchar *from =
      source_row (block->job, plane, block->first_row + start) +
      (uint) x * SOURCE_BYTES;
  global const float4 *next_weights = block->weights + start;
  Packed packed[ROWS_AHEAD][ITEM_SPANS] = { 0 };
  float4 weights[ROWS_AHEAD];

  UNROLL
  for (int j = 0; j < ROWS_AHEAD; j++, from += stride) {
    load_spans (from, start + j < end ? room : 0, is_whole, count, packed[j]);
    weights[j] = AB & 4
        ? (float4) (block->job->colors.border[0], block->job->colors.border[1],
              block->job->colors.border[2], block->job->colors.border[3])
        : *next_weights++;
  }

  ROLLED
  for (int tap = start; tap < end; tap += ROWS_AHEAD) {
    UNROLL
    for (int j = 0; j < ROWS_AHEAD; j++, from += stride) {
      Span spans[ITEM_SPANS];

      if (j > 0 && tap + j >= end)
        return;
      UNROLL
      for (int i = 0; i < count; i++)
        spans[i] = unpack_span (block, layer, &packed[j][i],
            x + i * TEAM * SPAN, block->first_row + tap + j);
      if (tap + j + ROWS_AHEAD < end)
        load_spans (from, room, is_whole, count, packed[j]);
      add_row (spans, count, weights[j], sums);
      weights[j] = AB & 4
          ? (float4) (block->job->colors.border[0],
                block->job->colors.border[1], block->job->colors.border[2],
                block->job->colors.border[3])
          : *next_weights++;
    }
  }
}

/* Asks for all rows of a chunk at once, so that the loads find them in the L2
 * cache. */
INLINE void
prefetch_rows (const Block *block, int layer, int x, int limit)
{
#if PTX && !CPU_FAMILY && PF
  ROLLED
  for (int tap = (AH ? AH : ROWS_AHEAD) + ITEM % TEAM; tap < AH + block->taps &&
       block->first_row + tap < block->job->source.rows[LAYER_PLANE (layer)];
       tap += TEAM) {
    global const uchar *row =
        source_row (block->job, LAYER_PLANE (layer), block->first_row + tap);

    ROLLED
    for (uint byte = x * SOURCE_BYTES & -PF; byte < limit * SOURCE_BYTES;
         byte += PF)
      asm("prefetch.global.L2 [%0];" : : "l"(row + byte));
  }
#endif
}

/* Fills @columns with @chunk of a block, in rounds of @count Spans for each
 * work-item. */
INLINE void
fill_columns (const Block *block, int layer, const Chunk *chunk, bool is_whole,
    int count, local Column *columns)
{
  const int limit = chunk->end * LAYER_STEP (layer);

  prefetch_rows (block, layer, chunk->first_sample, limit);

  ROLLED
  for (int round = 0; round < chunk->n_spans; round += TEAM * count) {
    const int span = round + ITEM % TEAM;
    const int x = chunk->first_sample + span * SPAN;
    Span sums[ITEM_SPANS][ROWS_PER_BLOCK] = { 0 };

    if (!SUMS_IN_PARTS)
      sum_rows (block, layer, x, limit, 0, block->taps, is_whole, count, sums);
    ROLLED
    for (int tap = 0; SUMS_IN_PARTS && tap < block->taps;
         tap += TAPS_PER_PART) {
      Span part[ITEM_SPANS][ROWS_PER_BLOCK] = { 0 };

      sum_rows (block, layer, x, limit, tap,
          min (tap + TAPS_PER_PART, block->taps), is_whole, count, part);
      UNROLL
      for (int i = 0; i < count * ROWS_PER_BLOCK; i++)
        sums[i / ROWS_PER_BLOCK][i % ROWS_PER_BLOCK] +=
            part[i / ROWS_PER_BLOCK][i % ROWS_PER_BLOCK];
    }

    UNROLL
    for (int i = 0; i < count; i++) {
      local Column *to =
          columns + (span + i * TEAM) * (PIXEL_IS_PADDED ? 5 : SPAN);
      const Span *rows = sums[i];

      to[0] = (Column) (rows[0].s0, rows[1].s0, rows[2].s0, rows[3].s0);
      to[1] = (Column) (rows[0].s1, rows[1].s1, rows[2].s1, rows[3].s1);
      to[2] = (Column) (rows[0].s2, rows[1].s2, rows[2].s2, rows[3].s2);
      to[3] = (Column) (rows[0].s3, rows[1].s3, rows[2].s3, rows[3].s3);
    }
  }
}
