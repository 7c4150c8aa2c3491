/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclregionspec.h"

#include <string.h>

#include "gst/cl/gstclerror.h"
#include "gst/matrix/text/gstmatrixinline.h"
#include "gstclroi.h"

static GstCLRegionSpec *
spec_new (const gchar *text)
{
  GstCLRegionSpec *spec = g_atomic_rc_box_new0 (GstCLRegionSpec);

  spec->text = g_strdup (text);
  return spec;
}

static void
spec_clear (gpointer data)
{
  GstCLRegionSpec *spec = data;

  g_free (spec->text);
  g_clear_error (&spec->error);
  g_clear_pointer (&spec->rectangles, gst_matrix_unref);
  g_strfreev (spec->types);
}

GstCLRegionSpec *
gst_cl_region_spec_ref (GstCLRegionSpec *spec)
{
  return g_atomic_rc_box_acquire (spec);
}

void
gst_cl_region_spec_unref (GstCLRegionSpec *spec)
{
  g_atomic_rc_box_release_full (spec, spec_clear);
}

gboolean
gst_cl_region_spec_is_set (const GstCLRegionSpec *spec)
{
  return spec->text != NULL && spec->text[0] != '\0';
}

GstCLRegionSpec *
gst_cl_region_spec_new_rectangles (const gchar *text)
{
  GstCLRegionSpec *spec = spec_new (text);

  if (!gst_cl_region_spec_is_set (spec))
    return spec;

  g_autoptr (GstMatrix) matrix = gst_matrix_parse_inline (text, &spec->error);
  if (matrix != NULL &&
      gst_cl_regions_check (matrix->data, matrix->info.dimensions[0],
          matrix->info.dimensions[1], &spec->error))
    spec->rectangles = g_steal_pointer (&matrix);
  g_prefix_error (&spec->error, "regions: ");
  return spec;
}

/* Returns the names between the commas of @list, case-folded. */
static GStrv
split_names (const gchar *list)
{
  g_autofree gchar *valid = g_utf8_make_valid (list, -1);
  g_autofree gchar *folded = g_utf8_casefold (valid, -1);
  g_auto (GStrv) parts = g_strsplit (folded, ",", -1);
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (gchar **part = parts; *part != NULL; part++) {
    if (*g_strstrip (*part) != '\0')
      g_strv_builder_add (names, *part);
  }
  return g_strv_builder_end (names);
}

GstCLRegionSpec *
gst_cl_region_spec_new_types (const gchar *text)
{
  GstCLRegionSpec *spec = spec_new (text);

  if (!gst_cl_region_spec_is_set (spec))
    return spec;

  /* A faulty list would match nothing, and so silently hide nothing. */
  g_auto (GStrv) names = split_names (text);
  if (names[0] != NULL && strchr (text, ';') == NULL &&
      g_utf8_validate (text, -1, NULL))
    spec->types = g_steal_pointer (&names);
  else
    g_set_error_literal (&spec->error, GST_CL_ERROR, GST_CL_ERROR_SETTINGS,
        "roi-type is not a list of names. Write them in UTF-8 with commas "
        "between them, as in roi-type=face,plate.");
  return spec;
}

/* A label may itself be a list of synonyms, as those of ImageNet are. */
gboolean
gst_cl_region_spec_has_type (const GstCLRegionSpec *spec, GQuark type)
{
  const gchar *const *wanted = (const gchar *const *) spec->types;

  if (wanted == NULL)
    return FALSE;
  if (g_strv_contains (wanted, "*"))
    return TRUE;

  g_auto (GStrv) names =
      split_names (type != 0 ? g_quark_to_string (type) : "");
  for (gchar **name = names; *name != NULL; name++) {
    if (g_strv_contains (wanted, *name))
      return TRUE;
  }
  return FALSE;
}
