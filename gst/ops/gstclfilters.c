#include "gstclfilters.h"

#include <math.h>

#include "gst/cl/gstcllayout.h"
#include "kernels/gstclsources.h"

/* Indices into the kernels' Coefficients. */
enum
{
  BIAS = 0,
  GAIN = 4,
  WEIGHTS = 8,
};

/* One plane, with an entry for each sample of a quad. */
typedef struct
{
  /* Luma pixels to one of the plane's own. */
  guint step_x;
  guint step_y;
  /* The code of v = 0, and the offset property in codes. */
  gdouble zero[4];
  gdouble offset[4];
} Plane;

typedef struct
{
  GEnumValue value;
  const gchar *source;
  void (*describe) (GstCLPlaneFilter *filter,
      const GstCLFilterSettings *settings, const Plane *plane);
  GstCLStencilKind kind;
  /* On YUV, components=auto means luma. */
  gboolean prefers_luma;
  /* On luma alone, chroma becomes neutral. */
  gboolean finds_edges;
} Definition;

static void
set_coefficient (GstCLPlaneFilter *filter, guint index, gdouble value)
{
  if (index >= filter->coefficients->len)
    g_array_set_size (filter->coefficients, index + 1);
  /* Sums of products with these must stay finite. */
  g_array_index (filter->coefficients, gfloat, index) =
      (gfloat) CLAMP (value, -1e30, 1e30);
}

static gdouble
gaussian_radius (const GstCLFilterSettings *settings)
{
  return settings->radius != 0 ? settings->radius : ceil (3 * settings->sigma);
}

static gdouble
bell (gdouble distance, gdouble sigma)
{
  return exp (-0.5 * (distance / sigma) * (distance / sigma));
}

/* Returns the number of taps. */
static guint
set_gaussian_weights (GstCLPlaneFilter *filter, guint first,
    const GstCLFilterSettings *settings, guint step)
{
  const gint radius = (gint) ceil (gaussian_radius (settings) / step);
  gdouble sum = 0;

  for (gint x = -radius; x <= radius; x++)
    sum += bell ((gdouble) x * step, settings->sigma);
  for (gint x = -radius; x <= radius; x++)
    set_coefficient (filter, first + radius + x,
        bell ((gdouble) x * step, settings->sigma) / sum);
  return 2 * radius + 1;
}

static void
describe_gaussian (GstCLPlaneFilter *filter,
    const GstCLFilterSettings *settings, const Plane *plane)
{
  filter->taps_x =
      set_gaussian_weights (filter, WEIGHTS, settings, plane->step_x);
  filter->taps_y = set_gaussian_weights (filter, WEIGHTS + filter->taps_x,
      settings, plane->step_y);
  set_coefficient (filter, GAIN, settings->amount);
}

static void
describe_gradient (GstCLPlaneFilter *filter,
    const GstCLFilterSettings *settings, const Plane *plane)
{
  filter->taps_x = filter->taps_y = 3;
  set_coefficient (filter, GAIN, settings->scale);
  for (guint i = 0; i < 4; i++)
    set_coefficient (filter, BIAS + i, plane->zero[i] + plane->offset[i]);
}

static void
describe_mask (GstCLPlaneFilter *filter, const GstCLFilterSettings *settings,
    const Plane *plane)
{
  const guint count = settings->mask_width * settings->mask_height;
  gdouble sum = 0;
  gdouble magnitude = 0;
  gdouble factor = settings->scale;

  for (guint i = 0; i < count; i++) {
    sum += settings->mask[i];
    magnitude += fabs (settings->mask[i]);
  }
  if (settings->normalize && fabs (sum) > 1e-6 * magnitude)
    factor /= sum;

  filter->taps_x = settings->mask_width;
  filter->taps_y = settings->mask_height;
  for (guint i = 0; i < count; i++)
    set_coefficient (filter, WEIGHTS + i, factor * settings->mask[i]);
  /* The mask acts on codes, so its response to the zero code is taken off. */
  for (guint i = 0; i < 4; i++)
    set_coefficient (filter, BIAS + i,
        plane->zero[i] * (1 - factor * sum) + plane->offset[i]);
}

static const Definition definitions[] = {
  {
      .value = { GST_CL_FILTER_GAUSSIAN, "Gaussian blur", "gaussian" },
      .kind = GST_CL_STENCIL_SEPARABLE,
      .source = gst_cl_source_filter_gaussian,
      .describe = describe_gaussian,
  },
  {
      .value = { GST_CL_FILTER_SHARPEN, "Unsharp mask", "sharpen" },
      .kind = GST_CL_STENCIL_SEPARABLE,
      .source = gst_cl_source_filter_sharpen,
      .describe = describe_gaussian,
      .prefers_luma = TRUE,
  },
  {
      .value = { GST_CL_FILTER_SOBEL, "Sobel gradient magnitude", "sobel" },
      .kind = GST_CL_STENCIL_WINDOW,
      .source = gst_cl_source_filter_sobel,
      .describe = describe_gradient,
      .prefers_luma = TRUE,
      .finds_edges = TRUE,
  },
  {
      .value = { GST_CL_FILTER_CONVOLVE, "A mask of your own", "convolve" },
      .kind = GST_CL_STENCIL_WINDOW,
      .source = gst_cl_source_filter_convolve,
      .describe = describe_mask,
  },
};

GType
gst_cl_filter_get_type (void)
{
  static GEnumValue values[G_N_ELEMENTS (definitions) + 1];
  static gsize type;

  if (g_once_init_enter (&type)) {
    for (guint i = 0; i < G_N_ELEMENTS (definitions); i++)
      values[i] = definitions[i].value;
    g_once_init_leave (&type, g_enum_register_static ("GstCLFilter", values));
  }
  return type;
}

static const Definition *
definition_of (const GstCLFilterSettings *settings)
{
  const Definition *definition = definitions;

  while (definition->value.value != (gint) settings->filter)
    definition++;
  return definition;
}

static gboolean
check_radius (const GstCLFilterSettings *settings, GError **error)
{
  gchar sigma[G_ASCII_DTOSTR_BUF_SIZE];

  if (gaussian_radius (settings) <= GST_CL_MAX_RADIUS)
    return TRUE;

  if (settings->radius != 0)
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
        "radius=%u is past the limit of %d. Use a smaller one.",
        settings->radius, GST_CL_MAX_RADIUS);
  else
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
        "sigma=%s calls for a radius of three times that, past the limit of "
        "%d. Use a smaller sigma, or set radius.",
        g_ascii_formatd (sigma, sizeof sigma, "%g", settings->sigma),
        GST_CL_MAX_RADIUS);
  return FALSE;
}

gboolean
gst_cl_filter_check (const GstCLFilterSettings *settings, GError **error)
{
  if (definition_of (settings)->describe == describe_mask &&
      settings->mask == NULL) {
    g_set_error_literal (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
        "filter=convolve has no mask. Set mask, as in mask=\"1,2,1;2,4,2;"
        "1,2,1\", or mask-location.");
    return FALSE;
  }
  return check_radius (settings, error);
}

gboolean
gst_cl_filter_is_identity (const GstCLFilterSettings *settings)
{
  return definition_of (settings)->describe == describe_gaussian &&
      settings->sigma == 0;
}

/* The component in sample @lane of each quad, or -1 for padding. */
static gint
component_in_lane (const GstVideoFormatInfo *format, guint plane, guint lane)
{
  for (guint i = 0; i < format->n_components; i++) {
    if (format->plane[i] == plane &&
        lane % format->pixel_stride[i] == format->poffset[i])
      return (gint) i;
  }
  return -1;
}

void
gst_cl_plane_filter_init (GstCLPlaneFilter *filter,
    const GstCLFilterSettings *settings, const GstVideoInfo *info, guint plane,
    gboolean fields)
{
  const Definition *definition = definition_of (settings);
  const gboolean luma_only = settings->components == GST_CL_COMPONENTS_LUMA ||
      (settings->components == GST_CL_COMPONENTS_AUTO &&
          definition->prefers_luma);
  gint zeros[GST_VIDEO_MAX_COMPONENTS];
  gint ranges[GST_VIDEO_MAX_COMPONENTS];
  Plane levels = { 0 };

  *filter = (GstCLPlaneFilter){
    .kind = definition->kind,
    .source = definition->source,
    .coefficients = g_array_new (FALSE, TRUE, sizeof (gfloat)),
  };
  g_array_set_size (filter->coefficients, WEIGHTS);
  gst_video_color_range_offsets (info->colorimetry.range, info->finfo, zeros,
      ranges);

  for (guint lane = 0; lane < 4; lane++) {
    const gint component = component_in_lane (info->finfo, plane, lane);
    const gboolean alpha = component == GST_VIDEO_COMP_A;
    const gboolean chroma =
        GST_VIDEO_INFO_IS_YUV (info) && component > 0 && !alpha;

    if (component < 0 || (chroma && luma_only) ||
        gst_cl_filter_is_identity (settings) ||
        (alpha && settings->components != GST_CL_COMPONENTS_ALL))
      filter->keep |= 1U << lane;
    if (component < 0)
      continue;

    levels.step_x = 1U << info->finfo->w_sub[component];
    levels.step_y = (fields ? 2U : 1U) << info->finfo->h_sub[component];
    levels.zero[lane] = zeros[component];
    if (!alpha && !chroma)
      levels.offset[lane] = settings->offset * ranges[component];
  }

  if (filter->keep != 0xf) {
    definition->describe (filter, settings, &levels);
    return;
  }

  *filter = (GstCLPlaneFilter){
    .kind = GST_CL_STENCIL_COPY,
    .taps_x = 1,
    .taps_y = 1,
    .coefficients = filter->coefficients,
  };
  set_coefficient (filter, GAIN, definition->finds_edges ? 0 : 1);
  for (guint i = 0; definition->finds_edges && i < 4; i++)
    set_coefficient (filter, BIAS + i, levels.zero[i]);
}

void
gst_cl_plane_filter_clear (GstCLPlaneFilter *filter)
{
  g_clear_pointer (&filter->coefficients, g_array_unref);
}
