/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcllatelinks.h"

/* How long to wait: after the last element such as decodebin has shown a pad,
 * and in all. */
#define LINKING_TIME G_TIME_SPAN_SECOND
#define MAX_LINKING_TIME (10 * G_TIME_SPAN_SECOND)
#define POLLING_TIME (5 * G_TIME_SPAN_MILLISECOND)

/* What the pipeline has of elements that add their source pads as they run. */
typedef struct
{
  gboolean has_any;
  gboolean has_one_without_pads;
} LateSources;

static void
note_late_source (const GValue *item, gpointer data)
{
  GstElement *element = g_value_get_object (item);
  LateSources *sources = data;

  for (const GList *link = gst_element_get_pad_template_list (element);
       link != NULL; link = link->next) {
    if (GST_PAD_TEMPLATE_DIRECTION (link->data) != GST_PAD_SRC ||
        GST_PAD_TEMPLATE_PRESENCE (link->data) != GST_PAD_SOMETIMES)
      continue;

    sources->has_any = TRUE;
    GST_OBJECT_LOCK (element);
    sources->has_one_without_pads |= element->numsrcpads == 0;
    GST_OBJECT_UNLOCK (element);
  }
}

static LateSources
find_late_sources (GstElement *element)
{
  g_autoptr (GstObject) top = gst_object_ref (element);
  LateSources sources = { 0 };
  GstObject *parent;

  while ((parent = gst_object_get_parent (top)) != NULL) {
    gst_object_unref (top);
    top = parent;
  }

  g_autoptr (GstIterator) elements =
      GST_IS_BIN (top) ? gst_bin_iterate_recurse (GST_BIN (top)) : NULL;
  while (elements != NULL &&
      gst_iterator_foreach (elements, note_late_source, &sources) ==
          GST_ITERATOR_RESYNC)
    gst_iterator_resync (elements);
  return sources;
}

static gboolean
is_flushing (GstPad *pad)
{
  GST_OBJECT_LOCK (pad);
  const gboolean flushing = GST_PAD_IS_FLUSHING (pad);
  GST_OBJECT_UNLOCK (pad);
  return flushing;
}

/* No signal tells that a link will not come, so this polls. */
gboolean
gst_cl_await_late_links (GstPad *sinkpad,
    gboolean (*lacks_links) (GstElement *element))
{
  GstElement *element = GST_PAD_PARENT (sinkpad);
  const gint64 start = g_get_monotonic_time ();
  gint64 end = start + LINKING_TIME;
  while (lacks_links (element)) {
    const LateSources sources = find_late_sources (element);
    const gint64 now = g_get_monotonic_time ();

    if (is_flushing (sinkpad))
      return FALSE;
    if (sources.has_one_without_pads)
      end = MIN (now + LINKING_TIME, start + MAX_LINKING_TIME);
    if (!sources.has_any || now >= end)
      break;
    g_usleep (POLLING_TIME);
  }
  return TRUE;
}
