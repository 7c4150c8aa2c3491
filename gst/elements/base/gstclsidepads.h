/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Side inputs: the state that their three files share, and what the rest of the
 * base class calls.
 *
 * A side input outlasts the flushes of the main input, is flushed and ends by
 * itself, and may stay silent. None of its events go downstream. Each pad
 * queues its buffers on upstream's thread, and the main input's thread takes
 * them from there. */
#pragma once

#include "gstclbasetransform-private.h"
#include "side/gstclsidequeue.h"
#include "side/gstcltimeline.h"

/* An input that is not live has stalled after this long without news. */
#define SILENCE_SECONDS 10
/* How far one input may run ahead of the other, if one source feeds both. */
#define MAX_SHARED_BYTES ((gsize) 256 << 20)

#define SIDE_OF(pad) ((GstCLSide *) gst_pad_get_element_private (pad))
#define LOCK_IN_SCOPE(self) \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = \
      g_mutex_locker_new (&(self)->lock)

/* The element_private of a side pad, which owns it. All of it is guarded by the
 * lock of GstCLSidePads. */
typedef struct
{
  /* The number in the pad's name, or 0. */
  guint number;
  gboolean was_linked;
  GstCLSideQueue queue;
  /* These put the pad's timestamps, and those of the main input, on the time
   * that @queue has. */
  GstCLTimeline timeline;
  GstCLTimeline main_timeline;
  /* The pad was added after a seek, and its first segment is still to come. */
  gboolean joins_late;
  gboolean flushing;
  /* There was EOS or, with @is_segment_done, the end of a segment seek. */
  gboolean has_ended;
  gboolean is_segment_done;
  /* It was told to end, and so lacks its later buffers. */
  gboolean is_cut_short;
  /* The last seek has restarted its running time, but has not flushed it. */
  gboolean misses_flush;
  /* Whether the pad's source feeds the main input too, if that is known. */
  gboolean knows_source;
  gboolean shares_source;
  /* The element's has_side_default(), from before the pad's first partner. */
  gboolean has_default;
  gboolean has_served;

  /* The main input has jumped, with a flush or without, and the queue may not
   * have its next partner. */
  gboolean must_follow;
  gboolean jump_has_flushed;
  /* The last time for which a main buffer has looked for partners. */
  GstClockTime paired_until;
  /* A side pad's seek of the source: its seqnum, whether its flush is still to
   * come, or its segment, and the position that the stream last started from.
   */
  guint32 seek_seqnum;
  gboolean awaits_flush;
  gboolean awaits_segment;
  GstClockTime start_position;
  guint n_seeks;
  /* The partner from before that seek, until the source sends another. */
  GstSample *last_partner;
  /* Someone else has flushed it, and no main buffer has been paired since. */
  gboolean is_restarted;
  guint32 flush_seqnum;

  /* The partners of the main buffer that is waiting, as far as they are known.
   */
  gboolean has_first;
  gboolean is_paired;
  GstSample *first;
  GArray *changes;

  /* No live main buffer stops waiting before this clock time, which is final
   * once the pad @has_started. */
  GstClockTime grace_until;
  gboolean has_started;
  /* Main buffers before this time have gone on without being sure of their
   * partner. */
  GstClockTime missed_until;
  /* It is not waited for until it sends something. */
  gboolean is_stalled;
  /* It does not wait for room until the main input sends something. */
  gboolean is_main_stalled;
  gboolean warned_of_no_peer;
  gboolean warned_of_lateness;
  gboolean warned_of_silence;
  gboolean warned_of_jump;
} GstCLSide;

struct _GstCLSidePads
{
  GstCLBaseTransform *element;
  /* Of GstCLSideInput, for the main input's thread. Empty between buffers. */
  GArray *inputs;

  /* Guards the rest. Nothing that may block is called inside it. */
  GMutex lock;
  GCond changed;
  /* In the order of their numbers. */
  GPtrArray *pads;
  /* The numbers of pads that are about to be linked. A launch line that cannot
   * link a pad yet releases it, and requests it again later. */
  GArray *announced;
  GstFlowReturn main_state;
  /* What a full side input is told after the main input has ended. */
  GstFlowReturn flow_after_end;
  /* Counts the news that may end a wait, and the deadline of that wait. */
  guint wakeups;
  GstClockID deadline;

  GstCLTimeline main_timeline;
  /* The main input's next segment results from a seek, as does one for each
   * seek that was sent on. */
  gboolean expects_seek;
  GArray *seek_seqnums;
  guint32 last_seek_seqnum;
  guint32 main_flush_seqnum;
  /* Pairing rests while a seek is on its way upstream, so that the queues keep
   * what it was allowed for. */
  guint n_pending_seeks;
};

/* gstclsidepads.c: the pads, and what arrives on them. */

GstCLSidePads *gst_cl_side_pads_new (GstCLBaseTransform *element);
void gst_cl_side_pads_free (GstCLSidePads *self);
GstPad *gst_cl_side_pads_request (GstElement *element, GstPadTemplate *template,
    const gchar *wanted_name, const GstCaps *caps);
void gst_cl_side_pads_release (GstElement *element, GstPad *pad);
/* Returns references to the pads. */
GPtrArray *gst_cl_side_pads_list (GstCLSidePads *self);
/* Whether there is no pad, and none is announced. */
gboolean gst_cl_side_pads_is_empty (GstCLSidePads *self);
/* Waits for the announced pads, once. Returns FALSE if that is flushed. */
gboolean gst_cl_side_pads_await_announced (GstCLSidePads *self);
/* Makes a waiting buffer look at the queues and its deadline again. */
void gst_cl_side_pads_wake (GstCLSidePads *self);
void gst_cl_side_pads_wake_locked (GstCLSidePads *self);
/* Sets @flag under the lock, and returns whether it was clear. */
gboolean gst_cl_side_pads_raise_flag (GstCLSidePads *self, gboolean *flag);
/* Whether the source of @pad also feeds the main input, as a tee or a demuxer
 * does. */
gboolean gst_cl_side_pads_shares_source (GstCLSidePads *self, GstPad *pad);

/* gstclsidewait.c: waiting for partners, and the latency of that. */

/* A buffer or gap of the main input. */
typedef struct
{
  GstClockTime timestamp;
  GstClockTime duration;
  gboolean is_gap;
  /* Side buffers that start within this time of @timestamp are wanted too. */
  GstClockTime span;
  /* The clock time at which the element got it, or GST_CLOCK_TIME_NONE. */
  GstClockTime arrival;
} GstCLMainItem;

/* Waits for the partners of @item, and calls set_side_inputs. Returns OK,
 * FLUSHING or GST_BASE_TRANSFORM_FLOW_DROPPED. */
GstFlowReturn gst_cl_side_pads_pair (GstCLSidePads *self,
    const GstCLMainItem *item);
/* Forgets the partners that were found for the waiting buffer. */
void gst_cl_side_clear_partners (GstCLSide *side);
/* The main input's state: GST_FLOW_OK, GST_FLOW_FLUSHING or GST_FLOW_EOS. */
void gst_cl_side_pads_set_main_state (GstCLSidePads *self, GstFlowReturn state);
/* The latency property while a side pad is linked, and else 0. */
GstClockTime gst_cl_side_pads_get_latency (GstCLSidePads *self);
gboolean gst_cl_side_pads_query_latency (GstCLSidePads *self, GstQuery *query);
/* Returns GST_CLOCK_TIME_NONE unless the peer of @pad is live. */
GstClockTime gst_cl_pad_get_live_latency (GstPad *pad);

/* gstclsideseek.c: making side inputs follow the seeks of the main input. */

/* For the main input's events, and before its first. */
void gst_cl_side_pads_follow_event (GstCLSidePads *self, GstEvent *event);
void gst_cl_side_pads_forget_seeks (GstCLSidePads *self);
/* Takes a seek from downstream, and sends it upstream unless a side input could
 * not follow it. */
gboolean gst_cl_side_pads_handle_seek (GstCLSidePads *self, GstEvent *seek);
/* Whether a seek to any position would be sent on. */
gboolean gst_cl_side_pads_can_seek (GstCLSidePads *self);
/* For a flush of @pad, before it is handled. If another side pad is seeking the
 * same source, this one treats that seek as its own. */
void gst_cl_side_pads_adopt_seek (GstCLSidePads *self, GstPad *pad);
/* Whether the pad has must_follow, and has shown where its stream is. */
gboolean gst_cl_side_can_follow (const GstCLSide *side);
/* For such a pad. Clears must_follow, seeks the source to the partner of @item,
 * or waits briefly for another pad's seek. Call it without the lock. */
void gst_cl_side_pads_follow (GstCLSidePads *self, GstPad *pad,
    const GstCLMainItem *item);
