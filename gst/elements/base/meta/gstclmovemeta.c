/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclmovemeta.h"

#include "gstcldetections.h"

static gboolean
has_tag (const GstMeta *meta, const gchar *tag)
{
  return gst_meta_api_type_has_tag (meta->info->api,
      g_quark_from_static_string (tag));
}

/* This is a crop that is left for the sink, with the caps at the full size. */
static void
move_crop (const GstCLGeometry *geometry, const GstVideoCropMeta *given,
    GstBuffer *output)
{
  const GstCLRectangle box = gst_cl_geometry_move_clipped (geometry,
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
ask_to_move (const GstCLGeometry *geometry, GstMeta *meta, GstBuffer *input,
    GstBuffer *output)
{
#if GST_CHECK_VERSION(1, 28, 0)
  GstCLGeometryMatrix matrix;

  gst_cl_geometry_matrix_init (&matrix, geometry);
  if (meta->info->transform_func != NULL)
    meta->info->transform_func (output, meta, input,
        gst_video_meta_transform_matrix_get_quark (), &matrix.transform);
#endif
}

gboolean
gst_cl_move_meta (const GstCLGeometry *geometry, GstMeta *meta,
    GstBuffer *input, GstBuffer *output)
{
  if (meta == (const GstMeta *) geometry->crop)
    return TRUE;
  if (geometry->format == GST_VIDEO_FORMAT_UNKNOWN)
    return FALSE;
  if (gst_cl_detections_move (geometry, meta, input, output))
    return TRUE;

  const gboolean is_geometric = has_tag (meta, GST_META_TAG_VIDEO_SIZE_STR) ||
      has_tag (meta, GST_META_TAG_VIDEO_ORIENTATION_STR);
  if (gst_cl_geometry_is_identity (geometry) || !is_geometric ||
      has_tag (meta, GST_META_TAG_MEMORY_STR))
    return FALSE;

  if (meta->info->api == GST_VIDEO_CROP_META_API_TYPE)
    move_crop (geometry, (gconstpointer) meta, output);
  else
    ask_to_move (geometry, meta, input, output);
  return TRUE;
}
