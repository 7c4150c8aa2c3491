/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcldetectionhistory.h"

void
gst_cl_detection_history_init (GstCLDetectionHistory *hold)
{
  *hold = (GstCLDetectionHistory){
    .detections = gst_cl_detections_new (),
    .times = g_array_new (FALSE, FALSE, sizeof (GstClockTimeDiff)),
  };
}

void
gst_cl_detection_history_clear (GstCLDetectionHistory *hold)
{
  g_clear_pointer (&hold->detections, g_array_unref);
  g_clear_pointer (&hold->times, g_array_unref);
}

void
gst_cl_detection_history_forget (GstCLDetectionHistory *hold)
{
  g_array_set_size (hold->detections, 0);
  g_array_set_size (hold->times, 0);
}

static void
keep (GstCLDetectionHistory *hold, GstCLDetection detection,
    GstClockTimeDiff time)
{
  if (detection.area.segment != NULL)
    g_array_ref (detection.area.segment);
  g_array_append_val (hold->detections, detection);
  g_array_append_val (hold->times, time);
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
rescale (GstCLRectangle *box, const guint from[2], const guint to[2])
{
  for (guint axis = 0; axis < 2; axis++) {
    const gdouble factor = (gdouble) to[axis] / from[axis];

    box->start[axis] *= factor;
    box->length[axis] *= factor;
  }
}

/* Timestamps may also step back, as in a stream of reordered frames. */
static GstClockTime
time_between (GstClockTimeDiff a, GstClockTimeDiff b)
{
  return (GstClockTime) MAX (a, b) - (GstClockTime) MIN (a, b);
}

void
gst_cl_detection_history_update (GstCLDetectionHistory *hold,
    const GArray *current, const guint size[2], GstClockTimeDiff time,
    GstClockTime duration)
{
  GstCLDetectionHistory before = *hold;

  gst_cl_detection_history_init (hold);
  hold->size[0] = size[0];
  hold->size[1] = size[1];
  for (guint i = 0; i < current->len; i++)
    keep (hold, g_array_index (current, GstCLDetection, i), time);

  for (guint i = 0; i < before.detections->len; i++) {
    GstCLDetection old = g_array_index (before.detections, GstCLDetection, i);
    const GstClockTimeDiff seen =
        g_array_index (before.times, GstClockTimeDiff, i);

    rescale (&old.area.box, before.size, size);
    if (time_between (seen, time) <= duration &&
        !is_seen_again (&old, current, i))
      keep (hold, old, seen);
  }
  gst_cl_detection_history_clear (&before);
}
