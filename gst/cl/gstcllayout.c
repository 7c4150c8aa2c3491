#include "gstcllayout.h"

void
gst_cl_layout_init_video (GstCLLayout *layout, const GstVideoInfo *info)
{
  *layout = (GstCLLayout){
    .format = GST_VIDEO_INFO_FORMAT (info),
    .n_planes = GST_VIDEO_INFO_N_PLANES (info),
    .batch = 1,
    .size = GST_VIDEO_INFO_SIZE (info),
  };

  for (guint plane = 0; plane < layout->n_planes; plane++) {
    gint components[GST_VIDEO_MAX_COMPONENTS];

    gst_video_format_info_component (info->finfo, plane, components);
    layout->planes[plane] = (GstCLPlaneLayout){
      .width = GST_VIDEO_INFO_COMP_WIDTH (info, components[0]),
      .height = GST_VIDEO_INFO_COMP_HEIGHT (info, components[0]),
      .element_size = GST_VIDEO_INFO_COMP_PSTRIDE (info, components[0]),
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
