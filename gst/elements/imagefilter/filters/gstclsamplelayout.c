/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclsamplelayout.h"

static GstCLSampleFormat
get_sample_format (const GstVideoFormatInfo *info)
{
  const gboolean is_little = GST_VIDEO_FORMAT_INFO_IS_LE (info);

  return (GstCLSampleFormat){
    .bits = info->depth[0],
    .shift = info->shift[0],
    .swap =
        info->depth[0] > 8 && is_little != (G_BYTE_ORDER == G_LITTLE_ENDIAN),
    .packing = info->pixel_stride[0] == 3           ? GST_CL_PACKING_TRIPLES
        : info->n_planes == 1 && info->w_sub[1] > 0 ? GST_CL_PACKING_ALTERNATE
                                                    : GST_CL_PACKING_DENSE,
  };
}

static GstCLComponentRole
get_role (const GstVideoFormatInfo *info, guint component)
{
  if (component == GST_VIDEO_COMP_A)
    return GST_CL_ROLE_ALPHA;
  if (GST_VIDEO_FORMAT_INFO_IS_RGB (info))
    return GST_CL_ROLE_RGB;
  return component == GST_VIDEO_COMP_Y ? GST_CL_ROLE_LUMA : GST_CL_ROLE_CHROMA;
}

static void
add_component (GstCLSampleLayout *sample_layout, const GstCLLayout *layout,
    GstVideoColorRange range, guint component)
{
  const GstVideoFormatInfo *info = gst_video_format_get_info (layout->format);
  const gboolean alternate =
      sample_layout->format.packing == GST_CL_PACKING_ALTERNATE;
  const guint step = gst_cl_sample_format_sample_size (&sample_layout->format) *
      (alternate ? 2 : 1);
  const guint index = alternate ? MIN (component, 1) : info->plane[component];
  GstCLSamplePlane *plane = &sample_layout->planes[index];
  gint blacks[GST_VIDEO_MAX_COMPONENTS];
  gint ranges[GST_VIDEO_MAX_COMPONENTS];

  sample_layout->n_planes = MAX (sample_layout->n_planes, index + 1);
  plane->buffer_plane = info->plane[component];
  plane->phase = info->poffset[component] % step;
  plane->channels = sample_layout->format.packing == GST_CL_PACKING_TRIPLES
      ? 4
      : info->pixel_stride[component] / step;
  plane->shift[0] = info->w_sub[component];
  plane->shift[1] = info->h_sub[component];
  plane->size[0] = gst_cl_div_up (layout->width, 1U << plane->shift[0]);
  plane->size[1] = gst_cl_div_up (layout->height, 1U << plane->shift[1]);

  gst_video_color_range_offsets (range, info, blacks, ranges);
  /* P010 gives the offset of V as 1, which is in samples and not in bytes. */
  for (guint lane = alternate ? info->poffset[component] / step
                              : gst_cl_div_up (info->poffset[component], step);
       lane < 4; lane += plane->channels) {
    plane->roles[lane] = get_role (info, component);
    plane->black[lane] = blacks[component];
    plane->range[lane] = ranges[component];
  }
}

void
gst_cl_sample_layout_init (GstCLSampleLayout *sample_layout,
    const GstCLLayout *layout, GstVideoColorRange range, gboolean fields)
{
  *sample_layout =
      (GstCLSampleLayout){ .n_fields = fields ? 2 : 1, .batch = layout->batch };

  if (layout->format == GST_VIDEO_FORMAT_UNKNOWN) {
    GstCLSamplePlane *plane = &sample_layout->planes[0];

    sample_layout->format.bits = 32;
    sample_layout->n_planes = 1;
    *plane = (GstCLSamplePlane){ .channels = 1,
      .size = { layout->width, layout->height } };
    for (guint lane = 0; lane < 4; lane++) {
      plane->roles[lane] = GST_CL_ROLE_LUMA;
      plane->range[lane] = 1;
    }
    return;
  }

  const GstVideoFormatInfo *info = gst_video_format_get_info (layout->format);
  sample_layout->format = get_sample_format (info);
  for (guint i = 0; i < info->n_components; i++)
    add_component (sample_layout, layout, range, i);
}

gint
gst_cl_sample_layout_alpha_lane (const GstCLSampleLayout *sample_layout)
{
  for (gint lane = 0; lane < 4; lane++) {
    if (sample_layout->planes[0].roles[lane] == GST_CL_ROLE_ALPHA)
      return lane;
  }
  return -1;
}
