/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclcolorimetry.h"

#include "gst/elements/base/gstclallocation.h"
#include "gstclcolor.h"

#define COLORIMETRY "colorimetry"
#define SITE "chroma-site"

/* In cd/m². */
#define DEFAULT_PEAK 1000.0
#define MAX_PEAK 10000.0

static const gchar *const hdr_fields[] = { "mastering-display-info",
  "content-light-level" };

GType
gst_cl_color_mode_get_type (void)
{
  static const GEnumValue modes[] = {
    { GST_CL_COLOR_MODE_AUTO,
        "full between SDR, PQ and HLG, and to or from BT.2020; else matrix",
        "auto" },
    { GST_CL_COLOR_MODE_MATRIX,
        "Only the matrix and the range, as videoconvert does", "matrix" },
    { GST_CL_COLOR_MODE_FULL,
        "Also the transfer function and the primaries, in linear light",
        "full" },
    { 0 },
  };
  static gsize type;

  if (g_once_init_enter (&type))
    g_once_init_leave (&type, g_enum_register_static ("GstCLColorMode", modes));
  return type;
}

static gboolean
is_hdr (const GstVideoColorimetry *colors)
{
  return colors->transfer == GST_VIDEO_TRANSFER_SMPTE2084 ||
      colors->transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67;
}

/* Whether both are SDR, both PQ or both HLG. */
static gboolean
have_same_dynamic_range (const GstVideoColorimetry *a,
    const GstVideoColorimetry *b)
{
  return a->transfer == b->transfer || (!is_hdr (a) && !is_hdr (b));
}

static gboolean
has_wide_gamut (const GstVideoColorimetry *colors)
{
  return colors->primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020;
}

gboolean
gst_cl_color_mode_is_full (GstCLColorMode mode,
    const GstVideoColorimetry *input, const GstVideoColorimetry *output)
{
  if (mode == GST_CL_COLOR_MODE_AUTO)
    return !have_same_dynamic_range (input, output) ||
        has_wide_gamut (input) != has_wide_gamut (output);
  return mode == GST_CL_COLOR_MODE_FULL;
}

/* Returns what caps mean that state no colorimetry and no chroma site. These do
 * not depend on the width, and a size that is too large would fail. In
 * GStreamer 1.28, gst_video_info_set_format() gives no site. */
static GstVideoInfo
get_defaults (GstVideoFormat format, guint height)
{
  g_autoptr (GstCaps) bare = gst_caps_new_simple ("video/x-raw", "format",
      G_TYPE_STRING, gst_video_format_to_string (format), "width", G_TYPE_INT,
      1, "height", G_TYPE_INT, (gint) CLAMP (height, 1, G_MAXUINT16), NULL);
  GstVideoInfo info;

  gst_video_info_from_caps (&info, bare);
  if (GST_VIDEO_INFO_IS_GRAY (&info)) {
    info.colorimetry.transfer = GST_VIDEO_TRANSFER_SRGB;
    info.colorimetry.primaries = GST_VIDEO_COLOR_PRIMARIES_BT709;
  }
  return info;
}

static gboolean
is_member (GType type, gint value)
{
  g_autoptr (GEnumClass) members = g_type_class_ref (type);

  return g_enum_get_value (members, value) != NULL;
}

/* GstVideoInfo is of no use here. It replaces a whole colorimetry if one member
 * is amiss, and some versions take the chroma site from caps only beside a
 * colorimetry, and imply one only without. @text may be NULL. */
static gboolean
parse_colorimetry (GstVideoColorimetry *colors, const gchar *text,
    const GstVideoInfo *defaults)
{
  GstVideoColorimetry given = { 0 };

  *colors = defaults->colorimetry;
  if ((text != NULL && !gst_video_colorimetry_from_string (&given, text)) ||
      !is_member (GST_TYPE_VIDEO_COLOR_RANGE, given.range) ||
      !is_member (GST_TYPE_VIDEO_COLOR_MATRIX, given.matrix) ||
      !is_member (GST_TYPE_VIDEO_TRANSFER_FUNCTION, given.transfer) ||
      !is_member (GST_TYPE_VIDEO_COLOR_PRIMARIES, given.primaries))
    return FALSE;

  /* RGB has no matrix, and gray needs one that gives luma. */
  const gboolean takes_matrix = GST_VIDEO_INFO_IS_YUV (defaults) ||
      (GST_VIDEO_INFO_IS_GRAY (defaults) &&
          given.matrix != GST_VIDEO_COLOR_MATRIX_RGB);

  if (given.range != GST_VIDEO_COLOR_RANGE_UNKNOWN)
    colors->range = given.range;
  if (given.matrix != GST_VIDEO_COLOR_MATRIX_UNKNOWN && takes_matrix)
    colors->matrix = given.matrix;
  if (given.transfer != GST_VIDEO_TRANSFER_UNKNOWN)
    colors->transfer = given.transfer;
  if (given.primaries != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN)
    colors->primaries = given.primaries;
  return TRUE;
}

static GstVideoChromaSite
parse_site (const gchar *text, const GstVideoInfo *defaults)
{
  const GstVideoChromaSite site = text != NULL
      ? gst_video_chroma_site_from_string (text)
      : GST_VIDEO_CHROMA_SITE_UNKNOWN;

  return site != GST_VIDEO_CHROMA_SITE_UNKNOWN ? site : defaults->chroma_site;
}

/* Whether @a and @b put the chroma samples of @format in the same places. */
static gboolean
is_same_site (const GstVideoFormatInfo *format, GstVideoChromaSite a,
    GstVideoChromaSite b)
{
  const guint relevant =
      (format->w_sub[1] > 0 ? GST_VIDEO_CHROMA_SITE_H_COSITED : 0) |
      (format->h_sub[1] > 0 ? GST_VIDEO_CHROMA_SITE_V_COSITED : 0);

  return (a & relevant) == (b & relevant);
}

gboolean
gst_cl_convert_frame_from_caps (GstCLConvertFrame *frame, const GstCaps *caps,
    GError **error)
{
  const GstStructure *structure = gst_caps_get_structure (caps, 0);
  const gchar *text = gst_structure_get_string (structure, COLORIMETRY);
  GstCLLayout *layout = &frame->layout;

  if (!gst_cl_layout_from_caps (layout, caps, error))
    return FALSE;

  const GstVideoInfo defaults = get_defaults (layout->format, layout->height);
  frame->picture =
      (GstVideoRectangle){ 0, 0, (gint) layout->width, (gint) layout->height };
  frame->chroma_site =
      parse_site (gst_structure_get_string (structure, SITE), &defaults);
  if (parse_colorimetry (&frame->colorimetry, text, &defaults))
    return TRUE;

  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
      "colorimetry=%s is none that GStreamer knows. Use a name such as bt709, "
      "sRGB or bt2100-pq, or leave it out of the caps.",
      text);
  return FALSE;
}

gboolean
gst_cl_convert_params_keep_colors (const GstCLConvertParams *params)
{
  const GstCLConvertFrame *input = &params->input;
  const GstCLConvertFrame *output = &params->output;
  const GstVideoFormatInfo *format =
      gst_video_format_get_info (input->layout.format);

  return input->layout.format == output->layout.format &&
      !gst_cl_convert_params_convert_light (params) &&
      input->colorimetry.range == output->colorimetry.range &&
      (input->colorimetry.matrix == output->colorimetry.matrix ||
          !GST_VIDEO_FORMAT_INFO_IS_YUV (format)) &&
      is_same_site (format, input->chroma_site, output->chroma_site);
}

gdouble
gst_cl_caps_get_peak (const GstCaps *caps)
{
  GstVideoContentLightLevel level;
  GstVideoMasteringDisplayInfo display;

  if (gst_video_content_light_level_from_caps (&level, caps) &&
      level.max_content_light_level > 0)
    return MIN (level.max_content_light_level, MAX_PEAK);
  /* This one counts in ten thousandths. */
  if (gst_video_mastering_display_info_from_caps (&display, caps) &&
      display.max_display_mastering_luminance > 0)
    return MIN (display.max_display_mastering_luminance / 1e4, MAX_PEAK);
  return DEFAULT_PEAK;
}

void
gst_cl_colorimetry_remove_fields (GstStructure *structure)
{
  gst_structure_remove_fields (structure, COLORIMETRY, SITE, hdr_fields[0],
      hdr_fields[1], NULL);
}

static gboolean
is_same_model (const GstVideoFormatInfo *a, const GstVideoFormatInfo *b)
{
  return GST_VIDEO_FORMAT_INFO_IS_YUV (a) == GST_VIDEO_FORMAT_INFO_IS_YUV (b) &&
      GST_VIDEO_FORMAT_INFO_IS_RGB (a) == GST_VIDEO_FORMAT_INFO_IS_RGB (b);
}

/* The colorimetry of an output with these @defaults, if downstream takes any.
 */
static GstVideoColorimetry
get_preferred (const GstCLConvertFrame *input, gboolean is_stated,
    const GstVideoInfo *defaults, GstCLColorMode mode)
{
  GstVideoColorimetry colors = defaults->colorimetry;

  /* HDR shows bands in 8 bits, but matrix cannot map its tones. */
  if (is_hdr (&input->colorimetry) && defaults->finfo->depth[0] < 10 &&
      mode != GST_CL_COLOR_MODE_MATRIX) {
    if (GST_VIDEO_INFO_IS_YUV (defaults))
      gst_video_colorimetry_from_string (&colors, GST_VIDEO_COLORIMETRY_BT709);
  } else if (is_same_model (gst_video_format_get_info (input->layout.format),
                 defaults->finfo)) {
    colors = input->colorimetry;
  } else if (is_stated) {
    colors.transfer = input->colorimetry.transfer;
    colors.primaries = input->colorimetry.primaries;
    if (has_wide_gamut (&colors) && !GST_VIDEO_INFO_IS_RGB (defaults))
      colors.matrix = GST_VIDEO_COLOR_MATRIX_BT2020;
  }
  return colors;
}

/* Each difference outweighs all those after it. */
static guint
get_distance (const gchar *text, const GstVideoColorimetry *wanted,
    const GstVideoInfo *defaults)
{
  GstVideoColorimetry colors;

  if (!parse_colorimetry (&colors, text, defaults) ||
      (colors.matrix == GST_VIDEO_COLOR_MATRIX_RGB) !=
          (wanted->matrix == GST_VIDEO_COLOR_MATRIX_RGB))
    return GST_CL_COLORIMETRY_UNUSABLE;

  return 64 * (is_hdr (&colors) != is_hdr (wanted)) +
      32 * !have_same_dynamic_range (&colors, wanted) +
      16 * (has_wide_gamut (&colors) != has_wide_gamut (wanted)) +
      8 * (colors.range != wanted->range) +
      4 * (colors.matrix != wanted->matrix) +
      2 * (colors.primaries != wanted->primaries) +
      (colors.transfer != wanted->transfer);
}

static void
take_nearest_colorimetry (GstStructure *output,
    const GstVideoColorimetry *wanted, const GstVideoInfo *defaults)
{
  const GValue *list = gst_structure_get_value (output, COLORIMETRY);
  const gchar *nearest = NULL;
  guint least = G_MAXUINT;

  for (guint i = 0;
       GST_VALUE_HOLDS_LIST (list) && i < gst_value_list_get_size (list); i++) {
    const GValue *value = gst_value_list_get_value (list, i);
    const gchar *text =
        G_VALUE_HOLDS_STRING (value) ? g_value_get_string (value) : NULL;
    const guint distance = get_distance (text, wanted, defaults);

    if (text != NULL && distance < least) {
      nearest = text;
      least = distance;
    }
  }
  if (nearest != NULL)
    gst_structure_set (output, COLORIMETRY, G_TYPE_STRING, nearest, NULL);
}

/* Sets @field to @text, unless that is NULL or downstream has ruled it out. */
static void
prefer_text (GstStructure *structure, const gchar *field, const gchar *text)
{
  if (text == NULL)
    return;
  if (gst_structure_has_field (structure, field))
    gst_structure_fixate_field_string (structure, field, text);
  else
    gst_structure_set (structure, field, G_TYPE_STRING, text, NULL);
}

static guint
fixate_colorimetry (GstStructure *output, const GstVideoInfo *defaults,
    const GstVideoColorimetry *wanted, const gchar *given)
{
  g_autofree gchar *text = gst_video_colorimetry_to_string (wanted);

  if (gst_structure_has_field (output, COLORIMETRY))
    take_nearest_colorimetry (output, wanted, defaults);
  else if (given != NULL && get_distance (given, wanted, defaults) == 0)
    prefer_text (output, COLORIMETRY, given);
  else if (given != NULL || get_distance (NULL, wanted, defaults) != 0)
    prefer_text (output, COLORIMETRY, text);
  return get_distance (gst_structure_get_string (output, COLORIMETRY), wanted,
      defaults);
}

static guint
fixate_site (GstStructure *output, const GstVideoInfo *defaults,
    GstVideoChromaSite wanted, const gchar *given)
{
  const GstVideoFormatInfo *format = defaults->finfo;
  g_autofree gchar *text = gst_video_chroma_site_to_string (wanted);

  if (given != NULL &&
      is_same_site (format, parse_site (given, defaults), wanted))
    prefer_text (output, SITE, given);
  else if (gst_structure_has_field (output, SITE) ||
      !is_same_site (format, wanted, defaults->chroma_site))
    prefer_text (output, SITE, text);
  gst_structure_fixate_field (output, SITE);
  return !is_same_site (format, wanted,
      parse_site (gst_structure_get_string (output, SITE), defaults));
}

/* GStreamer 1.22 misreads caps that have only one of the two fields. */
static void
state_both_or_neither (GstStructure *output, const GstVideoInfo *defaults)
{
  g_autofree gchar *colorimetry =
      gst_video_colorimetry_to_string (&defaults->colorimetry);
  g_autofree gchar *site =
      gst_video_chroma_site_to_string (defaults->chroma_site);

  if (gst_structure_has_field (output, COLORIMETRY) ||
      gst_structure_has_field (output, SITE)) {
    prefer_text (output, COLORIMETRY, colorimetry);
    prefer_text (output, SITE, site);
  }
}

static gboolean
has_same_text (const GstStructure *a, const GstStructure *b, const gchar *field)
{
  return g_strcmp0 (gst_structure_get_string (a, field),
             gst_structure_get_string (b, field)) == 0;
}

guint
gst_cl_colorimetry_fixate (GstStructure *output,
    const GstVideoFormatInfo *format, const GstCLConvertFrame *input,
    const GstCaps *input_caps, GstCLColorMode mode)
{
  const GstStructure *given = gst_caps_get_structure (input_caps, 0);
  const gchar *given_colorimetry =
      gst_structure_get_string (given, COLORIMETRY);
  const GstVideoFormatInfo *given_format =
      gst_video_format_get_info (input->layout.format);
  const gboolean is_subsampled = format->w_sub[1] > 0;
  const gboolean keeps_site =
      format == given_format || (is_subsampled && given_format->w_sub[1] > 0);
  gint height = 0;

  gst_structure_get_int (output, "height", &height);
  const GstVideoInfo defaults = get_defaults (format->format, height);
  GstVideoColorimetry colors =
      get_preferred (input, given_colorimetry != NULL, &defaults, mode);
  const guint distance =
      fixate_colorimetry (output, &defaults, &colors, given_colorimetry) +
      fixate_site (output, &defaults,
          keeps_site ? input->chroma_site : defaults.chroma_site,
          keeps_site ? gst_structure_get_string (given, SITE) : NULL);

  /* Caps that need no change get none. */
  if (is_subsampled &&
      !(format == given_format && (guint) height == input->layout.height &&
          has_same_text (given, output, COLORIMETRY) &&
          has_same_text (given, output, SITE)))
    state_both_or_neither (output, &defaults);

  parse_colorimetry (&colors, gst_structure_get_string (output, COLORIMETRY),
      &defaults);
  for (guint i = 0; have_same_dynamic_range (&colors, &input->colorimetry) &&
       i < G_N_ELEMENTS (hdr_fields);
       i++)
    prefer_text (output, hdr_fields[i],
        gst_structure_get_string (given, hdr_fields[i]));
  return distance;
}
