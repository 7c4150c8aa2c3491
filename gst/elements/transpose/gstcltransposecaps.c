/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcltransposecaps.h"

#include "gst/matrix/gstmatrixcaps.h"

#define ASPECT "pixel-aspect-ratio"

static void
swap_fields (GstStructure *structure, const gchar *first, const gchar *second)
{
  g_autoptr (GstStructure) before = gst_structure_copy (structure);
  const gchar *const names[] = { first, second };

  for (guint i = 0; i < 2; i++) {
    const GValue *value = gst_structure_get_value (before, names[1 - i]);

    if (value != NULL)
      gst_structure_set_value (structure, names[i], value);
    else
      gst_structure_remove_field (structure, names[i]);
  }
}

static void
invert_fraction (GValue *inverse, const GValue *fraction)
{
  const gint numerator = gst_value_get_fraction_numerator (fraction);

  g_value_init (inverse, GST_TYPE_FRACTION);
  if (numerator > 0)
    gst_value_set_fraction (inverse,
        gst_value_get_fraction_denominator (fraction), numerator);
  else
    gst_value_set_fraction (inverse, G_MAXINT, 1);
}

/* Leaves @inverse unset for 0/1, and for a value that is neither a fraction nor
 * a range. */
static void
invert_aspect (GValue *inverse, const GValue *aspect)
{
  g_auto (GValue) least = G_VALUE_INIT;
  g_auto (GValue) most = G_VALUE_INIT;

  if (GST_VALUE_HOLDS_FRACTION (aspect) &&
      gst_value_get_fraction_numerator (aspect) > 0)
    invert_fraction (inverse, aspect);
  if (!GST_VALUE_HOLDS_FRACTION_RANGE (aspect))
    return;

  invert_fraction (&least, gst_value_get_fraction_range_max (aspect));
  invert_fraction (&most, gst_value_get_fraction_range_min (aspect));
  if (gst_value_compare (&least, &most) == GST_VALUE_LESS_THAN) {
    g_value_init (inverse, GST_TYPE_FRACTION_RANGE);
    gst_value_set_fraction_range (inverse, &least, &most);
  }
}

static void
invert_aspects (GValue *inverses, const GValue *aspects)
{
  g_value_init (inverses, GST_TYPE_LIST);
  for (guint i = 0; i < gst_value_list_get_size (aspects); i++) {
    GValue inverse = G_VALUE_INIT;

    invert_aspect (&inverse, gst_value_list_get_value (aspects, i));
    if (!G_IS_VALUE (&inverse)) {
      g_value_unset (inverses);
      return;
    }
    gst_value_list_append_and_take_value (inverses, &inverse);
  }
}

static void
swap_aspect (GstStructure *structure)
{
  const GValue *aspect = gst_structure_get_value (structure, ASPECT);
  GValue inverse = G_VALUE_INIT;

  if (aspect == NULL)
    return;

  (GST_VALUE_HOLDS_LIST (aspect) ? invert_aspects : invert_aspect) (&inverse,
      aspect);
  if (G_IS_VALUE (&inverse))
    gst_structure_take_value (structure, ASPECT, &inverse);
  else
    gst_structure_remove_field (structure, ASPECT);
}

gboolean
gst_cl_permutation_swaps_fields (const GstCLPermutation *permutation,
    guint height)
{
  return !gst_cl_permutation_swaps_axes (permutation) &&
      permutation->reversed[1] && height % 2 == 0;
}

static void
permute_field_order (GstStructure *structure,
    const GstCLPermutation *permutation)
{
  const gchar *name = gst_structure_get_string (structure, "field-order");
  const GstVideoFieldOrder order = name != NULL
      ? gst_video_field_order_from_string (name)
      : GST_VIDEO_FIELD_ORDER_UNKNOWN;
  gint height = 0;

  /* A height that is not fixed may yet be an even one. */
  gst_structure_get_int (structure, "height", &height);
  if (!gst_cl_permutation_swaps_fields (permutation, height))
    return;

  if (height == 0 || order == GST_VIDEO_FIELD_ORDER_UNKNOWN)
    gst_structure_remove_field (structure, "field-order");
  else
    gst_structure_set (structure, "field-order", G_TYPE_STRING,
        gst_video_field_order_to_string (
            order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST
                ? GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST
                : GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST),
        NULL);
}

void
gst_cl_transpose_caps_structure (GstStructure *structure,
    const GstCLPermutation *permutation)
{
  if (gst_structure_has_name (structure, GST_MATRIX_MEDIA_TYPE)) {
    gst_matrix_structure_respell (structure, permutation->source,
        GST_CL_PERMUTED_AXES);
    return;
  }
  if (gst_cl_permutation_is_identity (permutation))
    return;

  gst_structure_remove_field (structure, "chroma-site");
  permute_field_order (structure, permutation);
  gst_cl_multiview_permute (structure, permutation);
  if (gst_cl_permutation_swaps_axes (permutation)) {
    swap_fields (structure, "width", "height");
    swap_aspect (structure);
  }
}

/* Mirrored, chroma that lay on the first pixel of a pair lies on the second,
 * which has no name: midway is the nearest. With an odd size the pairs shift by
 * a pixel, and all chroma is nearest to the first. */
static GstVideoChromaSite
permute_chroma_site (const GstVideoInfo *info,
    const GstCLPermutation *permutation)
{
  static const GstVideoChromaSite cosited[] = { GST_VIDEO_CHROMA_SITE_H_COSITED,
    GST_VIDEO_CHROMA_SITE_V_COSITED };
  const guint shifts[] = { info->finfo->w_sub[1], info->finfo->h_sub[1] };
  const gint sizes[] = { info->width, info->height };
  GstVideoChromaSite site = 0;

  /* 4:2:2 is averaged. */
  if (gst_cl_permutation_swaps_axes (permutation) && shifts[0] != shifts[1])
    return GST_VIDEO_CHROMA_SITE_NONE;

  for (guint axis = 0; axis < 2; axis++) {
    const guint source = permutation->source[axis];

    if (permutation->reversed[axis] && shifts[axis] != 0
            ? sizes[source] % 2 != 0
            : (info->chroma_site & cosited[source]) != 0)
      site |= cosited[axis];
  }
  return site != 0 ? site : GST_VIDEO_CHROMA_SITE_NONE;
}

/* GstVideoInfo cannot be asked: some versions of GStreamer take the site from
 * caps only beside a colorimetry, and imply one only without. */
static GstVideoChromaSite
implied_chroma_site (const GstVideoInfo *info)
{
  g_autoptr (GstCaps) bare = gst_caps_new_simple ("video/x-raw", "format",
      G_TYPE_STRING, GST_VIDEO_INFO_NAME (info), "width", G_TYPE_INT,
      info->width, "height", G_TYPE_INT, info->height, NULL);
  GstVideoInfo plain;

  gst_video_info_from_caps (&plain, bare);
  return plain.chroma_site;
}

/* Sets the field to @text, unless downstream has ruled that out. A field that
 * is absent is added only if @state is set. */
static void
prefer_text (GstStructure *structure, const gchar *field, const gchar *text,
    gboolean state)
{
  if (text == NULL)
    return;
  if (gst_structure_has_field (structure, field))
    gst_structure_fixate_field_string (structure, field, text);
  else if (state)
    gst_structure_set (structure, field, G_TYPE_STRING, text, NULL);
}

/* Caps that leave out the colorimetry or the chroma site get them from their
 * height, so after a rotation by 90 degrees they may have to state them. */
void
gst_cl_transpose_caps_fixate (GstStructure *output, const GstCaps *input,
    const GstCLPermutation *permutation)
{
  const gboolean swap = gst_cl_permutation_swaps_axes (permutation);
  GstVideoInfo info;
  GstVideoInfo implied;

  if (!gst_video_info_from_caps (&info, input) ||
      !gst_video_info_set_format (&implied, GST_VIDEO_INFO_FORMAT (&info),
          swap ? info.height : info.width, swap ? info.width : info.height))
    return;

  if (gst_structure_has_field (output, ASPECT))
    gst_structure_fixate_field_nearest_fraction (output, ASPECT,
        swap ? info.par_d : info.par_n,
        MAX (swap ? info.par_n : info.par_d, 1));
  prefer_text (output, "interlace-mode",
      gst_video_interlace_mode_to_string (info.interlace_mode), FALSE);

  g_autofree gchar *colorimetry =
      gst_video_colorimetry_to_string (&info.colorimetry);
  prefer_text (output, "colorimetry", colorimetry,
      !gst_video_colorimetry_is_equal (&info.colorimetry,
          &implied.colorimetry));

  const gchar *given =
      gst_structure_get_string (gst_caps_get_structure (input, 0),
          "chroma-site");
  if (gst_cl_permutation_is_identity (permutation) ||
      info.finfo->w_sub[1] == 0) {
    prefer_text (output, "chroma-site", given, TRUE);
    return;
  }

  info.chroma_site = given != NULL ? gst_video_chroma_site_from_string (given)
                                   : implied_chroma_site (&info);
  const GstVideoChromaSite site = permute_chroma_site (&info, permutation);
  g_autofree gchar *name = gst_video_chroma_site_to_string (site);
  prefer_text (output, "chroma-site", name,
      given != NULL || site != implied_chroma_site (&implied));
}
