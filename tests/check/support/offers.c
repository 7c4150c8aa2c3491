/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "offers.h"

GstBufferPool *
padded_pool_new (const gchar *caps, guint padding, gboolean plain)
{
  GType type = g_type_from_name ("OwnPool");
  GstVideoAlignment alignment = { .padding_left = padding, .padding_top = 2 };
  g_autoptr (GstCaps) parsed = gst_caps_from_string (caps);
  GstVideoInfo info;

  if (type == 0)
    type = g_type_register_static_simple (GST_TYPE_VIDEO_BUFFER_POOL, "OwnPool",
        sizeof (GstVideoBufferPoolClass), NULL, sizeof (GstVideoBufferPool),
        NULL, 0);

  GstBufferPool *pool = gst_object_ref_sink (
      g_object_new (plain ? GST_TYPE_VIDEO_BUFFER_POOL : type, NULL));
  GstStructure *config = gst_buffer_pool_get_config (pool);

  fail_unless (gst_video_info_from_caps (&info, parsed));
  gst_buffer_pool_config_set_params (config, parsed, info.size, 0, 0);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  gst_buffer_pool_config_add_option (config,
      GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT);
  gst_buffer_pool_config_set_video_alignment (config, &alignment);
  fail_unless (gst_buffer_pool_set_config (pool, config));
  return pool;
}

static GstPadProbeReturn
answer (GstPad *pad, GstPadProbeInfo *info, gpointer pool)
{
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY (info);

  if (GST_QUERY_TYPE (query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  if (pool != NULL)
    gst_query_add_allocation_pool (query, pool, 0, 0, 0);
  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  return GST_PAD_PROBE_HANDLED;
}

void
offer_pool (Rig *rig, GstBufferPool *pool)
{
  gst_pad_add_probe (rig->harness->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
      answer, pool, NULL);
}

GstBufferPool *
take_offered_pool (Rig *rig)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (rig->harness->srcpad);
  g_autoptr (GstQuery) query = gst_query_new_allocation (caps, TRUE);
  GstBufferPool *pool = NULL;

  fail_unless (gst_pad_peer_query (rig->harness->srcpad, query));
  gst_query_parse_nth_allocation_pool (query, 0, &pool, NULL, NULL, NULL);
  fail_unless (pool != NULL && gst_buffer_pool_set_active (pool, TRUE));
  return pool;
}

GstBuffer *
pooled_copy (GstBufferPool *pool, GstBuffer *frame)
{
  GstBuffer *buffer = NULL;
  GstMapInfo map;

  assert_equals_int (gst_buffer_pool_acquire_buffer (pool, &buffer, NULL),
      GST_FLOW_OK);
  fail_unless (gst_buffer_map (buffer, &map, GST_MAP_WRITE));
  assert_equals_uint64 (gst_buffer_extract (frame, 0, map.data, map.size),
      gst_buffer_get_size (frame));
  gst_buffer_unmap (buffer, &map);
  return buffer;
}

gboolean
holds_cl_memory (GstBuffer *buffer)
{
  return gst_memory_is_type (gst_buffer_peek_memory (buffer, 0), "CLMemory");
}
