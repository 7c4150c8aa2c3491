/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclallocation.h"

#include "gst/cl/gstclbufferpool.h"
#include "gstclallocationmeta.h"

/* Upstream fills one buffer while the device reads the other. Across PCIe, a
 * third keeps the next upload queued while upstream's thread wakes up. */
#define MIN_SHARED_BUFFERS 2
#define MIN_UPLOADED_BUFFERS 3

/* The smallest alignment of pinned memory that any driver gives. */
#define PINNED_ALIGNMENT 128
/* A transfer copies a whole memory. So a pool whose buffers are too large is
 * replaced once this many tensors have had the same caps. */
#define SETTLED_BUFFERS 16

GstCaps *
gst_cl_caps_in_both_memories (const GstCaps *caps)
{
  GstCaps *plain = gst_caps_new_empty ();

  for (guint i = 0; i < gst_caps_get_size (caps); i++)
    plain = gst_caps_merge_structure (plain,
        gst_structure_copy (gst_caps_get_structure (caps, i)));
  plain = gst_matrix_caps_unfold (plain);

  GstCaps *on_device = gst_caps_copy (plain);
  gst_caps_set_features_simple (on_device,
      gst_caps_features_from_string (GST_CL_CAPS_FEATURE_MEMORY));
  gst_caps_append (plain, on_device);
  return plain;
}

gboolean
gst_cl_caps_have_feature (const GstCaps *caps, guint index)
{
  const GstCapsFeatures *features = gst_caps_get_features (caps, index);

  return !gst_caps_features_is_any (features) &&
      gst_caps_features_contains (features, GST_CL_CAPS_FEATURE_MEMORY);
}

gboolean
gst_cl_caps_are_audio (const GstCaps *caps)
{
  return gst_structure_has_name (gst_caps_get_structure (caps, 0),
      "audio/x-raw");
}

void
gst_cl_layout_from_matrix_info (GstCLLayout *layout, const GstMatrixInfo *info)
{
  gst_cl_layout_init_matrix (layout, info->dimensions[0], info->dimensions[1],
      gst_matrix_info_get_batch (info),
      gst_matrix_type_get_info (info->type)->size);
}

GstVideoFormat
gst_cl_video_format_from_string (const gchar *name)
{
  return g_str_equal (name, "IYUV") ? GST_VIDEO_FORMAT_I420
                                    : gst_video_format_from_string (name);
}

gboolean
gst_cl_video_info_from_caps (GstVideoInfo *info, const GstCaps *caps,
    GError **error)
{
  g_autoptr (GstCaps) known = gst_caps_copy (caps);
  GstStructure *structure = gst_caps_get_structure (known, 0);
  const gchar *name = gst_structure_get_string (structure, "format");

  if (name != NULL &&
      gst_cl_video_format_from_string (name) == GST_VIDEO_FORMAT_I420)
    gst_structure_set (structure, "format", G_TYPE_STRING, "I420", NULL);
  if (gst_video_info_from_caps (info, known))
    return TRUE;

  g_autofree gchar *text = gst_caps_to_string (caps);
  g_set_error (error, GST_CL_ERROR, GST_CL_ERROR_DATA,
      "The caps \"%s\" describe no frame. They need a format, a width and a "
      "height, for less than 4 GiB.",
      text);
  return FALSE;
}

gboolean
gst_cl_layout_from_caps (GstCLLayout *layout, const GstCaps *caps,
    GError **error)
{
  GstMatrixInfo matrix;
  GstVideoInfo video;

  if (gst_matrix_caps_is_matrix (caps)) {
    if (!gst_matrix_info_from_caps (&matrix, caps, error))
      return FALSE;
    gst_cl_layout_from_matrix_info (layout, &matrix);
  } else if (gst_cl_caps_are_audio (caps)) {
    *layout = (GstCLLayout){ .format = GST_VIDEO_FORMAT_UNKNOWN };
  } else {
    if (!gst_cl_video_info_from_caps (&video, caps, error))
      return FALSE;
    gst_cl_layout_init_video (layout, &video);
  }
  return TRUE;
}

/* Takes @config. */
static gboolean
configure_pool (GstBufferPool *pool, GstStructure *config, GstCaps *caps,
    guint size, guint min_buffers, guint max_buffers, gboolean video_meta)
{

  gst_buffer_pool_config_set_params (config, caps, size, min_buffers,
      max_buffers);
  if (video_meta)
    gst_buffer_pool_config_add_option (config,
        GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (gst_buffer_pool_set_config (pool, config))
    return TRUE;

  /* A pool may refuse a configuration and propose a changed one. */
  config = gst_buffer_pool_get_config (pool);
  if (gst_buffer_pool_config_validate_params (config, caps, size, min_buffers,
          max_buffers))
    return gst_buffer_pool_set_config (pool, config);
  gst_structure_free (config);
  return FALSE;
}

gboolean
gst_cl_propose_allocation (GstCLContext *context, GstQuery *query)
{
  g_autoptr (GstBufferPool) pool = NULL;
  GstCLLayout layout;
  GstCaps *caps;
  gboolean need_pool;

  gst_query_parse_allocation (query, &caps, &need_pool);
  if (caps == NULL || !gst_caps_is_fixed (caps) ||
      !gst_cl_layout_from_caps (&layout, caps, NULL))
    return FALSE;

  gst_cl_allocation_meta_add (query, context);
  /* Audio buffers vary in size. NNStreamer appends its tensor to the buffer
   * that it gets, which must therefore be empty. */
  if (layout.format == GST_VIDEO_FORMAT_UNKNOWN)
    return TRUE;

  gst_query_add_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  if (layout.size > G_MAXUINT)
    return TRUE;

  const guint min_buffers = context->device.limits.unified_memory
      ? MIN_SHARED_BUFFERS
      : MIN_UPLOADED_BUFFERS;
  if (need_pool) {
    pool = gst_cl_buffer_pool_new (context);
    if (!configure_pool (pool, gst_buffer_pool_get_config (pool), caps,
            layout.size, min_buffers, 0, FALSE))
      return FALSE;
  }
  gst_query_add_allocation_pool (query, pool, layout.size, min_buffers, 0);
  return TRUE;
}

void
gst_cl_output_pool_clear (GstCLOutputPool *output)
{
  if (output->pool != NULL)
    gst_buffer_pool_set_active (output->pool, FALSE);
  gst_clear_object (&output->pool);
  gst_clear_object (&output->allocator);
  output->is_special = FALSE;
  output->capacity = 0;
}

/* Frames in the default layout get no @video_meta, which an element that
 * changes their format in place, as alphacolor does, would leave stale. */
static gboolean
use_pool (GstCLOutputPool *output, GstBufferPool *pool, GstStructure *config,
    GstCaps *caps, guint size, guint min_buffers, guint max_buffers,
    gboolean video_meta)
{
  if (!configure_pool (pool, config, caps, MAX (size, output->size),
          min_buffers, max_buffers, video_meta) ||
      !gst_buffer_pool_set_active (pool, TRUE))
    return FALSE;

  output->pool = gst_object_ref (pool);
  return TRUE;
}

/* Starts each row on a cache line, unless that would push the frame past the
 * largest allocation. */
static void
ask_for_padding (GstStructure *config, const GstCaps *caps,
    const GstCLLimits *limits)
{
  GstVideoAlignment alignment = { 0 };
  GstVideoInfo info;

  for (guint i = 0; i < GST_VIDEO_MAX_PLANES; i++)
    alignment.stride_align[i] = limits->cache_line - 1;
  if (!gst_cl_video_info_from_caps (&info, caps, NULL) ||
      !gst_cl_format_has_plain_rows (info.finfo) ||
      !gst_video_info_align (&info, &alignment) ||
      info.size > limits->max_alloc)
    return;

  gst_buffer_pool_config_add_option (config,
      GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT);
  gst_buffer_pool_config_set_video_alignment (config, &alignment);
}

static void
use_own_memory (GstCLOutputPool *output, GstCaps *caps)
{
  GstCLContext *context = output->context;
  g_autoptr (GstBufferPool) pool = gst_cl_buffer_pool_new (context);

  if (output->size <= G_MAXUINT) {
    GstStructure *config = gst_buffer_pool_get_config (pool);

    if (output->takes_padding)
      ask_for_padding (config, caps, &context->device.limits);
    if (use_pool (output, pool, config, caps, 0, 0, 0, output->takes_padding)) {
      if (caps != NULL && gst_matrix_caps_is_matrix (caps))
        output->capacity = output->size;
      return;
    }
  }
  output->allocator = gst_cl_allocator_new (context);
}

static gboolean
is_ordinary (GstAllocator *allocator, const GstAllocationParams *params)
{
  return params->flags == 0 && params->align < PINNED_ALIGNMENT &&
      (allocator == NULL ||
          g_strcmp0 (allocator->mem_type, GST_ALLOCATOR_SYSMEM) == 0 ||
          g_strcmp0 (allocator->mem_type, GST_CL_MEMORY_TYPE_NAME) == 0);
}

/* Gives downstream's pool the memory that downstream asks for. If any will do,
 * that is CLMemory, which kernels write in place and nobody waits to fill.
 * Returns whether the pool has memory or padding of its own. */
static gboolean
choose_memory (GstBufferPool *pool, GstCLContext *context, GstQuery *query,
    GstStructure *config)
{
  const GType type = G_OBJECT_TYPE (pool);
  g_autoptr (GstAllocator) asked = NULL;
  GstAllocator *allocator = NULL;
  GstAllocationParams params;

  gst_buffer_pool_config_get_allocator (config, &allocator, &params);
  if (allocator == NULL && gst_query_get_n_allocation_params (query) > 0) {
    GstAllocationParams own = params;

    gst_query_parse_nth_allocation_param (query, 0, &asked, &params);
    allocator = asked;
    params.flags |= own.flags;
    params.align |= own.align;
    params.prefix = MAX (params.prefix, own.prefix);
    params.padding = MAX (params.padding, own.padding);
  }

  const gboolean takes_any =
      (type == GST_TYPE_BUFFER_POOL || type == GST_TYPE_VIDEO_BUFFER_POOL) &&
      is_ordinary (allocator, &params);
  g_autoptr (GstAllocator) chosen = takes_any ? gst_cl_allocator_new (context)
      : allocator != NULL                     ? gst_object_ref (allocator)
                                              : NULL;

  gst_buffer_pool_config_set_allocator (config, chosen, &params);
  return !(takes_any || GST_IS_CL_BUFFER_POOL (pool)) ||
      gst_buffer_pool_config_has_option (config,
          GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT);
}

gboolean
gst_cl_output_pool_decide (GstCLOutputPool *output, GstCLContext *context,
    GstPad *pad, GstQuery *query, GError **error)
{
  g_autoptr (GstBufferPool) offered = NULL;
  guint size = 0;
  guint min_buffers = 0;
  guint max_buffers = 0;
  GstCLLayout layout;
  GstCaps *caps;

  gst_query_parse_allocation (query, &caps, NULL);
  if (!gst_cl_layout_from_caps (&layout, caps, error))
    return FALSE;
  if (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_parse_nth_allocation_pool (query, 0, &offered, &size,
        &min_buffers, &max_buffers);
  while (gst_query_get_n_allocation_pools (query) > 0)
    gst_query_remove_nth_allocation_pool (query, 0);

  /* With buffers still out, the pool in use could not be set up again. */
  if (offered != NULL && offered == output->pool &&
      gst_buffer_pool_is_active (offered)) {
    g_autoptr (GstStructure) config = gst_buffer_pool_get_config (offered);

    if (gst_buffer_pool_config_validate_params (config, caps, 0, 0, 0))
      return TRUE;
  }

  /* Tensors may change their shape with every buffer. */
  const gboolean keeps_pool = offered == NULL &&
      gst_matrix_caps_is_matrix (caps) &&
      gst_cl_memory_can_reuse (output->capacity, layout.size);
  if (!keeps_pool)
    gst_cl_output_pool_clear (output);
  output->n_acquired = 0;
  output->context = context;
  output->pad = pad;
  output->size = layout.size;
  output->understands_video_meta =
      gst_query_find_allocation_meta (query, GST_VIDEO_META_API_TYPE, NULL);
  output->takes_padding = output->understands_video_meta &&
      gst_cl_allocation_meta_allows_padding (query, pad);
  const gboolean is_ours = gst_cl_allocation_meta_find (query);
  const gboolean is_plain = !gst_cl_caps_have_feature (caps, 0);
  output->downstream_maps = is_ours
      ? gst_cl_allocation_meta_has_other_context (query, context)
      : is_plain;

  if (offered != NULL && !is_ours &&
      (is_plain || GST_IS_CL_BUFFER_POOL (offered)) &&
      layout.size <= G_MAXUINT && MAX (layout.size, size) > 0) {
    GstStructure *config = gst_buffer_pool_get_config (offered);
    const gboolean is_special = choose_memory (offered, context, query, config);

    if (use_pool (output, offered, config, caps, size, min_buffers, max_buffers,
            output->understands_video_meta && is_special)) {
      output->size = layout.size > 0 ? layout.size : size;
      output->is_special = is_special;
      return TRUE;
    }
  }
  if (layout.size > 0 && !keeps_pool)
    use_own_memory (output, caps);
  return TRUE;
}

static void
use_new_pool (GstCLOutputPool *output)
{
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (output->pad);

  gst_cl_output_pool_clear (output);
  use_own_memory (output, caps);
}

/* During passthrough upstream gets downstream's pool, and stops it whenever it
 * renegotiates, by which time it may be ours again. */
static void
leave_stopped_pool (GstCLOutputPool *output)
{
  use_new_pool (output);
  gst_pad_mark_reconfigure (output->pad);
}

GstFlowReturn
gst_cl_output_pool_acquire (GstCLOutputPool *output, GstBuffer **buffer)
{
  if (output->capacity > output->size && ++output->n_acquired > SETTLED_BUFFERS)
    use_new_pool (output);
  if (output->pool != NULL) {
    const GstFlowReturn flow =
        gst_buffer_pool_acquire_buffer (output->pool, buffer, NULL);

    if (flow == GST_FLOW_OK && output->capacity > output->size)
      gst_buffer_set_size (*buffer, (gssize) output->size);
    if (flow != GST_FLOW_FLUSHING || gst_buffer_pool_is_active (output->pool))
      return flow;
    leave_stopped_pool (output);
  }
  if (output->pool != NULL)
    return gst_buffer_pool_acquire_buffer (output->pool, buffer, NULL);
  if (output->allocator == NULL)
    return GST_FLOW_NOT_NEGOTIATED;

  *buffer = gst_buffer_new_allocate (output->allocator, output->size, NULL);
  return GST_FLOW_OK;
}

GstFlowReturn
gst_cl_output_pool_acquire_sized (GstCLOutputPool *output, gsize size,
    GstBuffer **buffer)
{
  if (output->context == NULL)
    return GST_FLOW_NOT_NEGOTIATED;

  const gboolean is_offered =
      output->pool != NULL && !GST_IS_CL_BUFFER_POOL (output->pool);

  if (is_offered ? size > output->size
                 : !gst_cl_memory_can_reuse (output->size, size)) {
    gst_cl_output_pool_clear (output);
    output->size = size;
    use_own_memory (output, NULL);
  }

  const GstFlowReturn flow = gst_cl_output_pool_acquire (output, buffer);
  if (flow == GST_FLOW_OK)
    gst_buffer_set_size (*buffer, (gssize) size);
  return flow;
}
