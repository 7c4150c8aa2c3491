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
