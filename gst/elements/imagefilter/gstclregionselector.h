/* Finds the areas of each frame that climagefilter works on: the listed
 * regions, the frame's detections, and those that are held from earlier frames.
 * Where it cannot tell, it selects the whole frame. For the streaming thread.
 */
#pragma once

#include "gst/elements/base/meta/gstcldetectionhistory.h"
#include "gstclregionspec.h"

G_BEGIN_DECLS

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

/* Fails if regions or roi-type could not be read. */
gboolean gst_cl_region_rules_check (const GstCLRegionRules *rules,
    GError **error);

typedef struct
{
  /* Borrowed, for messages. */
  GstElement *element;
  /* Of GstCLArea, for the frame at hand. Their segments belong to @hold. */
  GArray *areas;
  GstCLHold hold;
  gboolean has_warned;
} GstCLSelector;

void gst_cl_selector_init (GstCLSelector *selector, GstElement *element);
void gst_cl_selector_clear (GstCLSelector *selector);

/* Ends the hold, for a flush or a new stream. */
void gst_cl_selector_forget (GstCLSelector *selector);

/* Fills in @selection, and returns FALSE if @rules call for none. */
gboolean gst_cl_selector_get_selection (GstCLSelector *selector,
    const GstCLRegionRules *rules, GstCLSelection *selection);

/* Replaces the areas with those of @frame, which has @layout and lies in
 * @segment. Fails if it has more regions than the limit. */
gboolean gst_cl_selector_select (GstCLSelector *selector,
    const GstCLRegionRules *rules, GstBuffer *frame, const GstCLLayout *layout,
    const GstSegment *segment, GError **error);

G_END_DECLS
