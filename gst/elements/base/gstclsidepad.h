/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The sink_b pad of clmatmul, and which of its matrices belongs to which A.
 *
 * GstAggregator flushes, seeks and ends all its pads together, and waits for
 * all of them. B has to outlast the seeks of A and may stay silent, so this pad
 * keeps a queue of its own. To the base class it looks as if it had ended,
 * except while an A waits for it. Thread-safe.
 */
#pragma once

#include <gst/base/gstaggregator.h>

#include "gst/elements/matmul/gstclmatrixb.h"
#include "gstclbaseop.h"

#define GST_TYPE_CL_PAIRING_PAD (gst_cl_pairing_pad_get_type ())
G_DECLARE_FINAL_TYPE (GstCLPairingPad, gst_cl_pairing_pad, GST, CL_PAIRING_PAD,
    GstAggregatorPad)

/* For the element of @runner, which must add it. */
GstCLPairingPad *gst_cl_pairing_pad_new (GstPadTemplate *template,
    GstCLRunner *runner);

typedef struct
{
  /* Its running time, or GST_CLOCK_TIME_NONE. */
  GstClockTime time;
  /* It uses up no B, and waits only if it has none at all. */
  gboolean is_gap;
  /* Its deadline has come. */
  gboolean is_due;
  /* There is another B to use before the first one of the pad. */
  gboolean has_fallback;
} GstCLPairingRequest;

typedef enum
{
  /* The aggregator is woken when there is news. */
  GST_CL_PAIRING_WAIT,
  GST_CL_PAIRING_FOUND,
  /* No B has come in time, or none ever will. */
  GST_CL_PAIRING_NOT_YET,
  GST_CL_PAIRING_NEVER,
} GstCLPairing;

/* If it is found, the B for one A replaces @b. */
GstCLPairing gst_cl_pairing_pad_pair (GstCLPairingPad *pad,
    const GstCLPairingRequest *request, GstCLMatrixB *b);

/* Gives the shape in the newest caps, if there are any. */
gboolean gst_cl_pairing_pad_get_shape (GstCLPairingPad *pad, GstCLMatrixB *b);

/* Must see each flush event of A before the base class does. */
void gst_cl_pairing_pad_follow_flush (GstCLPairingPad *pad, GstEvent *event);

/* A has ended, so upstream must not block any more. Once the queue is full it
 * is told to end, unless it @is_live: then the oldest B give way. */
void gst_cl_pairing_pad_end_a (GstCLPairingPad *pad, gboolean is_live);

/* The running time at which a buffer starts, and if asked for, ends. Times
 * before @segment are 0. */
GstClockTime gst_cl_running_time_of (const GstSegment *segment,
    GstClockTime timestamp, GstClockTime duration, GstClockTime *end);
