/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclplacement.h"

#include "gst/cl/gstclerror.h"
#include "gst/elements/base/meta/gstcldetections.h"

#define META_NAME "GstCLPlacementMeta"
#define NO_ID (-1)

typedef struct
{
  guint index;
  gint id;
  GQuark type;
} Origin;

void
gst_cl_entries_init (GstCLEntries *entries)
{
  *entries = (GstCLEntries){
    .placements = g_array_new (FALSE, FALSE, sizeof (GstCLPlacement)),
    .origins = g_array_new (FALSE, FALSE, sizeof (Origin)),
  };
}

void
gst_cl_entries_clear (GstCLEntries *entries)
{
  g_clear_pointer (&entries->placements, g_array_unref);
  g_clear_pointer (&entries->origins, g_array_unref);
}

static void
add_region (GstCLEntries *self, const GstCLFitting *fitting, GstCLRectangle box,
    gdouble margin, gint id, GQuark type)
{
  const GstCLFrameBox whole = gst_cl_region_round_outward (&box, NULL, margin);
  const Origin origin = { self->n_regions++, id, type };
  gint start[2];
  gint length[2];

  for (guint axis = 0; axis < 2; axis++) {
    const gint64 size = self->frame_size[axis];

    start[axis] = (gint) CLAMP (whole.start[axis], 0, size);
    length[axis] = (gint) CLAMP (whole.end[axis], 0, size) - start[axis];
    if (length[axis] <= 0)
      return;
  }

  const GstCLPlacement placement = gst_cl_fitting_place (fitting,
      (GstVideoRectangle){ start[0], start[1], length[0], length[1] });
  g_array_append_val (self->placements, placement);
  g_array_append_val (self->origins, origin);
}

gboolean
gst_cl_entries_find (GstCLEntries *entries, GstBuffer *frame,
    const GstCLLayout *layout, const GstCLPreprocessSettings *settings,
    const GstCLFitting *fitting, GError **warning, GError **error)
{
  const GstMatrix *listed = settings->regions->rectangles;
  const guint n_listed = listed != NULL ? listed->info.dimensions[1] : 0;
  const GstCLGeometry geometry = gst_cl_geometry_of_frame (frame, layout);
  g_autoptr (GArray) detections = gst_cl_detections_new ();

  g_array_set_size (entries->placements, 0);
  g_array_set_size (entries->origins, 0);
  entries->n_regions = 0;
  entries->frame_size[0] = layout->width;
  entries->frame_size[1] = layout->height;

  gst_cl_detections_read (detections, frame, settings->roi_type, FALSE,
      warning);
  if (!gst_cl_detections_check_count (detections, n_listed, settings->roi_type,
          error))
    return FALSE;

  if (!gst_cl_preprocess_settings_have_regions (settings))
    add_region (entries, fitting,
        (GstCLRectangle){ .length = { layout->width, layout->height } }, 0,
        NO_ID, 0);
  for (gsize i = 0; i < n_listed; i++) {
    const gdouble *row = (const gdouble *) listed->data + 4 * i;

    add_region (entries, fitting,
        (GstCLRectangle){ { row[0], row[1] }, { row[2], row[3] } },
        settings->margin, NO_ID, 0);
  }
  for (guint i = 0; i < detections->len; i++) {
    const GstCLDetection *one = &g_array_index (detections, GstCLDetection, i);

    add_region (entries, fitting,
        one->is_malformed ? (GstCLRectangle){ 0 }
                          : gst_cl_geometry_move (&geometry, one->area.box),
        settings->margin, one->id, one->type);
  }
  return TRUE;
}

void
gst_cl_placement_meta_register (void)
{
  /* Without tags, every element passes it on. */
  static const gchar *tags[] = { NULL };

  gst_meta_register_custom (META_NAME, tags, NULL, NULL, NULL);
}

static GstStructure *
describe_entry (const GstCLEntries *entries, guint index)
{
  const GstCLPlacement *placement =
      &g_array_index (entries->placements, GstCLPlacement, index);
  const Origin *origin = &g_array_index (entries->origins, Origin, index);

  /* clang-format off */
  return gst_structure_new ("entry",
      "index", G_TYPE_INT, (gint) origin->index,
      "id", G_TYPE_INT, origin->id,
      "type", G_TYPE_STRING,
          origin->type != 0 ? g_quark_to_string (origin->type) : "",
      "frame-x", G_TYPE_INT, placement->source.x,
      "frame-y", G_TYPE_INT, placement->source.y,
      "frame-width", G_TYPE_INT, placement->source.w,
      "frame-height", G_TYPE_INT, placement->source.h,
      "tensor-x", G_TYPE_INT, placement->target.x,
      "tensor-y", G_TYPE_INT, placement->target.y,
      "tensor-width", G_TYPE_INT, placement->target.w,
      "tensor-height", G_TYPE_INT, placement->target.h, NULL);
  /* clang-format on */
}

void
gst_cl_placement_meta_add (GstBuffer *tensor, const GstCLEntries *entries,
    guint first, guint count)
{
  const guint total = entries->placements->len;
  GstCustomMeta *meta = gst_buffer_get_custom_meta (tensor, META_NAME);
  GstStructure *structure = gst_custom_meta_get_structure (
      meta != NULL ? meta : gst_buffer_add_custom_meta (tensor, META_NAME));
  GValue list = G_VALUE_INIT;

  gst_value_array_init (&list, count);
  for (guint i = first; i < first + count; i++) {
    GValue entry = G_VALUE_INIT;

    g_value_init (&entry, GST_TYPE_STRUCTURE);
    g_value_take_boxed (&entry, describe_entry (entries, i));
    gst_value_array_append_and_take_value (&list, &entry);
  }

  /* clang-format off */
  gst_structure_set (structure,
      "count", G_TYPE_INT, (gint) count,
      "first", G_TYPE_INT, (gint) first,
      "total", G_TYPE_INT, (gint) total,
      "left-out", G_TYPE_INT, (gint) (entries->n_regions - total),
      "video-width", G_TYPE_INT, (gint) entries->frame_size[0],
      "video-height", G_TYPE_INT, (gint) entries->frame_size[1], NULL);
  /* clang-format on */
  gst_structure_take_value (structure, "entries", &list);
}
