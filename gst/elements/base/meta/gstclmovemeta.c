#include "gstclmovemeta.h"

#include "gstcldetections.h"

static gboolean
has_tag (const GstMeta *meta, const gchar *tag)
{
  return gst_meta_api_type_has_tag (meta->info->api,
      g_quark_from_static_string (tag));
}

static gboolean
is_geometric (const GstMeta *meta)
{
  return has_tag (meta, GST_META_TAG_VIDEO_SIZE_STR) ||
      has_tag (meta, GST_META_TAG_VIDEO_ORIENTATION_STR);
}

/* This is a crop that is left for the sink, with the caps at the full size. */
static void
move_crop (const GstCLPlacement *placement, const GstVideoCropMeta *given,
    GstBuffer *output)
{
  const GstCLRectangle box = gst_cl_placement_move_clipped (placement,
      (GstCLRectangle){ { given->x, given->y },
          { given->width, given->height } });
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta (output);

  crop->x = (guint) box.start[0];
  crop->y = (guint) box.start[1];
  crop->width = (guint) box.length[0];
  crop->height = (guint) box.length[1];
}

/* Before 1.28, a meta has no way to be told of a crop or a rotation. */
static void
ask_to_move (const GstCLPlacement *placement, GstMeta *meta, GstBuffer *input,
    GstBuffer *output)
{
#if GST_CHECK_VERSION(1, 28, 0)
  GstCLPlacementMatrix matrix;

  gst_cl_placement_matrix_init (&matrix, placement);
  if (meta->info->transform_func != NULL)
    meta->info->transform_func (output, meta, input,
        gst_video_meta_transform_matrix_get_quark (), &matrix.transform);
#endif
}

gboolean
gst_cl_move_meta (const GstCLPlacement *placement, GstMeta *meta,
    GstBuffer *input, GstBuffer *output)
{
  if (meta == (const GstMeta *) placement->crop)
    return TRUE;
  if (placement->format == GST_VIDEO_FORMAT_UNKNOWN)
    return FALSE;
  if (gst_cl_detections_move (placement, meta, input, output))
    return TRUE;
  if (gst_cl_placement_is_identity (placement) || !is_geometric (meta) ||
      has_tag (meta, GST_META_TAG_MEMORY_STR))
    return FALSE;

  if (meta->info->api == GST_VIDEO_CROP_META_API_TYPE)
    move_crop (placement, (gconstpointer) meta, output);
  else
    ask_to_move (placement, meta, input, output);
  return TRUE;
}
