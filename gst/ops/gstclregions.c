#include "gstclregions.h"

#include <math.h>

#include "gst/cl/gstclerror.h"

#define BLOCK_IN_FRAME 16
#define BLOCKS_ALONG_REGION 8
/* Keeps the search for overlaps linear. */
#define MOST_APART 64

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

    if (!(numbers[i] == floor (numbers[i]) && numbers[i] >= least &&
            numbers[i] <= G_MAXUINT32)) {
      g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
          "The %s of region %u must be a whole number of pixels, from %.0f to "
          "%u.",
          names[i % 4], i / 4 + 1, least, G_MAXUINT32);
      return FALSE;
    }
  }
  return TRUE;
}

static guint
limited_block (const GstCLPicture *frame, guint block_size)
{
  const guint *size = frame->planes[0].size;

  return MIN (block_size, MAX (size[0], size[1]));
}

/* @start and @end are in the frame. */
static void
add_region (GArray *regions, const GstCLBand *band, const gint64 start[2],
    const gint64 end[2], guint block_size)
{
  GstCLFilterRegion region = {
    .block_size = (cl_int) limited_block (band->frame, block_size)
  };

  for (guint axis = 0; axis < 2; axis++) {
    const gint64 first = start[axis] - band->start[axis];
    const gint64 last = MIN (end[axis] - band->start[axis], band->length[axis]);

    if (last <= MAX (first, 0))
      return;
    region.start[axis] =
        (cl_int) (first < 0 ? first % region.block_size : first);
    region.end[axis] = (cl_int) last;
  }
  g_array_append_val (regions, region);
}

/* A chroma sample of a field belongs to every second row. */
static guint
grain_of (const GstCLPicture *frame, guint axis)
{
  const guint last = frame->n_planes - 1;

  return frame->planes[last].shift[axis] == 0
      ? 1
      : 1U << gst_cl_picture_field_shift (frame, last, axis);
}

void
gst_cl_regions_add_selection (GArray *regions, const GstCLSelection *selection,
    const GstCLBand *band, guint block_size)
{
  for (guint i = 0; i < selection->rectangles->len; i++) {
    const GstCLRectangle *given =
        &g_array_index (selection->rectangles, GstCLRectangle, i);
    gint64 start[2];
    gint64 end[2];

    for (guint axis = 0; axis < 2; axis++) {
      const gint64 size = band->frame->planes[0].size[axis];
      const gint64 grain = grain_of (band->frame, axis);
      /* A tenth of 30 is 3, though not in binary. */
      const gdouble margin =
          ceil (selection->margin * given->length[axis] * (1 - 1e-12));
      const gdouble first = given->start[axis] - margin;
      const gdouble last = given->start[axis] + given->length[axis] + margin;

      start[axis] = (gint64) CLAMP (first, 0, (gdouble) size);
      end[axis] = (gint64) CLAMP (last, 0, (gdouble) size);
      if (start[axis] < end[axis]) {
        start[axis] -= start[axis] % grain;
        end[axis] = MIN ((gint64) gst_cl_round_up (end[axis], grain), size);
      }
    }

    const gint64 longer = MAX (end[0] - start[0], end[1] - start[1]);
    add_region (regions, band, start, end,
        block_size != 0 ? block_size
                        : MAX (gst_cl_div_up (longer, BLOCKS_ALONG_REGION), 1));
  }
}

void
gst_cl_regions_add_frame (GArray *regions, const GstCLBand *band,
    guint block_size)
{
  const guint *size = band->frame->planes[0].size;

  add_region (regions, band, (gint64[2]){ 0 }, (gint64[]){ size[0], size[1] },
      block_size != 0 ? block_size : BLOCK_IN_FRAME);
}

static gint
compare_tops (gconstpointer a, gconstpointer b)
{
  const cl_int first = ((const GstCLFilterRegion *) a)->start[1];
  const cl_int second = ((const GstCLFilterRegion *) b)->start[1];

  return (first > second) - (first < second);
}

void
gst_cl_regions_sort (GArray *regions)
{
  g_array_sort (regions, compare_tops);
}

guint
gst_cl_regions_largest_block (const GstCLPicture *frame, gboolean in_regions,
    guint block_size)
{
  if (block_size == 0 && in_regions)
    return gst_cl_div_up (limited_block (frame, G_MAXUINT),
        BLOCKS_ALONG_REGION);
  return limited_block (frame, block_size != 0 ? block_size : BLOCK_IN_FRAME);
}

static gboolean
overlap (const GstCLFilterRegion *a, const GstCLFilterRegion *b)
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
      if (overlap (&regions[earlier], &regions[later]))
        return later;
    }
  }
  return count;
}
