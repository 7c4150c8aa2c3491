/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcllight.h"

#include <math.h>

#define PQ_PEAK 10000.0
#define HLG_PEAK 1000.0

#define PQ_M1 (2610 / 16384.0)
#define PQ_M2 (2523 / 32.0)
#define PQ_C1 (3424 / 4096.0)
#define PQ_C2 (2413 / 128.0)
#define PQ_C3 (2392 / 128.0)

GstCLTransfer
gst_cl_transfer_of (GstVideoTransferFunction function)
{
  /* Cameras' curves are displayed by BT.1886, a power of 2.4. */
  static const gdouble gammas[] = {
    [GST_VIDEO_TRANSFER_GAMMA10] = 1.0,
    [GST_VIDEO_TRANSFER_GAMMA18] = 1.8,
    [GST_VIDEO_TRANSFER_GAMMA20] = 2.0,
    [GST_VIDEO_TRANSFER_GAMMA22] = 2.2,
    [GST_VIDEO_TRANSFER_GAMMA28] = 2.8,
    [GST_VIDEO_TRANSFER_ADOBERGB] = 563 / 256.0,
    [GST_VIDEO_TRANSFER_BT601] = 2.4,
    [GST_VIDEO_TRANSFER_BT709] = 2.4,
    [GST_VIDEO_TRANSFER_SMPTE240M] = 2.4,
    [GST_VIDEO_TRANSFER_BT2020_10] = 2.4,
    [GST_VIDEO_TRANSFER_BT2020_12] = 2.4,
  };

  if (function == GST_VIDEO_TRANSFER_SMPTE2084)
    return (GstCLTransfer){ GST_CL_CURVE_PQ, 1, PQ_PEAK };
  if (function == GST_VIDEO_TRANSFER_ARIB_STD_B67)
    return (GstCLTransfer){ GST_CL_CURVE_HLG, 1, HLG_PEAK };
  if (function == GST_VIDEO_TRANSFER_SRGB)
    return (GstCLTransfer){ GST_CL_CURVE_SRGB, 1, GST_CL_SDR_WHITE };
  if (function < G_N_ELEMENTS (gammas) && gammas[function] != 0)
    return (GstCLTransfer){ GST_CL_CURVE_POWER, gammas[function],
      GST_CL_SDR_WHITE };
  return (GstCLTransfer){ .curve = GST_CL_CURVE_NONE };
}

GstCLAffine
gst_cl_affine_chain (GstCLAffine first, GstCLAffine second)
{
  GstCLAffine both = { 0 };

  for (guint i = 0; i < 3; i++) {
    both.rows[i][3] = second.rows[i][3];
    for (guint j = 0; j < 4; j++) {
      for (guint k = 0; k < 3; k++)
        both.rows[i][j] += second.rows[i][k] * first.rows[k][j];
    }
  }
  return both;
}

static gdouble
cofactor (const GstCLAffine *map, guint row, guint column)
{
  const gdouble *a = map->rows[(row + 1) % 3];
  const gdouble *b = map->rows[(row + 2) % 3];

  return a[(column + 1) % 3] * b[(column + 2) % 3] -
      a[(column + 2) % 3] * b[(column + 1) % 3];
}

GstCLAffine
gst_cl_affine_invert (GstCLAffine map)
{
  GstCLAffine inverse = { 0 };
  gdouble determinant = 0;

  for (guint j = 0; j < 3; j++)
    determinant += map.rows[0][j] * cofactor (&map, 0, j);
  for (guint i = 0; i < 3; i++) {
    for (guint j = 0; j < 3; j++) {
      inverse.rows[i][j] = cofactor (&map, j, i) / determinant;
      inverse.rows[i][3] -= inverse.rows[i][j] * map.rows[j][3];
    }
  }
  return inverse;
}

void
gst_cl_affine_apply (GstCLAffine map, gdouble values[3])
{
  const gdouble given[3] = { values[0], values[1], values[2] };

  for (guint i = 0; i < 3; i++)
    values[i] = map.rows[i][0] * given[0] + map.rows[i][1] * given[1] +
        map.rows[i][2] * given[2] + map.rows[i][3];
}

/* GStreamer gives the whites D65 and C more digits than ITU-T H.273 does, which
 * is a difference of several codes at 16 bits. */
static GstVideoColorPrimariesInfo
get_chromaticities (GstVideoColorPrimaries primaries)
{
  static const gdouble whites[][2] = { { 0.3127, 0.3290 }, { 0.310, 0.316 } };
  GstVideoColorPrimariesInfo info =
      *gst_video_color_primaries_get_info (primaries);

  for (guint i = 0; i < G_N_ELEMENTS (whites); i++) {
    if (hypot (info.Wx - whites[i][0], info.Wy - whites[i][1]) < 0.001) {
      info.Wx = whites[i][0];
      info.Wy = whites[i][1];
    }
  }
  /* GStreamer 1.22 has 0 for the white of SMPTE ST 428. */
  if (primaries == GST_VIDEO_COLOR_PRIMARIES_SMPTEST428)
    info.Wx = info.Wy = 1 / 3.0;
  return info;
}

/* Returns the map from linear RGB to Bradford's cone responses, relative to
 * those of white. Going through these adapts one white to another. */
static GstCLAffine
rgb_to_cones (GstVideoColorPrimaries primaries)
{
  const GstVideoColorPrimariesInfo p = get_chromaticities (primaries);
  const GstCLAffine bradford = { { { 0.8951, 0.2664, -0.1614 },
      { -0.7502, 1.7135, 0.0367 }, { 0.0389, -0.0685, 1.0296 } } };
  const GstCLAffine corners = { { { p.Rx, p.Gx, p.Bx }, { p.Ry, p.Gy, p.By },
      { 1 - p.Rx - p.Ry, 1 - p.Gx - p.Gy, 1 - p.Bx - p.By } } };
  GstCLAffine map = gst_cl_affine_chain (corners, bradford);
  gdouble shares[3] = { p.Wx, p.Wy, 1 - p.Wx - p.Wy };
  gdouble white[3] = { shares[0], shares[1], shares[2] };

  gst_cl_affine_apply (gst_cl_affine_invert (corners), shares);
  gst_cl_affine_apply (bradford, white);
  for (guint i = 0; i < 3; i++) {
    for (guint j = 0; j < 3; j++)
      map.rows[i][j] *= shares[j] / white[i];
  }
  return map;
}

GstCLAffine
gst_cl_primaries_map (GstVideoColorPrimaries from, GstVideoColorPrimaries to)
{
  return gst_cl_affine_chain (rgb_to_cones (from),
      gst_cl_affine_invert (rgb_to_cones (to)));
}

static gdouble
pq_from_light (gdouble light)
{
  const gdouble root = pow (light / PQ_PEAK, PQ_M1);

  return pow ((PQ_C1 + PQ_C2 * root) / (1 + PQ_C3 * root), PQ_M2);
}

static gdouble
pq_to_light (gdouble signal)
{
  const gdouble root = pow (signal, 1 / PQ_M2);

  return PQ_PEAK * pow ((root - PQ_C1) / (PQ_C2 - PQ_C3 * root), 1 / PQ_M1);
}

void
gst_cl_srgb_to_hdr (const GstVideoColorimetry *colorimetry, gdouble rgb[3])
{
  for (guint i = 0; i < 3; i++)
    rgb[i] = GST_CL_SDR_WHITE *
        gst_video_transfer_function_decode (GST_VIDEO_TRANSFER_SRGB, rgb[i]);
  gst_cl_affine_apply (gst_cl_primaries_map (GST_VIDEO_COLOR_PRIMARIES_BT709,
                           colorimetry->primaries),
      rgb);

  /* HLG encodes the light of the scene, before the display's gamma of 1.2. */
  const gdouble luminance = 0.2627 * rgb[0] + 0.6780 * rgb[1] + 0.0593 * rgb[2];
  const gdouble to_scene =
      luminance > 0 ? pow (luminance / HLG_PEAK, 1 / 1.2) / luminance : 0;

  for (guint i = 0; i < 3; i++)
    rgb[i] = colorimetry->transfer == GST_VIDEO_TRANSFER_SMPTE2084
        ? pq_from_light (MAX (rgb[i], 0))
        : gst_video_transfer_function_encode (colorimetry->transfer,
              MAX (rgb[i], 0) * to_scene);
}

/* In signals of PQ. Above the knee, a Hermite spline bends the identity so that
 * it ends level, with the source's peak at the target's. */
static gdouble
compress (gdouble signal, gdouble knee, gdouble source, gdouble target)
{
  const gdouble t = (signal - knee) / (source - knee);

  return knee + (source - knee) * t * (1 - t) * (1 - t) +
      (target - knee) * t * t * (3 - 2 * t);
}

/* Interpolates at the Chebyshev nodes, by summing Lagrange's polynomials. */
void
gst_cl_fit_tone_curve (gdouble source_peak, gdouble target_peak,
    gfloat range[2], gfloat terms[GST_CL_TONE_TERMS])
{
  const guint n = GST_CL_TONE_TERMS;
  const gdouble source = pq_from_light (source_peak);
  const gdouble target = pq_from_light (target_peak);
  const gdouble knee = 1.5 * target - 0.5 * source;
  const gdouble low = log2 (pq_to_light (knee) / target_peak);
  const gdouble high = log2 (source_peak / target_peak);
  /* A source that needs no compression is only limited to the target's peak. */
  const gboolean is_flat = high < 1e-6;
  gdouble sums[GST_CL_TONE_TERMS] = { is_flat };

  for (guint i = 0; !is_flat && i < n; i++) {
    const gdouble node = cos (G_PI * (i + 0.5) / n);
    const gdouble light = exp2 (low + (high - low) * (node + 1) / 2);
    gdouble basis[GST_CL_TONE_TERMS] = {
      pq_to_light (compress (pq_from_light (light * target_peak), knee, source,
          target)) /
      target_peak
    };

    for (guint j = 0; j < n; j++) {
      const gdouble root = cos (G_PI * (j + 0.5) / n);

      for (guint k = n; j != i && k-- > 0;)
        basis[k] =
            ((k > 0 ? basis[k - 1] : 0) - root * basis[k]) / (node - root);
    }
    for (guint k = 0; k < n; k++)
      sums[k] += basis[k];
  }

  range[0] = is_flat ? 1 : 2 / (high - low);
  range[1] = is_flat ? 0 : (low + high) / (low - high);
  for (guint k = 0; k < n; k++)
    terms[k] = sums[k];
}
