/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "colorreference.h"

#include <math.h>

/* In cd/m². */
#define SDR_WHITE 203.0
#define HLG_PEAK 1000.0
#define PQ_PEAK 10000.0

/* After a change of primaries, a channel under this share of the brightest one
 * may be off by LIGHT_ERROR of that. In 8 bits, it must not show. */
#define NEARLY_ZERO 0.02
#define LIGHT_ERROR 1e-5

#define PQ GST_VIDEO_TRANSFER_SMPTE2084
#define HLG GST_VIDEO_TRANSFER_ARIB_STD_B67

/* Ranges and matrices. */

static void
get_range (const Encoding *encoding, guint component, gdouble *zero,
    gdouble *span)
{
  const guint depth = encoding->format->depth[0];
  const gboolean is_chroma =
      component > 0 && GST_VIDEO_FORMAT_INFO_IS_YUV (encoding->format);

  if (encoding->colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255) {
    *zero = is_chroma ? 1 << (depth - 1) : 0;
    *span = (1 << depth) - 1;
  } else {
    *zero = (is_chroma ? 128 : 16) << (depth - 8);
    *span = (is_chroma ? 224 : 219) << (depth - 8);
  }
}

/* Kr and Kb, from ITU-T H.273. */
static const gdouble luma_weights[][2] = {
  /* Between two YUV formats, where any weights give the identity. */
  [GST_VIDEO_COLOR_MATRIX_RGB] = { 0.25, 0.25 },
  [GST_VIDEO_COLOR_MATRIX_FCC] = { 0.30, 0.11 },
  [GST_VIDEO_COLOR_MATRIX_BT709] = { 0.2126, 0.0722 },
  [GST_VIDEO_COLOR_MATRIX_BT601] = { 0.299, 0.114 },
  [GST_VIDEO_COLOR_MATRIX_SMPTE240M] = { 0.212, 0.087 },
  [GST_VIDEO_COLOR_MATRIX_BT2020] = { 0.2627, 0.0593 },
};

static gdouble
luma_of (GstVideoColorMatrix matrix, const gdouble rgb[3])
{
  const gdouble kr = luma_weights[matrix][0];
  const gdouble kb = luma_weights[matrix][1];

  return kr * rgb[0] + (1 - kr - kb) * rgb[1] + kb * rgb[2];
}

static void
decode (const Encoding *encoding, const gdouble codes[3], gdouble rgb[3])
{
  for (guint i = 0; i < 3; i++) {
    gdouble zero;
    gdouble span;

    get_range (encoding, i, &zero, &span);
    rgb[i] = (codes[encoding->format->n_components > 1 ? i : 0] - zero) / span;
  }
  if (!GST_VIDEO_FORMAT_INFO_IS_YUV (encoding->format))
    return;

  const gdouble kr = luma_weights[encoding->colorimetry.matrix][0];
  const gdouble kb = luma_weights[encoding->colorimetry.matrix][1];
  const gdouble luma = rgb[0];
  const gdouble blue = luma + 2 * (1 - kb) * rgb[1];
  const gdouble red = luma + 2 * (1 - kr) * rgb[2];

  rgb[0] = red;
  rgb[1] = (luma - kr * red - kb * blue) / (1 - kr - kb);
  rgb[2] = blue;
}

static void
encode (const Encoding *encoding, const gdouble rgb[3], gdouble codes[3])
{
  const GstVideoColorMatrix matrix = encoding->colorimetry.matrix;

  memcpy (codes, rgb, 3 * sizeof *rgb);
  if (!GST_VIDEO_FORMAT_INFO_IS_RGB (encoding->format)) {
    codes[0] = luma_of (matrix, rgb);
    codes[1] = (rgb[2] - codes[0]) / (2 * (1 - luma_weights[matrix][1]));
    codes[2] = (rgb[0] - codes[0]) / (2 * (1 - luma_weights[matrix][0]));
  }
  for (guint i = 0; i < 3; i++) {
    gdouble zero;
    gdouble span;

    get_range (encoding, i, &zero, &span);
    codes[i] = zero + span * codes[i];
  }
}

/* Transfer functions. */

/* SMPTE ST 2084. */
#define PQ_M1 (2610.0 / 16384)
#define PQ_M2 (2523.0 / 4096 * 128)
#define PQ_C1 (3424.0 / 4096)
#define PQ_C2 (2413.0 / 4096 * 32)
#define PQ_C3 (2392.0 / 4096 * 32)

static gdouble
pq_to_light (gdouble signal)
{
  const gdouble root = pow (signal, 1 / PQ_M2);

  return PQ_PEAK *
      pow (fmax (root - PQ_C1, 0) / (PQ_C2 - PQ_C3 * root), 1 / PQ_M1);
}

static gdouble
pq_from_light (gdouble light)
{
  const gdouble power = pow (light / PQ_PEAK, PQ_M1);

  return pow ((PQ_C1 + PQ_C2 * power) / (1 + PQ_C3 * power), PQ_M2);
}

/* ITU-R BT.2100. */
#define HLG_A 0.17883277
#define HLG_B (1 - 4 * HLG_A)
#define HLG_C (0.5 - HLG_A * log (4 * HLG_A))
#define HLG_GAMMA 1.2

static void
hlg_to_light (gdouble rgb[3])
{
  for (guint i = 0; i < 3; i++)
    rgb[i] = rgb[i] <= 0.5 ? rgb[i] * rgb[i] / 3
                           : (exp ((rgb[i] - HLG_C) / HLG_A) + HLG_B) / 12;

  const gdouble scene = luma_of (GST_VIDEO_COLOR_MATRIX_BT2020, rgb);
  for (guint i = 0; i < 3; i++)
    rgb[i] *= HLG_PEAK * pow (scene, HLG_GAMMA - 1);
}

static void
hlg_from_light (gdouble rgb[3])
{
  const gdouble shown = luma_of (GST_VIDEO_COLOR_MATRIX_BT2020, rgb) / HLG_PEAK;

  for (guint i = 0; i < 3 && shown > 0; i++) {
    const gdouble scene =
        rgb[i] / HLG_PEAK * pow (shown, (1 - HLG_GAMMA) / HLG_GAMMA);

    rgb[i] = scene <= 1.0 / 12 ? sqrt (3 * scene)
                               : HLG_A * log (12 * scene - HLG_B) + HLG_C;
  }
}

/* Returns 0 for a curve that is no pure power. */
static gdouble
exponent_of (GstVideoTransferFunction transfer)
{
  switch (transfer) {
    case GST_VIDEO_TRANSFER_GAMMA10:
      return 1;
    case GST_VIDEO_TRANSFER_GAMMA18:
      return 1.8;
    case GST_VIDEO_TRANSFER_GAMMA20:
      return 2;
    case GST_VIDEO_TRANSFER_GAMMA22:
      return 2.2;
    case GST_VIDEO_TRANSFER_GAMMA28:
      return 2.8;
    case GST_VIDEO_TRANSFER_ADOBERGB:
      return 563.0 / 256;
    case GST_VIDEO_TRANSFER_BT601:
    case GST_VIDEO_TRANSFER_BT709:
    case GST_VIDEO_TRANSFER_BT2020_10:
    case GST_VIDEO_TRANSFER_BT2020_12:
    case GST_VIDEO_TRANSFER_SMPTE240M:
      return 2.4;
    default:
      return 0;
  }
}

static void
to_light (GstVideoTransferFunction transfer, gdouble rgb[3])
{
  for (guint i = 0; i < 3; i++) {
    const gdouble signal = CLAMP (rgb[i], 0, 1);

    if (transfer == HLG)
      rgb[i] = signal;
    else if (transfer == PQ)
      rgb[i] = pq_to_light (signal);
    else if (transfer != GST_VIDEO_TRANSFER_SRGB)
      rgb[i] = SDR_WHITE * pow (signal, exponent_of (transfer));
    else if (signal <= 0.04045)
      rgb[i] = SDR_WHITE * signal / 12.92;
    else
      rgb[i] = SDR_WHITE * pow ((signal + 0.055) / 1.055, 2.4);
  }
  if (transfer == HLG)
    hlg_to_light (rgb);
}

static void
from_light (GstVideoTransferFunction transfer, gdouble rgb[3])
{
  if (transfer == HLG)
    hlg_from_light (rgb);
  for (guint i = 0; i < 3; i++) {
    const gdouble relative = rgb[i] / SDR_WHITE;

    if (transfer == PQ)
      rgb[i] = pq_from_light (rgb[i]);
    else if (transfer == GST_VIDEO_TRANSFER_SRGB)
      rgb[i] = relative <= 0.0031308 ? 12.92 * relative
                                     : 1.055 * pow (relative, 1 / 2.4) - 0.055;
    else if (transfer != HLG)
      rgb[i] = pow (relative, 1 / exponent_of (transfer));
    rgb[i] = CLAMP (rgb[i], 0, 1);
  }
}

/* The EETF of ITU-R BT.2390, with black at 0. */
static gdouble
map_tone (gdouble light, gdouble source_peak, gdouble target_peak)
{
  if (source_peak <= target_peak)
    return fmin (light, target_peak);

  const gdouble top = pq_from_light (source_peak);
  const gdouble limit = pq_from_light (target_peak) / top;
  const gdouble knee = 1.5 * limit - 0.5;
  const gdouble signal = fmin (pq_from_light (light) / top, 1);
  const gdouble t = (signal - knee) / (1 - knee);

  if (signal <= knee)
    return light;
  return pq_to_light (top *
      ((2 * t * t * t - 3 * t * t + 1) * knee +
          (t * t * t - 2 * t * t + t) * (1 - knee) +
          (-2 * t * t * t + 3 * t * t) * limit));
}

/* Primaries. */

#define D65 0.3127, 0.3290
#define ILLUMINANT_C 0.310, 0.316

/* x and y of red, green, blue and white, from ITU-T H.273 and Adobe. */
static const gdouble chromaticities[][8] = {
  [GST_VIDEO_COLOR_PRIMARIES_BT709] = { .64, .33, .30, .60, .15, .06, D65 },
  [GST_VIDEO_COLOR_PRIMARIES_BT470M] = { .67, .33, .21, .71, .14, .08,
      ILLUMINANT_C },
  [GST_VIDEO_COLOR_PRIMARIES_BT470BG] = { .64, .33, .29, .60, .15, .06, D65 },
  [GST_VIDEO_COLOR_PRIMARIES_SMPTE170M] = { .63, .34, .31, .595, .155, .07,
      D65 },
  [GST_VIDEO_COLOR_PRIMARIES_SMPTE240M] = { .63, .34, .31, .595, .155, .07,
      D65 },
  [GST_VIDEO_COLOR_PRIMARIES_FILM] = { .681, .319, .243, .692, .145, .049,
      ILLUMINANT_C },
  [GST_VIDEO_COLOR_PRIMARIES_BT2020] = { .708, .292, .17, .797, .131, .046,
      D65 },
  [GST_VIDEO_COLOR_PRIMARIES_ADOBERGB] = { .64, .33, .21, .71, .15, .06, D65 },
  [GST_VIDEO_COLOR_PRIMARIES_SMPTEST428] = { 1, 0, 0, 1, 0, 0, 1.0 / 3,
      1.0 / 3 },
  [GST_VIDEO_COLOR_PRIMARIES_SMPTERP431] = { .68, .32, .265, .69, .15, .06,
      .314, .351 },
  [GST_VIDEO_COLOR_PRIMARIES_SMPTEEG432] = { .68, .32, .265, .69, .15, .06,
      D65 },
  [GST_VIDEO_COLOR_PRIMARIES_EBU3213] = { .63, .34, .295, .605, .155, .077,
      D65 },
};

typedef struct
{
  gdouble at[3];
} Vector;

typedef struct
{
  Vector columns[3];
} Matrix;

static const Matrix bradford = { { { { 0.8951, -0.7502, 0.0389 } },
    { { 0.2664, 1.7135, -0.0685 } }, { { -0.1614, 0.0367, 1.0296 } } } };

static Vector
multiply (Matrix matrix, Vector vector)
{
  Vector product = { { 0 } };

  for (guint i = 0; i < 9; i++)
    product.at[i % 3] += matrix.columns[i / 3].at[i % 3] * vector.at[i / 3];
  return product;
}

static gdouble
determinant (Matrix matrix)
{
  const Vector *columns = matrix.columns;
  gdouble sum = 0;

  for (guint i = 0; i < 3; i++)
    sum += columns[0].at[i] *
        (columns[1].at[(i + 1) % 3] * columns[2].at[(i + 2) % 3] -
            columns[1].at[(i + 2) % 3] * columns[2].at[(i + 1) % 3]);
  return sum;
}

/* By Cramer's rule. */
static Vector
solve (Matrix matrix, Vector product)
{
  Vector solution;

  for (guint i = 0; i < 3; i++) {
    Matrix replaced = matrix;

    replaced.columns[i] = product;
    solution.at[i] = determinant (replaced) / determinant (matrix);
  }
  return solution;
}

static Vector
white_of (const gdouble xy[8])
{
  return (Vector){ { xy[6] / xy[7], 1, (1 - xy[6] - xy[7]) / xy[7] } };
}

static Matrix
rgb_to_xyz (const gdouble xy[8])
{
  Matrix matrix;

  for (gsize i = 0; i < 3; i++)
    matrix.columns[i] =
        (Vector){ { xy[2 * i], xy[2 * i + 1], 1 - xy[2 * i] - xy[2 * i + 1] } };

  const Vector amounts = solve (matrix, white_of (xy));
  for (guint i = 0; i < 9; i++)
    matrix.columns[i / 3].at[i % 3] *= amounts.at[i / 3];
  return matrix;
}

static void
set_gamut (ColorConversion *conversion)
{
  const gdouble *from = chromaticities[conversion->from.colorimetry.primaries];
  const gdouble *to = chromaticities[conversion->to.colorimetry.primaries];
  const Vector old_white = multiply (bradford, white_of (from));
  const Vector new_white = multiply (bradford, white_of (to));

  for (guint i = 0; i < 8; i++)
    conversion->converts_primaries |= from[i] != to[i];
  for (guint column = 0; column < 3; column++) {
    Vector cones = multiply (bradford, rgb_to_xyz (from).columns[column]);

    for (guint i = 0; i < 3; i++)
      cones.at[i] *= new_white.at[i] / old_white.at[i];

    const Vector rgb = solve (rgb_to_xyz (to), solve (bradford, cones));
    for (guint row = 0; row < 3; row++)
      conversion->gamut[row][column] =
          conversion->converts_primaries ? rgb.at[row] : row == column;
  }
}

/* Reading the caps. */

/* gst_video_info_from_caps() would drop the known members of a colorimetry
 * whose matrix is unknown. */
static Encoding
encoding_of (const GstCaps *caps)
{
  const gchar *text =
      gst_structure_get_string (gst_caps_get_structure (caps, 0),
          "colorimetry");
  GstVideoColorimetry given = { 0 };
  GstVideoInfo info;
  GstVideoInfo usual;

  gst_video_info_from_caps (&info, caps);
  gst_video_info_set_format (&usual, info.finfo->format, info.width,
      info.height);
  if (GST_VIDEO_INFO_IS_GRAY (&info))
    usual.colorimetry = (GstVideoColorimetry){ GST_VIDEO_COLOR_RANGE_0_255,
      GST_VIDEO_COLOR_MATRIX_BT601, GST_VIDEO_TRANSFER_SRGB,
      GST_VIDEO_COLOR_PRIMARIES_BT709 };
  if (text != NULL)
    gst_video_colorimetry_from_string (&given, text);
  if (GST_VIDEO_INFO_IS_GRAY (&info) &&
      given.matrix == GST_VIDEO_COLOR_MATRIX_RGB)
    given.matrix = GST_VIDEO_COLOR_MATRIX_UNKNOWN;

#define MEMBER(name) (given.name != 0 ? given.name : usual.colorimetry.name)
  return (Encoding){ info.finfo,
    { MEMBER (range), MEMBER (matrix), MEMBER (transfer),
        MEMBER (primaries) } };
#undef MEMBER
}

static gdouble
pq_peak_of (const GstCaps *caps)
{
  GstVideoContentLightLevel level;
  GstVideoMasteringDisplayInfo display;

  if (gst_video_content_light_level_from_caps (&level, caps) &&
      level.max_content_light_level > 0)
    return fmin (level.max_content_light_level, PQ_PEAK);
  if (gst_video_mastering_display_info_from_caps (&display, caps) &&
      display.max_display_mastering_luminance > 0)
    return fmin (display.max_display_mastering_luminance / 1e4, PQ_PEAK);
  return 1000;
}

static gboolean
is_hdr (GstVideoTransferFunction transfer)
{
  return transfer == PQ || transfer == HLG;
}

static gboolean
is_wide (const Encoding *encoding)
{
  return encoding->colorimetry.primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020;
}

ColorConversion
describe_color_conversion (const GstCaps *input, const GstCaps *output,
    const gchar *color_mode)
{
  ColorConversion conversion = { .from = encoding_of (input),
    .to = encoding_of (output) };
  const GstVideoTransferFunction from = conversion.from.colorimetry.transfer;
  const GstVideoTransferFunction to = conversion.to.colorimetry.transfer;
  const gboolean has_one_curve = from == to ||
      (exponent_of (from) > 0 && exponent_of (from) == exponent_of (to));
  const gboolean is_full = g_str_equal (color_mode, "auto")
      ? (from != to && (is_hdr (from) || is_hdr (to))) ||
          is_wide (&conversion.from) != is_wide (&conversion.to)
      : g_str_equal (color_mode, "full");

  set_gamut (&conversion);
  conversion.converts_light =
      is_full && (!has_one_curve || conversion.converts_primaries);
  if (is_hdr (from) && to != PQ && to != from) {
    conversion.source_peak = from == HLG ? HLG_PEAK : pq_peak_of (input);
    conversion.target_peak = to == HLG ? HLG_PEAK : SDR_WHITE;
  }
  if (GST_VIDEO_FORMAT_INFO_IS_GRAY (conversion.to.format) &&
      GST_VIDEO_FORMAT_INFO_IS_YUV (conversion.from.format) &&
      !conversion.converts_light)
    conversion.to.colorimetry.matrix = conversion.from.colorimetry.matrix;
  return conversion;
}

/* The whole conversion. */

static gdouble
brightest_of (const gdouble rgb[3])
{
  return fmax (fmax (rgb[0], rgb[1]), fmax (rgb[2], 0));
}

/* @light is in the output's primaries. */
static void
encode_light (const ColorConversion *conversion, Vector light, gdouble codes[3])
{
  const gdouble brightest = brightest_of (light.at);
  const gdouble gain = conversion->target_peak > 0 && brightest > 0
      ? map_tone (brightest, conversion->source_peak, conversion->target_peak) /
          brightest
      : 1;

  for (guint i = 0; i < 3; i++)
    light.at[i] = fmax (light.at[i], 0) * gain;
  from_light (conversion->to.colorimetry.transfer, light.at);
  encode (&conversion->to, light.at, codes);
}

static void
widen (ColorBounds *bounds, const gdouble codes[3])
{
  for (guint i = 0; i < 3; i++) {
    bounds->low[i] = fmin (bounds->low[i], codes[i]);
    bounds->high[i] = fmax (bounds->high[i], codes[i]);
  }
}

static void
widen_near_zero (const ColorConversion *conversion, Vector light,
    ColorBounds *bounds)
{
  const gdouble brightest = brightest_of (light.at);
  guint uncertain = 0;

  for (guint i = 0; i < 3; i++)
    uncertain |= (fabs (light.at[i]) < NEARLY_ZERO * brightest) << i;
  for (guint corner = 0; corner < 8 && uncertain != 0; corner++) {
    Vector moved = light;
    gdouble codes[3];

    if ((corner & ~uncertain) != 0)
      continue;
    for (guint i = 0; i < 3; i++) {
      if (uncertain >> i & 1)
        moved.at[i] += (corner >> i & 1 ? 1 : -1) * LIGHT_ERROR * brightest;
    }
    encode_light (conversion, moved, codes);
    widen (bounds, codes);
  }
}

void
convert_color (const ColorConversion *conversion, const gdouble codes[3],
    gdouble result[3], ColorBounds *bounds)
{
  Vector light = { { 0 } };
  gdouble rgb[3];

  decode (&conversion->from, codes, rgb);
  if (conversion->converts_light) {
    to_light (conversion->from.colorimetry.transfer, rgb);
    for (guint i = 0; i < 9; i++)
      light.at[i / 3] += conversion->gamut[i / 3][i % 3] * rgb[i % 3];
    encode_light (conversion, light, result);
    if (conversion->converts_primaries && conversion->to.format->depth[0] > 8)
      widen_near_zero (conversion, light, bounds);
  } else {
    encode (&conversion->to, rgb, result);
  }
  widen (bounds, result);
}

void
convert_border_color (const Encoding *to, guint32 argb, gdouble result[3])
{
  const gdouble codes[] = { argb >> 16 & 255, argb >> 8 & 255, argb & 255 };
  ColorBounds unused = { { 0 }, { 0 } };
  ColorConversion conversion = {
    .from = { gst_video_format_get_info (GST_VIDEO_FORMAT_RGB),
        { GST_VIDEO_COLOR_RANGE_0_255, GST_VIDEO_COLOR_MATRIX_RGB,
            GST_VIDEO_TRANSFER_SRGB, GST_VIDEO_COLOR_PRIMARIES_BT709 } },
    .to = *to,
    .converts_light = is_hdr (to->colorimetry.transfer),
  };

  set_gamut (&conversion);
  convert_color (&conversion, codes, result, &unused);
}
