/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The properties of climagefilter. */
#pragma once

#include "gstclstencilop.h"
#include "gst/elements/base/gstclmatrixproperty.h"
#include "gstclregionselector.h"

/* Those that are plain values. */
typedef struct
{
  /* Without its mask. */
  GstCLFilterSettings settings;
  GstCLSampling sampling;
  GstCLRegionOptions region;
  /* Counts changes. */
  guint serial;
} GstCLFilterValues;

typedef struct
{
  GstCLBaseTransform *element;
  /* Guarded by the object lock. */
  GstCLFilterValues values;
  GstCLRegionSpec *regions;
  GstCLRegionSpec *roi_type;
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

/* All properties at one moment. It holds a reference to what it points to. */
typedef struct
{
  GstCLFilterSettings settings;
  GstCLSampling sampling;
  /* @settings point into it. */
  GstMatrix *mask;
  GstCLRegionRules rules;
  guint serial;
} GstCLFilterSnapshot;

/* Fails if the mask cannot be read. @snapshot must be cleared either way. */
gboolean gst_cl_filter_properties_snapshot (GstCLFilterProperties *properties,
    GstCLFilterSnapshot *snapshot, GError **error);

/* Returns the filter of @filter, on the regions of @regions. */
GstCLFilterSnapshot
gst_cl_filter_snapshot_combine (const GstCLFilterSnapshot *filter,
    const GstCLFilterSnapshot *regions);

void gst_cl_filter_snapshot_clear (GstCLFilterSnapshot *snapshot);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstCLFilterSnapshot,
    gst_cl_filter_snapshot_clear)

/* Gives the properties the filter of @chosen, unless they have changed since
 * @wanted was taken. */
void gst_cl_filter_properties_settle (GstCLFilterProperties *properties,
    const GstCLFilterSnapshot *wanted, const GstCLFilterSnapshot *chosen);

/* Fails if a property has been given a value that the filter does not use. */
gboolean gst_cl_filter_properties_check_used (GstCLFilterProperties *properties,
    const GstCLFilterSettings *settings, GError **error);
