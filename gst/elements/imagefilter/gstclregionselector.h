/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the areas of each frame that climagefilter works on: the listed
 * regions, the frame's detections, and detections held from earlier frames.
 * When in doubt, it selects the whole frame. Use from the streaming thread. */
#pragma once

#include "gst/elements/base/meta/gstcldetections.h"
#include "gst/elements/base/meta/gstclregionspec.h"
#include "gstclregions.h"

/* All properties that say where to filter. */
typedef struct
{
  GstCLRegionSpec *regions;
  GstCLRegionSpec *roi_type;
  GstClockTime hold;
  /* Without areas: those differ from frame to frame. */
  GstCLSelection selection;
} GstCLRegionRules;

/* Fails if regions or roi-type could not be parsed. */
gboolean gst_cl_region_rules_check (const GstCLRegionRules *rules,
    GError **error);

typedef struct
{
  /* Posts the warnings. Borrowed. */
  GstElement *element;
  /* The GstCLRois of the current frame. @history owns their segments. */
  GArray *areas;
  /* The GstCLDetections of the current frame and those that are still held, so
   * that an object stays covered where the detector misses it. */
  GArray *history;
  /* The size of the frame that their coordinates refer to. */
  guint history_size[2];
  /* The current frame is to be filtered whole, whatever a matte says. */
  gboolean is_in_doubt;
  gboolean has_warned;
} GstCLRegionSelector;

void gst_cl_region_selector_init (GstCLRegionSelector *selector,
    GstElement *element);
void gst_cl_region_selector_clear (GstCLRegionSelector *selector);

/* Drops the held detections, after a flush or for a new stream. */
void gst_cl_region_selector_reset (GstCLRegionSelector *selector);

/* Replaces the areas with those of @frame, which has @layout and lies in
 * @segment. Fails if it has more regions than the limit. */
gboolean gst_cl_region_selector_select (GstCLRegionSelector *selector,
    const GstCLRegionRules *rules, GstBuffer *frame, const GstCLLayout *layout,
    const GstSegment *segment, GError **error);
