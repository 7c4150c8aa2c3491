/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "framesource.h"

#include <string.h>

/* More than any cache holds of 4K frames. */
#define PAGEABLE_BUFFERS 8

struct _FrameSource
{
  GstPushSrc parent;
  FrameSourceParams params;
  guint index;
};

G_DEFINE_FINAL_TYPE (FrameSource, frame_source, GST_TYPE_PUSH_SRC)

static gboolean
frame_source_negotiate (GstBaseSrc *base)
{
  return gst_base_src_set_caps (base, FRAME_SOURCE (base)->params.caps);
}

static gboolean
frame_source_decide_allocation (GstBaseSrc *base, GstQuery *query)
{
  const FrameSourceParams *params = &FRAME_SOURCE (base)->params;

  if (!params->takes_pool || gst_query_get_n_allocation_pools (query) == 0) {
    while (gst_query_get_n_allocation_pools (query) > 0)
      gst_query_remove_nth_allocation_pool (query, 0);
    while (gst_query_get_n_allocation_params (query) > 0)
      gst_query_remove_nth_allocation_param (query, 0);
    gst_query_add_allocation_pool (query, NULL,
        g_bytes_get_size (params->frame), PAGEABLE_BUFFERS, 0);
  }
  return GST_BASE_SRC_CLASS (frame_source_parent_class)
      ->decide_allocation (base, query);
}

static GstFlowReturn
frame_source_fill (GstPushSrc *base, GstBuffer *buffer)
{
  FrameSource *self = FRAME_SOURCE (base);
  const FrameSourceParams *params = &self->params;
  const GQuark seen = g_quark_from_static_string ("holds-the-frame");
  gsize size;
  const guint8 *frame = g_bytes_get_data (params->frame, &size);
  GstMapInfo map;

  if (self->index == params->n_frames)
    return GST_FLOW_EOS;
  if (!gst_buffer_map (buffer, &map, GST_MAP_WRITE) || map.size < size)
    return GST_FLOW_ERROR;

  if (gst_mini_object_get_qdata (GST_MINI_OBJECT (map.memory), seen) == NULL)
    memcpy (map.data, frame, size);
  gst_mini_object_set_qdata (GST_MINI_OBJECT (map.memory), seen, self, NULL);
  for (guint i = 0; i < 2; i++)
    map.data[i] =
        frame[i] + (params->n_frames - 1 - self->index) % N_STAMPS * 8;
  gst_buffer_unmap (buffer, &map);

  if (params->duration != 0) {
    GST_BUFFER_PTS (buffer) = self->index * params->duration;
    GST_BUFFER_DURATION (buffer) = params->duration;
  }
  if (params->on_ready != NULL)
    params->on_ready (self->index, params->user_data);
  self->index++;
  return GST_FLOW_OK;
}

static void
frame_source_class_init (FrameSourceClass *klass)
{
  static GstStaticPadTemplate template = GST_STATIC_PAD_TEMPLATE ("src",
      GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);

  gst_element_class_add_static_pad_template (GST_ELEMENT_CLASS (klass),
      &template);
  GST_BASE_SRC_CLASS (klass)->negotiate = frame_source_negotiate;
  GST_BASE_SRC_CLASS (klass)->decide_allocation =
      frame_source_decide_allocation;
  GST_PUSH_SRC_CLASS (klass)->fill = frame_source_fill;
}

static void
frame_source_init (FrameSource *self)
{
  gst_base_src_set_format (GST_BASE_SRC (self), GST_FORMAT_TIME);
}

GstElement *
frame_source_new (const FrameSourceParams *params)
{
  FrameSource *self = g_object_new (TYPE_FRAME_SOURCE, NULL);

  self->params = *params;
  return GST_ELEMENT (self);
}
