/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The seeks that side pads send to their sources, in the whole process.
 *
 * One source may feed several side pads, of one element or of several. A
 * demuxer cannot take two seeks at once, and each seek flushes all the pads. */
#pragma once

#include <gst/gst.h>

typedef struct
{
  GstPad *pad;
  GstClockTime position;
  guint32 seqnum;
  /* Private. Until then, a flush of the source has another cause. */
  gboolean is_sent;
} GstCLSourceSeek;

/* Makes @seek the one of its source until it is released. If there is another,
 * this waits briefly and fails, since the caller may be what that waits for. */
gboolean gst_cl_source_seek_claim (GstCLSourceSeek *seek);
void gst_cl_source_seek_release (GstCLSourceSeek *seek);
/* Sends a claimed seek. Returns whether the source has taken it. */
gboolean gst_cl_source_seek_send (GstCLSourceSeek *seek);

/* Finds the seek that another pad is sending to the source of @pad. */
gboolean gst_cl_source_seek_find (GstPad *pad, GstCLSourceSeek *found);
