/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads and transforms the detections of a frame: its
 * GstVideoRegionOfInterestMetas, and the object detections in its
 * GstAnalyticsRelationMeta. All elements use these functions for both kinds. */
#pragma once

#include "gstclroi.h"
#include "gstclgeometry.h"

typedef struct
{
  /* The label, or 0 if there is none. */
  GQuark type;
  /* The meta's numbers are not a valid box, so the object may be anywhere. */
  gboolean is_malformed;
  /* In the frame before any crop meta is applied. For a rotated box, this is
   * its bounding box. */
  GstCLRoi area;
  /* For whoever holds on to it: the running time of its frame. */
  GstClockTimeDiff last_seen;
} GstCLDetection;

/* Returns an array of GstCLDetection that owns their segments. */
GArray *gst_cl_detections_new (void);

/* Appends the detections of @frame, with segments only if @with_segments.
 * Returns FALSE if the frame also has, or had, some that cannot be read. */
gboolean gst_cl_detections_read (GArray *detections, GstBuffer *frame,
    gboolean with_segments);

/* If @meta of @input holds detections, adds them to @output, transformed by
 * @geometry, and returns TRUE. If they cannot be transformed, @output gets a
 * marker that makes gst_cl_detections_read() fail. */
gboolean gst_cl_detections_move (const GstCLGeometry *geometry, GstMeta *meta,
    GstBuffer *input, GstBuffer *output);
