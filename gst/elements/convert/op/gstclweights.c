/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclweights.h"

#include "gstclscalefilter.h"

/* The entries in a block, by axis, as in convert-taps.cl. */
static const guint block_sizes[2] = { 32, 4 };
/* The kernels may read the entries up to the next multiple of this. */
#define ENTRY_ALIGNMENT 32
/* A batch of loads may reach this far past the last table. */
#define SPARE_WORDS 256

/* Weights below this are the rounding errors of a zero. */
#define NEGLIGIBLE 1e-9

/* The weights of the source samples from @first to @end. */
typedef struct
{
  gint first;
  gint end;
  guint offset;
  /* The first sample that would have weight if the picture had no edges. */
  gint uncut_first;
} Entry;

static const Entry no_entry = { .first = G_MAXINT, .uncut_first = G_MAXINT };

static Grid
with_rectangle (Grid grid, const GstVideoRectangle *area, guint axis)
{
  return axis == 0 ? with_picture (grid, area->x, area->w)
                   : with_picture (grid, area->y, area->h);
}

static Grid
grid_of (const GstCLConvertFrame *frame, const GstVideoRectangle *given,
    guint index, guint axis, gboolean has_fields)
{
  const GstVideoFormatInfo *info =
      gst_video_format_get_info (frame->layout.format);
  Grid grid = {
    .shift = (gint) (axis == 0 ? info->w_sub[index] : info->h_sub[index]),
    .is_cosited = gst_cl_convert_frame_is_cosited (frame, axis),
    .has_fields = has_fields && axis == 1,
  };

  grid = with_rectangle (grid, given, axis);
  grid.origin = grid.first;
  grid.size = grid.end - grid.first;
  return with_rectangle (grid, &frame->picture, axis);
}

static Filter
filter_of (const GstCLWeightRequest *request, guint axis, guint target_grid,
    guint source_grid)
{
  const GstCLConvertParams *params = request->params;

  return filter_between (grid_of (&params->input, &request->source, source_grid,
                             axis, params->has_fields),
      grid_of (&params->output, &request->target, target_grid, axis,
          params->has_fields),
      params->method);
}

/* Appends the normalised weights of sample @target to @weights. */
static Entry
add_entry (const Filter *filter, gint target, GArray *weights)
{
  const Grid *source = &filter->source;
  const gint centre = locate (filter, target);
  const gint reach = reach_of (filter);
  Entry entry = no_entry;
  gdouble total = 0;
  gdouble kept = 0;

  entry.offset = weights->len;
  for (gint i = centre - reach; i <= centre + reach; i++) {
    const gdouble weight = weight_between (filter, i, target);

    total += weight;
    if (fabs (weight) < NEGLIGIBLE)
      continue;
    entry.uncut_first = MIN (entry.uncut_first, i);
    if (!is_in_picture (source, i))
      continue;
    kept += weight;
    entry.first = MIN (entry.first, i);
    entry.end = i + 1;
    g_array_set_size (weights, entry.offset + entry.end - entry.first);
    g_array_index (weights, gdouble, weights->len - 1) = weight;
  }

  if (keeps_too_little (kept, total)) {
    entry.first = find_nearest (filter, target);
    entry.end = entry.first + 1;
    g_array_set_size (weights, entry.offset + 1);
    kept = g_array_index (weights, gdouble, entry.offset) = 1;
  }
  for (guint i = entry.offset; i < weights->len; i++)
    g_array_index (weights, gdouble, i) /= kept;
  return entry;
}

/* Chooses each entry's first tap, and returns the number of taps. The firsts
 * never decrease, so those at a tile's ends give its range. Runs of @sharing
 * entries get the same. Unless they may @overhang, no tap lies outside the
 * samples that are given. */
static gint
choose_firsts (const Grid *source, const Entry *entries, guint n_entries,
    guint sharing, gboolean overhang, gint *firsts)
{
  gint first = source->origin + source->size;
  gint taps = 1;

  for (guint i = n_entries; i-- > 0;) {
    first = MIN (first, entries[i].first);
    firsts[i] = first = overhang ? MIN (first, entries[i].uncut_first) : first;
  }
  for (guint i = 0; i < n_entries; i++) {
    firsts[i] = firsts[i - i % sharing];
    if (entries[i].end > 0)
      taps = MAX (taps, entries[i].end - firsts[i]);
  }
  for (guint i = 0; i < n_entries; i++)
    firsts[i] = MIN (firsts[i] - source->origin,
        overhang ? source->size : source->size - taps);
  return taps;
}

static GstCLWeightTable
add_table (const Filter *filter, guint block, guint sharing, gboolean overhang,
    GArray *words)
{
  const Grid *target = &filter->target;
  const guint n_entries = gst_cl_round_up (target->size, ENTRY_ALIGNMENT);
  g_autofree Entry *entries = g_new (Entry, n_entries);
  g_autoptr (GArray) weights = g_array_new (FALSE, TRUE, sizeof (gdouble));
  GstCLWeightTable table = { .firsts = words->len,
    .weights = words->len + n_entries };

  for (guint i = 0; i < n_entries; i++) {
    const gint sample = target->origin + (gint) i;

    entries[i] = (gint) i < target->size && is_in_picture (target, sample)
        ? add_entry (filter, sample, weights)
        : no_entry;
  }

  g_array_set_size (words, table.weights);
  table.taps = choose_firsts (&filter->source, entries, n_entries, sharing,
      overhang, &g_array_index (words, gint, table.firsts));
  table.last_first = filter->source.size - table.taps;
  g_array_set_size (words, table.weights + n_entries * table.taps);

  for (guint i = 0; i < n_entries; i++) {
    const Entry *entry = &entries[i];
    const gint first =
        filter->source.origin + g_array_index (words, gint, table.firsts + i);
    gfloat *taps = &g_array_index (words, gfloat,
        table.weights + i / block * block * table.taps + i % block);

    for (gint j = entry->first; j < entry->end; j++)
      taps[(gsize) (j - first) * block] =
          g_array_index (weights, gdouble, entry->offset + j - entry->first);
  }
  return table;
}

/* Tables are numbered with a bit each for the axis and the two grids. */
#define N_TABLES 8

static gboolean
get_filter (const GstCLWeightRequest *request, guint table, Filter *filter)
{
  *filter = filter_of (request, table / 4, table / 2 % 2, table % 2);
  return (request->grids[table / 2 % 2] >> table % 2 & 1) != 0;
}

GstCLSamplingArguments
gst_cl_weights_build (const GstCLWeightRequest *request, GArray *words)
{
  GstCLSamplingArguments sampling = { .has_fields =
                                          request->params->has_fields };

  g_array_set_size (words, 0);
  for (guint i = 0; i < N_TABLES; i++) {
    const guint axis = i / 4;
    const guint block = block_sizes[axis];
    cl_int *picture = sampling.picture[i / 2 % 2];
    Filter filter;
    const Grid *target = &filter.target;

    if (get_filter (request, i, &filter))
      sampling.tables[axis][i / 2 % 2][i % 2] = add_table (&filter, block,
          axis == 1 && request->rows_share_taps ? block : 1,
          axis == 1 && request->rows_overhang, words);

    /* A band may lie wholly in a border, and then its picture is empty. */
    picture[axis] = MAX (target->first - target->origin, 0);
    picture[axis + 2] = MIN (target->end - target->origin, target->size);
    if (picture[axis + 2] <= picture[axis])
      picture[axis] = picture[axis + 2] = 0;
  }
  g_array_set_size (words, words->len + SPARE_WORDS);
  return sampling;
}

/* Returns the place of a table that is to hold any picture of @whole that is
 * reduced by at most @max_scale, and adds its size to @words. */
static GstCLTableSlot
reserve_slot (const Filter *whole, gdouble max_scale, GstCLScaleMethod method,
    guint sharing, guint64 *words)
{
  const Grid *source = &whole->source;
  const guint n_entries = gst_cl_round_up (whole->target.size, ENTRY_ALIGNMENT);
  const Filter widest = filter_between (with_picture (*source, 0,
                                            (gint) ceil (CLAMP (max_scale, 2,
                                                source->length + 1))),
      with_picture (whole->target, 0, 1), method);
  /* Of the spare taps, two are for an axis that is not scaled. */
  const gint taps =
      MIN (GST_ROUND_UP_2 (count_taps (&widest, (gint) sharing)) + 4,
          source->size);
  const GstCLTableSlot slot = {
    .table = { .firsts = (cl_int) *words,
        .weights = (cl_int) (*words + n_entries),
        .taps = taps,
        .last_first = source->size - taps },
    .source_shift = source->shift,
    .is_cosited = source->is_cosited,
    .has_fields = source->has_fields,
    .source_length = source->length,
    .target_length = whole->target.size,
    .sharing = (cl_int) sharing,
  };

  *words += (guint64) n_entries * (1 + taps);
  return slot;
}

GstCLBatchLayout
gst_cl_weights_lay_out_batch (const GstCLWeightRequest *request)
{
  const GstCLConvertParams *params = request->params;
  GstCLBatchLayout layout = {
    .sampling.has_fields = params->has_fields,
    /* The first are for the header. */
    .entry_words = ENTRY_ALIGNMENT,
  };

  for (guint i = 0; i < G_N_ELEMENTS (layout.slots); i++) {
    const guint axis = i / 2;
    Filter whole;

    if (!get_filter (request, 4 * axis + i % 2, &whole))
      continue;
    layout.slots[i] =
        reserve_slot (&whole, params->tensor.max_scale[axis], params->method,
            axis == 1 && request->rows_share_taps ? block_sizes[1] : 1,
            &layout.entry_words);
    layout.sampling.tables[axis][0][i % 2] = layout.slots[i].table;
  }
  layout.sampling.entry_words = layout.entry_words;
  layout.size = (layout.entry_words * params->tensor.batch_size + SPARE_WORDS) *
      sizeof (cl_int);
  return layout;
}

/* Returns, in 16 bits for each row of a block, the first tap at which any block
 * has a weight for it, and the tap after the last. */
static guint64
find_row_ranges (const GstCLWeightTable *table, const GArray *words)
{
  const guint rows = block_sizes[1];
  const gfloat *weights = &g_array_index (words, gfloat, table->weights);
  const gsize n_weights =
      (gsize) (table->weights - table->firsts) * table->taps;
  guint64 ranges = 0;

  for (guint row = 0; row < rows; row++) {
    guint64 first = table->taps;
    guint64 end = 0;

    for (gsize i = row; i < n_weights; i += rows) {
      if (weights[i] != 0) {
        first = MIN (first, i / rows % table->taps);
        end = MAX (end, i / rows % table->taps + 1);
      }
    }
    ranges |= (first | end << 8) << 16 * row;
  }
  return ranges;
}

gchar *
gst_cl_weights_fix_taps (const GstCLWeightRequest *request, gint max_taps)
{
  g_autoptr (GArray) words = g_array_new (FALSE, TRUE, sizeof (cl_int));
  g_autoptr (GString) options = g_string_new (NULL);
  const GstCLSamplingArguments sampling = gst_cl_weights_build (request, words);

  for (guint i = 0; i < N_TABLES / 2; i++) {
    const GstCLWeightTable *columns = &sampling.tables[0][i / 2][i % 2];
    const GstCLWeightTable *rows = &sampling.tables[1][i / 2][i % 2];

    if (MAX (columns->taps, rows->taps) > max_taps)
      return NULL;
    g_string_append_printf (options,
        " -DCOLUMN_TAPS_%u=%d -DROW_TAPS_%u=%d "
        "-DROW_RANGES_%u=0x%" G_GINT64_MODIFIER "xUL",
        i, columns->taps, i, rows->taps, i, find_row_ranges (rows, words));
  }
  return g_string_free (g_steal_pointer (&options), FALSE);
}

guint64
gst_cl_weights_max_size (const GstCLWeightRequest *request)
{
  guint64 words = SPARE_WORDS;
  Filter filter;

  for (guint i = 0; i < N_TABLES; i++) {
    if (!get_filter (request, i, &filter))
      continue;

    const gdouble block_length =
        i / 4 == 0 ? 0 : (block_sizes[1] << filter.target.shift) * filter.scale;
    const guint64 taps =
        ((guint64) (2 * filter.radius + block_length) >> filter.source.shift) +
        2;

    words += gst_cl_round_up (filter.target.size, ENTRY_ALIGNMENT) *
        (1 +
            (request->rows_overhang
                    ? taps
                    : MIN (taps, (guint64) filter.source.size)));
  }
  return words * sizeof (cl_int);
}

gdouble
gst_cl_weights_reach (const GstCLWeightRequest *request, guint axis)
{
  gdouble reach = 0;
  Filter filter;

  for (guint i = 4 * axis; i < 4 * axis + 4; i++) {
    if (get_filter (request, i, &filter))
      reach = MAX (reach, filter.radius);
  }
  return reach;
}
