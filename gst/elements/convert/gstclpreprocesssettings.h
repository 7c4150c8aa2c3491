/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The properties of clpreprocess: as they were set, and parsed and checked. */
#pragma once

#include "gst/elements/base/meta/gstclregionspec.h"
#include "gstclcolorimetry.h"
#include "gstclfit.h"
#include "gstcltensorcaps.h"

/* For arrays that are indexed by the properties' ids, which start at 1. */
#define GST_CL_N_PREPROCESS_VALUES 17

typedef struct
{
  GValue by_id[GST_CL_N_PREPROCESS_VALUES];
} GstCLPreprocessValues;

/* Immutable. */
typedef struct
{
  GstCLPreprocessValues values;
  GstCLTensorShape shape;
  GstCLFit fit;
  gdouble crop_ratio;
  GstCLScaleMethod method;
  GstCLColorMode color_mode;
  guint border_color;
  gdouble mean[3];
  gdouble std[3];
  GstCLRegionSpec *regions;
  GstCLRegionSpec *roi_type;
  gdouble margin;
} GstCLPreprocessSettings;

void gst_cl_preprocess_install_properties (GObjectClass *klass);

/* Fills zeroed @values with those of @from, or with NULL the defaults. */
void gst_cl_preprocess_values_init (GstCLPreprocessValues *values,
    const GstCLPreprocessValues *from);
void gst_cl_preprocess_values_clear (GstCLPreprocessValues *values);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstCLPreprocessValues,
    gst_cl_preprocess_values_clear)

/* Copies regions, roi-type and region-margin. */
void gst_cl_preprocess_values_copy_regions (GstCLPreprocessValues *values,
    const GstCLPreprocessValues *from);

/* Fails if property @id cannot have @value, whatever the others are. */
gboolean gst_cl_preprocess_value_check (guint id, const GValue *value,
    GError **error);

GstCLPreprocessSettings *
gst_cl_preprocess_settings_new (const GstCLPreprocessValues *values,
    GError **error);
void gst_cl_preprocess_settings_free (GstCLPreprocessSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLPreprocessSettings,
    gst_cl_preprocess_settings_free)

/* Whether regions are cut out, rather than the whole frame. */
gboolean gst_cl_preprocess_settings_have_regions (
    const GstCLPreprocessSettings *settings);

/* Fails unless the normalised values fit @type. */
gboolean
gst_cl_preprocess_settings_check_range (const GstCLPreprocessSettings *settings,
    GstMatrixType type, GError **error);
