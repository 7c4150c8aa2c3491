/* What each filter means: its kernel, its window and its coefficients on one
 * plane. Pure. A new filter is a file in kernels/ and a row of the table here.
 */
#pragma once

#include <gst/video/video.h>

#include "gstcltilings.h"

G_BEGIN_DECLS

#define GST_CL_MAX_RADIUS 512
#define GST_CL_MAX_MASK_SIZE 63

/* The numbers are public. */
typedef enum
{
  GST_CL_FILTER_GAUSSIAN = 0,
  GST_CL_FILTER_SHARPEN = 2,
  GST_CL_FILTER_SOBEL = 3,
  GST_CL_FILTER_CONVOLVE = 8,
} GstCLFilter;

typedef enum
{
  GST_CL_COMPONENTS_AUTO,
  GST_CL_COMPONENTS_LUMA,
  GST_CL_COMPONENTS_COLOR,
  GST_CL_COMPONENTS_ALL,
} GstCLComponents;

#define GST_TYPE_CL_FILTER (gst_cl_filter_get_type ())
GType gst_cl_filter_get_type (void);

/* The properties of climagefilter that decide the result. */
typedef struct
{
  GstCLFilter filter;
  GstCLComponents components;
  gdouble sigma;
  guint radius;
  gdouble amount;
  gdouble scale;
  gdouble offset;
  gboolean normalize;
  /* Row-major; NULL if there is none. */
  const gdouble *mask;
  guint mask_width;
  guint mask_height;
} GstCLFilterSettings;

/* One plane's work, in the terms of kernels/sampling.cl. */
typedef struct
{
  GstCLStencilKind kind;
  /* The filter file; NULL for a copy. */
  const gchar *source;
  guint taps_x;
  guint taps_y;
  guint keep;
  /* Floats, laid out as Coefficients. */
  GArray *coefficients;
} GstCLPlaneFilter;

/* Fails if @settings cannot run on any frame. */
gboolean gst_cl_filter_check (const GstCLFilterSettings *settings,
    GError **error);

gboolean gst_cl_filter_is_identity (const GstCLFilterSettings *settings);

/* Describes checked @settings on @plane, or on one of its @fields. */
void gst_cl_plane_filter_init (GstCLPlaneFilter *filter,
    const GstCLFilterSettings *settings, const GstVideoInfo *info, guint plane,
    gboolean fields);
void gst_cl_plane_filter_clear (GstCLPlaneFilter *filter);

G_END_DECLS
