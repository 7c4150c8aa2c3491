/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns the weights that are wanted at each sample into weights without steps.
 *
 * A sample gets the mean of what was wanted over a window that ends with it.
 * That is a linear fade for one change, and the sum of such fades for several.
 * The result depends only on the sequence of samples, and not on how many of
 * them each call covers. This is pure computation, with no OpenCL calls.
 */
#pragma once

#include "gstclschedule.h"

/* What is wanted for a sample. */
typedef struct
{
  /* As in a schedule. Weights that stay the same are the same pointer. */
  GBytes *weights;
  gdouble alpha;
  /* These two count only where the others change: the window in samples, at
   * least 1, and for how many more samples the result is not to be a steady
   * run. */
  guint window;
  guint hold;
} GstCLFadeTarget;

typedef struct _GstCLFader GstCLFader;

/* Starts as if @weights, of @n_outputs columns, and @alpha had always held. */
GstCLFader *gst_cl_fader_new (GBytes *weights, gdouble alpha, guint n_outputs);
void gst_cl_fader_free (GstCLFader *fader);

gboolean gst_cl_fader_is_steady (const GstCLFader *fader);

/* Adds @length samples that want @target to @schedule. */
void gst_cl_fader_advance (GstCLFader *fader, const GstCLFadeTarget *target,
    guint length, GstCLSchedule *schedule);
