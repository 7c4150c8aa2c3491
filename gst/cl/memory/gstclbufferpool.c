/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gst/cl/gstclbufferpool.h"

#include "gstclstorage.h"

struct _GstCLBufferPool
{
  GstBufferPool parent;

  GstAllocator *allocator;

  GstAllocationParams params;
  gsize size;
  gboolean add_video_meta;
  GstVideoInfo info;
  GstVideoAlignment alignment;
};

G_DEFINE_FINAL_TYPE (GstCLBufferPool, gst_cl_buffer_pool, GST_TYPE_BUFFER_POOL)

static const gchar **
gst_cl_buffer_pool_get_options (GstBufferPool *pool)
{
  static const gchar *options[] = { GST_BUFFER_POOL_OPTION_VIDEO_META,
    GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT, NULL };

  return options;
}

/* Many elements enable GstVideoMeta and then ignore its strides, so rows are
 * padded only on request. */
static gboolean
align_rows (GstCLBufferPool *self, GstStructure *config)
{
  gst_video_alignment_reset (&self->alignment);
  if (!gst_buffer_pool_config_has_option (config,
          GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT))
    return TRUE;

  gst_buffer_pool_config_get_video_alignment (config, &self->alignment);
  if (!gst_video_info_align (&self->info, &self->alignment))
    return FALSE;
  gst_buffer_pool_config_set_video_alignment (config, &self->alignment);
  return TRUE;
}

static gboolean
gst_cl_buffer_pool_set_config (GstBufferPool *pool, GstStructure *config)
{
  GstCLBufferPool *self = GST_CL_BUFFER_POOL (pool);
  GstCaps *caps;
  guint size;
  guint min_buffers;
  guint max_buffers;

  if (!gst_buffer_pool_config_get_params (config, &caps, &size, &min_buffers,
          &max_buffers) ||
      !gst_buffer_pool_config_get_allocator (config, NULL, &self->params))
    return FALSE;

  self->size = size;
  self->add_video_meta = FALSE;
  if (caps != NULL &&
      gst_structure_has_name (gst_caps_get_structure (caps, 0),
          "video/x-raw")) {
    self->add_video_meta = gst_buffer_pool_config_has_option (config,
        GST_BUFFER_POOL_OPTION_VIDEO_META);
    if (!gst_video_info_from_caps (&self->info, caps) ||
        (self->add_video_meta && !align_rows (self, config)))
      return FALSE;
    self->size = MAX (self->size, self->info.size);
  }
  if (self->size > G_MAXUINT)
    return FALSE;

  gst_buffer_pool_config_set_params (config, caps, self->size, min_buffers,
      max_buffers);
  return GST_BUFFER_POOL_CLASS (gst_cl_buffer_pool_parent_class)
      ->set_config (pool, config);
}

static GstFlowReturn
gst_cl_buffer_pool_alloc_buffer (GstBufferPool *pool, GstBuffer **buffer,
    GstBufferPoolAcquireParams *params)
{
  GstCLBufferPool *self = GST_CL_BUFFER_POOL (pool);
  GstVideoInfo *info = &self->info;

  *buffer =
      gst_buffer_new_allocate (self->allocator, self->size, &self->params);
  if (*buffer == NULL)
    return GST_FLOW_ERROR;

  if (self->add_video_meta) {
    GstVideoMeta *meta =
        gst_buffer_add_video_meta_full (*buffer, GST_VIDEO_FRAME_FLAG_NONE,
            GST_VIDEO_INFO_FORMAT (info), info->width, info->height,
            GST_VIDEO_INFO_N_PLANES (info), info->offset, info->stride);

    gst_video_meta_set_alignment (meta, self->alignment);
  }
  return GST_FLOW_OK;
}

static void
gst_cl_buffer_pool_finalize (GObject *object)
{
  gst_clear_object (&GST_CL_BUFFER_POOL (object)->allocator);
  G_OBJECT_CLASS (gst_cl_buffer_pool_parent_class)->finalize (object);
}

static void
gst_cl_buffer_pool_class_init (GstCLBufferPoolClass *klass)
{
  GstBufferPoolClass *pool_class = GST_BUFFER_POOL_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = gst_cl_buffer_pool_finalize;
  pool_class->get_options = gst_cl_buffer_pool_get_options;
  pool_class->set_config = gst_cl_buffer_pool_set_config;
  pool_class->alloc_buffer = gst_cl_buffer_pool_alloc_buffer;
}

static void
gst_cl_buffer_pool_init (GstCLBufferPool *self)
{
}

GstBufferPool *
gst_cl_buffer_pool_new (GstCLContext *context)
{
  g_return_val_if_fail (GST_IS_CL_CONTEXT (context), NULL);

  GstCLBufferPool *self = g_object_new (GST_TYPE_CL_BUFFER_POOL, NULL);

  self->allocator = gst_cl_allocator_new (context);
  return gst_object_ref_sink (self);
}
