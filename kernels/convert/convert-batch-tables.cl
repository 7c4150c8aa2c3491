/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fills in the weight tables of a batch from its placements. A work-group takes
 * TILE_WIDTH entries of one table, and a work-item one entry at a time. Each
 * table has only as many taps as its own scale needs.
 *
 *   METHOD     a GstCLScaleMethod
 *   PADS_TAPS  the tables are for convert_regions
 */

/* As GstCLTableSlot in gstclweights.h. */
typedef struct
{
  Table table;
  int source_shift;
  int is_cosited;
  int has_fields;
  int source_length;
  int target_length;
  int sharing;
} Slot;

/* GST_CL_MAX_PICTURE_LENGTH */
#define MAX_LENGTH (1 << 24)

/* @placement is a GstCLPlacement. After a failed upload it may hold anything,
 * which must not lead outside the tables. */
INLINE Filter
filter_of (const Slot *slot, global const int *placement, int axis)
{
  const int start = clamp (placement[axis], 0, slot->source_length - 1);
  const Grid source = { slot->source_shift, slot->is_cosited, slot->has_fields,
    0, slot->table.last_first + slot->table.taps };
  const Grid target = { 0, 0, slot->has_fields, 0, slot->target_length };

  return filter_between (with_picture (source, start,
                             clamp (placement[2 + axis], 1,
                                 slot->source_length - start)),
      with_picture (target,
          clamp (placement[4 + axis], -MAX_LENGTH, MAX_LENGTH),
          clamp (placement[6 + axis], 1, MAX_LENGTH)),
      METHOD);
}

/* Returns the first sample that would have weight in @target if the picture had
 * no edges. */
INLINE int
uncut_first_of (const Filter *filter, int target)
{
  const int start = locate (filter, target) - reach_of (filter);
  int first = start;

  UNROLL
  for (int i = 0; i < 4; i++)
    first += offset_of (filter, start + i, target) <= -filter->radius;
  return first - spare_taps (filter);
}

INLINE void
fill_entry (const Filter *filter, Table table, int sharing, int block,
    int target, global int *tables)
{
  const Grid *source = &filter->source;
  const int leader =
      clamp (target & -sharing, filter->target.first, filter->target.end - 1);
  /* The taps stay within the picture if they can, and else within the plane. */
  const int first =
      min (max (min (uncut_first_of (filter, leader), source->end - table.taps),
               source->first),
          table.last_first);
  const bool is_shown = is_in_picture (&filter->target, target);
  int start = uncut_first_of (filter, is_shown ? target : leader);
  int end = is_shown ? start + count_taps (filter, 1) + 2 * spare_taps (filter)
                     : start;
  float total = 0;
  float kept = 0;

  ROLLED
  for (int i = start; i < end; i++) {
    const float weight = weight_between (filter, i, target);

    total += weight;
    kept += is_in_picture (source, i) ? weight : 0;
  }

  const bool takes_nearest = is_shown && keeps_too_little (kept, total);
  global float *weights =
      (global float *) tables + first_weight_of (table, target, block);

  if (takes_nearest) {
    start = find_nearest (filter, target);
    end = start + 1;
  }
  tables[table.firsts + target] = first;
  UNROLL_FEW
  for (int tap = 0; tap < table.taps; tap++)
    weights[tap * block] = 0;
  end = min (end, min (source->end, first + table.taps));
  ROLLED
  for (int i = max (start, max (source->first, first)); i < end; i++)
    weights[(i - first) * block] =
        takes_nearest ? 1 : weight_between (filter, i, target) / kept;
}

KERNEL
convert_batch_tables (global const int *restrict placements,
    global int *restrict tables, uint entry_words, Slot columns0, Slot columns1,
    Slot rows0, Slot rows1)
{
  const int axis = TILE_ROW / 2;
  const Slot slot = TILE_ROW == 0 ? columns0
      : TILE_ROW == 1             ? columns1
      : TILE_ROW == 2             ? rows0
                                  : rows1;
  Table table = slot.table;

  if (table.taps == 0)
    return;

  const Filter filter = filter_of (&slot, placements + 8 * BATCH_ENTRY, axis);

  tables += BATCH_ENTRY * entry_words;
  set_taps (&table, axis == 1,
      count_taps (&filter, slot.sharing) + 2 * spare_taps (&filter));

  if (TILE_COLUMN == 0 && ITEM == 0) {
    tables[HEADER_TAPS + TILE_ROW] = table.taps;
    /* Every conversion needs the first grid. */
    if (TILE_ROW % 2 == 0) {
      tables[HEADER_PICTURE + axis] = filter.target.first;
      tables[HEADER_PICTURE + 2 + axis] = filter.target.end;
    }
  }

  ROLLED
  for (int i = ITEM; i < TILE_WIDTH; i += GROUP_SIZE) {
    const int target = TILE_COLUMN * TILE_WIDTH + i;

    if (target < table.weights - table.firsts)
      fill_entry (&filter, table, slot.sharing,
          axis == 0 ? COLUMNS_PER_BLOCK : ROWS_PER_BLOCK, target, tables);
  }
}
