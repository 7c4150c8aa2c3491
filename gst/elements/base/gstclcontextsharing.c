/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclcontextsharing.h"

void
gst_cl_context_sharing_clear (GstCLContextSharing *sharing)
{
  g_clear_pointer (&sharing->device, g_free);
  gst_clear_object (&sharing->offered);
  gst_clear_object (&sharing->context);
}

static GstCLContext *
get_locked (GstCLContextSharing *sharing, GstCLContext *const *slot)
{
  GST_OBJECT_LOCK (sharing->element);
  GstCLContext *context = *slot != NULL ? gst_object_ref (*slot) : NULL;
  GST_OBJECT_UNLOCK (sharing->element);
  return context;
}

static void
set_locked (GstCLContextSharing *sharing, GstCLContext **slot,
    GstCLContext *context)
{
  GST_OBJECT_LOCK (sharing->element);
  gst_object_replace ((GstObject **) slot, GST_OBJECT_CAST (context));
  GST_OBJECT_UNLOCK (sharing->element);
}

static gchar *
dup_device (GstCLContextSharing *sharing)
{
  GST_OBJECT_LOCK (sharing->element);
  gchar *device = g_strdup (sharing->device);
  GST_OBJECT_UNLOCK (sharing->element);
  return device;
}

GstCLContext *
gst_cl_context_sharing_get_context (GstCLContextSharing *sharing)
{
  return get_locked (sharing, &sharing->context);
}

void
gst_cl_context_sharing_set_context (GstCLContextSharing *sharing,
    GstContext *context)
{
  g_autoptr (GstCLContext) offered = gst_cl_context_from_gst_context (context);

  if (offered != NULL)
    set_locked (sharing, &sharing->offered, offered);
}

/* Unlike an application's, it is forgotten when the element goes to NULL. */
static GstContext *
pack (GstCLContext *context)
{
  GstContext *packed = gst_context_new (GST_CL_CONTEXT_TYPE_NAME, FALSE);

  gst_structure_set (gst_context_writable_structure (packed), "context",
      GST_TYPE_CL_CONTEXT, context, NULL);
  return packed;
}

static gboolean
ask_peer (GstElement *element, GstPad *pad, gpointer user_data)
{
  g_autoptr (GstQuery) query = gst_query_new_context (GST_CL_CONTEXT_TYPE_NAME);
  GstContext *context = NULL;

  if (gst_pad_peer_query (pad, query))
    gst_query_parse_context (query, &context);
  if (context != NULL)
    gst_element_set_context (element, context);
  return context == NULL;
}

static gboolean
has_offer (GstCLContextSharing *sharing)
{
  g_autoptr (GstCLContext) offered = get_locked (sharing, &sharing->offered);

  return offered != NULL;
}

/* Asks downstream, upstream and the application, until one has a context. */
static GstCLContext *
find_offered (GstCLContextSharing *sharing)
{
  GstElement *element = sharing->element;

  if (!has_offer (sharing))
    gst_element_foreach_src_pad (element, ask_peer, NULL);
  if (!has_offer (sharing))
    gst_element_foreach_sink_pad (element, ask_peer, NULL);
  if (!has_offer (sharing))
    gst_element_post_message (element,
        gst_message_new_need_context (GST_OBJECT (element),
            GST_CL_CONTEXT_TYPE_NAME));
  return get_locked (sharing, &sharing->offered);
}

gboolean
gst_cl_context_sharing_open (GstCLContextSharing *sharing, GError **error)
{
  g_autofree gchar *device = dup_device (sharing);
  g_autoptr (GstCLContext) offered = find_offered (sharing);

  if (offered != NULL && gst_cl_device_matches (&offered->device, device)) {
    set_locked (sharing, &sharing->context, offered);
    return TRUE;
  }

  g_autoptr (GstCLContext) context = gst_cl_context_new (device, error);
  if (context == NULL)
    return FALSE;
  set_locked (sharing, &sharing->context, context);

  /* A second device in the pipeline must not displace the first. */
  if (offered == NULL)
    gst_element_post_message (sharing->element,
        gst_message_new_have_context (GST_OBJECT (sharing->element),
            pack (context)));
  return TRUE;
}

void
gst_cl_context_sharing_close (GstCLContextSharing *sharing)
{
  g_autoptr (GstContext) kept =
      gst_element_get_context (sharing->element, GST_CL_CONTEXT_TYPE_NAME);

  set_locked (sharing, &sharing->context, NULL);
  if (kept == NULL || !gst_context_is_persistent (kept))
    set_locked (sharing, &sharing->offered, NULL);
}

gboolean
gst_cl_context_sharing_handle_query (GstCLContextSharing *sharing,
    GstQuery *query)
{
  const gchar *type;

  if (GST_QUERY_TYPE (query) != GST_QUERY_CONTEXT ||
      !gst_query_parse_context_type (query, &type) ||
      !g_str_equal (type, GST_CL_CONTEXT_TYPE_NAME))
    return FALSE;

  g_autofree gchar *device = dup_device (sharing);
  g_autoptr (GstCLContext) context =
      gst_cl_context_sharing_get_context (sharing);

  /* Elements reach READY from the sink up, so one that has chosen its device
   * may be asked before it has opened it. */
  if (context == NULL && !gst_cl_device_choice_is_auto (device))
    context = gst_cl_context_new (device, NULL);
  if (context == NULL)
    return FALSE;

  g_autoptr (GstContext) answer = pack (context);
  gst_query_set_context (query, answer);
  return TRUE;
}
