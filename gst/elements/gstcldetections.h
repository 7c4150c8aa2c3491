/* What detectors say about a frame: its GstVideoRegionOfInterestMetas, and the
 * object detections in its GstAnalyticsRelationMeta. */
#pragma once

#include "gst/ops/gstclregions.h"

G_BEGIN_DECLS

/* Coordinates are those of the picture that is left after any crop meta. */
typedef struct
{
  /* 0 if it has none. */
  GQuark type;
  /* The meta's numbers make no box, so the object may be anywhere. */
  gboolean is_malformed;
  /* The bounding box, if the detector's is rotated. */
  GstCLRectangle box;
  /* The GstCLRectangles that its segmentation mask covers within the box, or
   * NULL if it has no usable mask. */
  GArray *segment;
} GstCLDetection;

/* An array of GstCLDetection, which unreferences their segments. */
GArray *gst_cl_detections_new (void);

/* Replaces @detections with those of @frame, which has @caps, and sets @crop to
 * the corner of the picture in the uncropped frame. Segments are left NULL
 * unless @with_segments. Returns FALSE if the frame also has detections that
 * cannot be read. */
gboolean gst_cl_detections_read (GArray *detections, GstBuffer *frame,
    const GstCaps *caps, gboolean with_segments, guint crop[2]);

G_END_DECLS
