/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs operations of one shape on test data, to time them and to compare their
 * outputs. It has its own queue and buffers, and counts in no statistics. An
 * operation in bands runs its first band. For one thread at a time. */
#pragma once

#include "gst/cl/jobs/gstclop.h"
#include "gstcltestdata.h"

typedef struct _GstCLTrial GstCLTrial;

/* Whether the buffers for @op are small enough to have beside the stream's. */
gboolean gst_cl_trial_has_room (const GstCLOp *op);

/* Makes input for operations like @op. A long run is given up once @may_go_on
 * returns FALSE. */
GstCLTrial *gst_cl_trial_new (GstCLContext *context, const GstCLOp *op,
    const GstCLNumberType *input, const GstCLNumberType *output,
    gboolean (*may_go_on) (gpointer data), gpointer data, GError **error);
void gst_cl_trial_free (GstCLTrial *self);

/* Gives @op its side inputs and runs it once, which comes before all else. */
gboolean gst_cl_trial_prepare (GstCLTrial *self, GstCLOp *op, GError **error);

/* Runs @op once, which takes @seconds. The output of the first call is the
 * reference, and @agrees tells whether this one is the same, apart from any
 * rounding that @op allows. */
gboolean gst_cl_trial_check (GstCLTrial *self, GstCLOp *op, gdouble *seconds,
    gboolean *agrees, GError **error);

/* Runs @op @count times in a row, and gives the @seconds for one. */
gboolean gst_cl_trial_time (GstCLTrial *self, GstCLOp *op, guint count,
    gdouble *seconds, GError **error);
