/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Implements gstcldetections.h for GstAnalyticsRelationMeta. Both functions
 * fail in a build without the analytics library. */
#pragma once

#include "gstcldetections.h"

#if HAVE_ANALYTICS

/* Appends the object detections in @meta to @detections. */
gboolean gst_cl_analytics_read (GstMeta *meta, GArray *detections,
    gboolean with_segments);

/* Adds the entries of @meta to @output, transformed by @geometry, together with
 * the relations between them. */
gboolean gst_cl_analytics_move (const GstCLGeometry *geometry, GstMeta *meta,
    GstBuffer *input, GstBuffer *output);

#else

static inline gboolean
gst_cl_analytics_read (GstMeta *meta, GArray *detections,
    gboolean with_segments)
{
  return FALSE;
}

static inline gboolean
gst_cl_analytics_move (const GstCLGeometry *geometry, GstMeta *meta,
    GstBuffer *input, GstBuffer *output)
{
  return FALSE;
}

#endif
