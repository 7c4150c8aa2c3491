/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclkernelformats.h"

gboolean
gst_cl_formats_have_same_planes (GstVideoFormat one, GstVideoFormat other)
{
  const GstVideoFormatInfo *a = gst_video_format_get_info (one);
  const GstVideoFormatInfo *b = gst_video_format_get_info (other);
  const guint colors = GST_VIDEO_FORMAT_FLAG_YUV | GST_VIDEO_FORMAT_FLAG_RGB |
      GST_VIDEO_FORMAT_FLAG_GRAY;

  return a->n_planes == b->n_planes &&
      (a->flags & colors) == (b->flags & colors) &&
      a->w_sub[1] == b->w_sub[1] && a->h_sub[1] == b->h_sub[1];
}

static GstVideoFormat
format_of (const GValue *name)
{
  return gst_video_format_from_string (g_value_get_string (name));
}

/* Whether @caps allow the format @name, in any kind of memory. */
static gboolean
allows_format (const GstCaps *caps, const GValue *name)
{
  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    const GstStructure *structure = gst_caps_get_structure (caps, i);
    const GValue *allowed = gst_structure_get_value (structure, "format");

    if (gst_structure_has_name (structure, "video/x-raw") &&
        (allowed == NULL || gst_value_intersect (NULL, allowed, name)))
      return TRUE;
  }
  return gst_caps_is_any (caps);
}

GstCaps *
gst_cl_caps_with_same_planes (const GstCaps *caps)
{
  static GstStaticCaps template = GST_STATIC_CAPS (GST_CL_KERNEL_CAPS);
  g_autoptr (GstCaps) all = gst_static_caps_get (&template);
  const GValue *names =
      gst_structure_get_value (gst_caps_get_structure (all, 0), "format");
  const guint count = gst_value_list_get_size (names);
  g_autofree GstVideoFormat *allowed = g_new (GstVideoFormat, count);
  g_auto (GValue) matches = G_VALUE_INIT;
  guint n_allowed = 0;

  for (guint i = 0; i < count; i++) {
    if (allows_format (caps, gst_value_list_get_value (names, i)))
      allowed[n_allowed++] = format_of (gst_value_list_get_value (names, i));
  }
  if (n_allowed == 0)
    return gst_caps_new_empty ();

  gst_value_list_init (&matches, count);
  for (guint i = 0; i < count; i++) {
    const GValue *name = gst_value_list_get_value (names, i);
    const GstVideoFormat format = format_of (name);
    gboolean is_match = FALSE;

    for (guint j = 0; j < n_allowed; j++)
      is_match |= gst_cl_formats_have_same_planes (format, allowed[j]);
    if (is_match)
      gst_value_list_append_value (&matches, name);
  }

  GstCaps *result = gst_caps_copy (all);
  gst_caps_set_value (result, "format", &matches);
  return result;
}

gboolean
gst_cl_peer_offers_same_planes (GstPad *pad, const GstCaps *caps)
{
  g_autoptr (GstCaps) offer = gst_pad_peer_query_caps (pad, NULL);
  g_autoptr (GstCaps) wanted = gst_cl_caps_with_same_planes (caps);

  return !gst_caps_is_any (offer) && gst_caps_can_intersect (offer, wanted);
}

/* The main input decides. Until it has, or if its source is about to change to
 * other caps, all that it may choose counts. */
static GstCaps *
get_matching_caps (GstCLBaseTransform *base)
{
  GstPad *sinkpad = GST_BASE_TRANSFORM_SINK_PAD (base);
  g_autoptr (GstCaps) current = gst_pad_get_current_caps (sinkpad);
  g_autoptr (GstCaps) offer = gst_pad_peer_query_caps (sinkpad, NULL);

  if (current != NULL &&
      allows_format (offer,
          gst_structure_get_value (gst_caps_get_structure (current, 0),
              "format")))
    return gst_cl_caps_with_same_planes (current);

  g_autoptr (GstCaps) possible = gst_pad_query_caps (sinkpad, offer);
  return gst_cl_caps_with_same_planes (possible);
}

/* A source that is already linked, and has nothing that matches, would fail
 * without naming the pad. So it may send what it has. */
GstCaps *
gst_cl_kernel_get_side_caps (GstCLBaseTransform *base)
{
  g_autoptr (GPtrArray) pads = gst_cl_base_transform_get_side_pads (base);
  g_autoptr (GstCaps) matching = get_matching_caps (base);

  for (guint i = 0; i < pads->len; i++) {
    g_autoptr (GstCaps) offer = gst_pad_peer_query_caps (pads->pdata[i], NULL);

    if (!gst_caps_can_intersect (offer, matching))
      return gst_pad_get_pad_template_caps (pads->pdata[i]);
  }
  return g_steal_pointer (&matching);
}

void
gst_cl_kernel_narrow_main_caps (GstCLBaseTransform *base, GstQuery *query)
{
  g_autoptr (GPtrArray) pads = gst_cl_base_transform_get_side_pads (base);
  GstCaps *answer;

  for (guint i = 0; i < pads->len; i++) {
    g_autoptr (GstCaps) offer = gst_pad_peer_query_caps (pads->pdata[i], NULL);
    g_autoptr (GstCaps) matching = gst_cl_caps_with_same_planes (offer);

    gst_query_parse_caps_result (query, &answer);
    g_autoptr (GstCaps) narrowed =
        gst_caps_intersect_full (answer, matching, GST_CAPS_INTERSECT_FIRST);
    if (!gst_caps_is_empty (narrowed))
      gst_query_set_caps_result (query, narrowed);
  }
}

/* What the pad leaves open is taken from the main input. */
GstCLLayout
gst_cl_kernel_predict_picture (GstPad *pad, const GstCLFormat *input)
{
  g_autoptr (GstCaps) offer =
      pad != NULL ? gst_pad_get_current_caps (pad) : NULL;
  g_autoptr (GstCaps) wanted = gst_cl_caps_with_same_planes (input->caps);
  GstCLLayout layout = input->layout;

  if (offer == NULL && pad != NULL)
    offer = gst_pad_peer_query_caps (pad, NULL);
  if (offer == NULL || gst_caps_is_any (offer) ||
      !gst_caps_can_intersect (offer, wanted))
    return layout;

  g_autoptr (GstCaps) likely = gst_caps_truncate (
      gst_caps_intersect_full (offer, wanted, GST_CAPS_INTERSECT_FIRST));
  GstStructure *structure = gst_caps_get_structure (likely, 0);
  gst_structure_fixate_field_nearest_int (structure, "width",
      (gint) layout.width);
  gst_structure_fixate_field_nearest_int (structure, "height",
      (gint) layout.height);
  likely = gst_caps_fixate (likely);
  return gst_cl_layout_from_caps (&layout, likely, NULL) ? layout
                                                         : input->layout;
}
