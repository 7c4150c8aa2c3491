/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclsampleclock.h"

/* A timestamp that is further than this from the count is a jump. */
#define MAX_JITTER (10 * GST_MSECOND)

/* It is rounded up, so that a timestamp that stands for a sample is never after
 * it, however that was rounded. */
static GstClockTime
time_from_anchor (const GstCLSampleClock *clock, guint64 count)
{
  return gst_util_uint64_scale_int_ceil (count, GST_SECOND, clock->rate);
}

static gboolean
continues_count (const GstCLSampleClock *clock, GstClockTime timestamp)
{
  const GstClockTime counted =
      clock->anchor + time_from_anchor (clock, clock->first);

  return clock->has_anchor &&
      MAX (timestamp, counted) - MIN (timestamp, counted) <= MAX_JITTER;
}

void
gst_cl_sample_clock_advance (GstCLSampleClock *clock, const GstBuffer *buffer,
    guint64 samples)
{
  if (GST_BUFFER_IS_DISCONT (buffer) ||
      GST_BUFFER_FLAG_IS_SET (buffer, GST_BUFFER_FLAG_RESYNC))
    clock->has_anchor = FALSE;

  clock->first = clock->next;
  clock->is_timed = GST_BUFFER_PTS_IS_VALID (buffer);
  if (clock->is_timed && !continues_count (clock, GST_BUFFER_PTS (buffer))) {
    clock->has_anchor = TRUE;
    clock->anchor = GST_BUFFER_PTS (buffer);
    clock->first = 0;
  }
  clock->next = clock->first + samples;
}

GstClockTime
gst_cl_sample_clock_get_time (const GstCLSampleClock *clock, guint64 sample)
{
  return clock->is_timed
      ? clock->anchor + time_from_anchor (clock, clock->first + sample)
      : GST_CLOCK_TIME_NONE;
}

guint64
gst_cl_sample_clock_find (const GstCLSampleClock *clock, GstClockTime offset)
{
  if (offset == 0)
    return 0;

  const GstClockTime before =
      time_from_anchor (clock, clock->first) + offset - 1;
  return gst_util_uint64_scale_int (before, clock->rate, GST_SECOND) + 1 -
      clock->first;
}
