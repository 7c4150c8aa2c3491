/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A pad with a thread that plays Items, and seeks as a demuxer does. */
#pragma once

#include "streams.h"

typedef struct
{
  gboolean is_seekable;
  gboolean knows_duration;
  /* A seek to a keyframe lands after the position, whatever it asks for. */
  gboolean snaps_late;
  gboolean flushes_twice;
  /* It sleeps before one item in so many, or never if this is 0. */
  gint pause_odds;
} SourceTraits;

typedef struct
{
  GstPad *pad;
  GArray *items;
  SourceTraits traits;

  /* Guarded by the stream lock of @pad. */
  GRand *random;
  GstSegment segment;
  guint32 seqnum;
  gboolean sent_segment;
  /* For the main stream and for the side stream, the first item to send. */
  guint first[2];
  guint next;
  /* The segment has come to its end, and so had the one before. */
  gboolean has_ended;
  gboolean had_ended;

  /* Atomic. The main buffers that were sent since the last flush. */
  gint n_sent;
} Source;

/* @items may mix a main and a side stream, in any order of the two. */
Source *source_new (GArray *items, SourceTraits traits, guint32 seed);
void source_start (Source *source, GstPad *peer);
/* Returns once it has sent the end of its segment. */
void source_await_end (Source *source);
/* The peer must no longer block. */
void source_free (Source *source);

/* Makes @pad drop the items of the other stream. */
void keep_only (GstPad *pad, gboolean is_side);
