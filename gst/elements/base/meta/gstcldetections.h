/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What detectors say about a frame: its GstVideoRegionOfInterestMetas, and the
 * object detections in its GstAnalyticsRelationMeta. Every element reads and
 * moves both kinds through these functions. */
#pragma once

#include "gstclroi.h"
#include "gstclgeometry.h"

typedef struct
{
  /* 0 if it has none. */
  GQuark type;
  /* The meta's numbers make no box, so the object may be anywhere. */
  gboolean is_malformed;
  /* In the frame before any crop meta is applied. For a rotated box, this is
   * its bounding box. */
  GstCLRoi area;
} GstCLDetection;

/* An array of GstCLDetection, which unreferences their segments. */
GArray *gst_cl_detections_new (void);

/* Appends the detections of @frame, with segments only if @with_segments.
 * Returns FALSE if the frame also has, or had, some that cannot be read. */
gboolean gst_cl_detections_read (GArray *detections, GstBuffer *frame,
    gboolean with_segments);

/* If @meta of @input holds detections, gives them to @output at their new
 * places and returns TRUE. Those that cannot be moved leave a mark on @output,
 * which makes gst_cl_detections_read() fail. */
gboolean gst_cl_detections_move (const GstCLGeometry *geometry, GstMeta *meta,
    GstBuffer *input, GstBuffer *output);
