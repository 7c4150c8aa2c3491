/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The value of the regions or the roi-type property, as text and parsed. Text
 * that cannot be parsed is kept with its error. Immutable. */
#pragma once

#include "gst/matrix/gstmatrix.h"

typedef struct
{
  gchar *text;
  /* Exactly one of these three is set, unless the text is NULL or empty. */
  GError *error;
  /* A row of x, y, width and height for each region. */
  GstMatrix *rectangles;
  /* Case-folded. */
  GStrv types;
} GstCLRegionSpec;

GstCLRegionSpec *gst_cl_region_spec_new_rectangles (const gchar *text);
GstCLRegionSpec *gst_cl_region_spec_new_types (const gchar *text);

GstCLRegionSpec *gst_cl_region_spec_ref (GstCLRegionSpec *spec);
void gst_cl_region_spec_unref (GstCLRegionSpec *spec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstCLRegionSpec, gst_cl_region_spec_unref)

gboolean gst_cl_region_spec_is_set (const GstCLRegionSpec *spec);

/* Whether @spec matches detections of @type, which may be 0. */
gboolean gst_cl_region_spec_has_type (const GstCLRegionSpec *spec, GQuark type);
