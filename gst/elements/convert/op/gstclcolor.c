/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclcolor.h"

#include <math.h>

#include "gst/cl/gstclerror.h"
#include "gstclconvertformat.h"

/* Factors below this are what is left of a zero after inverting a matrix. */
#define NEGLIGIBLE 1e-10

static gdouble
max_code (const GstCLConvertFormat *format)
{
  return (1 << format->info->depth[0]) - 1;
}

/* From R'G'B' to Y', Cb and Cr, or to itself. */
static GstCLAffine
rgb_to_components (const GstCLConvertFormat *format, GstVideoColorMatrix matrix)
{
  gdouble r = 0.299;
  gdouble b = 0.114;

  if (GST_VIDEO_FORMAT_INFO_IS_RGB (format->info))
    return (GstCLAffine){ { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } } };

  /* The matrix RGB only gets here where any other would give the same. */
  gst_video_color_matrix_get_Kr_Kb (matrix, &r, &b);
  const gdouble g = 1 - r - b;
  return (
      GstCLAffine){ { { r, g, b }, { -r / (2 - 2 * b), -g / (2 - 2 * b), 0.5 },
      { 0.5, -g / (2 - 2 * r), -b / (2 - 2 * r) } } };
}

/* From R'G'B' to the codes of each channel. Gray gets two more, for a chroma
 * that is zero at code 0. */
static GstCLAffine
rgb_to_codes (const GstCLConvertFormat *format, GstVideoColorRange range,
    GstVideoColorMatrix matrix)
{
  const gdouble unit = 1 << (format->info->depth[0] - 8);
  const gboolean is_limited = range == GST_VIDEO_COLOR_RANGE_16_235;
  GstCLAffine coding = { { [1] = { 0, 1, 0 }, [2] = { 0, 0, 1 } } };

  for (guint i = 0; i < format->n_colors; i++) {
    const guint component = format->components[i];
    const gboolean is_chroma =
        component > 0 && GST_VIDEO_FORMAT_INFO_IS_YUV (format->info);
    gdouble *row = coding.rows[i];

    row[i] = 0;
    row[component] = !is_limited ? max_code (format)
        : is_chroma              ? 224 * unit
                                 : 219 * unit;
    row[3] = is_chroma ? 128 * unit : is_limited ? 16 * unit : 0;
  }
  return gst_cl_affine_chain (rgb_to_components (format, matrix), coding);
}

/* The kernels mask a sample, but leave it where it is in its word. */
static GstCLAffine
samples_to_rgb (const GstCLConvertFormat *format,
    const GstVideoColorimetry *colorimetry)
{
  GstCLAffine map = gst_cl_affine_invert (
      rgb_to_codes (format, colorimetry->range, colorimetry->matrix));

  for (guint i = 0; i < 3; i++) {
    for (guint j = 0; j < 3; j++)
      map.rows[i][j] *=
          j < format->n_colors ? exp2 (-1.0 * format->info->shift[0]) : 0;
  }
  return map;
}

static void
set_matrix (cl_float to[3][4], GstCLAffine map, gdouble gain)
{
  for (guint i = 0; i < 3; i++) {
    for (guint j = 0; j < 4; j++)
      to[i][j] = fabs (map.rows[i][j]) < NEGLIGIBLE ? 0 : map.rows[i][j] * gain;
  }
}

static gboolean
refuse_colorimetry (const GstCLConvertParams *params,
    const GstCLConvertFrame *frame, const gchar *reason, GError **error)
{
  g_autofree gchar *name =
      gst_video_colorimetry_to_string (&frame->colorimetry);

  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
      "The %s's colorimetry=%s cannot be converted: %s.",
      frame == &params->input ? "input" : "output", name, reason);
  return FALSE;
}

static gboolean
lacks_matrix (const GstCLConvertFrame *frame)
{
  return frame->colorimetry.matrix == GST_VIDEO_COLOR_MATRIX_RGB &&
      GST_VIDEO_FORMAT_INFO_IS_YUV (
          gst_video_format_get_info (frame->layout.format));
}

gboolean
gst_cl_convert_params_convert_light (const GstCLConvertParams *params)
{
  const GstVideoColorimetry *from = &params->input.colorimetry;
  const GstVideoColorimetry *to = &params->output.colorimetry;
  const GstCLTransfer a = gst_cl_transfer_of (from->transfer);
  const GstCLTransfer b = gst_cl_transfer_of (to->transfer);
  const gboolean has_same_curve = from->transfer == to->transfer ||
      (a.curve == GST_CL_CURVE_POWER && a.gamma == b.gamma &&
          a.curve == b.curve);

  return params->is_full &&
      !(has_same_curve &&
          gst_video_color_primaries_is_equivalent (from->primaries,
              to->primaries));
}

static gboolean
check_colorimetry (const GstCLConvertParams *params, GError **error)
{
  const GstCLConvertFrame *frames[] = { &params->input, &params->output };
  const gboolean in_light = gst_cl_convert_params_convert_light (params);

  for (guint i = 0; i < 2; i++) {
    if (lacks_matrix (frames[i]) && (in_light || !lacks_matrix (frames[1 - i])))
      return refuse_colorimetry (params, frames[i],
          "a YUV format needs a YUV matrix. Correct the caps, for example to "
          "colorimetry=bt709",
          error);
    if (in_light &&
        gst_cl_transfer_of (frames[i]->colorimetry.transfer).curve ==
            GST_CL_CURVE_NONE)
      return refuse_colorimetry (params, frames[i],
          "its transfer function is not supported. Use color-mode=matrix to "
          "leave that as it is",
          error);
  }
  return TRUE;
}

static void
set_light (GstCLColorConversion *conversion, const GstCLConvertParams *params)
{
  const GstVideoColorimetry *input = &params->input.colorimetry;
  const GstVideoColorimetry *output = &params->output.colorimetry;
  const GstCLTransfer from = gst_cl_transfer_of (input->transfer);
  const GstCLTransfer to = gst_cl_transfer_of (output->transfer);
  GstCLColorArguments *arguments = &conversion->arguments;

  conversion->curves[0] = from.curve;
  conversion->curves[1] = to.curve;
  conversion->maps_tones = from.peak > to.peak;
  arguments->gammas[0] = from.gamma;
  arguments->gammas[1] = 1 / to.gamma;
  set_matrix (arguments->primaries,
      gst_cl_primaries_map (input->primaries, output->primaries),
      from.peak / to.peak);
  if (conversion->maps_tones)
    gst_cl_fit_tone_curve (from.curve == GST_CL_CURVE_PQ
            ? CLAMP (params->peak, to.peak, from.peak)
            : from.peak,
        to.peak, arguments->tone_range, arguments->tones);
}

static void
set_border (GstCLColorArguments *arguments, const GstCLConvertParams *params,
    GstCLAffine encode)
{
  const GstVideoColorimetry *colorimetry = &params->output.colorimetry;
  const guint32 argb = params->border_color;
  gdouble color[3];

  for (guint i = 0; i < 3; i++)
    color[i] = (argb >> (16 - 8 * i) & 0xff) / 255.0;
  if (gst_cl_transfer_of (colorimetry->transfer).peak > GST_CL_SDR_WHITE)
    gst_cl_srgb_to_hdr (colorimetry, color);
  gst_cl_affine_apply (encode, color);
  for (guint i = 0; i < 3; i++)
    arguments->border[i] = color[i];
}

static void
set_alpha (GstCLColorArguments *arguments, const GstCLConvertFormat *source,
    const GstCLConvertFormat *target, guint8 border_alpha)
{
  const gdouble opaque = max_code (target);
  const gboolean is_kept = source->has_alpha && target->has_alpha;

  arguments->alpha[0] = is_kept ? opaque / max_code (source) : 0;
  arguments->alpha[1] = is_kept ? 0 : opaque;
  arguments->border[GST_CL_ALPHA_CHANNEL] =
      target->has_alpha ? opaque * border_alpha / 255 : opaque;
}

static gboolean
has_floats (const GstCLTensorParams *tensor)
{
  return tensor->type == GST_MATRIX_TYPE_FLOAT32 ||
      tensor->type == GST_MATRIX_TYPE_FLOAT16;
}

static void
set_normalization (GstCLColorArguments *arguments,
    const GstCLTensorParams *tensor)
{
  const gdouble one = has_floats (tensor) ? 1 : 255;

  for (guint i = 0; i < 3; i++) {
    arguments->gains[i] = 1 / tensor->std[i];
    arguments->biases[i] = (0 - one * tensor->mean[i]) / tensor->std[i];
  }
}

/* Returns the number whose addition rounds a resampled value to a fixed number
 * of bits; see snapped() in convert-color.cl. The more the conversion amplifies
 * an error, the more bits are kept. */
static gdouble
get_snap (const GstCLConvertFormat *source, const GstCLConvertFormat *target,
    const GstCLConvertParams *params, gboolean in_light)
{
  const gboolean is_deep =
      target->info->depth[0] > 12 || has_floats (&params->tensor);
  const gint bits = in_light ? 21 : is_deep ? 20 : 18;

  return ldexp (0x1.8p23,
      (gint) (source->info->depth[0] + source->info->shift[0]) - bits);
}

static void
find_needed (GstCLColorConversion *conversion, const GstCLConvertFormat *source,
    const GstCLConvertFormat *target)
{
  for (guint i = 0; i < target->n_colors; i++) {
    for (guint j = 0; j < source->n_colors; j++) {
      if (conversion->curves[0] != GST_CL_CURVE_NONE ||
          conversion->arguments.decode[i][j] != 0)
        conversion->needed[gst_cl_convert_format_grid (target, i)] |= 1U << j;
    }
  }
}

static gboolean
keeps_colors (const GstCLColorConversion *conversion,
    const GstCLConvertFormat *source, const GstCLConvertFormat *target)
{
  const cl_float one = exp2 (-1.0 * source->info->shift[0]);
  gboolean keeps = conversion->curves[0] == GST_CL_CURVE_NONE &&
      source->info->depth[0] == target->info->depth[0];

  for (guint i = 0; i < target->n_colors; i++) {
    for (guint j = 0; j < 4; j++)
      keeps &= conversion->arguments.decode[i][j] == (i == j ? one : 0);
  }
  return keeps;
}

gboolean
gst_cl_color_conversion_init (GstCLColorConversion *conversion,
    const GstCLConvertParams *params, GError **error)
{
  const GstCLConvertFormat source =
      gst_cl_convert_format_of (params->input.layout.format);
  const GstCLConvertFormat target =
      gst_cl_convert_format_of (params->output.layout.format);
  const gboolean in_light = gst_cl_convert_params_convert_light (params);
  GstCLColorArguments *arguments = &conversion->arguments;

  if (!check_colorimetry (params, error))
    return FALSE;

  /* The gray of YUV is its luma, whatever matrix the gray caps imply. */
  const gboolean keeps_luma = target.n_colors == 1 && !in_light &&
      GST_VIDEO_FORMAT_INFO_IS_YUV (source.info);
  const GstCLAffine decode =
      samples_to_rgb (&source, &params->input.colorimetry);
  const gdouble unit = has_floats (&params->tensor) ? 1 / 255.0 : 1;
  const GstCLAffine encode = gst_cl_affine_chain (
      rgb_to_codes (&target, params->output.colorimetry.range,
          (keeps_luma ? &params->input : &params->output)->colorimetry.matrix),
      (GstCLAffine){ { { unit, 0, 0 }, { 0, unit, 0 }, { 0, 0, unit } } });

  *conversion = (GstCLColorConversion){ 0 };
  set_matrix (arguments->decode,
      in_light ? decode : gst_cl_affine_chain (decode, encode), 1);
  set_matrix (arguments->encode, encode, 1);
  if (in_light)
    set_light (conversion, params);
  set_border (arguments, params, encode);
  set_alpha (arguments, &source, &target, params->border_color >> 24);
  if (gst_cl_convert_params_make_tensor (params))
    set_normalization (arguments, &params->tensor);
  arguments->snap = get_snap (&source, &target, params, in_light);
  arguments->max_code = max_code (&target);
  arguments->source_mask =
      ((guint) max_code (&source) << source.info->shift[0]) * 0x10001;
  arguments->target_shift = target.info->shift[0];
  find_needed (conversion, &source, &target);
  conversion->keeps_colors = keeps_colors (conversion, &source, &target);
  return TRUE;
}
