#include "gstclbands.h"

#include <string.h>

#include "gstclmapping.h"
#include "gstclmemory.h"

/* One band on one side, along that side's own axes. */
typedef struct
{
  guint64 size[GST_CL_MAX_AXES];
  guint64 start[GST_CL_MAX_AXES];
  guint64 length[GST_CL_MAX_AXES];
  /* This much at the start is not copied. */
  guint64 skip[GST_CL_MAX_AXES];
} Window;

/* Runs of bytes that lie in a whole plane, counted from its first row, and in a
 * band. */
typedef struct
{
  gssize whole;
  guint8 *band;
  gsize run;
  guint rank;
  guint64 counts[GST_CL_MAX_AXES];
  gssize whole_steps[GST_CL_MAX_AXES];
  gssize band_steps[GST_CL_MAX_AXES];
} Box;

typedef struct
{
  const GstCLCut *cut;
  gboolean is_output;
  const GstCLLayout *whole;
  const GstCLLayout *band;
  GstCLMapping mapping;
} Side;

static void
side_clear (Side *side)
{
  gst_cl_mapping_clear (&side->mapping);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Side, side_clear)

void
gst_cl_bands_clear (GstCLBands *bands)
{
  for (guint i = 0; i < 2; i++) {
    gst_clear_buffer (&bands->inputs[i]);
    gst_clear_buffer (&bands->outputs[i]);
  }
}

gboolean
gst_cl_bands_suit (GstBuffer *input, const GstCLLayout *layout)
{
  return gst_cl_layout_is_huge_matrix (layout) &&
      gst_buffer_n_memory (input) > 1;
}

static gboolean
is_unmapped (const Side *side)
{
  return !side->is_output &&
      gst_cl_bands_suit (side->mapping.buffer, side->whole);
}

static Window
window_of (const Side *side, guint64 band)
{
  Window window = { 0 };

  for (guint i = 0; i < GST_CL_MAX_AXES; i++) {
    const GstCLCutAxis *axis = &side->cut->axes[i];
    const guint own = side->is_output ? i : axis->source;
    guint64 halo;
    const guint64 start = gst_cl_cut_axis_start (axis, band % axis->count,
        side->whole->format != GST_VIDEO_FORMAT_UNKNOWN, &halo);

    band /= axis->count;
    window.size[own] = axis->size;
    window.length[own] = axis->length;
    window.start[own] = axis->reversed && !side->is_output
        ? axis->size - axis->length - start
        : start;
    window.skip[own] = side->is_output ? halo : 0;
  }
  return window;
}

static Box
box_of_plane (const Side *side, const Window *window, guint plane, guint8 *band)
{
  const GstCLPlaneLayout *layout = &side->band->planes[plane];
  const GstCLRegion *region = &side->mapping.regions[plane];
  const gssize size = layout->element_size;
  const gssize left = window->skip[0] >> layout->x_shift;
  const gssize top = window->skip[1] >> layout->y_shift;
  const gssize x = left + (window->start[0] >> layout->x_shift);
  const gssize y = top + (window->start[1] >> layout->y_shift);

  return (Box){
    .whole = y * region->stride + x * size,
    .band = band + layout->offset + top * layout->stride + left * size,
    .run = (layout->width - left) * size,
    .rank = 1,
    .counts = { layout->height - top },
    .whole_steps = { region->stride },
    .band_steps = { (gssize) layout->stride },
  };
}

static Box
box_of_matrix (const Side *side, const Window *window, guint8 *band)
{
  Box box = {
    .band = band,
    .run = gst_cl_cut_element_size (side->cut, side->whole),
  };
  gsize whole_step = box.run;
  gsize band_step = box.run;

  for (guint i = 0; i < GST_CL_MAX_AXES; i++) {
    box.whole += window->start[i] * whole_step;
    if (box.run == whole_step) {
      box.run *= window->length[i];
    } else {
      box.counts[box.rank] = window->length[i];
      box.whole_steps[box.rank] = (gssize) whole_step;
      box.band_steps[box.rank++] = (gssize) band_step;
    }
    whole_step *= window->size[i];
    band_step *= window->length[i];
  }
  return box;
}

static gboolean
copy_box (const Side *side, guint plane, Box box)
{
  guint8 *whole = is_unmapped (side)
      ? NULL
      : gst_cl_region_first_row (&side->mapping.regions[plane]);
  guint64 index[GST_CL_MAX_AXES] = { 0 };
  guint axis;

  do {
    if (whole == NULL) {
      if (gst_buffer_extract (side->mapping.buffer, box.whole, box.band,
              box.run) != box.run)
        return FALSE;
    } else if (side->is_output) {
      memcpy (whole + box.whole, box.band, box.run);
    } else {
      memcpy (box.band, whole + box.whole, box.run);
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

static gboolean
copy_band (const Side *side, guint64 band, GstBuffer *staged, GError **error)
{
  const Window window = window_of (side, band);
  GstMemory *memory = gst_buffer_peek_memory (staged, 0);
  GstMapInfo map;

  if (!gst_memory_map (memory, &map,
          side->is_output ? GST_MAP_READ : GST_MAP_WRITE))
    return gst_cl_fail_to_map (error);

  gboolean copied = TRUE;
  for (guint plane = 0; copied && plane < side->band->n_planes; plane++)
    copied = copy_box (side, plane,
        side->band->format == GST_VIDEO_FORMAT_UNKNOWN
            ? box_of_matrix (side, &window, map.data)
            : box_of_plane (side, &window, plane, map.data));
  gst_memory_unmap (memory, &map);
  return copied || gst_cl_fail_to_map (error);
}

static gboolean
open_side (Side *side, GstBuffer *buffer, GstBuffer *staged[2],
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
  return gst_cl_mapping_locate (&side->mapping, buffer, side->whole, error) &&
      (is_unmapped (side) ||
          gst_cl_mapping_map (&side->mapping,
              side->is_output ? GST_MAP_WRITE : GST_MAP_READ, error));
}

gboolean
gst_cl_bands_run (GstCLBands *bands, GstCLExecutor *executor, GstCLOp *op,
    GstBuffer *input, GstBuffer *output, GError **error)
{
  GstCLContext *context = gst_cl_executor_get_context (executor);
  GstCLCounters *counters = gst_cl_executor_get_counters (executor);
  const GstCLCut *cut = &op->cut;
  g_auto (Side) from = { cut, FALSE, &cut->input, &op->input.layout, { 0 } };
  g_auto (Side) to = { cut, TRUE, &cut->output, &op->output.layout, { 0 } };

  if (!open_side (&from, input, bands->inputs, context, error) ||
      !open_side (&to, output, bands->outputs, context, error))
    return FALSE;

  for (guint64 i = 0; i <= cut->n_bands; i++) {
    if (i < cut->n_bands &&
        !(copy_band (&from, i, bands->inputs[i % 2], error) &&
            gst_cl_executor_run (executor, op, bands->inputs[i % 2],
                bands->outputs[i % 2], TRUE, error)))
      return FALSE;
    if (i > 0 && !copy_band (&to, i - 1, bands->outputs[(i - 1) % 2], error))
      return FALSE;
  }

  /* Elsewhere the transfers over the link are the copies that count. */
  if (context->device.limits.unified_memory) {
    counters->bytes_uploaded += cut->n_bands * from.band->size;
    counters->bytes_downloaded += cut->n_bands * to.band->size;
  }
  return gst_cl_executor_drain (executor, error);
}
