/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What each filter means: its kernel, its window and its coefficients on one
 * plane. Pure. A new filter is a file in kernels/ and a row of the table here.
 */
#pragma once

#include "gst/cl/device/gstclstatus.h"
#include "gstclsamplelayout.h"

#define GST_CL_MAX_MASK_SIZE 63

/* A filter's number, which is public, is its row in the table. */
typedef gint GstCLFilter;
#define GST_CL_FILTER_DEFAULT 0

#define GST_TYPE_CL_FILTER (gst_cl_filter_get_type ())
GType gst_cl_filter_get_type (void);

typedef enum
{
  GST_CL_COMPONENTS_AUTO,
  GST_CL_COMPONENTS_LUMA,
  GST_CL_COMPONENTS_COLOR,
  GST_CL_COMPONENTS_ALL,
} GstCLComponents;

/* kernels/stencil/sampling.cl has the same numbers. */
typedef enum
{
  GST_CL_BORDER_CLAMP,
  GST_CL_BORDER_MIRROR,
  GST_CL_BORDER_WRAP,
  GST_CL_BORDER_BLACK,
} GstCLBorder;

/* The properties of climagefilter that decide the result, but for regions. */
typedef struct
{
  GstCLFilter filter;
  GstCLComponents components;
  GstCLBorder border;
  gdouble sigma;
  gdouble sigma_color;
  guint radius;
  guint block_size;
  gdouble amount;
  gdouble scale;
  gdouble offset;
  gboolean normalize;
  /* Row-major; NULL if there is none. */
  const gdouble *mask;
  guint mask_width;
  guint mask_height;
} GstCLFilterSettings;

/* What a filter's file has to offer, and so which kernels can run it. */
typedef enum
{
  /* The macros of filter-gaussian.cl. */
  GST_CL_FILTER_KIND_WEIGHTED,
  /* The same, where WEIGH ignores the weight. */
  GST_CL_FILTER_KIND_UNWEIGHTED,
  /* filter_window(), which unrolls a window of a fixed size. */
  GST_CL_FILTER_KIND_WINDOW,
  /* filter_window(), which always loops. */
  GST_CL_FILTER_KIND_LOOPS,
  /* An algorithm of its own, on the blocks of regions. */
  GST_CL_FILTER_KIND_BLOCKS,
} GstCLFilterKind;

typedef struct
{
  GstCLFilterKind form;
  /* Applied one after the other; the second may be NULL. */
  const gchar *sources[2];
  /* It only compares samples. */
  gboolean ranks;
  /* It averages colours, and so weights them by alpha. */
  gboolean averages;
  /* Its window is the shape of a mask that is not a full square. The second
   * source then takes that shape reflected. */
  gboolean is_shaped;
  /* What follows each of @sources, or NULL. */
  const gchar *shape_source;
} GstCLFilterCode;

/* Indices into the Coefficients of kernels/stencil/sampling.cl. The first three
 * have an entry for each place in a quad. */
enum
{
  GST_CL_COEFFICIENT_BLACK = 0,
  GST_CL_COEFFICIENT_BIAS = 4,
  GST_CL_COEFFICIENT_GAIN = 8,
  GST_CL_COEFFICIENT_WEIGHTS = 12,
};

/* One plane's work, in the terms of kernels/stencil/sampling.cl. */
typedef struct
{
  /* Across and down. */
  guint taps[2];
  guint keep;
  guint neutral;
  guint rgb;
  /* Floats. */
  GArray *coefficients;
} GstCLPlaneFilter;

/* Fails if @settings cannot run on any frame. */
gboolean gst_cl_filter_check (const GstCLFilterSettings *settings,
    GError **error);

gboolean gst_cl_filter_is_identity (const GstCLFilterSettings *settings);

GstCLFilterCode gst_cl_filter_get_code (const GstCLFilterSettings *settings);

const gchar *gst_cl_filter_get_nick (GstCLFilter filter);

/* Whether the result depends on the property called @parameter. */
gboolean gst_cl_filter_uses (const GstCLFilterSettings *settings,
    const gchar *parameter);

/* Describes checked @settings on @plane of @sample_layout. */
void gst_cl_plane_filter_init (GstCLPlaneFilter *filter,
    const GstCLFilterSettings *settings, const GstCLSampleLayout *sample_layout,
    guint plane);
void gst_cl_plane_filter_clear (GstCLPlaneFilter *filter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstCLPlaneFilter, gst_cl_plane_filter_clear)

/* Whether the plane is only copied, or filled. */
static inline gboolean
gst_cl_plane_filter_is_idle (const GstCLPlaneFilter *filter)
{
  return (filter->keep | filter->neutral) == 0xf;
}
