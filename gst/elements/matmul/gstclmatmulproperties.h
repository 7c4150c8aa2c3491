/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The properties of clmatmul. Thread-safe. */
#pragma once

#include "gstclmatmulop.h"
#include "gst/elements/base/gstclmatrixproperty.h"

/* All properties at one moment. Either matrix may be NULL. */
typedef struct
{
  gdouble alpha;
  gboolean transpose_a;
  gboolean transpose_b;
  GstCLPrecision precision;
  GstMatrix *matrix;
  /* Of float64. */
  GstMatrix *bias;
} GstCLMatmulSettings;

void gst_cl_matmul_settings_clear (GstCLMatmulSettings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstCLMatmulSettings,
    gst_cl_matmul_settings_clear)

typedef struct
{
  GstCLBaseTransform *element;
  /* Without its matrices. Guarded by the object lock. */
  GstCLMatmulSettings values;
  GstCLMatrixProperty matrix;
  GstCLMatrixProperty bias;
} GstCLMatmulProperties;

void gst_cl_matmul_properties_install (GObjectClass *klass);

void gst_cl_matmul_properties_init (GstCLMatmulProperties *properties,
    GstCLBaseTransform *element);
void gst_cl_matmul_properties_clear (GstCLMatmulProperties *properties);

void gst_cl_matmul_properties_set (GstCLMatmulProperties *properties, guint id,
    const GValue *value);
void gst_cl_matmul_properties_get (GstCLMatmulProperties *properties, guint id,
    GValue *value);

/* Reads the matrices if need be. @settings is to be cleared in any case. */
gboolean gst_cl_matmul_properties_load (GstCLMatmulProperties *properties,
    GstCLMatmulSettings *settings, GError **error);
