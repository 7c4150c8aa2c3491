/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The results of tuning on one device, in memory and in the disk cache.
 * Thread-safe. */
#pragma once

#include "gstclplanner.h"
#include "gstclprogram.h"

/* It has no padding, and is stored as it is. */
typedef struct
{
  /* The plan to use, and the fingerprint of the operation that has it. */
  GstCLVariant variant;
  guint64 fingerprint;
  /* The nanoseconds of the default plan, and of the fastest other one. Both are
   * 0 if no other one could be timed. */
  guint64 default_time;
  guint64 other_time;
  /* The other plans that were tried, and those of them that were dropped. */
  guint32 n_candidates;
  guint32 n_dropped;
} GstCLMeasurement;

/* Returns the reason for a plan, with the two times. */
gchar *gst_cl_measurement_explain (const GstCLMeasurement *measurement);

typedef struct _GstCLMeasurements GstCLMeasurements;

GstCLMeasurements *gst_cl_measurements_new (GstCLProgramCache *programs,
    const GstCLLimits *limits);
void gst_cl_measurements_free (GstCLMeasurements *self);

/* A @key that is not on disk is not looked for there again, unless
 * @reread is set. */
gboolean gst_cl_measurements_find (GstCLMeasurements *self, guint64 key,
    gboolean reread, GstCLMeasurement *measurement);

/* A @measurement without times stays in memory, as what made the other plans
 * fail may pass. */
void gst_cl_measurements_add (GstCLMeasurements *self, guint64 key,
    const GstCLMeasurement *measurement);
