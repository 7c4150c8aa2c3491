/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclregions.h"

#include <math.h>

#include "gst/cl/gstclerror.h"

#define BLOCK_IN_FRAME 16
#define BLOCKS_ALONG_REGION 8
/* The mean of fewer pixels than this, on a side, would still show detail. */
#define LEAST_AUTOMATIC_BLOCK 8
/* Keeps the search for overlaps linear. */
#define MOST_APART 64

/* Rounding outward would turn such a list into one pixel in the corner. */
static gboolean
looks_normalized (const gdouble *numbers, guint count)
{
  gboolean has_fraction = FALSE;

  for (guint i = 0; i < count; i++) {
    if (fabs (numbers[i]) > 1)
      return FALSE;
    has_fraction |= numbers[i] != floor (numbers[i]);
  }
  return has_fraction;
}

gboolean
gst_cl_regions_check (const gdouble *numbers, guint columns, guint rows,
    GError **error)
{
  static const gchar *const names[] = { "x", "y", "width", "height" };

  if (columns != 4) {
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
        "A region has %u numbers, and needs four. Write x,y,width,height, with "
        "a semicolon between regions.",
        columns);
    return FALSE;
  }
  if (rows > GST_CL_MAX_REGIONS) {
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
        "There are %u regions, past the limit of %d. Merge neighbours, or "
        "share them among several elements.",
        rows, GST_CL_MAX_REGIONS);
    return FALSE;
  }
  for (guint i = 0; i < rows * 4; i++) {
    const gdouble least = i % 4 < 2 ? -(gdouble) G_MAXUINT32 : 0;

    if (!(numbers[i] >= least && numbers[i] <= G_MAXUINT32)) {
      g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
          "The %s of region %u must be a number of pixels, from %.0f to "
          "%u.",
          names[i % 4], i / 4 + 1, least, G_MAXUINT32);
      return FALSE;
    }
  }
  if (looks_normalized (numbers, rows * 4)) {
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
        "The regions look like fractions of the frame. Multiply them by its "
        "width and height, to give them in pixels.");
    return FALSE;
  }
  return TRUE;
}

/* Whole luma pixels of the frame. */
typedef struct
{
  gint64 start[2];
  gint64 end[2];
} Span;

/* A list that is being filled. */
typedef struct
{
  const GstCLSelection *selection;
  const GstCLBand *band;
  guint block_size;
  /* All of GstCLFilterRegion. Blocks in the feathers come before all others, so
   * that a feather changes nothing inside a shape. */
  GArray *selected;
  GArray *feathers;
  GArray *gridded;
  GArray *parts;
} Filling;

static guint
limited_block (const GstCLSampleLayout *frame, guint block_size)
{
  const guint *size = frame->planes[0].size;

  return MIN (block_size, MAX (size[0], size[1]));
}

static guint
automatic_block (gint64 longer_side)
{
  return MAX (gst_cl_div_up (longer_side, BLOCKS_ALONG_REGION),
      LEAST_AUTOMATIC_BLOCK);
}

/* A chroma sample of a field belongs to every second row. */
static guint
grain_of (const GstCLSampleLayout *frame, guint axis)
{
  const guint last = frame->n_planes - 1;

  return frame->planes[last].shift[axis] == 0
      ? 1
      : 1U << gst_cl_sample_layout_field_shift (frame, last, axis);
}

/* Rounds @part of @box outward, and adds the margin that goes with @box. */
static Span
span_of (const Filling *self, const GstCLRectangle *box,
    const GstCLRectangle *part)
{
  /* A tenth of 30 is 3, though not in binary. */
  const gdouble slack = 1e-6;
  Span span;

  for (guint axis = 0; axis < 2; axis++) {
    const gdouble length = box->length[axis];
    const gdouble margin = ceil (self->selection->margin * length - slack);
    const gdouble start = box->start[axis] + part->start[axis] * length;
    const gdouble end = start + part->length[axis] * length;

    span.start[axis] = (gint64) (floor (start + slack) - margin);
    span.end[axis] =
        length > 0 ? (gint64) (ceil (end - slack) + margin) : span.start[axis];
  }
  return span;
}

/* Grows @span by @more, clips it, and grows it to whole chroma samples. */
static Span
fit_span (const GstCLSampleLayout *frame, Span span, gint64 more)
{
  for (guint axis = 0; axis < 2; axis++) {
    const gint64 size = frame->planes[0].size[axis];
    const gint64 grain = grain_of (frame, axis);
    const gint64 start = CLAMP (span.start[axis] - more, 0, size);
    const gint64 end = CLAMP (span.end[axis] + more, 0, size);

    span.start[axis] = start < end ? start - start % grain : end;
    span.end[axis] =
        start < end ? MIN ((gint64) gst_cl_round_up (end, grain), size) : end;
  }
  return span;
}

static GstCLPixelBox
box_in_band (const GstCLBand *band, Span span)
{
  GstCLPixelBox box;

  for (guint axis = 0; axis < 2; axis++) {
    const gint64 length = band->length[axis];

    box.start[axis] =
        (cl_int) CLAMP (span.start[axis] - band->start[axis], 0, length);
    box.end[axis] =
        (cl_int) CLAMP (span.end[axis] - band->start[axis], 0, length);
  }
  return box;
}

static gboolean
is_empty (GstCLPixelBox box)
{
  return box.start[0] >= box.end[0] || box.start[1] >= box.end[1];
}

/* Paints @painted with the blocks of @grid. */
static void
add_blocks (GArray *regions, const GstCLBand *band, Span painted, Span grid,
    guint block_size, guint least_block)
{
  GstCLFilterRegion region = {
    .box = box_in_band (band, painted),
    .grid = box_in_band (band, grid),
    .block_size = (cl_int) limited_block (band->frame, block_size),
    .least_block = (cl_int) least_block,
  };

  /* The grid starts at the corner of a block, which may lie before the band. */
  for (guint axis = 0; axis < 2; axis++) {
    const gint64 start = grid.start[axis] - band->start[axis];

    if (start < 0)
      region.grid.start[axis] = (cl_int) (start % region.block_size);
  }
  if (!is_empty (region.box))
    g_array_append_val (regions, region);
}

/* A tiny region takes the mean of its surroundings. */
static Span
grow_to_a_block (const GstCLSampleLayout *frame, Span span)
{
  for (guint axis = 0; axis < 2; axis++) {
    const gint64 size = frame->planes[0].size[axis];

    span.start[axis] = MIN (span.start[axis], size - LEAST_AUTOMATIC_BLOCK);
    span.end[axis] =
        MAX (span.end[axis], span.start[axis] + LEAST_AUTOMATIC_BLOCK);
  }
  return fit_span (frame, span, 0);
}

static void
add_grids (Filling *self, Span inner, Span outer)
{
  const gboolean is_automatic = self->block_size == 0;
  const guint least = is_automatic ? LEAST_AUTOMATIC_BLOCK : 1;
  Span grid = is_automatic ? grow_to_a_block (self->band->frame, inner) : inner;
  const guint block = limited_block (self->band->frame,
      is_automatic ? automatic_block (MAX (inner.end[0] - inner.start[0],
                         inner.end[1] - inner.start[1]))
                   : self->block_size);

  add_blocks (self->gridded, self->band, inner, grid, block, least);
  if (self->selection->feather == 0)
    return;

  for (guint axis = 0; axis < 2; axis++) {
    grid.start[axis] -=
        (gint64) gst_cl_round_up (MAX (grid.start[axis] - outer.start[axis], 0),
            block);
    grid.end[axis] = MAX (grid.end[axis], outer.end[axis]);
  }
  add_blocks (self->feathers, self->band, outer, grid, block, least);
}

/* A part is not clipped to the band, which its feather may still reach. */
static void
add_part (Filling *self, Span span)
{
  const gint64 far = 1 << 28;
  GstCLFilterRegion part = { 0 };

  for (guint axis = 0; axis < 2; axis++) {
    const gint64 corner = self->band->start[axis];

    part.box.start[axis] =
        (cl_int) CLAMP (span.start[axis] - corner, -far, far);
    part.box.end[axis] = (cl_int) CLAMP (span.end[axis] - corner, -far, far);
  }
  g_array_append_val (self->parts, part);
}

static void
add_shape (Filling *self, const GstCLRoi *area, Span whole,
    GstCLFilterRegion *region)
{
  const GstCLRegionShape shape = self->selection->shape;

  region->first_part = (cl_int) self->parts->len;
  if (shape == GST_CL_REGION_SHAPE_ELLIPSE) {
    for (guint axis = 0; axis < 2; axis++) {
      const gdouble radius =
          (gdouble) (whole.end[axis] - whole.start[axis]) / 2;

      region->ellipse_radii[axis] = (cl_float) radius;
      region->ellipse_centre[axis] = (cl_float) (radius +
          (gdouble) (whole.start[axis] - self->band->start[axis]));
    }
  } else if (shape == GST_CL_REGION_SHAPE_SEGMENT && area->segment != NULL) {
    for (guint i = 0; i < area->segment->len; i++)
      add_part (self,
          span_of (self, &area->box,
              &g_array_index (area->segment, GstCLRectangle, i)));
  } else {
    add_part (self, fit_span (self->band->frame, whole, 0));
  }
  region->n_parts = (cl_int) self->parts->len - region->first_part;
}

static void
add_area (Filling *self, const GstCLRoi *area, gboolean has_blocks)
{
  const GstCLSampleLayout *frame = self->band->frame;
  const Span whole =
      span_of (self, &area->box, &(GstCLRectangle){ .length = { 1, 1 } });
  const Span inner = fit_span (frame, whole, 0);
  const Span outer = fit_span (frame, inner, self->selection->feather);
  GstCLFilterRegion region = { .box = box_in_band (self->band, outer) };

  if (inner.start[0] == inner.end[0] || inner.start[1] == inner.end[1] ||
      is_empty (region.box))
    return;
  if (gst_cl_selection_needs_blending (self->selection))
    add_shape (self, area, whole, &region);
  g_array_append_val (self->selected, region);
  if (has_blocks)
    add_grids (self, inner, outer);
}

/* A tile goes through all regions from the first that touches it to the last,
 * for each of its pixels, so those must lie close together. */
static gint
compare_tops (gconstpointer a, gconstpointer b)
{
  return ((const GstCLFilterRegion *) a)->box.start[1] -
      ((const GstCLFilterRegion *) b)->box.start[1];
}

/* The coarsest blocks are painted last. The sort is stable. */
static gint
compare_blocks (gconstpointer a, gconstpointer b)
{
  return ((const GstCLFilterRegion *) a)->block_size -
      ((const GstCLFilterRegion *) b)->block_size;
}

static GArray *
new_regions (void)
{
  return g_array_new (FALSE, FALSE, sizeof (GstCLFilterRegion));
}

void
gst_cl_region_list_fill (GstCLRegionList *list, const GstCLSelection *selection,
    const GstCLBand *band, gboolean has_blocks, guint block_size)
{
  const gboolean is_confined = selection != NULL && !selection->invert;
  const guint *size = band->frame->planes[0].size;
  const Span frame = { .end = { size[0], size[1] } };
  g_autoptr (GArray) feathers = new_regions ();
  g_autoptr (GArray) gridded = new_regions ();
  g_autoptr (GArray) parts = new_regions ();
  Filling self = { selection, band, block_size,
    g_array_set_size (list->entries, 0), feathers, gridded, parts };

  for (guint i = 0; selection != NULL && i < selection->areas->len; i++)
    add_area (&self, &g_array_index (selection->areas, GstCLRoi, i),
        has_blocks && is_confined);
  if (has_blocks && !is_confined)
    add_blocks (gridded, band, frame, frame,
        block_size != 0 ? block_size : BLOCK_IN_FRAME, 1);
  g_array_sort (list->entries, compare_tops);
  g_array_sort (feathers, compare_blocks);
  g_array_sort (gridded, compare_blocks);

  list->n_selected = list->entries->len;
  list->n_gridded = feathers->len + gridded->len;
  for (guint i = 0; i < list->n_selected; i++)
    g_array_index (list->entries, GstCLFilterRegion, i).first_part +=
        (cl_int) (list->n_selected + list->n_gridded);
  g_array_append_vals (list->entries, feathers->data, feathers->len);
  g_array_append_vals (list->entries, gridded->data, gridded->len);
  g_array_append_vals (list->entries, parts->data, parts->len);
}

guint
gst_cl_regions_largest_block (const GstCLSampleLayout *frame,
    gboolean in_regions, guint block_size)
{
  if (block_size == 0 && in_regions)
    return automatic_block (limited_block (frame, G_MAXUINT)) +
        LEAST_AUTOMATIC_BLOCK - 1;
  return limited_block (frame, block_size != 0 ? block_size : BLOCK_IN_FRAME);
}

static gboolean
overlap (const GstCLPixelBox *a, const GstCLPixelBox *b)
{
  return a->start[0] < b->end[0] && b->start[0] < a->end[0] &&
      a->start[1] < b->end[1] && b->start[1] < a->end[1];
}

guint
gst_cl_regions_count_apart (const GstCLFilterRegion *regions, guint count)
{
  count = MIN (count, MOST_APART);
  for (guint later = 1; later < count; later++) {
    for (guint earlier = 0; earlier < later; earlier++) {
      if (overlap (&regions[earlier].box, &regions[later].box))
        return later;
    }
  }
  return count;
}
