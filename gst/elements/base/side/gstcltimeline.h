/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The time that a stream's timestamps have in straight play.
 *
 * That is their running time, until a seek restarts it. From then on it is
 * their stream time, plus the difference that the two had before the seek.
 * Streams that have different sources can be compared on such timelines,
 * however each was sought. */
#pragma once

#include <gst/gst.h>

/* Times are counted from far back, so that those before running time 0 keep
 * their order. This is running time 0. */
#define GST_CL_TIMELINE_ZERO (G_GUINT64_CONSTANT (1) << 63)

/* All are GST_CLOCK_TIME_NONE for a buffer without a timestamp. */
typedef struct
{
  /* The earlier of the two is @start, also in reverse play. */
  GstClockTime start;
  GstClockTime end;
  /* @start, moved into the segment. Without a flush, the buffers at the edges
   * of two segments can overlap, and only this tells their order. */
  GstClockTime clipped;
} GstCLTimes;

typedef struct
{
  GstSegment segment;
  /* The time of stream time 0. */
  GstClockTimeDiff origin;
  gboolean is_sought;
  /* Where straight play started, if its timestamps were its stream time. */
  GstClockTime first_start;
} GstCLTimeline;

/* Makes the running time of @segment the time. NULL is a segment from 0. */
void gst_cl_timeline_init (GstCLTimeline *timeline, const GstSegment *segment);

/* @segment results from a seek, or else continues the last one. */
void gst_cl_timeline_set_segment (GstCLTimeline *timeline,
    const GstSegment *segment, gboolean is_seek);

/* A segment in another format counts from 0. */
GstCLTimes gst_cl_timeline_get_times (const GstCLTimeline *timeline,
    GstClockTime timestamp, GstClockTime duration);

/* The running time at which the segment starts. */
GstClockTime gst_cl_timeline_get_segment_start (const GstCLTimeline *timeline);

/* How much the timestamps advance in a unit of time. */
gdouble gst_cl_timeline_get_rate (const GstCLTimeline *timeline);

/* Convert a time to the position that a seek takes, and back. */
GstClockTime gst_cl_timeline_to_position (const GstCLTimeline *timeline,
    GstClockTime time);
GstClockTime gst_cl_timeline_from_position (const GstCLTimeline *timeline,
    GstClockTime position);
