/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclconvertcaps.h"

#include <math.h>

#include "gst/elements/base/gstclallocation.h"

#define ASPECT "pixel-aspect-ratio"

GstCaps *
gst_cl_convert_caps_map (const GstCaps *caps)
{
  GstCaps *mapped = gst_caps_copy (caps);

  for (guint i = 0; i < gst_caps_get_size (mapped); i++) {
    GstStructure *structure = gst_caps_get_structure (mapped, i);

    gst_structure_remove_fields (structure, "format", "width", "height", NULL);
    gst_cl_colorimetry_remove_fields (structure);
    if (gst_structure_has_field (structure, ASPECT))
      gst_structure_set (structure, ASPECT, GST_TYPE_FRACTION_RANGE, 1,
          G_MAXINT, G_MAXINT, 1, NULL);
  }
  return mapped;
}

void
gst_cl_convert_caps_allow_any_colors (GstQuery *query)
{
  GstCaps *filter;
  GstCaps *result;

  gst_query_parse_caps (query, &filter);
  gst_query_parse_caps_result (query, &result);

  g_autoptr (GstCaps) wider = gst_caps_copy (result);
  for (guint i = 0; i < gst_caps_get_size (wider); i++)
    gst_cl_colorimetry_remove_fields (gst_caps_get_structure (wider, i));
  if (filter != NULL)
    gst_caps_take (&wider,
        gst_caps_intersect_full (wider, filter, GST_CAPS_INTERSECT_FIRST));
  gst_query_set_caps_result (query, wider);
}

/* Plain caps are preferred, since every stock element links to them. */
static guint
find_first_choice (const GstCaps *allowed)
{
  for (guint i = 0; i < gst_caps_get_size (allowed); i++) {
    if (!gst_cl_caps_have_feature (allowed, i))
      return i;
  }
  return 0;
}

/* Returns a structure with just @field, if @structure has that. */
static GstStructure *
copy_field (const GstStructure *structure, const gchar *field)
{
  GstStructure *copy = gst_structure_new_empty ("field");

  if (gst_structure_has_field (structure, field))
    gst_structure_set_value (copy, field,
        gst_structure_get_value (structure, field));
  return copy;
}

static gint
find_nearest_length (const GstStructure *allowed, const gchar *field,
    gdouble wanted)
{
  g_autoptr (GstStructure) copy = copy_field (allowed, field);
  gint length = (gint) CLAMP (round (wanted), 1, G_MAXINT);

  gst_structure_fixate_field_nearest_int (copy, field, length);
  gst_structure_fixate (copy);
  gst_structure_get_int (copy, field, &length);
  return length;
}

/* Gives @size the pixels that are nearest to making it look like @picture. */
static void
choose_pixel_shape (GstCLPictureSize *size, const GstStructure *allowed,
    GstCLPictureSize picture)
{
  g_autoptr (GstStructure) copy = copy_field (allowed, ASPECT);
  gint n;
  gint d;

  if (!gst_util_fraction_multiply (picture.width, picture.height, size->height,
          size->width, &n, &d) ||
      !gst_util_fraction_multiply (n, d, picture.par_n, picture.par_d, &n,
          &d)) {
    const gdouble shape = (gdouble) picture.width * size->height *
        picture.par_n / picture.height / size->width / picture.par_d;

    gst_util_double_to_fraction (CLAMP (shape, 1e-6, 1e6), &n, &d);
  }

  if (gst_structure_has_field (copy, ASPECT)) {
    gst_structure_fixate_field_nearest_fraction (copy, ASPECT, n, d);
    gst_structure_fixate (copy);
    gst_structure_get_fraction (copy, ASPECT, &n, &d);
  }
  size->par_n = n > 0 ? n : 1;
  size->par_d = n > 0 ? d : 1;
}

/* Returns NULL if structure @index of @allowed rules @size out, or is not for
 * the preferred memory. */
static GstStructure *
restrict_to_size (const GstCaps *allowed, guint index, GstCLPictureSize size)
{
  const GstStructure *structure = gst_caps_get_structure (allowed, index);

  if (gst_cl_caps_have_feature (allowed, index) !=
      gst_cl_caps_have_feature (allowed, find_first_choice (allowed)))
    return NULL;

  g_autoptr (GstStructure) fixed = gst_structure_new ("video/x-raw", "width",
      G_TYPE_INT, size.width, "height", G_TYPE_INT, size.height, NULL);

  if (size.par_n != size.par_d || gst_structure_has_field (structure, ASPECT))
    gst_structure_set (fixed, ASPECT, GST_TYPE_FRACTION, size.par_n, size.par_d,
        NULL);
  return gst_structure_intersect (structure, fixed);
}

/* Unlike videoconvertscale, this looks past downstream's first choice. So of
 * two converters in a row, the one before the caps scales, with its own method,
 * and the elements in between see the original frame. */
static gboolean
allows_size (const GstCaps *allowed, GstCLPictureSize size)
{
  for (guint i = 0; i < gst_caps_get_size (allowed); i++) {
    g_autoptr (GstStructure) sized = restrict_to_size (allowed, i, size);

    if (sized != NULL)
      return TRUE;
  }
  return FALSE;
}

GstCLPictureSize
gst_cl_convert_caps_choose_size (const GstCaps *allowed,
    GstCLPictureSize picture)
{
  if (allows_size (allowed, picture))
    return picture;

  const GstStructure *first =
      gst_caps_get_structure (allowed, find_first_choice (allowed));
  GstCLPictureSize size = {
    .width = find_nearest_length (first, "width", picture.width),
    .height = find_nearest_length (first, "height", picture.height),
  };

  choose_pixel_shape (&size, first, picture);

  /* What the pixels cannot make up for, the width or else the height must. */
  const gdouble across = (gdouble) picture.width * picture.par_n * size.par_d;
  const gdouble down = (gdouble) picture.height * picture.par_d * size.par_n;
  const gdouble exact_width = size.height * across / down;
  const gdouble exact_height = size.width * down / across;
  const gint width = find_nearest_length (first, "width", exact_width);
  const gint height = find_nearest_length (first, "height", exact_height);

  if (gst_structure_has_field_typed (first, "width", G_TYPE_INT) ||
      (width != round (exact_width) &&
          fabs (log (height / exact_height)) <
              fabs (log (width / exact_width))))
    size.height = height;
  else
    size.width = width;
  return size;
}

/* The order is videoconvertscale's: colour matters most, then vertical and
 * horizontal chroma, alpha, depth, and last a change between RGB and YUV. A
 * change that loses nothing counts 1. */
static guint
get_loss (const GstVideoFormatInfo *from, const GstVideoFormatInfo *to)
{
  const struct
  {
    gint before;
    gint after;
    guint loss;
  } qualities[] = {
    { -(gint) from->h_sub[1], -(gint) to->h_sub[1], 32 },
    { -(gint) from->w_sub[1], -(gint) to->w_sub[1], 16 },
    { GST_VIDEO_FORMAT_INFO_HAS_ALPHA (from),
        GST_VIDEO_FORMAT_INFO_HAS_ALPHA (to), 8 },
    { (gint) from->depth[0], (gint) to->depth[0], 4 },
  };
  guint loss = from != to;

  if (GST_VIDEO_FORMAT_INFO_IS_YUV (from) !=
          GST_VIDEO_FORMAT_INFO_IS_YUV (to) ||
      GST_VIDEO_FORMAT_INFO_IS_RGB (from) != GST_VIDEO_FORMAT_INFO_IS_RGB (to))
    loss += GST_VIDEO_FORMAT_INFO_IS_GRAY (to) ? 130 : 2;
  for (guint i = 0; i < G_N_ELEMENTS (qualities); i++) {
    if (qualities[i].after != qualities[i].before)
      loss +=
          qualities[i].after < qualities[i].before ? 1 + qualities[i].loss : 1;
  }
  /* Of otherwise equal formats, the one that drops the fewest bits wins. */
  return 16 * loss + (from->depth[0] - MIN (from->depth[0], to->depth[0]));
}

typedef struct
{
  const GstCaps *input_caps;
  GstCLConvertFrame input;
  GstCLColorMode mode;
  GstStructure *best;
  guint least_cost;
} Search;

static void
try_format (Search *search, const GstStructure *allowed, const gchar *name)
{
  const gchar *given =
      gst_structure_get_string (gst_caps_get_structure (search->input_caps, 0),
          "format");
  const GstVideoFormatInfo *format =
      gst_video_format_get_info (gst_cl_video_format_from_string (name));
  /* The format outweighs any usable colorimetry. */
  guint cost = 256 *
      (get_loss (gst_video_format_get_info (search->input.layout.format),
           format) +
          !g_str_equal (name, given));

  if (cost >= search->least_cost)
    return;

  g_autoptr (GstStructure) candidate = gst_structure_copy (allowed);
  gst_structure_set (candidate, "format", G_TYPE_STRING, name, NULL);
  cost += gst_cl_colorimetry_fixate (candidate, format, &search->input,
      search->input_caps, search->mode);
  if (cost < search->least_cost) {
    gst_clear_structure (&search->best);
    search->best = g_steal_pointer (&candidate);
    search->least_cost = cost;
  }
}

static void
try_formats (Search *search, const GstStructure *allowed)
{
  const GValue *formats = gst_structure_get_value (allowed, "format");

  if (G_VALUE_HOLDS_STRING (formats))
    try_format (search, allowed, g_value_get_string (formats));
  for (guint i = 0;
       GST_VALUE_HOLDS_LIST (formats) && i < gst_value_list_get_size (formats);
       i++)
    try_format (search, allowed,
        g_value_get_string (gst_value_list_get_value (formats, i)));
}

GstCaps *
gst_cl_convert_caps_fixate (const GstCaps *allowed, const GstCaps *input,
    GstCLPictureSize size, GstCLColorMode mode)
{
  GstCaps *output = gst_caps_copy_nth (allowed, find_first_choice (allowed));
  Search search = { .input_caps = input,
    .mode = mode,
    .least_cost = G_MAXUINT };

  /* Making the operation will say what is wrong with the input. */
  if (!gst_cl_convert_frame_from_caps (&search.input, input, NULL))
    return gst_caps_fixate (output);

  for (guint i = 0; i < gst_caps_get_size (allowed); i++) {
    g_autoptr (GstStructure) sized = restrict_to_size (allowed, i, size);

    if (sized != NULL)
      try_formats (&search, sized);
  }
  if (search.best != NULL) {
    gst_caps_append_structure_full (output, search.best,
        gst_caps_features_copy (gst_caps_get_features (output, 0)));
    gst_caps_remove_structure (output, 0);
  }

  /* These are open only if the input leaves them out. */
  GstStructure *structure = gst_caps_get_structure (output, 0);
  if (gst_structure_has_field (structure, "interlace-mode"))
    gst_structure_fixate_field_string (structure, "interlace-mode",
        "progressive");
  if (gst_structure_has_field (structure, "multiview-mode"))
    gst_structure_fixate_field_string (structure, "multiview-mode", "mono");
  return gst_caps_fixate (output);
}
