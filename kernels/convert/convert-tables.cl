/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How weight tables lie in memory. gstclweights.h describes them. */

#define COLUMNS_PER_BLOCK 32
#define ROWS_PER_BLOCK 4

/* As GstCLWeightTable in gstclweights.h. */
typedef struct
{
  int firsts;
  int weights;
  int taps;
  int last_first;
} Table;

/* The tables of each entry of a batch start with a header. It has the taps of
 * the four tables, and then the picture's left, top, right and bottom. */
#define HEADER_TAPS 0
#define HEADER_PICTURE 4

/* Returns the word of the first weight of entry @index. Its further weights
 * follow at a step of @block. */
INLINE uint
first_weight_of (Table table, uint index, uint block)
{
  return table.weights + index / block * block * table.taps + index % block;
}

/* Narrows a @table of a batch, which has the most taps that there is room for,
 * to the @needed ones. With PADS_TAPS, they are as convert_regions wants them.
 */
INLINE void
set_taps (Table *table, bool is_of_rows, uint needed)
{
  const uint last =
      PADS_TAPS ? max ((needed - 1) | 1, is_of_rows ? 3U : 1U) : needed - 1;

  table->last_first += table->taps;
  table->taps = min (last, table->taps - 1U) + 1;
  table->last_first -= table->taps;
}
