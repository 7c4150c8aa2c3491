/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclweights.h"

#include <math.h>

/* The entries in a block, by axis, as in convert-taps.cl. */
static const guint block_sizes[2] = { 32, 4 };
/* The kernels may read the entries up to the next multiple of this. */
#define ENTRY_ALIGNMENT 32
/* A batch of loads may reach this far past the last table. */
#define SPARE_WORDS 256

/* Weights below this are the rounding errors of a zero. */
#define NEGLIGIBLE 1e-9
/* Renormalising less than this share of the weights would amplify noise. */
#define LEAST_SHARE 0.1

/* One grid of one frame, along one axis. Samples are counted from the edge of
 * the whole frame. */
typedef struct
{
  guint shift;
  gboolean is_cosited;
  gboolean has_fields;
  /* The picture, in pixels. */
  gint64 start;
  gint64 length;
  /* The samples that cover any of the picture, and those that the kernel is
   * given. */
  gint first;
  gint end;
  gint origin;
  gint size;
} Grid;

typedef struct
{
  Grid source;
  Grid target;
  GstCLScaleMethod method;
  gdouble scale;
  /* The source pixels for a distance of 1 in the method's function, and those
   * to either side within which a sample has weight. */
  gdouble unit;
  gdouble radius;
} Filter;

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

static void
samples_along (const GstVideoRectangle *area, guint axis, guint shift,
    gint *first, gint *end)
{
  const gint start = axis == 0 ? area->x : area->y;

  *first = start >> shift;
  *end = (start + (axis == 0 ? area->w : area->h) + (gint) shift) >> shift;
}

static Grid
grid_of (const GstCLConvertFrame *frame, const GstVideoRectangle *given,
    guint index, guint axis, gboolean has_fields)
{
  const GstVideoFormatInfo *info =
      gst_video_format_get_info (frame->layout.format);
  const GstVideoRectangle *picture = &frame->picture;
  Grid grid = {
    .shift = axis == 0 ? info->w_sub[index] : info->h_sub[index],
    .is_cosited = gst_cl_convert_frame_is_cosited (frame, axis),
    .has_fields = has_fields && axis == 1,
    .start = axis == 0 ? picture->x : picture->y,
    .length = axis == 0 ? picture->w : picture->h,
  };

  samples_along (picture, axis, grid.shift, &grid.first, &grid.end);
  samples_along (given, axis, grid.shift, &grid.origin, &grid.size);
  grid.size -= grid.origin;
  return grid;
}

/* The pixels from one sample to the next of the same field. */
static gint
step_of (const Grid *grid)
{
  return 1 << (grid->shift + grid->has_fields);
}

/* Where sample @index lies, in half pixels from the start of the picture. */
static gint64
place_of (const Grid *grid, gint64 index)
{
  const gint64 place = grid->shift == 0 ? 2 * index + 1
      : !grid->is_cosited               ? 4 * index + 2
      : grid->has_fields                ? 4 * index + 1 - 2 * (index & 1)
                                        : 4 * index + 1;

  return place - 2 * grid->start;
}

static Filter
filter_of (const GstCLWeightRequest *request, guint axis, guint target_grid,
    guint source_grid)
{
  static const gdouble radii[] = {
    [GST_CL_SCALE_NEAREST] = 0.5,
    [GST_CL_SCALE_BILINEAR] = 1,
    [GST_CL_SCALE_BILINEAR2] = 1,
    [GST_CL_SCALE_CATROM] = 2,
    [GST_CL_SCALE_MITCHELL] = 2,
    [GST_CL_SCALE_LANCZOS] = 3,
  };
  const GstCLConvertParams *params = request->params;
  Filter filter = {
    .source = grid_of (&params->input, &request->source, source_grid, axis,
        params->has_fields),
    .target = grid_of (&params->output, &request->target, target_grid, axis,
        params->has_fields),
    .scale = gst_cl_convert_params_scale (params, axis),
  };
  const gdouble source_step = step_of (&filter.source);
  const gdouble target_step = step_of (&filter.target) * filter.scale;

  filter.method = filter.scale == 1 ? GST_CL_SCALE_BILINEAR2 : params->method;
  filter.unit = gst_cl_scale_method_widens (filter.method)
      ? MAX (source_step, target_step)
      : source_step;
  filter.radius = filter.method == GST_CL_SCALE_AREA
      ? (source_step + target_step) / 2
      : radii[filter.method] * filter.unit;
  return filter;
}

/* Mitchell and Netravali's family of cubics. */
static gdouble
cubic (gdouble x, gdouble b, gdouble c)
{
  if (x < 1)
    return ((12 - 9 * b - 6 * c) * x + 12 * b + 6 * c - 18) * x * x + 6 - 2 * b;
  return (2 - x) * (2 - x) * (b * (2 - x) + 6 * c * (1 - x));
}

/* In any unit, for a sample at @distance pixels. */
static gdouble
weigh (const Filter *filter, gdouble distance)
{
  const gdouble x = distance / filter->unit;

  if (distance >= filter->radius)
    return 0;

  switch (filter->method) {
    case GST_CL_SCALE_BILINEAR:
    case GST_CL_SCALE_BILINEAR2:
      return 1 - x;
    case GST_CL_SCALE_CATROM:
      return cubic (x, 0, 0.5);
    case GST_CL_SCALE_MITCHELL:
      return cubic (x, 1 / 3.0, 1 / 3.0);
    case GST_CL_SCALE_LANCZOS:
      return x == 0
          ? 1
          : 3 * sin (G_PI * x) * sin (G_PI * x / 3) / (G_PI * G_PI * x * x);
    case GST_CL_SCALE_AREA:
      /* The overlap of two cells is at most the smaller one. */
      return MIN (filter->radius - distance, 2 * filter->radius - filter->unit);
    default:
      return 0;
  }
}

/* The distance between two samples is this integer over twice the length of the
 * target's picture, so that ties are exact. */
static gint64
scaled_distance (const Filter *filter, gint source, gint target)
{
  return ABS (place_of (&filter->source, source) * filter->target.length -
      place_of (&filter->target, target) * filter->source.length);
}

static gboolean
is_in_field (const Filter *filter, gint source, gint target)
{
  return !filter->source.has_fields || ((source ^ target) & 1) == 0;
}

/* Returns the source sample that covers the position of @target. */
static gint
locate (const Filter *filter, gint target)
{
  return (gint) floor (filter->source.start +
             place_of (&filter->target, target) * filter->scale / 2) >>
      filter->source.shift;
}

static gint
find_nearest (const Filter *filter, gint target)
{
  const Grid *source = &filter->source;
  const gint near =
      CLAMP (locate (filter, target), source->first, source->end - 1);
  gint64 least = G_MAXINT64;
  gint nearest = near;

  for (gint i = MAX (near - 2, source->first); i < MIN (near + 3, source->end);
       i++) {
    const gint64 distance = scaled_distance (filter, i, target);

    if (is_in_field (filter, i, target) && distance <= least) {
      least = distance;
      nearest = i;
    }
  }
  return nearest;
}

/* Appends the normalised weights of sample @target to @weights. */
static Entry
add_entry (const Filter *filter, gint target, GArray *weights)
{
  const Grid *source = &filter->source;
  const gint centre = locate (filter, target);
  const gint reach = ((gint) filter->radius >> source->shift) + 2;
  Entry entry = no_entry;
  gdouble total = 0;
  gdouble kept = 0;

  entry.offset = weights->len;
  for (gint i = centre - reach; i <= centre + reach; i++) {
    const gdouble weight = is_in_field (filter, i, target)
        ? weigh (filter,
              scaled_distance (filter, i, target) / 2.0 / filter->target.length)
        : 0;

    total += weight;
    if (fabs (weight) < NEGLIGIBLE)
      continue;
    entry.uncut_first = MIN (entry.uncut_first, i);
    if (i < source->first || i >= source->end)
      continue;
    kept += weight;
    entry.first = MIN (entry.first, i);
    entry.end = i + 1;
    g_array_set_size (weights, entry.offset + entry.end - entry.first);
    g_array_index (weights, gdouble, weights->len - 1) = weight;
  }

  if (kept == 0 || kept < LEAST_SHARE * total) {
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

    entries[i] = (gint) i < target->size && sample >= target->first &&
            sample < target->end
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
