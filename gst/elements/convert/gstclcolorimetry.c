/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclcolorimetry.h"

#include "gst/elements/base/gstclbasetransform.h"
#include "op/gstclcolor.h"

/* In cd/m². */
#define DEFAULT_PEAK 1000.0
#define MAX_PEAK 10000.0

static GType
get_color_mode_type (void)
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

GParamSpec *
gst_cl_param_spec_color_mode (void)
{
  return g_param_spec_enum ("color-mode", "Color mode",
      "Whether the transfer function and the primaries are converted too, and "
      "HDR is tone-mapped",
      get_color_mode_type (), GST_CL_COLOR_MODE_AUTO, GST_CL_PARAM_CONTROLLED);
}

gboolean
gst_cl_color_mode_is_full (GstCLColorMode mode,
    const GstVideoColorimetry *input, const GstVideoColorimetry *output)
{
  if (mode == GST_CL_COLOR_MODE_AUTO)
    return !gst_cl_colorimetry_same_dynamic_range (input, output) ||
        gst_cl_colorimetry_is_wide (input) !=
        gst_cl_colorimetry_is_wide (output);
  return mode == GST_CL_COLOR_MODE_FULL;
}

/* The defaults do not depend on the width, and a size that is too large would
 * fail. In GStreamer 1.28, gst_video_info_set_format() gives no site. */
GstVideoInfo
gst_cl_colorimetry_get_defaults (GstVideoFormat format, guint height)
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
 * colorimetry, and imply one only without. */
gboolean
gst_cl_colorimetry_parse (GstVideoColorimetry *colors, const gchar *text,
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

GstVideoChromaSite
gst_cl_chroma_site_parse (const gchar *text, const GstVideoInfo *defaults)
{
  const GstVideoChromaSite site = text != NULL
      ? gst_video_chroma_site_from_string (text)
      : GST_VIDEO_CHROMA_SITE_UNKNOWN;

  return site != GST_VIDEO_CHROMA_SITE_UNKNOWN ? site : defaults->chroma_site;
}

gboolean
gst_cl_chroma_site_is_same (const GstVideoFormatInfo *format,
    GstVideoChromaSite a, GstVideoChromaSite b)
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
  const gchar *text = gst_structure_get_string (structure, "colorimetry");
  GstCLLayout *layout = &frame->layout;

  if (!gst_cl_layout_from_caps (layout, caps, error))
    return FALSE;

  const GstVideoInfo defaults =
      gst_cl_colorimetry_get_defaults (layout->format, layout->height);
  frame->picture =
      (GstVideoRectangle){ 0, 0, (gint) layout->width, (gint) layout->height };
  frame->chroma_site =
      gst_cl_chroma_site_parse (gst_structure_get_string (structure,
                                    "chroma-site"),
          &defaults);
  if (gst_cl_colorimetry_parse (&frame->colorimetry, text, &defaults))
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
      gst_cl_chroma_site_is_same (format, input->chroma_site,
          output->chroma_site);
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
