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
  };
  gst_cl_detection_history_init (&selector->history);
}

void
gst_cl_region_selector_clear (GstCLRegionSelector *selector)
{
  g_clear_pointer (&selector->areas, g_array_unref);
  gst_cl_detection_history_clear (&selector->history);
}

void
gst_cl_region_selector_reset (GstCLRegionSelector *selector)
{
  g_array_set_size (selector->areas, 0);
  gst_cl_detection_history_forget (&selector->history);
}

gboolean
gst_cl_region_selector_get_selection (GstCLRegionSelector *selector,
    const GstCLRegionRules *rules, GstCLSelection *selection)
{
  const GstCLRegionOptions *options = &rules->options;

  *selection = (GstCLSelection){ selector->areas, options->margin,
    options->invert, options->shape, options->feather };
  return gst_cl_region_spec_is_set (rules->regions) ||
      gst_cl_region_spec_is_set (rules->roi_type);
}

/* Removes the detections that roi-type does not name, and empty ones. Returns
 * FALSE if one that it names is malformed. */
static gboolean
keep_wanted (GArray *detections, const GstCLRegionSpec *roi_type)
{
  gboolean are_valid = TRUE;

  for (guint i = detections->len; i-- > 0;) {
    const GstCLDetection *detection =
        &g_array_index (detections, GstCLDetection, i);
    const gdouble *length = detection->area.box.length;
    const gboolean is_wanted =
        gst_cl_region_spec_has_type (roi_type, detection->type);

    are_valid &= !(is_wanted && detection->is_malformed);
    if (!is_wanted || detection->is_malformed || length[0] * length[1] == 0)
      g_array_remove_index (detections, i);
  }
  return are_valid;
}

/* Appends the detections of @frame that roi-type names. Returns FALSE, with a
 * warning the first time, if some could not be read. */
static gboolean
read_detections (GstCLRegionSelector *self, const GstCLRegionRules *rules,
    GstBuffer *frame, GArray *detections)
{
  g_autoptr (GError) error = NULL;

  if (rules->roi_type->types == NULL)
    return TRUE;
  if (!gst_cl_detections_read (detections, frame,
          rules->options.shape == GST_CL_REGION_SHAPE_SEGMENT))
    g_set_error_literal (&error, GST_CL_ERROR, GST_CL_ERROR_DATA,
        "A frame has detections that this build cannot read. Rebuild the "
        "plugin with gstreamer-analytics-1.0 installed.");
  if (!keep_wanted (detections, rules->roi_type) && error == NULL)
    g_set_error_literal (&error, GST_CL_ERROR, GST_CL_ERROR_DATA,
        "A detection has a negative size or no valid angle. Fix the element "
        "that attached it.");

  if (error != NULL && !self->has_warned) {
    GST_CL_POST_WARNING (self->element, error,
        "Such frames are filtered whole.");
    self->has_warned = TRUE;
  }
  return error == NULL;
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

/* Selects an area so large that even its inscribed ellipse covers the frame. */
static void
select_whole_frame (GstCLRegionSelector *self, const GstCLRegionRules *rules,
    const GstCLLayout *layout)
{
  const gdouble width = layout->width;
  const gdouble height = layout->height;
  const GstCLRoi area = { .box = { { -width, -height },
                              { 3 * width, 3 * height } } };

  if (!rules->options.invert)
    g_array_append_val (self->areas, area);
}

static void
select_listed (GstCLRegionSelector *self, const GstMatrix *listed, guint count)
{
  for (gsize i = 0; i < count; i++) {
    const gdouble *row = (const gdouble *) listed->data + 4 * i;
    const GstCLRoi area = { .box = { { row[0], row[1] }, { row[2], row[3] } } };

    g_array_append_val (self->areas, area);
  }
}

/* The types are checked again, because the history may date from an earlier
 * value of roi-type. */
static void
select_detected (GstCLRegionSelector *self, const GstCLRegionSpec *roi_type,
    const GstCLGeometry *geometry)
{
  const GArray *held = self->history.detections;

  for (guint i = 0; i < held->len; i++) {
    GstCLDetection detection = g_array_index (held, GstCLDetection, i);

    detection.area.box = gst_cl_geometry_move (geometry, detection.area.box);
    if (gst_cl_region_spec_has_type (roi_type, detection.type))
      g_array_append_val (self->areas, detection.area);
  }
}

gboolean
gst_cl_region_selector_select (GstCLRegionSelector *selector,
    const GstCLRegionRules *rules, GstBuffer *frame, const GstCLLayout *layout,
    const GstSegment *segment, GError **error)
{
  const GstCLRegionOptions *options = &rules->options;
  const GstMatrix *listed = rules->regions->rectangles;
  const guint n_listed = listed != NULL ? listed->info.dimensions[1] : 0;
  const GstCLGeometry geometry = gst_cl_geometry_of_frame (frame, layout);
  g_autoptr (GArray) current = gst_cl_detections_new ();
  const gboolean has_read_all =
      read_detections (selector, rules, frame, current);
  GstClockTimeDiff time;

  /* Dropping regions would reveal what they were meant to hide. */
  if (n_listed + current->len > GST_CL_MAX_REGIONS) {
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
        "With its metas of roi-type=%s, a frame has more regions than the "
        "limit of %d. Have the detector report fewer, or name a narrower type.",
        rules->roi_type->text, GST_CL_MAX_REGIONS);
    return FALSE;
  }

  /* With invert-regions, a held detection would reveal more of the frame. */
  if (!get_running_time (frame, segment, &time) || options->hold == 0 ||
      options->invert)
    gst_cl_detection_history_forget (&selector->history);
  gst_cl_detection_history_update (&selector->history, current,
      geometry.uncropped, time, options->hold);

  g_array_set_size (selector->areas, 0);
  if (!has_read_all || !gst_cl_region_rules_check (rules, NULL) ||
      n_listed + selector->history.detections->len > GST_CL_MAX_REGIONS) {
    select_whole_frame (selector, rules, layout);
  } else {
    select_listed (selector, listed, n_listed);
    select_detected (selector, rules->roi_type, &geometry);
  }
  return TRUE;
}
