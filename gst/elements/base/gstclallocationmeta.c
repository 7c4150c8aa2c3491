/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclallocationmeta.h"

#include <gst/video/video.h>

typedef enum
{
  API_MEMORY,
  API_PADDING,
  /* This one's parameters name the context. A tee drops metas with parameters.
   */
  API_CONTEXT,
  N_APIS,
} Api;

/* No buffer carries these meta APIs. They are markers in the query: a tee keeps
 * a meta API, and only if all its branches list it. */
static GType
type_of (Api api)
{
  static const gchar *const names[N_APIS] = { "GstCLMemoryAPI",
    "GstCLPaddingAPI", "GstCLContextAPI" };
  static const gchar *tags[] = { GST_META_TAG_MEMORY_STR, NULL };
  static gsize types[N_APIS];

  if (g_once_init_enter (&types[api]))
    g_once_init_leave (&types[api],
        gst_meta_api_type_register (names[api], tags));
  return types[api];
}

void
gst_cl_allocation_meta_add (GstQuery *query, GstCLContext *context)
{
  g_autoptr (GstStructure) named = gst_structure_new ("cl-context", "context",
      G_TYPE_POINTER, context, NULL);

  gst_query_add_allocation_meta (query, type_of (API_MEMORY), NULL);
  gst_query_add_allocation_meta (query, type_of (API_PADDING), NULL);
  gst_query_add_allocation_meta (query, type_of (API_CONTEXT), named);
}

void
gst_cl_allocation_meta_remove (GstQuery *query, GType api)
{
  guint index;

  while (gst_query_find_allocation_meta (query, api, &index))
    gst_query_remove_nth_allocation_meta (query, index);
}

void
gst_cl_allocation_meta_forbid_padding (GstQuery *query)
{
  gst_cl_allocation_meta_remove (query, type_of (API_PADDING));
}

gboolean
gst_cl_allocation_meta_find (GstQuery *query)
{
  return gst_query_find_allocation_meta (query, type_of (API_MEMORY), NULL);
}

gboolean
gst_cl_allocation_meta_has_other_context (GstQuery *query,
    const GstCLContext *context)
{
  const GstStructure *named = NULL;
  gpointer theirs = NULL;
  guint index;

  if (gst_query_find_allocation_meta (query, type_of (API_CONTEXT), &index))
    gst_query_parse_nth_allocation_meta (query, index, &named);
  return named != NULL &&
      gst_structure_get (named, "context", G_TYPE_POINTER, &theirs, NULL) &&
      theirs != context;
}

static gboolean
is_of_plugin (GstElement *element, const gchar *name)
{
  GstElementFactory *factory = gst_element_get_factory (element);

  return factory != NULL &&
      g_strcmp0 (gst_plugin_feature_get_plugin_name (
                     GST_PLUGIN_FEATURE (factory)),
          name) == 0;
}

static gboolean
add_pad (GstElement *element, GstPad *pad, gpointer pads)
{
  g_ptr_array_add (pads, gst_object_ref (pad));
  return TRUE;
}

/* Whether each element that @pad leads to, or NULL for a bare pad, @matches.
 * A filter that works in place, as facedetect does, forwards the query, and so
 * seems to be the element behind it. Only the links tell the two apart. Core
 * elements, such as queue and tee, never look at pixels, and are skipped. */
static gboolean
leads_only_to (GstPad *pad, gboolean (*matches) (GstElement *element))
{
  g_autoptr (GPtrArray) pads =
      g_ptr_array_new_with_free_func (gst_object_unref);

  g_ptr_array_add (pads, gst_object_ref (pad));
  for (guint i = 0; i < pads->len; i++) {
    g_autoptr (GstPad) peer = gst_pad_get_peer (pads->pdata[i]);

    if (peer == NULL)
      continue;
    if (GST_IS_PROXY_PAD (peer)) {
      GstProxyPad *inner = gst_proxy_pad_get_internal (GST_PROXY_PAD (peer));

      if (inner != NULL)
        g_ptr_array_add (pads, inner);
      continue;
    }

    g_autoptr (GstElement) element = gst_pad_get_parent_element (peer);
    if (element != NULL && is_of_plugin (element, "coreelements"))
      (GST_PAD_IS_SRC (pad)
              ? gst_element_foreach_src_pad
              : gst_element_foreach_sink_pad) (element, add_pad, pads);
    else if (!matches (element))
      return FALSE;
  }
  return TRUE;
}

static gboolean
is_ours (GstElement *element)
{
  return element != NULL && is_of_plugin (element, "opencl");
}

gboolean
gst_cl_allocation_meta_allows_padding (GstQuery *query, GstPad *pad)
{
  return gst_query_find_allocation_meta (query, type_of (API_PADDING), NULL) &&
      leads_only_to (pad, is_ours);
}

static gboolean
makes_own_crop (GstElement *element)
{
  return element == NULL || GST_IS_VIDEO_DECODER (element) ||
      GST_OBJECT_FLAG_IS_SET (element, GST_ELEMENT_FLAG_SOURCE) ||
      is_of_plugin (element, "videocrop");
}

void
gst_cl_allocation_meta_offer_crop (GstQuery *query, GstPad *pad)
{
  if (leads_only_to (pad, makes_own_crop))
    gst_query_add_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL);
}
