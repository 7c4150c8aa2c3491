/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The time of each sample of an audio stream. Samples are counted from one
 * timestamp, the anchor, so their times do not depend on where buffers start,
 * nor on how later timestamps are rounded or jitter. */
#pragma once

#include <gst/gst.h>

/* Starts as all zeros, but for its @rate. */
typedef struct
{
  gint rate;
  /* Clear this to make the next timestamp the anchor. */
  gboolean has_anchor;
  GstClockTime anchor;
  /* From the anchor to the current buffer, and to the next, in samples. */
  guint64 first;
  guint64 next;
  /* The current buffer has a timestamp. */
  gboolean is_timed;
} GstCLSampleClock;

/* Makes @buffer, which has this many @samples, the current one. */
void gst_cl_sample_clock_advance (GstCLSampleClock *clock,
    const GstBuffer *buffer, guint64 samples);

/* The time of a sample of the current buffer, or GST_CLOCK_TIME_NONE. */
GstClockTime gst_cl_sample_clock_get_time (const GstCLSampleClock *clock,
    guint64 sample);

/* The first sample of the current buffer, or past it, that is at least @offset
 * after its first. */
guint64 gst_cl_sample_clock_find (const GstCLSampleClock *clock,
    GstClockTime offset);
