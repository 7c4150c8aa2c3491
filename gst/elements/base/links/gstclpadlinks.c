/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclpadlinks.h"

gboolean
gst_cl_element_is_of_plugin (GstElement *element, const gchar *name)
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

gboolean
gst_cl_pad_leads_only_to (GstPad *pad,
    gboolean (*matches) (GstElement *element))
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
    if (element != NULL &&
        gst_cl_element_is_of_plugin (element, "coreelements"))
      (GST_PAD_IS_SRC (pad)
              ? gst_element_foreach_src_pad
              : gst_element_foreach_sink_pad) (element, add_pad, pads);
    else if (!matches (element))
      return FALSE;
  }
  return TRUE;
}

static void
add_if_new (GPtrArray *objects, gpointer object)
{
  if (object != NULL && !g_ptr_array_find (objects, object, NULL))
    g_ptr_array_add (objects, gst_object_ref (object));
}

static void
add_linked_pad (const GValue *pad, gpointer objects)
{
  add_if_new (objects, g_value_get_object (pad));
}

static void
add_main_pad (const GValue *value, gpointer objects)
{
  GstPad *pad = g_value_get_object (value);
  g_autoptr (GstElement) element = gst_pad_get_parent_element (pad);

  if (element == NULL || !gst_cl_element_is_of_plugin (element, "opencl") ||
      g_str_equal (GST_PAD_NAME (pad), "sink"))
    add_if_new (objects, pad);
}

/* Returns the sources upstream of @pad, and the sink pads on the way, which
 * @add chooses. Internal links keep the streams of a multiqueue apart, and lead
 * through ghost pads. */
static GPtrArray *
list_upstream (GstPad *pad, GstIteratorForeachFunction add)
{
  GPtrArray *objects = g_ptr_array_new_with_free_func (gst_object_unref);

  add_if_new (objects, pad);
  for (guint i = 0; i < objects->len; i++) {
    g_autoptr (GstPad) peer = GST_IS_PAD (objects->pdata[i])
        ? gst_pad_get_peer (objects->pdata[i])
        : NULL;
    g_autoptr (GstIterator) links =
        peer != NULL ? gst_pad_iterate_internal_links (peer) : NULL;
    g_autoptr (GstElement) element =
        peer != NULL ? gst_pad_get_parent_element (peer) : NULL;

    while (links != NULL &&
        gst_iterator_foreach (links, add, objects) == GST_ITERATOR_RESYNC)
      gst_iterator_resync (links);
    if (element != NULL && !GST_IS_BIN (element) &&
        GST_OBJECT_FLAG_IS_SET (element, GST_ELEMENT_FLAG_SOURCE))
      add_if_new (objects, element);
  }
  return objects;
}

static gboolean
meet_upstream (GstPad *one, GstPad *other, GstIteratorForeachFunction add)
{
  g_autoptr (GPtrArray) above_one = list_upstream (one, add);
  g_autoptr (GPtrArray) above_other = list_upstream (other, add);

  for (guint i = 0; i < above_one->len; i++) {
    if (g_ptr_array_find (above_other, above_one->pdata[i], NULL))
      return TRUE;
  }
  return FALSE;
}

gboolean
gst_cl_pads_share_a_source (GstPad *one, GstPad *other)
{
  return meet_upstream (one, other, add_linked_pad);
}

gboolean
gst_cl_pads_seek_together (GstPad *one, GstPad *other)
{
  return meet_upstream (one, other, add_main_pad);
}

/* A sink pad's stream lock is held while its element has a buffer or event. */
gboolean
gst_cl_pad_has_busy_branch (GstPad *pad, GstPad *other)
{
  g_autoptr (GPtrArray) above = list_upstream (pad, add_linked_pad);
  g_autoptr (GPtrArray) shared = list_upstream (other, add_linked_pad);

  for (guint i = 0; i < above->len; i++) {
    gpointer object = above->pdata[i];

    if (!GST_IS_PAD (object) || g_ptr_array_find (shared, object, NULL))
      continue;
    if (!GST_PAD_STREAM_TRYLOCK (object))
      return TRUE;
    GST_PAD_STREAM_UNLOCK (object);
  }
  return FALSE;
}

gboolean
gst_cl_pad_awaits_a_link (GstPad *pad)
{
  g_autoptr (GPtrArray) above = gst_pad_has_current_caps (pad)
      ? NULL
      : list_upstream (pad, add_linked_pad);

  for (guint i = 0; above != NULL && i < above->len; i++) {
    if (GST_IS_PAD (above->pdata[i]) && !gst_pad_is_linked (above->pdata[i]))
      return TRUE;
  }
  return FALSE;
}
