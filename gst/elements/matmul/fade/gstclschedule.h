/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The weights of each sample of an audio buffer in which they change.
 *
 * A set of weights is a GBytes of doubles: B, with a row for each input
 * channel, and then the bias as one more row.
 */
#pragma once

#include <glib.h>

#define GST_CL_MAX_TERMS 3

/* A run of samples. If it is steady, they are @alpha times B plus the bias of
 * its one term. Otherwise each sample has two factors for each term, for its B
 * and for its bias, and is the sum of all terms. */
typedef struct
{
  guint start;
  guint length;
  guint n_terms;
  GBytes *terms[GST_CL_MAX_TERMS];
  gboolean is_steady;
  gdouble alpha;
  /* Where in the schedule's factors those of its first sample are. */
  gsize first_factor;
} GstCLScheduleRun;

typedef struct
{
  /* Of GstCLScheduleRun, one after the other from sample 0. */
  GArray *runs;
  /* Of double. */
  GArray *factors;
} GstCLSchedule;

GstCLSchedule *gst_cl_schedule_new (void);
void gst_cl_schedule_free (GstCLSchedule *schedule);

void gst_cl_schedule_add_steady (GstCLSchedule *schedule, GBytes *weights,
    gdouble alpha, guint length);

/* Adds one sample, with two @factors for each of its @terms. */
void gst_cl_schedule_add_fading (GstCLSchedule *schedule, GBytes *const *terms,
    const gdouble *factors, guint n_terms);
