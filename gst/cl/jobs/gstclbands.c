/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclbands.h"

#include <string.h>

#include "gst/cl/memory/gstclrowcopy.h"

#define GST_CAT_DEFAULT gst_cl_job_debug

/* The position of one band in the input or the output, along the axes of that
 * side. */
typedef struct
{
  guint64 size[GST_CL_MAX_AXES];
  gint64 start[GST_CL_MAX_AXES];
  guint64 length[GST_CL_MAX_AXES];
  /* The halo at the start, which is not copied. */
  guint64 skip[GST_CL_MAX_AXES];
} BandPosition;

/* A strided copy of runs of bytes between a band and the whole plane. @whole is
 * an offset from the plane's first row. */
typedef struct
{
  gssize whole;
  guint8 *band;
  gsize run;
  guint rank;
  guint64 counts[GST_CL_MAX_AXES];
  gssize whole_steps[GST_CL_MAX_AXES];
  gssize band_steps[GST_CL_MAX_AXES];
  /* If rows wrap, they are the first axis, and start at this row. */
  gint64 first_row;
} Box;

/* The input or the output. */
typedef struct
{
  const GstCLBandLayout *band_layout;
  gboolean is_output;
  const GstCLLayout *whole;
  const GstCLLayout *band;
  GstCLBufferMap *mapping;
} Side;

gboolean
gst_cl_buffer_needs_bands (GstBuffer *input, const GstCLLayout *layout)
{
  return gst_cl_layout_is_huge_matrix (layout) &&
      gst_buffer_n_memory (input) > 1;
}

/* Whether the buffer is read with gst_buffer_extract() instead of mapped. */
static gboolean
is_unmapped (const Side *side)
{
  return !side->is_output &&
      gst_cl_buffer_needs_bands (side->mapping->buffer, side->whole);
}

static BandPosition
locate_band (const Side *side, guint64 band)
{
  BandPosition position = { 0 };

  for (guint i = 0; i < GST_CL_MAX_AXES; i++) {
    const GstCLBandAxis *axis = &side->band_layout->axes[i];
    const guint side_axis = side->is_output ? i : axis->source;
    guint64 halo;
    const gint64 start =
        gst_cl_band_axis_start (axis, band % axis->count, &halo);

    band /= axis->count;
    position.size[side_axis] = axis->size;
    position.length[side_axis] =
        side->is_output ? axis->length : gst_cl_band_axis_input_length (axis);
    position.start[side_axis] =
        side->is_output ? start : gst_cl_band_axis_input_start (axis, start);
    position.skip[side_axis] = side->is_output ? halo : 0;
  }

  if (!side->is_output && side->band_layout->input_depth != 0) {
    for (guint i = GST_CL_MAX_AXES - 1; i > 1; i--) {
      position.size[i] = position.size[i - 1];
      position.start[i] = position.start[i - 1];
      position.length[i] = position.length[i - 1];
    }
    position.size[1] = position.length[1] = side->band_layout->input_depth;
    position.start[1] = 0;
  }
  return position;
}

static Box
box_of_plane (const Side *side, const BandPosition *position, guint plane,
    guint8 *band)
{
  const GstCLPlaneLayout *layout = &side->band->planes[plane];
  const GstCLPlaneSpan *span = &side->mapping->spans[plane];
  const gssize size = layout->element_size;
  const gssize left = position->skip[0] >> layout->x_shift;
  const gssize top = position->skip[1] >> layout->y_shift;
  const gssize x = left + (position->start[0] >> layout->x_shift);
  const gssize y = top + (position->start[1] >> layout->y_shift);

  return (Box){
    .whole = y * span->stride + x * size,
    .band = band + layout->offset + top * layout->stride + left * size,
    .run = (layout->width - left) * size,
    .rank = 1,
    .counts = { layout->height - top },
    .whole_steps = { span->stride },
    .band_steps = { (gssize) layout->stride },
    .first_row = y,
  };
}

static gboolean
has_wrapping_rows (const Side *side)
{
  return side->band_layout->axes[1].wraps &&
      side->band_layout->axes[1].count > 1;
}

static Box
box_of_matrix (const Side *side, const BandPosition *position, guint8 *band)
{
  Box box = {
    .band = band,
    .run = gst_cl_band_layout_element_size (side->band_layout, side->whole) /
        (side->is_output ? 1 : MAX (side->band_layout->input_depth, 1)),
    .first_row = position->start[1] + (gint64) position->skip[1],
  };
  gssize whole_step = (gssize) box.run;
  gssize band_step = whole_step;

  for (guint i = 0; i < GST_CL_MAX_AXES; i++) {
    const gssize skip = (gssize) position->skip[i];
    const guint64 length = position->length[i] - skip;

    box.whole += (position->start[i] + skip) * whole_step;
    box.band += skip * band_step;
    if (box.rank == 0 && box.run == (gsize) whole_step &&
        !(i == 1 && has_wrapping_rows (side))) {
      box.run *= length;
    } else {
      box.counts[box.rank] = length;
      box.whole_steps[box.rank] = whole_step;
      box.band_steps[box.rank++] = band_step;
    }
    whole_step *= (gssize) position->size[i];
    band_step *= (gssize) position->length[i];
  }
  return box;
}

/* Removes the first axis from @box, and returns it as the rows of one copy. */
static GstCLRowCopy
take_rows (const Side *side, Box *box)
{
  const gssize whole_step = box->whole_steps[0];
  const gssize band_step = box->band_steps[0];
  const GstCLRowCopy rows = {
    .to_stride = side->is_output ? whole_step : band_step,
    .from_stride = side->is_output ? band_step : whole_step,
    .row_size = box->run,
    .rows = box->rank > 0 ? box->counts[0] : 1,
  };

  box->counts[0] = 1;
  return rows;
}

static gboolean
copy_box (const Side *side, guint plane, Box box)
{
  guint8 *whole = is_unmapped (side)
      ? NULL
      : gst_cl_plane_span_first_row (&side->mapping->spans[plane]);
  GstCLRowCopy rows =
      whole != NULL ? take_rows (side, &box) : (GstCLRowCopy){ 0 };
  guint64 index[GST_CL_MAX_AXES] = { 0 };
  guint axis;

  do {
    if (whole != NULL) {
      rows.to = side->is_output ? whole + box.whole : box.band;
      rows.from = side->is_output ? box.band : whole + box.whole;
      gst_cl_copy_rows (rows);
    } else if (gst_buffer_extract (side->mapping->buffer, box.whole, box.band,
                   box.run) != box.run) {
      return FALSE;
    }
    for (axis = 0; axis < box.rank; axis++) {
      const gssize steps =
          ++index[axis] < box.counts[axis] ? 1 : 1 - (gssize) box.counts[axis];

      box.whole += steps * box.whole_steps[axis];
      box.band += steps * box.band_steps[axis];
      if (steps == 1)
        break;
      index[axis] = 0;
    }
  } while (axis < box.rank);
  return TRUE;
}

/* Rows outside the plane are read from its other end, and are not written. */
static gboolean
copy_wrapping_box (const Side *side, guint plane, Box box)
{
  const gint64 height = side->whole->planes[plane].height;
  const gint64 fields = side->band_layout->n_fields;

  for (gint64 i = 0; i < (gint64) box.counts[0]; i++) {
    const gint64 wanted = box.first_row + i;
    const gint64 field = wanted & (fields - 1);
    const gint64 period = (height + fields - 1 - field) / fields * fields;
    const gint64 found = (wanted % period + period) % period;
    Box row = box;

    row.counts[0] = 1;
    row.whole += (found - box.first_row) * box.whole_steps[0];
    row.band += i * box.band_steps[0];
    if ((!side->is_output || found == wanted) && !copy_box (side, plane, row))
      return FALSE;
  }
  return TRUE;
}

static gboolean
copy_band (const Side *side, guint64 band, GstBuffer *staged, GError **error)
{
  const BandPosition position = locate_band (side, band);
  GstMemory *memory = gst_buffer_peek_memory (staged, 0);
  GstMapInfo map;

  if (!gst_cl_map_memory (memory, &map,
          side->is_output ? GST_MAP_READ : GST_MAP_WRITE, error))
    return FALSE;

  GST_LOG ("%s buffer %p: copying band %" G_GUINT64_FORMAT " %s buffer %p",
      side->is_output ? "output" : "input", (gpointer) side->mapping->buffer,
      band, side->is_output ? "from" : "to", (gpointer) staged);

  gboolean copied = TRUE;
  for (guint plane = 0; copied && plane < side->band->n_planes; plane++) {
    const Box box = side->band->format == GST_VIDEO_FORMAT_UNKNOWN
        ? box_of_matrix (side, &position, map.data)
        : box_of_plane (side, &position, plane, map.data);

    copied = has_wrapping_rows (side) ? copy_wrapping_box (side, plane, box)
                                      : copy_box (side, plane, box);
  }
  gst_memory_unmap (memory, &map);
  return copied || gst_cl_fail_to_map (error);
}

static gboolean
open_side (const Side *side, GstBuffer *buffer, GstBuffer *staged[2],
    GstCLContext *context, GError **error)
{
  for (guint i = 0; i < 2; i++) {
    if (staged[i] != NULL &&
        gst_buffer_get_size (staged[i]) != side->band->size)
      gst_clear_buffer (&staged[i]);
    if (staged[i] == NULL) {
      g_autoptr (GstAllocator) allocator = gst_cl_allocator_new (context);

      staged[i] = gst_buffer_new_allocate (allocator, side->band->size, NULL);
    }
  }
  return gst_cl_buffer_map_locate (side->mapping, buffer, side->whole, error) &&
      (is_unmapped (side) ||
          gst_cl_buffer_map_map (side->mapping,
              side->is_output ? GST_MAP_WRITE : GST_MAP_READ, error));
}

gboolean
gst_cl_run_in_bands (GstCLJobQueue *job_queue, GstCLOp *op, GstBuffer *input,
    GstBuffer *output, GError **error)
{
  GstCLContext *context = job_queue->context;
  GstCLStats *stats = job_queue->stats;
  GstBuffer **inputs = job_queue->input_staging.bands;
  GstBuffer **outputs = job_queue->output_staging.bands;
  const GstCLBandLayout *band_layout = &op->band_layout;
  g_auto (GstCLBufferMap) input_map = { 0 };
  g_auto (GstCLBufferMap) output_map = { 0 };
  const Side from = { band_layout, FALSE, &band_layout->input,
    &op->input.layout, &input_map };
  const Side to = { band_layout, TRUE, &band_layout->output, &op->output.layout,
    &output_map };

  GST_LOG ("input buffer %p, pts %" GST_TIME_FORMAT ": %" G_GUINT64_FORMAT
           " bands, %" G_GSIZE_FORMAT " bytes, into output buffer %p",
      (gpointer) input, GST_TIME_ARGS (GST_BUFFER_PTS (input)),
      band_layout->n_bands, band_layout->input.size, (gpointer) output);
  if (!open_side (&from, input, inputs, context, error) ||
      !open_side (&to, output, outputs, context, error))
    return FALSE;

  for (guint64 i = 0; i <= band_layout->n_bands; i++) {
    const BandPosition position = locate_band (&to, i);

    memcpy (op->band_start, position.start, sizeof op->band_start);
    if (i < band_layout->n_bands &&
        !(copy_band (&from, i, inputs[i % 2], error) &&
            gst_cl_job_queue_submit (job_queue, op, inputs[i % 2],
                outputs[i % 2], TRUE, error)))
      return FALSE;
    if (i > 0 && !copy_band (&to, i - 1, outputs[(i - 1) % 2], error))
      return FALSE;
  }

  gst_cl_buffer_map_fill_spare_rows (&output_map);

  /* Without unified memory, the transfers over PCIe are counted instead. */
  if (context->device.limits.unified_memory) {
    stats->bytes_uploaded += band_layout->n_bands * from.band->size;
    stats->bytes_downloaded += band_layout->n_bands * to.band->size;
  }
  return gst_cl_job_queue_drain (job_queue, error);
}
