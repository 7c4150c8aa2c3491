/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CONTEXT query, and the NEED_CONTEXT and HAVE_CONTEXT messages. */

#include "gstclbasetransform-private.h"

static GstCLContext *
get_locked (GstCLBaseTransform *self, GstCLContext *const *slot)
{
  GST_OBJECT_LOCK (self);
  GstCLContext *context = *slot != NULL ? gst_object_ref (*slot) : NULL;
  GST_OBJECT_UNLOCK (self);
  return context;
}

static void
set_locked (GstCLBaseTransform *self, GstCLContext **slot,
    GstCLContext *context)
{
  GST_OBJECT_LOCK (self);
  gst_object_replace ((GstObject **) slot, GST_OBJECT_CAST (context));
  GST_OBJECT_UNLOCK (self);
}

static gchar *
dup_device (GstCLBaseTransform *self)
{
  GST_OBJECT_LOCK (self);
  gchar *device = g_strdup (self->priv->device);
  GST_OBJECT_UNLOCK (self);
  return device;
}

GstCLContext *
gst_cl_base_transform_get_context (GstCLBaseTransform *self)
{
  return get_locked (self, &self->context);
}

void
gst_cl_context_sharing_set_context (GstElement *element, GstContext *context)
{
  GstCLBaseTransform *self = GST_CL_BASE_TRANSFORM (element);
  g_autoptr (GstCLContext) offered = gst_cl_context_from_gst_context (context);

  if (offered != NULL)
    set_locked (self, &self->priv->offered_context, offered);
  GST_ELEMENT_CLASS (PARENT_CLASS)->set_context (element, context);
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
has_offer (GstCLBaseTransform *self)
{
  g_autoptr (GstCLContext) offered =
      get_locked (self, &self->priv->offered_context);

  return offered != NULL;
}

/* Asks downstream, upstream and the application, until one has a context. */
static GstCLContext *
find_offered (GstCLBaseTransform *self)
{
  GstElement *element = GST_ELEMENT (self);

  if (!has_offer (self))
    gst_element_foreach_src_pad (element, ask_peer, NULL);
  if (!has_offer (self))
    gst_element_foreach_sink_pad (element, ask_peer, NULL);
  if (!has_offer (self))
    gst_element_post_message (element,
        gst_message_new_need_context (GST_OBJECT (element),
            GST_CL_CONTEXT_TYPE_NAME));
  return get_locked (self, &self->priv->offered_context);
}

gboolean
gst_cl_context_sharing_open (GstCLBaseTransform *self, GError **error)
{
  g_autofree gchar *device = dup_device (self);
  g_autoptr (GstCLContext) offered = find_offered (self);

  if (offered != NULL && gst_cl_device_matches (&offered->device, device)) {
    set_locked (self, &self->context, offered);
    return TRUE;
  }

  g_autoptr (GstCLContext) context = gst_cl_context_new (device, error);
  if (context == NULL)
    return FALSE;
  set_locked (self, &self->context, context);

  /* A second device in the pipeline must not displace the first. */
  if (offered == NULL)
    gst_element_post_message (GST_ELEMENT (self),
        gst_message_new_have_context (GST_OBJECT (self), pack (context)));
  return TRUE;
}

void
gst_cl_context_sharing_close (GstCLBaseTransform *self)
{
  g_autoptr (GstContext) kept =
      gst_element_get_context (GST_ELEMENT (self), GST_CL_CONTEXT_TYPE_NAME);

  set_locked (self, &self->context, NULL);
  if (kept == NULL || !gst_context_is_persistent (kept))
    set_locked (self, &self->priv->offered_context, NULL);
}

gboolean
gst_cl_context_sharing_handle_query (GstCLBaseTransform *self, GstQuery *query)
{
  const gchar *type;

  if (GST_QUERY_TYPE (query) != GST_QUERY_CONTEXT ||
      !gst_query_parse_context_type (query, &type) ||
      !g_str_equal (type, GST_CL_CONTEXT_TYPE_NAME))
    return FALSE;

  g_autofree gchar *device = dup_device (self);
  g_autoptr (GstCLContext) context = gst_cl_base_transform_get_context (self);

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
