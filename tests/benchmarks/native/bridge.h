/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What bridge.c shares with the other files of its library. */
#pragma once

#include "gst/cl/jobs/gstclop.h"

/* Set by bridge_open(). */
extern GstCLPlanParams target;
extern GError *failure;

/* Unless @success, ends the process with the message of @failure. */
void require (gboolean success);
/* Requires @op, and returns it. */
GstCLOp *planned (GstCLOp *op);

/* The queue for all work that is timed. product.py calls this too. */
__attribute__ ((visibility ("default"))) cl_command_queue *bridge_queue (void);
/* For the event argument of a clEnqueue call. */
cl_event *next_event (void);
