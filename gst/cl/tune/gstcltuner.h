/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the fastest plan of an operation by timing its variants. Thread-safe.
 *
 * Most of the time goes to the compiler, so not all variants are tried. The
 * search starts at the default plan, tries the plans that differ from the best
 * so far in one respect, and goes on in any direction that gains. At the end,
 * the best plan is timed again beside the default one, which it must clearly
 * beat.
 */
#pragma once

#include "gstcltrial.h"

typedef struct
{
  GstCLContext *context;
  /* Those of the default plan. */
  GstCLTileConstraints constraints;
  GstCLNumberType input;
  GstCLNumberType output;
  /* Returns an operation that shares nothing with a stream, or NULL. */
  GstCLOp *(
      *new_op) (gpointer data, const GstCLVariant *variant, GError **error);
  gboolean (*is_cancelled) (gpointer data);
  gpointer data;
} GstCLTuning;

/* The key, among the context's measurements, for the work whose default plan is
 * that of @op under @constraints. */
guint64 gst_cl_tuning_key (const GstCLOp *op,
    const GstCLTileConstraints *constraints);

/* Adds a measurement to the context, unless it has one that works or none can
 * be made. That takes about ten seconds at most, after any other thread's turn.
 * Returns FALSE if it was cancelled. */
gboolean gst_cl_tune (const GstCLTuning *tuning);
