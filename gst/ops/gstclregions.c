#include "gstclregions.h"

#include <math.h>
#include <string.h>

#define BLOCK_IN_FRAME 16
#define BLOCKS_ALONG_REGION 8
/* Keeps the search for overlaps linear. */
#define MOST_APART 64
/* As many as there are jobs in flight, so that no write is waited for. */
#define N_COPIES 4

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

/* The driver reads @bytes until @written. */
typedef struct
{
  GByteArray *bytes;
  cl_event written;
} Copy;

struct _GstCLRegionTable
{
  GstCLContext *context;
  cl_mem buffer;
  gsize size;
  Copy copies[N_COPIES];
  guint latest;
};

GstCLRegionTable *
gst_cl_region_table_new (GstCLContext *context)
{
  GstCLRegionTable *table = g_rc_box_new0 (GstCLRegionTable);

  table->context = gst_object_ref (context);
  for (guint i = 0; i < N_COPIES; i++)
    table->copies[i].bytes = g_byte_array_new ();
  return table;
}

GstCLRegionTable *
gst_cl_region_table_ref (GstCLRegionTable *table)
{
  return g_rc_box_acquire (table);
}

/* A write that failed is reported with the kernels behind it. */
static void
empty_copy (GstCLRegionTable *table, Copy *copy)
{
  if (copy->written != NULL) {
    clFlush (table->context->kernel_queue);
    gst_cl_context_wait (table->context, copy->written, NULL);
  }
  gst_cl_event_replace (&copy->written, NULL);
  g_byte_array_set_size (copy->bytes, 0);
}

static void
table_clear (gpointer data)
{
  GstCLRegionTable *table = data;

  for (guint i = 0; i < N_COPIES; i++) {
    empty_copy (table, &table->copies[i]);
    g_byte_array_unref (table->copies[i].bytes);
  }
  g_clear_pointer (&table->buffer, clReleaseMemObject);
  gst_object_unref (table->context);
}

void
gst_cl_region_table_unref (GstCLRegionTable *table)
{
  g_rc_box_release_full (table, table_clear);
}

cl_mem
gst_cl_region_table_update (GstCLRegionTable *table, const GArray *regions,
    GstCLCommands *commands, GError **error)
{
  const gsize size = regions->len * sizeof (GstCLFilterRegion);
  Copy *copy = &table->copies[table->latest];
  cl_event event = NULL;

  if (copy->written != NULL && copy->bytes->len == size &&
      memcmp (copy->bytes->data, regions->data, size) == 0)
    return table->buffer;

  table->latest = (table->latest + 1) % N_COPIES;
  copy = &table->copies[table->latest];
  empty_copy (table, copy);
  if (table->buffer == NULL || size > table->size) {
    g_clear_pointer (&table->buffer, clReleaseMemObject);
    table->size = MAX (size, MIN (2 * size, 4096));
    table->buffer =
        gst_cl_context_new_buffer (table->context, table->size, NULL, error);
    if (table->buffer == NULL)
      return NULL;
  }

  g_byte_array_append (copy->bytes, (const guint8 *) regions->data, size);
  const cl_int status =
      clEnqueueWriteBuffer (commands->queue, table->buffer, CL_FALSE, 0, size,
          copy->bytes->data, GST_CL_WAIT_LIST (commands), &event);
  if (!gst_cl_commands_record (commands, status, event, "upload the regions",
          error))
    return NULL;
  gst_cl_event_replace (&copy->written, commands->last);
  return table->buffer;
}
