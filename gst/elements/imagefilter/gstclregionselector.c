/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclregionselector.h"

#include "gst/cl/gstclerror.h"
#include "gst/elements/base/gstclmessages.h"

gboolean
gst_cl_region_rules_check (const GstCLRegionRules *rules, GError **error)
{
  const GError *fault = rules->regions->error != NULL ? rules->regions->error
                                                      : rules->roi_type->error;

  if (fault != NULL)
    g_propagate_error (error, g_error_copy (fault));
  return fault == NULL;
}

void
gst_cl_region_selector_init (GstCLRegionSelector *selector, GstElement *element)
{
  *selector = (GstCLRegionSelector){
    .element = element,
    .areas = g_array_new (FALSE, FALSE, sizeof (GstCLRoi)),
    .history = gst_cl_detections_new (),
  };
}

void
gst_cl_region_selector_clear (GstCLRegionSelector *selector)
{
  g_clear_pointer (&selector->areas, g_array_unref);
  g_clear_pointer (&selector->history, g_array_unref);
}

void
gst_cl_region_selector_reset (GstCLRegionSelector *selector)
{
  g_array_set_size (selector->areas, 0);
  g_array_set_size (selector->history, 0);
}

static void
remove_unusable (GArray *detections)
{
  for (guint i = detections->len; i-- > 0;) {
    const GstCLDetection *detection =
        &g_array_index (detections, GstCLDetection, i);
    const gdouble *length = detection->area.box.length;

    if (detection->is_malformed || length[0] * length[1] == 0)
      g_array_remove_index (detections, i);
  }
}

/* Appends the detections of @frame that roi-type names. Returns FALSE, with a
 * warning the first time, if some could not be read. */
static gboolean
read_detections (GstCLRegionSelector *self, const GstCLRegionRules *rules,
    GstBuffer *frame, GArray *detections)
{
  g_autoptr (GError) error = NULL;
  const gboolean has_read_all =
      gst_cl_detections_read (detections, frame, rules->roi_type,
          rules->selection.shape == GST_CL_REGION_SHAPE_SEGMENT, &error);

  remove_unusable (detections);
  if (error != NULL && !self->has_warned) {
    GST_CL_POST_WARNING (self->element, error,
        "Such frames are filtered whole.");
    self->has_warned = TRUE;
  }
  return has_read_all;
}

/* A frame that a decoder has clipped to the segment may start before it. */
static gboolean
get_running_time (GstBuffer *frame, const GstSegment *segment,
    GstClockTimeDiff *time)
{
  guint64 magnitude = 0;
  const gint sign = segment->format == GST_FORMAT_TIME
      ? gst_segment_to_running_time_full (segment, GST_FORMAT_TIME,
            GST_BUFFER_PTS (frame), &magnitude)
      : 0;

  *time = sign * (GstClockTimeDiff) MIN (magnitude, G_MAXINT64);
  return sign != 0;
}

static gboolean
overlap (const GstCLRectangle *a, const GstCLRectangle *b)
{
  for (guint axis = 0; axis < 2; axis++) {
    if (MAX (a->start[axis], b->start[axis]) >=
        MIN (a->start[axis] + a->length[axis],
            b->start[axis] + b->length[axis]))
      return FALSE;
  }
  return TRUE;
}

/* Detectors tend to keep their order, so the search begins at @first. */
static gboolean
is_seen_again (const GstCLDetection *old, const GArray *current, guint first)
{
  for (guint i = 0; i < current->len; i++) {
    const GstCLDetection *now =
        &g_array_index (current, GstCLDetection, (first + i) % current->len);

    if (now->type == old->type && overlap (&now->area.box, &old->area.box))
      return TRUE;
  }
  return FALSE;
}

static void
remember (GstCLRegionSelector *self, GstCLDetection detection,
    GstClockTimeDiff time)
{
  detection.last_seen = time;
  if (detection.area.segment != NULL)
    g_array_ref (detection.area.segment);
  g_array_append_val (self->history, detection);
}

/* Makes the history the @current detections, of a frame of @size at @time, and
 * the earlier ones that are at most @hold old and that no current one of the
 * same type overlaps. */
static void
update_history (GstCLRegionSelector *self, const GArray *current,
    const guint size[2], GstClockTimeDiff time, GstClockTime hold)
{
  g_autoptr (GArray) before = self->history;

  self->history = gst_cl_detections_new ();
  for (guint i = 0; i < current->len; i++)
    remember (self, g_array_index (current, GstCLDetection, i), time);

  for (guint i = 0; i < before->len; i++) {
    GstCLDetection old = g_array_index (before, GstCLDetection, i);
    /* Timestamps may also go backwards, as in a stream of reordered frames. */
    const GstClockTime age = (GstClockTime) MAX (old.last_seen, time) -
        (GstClockTime) MIN (old.last_seen, time);

    for (guint axis = 0; axis < 2; axis++) {
      const gdouble factor = (gdouble) size[axis] / self->history_size[axis];

      old.area.box.start[axis] *= factor;
      old.area.box.length[axis] *= factor;
    }
    if (age <= hold && !is_seen_again (&old, current, i))
      remember (self, old, old.last_seen);
  }
  self->history_size[0] = size[0];
  self->history_size[1] = size[1];
}

/* Selects an area so large that even its inscribed ellipse covers the frame. */
static void
select_whole_frame (GstCLRegionSelector *self, const GstCLRegionRules *rules,
    const GstCLLayout *layout)
{
  const gdouble width = layout->width;
  const gdouble height = layout->height;
  const GstCLRoi area = { .box = { { -width, -height },
                              { 3 * width, 3 * height } } };

  if (!rules->selection.invert)
    g_array_append_val (self->areas, area);
}

gboolean
gst_cl_region_selector_select (GstCLRegionSelector *selector,
    const GstCLRegionRules *rules, GstBuffer *frame, const GstCLLayout *layout,
    const GstSegment *segment, GError **error)
{
  const GstMatrix *listed = rules->regions->rectangles;
  const guint n_listed = listed != NULL ? listed->info.dimensions[1] : 0;
  const GstCLGeometry geometry = gst_cl_geometry_of_frame (frame, layout);
  g_autoptr (GArray) current = gst_cl_detections_new ();
  const gboolean has_read_all =
      read_detections (selector, rules, frame, current);
  GstClockTimeDiff time;

  /* Dropping regions would reveal what they were meant to hide. */
  if (!gst_cl_detections_check_count (current, n_listed, rules->roi_type,
          error))
    return FALSE;

  /* With invert-regions, a held detection would reveal more of the frame. */
  if (!get_running_time (frame, segment, &time) || rules->hold == 0 ||
      rules->selection.invert)
    g_array_set_size (selector->history, 0);
  update_history (selector, current, geometry.uncropped, time, rules->hold);

  g_array_set_size (selector->areas, 0);
  selector->is_in_doubt = !has_read_all ||
      !gst_cl_region_rules_check (rules, NULL) ||
      n_listed + selector->history->len > GST_CL_MAX_REGIONS;
  if (selector->is_in_doubt) {
    select_whole_frame (selector, rules, layout);
    return TRUE;
  }

  for (gsize i = 0; i < n_listed; i++) {
    const gdouble *row = (const gdouble *) listed->data + 4 * i;
    const GstCLRoi area = { .box = { { row[0], row[1] }, { row[2], row[3] } } };

    g_array_append_val (selector->areas, area);
  }
  /* The types are checked again, because the history may date from an earlier
   * value of roi-type. */
  for (guint i = 0; i < selector->history->len; i++) {
    GstCLDetection held = g_array_index (selector->history, GstCLDetection, i);

    held.area.box = gst_cl_geometry_move (&geometry, held.area.box);
    if (gst_cl_region_spec_has_type (rules->roi_type, held.type))
      g_array_append_val (selector->areas, held.area);
  }
  return TRUE;
}
