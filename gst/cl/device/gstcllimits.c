/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcllimits.h"

#include "gstclstatus.h"

#define MAX_QUOTE_LENGTH 60

const gchar *
gst_cl_family_name (GstCLKernelFamily family)
{
  return family == GST_CL_FAMILY_GPU ? "gpu" : "cpu";
}

static gboolean
lower_size (guint64 *limit, const gchar *value, guint64 minimum)
{
  guint64 number;

  /* GLib would accept a sign that follows a vertical tab. */
  if (!g_ascii_isdigit (value[0]) ||
      !g_ascii_string_to_unsigned (value, 10, minimum, G_MAXUINT64, &number,
          NULL))
    return FALSE;
  *limit = MIN (*limit, number);
  return TRUE;
}

static gboolean
lower_preferred_tile (guint64 *limit, const gchar *value)
{
  guint64 size = *limit != 0 ? *limit : G_MAXUINT64;

  if (!lower_size (&size, value, 1))
    return FALSE;
  *limit = size;
  return TRUE;
}

static gboolean
lower_feature (gboolean *feature, const gchar *value)
{
  if (g_str_equal (value, "0"))
    *feature = FALSE;
  return g_str_equal (value, "0") || g_str_equal (value, "1");
}

static gboolean
lower_one (GstCLLimits *limits, const gchar *key, const gchar *value)
{
  if (g_str_equal (key, "local-memory"))
    return lower_size (&limits->local_memory, value, 0);
  if (g_str_equal (key, "work-group-size"))
    return lower_size (&limits->work_group_size, value, 1);
  if (g_str_equal (key, "registers"))
    return lower_size (&limits->item_registers, value, 1);
  if (g_str_equal (key, "preferred-tile"))
    return lower_preferred_tile (&limits->preferred_tile, value);
  if (g_str_equal (key, "max-alloc"))
    return lower_size (&limits->max_alloc, value, 1);
  if (g_str_equal (key, "image-size"))
    return lower_size (&limits->image_width, value, 1) &&
        lower_size (&limits->image_height, value, 1);
  if (g_str_equal (key, "images"))
    return lower_feature (&limits->images, value);
  if (g_str_equal (key, "fp64"))
    return lower_feature (&limits->fp64, value);
  if (g_str_equal (key, "unified-memory"))
    return lower_feature (&limits->unified_memory, value);
  if (g_str_equal (key, "family")) {
    limits->family =
        g_str_equal (value, "gpu") ? GST_CL_FAMILY_GPU : GST_CL_FAMILY_CPU;
    return g_str_equal (value, gst_cl_family_name (limits->family));
  }
  return FALSE;
}

gboolean
gst_cl_limits_lower (GstCLLimits *limits, const gchar *text, GError **error)
{
  g_auto (GStrv) entries = g_strsplit (text, ",", -1);

  for (guint i = 0; entries[i] != NULL; i++) {
    g_auto (GStrv) pair = g_strsplit (g_strstrip (entries[i]), "=", 2);

    if (pair[0] == NULL)
      continue;
    if (pair[1] == NULL ||
        !lower_one (limits, g_strstrip (pair[0]), g_strstrip (pair[1]))) {
      g_autofree gchar *start = g_strndup (entries[i], MAX_QUOTE_LENGTH);
      g_autofree gchar *entry =
          g_utf8_make_valid (g_strdelimit (start, "\n", ' '), -1);

      g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
          "GST_CL_LIMITS has \"%s\", which is not a limit. Give local-memory, "
          "work-group-size, registers, preferred-tile, max-alloc or image-size "
          "a whole number; images, fp64 or unified-memory 0 or 1; family gpu "
          "or cpu.",
          entry);
      return FALSE;
    }
  }
  return TRUE;
}

gboolean
gst_cl_limits_check_alloc (const GstCLLimits *limits, guint64 size,
    const gchar *what, GError **error)
{
  if (size <= limits->max_alloc)
    return TRUE;

  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_LIMIT,
      "%s needs %" G_GUINT64_FORMAT " bytes, but the largest allocation "
      "(max-alloc) on \"%s\" is %" G_GUINT64_FORMAT
      ". Use smaller data or another device.",
      what, size, limits->name, limits->max_alloc);
  return FALSE;
}

gboolean
gst_cl_limits_check_image (const GstCLLimits *limits, const gsize size[2],
    const gchar *who, const gchar *advice, GError **error)
{
  if (!limits->images)
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_LIMIT,
        "%s needs an image, but \"%s\" has no images. %s", who, limits->name,
        advice);
  else if (size[0] > limits->image_width || size[1] > limits->image_height)
    g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_LIMIT,
        "%s needs an image of %" G_GSIZE_FORMAT "x%" G_GSIZE_FORMAT
        ", but the largest on \"%s\" is %" G_GUINT64_FORMAT
        "x%" G_GUINT64_FORMAT ". %s",
        who, size[0], size[1], limits->name, limits->image_width,
        limits->image_height, advice);
  else
    return TRUE;
  return FALSE;
}
