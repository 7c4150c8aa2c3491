/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstcllayout.h"

guint
gst_cl_plane_component (const GstVideoFormatInfo *format, guint plane)
{
  gint components[GST_VIDEO_MAX_COMPONENTS];

  gst_video_format_info_component (format, plane, components);
  return components[1] >= 0 &&
          format->w_sub[components[1]] > format->w_sub[components[0]]
      ? components[1]
      : MAX (components[0], 0);
}

gboolean
gst_cl_format_has_plain_rows (const GstVideoFormatInfo *format)
{
  return format->pixel_stride[0] != 0 &&
      !(format->flags &
          (GST_VIDEO_FORMAT_FLAG_COMPLEX | GST_VIDEO_FORMAT_FLAG_TILED |
              GST_VIDEO_FORMAT_FLAG_PALETTE));
}

void
gst_cl_layout_init_video (GstCLLayout *layout, const GstVideoInfo *info)
{
  *layout = (GstCLLayout){
    .format = GST_VIDEO_INFO_FORMAT (info),
    .width = GST_VIDEO_INFO_WIDTH (info),
    .height = GST_VIDEO_INFO_FIELD_HEIGHT (info),
    .n_planes = GST_VIDEO_INFO_N_PLANES (info),
    .batch = 1,
    .size = GST_VIDEO_INFO_SIZE (info),
  };

  for (guint plane = 0; plane < layout->n_planes; plane++) {
    const guint component = gst_cl_plane_component (info->finfo, plane);

    layout->planes[plane] = (GstCLPlaneLayout){
      .width = GST_VIDEO_INFO_COMP_WIDTH (info, component),
      .height = GST_VIDEO_INFO_COMP_HEIGHT (info, component),
      .element_size = GST_VIDEO_INFO_COMP_PSTRIDE (info, component),
      .x_shift = info->finfo->w_sub[component],
      .y_shift = info->finfo->h_sub[component],
      .has_spare_row = GST_VIDEO_INFO_IS_INTERLACED (info) &&
          info->finfo->h_sub[component] > 0 &&
          GST_VIDEO_INFO_COMP_HEIGHT (info, component) % 2 != 0,
      .offset = GST_VIDEO_INFO_PLANE_OFFSET (info, plane),
      .stride = GST_VIDEO_INFO_PLANE_STRIDE (info, plane),
    };
  }
}

void
gst_cl_layout_init_matrix (GstCLLayout *layout, guint columns, guint rows,
    gsize batch, guint element_size)
{
  const gsize stride = (gsize) columns * element_size;

  *layout = (GstCLLayout){
    .format = GST_VIDEO_FORMAT_UNKNOWN,
    .width = columns,
    .height = rows,
    .n_planes = 1,
    .batch = batch,
    .size = stride * rows * batch,
  };
  layout->planes[0] = (GstCLPlaneLayout){
    .width = columns,
    .height = rows,
    .element_size = element_size,
    .stride = stride,
  };
}
