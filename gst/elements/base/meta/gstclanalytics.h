/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Implements gstcldetections.h for GstAnalyticsRelationMeta. These functions
 * exist only in a build with the analytics library. */
#pragma once

#include "gstcldetections.h"

/* Appends the object detections in @meta to @detections. */
void gst_cl_analytics_read (GstMeta *meta, GArray *detections,
    gboolean with_segments);

/* Adds the entries of @meta to @output, transformed by @geometry, together with
 * the relations between them. */
void gst_cl_analytics_move (const GstCLGeometry *geometry, GstMeta *meta,
    GstBuffer *input, GstBuffer *output);
