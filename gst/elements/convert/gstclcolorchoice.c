/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclcolorchoice.h"

#define COLORIMETRY "colorimetry"
#define SITE "chroma-site"

static const gchar *const hdr_fields[] = { "mastering-display-info",
  "content-light-level" };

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
  if (gst_cl_colorimetry_is_hdr (&input->colorimetry) &&
      defaults->finfo->depth[0] < 10 && mode != GST_CL_COLOR_MODE_MATRIX) {
    if (GST_VIDEO_INFO_IS_YUV (defaults))
      gst_video_colorimetry_from_string (&colors, GST_VIDEO_COLORIMETRY_BT709);
  } else if (is_same_model (gst_video_format_get_info (input->layout.format),
                 defaults->finfo)) {
    colors = input->colorimetry;
  } else if (is_stated) {
    colors.transfer = input->colorimetry.transfer;
    colors.primaries = input->colorimetry.primaries;
    if (gst_cl_colorimetry_is_wide (&colors) &&
        !GST_VIDEO_INFO_IS_RGB (defaults))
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

  if (!gst_cl_colorimetry_parse (&colors, text, defaults) ||
      (colors.matrix == GST_VIDEO_COLOR_MATRIX_RGB) !=
          (wanted->matrix == GST_VIDEO_COLOR_MATRIX_RGB))
    return GST_CL_COLORIMETRY_UNUSABLE;

  return 64 *
      (gst_cl_colorimetry_is_hdr (&colors) !=
          gst_cl_colorimetry_is_hdr (wanted)) +
      32 * !gst_cl_colorimetry_same_dynamic_range (&colors, wanted) +
      16 *
      (gst_cl_colorimetry_is_wide (&colors) !=
          gst_cl_colorimetry_is_wide (wanted)) +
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
      gst_cl_chroma_site_is_same (format,
          gst_cl_chroma_site_parse (given, defaults), wanted))
    prefer_text (output, SITE, given);
  else if (gst_structure_has_field (output, SITE) ||
      !gst_cl_chroma_site_is_same (format, wanted, defaults->chroma_site))
    prefer_text (output, SITE, text);
  gst_structure_fixate_field (output, SITE);
  return !gst_cl_chroma_site_is_same (format, wanted,
      gst_cl_chroma_site_parse (gst_structure_get_string (output, SITE),
          defaults));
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
  const GstVideoInfo defaults =
      gst_cl_colorimetry_get_defaults (format->format, height);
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

  gst_cl_colorimetry_parse (&colors,
      gst_structure_get_string (output, COLORIMETRY), &defaults);
  for (guint i = 0;
       gst_cl_colorimetry_same_dynamic_range (&colors, &input->colorimetry) &&
       i < G_N_ELEMENTS (hdr_fields);
       i++)
    prefer_text (output, hdr_fields[i],
        gst_structure_get_string (given, hdr_fields[i]));
  return distance;
}
