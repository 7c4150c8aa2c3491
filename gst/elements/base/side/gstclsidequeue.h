/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The buffers of one side input, and which of them belongs to each buffer of
 * the main input. docs/sideinputs.md states the rules. This is only the data
 * structure: the caller locks and waits. All times are on the side input's
 * timeline, or GST_CLOCK_TIME_NONE. */
#pragma once

#include "gstcltimeline.h"

/* Starts as all zeros. */
typedef struct
{
  GQueue entries;
  gsize bytes;
  /* The latest partner, or NULL, and its times. */
  GstSample *current;
  GstCLTimes current_times;
  /* @current is from before a seek, so the next buffer counts as the first. */
  gboolean is_stale;
  /* No main buffer has had @current yet. */
  gboolean is_unused;
  /* No buffer that is still to come starts before this time. */
  GstClockTime known_until;
  /* What is before this time belongs to a segment that the main input has left.
   */
  GstClockTime valid_from;
  /* If buffers are paired by count, this many are still to come for main
   * buffers that have gone on without them. */
  guint64 n_owed;

  /* Since the last flush: the buffers and gaps that have come, those that were
   * taken, and the times of the latest. */
  guint64 n_pushed;
  guint64 n_taken;
  GstCLTimes last_times;
  /* One of the buffers had no time, or its main buffer had none. */
  gboolean is_counted;
} GstCLSideQueue;

/* Drops what is queued. @current stays until there is a new one. */
void gst_cl_side_queue_flush (GstCLSideQueue *queue);
void gst_cl_side_queue_clear (GstCLSideQueue *queue);

gboolean gst_cl_side_queue_is_full (const GstCLSideQueue *queue,
    gsize max_bytes);
/* Takes the oldest entries until the queue is not full. */
void gst_cl_side_queue_make_room (GstCLSideQueue *queue, gsize max_bytes);

/* Takes @sample, which is NULL for a gap. */
void gst_cl_side_queue_push (GstCLSideQueue *queue, GstSample *sample,
    GstCLTimes times);

/* Moves @current on to the newest buffer, whatever its time. */
void gst_cl_side_queue_skip (GstCLSideQueue *queue);

/* For a seek without a flush, after which both inputs go on at @time. Nothing
 * from before it is a partner any longer, even if it is still to come. */
void gst_cl_side_queue_start_segment (GstCLSideQueue *queue, GstClockTime time);

/* Moves @current on to the partner of a main buffer with @times, and returns
 * FALSE if more must come before that is certain. A gap uses up no buffer. With
 * @has_default, no partner at all is an answer too. */
gboolean gst_cl_side_queue_advance (GstCLSideQueue *queue, GstCLTimes times,
    gboolean is_gap, gboolean has_default);

/* Moves @current on by one buffer and returns TRUE, if that starts by the end
 * of @times. Otherwise sets @is_certain to whether none will. */
gboolean gst_cl_side_queue_step (GstCLSideQueue *queue, GstCLTimes times,
    gboolean *is_certain);

/* Whether the partner for @time is @current or comes after it. @is_from_start
 * says that the stream has no buffers before those since the last flush. */
gboolean gst_cl_side_queue_reaches_back_to (const GstCLSideQueue *queue,
    GstClockTime time, gboolean is_from_start);
