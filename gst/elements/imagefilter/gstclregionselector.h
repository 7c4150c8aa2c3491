/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the areas of each frame that climagefilter works on: the listed
 * regions, the frame's detections, and detections held from earlier frames.
 * When in doubt, it selects the whole frame. Use from the streaming thread. */
#pragma once

#include "gst/elements/base/meta/gstcldetectionhistory.h"
#include "gstclregions.h"
#include "gstclregionspec.h"

typedef struct
{
  gdouble margin;
  gboolean invert;
  GstCLRegionShape shape;
  guint feather;
  GstClockTime hold;
} GstCLRegionOptions;

/* All properties that say where to filter. */
typedef struct
{
  GstCLRegionSpec *regions;
  GstCLRegionSpec *roi_type;
  GstCLRegionOptions options;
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
  GstCLDetectionHistory history;
  gboolean has_warned;
} GstCLRegionSelector;

void gst_cl_region_selector_init (GstCLRegionSelector *selector,
    GstElement *element);
void gst_cl_region_selector_clear (GstCLRegionSelector *selector);

/* Drops the held detections, after a flush or for a new stream. */
void gst_cl_region_selector_reset (GstCLRegionSelector *selector);

/* Fills in @selection. Returns FALSE if @rules do not limit the filter. */
gboolean gst_cl_region_selector_get_selection (GstCLRegionSelector *selector,
    const GstCLRegionRules *rules, GstCLSelection *selection);

/* Replaces the areas with those of @frame, which has @layout and lies in
 * @segment. Fails if it has more regions than the limit. */
gboolean gst_cl_region_selector_select (GstCLRegionSelector *selector,
    const GstCLRegionRules *rules, GstBuffer *frame, const GstCLLayout *layout,
    const GstSegment *segment, GError **error);
