/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the scaling kernels share: weight tables, layers and borders.
 *
 * The host has put the method, crop, siting and fields into the weights, so the
 * kernels know nothing of them.
 *
 *   HAS_FIXED_TAPS  table n has ROW_TAPS_n or COLUMN_TAPS_n taps
 */

/* As GstCLSamplingArguments in gstclweights.h. */
typedef struct
{
  Table columns[2][2];
  Table rows[2][2];
  int picture[2][4];
  int has_fields;
  uint entry_words;
  uint entry_bytes;
} Sampling;

#define SCALING_PARAMETERS \
  JOB_PARAMETERS, Sampling sampling, global const int *restrict tables

/* Returns the first source sample of entry @index. After a failed upload the
 * table may hold anything, which must not lead outside the plane. */
INLINE int
first_of (global const int *tables, Table table, uint index)
{
  return min ((uint) tables[table.firsts + index], (uint) table.last_first);
}

INLINE global const float *
weights_of (global const int *tables, Table table, uint index, uint block)
{
  return (global const float *) tables + first_weight_of (table, index, block);
}

/* A layer is the channels of the source that share a plane and a grid. It has
 * the number of its first channel. The chroma of A420 is weighted by the mean
 * alpha of its pixels, which is a fifth channel and a layer of its own. */
#define CHROMA_ALPHA 4
#define N_CHANNELS 5
#define LAYER_GRID(layer) ((layer) == CHROMA_ALPHA || GRID_OF (SOURCE, layer))
#define LAYER_STEP(layer) \
  ((layer) == CHROMA_ALPHA ? 1 : STEP_OF (SOURCE, layer))
#define LAYER_PLANE(layer) \
  PLANE_OF (SOURCE, (layer) == CHROMA_ALPHA ? 1 : (layer))
#define SHARE_A_LAYER(a, b) \
  (PLANE_OF (SOURCE, a) == PLANE_OF (SOURCE, b) && \
      GRID_OF (SOURCE, a) == GRID_OF (SOURCE, b))
#define LAYER_OF(channel) \
  ((channel) == CHROMA_ALPHA           ? CHROMA_ALPHA \
          : SHARE_A_LAYER (channel, 0) ? 0 \
          : SHARE_A_LAYER (channel, 1) ? 1 \
                                       : (channel))

#define HAS_PACKED_ALPHA (WEIGHTED && PLANE_OF (SOURCE, ALPHA) == 0)
#define HAS_PLANAR_ALPHA (WEIGHTED && PLANE_OF (SOURCE, ALPHA) != 0)

#define IS_SUMMED(grid, channel) \
  ((channel) == CHROMA_ALPHA \
          ? WEIGHTED && SOURCE_SHIFT_X && (DIGIT (NEEDED, grid) & 6) != 0 \
          : IS_NEEDED (grid, channel))
#define IS_IN_LAYER(grid, layer, channel) \
  (IS_SUMMED (grid, channel) && LAYER_OF (channel) == (layer))
#define HAS_LAYER(grid, layer) \
  (IS_IN_LAYER (grid, layer, 0) || IS_IN_LAYER (grid, layer, 1) || \
      IS_IN_LAYER (grid, layer, 2) || IS_IN_LAYER (grid, layer, 3) || \
      IS_IN_LAYER (grid, layer, 4))

/* With the taps known, loops unroll and their loads are issued together. */
#if HAS_FIXED_TAPS
#define UNROLL_TAPS UNROLL
#define FOR_TABLE(name, grid, layer) \
  ((grid) ? (LAYER_GRID (layer) ? name##_3 : name##_2) \
          : (LAYER_GRID (layer) ? name##_1 : name##_0))
#else
#define UNROLL_TAPS ROLLED
#define FOR_TABLE(name, grid, layer) 0UL
#endif

/* Calls @step, a macro, with each layer that the target's @grid needs. */
#define FOR_EACH_LAYER(grid, step) \
  do { \
    if (HAS_LAYER (grid, 0)) \
      step (0); \
    if (HAS_LAYER (grid, 1)) \
      step (1); \
    if (HAS_LAYER (grid, 2)) \
      step (2); \
    if (HAS_LAYER (grid, 3)) \
      step (3); \
    if (HAS_LAYER (grid, 4)) \
      step (4); \
  } while (0)

/* Returns the upper or the @lower row of pixels that row @y of 4:2:0 chroma
 * covers. */
INLINE int
covered_row (const Job *job, const Sampling *sampling, int y, int lower)
{
  return min (sampling->has_fields ? 2 * y - (y & 1) + 2 * lower
                                   : 2 * y + lower,
      job->source.height - 1);
}

/* The rounding errors of thousands of like terms add up to a code of a deep
 * target, so its sums are made in parts. */
#define SUMS_IN_PARTS (TARGET_BYTES == 2)
#define TAPS_PER_PART 64

/* Whether a rectangle on the target's @grid has any of the picture. */
INLINE bool
shows_picture (const Sampling *sampling, int grid, int x, int y, int width,
    int height)
{
  const int *picture = sampling->picture[grid];

  return x + width > picture[0] && y + height > picture[1] && x < picture[2] &&
      y < picture[3];
}

/* Turns the @sums of a pixel into the target's @values. */
INLINE void
finish_sums (const Job *job, int grid, const Lanes *sums, Lanes *values)
{
  Lanes channels[4];

  UNROLL
  for (int i = 0; i < 4; i++) {
    if (!IS_NEEDED (grid, i))
      continue;
    channels[i] = sums[i];
    if (WEIGHTED && i != ALPHA)
      channels[i] *=
          reciprocal (sums[GRID_OF (SOURCE, i) ? CHROMA_ALPHA : ALPHA]);
    channels[i] = snapped (job, channels[i]);
  }
  convert_color (job, grid, channels, values);
}

/* Replaces the @values of column @x if they lie in a border. @y is the row of
 * each lane. This is the last step before the output stage. */
INLINE void
paint_border (const Job *job, const Sampling *sampling, int grid, int x,
    IntLanes y, Lanes *values)
{
  const int *picture = sampling->picture[grid];
  const bool is_column = x >= picture[0] && x < picture[2];
  const uint rows = is_column ? picture[3] - picture[1] : 0;

  UNROLL
  for (int i = 0; i < 4; i++)
    values[i] = as_words (y - picture[1]) < rows
        ? values[i]
        : (Lanes) job->colors.border[i];
}
