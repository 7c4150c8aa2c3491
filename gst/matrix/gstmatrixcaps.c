/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstmatrixcaps.h"

gboolean
gst_matrix_caps_is_matrix (const GstCaps *caps)
{
  return gst_caps_get_size (caps) > 0 &&
      gst_structure_has_name (gst_caps_get_structure (caps, 0),
          GST_MATRIX_MEDIA_TYPE);
}

static const gchar *
skip_spaces (const gchar *text)
{
  while (g_ascii_isspace (*text))
    text++;
  return text;
}

/* Without allocations, since caps may change with every buffer. */
static gboolean
parse_dimensions (GstMatrixInfo *info, const gchar *text)
{
  gst_matrix_info_init (info, GST_MATRIX_TYPE_UNKNOWN, 1, 1);
  for (guint i = 0; i < GST_MATRIX_MAX_RANK; i++) {
    gchar *end;

    text = skip_spaces (text);
    const guint64 dimension = g_ascii_strtoull (text, &end, 10);
    /* GLib would accept a sign. */
    if (!g_ascii_isdigit (*text) || dimension < 1 || dimension > G_MAXUINT)
      return FALSE;

    info->dimensions[i] = dimension;
    info->stated_rank = i + 1;
    text = skip_spaces (end);
    if (*text != ':')
      return *text == '\0';
    text++;
  }
  return FALSE;
}

static gboolean
check_is_text (const GstStructure *structure, GError **error)
{
  const GValue *value = gst_structure_get_value (structure, "dimensions");

  if (value != NULL && GST_VALUE_HOLDS_LIST (value) &&
      gst_value_list_get_size (value) > 0)
    value = gst_value_list_get_value (value, 0);
  if (value == NULL || G_VALUE_HOLDS_STRING (value))
    return TRUE;

  g_set_error (error, GST_MATRIX_ERROR, GST_MATRIX_ERROR_FORMAT,
      "The dimensions in tensor caps were read as a %s, which loses them. "
      "Write (string) before them, as in dimensions=(string)64:32.",
      G_VALUE_TYPE_NAME (value));
  return FALSE;
}

gboolean
gst_matrix_info_from_caps (GstMatrixInfo *info, const GstCaps *caps,
    GError **error)
{
  const GstStructure *structure = gst_caps_get_structure (caps, 0);
  const gchar *type = gst_structure_get_string (structure, "types");
  const gchar *dimensions = gst_structure_get_string (structure, "dimensions");

  if (!check_is_text (structure, error))
    return FALSE;

  if (type != NULL && dimensions != NULL &&
      parse_dimensions (info, dimensions)) {
    for (info->type = GST_MATRIX_TYPE_INT8; info->type < GST_MATRIX_N_TYPES;
         info->type++) {
      if (g_str_equal (type, gst_matrix_type_get_info (info->type)->name))
        return gst_matrix_info_check_size (info, error);
    }
  }

  g_autofree gchar *text = gst_caps_to_string (caps);
  g_set_error (error, GST_MATRIX_ERROR, GST_MATRIX_ERROR_FORMAT,
      "The caps \"%.300s\" describe no matrix. They need a type and 1 to %d "
      "positive dimensions, as in types=float32,dimensions=(string)64:32.",
      text, GST_MATRIX_MAX_RANK);
  return FALSE;
}

static void
append_spelling (GValue *list, const GstMatrixInfo *info, guint rank)
{
  GString *text = g_string_new (NULL);
  GValue value = G_VALUE_INIT;

  for (guint i = 0; i < rank; i++)
    g_string_append_printf (text, "%s%u", i > 0 ? ":" : "",
        info->dimensions[i]);
  g_value_init (&value, G_TYPE_STRING);
  g_value_take_string (&value, g_string_free (text, FALSE));
  gst_value_list_append_and_take_value (list, &value);
}

static void
append_spellings (GValue *list, const GstMatrixInfo *info)
{
  const guint own = gst_matrix_info_get_rank (info);

  append_spelling (list, info, own);
  for (guint rank = gst_matrix_info_count_dimensions (info, 1);
       rank <= GST_MATRIX_MAX_RANK; rank++) {
    if (rank != own)
      append_spelling (list, info, rank);
  }
}

/* Takes ownership of @caps, and returns a structure for each value of
 * @field. */
static GstCaps *
unfold_field (GstCaps *caps, const gchar *field)
{
  GstCaps *unfolded = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GstStructure *structure = gst_caps_get_structure (caps, i);
    const GValue *list = gst_structure_get_value (structure, field);
    GstCaps *rest = gst_caps_copy_nth (caps, i);

    if (list == NULL || !GST_VALUE_HOLDS_LIST (list) ||
        !gst_matrix_caps_is_matrix (rest)) {
      gst_caps_append (unfolded, rest);
      continue;
    }
    for (guint j = 0; j < gst_value_list_get_size (list); j++) {
      gst_caps_set_value (rest, field, gst_value_list_get_value (list, j));
      gst_caps_append (unfolded, gst_caps_copy (rest));
    }
    gst_caps_unref (rest);
  }
  gst_caps_unref (caps);
  return unfolded;
}

GstCaps *
gst_matrix_caps_unfold (GstCaps *caps)
{
  return unfold_field (unfold_field (caps, "types"), "dimensions");
}

GstCaps *
gst_matrix_info_to_caps (const GstMatrixInfo *info, const GValue *framerate)
{
  GstCaps *caps = gst_caps_new_simple (GST_MATRIX_MEDIA_TYPE, "format",
      G_TYPE_STRING, "static", "num_tensors", G_TYPE_INT, 1, "types",
      G_TYPE_STRING, gst_matrix_type_get_info (info->type)->name, NULL);
  GValue spellings = G_VALUE_INIT;

  g_value_init (&spellings, GST_TYPE_LIST);
  append_spellings (&spellings, info);
  gst_structure_take_value (gst_caps_get_structure (caps, 0), "dimensions",
      &spellings);

  if (framerate != NULL)
    gst_caps_set_value (caps, "framerate", framerate);
  else
    gst_caps_set_simple (caps, "framerate", GST_TYPE_FRACTION, 0, 1, NULL);
  return gst_matrix_caps_unfold (caps);
}

static void
append_respelled (GValue *list, const GValue *value, const guint *order,
    guint n)
{
  GstMatrixInfo info;

  if (!G_VALUE_HOLDS_STRING (value) || g_value_get_string (value) == NULL ||
      !parse_dimensions (&info, g_value_get_string (value)))
    return;

  const GstMatrixInfo given = info;
  for (guint i = 0; i < n; i++)
    info.dimensions[i] = given.dimensions[order[i]];
  append_spellings (list, &info);
}

void
gst_matrix_structure_respell (GstStructure *structure, const guint *order,
    guint n)
{
  const GValue *given = gst_structure_get_value (structure, "dimensions");
  g_auto (GValue) spellings = G_VALUE_INIT;

  if (given == NULL)
    return;

  g_value_init (&spellings, GST_TYPE_LIST);
  if (GST_VALUE_HOLDS_LIST (given)) {
    for (guint i = 0; i < gst_value_list_get_size (given); i++)
      append_respelled (&spellings, gst_value_list_get_value (given, i), order,
          n);
  } else {
    append_respelled (&spellings, given, order, n);
  }

  /* Invalid dimensions are let through, so that they are refused with a clear
   * message once the caps are set. */
  if (gst_value_list_get_size (&spellings) == 0)
    gst_structure_remove_field (structure, "dimensions");
  else
    gst_structure_set_value (structure, "dimensions", &spellings);
}

GstCaps *
gst_matrix_caps_drop_shapes (const GstCaps *caps)
{
  GstCaps *shapeless = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    GstCaps *one = gst_caps_copy_nth (caps, i);

    gst_structure_remove_field (gst_caps_get_structure (one, 0), "dimensions");
    shapeless = gst_caps_merge (shapeless, one);
  }
  return shapeless;
}

GstCaps *
gst_matrix_caps_choose (const GstCaps *offer, GstCaps *taken)
{
  for (guint i = 0; i < gst_caps_get_size (offer); i++) {
    g_autoptr (GstCaps) one = gst_caps_copy_nth (offer, i);

    if (gst_caps_can_intersect (one, taken))
      return gst_caps_intersect_full (one, taken, GST_CAPS_INTERSECT_FIRST);
  }
  return gst_caps_new_empty ();
}

gboolean
gst_matrix_check_peer (GstPad *pad, GError **error)
{
  g_autoptr (GstCaps) wanted = gst_pad_peer_query_caps (pad, NULL);

  for (guint i = 0; i < gst_caps_get_size (wanted); i++) {
    if (!check_is_text (gst_caps_get_structure (wanted, i), error))
      return FALSE;
  }
  return TRUE;
}

GstCaps *
gst_matrix_caps_negotiate (GstPad *pad, GstCaps *offer, GError **error)
{
  if (!gst_matrix_check_peer (pad, error))
    return NULL;

  /* Given a choice, the peer may leave out what it would only refuse later. */
  g_autoptr (GstCaps) filter = gst_matrix_caps_drop_shapes (offer);
  g_autoptr (GstCaps) taken = gst_pad_peer_query_caps (pad, filter);
  g_autoptr (GstCaps) common = gst_matrix_caps_choose (offer, taken);
  if (!gst_caps_is_empty (common))
    return gst_caps_fixate (g_steal_pointer (&common));

  g_autoptr (GstCaps) wanted = gst_pad_peer_query_caps (pad, NULL);
  g_autoptr (GstCaps) first = gst_caps_fixate (gst_caps_copy (offer));
  g_autofree gchar *have = gst_caps_to_string (first);
  g_autofree gchar *want = gst_caps_to_string (wanted);
  g_set_error (error, GST_MATRIX_ERROR, GST_MATRIX_ERROR_FORMAT,
      "Downstream does not take \"%s\". Change its caps, or the type or shape "
      "of the data.\nIt takes: %s",
      have, want);
  return NULL;
}

gboolean
gst_matrix_check_buffer (const GstMatrixInfo *info, GstBuffer *buffer,
    GError **error)
{
  if (gst_buffer_get_size (buffer) == gst_matrix_info_get_size (info))
    return TRUE;

  g_autofree gchar *shape = gst_matrix_info_describe_shape (info);
  g_set_error (error, GST_MATRIX_ERROR, GST_MATRIX_ERROR_FORMAT,
      "A buffer has %" G_GSIZE_FORMAT " bytes, but its caps (%s, %s) call for "
      "%" G_GSIZE_FORMAT ". Correct the caps or the source.",
      gst_buffer_get_size (buffer), gst_matrix_type_get_info (info->type)->name,
      shape, gst_matrix_info_get_size (info));
  return FALSE;
}
