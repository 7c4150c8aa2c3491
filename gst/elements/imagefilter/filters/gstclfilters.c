/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclfilters.h"

#include <math.h>

#include "gstclsources.h"

#define MAX_RADIUS 512

typedef struct _Definition Definition;

/* The inputs from which one plane's coefficients are computed. */
typedef struct
{
  const Definition *definition;
  const GstCLFilterSettings *settings;
  const GstCLSamplePlane *plane;
  /* The subsampling: luma pixels for each pixel of this plane, in x and y. */
  guint subsampling[2];
  gboolean has_integers;
} PlaneParams;

struct _Definition
{
  const gchar *nick;
  const gchar *blurb;
  /* The properties that the filter uses, besides components. */
  const gchar *const *parameters;
  GstCLFilterCode code;
  void (*describe) (GstCLPlaneFilter *filter, const PlaneParams *params);
  /* 0 stands for MAX_RADIUS. */
  guint max_radius;
  /* A gradient's smoothing weights: that of both outer taps, then the
   * centre's. */
  gdouble smoothing[2];
  /* components=auto includes alpha. */
  gboolean blurs_alpha;
  /* On YUV, components=auto means luma. */
  gboolean prefers_luma;
  /* Like @prefers_luma, and chroma that is not filtered becomes neutral. */
  gboolean finds_edges;
};

static gboolean
has_parameter (const Definition *definition, const gchar *name)
{
  return g_strv_contains (definition->parameters, name);
}

/* Whether a mask gives the window's shape, in place of the radius. */
static gboolean
has_shape (const Definition *definition, const GstCLFilterSettings *settings)
{
  return definition->code.ranks && settings->mask != NULL;
}

static guint
count_shape_taps (const GstCLFilterSettings *settings)
{
  guint count = 0;

  for (guint i = 0; i < settings->mask_width * settings->mask_height; i++)
    count += settings->mask[i] != 0;
  return count;
}

static gboolean
is_full_square (const GstCLFilterSettings *settings)
{
  const guint side = settings->mask_width;

  return side == settings->mask_height && side >= 3 && side % 2 == 1 &&
      count_shape_taps (settings) == side * side;
}

static void
set_coefficient (GstCLPlaneFilter *filter, guint index, gdouble value)
{
  if (index >= filter->coefficients->len)
    g_array_set_size (filter->coefficients, index + 1);
  /* The clamp keeps the kernel's sums of products finite. */
  g_array_index (filter->coefficients, gfloat, index) =
      (gfloat) CLAMP (value, -1e30, 1e30);
}

static void
set_gain (GstCLPlaneFilter *filter, gdouble gain)
{
  for (guint i = 0; i < 4; i++)
    set_coefficient (filter, GST_CL_COEFFICIENT_GAIN + i, gain);
}

/* The filter runs on raw sample values and multiplies flat black by @response.
 * The bias restores the black level, and adds the offset property. */
static void
set_bias (GstCLPlaneFilter *filter, const PlaneParams *params, gdouble response)
{
  const GstCLSamplePlane *plane = params->plane;

  for (guint i = 0; i < 4; i++) {
    const gboolean is_luma_or_rgb = plane->roles[i] == GST_CL_ROLE_LUMA ||
        plane->roles[i] == GST_CL_ROLE_RGB;

    set_coefficient (filter, GST_CL_COEFFICIENT_BIAS + i,
        plane->black[i] * (1 - response) +
            (is_luma_or_rgb ? params->settings->offset * plane->range[i] : 0));
  }
}

static gdouble
get_radius (const Definition *definition, const GstCLFilterSettings *settings)
{
  if (settings->radius != 0)
    return settings->radius;
  return has_parameter (definition, "sigma") ? ceil (3 * settings->sigma) : 1;
}

static void
describe_square (GstCLPlaneFilter *filter, const PlaneParams *params)
{
  const gdouble radius = get_radius (params->definition, params->settings);

  for (guint axis = 0; axis < 2; axis++)
    filter->taps[axis] =
        2 * (guint) ceil (radius / params->subsampling[axis]) + 1;
}

/* An even side is padded with a last row or column of zeros. That centres the
 * anchor, so that reflecting the window does not move it. */
static void
describe_shape (GstCLPlaneFilter *filter, const PlaneParams *params)
{
  const GstCLFilterSettings *settings = params->settings;
  const guint width = settings->mask_width;

  if (settings->mask == NULL) {
    describe_square (filter, params);
    return;
  }
  filter->taps[0] = width | 1;
  filter->taps[1] = settings->mask_height | 1;
  g_array_set_size (filter->coefficients,
      GST_CL_COEFFICIENT_WEIGHTS + filter->taps[0] * filter->taps[1]);
  for (guint i = 0; i < width * settings->mask_height; i++)
    set_coefficient (filter,
        GST_CL_COEFFICIENT_WEIGHTS + i / width * filter->taps[0] + i % width,
        settings->mask[i] != 0);
  set_gain (filter, count_shape_taps (settings));
}

static void
describe_box (GstCLPlaneFilter *filter, const PlaneParams *params)
{
  describe_square (filter, params);
  set_gain (filter, 1.0 / (filter->taps[0] * filter->taps[1]));
}

/* The natural logarithm of the gaussian at a tap. */
static gdouble
log_gaussian (const GstCLPlaneFilter *filter, const PlaneParams *params,
    guint axis, guint tap)
{
  const gint pixels = (gint) tap - (gint) (filter->taps[axis] / 2);
  const gdouble sigmas =
      (gdouble) pixels * params->subsampling[axis] / params->settings->sigma;

  return -0.5 * sigmas * sigmas;
}

static guint
weight_index (const GstCLPlaneFilter *filter, guint axis, guint tap)
{
  return GST_CL_COEFFICIENT_WEIGHTS + axis * filter->taps[0] + tap;
}

static void
describe_gaussian (GstCLPlaneFilter *filter, const PlaneParams *params)
{
  describe_square (filter, params);
  set_gain (filter, params->settings->amount);
  for (guint axis = 0; axis < 2; axis++) {
    gdouble sum = 0;

    filter->sigma[axis] = params->settings->sigma / params->subsampling[axis];
    for (guint i = 0; i < filter->taps[axis]; i++)
      sum += exp (log_gaussian (filter, params, axis, i));
    for (guint i = 0; i < filter->taps[axis]; i++)
      set_coefficient (filter, weight_index (filter, axis, i),
          exp (log_gaussian (filter, params, axis, i)) / sum);
  }
}

static void
describe_bilateral (GstCLPlaneFilter *filter, const PlaneParams *params)
{
  /* At a gain of 16, a difference of one code value has no weight left. More
   * would only magnify the rounding errors of a sampler's values. */
  const gdouble max_gain = params->has_integers ? 16 : G_MAXDOUBLE;

  describe_square (filter, params);
  for (guint axis = 0; axis < 2; axis++) {
    for (guint i = 0; i < filter->taps[axis]; i++)
      set_coefficient (filter, weight_index (filter, axis, i),
          log_gaussian (filter, params, axis, i) / G_LN2);
  }
  for (guint i = 0; i < 4; i++) {
    const gdouble sigma =
        params->settings->sigma_color * params->plane->range[i];

    set_coefficient (filter, GST_CL_COEFFICIENT_GAIN + i,
        MIN (sqrt (0.5 / G_LN2) / MAX (sigma, G_MINDOUBLE), max_gain));
  }
}

static void
describe_edges (GstCLPlaneFilter *filter, const PlaneParams *params)
{
  filter->taps[0] = filter->taps[1] = 3;
  set_gain (filter, params->settings->scale);
  set_bias (filter, params, 0);
}

static void
describe_gradient (GstCLPlaneFilter *filter, const PlaneParams *params)
{
  const gdouble *smoothing = params->definition->smoothing;

  describe_edges (filter, params);
  set_gain (filter, params->settings->scale * smoothing[0]);
  set_coefficient (filter, GST_CL_COEFFICIENT_WEIGHTS,
      smoothing[1] / smoothing[0]);
}

/* Returns the factor on each weight, and sets @sum to the sum of the mask. */
static gdouble
mask_factor (const GstCLFilterSettings *settings, gdouble *sum)
{
  gdouble magnitude = 0;

  *sum = 0;
  for (guint i = 0; i < settings->mask_width * settings->mask_height; i++) {
    *sum += settings->mask[i];
    magnitude += fabs (settings->mask[i]);
  }
  return settings->normalize && fabs (*sum) > 1e-6 * magnitude
      ? settings->scale / *sum
      : settings->scale;
}

static gboolean
check_weights (const GstCLFilterSettings *settings, GError **error)
{
  gdouble sum;
  const gdouble factor = mask_factor (settings, &sum);

  for (guint i = 0; i < settings->mask_width * settings->mask_height; i++) {
    if (!isfinite ((gfloat) (factor * settings->mask[i]))) {
      g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
          "With scale, row %u, column %u of the mask would be infinite as "
          "float32. Use smaller weights.",
          i / settings->mask_width + 1, i % settings->mask_width + 1);
      return FALSE;
    }
  }
  return TRUE;
}

static void
describe_mask (GstCLPlaneFilter *filter, const PlaneParams *params)
{
  const GstCLFilterSettings *settings = params->settings;
  const guint count = settings->mask_width * settings->mask_height;
  gdouble sum;
  const gdouble factor = mask_factor (settings, &sum);

  filter->taps[0] = settings->mask_width;
  filter->taps[1] = settings->mask_height;
  for (guint i = 0; i < count; i++)
    set_coefficient (filter, GST_CL_COEFFICIENT_WEIGHTS + i,
        factor * settings->mask[i]);
  set_bias (filter, params, factor * sum);
}

#define SOURCE(name) gst_cl_source_filter_##name

#define PARAMETERS(...) ((const gchar *const[]){ __VA_ARGS__, NULL })
#define EDGE_PARAMETERS PARAMETERS ("scale", "offset", "border")
#define SHAPE_PARAMETERS PARAMETERS ("radius", "mask", "border")

/* Add new filters at the end: the index is the public value of the enum. */
static const Definition definitions[] = {
  { "gaussian", "Gaussian blur", PARAMETERS ("sigma", "radius", "border"),
      { GST_CL_FILTER_KIND_WEIGHTED, { SOURCE (gaussian) }, .averages = TRUE,
          .blurs = TRUE },
      describe_gaussian, .blurs_alpha = TRUE },
  { "box", "Mean of a square", PARAMETERS ("radius", "border"),
      { GST_CL_FILTER_KIND_UNWEIGHTED, { SOURCE (box) }, .averages = TRUE,
          .blurs = TRUE },
      describe_box, .blurs_alpha = TRUE },
  { "sharpen", "Unsharp mask",
      PARAMETERS ("sigma", "radius", "amount", "border"),
      { GST_CL_FILTER_KIND_WEIGHTED, { SOURCE (sharpen) }, .averages = TRUE },
      describe_gaussian, .prefers_luma = TRUE },
  { "sobel", "Sobel gradient magnitude", EDGE_PARAMETERS,
      { GST_CL_FILTER_KIND_WINDOW, .sources = { SOURCE (gradient) } },
      describe_gradient, .smoothing = { 1, 2 }, .finds_edges = TRUE },
  { "scharr", "Scharr gradient magnitude", EDGE_PARAMETERS,
      { GST_CL_FILTER_KIND_WINDOW, .sources = { SOURCE (gradient) } },
      describe_gradient, .smoothing = { 3, 10 }, .finds_edges = TRUE },
  { "prewitt", "Prewitt gradient magnitude", EDGE_PARAMETERS,
      { GST_CL_FILTER_KIND_WINDOW, .sources = { SOURCE (gradient) } },
      describe_gradient, .smoothing = { 1, 1 }, .finds_edges = TRUE },
  { "roberts", "Roberts cross magnitude", EDGE_PARAMETERS,
      { GST_CL_FILTER_KIND_WINDOW, .sources = { SOURCE (roberts) } },
      describe_edges, .finds_edges = TRUE },
  { "laplacian", "Absolute value of the Laplacian", EDGE_PARAMETERS,
      { GST_CL_FILTER_KIND_WINDOW, .sources = { SOURCE (laplacian) } },
      describe_edges, .finds_edges = TRUE },
  { "convolve", "A mask of your own",
      PARAMETERS ("mask", "normalize", "scale", "offset", "border"),
      { GST_CL_FILTER_KIND_WINDOW, { SOURCE (convolve) },
          .columns_source = SOURCE (convolve_columns), .convolves = TRUE },
      .describe = describe_mask },
  { "median", "Median of a square or a mask's shape", SHAPE_PARAMETERS,
      { GST_CL_FILTER_KIND_WINDOW, { SOURCE (median) }, .ranks = TRUE,
          .finds_median = TRUE },
      describe_shape, .max_radius = 15 },
  { "erode", "Minimum of a square or a mask's shape", SHAPE_PARAMETERS,
      { GST_CL_FILTER_KIND_UNWEIGHTED, { SOURCE (erode) }, .ranks = TRUE },
      describe_shape, .prefers_luma = TRUE },
  { "dilate", "Maximum of a square or a mask's shape", SHAPE_PARAMETERS,
      { GST_CL_FILTER_KIND_UNWEIGHTED, { SOURCE (dilate) }, .ranks = TRUE },
      describe_shape, .prefers_luma = TRUE },
  { "open", "Erode, then dilate", SHAPE_PARAMETERS,
      { GST_CL_FILTER_KIND_UNWEIGHTED, { SOURCE (erode), SOURCE (dilate) },
          .ranks = TRUE },
      describe_shape, .prefers_luma = TRUE },
  { "close", "Dilate, then erode", SHAPE_PARAMETERS,
      { GST_CL_FILTER_KIND_UNWEIGHTED, { SOURCE (dilate), SOURCE (erode) },
          .ranks = TRUE },
      describe_shape, .prefers_luma = TRUE },
  { "bilateral", "Blur that keeps edges",
      PARAMETERS ("sigma", "sigma-color", "radius", "border"),
      { GST_CL_FILTER_KIND_COLUMNS, { SOURCE (bilateral) }, .averages = TRUE },
      describe_bilateral, .max_radius = 32 },
  { "pixelate", "Means of blocks", PARAMETERS ("block-size"),
      { GST_CL_FILTER_KIND_BLOCKS, { SOURCE (pixelate) }, .averages = TRUE },
      .blurs_alpha = TRUE },
};

GType
gst_cl_filter_get_type (void)
{
  static GEnumValue values[G_N_ELEMENTS (definitions) + 1];
  static gsize type;

  if (g_once_init_enter (&type)) {
    for (guint i = 0; i < G_N_ELEMENTS (definitions); i++)
      values[i] =
          (GEnumValue){ (gint) i, definitions[i].blurb, definitions[i].nick };
    g_once_init_leave (&type, g_enum_register_static ("GstCLFilter", values));
  }
  return type;
}

GstCLFilterCode
gst_cl_filter_get_code (const GstCLFilterSettings *settings)
{
  const Definition *definition = &definitions[settings->filter];
  GstCLFilterCode code = definition->code;

  if (has_shape (definition, settings) && !is_full_square (settings)) {
    if (code.kind == GST_CL_FILTER_KIND_UNWEIGHTED)
      code.shape_source = SOURCE (shape);
    code.kind = GST_CL_FILTER_KIND_WINDOW;
    code.is_shaped = TRUE;
  }
  return code;
}

const gchar *
gst_cl_filter_get_nick (GstCLFilter filter)
{
  return definitions[filter].nick;
}

gboolean
gst_cl_filter_uses (const GstCLFilterSettings *settings, const gchar *parameter)
{
  const Definition *definition = &definitions[settings->filter];

  return has_parameter (definition, parameter) &&
      !(has_shape (definition, settings) && g_str_equal (parameter, "radius"));
}

static gboolean
check_shape (const GstCLFilterSettings *settings, guint max_side,
    GError **error)
{
  const gchar *nick = gst_cl_filter_get_nick (settings->filter);

  if (count_shape_taps (settings) == 0)
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
        "The mask has only zeros, and filter=%s uses its non-zero entries as "
        "the shape.",
        nick);
  else if (MAX (settings->mask_width, settings->mask_height) > max_side)
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
        "The mask is %ux%u, past the limit of %ux%u for filter=%s. Use a "
        "smaller one.",
        settings->mask_height, settings->mask_width, max_side, max_side, nick);
  else
    return TRUE;
  return FALSE;
}

gboolean
gst_cl_filter_check (const GstCLFilterSettings *settings, GError **error)
{
  const Definition *definition = &definitions[settings->filter];
  const guint limit =
      definition->max_radius != 0 ? definition->max_radius : MAX_RADIUS;
  gchar sigma[G_ASCII_DTOSTR_BUF_SIZE];

  if (has_shape (definition, settings))
    return check_shape (settings, 2 * limit + 1, error);
  if (definition->describe == describe_mask && settings->mask == NULL)
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
        "filter=%s has no mask. Set mask, as in mask=\"1,2,1;2,4,2;1,2,1\", or "
        "mask-location.",
        definition->nick);
  else if (settings->radius > limit)
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
        "radius=%u is past the limit of %u for filter=%s. Use a smaller one.",
        settings->radius, limit, definition->nick);
  else if (get_radius (definition, settings) > limit)
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
        "sigma=%s calls for a radius of three times that, past the limit of "
        "%u for filter=%s. Use a smaller sigma, or set radius.",
        g_ascii_formatd (sigma, sizeof sigma, "%g", settings->sigma), limit,
        definition->nick);
  else
    return definition->describe != describe_mask ||
        check_weights (settings, error);
  return FALSE;
}

gboolean
gst_cl_filter_is_identity (const GstCLFilterSettings *settings)
{
  return gst_cl_filter_uses (settings, "sigma") && settings->sigma == 0;
}

static gboolean
is_filtered (const GstCLFilterSettings *settings, GstCLComponentRole role)
{
  const Definition *definition = &definitions[settings->filter];

  if (role == GST_CL_ROLE_PADDING || gst_cl_filter_is_identity (settings))
    return FALSE;
  if (role == GST_CL_ROLE_ALPHA)
    return settings->components == GST_CL_COMPONENTS_ALL ||
        (settings->components == GST_CL_COMPONENTS_AUTO &&
            definition->blurs_alpha);
  if (role == GST_CL_ROLE_CHROMA &&
      settings->components == GST_CL_COMPONENTS_AUTO)
    return !definition->prefers_luma && !definition->finds_edges;
  return role != GST_CL_ROLE_CHROMA ||
      settings->components != GST_CL_COMPONENTS_LUMA;
}

void
gst_cl_plane_filter_init (GstCLPlaneFilter *filter,
    const GstCLFilterSettings *settings, const GstCLSampleLayout *sample_layout,
    guint plane)
{
  const PlaneParams params = {
    .definition = &definitions[settings->filter],
    .settings = settings,
    .plane = &sample_layout->planes[plane],
    .has_integers = sample_layout->format.bits < 32,
    .subsampling = { 1U << gst_cl_sample_layout_field_shift (sample_layout,
                         plane, 0),
        1U << gst_cl_sample_layout_field_shift (sample_layout, plane, 1) },
  };

  *filter = (GstCLPlaneFilter){
    .taps = { 1, 1 },
    .coefficients = g_array_new (FALSE, TRUE, sizeof (gfloat)),
  };
  g_array_set_size (filter->coefficients, GST_CL_COEFFICIENT_WEIGHTS);

  for (guint i = 0; i < 4; i++) {
    const GstCLComponentRole role = params.plane->roles[i];

    set_coefficient (filter, GST_CL_COEFFICIENT_BLACK + i,
        params.plane->black[i]);
    if (is_filtered (settings, role))
      filter->rgb |= (guint) (role == GST_CL_ROLE_RGB) << i;
    else if (role == GST_CL_ROLE_CHROMA && params.definition->finds_edges)
      filter->neutral |= 1U << i;
    else
      filter->keep |= 1U << i;
  }

  if (!gst_cl_plane_filter_is_idle (filter) &&
      params.definition->describe != NULL)
    params.definition->describe (filter, &params);
}

void
gst_cl_plane_filter_clear (GstCLPlaneFilter *filter)
{
  g_clear_pointer (&filter->coefficients, g_array_unref);
}
