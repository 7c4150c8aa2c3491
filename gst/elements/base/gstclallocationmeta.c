/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclallocationmeta.h"

#include <gst/video/video.h>

#include "links/gstclpadlinks.h"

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
is_ours (GstElement *element)
{
  return element != NULL && gst_cl_element_is_of_plugin (element, "opencl");
}

gboolean
gst_cl_allocation_meta_allows_padding (GstQuery *query, GstPad *pad)
{
  return gst_query_find_allocation_meta (query, type_of (API_PADDING), NULL) &&
      gst_cl_pad_leads_only_to (pad, is_ours);
}

static gboolean
makes_own_crop (GstElement *element)
{
  return element == NULL || GST_IS_VIDEO_DECODER (element) ||
      GST_OBJECT_FLAG_IS_SET (element, GST_ELEMENT_FLAG_SOURCE) ||
      gst_cl_element_is_of_plugin (element, "videocrop");
}

void
gst_cl_allocation_meta_offer_crop (GstQuery *query, GstPad *pad)
{
  if (gst_cl_pad_leads_only_to (pad, makes_own_crop))
    gst_query_add_allocation_meta (query, GST_VIDEO_CROP_META_API_TYPE, NULL);
}
