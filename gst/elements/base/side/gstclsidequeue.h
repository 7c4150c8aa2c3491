/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The buffers of one side input, and which of them belongs to each buffer of
 * the main input. docs/sideinputs.md states the rules. This is only the data
 * structure: the caller locks and waits. All times are on the side input's
 * timeline, or GST_CLOCK_TIME_NONE. */
#pragma once

#include <gst/gst.h>

/* Starts as all zeros. */
typedef struct
{
  GQueue entries;
  gsize bytes;
  /* The latest partner, or NULL, and its time. */
  GstSample *current;
  GstClockTime current_start;
  /* @current is from before a flush, so the next buffer counts as the first. */
  gboolean is_stale;
  /* No buffer that is still to come starts before this time. */
  GstClockTime known_until;

  /* Since the last flush: the buffers and gaps that have come, the time of the
   * latest, and whether a buffer had none. */
  guint64 n_pushed;
  GstClockTime last_start;
  gboolean is_untimed;
} GstCLSideQueue;

/* Drops what is queued. @current stays until there is a new one. */
void gst_cl_side_queue_flush (GstCLSideQueue *queue);
void gst_cl_side_queue_clear (GstCLSideQueue *queue);

gboolean gst_cl_side_queue_is_full (const GstCLSideQueue *queue);

/* Takes @sample, which is NULL for a gap. If the queue is full, its oldest
 * entries make room. */
void gst_cl_side_queue_push (GstCLSideQueue *queue, GstSample *sample,
    GstClockTime start, GstClockTime end);

/* Moves @current on to the newest buffer, whatever its time. */
void gst_cl_side_queue_skip (GstCLSideQueue *queue);

/* Moves @current on to the partner of a main buffer at @time, and returns FALSE
 * if more must come before that is certain. A gap uses up no buffer. With
 * @has_default, no partner at all is an answer too. */
gboolean gst_cl_side_queue_advance (GstCLSideQueue *queue, GstClockTime time,
    gboolean is_gap, gboolean has_default);

/* Moves @current on by one buffer and returns TRUE, if that starts by @time.
 * Otherwise sets @is_certain to whether none will. */
gboolean gst_cl_side_queue_step (GstCLSideQueue *queue, GstClockTime time,
    gboolean *is_certain);

/* Whether the partner for @time is @current or comes after it. @is_from_start
 * says that the stream has no buffers before those since the last flush. */
gboolean gst_cl_side_queue_reaches_back_to (const GstCLSideQueue *queue,
    GstClockTime time, gboolean is_from_start);
