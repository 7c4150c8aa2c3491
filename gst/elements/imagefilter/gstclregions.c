/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclregions.h"

#include <math.h>

#define DEFAULT_BLOCK_SIZE 16
#define BLOCKS_ALONG_REGION 8
/* Blocks with a shorter side than this would still show detail. */
#define MIN_AUTOMATIC_BLOCK 8
/* This limit keeps the search for overlaps linear in the number of regions. */
#define MAX_DISJOINT_REGIONS 64

/* The state of gst_cl_region_list_fill(). */
typedef struct
{
  const GstCLSelection *selection;
  const GstCLBand *band;
  guint block_size;
  /* Arrays of GstCLFilterRegion. The blocks of the feathered edges are painted
   * first, so that feathering changes nothing inside a shape. */
  GArray *selected;
  GArray *feathers;
  GArray *gridded;
  GArray *parts;
} ListBuilder;

static guint
clamp_block_size (const GstCLSampleLayout *frame, guint block_size)
{
  const guint *size = frame->planes[0].size;

  return MIN (block_size, MAX (size[0], size[1]));
}

static guint
automatic_block_size (gint64 longer_side)
{
  return MAX (gst_cl_div_up (longer_side, BLOCKS_ALONG_REGION),
      MIN_AUTOMATIC_BLOCK);
}

/* The luma pixels that share a chroma sample along @axis. In a field, those are
 * every second row. */
static guint
chroma_alignment (const GstCLSampleLayout *frame, guint axis)
{
  const guint last = frame->n_planes - 1;

  return frame->planes[last].shift[axis] == 0
      ? 1
      : 1U << gst_cl_sample_layout_field_shift (frame, last, axis);
}

/* Grows @rect by @more, clips it, and grows it to whole chroma samples. */
static GstCLFrameBox
clip_and_align (const GstCLSampleLayout *frame, GstCLFrameBox rect, gint64 more)
{
  for (guint axis = 0; axis < 2; axis++) {
    const gint64 size = frame->planes[0].size[axis];
    const gint64 alignment = chroma_alignment (frame, axis);
    const gint64 start = CLAMP (rect.start[axis] - more, 0, size);
    const gint64 end = CLAMP (rect.end[axis] + more, 0, size);

    rect.start[axis] = start < end ? start - start % alignment : end;
    rect.end[axis] = start < end
        ? MIN ((gint64) gst_cl_round_up (end, alignment), size)
        : end;
  }
  return rect;
}

static GstCLPixelBox
box_in_band (const GstCLBand *band, GstCLFrameBox rect)
{
  GstCLPixelBox box;

  for (guint axis = 0; axis < 2; axis++) {
    const gint64 length = band->length[axis];

    box.start[axis] =
        (cl_int) CLAMP (rect.start[axis] - band->start[axis], 0, length);
    box.end[axis] =
        (cl_int) CLAMP (rect.end[axis] - band->start[axis], 0, length);
  }
  return box;
}

static gboolean
is_empty (GstCLPixelBox box)
{
  return box.start[0] >= box.end[0] || box.start[1] >= box.end[1];
}

/* Appends a region that fills @painted with the blocks of @grid. */
static void
add_blocks (GArray *regions, const GstCLBand *band, GstCLFrameBox painted,
    GstCLFrameBox grid, guint block_size, guint least_block)
{
  GstCLFilterRegion region = {
    .box = box_in_band (band, painted),
    .grid = box_in_band (band, grid),
    .block_size = (cl_int) clamp_block_size (band->frame, block_size),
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

/* Grows a tiny region's grid, so that it takes the mean of its surroundings. */
static GstCLFrameBox
grow_to_a_block (const GstCLSampleLayout *frame, GstCLFrameBox rect)
{
  for (guint axis = 0; axis < 2; axis++) {
    const gint64 size = frame->planes[0].size[axis];

    rect.start[axis] = MIN (rect.start[axis], size - MIN_AUTOMATIC_BLOCK);
    rect.end[axis] =
        MAX (rect.end[axis], rect.start[axis] + MIN_AUTOMATIC_BLOCK);
  }
  return clip_and_align (frame, rect, 0);
}

static void
add_grids (ListBuilder *self, GstCLFrameBox inner, GstCLFrameBox outer)
{
  const gboolean is_automatic = self->block_size == 0;
  const guint minimum = is_automatic ? MIN_AUTOMATIC_BLOCK : 1;
  GstCLFrameBox grid =
      is_automatic ? grow_to_a_block (self->band->frame, inner) : inner;
  const guint block = clamp_block_size (self->band->frame,
      is_automatic ? automatic_block_size (MAX (inner.end[0] - inner.start[0],
                         inner.end[1] - inner.start[1]))
                   : self->block_size);

  add_blocks (self->gridded, self->band, inner, grid, block, minimum);
  if (self->selection->feather == 0)
    return;

  for (guint axis = 0; axis < 2; axis++) {
    grid.start[axis] -=
        (gint64) gst_cl_round_up (MAX (grid.start[axis] - outer.start[axis], 0),
            block);
    grid.end[axis] = MAX (grid.end[axis], outer.end[axis]);
  }
  add_blocks (self->feathers, self->band, outer, grid, block, minimum);
}

/* A part is not clipped to the band, since its feathered edge may reach into
 * the band from outside. */
static void
add_part (ListBuilder *self, GstCLFrameBox rect)
{
  const gint64 far = 1 << 28;
  GstCLFilterRegion part = { 0 };

  for (guint axis = 0; axis < 2; axis++) {
    const gint64 corner = self->band->start[axis];

    part.box.start[axis] =
        (cl_int) CLAMP (rect.start[axis] - corner, -far, far);
    part.box.end[axis] = (cl_int) CLAMP (rect.end[axis] - corner, -far, far);
  }
  g_array_append_val (self->parts, part);
}

static void
add_shape (ListBuilder *self, const GstCLRoi *area, GstCLFrameBox whole,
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
          gst_cl_region_round_outward (&area->box,
              &g_array_index (area->segment, GstCLRectangle, i),
              self->selection->margin));
  } else {
    add_part (self, clip_and_align (self->band->frame, whole, 0));
  }
  region->n_parts = (cl_int) self->parts->len - region->first_part;
}

static void
add_area (ListBuilder *self, const GstCLRoi *area, gboolean has_blocks)
{
  const GstCLSampleLayout *frame = self->band->frame;
  const GstCLFrameBox whole =
      gst_cl_region_round_outward (&area->box, NULL, self->selection->margin);
  const GstCLFrameBox inner = clip_and_align (frame, whole, 0);
  const GstCLFrameBox outer =
      clip_and_align (frame, inner, self->selection->feather);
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

/* For each pixel, a tile scans from the first region that touches it to the
 * last, so regions that are close in the frame must be close in the table. */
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
  const GArray *areas = selection->areas;
  const guint *size = band->frame->planes[0].size;
  const GstCLFrameBox frame = { .end = { size[0], size[1] } };
  g_autoptr (GArray) feathers = new_regions ();
  g_autoptr (GArray) gridded = new_regions ();
  g_autoptr (GArray) parts = new_regions ();
  ListBuilder self = { selection, band, block_size,
    g_array_set_size (list->entries, 0), feathers, gridded, parts };

  for (guint i = 0; areas != NULL && i < areas->len; i++)
    add_area (&self, &g_array_index (areas, GstCLRoi, i),
        has_blocks && gst_cl_selection_filters_areas (selection));
  g_array_sort (list->entries, compare_tops);
  g_array_sort (feathers, compare_blocks);
  g_array_sort (gridded, compare_blocks);

  list->n_selected = list->entries->len;
  if (has_blocks && !gst_cl_selection_is_confined (selection))
    add_blocks (list->entries, band, frame, frame,
        block_size != 0 ? block_size : DEFAULT_BLOCK_SIZE, 1);
  g_array_append_vals (list->entries, feathers->data, feathers->len);
  g_array_append_vals (list->entries, gridded->data, gridded->len);
  list->n_grids = list->entries->len - list->n_selected;
  for (guint i = 0; i < list->n_selected; i++)
    g_array_index (list->entries, GstCLFilterRegion, i).first_part +=
        (cl_int) (list->n_selected + list->n_grids);
  g_array_append_vals (list->entries, parts->data, parts->len);
}

guint
gst_cl_regions_largest_block (const GstCLSampleLayout *frame,
    const GstCLSelection *selection, guint block_size)
{
  const guint of_frame = clamp_block_size (frame,
      block_size != 0 ? block_size : DEFAULT_BLOCK_SIZE);

  if (block_size != 0 || !gst_cl_selection_filters_areas (selection))
    return of_frame;
  return MAX (of_frame,
      automatic_block_size (clamp_block_size (frame, G_MAXUINT)) +
          MIN_AUTOMATIC_BLOCK - 1);
}

static gboolean
overlap (const GstCLPixelBox *a, const GstCLPixelBox *b)
{
  return a->start[0] < b->end[0] && b->start[0] < a->end[0] &&
      a->start[1] < b->end[1] && b->start[1] < a->end[1];
}

guint
gst_cl_regions_count_disjoint (const GstCLFilterRegion *regions, guint count)
{
  count = MIN (count, MAX_DISJOINT_REGIONS);
  for (guint later = 1; later < count; later++) {
    for (guint earlier = 0; earlier < later; earlier++) {
      if (overlap (&regions[earlier].box, &regions[later].box))
        return later;
    }
  }
  return count;
}
