/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Remembers detections for a while, so that an object stays covered in the
 * frames in which the detector misses it. For the streaming thread. */
#pragma once

#include "gstcldetections.h"

typedef struct
{
  /* Of GstCLDetection, and the running time at which each was last seen. */
  GArray *detections;
  GArray *times;
  /* Of the frame that their coordinates refer to. */
  guint size[2];
} GstCLDetectionHistory;

void gst_cl_detection_history_init (GstCLDetectionHistory *hold);
void gst_cl_detection_history_clear (GstCLDetectionHistory *hold);

void gst_cl_detection_history_forget (GstCLDetectionHistory *hold);

/* Makes @hold the detections that count for a frame of @size at @time: the
 * @current ones, and the earlier ones that are at most @duration old and that
 * no current one of the same type overlaps. */
void gst_cl_detection_history_update (GstCLDetectionHistory *hold,
    const GArray *current, const guint size[2], GstClockTimeDiff time,
    GstClockTime duration);
