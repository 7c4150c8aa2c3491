/* The properties of climagefilter. */
#pragma once

#include "gst/ops/gstclstencilop.h"
#include "gstclmatrixproperty.h"

G_BEGIN_DECLS

/* Those that are plain values. */
typedef struct
{
  /* Without its mask. */
  GstCLFilterSettings settings;
  GstCLSampling sampling;
  /* Interned, or NULL. */
  const gchar *roi_type;
  gdouble region_margin;
  gboolean invert_regions;
  /* Counts changes. */
  guint serial;
} GstCLFilterValues;

typedef struct
{
  GstCLRunner *runner;
  /* Guarded by the object lock. */
  GstCLFilterValues values;
  GstCLMatrixProperty mask;
  /* A row of x, y, width and height for each. */
  GstCLMatrixProperty regions;
} GstCLFilterProperties;

void gst_cl_filter_properties_install (GObjectClass *klass);

void gst_cl_filter_properties_init (GstCLFilterProperties *properties,
    GstCLRunner *runner);
void gst_cl_filter_properties_clear (GstCLFilterProperties *properties);

void gst_cl_filter_properties_set (GstCLFilterProperties *properties, guint id,
    const GValue *value);
void gst_cl_filter_properties_get (GstCLFilterProperties *properties, guint id,
    GValue *value);

GstCLFilterValues gst_cl_filter_properties_get_values (
    GstCLFilterProperties *properties);

G_END_DECLS
