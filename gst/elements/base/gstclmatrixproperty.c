/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclmatrixproperty.h"

#include "gst/matrix/files/gstmatrixreader.h"
#include "gst/matrix/text/gstmatrixinline.h"

static void
value_clear (GstCLMatrixValue *value)
{
  g_clear_pointer (&value->texts[GST_CL_MATRIX_INLINE], g_free);
  g_clear_pointer (&value->texts[GST_CL_MATRIX_LOCATION], g_free);
  g_clear_pointer (&value->loaded, gst_matrix_unref);
}

static void
value_copy (const GstCLMatrixValue *from, GstCLMatrixValue *to)
{
  value_clear (to);
  *to = (GstCLMatrixValue){
    .texts = { g_strdup (from->texts[0]), g_strdup (from->texts[1]) },
    .origin = from->origin,
    .loaded = from->loaded != NULL ? gst_matrix_ref (from->loaded) : NULL,
  };
}

void
gst_cl_matrix_property_clear (GstCLMatrixProperty *property)
{
  value_clear (&property->value);
  value_clear (&property->accepted);
}

static gboolean
is_set (const gchar *text)
{
  return text != NULL && text[0] != '\0';
}

static gboolean
check_is_single (const GstMatrix *matrix, GError **error)
{
  if (gst_matrix_info_get_batch (&matrix->info) == 1)
    return TRUE;

  g_autofree gchar *shape = gst_matrix_info_describe_shape (&matrix->info);
  g_set_error (error, GST_MATRIX_ERROR, GST_MATRIX_ERROR_FORMAT,
      "The array is %s, and must have at most two dimensions.", shape);
  return FALSE;
}

static gboolean
read_matrix (const GstCLMatrixProperty *property, GstCLMatrixOrigin origin,
    const gchar *text, GstMatrix **matrix, GError **error)
{
  *matrix = NULL;
  if (!is_set (text))
    return TRUE;

  g_autoptr (GstMatrix) stored = origin == GST_CL_MATRIX_INLINE
      ? gst_matrix_parse_inline (text, error)
      : gst_matrix_load (text, error);
  if (stored != NULL && property->type == GST_MATRIX_TYPE_UNKNOWN)
    *matrix = gst_matrix_ref (stored);
  else if (stored != NULL && check_is_single (stored, error))
    *matrix = gst_matrix_convert (stored, property->type, 1, 0, error);
  if (*matrix != NULL &&
      (property->check == NULL || property->check (*matrix, error)))
    return TRUE;

  g_clear_pointer (matrix, gst_matrix_unref);
  if (origin == GST_CL_MATRIX_INLINE) {
    g_prefix_error (error, "%s: ", property->name);
  } else {
    g_autofree gchar *path = g_filename_display_name (text);

    g_prefix_error (error, "%s-location \"%s\": ", property->name, path);
  }
  return FALSE;
}

void
gst_cl_matrix_property_set (GstCLMatrixProperty *property,
    GstCLMatrixOrigin origin, const GValue *value)
{
  GstCLBaseTransform *element = property->element;
  const gchar *text = g_value_get_string (value);
  /* Unsetting one of the pair brings the other back. */
  const GstCLMatrixOrigin chosen = is_set (text) ? origin : !origin;
  g_autoptr (GstMatrix) matrix = NULL;
  g_autoptr (GError) error = NULL;

  GST_OBJECT_LOCK (element);
  g_autofree gchar *chosen_text =
      g_strdup (is_set (text) ? text : property->value.texts[chosen]);
  GST_OBJECT_UNLOCK (element);

  const gboolean started = gst_cl_base_transform_is_started (property->element);
  if (started &&
      !read_matrix (property, chosen, chosen_text, &matrix, &error)) {
    GST_CL_POST_REFUSAL (element, error);
    return;
  }

  GST_OBJECT_LOCK (element);
  g_free (property->value.texts[origin]);
  property->value.texts[origin] = g_strdup (text);
  property->value.origin = chosen;
  if (matrix != NULL || !started || property->is_optional) {
    g_clear_pointer (&property->value.loaded, gst_matrix_unref);
    property->value.loaded = g_steal_pointer (&matrix);
  }
  GST_OBJECT_UNLOCK (element);
  gst_cl_base_transform_mark_changed (property->element);
}

void
gst_cl_matrix_property_get (GstCLMatrixProperty *property,
    GstCLMatrixOrigin origin, GValue *value)
{
  GST_OBJECT_LOCK (property->element);
  g_value_set_string (value, property->value.texts[origin]);
  GST_OBJECT_UNLOCK (property->element);
}

gboolean
gst_cl_matrix_property_load (GstCLMatrixProperty *property, GstMatrix **matrix,
    GError **error)
{
  GstCLBaseTransform *element = property->element;

  GST_OBJECT_LOCK (element);
  const GstCLMatrixOrigin origin = property->value.origin;
  *matrix = property->value.loaded != NULL
      ? gst_matrix_ref (property->value.loaded)
      : NULL;
  g_autofree gchar *text =
      *matrix == NULL ? g_strdup (property->value.texts[origin]) : NULL;
  GST_OBJECT_UNLOCK (element);

  if (!is_set (text))
    return TRUE;
  if (!read_matrix (property, origin, text, matrix, error))
    return FALSE;

  /* The lock was released to read the file, so the property may have changed.
   */
  GST_OBJECT_LOCK (element);
  if (property->value.loaded == NULL && property->value.origin == origin &&
      g_strcmp0 (property->value.texts[origin], text) == 0)
    property->value.loaded = gst_matrix_ref (*matrix);
  GST_OBJECT_UNLOCK (element);
  return TRUE;
}

void
gst_cl_matrix_property_accept (GstCLMatrixProperty *property,
    const GstMatrix *matrix, gboolean accepted)
{
  GST_OBJECT_LOCK (property->element);
  if (property->value.loaded == matrix && accepted)
    value_copy (&property->value, &property->accepted);
  else if (property->value.loaded == matrix)
    value_copy (&property->accepted, &property->value);
  GST_OBJECT_UNLOCK (property->element);
}

void
gst_cl_matrix_property_unload (GstCLMatrixProperty *property)
{
  GST_OBJECT_LOCK (property->element);
  g_clear_pointer (&property->value.loaded, gst_matrix_unref);
  GST_OBJECT_UNLOCK (property->element);
}
