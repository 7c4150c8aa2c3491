/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Streams of 1x1 matrices through clmatmul. Every A is the matrix 1, so an
 * output is the B that it was paired with. Times are in seconds. */
#pragma once

#include "products.h"

#define UNTIMED (-1)
#define SCALAR TENSOR_CAPS ("float32", "1:1")

#define FRAMES(pattern, format, count) \
  "videotestsrc num-buffers=" count " pattern=" pattern \
  " ! video/x-raw,format=" format ",width=3,height=3 "

GstClockTime clock_time (gint seconds);
GstFlowReturn push (GstHarness *harness, gfloat value, gint time,
    gint duration);
void send_a (Pair *pair, gint time);
void send_b (Pair *pair, gfloat value, gint time, gint duration);
void expect (Pair *pair, gfloat value);
void a_gives (Pair *pair, gint time, gfloat value);
void a_waits (Pair *pair, gint time);
void expect_event (Pair *pair, GstEventType type);
void start_segment (GstHarness *harness, gint start);
/* The new segment starts at @start, or at 0. */
void flush_to (GstHarness *harness, gint start);
void flush (GstHarness *harness);
Pair *live_pair_new (const gchar *properties);
void send_a_until_due (Pair *pair, gint time);
/* Returns once the element has dealt with each A that was sent. */
void await_idle (Pair *pair);
void release_b (Pair *pair);
/* Sends a flushing seek from downstream, and returns whether it was taken. */
gboolean seek_to (Pair *pair, gint time);
