/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The vertical pass of convert-tiled.cl. Each half of a work-group is a team,
 * and takes one block of four rows. A work-item takes a few Spans that lie a
 * team apart.
 *
 *   ITEM_SPANS     the Spans of a work-item in the widest plane
 *   FEW_REGISTERS  fewer loads are issued together, as on Intel
 *   ROW_RANGES_n   with HAS_FIXED_TAPS, the taps that each row of a block
 *                  can have, in 16 bits for a row: the first, and the end
 */

#define TEAM (GROUP_SIZE / 2)
#define SPAN_BYTES (SPAN * SOURCE_BYTES)
/* The weights of a block wait in local memory, if there are at most so many. */
#define STAGED_TAPS 64

/* A narrower layer has fewer Spans, so that it covers the same pixels. */
#define WIDEST_PAIR GREATER (DIGIT (SOURCE_PAIRS, 0), DIGIT (SOURCE_PAIRS, 1))
#define SPANS_OF(layer) \
  ((ITEM_SPANS * (LAYER_STEP (layer) * (2 - LAYER_GRID (layer))) + \
       WIDEST_PAIR - 1) / \
      WIDEST_PAIR)

/* With the ranges known, weights of zero cost nothing. */
#define ALL_TAPS 0xff00ff00ff00ff00UL
#define FIRST_TAP(ranges, row) ((int) ((ranges) >> 16 * (row) &0xff))
#define END_TAP(ranges, row) ((int) ((ranges) >> (16 * (row) + 8) & 0xff))

/* The rows that are loaded together, before any is used. Too few work-items are
 * resident to hide their latency otherwise. */
#define ROWS_AT_ONCE (PTX && HAS_FIXED_TAPS ? 18 : FEW_REGISTERS ? 4 : 8)

/* With more, load_spans() takes so many registers that fewer groups are
 * resident. */
#define MAX_TAPS_AT_ONE_ADDRESS 42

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

/* Where taps are fixed, those of a block at an edge reach outside the plane. */
INLINE int
row_of (const Block *block, int layer, int tap)
{
  return max (min (block->first_row + tap,
                  block->job->source.rows[LAYER_PLANE (layer)] - 1),
      0);
}

/* Whether Spans of @plane can be read as words, up to the end of each row. */
INLINE bool
has_whole_spans (const Job *job, int plane)
{
  return SOURCE_UNIT == SPAN_BYTES ||
      (is_aligned (&job->source, plane, SPAN_BYTES) &&
          (SOURCE_BYTES == 1 || job->source.row_bytes[plane] % 8 == 0));
}

/* Returns the address of the Span at sample @x of the first row, or of the last
 * Span before sample @limit. */
INLINE global const uchar *
span_address (const Job *job, int layer, uint x, uint limit)
{
  return source_row (job, LAYER_PLANE (layer), 0) +
      min (x, (limit - 1) & -SPAN) * SOURCE_BYTES;
}

/* Loads the Span at @address from row @y. Unless it @is_whole, it is read in
 * pieces, and only its first @room bytes. */
INLINE Packed
load_span (const Job *job, int layer, global const uchar *address, uint y,
    bool is_whole, int room)
{
  global const uchar *from = in_row (job, layer, address, y);
  Packed span = { { 0 } };

  if (is_whole)
    load_words (from, SPAN_BYTES, span.words);
  UNROLL
  for (int i = 0; i < SPAN_BYTES; i += SOURCE_UNIT) {
    if (!is_whole && i < room)
      span.words[i / 4] |= load_bytes (from + i, SOURCE_UNIT) << 8 * (i % 4);
  }
  return span;
}

/* Loads a work-item's Spans from row @y. The chunk ends @room samples after the
 * start of the first. */
INLINE void
load_spans (const Block *block, int layer, global const uchar *const *addresses,
    int y, int room, Packed *spans)
{
  UNROLL
  for (int i = 0; i < SPANS_OF (layer); i++) {
#if USES_DENORMALS && HAS_FIXED_TAPS && HAS_PACKED_ALPHA && !TARGET_SHIFT_X
    /* All share one address, which pays only where alpha adds to the
     * arithmetic. A Span past the chunk is left as it is, since no tap reads
     * it. */
    if (i > 0 && block->taps <= MAX_TAPS_AT_ONE_ADDRESS) {
      asm("{ .reg .pred p; setp.lt.s32 p, %2, %3; "
          "@p ld.global.nc.u32 %0, [%1]; }"
          : "=r"(spans[i].words[0])
          : "l"(in_row (block->job, layer, addresses[0], y) +
                i * TEAM * SPAN_BYTES),
          "r"(i * TEAM * SPAN), "r"(room));
      continue;
    }
#endif
    spans[i] = load_span (block->job, layer, addresses[i], y, true, 0);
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
      (Span) (as_denormal (words[0], 0), as_denormal (words[0], 1),
          as_denormal (words[0], 2), as_denormal (words[0], 3));

  return !WEIGHTED ? span
                   : ((int4) (0, 1, 2, 3) == lane ? (Span) 1.0f : span) *
          boosted_alpha (words[0], lane);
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
store_span (local Column *columns, int index, const Span *rows)
{
  local Column *to = columns + index * (PIXEL_IS_PADDED ? 5 : SPAN);

  to[0] = (Column) (rows[0].s0, rows[1].s0, rows[2].s0, rows[3].s0);
  to[1] = (Column) (rows[0].s1, rows[1].s1, rows[2].s1, rows[3].s1);
  to[2] = (Column) (rows[0].s2, rows[1].s2, rows[2].s2, rows[3].s2);
  to[3] = (Column) (rows[0].s3, rows[1].s3, rows[2].s3, rows[3].s3);
}

/* Call this before the barrier before fill_columns(). */
INLINE void
stage_weights (const Block *block, int taps, local float4 *staged)
{
  UNROLL
  for (int i = 0; i < STAGED_TAPS; i += TEAM) {
    const int tap = i + ITEM % TEAM;

    if (tap < min (taps, STAGED_TAPS))
      staged[tap] = block->weights[tap] * WEIGHT_BOOST;
  }
}

/* Adds source row @tap to the @sums of the rows whose @ranges have it. */
INLINE void
add_row (Span span, float4 weights, ulong ranges, int tap, Span *sums)
{
#define ADD_TO_ROW(row) \
  if (!HAS_FIXED_TAPS || \
      (tap >= FIRST_TAP (ranges, row) && tap < END_TAP (ranges, row))) \
  sums[row] += weights.s##row * span
  FOR_0_TO_3 (ADD_TO_ROW);
}

/* Fills @columns with @chunk of a block whose weights are @staged. */
INLINE void
fill_columns (const Block *block, int grid, int layer, const Chunk *chunk,
    local const float4 *staged, local Column *columns)
{
  const int x = chunk->first_sample + ITEM % TEAM * SPAN;
  const int limit = chunk->end * LAYER_STEP (layer);
  /* Known taps are shared out evenly. */
  const int n_batches = (block->taps + ROWS_AT_ONCE - 1) / ROWS_AT_ONCE;
  const int batch =
      HAS_FIXED_TAPS ? (block->taps + n_batches - 1) / n_batches : ROWS_AT_ONCE;
  global const uchar *addresses[ITEM_SPANS];
  Span sums[ITEM_SPANS][ROWS_PER_BLOCK] = { 0 };

  UNROLL
  for (int i = 0; i < SPANS_OF (layer); i++)
    addresses[i] = span_address (block->job, layer, x + i * TEAM * SPAN, limit);

  UNROLL_TAPS
  for (int start = 0; start < block->taps; start += batch) {
    Packed packed[ROWS_AT_ONCE][ITEM_SPANS];

    UNROLL
    for (int j = 0; j < batch; j++)
      load_spans (block, layer, addresses, row_of (block, layer, start + j),
          limit - x, packed[j]);

    UNROLL
    for (int j = 0; j < batch; j++) {
      if (start + j >= block->taps)
        continue;
      UNROLL
      for (int i = 0; i < SPANS_OF (layer); i++)
        add_row (unpack_span (block, layer, &packed[j][i], x + i * TEAM * SPAN,
                     row_of (block, layer, start + j)),
            staged[start + j], FOR_TABLE (ROW_RANGES, grid, layer), start + j,
            sums[i]);
    }
  }

  UNROLL
  for (int i = 0; i < SPANS_OF (layer); i++)
    store_span (columns, ITEM % TEAM + i * TEAM, sums[i]);
}

/* The same for any number of taps and any alignment. It takes one Span at a
 * time, which leaves registers for the sums of a horizontal pass under way. */
INLINE void
fill_columns_singly (const Block *block, int layer, const Chunk *chunk,
    local Column *columns)
{
  const int limit = chunk->end * LAYER_STEP (layer);
  const int batch = FEW_REGISTERS ? 2 : 4;

  ROLLED
  for (int i = ITEM % TEAM; i < chunk->n_spans; i += TEAM) {
    const int x = chunk->first_sample + i * SPAN;
    global const uchar *address = span_address (block->job, layer, x, limit);
    Span sums[ROWS_PER_BLOCK] = { 0 };
    Span part[ROWS_PER_BLOCK] = { 0 };

    ROLLED
    for (int start = 0; start < block->taps; start += batch) {
      UNROLL
      for (int j = 0; j < batch; j++) {
        const int y = row_of (block, layer, start + j);
        const float4 weights = block->weights[start + j] * WEIGHT_BOOST;
        const Packed packed = load_span (block->job, layer, address, y,
            SOURCE_UNIT == SPAN_BYTES, (limit - x) * SOURCE_BYTES);

        add_row (unpack_span (block, layer, &packed, x, y),
            start + j < block->taps ? weights : (float4) 0.0f, ALL_TAPS, 0,
            SUMS_IN_PARTS ? part : sums);
      }
      if (!SUMS_IN_PARTS ||
          ((start + batch) % TAPS_PER_PART != 0 && start + batch < block->taps))
        continue;
      UNROLL
      for (int j = 0; j < ROWS_PER_BLOCK; j++) {
        sums[j] += part[j];
        part[j] = 0.0f;
      }
    }
    store_span (columns, i, sums);
  }
}
