/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcldetectionhistory.h"

void
gst_cl_detection_history_init (GstCLDetectionHistory *history)
{
  *history = (GstCLDetectionHistory){
    .detections = gst_cl_detections_new (),
    .times = g_array_new (FALSE, FALSE, sizeof (GstClockTimeDiff)),
  };
}

void
gst_cl_detection_history_clear (GstCLDetectionHistory *history)
{
  g_clear_pointer (&history->detections, g_array_unref);
  g_clear_pointer (&history->times, g_array_unref);
}

void
gst_cl_detection_history_forget (GstCLDetectionHistory *history)
{
  g_array_set_size (history->detections, 0);
  g_array_set_size (history->times, 0);
}

static void
add_detection (GstCLDetectionHistory *history, GstCLDetection detection,
    GstClockTimeDiff time)
{
  if (detection.area.segment != NULL)
    g_array_ref (detection.area.segment);
  g_array_append_val (history->detections, detection);
  g_array_append_val (history->times, time);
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

/* Timestamps may also go backwards, as in a stream of reordered frames. */
static GstClockTime
time_between (GstClockTimeDiff a, GstClockTimeDiff b)
{
  return (GstClockTime) MAX (a, b) - (GstClockTime) MIN (a, b);
}

void
gst_cl_detection_history_update (GstCLDetectionHistory *history,
    const GArray *current, const guint size[2], GstClockTimeDiff time,
    GstClockTime duration)
{
  GstCLDetectionHistory before = *history;

  gst_cl_detection_history_init (history);
  history->size[0] = size[0];
  history->size[1] = size[1];
  for (guint i = 0; i < current->len; i++)
    add_detection (history, g_array_index (current, GstCLDetection, i), time);

  for (guint i = 0; i < before.detections->len; i++) {
    GstCLDetection old = g_array_index (before.detections, GstCLDetection, i);
    const GstClockTimeDiff seen =
        g_array_index (before.times, GstClockTimeDiff, i);

    rescale (&old.area.box, before.size, size);
    if (time_between (seen, time) <= duration &&
        !is_seen_again (&old, current, i))
      add_detection (history, old, seen);
  }
  gst_cl_detection_history_clear (&before);
}
