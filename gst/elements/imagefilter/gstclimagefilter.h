/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The climagefilter element, for the two files that make it up. */
#pragma once

#include "gst/elements/base/gstclmatrixproperty.h"
#include "filters/gstclfilters.h"
#include "gstclmatteinput.h"
#include "gstclregionselector.h"

/* All properties at one moment. It holds a reference to what it points to. */
typedef struct
{
  GstCLFilterSettings settings;
  /* @settings point into it. */
  GstMatrix *mask;
  GstCLRegionRules rules;
  /* Counts changes. */
  guint serial;
} GstCLFilterValues;

/* Returns the filter of @filter, on the regions of @regions. */
GstCLFilterValues gst_cl_filter_values_combine (const GstCLFilterValues *filter,
    const GstCLFilterValues *regions);

void gst_cl_filter_values_clear (GstCLFilterValues *values);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstCLFilterValues, gst_cl_filter_values_clear)

G_DECLARE_FINAL_TYPE (GstCLImageFilter, gst_cl_image_filter, GST,
    CL_IMAGE_FILTER, GstCLBaseTransform)

struct _GstCLImageFilter
{
  GstCLBaseTransform parent;

  /* The properties. @values has no mask, and takes the object lock. */
  GstCLFilterValues values;
  GstCLMatrixProperty mask;

  /* For the streaming thread. These are the last properties that worked. */
  GstCLFilterValues good;
  /* Their regions could not be planned, so the operation ignores them. */
  gboolean filters_whole;
  gboolean is_in_frame;
  GstCLRegionSelector selector;
  GstCLMatteInput matte;
  /* The next frame has a matte pad, or had one when it was paired. */
  gboolean has_matte_pad;
  gboolean has_paired;

  /* Atomic. The latest buffer's flag, for streams that mix both kinds. */
  gint frame_is_interlaced;
  /* Atomic. The matte pad was picked by a link that named no pad. */
  gint matte_pad_is_unnamed;
};

/* gstclfilterproperties.c */

void gst_cl_filter_properties_install (GObjectClass *klass);
void gst_cl_filter_properties_init (GstCLImageFilter *self);

/* Fails if the mask cannot be read. @snapshot must be cleared either way. */
gboolean gst_cl_filter_properties_snapshot (GstCLImageFilter *self,
    GstCLFilterValues *snapshot, GError **error);

/* Gives the properties the filter of @chosen, unless they have changed since
 * @wanted was taken. */
void gst_cl_filter_properties_settle (GstCLImageFilter *self,
    const GstCLFilterValues *wanted, const GstCLFilterValues *chosen);

/* Fails if a property has been given a value that the filter does not use. */
gboolean gst_cl_filter_properties_check_used (GstCLImageFilter *self,
    const GstCLFilterSettings *settings, GError **error);
