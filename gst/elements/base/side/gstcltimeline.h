/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The time that a stream's timestamps have in straight play.
 *
 * That is their running time, until a seek restarts it. From then on it is
 * their stream time, plus the difference that the two had before the seek.
 * Streams that have different sources can be compared on such timelines,
 * however each was sought. */
#pragma once

#include <gst/gst.h>

typedef struct
{
  GstSegment segment;
  /* The time of stream time 0. */
  GstClockTimeDiff origin;
  gboolean is_sought;
} GstCLTimeline;

/* Makes the running time of @segment the time. NULL is a segment from 0. */
void gst_cl_timeline_init (GstCLTimeline *timeline, const GstSegment *segment);

/* @segment results from a seek, or else continues the last one. */
void gst_cl_timeline_set_segment (GstCLTimeline *timeline,
    const GstSegment *segment, gboolean is_seek);

/* Returns the time at which a buffer starts, also in reverse play, and sets
 * @end. Times before 0 are 0. A segment in another format counts from 0. */
GstClockTime gst_cl_timeline_get_times (const GstCLTimeline *timeline,
    GstClockTime timestamp, GstClockTime duration, GstClockTime *end);

/* How much the timestamps advance in a unit of time. */
gdouble gst_cl_timeline_get_rate (const GstCLTimeline *timeline);

/* Convert a time to the position that a seek takes, and back. */
GstClockTime gst_cl_timeline_to_position (const GstCLTimeline *timeline,
    GstClockTime time);
GstClockTime gst_cl_timeline_from_position (const GstCLTimeline *timeline,
    GstClockTime position);
