/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads and transforms the detections of a frame: its
 * GstVideoRegionOfInterestMetas, and the object detections in its
 * GstAnalyticsRelationMeta. All elements use these functions for both kinds. */
#pragma once

#include "gstclgeometry.h"
#include "gstclregionspec.h"
#include "gstclroi.h"

typedef struct
{
  /* The label, or 0 if there is none. */
  GQuark type;
  /* The meta's numbers are not a valid box, so the object may be anywhere. */
  gboolean is_malformed;
  /* In the frame before any crop meta is applied. For a rotated box, this is
   * its bounding box. */
  GstCLRoi area;
  /* That of its meta, or within its GstAnalyticsRelationMeta. */
  gint id;
  /* For whoever holds on to it: the running time of its frame. */
  GstClockTimeDiff last_seen;
} GstCLDetection;

/* Returns an array of GstCLDetection that owns their segments. */
GArray *gst_cl_detections_new (void);

/* Fills @detections with those of @frame that @roi_type names, with segments
 * only if @with_segments. Fails, though it gives what it can, if one of them is
 * malformed, or if the frame has or had some that cannot be read. */
gboolean gst_cl_detections_read (GArray *detections, GstBuffer *frame,
    const GstCLRegionSpec *roi_type, gboolean with_segments, GError **error);

/* Fails if those and @n_listed more are past GST_CL_MAX_REGIONS. */
gboolean gst_cl_detections_check_count (const GArray *detections,
    guint n_listed, const GstCLRegionSpec *roi_type, GError **error);

/* If @meta of @input holds detections, adds them to @output, transformed by
 * @geometry, and returns TRUE. If they cannot be transformed, @output gets a
 * marker that makes gst_cl_detections_read() fail. */
gboolean gst_cl_detections_move (const GstCLGeometry *geometry, GstMeta *meta,
    GstBuffer *input, GstBuffer *output);
