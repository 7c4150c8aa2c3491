/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The properties of climagefilter. */
#pragma once

#include "gst/elements/base/gstclmatrixproperty.h"
#include "gstclfilters.h"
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

typedef struct
{
  GstCLBaseTransform *element;
  /* Guarded by the object lock. Only snapshots of it have the mask. */
  GstCLFilterValues values;
  GstCLMatrixProperty mask;
} GstCLFilterProperties;

void gst_cl_filter_properties_install (GObjectClass *klass);

void gst_cl_filter_properties_init (GstCLFilterProperties *properties,
    GstCLBaseTransform *element);
void gst_cl_filter_properties_clear (GstCLFilterProperties *properties);

void gst_cl_filter_properties_set (GstCLFilterProperties *properties, guint id,
    const GValue *value);
void gst_cl_filter_properties_get (GstCLFilterProperties *properties, guint id,
    GValue *value);

/* Fails if the mask cannot be read. @snapshot must be cleared either way. */
gboolean gst_cl_filter_properties_snapshot (GstCLFilterProperties *properties,
    GstCLFilterValues *snapshot, GError **error);

/* Gives the properties the filter of @chosen, unless they have changed since
 * @wanted was taken. */
void gst_cl_filter_properties_settle (GstCLFilterProperties *properties,
    const GstCLFilterValues *wanted, const GstCLFilterValues *chosen);

/* Fails if a property has been given a value that the filter does not use. */
gboolean gst_cl_filter_properties_check_used (GstCLFilterProperties *properties,
    const GstCLFilterSettings *settings, GError **error);
