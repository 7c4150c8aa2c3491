/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the two files of matrixparse share. */
#pragma once

#include "gst/matrix/files/gstmatrixindex.h"
#include "gst/matrix/files/gstmatrixreader.h"
#include "gst/matrix/gstmatrixvideo.h"

typedef struct
{
  /* GST_MATRIX_TYPE_UNKNOWN is auto. */
  GstMatrixType type;
  gdouble scale;
  gdouble offset;
  gint fps_n;
  gint fps_d;
  GstMatrixTextOptions text;
} GstMatrixParseSettings;

#define GST_TYPE_MATRIX_PARSE (gst_matrix_parse_get_type ())
G_DECLARE_FINAL_TYPE (GstMatrixParse, gst_matrix_parse, GST, MATRIX_PARSE,
    GstElement)

struct _GstMatrixParse
{
  GstElement parent;

  GstPad *sinkpad;
  GstPad *srcpad;
  /* Guarded by the object lock. */
  GstMatrixParseSettings properties;

  /* Changed with the stream lock and the object lock, so either is enough to
   * read them. The position is where the last matrix ends, and @seqnum is that
   * of the last seek, if there was one. */
  GstSegment segment;
  guint32 seqnum;

  /* For the streaming thread. @settings are the properties at the start. */
  GstMatrixParseSettings settings;
  gint64 start_time;
  GstMatrixReader *reader;
  /* It is posted after the matrices that came before it. */
  GError *read_error;
  gboolean failed;
  guint64 bytes_read;
  guint64 matrices;
  /* The input that the current caps were negotiated for, and their type. */
  GstMatrixInfo stored;
  gboolean is_boolean;
  GstMatrixType output_type;
  gboolean warned_of_overflow;
  gboolean sent_segment;
  /* Accessed atomically. The input is frames of @video rather than bytes. */
  gint is_video;
  GstVideoInfo video;
  GstMatrixChannelOrder channel_order;

  /* Made when a seek or a query first needs it. */
  GMutex index_lock;
  GstMatrixIndex *index;
  /* Keeps the flushes of two seeks apart. */
  GMutex flush_lock;
};

/* gstmatrixparse.c: the element, which turns its input into tensors. */

GstClockTime gst_matrix_parse_get_timestamp (const GstMatrixParse *self,
    guint64 number);
/* Starts again at the first byte. @segment is NULL unless there was a seek. */
void gst_matrix_parse_restart_stream (GstMatrixParse *self,
    const GstSegment *segment, guint32 seqnum);
/* Passes the next bytes to the reader. */
GstFlowReturn gst_matrix_parse_read (GstMatrixParse *self, GstBuffer *input);
/* Pushes the reader's next matrix, or else posts its error, and sets @flow.
 * Returns FALSE if there is neither. */
gboolean gst_matrix_parse_push_next (GstMatrixParse *self, GstFlowReturn *flow);
/* Pushes what is left at the end of the input. */
void gst_matrix_parse_finish_stream (GstMatrixParse *self);
void gst_matrix_parse_report_flow (GstMatrixParse *self, GstFlowReturn flow);
/* Takes @event, and gives it the seqnum of the last seek. */
void gst_matrix_parse_push_event (GstMatrixParse *self, GstEvent *event);
/* Does nothing if the segment has been sent. */
void gst_matrix_parse_push_segment (GstMatrixParse *self);

/* gstmatrixpull.c: pull mode and seeking. */

gboolean gst_matrix_pull_activate (GstPad *pad, GstObject *parent,
    GstPadMode mode, gboolean active);
gboolean gst_matrix_pull_seek (GstMatrixParse *self, GstEvent *seek);
/* Returns whether it has answered @query. */
gboolean gst_matrix_pull_query (GstMatrixParse *self, GstQuery *query);
