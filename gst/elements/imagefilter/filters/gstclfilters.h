/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Defines each filter: its kernel source, and its window and coefficients on
 * one plane. Makes no OpenCL calls. A new filter needs a file in kernels/ and a
 * row in the table in gstclfilters.c. */
#pragma once

#include "gst/cl/device/gstclstatus.h"
#include "gstclsamplelayout.h"

#define GST_CL_MAX_MASK_SIZE 63

/* The filter's index in that table, which is also its public enum value. */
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

typedef enum
{
  GST_CL_SAMPLING_AUTO,
  GST_CL_SAMPLING_IMAGE,
  GST_CL_SAMPLING_BUFFER,
} GstCLSampling;

/* The properties of climagefilter that say how to filter, but not where. */
typedef struct
{
  GstCLFilter filter;
  GstCLComponents components;
  GstCLBorder border;
  GstCLSampling sampling;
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

/* What a filter's source file defines, which decides the kernels that can run
 * it. */
typedef enum
{
  /* The macros of a separable filter, as in filter-gaussian.cl. */
  GST_CL_FILTER_KIND_WEIGHTED,
  /* The same macros, but WEIGH ignores the weight. */
  GST_CL_FILTER_KIND_UNWEIGHTED,
  /* filter_window(), which unrolls a window of a fixed size. */
  GST_CL_FILTER_KIND_WINDOW,
  /* The functions that window-columns.cl declares. */
  GST_CL_FILTER_KIND_COLUMNS,
  /* A whole algorithm, which works on the blocks of regions. */
  GST_CL_FILTER_KIND_BLOCKS,
} GstCLFilterKind;

typedef struct
{
  GstCLFilterKind kind;
  /* The filters to apply, in order. The second may be NULL. */
  const gchar *sources[2];
  /* The filter only compares samples. */
  gboolean ranks;
  /* The filter averages colours, and so weights them by alpha. */
  gboolean averages;
  /* The result is just that average, whose window a matte weights too. */
  gboolean blurs;
  /* These two filters have algorithms of their own for large windows. */
  gboolean convolves;
  gboolean finds_median;
  /* The window has the shape of a mask that is not a full square. The second
   * filter then uses that shape reflected. */
  gboolean is_shaped;
  /* A source that is compiled after each of @sources, or NULL. */
  const gchar *shape_source;
  /* NULL, or the same filter as one of GST_CL_FILTER_KIND_COLUMNS. */
  const gchar *columns_source;
} GstCLFilterCode;

/* Indices into the Coefficients of kernels/stencil/sampling.cl. The first three
 * have an entry for each lane of a quad. */
enum
{
  GST_CL_COEFFICIENT_BLACK = 0,
  GST_CL_COEFFICIENT_BIAS = 4,
  GST_CL_COEFFICIENT_GAIN = 8,
  GST_CL_COEFFICIENT_WEIGHTS = 12,
};

/* The filter on one plane, as kernels/stencil/sampling.cl describes it. */
typedef struct
{
  /* The window's width and height. */
  guint taps[2];
  /* A Gaussian's sigma in x and y, in the plane's own pixels. */
  gdouble sigma[2];
  /* Masks with a bit for each lane of a quad: the samples that are copied
   * unchanged, those that become neutral, and those that are R, G or B. */
  guint keep;
  guint neutral;
  guint rgb;
  /* An array of gfloat. */
  GArray *coefficients;
} GstCLPlaneFilter;

/* Fails if @settings are invalid for every frame. */
gboolean gst_cl_filter_check (const GstCLFilterSettings *settings,
    GError **error);

gboolean gst_cl_filter_is_identity (const GstCLFilterSettings *settings);

GstCLFilterCode gst_cl_filter_get_code (const GstCLFilterSettings *settings);

const gchar *gst_cl_filter_get_nick (GstCLFilter filter);

/* Whether the result depends on the property called @parameter. */
gboolean gst_cl_filter_uses (const GstCLFilterSettings *settings,
    const gchar *parameter);

/* Computes the filter for @plane of @sample_layout, from @settings that have
 * passed gst_cl_filter_check(). */
void gst_cl_plane_filter_init (GstCLPlaneFilter *filter,
    const GstCLFilterSettings *settings, const GstCLSampleLayout *sample_layout,
    guint plane);
void gst_cl_plane_filter_clear (GstCLPlaneFilter *filter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstCLPlaneFilter, gst_cl_plane_filter_clear)

/* Whether the plane is only copied or filled with a constant. */
static inline gboolean
gst_cl_plane_filter_is_idle (const GstCLPlaneFilter *filter)
{
  return (filter->keep | filter->neutral) == 0xf;
}
