/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstclsamplelayout.h"

static GstCLSampleFormat
get_sample_format (const GstVideoFormatInfo *format)
{
  const gboolean is_little = GST_VIDEO_FORMAT_INFO_IS_LE (format);

  return (GstCLSampleFormat){
    .bits = format->depth[0],
    .shift = format->shift[0],
    .swap =
        format->depth[0] > 8 && is_little != (G_BYTE_ORDER == G_LITTLE_ENDIAN),
    .packing = format->pixel_stride[0] == 3 ? GST_CL_PACKING_TRIPLES
        : format->n_planes == 1 && format->w_sub[1] > 0
        ? GST_CL_PACKING_ALTERNATE
        : GST_CL_PACKING_DENSE,
  };
}

static GstCLComponentRole
get_role (const GstVideoFormatInfo *format, guint component)
{
  if (component == GST_VIDEO_COMP_A)
    return GST_CL_ROLE_ALPHA;
  if (GST_VIDEO_FORMAT_INFO_IS_RGB (format))
    return GST_CL_ROLE_RGB;
  return component == GST_VIDEO_COMP_Y ? GST_CL_ROLE_LUMA : GST_CL_ROLE_CHROMA;
}

static void
add_component (GstCLSampleLayout *sample_layout, const GstCLLayout *layout,
    GstVideoColorRange range, guint component)
{
  const GstVideoFormatInfo *format = gst_video_format_get_info (layout->format);
  const gboolean alternate =
      sample_layout->coding.packing == GST_CL_PACKING_ALTERNATE;
  const guint step = gst_cl_sample_format_sample_size (&sample_layout->coding) *
      (alternate ? 2 : 1);
  const guint index = alternate ? MIN (component, 1) : format->plane[component];
  GstCLSamplePlane *plane = &sample_layout->planes[index];
  gint blacks[GST_VIDEO_MAX_COMPONENTS];
  gint ranges[GST_VIDEO_MAX_COMPONENTS];

  sample_layout->n_planes = MAX (sample_layout->n_planes, index + 1);
  plane->home = format->plane[component];
  plane->phase = format->poffset[component] % step;
  plane->channels = sample_layout->coding.packing == GST_CL_PACKING_TRIPLES
      ? 4
      : format->pixel_stride[component] / step;
  plane->shift[0] = format->w_sub[component];
  plane->shift[1] = format->h_sub[component];
  plane->size[0] = gst_cl_div_up (layout->width, 1U << plane->shift[0]);
  plane->size[1] = gst_cl_div_up (layout->height, 1U << plane->shift[1]);

  gst_video_color_range_offsets (range, format, blacks, ranges);
  /* P010 gives the offset of V as 1, which is in samples and not in bytes. */
  for (guint lane = alternate
           ? format->poffset[component] / step
           : gst_cl_div_up (format->poffset[component], step);
       lane < 4; lane += plane->channels) {
    plane->roles[lane] = get_role (format, component);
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

    sample_layout->coding.bits = 32;
    sample_layout->n_planes = 1;
    *plane = (GstCLSamplePlane){ .channels = 1,
      .size = { layout->width, layout->height } };
    for (guint lane = 0; lane < 4; lane++) {
      plane->roles[lane] = GST_CL_ROLE_LUMA;
      plane->range[lane] = 1;
    }
    return;
  }

  const GstVideoFormatInfo *format = gst_video_format_get_info (layout->format);
  sample_layout->coding = get_sample_format (format);
  for (guint i = 0; i < format->n_components; i++)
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
