/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcltimeline.h"

/* The running time at which @segment starts, which pad offsets can make
 * negative. */
static GstClockTimeDiff
get_running_start (const GstSegment *segment)
{
  return (GstClockTimeDiff) segment->base -
      (GstClockTimeDiff) ((gdouble) segment->offset / ABS (segment->rate));
}

void
gst_cl_timeline_init (GstCLTimeline *timeline, const GstSegment *segment)
{
  GstCLTimeline fresh = { 0 };

  gst_segment_init (&fresh.segment, GST_FORMAT_TIME);
  if (segment != NULL)
    gst_cl_timeline_set_segment (&fresh, segment, FALSE);
  *timeline = fresh;
}

void
gst_cl_timeline_set_segment (GstCLTimeline *timeline, const GstSegment *segment,
    gboolean is_seek)
{
  const GstSegment *old = &timeline->segment;

  if (segment->format != GST_FORMAT_TIME) {
    gst_segment_init (&timeline->segment, GST_FORMAT_TIME);
    timeline->is_sought |= is_seek;
    return;
  }

  const GstClockTimeDiff start = get_running_start (segment);
  if (is_seek) {
    timeline->is_sought = TRUE;
  } else if (timeline->is_sought) {
    const gdouble played = (gdouble) (start - get_running_start (old)) *
        old->rate * old->applied_rate;

    timeline->origin +=
        GST_CLOCK_DIFF (segment->time, old->time) + (GstClockTimeDiff) played;
  } else {
    timeline->origin = start - (GstClockTimeDiff) segment->time;
    timeline->first_start =
        segment->start == segment->time ? segment->start : 0;
  }
  timeline->segment = *segment;
  /* Sought to before its first timestamp, tsdemux starts at that timestamp, but
   * gives it the stream time that was asked for. */
  if (is_seek && segment->start == timeline->first_start)
    timeline->segment.time = MAX (segment->time, segment->start);
}

static GstClockTime
to_time (const GstCLTimeline *self, GstClockTime timestamp)
{
  guint64 magnitude = 0;

  if (!GST_CLOCK_TIME_IS_VALID (timestamp))
    return timestamp;

  const gint sign =
      (self->is_sought ? gst_segment_to_stream_time_full
                       : gst_segment_to_running_time_full) (&self->segment,
          GST_FORMAT_TIME, timestamp, &magnitude);
  const GstClockTimeDiff time =
      sign * (GstClockTimeDiff) MIN (magnitude, G_MAXINT64 / 2) +
      (self->is_sought ? self->origin : 0);
  return GST_CL_TIMELINE_ZERO + time;
}

static GstClockTime
clip (const GstCLTimeline *self, GstClockTime time)
{
  const GstClockTime one = to_time (self, self->segment.start);
  const GstClockTime other = to_time (self, self->segment.stop);

  if (self->is_sought || !GST_CLOCK_TIME_IS_VALID (time))
    return time;
  return MAX (MIN (time, MAX (one, other) - 1), MIN (one, other));
}

GstCLTimes
gst_cl_timeline_get_times (const GstCLTimeline *timeline,
    GstClockTime timestamp, GstClockTime duration)
{
  const GstClockTime one = to_time (timeline, timestamp);
  const GstClockTime other =
      GST_CLOCK_TIME_IS_VALID (timestamp) && GST_CLOCK_TIME_IS_VALID (duration)
      ? to_time (timeline, timestamp + duration)
      : one;

  return (GstCLTimes){ MIN (one, other), MAX (one, other),
    clip (timeline, MIN (one, other)) };
}

GstClockTime
gst_cl_timeline_get_segment_start (const GstCLTimeline *timeline)
{
  return GST_CL_TIMELINE_ZERO + get_running_start (&timeline->segment);
}

gdouble
gst_cl_timeline_get_rate (const GstCLTimeline *timeline)
{
  return timeline->is_sought ? 1 / timeline->segment.applied_rate
                             : timeline->segment.rate;
}

GstClockTime
gst_cl_timeline_to_position (const GstCLTimeline *timeline, GstClockTime time)
{
  return MAX ((GstClockTimeDiff) (time - GST_CL_TIMELINE_ZERO) -
          timeline->origin,
      0);
}

GstClockTime
gst_cl_timeline_from_position (const GstCLTimeline *timeline,
    GstClockTime position)
{
  return GST_CL_TIMELINE_ZERO + MIN (position, G_MAXINT64 / 2) +
      timeline->origin;
}
