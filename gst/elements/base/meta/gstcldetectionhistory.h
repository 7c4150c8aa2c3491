/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Remembers detections for a while, so that an object stays covered in frames
 * where the detector misses it. Use from the streaming thread. */
#pragma once

#include "gstcldetections.h"

typedef struct
{
  /* The GstCLDetections, and the running time at which each was last seen. */
  GArray *detections;
  GArray *times;
  /* The size of the frame that their coordinates refer to. */
  guint size[2];
} GstCLDetectionHistory;

void gst_cl_detection_history_init (GstCLDetectionHistory *history);
void gst_cl_detection_history_clear (GstCLDetectionHistory *history);

void gst_cl_detection_history_forget (GstCLDetectionHistory *history);

/* Updates @history for a frame of @size at @time. It then has the @current
 * detections, and the earlier ones that are at most @duration old and that no
 * current one of the same type overlaps. */
void gst_cl_detection_history_update (GstCLDetectionHistory *history,
    const GArray *current, const guint size[2], GstClockTimeDiff time,
    GstClockTime duration);
